//! A close look at the first seed: its link loads over time, its hottest ports, and
//! some flows' paths.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::measurement::SolvedFlows;
use super::network::FlowNetwork;
use super::resource::{GraphNode, Resource};
use super::resource_names::resource_name;
use super::seed_run::SeedRun;
use super::solver::{RateChange, ResourceUse};
use super::timeline::{LinkLoadFrame, Timeline, replay_link_loads};
use crate::base::sort;
use crate::base::units::{ByteRate, Bytes, Gbps, Seconds};
use crate::design::{GroupId, TrafficKind, TrafficPattern};
use crate::failures::FailureLabel;

/// The most hot ports that are reported.
const MAX_HOT_PORTS: usize = 12;

/// The most listed flows of one traffic pattern that are traced one by one.
const MAX_LISTED_TRACES: usize = 32;

/// A trace leaves out the links between switches after this many hops. A sprayed flow takes many
/// links at each tier, and they are all much alike.
const MAX_HOPS: usize = 24;

/// The first seed of a simulation, in detail.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SimulationDetail {
    /// The link loads at a series of moments. There are none if the run is too long to replay.
    pub frames: Vec<LinkLoadFrame>,
    /// The switch outputs that were full, those with the most flows first.
    pub hot_ports: Vec<ResourceReport>,
    /// The paths of a few flows of each traffic pattern.
    pub traces: Vec<FlowTrace>,
    /// The scenario's failures, in words.
    pub failures: Vec<FailureLabel>,
}

/// How one direction of a link, or a limit inside a device, fared over the whole run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResourceReport {
    pub name: String,
    pub capacity: ByteRate,
    /// The most flows that used it while any one traffic pattern ran.
    pub flows: u32,
    /// The highest load that it was seen to have, from 0 to 1.
    pub peak_load: f64,
    /// The port that sends on it, if that is a switch's.
    pub port: Option<EgressPort>,
    /// In a trace, the share of the flow that crosses it.
    pub share: f64,
    /// In a trace, whether it is what held the flow back.
    pub is_limit: bool,
}

/// A switch's output port, as the DCQCN close-up needs to know it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EgressPort {
    /// The group that the switch is in.
    pub switches: GroupId,
    pub speed: Gbps,
    /// The number of flows on the port. For a pool, this is the number for each link.
    pub flows: u32,
    /// The number of host ports that those flows come from.
    pub senders: u32,
    /// The speed of the fastest of those host ports.
    pub sender_speed: Gbps,
}

/// One flow, hop by hop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowTrace {
    pub title: String,
    pub bytes: Bytes,
    /// The time from the flow's start to its end.
    pub seconds: Seconds,
    pub hops: Vec<ResourceReport>,
    /// The link whose PFC pauses held the flow back, if the flow does not cross that link itself.
    pub paused_by: Option<String>,
}

/// Describes a run in detail. Without its `rate_changes`, there is no timeline of link loads.
///
/// The failure labels are left for the caller to fill in.
pub(super) fn build_detail(
    network: &FlowNetwork,
    patterns: &[TrafficPattern],
    run: &SeedRun,
    rate_changes: Option<Vec<RateChange>>,
) -> SimulationDetail {
    let flow_counts = run.peak_flow_counts(network);
    let mut timeline = match rate_changes {
        Some(changes) => replay_link_loads(network, run, &flow_counts, changes),
        None => Timeline::empty(network),
    };

    // Whatever held a flow back was full, even if no frame happened to catch it.
    let limits = run.completion.limiting_resources.iter();
    let full_resources: BTreeSet<u32> = limits.flatten().copied().collect();
    for &resource in &full_resources {
        timeline.peak_loads[resource as usize] = 1.0;
    }

    let builder = DetailBuilder {
        network,
        solved: run.solved(network),
        flow_counts,
        peak_loads: timeline.peak_loads,
    };

    let mut traces = Vec::new();
    for (traffic_index, traffic) in patterns.iter().enumerate() {
        traces.extend(builder.traces(traffic_index, traffic));
    }

    SimulationDetail {
        frames: timeline.frames,
        hot_ports: builder.hot_ports(full_resources),
        traces,
        failures: Vec::new(),
    }
}

/// Reports on the resources and flows of one run.
struct DetailBuilder<'a> {
    network: &'a FlowNetwork<'a>,
    solved: SolvedFlows<'a>,
    /// For each resource, the most flows that used it while any one traffic pattern ran.
    flow_counts: Vec<u32>,
    /// For each resource, its highest load from 0 to 1.
    peak_loads: Vec<f64>,
}

/// The parts of a flow's path, in the order in which a trace lists them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum PathStage {
    FromHost,
    BetweenSwitches,
    ToHost,
    InsideDevice,
}

impl PathStage {
    /// The part of any path in which a resource lies.
    fn of(resource: &Resource) -> Self {
        let Some(ends) = resource.endpoints else {
            return Self::InsideDevice;
        };

        match (ends.from, ends.to) {
            (GraphNode::Host(_), _) => Self::FromHost,
            (_, GraphNode::Host(_)) => Self::ToHost,
            _ => Self::BetweenSwitches,
        }
    }
}

impl DetailBuilder<'_> {
    /// Reports the full switch outputs that several flows shared, those with the most flows first.
    fn hot_ports(&self, full_resources: BTreeSet<u32>) -> Vec<ResourceReport> {
        let mut hot_links: Vec<u32> = full_resources
            .into_iter()
            .filter(|link| self.network.resource(*link).sending_switch().is_some())
            .filter(|link| self.flow_counts[*link as usize] > 1)
            .collect();

        sort::by_key(&mut hot_links, |link| Reverse(self.flows_per_link(*link)));
        hot_links.truncate(MAX_HOT_PORTS);

        hot_links.iter().map(|link| self.report(*link)).collect()
    }

    /// Traces a traffic pattern's slowest, median and fastest flows, and then any listed flows.
    fn traces(&self, traffic_index: usize, traffic: &TrafficPattern) -> Vec<FlowTrace> {
        let routed = self.solved.routed;
        let flows: Vec<u32> = routed.flow_ranges[traffic_index]
            .clone()
            .filter(|flow| routed.transfer_of(*flow).path.is_routed())
            .collect();
        if flows.is_empty() {
            return Vec::new();
        }

        let seconds_of = |flow: &u32| self.solved.seconds_of(*flow);
        let mut slowest_first = flows.clone();
        slowest_first.sort_by(|left, right| seconds_of(right).total_cmp(&seconds_of(left)));

        let title = traffic.title();
        let mut traces = Vec::new();
        for (rank, name) in [
            (0, "the slowest flow"),
            (flows.len() / 2, "a median flow"),
            (flows.len() - 1, "the fastest flow"),
        ] {
            traces.push(self.trace(slowest_first[rank], format!("{title}: {name}")));
        }

        if traffic.kind == TrafficKind::Flows {
            for &flow in flows.iter().take(MAX_LISTED_TRACES) {
                let number = routed.origins[flow as usize].transfer_index;
                traces.push(self.trace(flow, format!("{title}: flow {number}")));
            }
        }

        traces
    }

    /// Traces one flow over its resources.
    fn trace(&self, flow: u32, title: String) -> FlowTrace {
        let routed = self.solved.routed;
        let limit = self.solved.completion.limiting_resources[flow as usize];
        let (direct_uses, backend_uses) = routed.split_direct_and_backend(flow);

        // A flow lists both its ends first, so the uses are sorted into the order of its path.
        let mut path: Vec<&ResourceUse> = direct_uses.iter().collect();
        sort::by_key(&mut path, |usage| {
            PathStage::of(self.network.resource(usage.resource))
        });

        // What storage nodes forward takes many other paths, and is shown only if it was the limit.
        let mut paused_by = None;
        if let Some(limit) = limit
            && direct_uses.iter().all(|usage| usage.resource != limit)
        {
            match backend_uses.iter().find(|usage| usage.resource == limit) {
                Some(backend_use) => path.push(backend_use),
                None => paused_by = Some(resource_name(self.network, self.network.resource(limit))),
            }
        }

        // The first use is a host link, which carries the whole flow.
        let whole_weight = direct_uses.first().map_or(1.0, |usage| usage.weight);
        let size = routed.problem.flow(flow).size;

        FlowTrace {
            title,
            bytes: Bytes(size * routed.origins[flow as usize].bytes_per_unit),
            seconds: Seconds(self.solved.seconds_of(flow)),
            hops: self.hops(&path, whole_weight, limit),
            paused_by,
        }
    }

    /// Reports the resources on a flow's path, each with the share of the flow that crosses it.
    fn hops(
        &self,
        path: &[&ResourceUse],
        whole_weight: f64,
        limit: Option<u32>,
    ) -> Vec<ResourceReport> {
        let mut hops = Vec::new();

        for (position, usage) in path.iter().enumerate() {
            let stage = PathStage::of(self.network.resource(usage.resource));
            let is_limit = limit == Some(usage.resource);

            // However long a path is, its far end and its limit are shown.
            let is_shown = position < MAX_HOPS || stage >= PathStage::ToHost || is_limit;
            if !is_shown {
                continue;
            }

            let share = match stage {
                PathStage::InsideDevice => 1.0,
                _ => (usage.weight / whole_weight).min(1.0),
            };
            hops.push(ResourceReport {
                share,
                is_limit,
                ..self.report(usage.resource)
            });
        }

        hops
    }

    /// Reports how one resource fared over the run, without regard to any one flow.
    fn report(&self, index: u32) -> ResourceReport {
        let resource = self.network.resource(index);

        ResourceReport {
            name: resource_name(self.network, resource),
            capacity: resource.capacity,
            flows: self.flow_counts[index as usize],
            peak_load: self.peak_loads[index as usize],
            port: self.egress_port(index),
            share: 1.0,
            is_limit: false,
        }
    }

    /// Describes the switch port that sends on a resource, if it is a link from a switch.
    fn egress_port(&self, index: u32) -> Option<EgressPort> {
        let link = self.network.resource(index);
        let switch = link.sending_switch()?;

        let flows = self.flows_per_link(index);
        let speed_by_sender = self.senders_through(index);
        let senders_per_link = (speed_by_sender.len() as u32).div_ceil(link.link_count);

        Some(EgressPort {
            switches: self.network.switches.get(switch).group,
            speed: link.speed,
            flows,
            senders: senders_per_link.clamp(1, flows.max(1)),
            sender_speed: speed_by_sender.into_values().max().unwrap_or(link.speed),
        })
    }

    /// Finds the host links on which the flows that cross a resource are sent, with their speeds.
    fn senders_through(&self, index: u32) -> BTreeMap<u32, Gbps> {
        let problem = &self.solved.routed.problem;
        let mut speed_by_sender = BTreeMap::new();

        for flow in 0..problem.flow_count() {
            let uses = problem.resource_uses(flow);
            if uses.iter().all(|usage| usage.resource != index) {
                continue;
            }

            for usage in uses {
                let resource = self.network.resource(usage.resource);
                if resource.is_link_from_host() {
                    speed_by_sender.insert(usage.resource, resource.speed);
                }
            }
        }

        speed_by_sender
    }

    /// The number of flows for each link of a resource.
    ///
    /// Each link of a pool carries a slice of every flow, which loads it as much as this many whole
    /// flows would.
    fn flows_per_link(&self, index: u32) -> u32 {
        let link_count = self.network.resource(index).link_count;
        self.flow_counts[index as usize].div_ceil(link_count)
    }
}
