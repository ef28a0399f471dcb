//! How long each traffic pattern took and what held it back, and the scenario's training step.

use std::sync::Arc;

use closplan_core::base::text::format_count;
use closplan_core::base::units::format_thousands;
use closplan_core::catalog::Role;
use closplan_core::flow::TrafficResult;
use closplan_core::presentation::charts::Chart;
use closplan_core::presentation::headlines::INCOMPLETE;
use closplan_editor::worker_jobs::TrafficRun;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::chart::chart;
use crate::view::explanation::rows;
use crate::view::lead::{Lead, LeadFigure};
use crate::view::widgets::{accent, button, figures};

/// The result of the last run, with the scenario that it ran.
pub type LatestRun = Signal<Option<Arc<TrafficRun>>>;

/// Gives the time of each traffic pattern, and says what holds back the one that takes longest.
pub fn answer(state: AppState, run: LatestRun) -> Lead {
    let Some(run) = run.get() else {
        return Lead::default();
    };

    let mut figures = Vec::new();
    let mut incomplete_sentence = None;
    let mut longest: Option<&TrafficResult> = None;
    for (pattern, traffic) in run.scenario.traffic.iter().zip(&run.result.traffic) {
        let label = format!("{}, modelled", traffic.title);
        figures.push(LeadFigure::new(
            &label,
            time_text(state, pattern.role(), traffic),
        ));

        if let Some(reason) = incomplete_reason(state, pattern.role(), traffic) {
            incomplete_sentence.get_or_insert(format!("{} cannot finish. {reason}", traffic.title));
        }
        if longest.is_none_or(|longest| traffic.worst_seconds > longest.worst_seconds) {
            longest = Some(traffic);
        }
    }

    let has_several = figures.len() > 1;
    let sentence = incomplete_sentence
        .or_else(|| describe_limit(longest?, has_several))
        .unwrap_or_else(|| "Nothing in this scenario crosses the network.".to_owned());
    Lead { sentence, figures }
}

/// Says how long a pattern takes, and what limits it. `has_rivals` is whether others run beside it.
fn describe_limit(traffic: &TrafficResult, has_rivals: bool) -> Option<String> {
    let time = traffic.worst_seconds?;
    let mut sentence = if has_rivals {
        format!("{} takes longest.", traffic.title)
    } else {
        format!("{} takes {time}.", traffic.title)
    };

    if let Some(bottleneck) = &traffic.bottleneck {
        sentence += &format!(" {}", bottleneck.sentence);
    }
    Some(sentence)
}

/// Draws a panel for each traffic pattern of the last run, its notes, and its training step.
pub fn result_panels(state: AppState, run: LatestRun) -> Option<AnyView> {
    let run = run.get()?;
    let TrafficRun {
        scenario,
        result,
        step,
    } = &*run;

    let mut panels = Vec::new();
    for (pattern, traffic) in scenario.traffic.iter().zip(&result.traffic) {
        panels.push(traffic_panel(state, pattern.role(), traffic, result.seeds));
    }

    let notes = result
        .notes
        .iter()
        .chain(&step.notes)
        .map(|note| view! { <p class="hint">{note.clone()}</p> });

    let training_step = step.figures.clone().map(|section| {
        view! {
            <section class="panel" aria-label="Training step">
                <h2>{section.title}</h2>
                {rows(move || section.rows.clone())}
            </section>
        }
    });

    Some(view! { {panels} {notes.collect_view()} {training_step} }.into_any())
}

/// Formats the time of the slowest flow, or a word in its place if the time would mislead.
pub fn time_text(state: AppState, role: Role, traffic: &TrafficResult) -> String {
    if incomplete_reason(state, role, traffic).is_some() {
        return INCOMPLETE.to_owned();
    }

    match traffic.worst_seconds {
        Some(time) => time.to_string(),
        None => "–".to_owned(),
    }
}

/// Says why the result covers only part of the job, if it does.
fn incomplete_reason(state: AppState, role: Role, traffic: &TrafficResult) -> Option<String> {
    if traffic.stranded > 0 {
        let stranded_count = format_thousands(traffic.stranded);
        let flow_count = format_thousands(traffic.flows);
        return Some(format!(
            "{stranded_count} of {flow_count} flows have no path."
        ));
    }

    let summary = state.results.summary.read();
    if summary.has_incomplete_fabric(state.results.wiring_inputs.read().design(), role) {
        return Some("The fabric has an error finding, so only part of it is wired.".to_owned());
    }

    None
}

/// Draws one traffic pattern's time and bottleneck, with its figures and charts.
fn traffic_panel(state: AppState, role: Role, traffic: &TrafficResult, seed_count: u32) -> AnyView {
    let incomplete_reason = incomplete_reason(state, role, traffic);
    let is_complete = incomplete_reason.is_none();

    let bottleneck = traffic.bottleneck.clone().map(|bottleneck| {
        view! {
            <p class="limit">
                <span>
                    <b>"Bottleneck. "</b>
                    {bottleneck.sentence} " " {bottleneck.cost_sentence}
                </span>
                {button("Show in the design", move || state.reveal(Some(bottleneck.subject)))}
            </p>
        }
    });

    view! {
        <section class="panel run" data-accent=accent(Some(role)) aria-label=traffic.title.clone()>
            <div class="outcome">
                <h2>{traffic.title.clone()} " " <span class="grade">"modelled"</span></h2>
                <p class="time">{time_text(state, role, traffic)}</p>
                {incomplete_reason.map(|reason| view! { <p>{reason}</p> })}
                {traffic.collective.map(|working| view! { <p>{working.sentence()}</p> })}
                {bottleneck}
            </div>
            {traffic_figures(traffic, is_complete, seed_count)}
            {traffic_charts(traffic)}
        </section>
    }
    .into_any()
}

/// Lists a pattern's size, times and rates. `is_complete` is false if only part of it ran.
fn traffic_figures(traffic: &TrafficResult, is_complete: bool, seed_count: u32) -> AnyView {
    let mut rows = vec![
        ("Size", traffic.bytes.to_string()),
        ("Flows", format_thousands(traffic.flows)),
    ];

    // For a pattern that starts at once, the span would only repeat its time.
    if let Some((start, end)) = traffic.span
        && start.0 > 0.0
    {
        rows.push(("Runs", format!("{start} to {end}")));
    }

    // Part of a job has no bus bandwidth. Its time is not in the headline, so it is given here.
    if is_complete && let Some(rate) = traffic.bus_bytes_per_second {
        rows.push(("Bus bandwidth", rate.to_string()));
    }
    if !is_complete && let Some(time) = traffic.worst_seconds {
        rows.push(("Slowest flow with a path", time.to_string()));
    }

    if let Some(time) = traffic.mean_seconds {
        rows.push(("Mean flow time", time.to_string()));
    }
    if let Some(rate) = traffic.mean_bytes_per_second {
        rows.push(("Mean flow rate", rate.to_string()));
    }
    if let Some((lowest, highest)) = traffic.spread {
        let runs = format_count(seed_count, "run", "runs");
        rows.push(("Spread", format!("{lowest} to {highest} over {runs}")));
    }

    figures(
        rows.into_iter()
            .map(|(name, value)| (name.to_owned(), value)),
    )
}

fn traffic_charts(traffic: &TrafficResult) -> AnyView {
    view! {
        <div class="charts">
            {chart("Time if each stage were the only limit", Chart::loads(&traffic.loads))}
            {chart("Throughput over time", Chart::throughput(&traffic.throughput))}
            {chart("Flow completion times", Chart::completion(&traffic.completion))}
        </div>
    }
    .into_any()
}
