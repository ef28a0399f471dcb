//! The canvas: where cards go, and what the pointer's gestures do.

use closplan_core::design::{CardPosition, Edit, Project, apply};
use closplan_core::pipeline::measure::CageUse;
use closplan_core::pipeline::{DesignSummary, analyse};
use closplan_core::presentation::canvas::{
    CARD_SIZE, CanvasScene, Layout, Point, Rect, Viewport, faceplate_paths,
};
use closplan_core::wizard::{add_group, offers_for_new_group, templates};
use closplan_editor::selection::Selection;
use closplan_editor::{Gesture, GestureOutcome, GestureTarget};

use crate::{example, group};

const FRAME: Point = Point::new(900.0, 600.0);

fn perform(
    project: &Project,
    selection: &Selection,
    viewport: Viewport,
    target: GestureTarget,
    path: [Point; 2],
    adding: bool,
) -> GestureOutcome {
    let mut gesture = Gesture::press(1, target, path[0], adding);
    let viewport = gesture.drag(1, path[1], viewport);
    gesture.release(&Layout::of(project.design()), selection, viewport, FRAME)
}

#[test]
fn no_card_covers_another_in_any_template() {
    for template in templates() {
        let project = template.project().unwrap();
        let scene = CanvasScene::new(
            &project,
            &analyse(&project).summary,
            &[],
            &Layout::of(project.design()),
            None,
        );
        let cards = scene
            .cards
            .iter()
            .map(|card| Rect {
                origin: card.origin,
                size: CARD_SIZE,
            })
            .collect();
        let regions = scene.regions.iter().map(|region| region.area).collect();

        for areas in [cards, regions] as [Vec<Rect>; 2] {
            for (index, area) in areas.iter().enumerate() {
                assert!(
                    areas[..index]
                        .iter()
                        .all(|other| area.overlap_area(*other) == 0.0),
                    "{}",
                    template.id
                );
            }
        }

        assert_eq!(scene.cards.len(), project.design().groups.len());
    }
}

#[test]
fn compute_rises_above_the_servers_and_storage_hangs_below() {
    let project = example();
    let layout = Layout::of(project.design());
    let titles = [
        "Compute spine",
        "Rail leaf (Compute fabric)",
        "GPU servers",
        "Server leaf (Storage fabric)",
    ];
    let column = titles.map(|title| layout.card(group(&project, title)).unwrap().origin);

    assert!(
        column
            .windows(2)
            .all(|pair| pair[0].x == pair[1].x && pair[0].y < pair[1].y)
    );
}

#[test]
fn a_card_with_no_position_keeps_clear_of_those_placed_by_hand() {
    let project = example();
    let layout = Layout::of(project.design());
    let (id, add) = add_group(&project, "dgx-b200");
    let tidy_place = Layout::of(apply(&project, &add).unwrap().design())
        .card(id)
        .unwrap();
    let in_the_way = Edit::Move(group(&project, "Storage"), tidy_place.origin.snapped());
    let project = apply(
        &project,
        &Edit::Batch(vec![layout.pin_positions(), in_the_way, add]),
    )
    .unwrap();
    let layout = Layout::of(project.design());

    assert!(
        layout
            .cards()
            .all(|(other, card)| other == id || card.overlap_area(layout.card(id).unwrap()) == 0.0)
    );
}

#[test]
fn the_first_offer_follows_where_the_switch_was_dropped() {
    let project = apply(
        &example(),
        &Edit::RemoveGroup(group(&example(), "Compute spine")),
    )
    .unwrap();
    let first_offer = |title: &str, below: i32| {
        let layout = Layout::of(project.design());
        let CardPosition(x, y) = layout
            .card(group(&project, title))
            .unwrap()
            .origin
            .snapped();
        let (id, add) = add_group(&project, "sn5600");
        let dropped = apply(
            &project,
            &Edit::Batch(vec![
                layout.pin_positions(),
                add,
                Edit::Move(id, CardPosition(x, y + below)),
            ]),
        )
        .unwrap();
        let mut offers = offers_for_new_group(&dropped, id);
        Layout::of(dropped.design()).sort_connection_offers(dropped.design(), id, &mut offers);
        offers.remove(0).label
    };

    assert_eq!(
        first_offer("Rail leaf (Compute fabric)", -120),
        "Spines for Compute fabric"
    );
    assert_eq!(
        first_offer("GPU servers", 40),
        "Frontend leaves for GPU servers"
    );
}

#[test]
fn a_drag_moves_the_whole_selection_by_canvas_pixels() {
    let project = example();
    let both = vec![group(&project, "GPU servers"), group(&project, "Storage")];
    let viewport = Viewport {
        offset: Point::new(30.0, 10.0),
        zoom: 0.5,
    };
    let path = [Point::new(100.0, 100.0), Point::new(140.0, 90.0)];
    let outcome = perform(
        &project,
        &Selection::Groups(both.clone()),
        viewport,
        GestureTarget::Card(both[0]),
        path,
        false,
    );

    assert_eq!(outcome, GestureOutcome::Move(both, Point::new(80.0, -20.0)));
}

#[test]
fn a_shaky_click_selects_and_shift_toggles() {
    let project = example();
    let servers = group(&project, "GPU servers");
    let storage = group(&project, "Storage");
    let click = |id, adding| {
        let path = [Point::new(5.0, 5.0), Point::new(7.0, 6.0)];
        perform(
            &project,
            &Selection::Groups(vec![servers]),
            Viewport::default(),
            GestureTarget::Card(id),
            path,
            adding,
        )
    };

    assert_eq!(
        click(storage, false),
        GestureOutcome::Select(Selection::Groups(vec![storage]))
    );
    assert_eq!(
        click(storage, true),
        GestureOutcome::Select(Selection::Groups(vec![servers, storage]))
    );
    assert_eq!(
        click(servers, true),
        GestureOutcome::Select(Selection::Nothing)
    );
}

#[test]
fn hardware_dropped_outside_the_canvas_adds_nothing() {
    let drop = |at| {
        let target = GestureTarget::Palette("sn5600".to_owned());
        perform(
            &example(),
            &Selection::Nothing,
            Viewport::default(),
            target,
            [Point::new(-100.0, 50.0), at],
            false,
        )
    };

    assert_eq!(drop(Point::new(-20.0, 300.0)), GestureOutcome::Nothing);
    assert_eq!(
        drop(Point::new(20.0, 300.0)),
        GestureOutcome::Add("sn5600".to_owned(), Some(Point::new(20.0, 300.0)))
    );
}

#[test]
fn zooming_keeps_the_point_under_the_pointer_and_fitting_shows_everything() {
    let viewport = Viewport {
        offset: Point::new(40.0, -8.0),
        zoom: 0.5,
    };
    let pointer = Point::new(300.0, 200.0);

    assert_eq!(
        viewport.zoomed(2.0, pointer).to_canvas(pointer),
        Point::new(520.0, 416.0)
    );

    let project = example();
    let bounds = CanvasScene::new(
        &project,
        &DesignSummary::default(),
        &[],
        &Layout::of(project.design()),
        None,
    )
    .bounds()
    .unwrap();

    assert!(
        Viewport::fitting(bounds, Point::new(400.0, 300.0), 1.0)
            .is_fully_visible(bounds, Point::new(400.0, 300.0))
    );
}

#[test]
fn a_faceplate_has_one_path_a_use_and_one_square_a_cage() {
    let cages = [vec![CageUse::Free; 40], vec![CageUse::Reserved; 24]].concat();
    let squares: Vec<_> = faceplate_paths(&cages, CARD_SIZE)
        .into_iter()
        .map(|(usage, path)| (usage, path.matches('M').count()))
        .collect();

    assert_eq!(squares, [(CageUse::Free, 40), (CageUse::Reserved, 24)]);
}
