//! The page "How does it change?", which plots a metric over a range of one variable.

use closplan_core::design::SweepVariable;
use closplan_core::presentation::charts::plots::{default_sweep_metric, sweep_metrics, sweep_plot};
use closplan_core::what_if::{Metric, SweepCurve, sweep_unit};
use closplan_editor::forms::FormTopic;
use closplan_editor::leads::sweep_sentence;
use closplan_editor::what_if::{WhatIfAnswer, WhatIfQuestion};
use leptos::prelude::*;

use super::controls::{metric_select, note_list, settings_heading, traffic_settings};
use super::page::{LatestAnswer, QuestionPage, current_answer};
use super::plot::clickable_plot;
use crate::long_job::JobStatus;
use crate::state::{AppState, Tab};
use crate::view::form::form;

/// Builds the page that plots a sweep.
pub fn page(state: AppState, answer: LatestAnswer) -> QuestionPage {
    // Another variable starts from its default metric again.
    let chosen_key = RwSignal::new(None);
    let variable = Memo::new(move |_| state.project.read().questions.sweep.variable);
    Effect::watch(
        move || variable.track(),
        move |(), _, _| chosen_key.set(None),
        false,
    );

    let on_click = move |point_index| open_point(state, answer, point_index);
    let results = move || match &*answer.get()? {
        WhatIfAnswer::Sweep(curve) => Some(sweep_panel(state, curve, chosen_key, on_click)),
        _ => None,
    };
    let settings = view! {
        {settings_heading("Sweep", "The design is resized and modelled at each value.")}
        {form(state, FormTopic::Sweep)}
        {traffic_settings(state)}
    };

    QuestionPage {
        results: results.into_any(),
        settings: settings.into_any(),
    }
}

/// Brings a point of the curve into the project, and goes to the view that shows its variable.
fn open_point(state: AppState, answer: LatestAnswer, point_index: usize) {
    let answer = current_answer(state, answer);
    let Some(WhatIfAnswer::Sweep(curve)) = answer.as_deref() else {
        return;
    };

    let edit = curve.edit_to_open_point(point_index, &state.project.get());
    if !state.edit(&edit) {
        return;
    }

    match curve.variable {
        SweepVariable::FailedLinks => state.question.set(WhatIfQuestion::Break),
        SweepVariable::QueuePairs | SweepVariable::LossRate => state.tab.set(Tab::Traffic),
        _ => state.tab.set(Tab::Design),
    }
}

/// Plots one metric of a sweep, above its cliffs and its values. `on_click` gets a point's index.
fn sweep_panel(
    state: AppState,
    curve: &SweepCurve,
    chosen_key: RwSignal<Option<String>>,
    on_click: impl Fn(usize) + Copy + 'static,
) -> AnyView {
    // The user's choice holds only while the curve has that metric.
    let metrics = sweep_metrics(curve);
    let shown_key = match chosen_key.get() {
        Some(key) if metrics.iter().any(|metric| metric.key == key) => key,
        _ => default_sweep_metric(curve),
    };
    let plot = sweep_plot(curve, &shown_key).map(|plot| clickable_plot(plot, None, on_click));
    let sentence = sweep_sentence(curve, &shown_key).unwrap_or(curve.variable.title().to_owned());

    view! {
        <section class="panel lead" aria-label="Sweep">
            <header class="verdict-line">
                <h2 role="status">{sentence}</h2>
                {metric_select(&metrics, &shown_key, chosen_key)}
            </header>
            {plot}
            <p class="hint">
                "Click a point to open it, as a new option or scenario. The diamond is the \
                 current design, and dashed lines mark step changes."
            </p>
            {cliff_list(state, curve)}
            {value_list(curve, &shown_key)}
            {note_list(&curve.notes)}
        </section>
    }
    .into_any()
}

/// Lists the cliffs, where the design changes in kind from one value to the next.
fn cliff_list(state: AppState, curve: &SweepCurve) -> AnyView {
    let mut items = Vec::new();
    for (position, change) in curve.cliffs() {
        items.push(view! { <li><b>{position} ": "</b> {change}</li> });
    }

    // A sweep that is unfinished or out of date may have missed a cliff.
    let job = state.results.what_if_study;
    let has_none = items.is_empty() && job.is_current.get() && job.status.get() == JobStatus::Done;

    view! {
        <h3>"Step changes"</h3>
        <ol class="cliffs" aria-label="Step changes">{items}</ol>
        {has_none.then(|| view! { <p class="hint">"There is no step change in this range."</p> })}
    }
    .into_any()
}

/// Lists the plotted metric's value at each point, as text.
fn value_list(curve: &SweepCurve, metric_key: &str) -> AnyView {
    let unit = sweep_unit(curve.variable);

    let mut rows = Vec::new();
    for point in &curve.points {
        let metric = Metric::find(&point.readings, metric_key);
        let value = metric.map(Metric::value_text);
        let remark = metric.map(|metric| metric.remark.clone());

        rows.push(view! {
            <div>
                <dt>{unit.format(point.value)}</dt>
                <dd>{value} " " <small>{remark}</small></dd>
            </div>
        });
    }

    view! {
        <details class="values">
            <summary>"Results by value"</summary>
            <dl class="figures">{rows}</dl>
        </details>
    }
    .into_any()
}
