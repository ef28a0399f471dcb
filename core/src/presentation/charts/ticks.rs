//! The labels of an axis's ticks, which have as many digits as it takes to be true.
//!
//! Three significant digits suit a figure in a table, but not ticks at 642,500 and 643,000.

use super::description::{AxisUnit, PlotAxis};
use crate::base::currency::amount_prefix;
use crate::base::units::{format_decimals, format_thousands};
use crate::what_if::MetricUnit;

/// How far a label may be from its tick, as a share of the axis. That is about a pixel.
const ALLOWED_ERROR: f64 = 0.002;
/// A floating-point number has no more digits than this to give.
const MAX_DECIMALS: usize = 15;

/// One multiple of a unit, such as kilowatts.
struct Multiple {
    size: f64,
    suffix: &'static str,
}

impl PlotAxis {
    /// Writes the label of the tick at `value`. A fraction of a count gets an empty one.
    pub fn tick_label(&self, value: f64) -> String {
        let span = match self.log_base {
            Some(_) => value,
            None => self.range.end - self.range.start,
        };
        let tolerance = span * ALLOWED_ERROR;

        // A renderer steps from tick to tick, and so can miss zero by a rounding error.
        if value.abs() < tolerance {
            return "0".to_owned();
        }

        let prefix = match &self.unit {
            AxisUnit::Metric(MetricUnit::Count) if (value - value.round()).abs() > 1e-6 => {
                return String::new();
            }
            // Every ratio under 1:1 reads alike in a table, so these are written as targets are.
            AxisUnit::Metric(MetricUnit::Ratio) if value < 1.0 - tolerance => {
                let inverse = format_within(1.0 / value, tolerance / (value * value));
                return format!("1:{inverse}");
            }
            AxisUnit::Metric(MetricUnit::Money(currency)) => amount_prefix(currency),
            _ => String::new(),
        };

        let Multiple { size, suffix } = multiple_for(&self.unit, value.abs() + tolerance);
        let number = format_within(value / size, tolerance / size);
        format!("{prefix}{number}{suffix}")
    }
}

/// Chooses the multiple of a unit that a value is written in, as it would be in a table.
fn multiple_for(unit: &AxisUnit, value: f64) -> Multiple {
    let AxisUnit::Metric(unit) = unit else {
        return by_thousands(value, 1.0, &[" B", " kB", " MB", " GB", " TB", " PB"]);
    };

    let fixed = |size, suffix| Multiple { size, suffix };
    match unit {
        MetricUnit::Count | MetricUnit::Number => fixed(1.0, ""),
        MetricUnit::Ratio => fixed(1.0, ":1"),
        MetricUnit::Share => fixed(0.01, "%"),
        MetricUnit::TokenRate => by_thousands(value, 1.0, &["", "K", "M", "B", "T"]),
        MetricUnit::Money(_) => by_thousands(value, 1.0, &["", "k", "M", "B"]),
        MetricUnit::Watts => by_thousands(value, 1.0, &[" W", " kW", " MW"]),
        MetricUnit::Gbps => by_thousands(value, 1.0, &[" Gb/s", " Tb/s", " Pb/s"]),
        MetricUnit::ByteRate => {
            let suffixes = [" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"];
            by_thousands(value, 1.0, &suffixes)
        }
        MetricUnit::Seconds => match value {
            ..600.0 => by_thousands(value, 1e-6, &[" µs", " ms", " s"]),
            600.0..7200.0 => fixed(60.0, " min"),
            7200.0..360_000.0 => fixed(3600.0, " h"),
            _ => fixed(86_400.0, " days"),
        },
    }
}

/// Chooses the largest multiple that fits in a value. Each is 1,000 times the one before.
fn by_thousands(value: f64, smallest: f64, suffixes: &[&'static str]) -> Multiple {
    let mut size = smallest;
    let mut index = 0;
    while value >= size * 1000.0 && index + 1 < suffixes.len() {
        size *= 1000.0;
        index += 1;
    }

    let suffix = suffixes[index];
    Multiple { size, suffix }
}

/// Formats a number with the fewest decimals that bring it within `tolerance`.
fn format_within(number: f64, tolerance: f64) -> String {
    let mut decimals = 0;
    let mut scale = 1.0;
    while decimals < MAX_DECIMALS && ((number * scale).round() / scale - number).abs() > tolerance {
        decimals += 1;
        scale *= 10.0;
    }

    if decimals == 0 && number > 0.0 {
        return format_thousands(number.round() as u64);
    }
    format_decimals(number, decimals)
}
