//! What keeps a job from running as asked: an error in place of its figures, or problems above them.

use closplan_core::base::InputError;
use closplan_core::catalog::Role;
use closplan_core::design::finding::Severity;
use closplan_editor::job::{automatic_layout, group_without_chip};
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::findings::{fix_button, mark};
use crate::view::widgets::{button, edit_button};

/// Lists the obstacles, each with its way out. It draws nothing for a job that has none.
pub fn obstacles(state: AppState) -> AnyView {
    let panel = move || {
        let mut rows: Vec<AnyView> = fabric_error_row(state).into_iter().collect();

        match state.results.job.outcome.get() {
            None => return view! { <p class="hint">"Modelling the job…"</p> }.into_any(),
            Some(Err(error)) => rows.push(error_row(state, error)),
            Some(Ok(performance)) => {
                let severity = if performance.summary.fits_in_memory {
                    Severity::Warning
                } else {
                    Severity::Error
                };
                for problem in performance.summary.problems {
                    let source_jobs = &[WorkerJob::Performance];
                    let fix = problem.fix.map(|fix| fix_button(state, fix, source_jobs));
                    rows.push(row(severity, problem.message, fix));
                }
            }
        }

        if rows.is_empty() {
            return ().into_any();
        }
        view! { <ul class="panel obstacles">{rows}</ul> }.into_any()
    };

    view! { <div class="obstacle-place" role="status" aria-label="Problems">{panel}</div> }
        .into_any()
}

/// Warns that the figures are those of a compute fabric that could be wired only in part.
fn fabric_error_row(state: AppState) -> Option<AnyView> {
    let summary = state.results.summary.read();
    let project = state.results.wiring_inputs.read();
    if !summary.has_incomplete_fabric(project.design(), Role::Compute) {
        return None;
    }

    let message = "The compute fabric has an error, so the job's figures are incomplete.";
    let show_findings = button("See the findings", move || state.reveal(None));
    Some(row(
        Severity::Error,
        message.to_owned(),
        Some(show_findings),
    ))
}

/// Draws the reason that the job cannot run, with the likeliest way out.
fn error_row(state: AppState, error: InputError) -> AnyView {
    let project = state.project.read();

    // An empty design is where everyone starts, and no fault.
    if state.results.summary.read().figures.gpus == 0 {
        return row(Severity::Note, error.message, Some(design_button(state)));
    }

    let way_out = if let Some(group) = group_without_chip(&project) {
        edit_button("Choose the GPU type", move || state.customise(group))
    } else if let Some(fix) = automatic_layout(&project.workload) {
        fix_button(state, fix, &[WorkerJob::Performance])
    } else {
        design_button(state)
    };
    row(Severity::Error, error.message, Some(way_out))
}

fn design_button(state: AppState) -> AnyView {
    button("Go to the design", move || state.reveal(None))
}

/// Draws one obstacle, with the button that leads out of it if there is one.
fn row(severity: Severity, message: String, way_out: Option<AnyView>) -> AnyView {
    view! { <li>{mark(severity)} <p>{message}</p> {way_out}</li> }.into_any()
}
