//! Prepares a fabric's topology for export.

use closplan_core::design::Fabric;
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::topology::{
    DeviceBox, DrawingOptions, FabricTopology, Line, TopologyDrawing,
};

use super::colours::{BORDER_COLOUR, rail_colour, role_colour};
use crate::export::wired_design::WiredDesign;

/// A fabric's drawing, with the colours that it has in every file.
pub struct ColouredTopology {
    pub drawing: TopologyDrawing,
    /// The colour of the fabric's role.
    pub accent: &'static str,
}

impl ColouredTopology {
    /// Draws a fabric in as much detail as fits `size`.
    pub fn new(wired: &WiredDesign, fabric: &Fabric, size: Point) -> Self {
        let options = DrawingOptions {
            size,
            ..DrawingOptions::default()
        };
        let topology = FabricTopology::new(wired.design, &wired.analysis.map, fabric.id);

        Self {
            drawing: topology.draw(&options),
            accent: role_colour(Some(fabric.role)),
        }
    }

    /// Returns the area that the drawing covers.
    pub fn bounds(&self) -> Rect {
        Rect {
            origin: Point::default(),
            size: self.drawing.size,
        }
    }

    /// Words the links between the tiers: `Host to leaf: 512 × 400G. Leaf to spine: 256 × 800G.`
    pub fn link_summary(&self) -> String {
        let totals = self.drawing.link_totals.iter();
        let sentences = totals.map(|total| format!("{}: {}.", total.name, total.links));
        sentences.collect::<Vec<_>>().join(" ")
    }

    /// Explains the drawing's shorthand, as far as it uses any.
    pub fn key(&self) -> String {
        let boxes = &self.drawing.boxes;
        let mut sentences = Vec::new();

        if boxes.iter().any(|shown| !shown.chips.is_empty()) {
            sentences.push("Each colour and number is a rail, and R1 is a switch of rail 1.");
        }
        if boxes.iter().any(|shown| shown.stack.is_some()) {
            sentences.push("A stacked box is several devices, and a line is all their links.");
        }
        sentences.join(" ")
    }

    /// Returns the colour of a box's outline.
    pub fn box_colour(&self, device_box: &DeviceBox) -> &'static str {
        match (device_box.rail, device_box.tier) {
            (Some(rail), _) => rail_colour(rail),
            (None, Some(_)) => self.plain_colour(),
            (None, None) => BORDER_COLOUR,
        }
    }

    /// Returns the colour of a line.
    pub fn line_colour(&self, line: &Line) -> &'static str {
        line.rail.map_or(self.plain_colour(), rail_colour)
    }

    /// Returns the colour of what is on no single rail. The accent would pass for a rail's colour.
    fn plain_colour(&self) -> &'static str {
        if self.drawing.rail_count > 0 {
            role_colour(None)
        } else {
            self.accent
        }
    }
}
