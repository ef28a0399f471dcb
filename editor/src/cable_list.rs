//! What the Cables view says above its table, and what its filters offer.

use closplan_core::base::text::format_count;
use closplan_core::base::units::{Metres, format_decimals, format_thousands};
use closplan_core::catalog::PartKind;
use closplan_core::design::Design;
use closplan_core::design::finding::FindingSubject;
use closplan_core::pipeline::bom::Bom;
use closplan_core::pipeline::cable_schedule::{CableFilter, CableTotals};

/// One entry of a filter's drop-down list.
#[derive(Clone, Debug, PartialEq)]
pub struct FilterChoice {
    /// The id of the fabric, bundle or part, as text.
    pub value: String,
    pub name: String,
}

/// Says how many cables there are and how long: `992 cables, 8.4 km in total`.
pub fn cable_answer(totals: &CableTotals) -> String {
    let cables = format_count(totals.cables(), "cable", "cables");
    format!(
        "{cables}, {} in total",
        format_total_length(totals.metres())
    )
}

/// Says what the cables carry and plug into: `992 links, 1,440 transceivers`.
pub fn cable_detail(totals: &CableTotals) -> String {
    let mut detail = format_count(totals.links, "link", "links");

    if totals.transceivers > 0 {
        let transceivers = format_count(totals.transceivers, "transceiver", "transceivers");
        detail += &format!(", {transceivers}");
    }
    if totals.unfitted_links > 0 {
        let links = format_count(totals.unfitted_links, "link", "links");
        detail += &format!(". No cable fits {links}.");
    }
    detail
}

/// Formats a sum of lengths, in kilometres once there are that many.
pub fn format_total_length(length: Metres) -> String {
    let kilometres = length.0 / 1000.0;

    if kilometres < 1.0 {
        length.to_string()
    } else if kilometres < 100.0 {
        format!("{} km", format_decimals(kilometres, 2))
    } else {
        format!("{} km", format_thousands(kilometres.round() as u64))
    }
}

/// Names a part as the bill of materials does, less a cable's length, which has its own column.
pub fn part_name(bom: &Bom, part_id: &str) -> String {
    let line = bom.lines.iter().find(|line| line.part == part_id);

    // Just after an edit, a row can be older than the bill.
    let name = line.map_or(part_id, |line| line.description_without_length());
    name.to_owned()
}

/// Lists the design's fabrics.
pub fn fabric_choices(design: &Design) -> Vec<FilterChoice> {
    let choices = design.fabrics.iter().map(|fabric| FilterChoice {
        value: fabric.id.0.to_string(),
        name: fabric.name.clone(),
    });
    choices.collect()
}

/// Lists the bundles of the filter's fabric, or of all fabrics, each named by its two ends.
pub fn bundle_choices(design: &Design, filter: &CableFilter) -> Vec<FilterChoice> {
    let mut choices = Vec::new();

    for bundle in &design.bundles {
        let fabric = design.fabric_of_switch(bundle.to).map(|fabric| fabric.id);
        if filter.fabric.is_none() || filter.fabric == fabric {
            choices.push(FilterChoice {
                value: bundle.id.0.to_string(),
                name: FindingSubject::Bundle(bundle.id).title(design),
            });
        }
    }
    choices
}

/// Lists the transceivers that are installed now, and each type of cable followed by its lengths.
pub fn part_choices(bom: &Bom) -> Vec<FilterChoice> {
    let mut choices: Vec<FilterChoice> = Vec::new();

    for line in &bom.lines {
        let is_cable = matches!(line.kind, PartKind::Cable | PartKind::Fibre);
        let is_medium = is_cable || line.kind == PartKind::Transceiver;
        if !is_medium || line.quantity() == 0 {
            continue;
        }

        if is_cable && choices.iter().all(|choice| choice.value != line.catalog_id) {
            choices.push(FilterChoice {
                value: line.catalog_id.clone(),
                name: format!("{}, any length", line.description_without_length()),
            });
        }
        choices.push(FilterChoice {
            value: line.part.clone(),
            name: line.description.clone(),
        });
    }
    choices
}

/// Drops the choices of a filter that its drop-down lists no longer offer, as after an edit. They
/// would otherwise hide cables with nothing on screen to say why.
pub fn offered_filter(filter: &CableFilter, design: &Design, bom: &Bom) -> CableFilter {
    let is_among = |choices: Vec<FilterChoice>, value: &str| {
        choices.iter().any(|choice| choice.value == value)
    };

    let mut offered = filter.clone();
    offered.fabric = filter.fabric.filter(|id| design.fabric(*id).is_some());
    offered.bundle = filter
        .bundle
        .filter(|id| is_among(bundle_choices(design, &offered), &id.0.to_string()));
    offered
        .part
        .take_if(|part| !is_among(part_choices(bom), part));
    offered
}
