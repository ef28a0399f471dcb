//! The page "What is the worst failure?", which ranks every single failure by its effect.

use std::slice;

use closplan_core::base::text::format_count;
use closplan_core::base::units::{format_percent, format_thousands};
use closplan_core::design::finding::Severity;
use closplan_core::what_if::{ComponentKind, FailureRanking, RankedFailure};
use closplan_editor::what_if::edits::show_failures;
use closplan_editor::what_if::{WhatIfAnswer, WhatIfQuestion};
use leptos::prelude::*;

use super::controls::{
    answer_button, note_list, settings_heading, toggle_button, traffic_settings,
};
use super::page::{LatestAnswer, QuestionPage};
use super::tables::table_header;
use crate::state::AppState;
use crate::view::findings::mark;

/// An irregular design has a row for every link, and nobody reads past the worst.
const MAX_ROWS: usize = 200;

/// The kind of component whose failures are listed. `None` lists every kind.
type KindFilter = RwSignal<Option<ComponentKind>>;

/// Builds the page that lists single failures, the worst first.
pub fn page(state: AppState, answer: LatestAnswer) -> QuestionPage {
    let kind_filter = RwSignal::new(None);
    let results = move || match &*answer.get()? {
        WhatIfAnswer::Rank(ranking) => Some(ranking_panel(state, ranking, kind_filter)),
        _ => None,
    };

    let subtitle = "Each is tried on the design with nothing else failed.";
    let settings = view! {
        {settings_heading("Every single failure", subtitle)}
        {traffic_settings(state)}
        <h3>"How they are ranked"</h3>
        <p class="hint">
            "Failures are ranked by the GPUs that they halt, then by the tokens per second that \
             they cost, then by how much longer the worst-hit traffic takes, then by the \
             bandwidth that is lost. "
            "Remaining bandwidth is the lowest share that any fabric keeps of its bisection or \
             host bandwidth. "
            "Symmetric failures are solved once. \
             The management network is left out."
        </p>
    };

    QuestionPage {
        results: results.into_any(),
        settings: settings.into_any(),
    }
}

/// Draws the buttons that switch between ranking single failures and drawing several at random.
pub fn failure_mode_buttons(state: AppState) -> AnyView {
    let modes = [
        (WhatIfQuestion::Rank, "One at a time"),
        (WhatIfQuestion::Sample, "Several at once"),
    ];
    let buttons = modes.map(|(question, label)| {
        let is_asked = move || state.question.get() == question;
        toggle_button(label, is_asked, move || state.question.set(question))
    });

    view! {
        <div class="topics segments" role="group" aria-label="How many failures">{buttons}</div>
    }
    .into_any()
}

/// Grades a failure: an error if it halts a job, and a warning if it slows one.
pub fn failure_severity(failure: &RankedFailure) -> Severity {
    if failure.impact.halts {
        Severity::Error
    } else if failure.impact.has_slowdown() {
        Severity::Warning
    } else {
        Severity::Note
    }
}

/// Names the worst failure, above a table of those that `kind_filter` lets through.
fn ranking_panel(state: AppState, ranking: &FailureRanking, kind_filter: KindFilter) -> AnyView {
    let verdict = match ranking.failures.first() {
        Some(worst) => format!("Worst: {}. {}", worst.title, worst.impact.sentence),
        None => "Nothing is wired that could fail.".to_owned(),
    };

    let mut coverage = format!(
        "{}, solved as {}.",
        format_count(ranking.total, "single failure", "single failures"),
        format_count(ranking.solved, "case", "cases"),
    );
    if ranking.failures.len() > MAX_ROWS {
        coverage += &format!(" The list shows the worst {MAX_ROWS} of each kind.");
    }

    let header = table_header(
        &["Failure", "Modelled effect"],
        &["How many", "Remaining bandwidth", "Scenario"],
    );
    let failures = ranking.failures.clone();
    let rows = move || {
        failures
            .iter()
            .filter(|failure| kind_filter.get().is_none_or(|kind| failure.kind == kind))
            .take(MAX_ROWS)
            .map(|failure| failure_row(state, failure))
            .collect_view()
    };

    view! {
        <section class="panel lead" aria-label="Single failures">
            <h2 role="status">{verdict}</h2>
            <p class="hint">{coverage}</p>
            {kind_buttons(ranking, kind_filter)}
            <table>
                {header}
                <tbody>{rows}</tbody>
            </table>
            {note_list(&ranking.notes)}
        </section>
    }
    .into_any()
}

/// Draws a button for every kind together, and one for each kind that the ranking has.
fn kind_buttons(ranking: &FailureRanking, kind_filter: KindFilter) -> AnyView {
    let mut buttons = vec![kind_button("All", None, kind_filter)];
    for kind in ComponentKind::ALL {
        if ranking.failures.iter().any(|failure| failure.kind == kind) {
            buttons.push(kind_button(kind.plural(), Some(kind), kind_filter));
        }
    }

    view! { <div class="topics segments" role="group" aria-label="Kinds">{buttons}</div> }
        .into_any()
}

fn kind_button(label: &str, kind: Option<ComponentKind>, kind_filter: KindFilter) -> AnyView {
    let is_chosen = move || kind_filter.get() == kind;
    toggle_button(label, is_chosen, move || kind_filter.set(kind))
}

/// Draws one failure and its effect, with a button that opens it under "What if this fails?".
fn failure_row(state: AppState, ranked: &RankedFailure) -> AnyView {
    let bandwidth_left = if ranked.impact.is_storage_offline {
        "–".to_owned()
    } else {
        format_percent(ranked.impact.bandwidth_kept)
    };

    let title = ranked.title.clone();
    let failure = ranked.failure.clone();
    let show = move || {
        let edit = show_failures(&state.project.get(), &title, slice::from_ref(&failure));
        state.edit_failures(&edit);
    };

    view! {
        <tr>
            <th scope="row">{ranked.title.clone()}</th>
            <td>
                <span class="effect">
                    {mark(failure_severity(ranked))}
                    {ranked.impact.sentence.clone()}
                </span>
            </td>
            <td class="number">{format_thousands(ranked.count)}</td>
            <td class="number">{bandwidth_left}</td>
            <td class="number">{answer_button(state, "Show", ranked.title.clone(), show)}</td>
        </tr>
    }
    .into_any()
}
