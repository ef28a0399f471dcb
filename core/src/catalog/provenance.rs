//! Where a hardware figure comes from, and how far to trust it.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How reliable a figure is. Grades sort most reliable first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum EvidenceGrade {
    /// Read in the maker's own material.
    Maker,
    /// Read in a third party's material.
    Reported,
    /// Inferred or remembered. The note gives the basis.
    Estimate,
}

impl EvidenceGrade {
    /// Returns the grade's name as it is shown beside a figure.
    pub fn label(self) -> &'static str {
        match self {
            Self::Maker => "vendor figure",
            Self::Reported => "reported",
            Self::Estimate => "estimate",
        }
    }
}

/// A figure with its evidence grade and its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sourced<T> {
    pub value: T,
    pub grade: EvidenceGrade,
    /// The id of an entry in `sources.json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// A remark that is shown to users. For an estimate it gives the basis.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl<T> Sourced<T> {
    /// Creates an estimate with no source, and with `basis` as its note.
    pub fn estimate(value: T, basis: &str) -> Self {
        Self {
            value,
            grade: EvidenceGrade::Estimate,
            source: None,
            note: Some(basis.to_owned()),
        }
    }

    /// Creates a figure that the user entered in place of the catalog's. It is not an estimate.
    pub(crate) fn entered(value: T) -> Self {
        Self {
            grade: EvidenceGrade::Reported,
            ..Self::estimate(value, "Entered for this design.")
        }
    }

    /// Whether the figure is inferred or remembered, rather than read in a source.
    pub fn is_estimate(&self) -> bool {
        self.grade == EvidenceGrade::Estimate
    }
}

impl<T: Display> Sourced<T> {
    /// Formats the value, with `est.` before an estimate.
    pub fn format_with_estimate_mark(&self) -> String {
        let mark = if self.is_estimate() { "est. " } else { "" };
        format!("{mark}{}", self.value)
    }
}

/// A document that figures cite. It is an entry of `sources.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceDocument {
    pub id: String,
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
}
