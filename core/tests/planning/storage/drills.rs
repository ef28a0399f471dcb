//! What the acceptance plan predicts at half scale, and after each failure.

use closplan_core::storage_report::FailureDrill;
use serde_json::{Value, json};

use super::paths::example;
use super::{acceptance, cluster, pooled, sized};
use crate::support::{Planned, assert_names, plan};

/// The first drill whose action mentions a part.
#[track_caller]
fn drill(planned: &Planned, action: &str) -> FailureDrill {
    let drills = acceptance(planned).drills;
    drills
        .into_iter()
        .find(|drill| drill.action.contains(action))
        .expect(action)
}

/// The read and write rates that a drill predicts, which its text must also give.
#[track_caller]
pub(super) fn rates(drill: &FailureDrill) -> [String; 2] {
    let [read, write] = drill.rates.unwrap().map(|rate| rate.to_string());
    assert_names(&drill.expected, &[&read, &write]);
    [read, write]
}

#[test]
fn a_lost_cable_or_leaf_halves_a_backend_on_the_same_ports() {
    // 8 links of 49.0 GB/s are left, and carry 2.2 bytes for each one written.
    let planned = sized("wekapod-nitro", json!({}));
    for action in ["cable", "storage leaf"] {
        assert_eq!(
            rates(&drill(&planned, action)),
            ["392 GB/s", "178 GB/s"],
            "{action}"
        );
    }
}

#[test]
fn a_backend_of_its_own_has_drills_of_its_own() {
    let fabrics = json!([
        {"role": "storage", "leaf": "generic-64x400g", "routing": "spray"},
        {"role": "storage-backend", "leaf": "generic-32x100g", "oversubscription": 8, "routing": "spray"}
    ]);
    let storage = json!([{"model": "ceph-nvme-node", "count": 64}]);
    let planned = cluster(64, storage, json!({}), json!({"fabrics": fabrics}));

    // The 16 nodes of the first pair of leaves are left with one leaf's 2 × 100G of uplinks, at 99%
    // payload. They take a quarter of the writes, and 48 of their 63 peers are elsewhere: 24.75 ÷
    // (2 copies × 0.25 × 48 ÷ 63).
    let [_, write] = rates(&drill(&planned, "backend leaf"));
    assert_eq!(write, "65 GB/s");
}

#[test]
fn servers_that_pool_their_drives_lose_their_own_links() {
    // 4 × 98.0 GB/s carry the three quarters that are not local: 523 GB/s.
    assert_eq!(
        rates(&drill(&pooled(Value::Null), "cable")),
        ["261 GB/s", "261 GB/s"]
    );

    // A server that is off takes its GPUs with it, whatever protects its data.
    let mirrored = pooled(json!({"scheme": "replicas", "data": 1, "parity": 1}));
    let power_off = drill(&mirrored, "Power off");
    assert_eq!(power_off.rates, None);
    assert_names(&power_off.expected, &["8 GPUs"]);
}

#[test]
fn losing_a_dbox_takes_storage_offline_and_losing_a_cbox_does_not() {
    let storage = json!([{"model": "vast-cbox", "count": 4}, {"model": "vast-dbox", "count": 4}]);
    let planned =
        plan(json!({"servers": [{"model": "dgx-h100", "count": 16}], "storage": storage}));

    let mut drills = acceptance(&planned).drills;
    drills.retain(|drill| drill.action.starts_with("Power off"));

    // Three CBoxes are left, which read 40 GB/s and write 8 each.
    assert_eq!(rates(&drills[0]), ["120 GB/s", "24 GB/s"]);
    assert_names(&drills[1].expected, &["offline"]);
    assert_eq!(drills[1].rates, None);
}

#[test]
fn half_of_the_servers_have_only_their_own_leaves_uplinks() {
    // 64 servers fill two pairs of leaves, whose uplinks carry 32 × 49.0 GB/s in all.
    let fabrics = json!([
        {"role": "storage", "leaf": "generic-64x400g", "routing": "spray", "oversubscription": 4, "hosts_per_leaf": 32}
    ]);
    let storage = json!([{"model": "wekapod-nitro", "count": 64}]);
    let gates = acceptance(&cluster(
        64,
        storage,
        json!({}),
        json!({"fabrics": fabrics}),
    ))
    .gates;

    let reads: Vec<String> = gates
        .iter()
        .map(|gate| gate.checks[1].predicted.to_string())
        .collect();
    assert_eq!(reads, ["784 GB/s", "1.57 TB/s"]);
}

#[test]
fn a_drives_rebuild_is_not_said_to_leave_the_rates_alone() {
    let planned = plan(
        json!({"servers": [{"model": "dgx-h100", "count": 16}], "storage": [{"model": "vast-cbox"}]}),
    );
    let expected = drill(&planned, "Pull a drive").expected;
    assert!(
        expected.ends_with("rates are up to 25% lower.")
            && !expected.contains("Rates are unchanged"),
        "{expected}"
    );
}

#[test]
fn half_of_the_servers_halve_the_load_on_shared_links_but_not_on_their_own() {
    let tails = |rate: f64| {
        let planned = example(
            json!("auto"),
            json!({"read_bytes_per_second_per_gpu": rate}),
            json!({}),
        );
        let gates = acceptance(&planned).gates;
        gates
            .iter()
            .map(|gate| gate.checks.last().unwrap().predicted.to_string())
            .collect::<Vec<_>>()
    };

    // The uplinks are 131% busy, and 65% at half scale, where 29 nodes are 49.7% busy:
    // 149 + 118.5 × ln 49.7 ÷ 0.503 + 2 = 1,072 µs.
    assert_eq!(tails(4e9), ["1.07 ms", "Saturated"]);

    // Each server asks for 56 GB/s of its 49, however few are at work.
    assert_eq!(tails(7e9), ["Saturated", "Saturated"]);
}

#[test]
fn a_latency_tail_is_held_only_to_the_workloads_own_target() {
    let planned = example(json!("auto"), json!({"p99_seconds": 0.002}), json!({}));
    let gate = acceptance(&planned).gates.remove(1);

    let tails = gate.checks.iter().filter(|check| check.job == "probe");
    assert_eq!(
        Vec::from_iter(tails.map(|check| check.passes.to_string())),
        ["Any (no target)", "2 ms or less"]
    );
}
