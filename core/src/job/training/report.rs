//! The figures of a training job, each with its working.

use super::layout::TrainingLayout;
use super::memory::{
    BYTES_PER_WEIGHT, MemoryUse, OPTIMISER_BYTES_PER_WEIGHT, microbatches_in_flight,
};
use super::step::Step;
use super::task::TrainingTask;
use super::timeline::format_flops;
use super::verdict::Sensitivity;
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::units::{Seconds, format_parameter_count, format_significant, format_thousands};

/// The working of a setting that the user gave, and of one that the search chose.
const GIVEN: &str = "As entered for the job";
const CHOSEN: &str = "Chosen for speed among the layouts that fit in memory, on these servers and a \
     congestion-free fabric";

/// A layout with its step and its memory.
pub(super) struct StepReport<'a> {
    pub task: &'a TrainingTask,
    pub layout: &'a TrainingLayout,
    pub step: &'a Step,
    pub memory: MemoryUse,
}

impl StepReport<'_> {
    /// The tokens of a step, divided by its time.
    pub fn tokens_per_second(&self) -> f64 {
        self.task.step_tokens(self.layout) / self.step.seconds().0
    }

    /// The model's operations as a share of the GPUs' peak, if that is known.
    pub fn mfu(&self) -> Option<f64> {
        Some(self.useful_flops_per_gpu() / self.task.peak_flops()?)
    }

    /// Lists every figure.
    pub fn sections(&self, sensitivity: &Sensitivity) -> Vec<ReportSection> {
        let mut speed = ReportSection::new("Training speed");
        self.add_throughput_rows(&mut speed);
        self.add_utilisation_rows(&mut speed);
        sensitivity.add_rows(&mut speed);

        let mut layout = ReportSection::new("Layout");
        self.add_parallelism_rows(&mut layout);
        self.add_batch_rows(&mut layout);
        self.add_method_rows(&mut layout);

        vec![speed, layout, self.memory_section()]
    }

    /// The operations that the model needs for a token. Recomputation does not count.
    fn operations_per_token(&self) -> f64 {
        let model = &self.task.model;
        model.matrix_operations() + model.attention_operations(self.layout.sequence)
    }

    /// The rate at which each GPU does those operations.
    fn useful_flops_per_gpu(&self) -> f64 {
        self.operations_per_token() * self.tokens_per_second() / f64::from(self.layout.gpus)
    }

    /// Reports the step time, the tokens a second, and the time of a run with no interruption.
    fn add_throughput_rows(&self, section: &mut ReportSection) {
        let step = self.step;
        let time = step.seconds();
        let computing = step.computing.total();
        let idle = step.bubble + step.straggler_wait;
        let communication = (time - computing - idle).max(Seconds(0.0));

        section
            .add_row("step_seconds", "Step time", time)
            .mark_estimate_if(true)
            .add_step(format!(
                "{computing} of computing + {communication} of exposed communication + {idle} of \
                 waiting for other GPUs = *{time}*"
            ));

        let rate = self.tokens_per_second();
        let rate_text = format_significant(rate);
        section
            .add_row(
                "tokens_per_second",
                "Tokens per second",
                Quantity::Number(rate),
            )
            .mark_estimate_if(true)
            .add_step(format!(
                "{} tokens per step ÷ {time} = *{rate_text}*",
                format_significant(self.task.step_tokens(self.layout))
            ));

        let run_tokens = self.task.run_tokens();
        let run_time = Seconds(run_tokens / rate);
        let run_row = section
            .add_row(
                "uninterrupted_training_seconds",
                "Uninterrupted run",
                run_time,
            )
            .mark_estimate_if(true);
        if self.task.settings.tokens.is_none() {
            run_row.add_step("The run is assumed to be as long as Llama 3's");
        }
        run_row.add_step(format!(
            "{} tokens ÷ {rate_text} per second = *{run_time}*, with no checkpoints or failures",
            format_parameter_count(run_tokens)
        ));
    }

    /// Reports the MFU, and the network's share of a step.
    fn add_utilisation_rows(&self, section: &mut ReportSection) {
        let useful_rate = format_flops(self.useful_flops_per_gpu());
        let mfu = Quantity::from(self.mfu().map(Quantity::Share));
        let against_peak = match self.task.peak_flops() {
            Some(peak) => format!(
                "{useful_rate} ÷ a peak of {} in {} = *{mfu}*",
                format_flops(peak),
                self.layout.precision.title()
            ),
            None => "The servers have no GPU type, so their peak is not known".to_owned(),
        };
        section
            .add_row("mfu", "MFU", mfu)
            .mark_estimate_if(true)
            .add_step(format!(
                "{} operations per token, with causal attention, × {} tokens per second ÷ {} GPUs \
                 = *{useful_rate}*",
                format_parameter_count(self.operations_per_token()),
                format_significant(self.tokens_per_second()),
                format_thousands(self.layout.gpus)
            ))
            .add_step(against_peak);

        let share = Quantity::Share(self.step.network_share());
        let working = format!(
            "{} of exposed traffic that crosses the fabric ÷ a step of {} = *{share}*",
            self.step.fabric_wait(),
            self.step.seconds()
        );
        section
            .add_row("network_share", "Network's share of a step", share)
            .mark_estimate_if(true)
            .add_step(working);
    }

    /// Reports the GPUs and each degree of parallelism that applies, with who chose it.
    fn add_parallelism_rows(&self, section: &mut ReportSection) {
        let layout = self.layout;
        let settings = &self.task.settings;

        section
            .add_row("layout_gpus", "GPUs", layout.gpus)
            .add_step(format!(
                "Tensor {} × context {} × data {} × pipeline {} = *{}*",
                layout.tensor,
                layout.context,
                format_thousands(layout.data),
                layout.pipeline,
                format_thousands(layout.gpus)
            ));

        let mut add_degree = |key: &str, label: &str, degree: u32, given: Option<u32>| {
            let row = section.add_row(key, label, degree);
            row.add_step(origin(given.is_some()));
        };
        add_degree(
            "layout_tensor",
            "Tensor parallel",
            layout.tensor,
            settings.tensor,
        );
        add_degree(
            "layout_context",
            "Context parallel",
            layout.context,
            settings.context,
        );
        add_degree(
            "layout_pipeline",
            "Pipeline stages",
            layout.pipeline,
            settings.pipeline,
        );
        if layout.pipeline > 1 {
            add_degree(
                "layout_interleave",
                "Interleaving",
                layout.interleave,
                settings.interleave,
            );
        }
        if self.task.model.experts > 0 {
            add_degree(
                "layout_expert",
                "Expert parallel",
                layout.expert,
                settings.expert,
            );
        }

        section
            .add_row("layout_data", "Data parallel", layout.data)
            .add_step("As many model replicas as fit on the GPUs");
    }

    /// Reports the sequence, the global batch and the microbatch.
    fn add_batch_rows(&self, section: &mut ReportSection) {
        let layout = self.layout;
        let settings = &self.task.settings;

        section
            .add_row("layout_sequence", "Sequence length", layout.sequence)
            .set_suffix(" tokens".to_owned())
            .add_step(match settings.sequence {
                Some(_) => GIVEN,
                None => "By default, that of Llama 3",
            });

        let wanted = format_parameter_count(self.task.wanted_tokens());
        let batch_origin = match (settings.global_batch, self.task.exact_tokens) {
            (Some(_), _) => GIVEN.to_owned(),
            (None, Some(_)) => format!("The nearest to the scenario's *{wanted}* tokens per step"),
            (None, None) => format!(
                "A model of this size on this many GPUs typically takes *{wanted}* tokens per \
                 step, which is rounded to whole microbatches"
            ),
        };
        section
            .add_row(
                "layout_global_batch",
                "Sequences per step",
                layout.global_batch,
            )
            .set_suffix(format!(
                ", {} tokens",
                format_parameter_count(layout.batch_tokens())
            ))
            .add_step(batch_origin);

        section
            .add_row(
                "layout_micro_batch",
                "Sequences per microbatch",
                layout.micro_batch,
            )
            .add_step(origin(settings.micro_batch.is_some()));
    }

    /// Reports the precision, sharding, recomputation and overlap.
    fn add_method_rows(&self, section: &mut ReportSection) {
        let layout = self.layout;
        let settings = &self.task.settings;
        let choice = |title: &str| Quantity::choice(&title.to_lowercase(), title);
        let flag = |is_set: bool| Quantity::flag(is_set, if is_set { "Yes" } else { "No" });
        let given_or_default = |is_given: bool| if is_given { GIVEN } else { "The default" };

        section
            .add_row(
                "layout_precision",
                "Precision",
                choice(layout.precision.title()),
            )
            .add_step(given_or_default(settings.precision.is_some()));
        section
            .add_row(
                "layout_sharded",
                "Sharded weights (FSDP)",
                flag(layout.sharded),
            )
            .add_step(origin(settings.sharded.is_some()));
        section
            .add_row(
                "layout_recompute",
                "Recomputation",
                choice(layout.recompute.title()),
            )
            .add_step(origin(settings.recompute.is_some()));
        section
            .add_row("layout_overlap", "Overlap", flag(layout.overlap))
            .add_step(given_or_default(settings.overlap.is_some()));
    }

    /// Reports the fullest GPU's memory, in all and part by part.
    fn memory_section(&self) -> ReportSection {
        let memory = self.memory;
        let weights = memory.weights;
        let mut section = ReportSection::new("Memory of a GPU");

        let total = section
            .add_row("memory_per_gpu_bytes", "Memory per GPU", memory.total())
            .mark_estimate_if(true)
            .add_step(format!(
                "{weights} of weights + {weights} of gradients + {} of optimiser state + {} of \
                 activations = *{}*",
                memory.optimiser,
                memory.activations,
                memory.total()
            ));
        if let Some(chip) = self.task.chip {
            total.set_suffix(format!(" of {}", chip.hbm_bytes.value));
        }

        let held = format_parameter_count(weights.0 / BYTES_PER_WEIGHT);
        let working =
            format!("{held} parameters on the GPU × {BYTES_PER_WEIGHT} bytes = *{weights}*");
        section
            .add_row("weights_bytes", "Weights", weights)
            .add_step(working.clone());
        section
            .add_row("gradients_bytes", "Gradients", weights)
            .add_step(working);

        section
            .add_row("optimiser_bytes", "Optimiser state", memory.optimiser)
            .add_step(format!(
                "A shard of {} parameters × {OPTIMISER_BYTES_PER_WEIGHT} bytes = *{}*",
                format_parameter_count(memory.optimiser.0 / OPTIMISER_BYTES_PER_WEIGHT),
                memory.optimiser
            ));

        section
            .add_row("activations_bytes", "Activations", memory.activations)
            .mark_estimate_if(true)
            .add_step(format!(
                "Kept for the backward pass: microbatches in flight ({}) × tokens on the GPU ({}) \
                 × layers ({}), at each layer's size = *{}*",
                format_significant(microbatches_in_flight(self.task, self.layout)),
                format_significant(self.task.microbatches(self.layout).tokens_per_gpu),
                self.task.model.layers_per_stage(self.layout.pipeline),
                memory.activations
            ));
        section
    }
}

/// Returns the working of a setting, which the user gave or the search chose.
fn origin(is_given: bool) -> &'static str {
    if is_given { GIVEN } else { CHOSEN }
}
