//! The page "What if this fails?", which shows the design before and after a scenario's failures.

use closplan_core::what_if::FailureReport;
use closplan_editor::scenarios::edit_current_scenario;
use closplan_editor::what_if::WhatIfAnswer;
use leptos::prelude::*;

use super::controls::{note_list, settings_heading, traffic_settings};
use super::page::{LatestAnswer, QuestionPage};
use super::same_rows::SameRows;
use super::tables::{metric_cell, table_header};
use crate::state::AppState;
use crate::view::skipped_failures::skipped_failures;
use crate::view::topology::failure_drawing;
use crate::view::traffic::{failure_settings, scenario_picker};
use crate::view::widgets::{button, row_name};

/// The most failures that are named beside the table. The settings list every one.
const MAX_NAMED_FAILURES: usize = 6;

/// Builds the page on which the user fails parts of the design and sees what follows.
pub fn page(state: AppState, answer: LatestAnswer) -> QuestionPage {
    let report = Memo::new(move |_| match &*answer.get()? {
        WhatIfAnswer::Break(report) => Some(report.clone()),
        _ => None,
    });
    let scenario = Memo::new(move |_| state.project.read().scenario());
    let same_rows = SameRows::new();

    let results = view! {
        {skipped_failures(state)}
        <section class="panel lead failure-impact" aria-label="Before and after">
            {move || report.read().as_ref().map(|report| verdict(state, report))}
            {failure_drawing(state)}
            {move || report.read().as_ref().map(|report| before_and_after(report, same_rows))}
        </section>
    };
    let settings = view! {
        {settings_heading("Scenario", "It is saved with the design, and in its link.")}
        {scenario_picker(state)}
        {failure_settings(state, scenario)}
        {traffic_settings(state)}
    };

    QuestionPage {
        results: results.into_any(),
        settings: settings.into_any(),
    }
}

/// Sums up the effect of the failures in a sentence, beside a button that repairs them.
fn verdict(state: AppState, report: &FailureReport) -> AnyView {
    if report.failures.is_empty() {
        return view! { <header class="verdict-line"><h2>"Nothing has failed yet"</h2></header> }
            .into_any();
    }

    let repair_all = move || {
        let project = state.project.get();
        let edit = edit_current_scenario(&project, |scenario| scenario.failures.clear());
        state.edit(&edit);
    };

    view! {
        <header class="verdict-line">
            <h2 role="status" class:halts=report.after.halts>{report.after.sentence.clone()}</h2>
            {button("Repair all", repair_all)}
        </header>
    }
    .into_any()
}

/// Draws the table of metrics without and with the failures, and names what has failed.
fn before_and_after(report: &FailureReport, same_rows: SameRows) -> AnyView {
    let mut rows = Vec::new();
    let mut same_count = 0;
    for (before, after) in report.before.iter().zip(&report.after.readings) {
        // Until something fails, the table shows what is at stake.
        let is_same = !report.failures.is_empty() && after.is_near(before);
        let cells = vec![
            row_name(&before.label),
            metric_cell(Some(before), None),
            metric_cell(Some(after), Some(before)),
        ];

        same_count += usize::from(is_same);
        rows.push(same_rows.row(Some(before.key.clone()), is_same, cells));
    }

    let failure_items = failure_titles(report)
        .into_iter()
        .map(|title| view! { <li>{title}</li> });
    let notes = [report.limits.as_slice(), report.notes.as_slice()].concat();

    view! {
        <div class="before-and-after">
            <table>
                {table_header(&["Modelled"], &["Before", "After"])}
                <tbody>{rows}</tbody>
            </table>
            <p class="same-rows">{same_rows.button(same_count)}</p>
            <h3 hidden=report.failures.is_empty()>"Down or slow"</h3>
            <ul class="criteria">{failure_items.collect_view()}</ul>
            {note_list(&notes)}
        </div>
    }
    .into_any()
}

/// Names the first few failures, and counts the others.
fn failure_titles(report: &FailureReport) -> Vec<String> {
    let named = report.failures.iter().take(MAX_NAMED_FAILURES);
    let mut titles: Vec<String> = named.map(|failure| failure.title.clone()).collect();

    let unnamed_count = report.failures.len() - titles.len();
    if unnamed_count > 0 {
        titles.push(format!("{unnamed_count} more"));
    }
    titles
}
