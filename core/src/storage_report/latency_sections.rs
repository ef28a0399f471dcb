//! The report's two sections on latency: the budget with no load, and the percentiles under load.

use super::latency::{Percentile, ReadLatencyModel, latency_or_saturated};
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::text::format_count;
use crate::base::units::{ByteRate, Bytes, Seconds, format_percent, format_thousands};
use crate::catalog::Catalog;
use crate::catalog::propagation::SIGNAL_METRES_PER_SECOND;

const NANOSECONDS_PER_METRE: f64 = 1e9 / SIGNAL_METRES_PER_SECOND;

/// Lists the parts of an unloaded read's latency, and the totals of a read and a write.
pub(super) fn budget_section(model: &ReadLatencyModel) -> ReportSection {
    let transport = &model.context.sizing.transport;
    let mut section = ReportSection::new("Latency budget, with no load");
    add_network_rows(&mut section, model);

    let protocol_time = model.protocol_time(transport);
    let row = section
        .add_row("protocol_seconds", "Protocol", protocol_time)
        .mark_estimate_if(true)
        .add_steps(transport.latency.note.clone());
    if model.protocol_share < 1.0 {
        let estimate = transport.latency.value;
        row.add_step(format!("Cut from {estimate}, to fit in the measured time"));
    }

    section
        .add_row("media_seconds", "Media", model.media_time)
        .mark_estimate_if(true)
        .add_step(&model.media_basis);

    let read_time = model.unloaded_latency(transport);
    section
        .add_row("idle_read_seconds", "Total read latency", read_time)
        .mark_estimate_if(true)
        .add_step("The sum of the parts above");

    let drive_time = Catalog::default()
        .storage_defaults()
        .drive_write_seconds
        .value;
    let write_time = model.network_time(transport) + protocol_time + drive_time;
    section
        .add_row("idle_write_seconds", "Total write latency", write_time)
        .mark_estimate_if(true)
        .add_step(format!(
            "The sum of the same parts, with {drive_time} for the media, and before any copy to \
             another node"
        ));
    section
}

/// Lists the percentiles of read latency under the workload, and the time of the job's first read.
pub(super) fn percentile_section(model: &ReadLatencyModel) -> ReportSection {
    let workload = &model.context.project.workload;
    let mut section = ReportSection::new("Latency under the workload");

    for percentile in [
        Percentile::P50,
        Percentile::p95(workload),
        Percentile::p99(workload),
    ] {
        add_percentile_row(&mut section, model, &percentile);
    }
    add_first_read_row(&mut section, model);
    section
}

/// Adds the time spent in switches, in serialization and in cables.
fn add_network_rows(section: &mut ReportSection, model: &ReadLatencyModel) {
    let route = &model.longest_path;

    let switches = format_count(route.switch_hops, "switch", "switches");
    let one_way = route.switch_latency;
    section
        .add_row("switch_seconds", "Switch hops", one_way * 2)
        .mark_estimate_if(route.is_estimate)
        .add_step(format!(
            "The farthest server is {switches} away, which take {one_way} each way"
        ));

    let io_bytes = model.context.project.workload.io_bytes;
    let serialization = model.serialization_time(&model.context.sizing.transport, io_bytes);
    let speed = route.slowest_speed.port_speed_label();
    section
        .add_row("serialization_seconds", "Serialization", serialization)
        .add_step(format!(
            "{io_bytes} on the slowest link, of {speed}. Switches cut through"
        ));

    let length = route.cable_length;
    section
        .add_row("cable_seconds", "Cable", model.cable_time())
        .add_step(format!(
            "{length} each way, at {NANOSECONDS_PER_METRE:.2} ns per metre"
        ));
}

/// Adds one percentile, with the wait in each loaded queue as its working.
fn add_percentile_row(
    section: &mut ReportSection,
    model: &ReadLatencyModel,
    percentile: &Percentile,
) {
    let transport = &model.context.sizing.transport;
    let key = format!("{}_seconds", percentile.name);
    let label = format!("Read, {}", percentile.name);
    let estimate = model.latency_at_quantile(percentile.quantile);
    let suffix = match percentile.target {
        Some(target) => format!(", target {target}"),
        None => String::new(),
    };

    let row = section
        .add_row(&key, &label, latency_or_saturated(estimate))
        .set_suffix(suffix)
        .mark_estimate_if(true)
        .add_step(format!(
            "{} with no load",
            model.unloaded_latency(transport)
        ));

    let queues = model.queues(transport, model.node_load);
    for queue in queues.iter().filter(|queue| queue.load > 0.0) {
        let place = queue.place.name();
        let load = format_percent(queue.load);
        row.add_step(match queue.wait(percentile.quantile) {
            Some(wait) => format!("+ *{wait}* of queueing at the {place}, which are {load} busy"),
            None => format!("The {place} are *{load}* busy, so their queue only grows"),
        });
    }
    row.add_step(
        "Bursts of writes, rebuilds and the drives' own pauses add to the tail, and are left out",
    );
}

/// Adds the time to a training job's first batch, or the wait before an inference's first token.
fn add_first_read_row(section: &mut ReportSection, model: &ReadLatencyModel) {
    let context = model.context;
    let workload = &context.project.workload;
    let (key, label) = if workload.is_training() {
        ("first_batch_seconds", "Time to the first batch")
    } else {
        ("first_token_seconds", "Wait before the first token")
    };
    let service_read = context.sizing.demand.service.first_read;
    let Some(batch) = workload.batch_bytes.or(service_read) else {
        section
            .add_row(key, label, Quantity::Unknown)
            .add_step("This needs the size of a GPU's first read");
        return;
    };

    let FirstRead {
        read_latency,
        bytes,
        rate,
        basis,
    } = if workload.is_training() {
        first_training_read(model, batch)
    } else {
        first_inference_read(model, batch)
    };

    let transfer_time = Seconds(bytes.0 / rate.0);
    let mut total_time = None;
    let mut steps = vec![basis];
    if let Some(read_latency) = read_latency
        && transfer_time.0.is_finite()
    {
        let reads = format_count(workload.dependent_reads, "read", "reads");
        total_time = Some(read_latency * workload.dependent_reads + transfer_time);
        steps.push(format!("{bytes} at {rate} takes *{transfer_time}*"));
        steps.push(format!("+ {reads} in turn, of {read_latency} each"));
    } else {
        steps.push("Storage is saturated, so it has no bound".to_owned());
    }
    section
        .add_row(key, label, total_time)
        .mark_estimate_if(true)
        .add_steps(steps);
}

/// What a job reads before it can start.
struct FirstRead {
    /// The latency of one request, or `None` if a queue is full.
    read_latency: Option<Seconds>,
    bytes: Bytes,
    rate: ByteRate,
    /// The assumption behind these figures, for the working.
    basis: String,
}

/// Models every GPU reading a batch at once, from storage that is otherwise idle.
fn first_training_read(model: &ReadLatencyModel, batch: Bytes) -> FirstRead {
    let sizing = model.context.sizing;
    let gpu_count = sizing.demand.gpus.unwrap_or(1);

    FirstRead {
        read_latency: Some(model.unloaded_latency(&sizing.transport)),
        bytes: batch * gpu_count,
        rate: model.path.read_throughput(),
        basis: format!(
            "{} GPUs each read {batch} at once, with cold caches",
            format_thousands(gpu_count)
        ),
    }
}

/// Models one server reading for one request, in competition with the steady load.
fn first_inference_read(model: &ReadLatencyModel, batch: Bytes) -> FirstRead {
    let p95 = Percentile::p95(&model.context.project.workload);
    let server_count = model.context.job_server_count();
    let idle_rate = model.path.single_server_read_throughput(server_count);
    let free_share = (1.0 - model.link_load.max(model.node_load)).max(0.0);

    FirstRead {
        read_latency: model.latency_at_quantile(p95.quantile),
        bytes: batch,
        rate: idle_rate * free_share,
        basis: format!(
            "One request reads {batch}, in what the other requests leave. Prefill comes on top"
        ),
    }
}
