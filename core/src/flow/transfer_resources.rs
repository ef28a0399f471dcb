//! Lists the resources that one flow of a transfer uses: its links, and limits inside devices.

use super::network::FlowNetwork;
use super::resource::unit_use;
use super::routing::{FlowHeader, Router};
use super::solver::ResourceUse;
use super::storage_limits::StorageOperation;
use super::traffic::{BackendWork, StorageIo, Transfer, TransferPath, TransferPlan};
use crate::base::random::hash_words;

/// Routes one flow of a transfer, and puts the resources of its path into `uses`.
///
/// `uses` must be empty, because storage traffic scales every weight in it.
pub(super) fn add_path_resources(
    network: &FlowNetwork,
    router: &mut Router,
    plan: &TransferPlan,
    transfer: &Transfer,
    header: FlowHeader,
    uses: &mut Vec<ResourceUse>,
) {
    let mut tenant_limit = None;

    match transfer.path {
        TransferPath::Ports {
            from,
            to,
            via,
            label,
        } => {
            let route = PortRoute {
                from,
                to,
                via,
                label,
            };
            add_port_route(network, router, route, header, uses);

            if let Some(work) = plan.backend_work {
                add_backend_work(network, work, from, to, uses);
            }
            tenant_limit = network.port(from).rate_limit;
        }
        TransferPath::External {
            switch,
            port,
            is_inward,
        } => add_external_route(network, router, switch, port, is_inward, header, uses),
        TransferPath::Merged(index) => uses.extend(&plan.merged_flows[index as usize]),
        TransferPath::Local | TransferPath::Stranded => {}
    }

    if let Some(io) = transfer.storage_io {
        add_storage_io(network, io, uses);
    }

    // Software that cannot fill its own port leaves room on the links beyond it.
    if transfer.nic_efficiency < 1.0 {
        for usage in uses.iter_mut() {
            if network.resource(usage.resource).is_sending_port() {
                usage.weight /= transfer.nic_efficiency;
            }
        }
    }

    // These come last, so that the storage protocol's overhead does not apply to them.
    uses.extend(transfer.device_limit);
    uses.extend(tenant_limit.map(unit_use));
}

/// Routes the traffic between storage nodes that a transfer causes, and lists each of its resources
/// once.
pub(super) fn backend_resource_uses(
    network: &FlowNetwork,
    router: &mut Router,
    plan: &TransferPlan,
    transfer: &Transfer,
    header: FlowHeader,
) -> Vec<ResourceUse> {
    let mut uses = Vec::new();

    for backend_transfer in plan.backend_transfers_of(transfer) {
        let route = PortRoute {
            from: backend_transfer.from,
            to: backend_transfer.to,
            via: None,
            label: 0,
        };
        let backend_header = FlowHeader {
            bytes: header.bytes * backend_transfer.weight,
            ..header
        };

        let first_new = uses.len();
        add_port_route(network, router, route, backend_header, &mut uses);

        let load_per_byte = backend_transfer.weight * network.storage_protocol_overhead;
        scale_weights(&mut uses[first_new..], load_per_byte);
        uses.extend(backend_transfer.drive_use);
    }

    merge_repeated_resources(&mut uses);
    uses
}

/// A switch on the fabric that a transfer crosses, from which its flow control can be read.
/// It is `None` for a transfer that crosses no fabric.
pub(super) fn fabric_switch_of(
    network: &FlowNetwork,
    plan: &TransferPlan,
    transfer: &Transfer,
) -> Option<u32> {
    match transfer.path {
        TransferPath::Ports { from, .. } => Some(network.port(from).leaf),
        TransferPath::External { port, .. } => Some(network.port(port).leaf),
        TransferPath::Merged(index) => plan.merged_flows[index as usize]
            .iter()
            .find_map(|usage| network.resource(usage.resource).adjacent_switch()),
        TransferPath::Local | TransferPath::Stranded => None,
    }
}

/// A route between two host ports. The fields are those of [`TransferPath::Ports`].
struct PortRoute {
    from: u32,
    to: u32,
    via: Option<u32>,
    label: u32,
}

/// Adds the resources of both ports, and then the links between their leaves.
fn add_port_route(
    network: &FlowNetwork,
    router: &mut Router,
    route: PortRoute,
    header: FlowHeader,
    uses: &mut Vec<ResourceUse>,
) {
    let from = network.port(route.from);
    let to = network.port(route.to);
    uses.extend(from.sending.resource_uses());
    uses.extend(to.receiving.resource_uses());

    if from.leaf == to.leaf && route.via.is_none() {
        return;
    }

    // Like a switch's hash of the packet header, this depends on both ends of the flow.
    let entropy = hash_words(&[
        header.entropy,
        from.hash_key[0],
        from.hash_key[1],
        to.hash_key[0],
        to.hash_key[1],
        route.label.into(),
    ]);
    let header = FlowHeader { entropy, ..header };

    if let Some(spine) = route.via {
        router.route(from.leaf, spine, header, uses);
        router.route(spine, to.leaf, header, uses);
    } else {
        router.route(from.leaf, to.leaf, header, uses);
    }
}

/// Adds the resources between a host port and the switch that leads to the outside world.
fn add_external_route(
    network: &FlowNetwork,
    router: &mut Router,
    border_switch: u32,
    port: u32,
    is_inward: bool,
    header: FlowHeader,
    uses: &mut Vec<ResourceUse>,
) {
    let port = network.port(port);

    // The header holds only the seed and the queue pair. Without the port's identity, every flow
    // would hash onto the same links.
    let entropy = hash_words(&[header.entropy, port.hash_key[0], port.hash_key[1]]);
    let header = FlowHeader { entropy, ..header };

    if is_inward {
        uses.extend(port.receiving.resource_uses());
        router.route(border_switch, port.leaf, header, uses);
    } else {
        uses.extend(port.sending.resource_uses());
        router.route(port.leaf, border_switch, header, uses);
    }
}

/// Charges the links of a read or a write for its protocol and its copies, and adds the limits of
/// the devices at both ends.
fn add_storage_io(network: &FlowNetwork, io: StorageIo, uses: &mut Vec<ResourceUse>) {
    let Some(node) = &network.host(io.node).storage_node else {
        return;
    };

    let sent_per_byte = match io.operation {
        StorageOperation::Write => node.client_bytes_per_byte_written,
        StorageOperation::Read | StorageOperation::SmallRead => 1.0,
    };
    scale_weights(uses, sent_per_byte * network.storage_protocol_overhead);

    if io.operation == StorageOperation::SmallRead {
        uses.extend(node.iops_limit.map(unit_use));
    }
    uses.extend(node.limits.get(io.operation).map(unit_use));

    // The server's software handles every copy that it sends.
    if let Some(resource) = network.host(io.server).client_limits.get(io.operation) {
        uses.push(ResourceUse {
            resource,
            weight: sent_per_byte,
        });
    }
}

/// Charges the links between two storage nodes for the storage protocol. For a rebuild, it also
/// adds the nodes' drives and the sender's throttle.
fn add_backend_work(
    network: &FlowNetwork,
    work: BackendWork,
    from: u32,
    to: u32,
    uses: &mut Vec<ResourceUse>,
) {
    scale_weights(uses, network.storage_protocol_overhead);

    let BackendWork::Rebuild {
        written_per_byte,
        is_throttled,
    } = work
    else {
        return;
    };

    let read_limit = network.node_limit(from, StorageOperation::Read);
    uses.extend(read_limit.map(unit_use));

    if let Some(weight) = written_per_byte
        && let Some(resource) = network.node_limit(to, StorageOperation::Write)
    {
        uses.push(ResourceUse { resource, weight });
    }

    if is_throttled && let Some(sender) = network.storage_node_behind(from) {
        uses.extend(sender.rebuild_throttle.map(unit_use));
    }
}

/// Multiplies the weight of every use by a factor.
fn scale_weights(uses: &mut [ResourceUse], factor: f64) {
    for usage in uses {
        usage.weight *= factor;
    }
}

/// Sorts uses by resource, and merges those of one resource by adding their weights.
fn merge_repeated_resources(uses: &mut Vec<ResourceUse>) {
    uses.sort_by_key(|usage| usage.resource);

    uses.dedup_by(|later, earlier| {
        let is_repeat = later.resource == earlier.resource;
        if is_repeat {
            earlier.weight += later.weight;
        }
        is_repeat
    });
}
