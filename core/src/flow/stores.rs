//! The limits inside storage nodes and their clients, as resources.

use super::BottleneckKind;
use super::network::{Host, Network, Port};
use super::resource::{Resource, register};
use super::solver::Term;
use super::traffic::Exchange;
use crate::catalog::{Figure, Role};
use crate::damage::Damage;
use crate::finding::Subject;
use crate::provision::{Layer, Node, Provided, Provision};
use crate::units::{ByteRate, Bytes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Read,
    Write,
    /// Small reads, which also count against a node's IOPS.
    Lookup,
}

impl Operation {
    /// Its place in a pair of limits.
    pub fn way(self) -> usize {
        usize::from(self == Self::Write)
    }
}

/// For reads and for writes, a resource where there is a limit.
pub(super) type Limits = [Option<u32>; 2];

/// What a host that serves data counts against.
pub(super) struct Store {
    pub own: Limits,
    /// Shared by all nodes whose data is in another group.
    behind: Limits,
    lookups: Option<u32>,
    /// What a server sends for each byte that it writes here.
    copies: f64,
}

impl Network<'_> {
    pub(super) fn add_stores(&mut self, provision: &Provision, lookup: Bytes, damage: &Damage) {
        let backing =
            provision.groups.iter().filter(|group| group.node.layer == Layer::Back && group.node.is_wired);
        let backing: Vec<(&Node, u32)> = backing.map(|group| (&group.node, self.alive(group))).collect();
        let is_backing_lost = !backing.is_empty() && backing.iter().all(|(_, count)| *count == 0);
        let behind = self.pool(&backing);
        for host in &mut self.hosts {
            let subject = Subject::Group(host.group.id);
            let mut limits = |kind, rates: [Option<&Figure<ByteRate>>; 2]| {
                pair(
                    &mut self.resources,
                    rates.map(|rate| Some(Resource::device(kind, subject, rate?.value).graded_as(rate?))),
                )
            };
            if host.model.gpu_count() > 0 {
                host.client = limits(BottleneckKind::Clients, [provision.link.host_limit.as_ref(); 2]);
            }
            let node = provision.group(host.group.id).map(|group| &group.node);
            let ports = &self.ports[host.ports.start as usize..host.ports.end as usize];
            let write = node.and_then(|node| node.write_with(backend_share(node, ports, damage)));
            host.store =
                node.filter(|node| node.layer != Layer::Back && !node.is_cut_off).map(|node| Store {
                    own: limits(BottleneckKind::StorageNodes, [node.read.as_ref(), write.as_ref()]),
                    behind: if node.layer == Layer::Front { behind } else { [None; 2] },
                    lookups: node.iops.as_ref().and_then(|iops| {
                        let rate = Figure {
                            value: ByteRate(iops.value.0 * lookup.0),
                            grade: iops.grade,
                            source: None,
                            note: None,
                        };
                        limits(BottleneckKind::Operations, [Some(&rate), None])[0]
                    }),
                    copies: node.client_copies(),
                });
            if is_backing_lost && node.is_some_and(|node| node.layer == Layer::Front) {
                self.ports[host.ports.start as usize..host.ports.end as usize]
                    .iter_mut()
                    .for_each(Port::take_down);
            }
        }
    }

    /// How many of a group's nodes failures have left with a link that carries data.
    fn alive(&self, group: &Provided) -> u32 {
        let is_lost = |host: &&Host| {
            let mut ports = [Role::Storage, Role::StorageBackend].map(|role| self.ports_of(host, role));
            self.has_failures
                && host.group.id == group.node.group
                && ports.iter_mut().all(|own| own.next().is_none())
        };
        group.count.saturating_sub(self.hosts.iter().filter(is_lost).count() as u32)
    }

    /// The nodes behind front nodes, with their counts, as one limit: any front node reaches any of them.
    fn pool(&mut self, backing: &[(&Node, u32)]) -> Limits {
        let pooled = [Operation::Read, Operation::Write].map(|operation| {
            let each = backing.iter().filter(|(_, count)| *count > 0).map(|&(node, count)| {
                let rate = rates(node)[operation.way()]?;
                let all = Resource::device(
                    BottleneckKind::StorageNodes,
                    Subject::Group(node.group),
                    rate.value * count,
                );
                Some(Resource { links: count, ..all.graded_as(rate) })
            });
            each.flatten().reduce(|all, more| Resource {
                capacity: all.capacity + more.capacity,
                links: all.links + more.links,
                ..all
            })
        });
        pair(&mut self.resources, pooled)
    }

    /// Weighs a transfer's links by what its protocol and its copies cost, and adds the devices at its ends.
    pub(super) fn add_exchange(&self, exchange: Exchange, terms: &mut Vec<Term>) {
        let Some(store) = &self.host(exchange.node).store else { return };
        let copies = if exchange.operation == Operation::Write { store.copies } else { 1.0 };
        terms.iter_mut().for_each(|term| term.weight *= copies * self.protocol_cost);
        let lookups = store.lookups.filter(|_| exchange.operation == Operation::Lookup);
        let devices = [
            ([lookups, None], 1.0),
            (store.own, 1.0),
            (store.behind, 1.0),
            (self.host(exchange.server).client, copies),
        ];
        terms.extend(devices.into_iter().filter_map(|(limits, weight)| {
            Some(Term { resource: limits[exchange.operation.way()]?, weight })
        }));
    }
}

/// What failures leave of the ports that carry a node's protection traffic.
fn backend_share(node: &Node, ports: &[Port], damage: &Damage) -> f64 {
    let role = if node.shares_ports { Role::Storage } else { Role::StorageBackend };
    let own = || ports.iter().filter(|port| port.role == role);
    let kept: f64 = own().filter(|port| port.is_up()).map(|port| damage.kept(port.link as usize)).sum();
    if damage.is_none() { 1.0 } else { kept / own().count().max(1) as f64 }
}

fn rates(node: &Node) -> [Option<&Figure<ByteRate>>; 2] {
    [node.read.as_ref(), node.write.as_ref()]
}

fn pair(resources: &mut Vec<Resource>, [read, write]: [Option<Resource>; 2]) -> Limits {
    [read.map(|read| Resource { upward: false, ..read }), write]
        .map(|limit| Some(register(resources, limit?)))
}
