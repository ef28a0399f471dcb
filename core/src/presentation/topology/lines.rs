//! Merges a fabric's links into the lines between its boxes.

use std::collections::BTreeMap;

use super::drawing::{DeviceBox, Line, LinkTotal, NicChip};
use super::members::Members;
use crate::design::Tier;
use crate::pipeline::measure::LinksBySpeed;
use crate::presentation::canvas::{Point, Rect};

/// How far the control point of a line within a row lies below the row.
const ARCH_DEPTH: f64 = 40.0;

/// Returns a line for each pair of boxes with links between them. Hosts have one from each chip.
pub(super) fn merge_links(
    members: &Members,
    boxes: &[DeviceBox],
    box_of_member: &[usize],
) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut line_by_ends = BTreeMap::new();

    for link in &members.links {
        let lower = box_of_member[link.lower];
        let upper = box_of_member[link.upper];
        let mut chips = boxes[lower].chips.iter();
        let chip = chips.find(|chip| Some(chip.rail) == link.rail);

        let ends = (lower, chip.map(|chip| chip.rail), upper);
        let index = *line_by_ends.entry(ends).or_insert_with(|| {
            lines.push(empty_line(boxes, lower, chip, upper));
            lines.len() - 1
        });

        lines[index].links.add(link.speed);
        lines[index].link_indexes.push(link.index);
    }
    lines
}

/// Routes a line with no links yet, from a box or one of its chips to another box.
fn empty_line(boxes: &[DeviceBox], lower: usize, chip: Option<&NicChip>, upper: usize) -> Line {
    let lower_area = boxes[lower].area;
    let upper_area = boxes[upper].area;
    let port_area = chip.map_or(lower_area, |chip| chip.area);

    let mut line = Line {
        lower,
        upper,
        rail: chip.map(|chip| chip.rail).or(boxes[lower].rail),
        from: Point::new(port_area.centre().x, lower_area.origin.y),
        to: along_bottom(upper_area, 0.5),
        via: None,
        links: LinksBySpeed::default(),
        link_indexes: Vec::new(),
    };

    // A straight line along a row would pass for part of a box, so peer links hang below it.
    if boxes[lower].tier == boxes[upper].tier {
        line.from = along_bottom(lower_area, 0.8);
        line.to = along_bottom(upper_area, 0.2);
        line.via = Some((line.from + line.to) * 0.5 + Point::new(0.0, ARCH_DEPTH));
    }
    line
}

/// Returns the point of a rectangle's bottom edge that lies a share of its width from the left.
fn along_bottom(area: Rect, share: f64) -> Point {
    area.origin + Point::new(area.size.x * share, area.size.y)
}

/// Counts the links between each two tiers, from the hosts up.
pub(super) fn link_totals(members: &Members) -> Vec<LinkTotal> {
    const TIERS: [(Option<Tier>, &str); 4] = [
        (None, "Host"),
        (Some(Tier::Leaf), "Leaf"),
        (Some(Tier::Spine), "Spine"),
        (Some(Tier::Core), "Core"),
    ];

    let row_of = |member: usize| {
        let member_tier = members.all[member].tier;
        TIERS.partition_point(|(tier, _)| *tier < member_tier)
    };
    let mut links_by_rows: [[LinksBySpeed; 4]; 4] = Default::default();
    for link in &members.links {
        links_by_rows[row_of(link.lower)][row_of(link.upper)].add(link.speed);
    }

    let mut totals = Vec::new();
    for ((_, lower), links_by_upper) in TIERS.iter().zip(links_by_rows) {
        for ((_, upper), links) in TIERS.iter().zip(links_by_upper) {
            if links.link_count() > 0 {
                let name = format!("{lower} to {}", upper.to_lowercase());
                totals.push(LinkTotal { name, links });
            }
        }
    }
    totals
}
