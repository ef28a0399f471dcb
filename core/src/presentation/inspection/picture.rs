//! Everything that the page needs to show a fabric, whatever is selected in it.

use serde::{Deserialize, Serialize};

use super::drawn_fabric::{DrawnFabric, LineState, ResolvedFailure};
use super::face::DeviceFace;
use super::zones::{ZoneKind, Zoning};
use crate::design::Failure;
use crate::presentation::topology::{DeviceBox, TopologyDrawing};

/// A fabric's drawing, with what is known of each box and line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FabricPicture {
    pub drawing: TopologyDrawing,
    /// For each box, the face of its device if it has only one.
    pub faces: Vec<Option<DeviceFace>>,
    /// For each box, how many of its devices are down.
    pub down_counts: Vec<u32>,
    /// For each line, what failures have done to it.
    pub line_states: Vec<LineState>,
    pub zonings: Vec<Zoning>,
    /// The scenario's failures, on this fabric or any other.
    pub failures: Vec<NamedFailure>,
}

/// A failure, with the name of what has failed or the reason why the design has no such part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedFailure {
    pub failure: Failure,
    pub title: String,
}

impl FabricPicture {
    /// Reads the picture of a drawn fabric.
    pub fn of(drawn: &DrawnFabric) -> Self {
        let TopologyDrawing { boxes, lines, .. } = drawn.drawing;

        let face = |device_box: &DeviceBox| match device_box.devices[..] {
            [device] => Some(DeviceFace::of(drawn, device)),
            _ => None,
        };
        let down_count = |device_box: &DeviceBox| drawn.count_down_devices(&device_box.devices);
        let name = |resolved: &ResolvedFailure| name_failure(drawn, resolved);

        Self {
            drawing: drawn.drawing.clone(),
            faces: boxes.iter().map(face).collect(),
            down_counts: boxes.iter().map(down_count).collect(),
            line_states: lines.iter().map(|line| drawn.line_state(line)).collect(),
            zonings: vec![Zoning::by_row(drawn), Zoning::by_tenant(drawn)],
            failures: drawn.failures.iter().map(name).collect(),
        }
    }

    /// Returns the zones of one kind.
    pub fn zoning(&self, kind: ZoneKind) -> Option<&Zoning> {
        self.zonings.iter().find(|zoning| zoning.kind == kind)
    }
}

/// Names a failure as every other view does.
fn name_failure(drawn: &DrawnFabric, resolved: &ResolvedFailure) -> NamedFailure {
    let failure = resolved.failure.clone();
    let title = match &resolved.component {
        Ok(component) => drawn
            .components
            .component_title(*component, failure.capacity),
        Err(error) => error.message.clone(),
    };

    NamedFailure { failure, title }
}
