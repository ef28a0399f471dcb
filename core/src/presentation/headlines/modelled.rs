//! The headlines that are modelled: the job's two, and the checkpoint.

use super::headline::{Headline, HeadlineKind, HeadlineLink, HeadlineValue};
use crate::base::InputError;
use crate::base::units::format_parameter_count;
use crate::catalog::Role;
use crate::design::Project;
use crate::flow::SimulationResult;
use crate::job::{JobDetail, JobPerformance};
use crate::pipeline::DesignSummary;
use crate::presentation::job_figures::{format_time_share, format_tokens};

/// Shows the job's tokens a second, and the share of its time that goes to the network.
pub(super) fn job_headlines(
    project: &Project,
    summary: &DesignSummary,
    job: Option<&Result<JobPerformance, InputError>>,
) -> [Headline; 2] {
    let mut tokens = Headline {
        kind: HeadlineKind::Tokens,
        label: "Tokens per second, modelled".to_owned(),
        value: HeadlineValue::Pending,
        detail: String::new(),
        link: HeadlineLink::Job,
    };
    let mut network = Headline {
        kind: HeadlineKind::NetworkShare,
        label: "Network's share".to_owned(),
        ..tokens.clone()
    };

    match job {
        None => {}
        Some(_) if summary.figures.gpus == 0 => {
            withhold(
                [&mut tokens, &mut network],
                HeadlineValue::Absent,
                "needs GPU servers",
            );
        }
        Some(_) if summary.has_incomplete_fabric(project.design(), Role::Compute) => {
            withhold(
                [&mut tokens, &mut network],
                HeadlineValue::Incomplete,
                "see findings",
            );
        }
        Some(Err(_)) => {
            withhold(
                [&mut tokens, &mut network],
                HeadlineValue::Absent,
                "the job cannot run",
            );
        }
        Some(Ok(job)) if !job.summary.fits_in_memory => {
            withhold(
                [&mut tokens, &mut network],
                HeadlineValue::Absent,
                "the model does not fit",
            );
        }
        Some(Ok(job)) => {
            tokens.value = HeadlineValue::Figure(format_tokens(job.summary.tokens_per_second));
            tokens.detail = match job.summary.describe_part_of(summary.figures.gpus) {
                Some(part) => format!("on {part}"),
                None => job.model_name.clone(),
            };

            let is_training = matches!(job.detail, JobDetail::Training(_));
            network.value = HeadlineValue::Figure(format_time_share(job.summary.network_share));
            network.detail = if is_training {
                "of a training step"
            } else {
                "of a request"
            }
            .to_owned();
        }
    }
    [tokens, network]
}

/// Gives the job's headlines no figure. The first says why.
fn withhold([tokens, network]: [&mut Headline; 2], value: HeadlineValue, reason: &str) {
    network.value = value.clone();
    tokens.value = value;
    tokens.detail = reason.to_owned();
}

/// Shows the time of a checkpoint, and what limits it.
pub(super) fn checkpoint_headline(
    project: &Project,
    summary: &DesignSummary,
    simulation: Option<&Result<SimulationResult, InputError>>,
) -> Headline {
    let (value, detail) = match simulation {
        Some(simulation) => checkpoint_time(project, summary, simulation.as_ref().ok()),
        None => (HeadlineValue::Pending, ""),
    };
    let model_size = format_parameter_count(project.workload.parameter_count());

    Headline {
        kind: HeadlineKind::Checkpoint,
        label: format!("{model_size} checkpoint, modelled"),
        value,
        detail: detail.to_owned(),
        link: HeadlineLink::Traffic,
    }
}

/// The checkpoint's time with what limits it, or else why there is no time to show.
fn checkpoint_time(
    project: &Project,
    summary: &DesignSummary,
    simulation: Option<&SimulationResult>,
) -> (HeadlineValue, &'static str) {
    let Some(checkpoint) = simulation.and_then(|simulation| simulation.traffic.first()) else {
        return (HeadlineValue::Absent, "needs servers and storage");
    };

    let design = project.design();
    if summary.has_incomplete_fabric(design, Role::Storage)
        || summary.has_incomplete_fabric(design, Role::StorageBackend)
    {
        return (HeadlineValue::Incomplete, "see findings");
    }
    if checkpoint.stranded > 0 {
        return (HeadlineValue::Incomplete, "some servers lack storage");
    }

    let time = match checkpoint.worst_seconds {
        Some(time) => HeadlineValue::Figure(time.to_string()),
        None => HeadlineValue::Absent,
    };
    let limit = match &checkpoint.bottleneck {
        Some(bottleneck) => bottleneck.kind.adjective(),
        None => "",
    };

    (time, limit)
}
