//! Bus bandwidth against message size, as a chart and as the table that nccl-tests prints.

use closplan_core::base::units::{ByteRate, format_thousands};
use closplan_core::design::Project;
use closplan_core::job::{BusBandwidthRow, BusBandwidthTable, describe_collective_accuracy};
use closplan_core::presentation::charts::Chart;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::chart::chart;
use crate::view::widgets::keyed;

/// Draws the tables, one collective at a time, and keeps them up to date while the view is open.
pub fn bus_bandwidth_panel(state: AppState) -> AnyView {
    let run = state.results.bus_bandwidth;

    // The tables take longer than the figures above them, so they wait until those are in.
    let is_job_fresh = Memo::new(move |_| state.results.is_fresh(WorkerJob::Reliability));
    Effect::new(move || {
        if is_job_fresh.get() {
            let project = Project::clone(&state.results.wiring_inputs.get());
            run.run(project, WorkerJob::BusBandwidth);
        }
    });
    on_cleanup(move || untrack(|| run.cancel()));

    // A design with no GPUs to time has no tables, and the job's error says why.
    let tables = Memo::new(move |_| run.last.get().and_then(Result::ok).unwrap_or_default());
    let shown_index = RwSignal::new(0);
    let shown_table = Memo::new(move |_| tables.read().get(shown_index.get()).cloned());

    let titles = move || {
        let tables = tables.read();
        let titles = tables.iter().map(|table| table.title.clone());
        titles.enumerate().collect()
    };
    let choices = keyed(titles, Clone::clone, move |choice| {
        let (index, title) = choice.get_untracked();
        collective_button(index, title, shown_index)
    });

    // While the whole view is dimmed, this panel must not be dimmed twice.
    let is_outdated = move || {
        state.results.is_fresh(WorkerJob::Performance)
            && !(is_job_fresh.get() && run.is_current.get())
    };

    view! {
        <section
            class="panel bus-bandwidth"
            class:outdated=is_outdated
            aria-label="Bus bandwidth"
            hidden=move || tables.read().is_empty()
        >
            <header>
                <h2>"Bus bandwidth"</h2>
                <div class="topics" role="group" aria-label="Collective">{choices}</div>
            </header>
            {move || shown_table.read().as_ref().map(chart_and_table)}
        </section>
    }
    .into_any()
}

/// Draws the button that shows the table at `index`.
fn collective_button(index: usize, title: String, shown_index: RwSignal<usize>) -> AnyView {
    view! {
        <button
            type="button"
            aria-pressed=move || (shown_index.get() == index).to_string()
            on:click=move |_| shown_index.set(index)
        >
            {title}
        </button>
    }
    .into_any()
}

/// Draws one collective's chart and table, under a note on how accurate the model is.
fn chart_and_table(table: &BusBandwidthTable) -> AnyView {
    let scope = format!("Over {} GPUs. ", format_thousands(table.gpus));
    let rows = table.rows.iter().map(table_row).collect_view();

    view! {
        <p class="hint">
            <span class="grade">"modelled"</span> " " {scope} {describe_collective_accuracy()}
        </p>
        {chart("Bus bandwidth against message size", Chart::bus_bandwidth(table))}
        <div class="sizes" role="group" aria-label="In nccl-tests format" tabindex="0">
            <table>
                <thead>
                    <tr>
                        <th scope="col" class="number">"size" <small>"B"</small></th>
                        <th scope="col" class="number">"time" <small>"µs"</small></th>
                        <th scope="col" class="number">"algbw" <small>"GB/s"</small></th>
                        <th scope="col" class="number">"busbw" <small>"GB/s"</small></th>
                        <th scope="col">"algorithm"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// Draws a row in nccl-tests' units, so that the two can be read side by side.
fn table_row(row: &BusBandwidthRow) -> AnyView {
    let gigabytes = |rate: ByteRate| format!("{:.2}", rate.0 / 1e9);

    view! {
        <tr>
            <th scope="row" class="number">{format!("{:.0}", row.bytes.0)}</th>
            <td class="number">{format!("{:.1}", row.seconds.0 * 1e6)}</td>
            <td class="number">{gigabytes(row.algorithm_rate)}</td>
            <td class="number">{gigabytes(row.bus_rate)}</td>
            <td>{row.algorithm.title()}</td>
        </tr>
    }
    .into_any()
}
