//! Chooses the traffic that plays on a drawing, and gives each line its load.

use serde::{Deserialize, Serialize};

use crate::design::{Project, Scenario, TrafficKind, TrafficPattern};
use crate::flow::LoadMoment;
use crate::job::step_traffic;
use crate::pipeline::Analysis;
use crate::presentation::topology::{Line, TopologyDrawing};

/// What plays while the user has set up no traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefaultLoad {
    /// The traffic that a new scenario starts with.
    Scenario,
    /// A step of the training job, and then its checkpoint.
    TrainingStep,
}

/// Returns the scenario to play: the project's current one, with `default` in place of traffic
/// that the user has not set up. Its failures and settings apply either way.
pub fn played_scenario(project: &Project, analysis: &Analysis, default: DefaultLoad) -> Scenario {
    let (scenario, _) = project.scenario_for_shown_option(&project.scenario());
    if default == DefaultLoad::Scenario {
        return scenario;
    }

    let default_kinds = project.default_traffic();
    let default_traffic = Scenario::with_traffic(default_kinds.iter().copied()).traffic;
    if scenario.traffic != default_traffic || !project.workload.is_training() {
        return scenario;
    }

    // A job that has no step on this design still has its default traffic.
    let Ok(mut traffic) = step_traffic(project, analysis, &scenario.job) else {
        return scenario;
    };

    let mut name = "A training step".to_owned();
    if default_kinds.contains(&TrafficKind::Checkpoint) {
        name += ", then a checkpoint";
        traffic.push(TrafficPattern {
            after: true,
            ..TrafficPattern::of(TrafficKind::Checkpoint)
        });
    }

    Scenario {
        name,
        traffic,
        ..scenario
    }
}

/// Turns the loads of a port map's links into those of a drawing's lines. A line has the load of
/// its busiest link.
pub fn line_loads(link_loads: &[LoadMoment], drawing: &TopologyDrawing) -> Vec<LoadMoment> {
    let mut moments = Vec::new();

    for moment in link_loads {
        let busiest_link = |line: &Line| {
            let links = line.link_indexes.iter();
            let percents = links.map(|&link| moment.percents[link as usize]);
            percents.max().unwrap_or(0)
        };

        moments.push(LoadMoment {
            time: moment.time,
            traffic: moment.traffic.clone(),
            percents: drawing.lines.iter().map(busiest_link).collect(),
        });
    }
    moments
}
