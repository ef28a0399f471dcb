//! Tells a host's link that is a queue for several senders from one that just runs at line rate.

use super::network::FlowNetwork;
use super::resource::GraphNode;
use super::seed_run::SeedRun;
use super::solver::ResourceUse;
use super::timeline::load_of;

/// From this load on, a link or a NIC is full.
const FULL_LOAD: f64 = 0.975;

/// Finds, by resource, the full links into hosts that hold back more than one sender at a time.
///
/// A sender whose own port is full could go no faster, so it is not held back.
pub(super) fn queued_resources(
    network: &FlowNetwork,
    run: &SeedRun,
    rates: &[f64],
    time: f64,
) -> Vec<bool> {
    let resource_of = |usage: &ResourceUse| network.resource(usage.resource);
    let is_full =
        |usage: &ResourceUse| load_of(network, rates, usage.resource as usize) >= FULL_LOAD;
    let leads_to_host = |usage: &ResourceUse| {
        let ends = resource_of(usage).endpoints;
        ends.is_some_and(|ends| matches!(ends.to, GraphNode::Host(_)))
    };

    let mut first_senders = vec![None; rates.len()];
    let mut is_queued = vec![false; rates.len()];
    for flow in 0..run.routed.problem.flow_count() {
        let span = run.solved(network).span_of(flow);
        let uses = run.routed.problem.resource_uses(flow);
        let mut sending_ports = uses
            .iter()
            .filter(|usage| resource_of(usage).is_sending_port());
        if !(span.start..span.end).contains(&time) || sending_ports.any(is_full) {
            continue;
        }

        // A flow's first resource is its source link, but a merged flow has many.
        let sources = uses
            .iter()
            .filter(|usage| resource_of(usage).is_link_from_host());
        let has_several_senders = sources.count() > 1;

        for link in uses
            .iter()
            .filter(|usage| leads_to_host(usage) && is_full(usage))
        {
            let link = link.resource as usize;
            let sender = uses[0].resource;
            let first_sender = *first_senders[link].get_or_insert(sender);
            is_queued[link] |= has_several_senders || sender != first_sender;
        }
    }
    is_queued
}
