//! The page that draws several failures at random, many times, and shows the spread of the effects.

use closplan_core::base::text::format_count;
use closplan_core::base::units::format_percent;
use closplan_core::presentation::charts::plots::{default_sample_metric, sample_plot};
use closplan_core::what_if::{FailureSamples, Metric, MetricDistribution};
use closplan_editor::forms::FormTopic;
use closplan_editor::what_if::WhatIfAnswer;
use closplan_editor::what_if::edits::show_failures;
use leptos::prelude::*;

use super::controls::{metric_select, note_list, settings_heading, traffic_settings};
use super::page::{LatestAnswer, QuestionPage, current_answer};
use super::plot::clickable_plot;
use super::same_rows::SameRows;
use super::tables::{metric_cell, table_header};
use crate::state::AppState;
use crate::view::form::form;
use crate::view::widgets::row_name;

/// Builds the page that plots random draws of failures.
pub fn page(state: AppState, answer: LatestAnswer) -> QuestionPage {
    let chosen_key = RwSignal::new(None);
    let same_rows = SameRows::new();
    let on_click = move |draw_index| show_draw(state, answer, draw_index);
    let results = move || match &*answer.get()? {
        WhatIfAnswer::Sample(samples) => {
            Some(samples_panel(samples, chosen_key, same_rows, on_click))
        }
        _ => None,
    };

    let subtitle = "Each trial starts from the design with nothing failed.";
    let settings = view! {
        {settings_heading("Random failures", subtitle)}
        {form(state, FormTopic::Sampling)}
        {traffic_settings(state)}
    };

    QuestionPage {
        results: results.into_any(),
        settings: settings.into_any(),
    }
}

/// Opens the failures of one draw on the page "What if this fails?".
fn show_draw(state: AppState, answer: LatestAnswer, draw_index: usize) {
    let answer = current_answer(state, answer);
    let Some(WhatIfAnswer::Sample(samples)) = answer.as_deref() else {
        return;
    };

    let name = format!("Trial {}", draw_index + 1);
    let failures = &samples.samples[draw_index].failures;
    state.edit_failures(&show_failures(&state.project.get(), &name, failures));
}

/// Says how often a job halts, and plots one metric of every draw. `on_click` gets a draw's index.
fn samples_panel(
    samples: &FailureSamples,
    chosen_key: RwSignal<Option<String>>,
    same_rows: SameRows,
    on_click: impl Fn(usize) + Copy + 'static,
) -> AnyView {
    // The user's choice holds only while the answer has that metric.
    let metrics: Vec<&Metric> = samples.before.iter().collect();
    let shown_key = match chosen_key.get() {
        Some(key) if metrics.iter().any(|metric| metric.key == key) => key,
        _ => default_sample_metric(samples),
    };
    let plot = sample_plot(samples, &shown_key).map(|plot| clickable_plot(plot, None, on_click));

    let draws = format_count(samples.samples.len() as u32, "trial", "trials");
    let verdict = match samples.halting_share() {
        0.0 => format!("No job halts in {draws}."),
        share => format!("A job halts in {} of {draws}.", format_percent(share)),
    };

    view! {
        <section class="panel lead" aria-label="Random failures">
            <header class="verdict-line">
                <h2 role="status">{verdict}</h2>
                {metric_select(&metrics, &shown_key, chosen_key)}
            </header>
            {plot}
            <p class="hint">
                "Each point is a trial, and a cross is a trial with no result. Click one to see \
                 it before and after."
            </p>
            {quantile_table(samples, same_rows)}
            {note_list(&samples.notes)}
        </section>
    }
    .into_any()
}

/// Draws each metric with nothing failed, and at the reported quantiles of the draws. A metric
/// that is the same at all of them is left to `same_rows`.
fn quantile_table(samples: &FailureSamples, same_rows: SameRows) -> AnyView {
    let quantiles = MetricDistribution::REPORTED_QUANTILES;
    let mut number_columns = vec!["Nothing failed"];
    number_columns.extend(quantiles.map(|(_, name, _)| name));

    let mut rows = Vec::new();
    let mut same_count = 0;
    for (metric_index, before) in samples.before.iter().enumerate() {
        let distribution = samples.distribution(metric_index);

        let mut cells = vec![row_name(&before.label), metric_cell(Some(before), None)];
        let mut is_same = true;
        for (_, _, share) in quantiles {
            let metric = distribution.quantile(share);
            is_same &= metric.is_none_or(|metric| metric.is_near(before));
            cells.push(metric_cell(metric, Some(before)));
        }

        same_count += usize::from(is_same);
        rows.push(same_rows.row(Some(before.key.clone()), is_same, cells));
    }

    view! {
        <table>
            {table_header(&["Modelled"], &number_columns)}
            <tbody>{rows}</tbody>
        </table>
        <p class="same-rows">{same_rows.button(same_count)}</p>
    }
    .into_any()
}
