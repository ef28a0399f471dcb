//! Checks the layout that a workload asks for against its model and its GPUs.

use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::text::format_count;
use crate::design::Workload;
use crate::flow::JobHardware;
use crate::pipeline::demand::service::Roofline;

/// Checks that a service of `gpus` GPUs can be laid out as the workload asks.
pub(super) fn check_settings(
    roofline: &Roofline,
    workload: &Workload,
    hardware: &JobHardware,
    gpus: u32,
) -> Result<(), InputError> {
    let model = &roofline.model;
    let settings = &workload.serving;
    let tensor = settings.tensor.unwrap_or(1);
    let expert = settings.expert.unwrap_or(1);
    let in_words = |count| format_count(count, "GPU", "GPUs");

    ensure!(
        gpus > 0,
        Impossible,
        "Add GPU servers to model the service."
    );
    ensure!(
        gpus <= hardware.gpus,
        Impossible,
        "The workload asks for {}, and the design has {} of one kind.",
        in_words(gpus),
        in_words(hardware.gpus)
    );
    ensure!(
        model.heads.is_multiple_of(tensor),
        Conflict,
        "Tensor parallelism of {tensor} does not divide the model's {} attention heads.",
        model.heads
    );
    ensure!(
        expert <= model.experts.max(1),
        Conflict,
        "Expert parallelism of {expert} is more than the model's {} experts.",
        model.experts
    );
    ensure!(
        expert.is_multiple_of(tensor) || tensor.is_multiple_of(expert),
        Conflict,
        "Of tensor parallelism of {tensor} and expert parallelism of {expert}, one must divide \
         the other."
    );

    let replica_gpus = tensor.max(expert);
    ensure!(
        replica_gpus <= gpus,
        Impossible,
        "One model replica needs {}, and the service has {}.",
        in_words(replica_gpus),
        in_words(gpus)
    );
    ensure!(
        replica_gpus <= hardware.connected_gpus,
        Impossible,
        "One model replica needs {}, and only {} can reach each other. Wire the servers to one \
         compute fabric.",
        in_words(replica_gpus),
        in_words(hardware.connected_gpus)
    );
    ensure!(
        settings.prefill_gpus.is_none_or(|prefill| prefill < gpus),
        Impossible,
        "The prefill pool leaves none of the service's {} to decode.",
        in_words(gpus)
    );
    Ok(())
}
