//! Reports a service's throughput, times and layout, each with its working.

use super::network_report::network_section;
use super::outcome::Outcome;
use super::plan::{MAX_KV_LINK_LOAD, Pool};
use super::timeline::decode_steps;
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::text::format_count;
use crate::base::units::{Bytes, format_percent, format_significant};
use crate::pipeline::demand::service::Pace;

/// Builds the sections of the report.
pub(super) fn report_sections(outcome: &Outcome) -> Vec<ReportSection> {
    let mut service = ReportSection::new("Service");
    add_throughput_rows(&mut service, outcome);
    add_time_rows(&mut service, outcome);

    let mut layout = ReportSection::new("Layout and memory");
    add_pool_rows(&mut layout, outcome);
    add_memory_rows(&mut layout, outcome);

    vec![service, layout, network_section(outcome)]
}

/// Reports the tokens and the requests that are served, and the most tokens that could be.
fn add_throughput_rows(section: &mut ReportSection, outcome: &Outcome) {
    let tokens = outcome.tokens_of(outcome.served);
    let served = format_significant(outcome.served);
    section
        .add_row(
            "tokens_per_second",
            "Tokens per second",
            Quantity::Number(tokens),
        )
        .add_step(format!(
            "{served} requests per second × {} generated tokens = *{}*",
            format_significant(outcome.roofline.answer_tokens),
            format_significant(tokens)
        ));

    let basis = match outcome.project.workload.serving.requests_per_second {
        None => "The workload specifies no load, so the service runs at its capacity",
        Some(load) if load > outcome.served => "The load is more than the capacity",
        Some(_) => "As specified in the workload",
    };
    section
        .add_row(
            "requests_per_second",
            "Requests per second",
            Quantity::Number(outcome.served),
        )
        .add_step(format!("{basis}: *{served}*"));

    let capacity = Quantity::Number(outcome.tokens_of(outcome.capacity));
    section
        .add_row(
            "capacity_tokens_per_second",
            "Peak tokens per second",
            capacity,
        )
        .add_steps(capacity_steps(outcome));
}

/// Explains each limit on the requests that the service answers.
fn capacity_steps(outcome: &Outcome) -> Vec<String> {
    if !outcome.fits_in_memory {
        return vec!["The model does not fit in the GPUs' memory".to_owned()];
    }

    let service = &outcome.service;
    let batch = service.decode.largest_batch();
    let mut steps = vec![format!(
        "{} × {} requests ÷ ({} passes × {}) = *{}* requests per second",
        format_count(service.plan.decode.tensor_groups(), "batch", "batches"),
        format_significant(batch),
        format_significant(outcome.roofline.answer_tokens),
        service.decode.step(batch).total(),
        format_significant(service.decode_capacity())
    )];

    if let Some(capacity) = service.prefill_capacity() {
        steps.push(format!(
            "The prefill pool handles *{}*",
            format_significant(capacity)
        ));
    }
    if let (Some(path), Some(capacity)) = (&service.kv_path, service.kv_capacity()) {
        steps.push(format!(
            "{} of the {} between the pools carries the caches of *{}*",
            format_percent(MAX_KV_LINK_LOAD),
            path.steady_rate,
            format_significant(capacity)
        ));
    }

    steps.push(format!(
        "{} requests × {} tokens = *{}*",
        format_significant(outcome.capacity),
        format_significant(outcome.roofline.answer_tokens),
        format_significant(outcome.tokens_of(outcome.capacity))
    ));
    steps
}

/// Reports the time to the first token, between tokens, and of a whole request.
fn add_time_rows(section: &mut ReportSection, outcome: &Outcome) {
    let request = &outcome.request;

    let mut sum = format!("{} in the queue", request.queue);
    if request.cache_read.0 > 0.0 {
        sum += &format!(" + {} reading storage", request.cache_read);
    }
    sum += &format!(" + {} of prefill", request.prefill.computing());

    // The timeline shows this wait with the other traffic, and not as part of prefill.
    let prefill_wait = request.prefill.scale_up + request.prefill.fabric;
    if prefill_wait.0 > 0.0 {
        sum += &format!(" + {prefill_wait} of its traffic");
    }
    if outcome.service.kv_path.is_some() {
        sum += &format!(" + {} of KV transfer", request.kv_transfer);
    }
    section
        .add_row(
            "first_token_seconds",
            "Time to first token",
            request.first_token(),
        )
        .add_step(format!("{sum} = *{}*", request.first_token()));

    let pass = request.decode;
    section
        .add_row(
            "between_tokens_seconds",
            "Inter-token latency",
            pass.total(),
        )
        .add_steps(decode_steps(outcome))
        .add_step(format!(
            "+ {} waiting for other GPUs = *{}*, against a target of {}",
            pass.scale_up + pass.fabric,
            pass.total(),
            outcome.roofline.between_tokens_target
        ));

    section
        .add_row("request_seconds", "Time of a request", request.total())
        .add_step(format!(
            "{} + {} more tokens × {} = *{}*",
            request.first_token(),
            format_significant(request.decode_passes),
            pass.total(),
            request.total()
        ));
}

/// Reports the size and shape of the one pool, or of the prefill and decode pools.
fn add_pool_rows(section: &mut ReportSection, outcome: &Outcome) {
    let service = &outcome.service;
    let mut add_pool = |key, label, pool: Pool, pace: &Pace| {
        section
            .add_row(key, label, Quantity::Text(describe_pool(pool)))
            .add_step(format!(
                "{}, each on {}",
                format_count(pool.replicas(), "model replica", "model replicas"),
                format_count(pool.shape.gpus(), "GPU", "GPUs")
            ))
            .add_step(format!(
                "A GPU holds {} of {} weights",
                outcome.roofline.weights_per_gpu(pace.shape),
                outcome.roofline.precision.title()
            ))
            .add_step(
                "Settings that the workload leaves open are chosen to serve the most requests \
                 within the latency targets",
            );
    };

    match service.plan.split {
        Some(split) => {
            add_pool(
                "prefill_pool",
                "Prefill pool",
                split.prefill,
                &service.prefill,
            );
            add_pool(
                "decode_pool",
                "Decode pool",
                service.plan.decode,
                &service.decode,
            );
        }
        None => add_pool(
            "pool",
            "Prefill and decode",
            service.plan.decode,
            &service.decode,
        ),
    }
}

/// Describes a pool in a few words: `64 GPUs, tensor 4`.
fn describe_pool(pool: Pool) -> String {
    let shape = pool.shape;
    let mut text = format_count(pool.gpus, "GPU", "GPUs");

    text += &format!(", tensor {}", shape.tensor);
    if shape.expert > 1 {
        text += &format!(", expert {}", shape.expert);
    }
    if shape.pipeline > 1 {
        text += &format!(", pipeline {}", shape.pipeline);
    }
    text
}

/// Reports the KV cache of a token and, if the model fits, the largest batch.
fn add_memory_rows(section: &mut ReportSection, outcome: &Outcome) {
    let roofline = outcome.roofline;
    let layers = roofline.model.layers;
    let kv_bytes = roofline.kv_bytes_per_token();
    section
        .add_row("kv_bytes_per_token", "KV cache per token", kv_bytes)
        .add_step(format!(
            "{layers} layers × {} values × {} in {} = *{kv_bytes}*",
            format_significant(roofline.model.kv_values_per_token() / f64::from(layers)),
            Bytes(roofline.precision.bytes_per_value()),
            roofline.precision.title()
        ));

    if !outcome.fits_in_memory {
        return;
    }

    let pace = &outcome.service.decode;
    let batch = pace.largest_batch();
    section
        .add_row("batch_requests", "Largest batch", Quantity::Number(batch))
        .add_step(format!(
            "({} of usable HBM − {} of weights) ÷ {} for each request leaves room for *{}*",
            roofline.usable_hbm,
            roofline.weights_per_gpu(pace.shape),
            roofline.kv_bytes_per_gpu(pace.shape) * roofline.mean_context(),
            format_significant(roofline.batch_that_fits(pace.shape))
        ))
        .add_step(format!(
            "A pass may take {}, and one of *{}* requests takes {}",
            pace.longest_step(),
            format_significant(batch),
            pace.step(batch).total()
        ));
}
