//! The Traffic view: a scenario's settings, and what happens on the design when it runs.
//!
//! This file runs the scenario in a worker. From the top, the view shows `load_map`, `results`,
//! `flow_trace`, `dcqcn` and `roce`, with `settings` beside them. `picker` is the list with which
//! a flow or a port is chosen, and `modelled_times` is a summary for the inspector.

mod dcqcn;
mod flow_trace;
mod load_map;
mod modelled_times;
mod picker;
mod results;
mod roce;
mod settings;

use closplan_core::base::text::format_count;
use closplan_core::design::{Project, Scenario};
use closplan_core::flow::SimulationDetail;
use closplan_editor::what_if::WhatIfQuestion;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

pub use self::modelled_times::modelled_times;
use self::results::LatestRun;
pub use self::settings::{failure_settings, scenario_picker};
use crate::state::AppState;
use crate::view::lead::lead;
use crate::view::progress::progress;
use crate::view::skipped_failures::skipped_failures;
use crate::view::widgets::button;

/// Draws the Traffic view, and keeps the run of the current scenario up to date.
pub fn traffic(state: AppState) -> AnyView {
    let job = state.results.traffic_run;
    let scenario = Memo::new(move |_| state.project.read().scenario());
    let runnable_scenario = Memo::new(move |_| {
        let (runnable, _) = state
            .project
            .read()
            .scenario_for_shown_option(&scenario.read());
        runnable
    });
    run_on_change(state, runnable_scenario);

    let run: LatestRun = Signal::derive(move || job.last.get()?.ok());
    let detail = Memo::new(move |_| {
        let detail = run
            .get()
            .as_deref()
            .and_then(|run| run.result.detail.clone());
        detail.unwrap_or_default()
    });

    view! {
        <div class="page traffic">
            <div class="results" tabindex="0">
                {skipped_failures(state)}
                {move || failure_banner(state, runnable_scenario, run, detail)}
                {progress(job)}
                <div class="found" class:outdated=move || !job.is_current.get()>
                    {move || error_panel(state)}
                    {lead(move || results::answer(state, run))}
                    {load_map::load_map(state, detail)}
                    {move || results::result_panels(state, run)}
                    {flow_trace::trace_panel(detail)}
                    {dcqcn::dcqcn_panel(state, detail, scenario)}
                </div>
                {roce::roce_panel(state)}
            </div>
            {settings::scenario_settings(state, scenario)}
        </div>
    }
    .into_any()
}

/// Runs the scenario again whenever it or the design changes, until the view is closed.
fn run_on_change(state: AppState, scenario: Memo<Scenario>) {
    let job = state.results.traffic_run;

    Effect::new(move || {
        let project = Project {
            scenarios: vec![scenario.get()],
            ..Project::clone(&state.results.wiring_inputs.get())
        };
        job.run(project, WorkerJob::Traffic);
    });
    on_cleanup(move || untrack(|| job.cancel()));
}

/// Warns that the scenario has failures, which the headline figures leave out.
fn failure_banner(
    state: AppState,
    scenario: Memo<Scenario>,
    run: LatestRun,
    detail: Memo<SimulationDetail>,
) -> Option<AnyView> {
    // The run counts a part once, however many failures name it. Until then, the list must do.
    let listed_count = scenario.read().failures.len();
    let has_current_run = state.results.traffic_run.is_current.get() && run.read().is_some();
    let failure_count = if has_current_run {
        detail.read().failures.len()
    } else {
        listed_count
    };
    if failure_count == 0 {
        return None;
    }

    let message = format!(
        "This scenario has {}. The headline figures are for the design with none.",
        format_count(failure_count as u32, "failure", "failures")
    );
    let banner = view! {
        <p class="banner">
            <span>{message}</span>
            {button("Show or repair", move || state.ask(WhatIfQuestion::Break))}
        </p>
    };
    Some(banner.into_any())
}

/// Says why the scenario cannot run, if its last run ended in an error.
fn error_panel(state: AppState) -> Option<AnyView> {
    let error = state.results.traffic_run.last.get()?.err()?;

    let panel = view! {
        <section class="panel cannot-run" role="status">
            <h2>"This scenario cannot run"</h2>
            <p>{error.message}</p>
        </section>
    };
    Some(panel.into_any())
}
