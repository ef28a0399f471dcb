//! Each kind of failure, before and after.

use closplan_core::base::{ErrorCode, ErrorPlace};
use closplan_core::design::{Failure, FailurePopulation, FailureSampling};
use closplan_core::what_if::{FailureReport, FailureSamples, evaluate_failures, sample_failures};

use super::small_designs::with_bare_library;
use super::*;

fn attempt(
    project: &Project,
    settings: Value,
    failures: Value,
) -> Result<FailureReport, InputError> {
    let mut scenario_json = json!({"traffic": project.scenario().traffic, "failures": failures});
    scenario_json
        .as_object_mut()
        .unwrap()
        .extend(settings.as_object().unwrap().clone());
    evaluate_failures(project, &analyse(project), &scenario(scenario_json))
}

fn with_failures(project: &Project, failures: Value) -> FailureReport {
    attempt(project, json!({}), failures).unwrap()
}

fn after(report: &FailureReport, key: &str) -> Result<f64, MissingReason> {
    value(&report.after.readings, key)
}

/// Asserts that an all-reduce's bytes, which took `seconds`, take `factor` times as long. The
/// latency of its switches and cables stays.
#[track_caller]
fn assert_ring_slows(report: &FailureReport, seconds: f64, factor: f64) {
    let before = value(&report.before, "all_reduce_seconds").unwrap();
    let slowed = before + seconds * (factor - 1.0);

    assert_close(after(report, "all_reduce_seconds"), slowed);
    assert_close(Ok(report.after.slowdown), slowed / before);
}

#[test]
fn one_of_four_spines_lost_leaves_three_quarters_between_leaves() {
    let lost = json!([{"tier": "spine", "index": 2}]);
    let small = attempt(
        &two_leaves(),
        json!({"traffic": across(), "routing": "spray"}),
        lost.clone(),
    )
    .unwrap();

    assert_eq!(
        (
            value(&small.before, "compute_bisection_gbps"),
            after(&small, "compute_bisection_gbps")
        ),
        (Ok(1600.0), Ok(1200.0))
    );
    assert_close(after(&small, "compute_oversubscription"), 4.0 / 3.0);
    assert_close(after(&small, "flows_seconds"), 4e9 / (3.0 * LINK));
    assert_eq!(
        (small.after.bandwidth_kept, small.after.stranded_gpus),
        (0.75, 0)
    );
    assert_eq!(small.failures[0].title, "compute-spine-003");

    assert_eq!(
        after(&with_failures(&example(), lost), "compute_bisection_gbps"),
        Ok(0.75 * 256.0 * 400.0)
    );
}

#[test]
fn a_degraded_spine_paces_blind_spraying_but_not_adaptive_routing() {
    let slowdown = |routing: &str| {
        let slow = json!([{"tier": "spine", "capacity": 0.25}]);
        Ok(attempt(
            &two_leaves(),
            json!({"traffic": across(), "routing": routing}),
            slow,
        )
        .unwrap()
        .after
        .slowdown)
    };

    // A quarter of the bytes cross a spine at a quarter of its speed, or 3.25 spines share them.
    assert_close(slowdown("spray"), 4.0);
    assert_close(slowdown("adaptive"), 4.0 / 3.25);
}

#[test]
fn a_lost_leaf_strands_single_homed_hosts_and_halves_dual_homed_ones() {
    let single = with_failures(&two_leaves(), json!([{"tier": "leaf"}]));
    assert_eq!(
        (single.after.stranded_gpus, after(&single, "step_seconds")),
        (4, Err(MissingReason::Stalls))
    );

    let dual = project(json!({
        "servers": [{"model": "generic-gpu-8x400g", "count": 2}],
        "storage": [{"model": "wekapod-nitro", "count": 8}],
        "workload": unhindered(json!({})),
        "fabrics": [
            {
                "role": "storage",
                "leaf": "generic-64x400g",
                "spine": "generic-64x400g",
                "routing": "spray"
            }
        ]
    }));
    let dual = with_failures(&dual, json!([{"role": "storage", "tier": "leaf"}]));

    assert_close(
        value(&dual.before, "checkpoint_seconds"),
        CHECKPOINT / (4.0 * LINK),
    );
    assert_close(
        after(&dual, "checkpoint_seconds"),
        CHECKPOINT / (2.0 * LINK),
    );
    assert_eq!(dual.after.stranded_gpus, 0);
}

#[test]
fn a_lost_rail_leaf_takes_one_port_of_every_server_and_strands_none() {
    let lost = with_failures(
        &with_bare_library(example()),
        json!([{"tier": "leaf", "index": 5}]),
    );
    assert_eq!(
        (lost.after.stranded_gpus, after(&lost, "gpus_without_port")),
        (0, Ok(64.0))
    );
    assert_ring_slows(&lost, 2.0 * 511.0 / 512.0 * 16e9 / (8.0 * LINK), 8.0 / 7.0);
}

#[test]
fn a_cable_takes_every_link_that_it_carries() {
    // Each server leaf's 200G uplinks are the legs of cables that split a spine's 400G cage in two.
    let left = |cable: bool| {
        let failure = json!([{"role": "storage", "tier": "leaf", "link": 0, "cable": cable}]);
        after(
            &with_failures(&example(), failure),
            "storage_bisection_gbps",
        )
    };

    assert_eq!(
        [left(false), left(true)],
        [Ok(9600.0 - 100.0), Ok(9600.0 - 200.0)]
    );
}

#[test]
fn a_lost_plane_halves_every_port() {
    let planar = compute(
        "generic-gpu-8x400g",
        4,
        "generic-64x400g",
        json!({"planes": 2}),
    );
    let lost = with_failures(
        &with_bare_library(planar),
        json!([{"tier": "plane", "index": 1}]),
    );

    assert_eq!(
        (
            after(&lost, "compute_host_gbps"),
            after(&lost, "gpus_without_port")
        ),
        (Ok(32.0 * 200.0), Ok(0.0))
    );
    assert_ring_slows(&lost, 2.0 * 31.0 / 32.0 * 16e9 / (8.0 * LINK), 2.0);
    assert_eq!(lost.failures[0].title, "Plane B (Compute fabric)");
}

#[test]
fn a_lost_rack_strands_the_servers_in_it() {
    // Four servers of 10.2 kW fill a rack of the default room.
    let lost = with_failures(&example(), json!([{"rack": "r01-01"}]));
    assert_eq!(
        (lost.after.stranded_gpus, after(&lost, "checkpoint_seconds")),
        (32, Err(MissingReason::Stalls))
    );
}

#[test]
fn storage_slows_with_each_lost_node_until_its_parity_is_spent() {
    let lose = |nodes: u32| {
        with_failures(
            &example(),
            (0..nodes)
                .map(|index| json!({"tier": "storage", "index": index}))
                .collect(),
        )
    };

    assert_close(
        after(&lose(2), "checkpoint_seconds"),
        CHECKPOINT / (6.0 * NODE),
    );
    assert_eq!(
        after(&lose(3), "checkpoint_seconds"),
        Err(MissingReason::Offline)
    );
}

#[test]
fn a_lost_enclosure_behind_front_nodes_stops_the_simulation_as_it_does_what_if() {
    let project = project(json!({
        "servers": [{"model": "dgx-h100", "count": 16}],
        "storage": [{"model": "vast-cbox", "count": 16}, {"model": "vast-dbox", "count": 2}],
        "workload": {"parameters": 405e9}
    }));
    let backing = project
        .design()
        .groups
        .iter()
        .find(|group| group.model == "vast-dbox")
        .unwrap()
        .id;
    let time = |devices: u32| {
        let failures = (0..devices)
            .map(|device| Failure::of_device(backing, device))
            .collect();
        let scenario = Scenario {
            failures,
            ..Scenario::checkpoint()
        };
        closplan_core::flow::simulate(&project, &analyse(&project), &scenario)
            .unwrap()
            .traffic[0]
            .worst_seconds
    };

    // Two DBoxes write 10 GB/s each. VAST's stripes cover drives, and not a whole box.
    assert_close(Ok(time(0).unwrap().0), CHECKPOINT / 20e9);
    assert_eq!(time(1), None);
    assert_eq!(
        after(
            &with_failures(&project, json!([{"group": backing}])),
            "checkpoint_seconds"
        ),
        Err(MissingReason::Offline)
    );
}

#[test]
fn a_failure_with_the_wrong_keys_is_refused() {
    let at_failure = ErrorPlace::json_path("failures[0]");
    let at_link = ErrorPlace::json_path("failures[0].link");
    let cases = [
        (json!({}), ErrorCode::Conflict, at_failure.clone()),
        (
            json!({"tier": "leaf", "rack": "R01-01"}),
            ErrorCode::Conflict,
            at_failure.clone(),
        ),
        (
            json!({"tier": "leaf", "cable": true}),
            ErrorCode::Missing,
            at_link.clone(),
        ),
        (
            json!({"rack": "R01-01", "link": 0}),
            ErrorCode::Conflict,
            at_link,
        ),
    ];

    for (failure, code, place) in cases {
        let error = attempt(&two_leaves(), json!({}), json!([failure])).unwrap_err();

        assert_eq!(error.code, code, "{error}");
        assert_eq!(error.place, place, "{error}");
    }
}

#[test]
fn a_failure_that_names_nothing_is_refused_with_what_exists() {
    let cases: [(Value, &[&str]); 5] = [
        (json!({"rack": "Z9"}), &["Z9", "R01-01"]),
        (json!({"group": 99}), &["group 99"]),
        (
            json!({"group": 1, "index": 8}),
            &["device 9", "GPU servers", "8 devices"],
        ),
        (
            json!({"tier": "leaf", "link": 4}),
            &["link 5", "compute-leaf-001", "4 links"],
        ),
        (json!({"tier": "plane", "index": 1}), &["compute plane 1"]),
    ];

    for (failure, named) in cases {
        let error = attempt(&two_leaves(), json!({}), json!([failure])).unwrap_err();

        assert_eq!(error.code, ErrorCode::UnknownName, "{error}");

        for value in named {
            assert!(error.message.contains(value), "{error}");
        }
    }
}

fn sampled(sampling: FailureSampling) -> Result<FailureSamples, InputError> {
    let mut project = two_leaves();
    project.questions.sampling = sampling;
    sample_failures(
        &project,
        &analyse(&project),
        &scenario(json!({"traffic": across(), "routing": "spray"})),
        &mut |_, _| {},
    )
}

#[test]
fn draws_of_two_switches_follow_the_combinatorics_and_their_seed() {
    let sampling = FailureSampling {
        at_once: 2,
        among: FailurePopulation::Switches,
        samples: 600,
        seed: 7,
    };
    let result = sampled(sampling).unwrap();

    // Of the 15 pairs among 2 leaves and 4 spines, 6 are both spines. 600 draws have a deviation of
    // 0.02.
    assert!(
        (result.halting_share() - 9.0 / 15.0).abs() < 0.06,
        "{}",
        result.halting_share()
    );

    let times = result.distribution(
        result
            .before
            .iter()
            .position(|metric| metric.key == "flows_seconds")
            .unwrap(),
    );

    assert_close(times.quantile(0.25).unwrap().value, 2e9 / LINK);
    assert_eq!(
        times.quantile(0.9).unwrap().value,
        Err(MissingReason::Stalls)
    );
    assert!(
        result
            .samples
            .iter()
            .all(|sample| sample.failures[0] != sample.failures[1])
    );

    let few = FailureSampling {
        samples: 20,
        ..sampling
    };

    assert_eq!(sampled(few).unwrap().samples, result.samples[..20]);
    assert_ne!(
        sampled(FailureSampling { seed: 8, ..few }).unwrap().samples,
        result.samples[..20]
    );

    let error = sampled(FailureSampling { at_once: 7, ..few }).unwrap_err();
    assert_eq!(error.code, ErrorCode::Impossible);
    assert!(error.message.contains(" 6"), "{error}");
}

#[test]
fn a_job_that_outlives_every_spine_says_what_it_rests_on() {
    let after = |spines: u32| {
        let failures: Vec<Value> = (0..spines)
            .map(|index| json!({"tier": "spine", "index": index}))
            .collect();
        let failed = scenario(
            json!({"traffic": [{"kind": "all-reduce"}], "failures": failures, "seeds": 1}),
        );
        evaluate_failures(&example(), &analyse(&example()), &failed)
            .unwrap()
            .after
            .sentence
    };

    assert_eq!(
        [3, 4].map(|spines| after(spines).contains("changes rail inside the servers")),
        [false, true]
    );
}

#[test]
fn a_failure_of_another_options_group_is_left_out_by_name() {
    let mut project = example();
    let storage_spines = project.design().groups.last().unwrap().id;
    let failures = vec![
        Failure::of_device(storage_spines, 0),
        Failure::of_rack("R01-01"),
    ];
    let scenario = Scenario {
        failures,
        ..project.scenario()
    };
    project.options.push(
        closplan_core::wizard::DesignAlternative::ConvergedStorage
            .build_design(&project)
            .unwrap(),
    );

    assert_eq!(
        project.scenario_for_shown_option(&scenario),
        (scenario.clone(), Vec::new())
    );

    project.shown = 1;
    let (runnable, notes) = project.scenario_for_shown_option(&scenario);
    assert_eq!(runnable.failures, scenario.failures[1..]);
    assert_eq!(notes.len(), 1, "{notes:?}");

    for name in [
        "Failure 1",
        "Storage spine",
        "Option A",
        "Converged storage",
    ] {
        assert!(notes[0].contains(name), "{notes:?}");
    }

    let (_, notes) = project
        .with_only_shown_option()
        .scenario_for_shown_option(&scenario);
    assert_eq!(notes.len(), 1, "{notes:?}");

    for words in ["Failure 1", "no longer"] {
        assert!(notes[0].contains(words), "{notes:?}");
    }
}

#[test]
fn a_switch_that_is_down_is_not_drawn_to_fail_again() {
    let project = two_leaves();
    let scenario = scenario(json!({"traffic": across(), "failures": [{"tier": "spine"}]}));
    let drawn = sample_failures(&project, &analyse(&project), &scenario, &mut |_, _| {}).unwrap();
    // Two leaves, and three of the four spines.
    assert_eq!(drawn.population, 5);
}

#[test]
fn a_part_counts_once_however_often_it_is_named() {
    let project = two_leaves();
    let spines = project.design().groups.last().unwrap().id;
    let twice = json!([{"tier": "spine", "capacity": 0.5}, {"group": spines}, {"group": spines}]);
    let result = with_failures(&project, twice);

    assert_eq!(result.failures.len(), 1);
    assert_eq!(
        (&result.failures[0].title[..], result.failures[0].is_down),
        ("compute-spine-001", true)
    );

    // The plane holds the failed spine, but each is listed, so that each can be repaired.
    let result = with_failures(&project, json!([{"tier": "spine"}, {"tier": "plane"}]));
    assert_eq!(
        result
            .failures
            .iter()
            .map(|failure| failure.title.as_str())
            .collect::<Vec<_>>(),
        ["compute-spine-001", "Plane A (Compute fabric)"]
    );

    let link_and_cable =
        json!([{"tier": "leaf", "link": 0}, {"tier": "leaf", "link": 0, "cable": true}]);
    assert_eq!(with_failures(&project, link_and_cable).failures.len(), 1);
}
