//! One hand-derived design for each kind of network.

use closplan_core::base::units::{Gbps, Ratio};
use closplan_core::catalog::Role::{Compute, Frontend, Management, Storage, StorageBackend};
use closplan_core::design::finding::FindingCode;
use closplan_core::design::{Edit, Group};
use closplan_core::wizard::{add_group, offers_for_new_group};
use serde_json::json;

use crate::support::{compute, plan};

#[test]
fn one_switch_gives_every_port_to_hosts() {
    let planned = compute(
        "dgx-h100",
        8,
        json!({"leaf": "qm9700", "spine": null, "attach": "block"}),
    );
    planned.assert_no_errors();
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([1, 0, 0], [64, 0, 0])
    );
    assert_eq!(
        (planned.ratio(Compute), planned.fabric(Compute).free_cages),
        (None, 0)
    );
}

#[test]
fn a_pair_takes_one_port_of_every_host_each() {
    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 4}], "storage": [{"model": "wekapod-nitro", "count": 8}],
        "fabrics": [{"role": "storage", "leaf": "sn5600", "spine": null}]
    }));
    planned.assert_no_errors();
    assert_eq!(
        (planned.switches(Storage), planned.links(Storage)),
        ([2, 0, 0], [24, 0, 0])
    );
    for node in 0..8 {
        assert_eq!(
            [0, 1].map(|cage| planned.far_end("Storage", (node, cage, 0)).0),
            [0, 1]
        );
    }
}

#[test]
fn chassis_spines_get_the_line_cards_that_they_use() {
    // 6 stripes × 8 × 16 uplinks are 768 links: 3 chassis, raised to 4, with 192 ÷ 36 → 6 cards
    // each.
    let planned = compute(
        "dgx-h100",
        96,
        json!({"leaf": "qfx5220-32cd", "spine": "ptx10008"}),
    );
    assert_eq!(planned.switches(Compute), [48, 4, 0]);
    assert_eq!(planned.quantity("ptx10k-lc1201-36cd"), 24);
}

#[test]
fn a_top_of_rack_switch_holds_whole_servers() {
    // 2 servers a rack are 16 links down and up; 8 × 16 ÷ 64 are 2 spines.
    let planned = compute(
        "dgx-h100",
        16,
        json!({"leaf": "qm9700", "attach": "block", "hosts_per_leaf": 2}),
    );
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([8, 2, 0], [128, 128, 0])
    );
    let mut hosts = planned
        .map
        .links
        .iter()
        .filter(|link| link.lower.group == 0);
    assert!(hosts.all(|link| link.upper.device == link.lower.device / 2));
}

#[test]
fn rails_share_a_leaf_only_when_asked() {
    // 16 servers × 4 rails fill 64 ports.
    let packed = compute(
        "dgx-h100",
        16,
        json!({"leaf": "sn5600", "pack_rails": true}),
    );
    assert_eq!(packed.switches(Compute), [2, 1, 0]);
    assert_eq!(
        [0, 1, 2, 3].map(|cage| packed.far_end("GPU servers", (9, cage, 1)).0),
        [0, 0, 1, 1]
    );
    assert_eq!(
        compute("dgx-h100", 16, json!({"leaf": "sn5600"})).switches(Compute),
        [8, 4, 0]
    );
}

#[test]
fn dual_homed_rails_split_each_nic_over_two_leaves() {
    // 16 leaves have 128 × 200G down and 32 × 800G up; 512 ÷ 64 are 8 spines.
    let planned = compute("hgx-h100", 128, json!({"leaf": "sn5600", "homing": 2}));
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([16, 8, 0], [2048, 512, 0])
    );
    assert_eq!(
        [0, 1].map(|part| planned.far_end("GPU servers", (0, 3, part)).0),
        [6, 7]
    );
}

#[test]
fn an_nvl72_rack_stays_in_one_stripe() {
    // 32 ports hold one rack's 18 trays and not two. 8 × 4 leaves × 18 uplinks ÷ 64 are 9 spines.
    let planned = compute("gb200-nvl72", 8, json!({"leaf": "qm9700"}));
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([32, 9, 0], [576, 576, 0])
    );
    assert_eq!(
        [17, 18].map(|tray| planned.far_end("GPU servers", (tray, 0, 0)).0),
        [0, 4]
    );
}

#[test]
fn spines_divide_an_uplink_count_that_is_no_power_of_two() {
    // A Q3400 has 72 uplinks. 32 leaves need 16 spines and 64 need 32, which rise to 18 and 36.
    for (units, spines) in [(1, 4), (2, 8), (4, 18), (8, 36), (16, 72), (18, 72)] {
        let planned = compute("dgx-b300", 72 * units, json!({"leaf": "q3400-ra"}));
        assert_eq!(planned.switches(Compute), [8 * units, spines, 0]);
        assert_eq!(planned.links(Compute), [576 * units, 576 * units, 0]);
    }
}

#[test]
fn slower_uplinks_save_a_tier() {
    // 128 leaves are too many for 64 ports of 800G, and fit 128 of 400G.
    let planned = compute("dgx-h100", 1024, json!({"leaf": "sn5600"}));
    assert_eq!(planned.switches(Compute), [128, 64, 0]);
    assert_eq!(
        planned
            .wired("Rail leaf", "Compute spine")
            .links
            .to_string(),
        "8,192 × 400G"
    );
}

#[test]
fn each_of_three_tiers_has_its_own_ratio() {
    // 128 leaves make 4 pods of 32 spines. At 4:1 a spine sends up 8, and 1,024 ÷ 64 are 16 core
    // switches.
    let planned = compute(
        "dgx-h100",
        512,
        json!({"leaf": "qm9700", "spine_oversubscription": 4}),
    );
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([128, 128, 16], [4096, 4096, 1024])
    );
    let fabric = planned.fabric(Compute);
    assert_eq!(
        (fabric.oversubscription, fabric.spine_oversubscription),
        (Some(Ratio(1.0)), Some(Ratio(4.0)))
    );
    assert_eq!(
        (fabric.per_gpu[0].across, fabric.bisection),
        (Gbps(100), Gbps(512 * 400))
    );
}

#[test]
fn more_hosts_is_the_other_way_to_oversubscribe() {
    // 36 ports at 3:1 are 27 down and 9 up, although the chip has no logical port to spare.
    let fabric = json!({"leaf": "sb7700", "oversubscription": 3, "oversubscribe": "more-hosts"});
    let planned = compute("generic-gpu-1x100g", 108, fabric);
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([4, 1, 0], [108, 36, 0])
    );
}

#[test]
fn gaudi_plies_get_spines_of_their_own() {
    // In each ply 32 servers × 2 cages fill 4 leaves, whose 64 uplinks fill 2 spines.
    let planned = compute("hls-gaudi2", 32, json!({"leaf": "cx732q-n"}));
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([12, 6, 0], [768, 192, 0])
    );
}

#[test]
fn a_pinned_leaf_count_that_sizing_would_choose_fits() {
    // 5 servers × 8 links fill two leaves of 20 only if one server is on both.
    let planned = compute(
        "generic-gpu-8x400g",
        5,
        json!({"leaf": "generic-40x400g", "attach": "block", "leaves": 2}),
    );
    planned.assert_no_errors();
    assert_eq!(planned.links(Compute)[0], 40);
}

#[test]
fn unlike_leaves_take_fewer_hosts_so_that_both_stripe_evenly() {
    // Server leaves would send up 20 and storage leaves 16, which share no divisor above 4. The 8 ×
    // 20 + 2 × 16 links need 6 spines, so server leaves go to 18 down and up, and storage leaves to
    // 14 down and 18 up.
    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 72}], "storage": [{"model": "wekapod-nitro", "count": 14}],
        "fabrics": [{"role": "storage", "leaf": "generic-40x400g", "storage_leaf": "generic-32x400g",
                     "spine": "generic-32x400g", "uplinks": "full"}]
    }));
    assert_eq!(
        (planned.switches(Storage), planned.links(Storage)),
        ([10, 6, 0], [172, 180, 0])
    );
    assert_eq!(planned.ratio(Storage), Some(1.0));
}

#[test]
fn converged_roles_share_leaves() {
    // 16 servers × 4 ports fill two pairs of 16 ports; 4 × 16 uplinks ÷ 32 are 2 spines.
    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 16}],
        "fabrics": [{"role": "storage", "also": ["frontend"], "leaf": "sn4700"}]
    }));
    let design = planned.project.design();
    assert_eq!(
        design.carried_roles(&design.fabrics[0]),
        [Storage, Frontend]
    );
    assert_eq!(
        (planned.switches(Storage), planned.links(Storage)),
        ([4, 2, 0], [64, 64, 0])
    );
}

#[test]
fn storage_nodes_have_separate_front_and_back_ports() {
    let planned = plan(json!({
        "storage": [{"model": "ceph-nvme-node", "count": 8}],
        "fabrics": [{"role": "storage", "leaf": "cx532p-n", "spine": null},
                    {"role": "storage-backend", "leaf": "cx532p-n", "spine": null}]
    }));
    assert_eq!(
        [planned.links(Storage), planned.links(StorageBackend)],
        [[16, 0, 0]; 2]
    );
    assert!(!planned.has(FindingCode::BackendSharesStorage));
}

#[test]
fn pooled_storage_needs_no_nodes() {
    let pool = json!({"write_bytes_per_second": 1e10});
    let mirrored = json!({"protection": {"scheme": "replicas", "data": 1, "parity": 1}});
    let servers =
        json!([{"model": "dgx-h100", "count": 8, "pooled_storage": pool, "storage": mirrored}]);
    let planned = plan(json!({"servers": servers, "side_networks": "split"}));
    planned.assert_no_errors();
    assert_eq!(
        (planned.switches(Storage), planned.links(Storage)),
        ([2, 0, 0], [16, 0, 0])
    );
    assert!(planned.has(FindingCode::BackendSharesStorage));
}

#[test]
fn an_existing_core_is_linked_to_and_not_bought() {
    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 40}],
        "fabrics": [{"role": "frontend", "leaf": "sn4700", "spine": null}]
    }));
    assert!(planned.has(FindingCode::UnreachableHosts));
    let (core, add) = add_group(&planned.project, "qfx5230-64cd");
    let planned = planned.edit(add);
    let offer = offers_for_new_group(&planned.project, core)
        .into_iter()
        .find(|offer| offer.label.contains("existing core"));
    let planned = planned.edit(offer.unwrap().edit);

    // Each leaf keeps 2 ports for the two core switches and 30 for hosts: 2 pairs, and 4 × 2 links.
    planned.assert_no_errors();
    assert_eq!(
        (
            planned.switches(Frontend),
            planned.fabric(Frontend).links.other
        ),
        ([4, 0, 0], 8)
    );
    assert_eq!(
        (planned.ratio(Frontend), planned.quantity("qfx5230-64cd")),
        (Some(15.0), 0)
    );
    assert!(
        planned
            .finding(FindingCode::ExternalPorts)
            .message
            .contains("8 × 400G")
    );
}

#[test]
fn management_reaches_every_device_and_its_own_switches() {
    // 83 servers and 12 switches would fit 2 × 48 ports, but with those 2 leaves and a spine they
    // are 98.
    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 64}, {"model": "cpu-server", "count": 19}],
        "fabrics": [{"role": "compute", "leaf": "sn5600"}, {"role": "management", "leaf": "sn2201"}]
    }));
    planned.assert_no_errors();
    assert_eq!(
        (planned.switches(Management), planned.links(Management)),
        ([3, 1, 0], [83 + 12 + 4, 3, 0])
    );
}

#[test]
fn growing_into_planned_ports_moves_no_cable() {
    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 20, "planned": 128}],
        "fabrics": [{"role": "compute", "leaf": "qm9700"}]
    }));

    // One stripe is bought now, under the 16 spines that four will need.
    assert_eq!(
        (planned.switches(Compute), planned.links(Compute)),
        ([8, 16, 0], [160, 256, 0])
    );
    assert_eq!(
        (planned.built("Rail leaf").later, planned.quantity("qm9700")),
        (24, 24)
    );
    let grown = planned.pin("GPU servers", 128);
    assert_eq!(
        (grown.switches(Compute), grown.links(Compute)),
        ([32, 16, 0], [1024, 1024, 0])
    );
    assert!(grown.keeps_cables_of(&planned));
    let unplanned = Group {
        planned: None,
        ..planned.group("GPU servers").clone()
    };
    assert_eq!(
        planned.edit(Edit::PutGroup(unplanned)).switches(Compute),
        [8, 4, 0]
    );
}
