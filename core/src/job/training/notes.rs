//! Lists what the user should know of a training job's figures.

use super::communication::TimedCall;
use super::layout::TrainingLayout;
use super::step::{LARGEST_MEASURED_JOB, Step};
use super::task::TrainingTask;
use super::timeline::traffic_label;
use crate::base::units::format_thousands;
use crate::design::TrainingJob;
use crate::flow::JobHardware;

/// The limit on a kind of traffic is named if the GPUs wait for it for this share of a step.
const NOTABLE_SHARE: f64 = 0.02;

/// Lists the assumptions behind a step, and what limits its traffic.
pub(super) fn list_notes(
    task: &TrainingTask,
    overrides: &TrainingJob,
    hardware: &JobHardware,
    layout: &TrainingLayout,
    step: &Step,
    calls: &[TimedCall],
) -> Vec<String> {
    let mut notes = hardware.notes.clone();
    notes.extend(idle_gpus_note(task, hardware, layout));

    if hardware.connected_gpus < hardware.gpus {
        notes.push(format!(
            "Only {} of the {} GPUs can reach each other, so only those can train together.",
            format_thousands(hardware.connected_gpus),
            format_thousands(hardware.gpus)
        ));
    }
    if task.chip.is_none() {
        notes.push(
            "The servers have no GPU type, so the model is not checked against their memory."
                .to_owned(),
        );
    }
    if overrides.expert.is_some_and(|ways| ways > layout.expert) {
        notes.push(format!(
            "The model has too few experts for the scenario's expert parallelism, so the step has \
             a degree of {}.",
            layout.expert
        ));
    }
    if task
        .settings
        .interleave
        .is_some_and(|runs| runs > layout.interleave)
    {
        notes.push(format!(
            "Interleaving is lowered to {}, the most that this pipeline allows.",
            layout.interleave
        ));
    }
    if layout.gpus > LARGEST_MEASURED_JOB {
        notes.push(format!(
            "The model was checked against runs of up to {} GPUs, and this job is larger.",
            format_thousands(LARGEST_MEASURED_JOB)
        ));
    }
    if hardware.has_in_network_reduction && step.uses_fabric() {
        notes.push(
            "SHARP does not shorten this step. It speeds up an all-reduce, and a distributed \
             optimiser runs a reduce-scatter and an all-gather instead."
                .to_owned(),
        );
    }

    notes.extend(
        calls
            .iter()
            .filter_map(|timed| bottleneck_note(step, timed)),
    );
    notes
}

/// Says how many GPUs the layout leaves idle, if any.
fn idle_gpus_note(
    task: &TrainingTask,
    hardware: &JobHardware,
    layout: &TrainingLayout,
) -> Option<String> {
    let aligned_gpus = task.aligned_gpus(layout.tensor * layout.context, layout.expert);

    let reason = if layout.gpus <= aligned_gpus && aligned_gpus < task.available_gpus {
        "that keeps each of its groups inside a scale-up domain"
    } else if layout.gpus < task.available_gpus {
        "its layout does not divide them evenly"
    } else if layout.gpus < hardware.connected_gpus {
        "it asks for no more"
    } else {
        return None;
    };

    Some(format!(
        "The job uses {} of {} GPUs and leaves {} idle, because {reason}.",
        format_thousands(layout.gpus),
        format_thousands(hardware.connected_gpus),
        format_thousands(hardware.connected_gpus - layout.gpus)
    ))
}

/// Names what limits a call on the fabric, if the GPUs wait long for it.
fn bottleneck_note(step: &Step, timed: &TimedCall) -> Option<String> {
    let exposure = step.exposure(timed.traffic);
    if !exposure.crosses_fabric || exposure.exposed / step.seconds() < NOTABLE_SHARE {
        return None;
    }

    let bottleneck = timed.time.bottleneck.as_ref()?;
    Some(format!(
        "{}: {}",
        traffic_label(timed.traffic),
        bottleneck.sentence
    ))
}
