//! Traffic between storage nodes: replication, a rebuild, and rebalancing. Only the network limits it.

use super::storage::{Islands, add_stripes, spread};
use super::{Context, Path, Plan, Transfer, keep_in_step};
use crate::Refusal;
use crate::catalog::Role;
use crate::document::{Traffic, TrafficKind};
use crate::error::ensure;
use crate::flow::network::{Host, Network};
use crate::provision::{Layer, Provided, Rebuild};
use crate::units::{Bytes, percent};

pub(super) fn plan(context: Context, traffic: &Traffic) -> Result<Plan, Refusal> {
    let (network, kind) = (context.network, traffic.kind);
    let members = |provided: &Provided| -> Vec<&Host> {
        network
            .hosts
            .iter()
            .filter(|host| host.group.id == provided.node.group && !ports(network, host).is_empty())
            .collect()
    };
    let groups = &context.provision.groups;
    let holder = groups.iter().find(|group| group.node.layer != Layer::Front && members(group).len() > 1);
    let Some(holder) = holder else {
        return Err(Refusal(format!(
            "Wire at least two storage nodes to a fabric to model this: {}.",
            kind.title()
        )));
    };
    let (node, stripe, mut holders) = (&holder.node, holder.node.stripe(holder.count), members(holder));
    let front = groups.iter().filter(|group| group.node.layer == Layer::Front && node.layer == Layer::Back);
    let front: Vec<&Host> = front.flat_map(members).collect();
    // A system with no protection of its own is taken to make one copy.
    let at_least_one = |bytes_per_byte: f64| if bytes_per_byte > 0.0 { bytes_per_byte } else { 1.0 };
    let (usual, per_byte, senders, receivers) = match kind {
        TrafficKind::Replication => {
            let senders = if front.is_empty() { holders.clone() } else { front };
            (
                Some(context.workload.checkpoint_bytes()),
                at_least_one(node.backend_bytes(&stripe)),
                senders,
                holders,
            )
        }
        TrafficKind::Rebuild => {
            let receivers = if front.is_empty() { holders.clone() } else { front };
            (node.rebuilt_bytes(), node.rebuild_reads(&stripe), holders, receivers)
        }
        _ => {
            let newest = holders.split_off(holders.len() - 1);
            (node.full_bytes(), 1.0, holders, newest)
        }
    };
    let bytes = traffic.bytes.or(usual);
    let bytes = bytes.ok_or_else(|| {
        Refusal(format!("{}: give it a size, since the nodes' capacity is not known.", kind.title()))
    })?;
    let mut plan = Plan::new(bytes);
    if traffic.bytes_per_second.is_none() {
        plan.note(unthrottled(kind, holder));
    }
    if kind == TrafficKind::Rebuild && stripe.parity == 0 {
        plan.note(format!(
            "{}: its nodes hold no protection for each other, so they would not rebuild a lost one. This is the time to copy one node's data.",
            network.design.title(node.group)
        ));
    }
    add_flows(network, [&senders, &receivers], bytes.scaled(per_byte), &mut plan);
    ensure!(
        !plan.transfers.is_empty(),
        "The storage nodes cannot reach each other, so this cannot run: {}.",
        kind.title()
    );
    Ok(plan)
}

/// The storage review times a throttled rebuild, so the two times differ until this one has the same limit.
fn unthrottled(kind: TrafficKind, holder: &Provided) -> String {
    match Rebuild::of(holder).filter(|_| kind == TrafficKind::Rebuild) {
        Some(rebuild) => format!(
            "This rebuild runs as fast as the network allows, which is its worst case for other traffic. Held to {} of the nodes, as the Storage view has it, a full {} takes {}. To model that, give it a rate limit of {}.",
            percent(holder.node.rebuild_share),
            rebuild.unit,
            rebuild.time(),
            rebuild.traffic()
        ),
        None => "Traffic between storage nodes runs as fast as the network allows. Give it a rate limit to throttle it.".to_owned(),
    }
}

/// A node's backend ports, or where it has none wired, those that serve its clients.
fn ports(network: &Network, host: &Host) -> Vec<u32> {
    let has_backend = network.wired_ports(host, Role::StorageBackend).next().is_some();
    network.ports_of(host, if has_backend { Role::StorageBackend } else { Role::Storage }).collect()
}

fn add_flows(network: &Network, sides: [&[&Host]; 2], bytes: Bytes, plan: &mut Plan) {
    let [senders, receivers] = sides.map(|hosts| {
        let mut islands = Islands::new();
        hosts.iter().for_each(|host| spread(network, &ports(network, host), 1.0, &mut islands));
        islands
    });
    add_stripes((&senders, &receivers), None, plan, |from, to, bytes| {
        (network.port(from).host != network.port(to).host)
            .then(|| Transfer::new(Path::between(from, to), bytes))
    });
    let sum: f64 = plan.transfers.iter().map(|transfer| transfer.bytes).sum();
    plan.transfers.iter_mut().for_each(|transfer| transfer.bytes *= bytes.0 / sum);
    keep_in_step(&mut plan.transfers);
}
