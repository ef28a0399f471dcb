//! Lists what keeps a service from running as asked, and what its figures assume.

use super::outcome::Outcome;
use super::request::MAX_QUEUE_LOAD;
use crate::base::text::format_count;
use crate::base::units::{ByteRate, Seconds, format_percent, format_significant, format_thousands};
use crate::design::finding::Fix;
use crate::design::{Edit, Precision};
use crate::job::results::{JobProblem, NEGLIGIBLE_LOSS};
use crate::pipeline::demand::DefaultIo;

/// Lists the service's problems, worst first.
pub(super) fn list_problems(outcome: &Outcome) -> Vec<JobProblem> {
    // A service that cannot run has no load or target to miss.
    if !outcome.fits_in_memory {
        return vec![memory_problem(outcome)];
    }

    let messages = [
        missing_pools(outcome),
        unmet_load(outcome),
        storage_shortfall(outcome),
        frontend_shortfall(outcome),
    ];

    let mut problems = Vec::new();
    for message in messages.into_iter().flatten() {
        problems.push(JobProblem { message, fix: None });
    }
    problems.extend(missed_target(outcome));
    problems.extend(leftover_reads(outcome));
    problems
}

/// Lists the assumptions behind the figures.
pub(super) fn list_notes(outcome: &Outcome) -> Vec<String> {
    let roofline = outcome.roofline;
    let mut notes = outcome.hardware.notes.clone();

    if outcome.hardware.chip.is_none() {
        notes.push(format!(
            "The servers have no GPU type, so their GPUs are assumed to be {}.",
            roofline.chip.name
        ));
    }
    if roofline.precision == Precision::Fp8 && roofline.chip.fp8_flops.is_none() {
        notes.push("This GPU cannot compute in FP8, which here only saves memory.".to_owned());
    }

    if let Some(window) = roofline.model.window {
        notes.push(format!(
            "{} of the {} layers keep only the last {} tokens, so the tokens in a cache are a mean \
             over the layers.",
            roofline.model.window_layer_count(),
            roofline.model.layers,
            format_thousands(window)
        ));
    }

    let idle_gpus = outcome.offered_gpus - outcome.service.plan.gpus();
    if idle_gpus > 0 {
        let idle = format_count(idle_gpus, "GPU is", "GPUs are");
        notes.push(format!("{idle} left over by this layout, with no work."));
    }

    if let Some(capacity) = outcome.capacity_if_split
        && outcome.fits_in_memory
        && capacity > outcome.capacity * (1.0 + NEGLIGIBLE_LOSS)
    {
        notes.push(format!(
            "Separate pools for prefill and decode would have {} more capacity.",
            format_percent(capacity / outcome.capacity - 1.0)
        ));
    }

    if outcome.request.queue_load >= MAX_QUEUE_LOAD {
        notes.push(format!(
            "The service is full, so its queue is that of {} of its capacity.",
            format_percent(MAX_QUEUE_LOAD)
        ));
    }
    notes.push(format!(
        "Every prompt has {} tokens and every answer {}. Times are means, with no speculative \
         decoding.",
        format_significant(roofline.prompt_tokens),
        format_significant(roofline.answer_tokens)
    ));
    notes
}

/// Says that the model fits in no layout, and offers FP8 if that would make it fit.
fn memory_problem(outcome: &Outcome) -> JobProblem {
    let roofline = outcome.roofline;
    let shape = outcome.service.plan.decode.shape;
    let needed = roofline.least_memory(shape);

    // A need is known only if the model fits on these GPUs once they have a fabric.
    let remedy = if outcome.need.is_some() {
        "A compute fabric would let it span several servers."
    } else {
        "It needs more GPUs per replica, or GPUs with more memory."
    };
    let message = format!(
        "The model does not fit. Spread over {}, its weights and one request's KV cache take \
         {needed} on each, and {} of the HBM is usable. {remedy}",
        format_count(shape.gpus(), "GPU", "GPUs"),
        roofline.usable_hbm
    );

    let mut fix = None;

    // FP8 narrows the weights and the KV cache alike.
    let narrowing = Precision::Fp8.bytes_per_value() / roofline.precision.bytes_per_value();
    if needed * narrowing <= roofline.usable_hbm {
        let mut workload = outcome.project.workload.clone();
        workload.serving.precision = Some(Precision::Fp8);
        fix = Some(Fix::new(
            "Serve in FP8",
            Edit::SetWorkload(Box::new(workload)),
        ));
    }
    JobProblem { message, fix }
}

/// Says that separate pools were asked for and do not fit, if that is so.
fn missing_pools(outcome: &Outcome) -> Option<String> {
    let wish = outcome.project.workload.serving.wants_separate_pools();
    if wish != Some(true) || outcome.service.plan.split.is_some() {
        return None;
    }

    Some(format!(
        "Separate pools each need room for a model replica, {}. The figures are for prefill and \
         decode together.",
        why_pools_lack_room(outcome)
    ))
}

/// Names what leaves no room for two pools: the service's size, the reach of its GPUs, or the
/// size that the workload gives the prefill pool.
fn why_pools_lack_room(outcome: &Outcome) -> String {
    let in_words = |count| format_count(count, "GPU", "GPUs");
    let gpus = outcome.offered_gpus;
    let reachable = gpus.min(outcome.hardware.connected_gpus);
    let copy_gpus = outcome.smallest_replica_gpus;

    let limit = match outcome.project.workload.serving.prefill_gpus {
        _ if gpus < 2 * copy_gpus => format!("the service has {}", in_words(gpus)),
        Some(prefill) if prefill < copy_gpus => {
            format!("the prefill pool is given {}", in_words(prefill))
        }
        Some(prefill) if gpus - prefill < copy_gpus => {
            format!(
                "the prefill pool leaves {} to decode",
                in_words(gpus - prefill)
            )
        }
        _ if reachable < gpus => format!("only {} can reach each other", in_words(reachable)),
        _ => "these GPUs do not divide into two such pools".to_owned(),
    };
    format!("which takes {}, and {limit}", in_words(copy_gpus))
}

/// Says that the load is beyond the capacity, and names the limit or the GPUs that it would take.
fn unmet_load(outcome: &Outcome) -> Option<String> {
    let load = outcome.project.workload.serving.requests_per_second?;
    if load <= outcome.capacity {
        return None;
    }

    let service = &outcome.service;
    let mut message = format!(
        "The load is {} requests per second, and the service can answer {}.",
        format_significant(load),
        format_significant(outcome.capacity)
    );

    if service.kv_capacity() == Some(outcome.capacity) {
        message += " Moving KV caches between the pools is the limit.";
        if let Some(path) = &service.kv_path
            && let Some(bottleneck) = &path.bottleneck
        {
            message += &format!(" {}", bottleneck.sentence);
        }
    } else {
        let gpus = f64::from(service.plan.gpus()) * load / outcome.capacity;
        let gpus = format_significant(gpus.ceil());
        message += &format!(" At this pace it takes about {gpus} GPUs.");
    }
    Some(message)
}

/// Says that the target between tokens cannot be met, and offers one with room for a real batch.
fn missed_target(outcome: &Outcome) -> Option<JobProblem> {
    let target = outcome.roofline.between_tokens_target;
    let between_tokens = outcome.request.decode.total();
    if between_tokens <= target {
        return None;
    }

    // Twice the time, rounded up to 10 ms.
    let longer = Seconds((between_tokens.0 * 200.0).ceil() / 100.0);
    let mut workload = outcome.project.workload.clone();
    workload.serving.between_tokens_seconds = Some(longer);

    Some(JobProblem {
        message: format!(
            "The target of {target} between tokens is too short: even a small batch takes \
             {between_tokens}. A longer target would raise the throughput."
        ),
        fix: Some(Fix::new(
            format!("Allow {longer} between tokens"),
            Edit::SetWorkload(Box::new(workload)),
        )),
    })
}

/// Says that the service reads from storage that is missing or too slow, if it does.
fn storage_shortfall(outcome: &Outcome) -> Option<String> {
    let reads = outcome.storage_read_rate();
    let writes = outcome.storage_write_rate();

    // A cache is written only to be read, so a service with no reads has no writes either.
    if reads == ByteRate(0.0) {
        return None;
    }

    let Some(storage) = outcome.supply.storage else {
        return Some(format!(
            "The service reads {reads} from shared storage, and the design has none that every \
             server reaches."
        ));
    };
    if reads <= storage.read && writes <= storage.write {
        return None;
    }

    Some(format!(
        "The service reads {reads} and writes {writes}, and the path to storage carries only {} \
         and {}. The figures assume that it keeps up.",
        storage.read, storage.write
    ))
}

/// Says that storage is sized for a read rate that the service's requests do not explain, as when
/// the workload used to train, and offers to drop it.
fn leftover_reads(outcome: &Outcome) -> Option<JobProblem> {
    let project = outcome.project;
    let rate = project.workload.read_bytes_per_second_per_gpu?;
    let has_own_reads = outcome.io.bytes_read().0 > 0.0;
    if rate == ByteRate(0.0) || has_own_reads || project.lacks_needed_storage() {
        return None;
    }

    // A service's own default is meant for loading its models.
    if Some(rate) == DefaultIo::for_purpose(project.workload.purpose).read {
        return None;
    }

    let mut workload = project.workload.clone();
    workload.read_bytes_per_second_per_gpu = None;

    Some(JobProblem {
        message: format!(
            "Storage is sized for each GPU to read {rate}, as in training. This service reads \
             nothing there, as it has no KV-cache offload and no RAG."
        ),
        fix: Some(Fix::new(
            "Remove these reads",
            Edit::SetWorkload(Box::new(workload)),
        )),
    })
}

/// Says that the frontend cannot carry the requests and answers, if that is so.
fn frontend_shortfall(outcome: &Outcome) -> Option<String> {
    let rate = outcome.frontend_rate();
    let supply = outcome.frontend_supply()?;
    if rate <= supply {
        return None;
    }

    Some(format!(
        "Requests and answers take {rate}, and the frontend fabric carries only {supply}. The \
         figures assume that it keeps up."
    ))
}
