//! Why the job is faster on one option than on another: the part of its time that differs, and
//! whether routing is the cause.

use serde::{Deserialize, Serialize};

use crate::base::units::{Seconds, format_significant};
use crate::catalog::{Role, Routing};
use crate::design::Scenario;
use crate::flow::BottleneckKind;
use crate::what_if::failure_analysis::FailureEvaluator;
use crate::what_if::job_metrics::{runnable, throughput};

/// A part is named if it changes by at least this share of the largest change.
const NOTABLE_SHARE: f64 = 0.25;
/// Routing is the cause if adaptive routing would close at least this share of the gap.
const ROUTING_SHARE: f64 = 0.5;

/// What sets the job's speed on one option.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpeedCauses {
    /// The parts of one step, or of one request.
    parts: Vec<TimePart>,
    /// `None` unless the compute fabric hashes flows onto its uplinks.
    hashing: Option<Hashing>,
}

/// One part of the time of a step or a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TimePart {
    label: String,
    seconds: Seconds,
    limit: Option<BottleneckKind>,
}

/// A routing that hashes, and what the same hardware would do without it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Hashing {
    pub routing: Routing,
    adaptive_throughput: f64,
}

impl SpeedCauses {
    /// Reads the parts of an evaluator's job. A job that hashes is run again with adaptive routing.
    pub(super) fn new(evaluator: &FailureEvaluator) -> Self {
        let job = evaluator.job.as_ref();
        let Some(performance) = job.and_then(|job| runnable(&job.result).ok()) else {
            return Self::default();
        };

        let mut parts = Vec::new();
        for part in &performance.summary.timeline {
            parts.push(TimePart {
                label: part.label.clone(),
                seconds: part.seconds,
                limit: part.limit,
            });
        }

        Self {
            parts,
            hashing: Hashing::measure(evaluator),
        }
    }

    /// Gives a step of working for each part whose time differs most from the first option's.
    pub(super) fn part_steps(&self, first: &Self) -> Vec<String> {
        let mut labels: Vec<&str> = Vec::new();
        for part in self.parts.iter().chain(&first.parts) {
            if !labels.contains(&part.label.as_str()) {
                labels.push(&part.label);
            }
        }

        let change = |label: &str| (self.seconds_of(label) - first.seconds_of(label)).0.abs();
        let largest = labels.iter().map(|label| change(label)).fold(0.0, f64::max);
        labels.retain(|label| change(label) > largest * NOTABLE_SHARE);

        let mut steps = Vec::new();
        for label in labels {
            let is_longer = self.seconds_of(label) > first.seconds_of(label);
            steps.push(format!(
                "{label}: {} against the baseline's {} is *{} {}*",
                self.describe_part(label),
                first.describe_part(label),
                Seconds(change(label)),
                if is_longer { "longer" } else { "shorter" }
            ));
        }
        steps
    }

    /// Returns the hashing of the slower of two options, if that accounts for most of their gap.
    /// It does not if the faster one would gain as much from adaptive routing.
    pub(super) fn routing_to_blame(
        &self,
        throughput: f64,
        faster: &Self,
        faster_throughput: f64,
    ) -> Option<Hashing> {
        let hashing = self.hashing?;
        let faster_at_best = faster
            .hashing
            .map_or(faster_throughput, |other| other.adaptive_throughput);

        let gap_left = faster_at_best - hashing.adaptive_throughput;
        (gap_left <= (faster_throughput - throughput) * (1.0 - ROUTING_SHARE)).then_some(hashing)
    }

    fn part(&self, label: &str) -> Option<&TimePart> {
        self.parts.iter().find(|part| part.label == label)
    }

    fn seconds_of(&self, label: &str) -> Seconds {
        self.part(label).map_or(Seconds(0.0), |part| part.seconds)
    }

    /// Gives a part's time with its limit, such as `3.35 s (uplink-bound)`.
    fn describe_part(&self, label: &str) -> String {
        let seconds = self.seconds_of(label);

        match self.part(label).and_then(|part| part.limit) {
            Some(limit) => format!("{seconds} ({})", limit.adjective()),
            None => seconds.to_string(),
        }
    }
}

impl Hashing {
    /// Reruns the job with adaptive routing and the same layout, to show what hashing costs.
    ///
    /// It is `None` if no job runs, the routing already spreads packets, or no links join switches.
    fn measure(evaluator: &FailureEvaluator) -> Option<Self> {
        let job = evaluator.job.as_ref()?;
        let design = evaluator.project.design();
        let fabric = design.fabrics_carrying(Role::Compute).next()?;
        let figures = evaluator
            .components
            .analysis
            .summary
            .figures
            .fabric(fabric.id)?;

        let routing = job.scenario.routing.unwrap_or(fabric.routing);
        let has_paths_to_choose = figures.switches.spine > 0 || figures.links.other > 0;
        if routing.reorders_packets() || !has_paths_to_choose {
            return None;
        }

        let scenario = Scenario {
            routing: Some(Routing::Adaptive),
            ..job.scenario.clone()
        };
        let input = evaluator.simulation_input(&scenario, &evaluator.baseline_mask);
        let result = job.run_with_same_layout(input);

        Some(Self {
            routing,
            adaptive_throughput: throughput(runnable(&result).ok()?),
        })
    }

    /// Gives the step of working that shows routing to be the cause. `subject` is the slower option.
    pub fn step(&self, subject: &str) -> String {
        format!(
            "Routing: {subject} hashes flows onto its uplinks ({}), where they collide. With \
             adaptive routing its tokens per second would be *{}*",
            self.routing.label(),
            format_significant(self.adaptive_throughput)
        )
    }
}
