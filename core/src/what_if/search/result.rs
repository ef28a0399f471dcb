//! The result of a search: its candidate designs in order of cost, and the verdict on them.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::candidate_cost::CandidateCost;
use super::missed_target::MissedTarget;
use super::targets::SPEED_TOLERANCE;
use crate::base::units::{ByteRate, Money, Ratio, Seconds, Watts};
use crate::design::{Design, SearchOrder};
use crate::pipeline::bom::Total;
use crate::what_if::metric::MetricUnit;
use crate::what_if::price_doubt::{EquipmentCost, PriceDoubt};

/// Two throughputs are as good as equal if their logarithms round to the same multiple of this.
const THROUGHPUT_STEP: f64 = 1e-4;

/// The designs that a search has built, and what it concludes from them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchResult {
    /// The candidates, cheapest first. Any with unpriced switches, optics or cables come last.
    pub candidates: Vec<CandidateDesign>,
    /// The figure that decides between the candidates that meet the targets.
    pub order: SearchOrder,
    /// The index of the candidate with the fastest network, which losses are measured against.
    /// `None` unless the targets depend on the job.
    pub best_network: Option<usize>,
    /// The number of designs that the search covers.
    pub space: u64,
    /// The code of the currency that all costs are in.
    pub currency: String,
    /// The cost of the design that the search started from, counted as a candidate's is.
    /// `None` if that design has an error, or the search is still running.
    pub present: Option<Money>,
    /// The conclusion in words. It is empty while the search is running.
    pub verdict: String,
    /// If no design meets the targets, the targets that stand in the way, each with its nearest
    /// miss.
    pub binding: Vec<MissedTarget>,
    pub notes: Vec<String>,
}

/// A whole design that has been wired, priced and modelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CandidateDesign {
    /// A description of the choice for each searched fabric.
    pub titles: Vec<String>,
    pub design: Design,
    /// Whether this is the design that the search started from.
    pub is_given: bool,
    pub(super) price: CandidateCost,
    /// The part of that price which buys the fabrics that carry compute traffic.
    pub(super) compute_network_cost: Money,
    /// The part of it that buys each model of switch and NIC, beside what the servers cost.
    pub(super) equipment: Vec<EquipmentCost>,
    /// `None` if the job cannot run.
    pub job: Option<CandidateJob>,
    /// The whole design's maximum power.
    pub watts: Watts,
    pub switches: u32,
    pub storage_nodes: u32,
    /// The ratio of the worst compute leaf.
    pub oversubscription: Option<Ratio>,
    /// The bus bandwidth of the target collective when it runs alone.
    pub bus_bytes_per_second: Option<ByteRate>,
    /// The time of a checkpoint or, for inference, of the dataset reads.
    pub storage_seconds: Option<Seconds>,
    /// The targets that the design does not meet.
    pub misses: Vec<MissedTarget>,
}

/// How the workload's job runs on a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CandidateJob {
    /// The tokens a second of training, or the capacity of a service.
    pub throughput: f64,
    /// The tokens that are trained on or generated, which a service's load may hold down.
    pub tokens_per_second: f64,
    /// The share of the best network's throughput that is lost, if the targets depend on the job.
    pub loss: Option<f64>,
    pub cost_per_billion_tokens: Option<Money>,
}

/// The measure of performance that candidates' costs are plotted against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PerformanceAxis {
    /// The job's tokens a second.
    Throughput,
    /// The collective's bus bandwidth.
    Collective,
    /// The time of the storage traffic.
    Storage,
}

impl PerformanceAxis {
    /// Every axis, in the order that they are offered.
    pub const ALL: [Self; 3] = [Self::Throughput, Self::Collective, Self::Storage];
}

impl SearchResult {
    /// Returns the index of the first candidate in the ranking that meets every target.
    pub fn winner_index(&self) -> Option<usize> {
        let mut ranking = self.ranking().into_iter();
        ranking.find(|&index| self.candidates[index].misses.is_empty())
    }

    /// Returns the indices of the candidates that meet the targets and that real prices, in place
    /// of the stand-ins, could put ahead of the winner. The nearest comes first.
    pub fn undecided_rivals(&self) -> Vec<usize> {
        let Some(winner_index) = self.winner_index() else {
            return Vec::new();
        };
        let winner = &self.candidates[winner_index];

        let mut rivals = self.ranking();
        rivals.retain(|&index| {
            let rival = &self.candidates[index];
            rival.misses.is_empty() && winner.doubt_about_lead(rival, self.order).is_some()
        });
        rivals
    }

    /// Returns the candidates' indices in the order that was asked for, the best first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut ranking: Vec<usize> = Vec::new();

        for (index, candidate) in self.candidates.iter().enumerate() {
            let position = ranking.partition_point(|&other| {
                self.candidates[other]
                    .compare(candidate, self.order)
                    .is_le()
            });
            ranking.insert(position, index);
        }

        ranking
    }

    /// Names the best network and gives its throughput, if losses are measured against one.
    pub fn describe_best_network(&self) -> Option<String> {
        let best = &self.candidates[self.best_network?];

        Some(format!(
            "Losses are against the fastest network that the search can build, at {} tokens per \
             second: {}.",
            MetricUnit::TokenRate.format(best.job?.throughput),
            best.titles[0]
        ))
    }

    /// Returns the design that the search started from, unless it cannot be run.
    pub fn starting_design(&self) -> Option<&CandidateDesign> {
        self.candidates.iter().find(|candidate| candidate.is_given)
    }

    /// Whether the candidates differ in their number of unpriced storage nodes, which then decides
    /// their order before cost does.
    pub fn is_ordered_by_nodes(&self) -> bool {
        self.candidates
            .windows(2)
            .any(|pair| pair[0].price.unpriced_nodes != pair[1].price.unpriced_nodes)
    }

    /// Returns the index of the dearest candidate that is cheaper than the one at `index` and that
    /// misses a target.
    pub fn next_cheaper_index(&self, index: usize) -> Option<usize> {
        let cost = self.candidates.get(index)?.price;

        self.candidates[..index].iter().rposition(|candidate| {
            !candidate.misses.is_empty() && candidate.price.compare(&cost).is_lt()
        })
    }

    /// Returns the indices of the priced candidates that perform better than every cheaper one.
    pub fn pareto_front(&self, axis: PerformanceAxis) -> Vec<usize> {
        let mut front = Vec::new();
        let mut best_speed = 0.0;

        for (index, candidate) in self.candidates.iter().enumerate() {
            if candidate.is_priced()
                && let Some(speed) = candidate.speed(axis)
                && speed > best_speed * (1.0 + SPEED_TOLERANCE)
            {
                best_speed = speed;
                front.push(index);
            }
        }

        front
    }
}

impl CandidateDesign {
    /// Returns the cost of everything but the servers.
    pub fn cost(&self) -> Total<Money> {
        self.price.total
    }

    /// Whether every switch, optic, cable and NIC in the design has a price.
    pub fn is_priced(&self) -> bool {
        !self.price.lacks_network
    }

    /// Returns the design's figure on an axis: tokens a second for the job, bytes a second for the
    /// collective, or seconds for storage.
    pub fn performance(&self, axis: PerformanceAxis) -> Option<f64> {
        match axis {
            PerformanceAxis::Throughput => self.job.map(|job| job.throughput),
            PerformanceAxis::Collective => self.bus_bytes_per_second.map(|rate| rate.0),
            PerformanceAxis::Storage => self.storage_seconds.map(|time| time.0),
        }
    }

    /// Returns the cost of a billion useful tokens, if the job can run.
    pub fn token_cost(&self) -> Option<Money> {
        self.job?.cost_per_billion_tokens
    }

    /// Orders two candidates, the better first. No missing price improves a candidate's place, and
    /// of two at one cost the more frugal comes first, and then the faster.
    pub(super) fn compare(&self, other: &Self, order: SearchOrder) -> Ordering {
        // When ranking by cost, all candidates tie on this figure.
        let token_cost = |candidate: &Self| match (order, candidate.token_cost()) {
            (SearchOrder::CostPerToken, Some(cost)) => cost.0,
            _ => f64::MAX,
        };

        self.price
            .compare_missing_prices(&other.price)
            .then(token_cost(self).total_cmp(&token_cost(other)))
            .then(self.price.compare(&other.price))
            .then(self.watts.0.total_cmp(&other.watts.0))
            .then(other.throughput_steps().cmp(&self.throughput_steps()))
    }

    /// Returns the stand-ins that could overturn this candidate's lead over a rival.
    pub(super) fn doubt_about_lead(&self, rival: &Self, order: SearchOrder) -> Option<PriceDoubt> {
        if self.price.compare_missing_prices(&rival.price).is_ne() {
            return None;
        }

        // A lower cost per token is worth that share of the equipment, which is most of the cost.
        let lead = match (order, self.token_cost(), rival.token_cost()) {
            (SearchOrder::CostPerToken, Some(token_cost), Some(rival_token_cost)) => {
                let equipment_cost: f64 = self.equipment.iter().map(|model| model.cost.0).sum();
                Money(equipment_cost * (rival_token_cost / token_cost - 1.0))
            }
            _ => rival.cost().value - self.cost().value,
        };

        let doubt = PriceDoubt::between(&self.equipment, &rival.equipment);
        doubt.covers(lead).then_some(doubt)
    }

    /// Whether two candidates have the same figures. Different settings can give the same hardware,
    /// such as two ratios that round to the same links.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.price == other.price
            && self.watts == other.watts
            && self.throughput_steps() == other.throughput_steps()
            && self.switches == other.switches
            && self.bus_bytes_per_second == other.bus_bytes_per_second
            && self.storage_seconds == other.storage_seconds
            && self.oversubscription == other.oversubscription
            && self.misses == other.misses
    }

    /// Rounds the throughput, so that noise cannot tell two candidates apart.
    fn throughput_steps(&self) -> Option<i64> {
        Some((libm::log(self.job?.throughput) / THROUGHPUT_STEP).round() as i64)
    }

    /// Returns the design's figure on an axis in a form in which higher is better.
    fn speed(&self, axis: PerformanceAxis) -> Option<f64> {
        let figure = self.performance(axis)?;

        match axis {
            PerformanceAxis::Throughput | PerformanceAxis::Collective => Some(figure),
            PerformanceAxis::Storage => Some(1.0 / figure),
        }
    }
}
