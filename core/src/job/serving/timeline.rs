//! Divides the time of one request into its parts.

use super::outcome::Outcome;
use super::request::RequestTimes;
use crate::base::explanation::Explanation;
use crate::base::units::{Seconds, format_percent, format_significant, format_thousands};
use crate::job::results::{TimeKind, TimelinePart};
use crate::job::training::format_flops;
use crate::pipeline::demand::service::StepTime;

/// Lists the parts of a request, which add up to its time. Those that take none are left out.
pub(super) fn request_timeline(outcome: &Outcome) -> Vec<TimelinePart> {
    let request = &outcome.request;
    let kv_kind = if outcome.moves_cache_over_fabric() {
        TimeKind::Fabric
    } else {
        TimeKind::ScaleUp
    };
    let passes = request.decode_passes;

    let mut parts = Vec::new();
    let mut add = |key: &str, label: &str, kind, seconds: Seconds, steps| {
        if seconds > Seconds(0.0) {
            parts.push(TimelinePart {
                key: key.to_owned(),
                label: label.to_owned(),
                kind,
                seconds,
                limit: None,
                working: Explanation(steps),
            });
        }
    };

    add(
        "queue",
        "Queue",
        TimeKind::Idle,
        request.queue,
        queue_steps(request),
    );

    let steps = cache_read_steps(outcome);
    add(
        "cache_read",
        "Reading storage",
        TimeKind::Idle,
        request.cache_read,
        steps,
    );

    let seconds = request.prefill.computing();
    add(
        "prefill",
        "Prefill",
        TimeKind::Computing,
        seconds,
        prefill_steps(outcome),
    );

    let steps = kv_transfer_steps(outcome);
    add(
        "kv_transfer",
        "KV transfer",
        kv_kind,
        request.kv_transfer,
        steps,
    );

    let seconds = request.decode.computing() * passes;
    let mut steps = decode_steps(outcome);
    steps.push(format!(
        "× {} passes = *{seconds}*",
        format_significant(passes)
    ));
    add("decode", "Decode", TimeKind::Computing, seconds, steps);

    let seconds = request.prefill.scale_up + request.decode.scale_up * passes;
    let steps = wait_steps(request, |pass| pass.scale_up, "inside a scale-up domain");
    add(
        "scale_up",
        "Scale-up traffic",
        TimeKind::ScaleUp,
        seconds,
        steps,
    );

    let steps = wait_steps(request, |pass| pass.fabric, "across the fabric");
    add(
        "fabric",
        "Fabric traffic",
        TimeKind::Fabric,
        request.fabric_wait(),
        steps,
    );

    parts
}

/// Explains the time in which one request's KV cache moves.
pub(super) fn kv_transfer_steps(outcome: &Outcome) -> Vec<String> {
    let Some(path) = &outcome.service.kv_path else {
        return vec!["Prefill and decode share their GPUs, so no cache moves".to_owned()];
    };

    let roofline = outcome.roofline;
    let cache = roofline.prompt_cache();
    let way = if path.crosses_fabric {
        "fabric ports"
    } else {
        "scale-up links"
    };
    let mut steps = vec![
        format!(
            "{} tokens × {} = *{cache}*",
            format_significant(roofline.model.attended_tokens(roofline.prompt_tokens)),
            roofline.kv_bytes_per_token()
        ),
        format!(
            "Alone on the {way} of {} of the GPUs, that takes *{}*",
            path.senders, path.wire
        ),
        format!(
            "+ {} to start + {} in the library = *{}*",
            path.start, path.library, outcome.request.kv_transfer
        ),
    ];

    let holders = outcome.service.prefill.shape.tensor;
    if path.crosses_fabric && holders < path.senders {
        let wire = path.wire * f64::from(path.senders) / f64::from(holders);
        steps.push(format!(
            "This assumes a library that uses all of a server's ports. With only those of the \
             tensor group of {holders}, it would take {}",
            path.start + wire + path.library
        ));
    }
    steps
}

/// Explains the computing time of one pass of decoding.
pub(super) fn decode_steps(outcome: &Outcome) -> Vec<String> {
    let request = &outcome.request;
    let prompts = match outcome.service.plan.split {
        Some(_) => "",
        None => ", and their share of new prompts",
    };

    let mut steps = vec![format!(
        "A pass carries {} requests with {} tokens in the cache{prompts}",
        format_significant(request.batch),
        format_significant(outcome.roofline.mean_context())
    )];
    steps.extend(computing_steps(outcome, request.decode));
    steps
}

/// Explains the computing time of a prefill.
fn prefill_steps(outcome: &Outcome) -> Vec<String> {
    let roofline = outcome.roofline;
    let mut steps = vec![format!(
        "{} of the prompt's {} tokens are computed, at tensor parallelism of {}",
        format_significant(roofline.new_tokens),
        format_significant(roofline.prompt_tokens),
        outcome.service.prefill.shape.tensor
    )];

    steps.extend(computing_steps(outcome, outcome.request.prefill));
    steps
}

/// Gives a GPU's rates, and then the parts of a pass's computing time.
fn computing_steps(outcome: &Outcome, pass: StepTime) -> [String; 2] {
    let roofline = outcome.roofline;

    [
        format!(
            "A GPU sustains {} on the weights, and reads its HBM at {}",
            format_flops(roofline.matrix_flops),
            roofline.hbm_rate
        ),
        format!(
            "{} on the weights + {} on attention + {} in small kernels = *{}*",
            pass.matrices,
            pass.attention,
            pass.fixed,
            pass.computing()
        ),
    ]
}

/// Explains the mean wait for a prefill.
fn queue_steps(request: &RequestTimes) -> Vec<String> {
    vec![
        format!(
            "Requests arrive at random, at {} of the capacity",
            format_percent(request.queue_load)
        ),
        format!(
            "With room for {} at once, and {} for each prefill, the mean wait is *{}*",
            format_thousands(request.prefill_lanes),
            request.prefill.total(),
            request.queue
        ),
    ]
}

/// Explains the time in which a request reads its reused KV cache from storage.
fn cache_read_steps(outcome: &Outcome) -> Vec<String> {
    vec![
        format!(
            "Of {} of reused KV cache, the mean request finds {} on shared storage",
            outcome.io.reused_cache, outcome.io.cache_read
        ),
        format!(
            "At one server's share of the storage's rate, that takes *{}*",
            outcome.request.cache_read
        ),
    ]
}

/// Explains the wait for the collectives that run on one network.
fn wait_steps(request: &RequestTimes, wait: fn(StepTime) -> Seconds, place: &str) -> Vec<String> {
    let in_prefill = wait(request.prefill);
    let in_each_pass = wait(request.decode);

    vec![
        format!(
            "These are the all-reduces, expert exchanges and pipeline sends {place}, less the \
             part that overlaps with computing"
        ),
        format!(
            "{in_prefill} in prefill + {} passes × {in_each_pass} = *{}*",
            format_significant(request.decode_passes),
            in_prefill + in_each_pass * request.decode_passes
        ),
    ]
}
