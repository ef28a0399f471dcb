//! Says in plain words how much compute fabric a service needs.

use super::fabric_need::FabricNeed;
use super::outcome::{Outcome, in_gbps};
use crate::base::units::{ByteRate, Ratio, format_percent};
use crate::job::results::NEGLIGIBLE_LOSS;

/// Returns the verdict on the compute fabric. `offered_ratio` is a higher one that would do.
pub(super) fn verdict(outcome: &Outcome, offered_ratio: Option<Ratio>) -> String {
    let Some(need) = outcome.need else {
        return "The model does not fit on these GPUs, whatever the network.".to_owned();
    };

    if need.rate == ByteRate(0.0) {
        return verdict_with_no_need(outcome, need);
    }

    let purpose = if need.plan.decode.shape.gpus() > outcome.hardware.gpus_per_domain {
        "as each model replica spans several servers"
    } else if need
        .plan
        .split
        .is_some_and(|split| split.prefill.shape.gpus() > outcome.hardware.gpus_per_domain)
    {
        "for prefill across servers and for its KV caches"
    } else {
        "to move KV caches between its pools"
    };
    format!(
        "This service needs {} of compute fabric for each GPU, {purpose}. {}",
        in_gbps(need.rate),
        judge_design(outcome, need, offered_ratio)
    )
}

/// Says why the service needs no compute fabric, and what the design gives it.
fn verdict_with_no_need(outcome: &Outcome, need: FabricNeed) -> String {
    let reason = if need.plan.uses_fabric(outcome.hardware.gpus_per_domain) {
        "a layout that keeps its traffic inside each scale-up domain serves it too"
    } else {
        "all its traffic between GPUs stays inside a scale-up domain"
    };

    // Pools that are asked for use the fabric that is there, even if it slows them.
    let loss = 1.0 - outcome.capacity / need.best_capacity;
    let design = match outcome.supply.compute {
        Some(fabric) if loss > NEGLIGIBLE_LOSS => format!(
            " The design gives each GPU {}, and has {} less capacity than an ideal fabric.",
            in_gbps(fabric.across),
            format_percent(loss)
        ),
        Some(fabric) => format!(" The design gives each GPU {}.", in_gbps(fabric.across)),
        None => " The design has none.".to_owned(),
    };

    format!("This service needs no compute fabric: {reason}.{design}")
}

/// Holds the design's fabric against a need that is more than zero, in one sentence.
fn judge_design(outcome: &Outcome, need: FabricNeed, offered_ratio: Option<Ratio>) -> String {
    let share_of_best = outcome.capacity / need.best_capacity;
    let Some(fabric) = outcome.supply.compute else {
        if !outcome.fits_in_memory {
            return "The design has none, and so cannot run it.".to_owned();
        }
        return format!(
            "The design has none, and a layout inside each scale-up domain generates {} as many \
             tokens.",
            format_percent(share_of_best)
        );
    };

    let mut sentence = format!("The design gives {}", in_gbps(fabric.across));
    if share_of_best < 1.0 - NEGLIGIBLE_LOSS {
        let loss = format_percent(1.0 - share_of_best);
        sentence += &format!(", and has {loss} less capacity than an ideal fabric");
    } else if let Some(ratio) = offered_ratio {
        sentence += &format!(", so {ratio} would be enough");
    } else if fabric.across < need.rate {
        sentence += " across its top tier, which little of this traffic crosses";
    } else {
        sentence += ", which is enough";
    }

    if let Some(capacity) = need.capacity_without {
        let share = format_percent(capacity / need.best_capacity);
        sentence += &format!("; a layout with no fabric would have {share} of the capacity");

        let load = outcome.project.workload.serving.requests_per_second;
        if load.is_some_and(|load| load <= capacity) {
            // Such a layout is passed over only for its times, or for having a single pool.
            sentence += ", enough for this load, but not with these pools and times";
        }
    }
    sentence + "."
}
