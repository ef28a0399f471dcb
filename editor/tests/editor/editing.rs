//! Edits made through forms, and undoing them.

use std::cell::Cell;

use closplan_core::catalog::DeviceKind;
use closplan_core::design::{Edit, Prices, Project, apply};
use closplan_core::file_format::{read_file, write_file_without_catalog};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::bom::Quote;
use closplan_core::presentation::headlines::headlines;
use closplan_core::wizard::{add_group, offers_for_new_group, templates};
use closplan_editor::forms::{commit, customise, fields, new_model};
use closplan_editor::history::UndoHistory;
use closplan_editor::job_runner::JobRunner;
use closplan_editor::palette::sections;
use closplan_editor::selection::Selection;
use closplan_editor::worker_jobs::{WorkerJob, WorkerReply, decode_reply, encode_job};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::{example, group, subjects};

fn set(project: &Project, selection: &Selection, label: &str, text: &str) -> Project {
    apply(
        project,
        &commit(project, &selection.clone().into(), label, text).unwrap(),
    )
    .unwrap()
}

fn count(project: &Project, title: &str) -> u32 {
    analyse(project)
        .summary
        .figures
        .group(group(project, title))
        .unwrap()
        .count
}

/// Returns the edit for one random action of a user, or `None` where the action does not apply.
fn act(
    project: &Project,
    (action, subject, choice, value): (u8, Index, Index, Index),
) -> Option<Edit> {
    let selection = subject.get(&subjects(project)).clone();
    let summary = analyse(project).summary;
    let pick = |edits: Vec<Edit>| (!edits.is_empty()).then(|| choice.get(&edits).clone());
    match action {
        0 => Some(selection.delete(project.design())),
        1 => Some(selection.duplicate(project).0),
        2 => Some(
            add_group(
                project,
                &choice
                    .get(&project.catalog().models().collect::<Vec<_>>())
                    .id,
            )
            .1,
        ),
        3 => pick(
            offers_for_new_group(project, project.design().groups.last()?.id)
                .into_iter()
                .map(|offer| offer.edit)
                .collect(),
        ),
        4 => pick(
            summary
                .findings
                .into_iter()
                .filter_map(|finding| Some(finding.fix?.edit))
                .collect(),
        ),
        5 => Some(customise(project, project.design().group(selection.group()?)?, 1)?.1),
        _ => {
            let field = choice
                .get(&fields(
                    project,
                    &summary.figures,
                    &selection.clone().into(),
                ))
                .clone();
            let typed = [
                "", "0", "1", "2", "3", "7", "24", "3:1", "200G", "1 GB/s", "A: 2", "∞",
            ]
            .map(str::to_owned);
            commit(
                project,
                &selection.into(),
                &field.label,
                value.get(if field.choices.is_empty() {
                    &typed
                } else {
                    &field.choices
                }),
            )
            .ok()
        }
    }
}

#[test]
fn undo_and_redo_restore_every_step_exactly() {
    let config = Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let action = (0_u8..14, any::<Index>(), any::<Index>(), any::<Index>());
    let sessions = (any::<Index>(), prop::collection::vec(action, 1..14));
    let undone_steps = Cell::new(0);

    let result = TestRunner::new(config).run(&sessions, |(start, steps)| {
        let mut history = UndoHistory::new(start.get(templates()).project().unwrap());
        let mut states = vec![history.project().clone()];

        for step in steps {
            if let Some(edit) = act(history.project(), step) {
                let is_rejected = history.apply(&edit).is_err();
                prop_assert!(!is_rejected || Some(history.project()) == states.last());
            }
            states.push(history.project().clone());

            let reopened = read_file(&write_file_without_catalog(history.project())).unwrap();
            prop_assert_eq!(&reopened.project, &**history.project());
        }

        // The last state must also get through the worker's jobs.
        let mut runner = JobRunner::default();
        for job in [
            WorkerJob::Checkpoint,
            WorkerJob::AllReduce,
            WorkerJob::Traffic,
        ] {
            let reply = runner.reply(&encode_job(history.project(), job), |_| {});
            prop_assert!(decode_reply(&reply).is_some());
        }

        states.dedup();

        for state in states.iter().rev().skip(1) {
            history.undo();
            undone_steps.set(undone_steps.get() + 1);
            prop_assert_eq!(history.project(), state);
        }

        prop_assert!(!history.can_undo());

        for state in &states[1..] {
            history.redo();
            prop_assert_eq!(history.project(), state);
        }
        Ok(())
    });
    result.unwrap();

    // The 48 cases try about 340 actions, of which many are rejected or change nothing.
    let undone_steps = undone_steps.get();
    assert!(undone_steps >= 40, "only {undone_steps} steps were undone");
}

#[test]
fn what_a_field_shows_can_be_typed_back_and_changes_no_count() {
    for template in templates() {
        let project = template.project().unwrap();
        let figures = analyse(&project).summary.figures;

        for selection in subjects(&project) {
            // Choosing a family resets pins on purpose.
            for field in fields(&project, &figures, &selection.clone().into())
                .into_iter()
                .filter(|field| field.label != "Switches")
            {
                let retyped = set(&project, &selection, &field.label, &field.value);
                assert!(
                    retyped == project || analyse(&retyped).summary.figures == figures,
                    "{}: {}",
                    template.id,
                    field.label
                );
            }
        }
    }
}

#[test]
fn top_of_rack_gives_each_rack_a_leaf() {
    let project = example();
    let leaves = Selection::Groups(vec![group(&project, "Rail leaf (Compute fabric)")]);
    let project = set(
        &set(&project, &leaves, "Host attachment", "Top of rack"),
        &leaves,
        "Hosts per rack",
        "4",
    );

    assert_eq!(count(&project, "Compute leaf"), 64 / 4);
}

#[test]
fn a_custom_switch_is_sized_like_any_other() {
    let (id, add) = new_model(&example(), DeviceKind::Switch, 1);
    let project = set(
        &apply(&example(), &add).unwrap(),
        &Selection::Model(id),
        "Data ports",
        "32",
    );
    let leaves = Selection::Groups(vec![group(&project, "Rail leaf (Compute fabric)")]);

    // 16 servers a stripe make 4 stripes of 8 rails.
    assert_eq!(
        count(
            &set(&project, &leaves, "Model", "My switch"),
            "Rail leaf (Compute fabric)"
        ),
        32
    );
}

#[test]
fn a_headline_says_what_the_last_edit_changed() {
    let shown = |project: &Project| {
        let Some(WorkerReply::Summary(summary)) = decode_reply(
            &JobRunner::default().reply(&encode_job(project, WorkerJob::Summary), |_| {}),
        ) else {
            panic!()
        };
        headlines(
            project,
            &summary,
            &Quote::new(&summary.bom, &project.terms, &Prices::default()),
            None,
            None,
        )
    };
    let project = example();
    let before = shown(&project);
    let after = shown(&set(
        &project,
        &Selection::Groups(vec![group(&project, "Compute spine")]),
        "Count",
        "2",
    ));
    let changes: Vec<_> = after
        .iter()
        .filter_map(|headline| Some((headline.kind.key(), headline.previous_value(&before)?)))
        .collect();

    assert_eq!(changes[0], ("compute", "1:1"));
    assert_eq!(
        changes.iter().map(|(key, _)| *key).collect::<Vec<_>>(),
        ["compute", "power", "cost"]
    );
}

#[test]
fn the_palette_is_searched_by_vendor_speed_and_shape() {
    let found = |search| {
        sections(&[], search)
            .into_iter()
            .flat_map(|section| section.items)
            .map(|item| item.id)
            .collect::<Vec<_>>()
    };

    assert_eq!(found("Juniper 800g OSFP"), ["qfx5240-64od", "qfx5241-64od"]);
    assert_eq!(found("128x200"), ["generic-128x200g"]);
    assert!(found("no such thing").is_empty());
}

#[test]
fn a_name_that_starts_with_the_gpu_count_follows_it() {
    let after_doubling = |name: &str| {
        let mut history = UndoHistory::new(Project {
            name: name.to_owned(),
            ..example()
        });
        let servers = Selection::Groups(vec![group(history.project(), "GPU servers")]);
        history
            .apply(&commit(history.project(), &servers.into(), "Count", "128").unwrap())
            .unwrap();
        history.project().name.clone()
    };

    assert_eq!(
        ["512 H100", "5120 Main Street", "Phase 512 "].map(after_doubling),
        ["1,024 H100", "5120 Main Street", "Phase 512 "]
    );
}

#[test]
fn a_name_that_starts_with_the_gpu_count_follows_the_shown_option() {
    let mut history = UndoHistory::new(Project {
        name: "512 H100".to_owned(),
        ..example()
    });
    history
        .apply(&Edit::add_option(&example(), example().design().clone()))
        .unwrap();
    let servers = Selection::Groups(vec![group(history.project(), "GPU servers")]);
    history
        .apply(&commit(history.project(), &servers.into(), "Count", "128").unwrap())
        .unwrap();

    assert_eq!(history.project().name, "1,024 H100");

    history.apply(&Edit::ShowOption(1)).unwrap();

    assert_eq!(history.project().name, "512 H100");
}

#[test]
fn terms_are_explained_only_where_a_word_starts_with_them() {
    use closplan_editor::glossary::definitions_in;

    assert_eq!(
        definitions_in("Rails per plane")
            .unwrap()
            .lines()
            .map(|line| &line[..5])
            .collect::<Vec<_>>(),
        ["Plane", "Rail:"]
    );
    assert_eq!(definitions_in("SuperPOD processors"), None);
}

#[test]
fn a_plan_outlasts_a_look_at_the_grown_design() {
    let servers = Selection::Groups(vec![group(&example(), "GPU servers")]);
    let planned = set(&example(), &servers, "Plan for", "128");

    for count in ["128", "200"] {
        let grown = set(&planned, &servers, "Count", count);
        assert!(!analyse(&grown).summary.has_errors());
        assert_eq!(set(&grown, &servers, "Count", "64"), planned);
    }
}
