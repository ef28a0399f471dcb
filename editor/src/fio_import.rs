//! Turns a fio benchmark report into a storage node's performance, or into the workload's demand.

use closplan_core::base::InputError;
use closplan_core::base::text::format_count;
use closplan_core::base::units::{ByteRate, Iops, Seconds, format_thousands};
use closplan_core::design::{Edit, GroupId, MeasuredPerformance, Project, Workload, apply};
use closplan_core::pipeline::storage_sizing::{
    StorageConstraint, StorageGroup, StorageNode, size_project_storage,
};
use closplan_files::import::fio::{FioMeasurement, FioReport};

const SMALL_BLOCKS: &str = "Small blocks measure IOPS, and not the peak bandwidth.";
const QUEUED: &str = "Many reads were in flight, so this includes queueing.";
const UNLOADED: &str = "Few reads were in flight, so the nodes can do more than this.";
const LIMITED: &str = "The run had a rate limit, so the nodes can do more than this.";
const NO_HEADROOM: &str = "The workload has no headroom, so the nodes are sized to run at 100% \
                           load.";

/// The most reads in flight on each client at which a run still counts as unloaded.
const MAX_UNLOADED_QUEUE_DEPTH: f64 = 2.0;

/// What a run is taken to measure. The report cannot say how many nodes or GPUs it covered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FioTarget {
    /// The performance of this many nodes of a storage group.
    StorageNodes(GroupId, u32),
    /// The demand of this many GPUs.
    WorkloadDemand { gpus: u32 },
}

/// A figure that a report can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FioMetric {
    Read,
    Write,
    Iops,
    Latency,
}

/// A proposal to set one figure from a report.
#[derive(Clone, Debug, PartialEq)]
pub struct FioChange {
    pub metric: FioMetric,
    pub label: &'static str,
    /// The current value, formatted.
    pub before: String,
    /// The proposed value, formatted.
    pub after: String,
    /// The reason why the change is not taken unless the user asks for it.
    pub caveat: Option<&'static str>,
    /// The proposed value in bytes per second, operations per second or seconds.
    value: f64,
}

/// Lists the figures that a report can set for one node or one GPU.
pub fn proposed_changes(
    project: &Project,
    report: &FioReport,
    target: FioTarget,
) -> Vec<FioChange> {
    let sizing = size_project_storage(project);
    let node = match target {
        FioTarget::StorageNodes(id, _) => sizing.group(id).map(|group| &group.node),
        FioTarget::WorkloadDemand { .. } => None,
    };
    let current = match node {
        Some(node) => Throughput::of_node(node),
        None => Throughput::of_gpu(&project.workload),
    };

    let mut changes = Vec::new();
    if let Some(reads) = report.best_read() {
        changes.push(rate_change(
            report,
            target,
            FioMetric::Read,
            reads,
            current.read_rate,
        ));
    }
    if let Some(writes) = report.best_write() {
        changes.push(rate_change(
            report,
            target,
            FioMetric::Write,
            writes,
            current.write_rate,
        ));
    }
    if let Some(reads) = report.highest_iops_reads() {
        changes.push(iops_change(report, target, reads, current.iops));
    }
    if let Some(node) = node {
        changes.extend(latency_change(report, node));
    }
    changes
}

/// Returns the edit that makes the `accepted` changes. Earlier measurements of other figures stay.
///
/// Returns `None` if the target is no longer a storage group of the design.
pub fn edit_for_changes(
    project: &Project,
    report: &FioReport,
    target: FioTarget,
    accepted: &[FioChange],
) -> Option<Edit> {
    let throughput = Throughput {
        read_rate: accepted_value(accepted, FioMetric::Read).map(ByteRate),
        write_rate: accepted_value(accepted, FioMetric::Write).map(ByteRate),
        iops: accepted_value(accepted, FioMetric::Iops).map(Iops),
    };
    let FioTarget::StorageNodes(id, node_count) = target else {
        return Some(set_gpu_demand(&project.workload, &throughput));
    };

    let sizing = size_project_storage(project);
    let node = &sizing.group(id)?.node;
    let mut group = project.design().group(id)?.clone();
    let earlier = group.storage.measured.take().unwrap_or_default();

    // A write rate holds only for the protection that it was measured with.
    let protection = match throughput.write_rate {
        Some(_) => Some(node.protection.clone()),
        None => earlier.protection,
    };
    let latency = accepted_value(accepted, FioMetric::Latency).map(Seconds);
    let nodes = format_count(node_count, "node", "nodes");

    group.storage.measured = Some(Box::new(MeasuredPerformance {
        origin: format!("{}, over {nodes}", report.version),
        protection,
        read_bytes_per_second: throughput.read_rate.or(earlier.read_bytes_per_second),
        write_bytes_per_second: throughput.write_rate.or(earlier.write_bytes_per_second),
        iops: throughput.iops.or(earlier.iops),
        latency_seconds: latency.or(earlier.latency_seconds),
    }));
    Some(Edit::PutGroup(group))
}

/// Describes what an edit would do to the node count of each storage group, a sentence for each.
pub fn describe_sizing_effects(project: &Project, edit: &Edit) -> Result<Vec<String>, InputError> {
    let old_sizing = size_project_storage(project);
    let edited = apply(project, edit)?;
    let new_sizing = size_project_storage(&edited);

    let mut sentences = Vec::new();
    for group in &new_sizing.groups {
        if let Some(old_group) = old_sizing.group(group.node.group) {
            let name = project.design().group_title(group.node.group);
            sentences.push(describe_count(&name, old_group.count, group));
        }
    }

    if edited.workload.headroom == 0.0 && new_sizing.groups.iter().any(is_sized_by_throughput) {
        sentences.push(NO_HEADROOM.to_owned());
    }
    Ok(sentences)
}

/// Returns the edit that puts a group back on the catalog's figures.
pub fn clear_measurements(project: &Project, id: GroupId) -> Option<Edit> {
    let mut group = project.design().group(id)?.clone();
    group.storage.measured = None;
    Some(Edit::PutGroup(group))
}

impl FioTarget {
    fn is_storage_nodes(self) -> bool {
        matches!(self, Self::StorageNodes(..))
    }

    /// Returns the number of nodes or GPUs that the report's totals are divided by.
    fn divisor(self) -> f64 {
        match self {
            Self::StorageNodes(_, node_count) => f64::from(node_count),
            Self::WorkloadDemand { gpus } => f64::from(gpus),
        }
    }
}

/// What one storage node delivers, or what one GPU demands.
struct Throughput {
    read_rate: Option<ByteRate>,
    write_rate: Option<ByteRate>,
    iops: Option<Iops>,
}

impl Throughput {
    /// Returns the figures that a storage node has now.
    fn of_node(node: &StorageNode) -> Self {
        Self {
            read_rate: node.read_rate.as_ref().map(|rate| rate.value),
            write_rate: node.write_rate.as_ref().map(|rate| rate.value),
            iops: node.iops.as_ref().map(|iops| iops.value),
        }
    }

    /// Returns what the workload asks of storage for each GPU. Its read rate may be stated as
    /// samples a second.
    fn of_gpu(workload: &Workload) -> Self {
        let rate_of_samples = workload
            .samples_per_second_per_gpu
            .zip(workload.sample_bytes)
            .map(|(sample_rate, sample_size)| ByteRate(sample_rate * sample_size.0));

        Self {
            read_rate: workload.read_bytes_per_second_per_gpu.or(rate_of_samples),
            write_rate: workload.write_bytes_per_second_per_gpu,
            iops: workload.random_iops_per_gpu,
        }
    }
}

/// Proposes a read rate or a write rate, as `metric` says.
fn rate_change(
    report: &FioReport,
    target: FioTarget,
    metric: FioMetric,
    measurement: FioMeasurement,
    current: Option<ByteRate>,
) -> FioChange {
    let label = match (target, metric) {
        (FioTarget::StorageNodes(..), FioMetric::Read) => "Read rate of a node",
        (FioTarget::StorageNodes(..), _) => "Write rate of a node",
        (FioTarget::WorkloadDemand { .. }, FioMetric::Read) => "Read rate of a GPU",
        (FioTarget::WorkloadDemand { .. }, _) => "Steady writes of a GPU",
    };

    // A run that did not push the nodes understates them, but it still shows a workload's demand.
    let caveat = match target {
        FioTarget::StorageNodes(..) if report.is_rate_limited => Some(LIMITED),
        FioTarget::StorageNodes(..) if measurement.is_small_io() => Some(SMALL_BLOCKS),
        _ => None,
    };

    let rate = measurement.rate / target.divisor();
    FioChange {
        metric,
        label,
        before: format_current(current),
        after: rate.to_string(),
        caveat,
        value: rate.0,
    }
}

/// Proposes the IOPS of a node or a GPU.
fn iops_change(
    report: &FioReport,
    target: FioTarget,
    reads: FioMeasurement,
    current: Option<Iops>,
) -> FioChange {
    let label = if target.is_storage_nodes() {
        "IOPS of a node"
    } else {
        "Random IOPS of a GPU"
    };
    // A node reaches its most IOPS only with no rate limit, and with many reads in flight.
    let caveat = match target {
        FioTarget::StorageNodes(..) if report.is_rate_limited => Some(LIMITED),
        FioTarget::StorageNodes(..) if is_queued(report, reads) == Some(false) => Some(UNLOADED),
        _ => None,
    };

    let iops = Iops(reads.iops.0 / target.divisor());
    FioChange {
        metric: FioMetric::Iops,
        label,
        before: format_current(current),
        after: iops.to_string(),
        caveat,
        value: iops.0,
    }
}

/// Proposes the report's lowest read latency as a node's latency without load.
fn latency_change(report: &FioReport, node: &StorageNode) -> Option<FioChange> {
    let reads = report.lowest_latency_reads()?;
    let latency = reads.latency()?;
    let caveat = if is_queued(report, reads)? {
        Some(QUEUED)
    } else {
        None
    };

    Some(FioChange {
        metric: FioMetric::Latency,
        label: "Latency with no load",
        before: format_current(node.measured_latency),
        after: latency.to_string(),
        caveat,
        value: latency.0,
    })
}

/// Whether reads had to queue. Returns `None` if their latency is not known.
fn is_queued(report: &FioReport, reads: FioMeasurement) -> Option<bool> {
    // By Little's law, the number in flight is the rate times the latency.
    let reads_in_flight = reads.iops.0 * reads.latency()?.0;
    let queue_depth = reads_in_flight / f64::from(report.client_count);
    Some(queue_depth > MAX_UNLOADED_QUEUE_DEPTH)
}

/// Formats the value that a change would replace.
fn format_current(value: Option<impl ToString>) -> String {
    match value {
        Some(value) => value.to_string(),
        None => "not set".to_owned(),
    }
}

/// Returns the new value of a figure, if the user accepted a change to it.
fn accepted_value(accepted: &[FioChange], metric: FioMetric) -> Option<f64> {
    let change = accepted.iter().find(|change| change.metric == metric)?;
    Some(change.value)
}

/// Returns the edit that sets those of the workload's figures that `demand` has.
fn set_gpu_demand(workload: &Workload, demand: &Throughput) -> Edit {
    let mut workload = workload.clone();

    if demand.read_rate.is_some() {
        workload.read_bytes_per_second_per_gpu = demand.read_rate;
        // The sample rate is another way to state the read rate.
        workload.samples_per_second_per_gpu = None;
    }
    if demand.write_rate.is_some() {
        workload.write_bytes_per_second_per_gpu = demand.write_rate;
    }
    if demand.iops.is_some() {
        workload.random_iops_per_gpu = demand.iops;
    }
    Edit::SetWorkload(Box::new(workload))
}

/// Says how a group's node count compares with `old_count`, or that it is too small.
fn describe_count(name: &str, old_count: u32, group: &StorageGroup) -> String {
    let nodes = format_count(group.count, "node", "nodes");
    let reason = group.binding_requirement().constraint.label();

    if group.required_nodes() > group.count {
        let limit = if group.is_auto {
            ", which is the sizing limit"
        } else {
            ""
        };
        let required = format_thousands(group.required_nodes());
        return format!("{name} would have {nodes}{limit}, and {reason} would take {required}.");
    }
    if group.count == old_count {
        return format!("{name} stays at {nodes}.");
    }

    let old_count = format_thousands(old_count);
    format!("{name} goes from {old_count} to {nodes}, sized by {reason}.")
}

/// Whether a group's count is automatic, and is set by bandwidth or IOPS.
fn is_sized_by_throughput(group: &StorageGroup) -> bool {
    let is_throughput = matches!(
        group.binding_requirement().constraint,
        StorageConstraint::Read | StorageConstraint::Write | StorageConstraint::Iops
    );
    group.is_auto && is_throughput
}
