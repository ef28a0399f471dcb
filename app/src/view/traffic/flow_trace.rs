//! The panel that follows one flow hop by hop.

use closplan_core::base::units::{format_percent, format_thousands};
use closplan_core::flow::{FlowTrace, ResourceReport, SimulationDetail};
use leptos::prelude::*;

use super::picker::Picker;

const NUMBER_COLUMNS: [&str; 4] = ["Share of the flow", "Capacity", "Flows", "Peak load"];

/// Draws a list of the traced flows, and the hops of the chosen one.
pub fn trace_panel(detail: Memo<SimulationDetail>) -> AnyView {
    let titles = Memo::new(move |_| {
        let detail = detail.read();
        detail
            .traces
            .iter()
            .map(|trace| trace.title.clone())
            .collect()
    });
    let picker = Picker::new("Flow", titles);

    let has_no_traces = move || detail.read().traces.is_empty();
    let hops = move || detail.read().traces.get(picker.index.get()).map(hop_table);

    view! {
        <section class="panel flow-detail" aria-label="Trace" hidden=has_no_traces>
            <header>
                <h2>"One flow, hop by hop"</h2>
                {picker.view}
            </header>
            {hops}
        </section>
    }
    .into_any()
}

/// Says what a flow sends and how long it takes, above a row for each hop.
fn hop_table(trace: &FlowTrace) -> AnyView {
    let mut summary = format!("It sends {} in {}.", trace.bytes, trace.seconds);
    if let Some(link) = &trace.paused_by {
        summary += &format!(
            " It is a victim flow: PFC pauses spread to it from {link}, a link that it does not \
             cross."
        );
    }

    let number_headers = NUMBER_COLUMNS.map(|name| view! { <th class="number">{name}</th> });

    view! {
        <p>{summary}</p>
        <div class="hops" tabindex="0">
            <table>
                <thead>
                    <tr>
                        <th>"Link or device"</th>
                        {number_headers}
                    </tr>
                </thead>
                <tbody>{trace.hops.iter().map(hop_row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// Draws one link or device that the flow crosses, marked if it sets the rate.
fn hop_row(hop: &ResourceReport) -> AnyView {
    let limit_badge = hop
        .is_limit
        .then(|| view! { " " <span class="grade">"bottleneck"</span> });

    // `format_percent` would give three digits, and a load is shown in whole percent.
    let rounded_peak_load = (hop.peak_load * 100.0).round() / 100.0;

    view! {
        <tr class:binding=hop.is_limit>
            <th scope="row">{hop.name.clone()} {limit_badge}</th>
            <td class="number">{format_percent(hop.share)}</td>
            <td class="number">{hop.capacity.to_string()}</td>
            <td class="number">{format_thousands(hop.flows)}</td>
            <td class="number">{format_percent(rounded_peak_load)}</td>
        </tr>
    }
    .into_any()
}
