//! The constants of the job model that cannot be derived. A workload may override any of them.

use serde::{Deserialize, Serialize};

use super::Sourced;
use crate::base::units::{ByteRate, Bytes, Seconds, format_percent, format_significant};

/// The constants of one part of the job model. Each group is a file of `job-constants/`.
#[derive(Clone, Debug, PartialEq)]
pub struct JobConstantGroup {
    pub title: &'static str,
    pub constants: Vec<JobConstant>,
}

/// A named constant with its default, and the range that a user may give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobConstant {
    /// Its key in a workload's `constants`.
    pub id: String,
    pub name: String,
    pub unit: ConstantUnit,
    pub default: Sourced<f64>,
    pub min: f64,
    pub max: f64,
}

/// What a constant measures, which decides how it is shown and typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConstantUnit {
    /// A fraction of 1.
    Share,
    Number,
    Seconds,
    Bytes,
    BytesPerSecond,
    /// Events a year, for one part.
    PerYear,
}

impl ConstantUnit {
    /// Formats a value in this unit, as people read it.
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Share => format_percent(value),
            Self::Number => format_significant(value),
            Self::Seconds => Seconds(value).to_string(),
            Self::Bytes => Bytes(value).to_string(),
            Self::BytesPerSecond => ByteRate(value).to_string(),
            Self::PerYear => format!("{} per year", format_significant(value)),
        }
    }
}
