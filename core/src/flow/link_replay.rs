//! Runs a scenario's first seed, and records how full each link of the port map is over time.

use serde::{Deserialize, Serialize};

use super::host_queues::queued_resources;
use super::input::SimulationInput;
use super::measurement::TrafficMeasurement;
use super::network::FlowNetwork;
use super::routing::Router;
use super::seed_run::{SeedRun, run_seed};
use super::switch_graph::LinkResource;
use super::timeline::{MAX_RATE_CHANGES, load_of, replay_rates};
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::text::join_as_list;
use crate::base::units::Seconds;
use crate::design::{Project, Scenario, TrafficEndpoints};
use crate::failures::FailureMask;
use crate::pipeline::Analysis;
use crate::pipeline::storage_sizing::size_project_storage;

/// The loads at one moment of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadMoment {
    pub time: Seconds,
    /// The titles of the traffic that is running.
    pub traffic: String,
    /// The load of each link's busier direction, in percent. A link that is down has none.
    pub percents: Vec<u8>,
    /// The indexes of the links into hosts that several senders are waiting for, in order.
    pub queues: Vec<u32>,
}

/// The loads of the port map's links over a run.
pub struct LinkReplay {
    pub moments: Vec<LoadMoment>,
    /// Whether some traffic between GPUs has flows with no path, and so never finishes.
    pub are_gpus_stalled: bool,
}

/// Runs a scenario, and returns the load of every link at the moments of its timeline.
///
/// `progress` is called with the share of the flows that have finished.
pub fn replay_links(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
    progress: &mut dyn FnMut(f64),
) -> Result<LinkReplay, InputError> {
    scenario.validate()?;

    let failure_mask = FailureMask::for_design(project.design(), analysis, &scenario.failures)?;
    let storage_sizing = size_project_storage(project);
    let input = SimulationInput::new(project, analysis, &storage_sizing, scenario, &failure_mask);
    let network = &input.build_network();
    let context = input.traffic_context(network);
    let router = &mut Router::new(network);

    let mut changes = Vec::new();
    let run = run_seed(context, router, 0, &mut |change, finished_share| {
        if changes.len() <= MAX_RATE_CHANGES {
            changes.push(change);
        }
        progress(finished_share);
    })?;
    ensure!(
        changes.len() <= MAX_RATE_CHANGES,
        Impossible,
        "The run changes its rates too often to be replayed over time."
    );

    let link_resources = link_resources(network);
    let mut moments = Vec::new();
    replay_rates(network, &run, changes, &mut |time, rates| {
        let is_queued = queued_resources(network, &run, rates, time);
        let mut percents = vec![0; analysis.map.links.len()];
        let mut has_queue = vec![false; percents.len()];
        for &LinkResource { link, resource } in &link_resources {
            let load = load_of(network, rates, resource as usize);
            let percent = &mut percents[link as usize];
            *percent = (*percent).max((load * 100.0).round() as u8);
            has_queue[link as usize] |= is_queued[resource as usize];
        }

        let links = 0..percents.len() as u32;
        moments.push(LoadMoment {
            time: Seconds(time),
            traffic: running_traffic(scenario, &run, time),
            percents,
            queues: links.filter(|&link| has_queue[link as usize]).collect(),
        });
    });

    Ok(LinkReplay {
        moments,
        are_gpus_stalled: are_gpus_stalled(scenario, &run),
    })
}

/// Whether any of a run's traffic between GPUs has flows with no path.
fn are_gpus_stalled(scenario: &Scenario, run: &SeedRun) -> bool {
    let mut patterns = scenario.traffic.iter().zip(&run.measurements);

    patterns.any(|(pattern, measurement)| {
        pattern.kind.endpoints() == TrafficEndpoints::Gpus && has_stranded_flows(measurement)
    })
}

/// Whether some of a traffic pattern's flows have no path.
fn has_stranded_flows(measurement: &TrafficMeasurement) -> bool {
    measurement.transfer_seconds.contains(&None)
}

/// Lists both directions of every working link, between switches or from a host.
fn link_resources(network: &FlowNetwork) -> Vec<LinkResource> {
    let mut link_resources = network.switches.link_resources.clone();

    for port in network.ports.iter().filter(|port| port.is_up()) {
        for direction in [port.sending, port.receiving] {
            link_resources.push(LinkResource {
                link: port.link,
                resource: direction.link,
            });
        }
    }
    link_resources
}

/// Names the traffic patterns that have begun at a time, and have not yet ended.
fn running_traffic(scenario: &Scenario, run: &SeedRun, time: f64) -> String {
    let mut titles = Vec::new();

    for (pattern, measurement) in scenario.traffic.iter().zip(&run.measurements) {
        if let Some(span) = measurement.span
            && (span.start..span.end).contains(&time)
        {
            let mut title = pattern.title();
            if has_stranded_flows(measurement) {
                title += " (only the flows that still have a path)";
            }
            titles.push(title);
        }
    }
    join_as_list(titles, "and")
}
