//! Derives what the drawing shows from the user's choices and the workers' last answers.

use std::sync::Arc;

use closplan_core::design::FabricId;
use closplan_core::flow::LoadMoment;
use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::inspection::{Details, Selected};
use closplan_core::presentation::topology::{Stack, TopologyDrawing};
use closplan_editor::topology::{
    Colouring, DrawingLayout, Exploration, PictureRequest, Pin, PlayedLoads, pin_findings,
};
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::findings::findings;

/// Derives the picture to ask for. There is none until the stage has been measured.
pub fn derive_request(
    state: AppState,
    exploration: RwSignal<Exploration>,
    fabric: Memo<Option<FabricId>>,
    stage_size: RwSignal<Point>,
) -> Memo<Option<PictureRequest>> {
    // Coloured by zone, a box of hosts ends where a zone does. The last picture says where that is.
    let zone_cuts = Memo::new(move |_| {
        let Colouring::Zone(kind) = exploration.read().colouring else {
            return None;
        };
        let shown = state.results.topology.picture.get()?;
        let first_hosts = &shown.picture.zoning(kind)?.first_hosts;

        (!first_hosts.is_empty()).then(|| Stack::of_hosts(first_hosts.clone()))
    });

    Memo::new(move |_| {
        let size = stage_size.get();
        let mut layout = DrawingLayout {
            fabric: fabric.get().filter(|_| size.x > 0.0)?,
            options: exploration.read().options(size),
        };
        layout.options.opened.extend(zone_cuts.get());
        let failures = state.project.read().scenario().failures;

        Some(PictureRequest { layout, failures })
    })
}

/// Derives the details to show. Those of the last selection stay until the next arrive, so that
/// nothing flickers.
pub fn derive_details(
    state: AppState,
    selected: Memo<Selected>,
    layout: Memo<Option<DrawingLayout>>,
) -> Memo<Option<Details>> {
    let answer = state.results.topology.details;

    Memo::new(move |shown: Option<&Option<Details>>| {
        let selected = selected.get();
        let answer = answer.get().filter(|_| selected != Selected::Nothing)?;
        if layout.read().as_ref() != Some(&answer.request.layout) {
            return None;
        }

        if answer.selected == selected {
            answer.details
        } else {
            shown.cloned().flatten()
        }
    })
}

/// Derives the pins of the findings that are about the shown drawing.
pub fn derive_pins(
    state: AppState,
    layout: Memo<Option<DrawingLayout>>,
    drawing: Memo<TopologyDrawing>,
) -> Memo<Vec<Pin>> {
    Memo::new(move |_| {
        let Some(layout) = layout.get() else {
            return Vec::new();
        };

        let project = state.project.read();
        pin_findings(
            project.design(),
            layout.fabric,
            &drawing.read(),
            findings(state),
        )
    })
}

/// Derives the loads of the shown lines. Those of the last run stay during the next.
pub fn derive_loads(
    state: AppState,
    layout: Memo<Option<DrawingLayout>>,
    drawing: Memo<TopologyDrawing>,
) -> Memo<Option<Arc<PlayedLoads>>> {
    Memo::new(move |_| {
        let loads = state.results.topology.loads.last.get()?.ok()?;
        let line_count = loads.moments.first()?.percents.len();

        let is_of_these_lines = layout.read().as_ref() == Some(&loads.layout)
            && line_count == drawing.read().lines.len();
        is_of_these_lines.then_some(loads)
    })
}

/// Derives the index of the moment to show.
pub fn derive_moment(
    loads: Memo<Option<Arc<PlayedLoads>>>,
    chosen_moment: RwSignal<Option<usize>>,
) -> Memo<usize> {
    Memo::new(move |_| match (loads.get(), chosen_moment.get()) {
        // A new run may have fewer moments than the one for which the slider was set.
        (Some(loads), Some(index)) => index.min(loads.moments.len() - 1),
        (Some(loads), None) => loads.opening_moment(),
        (None, _) => 0,
    })
}

/// Derives the load of each line, or nothing while another colouring is chosen.
pub fn derive_painted_moment(
    colouring: Memo<Colouring>,
    loads: Memo<Option<Arc<PlayedLoads>>>,
    moment: Memo<usize>,
) -> Memo<Option<LoadMoment>> {
    Memo::new(move |_| match loads.get() {
        Some(loads) if colouring.get() == Colouring::Load => {
            Some(loads.moments[moment.get()].clone())
        }
        _ => None,
    })
}
