//! The drawings of the templates, and of designs whose structure is known by hand.

use closplan_core::catalog::Role;
use closplan_core::design::{Fabric, Tier};
use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::topology::{
    DrawingOptions, FabricTopology, FrameKind, TopologyDrawing,
};
use closplan_core::wizard::templates;
use serde_json::json;

use super::agreement::Drawn;
use crate::support::{Planned, compute};

/// The room beside the inspector in a window of 1440 × 900.
const DESKTOP: Point = Point::new(1_120.0, 620.0);

fn draw(planned: &Planned, fabric: &Fabric, options: &DrawingOptions) -> TopologyDrawing {
    let topology = FabricTopology::new(planned.project.design(), &planned.map, fabric.id);
    let drawing = topology.draw(options);

    let drawn = Drawn {
        planned,
        fabric,
        drawing: &drawing,
    };
    drawn.check();
    drawing
}

fn at(size: Point) -> DrawingOptions {
    DrawingOptions {
        size,
        ..DrawingOptions::default()
    }
}

fn draw_compute(planned: &Planned, options: &DrawingOptions) -> TopologyDrawing {
    let mut fabrics = planned.project.design().fabrics_carrying(Role::Compute);
    draw(planned, fabrics.next().unwrap(), options)
}

fn titles(drawing: &TopologyDrawing, kind: FrameKind) -> Vec<&str> {
    let frames = drawing.frames.iter().filter(|frame| frame.kind == kind);
    frames.map(|frame| frame.title.as_str()).collect()
}

/// 256 servers make 8 units of 32, each under a 64-port leaf for each of its 8 rails.
fn eight_units() -> Planned {
    compute("dgx-h100", 256, json!({"leaf": "qm9700"}))
}

#[test]
fn identical_units_collapse_to_one_with_a_count_and_open_again() {
    let planned = eight_units();
    let mut options = at(DESKTOP);
    let closed = draw_compute(&planned, &options);

    assert_eq!(
        titles(&closed, FrameKind::Unit),
        ["Unit 1", "Unit 2", "Units 3–8"]
    );
    let stack = closed.frames.last().unwrap();
    assert!(stack.labels[1].text.starts_with("× 6, wired alike"));

    options.opened.extend(stack.stack.clone());
    let opened = draw_compute(&planned, &options);
    let leaves = opened
        .boxes
        .iter()
        .filter(|found| found.tier == Some(Tier::Leaf));
    let rails: Vec<Option<u32>> = leaves.map(|leaf| leaf.rail).collect();

    assert_eq!(titles(&opened, FrameKind::Unit).len(), 8);
    assert_eq!(rails, Vec::from_iter((0..64).map(|leaf| Some(leaf % 8))));
}

#[test]
fn a_partly_filled_unit_is_never_called_alike() {
    let planned = compute("dgx-h100", 250, json!({"leaf": "qm9700"}));

    let wide = draw_compute(&planned, &at(DESKTOP));
    assert_eq!(
        titles(&wide, FrameKind::Unit),
        ["Unit 1", "Units 2–7", "Unit 8"]
    );

    let narrow = draw_compute(&planned, &at(Point::new(390.0, 500.0)));
    let stack = narrow.frames.last().unwrap();
    assert_eq!(stack.title, "Units 1–8");
    assert!(stack.labels[1].text.starts_with("× 8, not identical"));
}

#[test]
fn no_line_joins_two_planes() {
    let planned = compute("dgx-b300", 144, json!({"leaf": "sn5600", "planes": 2}));
    let drawing = draw_compute(&planned, &at(DESKTOP));
    let mut uplink_lines = drawing.lines.clone();
    uplink_lines.retain(|line| drawing.boxes[line.lower].tier.is_some());

    assert_eq!(titles(&drawing, FrameKind::Plane), ["Plane A", "Plane B"]);
    assert!(!uplink_lines.is_empty());
    for line in uplink_lines {
        assert_eq!(
            drawing.boxes[line.lower].plane,
            drawing.boxes[line.upper].plane
        );
    }
}

#[test]
fn three_tiers_are_drawn_in_pods() {
    // A 64-port spine has 32 ports down. A pod is therefore 32 leaves and 1,024 GPUs.
    let planned = compute("dgx-h100", 512, json!({"leaf": "qm9700"}));
    let drawing = draw_compute(&planned, &at(DESKTOP));

    assert_eq!(titles(&drawing, FrameKind::Pod), ["Pod 1", "Pods 2–4"]);
}

#[test]
fn every_fabric_of_every_template_fits_a_small_screen() {
    let room = Point::new(960.0, 500.0);

    for template in templates() {
        let planned = Planned::of(template.project().unwrap());

        for fabric in &planned.project.design().fabrics {
            let size = draw(&planned, fabric, &at(room)).size;
            assert!(
                size.x <= room.x && size.y <= room.y,
                "{} of {} takes {size:?}",
                fabric.name,
                template.id
            );
        }
    }
}
