//! Links that nothing fits, and preferences that could not be met.

use super::choose::{Carrier, choose};
use super::sets::{Shape, Steps, Strand};
use crate::catalog::Catalog;
use crate::document::{Bundle, Design, Edit, MediaPreference};
use crate::finding::{Code, Finding, Fix, Subject};
use crate::units::{Metres, counted};

/// What went wrong in one bundle.
#[derive(Clone, Default)]
pub struct Trouble {
    unfitted: u32,
    /// The longest link with no medium, and its set.
    worst: Option<(Metres, Shape)>,
    disappointed: u32,
}

impl Trouble {
    pub fn no_medium(&mut self, length: Metres, shape: &Shape) {
        self.unfitted += 1;
        if self.worst.as_ref().is_none_or(|(worst, _)| length > *worst) {
            self.worst = Some((length, shape.clone()));
        }
    }

    pub fn not_preferred(&mut self) {
        self.disappointed += 1;
    }

    pub fn findings(&self, catalog: Catalog, design: &Design, bundle: &Bundle) -> Vec<Finding> {
        let subject = Subject::Bundle(bundle.id);
        let mut findings = Vec::new();
        if let Some((length, shape)) = &self.worst {
            let message = format!(
                "{}: no cable or optic fits {} of up to {} m. {}",
                subject.title(design),
                counted(self.unfitted, "link", "links"),
                (length.0 * 10.0 - 1e-6).ceil() / 10.0,
                reason(catalog, shape, *length),
            );
            let measured = Edit::PutBundle(Bundle { metres: None, ..bundle.clone() });
            let fix = bundle.metres.map(|_| Fix::new("Take the lengths from the racks", measured));
            findings.push(Finding::error(Code::NoMedium, subject, message).with_fix(fix));
        }
        let is_growing = design.groups.iter().any(|group| group.planned > group.count.pinned());
        let planned = if is_growing { ", planned ones included" } else { "" };
        if let Some(preference) = bundle.media.filter(|_| self.disappointed > 0) {
            let message = format!(
                "{}: {} cannot be used for {}{planned}, given the cages and lengths. The cheapest medium that fits is used there.",
                subject.title(design),
                label(preference),
                counted(self.disappointed, "link", "links"),
            );
            findings.push(Finding::note(Code::MediaPreference, subject, message));
        }
        findings
    }
}

/// Shortens a set's links until something fits, to tell how far its cages reach.
fn reason(catalog: Catalog, shape: &Shape, length: Metres) -> String {
    let longest_fit = Steps::new(catalog).0.into_iter().rev().find_map(|centimetres| {
        let strands = shape.strands.iter().map(|strand| Strand { centimetres, ..*strand }).collect();
        let shorter = Shape { strands, ..shape.clone() };
        Some((shorter.longest(), choose(catalog, &shorter)?))
    });
    let Some((reach, offer)) = longest_fit else {
        return "No one medium suits all the cages that they share. Choose another speed, or give each kind of device its own switches.".to_owned();
    };
    let shortest =
        offer.modules.iter().map(|(_, module)| module).find(|module| module.reach_metres.value <= reach);
    let name = match (&offer.carrier, shortest) {
        (_, Some(module)) => &module.name,
        (Carrier::Cable(cable), None) => &cable.name,
        (Carrier::Fibre(fibre), None) => &fibre.name,
    };
    let shared = if length <= reach { "They share cages with longer links. " } else { "" };
    format!(
        "{shared}The longest reach between these cages is {} m ({name}). Bring the ends closer, or choose another speed or switch.",
        reach.0
    )
}

fn label(preference: MediaPreference) -> &'static str {
    match preference {
        MediaPreference::Copper => "copper",
        MediaPreference::Aoc => "active optical cables",
        MediaPreference::Optics => "transceivers",
        MediaPreference::Multimode => "multimode optics",
        MediaPreference::SingleMode => "single-mode optics",
    }
}
