//! Fabrics in which each rail of a scalable unit has its own leaves and spines.

use std::collections::{BTreeMap, BTreeSet};

use closplan_core::base::ErrorCode;
use closplan_core::base::units::Gbps;
use closplan_core::catalog::Role::Compute;
use closplan_core::design::Edit;
use closplan_core::design::finding::FindingCode;
use closplan_core::flow::{Scenario, simulate};
use closplan_core::pipeline::analyse;
use serde_json::{Value, json};

use crate::support::{Planned, compute, plan, project};

/// A fabric of 64-port InfiniBand switches, with rail groups of one shape.
fn grouped(leaves: u32, spines: u32) -> Value {
    json!({
        "role": "compute",
        "leaf": "qm9700",
        "routing": "adaptive",
        "rail_groups": {"leaves": leaves, "spines": spines},
    })
}

/// NVL72 racks on the GB200 SuperPOD's fabric.
fn superpod(rack_count: u32) -> Planned {
    compute("gb200-nvl72", rack_count, grouped(8, 6))
}

/// For each device of the upper group, how many links it has to each device of the lower group.
fn links_below(planned: &Planned, upper_name: &str) -> BTreeMap<u32, BTreeMap<u32, u32>> {
    let upper_id = planned.group(upper_name).id;

    let mut links_by_upper: BTreeMap<u32, BTreeMap<u32, u32>> = BTreeMap::new();
    for link in &planned.map.links {
        if planned.map.group(link.upper).id == upper_id {
            let links = links_by_upper.entry(link.upper.device).or_default();
            *links.entry(link.lower.device).or_default() += 1;
        }
    }
    links_by_upper
}

#[test]
fn a_unit_that_is_begun_has_all_its_spines_and_only_its_racks_leaves() {
    // A rack has 4 leaves, and a unit 24 spines with 576 uplinks. Three units would fit 27 cores,
    // but a group's size must divide a spine's 24 uplinks, so each of the six groups has 6.
    for (rack_count, switches, core_links) in [
        (1, [4, 24, 0], 0),
        (3, [12, 24, 0], 0),
        (12, [48, 48, 18], 2 * 576),
        (24, [96, 72, 36], 3 * 576),
    ] {
        let planned = superpod(rack_count);
        let gpus = rack_count * 72;

        planned.assert_no_errors();
        assert_eq!(planned.switches(Compute), switches);
        assert_eq!(planned.links(Compute), [gpus, gpus, core_links]);
        assert_eq!(planned.fabric(Compute).bisection, Gbps(200) * gpus);
    }
}

#[test]
fn a_spine_serves_one_rail_of_one_unit_and_a_core_one_spine_of_every_group() {
    let planned = superpod(16);

    let trays_by_leaf = links_below(&planned, "Rail leaf");
    assert_eq!(trays_by_leaf.len(), 64);
    for (leaf, trays) in trays_by_leaf {
        let racks: BTreeSet<u32> = trays.keys().map(|tray| tray / 18).collect();
        assert_eq!(trays.len(), 18);
        assert_eq!(racks, BTreeSet::from([leaf / 4]));
    }

    let leaves_by_spine = links_below(&planned, "Compute spine");
    assert_eq!(leaves_by_spine.len(), 48);
    for (spine, leaves) in leaves_by_spine {
        let unit = spine / 24;
        let rail = spine / 6 % 4;
        let expected = (0..8).map(|rack| ((unit * 8 + rack) * 4 + rail, 3));
        assert_eq!(leaves, expected.collect());
    }

    let spines_by_core = links_below(&planned, "Compute core");
    assert_eq!(spines_by_core.len(), 18);
    for (core, spines) in spines_by_core {
        let expected = (0..8).map(|rail_group| (rail_group * 6 + core / 3, 8));
        assert_eq!(spines, expected.collect());
    }
}

#[test]
fn rails_meet_only_at_a_core() {
    assert!(superpod(8).has(FindingCode::RailOnly));
    assert!(!superpod(9).has(FindingCode::RailOnly));
}

#[test]
fn a_second_unit_asks_for_a_core() {
    let planned = superpod(16);
    let without_core = planned.edit(Edit::RemoveGroup(planned.group("Compute core").id));
    let mended = without_core.fixed(FindingCode::NeedsThirdTier);

    assert_eq!(mended.switches(Compute), [64, 48, 18]);
}

#[test]
fn filling_a_unit_moves_no_cable() {
    assert!(superpod(8).keeps_cables_of(&superpod(3)));
    assert!(superpod(16).keeps_cables_of(&superpod(9)));
}

#[test]
fn an_all_reduce_is_as_fast_as_on_shared_spines() {
    // Both fabrics are 1:1 and sprayed, so the NICs set the time.
    let seconds = |planned: &Planned| {
        let analysis = analyse(&planned.project);
        let outcome = simulate(&planned.project, &analysis, &Scenario::all_reduce()).unwrap();
        assert_eq!(outcome.traffic[0].stranded, 0);
        outcome.traffic[0].worst_seconds.unwrap().0
    };

    for rack_count in [8, 16] {
        let fabric = json!({"leaf": "qm9700", "routing": "adaptive"});
        let shared = compute("gb200-nvl72", rack_count, fabric);
        let ratio = seconds(&superpod(rack_count)) / seconds(&shared);
        assert!((ratio - 1.0).abs() < 0.05, "{rack_count} racks: {ratio}");
    }
}

#[test]
fn servers_of_eight_gpus_fill_their_leaves_and_make_eight_groups_a_unit() {
    // A unit is 2 × 32 servers. Each spine has 32 links down and 32 up, and 1,024 fill 16 cores.
    let planned = compute("dgx-h100", 128, grouped(2, 2));

    planned.assert_no_errors();
    assert_eq!(planned.switches(Compute), [32, 32, 16]);
    assert_eq!(planned.links(Compute), [1024, 1024, 1024]);
}

#[test]
fn a_leaf_takes_only_the_servers_that_its_spines_carry_evenly() {
    // Six spines take 30 uplinks, so 32 servers need a second set of 8 leaves.
    let planned = compute("dgx-h100", 32, grouped(8, 6));

    assert_eq!(planned.switches(Compute), [16, 48, 0]);
    assert_eq!(planned.ratio(Compute), Some(1.0));
}

#[test]
fn a_large_leaf_still_serves_one_rack_in_each_plane() {
    // 18 × 400G down ask for 9 × 800G up, which three spines share.
    let planned = plan(json!({
        "servers": [{"model": "gb200-nvl72", "count": 4, "nics": {"compute": "connectx-8"}}],
        "fabrics": [{
            "role": "compute",
            "leaf": "sn5600",
            "planes": 2,
            "rail_groups": {"leaves": 4, "spines": 3},
        }],
    }));

    assert_eq!(planned.switches(Compute), [2 * 16, 2 * 12, 0]);
    assert_eq!(planned.links(Compute), [2 * 288, 2 * 16 * 9, 0]);
}

#[test]
fn a_host_with_no_rails_shares_the_leaves_of_a_rack() {
    let planned = plan(json!({
        "servers": [{"model": "gb200-nvl72", "count": 8}],
        "ufm_appliances": 2,
        "fabrics": [grouped(8, 6)],
    }));

    assert_eq!(planned.switches(Compute), [32, 24, 0]);
    assert_eq!(planned.links(Compute)[0], 576 + 4);

    // The two appliances are on different rails, and have no NVLink to cross between them.
    let joined = planned.fixed(FindingCode::UnreachableHosts);
    assert!(joined.switches(Compute)[2] > 0);
    assert!(!joined.has(FindingCode::SpareTier));
}

#[test]
fn too_few_spines_for_a_group_trim_its_uplinks_with_a_warning() {
    // Four spines have 128 ports for 8 leaves, which is 16 of each leaf's 18 uplinks.
    let planned = compute("gb200-nvl72", 16, grouped(8, 4));

    planned.assert_no_errors();
    assert!(planned.has(FindingCode::UplinksTrimmed));
    assert_eq!(planned.ratio(Compute), Some(18.0 / 16.0));
}

#[test]
fn an_empty_group_and_a_fabric_with_no_rails_are_refused() {
    let mut frontend = grouped(8, 6);
    frontend["role"] = json!("frontend");

    for (fabric, code) in [
        (grouped(0, 6), ErrorCode::OutOfRange),
        (grouped(8, 0), ErrorCode::OutOfRange),
        (frontend, ErrorCode::Impossible),
    ] {
        let brief = json!({"servers": [{"model": "dgx-h100", "count": 8}], "fabrics": [fabric]});
        assert_eq!(project(&brief).unwrap_err().code, code);
    }
}
