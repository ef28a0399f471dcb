//! The panel that sets demand against supply at each stage, from the servers to the drives.

use closplan_core::base::units::format_percent;
use closplan_core::storage_report::StoragePathStage;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::explanation::{estimate, steps};
use crate::view::widgets::{button, keyed, meter};

/// The indices of the two directions in a stage's arrays.
const READS: usize = 0;
const WRITES: usize = 1;

/// A higher load is marked as too much. The margin over 1 allows for rounding errors.
const OVERLOAD_THRESHOLD: f64 = 1.000_001;
/// A lower load is too small to be worth a percentage.
const MIN_SHOWN_LOAD: f64 = 0.000_05;

/// Draws the stages of the storage path, under the sentences that name the narrowest.
pub fn data_path_panel(state: AppState) -> AnyView {
    let report = state.results.storage;
    let has_no_path = move || report.read().path.is_empty();

    let verdict = move || {
        let lines = report.read().narrowest.clone();
        lines
            .into_iter()
            .map(|line| view! { <li>{line}</li> })
            .collect_view()
    };
    let stages = keyed(
        move || report.read().path.clone(),
        |stage| (stage.part as u8, stage.label.clone()),
        move |stage| stage_row(state, stage),
    );

    view! {
        <section class="panel path" aria-label="Path">
            <h2>"From the servers to the drives"</h2>
            <ul class="verdict">{verdict}</ul>
            <div class="heads" hidden=has_no_path aria-hidden="true">
                <span>"Stage"</span>
                <span>"Reads: bandwidth and utilisation"</span>
                <span>"Writes"</span>
            </div>
            {stages}
        </section>
    }
    .into_any()
}

/// Draws one stage, which opens to show its working.
fn stage_row(state: AppState, stage: Memo<StoragePathStage>) -> AnyView {
    let StoragePathStage { part, label, .. } = stage.get_untracked();

    view! {
        <details class="why" data-stage=part.title()>
            <summary>
                <span class="name">
                    {part.title()} " " {move || estimate(stage.read().is_estimate)}
                    <small>{label}</small>
                </span>
                {direction_cell(stage, READS, "Reads")}
                {direction_cell(stage, WRITES, "Writes")}
            </summary>
            {move || steps(&stage.read().working)}
            {button("Show in the design", move || state.reveal(Some(stage.get().subject)))}
        </details>
    }
    .into_any()
}

/// Shows what a stage can supply in one direction, and the share of that which is needed.
fn direction_cell(stage: Memo<StoragePathStage>, direction: usize, name: &'static str) -> AnyView {
    let load = move || stage.read().load[direction].unwrap_or(0.0);
    let is_narrowest = move || stage.read().is_narrowest[direction];
    let is_overloaded = move || load() > OVERLOAD_THRESHOLD;

    let supply = move || match stage.read().supply[direction] {
        Some(rate) => rate.to_string(),
        None => "–".to_owned(),
    };
    let percentage = move || (load() >= MIN_SHOWN_LOAD).then(|| format_percent(load()));

    view! {
        <span class="way" class:binding=is_narrowest class:over=is_overloaded>
            <span class="unseen">{name}</span>
            <span class="value">{supply}</span>
            <small>
                {move || is_narrowest().then_some("bottleneck ")}
                {percentage}
            </small>
            {meter(load)}
        </span>
    }
    .into_any()
}
