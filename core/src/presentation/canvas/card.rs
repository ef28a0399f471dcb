//! What a group's card says, and how it says it in little room.

use super::{CARD_SIZE, CardDetail, Layout, Lettering, Point, Rect};
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::catalog::{Model, Role};
use crate::design::finding::Severity;
use crate::design::{Design, DeviceCount, Group, GroupId, Ownership, Project};
use crate::pipeline::DesignSummary;
use crate::pipeline::measure::{CageUse, GroupFigures};

/// The width that a card has for a line of text.
const LINE_WIDTH: f64 = CARD_SIZE.x - 20.0;

/// Bold letters, capitals and digits are about this much wider than the mean letter.
const WIDE_LETTER_FACTOR: f64 = 1.08;

/// At a larger font size than this, a card has no room for its model's vendor.
const MAX_FONT_SIZE_FOR_VENDOR: f64 = 13.0;

/// A group of like devices, as the canvas draws it.
#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub id: GroupId,
    /// The main role of its fabric, which gives it its colour.
    pub role: Option<Role>,
    pub origin: Point,
    pub name: String,
    /// The name without what its region says already, for where there is little room.
    pub short_name: String,
    /// The name with its fabric, for those who cannot see the region.
    pub title: String,
    pub model: String,
    /// The model's name without its vendor, for where there is little room. For the trays of a
    /// rack that is sold whole, it is the rack's name.
    pub short_model: String,
    /// How many of its devices make a rack, if they are the trays of one that is sold whole.
    pub trays_per_rack: Option<u32>,
    /// How many devices it has. It is `None` until the design has been sized.
    pub count: Option<u32>,
    pub remark: Option<CardRemark>,
    /// Whether the group stands for an existing network.
    pub is_external: bool,
    pub faceplate: Vec<CageUse>,
    /// The severity of its worst finding.
    pub severity: Option<Severity>,
}

/// What a card says at one size of text.
#[derive(Clone, Debug, PartialEq)]
pub struct CardWording {
    pub name: String,
    pub model: String,
    pub count: String,
    /// Whether the count leaves the second line to a long model, and stands beside the name.
    pub is_count_beside_name: bool,
}

/// The note in a card's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CardRemark {
    Existing,
    /// How many more devices are planned.
    Later(u32),
    AutoCount,
    PinnedCount,
    Gpus(u32),
}

impl Card {
    /// The part of the canvas that it covers.
    pub fn area(&self) -> Rect {
        Rect {
            origin: self.origin,
            size: CARD_SIZE,
        }
    }

    /// Words the card for the room that some lettering leaves it.
    pub fn wording(&self, lettering: Lettering) -> CardWording {
        let fits = |text: &str| lettering.width_of(text) * WIDE_LETTER_FACTOR <= LINE_WIDTH;
        let count = self.count_text();

        // At full detail the count is always on the name's line.
        let first_line = match lettering.detail {
            CardDetail::Full => format!("{} {count}", self.name),
            _ => self.name.clone(),
        };
        let name = if fits(&first_line) {
            &self.name
        } else {
            &self.short_name
        };

        let has_vendor =
            lettering.font_size <= MAX_FONT_SIZE_FOR_VENDOR && self.trays_per_rack.is_none();
        let model = if has_vendor {
            &self.model
        } else {
            &self.short_model
        };

        CardWording {
            is_count_beside_name: !fits(&format!("{model} {count}"))
                && fits(&format!("{name} {count}")),
            name: name.clone(),
            model: model.clone(),
            count,
        }
    }

    /// The number of devices, as in "× 1,024". Beside a rack's name that would read as so many
    /// racks, so trays are given a unit.
    fn count_text(&self) -> String {
        match (self.count, self.trays_per_rack) {
            (None, _) => String::new(),
            (Some(count), None) => format!("× {}", format_thousands(count)),
            (Some(count), Some(trays)) if count.is_multiple_of(trays) => {
                format_count(count / trays.max(1), "rack", "racks")
            }
            (Some(count), Some(_)) => format_count(count, "tray", "trays"),
        }
    }

    /// The words in the card's corner.
    pub fn remark_text(&self) -> String {
        match self.remark {
            None => String::new(),
            Some(CardRemark::Existing) => "existing".to_owned(),
            Some(CardRemark::Later(count)) if self.trays_per_rack.is_some() => {
                format!("+{} later", format_count(count, "tray", "trays"))
            }
            Some(CardRemark::Later(count)) => format!("+{} later", format_thousands(count)),
            Some(CardRemark::AutoCount) => "auto".to_owned(),
            Some(CardRemark::PinnedCount) => "pinned".to_owned(),
            Some(CardRemark::Gpus(count)) => format_count(count, "GPU", "GPUs"),
        }
    }
}

/// Describes a group's card, or gives `None` if the group has no known model or no place.
pub(super) fn card(
    project: &Project,
    summary: &DesignSummary,
    layout: &Layout,
    group: &Group,
    severity: Option<Severity>,
) -> Option<Card> {
    let design = project.design();
    let model = project.catalog().model(&group.model)?;
    let figures = summary.figures.group(group.id);
    let rack = model.whole_rack().and(model.enclosure.as_ref());

    Some(Card {
        id: group.id,
        role: design.fabric_of_switch(group.id).map(|fabric| fabric.role),
        origin: layout.card(group.id)?.origin,
        name: design.group_label(group.id),
        short_name: name_within_fabric(design, group.id),
        title: design.group_title(group.id),
        model: model.full_name(),
        short_model: rack.map_or(&model.name, |rack| &rack.name).clone(),
        trays_per_rack: rack.map(|rack| rack.devices),
        count: figures.map(|figures| figures.count),
        remark: card_remark(group, &model, figures),
        is_external: group.ownership == Ownership::External,
        faceplate: figures.map_or(Vec::new(), |figures| figures.faceplate.clone()),
        severity,
    })
}

/// Chooses the one thing that is most worth saying in a card's corner.
fn card_remark(group: &Group, model: &Model, figures: Option<&GroupFigures>) -> Option<CardRemark> {
    let planned_devices = figures.map_or(0, |figures| figures.later);
    let gpus = figures.map_or(0, |figures| figures.gpus);

    if group.ownership == Ownership::External {
        Some(CardRemark::Existing)
    } else if planned_devices > 0 {
        Some(CardRemark::Later(planned_devices))
    } else if group.count == DeviceCount::Auto {
        Some(CardRemark::AutoCount)
    } else if model.is_switch() {
        Some(CardRemark::PinnedCount)
    } else if gpus > 0 {
        Some(CardRemark::Gpus(gpus))
    } else {
        None
    }
}

/// Leaves out the start of a switch group's name that only repeats its fabric's, as in `Spine` for
/// `Compute spine`.
fn name_within_fabric(design: &Design, id: GroupId) -> String {
    let name = design.group_label(id);
    let Some(fabric) = design.fabric_of_switch(id) else {
        return name;
    };

    let word_pairs = name.split(' ').zip(fabric.name.split(' '));
    let shared_count = word_pairs.take_while(|(own, other)| own == other).count();
    let rest: Vec<&str> = name.split(' ').skip(shared_count).collect();

    let rest = rest.join(" ");
    let mut letters = rest.chars();
    match letters.next() {
        Some(first) => format!("{}{}", first.to_ascii_uppercase(), letters.as_str()),
        None => name,
    }
}
