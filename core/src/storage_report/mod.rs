//! The storage report: a workload checked against the nodes and the fabric that a design gives it.
//!
//! It sits above the pipeline, since it routes traffic over the port map.
//! `docs/reference/storage.md` gives the method. Every file reads its inputs from `context`.
//!
//! [`storage_report`] fills the types of `report` from these parts:
//!
//! - `storage_path` compares demand with supply at each `path_stage`, from servers to drives.
//! - `latency` models a read over the `longest_path`, and `latency_sections` explains it.
//! - `protocol` describes the transport, and advises on RDMA or TCP.
//! - `capacity_sections` and `protection_section` describe each group, and `rebuild` times its rebuild.
//! - `findings` reports the missed targets, and `fixes` proposes edits for them.
//! - `verdict` writes the opening sentences.
//!
//! [`acceptance_plan`], in `acceptance`, combines `acceptance_gates` and `failure_drills`.

mod acceptance;
mod acceptance_gates;
mod capacity_sections;
mod context;
mod failure_drills;
mod findings;
mod fixes;
mod latency;
mod latency_sections;
mod longest_path;
mod path_stage;
mod protection_section;
mod protocol;
mod rebuild;
mod report;
mod storage_path;
mod verdict;

pub use acceptance::{AcceptancePlan, acceptance_plan};
pub use acceptance_gates::{
    AcceptanceCheck, AcceptanceGate, PASSING_SHARE, PassMark, RANDOM_READ_QUEUE_DEPTH,
};
use context::StorageReportContext;
pub use failure_drills::FailureDrill;
use latency::ReadLatencyModel;
pub use path_stage::{StoragePathSegment, StoragePathStage};
pub use report::{StorageGroupReport, StorageReport};
use storage_path::StoragePath;

use crate::base::InputError;
use crate::base::units::Bytes;
use crate::design::Project;
use crate::flow::SimulationResult;
use crate::job::DesignCheckpoints;
use crate::pipeline::Analysis;
use crate::pipeline::storage_sizing::{StorageGroup, StorageLayer, size_project_storage};

/// Builds the storage report of the project's shown design.
///
/// `checkpoint_run` is the result of simulating `Scenario::checkpoint` on the same project.
pub fn storage_report(
    project: &Project,
    analysis: &Analysis,
    checkpoint_run: &Result<SimulationResult, InputError>,
) -> StorageReport {
    let workload = &project.workload;
    let sizing = size_project_storage(project);
    let context = StorageReportContext::new(project, analysis, &sizing);
    let path_or_error = StoragePath::build(context);
    let path = path_or_error.as_ref().ok();
    let latency = path.and_then(|path| ReadLatencyModel::estimate(context, path));

    // The modelled checkpoint counts only for a training job whose path is complete.
    let checkpoint = match checkpoint_run {
        Ok(run) if path.is_some() && workload.is_training() => run.traffic.first(),
        _ => None,
    };
    let checkpoints = DesignCheckpoints::new(project, analysis, &sizing, Some(checkpoint_run));
    let schedule = checkpoints
        .schedule()
        .with_service_writes(sizing.demand.service.write_rate);

    let mut sections = sizing.demand.sections.clone();
    sections.extend(schedule.sections(checkpoints.times.source, checkpoints.times.restore));
    if !sizing.groups.is_empty() {
        sections.push(protocol::protocol_section(context, latency.as_ref()));
    }
    if let Some(latency) = &latency {
        sections.push(latency_sections::budget_section(latency));
        sections.push(latency_sections::percentile_section(latency));
    }

    let groups = sizing
        .groups
        .iter()
        .filter_map(|group| group_report(context, group, schedule.bytes_written_per_day()));
    let mut report = StorageReport {
        verdict: verdict::verdict_sentences(context, checkpoint),
        groups: groups.collect(),
        sections,
        demand_section_count: sizing.demand.sections.len(),
        ..StorageReport::default()
    };
    match &path_or_error {
        Ok(path) => {
            report.path = path.stages.clone();
            report.narrowest = path.bottleneck_sentences(checkpoint);
            report.findings = findings::path_findings(context, path, checkpoint, latency.as_ref());
        }
        Err(error) => report.narrowest = vec![error.message.clone()],
    }
    report
}

/// Builds the report on one group. `daily_writes` is what the whole job writes in a day.
fn group_report(
    context: StorageReportContext,
    group: &StorageGroup,
    daily_writes: Option<Bytes>,
) -> Option<StorageGroupReport> {
    let design_group = context.design.group(group.node.group)?;
    let model = context.project.catalog().model(&design_group.model)?;

    // Frontend nodes hold no data, so they have no flash or protection to describe.
    let sections = if group.node.layer == StorageLayer::Frontend {
        Vec::new()
    } else {
        vec![
            capacity_sections::flash_section(context, group),
            capacity_sections::endurance_section(context, group, daily_writes),
            protection_section::protection_section(context, group),
        ]
    };

    Some(StorageGroupReport {
        id: design_group.id,
        name: context.design.group_label(design_group.id),
        model: model.short_name(),
        count: group.count,
        is_auto: group.is_auto,
        reason: verdict::explain_node_count(group),
        needs: group.requirements.clone(),
        sections,
    })
}
