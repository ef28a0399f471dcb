//! The edits that the storage report's findings offer.

use super::context::{StorageReportContext, format_node_count};
use super::latency::ReadLatencyModel;
use super::path_stage::{READ, StoragePathSegment, StoragePathStage, WRITE};
use super::storage_path::StoragePath;
use crate::base::units::{Ratio, Seconds, format_percent};
use crate::design::finding::{FindingSubject, Fix};
use crate::design::{Bundle, DeviceCount, Edit, Group, MAX_DEVICES, StorageAccess, Workload};
use crate::flow::{BottleneckKind, TrafficResult};
use crate::pipeline::demand::{process_write_rate, shard_size};
use crate::pipeline::fixes::unpin_peer_links;
use crate::pipeline::storage_sizing::{StorageGroup, StorageLayer};

/// A figure within this share of its target differs from it only by rounding.
pub(super) const ROUNDING_TOLERANCE: f64 = 1e-6;
/// The headroom that is proposed for nodes that are nearly full.
pub(super) const DEFAULT_HEADROOM: f64 = 0.2;
/// The most headroom that a fix proposes, which is 1,000%.
const MAX_HEADROOM: f64 = 10.0;
/// Loads and headroom are tried in twentieths, which are steps of 5%.
const STEP_COUNT: u32 = 20;

/// Proposes the modelled time, rounded up to a tenth of a second, as the checkpoint's target.
pub(super) fn relax_checkpoint_target(workload: &Workload, time: Seconds) -> Fix {
    let target = Seconds((time.0 * 10.0).ceil() / 10.0);
    let relaxed = Workload {
        checkpoint_seconds: Some(target),
        ..workload.clone()
    };
    Fix::new(
        format!("Set the target to {target}"),
        Edit::SetWorkload(Box::new(relaxed)),
    )
}

/// Proposes a shard for every GPU, if that many processes could meet the checkpoint's target.
pub(super) fn shard_over_every_gpu(context: StorageReportContext, target: Seconds) -> Option<Fix> {
    let workload = &context.project.workload;
    let sharded = Workload {
        checkpoint_shards: None,
        ..workload.clone()
    };

    let shard = shard_size(&sharded, context.sizing.demand.gpus)?;
    if sharded == *workload || shard / process_write_rate(&sharded) > target {
        return None;
    }

    let edit = Edit::SetWorkload(Box::new(sharded));
    Some(Fix::new("Write from every GPU", edit))
}

/// Proposes more nodes, in proportion to how far the checkpoint overruns its target.
pub(super) fn add_nodes_for_checkpoint(
    context: StorageReportContext,
    path: &StoragePath,
    checkpoint: &TrafficResult,
    target: Seconds,
) -> Option<Fix> {
    let group = sole_serving_group(context)?;
    let time = checkpoint.worst_seconds?;
    let node_write_rate = group.node.port_limited_rates()[WRITE].as_ref()?.value;

    let busy_nodes = checkpoint.bytes.0 / target.0 / node_write_rate.0;
    let wanted_nodes = f64::from(group.count) * time.0 / target.0;
    grow_group(context, path, group, wanted_nodes, busy_nodes)
}

/// Proposes enough nodes to bring their load down to the highest that meets the latency targets.
pub(super) fn add_nodes_for_latency(latency: &ReadLatencyModel) -> Option<Fix> {
    let context = latency.context;
    let transport = &context.sizing.transport;
    let group = sole_serving_group(context)?;

    let step_size = 1.0 / f64::from(STEP_COUNT);
    let acceptable_load = (1..STEP_COUNT)
        .rev()
        .map(|step| f64::from(step) * step_size)
        .filter(|load| *load < latency.node_load)
        .find(|load| latency.first_missed_target(transport, *load).is_none())?;

    let busy_nodes = f64::from(group.count) * latency.node_load;
    let wanted_nodes = busy_nodes / acceptable_load;
    grow_group(context, latency.path, group, wanted_nodes, busy_nodes)
}

/// Proposes RDMA if that alone would meet the latency targets.
pub(super) fn use_rdma_for_latency(latency: &ReadLatencyModel) -> Option<Fix> {
    let rdma = latency.context.sizing.transport.over_tcp_or_rdma(false)?;
    if latency
        .first_missed_target(&rdma, latency.node_load)
        .is_some()
    {
        return None;
    }
    use_rdma(latency.context)
}

/// Proposes to bring a group to `wanted_nodes`, of which the load would fill `busy_nodes`.
///
/// An automatic group grows by the workload's headroom if it can. Otherwise its count is pinned.
pub(super) fn grow_group(
    context: StorageReportContext,
    path: &StoragePath,
    group: &StorageGroup,
    wanted_nodes: f64,
    busy_nodes: f64,
) -> Option<Fix> {
    let workload = &context.project.workload;
    let step_count = f64::from(STEP_COUNT);

    // The headroom is rounded up to a whole step. The tolerance keeps a rounding error from adding
    // one.
    let exact_headroom = wanted_nodes / busy_nodes - 1.0;
    let headroom = (exact_headroom * step_count - ROUNDING_TOLERANCE).ceil() / step_count;

    let is_valid_rise = headroom > workload.headroom && headroom <= MAX_HEADROOM;
    if group.is_auto && is_valid_rise && path_carries_headroom(context, path, headroom) {
        let label = format!("Use {} headroom", format_percent(headroom));
        let raised = Workload {
            headroom,
            ..workload.clone()
        };
        return Some(Fix::new(label, Edit::SetWorkload(Box::new(raised))));
    }

    let count = wanted_nodes.ceil() as u32;
    if count > MAX_DEVICES {
        return None;
    }

    let design_group = context.design.group(group.node.group)?;
    let grown = Group {
        count: DeviceCount::Pinned(count),
        // A plan that the new count has reached is dropped.
        planned: design_group.planned.filter(|planned| *planned > count),
        ..design_group.clone()
    };
    let label = format!("Use {}", format_node_count(count));
    Some(Fix::new(label, Edit::PutGroup(grown)))
}

/// Proposes to lift the setting that limits a stage: the protocol, a speed or a ratio.
pub(super) fn widen_stage(context: StorageReportContext, stage: &StoragePathStage) -> Option<Fix> {
    let bundle = match stage.subject {
        FindingSubject::Bundle(id) if stage.kind == BottleneckKind::Uplinks => {
            context.design.bundle(id)?
        }
        FindingSubject::Bundle(id) => return use_full_speed(context.design.bundle(id)?),
        _ if stage.part == StoragePathSegment::Software => return use_rdma(context),
        _ => return None,
    };

    let figures = context.analysis.summary.figures.group(bundle.from)?;
    let switch_group = context.design.group(bundle.from)?;
    if bundle.is_peer() && bundle.per_device.is_some() {
        return unpin_peer_links(context.design, switch_group);
    }

    let non_blocking = switch_group.with_non_blocking_uplinks();
    if !figures.oversubscription?.exceeds(Ratio::ONE) || non_blocking == *switch_group {
        return None;
    }
    Some(Fix::new("Use 1:1", Edit::PutGroup(non_blocking)))
}

/// Proposes to let host ports whose speed is pinned run as fast as they can.
fn use_full_speed(bundle: &Bundle) -> Option<Fix> {
    if bundle.ports.is_none() || bundle.gbps.is_none() || !bundle.links.is_empty() {
        return None;
    }

    let unpinned = Edit::PutBundle(Bundle {
        gbps: None,
        ..bundle.clone()
    });
    Some(Fix::new("Use the ports' full speed", unpinned))
}

/// Returns the group that serves the GPUs, if there is only one and it is not a pool of servers.
pub(super) fn sole_serving_group(context: StorageReportContext<'_>) -> Option<&StorageGroup> {
    let mut serving = context
        .sizing
        .groups
        .iter()
        .filter(|group| group.node.layer != StorageLayer::Backend);
    let first = serving.next()?;
    if first.node.is_pooled || serving.next().is_some() {
        return None;
    }
    Some(first)
}

/// Returns whether a stage grows with the storage nodes, and carries all that they do.
pub(super) fn scales_with_nodes(
    path: &StoragePath,
    stage: &StoragePathStage,
    direction: usize,
) -> bool {
    let Some(supply) = stage.supply[direction] else {
        return false;
    };

    let node_supply = path.throughput_of(direction, StoragePathStage::is_at_nodes);
    stage.part >= StoragePathSegment::Spine
        && node_supply.0 <= supply.0 * (1.0 + ROUNDING_TOLERANCE)
}

/// Returns whether every stage would still carry the demand with a new headroom.
///
/// Headroom is asked of the whole path, but only the nodes' end grows to meet it.
fn path_carries_headroom(context: StorageReportContext, path: &StoragePath, headroom: f64) -> bool {
    let demand_rise = (1.0 + headroom) * context.expected_load_factor();

    for stage in &path.stages {
        for direction in [READ, WRITE] {
            let fits = stage.load[direction]
                .is_none_or(|load| load * demand_rise <= 1.0 + ROUNDING_TOLERANCE);
            if !fits && !scales_with_nodes(path, stage, direction) {
                return false;
            }
        }
    }
    true
}

/// Proposes an RDMA protocol with GPUDirect, if the storage serves one and it is not yet in use.
fn use_rdma(context: StorageReportContext) -> Option<Fix> {
    let transport = &context.sizing.transport;
    let rdma = transport.over_tcp_or_rdma(false)?;
    if transport.has_gpudirect || !rdma.protocol.gpudirect {
        return None;
    }

    let label = if rdma.protocol == transport.protocol {
        "Use GPUDirect".to_owned()
    } else {
        format!("Use {}", rdma.protocol.name)
    };

    // Of the user's settings, only the media's time is independent of the protocol.
    let access = StorageAccess {
        protocol: Some(rdma.protocol.id.clone()),
        media_seconds: context.design.access.media_seconds,
        ..StorageAccess::default()
    };
    Some(Fix::new(label, Edit::SetAccess(access)))
}
