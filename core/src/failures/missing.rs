//! Finds the failures that name no part of a design, as after an edit or in another option.

use serde::{Deserialize, Serialize};

use super::component_index::ComponentIndex;
use crate::design::{Design, Failure, Scenario};
use crate::pipeline::Analysis;

/// A failure of a part that the design lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissingFailure {
    pub failure: Failure,
    /// A sentence on what the failure names, and what the design has.
    pub reason: String,
}

/// Lists those of some failures that name no part of a design.
pub fn missing_failures(
    design: &Design,
    analysis: &Analysis,
    failures: &[Failure],
) -> Vec<MissingFailure> {
    let mut missing = Vec::new();
    if failures.is_empty() {
        return missing;
    }

    let components = ComponentIndex::new(design, analysis);
    for failure in failures {
        if let Err(error) = components.resolve_failure(failure) {
            missing.push(MissingFailure {
                failure: failure.clone(),
                reason: error.message,
            });
        }
    }
    missing
}

/// Returns a scenario with only the failures that name a part of a design.
pub fn without_missing_failures(
    design: &Design,
    analysis: &Analysis,
    mut scenario: Scenario,
) -> Scenario {
    for missing in missing_failures(design, analysis, &scenario.failures) {
        scenario
            .failures
            .retain(|failure| *failure != missing.failure);
    }
    scenario
}
