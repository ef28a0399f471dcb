//! The fields of the job's model: a preset, a size, or a shape of the user's own.

use closplan_core::base::parse;
use closplan_core::base::units::{format_parameter_count, format_significant, format_thousands};
use closplan_core::catalog::{Catalog, ModelShape};
use closplan_core::design::{Edit, ModelChoice, Workload};

use super::builder::{FormBuilder, FormField, changed, parse_count_or_zero, unless_zero};
use super::struct_fields::StructFields;

/// The largest dimension that can be typed. Validation has a limit of its own for each.
const MAX_DIMENSION: u32 = 100_000_000;
/// How many experts a token is sent to, in a model that has just been given some. Mixtral has 2.
const FIRST_TOP_K: u32 = 2;

/// Where the job's model comes from.
#[derive(Clone, Copy, PartialEq)]
enum ModelSource<'a> {
    /// A typical dense model of the workload's size.
    Size,
    /// The id of a published model.
    Preset(&'a str),
    OwnShape,
}

/// Returns the edit that gives the job a model of the user's own.
pub fn set_model_shape(workload: &Workload, shape: ModelShape) -> Edit {
    set_model(workload, Some(ModelChoice::Shape(shape)))
}

/// Adds the choice of a model, and then its size or its shape if it is no preset.
pub(super) fn add_language_model_fields<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    add_model_choice(form, workload);

    match &workload.model {
        None => add_size(form, workload),
        Some(ModelChoice::Preset(_)) => {}
        Some(ModelChoice::Shape(shape)) => add_shape(form, workload, shape),
    }
}

/// Adds the one field that says how large the model is: its size, or the model that sets that.
pub(super) fn add_size_or_model<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    match workload.model {
        None => add_size(form, workload),
        Some(_) => add_model_choice(form, workload),
    }
}

fn add_model_choice<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    let (current, own_name) = match &workload.model {
        None => (ModelSource::Size, None),
        Some(ModelChoice::Preset(id)) => (ModelSource::Preset(id), None),
        Some(ModelChoice::Shape(_)) => (ModelSource::OwnShape, Some(workload.model_name())),
    };

    let mut options = vec![(ModelSource::Size, "Dense, by size".to_owned())];
    for preset in Catalog::default().model_presets() {
        options.push((ModelSource::Preset(&preset.id), preset.name.clone()));
    }
    let own_name = own_name.map_or("Custom architecture".to_owned(), |name| {
        format!("Own: {name}")
    });
    options.push((ModelSource::OwnShape, own_name));

    form.choice("Language model", &current, options, |source| {
        let model = match source {
            ModelSource::Size => None,
            ModelSource::Preset(id) => Some(ModelChoice::Preset(id.to_owned())),
            ModelSource::OwnShape => Some(ModelChoice::Shape(workload.model_shape())),
        };
        Ok(set_model(workload, model))
    })
    .with_help(
        "It sets the size of a checkpoint too. A custom architecture starts from the current \
         model.",
    );
}

fn add_size<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    let size = format_parameter_count(workload.parameters);

    form.text("Model size", size, |text| {
        let parameters = parse::parameters(text)?;
        let resized = changed(workload, |workload| workload.parameters = parameters);
        Ok(Edit::SetWorkload(Box::new(resized)))
    })
    .with_help("Parameters, such as 70B or 1.8T.");
}

fn add_shape<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload, shape: &ModelShape) {
    let mut fields = StructFields::new(form, shape, |shape| {
        set_model_shape(workload, with_matching_experts(with_derived_counts(shape)))
    });

    add_dimensions(&mut fields, shape);
    add_experts(&mut fields, shape);

    fields.form.is_advanced = true;
    add_attention(&mut fields, shape);
    add_name_and_counts(form, workload, shape);
}

fn add_dimensions(fields: &mut StructFields<ModelShape>, shape: &ModelShape) {
    add_dimension(fields, "Layers", shape.layers, |shape| &mut shape.layers);
    add_dimension(fields, "Hidden size", shape.hidden, |shape| {
        &mut shape.hidden
    })
    .with_help("The width of a token between layers.");
    add_dimension(fields, "Attention heads", shape.heads, |shape| {
        &mut shape.heads
    });
    add_dimension(fields, "Feed-forward width", shape.ffn, |shape| {
        &mut shape.ffn
    })
    .with_help("The inner width of a dense feed-forward block.");
    add_dimension(fields, "Vocabulary", shape.vocabulary, |shape| {
        &mut shape.vocabulary
    });
}

/// Adds the number of experts, and their other dimensions if there are any.
fn add_experts(fields: &mut StructFields<ModelShape>, shape: &ModelShape) {
    add_dimension(fields, "Experts", shape.experts, |shape| &mut shape.experts)
        .with_placeholder("None")
        .with_help("The routed experts in a layer. A dense model has none.");
    if !shape.has_experts() {
        return;
    }

    add_dimension(fields, "Experts per token", shape.top_k, |shape| {
        &mut shape.top_k
    })
    .with_help("How many experts each token is sent to.");
    add_dimension(fields, "Expert width", shape.expert_ffn, |shape| {
        &mut shape.expert_ffn
    })
    .with_placeholder(format_thousands(shape.ffn));

    fields.form.is_advanced = true;
    add_dimension(fields, "Expert layers", shape.expert_layers, |shape| {
        &mut shape.expert_layers
    })
    .with_placeholder("All");
    add_dimension(fields, "Shared experts", shape.shared_experts, |shape| {
        &mut shape.shared_experts
    })
    .with_placeholder("None")
    .with_help("Experts that every token passes through, beside its routed ones.");
}

fn add_attention(fields: &mut StructFields<ModelShape>, shape: &ModelShape) {
    let parse_dimension = |text: &str| parse::count(text, MAX_DIMENSION);

    fields.optional("KV heads", "One for each head", parse_dimension, |shape| {
        &mut shape.kv_heads
    });
    fields
        .optional(
            "Attention width",
            &format_thousands(shape.hidden),
            parse_dimension,
            |shape| &mut shape.attention_width,
        )
        .with_help("The width of all attention heads together.");
    fields
        .optional("KV latent", "None", parse_dimension, |shape| {
            &mut shape.kv_latent
        })
        .with_help("With latent attention, the values that each layer caches for a token.");

    fields
        .optional_formatted(
            "Attention parameters",
            shape.attention_parameters.map(format_significant),
            "From the widths",
            parse::positive_number,
            |shape| &mut shape.attention_parameters,
        )
        .with_help("The parameters of one layer's attention, which latent attention must state.");

    let blocks = [(true, "Gated (SwiGLU)"), (false, "Plain")];
    fields.choice("Feed-forward", blocks, |shape| &mut shape.gated);

    let embeddings = [(false, "Separate"), (true, "Tied")];
    fields
        .choice("Embeddings", embeddings, |shape| &mut shape.tied_embeddings)
        .with_help("Whether the input and the output share one table.");
}

/// Adds the fields that change no dimension, and so leave the stated counts in place.
fn add_name_and_counts<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload, shape: &ModelShape) {
    let derived = with_derived_counts(shape.clone());
    let mut fields = StructFields::new(form, shape, |shape| set_model_shape(workload, shape));

    fields
        .optional_formatted(
            "Parameters",
            shape.parameters.map(format_parameter_count),
            &format_parameter_count(derived.parameter_count()),
            parse::parameters,
            |shape| &mut shape.parameters,
        )
        .with_help("In place of the count that the dimensions give, until one of them changes.");
    fields
        .optional_formatted(
            "Active parameters",
            shape.active_parameters.map(format_parameter_count),
            &format_parameter_count(shape.active_parameter_count()),
            parse::parameters,
            |shape| &mut shape.active_parameters,
        )
        .with_help("The parameters that one token is multiplied by.");

    fields.optional(
        "Name",
        "By its size",
        |name| Ok(name.to_owned()),
        |shape| &mut shape.name,
    );
}

/// Adds a field for a dimension. It is empty for 0, which validation refuses where one is needed.
fn add_dimension<'f>(
    fields: &'f mut StructFields<ModelShape>,
    label: &str,
    value: u32,
    member: fn(&mut ModelShape) -> &mut u32,
) -> &'f mut FormField {
    let shown = unless_zero(value).map(format_thousands).unwrap_or_default();
    let parse = |text: &str| match text {
        "" => Ok(0),
        _ => parse_count_or_zero(text, MAX_DIMENSION),
    };
    fields.required(label, shown, parse, member)
}

/// Drops the parameter counts that were stated for a shape, which a new dimension would contradict.
fn with_derived_counts(shape: ModelShape) -> ModelShape {
    ModelShape {
        parameters: None,
        active_parameters: None,
        ..shape
    }
}

/// Makes the experts' dimensions agree with whether there are any, so that one field can add or
/// remove them.
fn with_matching_experts(mut shape: ModelShape) -> ModelShape {
    if !shape.has_experts() {
        shape.top_k = 0;
        shape.expert_ffn = 0;
        shape.expert_layers = 0;
        shape.shared_experts = 0;
    } else if shape.top_k == 0 {
        shape.top_k = FIRST_TOP_K.min(shape.experts);
    }
    shape
}

fn set_model(workload: &Workload, model: Option<ModelChoice>) -> Edit {
    let edited = changed(workload, |workload| workload.model = model);
    Edit::SetWorkload(Box::new(edited))
}
