//! Works out what an inference service asks of storage, from its requests.

use super::service::{RequestIo, Roofline, request_rate};
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::units::{ByteRate, Bytes, Iops, format_percent, format_significant};
use crate::catalog::GpuChip;
use crate::design::Workload;

/// What a service's KV-cache offload and vector searches ask of storage, with no headroom. It comes
/// on top of any rates that the workload gives for each GPU.
#[derive(Clone, Debug, Default)]
pub struct ServiceDemand {
    /// The requests a second that storage is sized for. It is zero for training, and where neither
    /// the load nor the number of GPUs is known.
    pub requests_per_second: f64,
    /// Whether the service uses storage at a rate that is not known, and so counts as zero.
    pub is_unknown: bool,
    pub read_rate: ByteRate,
    pub write_rate: ByteRate,
    pub iops: Iops,
    /// The KV caches that are on storage at any time.
    pub kept_cache: Bytes,
    /// What a request that goes to storage reads there before it can start.
    pub first_read: Option<Bytes>,
    /// The report on these figures, if the service uses storage.
    pub section: Option<ReportSection>,
}

/// Works out the demand of a workload's service on `gpus` GPUs of a chip.
pub(super) fn service_demand(
    workload: &Workload,
    gpus: Option<u32>,
    chip: Option<&'static GpuChip>,
) -> ServiceDemand {
    if workload.is_training() {
        return ServiceDemand::default();
    }

    let roofline = Roofline::new(workload, chip);
    let io = RequestIo::new(workload, &roofline);
    let known_rate = request_rate(workload, &roofline, gpus);
    let rate = known_rate.unwrap_or(0.0);
    let write_rate = ByteRate(io.cache_written.0 * rate);

    let mut demand = ServiceDemand {
        requests_per_second: rate,
        read_rate: ByteRate(io.bytes_read().0 * rate),
        write_rate,
        iops: Iops(io.lookup_reads * rate),
        kept_cache: write_rate * workload.serving.cache_seconds.unwrap_or_default(),
        ..ServiceDemand::default()
    };

    // A service that reads nothing from storage writes nothing either, and gets no report.
    if io.bytes_read() == Bytes(0.0) {
        return demand;
    }

    let mut section = ReportSection::new("The service");
    add_request_row(&mut section, workload, &roofline, known_rate);
    if io.cache_read > Bytes(0.0) {
        add_cache_rows(&mut section, workload, &roofline, io);
        add_kept_row(&mut section, workload, &demand);
    }
    if io.lookup_reads > 0.0 {
        add_lookup_row(&mut section, workload, io);
    }

    demand.is_unknown = known_rate.is_none();
    demand.first_read = Some(io.reused_cache + io.lookup_bytes());
    demand.section = Some(section);
    demand
}

/// Reports the requests a second that storage is sized for, and where that number comes from.
fn add_request_row(
    section: &mut ReportSection,
    workload: &Workload,
    roofline: &Roofline,
    rate: Option<f64>,
) {
    let is_stated = workload.serving.requests_per_second.is_some();
    let step = match rate {
        None => "This needs the requests per second, or the number of GPUs".to_owned(),
        Some(rate) if is_stated => format!("The workload specifies *{}*", format_significant(rate)),
        Some(rate) => format!(
            "The workload specifies no load. Storage is sized for an upper bound: on ideal links, \
             these {} GPUs would answer *{}* all day",
            roofline.chip.name,
            format_significant(rate)
        ),
    };

    let label = if is_stated {
        "Requests per second"
    } else {
        "Requests per second, at most"
    };

    section
        .add_row("requests_per_second", label, rate.map(Quantity::Number))
        .mark_estimate_if(!is_stated)
        .add_step(step);
}

/// Reports the KV cache that one request reads from shared storage, and what it writes there.
fn add_cache_rows(
    section: &mut ReportSection,
    workload: &Workload,
    roofline: &Roofline,
    io: RequestIo,
) {
    section
        .add_row(
            "kv_read_bytes_per_request",
            "KV cache read per request",
            io.cache_read,
        )
        .mark_estimate_if(true)
        .add_step(format!(
            "{} reused tokens × {} = *{}*",
            format_significant(io.reused_cache / roofline.kv_bytes_per_token()),
            roofline.kv_bytes_per_token(),
            io.reused_cache
        ))
        .add_step(format!(
            "{} of that is not in the servers' memory or drives: *{}*",
            format_percent(io.cache_read / io.reused_cache),
            io.cache_read
        ));

    section
        .add_row(
            "kv_written_bytes_per_request",
            "KV cache written per request",
            io.cache_written,
        )
        .mark_estimate_if(true)
        .add_step("Storage is assumed to take only caches that are being reused")
        .add_step(format!(
            "{} ÷ {} reads of each, and at most what the request computes: *{}*",
            io.cache_read,
            format_significant(workload.constant("kv_reads_per_write")),
            io.cache_written
        ));
}

/// Reports the KV cache that is on storage at any time.
fn add_kept_row(section: &mut ReportSection, workload: &Workload, demand: &ServiceDemand) {
    section
        .add_row("kv_kept_bytes", "KV cache retention", demand.kept_cache)
        .mark_estimate_if(true)
        .add_step(format!(
            "{} of writes × {} = *{}*",
            demand.write_rate,
            workload.serving.cache_seconds.unwrap_or_default(),
            demand.kept_cache
        ));
}

/// Reports the small reads that one request's vector searches send to storage.
fn add_lookup_row(section: &mut ReportSection, workload: &Workload, io: RequestIo) {
    let reads = Quantity::Number(io.lookup_reads);
    let step = format!(
        "{} searches × {} reads × {} that miss the caches = *{reads}*",
        format_significant(workload.serving.lookups_per_request.unwrap_or(0.0)),
        format_significant(workload.constant("rag_reads_per_lookup")),
        format_percent(workload.miss_ratio())
    );

    section
        .add_row("lookup_reads_per_request", "Small reads per request", reads)
        .mark_estimate_if(true)
        .add_step(step);
}
