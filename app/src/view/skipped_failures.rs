//! The note on a scenario's failures that name no part of the shown design.

use closplan_core::design::Failure;
use closplan_editor::scenarios::edit_current_scenario;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use super::widgets::button;
use crate::state::AppState;

/// The most failures whose reasons are given.
const MAX_REASONS: usize = 3;

/// The current scenario's failures, sorted by whether the shown design has their parts.
#[derive(Clone, PartialEq)]
struct SortedFailures {
    kept: Vec<Failure>,
    /// Why each of the others is left out.
    reasons: Vec<String>,
}

/// Says which failures are left out, beside a button that removes them. With none, it draws nothing.
pub fn skipped_failures(state: AppState) -> AnyView {
    let results = state.results;
    let is_summary_fresh = Memo::new(move |_| results.is_fresh(WorkerJob::Summary));
    let failures = Memo::new(move |_| state.project.read().scenario().failures);

    // The last answer may be of a design that has since been edited in another view.
    results.topology.missing.set(Vec::new());
    Effect::new(move || {
        if is_summary_fresh.get() && !failures.read().is_empty() {
            results.ask(WorkerJob::MissingFailures(failures.get()));
        }
    });

    let sorted = Memo::new(move |_| sort_failures(state));
    let note = move || {
        let SortedFailures { kept, reasons } = sorted.get();
        let label = match reasons.len() {
            0 => return None,
            1 => "Remove it".to_owned(),
            2 => "Remove both".to_owned(),
            count => format!("Remove all {count}"),
        };
        let text = reasons[..reasons.len().min(MAX_REASONS)].join(" ");

        let remove = move || {
            let project = state.project.get();
            let edit = edit_current_scenario(&project, |scenario| scenario.failures = kept.clone());
            state.edit(&edit);
        };
        Some(view! { <p class="banner skipped"><span>{text}</span>{button(label, remove)}</p> })
    };
    note.into_any()
}

/// Sorts the failures. The page knows which groups there are, and the worker what is in them.
fn sort_failures(state: AppState) -> SortedFailures {
    let project = state.project.read();
    let (scenario, mut reasons) = project.scenario_for_shown_option(&project.scenario());
    let missing = state.results.topology.missing.read();

    let mut kept = Vec::new();
    for failure in scenario.failures {
        match missing.iter().find(|missing| missing.failure == failure) {
            Some(missing) => reasons.push(format!("{} That failure is left out.", missing.reason)),
            None => kept.push(failure),
        }
    }
    SortedFailures { kept, reasons }
}
