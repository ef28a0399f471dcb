//! The key to the colours of a faceplate's ports.

use closplan_core::pipeline::measure::CageUse;
use closplan_editor::topology::Ink;
use leptos::prelude::*;

use super::explorer::Explorer;
use super::sheet::CLOSE_UP_ZOOM;

/// Names the colours of the kinds of port that a faceplate has.
pub fn port_key(ports: &[CageUse]) -> AnyView {
    let mut kinds = Vec::new();
    for port in ports {
        let kind = match port {
            CageUse::Down(_) => ("down", "Downlinks"),
            CageUse::Up(_) => ("up", "Uplinks"),
            CageUse::Reserved => ("reserved", "Reserved"),
            CageUse::Disabled => ("disabled", "Disabled"),
            CageUse::Free => ("free", "Free"),
        };
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }

    let item =
        |(class, name): (&'static str, &'static str)| view! { <li><i class=class></i>{name}</li> };
    view! { <ul class="key" aria-hidden="true">{kinds.into_iter().map(item).collect_view()}</ul> }
        .into_any()
}

/// Draws the key in the stage's corner while faceplates show. Downlinks have their rail's colour, so
/// it is the key of the switch that is nearest the middle.
pub fn zoomed_port_key(explorer: Explorer) -> AnyView {
    let nearest = Memo::new(move |_| nearest_faceplate(explorer));

    let key = move || {
        let index = nearest.get()?;
        let shown = explorer.shown.get()?;
        let face = shown.picture.faces.get(index)?.as_ref()?;
        let ink = match explorer.paint(|painter| painter.boxes()).get(index)?.ink {
            series @ Ink::Series(_) => series,
            _ => Ink::Fabric,
        };

        let key = view! { <div class="close-up" data-ink=ink.name()>{port_key(&face.ports)}</div> };
        Some(key.into_any())
    };
    key.into_any()
}

/// Returns the index of the box whose faceplate is nearest the middle of the stage, if any shows.
fn nearest_faceplate(explorer: Explorer) -> Option<usize> {
    let camera = explorer.camera.get();
    if camera.viewport.zoom < CLOSE_UP_ZOOM {
        return None;
    }

    let middle = camera.viewport.to_canvas(camera.frame * 0.5);
    let drawing = explorer.drawing.read();
    let boxes = &drawing.boxes;
    let distance = |index: &usize| (boxes[*index].area.centre() - middle).length();

    (0..boxes.len())
        .filter(|&index| boxes[index].tier.is_some() && boxes[index].devices.len() == 1)
        .min_by(|one, other| distance(one).total_cmp(&distance(other)))
}
