//! What the canvas draws besides cards: fabric regions, wires, bottleneck badges, and the shapes of
//! a drag.
//!
//! The buttons here stop `pointerdown`, so that pressing one does not begin a gesture on the
//! canvas.

use closplan_core::catalog::Role;
use closplan_core::design::finding::Severity;
use closplan_core::presentation::canvas::{
    BottleneckBadge, FabricRegion, LabelForm, Rect, Wire, split_label,
};
use closplan_editor::selection::Selection;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use super::findings::mark;
use super::widgets::{accent, translate};
use crate::state::{AppState, Tab};

/// Draws the tinted area behind a fabric's switches, with a caption that selects the fabric.
pub fn fabric_region(state: AppState, region: Memo<FabricRegion>) -> AnyView {
    let id = region.read_untracked().id;

    view! {
        <div
            class="region"
            class:selected=move || state.selection.get() == Selection::Fabric(id)
            class:caption-below=move || region.read().is_caption_below
            data-accent=move || accent(Some(region.read().role))
            prop:style=move || area_style(region.read().area)
        >
            <button
                type="button"
                title=move || region.get().detail
                on:pointerdown=|event| event.stop_propagation()
                on:click=move |_| state.select(Selection::Fabric(id))
            >
                <b>{move || region.get().name}</b>
                <small>{move || region.get().detail}</small>
            </button>
        </div>
    }
    .into_any()
}

/// Draws a bundle's line, over a wider path that makes it easier to click.
pub fn wire_line(state: AppState, wire: Memo<Wire>) -> AnyView {
    let id = wire.read_untracked().id;

    view! {
        <g
            class="wire"
            class:selected=move || state.selection.get() == Selection::Bundle(id)
            class:broken=move || wire.read().severity == Some(Severity::Error)
            data-accent=move || accent(Some(wire.read().role))
            on:pointerdown=|event| event.stop_propagation()
            on:click=move |_| state.select(Selection::Bundle(id))
        >
            <path class="reach" d=move || wire.get().path />
            <path d=move || wire.get().path stroke-width=move || wire.read().width />
        </g>
    }
    .into_any()
}

/// Draws the lines that are too many to be objects of their own, as one path for each role.
pub fn crowd_of_lines(state: AppState) -> AnyView {
    let scene = state.scene.read();

    let mut paths = Vec::new();
    for role in Role::ALL {
        let wires = scene.wires.iter();
        let crowd = wires.filter(|wire| wire.is_in_crowd && wire.role == role);
        let path: String = crowd.map(|wire| wire.path.as_str()).collect();

        if !path.is_empty() {
            paths.push(view! { <path class="crowd" data-accent=accent(Some(role)) d=path /> });
        }
    }
    paths.into_any()
}

/// Draws a bundle's label, with its oversubscription ratio if it has one.
pub fn wire_label(state: AppState, wire: Memo<Wire>) -> AnyView {
    let id = wire.read_untracked().id;
    let ratio_pill = move || {
        let ratio = wire.get().ratio?;
        Some(view! { <b class="pill">{ratio}</b> })
    };
    let links = move || split_label(&wire.read().text).0.to_owned();
    let bandwidth = move || split_label(&wire.read().text).1.to_owned();
    let form = move || match wire.read().label_form {
        LabelForm::Full => "full",
        LabelForm::Links => "links",
        LabelForm::Ratio => "ratio",
        LabelForm::Tucked => "tucked",
    };

    view! {
        <button
            type="button"
            class="wire-label"
            class:flipped=move || wire.read().is_label_flipped
            class:selected=move || state.selection.get() == Selection::Bundle(id)
            hidden=move || wire.read().text.is_empty()
            data-accent=move || accent(Some(wire.read().role))
            data-form=form
            data-wire=move || wire.get().title
            aria-label=move || format!("{}: {}", wire.read().title, wire.read().text)
            prop:style=move || area_style(wire.read().label_area)
            on:pointerdown=|event| event.stop_propagation()
            on:click=move |_| state.select(Selection::Bundle(id))
        >
            {ratio_pill}
            <span>
                {move || wire.get().severity.map(mark)}
                {links}
                <span class="bandwidth">{bandwidth}</span>
            </span>
        </button>
    }
    .into_any()
}

/// Draws the badge that points at a job's bottleneck, and leads to the Traffic view.
pub fn bottleneck_badge(state: AppState, badge: Memo<BottleneckBadge>) -> AnyView {
    let job_name = badge.read_untracked().job;
    let is_outdated = move || {
        !state.results.is_fresh(WorkerJob::Checkpoint)
            || !state.results.is_fresh(WorkerJob::AllReduce)
    };

    view! {
        <svg class="lines" aria-hidden="true">
            <path class="badge-pointer" d=move || badge.get().pointer_path />
        </svg>
        <button
            type="button"
            class="badge"
            class:outdated=is_outdated
            class:on-card=move || badge.read().pointer_path.is_none()
            data-limits=job_name
            title=move || badge.get().bottleneck.sentence
            prop:style=move || area_style(badge.read().area)
            on:pointerdown=|event| event.stop_propagation()
            on:click=move |_| state.tab.set(Tab::Traffic)
        >
            <span>{move || badge.get().heading}</span>
            <b>{move || badge.get().bottleneck.short}</b>
        </button>
    }
    .into_any()
}

/// Draws the line that follows the pointer while a wire is dragged from a card's handle.
pub fn dragged_wire(state: AppState) -> AnyView {
    let path = move || {
        let gesture = state.gesture.read();
        let (_, start, end) = gesture.as_ref()?.dragged_wire(state.viewport.get())?;
        Some(format!("M{} {}L{} {}", start.x, start.y, end.x, end.y))
    };

    view! { <path class="drawn" d=path /> }.into_any()
}

/// Draws the selection rectangle, if one is being dragged.
pub fn marquee(state: AppState) -> Option<AnyView> {
    let gesture = state.gesture.read();
    let area = gesture.as_ref()?.marquee(state.viewport.get())?;

    Some(view! { <div class="marquee" prop:style=area_style(area)></div> }.into_any())
}

/// The CSS that places and sizes an element on the sheet.
fn area_style(area: Rect) -> String {
    let transform = translate(area.origin);
    let width = area.size.x.round();
    let height = area.size.y.round();
    format!("transform: {transform}; width: {width}px; height: {height}px")
}
