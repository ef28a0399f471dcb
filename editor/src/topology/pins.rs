//! Pins findings to the place in a drawing that they are about.

use closplan_core::design::finding::{Finding, FindingSubject, Severity};
use closplan_core::design::{Design, FabricId, GroupId};
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::topology::{DeviceBox, Line, TopologyDrawing};

/// The findings about one part of a fabric.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub subject: FindingSubject,
    pub at: Point,
    /// The worst severity among the findings.
    pub severity: Severity,
    pub findings: Vec<Finding>,
}

/// Returns a pin for each part of a fabric's drawing that has findings. Other findings get none.
pub fn pin_findings(
    design: &Design,
    fabric: FabricId,
    drawing: &TopologyDrawing,
    findings: Vec<Finding>,
) -> Vec<Pin> {
    let mut pins: Vec<Pin> = Vec::new();

    for finding in findings {
        if let Some(pin) = pins.iter_mut().find(|pin| pin.subject == finding.subject) {
            pin.severity = pin.severity.min(finding.severity);
            pin.findings.push(finding);
        } else if let Some(at) = place_of(design, fabric, drawing, finding.subject) {
            pins.push(Pin {
                subject: finding.subject,
                at,
                severity: finding.severity,
                findings: vec![finding],
            });
        }
    }
    pins
}

/// Finds a subject's place: a corner of a group's first box, the middle of a bundle's first line,
/// or for the fabric itself a corner of its first frame.
fn place_of(
    design: &Design,
    fabric: FabricId,
    drawing: &TopologyDrawing,
    subject: FindingSubject,
) -> Option<Point> {
    // Another fabric's switch is drawn here too if this one manages it, but its findings are not.
    if subject.fabric(design).is_some_and(|owner| owner != fabric) {
        return None;
    }

    let holds = |device_box: &DeviceBox, group: GroupId| {
        let index = design.group_index(group);
        let mut devices = device_box.devices.iter();
        devices.any(|device| Some(device.group()) == index)
    };
    let corner_of_group = |group: GroupId| {
        let mut boxes = drawing.boxes.iter();
        Some(free_corner(boxes.find(|first| holds(first, group))?))
    };

    match subject {
        FindingSubject::Fabric(_) => Some(top_right(drawing.frames.first()?.area)),
        FindingSubject::Group(group) => corner_of_group(group),
        FindingSubject::Bundle(id) => {
            let bundle = design.bundle(id)?;
            let is_of_bundle = |line: &&Line| {
                holds(&drawing.boxes[line.lower], bundle.from)
                    && holds(&drawing.boxes[line.upper], bundle.to)
            };

            // A bundle that could not be wired has no line, so its pin goes beside its switches.
            let line = drawing.lines.iter().find(is_of_bundle);
            let beside_switches = || Some(corner_of_group(bundle.to)? + Point::new(0.0, 22.0));
            line.map(Line::middle).or_else(beside_switches)
        }
    }
}

/// Returns the right corner that is away from a box's caption: below a switch, and above a host.
fn free_corner(device_box: &DeviceBox) -> Point {
    match device_box.tier {
        Some(_) => device_box.area.bottom_right(),
        None => top_right(device_box.area),
    }
}

fn top_right(area: Rect) -> Point {
    Point::new(area.bottom_right().x, area.origin.y)
}
