//! Refuses training settings that contradict the model, the GPUs or each other.

use super::task::TrainingTask;
use crate::base::error::ensure;
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::base::{ErrorCode, InputError};
use crate::design::{Precision, TrainingJob};
use crate::flow::JobHardware;

/// Checks what can be told without trying any layout.
pub(super) fn check_task(
    task: &TrainingTask,
    overrides: &TrainingJob,
    hardware: &JobHardware,
) -> Result<(), InputError> {
    check_hardware(task, hardware)?;
    check_against_model(task, overrides)?;
    check_against_gpus(task)
}

/// Says why no layout has the given settings, when [`check_task`] has found nothing wrong.
pub(super) fn no_layout_error(task: &TrainingTask) -> InputError {
    let settings = &task.settings;
    let gpus = format_count(task.available_gpus, "GPU", "GPUs");

    let Some(batch) = settings.global_batch else {
        let message = format!(
            "No layout of {gpus} has these degrees of parallelism. Leave one of them out, and it \
             is chosen."
        );
        return InputError::new(ErrorCode::Conflict, message).under("workload.training");
    };

    let micro_batch = settings.micro_batch.unwrap_or(1);
    let microbatches = format!(
        "in microbatches of {}",
        format_count(micro_batch, "sequence", "sequences")
    );

    // Only once both degrees are given is there one number of copies to name.
    let cause = if settings.tensor.is_some() && settings.pipeline.is_some() {
        let copies = u64::from(task.available_gpus) / least_gpus_per_copy(task);
        format!(
            "among {} data-parallel replicas, {microbatches}. Make it a multiple of {}",
            format_thousands(copies),
            format_thousands(copies * u64::from(micro_batch))
        )
    } else {
        format!(
            "among the data-parallel replicas of any layout of {gpus}, {microbatches}. Change it"
        )
    };

    let message = format!(
        "A global batch of {} does not divide {cause}, or leave it out to have it chosen.",
        format_count(batch, "sequence", "sequences")
    );
    InputError::new(ErrorCode::Conflict, message).under("workload.training.global_batch")
}

/// Checks that the design has the GPUs, and that their speed is known.
fn check_hardware(task: &TrainingTask, hardware: &JobHardware) -> Result<(), InputError> {
    ensure!(
        task.available_gpus > 0,
        Impossible,
        "Add GPU servers to model a training job."
    );

    ensure!(
        task.computing_source().is_some(),
        Missing,
        key = "workload.training.flops_per_gpu",
        "The servers have no GPU type from the catalog, so their speed is not known. Choose a GPU \
         type for the server model, or give the TFLOPS per GPU or the computing time of a step."
    );

    if let Some(chip) = task.chip {
        ensure!(
            task.precision() != Precision::Fp8 || chip.fp8_flops.is_some(),
            Conflict,
            key = "workload.training.precision",
            "The {} cannot compute in FP8. Train in BF16, or choose other servers.",
            chip.name
        );
    }

    let wanted = task.settings.gpus.unwrap_or(0);
    let limit = if hardware.connected_gpus < hardware.gpus {
        "of the design's can reach each other. Wire more to one compute fabric and tenant"
    } else {
        "are in the design. Add servers"
    };
    ensure!(
        wanted <= hardware.connected_gpus,
        Conflict,
        key = "workload.training.gpus",
        "The training job asks for {} GPUs, and only {} {limit}, or ask for fewer.",
        format_thousands(wanted),
        format_thousands(hardware.connected_gpus)
    );
    Ok(())
}

/// Checks that the model can be split as the workload asks. A scenario's degrees also shape its own
/// traffic, which knows no model, so they are taken as they are.
fn check_against_model(task: &TrainingTask, overrides: &TrainingJob) -> Result<(), InputError> {
    let model = &task.model;
    let settings = &task.settings;

    let tensor = settings.tensor.unwrap_or(1);
    ensure!(
        overrides.tensor.is_some() || model.heads.is_multiple_of(tensor),
        Conflict,
        key = "workload.training.tensor",
        "Tensor parallelism of {tensor} does not divide the model's {} attention heads. Give a \
         degree that does, or leave it out to have it chosen.",
        model.heads
    );

    let stages = settings.pipeline.unwrap_or(1);
    ensure!(
        overrides.pipeline.is_some() || stages <= model.layers,
        Conflict,
        key = "workload.training.pipeline",
        "The pipeline has {stages} stages, and the model has only {}. Give it fewer stages.",
        format_count(model.layers, "layer", "layers")
    );

    let expert = settings.expert.unwrap_or(1);
    ensure!(
        expert == 1 || model.experts > 0,
        Conflict,
        key = "workload.training.expert",
        "Expert parallelism needs a mixture of experts, and this model is dense. Leave its \
         degree out, or choose a model with experts."
    );
    ensure!(
        expert <= model.experts.max(1),
        Conflict,
        key = "workload.training.expert",
        "Expert parallelism of {expert} is more than the model's {}. Give a lower degree.",
        format_count(model.experts, "expert", "experts")
    );

    let context = settings.context.unwrap_or(1);
    ensure!(
        context <= task.sequence(),
        Conflict,
        key = "workload.training.context",
        "Context parallelism of {context} is more than the {} of a sequence. Give a lower degree.",
        format_count(task.sequence(), "token", "tokens")
    );
    Ok(())
}

/// Checks that the given degrees fit the job's GPUs.
fn check_against_gpus(task: &TrainingTask) -> Result<(), InputError> {
    let settings = &task.settings;
    let stages = u64::from(settings.pipeline.unwrap_or(1));
    let expert = u64::from(settings.expert.unwrap_or(1));

    check_group_fits(
        task,
        "tensor × context × pipeline",
        least_gpus_per_copy(task),
    )?;
    check_group_fits(task, "expert × pipeline", expert * stages)
}

/// Checks that the job's GPUs make at least one group of a size, and whole groups if their number
/// is given. `degrees` says what the size is a product of.
fn check_group_fits(task: &TrainingTask, degrees: &str, size: u64) -> Result<(), InputError> {
    let gpus = u64::from(task.available_gpus);

    ensure!(
        size <= gpus,
        Conflict,
        key = "workload.training",
        "The layout is larger than the cluster: {degrees} parallelism takes {} GPUs, and the job \
         has {}. Lower a degree, or leave them out to have them chosen.",
        format_thousands(size),
        format_thousands(gpus)
    );

    ensure!(
        task.settings.gpus.is_none() || gpus.is_multiple_of(size),
        Conflict,
        key = "workload.training.gpus",
        "The job's {} GPUs do not divide into groups of {}, which {degrees} parallelism takes. \
         Give it {} GPUs, or change a degree.",
        format_thousands(gpus),
        format_thousands(size),
        format_thousands(gpus / size * size)
    );
    Ok(())
}

/// The GPUs of one data-parallel copy, if every degree that is left out is 1.
fn least_gpus_per_copy(task: &TrainingTask) -> u64 {
    let settings = &task.settings;
    let degrees = [settings.tensor, settings.context, settings.pipeline];

    degrees.into_iter().flatten().map(u64::from).product()
}
