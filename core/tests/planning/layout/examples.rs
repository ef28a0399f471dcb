//! Clusters on which the conventions buy far more than they need.

use closplan_core::catalog::Role;
use closplan_core::design::{DeviceCount, Edit, FabricLayout, Group, Tier};
use closplan_core::pipeline::analyse;
use closplan_core::wizard::add_missing_tiers;
use serde_json::{Value, json};

use super::pricing::{
    compute_cost, compute_id, compute_problems, gpu_servers, priced_families, wizard_brief,
};
use crate::support::{Planned, compute, plan, project};

/// The quoted dollars of a design's compute fabric, which must have no error and no warning.
fn sound_cost(planned: &Planned) -> f64 {
    let problems = compute_problems(&planned.project, &planned.summary);
    assert!(problems.is_empty(), "{problems:#?}");
    compute_cost(&planned.project, &planned.summary)
}

/// 1,152 GB200 GPUs on SN5600 switches, with some NICs and further keys of the fabric.
fn gb200(nics: Value, mut fabric: Value) -> Planned {
    fabric["role"] = json!("compute");
    fabric["leaf"] = json!("sn5600");
    plan(json!({
        "servers": [{"model": "gb200-nvl72", "count": 16, "nics": nics}],
        "fabrics": [fabric],
    }))
}

/// Sets the number of servers, as dragging their card does.
fn with_servers(planned: &Planned, count: u32) -> Planned {
    let servers = planned.group("GPU servers").clone();
    planned.edit(Edit::PutGroup(Group {
        count: DeviceCount::Pinned(count),
        ..servers
    }))
}

#[test]
fn gb200_on_one_plane_needs_no_more_than_eleven_spines() {
    let planned = gb200(json!({}), json!({"layout": "cheapest"}));

    // Three racks take 54 of a leaf's 64 host ports, so 16 racks make 6 units of 4 leaves. Their
    // 576 uplinks of 800G fill 9 spines. Split racks would take 20 + 10, and save only 5%.
    assert_eq!(planned.switches(Role::Compute), [24, 9, 0]);
    assert_eq!(planned.ratio(Role::Compute), Some(1.0));
    assert!(sound_cost(&planned) < sound_cost(&gb200(json!({}), json!({}))));
}

#[test]
fn racks_are_split_where_that_saves_much_and_the_working_follows() {
    // A rack has 36 links of 400G on each rail, so whole racks would take 64 leaves.
    let planned = compute(
        "gb300-nvl72",
        16,
        json!({"leaf": "sn5610", "layout": "cheapest"}),
    );
    assert_eq!(planned.switches(Role::Compute), [40, 20, 0]);

    // The last unit has 288 − 19 × 15 = 3 servers, with 4 links each to a leaf.
    let working = planned.built("Rail leaf").working.0.join("\n");
    for figures in [
        "60 ports hold *15*",
        "*60* × 400G",
        "*12* × 400G",
        "12 to *20*",
    ] {
        assert!(working.contains(figures), "{working}");
    }
}

#[test]
fn gb200_on_two_planes_costs_no_more_than_36_servers_a_unit() {
    let nics = json!({"compute": "connectx-8"});
    let planned = gb200(nics.clone(), json!({"planes": 2, "layout": "cheapest"}));
    let by_hand = gb200(nics, json!({"planes": 2, "hosts_per_leaf": 36}));

    assert_eq!(by_hand.switches(Role::Compute), [64, 18, 0]);
    assert_eq!(planned.links(Role::Compute)[0], 2 * 1_152);
    assert_eq!(planned.ratio(Role::Compute), Some(1.0));
    assert!(sound_cost(&planned) <= sound_cost(&by_hand));
}

#[test]
fn a_ninth_h100_server_fits_on_the_same_switch() {
    let eight = plan(wizard_brief("dgx-h100", 64, "nvidia-ethernet"));
    let nine = plan(wizard_brief("dgx-h100", 72, "nvidia-ethernet"));
    let dragged = with_servers(&eight, 9);

    // 72 links of 400G take 36 of a switch's 64 twin ports.
    for planned in [&eight, &nine, &dragged] {
        assert_eq!(planned.switches(Role::Compute), [1, 0, 0]);
        assert!(sound_cost(planned) < 355_000.0);
    }
}

#[test]
fn nine_h100_servers_under_spines_take_two_leaves_and_two_spines() {
    let planned = compute(
        "dgx-h100",
        9,
        json!({"leaf": "sn5600", "layout": "cheapest"}),
    );

    // Four rails of nine servers are 36 × 400G on each leaf, which 18 × 800G carry.
    assert_eq!(planned.switches(Role::Compute), [2, 2, 0]);
    assert_eq!(planned.links(Role::Compute), [72, 36, 0]);
    assert_eq!(planned.ratio(Role::Compute), Some(1.0));
}

#[test]
fn a_design_that_outgrows_its_one_switch_gets_spines_with_its_missing_tiers() {
    let grown = with_servers(&plan(wizard_brief("dgx-h100", 64, "arista")), 17);

    let planned = grown.edit(add_missing_tiers(&grown.project));

    // 136 links need three leaves of 64, which two spines join.
    assert_eq!(planned.switches(Role::Compute), [3, 2, 0]);
    assert_eq!(planned.ratio(Role::Compute), Some(1.0));
}

#[test]
fn the_step_from_64_to_72_gpus_is_small_unless_it_outgrows_a_switch() {
    let mut pair_count = 0;
    let mut doubled_count = 0;

    for server in gpu_servers() {
        for family in priced_families() {
            let Ok(before) = project(&wizard_brief(&server, 64, &family)) else {
                continue;
            };
            let after = project(&wizard_brief(&server, 72, &family)).unwrap();
            let before_summary = analyse(&before).summary;
            let after_summary = analyse(&after).summary;
            pair_count += 1;

            let step =
                compute_cost(&after, &after_summary) / compute_cost(&before, &before_summary);
            if step > 2.0 {
                // Only outgrowing a single switch, for a larger one or for spines, may double the cost.
                let figures = before_summary.figures.fabric(compute_id(&before)).unwrap();
                assert_eq!(figures.switches.spine, 0, "{server} on {family}: {step}");
                doubled_count += 1;
            }
        }
    }

    println!("{doubled_count} of {pair_count} pairs more than double");
    assert!(pair_count >= 50);

    // By the conventions two thirds of the pairs did. Those that remain fill a switch at 64 GPUs.
    assert!(doubled_count * 3 <= pair_count);
}

#[test]
fn infiniband_for_4096_b200_takes_two_tiers_with_the_q3400() {
    let planned = plan(wizard_brief("dgx-b200", 4_096, "nvidia-infiniband"));
    let design = planned.project.design();
    let mut groups = design.switch_groups(compute_id(&planned.project));
    let (spines, _) = groups
        .find(|(_, settings)| settings.tier == Tier::Spine)
        .unwrap();

    // 4,096 links make 128 leaves of 32. A QM9700 spine reaches 64 leaves, and a Q3400 144.
    assert_eq!(spines.model, "q3400-ra");
    assert_eq!(planned.switches(Role::Compute)[2], 0);

    let three_tiers = compute("dgx-b200", 512, json!({"leaf": "qm9700"}));
    assert_eq!(three_tiers.switches(Role::Compute), [128, 128, 64]);
    assert!(sound_cost(&planned) < sound_cost(&three_tiers));
}

#[test]
fn a_choice_with_no_rival_in_price_is_still_checked() {
    let leaf_model = |rack_units: u32| {
        let mut brief = wizard_brief("dgx-h100", 136, "nvidia-infiniband");
        brief["room"] = json!({"rack_units": rack_units});
        let project = project(&brief).unwrap();
        let mut groups = project.design().switch_groups(compute_id(&project));
        let (leaves, _) = groups.next().unwrap();
        leaves.model.clone()
    };

    // One Q3400 holds all 136 links, but it is 4U high, where a QM9700 is 1U.
    assert_eq!(leaf_model(48), "q3400-ra");
    assert_eq!(leaf_model(2), "qm9700");
}

#[test]
fn whole_scalable_units_keep_the_published_layout() {
    for (leaf, servers) in [("sn5600", 128), ("qm9700", 256), ("qm9700", 512)] {
        let conventional = compute("dgx-h100", servers, json!({"leaf": leaf}));
        let cheapest = compute(
            "dgx-h100",
            servers,
            json!({"leaf": leaf, "layout": "cheapest"}),
        );

        assert_eq!(
            cheapest.map.links, conventional.map.links,
            "{servers} on {leaf}"
        );
    }
}

#[test]
fn one_server_past_two_tiers_does_not_buy_a_whole_pod() {
    let conventional = compute("dgx-h100", 257, json!({"leaf": "qm9700"}));
    let cheapest = compute(
        "dgx-h100",
        257,
        json!({"leaf": "qm9700", "layout": "cheapest"}),
    );

    // Nine units of 8 leaves make three pods of 32 spines, under 64 core switches.
    assert_eq!(conventional.switches(Role::Compute), [72, 96, 64]);
    assert!(sound_cost(&cheapest) < 0.85 * sound_cost(&conventional));
    assert_eq!(cheapest.ratio(Role::Compute), Some(1.0));
}

#[test]
fn why_gives_the_costs_apart_from_the_working_that_a_proposal_prints() {
    let planned = compute(
        "dgx-h100",
        9,
        json!({"leaf": "sn5600", "layout": "cheapest"}),
    );
    let spines = planned.built("Compute spine");
    let steps = spines.layouts.plain_steps();

    let priced: Vec<&String> = steps.iter().filter(|step| step.contains('$')).collect();
    assert!(priced.len() >= 3, "{steps:?}");
    assert!(priced[0].contains("2 leaves + 2 spines"), "{steps:?}");
    assert!(
        priced.last().unwrap().contains("8 leaves + 4 spines"),
        "{steps:?}"
    );
    assert!(!spines.working.plain_steps().concat().contains('$'));
}

#[test]
fn only_the_wizards_compute_fabric_starts_as_the_cheapest() {
    let wizard = project(&wizard_brief("dgx-h100", 256, "arista")).unwrap();
    for fabric in &wizard.design().fabrics {
        let is_cheapest = fabric.layout == FabricLayout::Cheapest;
        assert_eq!(is_cheapest, fabric.role == Role::Compute, "{}", fabric.name);
    }

    let listed = compute("dgx-h100", 32, json!({})).project;
    assert_eq!(listed.design().fabrics[0].layout, FabricLayout::Conventions);
}

#[test]
fn the_wizard_keeps_16_gb300_racks_whole_on_two_planes() {
    let planned = plan(wizard_brief("gb300-nvl72-tray", 1_152, "nvidia-ethernet"));

    // In each plane three racks take 54 ports of a leaf: 6 units of 4 leaves, under 9 spines.
    assert_eq!(planned.switches(Role::Compute), [2 * 24, 2 * 9, 0]);
}
