//! Turns interruptions into goodput: after checkpoints and restarts for training, and as
//! availability for a service.

use super::design_checkpoints::DesignCheckpoints;
use super::design_parts::design_parts;
use super::interruptions::report_interruptions;
use super::job_servers::{job_server_groups, job_servers};
use super::results::JobReliability;
use crate::base::InputError;
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::text::format_count;
use crate::base::units::{Seconds, format_parameter_count, format_percent, format_significant};
use crate::catalog::Role;
use crate::design::Project;
use crate::flow::SimulationResult;
use crate::job::performance::{JobDetail, JobPerformance};
use crate::job::serving::ServingFigures;
use crate::pipeline::Analysis;
use crate::pipeline::demand::WriteTimeSource;
use crate::pipeline::failure_rates::JobParts;
use crate::pipeline::storage_sizing::size_project_storage;

/// Faster storage is worth a note if it would gain this much goodput.
const NOTABLE_GOODPUT: f64 = 0.01;

const TRAINING_NOTE: &str = "Any GPU that fails or is cut off stops the whole job, which restarts at once on spare \
     hardware. Failures of the storage and frontend networks are assumed not to stop it.";
const SERVING_NOTE: &str = "Each failure takes out one replica, or one server if that holds \
                            several. The others go on serving.";

/// Applies the failure rates to a design's parts.
///
/// `checkpoint` is the design's simulated checkpoint, which only a training job reads. Without it,
/// the storage nodes' rates stand in for the simulation, and the answer takes a few milliseconds.
pub fn job_reliability(
    project: &Project,
    analysis: &Analysis,
    performance: &JobPerformance,
    checkpoint: Option<&Result<SimulationResult, InputError>>,
) -> JobReliability {
    let mut gpu_limit = project.workload.job_gpus();
    let reliability = match &performance.detail {
        JobDetail::Training(figures) => {
            gpu_limit = figures.scenario_gpus.or(gpu_limit);
            let mut reliability =
                training_reliability(project, analysis, figures.scenario_gpus, checkpoint);
            let tokens_per_second = performance.summary.tokens_per_second;
            add_training_time(&mut reliability, figures.total_tokens, tokens_per_second);
            reliability
        }
        JobDetail::Serving(figures) => serving_reliability(project, analysis, figures),
    };

    JobReliability {
        server_groups: job_server_groups(project, analysis, gpu_limit),
        assumes_storage: project.lacks_needed_storage(),
        ..reliability
    }
}

/// Works out a training job's interruptions, and the goodput that checkpoints and restarts leave.
fn training_reliability(
    project: &Project,
    analysis: &Analysis,
    scenario_gpus: Option<u32>,
    checkpoint: Option<&Result<SimulationResult, InputError>>,
) -> JobReliability {
    let sizing = size_project_storage(project);
    let checkpoints =
        DesignCheckpoints::in_scenario(project, analysis, &sizing, checkpoint, scenario_gpus);
    let times = &checkpoints.times;

    let parts = checkpoints.parts.unwrap_or_default();
    let mut reliability = report_interruptions(&project.workload, &parts, &|parts| {
        let schedule = checkpoints.schedule_on(Some(*parts));
        1.0 - schedule.lost_share(times.restore).unwrap_or(0.0)
    });

    let mut section = ReportSection::new("Checkpoints and restarts");
    let schedule = checkpoints.schedule();
    schedule.add_cycle_rows(&mut section, times.source, times.restore);

    let goodput = reliability.goodput;
    section
        .add_row("goodput", "Goodput", Quantity::Share(goodput))
        .mark_estimate_if(true)
        .add_step(format!(
            "100% − {} lost to checkpoints, restarts and repeated work = *{}*",
            format_percent(1.0 - goodput),
            format_percent(goodput)
        ));
    reliability.sections.push(section);

    reliability.notes.push(TRAINING_NOTE.to_owned());
    reliability
        .notes
        .extend(storage_note(&checkpoints, goodput));
    reliability
}

/// Says what is assumed of storage that is not there, or what slow storage costs the job.
fn storage_note(checkpoints: &DesignCheckpoints, goodput: f64) -> Option<String> {
    let times = &checkpoints.times;
    let write_time = checkpoints.schedule().write_time()?;
    if matches!(
        times.source,
        WriteTimeSource::Target | WriteTimeSource::Assumption
    ) {
        return Some(format!(
            "There is no storage to model. The job is assumed to have storage elsewhere, at no \
             cost, that writes a checkpoint in {write_time}."
        ));
    }

    let quicker = checkpoints.schedule_with_assumed_storage();
    let better_goodput = 1.0 - quicker.lost_share(times.restore)?;
    if better_goodput < goodput + NOTABLE_GOODPUT {
        return None;
    }

    Some(format!(
        "The storage needs {write_time} for a checkpoint. A checkpoint target of {} would raise \
         goodput from {} to about {}.",
        quicker.write_time()?,
        format_percent(goodput),
        format_percent(better_goodput)
    ))
}

/// Adds the time of the whole run, unless the job would never finish.
fn add_training_time(reliability: &mut JobReliability, tokens: f64, tokens_per_second: f64) {
    let goodput = reliability.goodput;
    let time = Seconds(tokens / tokens_per_second / goodput);
    reliability.training_time = Some(time).filter(|time| time.0.is_finite());

    // The row follows the goodput, in the section that `training_reliability` added last.
    let Some(section) = reliability.sections.last_mut() else {
        return;
    };
    let Some(time) = reliability.training_time else {
        section
            .add_row(
                "training_seconds",
                "Time to train",
                Quantity::absent("Never"),
            )
            .add_step("The job fails before it can finish a checkpoint");
        return;
    };

    section
        .add_row("training_seconds", "Time to train", time)
        .mark_estimate_if(true)
        .add_step(format!(
            "{} tokens ÷ {} per second ÷ {} goodput = *{time}*",
            format_parameter_count(tokens),
            format_significant(tokens_per_second),
            format_percent(goodput)
        ));
}

/// Works out a service's outages, and the share of the time that a replica is up.
fn serving_reliability(
    project: &Project,
    analysis: &Analysis,
    figures: &ServingFigures,
) -> JobReliability {
    let workload = &project.workload;
    let servers = job_servers(project, analysis, workload.job_gpus());

    // Requests arrive over the frontend. Many services send nothing over the compute fabric.
    let mut roles = vec![Role::Frontend];
    if figures.needed_fabric_rate.0 > 0.0 {
        roles.push(Role::Compute);
    }
    let parts = design_parts(project.design(), analysis, &servers, &roles);

    // Replicas that share a server go down together, and so count as one.
    let layout = &figures.layout;
    let copies = layout.decode.replicas + layout.prefill.map_or(0, |pool| pool.replicas);
    let replicas = copies.min(servers.len() as u32).max(1);
    let outage = Seconds(workload.constant("replica_outage_seconds"));
    let uptime_on = |parts: &JobParts| parts.mtbf(workload) * replicas;
    let mut reliability = report_interruptions(workload, &parts, &|parts| {
        uptime_on(parts) / (uptime_on(parts) + outage)
    });

    let section = availability_section(reliability.goodput, parts.mtbf(workload), replicas, outage);
    reliability.sections.push(section);
    reliability.notes.push(SERVING_NOTE.to_owned());
    reliability
}

/// Reports a service's goodput, where each failure takes one of its replicas out for `outage`.
fn availability_section(
    goodput: f64,
    mtbf: Seconds,
    replicas: u32,
    outage: Seconds,
) -> ReportSection {
    let lost = format_percent(1.0 - goodput);
    let mut section = ReportSection::new("Availability");

    let row = section.add_row("goodput", "Goodput", Quantity::Share(goodput));
    row.mark_estimate_if(true);

    row.add_step(format!(
        "With {mtbf} between failures and {}, each runs for *{}* on average",
        format_count(replicas, "replica", "replicas"),
        mtbf * replicas
    ));
    row.add_step(format!(
        "It is then out for an assumed {outage}, which is *{lost}* of its time"
    ));
    section
}
