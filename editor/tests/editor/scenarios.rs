//! Editing a scenario's traffic and failures, and running it.

use std::cell::RefCell;

use closplan_core::base::units::{Bytes, Seconds};
use closplan_core::base::{ErrorCode, ErrorPlace};
use closplan_core::design::{Project, TrafficKind, apply};
use closplan_core::file_format::{read_file, write_file};
use closplan_core::flow::SimulationResult;
use closplan_core::pipeline::measure::DesignFigures;
use closplan_editor::forms::{FormTopic, commit, fields};
use closplan_editor::job_runner::JobRunner;
use closplan_editor::scenarios::{add_failure, add_traffic, remove_traffic, traffic_presets};
use closplan_editor::worker_jobs::{WorkerJob, WorkerReply, decode_reply, encode_job};

use crate::example;

fn set(project: &Project, topic: FormTopic, label: &str, text: &str) -> Project {
    apply(project, &commit(project, &topic, label, text).unwrap()).unwrap()
}

fn run(project: &Project, progress: impl Fn(f64)) -> SimulationResult {
    let interim = |message: String| match decode_reply(&message) {
        Some(WorkerReply::Progress(done, _)) => progress(done),
        other => panic!("{other:?}"),
    };
    match decode_reply(
        &JobRunner::default().reply(&encode_job(project, WorkerJob::Traffic), interim),
    ) {
        Some(WorkerReply::Traffic(outcome)) => outcome.unwrap().result,
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_preset_runs_on_the_example_and_is_saved() {
    for (preset, name) in traffic_presets(&example()) {
        let traffic = preset.into_traffic(&example()).unwrap();
        let project = set(&example(), FormTopic::Scenario, "Start from", &name);
        assert_eq!(read_file(&write_file(&project)).unwrap().project, project);

        let shown = fields(&project, &DesignFigures::default(), &FormTopic::Scenario);
        assert_eq!(shown[0].value, name);

        let outcome = run(&project, |_| {});
        assert_eq!(outcome.traffic.len(), traffic.len(), "{name}");
        assert!(
            outcome
                .traffic
                .iter()
                .all(|result| result.stranded == 0 && result.worst_seconds.is_some()),
            "{name}"
        );
    }
}

#[test]
fn progress_rises_in_steps_of_at_least_a_percent() {
    let fractions = RefCell::new(vec![0.0]);
    run(
        &set(&example(), FormTopic::Scenario, "Start from", "Permutation"),
        |done| fractions.borrow_mut().push(done),
    );
    let fractions = fractions.into_inner();

    assert!(
        fractions.len() > 2
            && fractions
                .windows(2)
                .all(|pair| pair[1] >= pair[0] + 0.01 && pair[1] <= 1.0),
        "{fractions:?}"
    );
}

#[test]
fn every_field_takes_back_the_text_that_it_shows() {
    let start = set(&example(), FormTopic::Scenario, "Packet loss", "0.01%");
    let start = apply(&start, &add_failure(&start)).unwrap();

    for kind in TrafficKind::ALL {
        let project = set(&start, FormTopic::Traffic(1), "Traffic", kind.title());
        for topic in [
            FormTopic::Scenario,
            FormTopic::TrainingJob,
            FormTopic::Traffic(1),
            FormTopic::Failure(0),
        ] {
            let shown = fields(&project, &DesignFigures::default(), &topic);
            for field in shown
                .iter()
                .filter(|field| field.choices.is_empty() || !field.value.is_empty())
            {
                let again = set(&project, topic.clone(), &field.label, &field.value);
                assert_eq!(
                    fields(&again, &DesignFigures::default(), &topic),
                    shown,
                    "{}",
                    field.label
                );
            }
        }
    }
}

#[test]
fn flows_are_typed_as_a_list_and_a_bad_one_is_named() {
    let project = set(
        &example(),
        FormTopic::Scenario,
        "Start from",
        "Custom flows",
    );
    let typed = set(
        &project,
        FormTopic::Traffic(0),
        "Flows",
        "0 > 8: 1 GB; 1->9: 1,5 GB at 5 ms via 0;",
    );
    let flows = &typed.scenario().traffic[0].flows;

    assert_eq!(
        flows
            .iter()
            .map(|flow| (flow.from, flow.to, flow.bytes))
            .collect::<Vec<_>>(),
        [(0, 8, Bytes(1e9)), (1, 9, Bytes(1.5e9))]
    );
    assert_eq!(flows[1].start_seconds, Some(Seconds(0.005)));
    assert_eq!(flows[1].via, Some(0));

    let error = commit(
        &project,
        &FormTopic::Traffic(0),
        "Flows",
        "0 > 8: 1 GB; 3 > x: 1 GB",
    )
    .unwrap_err();

    assert_eq!(error.code, ErrorCode::Syntax);
    assert_eq!(error.place, ErrorPlace::FormField("Flows".to_owned()));
    assert!(error.message.contains("“3 > x: 1 GB”"), "{error}");
    assert!(error.message.contains("“x”"), "{error}");
}

#[test]
fn each_added_failure_takes_the_next_spine_and_the_last_entry_stays() {
    let edited = |project: Project, edit: fn(&Project) -> _| apply(&project, &edit(&project));
    let project = edited(edited(example(), add_failure).unwrap(), add_failure).unwrap();
    let failed: Vec<_> = project
        .scenario()
        .failures
        .iter()
        .map(|failure| {
            (
                project.design().group_title(failure.group.unwrap()),
                failure.index,
            )
        })
        .collect();

    assert_eq!(
        failed,
        [0, 1].map(|index| ("Storage spine".to_owned(), index))
    );

    let mut project = edited(project, add_traffic);
    for left in [2, 1] {
        project = edited(project.unwrap(), |project| remove_traffic(project, 0));

        assert_eq!(project.as_ref().unwrap().scenario().traffic.len(), left);
    }

    assert!(edited(project.unwrap(), |project| remove_traffic(project, 0)).is_err());
}
