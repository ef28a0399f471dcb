//! Draws a small design, and names its devices by tier and number.

use closplan_core::design::{Failure, Project, Tier, validate};
use closplan_core::file_format::read_json;
use closplan_core::flow::replay_links;
use closplan_core::pipeline::wire::DeviceId;
use closplan_core::pipeline::{Analysis, analyse};
use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::inspection::{
    BoxKey, Details, DrawnFabric, Selected, ShortestPaths, describe_selection, line_loads,
    shortest_paths,
};
use closplan_core::presentation::topology::{DrawingOptions, FabricTopology, TopologyDrawing};
use serde_json::Value;

/// A design's only fabric, drawn.
pub struct Drawn {
    project: Project,
    analysis: Analysis,
    pub drawing: TopologyDrawing,
}

impl Drawn {
    /// Draws a design with a box for each device.
    pub fn in_full(project: Project) -> Self {
        let mut drawn = Self::folded(project);
        let devices = drawn.drawing.boxes.iter().flat_map(|shown| &shown.devices);
        drawn.drawing = draw(
            &drawn.project,
            &drawn.analysis,
            1e3,
            devices.copied().collect(),
        );
        drawn
    }

    /// Draws a design with as few boxes as it can have.
    pub fn folded(project: Project) -> Self {
        validate(&project).unwrap();
        let analysis = analyse(&project);
        let drawing = draw(&project, &analysis, 1.0, Vec::new());

        Self {
            project,
            analysis,
            drawing,
        }
    }

    pub fn with<'a>(&'a self, failures: &'a [Failure]) -> DrawnFabric<'a> {
        let design = self.project.design();
        DrawnFabric::new(
            design,
            &self.analysis,
            design.fabrics[0].id,
            &self.drawing,
            failures,
        )
    }

    /// Returns a switch of a tier, or with `None` a server.
    pub fn key(&self, tier: Option<Tier>, ordinal: u32) -> BoxKey {
        let mut groups = self.project.design().groups.iter();
        let group = groups.position(|group| group.tier() == tier).unwrap();

        BoxKey {
            device: DeviceId::new(group, ordinal),
            is_host: tier.is_none(),
        }
    }

    pub fn server(&self, ordinal: u32) -> BoxKey {
        self.key(None, ordinal)
    }

    pub fn leaf(&self, ordinal: u32) -> BoxKey {
        self.key(Some(Tier::Leaf), ordinal)
    }

    pub fn spine(&self, ordinal: u32) -> BoxKey {
        self.key(Some(Tier::Spine), ordinal)
    }

    pub fn paths(&self, from: BoxKey, to: BoxKey, failures: &[Failure]) -> ShortestPaths {
        shortest_paths(&self.with(failures), from.device, to.device)
    }

    pub fn details(&self, selected: Selected, failures: &[Failure]) -> Details {
        describe_selection(&self.with(failures), selected).unwrap()
    }

    pub fn failure_of(&self, key: BoxKey) -> Failure {
        self.details(Selected::Box(key), &[]).failure.unwrap()
    }

    /// Returns the index of the line between two boxes.
    pub fn line(&self, lower: BoxKey, upper: BoxKey) -> usize {
        let ends = [lower, upper].map(|key| key.find(&self.drawing).unwrap());
        let mut lines = self.drawing.lines.iter();
        lines
            .position(|line| [line.lower, line.upper] == ends)
            .unwrap()
    }

    /// Runs a scenario, and returns each line's load at each moment.
    pub fn loads(&self, scenario: Value) -> Vec<Vec<u8>> {
        let scenario = read_json("scenario", &scenario.to_string()).unwrap();
        let links = replay_links(&self.project, &self.analysis, &scenario, &mut |_| {}).unwrap();

        let moments = line_loads(&links.moments, &self.drawing).into_iter();
        moments.map(|moment| moment.percents).collect()
    }
}

fn draw(
    project: &Project,
    analysis: &Analysis,
    width: f64,
    revealed: Vec<DeviceId>,
) -> TopologyDrawing {
    let design = project.design();
    FabricTopology::new(design, &analysis.map, design.fabrics[0].id).draw(&DrawingOptions {
        size: Point::new(width, 600.0),
        opened: Vec::new(),
        revealed,
    })
}
