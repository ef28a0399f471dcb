//! The job model's figures as metrics: how fast the workload runs on a design.

use super::metric::{BetterWhen, CAPACITY_KEY, Metric, MetricUnit, MissingReason, TOKENS_KEY};
use crate::base::{ErrorCode, InputError};
use crate::design::Workload;
use crate::job::{JobDetail, JobPerformance};

/// The key of the time of a training step.
pub(super) const STEP_KEY: &str = "step_seconds";

/// A run of the job model, or the reason why it refuses the job.
pub(crate) type JobResult = Result<JobPerformance, InputError>;

/// Returns the name of the figure that networks are judged by, for a label.
pub fn throughput_title(workload: &Workload) -> &'static str {
    if workload.is_training() {
        "Tokens per second"
    } else {
        "Capacity, tokens per second"
    }
}

/// Returns the tokens a second of training, or the most that a service could generate.
pub(super) fn throughput(performance: &JobPerformance) -> f64 {
    match &performance.detail {
        JobDetail::Training(_) => performance.summary.tokens_per_second,
        JobDetail::Serving(service) => service.capacity_tokens_per_second,
    }
}

/// Returns the figures of a job that can run. A model that does not fit in memory is an error.
pub(super) fn runnable(result: &JobResult) -> Result<&JobPerformance, InputError> {
    let performance = result.as_ref().map_err(InputError::clone)?;
    if performance.summary.fits_in_memory {
        return Ok(performance);
    }

    let message = match performance.summary.problems.first() {
        Some(problem) => problem.message.as_str(),
        None => "The model does not fit in the GPUs' memory.",
    };
    Err(InputError::new(ErrorCode::Impossible, message))
}

/// Says why a run has no figures, if it has none.
pub(super) fn missing_reason(result: &JobResult) -> Option<MissingReason> {
    match result {
        Ok(performance) if performance.summary.fits_in_memory => None,
        Ok(_) => Some(MissingReason::DoesNotFit),
        Err(error) if error.code == ErrorCode::NoPath => Some(MissingReason::Stalls),
        Err(_) => Some(MissingReason::NotTimed),
    }
}

/// Lists a job's speed, with the throughput first. The keys depend only on the workload's purpose.
///
/// `share_of_gpus` is the share of a service's GPUs that failures leave it.
pub(super) fn speed_metrics(
    workload: &Workload,
    performance: Result<&JobPerformance, MissingReason>,
    share_of_gpus: f64,
) -> Vec<Metric> {
    use BetterWhen::{Higher, Lower};
    use MetricUnit::{Seconds, Share, TokenRate};

    let title = throughput_title(workload);
    let rate = performance.map(|job| throughput(job) * share_of_gpus);
    let network_share = performance.map(|job| job.summary.network_share);
    let duration = performance.map(|job| match &job.detail {
        JobDetail::Training(training) => training.step_seconds.0,
        JobDetail::Serving(service) => service.first_token_seconds.0,
    });

    if workload.is_training() {
        let share_label = "Network's share of a step";
        return vec![
            job_metric(TOKENS_KEY, title, TokenRate, Higher, rate),
            job_metric("network_share", share_label, Share, Lower, network_share),
            job_metric(STEP_KEY, "Training step", Seconds, Lower, duration),
        ];
    }

    // A service generates what its load asks for, up to its capacity.
    let served = performance.map(|job| {
        let capacity = throughput(job) * share_of_gpus;
        job.summary.tokens_per_second.min(capacity)
    });
    let share_label = "Network's share of a request";
    vec![
        job_metric(CAPACITY_KEY, title, TokenRate, Higher, rate),
        job_metric(TOKENS_KEY, "Tokens per second", TokenRate, Higher, served),
        job_metric(
            "first_token_seconds",
            "Time to first token",
            Seconds,
            Lower,
            duration,
        ),
        job_metric("network_share", share_label, Share, Lower, network_share),
    ]
}

/// Creates a metric of the job model.
pub(super) fn job_metric(
    key: &str,
    label: &str,
    unit: MetricUnit,
    better: BetterWhen,
    value: Result<f64, MissingReason>,
) -> Metric {
    Metric {
        value,
        is_of_job: true,
        ..Metric::new(key, label, unit, better, None)
    }
}
