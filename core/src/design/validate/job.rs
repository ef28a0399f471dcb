//! Checks a workload's model, its training settings and its constants.
//!
//! Each setting is checked alone. Whether they suit each other and the cluster is for the job model
//! to say, because a user changes them one at a time.

use std::collections::BTreeMap;

use super::model_shape::validate_model_shape;
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::units::Seconds;
use crate::catalog::Catalog;
use crate::design::checks::{check_count, check_known_id, check_positive};
use crate::design::{ModelChoice, TrainingSettings, Workload};

/// The highest degree of tensor, pipeline or context parallelism. Three of them multiply to a `u32`.
const MAX_DEGREE: u32 = 1 << 10;
/// The longest sequence, and the most sequences in a step.
const MAX_LENGTH: u32 = 1 << 24;

/// Checks the `model`, `chip`, `training` and `constants` of a workload.
pub(super) fn validate(workload: &Workload) -> Result<(), InputError> {
    if let Some(model) = &workload.model {
        validate_model(model).map_err(|error| error.under("model"))?;
    }

    if let Some(id) = &workload.chip {
        let chips = Catalog::default().gpu_chips().iter();
        let known_ids = chips.map(|chip| chip.id.as_str());
        check_known_id("chip", id, known_ids.collect()).map_err(|error| error.under("chip"))?;
    }

    validate_training_counts(&workload.training).map_err(|error| error.under("training"))?;
    validate_training_amounts(&workload.training).map_err(|error| error.under("training"))?;
    validate_constants(&workload.constants).map_err(|error| error.under("constants"))
}

/// Checks that a shape is a possible one, or that the catalog has a preset of that id.
fn validate_model(model: &ModelChoice) -> Result<(), InputError> {
    match model {
        ModelChoice::Shape(shape) => validate_model_shape(shape),
        ModelChoice::Preset(id) => {
            let presets = Catalog::default().model_presets().iter();
            let known_ids = presets.map(|preset| preset.id.as_str());
            check_known_id("model preset", id, known_ids.collect())
        }
    }
}

/// Checks that each whole number that is set lies from 1 to its limit.
fn validate_training_counts(training: &TrainingSettings) -> Result<(), InputError> {
    for (key, name, count, max) in [
        (
            "gpus",
            "the number of training GPUs",
            training.gpus,
            100_000_000,
        ),
        ("sequence", "the sequence", training.sequence, MAX_LENGTH),
        (
            "global_batch",
            "the global batch",
            training.global_batch,
            MAX_LENGTH,
        ),
        (
            "micro_batch",
            "the microbatch",
            training.micro_batch,
            65_536,
        ),
        ("tensor", "tensor parallelism", training.tensor, MAX_DEGREE),
        (
            "pipeline",
            "pipeline parallelism",
            training.pipeline,
            MAX_DEGREE,
        ),
        (
            "context",
            "context parallelism",
            training.context,
            MAX_DEGREE,
        ),
        ("expert", "expert parallelism", training.expert, 65_536),
        (
            "interleave",
            "the interleave",
            training.interleave,
            MAX_DEGREE,
        ),
    ] {
        check_count("Training", name, count, max).map_err(|error| error.under(key))?;
    }
    Ok(())
}

/// Checks that each real number that is set is more than zero, and within its limit.
fn validate_training_amounts(training: &TrainingSettings) -> Result<(), InputError> {
    let compute_seconds = training.compute_seconds.map(|Seconds(seconds)| seconds);

    for (key, name, amount, max) in [
        (
            "tokens",
            "the number of tokens to train",
            training.tokens,
            1e18,
        ),
        (
            "flops_per_gpu",
            "a GPU's rate in FLOPS",
            training.flops_per_gpu,
            1e20,
        ),
        (
            "compute_seconds",
            "the computing time in seconds",
            compute_seconds,
            1e7,
        ),
    ] {
        if let Some(amount) = amount {
            check_positive(&format!("Training: {name}"), amount, max)
                .map_err(|error| error.under(key))?;
        }
    }
    Ok(())
}

/// Checks that each constant is one of the catalog's, and within the range that it gives.
fn validate_constants(constants: &BTreeMap<String, f64>) -> Result<(), InputError> {
    let catalog = Catalog::default();

    for (id, value) in constants {
        let Some(constant) = catalog.job_constant(id) else {
            let groups = catalog.job_constants().iter();
            let known = groups.flat_map(|group| &group.constants);
            let known_ids = known.map(|constant| constant.id.as_str());
            return check_known_id("constant", id, known_ids.collect())
                .map_err(|error| error.under(id));
        };

        ensure!(
            (constant.min..=constant.max).contains(value),
            OutOfRange,
            key = id,
            "{} must be from {} to {}. In a file, it is from {} to {}.",
            constant.name,
            constant.unit.format(constant.min),
            constant.unit.format(constant.max),
            constant.min,
            constant.max
        );
    }
    Ok(())
}
