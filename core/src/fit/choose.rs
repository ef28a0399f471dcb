//! The ways to cable a set, and the best of them.

use std::sync::Arc;

use super::sets::{Port, Shape, Strand};
use super::{generic, optics};
use crate::catalog::{Catalog, Fibre, FibreType, Figure, Medium, MediumKind};
use crate::document::MediaPreference;
use crate::units::{Metres, Money};

/// What runs between the cages.
#[derive(Clone, Debug)]
pub enum Carrier {
    Cable(Arc<Medium>),
    Fibre(Arc<Fibre>),
}

/// One way to cable a set.
#[derive(Clone, Debug)]
pub struct Offer {
    pub carrier: Carrier,
    /// The transceiver for each kind of cage. A cable needs none.
    pub modules: Vec<(Port, Arc<Medium>)>,
    /// The stock length of each cable or fibre.
    pub lengths: Vec<Metres>,
    /// By link, which of those carries it.
    pub runs: Vec<usize>,
    /// How many of each lie side by side: two where one link fills a twin-port module.
    pub abreast: u32,
}

impl Carrier {
    pub fn id(&self) -> &str {
        match self {
            Self::Cable(cable) => &cable.id,
            Self::Fibre(fibre) => &fibre.id,
        }
    }

    pub fn price(&self, length: Metres) -> Option<Figure<Money>> {
        self.figure().map(|price| Figure { value: Money(self.cost(price, length)), ..price.clone() })
    }

    fn figure(&self) -> Option<&Figure<Money>> {
        match self {
            Self::Cable(cable) => cable.price.as_ref(),
            Self::Fibre(fibre) => fibre.price.as_ref(),
        }
    }

    fn cost(&self, price: &Figure<Money>, length: Metres) -> f64 {
        let per_metre = match self {
            Self::Cable(cable) => cable.per_metre,
            Self::Fibre(fibre) => fibre.per_metre,
        };
        ((price.value.0 + per_metre.0 * length.0) * 100.0).round() / 100.0
    }

    pub fn satisfies(&self, preference: MediaPreference) -> bool {
        match self {
            Self::Cable(cable) if cable.kind == MediumKind::Aoc => preference == MediaPreference::Aoc,
            Self::Cable(_) => preference == MediaPreference::Copper,
            Self::Fibre(fibre) => matches!(
                (preference, fibre.fibre),
                (MediaPreference::Optics, _)
                    | (MediaPreference::Multimode, FibreType::Multimode)
                    | (MediaPreference::SingleMode, FibreType::SingleMode)
            ),
        }
    }
}

impl Offer {
    pub fn module(&self, port: Port) -> Option<&Medium> {
        self.modules.iter().find(|(own, _)| *own == port).map(|(_, module)| &**module)
    }

    /// The ids of its parts in the catalog.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.modules.iter().map(|(_, module)| module.id.as_str()).chain([self.carrier.id()])
    }

    pub fn disappoints(&self, strand: &Strand) -> bool {
        strand.preference.is_some_and(|preference| !self.carrier.satisfies(preference))
    }

    fn cost(&self, shape: &Shape) -> f64 {
        let modules: f64 = shape.cages.iter().filter_map(|port| self.module(*port)).map(module_cost).sum();
        let each = |length: &Metres| {
            self.carrier.figure().map_or(f64::INFINITY, |price| self.carrier.cost(price, *length))
        };
        modules + self.lengths.iter().map(each).sum::<f64>() * f64::from(self.abreast)
    }
}

/// A part with no price ranks after every part that has one.
pub fn module_cost(module: &Medium) -> f64 {
    module.price.as_ref().map_or(f64::INFINITY, |price| price.value.0)
}

/// The cheapest of the offers that meet the most preferences. Ties go to the first in the catalog.
pub fn choose(catalog: Catalog, shape: &Shape) -> Option<Offer> {
    let listed = catalog.media().cloned();
    let cables = listed.chain(generic::copper(shape).map(Arc::new));
    let offers = cables.filter_map(|cable| assembly(cable, shape)).chain(optics::offers(catalog, shape));
    let ranked = offers.map(|offer| {
        let disappointed = shape.strands.iter().filter(|strand| offer.disappoints(strand)).count();
        let is_unsaved = offer.entries().any(|id| catalog.is_unsaved(id));
        ((disappointed, is_unsaved), offer.cost(shape), offer)
    });
    ranked.min_by(|left, right| left.0.cmp(&right.0).then(left.1.total_cmp(&right.1))).map(|best| best.2)
}

/// One cable for the whole set: straight between two cages, or from one head to a cage at each tail.
fn assembly(cable: Arc<Medium>, shape: &Shape) -> Option<Offer> {
    let spans =
        |head: usize, other: usize| cable.spans(shape.cages[head].socket(), shape.cages[other].socket());
    let fits = if cable.tail.is_some() {
        // A tail's cage runs one link, so a set of tails and heads has only one head.
        shape
            .strands
            .iter()
            .all(|&Strand { cages: [lower, upper], .. }| spans(lower, upper) || spans(upper, lower))
    } else {
        shape.cages.len() == 2
            && spans(0, 1)
            && shape.strands.iter().all(|strand| strand.parts[0] == strand.parts[1])
    };
    if !fits || !cable.technologies.contains(&shape.technology) {
        return None;
    }
    let longest = shape.longest();
    let length = *cable.lengths.iter().find(|length| **length >= longest)?;
    Some(Offer {
        carrier: Carrier::Cable(cable),
        modules: Vec::new(),
        lengths: vec![length],
        runs: vec![0; shape.strands.len()],
        abreast: 1,
    })
}
