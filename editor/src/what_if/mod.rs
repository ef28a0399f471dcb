//! The logic of the What-if view.
//!
//! This file defines the questions and how each is answered. `edits` has the edits that the view
//! makes. `revisions` compares a design with an earlier state, using the model copies of
//! `earlier_models`.

pub(crate) mod earlier_models;
pub mod edits;
pub mod revisions;

use closplan_core::base::InputError;
use closplan_core::design::{Design, Project, Scenario, WhatIfSettings};
use closplan_core::failures::without_missing_failures;
use closplan_core::pipeline::Analysis;
use closplan_core::what_if::{
    CompareSettings, DesignComparison, FailureRanking, FailureReport, FailureSamples, MAX_COMPARED,
    ProgressObserver, SearchResult, SweepCurve, Thoroughness, compare_designs, evaluate_failures,
    find_cheapest_design, rank_single_failures, run_sweep, sample_failures,
};
use serde::{Deserialize, Serialize};

/// A question that the What-if view asks about a design.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WhatIfQuestion {
    /// What do the current scenario's failures do?
    Break,
    /// Which single failures do the most harm?
    Rank,
    /// What do randomly drawn failures do?
    Sample,
    /// How do the design options compare?
    Compare,
    /// How do the results change with one variable?
    Sweep,
    /// Which is the cheapest design that meets the targets?
    Search,
}

/// The answer to a question, or as much of it as there is yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WhatIfAnswer {
    Break(FailureReport),
    Rank(FailureRanking),
    Sample(FailureSamples),
    Compare(DesignComparison),
    Sweep(SweepCurve),
    Search(SearchResult),
}

/// Returns the indices of the options to compare: the first [`MAX_COMPARED`] that are not excluded.
pub fn compared_option_indices(project: &Project, excluded_names: &[String]) -> Vec<usize> {
    (0..project.options.len())
        .filter(|index| !excluded_names.contains(&project.option_name(*index)))
        .take(MAX_COMPARED)
        .collect()
}

impl WhatIfQuestion {
    /// Returns the project with only what the answer depends on, so that no other edit causes the
    /// question to be asked again.
    ///
    /// `compared` holds the indices of the options for [`Self::Compare`].
    pub fn input_project(self, priced: &Project, compared: &[usize]) -> Project {
        let (mut scenario, _) = priced.scenario_for_shown_option(&priced.scenario());
        scenario.name = Scenario::default().name;
        if self != Self::Break {
            scenario.failures.clear();
        }

        // No answer depends on names, card positions or the settings of other questions.
        let unpositioned = priced.without_positions();
        let mut input = Project {
            name: "Untitled".to_owned(),
            cover: Default::default(),
            scenarios: vec![scenario],
            questions: WhatIfSettings::default(),
            ..unpositioned.with_only_shown_option()
        };

        let settings = &priced.questions;
        match self {
            Self::Break | Self::Rank => input.prices = None,
            Self::Sample => {
                input.prices = None;
                input.questions.sampling = settings.sampling;
            }
            Self::Compare => {
                input.options = named_options(&unpositioned, compared);
                if input.options.is_empty() {
                    input.options = named_options(&unpositioned, &[priced.shown]);
                }
            }
            Self::Sweep => {
                input.questions.sweep = settings.sweep;
                input.questions.sampling.seed = settings.sampling.seed;
            }
            Self::Search => {
                input.questions.targets = settings.targets.clone();
                input.scenarios.clear();
            }
        }
        input
    }

    /// Answers the question, and tells `observer` of its progress.
    ///
    /// `analysis` returns the analysis of the shown design, and is called only if that is needed.
    pub(crate) fn answer<'a>(
        self,
        project: &Project,
        analysis: impl FnOnce() -> &'a Analysis,
        observer: ProgressObserver<WhatIfAnswer>,
    ) -> Result<WhatIfAnswer, InputError> {
        let scenario = &project.scenario();
        match self {
            Self::Break => answer_break(project, analysis()),
            Self::Rank => run_study(WhatIfAnswer::Rank, observer, |observer| {
                rank_single_failures(
                    project,
                    analysis(),
                    scenario,
                    Thoroughness::Shortcuts,
                    observer,
                )
            }),
            Self::Sample => run_study(WhatIfAnswer::Sample, observer, |observer| {
                sample_failures(project, analysis(), scenario, observer)
            }),
            Self::Compare => run_study(WhatIfAnswer::Compare, observer, |observer| {
                let settings = CompareSettings {
                    ranks_failures: true,
                    keeps_overrides: false,
                };
                compare_designs(&project.options_as_projects(), scenario, settings, observer)
            }),
            Self::Sweep => run_study(WhatIfAnswer::Sweep, observer, |observer| {
                run_sweep(project, analysis(), observer)
            }),
            Self::Search => run_study(WhatIfAnswer::Search, observer, |observer| {
                find_cheapest_design(project, Thoroughness::Shortcuts, observer)
            }),
        }
    }
}

/// Answers [`WhatIfQuestion::Break`], without linking the code of the other questions.
pub(crate) fn answer_break(
    project: &Project,
    analysis: &Analysis,
) -> Result<WhatIfAnswer, InputError> {
    let scenario = without_missing_failures(project.design(), analysis, project.scenario());
    evaluate_failures(project, analysis, &scenario).map(WhatIfAnswer::Break)
}

/// Copies the options at `indices`, each with the name that it is shown under.
fn named_options(project: &Project, indices: &[usize]) -> Vec<Design> {
    let mut options = Vec::new();
    for &index in indices {
        if let Some(design) = project.options.get(index) {
            options.push(Design {
                name: Some(project.option_name(index)),
                ..design.clone()
            });
        }
    }
    options
}

/// Runs a study, and wraps both its partial results and its final result with `to_answer`.
fn run_study<T>(
    to_answer: fn(T) -> WhatIfAnswer,
    observer: ProgressObserver<WhatIfAnswer>,
    study: impl FnOnce(ProgressObserver<T>) -> Result<T, InputError>,
) -> Result<WhatIfAnswer, InputError> {
    let result = study(&mut |share_done, partial_result| {
        observer(share_done, &|| to_answer(partial_result()))
    })?;
    Ok(to_answer(result))
}
