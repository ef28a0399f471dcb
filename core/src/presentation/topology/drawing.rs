//! A fabric's finished drawing. Lengths are in pixels, from the top left corner.
//!
//! Render it from back to front: the frames in order, the lines, the boxes, and then all labels.

use serde::{Deserialize, Serialize};

use super::folding::Stack;
use super::label::Label;
use crate::design::Tier;
use crate::pipeline::measure::LinksBySpeed;
use crate::pipeline::wire::DeviceId;
use crate::presentation::canvas::{Point, Rect};

/// The frames, boxes and lines of one fabric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TopologyDrawing {
    pub size: Point,
    /// A frame comes before those inside it.
    pub frames: Vec<Frame>,
    /// The boxes of each row are in order from left to right.
    pub boxes: Vec<DeviceBox>,
    pub lines: Vec<Line>,
    /// The number of rails, or 0 if no GPU is on the fabric.
    pub rail_count: u32,
    /// The links between each two tiers, from the hosts up.
    pub link_totals: Vec<LinkTotal>,
}

impl TopologyDrawing {
    /// Counts the switches of a tier, or the hosts.
    pub fn device_count(&self, tier: Option<Tier>) -> usize {
        let boxes = self.boxes.iter().filter(|shown| shown.tier == tier);
        boxes.map(|shown| shown.devices.len()).sum()
    }
}

/// An outline around boxes that belong together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub kind: FrameKind,
    pub area: Rect,
    /// The frame's name, such as `Units 3–8`.
    pub title: String,
    /// Lines may pass behind these, so they need a halo.
    pub labels: Vec<Label>,
    /// What opens the frame, if it stands for several pods or units.
    pub stack: Option<Stack>,
}

/// What a frame holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrameKind {
    /// One plane's spines or core switches.
    Plane,
    /// The spines and units that reach each other without the core.
    Pod,
    /// Leaves, with the hosts that they share.
    Unit,
}

/// A box that stands for one device, or for several of the same tier and plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceBox {
    /// The devices, in order. There is at least one.
    pub devices: Vec<DeviceId>,
    /// The switches' tier, or `None` for hosts.
    pub tier: Option<Tier>,
    /// The switches' plane, from 0, if the fabric has several.
    pub plane: Option<u32>,
    /// The switches' rail, from 0, if they serve just one of several.
    pub rail: Option<u32>,
    /// Whether the devices belong to an existing network, which the design only connects to.
    pub is_external: bool,
    pub area: Rect,
    /// The one device's name, or what the several are, in full.
    pub title: String,
    pub labels: Vec<Label>,
    /// A chip for each rail that the hosts are on.
    pub chips: Vec<NicChip>,
    /// What opens the box, if it has several devices. Inside a collapsed frame it opens that frame.
    pub stack: Option<Stack>,
}

/// The ports of one rail on a box of hosts. It shows the rail's number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NicChip {
    /// The rail, from 0.
    pub rail: u32,
    pub area: Rect,
}

/// A line that stands for all the links between two boxes, or between a chip and a box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// The index of the box with the links' lower ends.
    pub lower: usize,
    /// The index of the box with their upper ends. Peer links may have both ends in one box.
    pub upper: usize,
    /// The rail of the chip or the lower box, from 0.
    pub rail: Option<u32>,
    pub from: Point,
    pub to: Point,
    /// The control point of a line that arches, because its ends are in one row.
    pub via: Option<Point>,
    pub links: LinksBySpeed,
    /// Where the links are in `PortMap::links`. Like the port map, these stay in the worker.
    #[serde(skip)]
    pub link_indexes: Vec<u32>,
}

impl Line {
    /// Returns the line as the data of an SVG path.
    pub fn path(&self) -> String {
        let start = format!("M{:.1} {:.1}", self.from.x, self.from.y);
        let end = format!("{:.1} {:.1}", self.to.x, self.to.y);

        match self.via {
            Some(via) => format!("{start}Q{:.1} {:.1} {end}", via.x, via.y),
            None => format!("{start}L{end}"),
        }
    }

    /// Returns the point halfway along the line.
    pub fn middle(&self) -> Point {
        let between_ends = (self.from + self.to) * 0.5;
        match self.via {
            Some(via) => (between_ends + via) * 0.5,
            None => between_ends,
        }
    }
}

/// All the links between two tiers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkTotal {
    /// The tiers, such as `Leaf to spine`.
    pub name: String,
    pub links: LinksBySpeed,
}
