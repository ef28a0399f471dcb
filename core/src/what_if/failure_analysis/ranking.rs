//! "What is the worst failure?": ranks every single failure, solving symmetric ones only once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::evaluator::FailureEvaluator;
use super::impact::FailureImpact;
use super::job_baseline::JobRerun;
use super::sub_scenario::SubScenarioResult;
use super::symmetry::{ComponentFamily, FailureClass, group_symmetric_failures};
use crate::base::{InputError, sort};
use crate::design::{Failure, Project, Scenario};
use crate::failures::ComponentKind;
use crate::job::LayoutCache;
use crate::pipeline::Analysis;
use crate::what_if::metric::Metric;
use crate::what_if::progress::ProgressObserver;
use crate::what_if::thoroughness::Thoroughness;

/// Every single failure of a design, ordered by its impact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureRanking {
    /// The metrics under only the scenario's failures.
    pub before: Vec<Metric>,
    /// The rows of the ranking, worst first.
    pub failures: Vec<RankedFailure>,
    /// The number of single failures that the design can have.
    pub total: u32,
    /// The number of classes of symmetric failures that have been solved.
    pub solved: u32,
    pub notes: Vec<String>,
    /// Why the scenario, or a part of it, has no times.
    pub refusal: Option<InputError>,
}

/// One row of a ranking: failures with the same impact, all in one group, bundle or fabric, or all
/// of racks with the same contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankedFailure {
    pub kind: ComponentKind,
    /// The name of the row's first failure.
    pub title: String,
    /// The row's first failure, in the form that a scenario stores.
    pub failure: Failure,
    /// The number of failures that the row stands for.
    pub count: u32,
    pub impact: FailureImpact,
}

/// Fails each component in turn, on top of the scenario's failures, and ranks the impacts.
pub fn rank_single_failures(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
    thoroughness: Thoroughness,
    on_progress: ProgressObserver<FailureRanking>,
) -> Result<FailureRanking, InputError> {
    let layouts = &mut LayoutCache::default();
    let evaluator = FailureEvaluator::with_job(project, analysis, scenario, layouts)?;

    Ok(rank_failures_of(&evaluator, thoroughness, on_progress))
}

/// Ranks the single failures of a design whose baseline has been run.
pub(crate) fn rank_failures_of(
    evaluator: &FailureEvaluator,
    thoroughness: Thoroughness,
    on_progress: ProgressObserver<FailureRanking>,
) -> FailureRanking {
    let components = evaluator.components.all_components();
    let classes = group_symmetric_failures(evaluator, &components, thoroughness);

    let mut builder = RankingBuilder::new(evaluator, components.len());
    for class in &classes {
        let impact = builder.solve(class);
        builder.add(class, impact);

        let share_done = builder.solved_count as f64 / classes.len() as f64;
        on_progress(share_done, &|| builder.ranking());
    }

    builder.ranking()
}

/// A ranking in the making.
struct RankingBuilder<'a> {
    evaluator: &'a FailureEvaluator<'a>,
    /// For each sub-scenario, the simulations that have been run, by symmetry key.
    simulation_caches: Vec<BTreeMap<u64, SubScenarioResult>>,
    /// The runs of the job, by symmetry key.
    job_cache: BTreeMap<u64, Option<JobRerun>>,
    /// The rows so far, in the order that they were found.
    rows: Vec<RankingRow>,
    component_count: usize,
    solved_count: usize,
}

/// A row of the ranking, with the family that further failures must share to join it.
struct RankingRow {
    family: ComponentFamily,
    ranked: RankedFailure,
}

impl<'a> RankingBuilder<'a> {
    fn new(evaluator: &'a FailureEvaluator<'a>, component_count: usize) -> Self {
        Self {
            evaluator,
            simulation_caches: vec![BTreeMap::new(); evaluator.sub_scenarios.len()],
            job_cache: BTreeMap::new(),
            rows: Vec::new(),
            component_count,
            solved_count: 0,
        }
    }

    /// Measures the impact of a class's failure.
    ///
    /// Two classes can differ for one sub-scenario and be alike for the other, which is then
    /// simulated only once.
    fn solve(&mut self, class: &FailureClass) -> FailureImpact {
        let evaluator = self.evaluator;
        let mask = evaluator.mask_with_failed(&[class.component]);

        let mut reruns: Vec<Option<&SubScenarioResult>> = Vec::new();
        for (index, cache) in self.simulation_caches.iter_mut().enumerate() {
            let Some(key) = class.sub_scenario_keys[index] else {
                reruns.push(None);
                continue;
            };

            let sub_scenario = &evaluator.sub_scenarios[index];
            let result = cache
                .entry(key)
                .or_insert_with(|| evaluator.simulate(sub_scenario, &mask));
            reruns.push(Some(result));
        }

        let job_rerun = match class.job_key {
            Some(key) => {
                let entry = self.job_cache.entry(key);
                entry.or_insert_with(|| evaluator.rerun_job(&mask)).as_ref()
            }
            None => None,
        };

        evaluator.impact_from_reruns(&mask, reruns.into_iter(), job_rerun)
    }

    /// Adds a solved class to the row with the same family and impact, or starts a new row.
    fn add(&mut self, class: &FailureClass, impact: FailureImpact) {
        self.solved_count += 1;

        let components = &self.evaluator.components;
        let family = ComponentFamily::of(components, class.component);
        for row in &mut self.rows {
            if row.family == family && row.ranked.impact.is_same(&impact) {
                row.ranked.count += class.count;
                return;
            }
        }

        let ranked = RankedFailure {
            kind: components.component_kind(class.component),
            title: self.evaluator.failure_title(class.component),
            failure: components.failure_of(class.component),
            count: class.count,
            impact,
        };
        self.rows.push(RankingRow { family, ranked });
    }

    /// Ranks the rows that have been found so far.
    fn ranking(&self) -> FailureRanking {
        let mut failures: Vec<_> = self.rows.iter().map(|row| row.ranked.clone()).collect();
        sort::by_key(&mut failures, |failure| {
            (failure.impact.severity_key(), failure.kind)
        });

        FailureRanking {
            before: self.evaluator.baseline_metrics.clone(),
            failures,
            total: self.component_count as u32,
            solved: self.solved_count as u32,
            notes: self.evaluator.notes(),
            refusal: self.evaluator.first_error(),
        }
    }
}
