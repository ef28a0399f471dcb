//! Measures one traffic pattern in a solved seed: its times, its loads, and what limited it.

use std::collections::BTreeMap;

use super::network::FlowNetwork;
use super::resource::ResourceClass;
use super::routed_flows::RoutedFlows;
use super::solver::{FlowCompletions, ResourceUse};
use super::throughput::ThroughputCurve;
use super::traffic::{TransferPath, TransferPlan};
use crate::base::sort;
use crate::design::finding::FindingSubject;

/// A flow counts as running during a span only if it reaches more than this fraction into it.
const OVERLAP_MARGIN: f64 = 1e-6;

/// What happened to one traffic pattern in one seed.
pub(super) struct TrafficMeasurement {
    /// Each transfer's time, from its start to the end of its last queue pair. A stranded transfer
    /// has none.
    pub transfer_seconds: Vec<Option<f64>>,
    /// The time from the start of the first flow to the end of the last, if there are flows.
    pub span: Option<TimeSpan>,
    /// The resource that held back the slowest flow.
    pub limit: Option<LimitingResource>,
    pub class_loads: BTreeMap<ResourceClass, ClassLoad>,
    pub throughput: ThroughputCurve,
}

/// A stretch of a run, in seconds from the start of the scenario.
#[derive(Clone, Copy, Default)]
pub(super) struct TimeSpan {
    pub start: f64,
    pub end: f64,
}

/// The load that some traffic puts on one class of resources.
#[derive(Clone, Copy)]
pub(super) struct ClassLoad {
    /// The first resource in use of the class, which stands for it in reports.
    pub resource: u32,
    /// The time that the busiest resource of the class needs for this traffic alone.
    pub seconds: f64,
}

/// The resource that held back a flow, with the facts that are needed to explain it.
#[derive(Clone, Copy)]
pub(super) struct LimitingResource {
    pub resource: u32,
    /// Whether the flow does not cross the resource, and is held by PFC pauses that spread from it.
    pub is_pause_victim: bool,
    /// The share of the traffic pattern's bytes on the resource that storage nodes forward.
    pub backend_share: f64,
    /// If the resource is in a storage group, that group's share of the pattern's reads or writes.
    pub group_share: Option<f64>,
    /// How many packets the flow sends for each one that is delivered.
    pub retransmission_factor: f64,
    /// The share of its sending port's rate that the flow's software can use.
    pub nic_efficiency: f64,
    /// The flows of all traffic patterns that use the resource while the flow runs.
    pub flow_count: u32,
    /// The sum of such flow counts over the resources of the same class and direction.
    pub class_flow_count: u32,
    /// How many resources of that class and direction are in use while the flow runs.
    pub class_resource_count: u32,
}

/// A seed's flows together with the solver's result for them.
#[derive(Clone, Copy)]
pub(super) struct SolvedFlows<'a> {
    pub network: &'a FlowNetwork<'a>,
    pub routed: &'a RoutedFlows,
    pub completion: &'a FlowCompletions,
}

impl ClassLoad {
    /// Sorts loads by their times, the highest first.
    pub fn sort_highest_first(loads: &mut [Self]) {
        sort::by(loads, |left, right| right.seconds.total_cmp(&left.seconds));
    }
}

impl TimeSpan {
    /// The length of the span in seconds.
    pub fn duration(self) -> f64 {
        self.end - self.start
    }

    /// The shortest span that contains both spans.
    fn covering(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }
}

impl SolvedFlows<'_> {
    /// Measures one traffic pattern, whose throughput was recorded during the solve.
    pub fn measure(&self, traffic_index: usize, throughput: ThroughputCurve) -> TrafficMeasurement {
        let routed = self.routed;
        let flows = &routed.flow_ranges[traffic_index];
        let transfer_count = routed.plans[traffic_index].transfers.len();

        let mut transfer_seconds: Vec<Option<f64>> = vec![None; transfer_count];
        let mut bytes_by_resource = vec![0.0; self.network.resources.len()];
        for flow in flows.clone() {
            // A transfer takes as long as its slowest queue pair.
            let transfer_index = routed.origins[flow as usize].transfer_index;
            let seconds = transfer_seconds[transfer_index as usize].get_or_insert(0.0);
            *seconds = seconds.max(self.span_with_latency(flow).duration());

            let size = routed.problem.flow(flow).size;
            for usage in routed.problem.resource_uses(flow) {
                bytes_by_resource[usage.resource as usize] += usage.weight * size;
            }
        }

        let slowest_flow = flows
            .clone()
            .max_by(|left, right| self.seconds_of(*left).total_cmp(&self.seconds_of(*right)));
        let flow_spans = flows.clone().map(|flow| self.span_with_latency(flow));

        TrafficMeasurement {
            transfer_seconds,
            span: flow_spans.reduce(TimeSpan::covering),
            limit: slowest_flow.and_then(|flow| self.limit_of(flow)),
            class_loads: class_loads(self.network, &bytes_by_resource),
            throughput,
        }
    }

    /// The time that a flow took, from its start to its end.
    pub fn seconds_of(&self, flow: u32) -> f64 {
        self.span_of(flow).duration()
    }

    /// Counts, for each resource, the flows that use it at some time during a span.
    pub fn flow_counts_during(&self, span: TimeSpan) -> Vec<u32> {
        let problem = &self.routed.problem;
        let margin = span.duration() * OVERLAP_MARGIN;
        let mut counts = vec![0_u32; self.network.resources.len()];

        for flow in 0..problem.flow_count() {
            let flow_span = self.span_of(flow);
            let overlaps =
                flow_span.start < span.end - margin && flow_span.end > span.start + margin;
            if !overlaps {
                continue;
            }

            // A merged flow counts as the flows that it stands for on each resource.
            let transfer = self.routed.transfer_of(flow);
            let is_merged = matches!(transfer.path, TransferPath::Merged(_));
            for usage in problem.resource_uses(flow) {
                let mut added = 1;
                if is_merged {
                    // Its weight includes its priority and the NIC's efficiency, which are undone.
                    let mut flows = usage.weight / transfer.priority;
                    if self.network.resource(usage.resource).is_sending_port() {
                        flows *= transfer.nic_efficiency;
                    }
                    added = flows.round() as u32;
                }

                let count = &mut counts[usage.resource as usize];
                *count = count.saturating_add(added);
            }
        }

        counts
    }

    /// The times at which a flow started and ended.
    pub fn span_of(&self, flow: u32) -> TimeSpan {
        TimeSpan {
            start: self.routed.problem.flow(flow).start,
            end: self.completion.finish_times[flow as usize],
        }
    }

    /// The same times, counted from when the flow began to wait out its transfer's latency.
    fn span_with_latency(&self, flow: u32) -> TimeSpan {
        let mut span = self.span_of(flow);
        span.start = (span.start - self.routed.transfer_of(flow).latency_seconds).max(0.0);
        span
    }

    /// Describes the resource that held a flow back for longest, if any did.
    fn limit_of(&self, flow: u32) -> Option<LimitingResource> {
        let resource_index = self.completion.limiting_resources[flow as usize]?;
        let resource = self.network.resource(resource_index);
        let flow_counts = self.flow_counts_during(self.span_of(flow));

        let mut class_flow_count: u32 = 0;
        let mut class_resource_count = 0;
        for (other, &flow_count) in self.network.resources.iter().zip(&flow_counts) {
            if flow_count > 0
                && other.class() == resource.class()
                && other.is_upward == resource.is_upward
            {
                class_flow_count = class_flow_count.saturating_add(flow_count);
                class_resource_count += 1;
            }
        }

        let uses = self.routed.problem.resource_uses(flow);
        let crosses_resource = uses.iter().any(|usage| usage.resource == resource_index);

        let origin = &self.routed.origins[flow as usize];
        let traffic_index = origin.traffic_index as usize;
        let plan = &self.routed.plans[traffic_index];

        Some(LimitingResource {
            resource: resource_index,
            is_pause_victim: !crosses_resource,
            backend_share: self.backend_share(traffic_index, resource_index),
            group_share: storage_group_share(self.network, plan, resource.subject),
            retransmission_factor: origin.retransmission_factor,
            nic_efficiency: self.routed.transfer_of(flow).nic_efficiency,
            flow_count: flow_counts[resource_index as usize],
            class_flow_count,
            class_resource_count,
        })
    }

    /// The share of a traffic pattern's bytes on a resource that storage nodes
    /// forward to each other.
    fn backend_share(&self, traffic_index: usize, resource: u32) -> f64 {
        let mut direct_bytes = 0.0;
        let mut backend_bytes = 0.0;

        for flow in self.routed.flow_ranges[traffic_index].clone() {
            let size = self.routed.problem.flow(flow).size;
            let (direct_uses, backend_uses) = self.routed.split_direct_and_backend(flow);

            direct_bytes += bytes_on_resource(direct_uses, size, resource);
            backend_bytes += bytes_on_resource(backend_uses, size, resource);
        }

        if backend_bytes > 0.0 {
            backend_bytes / (direct_bytes + backend_bytes)
        } else {
            0.0
        }
    }
}

/// Finds the load on each class of resources that is in use, from the bytes on each resource.
pub(super) fn class_loads(
    network: &FlowNetwork,
    bytes_by_resource: &[f64],
) -> BTreeMap<ResourceClass, ClassLoad> {
    let mut loads = BTreeMap::new();

    for (index, &bytes) in (0..).zip(bytes_by_resource) {
        if bytes > 0.0 {
            let resource = network.resource(index);
            let load = loads.entry(resource.class()).or_insert(ClassLoad {
                resource: index,
                seconds: 0.0,
            });
            load.seconds = load.seconds.max(bytes / resource.capacity.0);
        }
    }

    loads
}

/// The bytes that a flow of some size puts on one resource, through some of its uses.
fn bytes_on_resource(uses: &[ResourceUse], flow_size: f64, resource: u32) -> f64 {
    uses.iter()
        .filter(|usage| usage.resource == resource)
        .map(|usage| usage.weight * flow_size)
        .sum()
}

/// The share of a plan's reads or writes that a storage group serves, or holds as a backend.
/// It is `None` if the group takes no part.
fn storage_group_share(
    network: &FlowNetwork,
    plan: &TransferPlan,
    group: FindingSubject,
) -> Option<f64> {
    let mut group_bytes = 0.0;
    let mut total_bytes = 0.0;

    for transfer in &plan.transfers {
        let Some(io) = transfer.storage_io else {
            continue;
        };
        let bytes = transfer.bytes * transfer.copies;
        total_bytes += bytes;

        let serving_group = FindingSubject::Group(network.host(io.node).group.id);
        if serving_group == group {
            group_bytes += bytes;
        }

        for backend_transfer in plan.backend_transfers_of(transfer) {
            if let Some(drive_use) = backend_transfer.drive_use
                && network.resource(drive_use.resource).subject == group
            {
                group_bytes += bytes * drive_use.weight;
            }
        }
    }

    if group_bytes > 0.0 {
        Some(group_bytes / total_bytes)
    } else {
        None
    }
}
