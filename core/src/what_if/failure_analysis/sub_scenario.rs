//! Splits a scenario into sub-scenarios that share no fabric, so that a failure reruns only the one
//! that it touches.

use crate::base::InputError;
use crate::catalog::Role;
use crate::design::{Design, FabricId, Scenario, TrafficEndpoints, TrafficPattern};
use crate::flow::{SimulationResult, TrafficResult};
use crate::what_if::metric::{BetterWhen, Metric, MetricUnit, MissingReason};

/// The simulation of one sub-scenario, or the reason why it cannot be run.
pub(crate) type SubScenarioResult = Result<SimulationResult, InputError>;

/// A part of a scenario's traffic that can be simulated apart from the remainder.
pub(crate) struct SubScenario {
    /// The whole scenario's settings, with only this part's traffic and no failures.
    pub scenario: Scenario,
    /// The fabrics that the traffic may use.
    pub fabrics: Vec<FabricId>,
    /// The name of each traffic entry.
    names: Vec<TrafficName>,
}

/// How the metrics of one traffic entry are named.
struct TrafficName {
    /// The start of the metrics' keys, such as `all_reduce`.
    key_prefix: String,
    /// The start of the metrics' labels.
    title: String,
}

/// Copies a scenario without its failures.
pub(crate) fn without_failures(scenario: &Scenario) -> Scenario {
    Scenario {
        failures: Vec::new(),
        ..scenario.clone()
    }
}

/// Separates a scenario's compute traffic from its other traffic, if the two are independent.
///
/// The sub-scenario with the first entry comes first. If the two kinds share a fabric, or one waits
/// for the other, the scenario stays whole.
pub(super) fn split_by_fabric(design: &Design, scenario: &Scenario) -> Vec<SubScenario> {
    let traffic = &scenario.traffic;
    let all_indices: Vec<usize> = (0..traffic.len()).collect();

    let (first_indices, second_indices): (Vec<usize>, Vec<usize>) = all_indices
        .iter()
        .copied()
        .partition(|&index| is_same_side(&traffic[index], &traffic[0]));
    let first = SubScenario::new(design, scenario, &first_indices);
    let second = SubScenario::new(design, scenario, &second_indices);

    let waits_across = traffic
        .windows(2)
        .any(|pair| pair[1].after && !is_same_side(&pair[0], &pair[1]));
    let shares_fabric = first.fabrics.iter().any(|id| second.fabrics.contains(id));

    if second_indices.is_empty() || waits_across || shares_fabric {
        vec![SubScenario::new(design, scenario, &all_indices)]
    } else {
        vec![first, second]
    }
}

/// Whether a traffic entry starts or ends at storage nodes.
pub(super) fn uses_storage(traffic: &TrafficPattern) -> bool {
    matches!(
        traffic.kind.endpoints(),
        TrafficEndpoints::ServersAndStorage | TrafficEndpoints::StorageNodes
    )
}

/// Lists the roles of the ports that a traffic entry depends on.
pub(super) fn required_port_roles(traffic: &TrafficPattern) -> Vec<Role> {
    if uses_storage(traffic) {
        // A storage node needs both kinds of its ports to be in service.
        vec![Role::Storage, Role::StorageBackend]
    } else {
        vec![traffic.role()]
    }
}

impl SubScenario {
    /// Takes the traffic entries at some indices out of a scenario.
    fn new(design: &Design, scenario: &Scenario, indices: &[usize]) -> Self {
        let mut traffic = Vec::new();
        let mut fabrics = Vec::new();
        let mut names = Vec::new();

        for &index in indices {
            let entry = &scenario.traffic[index];
            for role in required_port_roles(entry) {
                fabrics.extend(design.fabrics_carrying(role).map(|fabric| fabric.id));
            }
            names.push(TrafficName::new(entry, &scenario.traffic[..index]));
            traffic.push(entry.clone());
        }

        Self {
            scenario: Scenario {
                traffic,
                ..without_failures(scenario)
            },
            fabrics,
            names,
        }
    }

    /// Lists each entry's time, and each collective's bus bandwidth.
    ///
    /// The keys are the same whatever the result. `reason_to_withhold` says why an entry's figures
    /// must not be shown, if there is such a reason outside the simulation.
    pub fn metrics(
        &self,
        result: &SubScenarioResult,
        reason_to_withhold: impl Fn(&TrafficPattern) -> Option<MissingReason>,
    ) -> Vec<Metric> {
        let simulation = result.as_ref().ok();
        let mut metrics = Vec::new();

        for (index, entry) in self.scenario.traffic.iter().enumerate() {
            let name = &self.names[index];
            let outcome = simulation.and_then(|simulation| simulation.traffic.get(index));

            let mut reason = reason_to_withhold(entry);
            if reason.is_none() && outcome.is_some_and(|outcome| outcome.stranded > 0) {
                reason = Some(MissingReason::Stalls);
            }
            metrics.push(time_metric(name, outcome).withheld_for(reason));

            if entry.kind.endpoints() == TrafficEndpoints::Gpus {
                metrics.push(bus_bandwidth_metric(name, outcome).withheld_for(reason));
            }
        }

        metrics
    }
}

impl TrafficName {
    /// Names an entry after its kind, with a number if an earlier entry has the same kind.
    fn new(entry: &TrafficPattern, earlier_entries: &[TrafficPattern]) -> Self {
        let kind_in_json = serde_json::json!(entry.kind);
        let key_prefix = kind_in_json.as_str().unwrap_or_default().replace('-', "_");
        let title = entry.title();

        let earlier_of_kind = earlier_entries
            .iter()
            .filter(|other| other.kind == entry.kind);
        let number = earlier_of_kind.count() + 1;
        if number == 1 {
            return Self { key_prefix, title };
        }

        // A training step's calls have names of their own, which need a number only if repeated.
        let has_own_title =
            entry.step.is_some() && earlier_entries.iter().all(|other| other.title() != title);

        Self {
            key_prefix: format!("{key_prefix}_{number}"),
            title: if has_own_title {
                title
            } else {
                format!("{title} {number}")
            },
        }
    }
}

/// Whether two entries are both compute traffic, or both other traffic.
fn is_same_side(left: &TrafficPattern, right: &TrafficPattern) -> bool {
    (left.role() == Role::Compute) == (right.role() == Role::Compute)
}

/// Builds the metric of an entry's worst time. It has no value if the entry could not be run.
fn time_metric(name: &TrafficName, outcome: Option<&TrafficResult>) -> Metric {
    let key = format!("{}_seconds", name.key_prefix);
    let seconds = outcome.and_then(|outcome| Some(outcome.worst_seconds?.0));
    let remark = outcome.map(time_remark).unwrap_or_default();

    Metric::new(
        &key,
        &name.title,
        MetricUnit::Seconds,
        BetterWhen::Lower,
        seconds,
    )
    .with_remark(remark)
}

/// Builds the metric of a collective's bus bandwidth.
fn bus_bandwidth_metric(name: &TrafficName, outcome: Option<&TrafficResult>) -> Metric {
    let key = format!("{}_bus_bytes_per_second", name.key_prefix);
    let label = format!("{}, bus bandwidth", name.title);
    let rate = outcome.and_then(|outcome| Some(outcome.bus_bytes_per_second?.0));

    Metric::new(&key, &label, MetricUnit::ByteRate, BetterWhen::Higher, rate)
}

/// Says what limits an entry's time, and how much the time varies between seeds.
fn time_remark(outcome: &TrafficResult) -> String {
    let mut phrases = Vec::new();

    if let Some(bottleneck) = &outcome.bottleneck {
        phrases.push(bottleneck.kind.adjective().to_owned());
    }
    if let Some((lowest, highest)) = outcome.spread {
        phrases.push(format!("{lowest} to {highest} from run to run"));
    }

    phrases.join(" · ")
}
