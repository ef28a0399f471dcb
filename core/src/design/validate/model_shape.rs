//! Checks that the dimensions of a language model are in range, and agree with each other.

use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::units::{format_parameter_count, format_thousands};
use crate::catalog::ModelShape;
use crate::design::checks::{check_count, check_name};

/// The most layers in a model, and the most heads in a layer.
const MAX_LAYERS_OR_HEADS: u32 = 4_096;
/// The greatest width of a token, or of all attention heads together.
const MAX_WIDTH: u32 = 1 << 20;
/// The greatest inner width of a feed-forward block, and the largest vocabulary.
const MAX_INNER_WIDTH: u32 = 1 << 24;
const MAX_EXPERTS: u32 = 65_536;
/// The same limit as on a workload's `parameters`.
const MAX_PARAMETERS: f64 = 1e16;
/// A stated count below this is in the wrong unit: 70 for 70 billion, say.
const MIN_PARAMETERS: f64 = 1e4;

/// How many times the whole model a stated count of active parameters may be.
const ROUNDING_ALLOWANCE: f64 = 1.05;

/// The least share of a dense model's layers that a stated count of active parameters may be.
const MIN_DENSE_ACTIVE_SHARE: f64 = 0.8;

/// Checks that a shape is one of a possible model. An error's place is the key at fault.
pub fn validate_model_shape(shape: &ModelShape) -> Result<(), InputError> {
    if let Some(name) = &shape.name {
        check_name("The model", name).map_err(|error| error.under("name"))?;
    }

    validate_ranges(shape)?;
    ensure!(
        shape.kv_head_count() <= shape.heads,
        Conflict,
        key = "kv_heads",
        "The model has more KV heads than its {} attention heads.",
        format_thousands(shape.heads)
    );

    ensure!(
        shape.window.is_some() || shape.window_layers.is_none(),
        Conflict,
        key = "window_layers",
        "The model has layers with a window, but no window. Give its tokens, or leave the layers out."
    );

    validate_experts(shape)?;
    validate_parameter_counts(shape)
}

/// Checks each whole number alone.
fn validate_ranges(shape: &ModelShape) -> Result<(), InputError> {
    // An expert key at zero is one that was left out.
    let if_given = |count: u32| (count > 0).then_some(count);

    // A model that has experts of their own width in every layer has no dense block.
    let uses_ffn = shape.expert_ffn == 0 || shape.expert_layer_count() < shape.layers;

    // Where the width is needed, a 0 is passed on, so that the check below rejects it.
    let ffn = if_given(shape.ffn).or(uses_ffn.then_some(0));

    for (key, name, count, max) in [
        (
            "layers",
            "the number of layers",
            Some(shape.layers),
            MAX_LAYERS_OR_HEADS,
        ),
        ("hidden", "the hidden size", Some(shape.hidden), MAX_WIDTH),
        (
            "heads",
            "the number of attention heads",
            Some(shape.heads),
            MAX_LAYERS_OR_HEADS,
        ),
        (
            "kv_heads",
            "the number of KV heads",
            shape.kv_heads,
            MAX_LAYERS_OR_HEADS,
        ),
        (
            "attention_width",
            "the attention width",
            shape.attention_width,
            MAX_WIDTH,
        ),
        ("kv_latent", "the KV latent", shape.kv_latent, MAX_WIDTH),
        (
            "window",
            "the attention window",
            shape.window,
            MAX_INNER_WIDTH,
        ),
        (
            "window_layers",
            "the number of layers with a window",
            shape.window_layers,
            shape.layers,
        ),
        ("ffn", "the feed-forward width", ffn, MAX_INNER_WIDTH),
        (
            "vocabulary",
            "the vocabulary",
            Some(shape.vocabulary),
            MAX_INNER_WIDTH,
        ),
        (
            "experts",
            "the number of experts",
            if_given(shape.experts),
            MAX_EXPERTS,
        ),
        (
            "expert_ffn",
            "the expert width",
            if_given(shape.expert_ffn),
            MAX_INNER_WIDTH,
        ),
        (
            "shared_experts",
            "the number of shared experts",
            if_given(shape.shared_experts),
            MAX_EXPERTS,
        ),
    ] {
        check_count("The model", name, count, max).map_err(|error| error.under(key))?;
    }
    Ok(())
}

/// Checks the keys of a mixture of experts against each other.
fn validate_experts(shape: &ModelShape) -> Result<(), InputError> {
    if !shape.has_experts() {
        for (key, name, count) in [
            ("top_k", "a number of experts per token", shape.top_k),
            ("expert_ffn", "an expert width", shape.expert_ffn),
            (
                "expert_layers",
                "a number of expert layers",
                shape.expert_layers,
            ),
            (
                "shared_experts",
                "a number of shared experts",
                shape.shared_experts,
            ),
        ] {
            ensure!(
                count == 0,
                Conflict,
                key = key,
                "The model has {name} but no experts. Give the experts, or leave it out."
            );
        }
        return Ok(());
    }

    ensure!(
        (1..=shape.experts).contains(&shape.top_k),
        OutOfRange,
        key = "top_k",
        "The model: the experts that each token is sent to must be from 1 to its {} experts.",
        format_thousands(shape.experts)
    );
    ensure!(
        shape.expert_layers <= shape.layers,
        Conflict,
        key = "expert_layers",
        "The model has more expert layers than its {} layers.",
        format_thousands(shape.layers)
    );
    Ok(())
}

/// Checks the counts that are stated, and the size that results.
fn validate_parameter_counts(shape: &ModelShape) -> Result<(), InputError> {
    for (key, name, count) in [
        ("parameters", "the parameters", shape.parameters),
        (
            "active_parameters",
            "the active parameters",
            shape.active_parameters,
        ),
        (
            "attention_parameters",
            "the attention parameters",
            shape.attention_parameters,
        ),
    ] {
        ensure!(
            count.is_none_or(|count| (MIN_PARAMETERS..=MAX_PARAMETERS).contains(&count)),
            OutOfRange,
            key = key,
            "The model: {name} must be from 10,000 to 1e16. In a file, 70 billion is 70e9."
        );
    }

    let total = shape.parameter_count();
    ensure!(
        total <= MAX_PARAMETERS,
        TooLarge,
        "The model's dimensions give more than 1e16 parameters, which is the limit."
    );

    let Some(active) = shape.active_parameters else {
        return Ok(());
    };

    // A published count is rounded, so a dense model's may be a little over its derived size.
    ensure!(
        active <= total * ROUNDING_ALLOWANCE,
        Conflict,
        key = "active_parameters",
        "The model has more active parameters than its {} parameters.",
        format_parameter_count(total)
    );

    let in_chosen_experts = shape.routed_parameter_count() * shape.active_expert_share();
    ensure!(
        active >= in_chosen_experts,
        Conflict,
        key = "active_parameters",
        "The model has too few active parameters: a token's {} of {} experts alone hold {}.",
        format_thousands(shape.top_k),
        format_thousands(shape.experts),
        format_parameter_count(in_chosen_experts)
    );

    // A published count may leave out both embeddings.
    let in_layers = total - 2.0 * shape.embedding_parameter_count();
    ensure!(
        shape.active_expert_share() < 1.0 || active >= in_layers * MIN_DENSE_ACTIVE_SHARE,
        Conflict,
        key = "active_parameters",
        "The model has too few active parameters: a token skips no experts, so it meets nearly \
         all {} parameters. Give its experts, or leave the active parameters out.",
        format_parameter_count(total)
    );
    Ok(())
}
