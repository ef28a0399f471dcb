//! One part of the bill of materials, and where it is used.

use serde::{Deserialize, Serialize};

use crate::catalog::{Figure, Grade, PartKind};
use crate::document::FabricId;
use crate::finding::Subject;
use crate::units::{Money, Watts};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub kind: PartKind,
    /// The catalog id. Each stock length of a cable is a part of its own.
    pub part: String,
    pub description: String,
    pub part_number: Option<String>,
    /// How sure it is that the part exists as described.
    pub grade: Grade,
    /// Indicative, in US dollars.
    pub unit_price: Option<Figure<Money>>,
    /// A device's maximum, or what a module or both ends of a cable draw.
    pub watts: Option<Figure<Watts>>,
    pub uses: Vec<Use>,
}

/// How many of a part one group, bundle or the room needs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub subject: Option<Subject>,
    /// `None` for hosts and the room.
    pub fabric: Option<FabricId>,
    pub supply: Supply,
    pub now: u32,
    /// Needed only for planned growth.
    pub later: u32,
}

/// Only what is bought is charged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Supply {
    Bought,
    /// It comes with its device.
    Included,
    Customer,
}

impl Line {
    /// A line with no figures and no uses.
    pub fn new(kind: PartKind, part: &str, description: String, grade: Grade) -> Self {
        Self {
            kind,
            part: part.to_owned(),
            description,
            part_number: None,
            grade,
            unit_price: None,
            watts: None,
            uses: Vec::new(),
        }
    }

    /// Adds to the use that has the same subject and supply.
    pub(crate) fn add_use(&mut self, used: Use) {
        match self.uses.iter_mut().rfind(|other| {
            (other.subject, other.fabric, other.supply) == (used.subject, used.fabric, used.supply)
        }) {
            Some(other) => (other.now, other.later) = (other.now + used.now, other.later + used.later),
            None => self.uses.push(used),
        }
    }

    /// The id of the catalog entry, which for a cable or a fibre lacks the length.
    pub(crate) fn entry(&self) -> &str {
        let has_length = matches!(self.kind, PartKind::Cable | PartKind::Fibre);
        self.part.rsplit_once('-').filter(|_| has_length).map_or(&self.part, |(entry, _)| entry)
    }

    /// How many are needed now.
    pub fn quantity(&self) -> u32 {
        self.uses.iter().map(|used| used.now).sum()
    }

    pub fn later(&self) -> u32 {
        self.uses.iter().map(|used| used.later).sum()
    }
}
