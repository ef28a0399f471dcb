//! The settings of the what-if questions. `docs/reference/what-if.md` explains each key.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::TrafficKind;
use super::checks::{check_count, check_name, check_positive};
use super::defaults::{is_default, save_changes};
use super::limits::MAX_AMOUNT;
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::units::{ByteRate, Money, Ratio, Watts};

/// The settings of the what-if analyses: failure sampling, the sweep and the design targets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WhatIfSettings {
    #[serde(skip_serializing_if = "is_default", serialize_with = "save_changes")]
    pub sampling: FailureSampling,
    #[serde(skip_serializing_if = "is_default", serialize_with = "save_changes")]
    pub sweep: SweepSettings,
    #[serde(skip_serializing_if = "is_default", serialize_with = "save_changes")]
    pub targets: DesignTargets,
}

/// The settings for drawing random sets of simultaneous failures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FailureSampling {
    /// How many failures each sample has.
    pub at_once: u32,
    pub among: FailurePopulation,
    /// How many samples are drawn.
    pub samples: u32,
    /// The seed of the random draws.
    pub seed: u32,
}

impl Default for FailureSampling {
    fn default() -> Self {
        Self {
            at_once: 2,
            among: FailurePopulation::Switches,
            samples: 50,
            seed: 1,
        }
    }
}

/// What failures are drawn from, each member as likely as any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FailurePopulation {
    Switches,
    Links,
    /// Links between switches.
    Uplinks,
    Cables,
    StorageNodes,
    Racks,
}

impl FailurePopulation {
    /// Every population that failures can be drawn from.
    pub const ALL: [Self; 6] = [
        Self::Switches,
        Self::Links,
        Self::Uplinks,
        Self::Cables,
        Self::StorageNodes,
        Self::Racks,
    ];

    /// Returns the plural noun for the population, for use inside a sentence.
    pub fn label(self) -> &'static str {
        match self {
            Self::Switches => "switches",
            Self::Links => "links",
            Self::Uplinks => "links between switches",
            Self::Cables => "cables",
            Self::StorageNodes => "storage nodes",
            Self::Racks => "racks",
        }
    }
}

/// A sweep, which steps one variable over a range. `None` takes a bound that suits the design.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SweepSettings {
    pub variable: SweepVariable,
    pub from: Option<f64>,
    pub to: Option<f64>,
}

/// The variable that a sweep steps through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SweepVariable {
    #[default]
    Gpus,
    ComputeRatio,
    StorageRatio,
    StorageNodes,
    CacheHitRatio,
    QueuePairs,
    LossRate,
    FailedLinks,
}

impl SweepVariable {
    /// Every variable that can be swept.
    pub const ALL: [Self; 8] = [
        Self::Gpus,
        Self::ComputeRatio,
        Self::StorageRatio,
        Self::StorageNodes,
        Self::CacheHitRatio,
        Self::QueuePairs,
        Self::LossRate,
        Self::FailedLinks,
    ];

    /// Returns the name of the variable, capitalised for a label.
    pub fn title(self) -> &'static str {
        match self {
            Self::Gpus => "GPUs",
            Self::ComputeRatio => "Compute oversubscription",
            Self::StorageRatio => "Storage oversubscription",
            Self::StorageNodes => "Storage nodes",
            Self::CacheHitRatio => "Cache hit ratio",
            Self::QueuePairs => "Queue pairs",
            Self::LossRate => "Packet loss",
            Self::FailedLinks => "Failed links",
        }
    }

    /// Returns the lowest and the highest value that the variable can be swept to.
    pub fn limits(self) -> (f64, f64) {
        match self {
            Self::Gpus => (1.0, 262_144.0),
            Self::ComputeRatio | Self::StorageRatio => (1.0, 64.0),
            Self::StorageNodes => (1.0, 16_384.0),
            Self::CacheHitRatio => (0.0, 1.0),
            Self::QueuePairs => (1.0, 128.0),
            Self::LossRate => (0.0, 0.5),
            Self::FailedLinks => (0.0, 900.0),
        }
    }

    /// Whether the sweep's values rise by a factor, rather than by equal steps.
    pub fn is_geometric(self) -> bool {
        matches!(self, Self::Gpus | Self::QueuePairs | Self::LossRate)
    }
}

/// What a design must do to be worth buying, beside what its workload asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DesignTargets {
    /// The share of the best network's tokens a second that a design may lose: 0.02 allows 2%.
    pub throughput_loss: Option<f64>,
    pub rank_by: SearchOrder,
    /// The collective that bus bandwidth is measured on.
    pub collective: TrafficKind,
    /// The bus bandwidth that the collective must reach.
    pub bus_bytes_per_second: Option<ByteRate>,
    /// The highest oversubscription allowed on the compute fabric.
    pub oversubscription: Option<Ratio>,
    pub survival: ResilienceTarget,
    /// Whether storage ports must run as fast as any allowed switch can run them.
    pub fastest_storage_ports: bool,
    /// The most power that the whole design may draw.
    pub maximum_watts: Option<Watts>,
    /// The budget for everything but the servers, in the currency of the prices.
    pub budget: Option<Money>,
    /// The vendors that may supply the switches. With none listed, any vendor may.
    pub vendors: Vec<String>,
}

/// The figure that decides between the designs that meet the targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SearchOrder {
    /// The cost of everything but the servers.
    #[default]
    Cost,
    /// The capital and the energy of the whole design, over the job's useful tokens.
    CostPerToken,
}

/// What must hold after any one switch fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ResilienceTarget {
    #[default]
    None,
    /// No GPU is stranded.
    Running,
    /// The checkpoint and the collective still meet their targets too.
    OnTarget,
}

impl Default for DesignTargets {
    fn default() -> Self {
        Self {
            throughput_loss: None,
            rank_by: SearchOrder::Cost,
            collective: TrafficKind::AllReduce,
            bus_bytes_per_second: None,
            oversubscription: None,
            survival: ResilienceTarget::None,
            fastest_storage_ports: false,
            maximum_watts: None,
            budget: None,
            vendors: Vec::new(),
        }
    }
}

impl WhatIfSettings {
    /// Checks that the sampling, the sweep and the targets are in range.
    pub(super) fn validate(&self) -> Result<(), InputError> {
        let sampling = self.sampling;
        check_count(
            "Sampling",
            "the failures at once",
            Some(sampling.at_once),
            900,
        )?;
        check_count("Sampling", "the samples", Some(sampling.samples), 2000)?;

        let sweep = self.sweep;
        let (min, max) = sweep.variable.limits();
        for bound in [sweep.from, sweep.to].into_iter().flatten() {
            ensure!(
                (min..=max).contains(&bound),
                OutOfRange,
                "{} can be swept from {min} to {max}.",
                sweep.variable.title()
            );
        }

        self.targets.validate()
    }
}

impl DesignTargets {
    /// Whether the search must judge networks by the job's tokens a second.
    pub fn depend_on_job(&self) -> bool {
        self.throughput_loss.is_some() || self.rank_by == SearchOrder::CostPerToken
    }

    /// Checks the collective, the numeric targets and the list of vendors.
    fn validate(&self) -> Result<(), InputError> {
        ensure!(
            matches!(
                self.collective,
                TrafficKind::AllReduce | TrafficKind::AllToAll
            ),
            UnknownName,
            "The `collective` of the targets must be `all-reduce` or `all-to-all`."
        );

        ensure!(
            self.throughput_loss
                .is_none_or(|loss| (0.0..1.0).contains(&loss)),
            OutOfRange,
            on_screen = "<field> must be at least 0% and under 100%.",
            "`throughput_loss` must be at least 0 and under 1, where 0.02 stands for 2%."
        );

        if let Some(rate) = self.bus_bytes_per_second {
            check_positive("The target bus bandwidth", rate.0, MAX_AMOUNT)?;
        }
        if let Some(ratio) = self.oversubscription {
            check_positive("The target oversubscription", ratio.0, MAX_AMOUNT)?;
        }
        if let Some(watts) = self.maximum_watts {
            check_positive("The power limit", watts.0, MAX_AMOUNT)?;
        }
        if let Some(budget) = self.budget {
            check_positive("The budget", budget.0, MAX_AMOUNT)?;
        }

        ensure!(
            self.vendors.len() <= 100,
            TooLarge,
            "The targets can list at most 100 vendors."
        );
        for vendor in &self.vendors {
            check_name("A vendor", vendor)?;
        }
        Ok(())
    }
}
