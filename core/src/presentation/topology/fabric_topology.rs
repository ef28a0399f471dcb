//! Reads a fabric's structure once, and draws it at any size.

use serde::{Deserialize, Serialize};

use super::captions::{Nouns, short_switch_text};
use super::drawing::{LinkTotal, TopologyDrawing};
use super::folding::Stack;
use super::hierarchy::Hierarchy;
use super::lines::{link_totals, merge_links};
use super::members::Members;
use super::outline::Outline;
use super::outliner::{Detail, Outliner};
use super::placement::Placement;
use super::rows::{MARGIN, Rows, Span};
use crate::design::{Design, FabricId};
use crate::pipeline::wire::{DeviceId, PortMap};
use crate::presentation::canvas::Point;

/// A small fabric is stretched to at most this many times the width that it needs.
const MAX_STRETCH: f64 = 2.2;
/// Any fabric may be stretched to this width.
const ROOMY_WIDTH: f64 = 780.0;

/// The levels of detail, from the most to the least. A drawing takes the first that fits its width.
const DETAILS: [Detail; 16] = [
    detail(4, 8, 32, 8, 8),
    detail(4, 8, 32, 4, 8),
    detail(4, 6, 16, 2, 6),
    detail(3, 4, 16, 2, 6),
    detail(3, 3, 16, 2, 6),
    detail(3, 4, 16, 1, 4),
    detail(3, 3, 16, 1, 4),
    detail(3, 3, 8, 1, 4),
    detail(2, 2, 16, 1, 4),
    detail(2, 2, 8, 1, 4),
    detail(2, 1, 8, 1, 4),
    detail(1, 1, 8, 1, 4),
    detail(1, 1, 4, 1, 3),
    detail(1, 1, 8, 1, 1),
    detail(1, 1, 4, 1, 1),
    detail(1, 1, 1, 1, 1),
];

/// Spells out a row of [`DETAILS`].
const fn detail(
    pods: usize,
    units_per_pod: usize,
    leaves_per_plane: usize,
    host_boxes: usize,
    host_groups: usize,
) -> Detail {
    Detail {
        pods,
        units_per_pod,
        leaves_per_plane,
        host_boxes,
        host_groups,
    }
}

/// The room for a drawing, and what the user has opened in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DrawingOptions {
    /// The size to fit, in pixels. What is opened or revealed may make the drawing wider.
    pub size: Point,
    pub opened: Vec<Stack>,
    /// The devices that get a box of their own.
    pub revealed: Vec<DeviceId>,
}

/// The devices and links of one fabric, grouped into pods and scalable units.
pub struct FabricTopology {
    members: Members,
    hierarchy: Hierarchy,
    nouns: Nouns,
    link_totals: Vec<LinkTotal>,
}

impl FabricTopology {
    /// Reads a fabric from the port map. Devices and links that are only planned are left out.
    pub fn new(design: &Design, map: &PortMap, fabric: FabricId) -> Self {
        let members = Members::read(design, map, fabric);
        let rail_groups = design.fabric(fabric).and_then(|fabric| fabric.rail_groups);

        Self {
            nouns: Nouns::of(&members, rail_groups.is_some()),
            hierarchy: Hierarchy::of(&members),
            link_totals: link_totals(&members),
            members,
        }
    }

    /// Lists the switches whose own box shows a label, such as `S7` or `R2`, in any case.
    pub fn switches_labelled(&self, label: &str) -> Vec<DeviceId> {
        let mut switches = Vec::new();

        for (index, member) in self.members.all.iter().enumerate() {
            if let Some(tier) = member.tier {
                let text = short_switch_text(&self.members, &[index], tier);
                if text.name.eq_ignore_ascii_case(label) {
                    switches.push(member.device);
                }
            }
        }
        switches
    }

    /// Draws the fabric. A fabric with no switches gives a drawing with no boxes.
    pub fn draw(&self, options: &DrawingOptions) -> TopologyDrawing {
        let room = options.size.x - 2.0 * MARGIN;
        let outline = self.outline(room, options);

        let needed_width = outline.width();
        let stretched_width = (needed_width * MAX_STRETCH).max(ROOMY_WIDTH).min(room);
        let across = Span {
            start: MARGIN,
            length: stretched_width.max(needed_width),
        };
        let rows = Rows::fitting(&outline, options.size.y);
        let placement = Placement::new(&self.members, &outline, rows, across);

        TopologyDrawing {
            size: Point::new(across.end() + MARGIN, rows.height()),
            lines: merge_links(&self.members, &placement.boxes, &placement.box_of_member),
            frames: placement.frames,
            boxes: placement.boxes,
            rail_count: self.members.rail_count,
            link_totals: self.link_totals.clone(),
        }
    }

    /// Outlines the fabric in the most detail that fits `width`.
    fn outline(&self, width: f64, options: &DrawingOptions) -> Outline {
        // The detail is chosen with nothing open, so that opening one part collapses no other.
        let closed = |detail: Detail| Outliner {
            members: &self.members,
            nouns: self.nouns,
            detail,
            width,
            opened: &[],
            revealed: &[],
        };
        let fits = |detail: &Detail| closed(*detail).outline(&self.hierarchy).width() <= width;
        let least_detail = DETAILS[DETAILS.len() - 1];
        let detail = DETAILS.into_iter().find(fits).unwrap_or(least_detail);

        let outliner = Outliner {
            opened: &options.opened,
            revealed: &options.revealed,
            ..closed(detail)
        };
        outliner.outline(&self.hierarchy)
    }
}
