//! Buttons, headings and settings that several questions share.

use closplan_core::what_if::Metric;
use closplan_editor::forms::FormTopic;
use leptos::ev::Event;
use leptos::prelude::*;

use crate::state::{AppState, Tab};
use crate::view::form::form;

/// Draws a button that shows whether it is the chosen one of its group.
pub fn toggle_button(
    label: impl Into<String>,
    is_pressed: impl Fn() -> bool + Send + 'static,
    choose: impl Fn() + 'static,
) -> AnyView {
    view! {
        <button
            type="button"
            aria-pressed=move || is_pressed().to_string()
            on:click=move |_| choose()
        >
            {label.into()}
        </button>
    }
    .into_any()
}

/// Draws a button that acts on a part of the answer, and is disabled while that is out of date.
/// `target_name` tells a screen reader which part.
pub fn answer_button(
    state: AppState,
    label: &'static str,
    target_name: String,
    action: impl Fn() + 'static,
) -> AnyView {
    let is_outdated = move || !state.results.what_if_study.is_current.get();

    view! {
        <button
            type="button"
            aria-label=format!("{label}: {target_name}")
            disabled=is_outdated
            on:click=move |_| action()
        >
            {label}
        </button>
    }
    .into_any()
}

/// Draws the heading of a column of settings.
pub fn settings_heading(title: &'static str, subtitle: &'static str) -> AnyView {
    view! {
        <header>
            <h2>{title}</h2>
            <p class="subtitle">{subtitle}</p>
        </header>
    }
    .into_any()
}

/// Lists the notes on an answer, if it has any.
pub fn note_list(notes: &[String]) -> Option<AnyView> {
    if notes.is_empty() {
        return None;
    }

    let items = notes.iter().map(|note| view! { <li>{note.clone()}</li> });
    let list = view! {
        <ul class="criteria hint notes" aria-label="Notes">{items.collect_view()}</ul>
    };
    Some(list.into_any())
}

/// Draws the form for the scenario's traffic and mechanisms, which four of the questions run.
pub fn traffic_settings(state: AppState) -> AnyView {
    let open_traffic_view = move |_| state.tab.set(Tab::Traffic);

    view! {
        <section aria-label="Traffic">
            <h3>"Traffic"</h3>
            {form(state, FormTopic::Scenario)}
            <p class="hint">
                "The "
                <button type="button" class="link" on:click=open_traffic_view>
                    "Traffic view"
                </button>
                " has the rest of this scenario's settings."
            </p>
        </section>
    }
    .into_any()
}

/// Draws the list that chooses a plot's metric. It writes the metric's key to `chosen_key`.
pub fn metric_select(
    metrics: &[&Metric],
    shown_key: &str,
    chosen_key: RwSignal<Option<String>>,
) -> AnyView {
    let options = metrics.iter().map(|metric| {
        let is_shown = metric.key == shown_key;
        view! {
            <option value=metric.key.clone() prop:selected=is_shown>{metric.label.clone()}</option>
        }
    });
    let choose = move |event: Event| chosen_key.set(Some(event_target_value(&event)));

    view! { <select aria-label="Metric to chart" on:change=choose>{options.collect_view()}</select> }
        .into_any()
}
