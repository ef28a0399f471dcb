//! Each finding is raised by a design that deserves it, and cleared by its fix.

use closplan_core::catalog::Role::{Compute, Management, Storage, StorageBackend};
use closplan_core::design::finding::{FindingCode, Severity};
use closplan_core::design::{Bundle, DeviceCount, Edit};
use closplan_core::wizard::add_group;
use serde_json::{Value, json};

use crate::support::{Planned, assert_names, compute, example, plan};

fn nodes(model: &str, count: u32, fabric: Value) -> Planned {
    plan(json!({"storage": [{"model": model, "count": count}], "fabrics": [fabric]}))
}

#[test]
fn ports_exhausted_by_pinned_ports() {
    // 8 rails on a leaf need 8 ports for a single server.
    let planned = compute(
        "dgx-h100",
        4,
        json!({"leaf": "qm9700", "rails_per_leaf": 8, "leaf_host_ports": 4}),
    );
    assert_eq!(
        planned.fixed(FindingCode::PortsExhausted).links(Compute)[0],
        32
    );
}

#[test]
fn pinned_ports_that_add_up_to_more_than_the_switch_has() {
    let planned = compute(
        "dgx-h100",
        48,
        json!({"leaf": "qm9700", "leaf_host_ports": 48, "leaf_uplinks": 32}),
    );
    assert_names(
        &planned.finding(FindingCode::PortsExhausted).message,
        &["48", "32"],
    );
    assert_eq!(
        planned.fixed(FindingCode::PortsExhausted).switches(Compute),
        [16, 8, 0]
    );
}

#[test]
fn growth_past_two_tiers_is_fixed_by_a_third() {
    // 64 leaves are all that a 64-port spine reaches.
    let planned = compute("dgx-b200", 256, json!({"leaf": "qm9700"})).pin("GPU servers", 512);
    assert_eq!(
        planned.fixed(FindingCode::NeedsThirdTier).switches(Compute),
        [128, 128, 64]
    );
}

#[test]
fn a_core_that_cannot_reach_every_pod_gives_way_to_a_larger_one() {
    // 32-port switches make pods of 256 hosts, and a 32-port core joins 32 of them.
    let planned = compute(
        "generic-gpu-1x400g",
        33 * 256,
        json!({"leaf": "sn4700", "spine": "sn4700"}),
    );
    assert_eq!(
        planned
            .summary
            .findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count(),
        1
    );
    assert_eq!(
        planned
            .fixed(FindingCode::PortsExhausted)
            .group("Compute core")
            .model,
        "sn5600"
    );
}

#[test]
fn a_second_stripe_with_no_spines_is_unreachable() {
    let planned = compute("dgx-h100", 64, json!({"leaf": "qm9700", "spine": null}));
    assert_eq!(
        planned.finding(FindingCode::RailOnly).severity,
        Severity::Note
    );
    assert_eq!(
        planned.fixed(FindingCode::RailOnly).switches(Compute),
        [16, 8, 0]
    );
    assert_eq!(
        planned
            .pin("GPU servers", 65)
            .fixed(FindingCode::UnreachableHosts)
            .switches(Compute),
        [24, 16, 0]
    );
}

#[test]
fn leaves_that_share_no_spine_are_unreachable() {
    // With 2 uplinks over 4 spines, the first leaf takes spines 1 and 2, and the next 3 and 4.
    let planned = compute(
        "dgx-h100",
        8,
        json!({"leaf": "qm9700", "leaf_uplinks": 2, "spines": 4}),
    );
    assert_names(
        &planned.finding(FindingCode::UnreachableHosts).message,
        &["compute-rail-leaf-001", "compute-rail-leaf-002"],
    );
    planned.fixed(FindingCode::UnreachableHosts);
}

#[test]
fn uneven_striping_names_the_worst_pair() {
    // 4 uplinks over 3 spines: 2 + 1 + 1 against 1 + 2 + 1 have 3 of 4 links in common.
    let planned = compute(
        "dgx-h100",
        4,
        json!({"leaf": "qm9700", "leaf_uplinks": 4, "spines": 3}),
    );
    let message = &planned.finding(FindingCode::UnevenUplinks).message;
    assert_names(
        message,
        &[
            "compute-rail-leaf-001",
            "compute-rail-leaf-002",
            "1.2 Tb/s",
            "1.6 Tb/s",
        ],
    );
    planned.fixed(FindingCode::UnevenUplinks);
}

#[test]
fn speed_mismatch() {
    compute("dgx-h100", 8, json!({"leaf": "qm9700", "uplink_gbps": 800}))
        .fixed(FindingCode::SpeedMismatch);
    compute("dgx-h100", 8, json!({"leaf": "sn2201", "spine": null}))
        .fixed(FindingCode::SpeedMismatch);
    compute("dgx-h100", 8, json!({"leaf": "qm9700", "planes": 3}))
        .fixed(FindingCode::SpeedMismatch);
    compute("dgx-h100", 8, json!({"leaf": "qm9700", "homing": 3}))
        .fixed(FindingCode::SpeedMismatch);
}

#[test]
fn technology_mismatch() {
    compute("dgx-h100", 8, json!({"leaf": "qm9700", "spine": "sn5600"}))
        .fixed(FindingCode::TechnologyMismatch);
    compute(
        "dgx-h100",
        8,
        json!({"leaf": "qm9700", "technology": "ethernet"}),
    )
    .fixed(FindingCode::TechnologyMismatch);
    compute("dgx-h100", 8, json!({"leaf": "qm9700", "overlay": {}}))
        .fixed(FindingCode::TechnologyMismatch);
    let refitted = compute("mi300x-server", 8, json!({"leaf": "qm9700"}))
        .fixed(FindingCode::TechnologyMismatch);
    assert_eq!(refitted.quantity("connectx-7-osfp"), 64);
}

#[test]
fn ratio_missed() {
    // 48 of 64 ports down leave 16 up.
    let planned = compute(
        "dgx-h100",
        48,
        json!({"leaf": "qm9700", "leaf_host_ports": 48}),
    );
    assert_names(
        &planned.finding(FindingCode::RatioMissed).message,
        &["3:1", "1:1"],
    );
    assert_eq!(
        planned.fixed(FindingCode::RatioMissed).switches(Compute),
        [16, 8, 0]
    );
}

#[test]
fn single_points_of_failure() {
    let one_spine = compute(
        "dgx-h100",
        16,
        json!({"leaf": "sn5600", "pack_rails": true}),
    );
    assert_eq!(
        one_spine
            .fixed(FindingCode::SinglePointOfFailure)
            .switches(Compute),
        [2, 2, 0]
    );
    let one_leaf = nodes(
        "wekapod-nitro",
        8,
        json!({"role": "storage", "leaf": "sn5600", "spine": null, "homing": 1}),
    );
    assert_eq!(
        one_leaf
            .fixed(FindingCode::SinglePointOfFailure)
            .switches(Storage),
        [2, 0, 0]
    );

    // The 16 spine uplinks of a k = 4 fat tree fit one large core switch.
    let one_core = compute(
        "generic-gpu-1x400g",
        16,
        json!({"leaf": "generic-4x400g", "core": "generic-64x400g"}),
    );
    assert_eq!(
        one_core
            .fixed(FindingCode::SinglePointOfFailure)
            .switches(Compute),
        [8, 8, 2]
    );
}

#[test]
fn fewer_spines_than_the_vendor_advises() {
    let planned = compute(
        "dgx-h100",
        32,
        json!({"leaf": "qfx5240-64od", "pack_rails": true}),
    );
    assert_names(
        &planned.finding(FindingCode::FewSpines).message,
        &["2 spines", "Juniper", "4"],
    );
    assert_eq!(
        planned.fixed(FindingCode::FewSpines).switches(Compute),
        [4, 4, 0]
    );
}

#[test]
fn backend_traffic_on_the_storage_fabric() {
    let fabric = json!({"role": "storage", "also": ["storage-backend"], "leaf": "cx532p-n"});
    let separated = |count| {
        nodes("ceph-nvme-node", count, fabric.clone()).fixed(FindingCode::BackendSharesStorage)
    };
    assert_eq!(separated(8).switches(StorageBackend), [2, 0, 0]);

    // 48 nodes outgrow one pair: 16 to a pair make 6 leaves, and 96 uplinks ÷ 32 are 3 spines,
    // raised to 4.
    assert_eq!(separated(48).switches(StorageBackend), [6, 4, 0]);
}

#[test]
fn routing_that_the_switch_or_the_nic_lacks() {
    for (server, leaf, cause) in [
        ("dgx-h100", "sn4700", "does not offer it"),
        ("mi300x-server", "sn5600", "out-of-order"),
    ] {
        let planned = compute(server, 8, json!({"leaf": leaf, "routing": "adaptive"}));
        assert!(
            planned
                .finding(FindingCode::RoutingUnsupported)
                .message
                .contains(cause)
        );
        planned.fixed(FindingCode::RoutingUnsupported);
    }
}

#[test]
fn counts_that_cannot_be_ordered() {
    assert_eq!(
        example()
            .pin("Storage", 5)
            .fixed(FindingCode::BelowMinimumNodes)
            .built("Storage")
            .count,
        8
    );
    let trays = compute("gb200-nvl72-tray", 20, json!({"leaf": "qm9700"}));
    assert_eq!(
        trays
            .fixed(FindingCode::PartialRack)
            .built("GPU servers")
            .count,
        36
    );
}

#[test]
fn idle_switches_and_slow_ports() {
    assert_eq!(
        example()
            .pin("Rail leaf", 9)
            .fixed(FindingCode::UnusedSwitches)
            .switches(Compute),
        [8, 4, 0]
    );
    compute("hgx-h100", 8, json!({"leaf": "qm9700", "host_gbps": 200}))
        .fixed(FindingCode::SlowPorts);
    let planned = example();
    assert!(
        planned
            .edit(add_group(&planned.project, "sn5600").1)
            .has(FindingCode::UnwiredSwitch)
    );
}

#[test]
fn a_bundle_from_ports_that_do_not_exist() {
    let planned = example();
    let nodes = planned.group("Storage").id;
    let leaves = planned.group("Rail leaf").id;
    let bundle = Bundle::new(
        planned.project.design().next_bundle_id(),
        nodes,
        leaves,
        Some(Compute),
    );
    planned
        .edit(Edit::PutBundle(bundle))
        .fixed(FindingCode::NoSuchPorts);
}

#[test]
fn a_switch_that_management_misses() {
    let planned =
        plan(json!({"servers": [{"model": "dgx-h100", "count": 8}], "side_networks": "split"}));
    let missed = planned.edit(Edit::RemoveBundle(
        planned.bundle("Rail leaf", "Management leaf").id,
    ));
    assert_eq!(
        missed.fixed(FindingCode::UnwiredPorts).links(Management),
        planned.links(Management)
    );
}

#[test]
fn tenants_that_claim_too_many_servers() {
    let overlay = json!({"tenants": [{"name": "A", "servers": 6}, {"name": "B", "servers": 6}]});
    let planned = compute("dgx-h100", 8, json!({"leaf": "sn5600", "overlay": overlay}));
    assert_names(
        &planned.finding(FindingCode::Tenants).message,
        &["12 servers", "8"],
    );
}

#[test]
fn the_manual_has_a_row_for_every_code() {
    // Serde lists every name when it meets one that it does not know.
    let known = serde_json::from_value::<FindingCode>(json!(""))
        .unwrap_err()
        .to_string();
    let codes: Vec<&str> = known.split('`').skip(3).step_by(2).collect();

    assert!(codes.len() >= 40, "only {} codes: {known}", codes.len());
    for code in codes {
        assert!(
            include_str!("../../../docs/reference/findings.md").contains(&format!("| `{code}` |")),
            "{code}"
        );
    }
}

#[test]
fn a_fabric_too_large_to_wire() {
    // 8 leaves of 2,049 cages for each of 1,000 servers.
    assert!(
        compute(
            "dgx-h100",
            1000,
            json!({"leaf": "generic-2048x400g", "hosts_per_leaf": 1})
        )
        .has(FindingCode::TooLarge)
    );
}

#[test]
fn a_fix_is_found_from_the_inputs_that_a_worker_gets() {
    let example = example();
    let mut leaves = example.group("Server leaf").clone();
    leaves.count = DeviceCount::Pinned(2);

    let pinned = example.edit(Edit::PutGroup(leaves));
    let in_worker = Planned::of(pinned.project.wiring_inputs());
    let fix = in_worker.summary.findings[0].fix.clone().unwrap();
    assert_eq!(fix.label, "Size automatically");
    pinned.edit(fix.edit).assert_no_errors();
}
