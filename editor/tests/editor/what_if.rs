//! The what-if questions: their settings, their jobs and their plots.

use std::cell::RefCell;

use closplan_core::base::{ErrorCode, ErrorPlace};
use closplan_core::design::finding::FindingSubject;
use closplan_core::design::{
    DeviceCount, Edit, Failure, MeasuredPerformance, Project, SweepVariable, apply,
};
use closplan_core::file_format::{read_file, write_file};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::measure::DesignFigures;
use closplan_core::pipeline::storage_sizing::size_project_storage;
use closplan_core::pipeline::wire::DeviceNames;
use closplan_core::presentation::charts::MarkerStyle;
use closplan_core::presentation::charts::plots::sweep_plot;
use closplan_editor::forms::{FormTopic, commit, fields};
use closplan_editor::job_runner::JobRunner;
use closplan_editor::scenarios::{add_failure, remove_failure};
use closplan_editor::what_if::edits::{
    add_failures, allowed_vendors, fail_next, new_scenario, show_failures, toggle_vendor,
};
use closplan_editor::what_if::revisions::comparison_project;
use closplan_editor::what_if::{WhatIfAnswer, WhatIfQuestion};
use closplan_editor::worker_jobs::{WorkerJob, WorkerReply, decode_reply, encode_job};

use crate::example;

fn set(project: &Project, topic: FormTopic, label: &str, text: &str) -> Project {
    apply(project, &commit(project, &topic, label, text).unwrap()).unwrap()
}

fn ask(project: &Project, question: WhatIfQuestion, interim: impl Fn(String)) -> WhatIfAnswer {
    let job = WorkerJob::WhatIf(question);
    let is_on_demand = job.is_on_demand();
    let message = encode_job(&question.input_project(project, &[0]), job);

    let reply = if is_on_demand {
        JobRunner::default().reply_on_demand(&message, interim)
    } else {
        JobRunner::default().reply(&message, interim)
    };
    match decode_reply(&reply) {
        Some(WorkerReply::WhatIf(study)) => study.unwrap(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_click_fails_one_more_until_none_is_left() {
    let mut project = example();
    let figures = analyse(&example()).summary.figures;
    let spines = FindingSubject::Group(
        project
            .design()
            .groups
            .iter()
            .find(|group| group.name == "Compute spine")
            .unwrap()
            .id,
    );

    for _ in 0..4 {
        project = apply(
            &project,
            &fail_next(&project, &figures, spines, false).unwrap(),
        )
        .unwrap();
    }

    assert_eq!(
        project
            .scenario()
            .failures
            .iter()
            .map(|failure| failure.index)
            .collect::<Vec<_>>(),
        [0, 1, 2, 3]
    );
    assert_eq!(
        fail_next(&project, &figures, spines, false)
            .unwrap_err()
            .code,
        ErrorCode::Impossible
    );

    for bundle in example()
        .design()
        .bundles
        .iter()
        .flat_map(|bundle| [bundle.id; 2])
    {
        project = apply(
            &project,
            &fail_next(&project, &figures, FindingSubject::Bundle(bundle), false).unwrap(),
        )
        .unwrap();
        let WhatIfAnswer::Break(broken) = ask(&project, WhatIfQuestion::Break, |_| {}) else {
            panic!()
        };

        // A link's title names the devices at its ends.
        let design = project.design();
        let map = analyse(&project).map;
        let names = DeviceNames::new(design, &map);
        let title = &broken.failures.last().unwrap().title;

        assert_eq!(broken.failures.len(), project.scenario().failures.len());
        assert!(map.links.iter().any(|link| {
            design.bundles[usize::from(link.bundle)].id == bundle
                && title.contains(&names.name(link.lower.device_id()))
                && title.contains(&names.name(link.upper.device_id()))
        }));
    }
}

#[test]
fn scenarios_are_added_named_and_chosen_and_none_is_overwritten() {
    let [first, second] = ["R01-01", "R01-02"].map(|rack| vec![Failure::of_rack(rack)]);
    let mut project = apply(&example(), &show_failures(&example(), "One", &first)).unwrap();
    project = apply(&project, &show_failures(&project, "Two", &second)).unwrap();
    project = set(
        &apply(&project, &new_scenario(&project)).unwrap(),
        FormTopic::ScenarioName,
        "Scenario name",
        "Two",
    );

    assert_eq!(
        fields(
            &project,
            &DesignFigures::default(),
            &FormTopic::ScenarioName
        )[0]
        .choices,
        ["Scenario 1", "Two", "Two 2"]
    );
    assert_eq!(
        set(&project, FormTopic::ScenarioName, "Scenario", "Scenario 1")
            .scenario()
            .failures,
        first
    );
    assert_eq!(
        set(&project, FormTopic::ScenarioName, "Scenario", "Two")
            .scenario()
            .failures,
        second
    );
}

#[test]
fn every_setting_takes_back_the_text_that_it_shows_and_is_saved() {
    let servers = example().design().groups[0].id;
    let failures = [
        Failure {
            link: Some(9),
            cable: true,
            ..Failure::of_device(servers, 3)
        },
        Failure::of_rack("R01-02"),
    ];
    let mut start = apply(&example(), &add_failures(&example(), &failures)).unwrap();

    for (label, text) in [
        ("Budget", "$2.5M"),
        ("Power limit", "700 kW"),
        ("Bus bandwidth", "300 GB/s"),
        ("Max oversubscription", "3:2"),
    ] {
        start = set(&start, FormTopic::Targets, label, text);
    }

    for variable in SweepVariable::ALL {
        let mut project = set(&start, FormTopic::Sweep, "Vary", variable.title());
        for field in &fields(&project, &DesignFigures::default(), &FormTopic::Sweep)[1..] {
            project = set(&project, FormTopic::Sweep, &field.label, &field.placeholder);
        }

        assert_eq!(read_file(&write_file(&project)).unwrap().project, project);

        for topic in [
            FormTopic::Sweep,
            FormTopic::Sampling,
            FormTopic::Targets,
            FormTopic::ScenarioName,
            FormTopic::Failure(0),
            FormTopic::Failure(1),
        ] {
            let shown = fields(&project, &DesignFigures::default(), &topic);
            for field in &shown {
                let again = set(&project, topic.clone(), &field.label, &field.value);
                let is_reset = ["Vary", "Component"].contains(&&field.label[..]);
                assert!(
                    is_reset || fields(&again, &DesignFigures::default(), &topic) == shown,
                    "{}",
                    field.label
                );
            }
        }
    }
}

#[test]
fn a_question_is_asked_again_only_for_what_it_rests_on() {
    let renamed = apply(
        &example(),
        &Edit::Batch(vec![
            Edit::Rename("Other".into()),
            Edit::add_option(&example(), example().design().clone()),
        ]),
    )
    .unwrap();
    let failed = apply(
        &renamed,
        &add_failures(&renamed, &[Failure::of_rack("R01-01")]),
    )
    .unwrap();
    let targeted = set(&renamed, FormTopic::Targets, "Budget", "1M");

    for question in [
        WhatIfQuestion::Break,
        WhatIfQuestion::Rank,
        WhatIfQuestion::Sample,
        WhatIfQuestion::Compare,
        WhatIfQuestion::Sweep,
        WhatIfQuestion::Search,
    ] {
        let differs = |project: &Project| {
            question.input_project(project, &[0]) != question.input_project(&example(), &[0])
        };

        assert_eq!(
            [&renamed, &failed, &targeted].map(differs),
            [
                false,
                question == WhatIfQuestion::Break,
                question == WhatIfQuestion::Search
            ]
        );
    }
}

#[test]
fn the_last_vendor_cannot_be_ruled_out() {
    let mut project = example();
    let vendors = allowed_vendors(&project);

    for (vendor, _) in &vendors[1..] {
        project = apply(&project, &toggle_vendor(&project, vendor).unwrap()).unwrap();
    }

    assert_eq!(project.questions.targets.vendors, [vendors[0].0.clone()]);

    let error = toggle_vendor(&project, &vendors[0].0).unwrap_err();
    assert_eq!(error.code, ErrorCode::Missing);
}

#[test]
fn a_sweep_streams_its_points_and_is_plotted_inside_its_frame() {
    let project = set(
        &set(&example(), FormTopic::Sweep, "Vary", "Storage nodes"),
        FormTopic::Sweep,
        "To",
        "16",
    );
    let lengths = RefCell::new(Vec::new());
    let note = |message: String| {
        if let Some(WorkerReply::Progress(_, Some(WhatIfAnswer::Sweep(curve)))) =
            decode_reply(&message)
        {
            lengths.borrow_mut().push(curve.points.len());
        }
    };
    let WhatIfAnswer::Sweep(curve) = ask(&project, WhatIfQuestion::Sweep, note) else {
        panic!()
    };

    assert_eq!(lengths.into_inner(), [1, 2, 3, 4, 5, 6, 7, 8]);

    let plot = sweep_plot(&curve, "checkpoint_seconds").unwrap();

    // Twice the nodes take half the time, and the axis starts from zero.
    assert!((plot.points[0].position.1 / plot.points[8].position.1 - 2.0).abs() < 0.01);
    assert_eq!(plot.y_axis.range.start, 0.0);
    assert_eq!(plot.points[0].style, MarkerStyle::Highlighted);
    assert_eq!(plot.points[8].style, MarkerStyle::Plain);
    assert_eq!(plot.points[0].position.0, 8.0);
    assert_eq!(plot.points[8].position.0, 16.0);
}

#[test]
fn no_gesture_fails_the_same_switch_twice() {
    let numbers = |project: &Project| -> Vec<u32> {
        project
            .scenario()
            .failures
            .iter()
            .map(|failure| failure.index + 1)
            .collect()
    };
    let added = |project: &Project| apply(project, &add_failure(project)).unwrap();
    let two = added(&added(&example()));
    let second_only = apply(&two, &remove_failure(&two, 0)).unwrap();

    assert_eq!(numbers(&added(&second_only)), [2, 1]);

    let error = commit(&two, &FormTopic::Failure(1), "Device number", "1").unwrap_err();
    assert_eq!(error.code, ErrorCode::Duplicate);
    assert_eq!(
        error.place,
        ErrorPlace::FormField("Device number".to_owned())
    );
    assert!(error.message.contains("Failure 1"), "{error}");

    let elsewhere = set(&two, FormTopic::Failure(1), "Component", "GPU servers");
    assert_eq!(
        numbers(&set(
            &elsewhere,
            FormTopic::Failure(1),
            "Component",
            "Storage spine"
        )),
        [1, 2]
    );

    // Failing a slowed switch takes it down.
    let slowed = set(&two, FormTopic::Failure(0), "Remaining speed", "50%");
    assert_eq!(
        apply(
            &slowed,
            &add_failures(&slowed, &two.scenario().failures[..1])
        )
        .unwrap(),
        two
    );
}

#[test]
fn a_design_with_pins_is_plotted_beside_the_curve() {
    let mut project = set(
        &set(&example(), FormTopic::Sweep, "From", "504"),
        FormTopic::Sweep,
        "To",
        "512",
    );
    let spines = project.options[0]
        .groups
        .iter_mut()
        .find(|group| group.name == "Compute spine")
        .unwrap();
    spines.count = DeviceCount::Pinned(8);
    let WhatIfAnswer::Sweep(curve) = ask(&project, WhatIfQuestion::Sweep, |_| {}) else {
        panic!()
    };

    let plot = sweep_plot(&curve, "switches").unwrap();
    let styles: Vec<MarkerStyle> = plot.points.iter().map(|dot| dot.style).collect();

    assert_eq!(
        styles,
        [
            MarkerStyle::Highlighted,
            MarkerStyle::Plain,
            MarkerStyle::Plain
        ]
    );
    assert!(
        plot.points[0].position.0 == plot.points[2].position.0
            && plot.points[0].position.1 > plot.points[2].position.1
    );
}

#[test]
fn an_earlier_state_keeps_its_nodes_and_takes_todays_measurement() {
    let earlier = set(
        &example(),
        FormTopic::Targets,
        "Max checkpoint time",
        "15 s",
    );
    let mut today = earlier.clone();
    let write_bytes_per_second = Some(closplan_core::base::units::ByteRate(10e9));
    let measured = MeasuredPerformance {
        origin: "fio".to_owned(),
        write_bytes_per_second,
        ..MeasuredPerformance::default()
    };
    today.options[0].groups[1].storage.measured = Some(Box::new(measured));

    // The measurement is taken, and then forgotten.
    for (now, then) in [(&today, &earlier), (&earlier, &today)] {
        let both = comparison_project(now, then).unwrap();
        let nodes = &both.options[0].groups[1];

        assert_eq!(
            nodes.count,
            DeviceCount::Pinned(size_project_storage(then).groups[0].count)
        );
        assert_eq!(
            nodes.storage.measured,
            now.design().groups[1].storage.measured
        );
    }
}
