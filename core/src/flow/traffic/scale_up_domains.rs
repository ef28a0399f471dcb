//! Sorts GPU servers into scale-up domains, and those into the sets that can reach each other.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::sort;
use crate::catalog::Role;
use crate::design::{FabricId, GroupId};
use crate::flow::network::{FlowHost, FlowNetwork};

/// GPUs that reach each other without the fabric: one server, or the servers of an enclosure.
#[derive(Default)]
pub(in crate::flow) struct ScaleUpDomain {
    pub hosts: Vec<u32>,
    /// The compute ports that are wired to the job's fabric, up or down, in ascending order.
    pub ports: Vec<u32>,
    pub gpu_count: u32,
}

/// Counts the GPUs of some domains.
pub(in crate::flow) fn count_gpus(domains: &[ScaleUpDomain]) -> u32 {
    domains.iter().map(|domain| domain.gpu_count).sum()
}

/// Lists, for each compute fabric and tenant, the domains of the chosen servers that are on it.
///
/// Domains on the same leaves are neighbours in a list.
pub(in crate::flow) fn find_connected_domains(
    network: &FlowNetwork,
    is_chosen: &dyn Fn(&FlowHost) -> bool,
) -> Vec<Vec<ScaleUpDomain>> {
    let mut domains_by_reach: BTreeMap<Reach, Vec<ScaleUpDomain>> = BTreeMap::new();

    for (host, server) in network.gpu_servers() {
        if !is_chosen(server) {
            continue;
        }

        for port in network.wired_ports(server, Role::Compute) {
            let reach = Reach {
                fabric: network.port(port).fabric,
                tenant: network.port(port).tenant,
            };
            let domains = domains_by_reach.entry(reach).or_default();
            add_server(network, domains, host).ports.push(port);
        }
    }

    let mut sets: Vec<Vec<ScaleUpDomain>> = domains_by_reach.into_values().collect();
    for domains in &mut sets {
        sort::by_cached_key(domains, |domain| {
            let leaves = domain.ports.iter().map(|port| network.port(*port).leaf);
            leaves.collect::<BTreeSet<u32>>()
        });
    }
    sets
}

/// Lists the domains of the chosen servers, without their ports. A server comes with its index.
pub(in crate::flow) fn find_unconnected_domains(
    network: &FlowNetwork,
    is_chosen: &dyn Fn(u32, &FlowHost) -> bool,
) -> Vec<ScaleUpDomain> {
    let mut domains = Vec::new();
    for (host, server) in network.gpu_servers() {
        if is_chosen(host, server) {
            add_server(network, &mut domains, host);
        }
    }
    domains
}

/// A compute fabric, and a tenant on it. Only the servers that share both can reach each other.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Reach {
    fabric: FabricId,
    tenant: Option<u32>,
}

/// Identifies a scale-up domain, by its group of servers and its number within that group.
#[derive(PartialEq)]
struct DomainKey {
    group: GroupId,
    ordinal: u32,
}

impl DomainKey {
    /// The domain that a GPU server is in.
    fn of(server: &FlowHost) -> Self {
        let servers_per_domain = server.model.devices_per_enclosure();

        Self {
            group: server.group.id,
            ordinal: server.ordinal / servers_per_domain,
        }
    }
}

/// Adds a server to its domain, unless it is there already, and returns that domain.
///
/// Servers come in the network's order, so the domain is the last of the list or a new one.
fn add_server<'a>(
    network: &FlowNetwork,
    domains: &'a mut Vec<ScaleUpDomain>,
    host: u32,
) -> &'a mut ScaleUpDomain {
    let server = network.host(host);
    let is_in_last_domain = domains
        .last()
        .is_some_and(|last| DomainKey::of(network.host(last.hosts[0])) == DomainKey::of(server));
    if !is_in_last_domain {
        domains.push(ScaleUpDomain::default());
    }

    let domain = domains.last_mut().expect("the server has a domain");
    if domain.hosts.last() != Some(&host) {
        domain.hosts.push(host);
        domain.gpu_count += server.model.gpu_count();
    }
    domain
}
