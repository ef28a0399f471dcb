//! The constants of the job model, each with its source and a way back to its default.

use closplan_core::catalog::{Catalog, JobConstant};
use closplan_editor::forms::{FormTopic, set_job_constant};
use leptos::ev::Event;
use leptos::prelude::*;
use web_sys::Element;

use crate::state::AppState;
use crate::view::form::form;
use crate::view::widgets::citation;

/// Draws the constants, folded away. They are many, so their fields exist only while it is open.
pub fn constants(state: AppState) -> AnyView {
    let is_open = RwSignal::new(false);
    let follow_toggle = move |event: Event| {
        is_open.set(event_target::<Element>(&event).has_attribute("open"));
    };

    let changed_count = move || match state.project.read().workload.constants.len() {
        0 => String::new(),
        count => format!(", {count} changed"),
    };

    view! {
        <details class="constants" on:toggle=follow_toggle>
            <summary>"Model constants" {changed_count}</summary>
            {move || is_open.get().then(|| constant_groups(state))}
        </details>
    }
    .into_any()
}

/// Draws every constant of the catalog, under its group's title.
fn constant_groups(state: AppState) -> Vec<AnyView> {
    let mut views = Vec::new();
    for group in Catalog::default().job_constants() {
        views.push(view! { <h3>{group.title}</h3> }.into_any());
        for constant in &group.constants {
            views.push(constant_row(state, constant));
        }
    }
    views
}

/// Draws a constant's field, the basis of its default, and a button that goes back to that.
fn constant_row(state: AppState, constant: &'static JobConstant) -> AnyView {
    let default = &constant.default;
    let source = default
        .source
        .as_deref()
        .and_then(|id| Catalog::default().source(id))
        .map(|source| citation(&source.title, source.address.as_deref()));

    let is_default = move || {
        !state
            .project
            .read()
            .workload
            .constants
            .contains_key(&constant.id)
    };
    let reset = move |_| {
        state.edit(&set_job_constant(
            &state.project.get().workload,
            constant,
            None,
        ));
    };

    view! {
        <div class="constant" data-constant=constant.id.as_str()>
            {form(state, FormTopic::JobConstant(constant))}
            <small>
                <span class="grade" class:estimate=default.is_estimate()>{default.grade.label()}</span>
                " " {default.note.clone()} " " {source}
            </small>
            <button type="button" class="link" hidden=is_default on:click=reset>
                "Use the default"
            </button>
        </div>
    }
    .into_any()
}
