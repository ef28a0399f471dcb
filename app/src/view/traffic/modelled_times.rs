//! The inspector's summary of the two times that are modelled after every change.

use closplan_core::catalog::Role;
use closplan_core::design::TrafficKind;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use super::results::time_text;
use crate::state::AppState;

/// Shows how long a checkpoint and an all-reduce take on the design. A service has neither.
pub fn modelled_times(state: AppState) -> AnyView {
    let runs = [
        (
            TrafficKind::Checkpoint,
            WorkerJob::Checkpoint,
            Role::Storage,
            state.results.checkpoint,
        ),
        (
            TrafficKind::AllReduce,
            WorkerJob::AllReduce,
            Role::Compute,
            state.results.all_reduce,
        ),
    ];

    let rows = runs.map(|(kind, job, role, outcome)| {
        let is_outdated = move || !state.results.is_fresh(job.clone());

        // An ellipsis stands for a run that is under way, and a dash for one with no result.
        let time = move || {
            let Some(outcome) = outcome.get() else {
                return "…".to_owned();
            };
            match outcome.ok().and_then(|mut result| result.traffic.pop()) {
                Some(traffic) => time_text(state, role, &traffic),
                None => "–".to_owned(),
            }
        };

        view! {
            <div class:outdated=is_outdated>
                <dt>{kind.title()}</dt>
                <dd>{time}</dd>
            </div>
        }
    });

    let is_service = move || !state.project.read().workload.is_training();

    view! {
        <h3 hidden=is_service>"Modelled"</h3>
        <dl class="figures" hidden=is_service>{rows}</dl>
    }
    .into_any()
}
