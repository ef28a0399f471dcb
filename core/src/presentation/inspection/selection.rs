//! Names what is selected in a drawing by its devices, so that it outlasts a change of layout.

use serde::{Deserialize, Serialize};

use crate::pipeline::wire::DeviceId;
use crate::presentation::topology::{DeviceBox, TopologyDrawing};

/// What the user has selected in a drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Selected {
    #[default]
    Nothing,
    Box(BoxKey),
    /// Two devices, to trace the paths between them.
    Pair(BoxKey, BoxKey),
    Line(LineKey),
}

/// The box that holds a device.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoxKey {
    pub device: DeviceId,
    /// A switch that is managed over its own fabric is in two boxes, and in one of them as a host.
    pub is_host: bool,
}

impl BoxKey {
    /// Names a box by its first device.
    pub fn of(device_box: &DeviceBox) -> Self {
        Self {
            device: device_box.devices[0],
            is_host: device_box.tier.is_none(),
        }
    }

    /// Returns the index of the box in a drawing, if the device is in that drawing.
    pub fn find(self, drawing: &TopologyDrawing) -> Option<usize> {
        drawing.boxes.iter().position(|device_box| {
            device_box.tier.is_none() == self.is_host && device_box.devices.contains(&self.device)
        })
    }
}

/// The line between two boxes. A box of hosts has one for each rail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineKey {
    lower: BoxKey,
    upper: BoxKey,
    rail: Option<u32>,
}

impl LineKey {
    /// Names the line at an index of a drawing.
    pub fn of(drawing: &TopologyDrawing, line: usize) -> Self {
        let line = &drawing.lines[line];

        Self {
            lower: BoxKey::of(&drawing.boxes[line.lower]),
            upper: BoxKey::of(&drawing.boxes[line.upper]),
            rail: line.rail,
        }
    }

    /// Returns the index of the line in a drawing, if that drawing has it.
    pub fn find(self, drawing: &TopologyDrawing) -> Option<usize> {
        let lower = self.lower.find(drawing)?;
        let upper = self.upper.find(drawing)?;

        drawing
            .lines
            .iter()
            .position(|line| line.lower == lower && line.upper == upper && line.rail == self.rail)
    }
}
