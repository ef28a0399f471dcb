//! Scenarios: the traffic, failures and settings that are simulated on a design.
//!
//! `docs/reference/command-line.md` explains each key.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::{check_count, check_name, check_positive};
use super::defaults::save_changes;
use super::{Failure, TrafficKind, TrafficPattern};
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::units::{Bytes, Seconds};
use crate::catalog::Routing;
use crate::catalog::packet_overhead::DEFAULT_PAYLOAD;

/// The tokens of a step that a scenario's collectives are sized for, unless its job gives them.
const DEFAULT_TOKENS_PER_STEP: f64 = 4e6;

/// What to simulate. The entries of `traffic` share the network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub traffic: Vec<TrafficPattern>,
    /// Overrides the routing of every fabric.
    pub routing: Option<Routing>,
    /// Overrides the flow control of every fabric.
    pub flow_control: Option<FlowControl>,
    /// The payload of a packet, which sets the cost of headers.
    pub payload_bytes: u32,
    /// How many runs to average, where hashing or the traffic is random.
    pub seeds: u32,
    pub failures: Vec<Failure>,
    #[serde(serialize_with = "save_changes")]
    pub job: TrainingJob,
    /// The share of packets that are lost. By default none are, except on a lossy fabric.
    pub loss_rate: Option<f64>,
    pub recovery: LossRecovery,
    /// The round-trip time. The default is the idle round trip of Meta's 400G RoCE fabric.
    pub round_trip_seconds: Seconds,
    /// How long a sender waits where the notice of a loss, or the packet sent again, is lost too.
    pub timeout_seconds: Seconds,
    /// DCQCN's one fitted allowance: flows on one bottleneck finish up to this much earlier or
    /// later.
    pub unfairness: f64,
    /// A fitted allowance: short flows that are sprayed over a full link finish up to this much
    /// earlier or later.
    pub spray_unfairness: f64,
    /// How much a switch holds from one input before PFC pauses it. The default is that of the
    /// packet-level runs: 100 packets of 4,096 bytes.
    pub pause_bytes: Bytes,
    /// How full telemetry-based control keeps a shared link. By default, HPCC's published target.
    pub utilisation: f64,
    /// Whether equivalent switches of a sprayed fabric are merged for the solver. It changes no
    /// rate, only the time that solving takes.
    pub pooling: bool,
}

/// How senders are slowed when a link is full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FlowControl {
    /// Max-min fair shares.
    #[default]
    Ideal,
    /// InfiniBand's link-level credits, which are modelled as max-min fair shares too.
    Credits,
    Pfc,
    Dcqcn,
    Telemetry,
    Lossy,
}

impl FlowControl {
    /// Every kind of flow control.
    pub const ALL: [Self; 6] = [
        Self::Ideal,
        Self::Credits,
        Self::Pfc,
        Self::Dcqcn,
        Self::Telemetry,
        Self::Lossy,
    ];

    /// Returns the name of the flow control, for a label.
    pub fn title(self) -> &'static str {
        match self {
            Self::Ideal => "Ideal",
            Self::Credits => "Credit-based",
            Self::Pfc => "PFC only",
            Self::Dcqcn => "ECN and DCQCN",
            Self::Telemetry => "Telemetry-based",
            Self::Lossy => "Lossy",
        }
    }
}

/// What a sender repeats after a loss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LossRecovery {
    #[default]
    GoBackN,
    SelectiveRepeat,
}

/// How the job that runs the collectives is laid out. Data parallelism takes the GPUs that are
/// left.
///
/// In a training step, a setting here overrides the workload's, and one that neither gives is
/// chosen. The scenario's own collectives take a degree that is left out to be 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrainingJob {
    /// The number of GPUs in the job. By default it has all of the fabric's.
    pub gpus: Option<u32>,
    /// The degree of tensor parallelism.
    pub tensor: Option<u32>,
    /// The degree of pipeline parallelism.
    pub pipeline: Option<u32>,
    /// How many of the data-parallel GPUs share one set of experts.
    pub expert: Option<u32>,
    pub placement: JobPlacement,
    pub tokens_per_step: Option<f64>,
    /// The floating-point operations a second that a GPU sustains while it computes.
    pub flops_per_gpu: Option<f64>,
    /// The computing time of a step. It overrides the time that `tokens_per_step` and
    /// `flops_per_gpu` give.
    pub compute_seconds: Option<Seconds>,
    /// The share of communication that overlaps with computing.
    pub overlap: Option<f64>,
    /// The number of training steps in the job.
    pub steps: u32,
}

/// How a job's servers are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum JobPlacement {
    /// Servers on the same leaves are neighbours.
    #[default]
    Packed,
    /// Servers are drawn at random, afresh for each seed.
    Scattered,
}

impl Default for TrainingJob {
    fn default() -> Self {
        Self {
            gpus: None,
            tensor: None,
            pipeline: None,
            expert: None,
            placement: JobPlacement::Packed,
            tokens_per_step: None,
            flops_per_gpu: None,
            compute_seconds: None,
            overlap: None,
            steps: 10_000,
        }
    }
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            name: "Scenario 1".to_owned(),
            traffic: Vec::new(),
            routing: None,
            flow_control: None,
            payload_bytes: DEFAULT_PAYLOAD,
            seeds: 4,
            failures: Vec::new(),
            job: TrainingJob::default(),
            loss_rate: None,
            recovery: LossRecovery::GoBackN,
            round_trip_seconds: Seconds(22e-6),
            timeout_seconds: Seconds(500e-6),
            unfairness: 0.2,
            spray_unfairness: 0.1,
            pause_bytes: Bytes(410e3),
            utilisation: 0.95,
            pooling: true,
        }
    }
}

impl Scenario {
    /// Creates a scenario of the workload's checkpoint, in which each fabric keeps its settings.
    pub fn checkpoint() -> Self {
        Self::with_traffic([TrafficKind::Checkpoint])
    }

    /// Creates a scenario of the workload's all-reduce, in which each fabric keeps its settings.
    pub fn all_reduce() -> Self {
        Self::with_traffic([TrafficKind::AllReduce])
    }

    /// Creates a scenario with one default traffic pattern of each given kind.
    pub fn with_traffic(kinds: impl IntoIterator<Item = TrafficKind>) -> Self {
        Self {
            traffic: kinds.into_iter().map(TrafficPattern::of).collect(),
            ..Self::default()
        }
    }

    /// Whether any flow names the spine that it crosses.
    pub(crate) fn has_pinned_spines(&self) -> bool {
        self.traffic
            .iter()
            .flat_map(|traffic| &traffic.flows)
            .any(|flow| flow.via.is_some())
    }

    /// Checks the settings, the failures, the job and the traffic, and reports the first fault.
    pub fn validate(&self) -> Result<(), InputError> {
        check_name("A scenario", &self.name)?;
        ensure!(
            (1..=32).contains(&self.traffic.len()),
            OutOfRange,
            on_screen = "A scenario needs from 1 to 32 kinds of traffic.",
            key = "traffic",
            "A scenario needs from 1 to 32 entries in `traffic`."
        );

        ensure!(
            (64..=9216).contains(&self.payload_bytes),
            OutOfRange,
            on_screen = "<field> must be from 64 to 9,216 bytes.",
            key = "payload_bytes",
            "`payload_bytes` must be from 64 to 9,216."
        );

        ensure!(
            (1..=256).contains(&self.seeds),
            OutOfRange,
            on_screen = "<field> must be from 1 to 256.",
            key = "seeds",
            "`seeds` must be from 1 to 256."
        );

        ensure!(
            self.failures.len() <= 1000,
            TooLarge,
            key = "failures",
            "A scenario can hold at most 1,000 failures."
        );

        for (index, failure) in self.failures.iter().enumerate() {
            failure
                .validate()
                .map_err(|error| error.under(&format!("failures[{index}]")))?;
        }

        self.validate_transport()?;
        self.job.validate()?;

        for (index, traffic) in self.traffic.iter().enumerate() {
            traffic
                .validate()
                .map_err(|error| error.under(&format!("traffic[{index}]")))?;
        }

        Ok(())
    }

    /// Checks the settings of packet loss and congestion control.
    fn validate_transport(&self) -> Result<(), InputError> {
        ensure!(
            self.loss_rate
                .is_none_or(|rate| (0.0..=0.5).contains(&rate)),
            OutOfRange,
            on_screen = "<field> must be from 0% to 50%.",
            key = "loss_rate",
            "`loss_rate` must be from 0 to 0.5, where 0.02 stands for 2%."
        );

        ensure!(
            (0.0..=0.9).contains(&self.unfairness),
            OutOfRange,
            on_screen = "<field> must be from 0% to 90%.",
            key = "unfairness",
            "`unfairness` must be from 0 to 0.9."
        );

        ensure!(
            (0.0..=0.9).contains(&self.spray_unfairness),
            OutOfRange,
            on_screen = "<field> must be from 0% to 90%.",
            key = "spray_unfairness",
            "`spray_unfairness` must be from 0 to 0.9."
        );

        ensure!(
            (0.0..=1e9).contains(&self.pause_bytes.0),
            OutOfRange,
            on_screen = "<field> must be at most 1 GB.",
            key = "pause_bytes",
            "`pause_bytes` must be from 0 to 1 GB."
        );

        ensure!(
            (0.1..=1.0).contains(&self.utilisation),
            OutOfRange,
            on_screen = "<field> must be from 10% to 100%.",
            key = "utilisation",
            "`utilisation` must be from 0.1 to 1."
        );

        check_positive("The round trip", self.round_trip_seconds.0, 1.0)?;
        check_positive("The timeout", self.timeout_seconds.0, 10.0)
    }
}

impl TrainingJob {
    /// The degree of tensor parallelism in the scenario's own collectives.
    pub fn tensor_degree(&self) -> u32 {
        self.tensor.unwrap_or(1)
    }

    /// The number of pipeline stages in the scenario's own collectives.
    pub fn pipeline_degree(&self) -> u32 {
        self.pipeline.unwrap_or(1)
    }

    /// The degree of expert parallelism in the scenario's own collectives.
    pub fn expert_degree(&self) -> u32 {
        self.expert.unwrap_or(1)
    }

    /// The tokens of a step, which size the scenario's own collectives.
    pub fn step_tokens(&self) -> f64 {
        self.tokens_per_step.unwrap_or(DEFAULT_TOKENS_PER_STEP)
    }

    /// Checks that the job's size, parallelism and timing are in range.
    fn validate(&self) -> Result<(), InputError> {
        check_count("The job", "the number of GPUs", self.gpus, 1_000_000)?;

        let degrees = [
            ("tensor", self.tensor),
            ("pipeline", self.pipeline),
            ("expert", self.expert),
        ];
        for (dimension, degree) in degrees {
            check_count("The job", &format!("{dimension} parallelism"), degree, 4096)?;
        }

        check_count("The job", "the steps", Some(self.steps), 1_000_000_000)?;
        if let Some(tokens) = self.tokens_per_step {
            check_positive("Tokens per step", tokens, 1e12)?;
        }
        if let Some(flops) = self.flops_per_gpu {
            check_positive("A GPU's FLOPS", flops, 1e21)?;
        }
        if let Some(time) = self.compute_seconds {
            check_positive("The computing time", time.0, 1e6)?;
        }

        ensure!(
            self.overlap
                .is_none_or(|share| (0.0..=1.0).contains(&share)),
            OutOfRange,
            on_screen = "<field> must be from 0% to 100%.",
            "The job's `overlap` must be from 0 to 1."
        );

        Ok(())
    }
}
