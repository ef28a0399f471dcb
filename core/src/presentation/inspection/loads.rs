//! Chooses the traffic that plays on a drawing, and gives each line its load.

use serde::{Deserialize, Serialize};

use crate::design::{Project, Scenario, TrafficKind, TrafficPattern};
use crate::failures::without_missing_failures;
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
/// that the user has not set up. Its settings apply either way, and so do its failures of parts
/// that the design has.
pub fn played_scenario(project: &Project, analysis: &Analysis, default: DefaultLoad) -> Scenario {
    let scenario = without_missing_failures(project.design(), analysis, project.scenario());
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
/// its busiest link, and a queue if any link has one.
pub fn line_loads(link_loads: &[LoadMoment], drawing: &TopologyDrawing) -> Vec<LoadMoment> {
    let mut moments = Vec::new();

    for moment in link_loads {
        let busiest_link = |line: &Line| {
            let links = line.link_indexes.iter();
            let percents = links.map(|&link| moment.percents[link as usize]);
            percents.max().unwrap_or(0)
        };

        let has_queue = |line: &u32| {
            let mut links = drawing.lines[*line as usize].link_indexes.iter();
            links.any(|link| moment.queues.binary_search(link).is_ok())
        };

        moments.push(LoadMoment {
            time: moment.time,
            traffic: moment.traffic.clone(),
            percents: drawing.lines.iter().map(busiest_link).collect(),
            queues: (0..drawing.lines.len() as u32).filter(has_queue).collect(),
        });
    }
    moments
}
