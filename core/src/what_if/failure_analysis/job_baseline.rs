//! The workload's job on one design, ready to be run again under one set of failures after another.

use super::bare_step::BareStep;
use super::reachability::Reachability;
use crate::base::units::Seconds;
use crate::base::{ErrorCode, InputError};
use crate::catalog::Role;
use crate::design::{FabricId, Project, Scenario};
use crate::failures::ComponentIndex;
use crate::flow::SimulationInput;
use crate::job::{JobDetail, JobPerformance, LayoutCache, run_job, run_job_with_layouts};
use crate::what_if::job_metrics::{JobResult, STEP_KEY, missing_reason, runnable, speed_metrics};
use crate::what_if::metric::{Metric, MissingReason};

/// A job that has been run once.
pub(crate) struct JobBaseline {
    /// The project with the job's layout pinned, since a failure does not lay the job out anew.
    pinned_project: Project,
    /// The routing, flow control and settings that the job runs under.
    pub scenario: Scenario,
    /// The fabrics that carry the job's traffic.
    fabrics: Vec<FabricId>,
    /// The run under the scenario's own failures.
    pub result: JobResult,
    /// The step of a training job that cannot run, if that can still be timed.
    bare_step: Option<BareStep>,
}

/// A job that has been run again, under further failures.
pub(crate) enum JobRerun {
    Whole(Box<JobResult>),
    /// Only the step is timed, because the job cannot run.
    Step(Result<Seconds, InputError>),
}

impl JobBaseline {
    /// Runs the workload of the input's project.
    pub fn new(input: SimulationInput, layouts: &mut LayoutCache) -> Self {
        let result = run_job_with_layouts(input, layouts);

        let mut pinned_project = input.project.clone();
        if let Ok(performance) = &result
            && let JobDetail::Training(figures) = &performance.detail
        {
            let workload = &mut pinned_project.workload;
            workload.training = figures.layout.to_settings(&workload.training);
        }

        let fabrics = input.project.design().fabrics_carrying(Role::Compute);
        Self {
            pinned_project,
            scenario: input.scenario.clone(),
            fabrics: fabrics.map(|fabric| fabric.id).collect(),
            bare_step: BareStep::new(input, &result),
            result,
        }
    }

    /// Whether the job has a figure, and may send over a link.
    pub fn uses_link(&self, components: &ComponentIndex, link: usize) -> bool {
        let has_figure = missing_reason(&self.result).is_none() || self.bare_step.is_some();
        if !has_figure || !components.is_data_link(link) {
            return false;
        }

        let fabric = components.link_fabric(link);
        fabric.is_some_and(|fabric| self.fabrics.contains(&fabric.id))
    }

    /// Works out the job's figures again, under the input's failures.
    pub fn rerun(&self, input: SimulationInput) -> JobRerun {
        match &self.bare_step {
            Some(step) => JobRerun::Step(step.retime(input)),
            None => JobRerun::Whole(Box::new(self.run_with_same_layout(input))),
        }
    }

    /// Runs the job with the baseline's layout, under the input's failures and settings.
    pub fn run_with_same_layout(&self, input: SimulationInput) -> JobResult {
        run_job(SimulationInput {
            project: &self.pinned_project,
            ..input
        })
    }

    /// Lists the job's speed under some failures. `rerun` is `None` if the baseline still holds.
    pub fn metrics(
        &self,
        components: &ComponentIndex,
        rerun: Option<&JobRerun>,
        reachability: Reachability,
    ) -> Vec<Metric> {
        let workload = &self.pinned_project.workload;
        let summary = &components.analysis.summary;

        // A service goes on without its stranded GPUs, even if the model finds no path to them.
        let mut result = match rerun {
            Some(JobRerun::Whole(result)) => result.as_ref(),
            _ => &self.result,
        };
        if !workload.is_training() && reachability.stranded_gpus > 0 && result.is_err() {
            result = &self.result;
        }
        let share_of_gpus = share_of_gpus_left(result, summary.figures.gpus, reachability);

        // Training stops if it loses a GPU that it needs, and a service only if it loses them all.
        let performance = if summary.has_incomplete_fabric(components.design, Role::Compute) {
            Err(MissingReason::Incomplete)
        } else if share_of_gpus == 0.0 || (workload.is_training() && share_of_gpus < 1.0) {
            Err(MissingReason::Stalls)
        } else {
            figures_of(result)
        };

        let mut metrics = speed_metrics(workload, performance, share_of_gpus);
        if let Err(MissingReason::DoesNotFit | MissingReason::NotTimed) = performance {
            self.fill_in_step(&mut metrics, rerun);
        }
        metrics
    }

    /// Gives the step's metric its value, if the job cannot run but its step can be timed.
    fn fill_in_step(&self, metrics: &mut [Metric], rerun: Option<&JobRerun>) {
        let metric = metrics.iter_mut().find(|metric| metric.key == STEP_KEY);
        let (Some(metric), Some(step)) = (metric, &self.bare_step) else {
            return;
        };

        metric.value = match rerun {
            Some(JobRerun::Step(Ok(seconds))) => Ok(seconds.0),
            Some(JobRerun::Step(Err(error))) if error.code == ErrorCode::NoPath => {
                Err(MissingReason::Stalls)
            }
            Some(_) => Err(MissingReason::NotTimed),
            None => Ok(step.seconds.0),
        };
        if metric.value.is_ok() {
            metric.remark = step.remark.to_owned();
        }
    }

    /// Says why the job has no figures, if it has none.
    pub fn note(&self) -> Option<String> {
        let error = runnable(&self.result).err()?;
        Some(format!(
            "The job has no throughput figure. {}",
            error.message
        ))
    }
}

/// Returns the share of the GPUs that a run counted on which are not stranded.
fn share_of_gpus_left(result: &JobResult, gpu_count: u32, reachability: Reachability) -> f64 {
    let needed = match result {
        Ok(performance) => performance.summary.gpus,
        Err(_) => gpu_count,
    };

    let left = gpu_count.saturating_sub(reachability.stranded_gpus);
    if reachability.stranded_gpus == 0 || left >= needed {
        return 1.0;
    }
    f64::from(left) / f64::from(needed)
}

/// Returns a run's figures, or why it has none.
fn figures_of(result: &JobResult) -> Result<&JobPerformance, MissingReason> {
    match (result, missing_reason(result)) {
        (Ok(performance), None) => Ok(performance),
        (_, reason) => Err(reason.unwrap_or(MissingReason::NotTimed)),
    }
}
