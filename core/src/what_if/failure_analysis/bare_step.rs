//! The step of a training job that has no tokens a second, which is the one that `simulate` gives.

use crate::base::InputError;
use crate::base::units::Seconds;
use crate::design::Workload;
use crate::flow::{SimulationInput, with_fabric_timer};
use crate::job::training::{TrainingLayout, time_step_with_overrides};
use crate::job::{JobDetail, run_with_assumptions};
use crate::what_if::job_metrics::JobResult;

/// A step that can be timed though its job does not fit, has no chip, or has an unsuitable layout.
pub(super) struct BareStep {
    /// The workload, with whatever had to be assumed.
    workload: Workload,
    layout: TrainingLayout,
    /// The time under the scenario's own failures.
    pub seconds: Seconds,
    /// A few words on why the job has no other figure.
    pub remark: &'static str,
}

impl BareStep {
    /// Times the step of a job whose run gave `result`. Returns `None` for a service, for a job
    /// that can run, and for a step that cannot be timed either.
    pub fn new(input: SimulationInput, result: &JobResult) -> Option<Self> {
        let workload = &input.project.workload;
        if !workload.is_training() {
            return None;
        }

        let Ok(performance) = result else {
            return Self::with_assumptions(input);
        };
        match &performance.detail {
            JobDetail::Training(figures) if !performance.summary.fits_in_memory => Some(Self {
                workload: workload.clone(),
                layout: figures.layout,
                seconds: figures.step_seconds,
                remark: "the model does not fit",
            }),
            _ => None,
        }
    }

    /// Times the same layout under the input's failures.
    pub fn retime(&self, input: SimulationInput) -> Result<Seconds, InputError> {
        with_fabric_timer(input, |timer| {
            time_step_with_overrides(&self.workload, &input.scenario.job, &self.layout, timer)
        })
    }

    /// Times the step of a job that the job model has refused.
    fn with_assumptions(input: SimulationInput) -> Option<Self> {
        let run = with_fabric_timer(input, |timer| {
            run_with_assumptions(&input.project.workload, &input.scenario.job, timer)
        });
        let run = run.ok()?;

        let remark = if run.is_rate_assumed {
            "the GPU type is assumed"
        } else {
            "with another layout"
        };
        Some(Self {
            workload: run.workload,
            layout: run.figures.layout,
            seconds: run.figures.step_seconds,
            remark,
        })
    }
}
