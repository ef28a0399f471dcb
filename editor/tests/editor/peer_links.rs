//! Linking a pair of leaves through the forms, and the loop that the canvas draws for it.

use closplan_core::design::{Project, apply};
use closplan_core::file_format::read_json;
use closplan_core::pipeline::analyse;
use closplan_core::presentation::canvas::{CanvasScene, Layout};
use closplan_core::wizard::design_from_brief;
use closplan_editor::forms::commit;
use closplan_editor::selection::Selection;

use crate::group;

fn set(project: &Project, selection: Selection, label: &str, text: &str) -> Project {
    let edit = commit(project, &selection.into(), label, text).unwrap();
    apply(project, &edit).unwrap()
}

fn peer_link_count(project: &Project) -> u32 {
    analyse(project).summary.figures.fabrics[0].links.other
}

/// 8 DGX H100 on rails with no spines, and a frontend fabric beside them on the canvas.
fn rail_only() -> Project {
    let brief = r#"{"servers": [{"model": "dgx-h100", "count": 8}], "fabrics": [
        {"role": "compute", "leaf": "qm9700", "spine": null}, {"role": "frontend"}]}"#;
    design_from_brief(&read_json("brief", brief).unwrap()).unwrap()
}

fn set_peer_links(project: &Project, choice: &str) -> Project {
    let leaves = group(project, "Rail leaf (Compute fabric)");
    set(
        project,
        Selection::Groups(vec![leaves]),
        "Peer links",
        choice,
    )
}

#[test]
fn a_pair_is_linked_pinned_and_unlinked_through_the_forms() {
    let linked = set_peer_links(&rail_only(), "On");
    assert_eq!(peer_link_count(&linked), 32);

    // Every link of a pair has one end on each leaf.
    let leaves = group(&linked, "Rail leaf (Compute fabric)");
    let figures = analyse(&linked).summary.figures;
    assert_eq!(figures.group(leaves).unwrap().peer.link_count(), 32);

    let bundle = linked.design().bundles.last().unwrap().id;
    let pinned = set(&linked, Selection::Bundle(bundle), "Links per pair", "8");
    assert_eq!(peer_link_count(&pinned), 8);

    assert_eq!(set_peer_links(&pinned, "Off"), rail_only());
}

#[test]
fn the_loop_and_its_label_lie_in_their_fabric_and_cover_no_card() {
    let project = set_peer_links(&rail_only(), "On");
    let layout = Layout::of(project.design());
    let scene = CanvasScene::new(&project, &analyse(&project).summary, &[], &layout, None);

    let bundle = project.design().bundles.last().unwrap().id;
    let wire = scene.wires.iter().find(|wire| wire.id == bundle).unwrap();
    assert_eq!(wire.ratio.as_deref(), Some("1:1"));
    assert!(
        scene.regions[0]
            .area
            .contains(wire.label_area.bottom_right())
    );
    assert_eq!(
        scene.regions[0].area.overlap_area(scene.regions[1].area),
        0.0
    );

    for (_, card) in layout.cards() {
        assert_eq!(card.overlap_area(wire.label_area), 0.0);
    }
}
