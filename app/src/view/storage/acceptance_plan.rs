//! The plan for accepting the storage system once it is built, with its files to download.

use closplan_core::design::Project;
use closplan_core::storage_report::{AcceptanceGate, AcceptancePlan};
use closplan_editor::worker_jobs::WorkerJob;
use closplan_files::export::{ExportFormat, acceptance_markdown, fio_job_file};
use leptos::prelude::*;

use crate::browser;
use crate::state::AppState;
use crate::view::progress::progress;

/// The fio job file of each of the plan's gates, in their order.
const GATE_FORMATS: [ExportFormat; 2] = [ExportFormat::FioHalf, ExportFormat::FioFull];

/// Draws the acceptance plan, and keeps it up to date while the view is open.
pub fn acceptance_plan(state: AppState) -> AnyView {
    let job = state.results.acceptance;

    // The drills take longer than the figures above them, so they wait until those are in.
    let is_report_fresh = Memo::new(move |_| state.results.is_fresh(WorkerJob::Storage));
    Effect::new(move || {
        if is_report_fresh.get() {
            let project = Project::clone(&state.results.wiring_inputs.get());
            job.run(project, WorkerJob::Acceptance);
        }
    });
    on_cleanup(move || untrack(|| job.cancel()));

    // A design with no storage path has no plan, and the path's panel says why.
    let plan = Memo::new(move |_| job.last.get()?.ok());

    view! {
        {progress(job)}
        {move || plan.get().map(|plan| plan_panel(state, &plan))}
    }
    .into_any()
}

/// Draws a plan's gates, drills and stop criteria. It is dimmed while a newer plan is being made.
fn plan_panel(state: AppState, plan: &AcceptancePlan) -> AnyView {
    let is_outdated = move || !state.results.acceptance.is_current.get();
    let file_name = ExportFormat::Acceptance.file_name(&state.project.read_untracked());

    let gates = plan
        .gates
        .iter()
        .zip(GATE_FORMATS)
        .map(|(gate, format)| gate_table(state, gate, format));
    let stop_criteria = plan
        .stop_criteria
        .iter()
        .map(|criterion| view! { <li>{criterion.clone()}</li> });

    view! {
        <section class="panel plan" class:outdated=is_outdated aria-label="Acceptance plan">
            <header>
                <h2>"Acceptance plan " <span class="grade">"modelled"</span></h2>
                {download_button(state, "Download the plan", file_name, acceptance_markdown(plan))}
            </header>
            <p class="hint">
                {plan.scope()}
                " A rate passes at the workload's need or 80% of its prediction, whichever is more."
            </p>
            {gates.collect_view()}
            <h3>"Failure drills, at full scale"</h3>
            {drill_table(plan)}
            <h3>"Stop if"</h3>
            <ul class="criteria">{stop_criteria.collect_view()}</ul>
        </section>
    }
    .into_any()
}

/// Lists the checks of one gate, under a button that downloads its fio job file.
fn gate_table(state: AppState, gate: &AcceptanceGate, format: ExportFormat) -> AnyView {
    let file_name = format.file_name(&state.project.read_untracked());
    let download_label = format!("Download {file_name}");

    let rows = gate.checks.iter().cloned().map(|check| {
        view! {
            <tr>
                <th scope="row">{check.measure}</th>
                <td>{check.job}</td>
                <td class="number">{check.predicted.to_string()}</td>
                <td class="number">{check.passes.to_string()}</td>
            </tr>
        }
    });

    view! {
        <header>
            <h3>{gate.title()}</h3>
            {download_button(state, &download_label, file_name, fio_job_file(gate))}
        </header>
        <table>
            <thead>
                <tr>
                    <th scope="col">"Measure"</th>
                    <th scope="col">"fio job"</th>
                    <th scope="col" class="number">"Predicted"</th>
                    <th scope="col" class="number">"Pass threshold"</th>
                </tr>
            </thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    }
    .into_any()
}

/// Lists each failure drill beside what should follow from it.
fn drill_table(plan: &AcceptancePlan) -> AnyView {
    let rows = plan.drills.iter().map(|drill| {
        view! {
            <tr>
                <th scope="row">{drill.action.clone()}</th>
                <td>{drill.expected.clone()}</td>
            </tr>
        }
    });

    view! { <table><tbody>{rows.collect_view()}</tbody></table> }.into_any()
}

/// Draws a button that downloads `text`, and is disabled while the plan is out of date.
fn download_button(state: AppState, label: &str, file_name: String, text: String) -> AnyView {
    let download = move |_| browser::download_text(&file_name, &text);
    let is_outdated = move || {
        !state.results.is_fresh(WorkerJob::Storage) || !state.results.acceptance.is_current.get()
    };

    view! {
        <button type="button" disabled=is_outdated on:click=download>{label.to_owned()}</button>
    }
    .into_any()
}
