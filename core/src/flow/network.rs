//! A wired design as flows see it: hosts, their ports, switches, and the resources along the way.
//!
//! Each of these is named by its index in the network's list of them.

use std::ops::Range;

use super::resource::{Resource, unit_use};
use super::solver::ResourceUse;
use super::storage_limits::{ReadWriteLimits, StorageNodeLimits, StorageOperation};
use super::switch_graph::SwitchGraph;
use crate::base::units::Gbps;
use crate::catalog::{Model, Role};
use crate::design::{Design, FabricId, Group};
use crate::pipeline::storage_sizing::StorageLayer;
use crate::pipeline::wire::DeviceNames;

/// The island of a port whose link has failed. No switch is on it.
pub(super) const NO_ISLAND: u32 = u32::MAX;

/// The network that a scenario runs on, with its failures applied.
pub(super) struct FlowNetwork<'a> {
    pub design: &'a Design,
    pub names: DeviceNames<'a>,
    pub resources: Vec<Resource>,
    /// The hosts, in order of group id and then ordinal.
    pub hosts: Vec<FlowHost<'a>>,
    /// The hosts' wired ports, host by host and then cage by cage.
    pub ports: Vec<FlowPort>,
    pub switches: SwitchGraph,
    /// The load that a byte of storage traffic puts on a link, relative to any other byte.
    pub storage_protocol_overhead: f64,
    /// For each traffic pattern of the scenario, the resource for its rate limit.
    pub rate_limits: Vec<Option<u32>>,
    pub has_failures: bool,
    /// Whether more storage nodes are down than their protection tolerates.
    pub is_storage_offline: bool,
}

/// A device that flows can start or end on.
pub(super) struct FlowHost<'a> {
    pub group: &'a Group,
    pub model: &'a Model,
    /// The device's number within its group, from 0.
    pub ordinal: u32,
    pub ports: Range<u32>,
    /// The host's limits as a storage node, if it serves or holds data.
    pub storage_node: Option<StorageNodeLimits>,
    /// The resources for what the host's software can move from and to storage.
    pub client_limits: ReadWriteLimits,
    /// The resources for what each of its training processes can restore and checkpoint.
    pub process_limits: ReadWriteLimits,
    /// The resource for what each of its GPUs can send over scale-up links, if that rate is known.
    pub scale_up_resource: Option<u32>,
}

/// A host's end of a link.
pub(super) struct FlowPort {
    pub host: u32,
    /// The index of its link in the port map.
    pub link: u32,
    /// The port's identity for hashing: its device, and its position on that device.
    pub hash_key: [u64; 2],
    pub role: Role,
    /// The GPU of its host that it serves, if it is tied to one.
    pub gpu: Option<u32>,
    pub speed: Gbps,
    /// The switch at the other end of its link.
    pub leaf: u32,
    pub fabric: FabricId,
    /// The island of its leaf, or [`NO_ISLAND`] if its link has failed. Two live ports have a path
    /// between them if their islands are equal.
    pub island: u32,
    /// The tenant's index, for a GPU server on a fabric that has tenants.
    pub tenant: Option<u32>,
    /// The resource for its tenant's rate limit.
    pub rate_limit: Option<u32>,
    pub sending: DirectionResources,
    pub receiving: DirectionResources,
}

/// The resources of one direction of a port.
#[derive(Clone, Copy)]
pub(super) struct DirectionResources {
    pub link: u32,
    /// The NIC, if it is slower than its wired links together.
    pub nic: Option<u32>,
}

impl<'a> FlowNetwork<'a> {
    /// The host with this index.
    pub fn host(&self, host: u32) -> &FlowHost<'a> {
        &self.hosts[host as usize]
    }

    /// The host port with this index.
    pub fn port(&self, port: u32) -> &FlowPort {
        &self.ports[port as usize]
    }

    /// The resource with this index.
    pub fn resource(&self, resource: u32) -> &Resource {
        &self.resources[resource as usize]
    }

    /// Lists the hosts that have GPUs, with their indexes.
    pub fn gpu_servers(&self) -> impl Iterator<Item = (u32, &FlowHost<'a>)> {
        (0..)
            .zip(&self.hosts)
            .filter(|(_, host)| host.model.gpu_count() > 0)
    }

    /// Lists a host's ports of one role, whether they are up or down.
    pub fn wired_ports(
        &self,
        host: &FlowHost,
        role: Role,
    ) -> impl Iterator<Item = u32> + use<'_, 'a> {
        let role = host.group.ports_carrying(role);

        host.ports
            .clone()
            .filter(move |port| self.port(*port).role == role)
    }

    /// Lists a host's ports of one role that are up.
    pub fn live_ports(
        &self,
        host: &FlowHost,
        role: Role,
    ) -> impl Iterator<Item = u32> + use<'_, 'a> {
        self.wired_ports(host, role)
            .filter(|port| self.port(*port).is_up())
    }

    /// Whether a host has any port of a role wired, even one that is down.
    pub fn has_wired_port(&self, host: &FlowHost, role: Role) -> bool {
        self.wired_ports(host, role).next().is_some()
    }

    /// The limits of the storage node that a port belongs to, if its host is one.
    pub fn storage_node_behind(&self, port: u32) -> Option<&StorageNodeLimits> {
        let host = self.host(self.port(port).host);
        host.storage_node.as_ref()
    }

    /// The resource for the read or write rate of the storage node behind a port, if that is known.
    pub fn node_limit(&self, port: u32, operation: StorageOperation) -> Option<u32> {
        self.storage_node_behind(port)?.limits.get(operation)
    }
}

impl FlowHost<'_> {
    /// Whether this is a storage node that GPU servers read from and write to.
    pub fn is_serving_data(&self) -> bool {
        self.storage_node
            .as_ref()
            .is_some_and(|node| node.layer != StorageLayer::Backend)
    }

    /// Whether this is a storage node that failures have left in service.
    pub fn is_live_storage_node(&self) -> bool {
        self.storage_node.as_ref().is_some_and(|node| !node.is_down)
    }
}

impl FlowPort {
    /// Whether the port's link works, even if slowly.
    pub fn is_up(&self) -> bool {
        self.island != NO_ISLAND
    }
}

impl DirectionResources {
    /// Lists the resources that a flow through the port uses: the link, and then any NIC.
    pub fn resource_uses(self) -> impl Iterator<Item = ResourceUse> {
        std::iter::once(self.link).chain(self.nic).map(unit_use)
    }
}
