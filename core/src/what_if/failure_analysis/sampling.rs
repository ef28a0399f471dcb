//! Draws several failures at a time at random from a seed, and gives each metric's distribution.

use serde::{Deserialize, Serialize};

use super::evaluator::FailureEvaluator;
use crate::base::error::ensure;
use crate::base::random::{SplitMix64, hash_words};
use crate::base::units::format_thousands;
use crate::base::{InputError, sort};
use crate::design::{Failure, FailureSampling, Project, Scenario};
use crate::failures::Component;
use crate::job::LayoutCache;
use crate::pipeline::Analysis;
use crate::what_if::metric::{BetterWhen, Metric, MissingReason};
use crate::what_if::progress::ProgressObserver;

/// A sample's title names at most this many of its failures.
const MAX_NAMED_FAILURES: usize = 4;
/// Keeps a rank that is whole but for rounding from being rounded up to the next.
const RANK_TOLERANCE: f64 = 1e-9;

/// The outcomes of many random draws of failures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureSamples {
    /// The metrics under only the scenario's failures.
    pub before: Vec<Metric>,
    /// The samples, in the order that they were drawn.
    pub samples: Vec<FailureSample>,
    /// The number of components that each sample was drawn from.
    pub population: u32,
    pub notes: Vec<String>,
    /// Why the scenario, or a part of it, has no times.
    pub refusal: Option<InputError>,
}

/// One random set of failures and its outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureSample {
    /// The names of the first few failed components.
    pub title: String,
    pub failures: Vec<Failure>,
    /// Whether some job cannot go on.
    pub halts: bool,
    /// The impact in words.
    pub sentence: String,
    /// The value of each metric, in the order of [`FailureSamples::before`].
    pub values: Vec<Result<f64, MissingReason>>,
}

/// One metric over all samples, from the best to the worst, each with the index of its sample.
pub struct MetricDistribution(pub Vec<(usize, Metric)>);

/// Draws and measures the samples that the project's sampling settings ask for.
///
/// The drawn failures come on top of the scenario's.
pub fn sample_failures(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
    on_progress: ProgressObserver<FailureSamples>,
) -> Result<FailureSamples, InputError> {
    let FailureSampling {
        at_once,
        among,
        samples: sample_count,
        seed,
    } = project.questions.sampling;
    let layouts = &mut LayoutCache::default();
    let evaluator = FailureEvaluator::with_job(project, analysis, scenario, layouts)?;

    // What the scenario has already taken down cannot fail a second time.
    let mut candidates = evaluator.components.components_in(among);
    candidates.retain(|&component| has_data_link_up(&evaluator, component));

    let population = candidates.len() as u32;
    ensure!(
        at_once <= population,
        Impossible,
        "Too few {} to fail {} at once: the design has {}.",
        among.label(),
        format_thousands(at_once),
        format_thousands(population)
    );

    let mut result = FailureSamples {
        before: evaluator.baseline_metrics.clone(),
        samples: Vec::new(),
        population,
        notes: evaluator.notes(),
        refusal: evaluator.first_error(),
    };

    let mut random = SplitMix64(hash_words(&[seed.into()]));
    for done_count in 1..=sample_count {
        let failed = random.sample_without_replacement(&mut candidates, at_once as usize);
        result.samples.push(measure_sample(&evaluator, failed));

        let share_done = f64::from(done_count) / f64::from(sample_count);
        on_progress(share_done, &|| result.clone());
    }

    Ok(result)
}

impl FailureSamples {
    /// Returns the share of the samples in which some job cannot go on.
    pub fn halting_share(&self) -> f64 {
        let halting_count = self.samples.iter().filter(|sample| sample.halts).count();
        halting_count as f64 / self.samples.len().max(1) as f64
    }

    /// Sorts the samples by the metric at an index of `before`. Samples with no value come last.
    pub fn distribution(&self, metric_index: usize) -> MetricDistribution {
        let baseline = &self.before[metric_index];

        let mut entries = Vec::new();
        for (sample_index, sample) in self.samples.iter().enumerate() {
            let metric = Metric {
                value: sample.values[metric_index],
                ..baseline.clone().with_remark("")
            };
            entries.push((sample_index, metric));
        }

        sort::by(&mut entries, |(_, left), (_, right)| {
            badness(left).total_cmp(&badness(right))
        });
        MetricDistribution(entries)
    }
}

impl MetricDistribution {
    /// The key, name and share of each quantile that is reported.
    pub const REPORTED_QUANTILES: [(&str, &str, f64); 4] = [
        ("best", "Best", 0.0),
        ("median", "Median", 0.5),
        ("p90", "9 in 10", 0.9),
        ("worst", "Worst", 1.0),
    ];

    /// Returns the value that a share of the samples are no worse than, by the nearest-rank method.
    pub fn quantile(&self, share: f64) -> Option<&Metric> {
        let Self(entries) = self;

        let exact_rank = share * entries.len() as f64;
        let rank = (exact_rank - RANK_TOLERANCE).ceil().max(1.0) as usize;

        let (_, metric) = entries.get(rank - 1)?;
        Some(metric)
    }
}

/// Whether the scenario's failures leave at least one of a component's data links up.
fn has_data_link_up(evaluator: &FailureEvaluator, component: Component) -> bool {
    let components = &evaluator.components;

    components
        .affected_links(component)
        .into_iter()
        .filter(|&link| components.is_data_link(link))
        .any(|link| evaluator.baseline_mask.speed_share(link) > 0.0)
}

/// Measures the design with some components down together.
fn measure_sample(evaluator: &FailureEvaluator, failed: &[Component]) -> FailureSample {
    let components = &evaluator.components;
    let impact = evaluator.evaluate(&evaluator.mask_with_failed(failed));

    FailureSample {
        title: sample_title(evaluator, failed),
        failures: failed
            .iter()
            .map(|&component| components.failure_of(component))
            .collect(),
        halts: impact.halts,
        values: impact.readings.iter().map(|metric| metric.value).collect(),
        sentence: impact.sentence,
    }
}

/// Names the first few failed components, and counts the remainder.
fn sample_title(evaluator: &FailureEvaluator, failed: &[Component]) -> String {
    let mut names: Vec<String> = failed
        .iter()
        .take(MAX_NAMED_FAILURES)
        .map(|&component| evaluator.failure_title(component))
        .collect();

    if failed.len() > MAX_NAMED_FAILURES {
        names.push(format!("{} more", failed.len() - MAX_NAMED_FAILURES));
    }

    names.join("; ")
}

/// Turns a metric's value into a number that is higher when the value is worse.
fn badness(metric: &Metric) -> f64 {
    match metric.value {
        Ok(value) if metric.better == BetterWhen::Higher => -value,
        Ok(value) => value,
        Err(_) => f64::INFINITY,
    }
}
