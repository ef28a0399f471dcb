//! Counts the links that leave a box, and finds a place on their lines to say so.

use serde::{Deserialize, Serialize};

use super::drawn_fabric::DrawnFabric;
use crate::pipeline::measure::LinksBySpeed;
use crate::presentation::canvas::Point;
use crate::presentation::topology::Line;

/// The furthest that a callout lies to the side of the selected box, in pixels.
const MAX_CALLOUT_SHIFT: f64 = 110.0;

/// A few words on top of the lit lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Callout {
    pub text: String,
    pub centre: Point,
}

/// The side of a box on which lines leave it for another tier.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Above,
    Below,
}

/// Lists the lines that leave a box on one side.
pub(super) fn lines_from<'a>(drawn: &DrawnFabric<'a>, index: usize, side: Side) -> Vec<&'a Line> {
    let is_on_side = |line: &&Line| match side {
        Side::Above => line.lower == index,
        Side::Below => line.upper == index,
    };

    let between_tiers = drawn.drawing.lines.iter().filter(|line| line.via.is_none());
    between_tiers.filter(is_on_side).collect()
}

/// Counts the links of some lines.
pub(super) fn total_links(drawn: &DrawnFabric, lines: &[&Line]) -> LinksBySpeed {
    let mut total = LinksBySpeed::default();
    for &link in lines.iter().flat_map(|line| &line.link_indexes) {
        total.add(drawn.link(link as usize).speed);
    }
    total
}

/// Counts a box's links on each side, as in `18 × 800G uplinks`.
pub(super) fn box_callouts(drawn: &DrawnFabric, index: usize) -> Vec<Callout> {
    let box_centre = drawn.drawing.boxes[index].area.centre();
    let mut callouts = Vec::new();

    for (side, direction) in [(Side::Above, "uplinks"), (Side::Below, "downlinks")] {
        let lines = lines_from(drawn, index, side);
        if !lines.is_empty() {
            callouts.push(Callout {
                text: format!("{} {direction}", total_links(drawn, &lines)),
                centre: callout_centre(box_centre, &lines),
            });
        }
    }
    callouts
}

/// Finds a point amid some lines that leave a box, and keeps it near that box.
pub(super) fn callout_centre(box_centre: Point, lines: &[&Line]) -> Point {
    let mut sum = Point::default();
    for line in lines {
        sum = sum + line.middle();
    }

    let middle = sum * (1.0 / lines.len() as f64);
    let shift = (middle.x - box_centre.x).clamp(-MAX_CALLOUT_SHIFT, MAX_CALLOUT_SHIFT);
    Point::new(box_centre.x + shift, middle.y)
}
