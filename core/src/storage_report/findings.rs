//! Reports where the path to storage misses the workload's targets.

use super::context::StorageReportContext;
use super::fixes::{self, DEFAULT_HEADROOM, ROUNDING_TOLERANCE};
use super::latency::{MissedLatencyTarget, ReadLatencyModel};
use super::path_stage::{READ, StoragePathSegment, StoragePathStage, WRITE};
use super::storage_path::StoragePath;
use crate::base::text::format_count;
use crate::base::units::{Seconds, format_percent};
use crate::design::finding::{Finding, FindingCode, FindingSubject};
use crate::flow::{BottleneckKind, TrafficResult};

/// From this load on, a read waits some twenty times as long as it takes to serve.
const NEARLY_FULL_LOAD: f64 = 0.95;

/// Returns whether a time exceeds its target by more than rounding.
pub(super) fn misses_target(time: Seconds, target: Seconds) -> bool {
    time.0 > target.0 * (1.0 + ROUNDING_TOLERANCE)
}

/// Checks the path against the workload's targets for bandwidth, checkpoint time and latency.
pub(super) fn path_findings(
    context: StorageReportContext,
    path: &StoragePath,
    checkpoint: Option<&TrafficResult>,
    latency: Option<&ReadLatencyModel>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(check_bandwidth(context, path, READ));

    // A slow checkpoint says more than the narrow stage behind it.
    let slow_checkpoint =
        checkpoint.and_then(|checkpoint| check_checkpoint(context, path, checkpoint));
    findings.extend(slow_checkpoint.or_else(|| check_bandwidth(context, path, WRITE)));
    findings.extend(check_single_server(context, path));

    if let Some(latency) = latency {
        findings.extend(check_latency(latency));

        // Spare capacity matters once the targets are met.
        if findings.is_empty() {
            findings.extend(check_headroom(latency));
        }
    }
    findings
}

/// Warns if the modelled checkpoint takes longer than its target. Its fix widens what limits it, or
/// failing that relaxes the target.
fn check_checkpoint(
    context: StorageReportContext,
    path: &StoragePath,
    checkpoint: &TrafficResult,
) -> Option<Finding> {
    let workload = &context.project.workload;
    let target = workload.checkpoint_target()?;
    let time = checkpoint.worst_seconds?;
    let bottleneck = checkpoint.bottleneck.as_ref()?;
    if !misses_target(time, target) {
        return None;
    }

    // The pipeline has already reported a shortage of nodes.
    let stage = path
        .stages
        .iter()
        .find(|stage| stage.kind == bottleneck.kind && stage.subject == bottleneck.subject);
    let has_too_few_nodes = context
        .analysis
        .summary
        .findings
        .iter()
        .any(|finding| finding.code == FindingCode::TooFewNodes);
    if has_too_few_nodes && stage.is_some_and(StoragePathStage::is_at_nodes) {
        return None;
    }

    let mut message = format!(
        "In the model, a checkpoint takes {time}, against a target of {target}. {}",
        bottleneck.sentence
    );
    let mut fix = None;
    if bottleneck.kind == BottleneckKind::Processes {
        message.extend(few_shards_sentence(context));
        fix = fixes::shard_over_every_gpu(context, target);
    } else if let Some(stage) = stage {
        if is_at_servers(stage) {
            message.extend(few_shards_sentence(context));
        }
        fix = fixes::widen_stage(context, stage);

        // More nodes bring more ports and uplinks, which thins out the collisions there.
        if fix.is_none() && stage.part >= StoragePathSegment::Spine {
            fix = fixes::add_nodes_for_checkpoint(context, path, checkpoint, target);
        }
    }
    let fix = fix.unwrap_or_else(|| fixes::relax_checkpoint_target(workload, time));

    let finding = Finding::warning(
        FindingCode::CheckpointTargetMissed,
        bottleneck.subject,
        message,
    );
    Some(finding.with_fix(Some(fix)))
}

/// Whether a stage is at the servers' end, where more writers would widen it.
fn is_at_servers(stage: &StoragePathStage) -> bool {
    stage.part <= StoragePathSegment::LeafUplinks
}

/// Returns a sentence to append if the checkpoint's shards leave some servers idle.
fn few_shards_sentence(context: StorageReportContext) -> Option<String> {
    let workload = &context.project.workload;
    let shard_count = workload.checkpoint_shards?;
    if !workload.is_training() {
        return None;
    }

    let server_count = context.job_server_count();
    let writers = shard_count.div_ceil(context.gpus_per_server());
    if writers >= server_count {
        return None;
    }

    let shards = format_count(shard_count, "shard", "shards");
    let servers = format_count(server_count, "server", "servers");
    Some(format!(
        " With {shards}, the writes come from only {writers} of {servers}. \
         More shards would spread them."
    ))
}

/// Warns if the busiest stage cannot carry the demand in one direction.
fn check_bandwidth(
    context: StorageReportContext,
    path: &StoragePath,
    direction: usize,
) -> Option<Finding> {
    // The nodes and their ports are sized by the pipeline, which reports on them.
    let (stage, load) = path
        .stages
        .iter()
        .filter(|stage| !stage.is_at_nodes())
        .filter_map(|stage| Some((stage, stage.load[direction]?)))
        .max_by(|(_, left), (_, right)| left.total_cmp(right))?;
    let is_overloaded = load > 1.0 + ROUNDING_TOLERANCE;
    if !is_overloaded || fixes::scales_with_nodes(path, stage, direction) {
        return None;
    }

    let traffic = if direction == READ { "Reads" } else { "Writes" };
    let demand = path.demand[direction];
    let supply = stage.supply[direction]?;
    let stage_name = stage.name_in_sentence();
    let mut message =
        format!("{traffic} need {demand}, but get only {supply} through the {stage_name}.");
    if direction == WRITE && is_at_servers(stage) {
        message.extend(few_shards_sentence(context));
    }

    let finding = Finding::warning(FindingCode::PathTooNarrow, stage.subject, message);
    Some(finding.with_fix(fixes::widen_stage(context, stage)))
}

/// Warns if a server's software or NICs fall short of the rate that one server must reach.
fn check_single_server(context: StorageReportContext, path: &StoragePath) -> Option<Finding> {
    let workload = &context.project.workload;
    let targets = [
        workload.server_read_bytes_per_second,
        workload.server_write_bytes_per_second,
    ];
    let target = targets
        .into_iter()
        .flatten()
        .max_by(|left, right| left.0.total_cmp(&right.0))?;

    let (stage, total_supply) = path.narrowest_for_reads(StoragePathSegment::is_in_server)?;
    let supply = total_supply / f64::from(context.job_server_count());
    let falls_short = target > supply;
    if !falls_short {
        return None;
    }

    let stage_name = stage.name_in_sentence();
    let message =
        format!("A single server needs {target}, but gets only {supply} through the {stage_name}.");
    let finding = Finding::warning(FindingCode::PathTooNarrow, stage.subject, message);
    Some(finding.with_fix(fixes::widen_stage(context, stage)))
}

/// Warns if a percentile of read latency misses its target.
fn check_latency(latency: &ReadLatencyModel) -> Option<Finding> {
    let sizing = latency.context.sizing;
    let MissedLatencyTarget {
        percentile,
        target,
        estimate,
    } = latency.first_missed_target(&sizing.transport, latency.node_load)?;

    let message = match estimate {
        Some(estimate) => format!(
            "The {percentile} of reads is an estimated {estimate}, against a target of {target}. \
             A read takes {} with no load, and the nodes are {} busy.",
            latency.unloaded_latency(&sizing.transport),
            format_percent(latency.node_load)
        ),
        None => format!(
            "The {percentile} of reads has no bound, against a target of {target}: {}.",
            latency.saturated_queue_clauses().join(", and ")
        ),
    };

    let subject = FindingSubject::Group(sizing.groups.first()?.node.group);
    let fix =
        fixes::add_nodes_for_latency(latency).or_else(|| fixes::use_rdma_for_latency(latency));
    Some(Finding::warning(FindingCode::LatencyTargetMissed, subject, message).with_fix(fix))
}

/// Notes that the steady load nearly fills the nodes. The pipeline reports those it overloads.
fn check_headroom(latency: &ReadLatencyModel) -> Option<Finding> {
    let load = latency.node_load;
    if !(NEARLY_FULL_LOAD..=1.0).contains(&load) {
        return None;
    }

    let group = fixes::sole_serving_group(latency.context)?;
    let busy_nodes = f64::from(group.count) * load;
    let wanted_nodes = busy_nodes * (1.0 + DEFAULT_HEADROOM);
    let fix = fixes::grow_group(
        latency.context,
        latency.path,
        group,
        wanted_nodes,
        busy_nodes,
    );

    let message = format!(
        "The storage nodes are {} busy with the job's steady load. \
         Reads queue, and losing a node slows the job.",
        format_percent(load)
    );
    let subject = FindingSubject::Group(group.node.group);
    Some(Finding::note(FindingCode::NoHeadroom, subject, message).with_fix(fix))
}
