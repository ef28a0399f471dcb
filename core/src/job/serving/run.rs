//! Runs a workload's service on a design.

use super::choice::Chooser;
use super::fabric_need::{FabricNeed, fabric_need, with_typical_fabric};
use super::figures::{PoolLayout, ServingFigures, ServingLayout};
use super::outcome::Outcome;
use super::plan::Pool;
use super::problems::{list_notes, list_problems};
use super::report::report_sections;
use super::request::RequestTimes;
use super::saving::{Saving, cheaper_fabric};
use super::service::Service;
use super::supply::Supply;
use super::timeline::request_timeline;
use super::verdict::verdict;
use crate::base::InputError;
use crate::base::units::{ByteRate, Bytes, Seconds};
use crate::design::Workload;
use crate::flow::{CollectiveTimer, JobHardware, SimulationInput};
use crate::job::results::JobSummary;
use crate::pipeline::demand::service::{Pace, RequestIo, Roofline};

/// Lays out a workload's service, and times a request.
pub(in crate::job) fn run_serving(
    input: SimulationInput,
    timer: &mut dyn CollectiveTimer,
) -> Result<(JobSummary, ServingFigures), InputError> {
    let workload = &input.project.workload;
    let hardware = &timer.hardware().clone();
    let roofline = &Roofline::new(workload, hardware.chip);

    // A service goes on with the GPUs that failures leave it.
    let mut gpus = workload.gpus.unwrap_or(hardware.gpus);
    if !input.failure_mask.is_empty() {
        gpus = gpus.min(hardware.gpus);
    }

    let chooser = Chooser::new(roofline, workload, hardware, gpus)?;
    let best = chooser.best();

    // A model that fits in no plan is timed all the same, so that the result can say by how much.
    let plan = best.map_or_else(|| chooser.roomiest(), |best| best.plan);
    let service = Service::time(plan, roofline, workload, timer)?;

    let fits_in_memory = best.is_some();
    let capacity = if fits_in_memory {
        service.capacity()
    } else {
        0.0
    };
    let load = workload.serving.requests_per_second;
    let served = capacity.min(load.unwrap_or(capacity));

    let io = RequestIo::new(workload, roofline);
    let supply = Supply::measure(input, io.bytes_read() > Bytes(0.0));
    let cache_read = cache_read_time(io, &supply);

    let outcome = Outcome {
        project: input.project,
        hardware,
        roofline,
        request: RequestTimes::new(&service, served, cache_read),
        service,
        offered_gpus: gpus,
        fits_in_memory,
        smallest_replica_gpus: chooser.smallest_replica_gpus(),
        capacity,
        served,
        capacity_if_split: chooser.capacity_if_split(),
        io,
        need: find_need(&chooser, roofline, workload, hardware)?,
        supply,
    };
    let saving = cheaper_fabric(&outcome);
    let summary = summarise(&outcome, saving.as_ref());
    Ok((summary, figures(&outcome, saving)))
}

/// Finds the fabric that the service needs, whether or not the design has one.
fn find_need(
    chooser: &Chooser,
    roofline: &Roofline,
    workload: &Workload,
    hardware: &JobHardware,
) -> Result<Option<FabricNeed>, InputError> {
    if hardware.fabric_rate > ByteRate(0.0) {
        return fabric_need(chooser, roofline, workload, hardware);
    }

    let wired = with_typical_fabric(hardware);
    let wired_chooser = Chooser::new(roofline, workload, &wired, chooser.gpus)?;
    fabric_need(&wired_chooser, roofline, workload, &wired)
}

/// Returns the mean time in which a request reads its cache, at one server's share of the storage.
fn cache_read_time(io: RequestIo, supply: &Supply) -> Seconds {
    let Some(storage) = supply.storage else {
        return Seconds(0.0);
    };

    io.cache_read / (storage.read / f64::from(storage.server_count))
}

/// Gathers the figures and words that a service has in common with a training job.
fn summarise(outcome: &Outcome, saving: Option<&Saving>) -> JobSummary {
    JobSummary {
        gpus: outcome.service.plan.gpus(),
        gpu_name: match outcome.hardware.chip {
            Some(_) => outcome.hardware.gpu_name.clone(),
            None => format!(
                "{} (assumed {})",
                outcome.hardware.gpu_name, outcome.roofline.chip.name
            ),
        },
        tokens_per_second: outcome.tokens_of(outcome.served),
        network_share: outcome.network_share(),
        fits_in_memory: outcome.fits_in_memory,
        verdict: verdict(outcome, saving.and_then(|saving| saving.ratio)),
        timeline: request_timeline(outcome),
        sections: report_sections(outcome),
        problems: list_problems(outcome),
        notes: list_notes(outcome),
    }
}

/// Gathers the figures that only a service has.
fn figures(outcome: &Outcome, saving: Option<Saving>) -> ServingFigures {
    let service = &outcome.service;
    let split = service.plan.split;

    ServingFigures {
        layout: ServingLayout {
            precision: outcome.roofline.precision,
            disaggregated: split.is_some(),
            prefill: split.map(|split| pool_layout(split.prefill, &service.prefill)),
            decode: pool_layout(service.plan.decode, &service.decode),
        },
        requests_per_second: outcome.served,
        capacity_tokens_per_second: outcome.tokens_of(outcome.capacity),
        first_token_seconds: outcome.request.first_token(),
        between_tokens_seconds: outcome.request.decode.total(),
        kv_bytes_per_token: outcome.roofline.kv_bytes_per_token(),
        kv_transfer_seconds: outcome.request.kv_transfer,
        needed_fabric_rate: outcome.needed_rate(),
        designed_fabric_rate: outcome.supply.compute_rate(),
        saving: saving.map(|saving| saving.fix),
    }
}

/// Describes a pool for the result, with its largest batch in whole requests.
fn pool_layout(pool: Pool, pace: &Pace) -> PoolLayout {
    PoolLayout {
        gpus: pool.gpus,
        tensor: pool.shape.tensor,
        expert: pool.shape.expert,
        pipeline: pool.shape.pipeline,
        replicas: pool.replicas(),
        batch: pace.largest_batch().round().max(1.0) as u32,
    }
}
