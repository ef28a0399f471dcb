//! One figure of a design, in a form that can be tabled, compared and charted whatever it measures.

use serde::{Deserialize, Serialize};

use crate::base::units::{
    ByteRate, Gbps, Money, Ratio, Seconds, Watts, format_decimals, format_parameter_count,
    format_percent, format_percent_decimals, format_significant,
};

/// Two values within this relative distance differ only by rounding.
const ROUNDING_TOLERANCE: f64 = 1e-6;
/// A relative change below this would be shown as 0%.
pub(super) const SMALLEST_SHOWN_CHANGE: f64 = 5e-4;
/// A relative change of this much always shows in three significant digits.
const SMALLEST_PRINTED_CHANGE: f64 = 0.01;

/// The key of the tokens that a job trains on, or generates, in a second.
pub(super) const TOKENS_KEY: &str = "tokens_per_second";
/// The key of the most tokens that a service could generate in a second.
pub(super) const CAPACITY_KEY: &str = "capacity_tokens_per_second";

/// A labelled figure of a design, such as its cost or the time of a checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// The figure's key in JSON, which is the same in every design.
    pub key: String,
    pub label: String,
    pub unit: MetricUnit,
    pub better: BetterWhen,
    /// The value in `unit`, or the reason why there is none.
    pub value: Result<f64, MissingReason>,
    /// A few words on what limits the figure or how far it can be trusted. May be empty.
    pub remark: String,
    /// Further facts about the figure, if it is a fabric's bandwidth.
    pub bandwidth: Option<FabricBandwidth>,
    /// Whether the figure comes from the job model.
    pub is_of_job: bool,
}

/// What a fabric's bandwidth figure measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FabricBandwidth {
    /// Whether the figure is the bisection of the first compute fabric, which joins the rails.
    pub is_compute_bisection: bool,
    /// Whether the fabric carries other roles too, whose ports the figure counts.
    pub is_converged: bool,
}

/// The unit of a metric's value, which decides how the value is printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MetricUnit {
    Count,
    /// A modelled number that need not be whole, whose label gives its unit.
    Number,
    /// Tokens a second.
    TokenRate,
    /// An amount in the currency with this code, such as `USD`.
    Money(String),
    Watts,
    /// An oversubscription ratio.
    Ratio,
    Gbps,
    /// Bytes a second.
    ByteRate,
    Seconds,
    /// A fraction of 1, printed as a percentage.
    Share,
}

/// The direction in which a metric improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BetterWhen {
    Lower,
    Higher,
    /// A change is neither a gain nor a loss.
    Neither,
}

/// Why a metric has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MissingReason {
    /// Some of the traffic's flows have no path.
    Stalls,
    /// More storage nodes are down than their protection tolerates.
    Offline,
    /// The figure depends on a part of the design that has an error.
    Incomplete,
    /// The job's model does not fit in the GPUs' memory.
    DoesNotFit,
    /// The job model refuses the job on this design. The answer's notes say why.
    NotTimed,
    /// The design has no such figure.
    Absent,
}

impl MetricUnit {
    /// Formats a value in this unit, such as `400 Gb/s`.
    pub fn format(&self, value: f64) -> String {
        match self {
            Self::Count | Self::Number => format_significant(value),
            Self::TokenRate => format_parameter_count(value),
            Self::Money(currency) => Money(value).format_compact(currency),
            Self::Watts => Watts(value).to_string(),
            Self::Ratio => Ratio(value).to_string(),
            Self::Gbps => Gbps(value.round() as u64).to_string(),
            Self::ByteRate => ByteRate(value).to_string(),
            Self::Seconds => Seconds(value).to_string(),
            Self::Share => format_percent(value),
        }
    }

    /// Formats a difference in this unit with its sign, such as `+$120k`.
    pub fn format_signed(&self, difference: f64) -> String {
        format!("{}{}", sign_of(difference), self.format(difference.abs()))
    }
}

impl Metric {
    /// Creates a metric with no remark. A `value` of `None` becomes [`MissingReason::Absent`].
    pub(super) fn new(
        key: &str,
        label: &str,
        unit: MetricUnit,
        better: BetterWhen,
        value: Option<f64>,
    ) -> Self {
        Self {
            key: key.to_owned(),
            label: label.to_owned(),
            unit,
            better,
            value: value.ok_or(MissingReason::Absent),
            remark: String::new(),
            bandwidth: None,
            is_of_job: false,
        }
    }

    /// Creates a metric that counts things.
    pub(super) fn count(key: &str, label: &str, better: BetterWhen, count: u32) -> Self {
        Self::new(key, label, MetricUnit::Count, better, Some(count.into()))
    }

    /// Returns the metric with its remark replaced.
    pub(super) fn with_remark(self, remark: impl Into<String>) -> Self {
        Self {
            remark: remark.into(),
            ..self
        }
    }

    /// Returns the metric without its value and remark if there is a `reason`, and else unchanged.
    pub(super) fn withheld_for(self, reason: Option<MissingReason>) -> Self {
        let Some(reason) = reason else {
            return self;
        };

        Self {
            value: Err(reason),
            remark: String::new(),
            ..self
        }
    }

    /// Finds the metric with a key in a list.
    pub fn find<'a>(metrics: &'a [Self], key: &str) -> Option<&'a Self> {
        metrics.iter().find(|metric| metric.key == key)
    }

    /// Finds the metric that networks are judged by: a service's capacity, since its tokens a
    /// second only follow its load, or else the tokens a second of training.
    pub fn find_throughput(metrics: &[Self]) -> Option<&Self> {
        Self::find(metrics, CAPACITY_KEY).or(Self::find(metrics, TOKENS_KEY))
    }

    /// Merges several lists into one that holds the first metric with each key.
    ///
    /// A metric that only a later list has is placed after the one that precedes it in that list.
    pub fn union<'a>(lists: impl IntoIterator<Item = &'a Vec<Self>>) -> Vec<&'a Self> {
        let mut merged: Vec<&Self> = Vec::new();

        for list in lists {
            let mut insert_at = 0;
            for metric in list {
                match merged.iter().position(|known| known.key == metric.key) {
                    Some(index) => insert_at = index + 1,
                    None => {
                        merged.insert(insert_at, metric);
                        insert_at += 1;
                    }
                }
            }
        }

        merged
    }

    /// Formats the value in its unit, or gives a word for why it is missing.
    pub fn value_text(&self) -> String {
        match self.value {
            Ok(value) => self.unit.format(value),
            Err(MissingReason::Stalls) => "Stalls".to_owned(),
            Err(MissingReason::Offline) => "Offline".to_owned(),
            Err(MissingReason::Incomplete) => "Incomplete".to_owned(),
            Err(MissingReason::DoesNotFit) => "Does not fit".to_owned(),
            Err(MissingReason::NotTimed) => "Not timed".to_owned(),
            Err(MissingReason::Absent) => "–".to_owned(),
        }
    }

    /// Whether two values differ only by rounding, or are missing for the same reason.
    pub fn is_same(&self, other: &Self) -> bool {
        self.is_within(other, ROUNDING_TOLERANCE)
    }

    /// Whether a list has a metric with this one's key and, up to rounding, its value.
    pub(super) fn is_same_in(&self, metrics: &[Self]) -> bool {
        Self::find(metrics, &self.key).is_some_and(|other| other.is_same(self))
    }

    /// Describes the change from an earlier value: `+14%`, `+32` for a count, `+1.5 points` for a
    /// share, or `+$120k (+14%)`.
    ///
    /// Returns `None` if the value has hardly changed, or if there is no figure to start from.
    pub fn change_text_from(&self, before: &Self) -> Option<String> {
        // A ratio under 1:1 is shown without its figure, so a percentage would have no visible base.
        if self.is_near(before) || self.is_under_one_to_one() || before.is_under_one_to_one() {
            return None;
        }

        let start = before.value.ok()?;
        let difference = self.value.ok()? - start;
        let amount = self.unit.format_signed(difference);
        let percentage = format_relative_change(start, difference);

        match (&self.unit, percentage) {
            (MetricUnit::Count, _) if start > 0.0 => Some(amount),
            (MetricUnit::Count, _) => None,
            (MetricUnit::Share, _) => {
                let points = format_decimals(difference.abs() * 100.0, 2);
                Some(format!("{}{points} points", sign_of(difference)))
            }
            (MetricUnit::Money(_), Some(percentage)) => Some(format!("{amount} ({percentage})")),
            (MetricUnit::Money(_), None) => Some(amount),
            (_, percentage) => percentage,
        }
    }

    /// Whether this value is worse than another, or `None` if neither is worse.
    pub fn is_worse_than(&self, other: &Self) -> Option<bool> {
        let absent = Err(MissingReason::Absent);
        let is_either_absent = self.value == absent || other.value == absent;
        if self.is_near(other) || is_either_absent || self.better == BetterWhen::Neither {
            return None;
        }

        // Spare uplinks make a fabric no faster than 1:1 does.
        if self.is_non_blocking() && other.is_non_blocking() {
            return None;
        }

        match (self.value, other.value) {
            (Ok(value), Ok(other_value)) => {
                let is_higher = value > other_value;
                let is_lower_better = self.better == BetterWhen::Lower;
                Some(is_higher == is_lower_better)
            }
            // A withheld value, such as the time of a stalled job, is worse than any number.
            _ => Some(self.value.is_err()),
        }
    }

    /// Whether two values are too close for their difference to be worth showing.
    pub fn is_near(&self, other: &Self) -> bool {
        if self.is_under_one_to_one() && other.is_under_one_to_one() {
            return true;
        }

        if let (MetricUnit::Share, Ok(share), Ok(other_share)) =
            (&self.unit, self.value, other.value)
        {
            return (share - other_share).abs() < SMALLEST_SHOWN_CHANGE;
        }

        let tolerance = match self.unit {
            // These are exact, and a small share of a large cost is still a sum worth seeing.
            MetricUnit::Count | MetricUnit::Money(_) if !self.is_of_job => ROUNDING_TOLERANCE,
            // Two numbers that are closer than this can be printed alike.
            MetricUnit::Number => SMALLEST_PRINTED_CHANGE,
            _ => SMALLEST_SHOWN_CHANGE,
        };

        self.is_within(other, tolerance)
    }

    /// Returns the value if it is an oversubscription ratio.
    fn ratio(&self) -> Option<Ratio> {
        let value = self.value.ok()?;
        (self.unit == MetricUnit::Ratio).then_some(Ratio(value))
    }

    /// Whether the value is a ratio of at most 1:1.
    fn is_non_blocking(&self) -> bool {
        self.ratio().is_some_and(|ratio| !ratio.exceeds(Ratio::ONE))
    }

    /// Whether the value is a ratio that is shown as `< 1:1`.
    fn is_under_one_to_one(&self) -> bool {
        self.ratio().is_some_and(|ratio| Ratio::ONE.exceeds(ratio))
    }

    /// Whether two values are within a relative tolerance, or are missing for the same reason.
    fn is_within(&self, other: &Self, tolerance: f64) -> bool {
        let (Ok(value), Ok(other_value)) = (self.value, other.value) else {
            return self.value == other.value;
        };

        let magnitude = value.abs().max(other_value.abs());
        (value - other_value).abs() <= tolerance * magnitude
    }
}

/// Formats a difference as a signed percentage of a positive `start`, unless it would read as 0%.
fn format_relative_change(start: f64, difference: f64) -> Option<String> {
    let share = difference.abs() / start;
    let is_worth_showing = start > 0.0 && share >= SMALLEST_SHOWN_CHANGE;
    if !is_worth_showing {
        return None;
    }

    let decimals = if share < 1.0 { 1 } else { 0 };
    let percentage = format_percent_decimals(share, decimals);
    Some(format!("{}{percentage}", sign_of(difference)))
}

fn sign_of(difference: f64) -> char {
    if difference < 0.0 { '−' } else { '+' }
}
