//! Runs a scenario: decides how many random seeds it needs, runs them, and assembles the result.

use super::bottleneck_kind::BottleneckKind;
use super::detail::{SimulationDetail, build_detail};
use super::input::SimulationInput;
use super::measurement::TrafficMeasurement;
use super::network::FlowNetwork;
use super::results::{SimulationResult, TrafficResult};
use super::routing::Router;
use super::seed_average::SeedAverage;
use super::seed_run::{SeedRun, run_seed};
use super::timeline::MAX_RATE_CHANGES;
use super::traffic::{TrafficContext, is_randomised};
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::text::format_count;
use crate::design::{FlowControl, Project, Scenario, TrafficEndpoints};
use crate::failures::{ComponentIndex, FailureMask};
use crate::pipeline::Analysis;
use crate::pipeline::storage_sizing::size_project_storage;

/// No further seed is started that would take the total work past this, which is a few seconds.
const MAX_WORK_OVER_SEEDS: u64 = 100_000_000;

/// Hashing hardly affects storage traffic that has at least this many flows, if it also keeps the
/// links between switches under [`LIGHT_LOAD`].
const MANY_FLOWS: u32 = 1024;

/// A link is lightly loaded if it is busy for less than this share of the time.
const LIGHT_LOAD: f64 = 0.6;

/// The shares of the progress bar that the first seed and all later seeds get. A run that is long
/// enough to watch has work for only one seed.
const FIRST_SEED_PROGRESS: f64 = 0.9;
const LATER_SEEDS_PROGRESS: f64 = 0.1;

/// How much effort a simulation spends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SimulationDepth {
    /// For one of many runs. It stops after the first seed if the others would
    /// nearly agree with it.
    Quick,
    /// Runs every seed that could change the result.
    Full,
    /// Like `Full`, and also reports the first seed in detail.
    Detailed,
}

/// Runs a scenario on a valid project and its analysis.
pub fn simulate(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
) -> Result<SimulationResult, InputError> {
    simulate_with_progress(project, analysis, scenario, false, &mut |_| {})
}

/// Runs a scenario of a training job's traffic, such as its checkpoint. A service sends none, so
/// it gets an error at once.
pub fn simulate_if_training(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
) -> Result<SimulationResult, InputError> {
    ensure!(
        project.workload.is_training(),
        Conflict,
        "A service sends no training traffic."
    );
    simulate(project, analysis, scenario)
}

/// Runs a scenario like [`simulate`], and calls `progress` with the share of the work that is done.
///
/// With `wants_detail`, the result also describes the first seed link by link.
pub fn simulate_with_progress(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
    wants_detail: bool,
    progress: &mut dyn FnMut(f64),
) -> Result<SimulationResult, InputError> {
    scenario.validate()?;

    let mut failure_mask = FailureMask::default();
    let mut failure_labels = Vec::new();
    if !scenario.failures.is_empty() {
        let components = ComponentIndex::new(project.design(), analysis);
        failure_mask = FailureMask::from_failures(&components, &scenario.failures)?;
        failure_labels = components.failure_labels(&scenario.failures)?;
    }

    let storage_sizing = size_project_storage(project);
    let input = SimulationInput::new(project, analysis, &storage_sizing, scenario, &failure_mask);
    let depth = if wants_detail {
        SimulationDepth::Detailed
    } else {
        SimulationDepth::Full
    };

    let mut result = run_simulation(input, depth, progress)?;
    if let Some(detail) = &mut result.detail {
        detail.failures = failure_labels;
    }
    Ok(result)
}

/// Runs a prepared input for as many seeds as it needs and can afford, and averages over them.
pub(crate) fn run_simulation(
    input: SimulationInput,
    depth: SimulationDepth,
    progress: &mut dyn FnMut(f64),
) -> Result<SimulationResult, InputError> {
    let scenario = input.scenario;
    let network = &input.build_network();
    let context = input.traffic_context(network);
    let mut router = Router::new(network);
    let mut notes = Vec::new();

    let (first_run, detail) = run_first_seed(context, &mut router, depth, &mut notes, progress)?;
    let plans = &first_run.routed.plans;
    for note in plans.iter().flat_map(|plan| &plan.notes) {
        if !notes.contains(note) {
            notes.push(note.clone());
        }
    }

    // The first seed shows whether chance matters, and what one seed costs.
    let wanted_seeds = count_wanted_seeds(context, &router, &first_run, depth);
    let affordable_seeds = MAX_WORK_OVER_SEEDS / first_run.work.max(1);
    let seeds = affordable_seeds.clamp(1, wanted_seeds.into()) as u32;

    let mut totals = SeedTotals::new(scenario);
    totals.add(scenario, first_run);
    for seed in 1..seeds {
        progress(FIRST_SEED_PROGRESS + LATER_SEEDS_PROGRESS * f64::from(seed) / f64::from(seeds));
        let run = run_seed(context, &mut router, seed, &mut |_, _| {})?;
        totals.add(scenario, run);
    }

    if totals.has_unconverged_rates {
        notes.push(
            "The PFC iteration did not converge, so its rates are averages. \
             Mean and worst times are close, and single flows can be far off."
                .to_owned(),
        );
    }
    if seeds < wanted_seeds {
        notes.push(format!(
            "The scenario is large, so it had {} instead of {wanted_seeds}.",
            format_count(seeds, "run", "runs")
        ));
    }

    let traffic = totals.into_results(network, seeds);
    Ok(SimulationResult {
        traffic,
        detail,
        seeds,
        notes,
    })
}

/// The running totals of every traffic pattern, over the seeds so far.
struct SeedTotals {
    by_traffic: Vec<SeedAverage>,
    /// Whether the PFC iteration failed to converge in any seed.
    has_unconverged_rates: bool,
}

impl SeedTotals {
    /// Starts with no seeds.
    fn new(scenario: &Scenario) -> Self {
        let averages = scenario.traffic.iter().map(|_| SeedAverage::default());

        Self {
            by_traffic: averages.collect(),
            has_unconverged_rates: false,
        }
    }

    /// Adds one seed's measurements to the totals.
    fn add(&mut self, scenario: &Scenario, run: SeedRun) {
        self.has_unconverged_rates |= run.completion.is_averaged;

        for (index, measurement) in run.measurements.into_iter().enumerate() {
            let traffic = &scenario.traffic[index];
            let plan = &run.routed.plans[index];
            self.by_traffic[index].add_seed(traffic, plan, measurement);
        }
    }

    /// Turns the totals into one averaged result for each traffic pattern.
    fn into_results(self, network: &FlowNetwork, seeds: u32) -> Vec<TrafficResult> {
        self.by_traffic
            .into_iter()
            .filter_map(|average| average.into_result(network, seeds))
            .collect()
    }
}

/// Runs the first seed, and describes it in detail if the depth asks for that.
fn run_first_seed(
    context: TrafficContext,
    router: &mut Router,
    depth: SimulationDepth,
    notes: &mut Vec<String>,
    progress: &mut dyn FnMut(f64),
) -> Result<(SeedRun, Option<SimulationDetail>), InputError> {
    let wants_detail = depth == SimulationDepth::Detailed;

    // The detail replays every change of rate. The record is dropped if it grows too long.
    let mut rate_changes = if wants_detail { Some(Vec::new()) } else { None };
    let run = run_seed(context, router, 0, &mut |change, finished_share| {
        if let Some(changes) = &mut rate_changes {
            if changes.len() < MAX_RATE_CHANGES {
                changes.push(change);
            } else {
                rate_changes = None;
            }
        }
        progress(finished_share * FIRST_SEED_PROGRESS);
    })?;

    if !wants_detail {
        return Ok((run, None));
    }

    if rate_changes.is_none() {
        notes.push("The run changes its rates too often to be replayed over time.".to_owned());
    }
    let traffic = &context.scenario.traffic;
    let detail = build_detail(context.network, traffic, &run, rate_changes);
    Ok((run, Some(detail)))
}

/// The number of seeds worth running: the scenario's if chance affects the result, and else one.
fn count_wanted_seeds(
    context: TrafficContext,
    router: &Router,
    first_run: &SeedRun,
    depth: SimulationDepth,
) -> u32 {
    let scenario = context.scenario;

    // Pauses and congestion control tell paths apart even where no link is full. A light load
    // therefore makes hashing irrelevant only under ideal flow control, or for a quick estimate.
    let mut flows = first_run.routed.origins.iter();
    let is_ideal = flows.all(|flow| {
        matches!(
            flow.flow_control,
            None | Some(FlowControl::Ideal | FlowControl::Credits)
        )
    });
    let can_ignore_hashing =
        (is_ideal || depth == SimulationDepth::Quick) && is_light_storage_load(context, first_run);

    let mut patterns = scenario.traffic.iter();
    let has_random_traffic = patterns.any(|traffic| is_randomised(scenario, traffic));

    if has_random_traffic || (router.has_hashed && !can_ignore_hashing) {
        scenario.seeds
    } else {
        1
    }
}

/// Whether every traffic pattern is many flows to storage that load the uplinks only lightly.
fn is_light_storage_load(context: TrafficContext, run: &SeedRun) -> bool {
    for (index, traffic) in context.scenario.traffic.iter().enumerate() {
        let flows = &run.routed.flow_ranges[index];

        let is_light = traffic.kind.endpoints() == TrafficEndpoints::ServersAndStorage
            && flows.end - flows.start >= MANY_FLOWS
            && has_lightly_loaded_uplinks(context.network, &run.measurements[index]);
        if !is_light {
            return false;
        }
    }

    true
}

/// Whether one traffic pattern keeps every link between switches under [`LIGHT_LOAD`].
fn has_lightly_loaded_uplinks(network: &FlowNetwork, measurement: &TrafficMeasurement) -> bool {
    let max_busy_seconds = measurement.span.unwrap_or_default().duration() * LIGHT_LOAD;

    measurement
        .class_loads
        .values()
        .filter(|load| network.resource(load.resource).kind == BottleneckKind::Uplinks)
        .all(|load| load.seconds < max_busy_seconds)
}
