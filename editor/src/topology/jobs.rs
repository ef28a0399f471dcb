//! The Topology view's questions to a worker, the answers, and what the worker keeps between them.

use closplan_core::base::InputError;
use closplan_core::base::units::Seconds;
use closplan_core::design::{Design, FabricId, Failure, Project, Scenario};
use closplan_core::failures::MissingFailure;
use closplan_core::flow::{LoadMoment, replay_links};
use closplan_core::pipeline::Analysis;
use closplan_core::presentation::inspection::{
    DefaultLoad, Details, DrawnFabric, FabricPicture, FoundDevice, Selected, describe_selection,
    find_devices, line_loads, played_scenario,
};
use closplan_core::presentation::topology::{DrawingOptions, FabricTopology, TopologyDrawing};
use serde::{Deserialize, Serialize};

/// A fabric and the way to draw it. The indexes of boxes and lines hold for one layout only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrawingLayout {
    pub fabric: FabricId,
    pub options: DrawingOptions,
}

/// A layout, and the failures to mark on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PictureRequest {
    pub layout: DrawingLayout,
    pub failures: Vec<Failure>,
}

/// The planning worker's answer to the Topology view. Each kind repeats its question, so that the
/// page can tell a late answer from a current one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TopologyReply {
    Picture(ShownPicture),
    Details(SelectionDetails),
    Found(SearchResults),
    Missing(Vec<MissingFailure>),
}

impl TopologyReply {
    /// Finds the devices whose names match a text, while a fabric is shown.
    pub fn search(design: &Design, analysis: &Analysis, text: String, shown: FabricId) -> Self {
        let devices = find_devices(design, &analysis.map, &text, shown);
        Self::Found(SearchResults { text, devices })
    }
}

/// A fabric's picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownPicture {
    pub request: PictureRequest,
    pub picture: FabricPicture,
}

/// The details of a selection, if the drawing has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectionDetails {
    pub request: PictureRequest,
    pub selected: Selected,
    pub details: Option<Details>,
}

/// The devices whose names match a text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchResults {
    pub text: String,
    pub devices: Vec<FoundDevice>,
}

/// The load of each line of a layout, over a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayedLoads {
    pub layout: DrawingLayout,
    /// The name of the scenario that ran.
    pub name: String,
    pub moments: Vec<LoadMoment>,
    /// Whether the training job stalls. There is then one moment, with no load.
    pub is_job_stalled: bool,
}

impl PlayedLoads {
    /// Returns the index of the moment to show first: the earliest at which the most lines are busy.
    pub fn opening_moment(&self) -> usize {
        let busy_lines = |moment: &LoadMoment| {
            let percents = moment.percents.iter();
            percents.filter(|percent| **percent > 0).count()
        };

        let most_busy = self.moments.iter().map(busy_lines).max();
        self.moments
            .iter()
            .position(|moment| Some(busy_lines(moment)) == most_busy)
            .unwrap_or(0)
    }

    /// Returns the highest load that any of some lines has at any moment, in percent.
    pub fn peak_percent(&self, lines: &[usize]) -> Option<u8> {
        let mut peak = None;
        for moment in &self.moments {
            for &line in lines {
                peak = peak.max(moment.percents.get(line).copied());
            }
        }
        peak
    }
}

/// Answers the Topology view's questions about one design.
#[derive(Default)]
pub struct TopologyRunner {
    /// The structure of the fabric that was last drawn.
    structure: Option<(FabricId, FabricTopology)>,
    /// The last drawing. Unlike the page's copy, it knows the links of each line.
    drawing: Option<(DrawingLayout, TopologyDrawing)>,
    last_run: Option<LinkRun>,
}

/// The load of each link of the port map, over the run of a scenario.
struct LinkRun {
    /// The project's scenario, from which the one that ran was made.
    asked: Scenario,
    default: DefaultLoad,
    name: String,
    moments: Vec<LoadMoment>,
    is_job_stalled: bool,
}

impl LinkRun {
    /// Runs the project's scenario, or the traffic that `default` puts in its place.
    fn play(
        project: &Project,
        analysis: &Analysis,
        default: DefaultLoad,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Self, InputError> {
        let played = played_scenario(project, analysis, default);
        let mut replay = replay_links(project, analysis, &played, progress)?;

        // Every GPU of a step waits for the others. The Traffic view shows the flows that could run.
        let has_step = played.traffic.iter().any(|pattern| pattern.step.is_some());
        let is_job_stalled =
            default == DefaultLoad::TrainingStep && has_step && replay.are_gpus_stalled;
        if is_job_stalled {
            replay.moments = vec![LoadMoment {
                time: Seconds(0.0),
                traffic: String::new(),
                percents: vec![0; analysis.map.links.len()],
                queues: Vec::new(),
            }];
        }

        Ok(Self {
            asked: project.scenario(),
            default,
            name: played.name,
            moments: replay.moments,
            is_job_stalled,
        })
    }
}

impl TopologyRunner {
    /// Draws a fabric.
    pub fn picture(
        &mut self,
        project: &Project,
        analysis: &Analysis,
        request: PictureRequest,
    ) -> TopologyReply {
        let picture = FabricPicture::of(&self.drawn(project, analysis, &request));
        TopologyReply::Picture(ShownPicture { request, picture })
    }

    /// Describes what is selected in a drawing.
    pub fn details(
        &mut self,
        project: &Project,
        analysis: &Analysis,
        request: PictureRequest,
        selected: Selected,
    ) -> TopologyReply {
        let details = describe_selection(&self.drawn(project, analysis, &request), selected);

        TopologyReply::Details(SelectionDetails {
            request,
            selected,
            details,
        })
    }

    /// Gives each line of a layout its loads. The scenario runs only if it has changed.
    pub fn loads(
        &mut self,
        project: &Project,
        analysis: &Analysis,
        layout: DrawingLayout,
        default: DefaultLoad,
        progress: &mut dyn FnMut(f64),
    ) -> Result<PlayedLoads, InputError> {
        let asked = project.scenario();
        let is_same = |run: &LinkRun| run.asked == asked && run.default == default;
        let run = match self.last_run.take().filter(is_same) {
            Some(run) => run,
            None => LinkRun::play(project, analysis, default, progress)?,
        };

        let loads = PlayedLoads {
            moments: line_loads(&run.moments, self.draw(project, analysis, &layout)),
            name: run.name.clone(),
            is_job_stalled: run.is_job_stalled,
            layout,
        };
        self.last_run = Some(run);
        Ok(loads)
    }

    /// Draws a request's layout, and applies its failures.
    fn drawn<'a>(
        &'a mut self,
        project: &'a Project,
        analysis: &'a Analysis,
        request: &'a PictureRequest,
    ) -> DrawnFabric<'a> {
        let fabric = request.layout.fabric;
        let drawing = self.draw(project, analysis, &request.layout);

        DrawnFabric::new(
            project.design(),
            analysis,
            fabric,
            drawing,
            &request.failures,
        )
    }

    /// Returns the drawing of a layout, and redoes only as much as has changed.
    fn draw(
        &mut self,
        project: &Project,
        analysis: &Analysis,
        layout: &DrawingLayout,
    ) -> &TopologyDrawing {
        let fabric = layout.fabric;
        self.structure.take_if(|(read, _)| *read != fabric);
        self.drawing.take_if(|(drawn, _)| drawn != layout);

        let (_, structure) = self.structure.get_or_insert_with(|| {
            let structure = FabricTopology::new(project.design(), &analysis.map, fabric);
            (fabric, structure)
        });
        let (_, drawing) = self
            .drawing
            .get_or_insert_with(|| (layout.clone(), structure.draw(&layout.options)));
        drawing
    }
}
