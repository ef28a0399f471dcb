//! What the protocol costs and needs, and whether the workload calls for RDMA.

use super::context::StorageReportContext;
use super::latency::{MissedLatencyTarget, ReadLatencyModel};
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::units::ByteRate;
use crate::catalog::Technology;
use crate::pipeline::storage_sizing::StorageTransport;

/// Whether the workload calls for RDMA, and why.
enum TransportAdvice {
    UseRdma(String),
    TcpSuffices(String),
}

/// Describes the protocol in use, and advises on RDMA or TCP.
pub(super) fn protocol_section(
    context: StorageReportContext,
    latency: Option<&ReadLatencyModel>,
) -> ReportSection {
    let transport = &context.sizing.transport;
    let mut section = ReportSection::new("Protocol");

    add_protocol_rows(&mut section, transport);
    add_server_rows(&mut section, transport);
    add_lossless_row(&mut section, transport);
    add_advice_row(&mut section, transport, advise(context, latency));
    section
}

/// Adds the protocol's name and the overhead of its headers.
fn add_protocol_rows(section: &mut ReportSection, transport: &StorageTransport) {
    let protocol = transport.protocol;

    let carrier = if protocol.tcp.is_some() {
        "TCP"
    } else {
        "RDMA"
    };
    let technology = transport.technology.label();
    section
        .add_row(
            "protocol",
            "In use",
            Quantity::choice(&protocol.id, &protocol.name),
        )
        .add_step(format!("It runs over {carrier}, on {technology}"));

    let overhead = Quantity::Share(1.0 - transport.payload_efficiency());
    let headers = match protocol.tcp {
        Some(tcp) => format!(
            "{} bytes of headers for {} of data, in jumbo frames",
            tcp.header_bytes, tcp.payload_bytes
        ),
        None => "The fabric's own headers, for 4,096 bytes of data".to_owned(),
    };
    section
        .add_row("protocol_overhead", "Overhead on the wire", overhead)
        .add_step(headers);
}

/// Adds whether data bypasses the server's memory, and the rate that one server can reach.
fn add_server_rows(section: &mut ReportSection, transport: &StorageTransport) {
    let (state, explanation) = if transport.has_gpudirect {
        (
            "On",
            "Data goes from the NIC straight to the GPU. \
             It needs NVIDIA GPUs, and software that asks for it",
        )
    } else if transport.protocol.gpudirect {
        ("Off", "Data is copied through the server's memory")
    } else {
        (
            "Not available",
            "This protocol copies data through the server's memory",
        )
    };
    let gpudirect = Quantity::flag(transport.has_gpudirect, state);
    section
        .add_row("gpudirect", "GPUDirect Storage", gpudirect)
        .add_step(explanation);

    let key = "host_bytes_per_second";
    let label = "Client limit per server";
    match &transport.host_rate_limit {
        Some(limit) => section
            .add_row(key, label, limit.value)
            .mark_estimate_if(limit.is_estimate())
            .add_steps(limit.note.clone()),
        None => section
            .add_row(key, label, Quantity::absent("Line rate"))
            .add_step("No CPU touches the data"),
    };
}

/// Adds whether the fabric must be lossless.
fn add_lossless_row(section: &mut ReportSection, transport: &StorageTransport) {
    let uses_rdma = transport.protocol.tcp.is_none();
    let (state, explanation) = match transport.technology {
        _ if !uses_rdma => ("Not needed", "TCP recovers from loss by itself"),
        Technology::InfiniBand => (
            "Built in",
            "InfiniBand links send only what the other end has room for",
        ),
        Technology::Ethernet => (
            "Needed",
            "RoCEv2 needs PFC and ECN, set alike on every switch and NIC",
        ),
    };

    let needs_lossless = Quantity::flag(uses_rdma, state);
    section
        .add_row("needs_lossless", "Lossless fabric", needs_lossless)
        .add_step(explanation);
}

/// Adds the advice, and the protocol by which the storage would follow it.
fn add_advice_row(
    section: &mut ReportSection,
    transport: &StorageTransport,
    advice: TransportAdvice,
) {
    let tcp_suffices = matches!(advice, TransportAdvice::TcpSuffices(_));
    let (choice, reason) = match advice {
        TransportAdvice::UseRdma(reason) => (Quantity::choice("rdma", "Use RDMA"), reason),
        TransportAdvice::TcpSuffices(reason) => {
            (Quantity::choice("tcp", "TCP meets the workload"), reason)
        }
    };

    let row = section
        .add_row("advice", "RDMA or TCP", choice)
        .add_step(reason);
    if tcp_suffices && transport.protocol.tcp.is_none() {
        row.add_step(
            "The design uses RDMA, which is faster and can be kept. TCP would avoid the need to \
             set up PFC and ECN",
        );
    }

    let carrier = if tcp_suffices { "TCP" } else { "RDMA" };
    row.add_step(match transport.over_tcp_or_rdma(tcp_suffices) {
        Some(advised) if advised.protocol == transport.protocol => {
            "The design already does so".to_owned()
        }
        Some(advised) => format!("This storage offers that as *{}*", advised.protocol.name),
        None => format!("This storage has no protocol over {carrier} on this fabric"),
    });
}

/// Advises TCP, unless RDMA costs nothing or the workload needs it.
fn advise(context: StorageReportContext, latency: Option<&ReadLatencyModel>) -> TransportAdvice {
    let transport = &context.sizing.transport;
    if transport.technology == Technology::InfiniBand {
        let reason = "InfiniBand is lossless by design, so RDMA needs no extra configuration";
        return TransportAdvice::UseRdma(reason.to_owned());
    }
    let Some(tcp) = transport.over_tcp_or_rdma(true) else {
        return TransportAdvice::UseRdma("The storage has no TCP protocol".to_owned());
    };

    let name = &tcp.protocol.name;
    let server_rate = peak_server_rate(context);
    let tcp_limit = tcp
        .host_rate_limit
        .as_ref()
        .map(|limit| limit.value)
        .unwrap_or_default();
    if server_rate > tcp_limit {
        return TransportAdvice::UseRdma(format!(
            "A server must move *{server_rate}*, and {name} manages an estimated {tcp_limit}"
        ));
    }

    if let Some(latency) = latency
        && let Some(missed) = target_missed_only_by_tcp(latency, &tcp)
    {
        let MissedLatencyTarget {
            percentile,
            target,
            estimate,
        } = missed;
        let estimate = match estimate {
            Some(estimate) => format!("an estimated *{estimate}*"),
            None => "without bound".to_owned(),
        };
        return TransportAdvice::UseRdma(format!(
            "By {name} the {percentile} is {estimate}, against a target of {target}"
        ));
    }

    let rate_clause = if server_rate.0 > 0.0 {
        format!("A server must move *{server_rate}*, within the estimated {tcp_limit} of {name}")
    } else {
        "The workload sets no rate".to_owned()
    };
    TransportAdvice::TcpSuffices(format!(
        "{rate_clause}, and no latency target depends on the choice. TCP needs no lossless fabric"
    ))
}

/// Returns the highest rate at which the workload asks one server to read or write.
fn peak_server_rate(context: StorageReportContext) -> ByteRate {
    let demand = &context.sizing.demand;
    let workload = &context.project.workload;
    let server_count = context.job_server_count();
    let writing_servers = match workload.checkpoint_writer_count() {
        Some(writers) => writers
            .div_ceil(context.gpus_per_server())
            .min(server_count),
        None => server_count,
    };

    let rates = [
        demand.read_rate / f64::from(server_count),
        demand.peak_write_rate / f64::from(writing_servers),
        workload.server_read_bytes_per_second.unwrap_or_default(),
        workload.server_write_bytes_per_second.unwrap_or_default(),
    ];
    ByteRate(rates.iter().map(|rate| rate.0).fold(0.0, f64::max))
}

/// Returns the latency target that TCP misses, unless RDMA would miss one too.
fn target_missed_only_by_tcp(
    latency: &ReadLatencyModel,
    tcp: &StorageTransport,
) -> Option<MissedLatencyTarget> {
    if let Some(rdma) = latency.context.sizing.transport.over_tcp_or_rdma(false)
        && latency
            .first_missed_target(&rdma, latency.node_load)
            .is_some()
    {
        return None;
    }
    latency.first_missed_target(tcp, latency.node_load)
}
