//! Runs a scenario's first seed, and records how full each link of the port map is over time.

use serde::{Deserialize, Serialize};

use super::input::SimulationInput;
use super::network::FlowNetwork;
use super::routing::Router;
use super::seed_run::{SeedRun, run_seed};
use super::switch_graph::LinkResource;
use super::timeline::{MAX_RATE_CHANGES, load_of, replay_rates};
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::text::join_as_list;
use crate::base::units::Seconds;
use crate::design::{Project, Scenario};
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
}

/// Runs a scenario, and returns the load of every link at the moments of its timeline.
///
/// `progress` is called with the share of the flows that have finished.
pub fn replay_links(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
    progress: &mut dyn FnMut(f64),
) -> Result<Vec<LoadMoment>, InputError> {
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
        let mut percents = vec![0; analysis.map.links.len()];
        for &LinkResource { link, resource } in &link_resources {
            let load = load_of(network, rates, resource as usize);
            let percent = &mut percents[link as usize];
            *percent = (*percent).max((load * 100.0).round() as u8);
        }

        moments.push(LoadMoment {
            time: Seconds(time),
            traffic: running_traffic(scenario, &run, time),
            percents,
        });
    });
    Ok(moments)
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
            titles.push(pattern.title());
        }
    }
    join_as_list(titles, "and")
}
