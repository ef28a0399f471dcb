//! The close-up of one full switch port over its first milliseconds, under DCQCN.

use closplan_core::base::text::format_count;
use closplan_core::base::units::format_thousands;
use closplan_core::flow::{DcqcnInput, DcqcnSample, ResourceReport, Scenario, SimulationDetail};
use closplan_core::presentation::charts::{AxisUnit, Chart};
use closplan_core::what_if::MetricUnit;
use leptos::prelude::*;

use super::picker::Picker;
use crate::state::AppState;
use crate::view::chart::chart;
use crate::view::widgets::figures;

/// Draws a list of the ports that are both full and shared, and the close-up of the chosen one.
pub fn dcqcn_panel(
    state: AppState,
    detail: Memo<SimulationDetail>,
    scenario: Memo<Scenario>,
) -> AnyView {
    let port_names = Memo::new(move |_| detail.read().hot_ports.iter().map(port_name).collect());
    let picker = Picker::new("Port", port_names);
    let has_no_run = move || detail.read().traces.is_empty();

    let content = move || {
        let index = picker.index.get();
        let Some(port) = detail.read().hot_ports.get(index).and_then(|hop| hop.port) else {
            return hint(
                "No switch port is congested by several flows in this run. Add an incast to see \
                 one.",
            );
        };

        let summary = state.results.summary.read();
        match DcqcnInput::for_port(port, &summary.roce, &scenario.read()) {
            Some(input) => close_up(&input),
            None => hint("This detail models DCQCN, which runs only on lossless Ethernet."),
        }
    };

    view! {
        <section class="panel flow-detail" aria-label="Congested port" data-accent="compute" hidden=has_no_run>
            <header>
                <h2>"A congested port under DCQCN"</h2>
                {picker.view}
            </header>
            {content}
        </section>
    }
    .into_any()
}

/// Names a port for the list, with the number of flows that share it.
fn port_name(port: &ResourceReport) -> String {
    let flows = format_count(port.flows, "flow", "flows");
    format!("{} ({flows})", port.name)
}

fn hint(text: &'static str) -> AnyView {
    view! { <p class="hint">{text}</p> }.into_any()
}

/// Simulates the port, and shows its figures and its charts.
fn close_up(input: &DcqcnInput) -> AnyView {
    let result = input.simulate();

    let pause_threshold = match input.pause_threshold {
        Some(threshold) => threshold.to_string(),
        None => "Not published, so no pauses are modelled".to_owned(),
    };
    let marked_packets = format_thousands(result.marked_packets.round() as u64);
    let paused_time = format!("{} of {}", result.paused_time, input.duration);
    let rows = [
        (
            "Flows that start together",
            format_thousands(input.flow_count),
        ),
        ("Peak queue depth", result.peak_queue.to_string()),
        ("PFC pause threshold", pause_threshold),
        ("Packets marked", marked_packets),
        ("Time paused", paused_time),
    ];

    view! {
        {figures(rows.map(|(name, value)| (name.to_owned(), value)))}
        {charts(input, &result.samples)}
    }
    .into_any()
}

/// Charts the queue, the senders' rate, ECN marks and PFC pauses over time.
fn charts(input: &DcqcnInput, samples: &[DcqcnSample]) -> AnyView {
    let mut thresholds = vec![("All marked", input.ecn_marking.max.0)];
    if let Some(threshold) = input.pause_threshold {
        thresholds.push(("Pauses", threshold.0));
    }
    let queue_depths = time_series(samples, |sample| sample.queue_depth.0);
    let queue = Chart::over_time(queue_depths, AxisUnit::Bytes, &thresholds);

    let fair_share = input.capacity.0 / f64::from(input.flow_count);
    let rates = time_series(samples, |sample| sample.rate.0);
    let rate_unit = AxisUnit::Metric(MetricUnit::ByteRate);
    let rate = Chart::over_time(rates, rate_unit, &[("Fair share", fair_share)]);

    view! {
        <div class="charts pairs">
            {chart("Queue", queue)}
            {chart("Each sender's rate", rate)}
            {chart("Packets marked", share_chart(samples, |sample| sample.marked_share))}
            {chart("Time paused", share_chart(samples, |sample| sample.paused_share))}
        </div>
    }
    .into_any()
}

/// Charts one share of each sample, from 0 to 1, over time.
fn share_chart(samples: &[DcqcnSample], share: fn(&DcqcnSample) -> f64) -> Chart {
    let unit = AxisUnit::Metric(MetricUnit::Share);
    Chart::over_time(time_series(samples, share), unit, &[])
}

/// Pairs each sample's time, in seconds, with one of its values.
fn time_series(samples: &[DcqcnSample], value: fn(&DcqcnSample) -> f64) -> Vec<(f64, f64)> {
    samples
        .iter()
        .map(|sample| (sample.time.0, value(sample)))
        .collect()
}
