//! Traffic that does not meet must not be charged, or described, as if it did.

use super::*;

fn sentence(outcome: &TrafficResult) -> &str {
    &outcome.bottleneck.as_ref().unwrap().sentence
}

#[test]
fn end_to_end_control_spares_one_ports_queue_pairs_and_separate_classes() {
    for control in ["dcqcn", "telemetry"] {
        let run = |traffic: Value| {
            attempt(
                &two_leaves(),
                json!({"traffic": traffic, "flow_control": control}),
            )
            .unwrap()
            .traffic
        };

        assert_seconds(
            run(json!([with(flows(&[(0, 1)]), "queue_pairs", json!(8))]))[0].worst_seconds,
            ALONE,
        );

        let classes = run(json!([
            with(flows(&[(0, 2)]), "weight", json!(3)),
            with(flows(&[(1, 2)]), "weight", json!(1))
        ]));

        assert_seconds(classes[0].worst_seconds, ALONE / 0.75);
    }
}

#[test]
fn flows_that_run_in_turn_share_no_link() {
    let later = with(
        with(json!({"kind": "all-reduce"}), "after", json!(true)),
        "start_seconds",
        json!(10),
    );
    let outcome = attempt(
        &two_leaves(),
        json!({
            "traffic": [{"kind": "all-reduce"}, later],
            "routing": "spray"
        }),
    )
    .unwrap();

    assert!(
        !sentence(&outcome.traffic[1]).contains("share"),
        "{}",
        sentence(&outcome.traffic[1])
    );
}

#[test]
fn the_bottleneck_names_loss_and_the_direction_of_its_link() {
    let scenario = json!({
        "traffic": [flows(&[(0, 2), (1, 2)])],
        "loss_rate": 0.2,
        "recovery": "selective-repeat"
    });
    let outcome = attempt(&two_leaves(), scenario).unwrap().traffic.remove(0);
    let sentence = sentence(&outcome);

    assert!(
        sentence.contains("from Compute leaf to GPU servers") && sentence.contains("1.25 times"),
        "{sentence}"
    );
}

#[test]
fn adaptive_routing_steers_round_a_lost_core_switch() {
    let project = compute(
        "generic-gpu-1x400g",
        128,
        "generic-8x400g",
        json!({"attach": "block"}),
    );

    // Each port sends to the next pod.
    let pairs: Vec<(u32, u32)> = (0..128).map(|port| (port, (port + 16) % 128)).collect();
    let time = |routing: &str| {
        let scenario = json!({
            "traffic": [flows(&pairs)],
            "routing": routing,
            "failures": [{"tier": "core", "index": 0}]
        });
        attempt(&project, scenario).unwrap().traffic[0].worst_seconds
    };

    // 15 of 16 cores are left. Blind spraying still sends a quarter to the spine with three of its
    // four.
    assert_seconds(time("adaptive"), ALONE * 16.0 / 15.0);
    assert_seconds(time("spray"), ALONE * 4.0 / 3.0);
}

#[test]
fn a_failed_storage_node_needs_no_role() {
    let scenario =
        json!({"traffic": [{"kind": "checkpoint"}], "failures": [{"tier": "storage", "index": 0}]});
    assert_seconds(
        attempt(&example(), scenario).unwrap().traffic[0].worst_seconds,
        5.67e12 / (7.0 * 32e9),
    );
}
