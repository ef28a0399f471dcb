//! Says what a job asks of its GPUs that they cannot do, in memory or in speed, and what would work.

use super::layout::TrainingLayout;
use super::memory::STATE_BYTES_PER_WEIGHT;
use super::search::has_fitting_layout;
use super::step::Step;
use super::task::{ComputingSource, TrainingTask};
use super::timeline::format_flops;
use crate::base::text::format_count;
use crate::base::units::{Bytes, format_thousands};
use crate::catalog::{Catalog, ModelPreset};
use crate::design::finding::Fix;
use crate::design::{Edit, ModelChoice, TrainingJob, Workload};
use crate::flow::JobHardware;
use crate::job::results::JobProblem;

/// In looking for the GPUs that a model needs, each count is about this many times the last.
const GPU_COUNT_GROWTH: f64 = 1.1;

/// The search for that count gives up after this many, at about ten times the least possible.
const MAX_GPU_COUNTS: u32 = 24;

/// No count beyond this is tried.
const MAX_GPUS: f64 = 1e6;

/// Describes the problem of a given computing time or rate, if it is beyond the chip's peak.
pub(super) fn peak_problem(
    workload: &Workload,
    overrides: &TrainingJob,
    task: &TrainingTask,
    layout: &TrainingLayout,
    step: &Step,
) -> Option<JobProblem> {
    let peak = task.peak_flops()?;
    let given = match task.computing_source()? {
        ComputingSource::Modelled(_) => return None,
        ComputingSource::GivenRate(_) => "rate",
        ComputingSource::GivenTime(_) => "computing time",
    };

    let model = &task.model;
    let per_token = model.matrix_operations() + model.attention_operations(layout.sequence);
    let rate = per_token * task.step_tokens_per_gpu(layout) / step.computing.total().0;
    if rate <= peak {
        return None;
    }

    let mut modelled = workload.clone();
    modelled.training.flops_per_gpu = None;
    modelled.training.compute_seconds = None;

    // Changing the workload cannot undo what the scenario sets.
    let is_scenarios = overrides.flops_per_gpu.is_some() || overrides.compute_seconds.is_some();
    Some(JobProblem {
        message: format!(
            "The given {given} is beyond what these GPUs can do. With attention it needs {} of \
             each, and their peak in {} is {}.",
            format_flops(rate),
            layout.precision.title(),
            format_flops(peak)
        ),
        fix: (!is_scenarios).then(|| set_workload("Let Closplan model the computing", &modelled)),
    })
}

/// Describes the problem of a layout that needs `needed` on each GPU, if it does not fit.
pub(super) fn memory_problem(
    workload: &Workload,
    overrides: &TrainingJob,
    hardware: &JobHardware,
    needed: Bytes,
) -> Option<JobProblem> {
    let hbm = hardware.chip?.hbm_bytes.value;
    if needed <= hbm {
        return None;
    }

    // Of a scenario's settings, only the size of the job limits what the workload could become.
    let job_size = TrainingJob {
        gpus: overrides.gpus,
        ..TrainingJob::default()
    };
    let remedies = Remedies {
        job_size,
        hardware,
        hbm,
    };
    let shortfall = format!(
        "{needed} on each GPU, which is {} more than the {hbm} of HBM",
        needed - hbm
    );

    // The smaller change is offered first: the layout alone, and then the size of the job too.
    let open_layout = workload.with_open_layout();
    let open_size = open_layout.with_open_size();
    for candidate in [&open_layout, &open_size] {
        if remedies.fits(candidate) {
            // Changing the workload cannot undo a degree that the scenario sets.
            let has_degrees = overrides
                .tensor
                .or(overrides.pipeline)
                .or(overrides.expert)
                .is_some();
            return Some(JobProblem {
                message: format!(
                    "This layout does not fit in memory. It needs {shortfall}. Another layout fits."
                ),
                fix: (!has_degrees)
                    .then(|| set_workload("Let Closplan choose the layout", candidate)),
            });
        }
    }

    Some(remedies.model_too_large(&open_size, &shortfall))
}

/// Tries changes to a workload against the memory of some GPUs.
struct Remedies<'a> {
    job_size: TrainingJob,
    hardware: &'a JobHardware,
    hbm: Bytes,
}

impl Remedies<'_> {
    /// Describes a workload's job on these GPUs.
    fn task(&self, workload: &Workload) -> TrainingTask {
        TrainingTask::new(workload, &self.job_size, self.hardware)
    }

    /// Whether any layout of a workload fits.
    fn fits(&self, workload: &Workload) -> bool {
        has_fitting_layout(&self.task(workload), self.hbm)
    }

    /// Describes a model that no layout fits. `shortfall` says what the timed layout needs.
    fn model_too_large(&self, workload: &Workload, shortfall: &str) -> JobProblem {
        let task = self.task(workload);
        let way_out = match self.gpus_needed(&task) {
            Some(gpus) => format!("The model needs about {} of them.", format_thousands(gpus)),
            None => "More GPUs would hardly help, so shorten the sequence or shrink the model."
                .to_owned(),
        };

        let fix = self.largest_fitting_preset(workload).map(|preset| {
            let label = format!("Train {} instead", preset.name);
            set_workload(&label, &with_preset(workload, preset))
        });

        JobProblem {
            message: format!(
                "No layout fits this model in the memory of {}. The one that is timed needs \
                 {shortfall}. {way_out}",
                format_count(task.available_gpus, "GPU", "GPUs")
            ),
            fix,
        }
    }

    /// Finds about the fewest GPUs, in whole servers, that a task fits on.
    fn gpus_needed(&self, task: &TrainingTask) -> Option<u32> {
        let per_server = self.hardware.gpus_per_server.max(1);
        let state = Bytes(task.model.parameters() * STATE_BYTES_PER_WEIGHT);
        let mut at_least = (state / self.hbm).max(f64::from(task.available_gpus) + 1.0);
        let mut task = task.clone();

        for _ in 0..MAX_GPU_COUNTS {
            if at_least > MAX_GPUS {
                break;
            }

            task.available_gpus = (at_least.ceil() as u32).next_multiple_of(per_server);
            if has_fitting_layout(&task, self.hbm) {
                return Some(task.available_gpus);
            }
            at_least = f64::from(task.available_gpus) * GPU_COUNT_GROWTH;
        }
        None
    }

    /// Finds the catalog's largest model that fits with the workload's other settings.
    fn largest_fitting_preset(&self, workload: &Workload) -> Option<&'static ModelPreset> {
        let mut largest = None;
        let mut most_parameters = 0.0;

        for preset in Catalog::default().model_presets() {
            let parameters = preset.shape.value.parameter_count();
            if parameters > most_parameters && self.fits(&with_preset(workload, preset)) {
                largest = Some(preset);
                most_parameters = parameters;
            }
        }
        largest
    }
}

fn with_preset(workload: &Workload, preset: &ModelPreset) -> Workload {
    Workload {
        model: Some(ModelChoice::Preset(preset.id.clone())),
        ..workload.clone()
    }
}

fn set_workload(label: &str, workload: &Workload) -> Fix {
    Fix::new(label, Edit::SetWorkload(Box::new(workload.clone())))
}
