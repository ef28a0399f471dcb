//! Workings, growth limits, template differences, swaps and offers: what the planner says and
//! proposes.

use closplan_core::advice::{explain_assumption, growth_limits, template_differences};
use closplan_core::base::units::{Gbps, Ratio};
use closplan_core::catalog::{Catalog, Role};
use closplan_core::design::finding::FindingCode;
use closplan_core::design::{Assumption, DeviceCount, Edit, Fabric, Group, GroupId};
use closplan_core::flow::uplink_payload_share;
use closplan_core::wizard::{add_group, offers_for_new_group, swap_family};
use serde_json::json;

use crate::support::{Planned, compute, example, plan};

/// Drops a model and accepts the offer with a label.
fn drop_and_accept(planned: &Planned, model: &str, label: &str) -> Planned {
    let (id, add) = add_group(&planned.project, model);
    let dropped = planned.edit(add);
    let offers = offers_for_new_group(&dropped.project, id);
    dropped.edit(
        offers
            .into_iter()
            .find(|offer| offer.label == label)
            .expect(label)
            .edit,
    )
}

fn fixed(planned: &Planned, code: FindingCode) -> Planned {
    let finding = planned
        .summary
        .findings
        .iter()
        .find(|finding| finding.code == code)
        .unwrap();
    planned.edit(finding.fix.clone().unwrap().edit)
}

#[test]
fn growth_limits_are_the_next_stripe_and_the_end_of_two_tiers() {
    // A QM9700 stripe holds 32 servers, and 64 leaves fill the spines: 256 servers.
    let found = growth_limits(&compute("dgx-h100", 50, json!({"leaf": "qm9700"})).project);
    let steps: Vec<_> = found
        .iter()
        .map(|limit| {
            (
                limit.room,
                limit.adds.leaf,
                limit.adds.spine,
                limit.adds_tier,
            )
        })
        .collect();

    // A third stripe raises 8 spines to 16. A ninth makes three pods of 32 spines, where there were
    // 32.
    assert_eq!(
        steps,
        [(64 - 50, 8, 8, false), (256 - 50, 8, 96 - 32, true)]
    );
}

#[test]
fn a_lone_pod_takes_only_the_spines_that_it_needs() {
    // 256 uplinks over 32 ports down need 8 spines, whose 256 uplinks fill 4 cores.
    let planned = drop_and_accept(
        &example(),
        "qfx5240-64od",
        "A third tier for Compute fabric",
    );
    let fabric = planned.fabric(Role::Compute);
    assert_eq!(
        (
            fabric.switches.spine,
            fabric.switches.core,
            fabric.links.spine_core
        ),
        (8, 4, 256)
    );
}

#[test]
fn bandwidth_per_gpu_is_by_role_and_for_the_worst_group() {
    let servers = json!([{"model": "dgx-h100", "count": 4}, {"model": "dgx-a100", "count": 4}]);
    let planned = plan(
        json!({"servers": servers, "fabrics": [{"role": "compute", "also": ["storage"], "leaf": "qfx5230-64cd"}]}),
    );
    let across = |role| planned.fabric(Role::Compute).per_gpu(role).unwrap().across;

    // An A100 server has 8 compute ports and 2 storage ports of 200G, for 8 GPUs.
    assert_eq!(
        (across(Role::Compute), across(Role::Storage)),
        (Gbps(200), Gbps(50))
    );
}

#[test]
fn leaves_that_serve_nothing_add_no_spines() {
    let planned = example();
    let copy = Group {
        id: GroupId(99),
        ..planned.group("Rail leaf").clone()
    };
    let mut uplinks = planned.bundle("Rail leaf", "Compute spine").clone();
    uplinks.id.0 = 99;
    uplinks.from = copy.id;
    let planned = planned.edit(Edit::Batch(vec![
        Edit::PutGroup(copy),
        Edit::PutBundle(uplinks),
    ]));
    assert_eq!(planned.fabric(Role::Compute).switches.spine, 4);
}

#[test]
fn the_working_shows_uplinks_that_were_rounded_up() {
    // 25.6 Tb/s at 3:1 is 10.7 links of 800G. 11 do not divide over 2 spines, and 12 do.
    let planned = compute(
        "dgx-h100",
        64,
        json!({"leaf": "qfx5240-64od", "oversubscription": 3}),
    );
    assert_eq!(planned.built("Rail leaf").up.link_count(), 12);
    for name in ["Rail leaf", "Compute spine"] {
        assert!(
            planned
                .built(name)
                .working
                .0
                .iter()
                .any(|step| step.contains("from 11 to *12*")),
            "{name}"
        );
    }
}

#[test]
fn half_empty_rails_are_offered_shared_leaves() {
    let packed = fixed(
        &compute("dgx-h100", 16, json!({"leaf": "sn5600"})),
        FindingCode::SpareUplinks,
    );
    assert_eq!(
        (
            packed.built("Rail leaf").count,
            packed.fabric(Role::Compute).oversubscription
        ),
        (2, Some(Ratio::ONE))
    );
}

#[test]
fn a_tier_left_from_a_larger_design_can_be_removed() {
    let large = compute("dgx-h100", 512, json!({"leaf": "qm9700"}));
    assert!(large.switches(Role::Compute)[2] > 0 && !large.has(FindingCode::SpareTier));
    let servers = &large.project.design().groups[0];
    let shrunk = |count, planned| {
        large.edit(Edit::PutGroup(Group {
            count: DeviceCount::Pinned(count),
            planned,
            ..servers.clone()
        }))
    };

    // 2,048 ports fill 64 leaves of 32, which is as many as a 64-port spine reaches.
    assert_eq!(
        shrunk(256, None)
            .fixed(FindingCode::SpareTier)
            .switches(Role::Compute),
        [64, 32, 0]
    );
    assert!(
        !shrunk(257, None).has(FindingCode::SpareTier)
            && !shrunk(256, Some(512)).has(FindingCode::SpareTier)
    );
}

#[test]
fn spines_over_a_lone_leaf_can_be_removed() {
    let with = |servers| {
        compute(
            "dgx-h100",
            servers,
            json!({"leaf": "sn5600", "attach": "block", "spines": 2}),
        )
    };
    assert_eq!(
        with(8)
            .fixed(FindingCode::SpareTier)
            .switches(Role::Compute),
        [1, 0, 0]
    );
    assert!(!with(32).has(FindingCode::SpareTier));
}

#[test]
fn with_split_side_networks_the_wizard_puts_a_small_clusters_gpus_on_one_switch() {
    let planned =
        plan(json!({"servers": [{"model": "dgx-h100", "gpus": 64}], "side_networks": "split"}));
    let switches = planned.fabric(Role::Compute).switches;
    assert_eq!((switches.leaf, switches.spine), (1, 0));
}

#[test]
fn the_wizard_says_when_it_swapped_the_nics() {
    let planned = plan(
        json!({"servers": [{"model": "mi300x-server", "gpus": 512}], "switches": "nvidia-infiniband"}),
    );
    let project = &planned.project;
    let mut sentences = project
        .design()
        .assumptions
        .iter()
        .filter(|assumption| matches!(assumption, Assumption::Nics(_)))
        .filter_map(|assumption| explain_assumption(project, *assumption));
    assert!(sentences.any(|sentence| sentence.contains("GPU servers")));
}

#[test]
fn unwired_ports_are_offered_a_fabric_and_management_comes_with_its_spines() {
    assert_eq!(
        fixed(&example(), FindingCode::UnwiredPorts)
            .fabric(Role::Frontend)
            .links
            .host,
        64 * 2
    );
    let managed = drop_and_accept(&example(), "sn2201", "Management leaves for every device");

    // 72 hosts and 20 switches, then its own switches: a pair over a leaf for every three racks.
    let [leaves, spines, _] = managed.switches(Role::Management);
    assert!(leaves >= managed.floor.installed_rack_count().div_ceil(3));
    assert_eq!(spines, 2);
    assert_eq!(
        managed.fabric(Role::Management).links.host,
        72 + 20 + leaves + 2
    );
    assert!(!managed.summary.has_errors());
}

#[test]
fn every_family_can_take_over_the_examples_compute_fabric() {
    let planned = example();
    let fabric = &planned.project.design().fabrics[0];
    for family in Catalog::default().families() {
        let swapped = planned.edit(swap_family(&planned.project, fabric, family).unwrap());
        let compute = swapped.fabric(Role::Compute);
        assert_eq!(
            (compute.host_bandwidth, compute.oversubscription),
            (Gbps(512 * 400), Some(Ratio::ONE)),
            "{}",
            family.id
        );
        assert!(
            family.contains(&swapped.group("Rail leaf").model) && !swapped.summary.has_errors()
        );
    }
}

#[test]
fn template_differences_name_each_changed_setting() {
    let planned = example();
    assert!(template_differences(&planned.project).is_empty());
    let fabric = Fabric {
        ratio: Ratio(3.0),
        ..planned.project.design().fabrics[1].clone()
    };
    let changed = planned.edit(Edit::Batch(vec![
        Edit::PutFabric(fabric),
        Edit::RemoveGroup(planned.group("Storage").id),
    ]));
    let expected = [
        "Storage fabric: ratio is 3:1, where the template has 2:1.",
        "Storage is removed.",
    ];
    assert_eq!(template_differences(&changed.project), expected);
}

#[test]
fn an_overlay_costs_50_bytes_a_packet() {
    let planned = compute("dgx-h100", 8, json!({"leaf": "sn5600", "overlay": {}}));
    assert_eq!(
        uplink_payload_share(&planned.project.design().fabrics[0]),
        4096.0 / (4096.0 + 82.0 + 50.0)
    );
}
