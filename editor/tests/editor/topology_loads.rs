//! What the Topology view plays and paints under Load.

use closplan_core::design::{Failure, Project, Tier};
use closplan_core::failures::missing_failures;
use closplan_core::file_format::read_json;
use closplan_core::pipeline::analyse;
use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::inspection::DefaultLoad;
use closplan_editor::topology::{
    Colouring, DrawingLayout, Exploration, Ink, Painter, PictureRequest, PlayedLoads,
    TopologyReply, TopologyRunner,
};

use crate::topology::two_units;

fn play(project: &Project) -> PlayedLoads {
    let layout = DrawingLayout {
        fabric: project.design().fabrics[0].id,
        options: Exploration::default().options(Point::new(1400.0, 600.0)),
    };
    let default = DefaultLoad::TrainingStep;

    TopologyRunner::default()
        .loads(project, &analyse(project), layout, default, &mut |_| {})
        .unwrap()
}

/// Returns the colours of the boxes that have a tag, each with its tier, as some flows begin.
fn tagged_boxes(flows: &str) -> Vec<(Option<Tier>, Ink)> {
    let mut project = two_units();
    let scenario = format!(r#"{{"traffic": [{{"kind": "flows", "flows": {flows}}}]}}"#);
    project.scenarios = vec![read_json("scenario", &scenario).unwrap()];
    let loads = play(&project);

    let request = PictureRequest {
        layout: loads.layout.clone(),
        failures: Vec::new(),
    };
    let reply = TopologyRunner::default().picture(&project, &analyse(&project), request);
    let TopologyReply::Picture(shown) = reply else {
        panic!("no picture");
    };

    let painter = Painter {
        picture: &shown.picture,
        colouring: Colouring::Load,
        percents: &loads.moments[0].percents,
        queues: &loads.moments[0].queues,
    };
    let boxes = shown.picture.drawing.boxes.iter().zip(painter.boxes());
    let tagged = boxes.filter(|(_, paint)| paint.tag.is_some());
    tagged
        .map(|(shown, paint)| (shown.tier, paint.ink))
        .collect()
}

fn with_failed_server(ordinal: u32) -> Project {
    let mut project = two_units();
    let mut scenario = project.scenario();
    scenario.failures = vec![Failure::of_device(project.design().groups[0].id, ordinal)];
    project.scenarios = vec![scenario];
    project
}

#[test]
fn a_full_host_link_is_red_only_as_a_queue() {
    // These flows stay within one leaf, whose uplinks are idle, so it has no tag.
    let alone = tagged_boxes(r#"[{"from": 8, "to": 0, "bytes": 1e9}]"#);
    assert_eq!(alone, [(None, Ink::FullNic); 2]);

    let incast = tagged_boxes(
        r#"[{"from": 8, "to": 0, "bytes": 1e9}, {"from": 16, "to": 0, "bytes": 1e9}]"#,
    );
    assert_eq!(incast[0], (None, Ink::Heat(4)));
}

#[test]
fn a_stalled_job_sends_nothing() {
    let loads = play(&with_failed_server(40));
    let lines: Vec<usize> = (0..loads.moments[0].percents.len()).collect();

    assert!(loads.is_job_stalled);
    assert_eq!(loads.peak_percent(&lines), Some(0));
}

#[test]
fn a_failure_of_a_part_that_is_gone_is_left_out() {
    let project = with_failed_server(64);
    let failures = project.scenario().failures;
    let missing = missing_failures(project.design(), &analyse(&project), &failures);
    assert_eq!(missing[0].failure, failures[0]);

    let loads = play(&project);
    assert!(!loads.is_job_stalled);
    assert_eq!(loads, play(&two_units()));
}
