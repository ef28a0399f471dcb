//! Reads the shape of a language model from its Hugging Face `config.json`.
//!
//! Each family of models has its own names for the same dimensions. `keys` looks a dimension up
//! under all of its names, and `attention` and `feed_forward` read the two halves of a layer.

mod attention;
mod feed_forward;
mod keys;

use closplan_core::base::{ErrorCode, InputError};
use closplan_core::catalog::ModelShape;
use closplan_core::design::validate_model_shape;
use closplan_core::ensure;
use closplan_core::file_format::read_json;
use keys::ConfigKeys;
use serde_json::Value;

const LAYERS: &[&str] = &["num_hidden_layers", "n_layer", "n_layers", "num_layers"];
const HIDDEN: &[&str] = &["hidden_size", "n_embd", "n_embed", "d_model"];
const HEADS: &[&str] = &["num_attention_heads", "n_head", "n_heads", "num_heads"];
const VOCABULARY: &[&str] = &["vocab_size", "padded_vocab_size"];

/// Keys that mark a model which no shape describes, each with what it says of that model.
const UNSUPPORTED_KEYS: [(&str, &str); 6] = [
    ("is_encoder_decoder", "has an encoder and a decoder"),
    ("hybrid_override_pattern", "has state-space layers"),
    ("mamba_d_state", "has state-space layers"),
    ("ssm_state_size", "has state-space layers"),
    ("state_size", "has state-space layers"),
    ("block_configs", "has layers of differing widths"),
];

/// The longest name that is taken from the file.
const MAX_NAME_BYTES: usize = 60;

/// Reads a `config.json`. Of a model that also sees or hears, it reads the language model.
pub fn read_model_config(text: &str) -> Result<ModelShape, InputError> {
    let document: Value = read_json("config.json", text)?;
    let keys = ConfigKeys::of_language_model(&document);
    check_is_transformer(&keys)?;

    // Transformers leaves a key out of the file only if it has the default value. That default is
    // a tied embedding, but most families override it for a nested model.
    let tied_embeddings = keys.flag("tie_word_embeddings")?;
    let tied_in_outer_model = document["tie_word_embeddings"].as_bool();
    let tied_by_default = !keys.is_nested() || keys.is_of_family("gemma");

    let mut shape = ModelShape {
        name: published_name(&document),
        layers: keys.required_count(LAYERS, "the number of layers")?,
        hidden: keys.required_count(HIDDEN, "the model's width")?,
        heads: keys.required_count(HEADS, "the number of attention heads")?,
        vocabulary: keys.required_count(VOCABULARY, "the size of the vocabulary")?,
        tied_embeddings: tied_embeddings
            .or(tied_in_outer_model)
            .unwrap_or(tied_by_default),
        ..ModelShape::default()
    };
    attention::read(&keys, &mut shape)?;
    feed_forward::read_dense_block(&keys, &mut shape)?;

    // Reading the experts walks the layers, so their number is checked first.
    check_is_possible(&shape)?;
    feed_forward::read_experts(&keys, &mut shape)?;
    check_is_possible(&shape)?;
    Ok(shape)
}

/// Refuses another kind of JSON, and a model that is not a stack of like transformer layers.
fn check_is_transformer(keys: &ConfigKeys) -> Result<(), InputError> {
    for (key, description) in UNSUPPORTED_KEYS {
        ensure!(
            keys.value(key).is_none_or(|value| *value == false),
            UnsupportedFormat,
            key = &keys.path(key),
            "The config.json has `{}`, so its model {description}. Only decoder-only transformers \
             are read. Give the nearest shape by hand.",
            keys.path(key)
        );
    }

    let has_any_dimension = [LAYERS, HIDDEN, HEADS]
        .into_iter()
        .any(|names| keys.has_any(names));
    ensure!(
        has_any_dimension,
        UnsupportedFormat,
        "This is not a language model's config.json: it has no `num_hidden_layers`, `hidden_size` \
         or `num_attention_heads`. Choose the file of that name from beside the model's weights."
    );
    Ok(())
}

/// Validates a shape. The error has no place, because the keys of a shape are not the file's.
fn check_is_possible(shape: &ModelShape) -> Result<(), InputError> {
    validate_model_shape(shape).map_err(|error| {
        let message = format!("The config.json gives an impossible shape. {error}");
        InputError::new(ErrorCode::OutOfRange, message)
    })
}

/// Returns the model's name if the file has it as `owner/name`. A path on its author's disk is no
/// name, and should not end up in a proposal.
fn published_name(document: &Value) -> Option<String> {
    let (owner, name) = document["_name_or_path"].as_str()?.split_once('/')?;

    let is_hub_name = |text: &str| {
        text.len() <= MAX_NAME_BYTES
            && text.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && text
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    (is_hub_name(owner) && is_hub_name(name)).then(|| name.to_owned())
}
