//! Measures one design and scenario under one set of failures after another.

use super::fabric_metrics::fabric_metrics;
use super::impact::FailureImpact;
use super::job_baseline::{JobBaseline, JobRerun};
use super::reachability::{Reachability, assess_reachability};
use super::sub_scenario::{
    SubScenario, SubScenarioResult, required_port_roles, split_by_fabric, uses_storage,
    without_failures,
};
use crate::base::InputError;
use crate::design::{Project, Scenario, TrafficPattern};
use crate::failures::{Component, ComponentIndex, FailureMask};
use crate::flow::{SimulationDepth, SimulationInput, run_simulation};
use crate::job::LayoutCache;
use crate::pipeline::Analysis;
use crate::pipeline::storage_sizing::{StorageSizing, size_project_storage};
use crate::what_if::metric::{BetterWhen, Metric, MissingReason};
use crate::what_if::notes::add_notes;

/// The share of its speed that a component keeps when it fails outright.
const NO_SPEED_LEFT: f64 = 0.0;

const RANDOM_TIMES_NOTE: &str = "Paths or traffic are chosen at random, so each time is an average of runs. \
    A small change may be chance, and can go either way.";

/// A design and a scenario that have been simulated once, as the baseline for further failures.
pub(crate) struct FailureEvaluator<'a> {
    pub project: &'a Project,
    /// The parts of the design that can fail.
    pub components: ComponentIndex<'a>,
    storage_sizing: StorageSizing,
    /// The scenario's traffic, in one or two parts that share no fabric.
    pub sub_scenarios: Vec<SubScenario>,
    /// The failures that the scenario itself names. Any others come on top of these.
    pub baseline_mask: FailureMask,
    /// The simulation of each sub-scenario under `baseline_mask`.
    pub baseline_results: Vec<SubScenarioResult>,
    /// The workload's job under `baseline_mask`, unless only the traffic is measured.
    pub job: Option<JobBaseline>,
    /// The metrics under `baseline_mask`.
    pub baseline_metrics: Vec<Metric>,
}

impl<'a> FailureEvaluator<'a> {
    /// Simulates a scenario's traffic with the failures that it names.
    ///
    /// An invalid scenario is an error. Traffic that cannot be run is not: its error is kept in
    /// `baseline_results`, and the other metrics are still measured.
    pub fn new(
        project: &'a Project,
        analysis: &'a Analysis,
        scenario: &Scenario,
    ) -> Result<Self, InputError> {
        scenario.validate()?;

        let components = ComponentIndex::new(project.design(), analysis);
        let baseline_mask = FailureMask::from_failures(&components, &scenario.failures)?;
        let mut evaluator = Self {
            project,
            components,
            storage_sizing: size_project_storage(project),
            sub_scenarios: split_by_fabric(project.design(), scenario),
            baseline_mask,
            baseline_results: Vec::new(),
            job: None,
            baseline_metrics: Vec::new(),
        };

        let mask = &evaluator.baseline_mask;
        for sub_scenario in &evaluator.sub_scenarios {
            let result = evaluator.simulate(sub_scenario, mask);
            evaluator.baseline_results.push(result);
        }

        let results: Vec<&SubScenarioResult> = evaluator.baseline_results.iter().collect();
        let reachability = evaluator.reachability(mask);
        evaluator.baseline_metrics = evaluator.metrics(mask, reachability, &results);

        Ok(evaluator)
    }

    /// Simulates a scenario as [`Self::new`] does, and runs the workload's job under it too.
    ///
    /// A job that cannot run is no error: its metrics are missing, and a note says why.
    pub fn with_job(
        project: &'a Project,
        analysis: &'a Analysis,
        scenario: &Scenario,
        layouts: &mut LayoutCache,
    ) -> Result<Self, InputError> {
        let mut evaluator = Self::new(project, analysis, scenario)?;

        let scenario = without_failures(scenario);
        let mask = &evaluator.baseline_mask;
        let job = JobBaseline::new(evaluator.simulation_input(&scenario, mask), layouts);

        // The job's metrics go first, as in `impact_from_reruns`, since lists are compared by
        // index.
        let mut metrics = job.metrics(&evaluator.components, None, evaluator.reachability(mask));
        metrics.append(&mut evaluator.baseline_metrics);
        evaluator.baseline_metrics = metrics;
        evaluator.job = Some(job);

        Ok(evaluator)
    }

    /// Returns the baseline's failure mask with some more components completely down.
    pub fn mask_with_failed(&self, failed: &[Component]) -> FailureMask {
        let mut mask = self.baseline_mask.clone();
        for &component in failed {
            mask.add_failure(&self.components, component, NO_SPEED_LEFT);
        }
        mask
    }

    /// Names the complete failure of a component.
    pub fn failure_title(&self, component: Component) -> String {
        self.components.component_title(component, NO_SPEED_LEFT)
    }

    /// Measures the impact of a failure mask, running again only what it affects.
    pub fn evaluate(&self, mask: &FailureMask) -> FailureImpact {
        let reruns = self.rerun_affected(mask);
        let job_rerun = self.rerun_job(mask);
        self.impact_from_reruns(mask, reruns.iter().map(Option::as_ref), job_rerun.as_ref())
    }

    /// Runs the job again if `mask` changes the speed of a link that it may use.
    pub fn rerun_job(&self, mask: &FailureMask) -> Option<JobRerun> {
        let job = self.job.as_ref()?;

        let mut changed_links = self.changed_links(mask).into_iter();
        let is_affected = changed_links.any(|link| job.uses_link(&self.components, link));
        is_affected.then(|| job.rerun(self.simulation_input(&job.scenario, mask)))
    }

    /// Simulates each sub-scenario again if `mask` changes the speed of a link that it may use.
    ///
    /// The list has an item for each sub-scenario, which is `None` if its baseline still holds.
    pub fn rerun_affected(&self, mask: &FailureMask) -> Vec<Option<SubScenarioResult>> {
        let changed_links = self.changed_links(mask);

        let mut reruns = Vec::new();
        for sub_scenario in &self.sub_scenarios {
            if self.is_any_link_used_by(sub_scenario, &changed_links) {
                reruns.push(Some(self.simulate(sub_scenario, mask)));
            } else {
                reruns.push(None);
            }
        }
        reruns
    }

    /// Measures the impact of a failure mask from simulations that have already been run.
    ///
    /// `reruns` gives each sub-scenario's result under `mask`, or `None` if its baseline holds.
    /// `job_rerun` gives the job's in the same way.
    pub fn impact_from_reruns<'r>(
        &self,
        mask: &FailureMask,
        reruns: impl Iterator<Item = Option<&'r SubScenarioResult>>,
        job_rerun: Option<&JobRerun>,
    ) -> FailureImpact {
        let mut results = Vec::new();
        for (rerun, baseline) in reruns.zip(&self.baseline_results) {
            results.push(rerun.unwrap_or(baseline));
        }

        let reachability = self.reachability(mask);
        let mut metrics = match &self.job {
            Some(job) => job.metrics(&self.components, job_rerun, reachability),
            None => Vec::new(),
        };
        metrics.extend(self.metrics(mask, reachability, &results));

        let gpu_count = self.components.analysis.summary.figures.gpus;
        FailureImpact::new(&self.baseline_metrics, metrics, reachability, gpu_count)
    }

    /// Runs the flow model on a sub-scenario under a failure mask.
    pub fn simulate(&self, sub_scenario: &SubScenario, mask: &FailureMask) -> SubScenarioResult {
        let input = self.simulation_input(&sub_scenario.scenario, mask);
        run_simulation(input, SimulationDepth::Quick, &mut |_| {})
    }

    /// Returns the checkpoint's simulation under the baseline's failures and settings.
    pub fn baseline_checkpoint(&self) -> SubScenarioResult {
        let traffic = Scenario::checkpoint().traffic;

        // The baseline has often run the checkpoint alone already.
        for (sub_scenario, result) in self.sub_scenarios.iter().zip(&self.baseline_results) {
            if sub_scenario.scenario.traffic == traffic {
                return result.clone();
            }
        }

        let scenario = Scenario {
            traffic,
            ..self.sub_scenarios[0].scenario.clone()
        };
        let input = self.simulation_input(&scenario, &self.baseline_mask);
        run_simulation(input, SimulationDepth::Quick, &mut |_| {})
    }

    /// Gathers what the flow model needs to run a scenario under a failure mask.
    pub fn simulation_input<'t>(
        &'t self,
        scenario: &'t Scenario,
        mask: &'t FailureMask,
    ) -> SimulationInput<'t> {
        SimulationInput::new(
            self.project,
            self.components.analysis,
            &self.storage_sizing,
            scenario,
            mask,
        )
    }

    /// Counts the GPUs and storage nodes that a failure mask cuts off.
    pub fn reachability(&self, mask: &FailureMask) -> Reachability {
        assess_reachability(&self.components, &self.storage_sizing, mask)
    }

    /// Whether a link carries data on one of the fabrics that a sub-scenario may use.
    pub fn is_link_used_by(&self, sub_scenario: &SubScenario, link: usize) -> bool {
        if !self.components.is_data_link(link) {
            return false;
        }

        let fabric = self.components.link_fabric(link);
        fabric.is_some_and(|fabric| sub_scenario.fabrics.contains(&fabric.id))
    }

    /// Whether a sub-scenario may use at least one of some links.
    pub fn is_any_link_used_by(&self, sub_scenario: &SubScenario, links: &[usize]) -> bool {
        links
            .iter()
            .any(|&link| self.is_link_used_by(sub_scenario, link))
    }

    /// Returns the error of the first sub-scenario whose baseline could not be simulated.
    pub fn first_error(&self) -> Option<InputError> {
        let mut results = self.baseline_results.iter();
        results.find_map(|result| result.as_ref().err()).cloned()
    }

    /// Lists why the job has no figures, if it has none, and then the notes on the traffic.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.job_note());
        notes.extend(self.traffic_notes());
        notes
    }

    /// Says why the job has no figures, if it has none.
    pub fn job_note(&self) -> Option<String> {
        self.job.as_ref()?.note()
    }

    /// Lists what the baseline simulations assume, and why any of them could not be run.
    pub fn traffic_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for result in &self.baseline_results {
            match result {
                Ok(simulation) => add_notes(&mut notes, simulation.notes.clone()),
                Err(error) => add_notes(&mut notes, [error.message.clone()]),
            }
        }

        let mut simulations = self.baseline_results.iter().flatten();
        if simulations.any(|simulation| simulation.seeds > 1) {
            notes.push(RANDOM_TIMES_NOTE.to_owned());
        }

        notes
    }

    /// Lists the links whose speed under a mask differs from the baseline's.
    fn changed_links(&self, mask: &FailureMask) -> Vec<usize> {
        (0..self.components.analysis.map.links.len())
            .filter(|&link| mask.speed_share(link) != self.baseline_mask.speed_share(link))
            .collect()
    }

    /// Lists the fabrics' bandwidths, the traffic's times, and the counts of what is cut off.
    ///
    /// Every mask gives the same metrics in the same order, so two lists can be compared by index.
    fn metrics(
        &self,
        mask: &FailureMask,
        reachability: Reachability,
        results: &[&SubScenarioResult],
    ) -> Vec<Metric> {
        let mut metrics = fabric_metrics(self.components.design, self.components.analysis, mask);

        for (sub_scenario, result) in self.sub_scenarios.iter().zip(results) {
            metrics.extend(
                sub_scenario.metrics(result, |entry| self.reason_to_withhold(entry, reachability)),
            );
        }

        let count = |key, label, count| Metric::count(key, label, BetterWhen::Lower, count);
        metrics.push(count(
            "stranded_gpus",
            "Stranded GPUs",
            reachability.stranded_gpus,
        ));
        metrics.push(count(
            "gpus_without_port",
            "GPUs that lose their NIC port",
            reachability.gpus_without_port,
        ));
        if !self.storage_sizing.groups.is_empty() {
            let down_count = reachability.storage_nodes_down;
            metrics.push(count(
                "storage_nodes_down",
                "Storage nodes down",
                down_count,
            ));
        }

        metrics
    }

    /// Says why a traffic entry's simulated figures would mislead, if they would.
    fn reason_to_withhold(
        &self,
        entry: &TrafficPattern,
        reachability: Reachability,
    ) -> Option<MissingReason> {
        let summary = &self.components.analysis.summary;
        let needs_incomplete_fabric = required_port_roles(entry)
            .into_iter()
            .any(|role| summary.has_incomplete_fabric(self.components.design, role));

        if needs_incomplete_fabric {
            Some(MissingReason::Incomplete)
        } else if uses_storage(entry) && reachability.is_storage_offline {
            Some(MissingReason::Offline)
        } else {
            None
        }
    }
}
