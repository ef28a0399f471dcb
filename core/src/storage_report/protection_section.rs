//! The report's section on a storage group's protection, and its cost in writes and in a rebuild.

use super::context::{StorageReportContext, format_node_count};
use super::path_stage::WRITE;
use super::rebuild::{RebuildEstimate, RebuildUnavailable};
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::text::format_count;
use crate::base::units::{format_percent, format_significant};
use crate::pipeline::storage_sizing::{StorageGroup, explain_too_few_nodes_for_stripe};

/// Describes a group's protection scheme, its backend traffic and its rebuild.
pub(super) fn protection_section(
    context: StorageReportContext,
    group: &StorageGroup,
) -> ReportSection {
    let mut section = ReportSection::new("Protection and rebuild");

    let is_appliance = group.node.storage.usable_bytes.is_some();
    if is_appliance {
        let scheme = Quantity::choice("internal", "Inside each appliance");
        section.add_row("protection", "Scheme", scheme).add_step(
            "It protects its own drives, so no parity or rebuild traffic crosses the network",
        );
        return section;
    }

    add_scheme_rows(&mut section, group);
    add_racks_row(&mut section, group);
    add_backend_ratio_row(&mut section, group);
    add_backend_traffic_row(&mut section, context, group);
    match RebuildEstimate::simulate(context, group) {
        Ok(rebuild) => add_rebuild_rows(&mut section, &rebuild),
        Err(unavailable) => add_missing_rebuild_row(&mut section, unavailable),
    }
    section
}

/// Adds the scheme, the failures that it tolerates and the space that it takes.
fn add_scheme_rows(section: &mut ReportSection, group: &StorageGroup) {
    let node = &group.node;
    let stripe = node.effective_protection(group.count);
    let width = stripe.stripe_width();

    let name = if stripe.parity == 0 {
        "None".to_owned()
    } else {
        format!("{}, {stripe}", node.scheme.name)
    };
    let tolerance =
        explain_too_few_nodes_for_stripe(group).unwrap_or_else(|| explain_tolerance(group));
    let row = section
        .add_row("protection", "Scheme", Quantity::Text(name))
        .add_step(tolerance);
    if let Some(limit) = &node.scheme.per_node {
        row.add_step(format!(
            "A stripe takes at most {} drives of each node, and leaves {} out to rebuild onto",
            limit.blocks.value,
            format_node_count(limit.excluded_nodes.value)
        ))
        .mark_estimate_if(limit.excluded_nodes.is_estimate());
    } else if stripe.data != node.protection.data {
        let drives = node.storage.drives.as_ref();
        row.add_step(
            "A stripe is no wider than the drives allow, with some left out to rebuild onto",
        )
        .mark_estimate_if(drives.is_some_and(|drives| drives.is_estimate()));
    }

    // A scheme that folds puts several blocks of a stripe on one node as the nodes dwindle.
    if node.scheme.folds {
        let fewest_nodes = width.div_ceil(stripe.parity.max(1));
        let label = "Minimum working nodes, with a rebuild between failures";
        section
            .add_row("least_healthy_nodes", label, Quantity::Nodes(fewest_nodes))
            .add_step(format!(
                "{width} blocks, at most {} to a node, if each failure is rebuilt before the next",
                stripe.parity
            ));
    }

    let raw_ratio = Quantity::Number(stripe.raw_to_data_ratio());
    let blocks = format_count(width, "block", "blocks");
    section
        .add_row("raw_bytes_per_byte", "Raw bytes per data byte", raw_ratio)
        .add_step(format!("{blocks} for {} of data", stripe.data));
}

/// Adds the racks that a group takes, if it is spread over them.
fn add_racks_row(section: &mut ReportSection, group: &StorageGroup) {
    if group.node.is_spread_over_racks
        && let Some(rack_count) = group.racks_when_spread()
        && let Some(domains_per_rack) = group.failure_domains_per_rack()
    {
        let domain_count = group.node.failure_domain_count(group.count);
        let racks = Quantity::Number(f64::from(rack_count));

        section
            .add_row(
                "fewest_racks",
                "Minimum racks to survive a rack failure",
                racks,
            )
            .add_step(format!(
                "Set the {} up as *{domain_count}* failure domains, each of which counts as one \
                 failure",
                format_node_count(group.count)
            ))
            .add_step(format!("A rack holds at most *{domains_per_rack}* of them"));
    }
}

/// Says what can fail at once with all the data still served, in a sentence with no full stop.
fn explain_tolerance(group: &StorageGroup) -> String {
    let parity = group.node.protection.parity;
    let tolerated_nodes = group.node.tolerated_failures(group.count);
    let drives = format_count(parity, "drive", "drives");
    let nodes = format_node_count(tolerated_nodes);

    if parity == 0 {
        "Any failure loses data".to_owned()
    } else if tolerated_nodes == 0 {
        format!(
            "All data is served with up to *{drives}* down at once, but not with a whole node down"
        )
    } else if tolerated_nodes < parity {
        format!("All data is served with up to {drives} or *{nodes}* down at once")
    } else {
        format!("No data is lost with up to *{nodes}* down at once")
    }
}

/// Adds how many bytes pass between the nodes for each byte that is written.
fn add_backend_ratio_row(section: &mut ReportSection, group: &StorageGroup) {
    let node = &group.node;
    let stripe = node.effective_protection(group.count);
    let ratio = Quantity::Number(node.backend_bytes_per_byte_written(&stripe));
    let row = section.add_row(
        "backend_bytes_per_byte",
        "Backend bytes per data byte",
        ratio,
    );

    if !node.storage.backend_traffic {
        let client_bytes = format_significant(node.client_bytes_per_byte_written());
        row.add_step(format!(
            "The servers send every block themselves: *{client_bytes}* bytes for each"
        ));
    } else if let Some(buffered) = &node.scheme.buffer_bytes {
        row.add_step(format!(
            "{} go to the write buffer, and then {} blocks for {}",
            format_significant(buffered.value),
            stripe.stripe_width(),
            stripe.data
        ));
        row.add_steps(buffered.note.clone())
            .mark_estimate_if(buffered.is_estimate());
    } else {
        row.add_step(format!(
            "The node that takes a write keeps one block, and sends on {} for every {} of data",
            stripe.stripe_width() - 1,
            stripe.data
        ));
    }
}

/// Adds the traffic between the nodes while the job writes at its peak.
fn add_backend_traffic_row(
    section: &mut ReportSection,
    context: StorageReportContext,
    group: &StorageGroup,
) {
    let node = &group.node;
    let backend_ratio =
        node.backend_bytes_per_byte_written(&node.effective_protection(group.count));
    let job_demand = context.sizing.demand.peak_write_rate;
    let share = context.sizing.traffic_shares(group)[WRITE];
    let group_demand = job_demand * share;

    // If the workload has no writes, the nodes' limit stands in for them.
    let node_limit = node.port_limited_rates()[WRITE]
        .as_ref()
        .map(|rate| rate.value * group.count);
    let (write_rate, basis) = if group_demand.0 > 0.0 {
        (Some(group_demand), "the workload's writes")
    } else {
        (node_limit, "all that the nodes can write")
    };

    let traffic = write_rate.map(|rate| rate * backend_ratio);
    let row = section.add_row(
        "backend_write_bytes_per_second",
        "Backend traffic during writes",
        traffic,
    );
    if share < 1.0 && group_demand.0 > 0.0 {
        let percent = format_percent(share);
        row.add_step(format!(
            "By its write rate, the group takes {percent} of the writes: \
             {job_demand} × {percent} = *{group_demand}*"
        ));
    }
    if let Some(rate) = write_rate {
        let ratio = format_significant(backend_ratio);
        row.add_step(format!("{ratio} × {rate}, which is {basis}"));
    }
    if backend_ratio > 0.0 {
        row.add_step(if node.has_shared_backend_ports {
            "It shares the ports that serve the GPUs"
        } else {
            "It has ports of its own"
        });
    }
}

/// Adds the rebuild's time and its traffic between the nodes.
fn add_rebuild_rows(section: &mut ReportSection, rebuild: &RebuildEstimate) {
    let RebuildEstimate { bytes, time, .. } = *rebuild;
    let unit = rebuild.failed_unit_name;
    let rate = rebuild.rate();

    let label = format!("Rebuild of a full {unit}");
    section
        .add_row("rebuild_seconds", &label, time)
        .mark_estimate_if(true)
        .add_steps(rebuild.limit_sentences.iter().cloned())
        .add_step(format!(
            "{bytes} ÷ {rate} = *{time}*. An emptier {unit} takes less"
        ));

    let reads = format_significant(rebuild.reads_per_rebuilt_byte);
    let bytes_read = bytes * rebuild.reads_per_rebuilt_byte;
    section
        .add_row(
            "backend_rebuild_bytes_per_second",
            "Backend traffic during a rebuild",
            rebuild.backend_rate(),
        )
        .mark_estimate_if(true)
        .add_step(format!(
            "Each byte is rebuilt from {reads} that other nodes send, at {rate}"
        ))
        .add_step(format!("That is *{bytes_read}* in total"));
}

/// Adds a row that says why the rebuild has no time.
fn add_missing_rebuild_row(section: &mut ReportSection, unavailable: RebuildUnavailable) {
    let (state, reason) = match unavailable {
        RebuildUnavailable::Impossible(reason) => ("Not possible", reason),
        RebuildUnavailable::Unknown(reason) => ("Not known", reason),
    };
    section
        .add_row("rebuild_seconds", "Rebuild time", Quantity::absent(state))
        .add_step(reason);
}
