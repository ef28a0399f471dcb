//! Nothing on the canvas hides anything else, and its text can be read.

use closplan_core::design::finding::FindingSubject;
use closplan_core::design::{
    Bundle, BundleId, Edit, Group, GroupId, Project, Tier, apply, validate,
};
use closplan_core::file_format::read_json;
use closplan_core::flow::{Scenario, simulate};
use closplan_core::pipeline::{DesignSummary, analyse};
use closplan_core::presentation::canvas::{
    CanvasScene, CardDetail, JobBottleneck, LabelForm, Layout, Lettering, Point, Rect, Screen,
    Viewport,
};
use closplan_core::wizard::{
    add_group, design_from_brief, find_template, offers_for_new_group, templates,
};
use closplan_editor::selection::Selection;
use closplan_editor::{Gesture, GestureOutcome, GestureTarget};

use crate::dice::Dice;
use crate::{example, group};

/// The canvas's frame in a window of 1280 × 720.
const FRAME: Point = Point::new(748.0, 500.0);

fn has_overlap(areas: &[Rect]) -> bool {
    areas.iter().enumerate().any(|(index, area)| {
        let mut earlier = areas[..index].iter();
        earlier.any(|other| area.overlap_area(*other) > 0.0)
    })
}

fn card_areas(layout: &Layout) -> Vec<Rect> {
    layout.cards().map(|(_, card)| card).collect()
}

/// The viewport that fits a design to the frame.
fn fitted(project: &Project) -> Viewport {
    let layout = Layout::of(project.design());
    let scene = CanvasScene::new(project, &DesignSummary::default(), &[], &layout, None);
    scene.fitted_to(FRAME, 1.0).unwrap()
}

/// The scene that the frame shows once the design is fitted to it.
fn fitted_scene(
    project: &Project,
    summary: &DesignSummary,
    bottlenecks: &[JobBottleneck],
    selected: Option<FindingSubject>,
) -> CanvasScene {
    let screen = Screen {
        lettering: Lettering::at_zoom(fitted(project).zoom),
        frame_size: FRAME,
        max_zoom: 1.0,
    };
    let layout = Layout::of(project.design());
    CanvasScene::for_screen(
        project,
        summary,
        bottlenecks,
        &layout,
        selected,
        Some(screen),
    )
}

/// Adds a card by key or by drop, or moves one by drag or by arrow key, aiming at another card.
fn put_card_down(project: &Project, dice: &mut Dice) -> Project {
    let mut layout = Layout::of(project.design());
    let cards: Vec<_> = layout.cards().collect();
    let (moved, moved_card) = dice.pick(&cards).unwrap();
    let (_, target) = dice.pick(&cards).unwrap();
    let aim = target.origin + Point::new(dice.below(236) as f64, dice.below(72) as f64);
    let (added, add) = add_group(project, dice.pick(&["sn5600", "dgx-b200"]).unwrap());

    let edit = match dice.below(4) {
        0 => add,
        1 => {
            let place = Edit::Move(added, layout.position_for_drop(aim));
            Edit::Batch(vec![add, layout.pin_positions(), place])
        }
        2 => {
            let viewport = Viewport::default();
            let mut drag =
                Gesture::press(1, GestureTarget::Card(moved), moved_card.centre(), false);
            drag.drag(1, aim, viewport);

            let outcome = drag.release(&layout, &Selection::Nothing, viewport, FRAME);
            if let GestureOutcome::Move(groups, offset) = outcome {
                layout.shift(&groups, offset);
            }
            layout.pin_positions()
        }
        _ => {
            let step = dice
                .pick(&[Point::new(16.0, 0.0), Point::new(0.0, -16.0)])
                .unwrap();
            for _ in 0..8 {
                layout.shift(&[moved], layout.offset_for_step(&[moved], step));
                assert!(!has_overlap(&card_areas(&layout)));
            }
            layout.pin_positions()
        }
    };
    apply(project, &edit).unwrap()
}

#[test]
fn a_card_that_is_added_dropped_dragged_or_nudged_hides_no_other() {
    let start = example();

    for seed in 0..30 {
        let mut dice = Dice(seed);
        let mut project = start.clone();

        for step in 0..20 {
            project = put_card_down(&project, &mut dice);
            let cards = card_areas(&Layout::of(project.design()));
            assert!(!has_overlap(&cards), "seed {seed}, step {step}");
        }
        assert!(project.design().groups.len() > start.design().groups.len());
    }
}

#[test]
fn a_card_stays_where_it_is_dropped_if_there_is_room() {
    let layout = Layout::of(example().design());
    let position = layout.position_for_drop(Point::new(2_118.0, 1_036.0));

    // A card is 236 × 72, and its centre goes under the pointer.
    assert_eq!(Point::from(position), Point::new(2_000.0, 1_000.0));
}

#[test]
fn the_view_pans_just_enough_to_show_a_card() {
    let card = Rect::between(Point::new(-100.0, 200.0), Point::new(136.0, 272.0));
    let panned = Viewport::default().revealing(card, FRAME);

    // The card is 100 past the left edge, and the margin is 12.
    assert_eq!(panned.offset, Point::new(112.0, 0.0));
    assert_eq!(panned.revealing(card, FRAME), panned);
}

#[test]
fn a_small_card_counts_racks_and_drops_its_fabrics_name() {
    let wording = |project: &Project, name: &str| {
        let scene = fitted_scene(project, &analyse(project).summary, &[], None);
        let card = scene.cards.iter().find(|card| card.name == name).unwrap();
        card.wording(Lettering::at_zoom(0.5))
    };

    // 576 GPUs at 72 to a rack.
    let brief = r#"{"servers": [{"model": "gb300-nvl72-tray", "gpus": 576}]}"#;
    let racks = design_from_brief(&read_json("brief", brief).unwrap()).unwrap();
    let servers = wording(&racks, "GPU servers");
    assert_eq!(servers.model, "GB300 NVL72");
    assert_eq!(servers.count, "8 racks");

    let lab = find_template("juniper-lab").unwrap().project().unwrap();
    assert_eq!(wording(&lab, "Cluster 1 GPU backend spine").name, "Spine");
    assert_eq!(wording(&lab, "Storage spine").name, "Storage spine");
}

#[test]
fn a_switch_dropped_in_a_finished_design_is_offered_as_more_leaves() {
    // Every host of this design is wired, and every fabric has its spines.
    let finished = find_template("dgx-superpod").unwrap().project().unwrap();
    let (dropped, add) = add_group(&finished, "sn5600");
    let project = apply(&finished, &add).unwrap();

    let mut offers = offers_for_new_group(&project, dropped);
    offers.retain(|offer| offer.is_recommended);

    assert!(!offers.is_empty());
    for offer in offers {
        let wired = apply(&project, &offer.edit).unwrap();
        let tier = wired.design().group(dropped).unwrap().tier();
        assert_eq!(tier, Some(Tier::Leaf), "{}", offer.label);
    }
}

#[test]
fn text_is_at_least_11_pixels_at_every_zoom_that_shows_any() {
    for percent in 4..=250 {
        let zoom = f64::from(percent) / 100.0;
        let lettering = Lettering::at_zoom(zoom);

        if lettering.detail == CardDetail::Shape {
            assert!(percent <= 22);
        } else {
            assert!(lettering.font_size * zoom > 10.999, "{zoom}");
        }
    }
}

#[test]
fn every_template_shows_its_models_on_a_laptop_and_no_label_covers_anything() {
    let brief = r#"{"servers": [{"model": "gb300-nvl72-tray", "gpus": 576}]}"#;
    let mut projects = vec![design_from_brief(&read_json("brief", brief).unwrap()).unwrap()];
    projects.extend(
        templates()
            .iter()
            .map(|template| template.project().unwrap()),
    );

    // Any bottleneck will do for a badge. It is pointed at the first card, which is hemmed in.
    let small = example();
    let run = simulate(&small, &analyse(&small), &Scenario::all_reduce()).unwrap();
    let mut bottleneck = run.traffic[0].bottleneck.clone().unwrap();
    let mut badge_count = 0;

    for project in &projects {
        let detail = Lettering::at_zoom(fitted(project).zoom).detail;
        assert!(
            matches!(detail, CardDetail::Full | CardDetail::Brief),
            "{}",
            project.name
        );

        bottleneck.subject = FindingSubject::Group(project.design().groups[0].id);
        let bottlenecks = [("all-reduce", bottleneck.clone())];
        let scene = fitted_scene(project, &analyse(project).summary, &bottlenecks, None);

        let mut areas: Vec<Rect> = scene.cards.iter().map(|card| card.area()).collect();
        for badge in &scene.badges {
            // A tag may reach 6 into its card's top margin, which has no text.
            let reach = if badge.pointer_path.is_none() {
                6.01
            } else {
                0.0
            };
            areas.push(badge.area.grown(Point::default(), Point::new(0.0, -reach)));
        }
        for wire in &scene.wires {
            if wire.label_form != LabelForm::Tucked {
                areas.push(wire.label_area);
            }
        }
        assert!(!has_overlap(&areas), "{}", project.name);

        // A badge is less than a line of text away from its card.
        let subject = scene.cards[0].area();
        let reach = Point::new(14.0, 14.0);
        for badge in &scene.badges {
            assert!(badge.area.overlap_area(subject.grown(reach, reach)) > 0.0);
        }
        badge_count += scene.badges.len();
    }
    assert!(badge_count >= 5, "{badge_count}");
}

#[test]
fn a_design_at_the_limits_wraps_and_labels_only_the_selected_cards_lines() {
    let mut project = example();
    let design = &mut project.options[0];
    let servers = design.groups[0].clone();
    let link = design.bundles[0].clone();

    for number in 0..980 {
        let id = GroupId(100 + number);
        design.groups.push(Group {
            id,
            ..servers.clone()
        });

        for copy in 0..4 {
            design.bundles.push(Bundle {
                id: BundleId(100 + 4 * number + copy),
                from: id,
                ..link.clone()
            });
        }
    }
    validate(&project).unwrap();

    let selected = Some(FindingSubject::Group(GroupId(500)));
    let scene = fitted_scene(&project, &DesignSummary::default(), &[], selected);
    let outline = scene.outline().unwrap();

    assert_eq!(scene.wires.len(), project.design().bundles.len());
    assert_eq!(
        scene.wires.iter().filter(|wire| !wire.is_in_crowd).count(),
        4
    );
    assert!(fitted(&project).is_fully_visible(outline, FRAME));
    assert!(!has_overlap(&card_areas(&Layout::of(project.design()))));
}

#[test]
fn on_a_phone_a_swipe_only_pans_sideways_and_a_tap_selects() {
    let project = example();
    let layout = Layout::of(project.design());
    let servers = group(&project, "GPU servers");
    let leaves = layout
        .card(group(&project, "Rail leaf (Compute fabric)"))
        .unwrap();
    let viewport = Viewport {
        offset: Point::new(0.0, 300.0),
        zoom: 1.0,
    };

    let start = Point::new(10.0, 310.0);
    let press = |target| Gesture::press(1, target, start, false).on_scrolling_page();
    let release = |gesture: Gesture| gesture.release(&layout, &Selection::Nothing, viewport, FRAME);

    for target in [
        GestureTarget::Card(servers),
        GestureTarget::Handle(servers),
        GestureTarget::Palette("sn5600".to_owned()),
    ] {
        let mut swipe = press(target);
        let panned = swipe.drag(1, viewport.to_screen(leaves.centre()), viewport);

        assert_eq!(panned.offset.y, viewport.offset.y);
        assert_eq!(swipe.dragged_cards(&Selection::Nothing, viewport), None);
        assert_eq!(release(swipe), GestureOutcome::Nothing);
    }

    assert_eq!(
        release(press(GestureTarget::Card(servers))),
        GestureOutcome::Select(Selection::Groups(vec![servers]))
    );
}
