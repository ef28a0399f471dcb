//! Opening, selecting and moving about in the Topology view.

use closplan_core::design::{Project, Tier};
use closplan_core::file_format::read_json;
use closplan_core::pipeline::analyse;
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::inspection::{BoxKey, Selected, find_devices};
use closplan_core::presentation::topology::{FabricTopology, TopologyDrawing};
use closplan_core::wizard::design_from_brief;
use closplan_editor::topology::{
    Camera, Direction, Drag, Exploration, line_near, neighbouring_box, planned_note,
};

/// 64 servers in two units, under 16 leaves and 8 spines.
pub fn two_units() -> Project {
    let brief = r#"{
        "servers": [{"model": "generic-gpu-8x400g", "count": 64}],
        "fabrics": [{
            "role": "compute", "leaf": "generic-64x400g", "spine": "generic-64x400g",
            "attach": "rail", "spines": 8
        }]
    }"#;
    design_from_brief(&read_json("brief", brief).unwrap()).unwrap()
}

fn compute_fabric() -> FabricTopology {
    let project = two_units();
    let fabric = Exploration::default().fabric(project.design()).unwrap();
    FabricTopology::new(project.design(), &analyse(&project).map, fabric)
}

fn draw(fabric: &FabricTopology, exploration: &Exploration, width: f64) -> TopologyDrawing {
    fabric.draw(&exploration.options(Point::new(width, 600.0)))
}

fn boxes_of(drawing: &TopologyDrawing, tier: Option<Tier>) -> Vec<usize> {
    let indexes = 0..drawing.boxes.len();
    indexes
        .filter(|&at| drawing.boxes[at].tier == tier)
        .collect()
}

#[test]
fn presses_select_one_box_then_a_pair_then_start_again() {
    let mut exploration = Exploration::default();
    let drawing = draw(&compute_fabric(), &exploration, 1400.0);
    let leaves = boxes_of(&drawing, Some(Tier::Leaf));
    let key = |leaf: usize| BoxKey::of(&drawing.boxes[leaves[leaf]]);

    let mut press = |leaf: usize| {
        exploration.press_box(&drawing, leaves[leaf]);
        exploration.selected
    };
    assert_eq!(press(0), Selected::Box(key(0)));
    assert_eq!(press(1), Selected::Pair(key(0), key(1)));
    assert_eq!(press(2), Selected::Box(key(2)));
    assert_eq!(press(2), Selected::Nothing);
}

#[test]
fn a_folded_frame_opens_on_a_press_and_folds_again() {
    let fabric = compute_fabric();
    let mut exploration = Exploration::default();
    let folded = draw(&fabric, &exploration, 380.0);
    let leaves = boxes_of(&folded, Some(Tier::Leaf));
    assert_eq!(leaves.len(), 8);

    exploration.press_box(&folded, leaves[0]);
    let opened = draw(&fabric, &exploration, 380.0);
    assert_eq!(boxes_of(&opened, Some(Tier::Leaf)).len(), 16);
    assert_eq!(exploration.selected, Selected::Nothing);

    exploration.fold();
    assert_eq!(draw(&fabric, &exploration, 380.0), folded);
}

#[test]
fn arrows_go_along_a_tier_and_between_tiers() {
    let drawing = draw(&compute_fabric(), &Exploration::default(), 1400.0);
    let spines = boxes_of(&drawing, Some(Tier::Spine));
    let leaves = boxes_of(&drawing, Some(Tier::Leaf));
    let step = |from, direction| neighbouring_box(&drawing, from, direction);

    assert_eq!(step(leaves[7], Direction::Right), Some(leaves[8]));
    assert_eq!(step(leaves[0], Direction::Left), None);
    assert_eq!(step(leaves[15], Direction::Up), Some(spines[7]));
    assert_eq!(step(spines[0], Direction::Up), None);
}

#[test]
fn a_lit_line_is_picked_before_others_that_meet_it() {
    let drawing = draw(&compute_fabric(), &Exploration::default(), 1400.0);
    let last = drawing.lines.len() - 1;
    let shared_end = drawing.lines[last].to;

    assert_eq!(line_near(&drawing, &[last], shared_end, 5.0), Some(last));
    assert_ne!(line_near(&drawing, &[], shared_end, 5.0), Some(last));
    assert_eq!(
        line_near(&drawing, &[], Point::new(-50.0, -50.0), 5.0),
        None
    );
}

#[test]
fn a_wide_drawing_opens_at_full_size_and_shrinks_only_to_fit() {
    let camera = Camera::at_full_size(Point::new(1000.0, 600.0), Point::new(4000.0, 400.0));
    assert_eq!(camera.viewport.zoom, 1.0);
    assert_eq!(camera.viewport.offset, Point::new(0.0, 100.0));
    assert_eq!(camera.visible_shares(), Some([0.0, 0.25]));

    let fitted = camera.fitted();
    assert_eq!(fitted.viewport.zoom, 0.25);
    assert_eq!(fitted.viewport.offset, Point::new(0.0, 250.0));

    // However far it is dragged, 80 pixels stay in view.
    let dragged = camera.panned(Point::new(-1e6, 1e6));
    assert_eq!(dragged.viewport.offset, Point::new(-3920.0, 520.0));
}

#[test]
fn a_pinch_zooms_about_the_finger_that_stays_and_is_no_click() {
    let size = Point::new(1000.0, 600.0);
    let camera = Camera::at_full_size(size, size);
    let still = Point::new(400.0, 300.0);

    let mut drag = Drag::default();
    drag.press(1, still, true);
    assert_eq!(drag.follow(1, Point::new(402.0, 300.0), camera), None);

    drag.press(2, Point::new(500.0, 300.0), false);
    let pinched = drag.follow(2, Point::new(600.0, 300.0), camera).unwrap();
    assert_eq!(pinched.viewport.zoom, 2.0);
    assert_eq!(pinched.viewport.to_screen(still), still);
    assert!(drag.has_moved);
}

#[test]
fn a_search_reveals_only_what_is_selected() {
    let project = two_units();
    let design = project.design();
    let map = analyse(&project).map;
    let mut exploration = Exploration::default();

    let mut revealed_after = |text: &str| {
        let found = find_devices(design, &map, text, design.fabrics[0].id);
        exploration.go_to(design, &found[0]);
        let revealed = exploration.options(Point::default()).revealed;
        revealed
            .iter()
            .map(|device| device.ordinal())
            .collect::<Vec<u32>>()
    };
    assert_eq!(revealed_after("020"), [19]);
    assert_eq!(revealed_after("064"), [19, 63]);
    assert_eq!(revealed_after("030"), [29]);
}

#[test]
fn both_ends_of_a_path_are_shown_while_the_text_stays_readable() {
    let camera = Camera::at_full_size(Point::new(1032.0, 600.0), Point::new(4000.0, 400.0));
    let box_at = |x: f64| Rect::between(Point::new(x, 300.0), Point::new(x + 50.0, 340.0));

    // 1,250 pixels go into the 1,000 between the margins.
    let both = camera.showing_both(box_at(2200.0), box_at(1000.0)).unwrap();
    assert_eq!(both.viewport.zoom, 0.8);
    assert_eq!(both.viewport.to_screen(box_at(1000.0).origin).x, 16.0);
    assert_eq!(camera.showing_both(box_at(1000.0), box_at(2400.0)), None);
}

#[test]
fn planned_hosts_and_leaves_are_counted() {
    let mut project = two_units();
    let note = |project: &Project| {
        let design = project.design();
        planned_note(
            design,
            &analyse(project).summary.figures,
            design.fabrics[0].id,
        )
    };
    assert_eq!(note(&project), None);

    // Two more units have 32 servers and 8 leaves each.
    project.options[0].groups[0].planned = Some(128);
    assert!(note(&project).unwrap().contains("64 hosts and 16 leaves"));
}
