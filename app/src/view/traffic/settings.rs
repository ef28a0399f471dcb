//! The Traffic view's column of settings. The What-if view uses some of them too.

use closplan_core::design::{Edit, Project, Scenario, TrafficEndpoints};
use closplan_editor::forms::FormTopic;
use closplan_editor::scenarios::{add_failure, add_traffic, remove_failure, remove_traffic};
use closplan_editor::selection::Selection;
use closplan_editor::what_if::edits::{new_scenario, remove_scenario};
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::form::form;
use crate::view::widgets::{button, keyed};

/// How to show and edit one of a scenario's two lists: its traffic or its failures.
#[derive(Clone, Copy)]
struct ScenarioList {
    /// The word before an item's number, in its heading.
    item_name: &'static str,
    add_label: &'static str,
    /// A list of this length offers no way to remove an item.
    min_length: usize,
    length: fn(&Scenario) -> usize,
    /// The form of the item at an index.
    topic: fn(usize) -> FormTopic,
    add: fn(&Project) -> Edit,
    remove: fn(&Project, usize) -> Edit,
}

const TRAFFIC_LIST: ScenarioList = ScenarioList {
    item_name: "Traffic",
    add_label: "Add traffic",
    min_length: 1,
    length: |scenario| scenario.traffic.len(),
    topic: FormTopic::Traffic,
    add: add_traffic,
    remove: remove_traffic,
};

const FAILURE_LIST: ScenarioList = ScenarioList {
    item_name: "Failure",
    add_label: "Add a failure",
    min_length: 0,
    length: |scenario| scenario.failures.len(),
    topic: FormTopic::Failure,
    add: add_failure,
    remove: remove_failure,
};

/// Draws every setting of the current scenario, and the workload.
pub fn scenario_settings(state: AppState, scenario: Memo<Scenario>) -> AnyView {
    let has_gpu_traffic = move || {
        let scenario = scenario.read();
        let mut patterns = scenario.traffic.iter();
        patterns.any(|pattern| pattern.kind.endpoints() == TrafficEndpoints::Gpus)
    };

    view! {
        <aside class="inspector" aria-label="Scenario">
            <header>
                <h2>"Scenario"</h2>
                <p class="subtitle">"It is saved with the design."</p>
            </header>
            {scenario_picker(state)}
            {form(state, FormTopic::Scenario)}
            {list_settings(state, scenario, TRAFFIC_LIST)}
            {failure_settings(state, scenario)}
            <section aria-label="Training job" hidden=move || !has_gpu_traffic()>
                <h3>"Training job"</h3>
                {form(state, FormTopic::TrainingJob)}
            </section>
            <section aria-label="Workload">
                <h3>"Workload"</h3>
                {form(state, Selection::Nothing)}
            </section>
            <h3>"About the model"</h3>
            <p class="hint">
                "A fluid model, checked against packet-level simulation. \
                 Only collectives have latency, so other small messages finish too soon. "
                "Adaptive routing over slow spines is an optimistic bound."
            </p>
        </aside>
    }
    .into_any()
}

/// Draws the form that chooses the current scenario, and the buttons that add and delete one.
pub fn scenario_picker(state: AppState) -> AnyView {
    let is_only_scenario = move || state.project.read().scenarios.len() < 2;
    let add = move || {
        state.edit(&new_scenario(&state.project.get()));
    };
    let delete = move |_| {
        state.edit(&remove_scenario(&state.project.get()));
    };

    view! {
        {form(state, FormTopic::ScenarioName)}
        <div class="buttons naming">
            {button("New scenario", add)}
            <button type="button" hidden=is_only_scenario on:click=delete>"Delete scenario"</button>
        </div>
    }
    .into_any()
}

/// Draws a form for each of the scenario's failures, and a button that adds one.
pub fn failure_settings(state: AppState, scenario: Memo<Scenario>) -> AnyView {
    list_settings(state, scenario, FAILURE_LIST)
}

/// Draws a form for each item of one of the scenario's lists, and a button that adds one.
fn list_settings(state: AppState, scenario: Memo<Scenario>, list: ScenarioList) -> AnyView {
    let items = keyed(
        move || (0..(list.length)(&scenario.read())).collect(),
        |index: &usize| *index,
        move |index| item_settings(state, scenario, list, index.get_untracked()),
    );
    let add = move || {
        state.edit(&(list.add)(&state.project.get()));
    };

    view! {
        {items}
        <div class="buttons">{button(list.add_label, add)}</div>
    }
    .into_any()
}

/// Draws the form for the item at `index`, with a button that removes it unless it is required.
fn item_settings(
    state: AppState,
    scenario: Memo<Scenario>,
    list: ScenarioList,
    index: usize,
) -> AnyView {
    let name = format!("{} {}", list.item_name, index + 1);
    let is_required = move || (list.length)(&scenario.read()) <= list.min_length;
    let remove = move |_| {
        state.edit(&(list.remove)(&state.project.get(), index));
    };

    view! {
        <section class="listed" aria-label=name.clone()>
            <header>
                <h3>{name.clone()}</h3>
                <button
                    type="button"
                    aria-label=format!("Remove {}", name.to_lowercase())
                    hidden=is_required
                    on:click=remove
                >
                    "Remove"
                </button>
            </header>
            {form(state, (list.topic)(index))}
        </section>
    }
    .into_any()
}
