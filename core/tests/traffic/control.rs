//! Pauses, classes, rate limits and start times, against hand arithmetic.

use super::packet_level::reference;
use super::*;

/// Returns the seconds that each flow takes, for each traffic pattern.
fn times(project: &Project, scenario: Value) -> Vec<Vec<f64>> {
    let flow_seconds = |traffic: &TrafficResult| {
        traffic
            .flow_seconds
            .iter()
            .map(|time| time.unwrap().0)
            .collect()
    };
    attempt(project, scenario)
        .unwrap()
        .traffic
        .iter()
        .map(flow_seconds)
        .collect()
}

/// Asserts that each time is within 1% of the expected multiple of `unit`.
#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64], unit: f64) {
    let is_near = actual.len() == expected.len()
        && actual
            .iter()
            .zip(expected)
            .all(|(actual, expected)| (actual / unit / expected - 1.0).abs() < 0.01);

    assert!(
        is_near,
        "{:?} is not {expected:?}",
        actual.iter().map(|time| time / unit).collect::<Vec<_>>()
    );
}

#[test]
fn pauses_share_a_port_between_its_inputs_and_not_its_flows() {
    // The local flow has half of the port. The three that share an uplink have the rest, and then
    // all.
    let parking = flows(&[(16, 0), (17, 0), (18, 0), (1, 0)]);
    let paused = times(
        &reference(128, 8, 1),
        json!({"traffic": [parking], "flow_control": "pfc"}),
    );

    assert_near(&paused[0], &[4.0, 4.0, 4.0, 2.0], 4.0 * ALONE);
}

#[test]
fn a_victim_is_told_where_its_pauses_come_from() {
    let project = reference(128, 8, 1);
    let victim = |control: &str| {
        let scenario = json!({
            "traffic": [flows(&[(31, 15)]), flows(&[(1, 0), (2, 0), (3, 0), (16, 0)])],
            "flow_control": control
        });
        attempt(&project, scenario).unwrap().traffic.remove(0)
    };

    // It shares only an uplink with a flow that gets a quarter of its port. A pause holds it to the
    // same.
    assert_seconds(victim("ideal").worst_seconds, 4.0 / 3.0 * 4.0 * ALONE);

    let paused = victim("pfc");
    assert_near(&[paused.worst_seconds.unwrap().0], &[4.0], 4.0 * ALONE);

    let sentence = paused.bottleneck.unwrap().sentence;
    for name in ["compute-leaf-001 to gpu-servers-001", "PFC"] {
        assert!(sentence.contains(name), "{sentence}");
    }
}

#[test]
fn a_pause_stops_all_the_flows_of_a_host_unless_they_are_in_another_class() {
    let idle = flows(&[(1, 5)]);
    let busy = flows(&[(1, 0), (2, 0), (3, 0), (4, 0)]);
    let time = |idle: Value| {
        times(
            &reference(128, 8, 1),
            json!({"traffic": [idle, busy], "flow_control": "pfc"}),
        )
        .remove(0)
    };

    assert_near(&time(idle.clone()), &[4.0], 4.0 * ALONE);
    assert_near(
        &time(with(idle, "weight", json!(1))),
        &[4.0 / 3.0],
        4.0 * ALONE,
    );
}

#[test]
fn a_pause_stops_a_hosts_flows_in_whatever_order_they_are_listed() {
    let idle = flows(&[(1, 5)]);
    let busy = flows(&[(1, 0), (2, 0), (3, 0), (4, 0)]);
    let seconds = times(
        &reference(128, 8, 1),
        json!({"traffic": [busy, idle], "flow_control": "pfc"}),
    );

    assert_near(&seconds.concat(), &[4.0; 5], 4.0 * ALONE);
}

#[test]
fn a_storage_node_holds_its_writers_back_with_no_pause() {
    let outcome = attempt(
        &example(),
        json!({"traffic": [{"kind": "checkpoint"}], "flow_control": "pfc"}),
    )
    .unwrap();

    assert_seconds(outcome.traffic[0].worst_seconds, CHECKPOINT / 256e9);
    assert_eq!(
        outcome.traffic[0].bottleneck.as_ref().unwrap().kind,
        BottleneckKind::StorageNodes
    );
}

#[test]
fn an_iteration_that_does_not_converge_says_so_and_overloads_no_link() {
    let project = compute(
        "generic-gpu-1x400g",
        128,
        "generic-8x400g",
        json!({"attach": "block"}),
    );
    let traffic =
        json!([{"kind": "permutation"}, {"kind": "permutation"}, {"kind": "permutation"}]);
    let outcome = attempt(
        &project,
        json!({"traffic": traffic, "flow_control": "pfc", "seeds": 1}),
    )
    .unwrap();

    assert!(
        outcome.notes[0].contains("did not converge"),
        "{:?}",
        outcome.notes
    );

    for traffic in outcome.traffic {
        assert!(traffic.worst_seconds.unwrap() >= traffic.loads[0].seconds);
        assert!((area(&traffic) / 128e9 - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_class_gets_its_weights_share_however_many_flows_it_has() {
    let one_flow = with(flows(&[(1, 0)]), "weight", json!(3));
    let three_flows = flows(&[(2, 0), (3, 0), (4, 0)]);
    for control in ["ideal", "pfc"] {
        let seconds = times(
            &two_leaves(),
            json!({"traffic": [one_flow, three_flows], "flow_control": control}),
        );

        assert_near(&seconds[0], &[4.0 / 3.0], ALONE);
        assert_near(&seconds[1], &[4.0; 3], ALONE);
    }

    // What a class cannot use goes to the other.
    let slow = with(one_flow, "bytes_per_second", json!(LINK / 4.0));
    assert_near(
        &times(&two_leaves(), json!({"traffic": [slow, flows(&[(2, 0)])]})).concat(),
        &[4.0, 4.0 / 3.0],
        ALONE,
    );
}

#[test]
fn a_tenants_limit_holds_all_its_servers_together() {
    let mut project = two_leaves();
    let tenants = vec![Tenant {
        name: "Red".to_owned(),
        servers: 4,
        bytes_per_second: Some(ByteRate(LINK)),
    }];
    project.options[0].fabrics[0].overlay = Some(EvpnOverlay { tenants });
    let seconds = times(
        &project,
        json!({"traffic": [flows(&[(0, 1), (2, 3), (4, 5), (6, 7)])]}),
    );

    assert_near(&seconds[0], &[2.0, 2.0, 1.0, 1.0], ALONE);
}

#[test]
fn entries_start_at_their_time_or_after_the_one_before() {
    let late = with(flows(&[(2, 0)]), "start_seconds", json!(ALONE / 2.0));
    let last = with(flows(&[(3, 0)]), "after", json!(true));
    let outcome = attempt(
        &two_leaves(),
        json!({"traffic": [flows(&[(1, 0)]), late, last]}),
    )
    .unwrap();
    let ends: Vec<f64> = outcome
        .traffic
        .iter()
        .map(|traffic| traffic.span.unwrap().1.0)
        .collect();

    assert_near(&ends, &[1.5, 2.0, 3.0], ALONE);
    assert_seconds(outcome.traffic[2].worst_seconds, ALONE);
}

#[test]
fn end_to_end_control_touches_only_flows_that_share_a_link() {
    let traffic = json!([flows(&[(1, 0), (2, 0), (3, 0), (4, 5)])]);
    let sorted = |scenario: Value| {
        let mut seconds = times(&two_leaves(), with(scenario, "seeds", json!(1))).remove(0);
        seconds.sort_by(f64::total_cmp);
        seconds
    };

    assert_near(
        &sorted(json!({"traffic": traffic, "flow_control": "dcqcn", "unfairness": 0.1})),
        &[1.0, 2.7, 3.0, 3.3],
        ALONE,
    );
    assert_near(
        &sorted(json!({"traffic": traffic, "flow_control": "telemetry", "utilisation": 0.75})),
        &[1.0, 4.0, 4.0, 4.0],
        ALONE,
    );
}
