//! The scenario's failures, and what they cost.

use closplan_core::presentation::inspection::NamedFailure;
use closplan_core::what_if::FailureReport;
use closplan_editor::what_if::{WhatIfAnswer, WhatIfQuestion};
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use super::explorer::Explorer;
use crate::view::widgets::{button, figures};

/// The most changed figures that are listed. The What-if view has them all.
const MAX_LISTED_CHANGES: usize = 4;

/// Draws the section of the inspector that is shown while anything has failed.
pub fn failures(explorer: Explorer) -> AnyView {
    let state = explorer.state;
    let failures = Memo::new(move |_| match explorer.shown.get() {
        Some(shown) => shown.picture.failures.clone(),
        None => Vec::new(),
    });
    keep_cost_current(explorer);

    let rows = move || {
        let failures = failures.get().into_iter();
        let rows = failures.map(|named| failure_row(explorer, named));
        rows.collect::<Vec<AnyView>>()
    };
    let repair_all = move || explorer.repair(&state.project.get().scenario().failures);

    view! {
        <section class="outages" aria-label="Failures" hidden=move || failures.read().is_empty()>
            <h3>"Impact of the failures"</h3>
            <div role="status">{move || cost(explorer)}</div>
            <p class="hint">"The headline figures are for the design with no failures."</p>
            <ul>{rows}</ul>
            <div class="buttons">
                {button("Before and after", move || state.ask(WhatIfQuestion::Break))}
                <span hidden=move || failures.read().len() < 2>
                    {button("Repair all", repair_all)}
                </span>
            </div>
        </section>
    }
    .into_any()
}

/// Has the What-if worker measure the failures, for as long as there are any.
fn keep_cost_current(explorer: Explorer) {
    let state = explorer.state;
    let study = state.results.what_if_study;
    let question = WhatIfQuestion::Break;

    Effect::new(move || {
        let project = state.priced_project.read();
        if !project.scenario().failures.is_empty() {
            study.run(
                question.input_project(&project, &[]),
                WorkerJob::WhatIf(question),
            );
        }
    });
    on_cleanup(move || untrack(|| study.cancel()));
}

/// Draws the cost of the failures, or says that it is on its way.
fn cost(explorer: Explorer) -> AnyView {
    let study = explorer.state.results.what_if_study;
    let hint = |text: String| view! { <p class="hint">{text}</p> }.into_any();

    match study.last.get().filter(|_| study.is_current.get()) {
        Some(Ok(answer)) => match &*answer {
            WhatIfAnswer::Break(report) => report_summary(report),
            _ => ().into_any(),
        },
        Some(Err(error)) => hint(error.message),
        None => hint("Modelling…".to_owned()),
    }
}

/// Draws the most serious consequence, and the first figures that have changed.
fn report_summary(report: &FailureReport) -> AnyView {
    let mut changes = Vec::new();
    for (before, after) in report.before.iter().zip(&report.after.readings) {
        if !after.is_same(before) && before.value_text() != after.value_text() {
            let values = format!("{} → {}", before.value_text(), after.value_text());
            changes.push((before.label.clone(), values));
        }
    }
    changes.truncate(MAX_LISTED_CHANGES);

    view! {
        <p class="consequence" class:halts=report.after.halts>{report.after.sentence.clone()}</p>
        {figures(changes)}
    }
    .into_any()
}

/// Names a failure, beside the button that repairs it.
fn failure_row(explorer: Explorer, named: NamedFailure) -> AnyView {
    let NamedFailure { failure, title } = named;

    view! {
        <li>
            <span>{title.clone()}</span>
            <button
                type="button"
                aria-label=format!("Repair {title}")
                on:click=move |_| explorer.repair(std::slice::from_ref(&failure))
            >
                "Repair"
            </button>
        </li>
    }
    .into_any()
}
