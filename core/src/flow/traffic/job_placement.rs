//! Places a job on GPUs in rank order, and forms the groups that run its collectives.

use super::context::TrafficContext;
use super::port_pairing::{PortsByIsland, WeightedPort};
use super::scale_up_domains::ScaleUpDomain;
use crate::base::random::{SplitMix64, random_index};
use crate::base::sort;
use crate::design::JobPlacement;
use crate::flow::network::FlowNetwork;
use crate::flow::solver::ResourceUse;

/// The GPUs of a job, each with its rank.
pub(in crate::flow) struct PlacedJob<'a> {
    /// The domains, in the order in which they are given ranks.
    domains: Vec<&'a ScaleUpDomain>,
    ranks: Vec<GpuRank>,
}

/// The GPUs that one collective group has in one scale-up domain.
pub(super) struct Participant {
    /// The index of the scale-up domain in the job.
    pub domain: u32,
    /// The host of its first GPU.
    pub host: u32,
    pub gpus: f64,
    /// The live ports of those GPUs, weighted by speed. If they have none, they
    /// borrow the domain's.
    pub ports_by_island: PortsByIsland,
    /// The scale-up links of its first host. A host's GPUs are all loaded alike, so one resource
    /// stands for them all, and the weight is the participant's share of those GPUs.
    scale_up: Option<ResourceUse>,
}

/// The position in the cluster of the GPU that has one rank.
#[derive(Clone, Copy)]
struct GpuRank {
    domain: u32,
    host: u32,
    /// The GPU's number within its host.
    gpu: u32,
}

impl<'a> PlacedJob<'a> {
    /// Ranks every GPU of some domains, which come in packed order.
    pub fn on_all(context: TrafficContext, domains: &'a [ScaleUpDomain]) -> Self {
        let mut domains: Vec<&ScaleUpDomain> = domains.iter().collect();

        // A scattered job reorders them with a Fisher-Yates shuffle.
        if context.scenario.job.placement == JobPlacement::Scattered {
            let mut generator = SplitMix64(context.placement_seed);
            for last in (1..domains.len()).rev() {
                domains.swap(last, random_index(generator.next_u64(), last + 1));
            }
        }

        let mut job = Self {
            domains: Vec::new(),
            ranks: Vec::new(),
        };
        for domain in domains {
            job.add_domain(context.network, domain);
        }
        job
    }

    /// Ranks `gpu_count` GPUs of some domains. It takes at most `gpus_per_domain` from each, if
    /// that gives enough.
    pub fn new(
        context: TrafficContext,
        domains: &'a [ScaleUpDomain],
        gpu_count: u32,
        gpus_per_domain: u32,
    ) -> Self {
        let mut job = Self::on_all(context, domains);

        let mut aligned_ranks = Vec::with_capacity(job.ranks.len());
        for ranks in job
            .ranks
            .chunk_by(|left, right| left.domain == right.domain)
        {
            aligned_ranks.extend(ranks.iter().take(gpus_per_domain as usize));
        }
        if aligned_ranks.len() >= gpu_count as usize {
            job.ranks = aligned_ranks;
        }

        job.ranks.truncate(gpu_count as usize);
        job
    }

    /// Gives the next ranks to the GPUs of further domains.
    pub fn append(&mut self, network: &FlowNetwork, domains: &'a [ScaleUpDomain]) {
        for domain in domains {
            self.add_domain(network, domain);
        }
    }

    /// Lists the groups of `size` GPUs whose ranks are `stride` apart, each as its participants in
    /// rank order. The job's size must be a multiple of their product.
    pub(super) fn groups(
        &self,
        network: &FlowNetwork,
        size: u32,
        stride: u32,
    ) -> Vec<Vec<Participant>> {
        let mut groups = Vec::new();
        let mut members: Vec<GpuRank> = Vec::new();

        for span in self.ranks.chunks(size as usize * stride as usize) {
            for first in 0..stride as usize {
                members.clear();
                members.extend(span[first..].iter().step_by(stride as usize));

                let participants = members
                    .chunk_by(|left, right| left.domain == right.domain)
                    .map(|ranks| self.participant(network, ranks));
                groups.push(participants.collect());
            }
        }
        groups
    }

    /// Makes a participant of the one GPU that has a rank.
    pub(super) fn gpu(&self, network: &FlowNetwork, rank: u32) -> Participant {
        self.participant(network, &[self.ranks[rank as usize]])
    }

    /// Lists every live port that a domain's GPUs can reach over their scale-up links.
    pub(super) fn domain_ports(&self, network: &FlowNetwork, domain: u32) -> PortsByIsland {
        live_ports_by_island(network, self.domains[domain as usize].ports.clone())
    }

    /// Ranks the GPUs of one more domain, host by host.
    fn add_domain(&mut self, network: &FlowNetwork, domain: &'a ScaleUpDomain) {
        for &host in &domain.hosts {
            for gpu in 0..network.host(host).model.gpu_count() {
                self.ranks.push(GpuRank {
                    domain: self.domains.len() as u32,
                    host,
                    gpu,
                });
            }
        }
        self.domains.push(domain);
    }

    /// Makes a participant of some GPUs, which must all be in one domain.
    fn participant(&self, network: &FlowNetwork, ranks: &[GpuRank]) -> Participant {
        let first = ranks[0];
        let domain = self.domains[first.domain as usize];

        // The GPUs use their own ports. If they are the whole domain, or have none up, they use all
        // of the domain's.
        let mut ports_by_island = PortsByIsland::new();
        if ranks.len() < domain.gpu_count as usize {
            ports_by_island = live_ports_by_island(network, ports_of_gpus(network, domain, ranks));
        }
        if ports_by_island.is_empty() {
            ports_by_island = self.domain_ports(network, first.domain);
        }

        let host = network.host(first.host);
        let gpus_on_host = ranks.iter().filter(|rank| rank.host == first.host).count();
        let share_of_host = gpus_on_host as f64 / f64::from(host.model.gpu_count());

        Participant {
            domain: first.domain,
            host: first.host,
            gpus: ranks.len() as f64,
            ports_by_island,
            scale_up: host.scale_up_resource.map(|resource| ResourceUse {
                resource,
                weight: share_of_host,
            }),
        }
    }
}

impl Participant {
    /// The load on the scale-up links when each GPU sends `share` times a transfer's bytes over
    /// them. It is `None` if nothing is sent, or if their rate is not known.
    pub fn scale_up_use(&self, share: f64) -> Option<ResourceUse> {
        let scale_up = self.scale_up?;

        if share > 0.0 {
            Some(ResourceUse {
                resource: scale_up.resource,
                weight: scale_up.weight * share,
            })
        } else {
            None
        }
    }
}

/// Lists the ports of a domain that belong to some of its GPUs.
fn ports_of_gpus(network: &FlowNetwork, domain: &ScaleUpDomain, ranks: &[GpuRank]) -> Vec<u32> {
    let mut ports = Vec::new();

    for ranks in ranks.chunk_by(|left, right| left.host == right.host) {
        let host_ports = &network.host(ranks[0].host).ports;
        let start = domain
            .ports
            .partition_point(|port| *port < host_ports.start);
        let end = domain.ports.partition_point(|port| *port < host_ports.end);

        for &port in &domain.ports[start..end] {
            let gpu = network.port(port).gpu;
            if ranks.iter().any(|rank| Some(rank.gpu) == gpu) {
                ports.push(port);
            }
        }
    }
    ports
}

/// Keeps the ports that are up, weights them by speed, and groups them by island.
pub(super) fn live_ports_by_island(network: &FlowNetwork, mut ports: Vec<u32>) -> PortsByIsland {
    ports.retain(|port| network.port(*port).is_up());

    // In GPU order, the ports of two identical domains pair off rail by rail.
    sort::by_key(&mut ports, |port| network.port(*port).gpu);

    let mut by_island = PortsByIsland::new();
    for port in ports {
        let weight = network.port(port).speed.0 as f64;
        let island_ports = by_island.entry(network.port(port).island).or_default();
        island_ports.push(WeightedPort { port, weight });
    }
    by_island
}
