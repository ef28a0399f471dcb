//! The what-if questions, each answered by rerunning the pipeline or the flow model.
//!
//! - `failure_analysis` answers "What if this fails?" and "What is the worst failure?".
//! - `compare` answers "A or B?".
//! - `sweep` answers "How does it change?".
//! - `search` answers "What should we buy?".
//!
//! The first three report their figures as [`Metric`]s. `job_metrics` lists those of the workload's
//! job, and `design_metrics` those of a whole design. `price_doubt` tells a comparison or a search
//! when a difference in cost rests on stand-in prices.
//! `docs/reference/what-if.md` gives the methods and their limits.

mod compare;
mod design_metrics;
mod failure_analysis;
mod job_metrics;
mod metric;
mod notes;
mod price_doubt;
mod progress;
mod search;
mod sweep;
mod thoroughness;

pub use compare::{
    CableAction, CableChange, CableChanges, CompareSettings, ComparedDesign, ComparisonVerdict,
    DesignComparison, JobWorth, MAX_COMPARED, OptionCosts, OptionWorth, PartDifference,
    SpeedCauses, Tradeoff, TradeoffText, VerdictText, all_cable_changes, compare_designs,
};
pub(crate) use failure_analysis::StorageFailureEvaluator;
pub use failure_analysis::{
    FailureImpact, FailureRanking, FailureReport, FailureSample, FailureSamples,
    MetricDistribution, RankedFailure, evaluate_failures, rank_single_failures, sample_failures,
};
pub use job_metrics::throughput_title;
pub use metric::{BetterWhen, FabricBandwidth, Metric, MetricUnit, MissingReason};
pub use price_doubt::EquipmentCost;
pub use progress::ProgressObserver;
pub use search::{
    CandidateDesign, CandidateJob, MissedTarget, PerformanceAxis, SearchResult, SearchTarget,
    find_cheapest_design, has_targets, switch_vendors,
};
pub use sweep::{SweepCurve, SweepPoint, default_sweep_range, run_sweep, sweep_unit};
pub use thoroughness::Thoroughness;

pub use crate::failures::{ComponentKind, FailureLabel};
