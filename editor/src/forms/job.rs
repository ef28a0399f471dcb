//! The form for the job, which is shown one section at a time.
//!
//! A setting that is left empty is chosen by the job model, and its placeholder shows that choice.

use closplan_core::base::units::{
    FLOPS_PER_TERAFLOPS, format_parameter_count, format_percent, format_significant,
    format_thousands,
};
use closplan_core::base::{InputError, parse};
use closplan_core::design::{
    Edit, Precision, Project, Recomputation, ServingSettings, TrainingSettings, Workload,
    WorkloadPurpose,
};
use closplan_core::job::JobDetail;
use closplan_core::job::serving::ServingFigures;
use closplan_core::job::training::{TrainingFigures, TrainingLayout};
use closplan_core::wizard::with_purpose;

use super::builder::{FormBuilder, FormField, auto_placeholder, changed, count_up_to, named};
use super::language_model;
use super::struct_fields::StructFields;

/// The largest count that can be typed. Validation has a limit of its own for each.
const MAX_COUNT: u32 = 100_000_000;

type TrainingFields<'f, 'a> = StructFields<'f, 'a, TrainingSettings>;
type ServingFields<'f, 'a> = StructFields<'f, 'a, ServingSettings>;

/// A section of the job's form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobSection {
    /// Training or inference, and the model.
    Model,
    /// The batch and the length of a training run, or the requests of a service.
    Load,
    /// How the job is spread over the GPUs.
    Layout,
}

/// Adds the fields of one section. `chosen` is what the job model last made of the settings.
pub(super) fn add_job_section_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    section: JobSection,
    design_gpus: u32,
    chosen: Option<&JobDetail>,
) {
    let workload = &project.workload;
    let (training, serving) = match chosen {
        Some(JobDetail::Training(figures)) => (Some(figures), None),
        Some(JobDetail::Serving(figures)) => (None, Some(figures)),
        None => (None, None),
    };

    match (section, workload.purpose) {
        (JobSection::Model, _) => {
            add_purpose(form, workload);
            add_chip(form, project);
            language_model::add_language_model_fields(form, workload);
        }
        (JobSection::Load, WorkloadPurpose::Training) => {
            add_training_run(&mut training_fields(form, workload), workload, training);
        }
        (JobSection::Layout, WorkloadPurpose::Training) => {
            let layout = training.map(|figures| figures.layout);
            let mut fields = training_fields(form, workload);

            // The parallelism ends by marking the form as advanced, which the later fields are too.
            add_parallelism(&mut fields, layout);
            add_schedule(&mut fields, layout);
            add_computing_overrides(&mut fields, &workload.training);
        }
        (JobSection::Load, WorkloadPurpose::Inference) => {
            let mut fields = serving_fields(form, workload);
            add_requests(&mut fields, &workload.serving, serving);
            add_context_reuse(&mut fields, &workload.serving);
        }
        (JobSection::Layout, WorkloadPurpose::Inference) => {
            add_pools(&mut serving_fields(form, workload), workload, serving);
            add_gpu_count(form, workload, design_gpus);
        }
    }
}

/// Adds the choice between training and inference.
pub(super) fn add_purpose<'a>(form: &mut FormBuilder<'a>, workload: &Workload) {
    let purposes = [
        (WorkloadPurpose::Training, "Training"),
        (WorkloadPurpose::Inference, "Inference"),
    ];
    let workload = workload.clone();
    let current = workload.purpose;

    form.choice("Purpose", &current, named(purposes), move |purpose| {
        Ok(set_workload(with_purpose(&workload, purpose)))
    });
}

/// Adds the choice of the GPUs that run the job, if the design has several chips or one is chosen.
fn add_chip<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    let catalog = project.catalog();
    let workload = &project.workload;

    let mut chip_ids = Vec::new();
    for group in &project.design().groups {
        let chip = catalog
            .model(&group.model)
            .and_then(|model| catalog.chip_of(model.gpus.as_ref()?));
        chip_ids.extend(chip.map(|chip| &chip.id));
    }
    chip_ids.extend(&workload.chip);

    let mut options = vec![(None, "Auto")];
    for chip in catalog.gpu_chips() {
        if chip_ids.contains(&&chip.id) {
            options.push((Some(chip.id.clone()), chip.name.as_str()));
        }
    }

    if options.len() > 2 || workload.chip.is_some() {
        StructFields::new(form, workload, set_workload)
            .choice("Runs on", options, |workload| &mut workload.chip)
            .with_help(
                "A job runs on one kind of GPU. Auto takes the kind with the most total compute.",
            );
    }
}

/// Adds how many of the design's GPUs the workload has.
pub(super) fn add_gpu_count<'a>(form: &mut FormBuilder<'a>, workload: &Workload, design_gpus: u32) {
    StructFields::new(form, workload, set_workload).optional_formatted(
        "GPUs in the job",
        workload.gpus.map(format_thousands),
        &format!("All ({})", format_thousands(design_gpus)),
        count_up_to(MAX_COUNT),
        |workload| &mut workload.gpus,
    );
}

/// Adds what is trained on: the precision, the batch and the length of the run.
fn add_training_run(
    fields: &mut TrainingFields,
    workload: &Workload,
    chosen: Option<&TrainingFigures>,
) {
    let layout = chosen.map(|figures| figures.layout);

    let precisions = Precision::ALL.map(|precision| (precision, precision.title()));
    let precision = layout.map(|layout| layout.precision);
    fields.automatic_choice("Precision", &precisions, precision, |training| {
        &mut training.precision
    });

    let sequence = layout.map(|layout| layout.sequence);
    add_count(fields, "Sequence length", sequence, |training| {
        &mut training.sequence
    })
    .with_help("The tokens in one sequence.");

    let batch = layout.map(|layout| layout.global_batch);
    add_count(fields, "Global batch", batch, |training| {
        &mut training.global_batch
    })
    .with_help("The sequences in one step.");

    let tokens = chosen.map(|figures| format_parameter_count(figures.total_tokens));
    fields
        .optional_formatted(
            "Tokens to train",
            workload.training.tokens.map(format_parameter_count),
            &auto_placeholder(tokens),
            parse::positive_number,
            |training| &mut training.tokens,
        )
        .with_help("The length of the whole run, such as 15T.");
}

/// Adds the degrees of parallelism. Data parallelism takes the GPUs that they leave.
fn add_parallelism(fields: &mut TrainingFields, chosen: Option<TrainingLayout>) {
    let tensor = chosen.map(|layout| layout.tensor);
    add_count(fields, "Tensor parallel", tensor, |training| {
        &mut training.tensor
    })
    .with_help("How many GPUs share each layer's matrices.");

    let pipeline = chosen.map(|layout| layout.pipeline);
    add_count(fields, "Pipeline parallel", pipeline, |training| {
        &mut training.pipeline
    })
    .with_help("How many stages the layers are divided into.");

    let context = chosen.map(|layout| layout.context);
    add_count(fields, "Context parallel", context, |training| {
        &mut training.context
    })
    .with_help("How many GPUs share one sequence.");

    let expert = chosen.map(|layout| layout.expert);
    add_count(fields, "Expert parallel", expert, |training| {
        &mut training.expert
    })
    .with_help("How many GPUs share one set of experts.");

    fields.form.is_advanced = true;
    let gpus = chosen.map(|layout| layout.gpus);
    add_count(fields, "Training GPUs", gpus, |training| &mut training.gpus);
}

/// Adds the settings that trade time against memory.
fn add_schedule(fields: &mut TrainingFields, chosen: Option<TrainingLayout>) {
    let micro_batch = chosen.map(|layout| layout.micro_batch);
    add_count(fields, "Microbatch", micro_batch, |training| {
        &mut training.micro_batch
    })
    .with_help("The sequences that pass through a pipeline stage together.");

    let interleave = chosen.map(|layout| layout.interleave);
    add_count(fields, "Interleave", interleave, |training| {
        &mut training.interleave
    })
    .with_help("The separate runs of layers that each stage holds. More shrink the bubble.");

    let switch = [(true, "On"), (false, "Off")];
    let sharded = chosen.map(|layout| layout.sharded);
    fields.automatic_choice("FSDP", &switch, sharded, |training| &mut training.sharded);

    let kinds = Recomputation::ALL.map(|kind| (kind, kind.title()));
    let recompute = chosen.map(|layout| layout.recompute);
    fields.automatic_choice("Recomputation", &kinds, recompute, |training| {
        &mut training.recompute
    });

    let overlap = chosen.map(|layout| layout.overlap);
    fields
        .automatic_choice("Overlap", &switch, overlap, |training| {
            &mut training.overlap
        })
        .with_help("Whether GPUs go on computing while they communicate.");
}

/// Adds the measurements that take the place of the modelled computing time.
fn add_computing_overrides(fields: &mut TrainingFields, training: &TrainingSettings) {
    let teraflops = training
        .flops_per_gpu
        .map(|flops| flops / FLOPS_PER_TERAFLOPS);
    fields
        .optional_formatted(
            "TFLOPS per GPU",
            teraflops.map(format_significant),
            "Modelled",
            |text| Ok(parse::positive_number(text)? * FLOPS_PER_TERAFLOPS),
            |training| &mut training.flops_per_gpu,
        )
        .with_help("What a GPU sustains while it computes, if you have measured it.");

    fields
        .optional("Compute time", "Modelled", parse::seconds, |training| {
            &mut training.compute_seconds
        })
        .with_help("The computing time of a step, if you have measured it.");
}

/// Adds the length of a request, how many come, and how fast they must be answered.
fn add_requests(
    fields: &mut ServingFields,
    serving: &ServingSettings,
    chosen: Option<&ServingFigures>,
) {
    let prompt = Some(serving.prompt_tokens());
    add_count(fields, "Prompt tokens", prompt, |serving| {
        &mut serving.input_tokens
    });

    let answer = Some(serving.answer_tokens());
    add_count(fields, "Output tokens", answer, |serving| {
        &mut serving.output_tokens
    });

    let load = chosen.map(|figures| format_significant(figures.requests_per_second));
    fields
        .optional_formatted(
            "Requests per second",
            serving.requests_per_second.map(format_significant),
            &auto_placeholder(load),
            parse::positive_number,
            |serving| &mut serving.requests_per_second,
        )
        .with_help("The load on the whole service. If empty, the GPUs run at full capacity.");

    let target = auto_placeholder(Some(serving.between_tokens_target()));
    fields
        .optional("Inter-token latency", &target, parse::latency, |serving| {
            &mut serving.between_tokens_seconds
        })
        .with_help("The longest wait for each token of an answer, such as 50 ms.");
}

/// Adds what a request reuses and looks up, which is what a service asks of storage.
fn add_context_reuse(fields: &mut ServingFields, serving: &ServingSettings) {
    fields.form.is_advanced = true;
    fields
        .optional_formatted(
            "Prefix cache hit rate",
            serving.reused_share.map(format_percent),
            "None",
            parse::percent,
            |serving| &mut serving.reused_share,
        )
        .with_help("The share of a prompt whose KV cache an earlier request has left.");

    fields
        .optional(
            "KV cache retention",
            "No offload",
            parse::seconds,
            |serving| &mut serving.cache_seconds,
        )
        .with_help("How long a KV cache stays on shared storage, such as 1 h.");

    fields
        .optional_formatted(
            "RAG lookups",
            serving.lookups_per_request.map(format_significant),
            "None",
            parse::positive_number,
            |serving| &mut serving.lookups_per_request,
        )
        .with_help("The vector searches on storage for each request.");
}

/// Adds the choice between one pool and two. Only a mixture of experts has it made automatically.
fn add_pool_choice(fields: &mut ServingFields, workload: &Workload, is_separate: Option<bool>) {
    let label = "Prefill and decode";
    let settings = &workload.serving;

    if workload.model_shape().has_experts() || settings.prefill_gpus.is_some() {
        let pools = [(false, "One pool"), (true, "Separate pools")];
        fields.automatic_choice(label, &pools, is_separate, |serving| {
            &mut serving.disaggregated
        });
    } else {
        // A dense model has one pool whether the key is false or left out.
        let one_pool = settings.disaggregated.filter(|is_separate| !is_separate);
        let pools = [(one_pool, "One pool"), (Some(true), "Separate pools")];
        fields.choice(label, pools, |serving| &mut serving.disaggregated);
    }
}

/// Adds how a service's GPUs are divided into pools and replicas.
fn add_pools(fields: &mut ServingFields, workload: &Workload, chosen: Option<&ServingFigures>) {
    let layout = chosen.map(|figures| &figures.layout);

    add_pool_choice(fields, workload, layout.map(|layout| layout.disaggregated));

    let precisions = Precision::ALL.map(|precision| (precision, precision.title()));
    let precision = layout.map(|layout| layout.precision);
    fields.automatic_choice("Precision", &precisions, precision, |serving| {
        &mut serving.precision
    });

    fields.form.is_advanced = true;
    let tensor = layout.map(|layout| layout.decode.tensor);
    add_count(fields, "Tensor parallel", tensor, |serving| {
        &mut serving.tensor
    })
    .with_help("How many GPUs share each layer's matrices.");

    let expert = layout.map(|layout| layout.decode.expert);
    add_count(fields, "Expert parallel", expert, |serving| {
        &mut serving.expert
    })
    .with_help("How many GPUs share one set of experts.");

    let prefill_gpus = layout.and_then(|layout| Some(layout.prefill.as_ref()?.gpus));
    add_count(fields, "Prefill GPUs", prefill_gpus, |serving| {
        &mut serving.prefill_gpus
    })
    .with_help("The size of the prefill pool, where there are two pools.");
}

/// Adds a count that is chosen unless it is set.
fn add_count<'f, 'a, S: Clone + 'a>(
    fields: &'f mut StructFields<'_, 'a, S>,
    label: &str,
    chosen: Option<u32>,
    member: fn(&mut S) -> &mut Option<u32>,
) -> &'f mut FormField {
    let shown = fields.value(member).map(format_thousands);
    let placeholder = auto_placeholder(chosen.map(format_thousands));
    fields.optional_formatted(label, shown, &placeholder, parse_count, member)
}

fn parse_count(text: &str) -> Result<u32, InputError> {
    parse::count(text, MAX_COUNT)
}

/// Starts fields that edit a workload's `training`.
fn training_fields<'f, 'a>(
    form: &'f mut FormBuilder<'a>,
    workload: &'a Workload,
) -> TrainingFields<'f, 'a> {
    StructFields::new(form, &workload.training, |training| {
        set_workload(changed(workload, |workload| workload.training = training))
    })
}

/// Starts fields that edit a workload's `serving`.
fn serving_fields<'f, 'a>(
    form: &'f mut FormBuilder<'a>,
    workload: &'a Workload,
) -> ServingFields<'f, 'a> {
    StructFields::new(form, &workload.serving, |serving| {
        set_workload(changed(workload, |workload| workload.serving = serving))
    })
}

fn set_workload(workload: Workload) -> Edit {
    Edit::SetWorkload(Box::new(workload))
}
