//! The acceptance plan: gates with predicted figures, failure drills, and when to stop.

use serde::{Deserialize, Serialize};

use super::acceptance_gates::{AcceptanceGate, FileSystem, build_gate};
use super::context::StorageReportContext;
use super::failure_drills::{FailureDrill, failure_drills};
use crate::base::InputError;
use crate::design::Project;
use crate::pipeline::Analysis;
use crate::pipeline::storage_sizing::size_project_storage;

/// The tests that a built storage system must pass before it is accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcceptancePlan {
    /// The gate at half scale, and then the gate at full scale.
    pub gates: Vec<AcceptanceGate>,
    pub drills: Vec<FailureDrill>,
    pub stop_criteria: Vec<String>,
}

/// Builds a design's acceptance plan, or says why it has none. It simulates every gate and drill,
/// so it takes longer than the storage report.
pub fn acceptance_plan(
    project: &Project,
    analysis: &Analysis,
) -> Result<AcceptancePlan, InputError> {
    let sizing = size_project_storage(project);
    let context = StorageReportContext::new(project, analysis, &sizing);
    let systems = sizing.by_system();
    let file_systems = FileSystem::list(context, &systems)?;

    let half_scale = build_gate(context, &file_systems, 50)?;
    let full_scale = build_gate(context, &file_systems, 100)?;
    Ok(AcceptancePlan {
        gates: vec![half_scale, full_scale],
        drills: failure_drills(context)?,
        stop_criteria: stop_criteria(context),
    })
}

/// Lists the observations that should halt the tests.
fn stop_criteria(context: StorageReportContext) -> Vec<String> {
    let mut stop_criteria = vec![
        "Any check fails twice in a row. Find the cause before the next gate.".to_owned(),
        "fio reports an I/O error, or a server loses its storage during a drill.".to_owned(),
        "Full scale gives less than half scale did, which points to congestion.".to_owned(),
        "A rebuild takes over twice its predicted time, or drives wear faster than their rating."
            .to_owned(),
    ];

    // Only RDMA depends on a lossless fabric.
    if context.sizing.transport.protocol.tcp.is_none() {
        stop_criteria.push(
            "A switch drops packets of the lossless class, or stays paused after the load ends."
                .to_owned(),
        );
    }
    stop_criteria
}

impl AcceptancePlan {
    /// Says what the gates run against, in a sentence or two.
    pub fn scope(&self) -> &'static str {
        if self.gates.iter().any(|gate| gate.file_systems > 1) {
            "Each gate runs the first servers of the design against one file system at a time. \
             Each file system is tested against its share of the workload."
        } else {
            "Each gate runs the first servers of the design against all of the storage."
        }
    }
}
