//! Gestures that once led nowhere.

use closplan_core::catalog::Role;
use closplan_core::design::finding::Severity;
use closplan_core::design::{GroupId, Project, RailsPerLeaf, Tier};
use closplan_core::pipeline::analyse;
use closplan_core::wizard::{
    design_from_brief, find_template, offers_for_new_group, why_no_offers,
};
use closplan_editor::follow_up::describe_follow_up;
use closplan_editor::selection::Selection;

use super::play::{click, drop_model, duplicate, errors, set, wizard};
use crate::{example, group};

/// Sets a field of the GPU servers.
fn set_servers(project: &Project, label: &str, text: &str) -> Project {
    let servers = Selection::Groups(vec![group(project, "GPU servers")]);
    set(project, servers, label, text).unwrap()
}

#[test]
fn a_wekapod_beside_a_200g_switch_is_offered_other_nics_or_other_leaves() {
    let (project, switch) = drop_model(&Project::empty("Test"), "cx664d-n");
    let (project, nodes) = drop_model(&project, "wekapod-nitro");

    let mut offers = offers_for_new_group(&project, nodes);
    offers.retain(|offer| offer.changes_hardware && offer.is_recommended);
    let mut uses_the_switch = Vec::new();
    for offer in &offers {
        let wired = click(&project, &offer.edit);
        let mut bundles = wired.design().bundles_from(nodes, Role::Storage);

        uses_the_switch.push(bundles.next().unwrap().to == switch);
        assert_eq!(errors(&wired), [], "{}", offer.label);
    }
    assert_eq!(uses_the_switch, [true, false]);
    assert!(
        offers[0].label.ends_with("at 200G in place of 400G"),
        "{}",
        offers[0].label
    );
}

#[test]
fn an_offer_says_when_a_switch_slows_the_hosts_ports() {
    let offered_labels = |server: &str, switch: &str| {
        let (project, _) = drop_model(&Project::empty("Test"), server);
        let (project, switch) = drop_model(&project, switch);
        let offers = offers_for_new_group(&project, switch);
        offers
            .into_iter()
            .map(|offer| offer.label)
            .collect::<Vec<_>>()
    };

    // A DGX H100 has 400G storage ports, and the CX664D-N has 200G ports.
    let slowed = offered_labels("dgx-h100", "cx664d-n");
    let expected = "Storage leaves for GPU servers, at 200G in place of 400G".to_owned();
    assert!(slowed.contains(&expected), "{slowed:?}");

    let full_speed = offered_labels("wekapod-nitro", "cx732q-n");
    assert_eq!(full_speed[0], "Storage leaves for Storage");

    for (server, switch) in [("dgx-h100", "qfx5240-64od"), ("dgx-b200", "qm9700")] {
        assert_eq!(
            offered_labels(server, switch)[0],
            "Compute leaves for GPU servers"
        );
    }
}

#[test]
fn hosts_with_no_switch_are_told_to_add_one() {
    let (project, _) = drop_model(&Project::empty("Test"), "dgx-h100");
    let (project, nodes) = drop_model(&project, "wekapod-nitro");

    assert_eq!(offers_for_new_group(&project, nodes), []);
    assert!(why_no_offers(&project, nodes).contains("add a switch"));
}

#[test]
fn planning_for_twice_2048_gpus_stays_clean() {
    for family in ["nvidia-ethernet", "nvidia-infiniband", "juniper"] {
        let project = wizard("dgx-h100", 2048, family).unwrap();
        let planned = set_servers(&project, "Plan for", "512");

        assert_eq!(errors(&planned), [], "{family}");
    }
}

#[test]
fn the_smallest_designs_grow_to_thousands_of_gpus_and_back() {
    for family in ["nvidia-ethernet", "nvidia-infiniband", "asterfusion"] {
        let mut project = wizard("dgx-h100", 16, family).unwrap();

        for servers in ["8", "64", "512", "2"] {
            project = set_servers(&project, "Count", servers);
            assert_eq!(errors(&project), [], "{family}, {servers} servers");
        }
    }
}

#[test]
fn an_outgrown_pair_gives_the_gpus_rails_and_leaves_no_warning() {
    let small = wizard("dgx-h100", 32, "nvidia-ethernet").unwrap();
    let shares_a_fabric = |project: &Project| {
        let servers = group(project, "GPU servers");
        let fabric_of = |role| {
            project
                .design()
                .fabric_of_host_ports(servers, role)
                .unwrap()
                .id
        };
        fabric_of(Role::Compute) == fabric_of(Role::Storage)
    };
    assert!(shares_a_fabric(&small));

    let grown = set_servers(&small, "Count", "512");
    assert!(!shares_a_fabric(&grown));

    // 4,096 GPUs at 64 to a leaf take 64 leaves, whose 32 uplinks each fill 32 spines of 64 ports.
    let summary = analyse(&grown).summary;
    let count = |title| summary.figures.group(group(&grown, title)).unwrap().count;
    assert_eq!(count("Rail leaf (Compute fabric)"), 64);
    assert_eq!(count("Compute spine"), 32);

    let mut warnings = summary.findings.clone();
    warnings.retain(|finding| finding.severity != Severity::Note);
    assert_eq!(warnings, []);
}

#[test]
fn a_core_comes_and_goes_with_the_servers_that_need_it() {
    let core_count = |project: &Project| {
        let design = project.design();
        let compute = design.fabrics_carrying(Role::Compute).next().unwrap();
        let groups = design.switch_groups(compute.id);
        groups
            .filter(|(_, settings)| settings.tier == Tier::Core)
            .count()
    };

    // Two tiers of 128-port switches hold 128 × 64 = 8,192 GPUs, which is 1,024 servers.
    let grown = set_servers(&example(), "Count", "2048");
    assert_eq!(errors(&grown), []);
    assert_eq!(core_count(&grown), 1);
    let report = describe_follow_up(&example(), &grown).unwrap();
    assert!(report.contains("Compute core"), "{report}");

    let shrunk = set_servers(&grown, "Count", "64");
    assert_eq!(core_count(&shrunk), 0);
    assert_eq!(shrunk.design().bundles, example().design().bundles);
}

#[test]
fn every_pin_that_growth_releases_is_named() {
    let brief = serde_json::json!({
        "servers": [{"model": "dgx-h100", "count": 8}],
        "fabrics": [{
            "role": "compute", "leaf": "qm9700", "leaves": 4, "rails_per_leaf": 2,
            "leaf_host_ports": 32, "leaf_uplinks": 32, "uplink_gbps": 400
        }],
    });
    let pinned = design_from_brief(&serde_json::from_value(brief).unwrap()).unwrap();

    // 4 leaves of 32 host ports hold 16 servers, so 32 servers need the count and nothing else.
    let grown = set_servers(&pinned, "Count", "32");
    let report = describe_follow_up(&pinned, &grown).unwrap();
    assert!(report.contains("count"), "{report}");
    assert!(!report.contains("uplink"), "{report}");

    let mut design = grown.design().clone();
    let mut groups = design.groups.iter_mut();
    let settings = groups.find_map(|group| group.switch.as_mut()).unwrap();
    assert_eq!(settings.tier, Tier::Leaf);
    settings.down_ports = None;
    settings.uplinks = None;
    settings.rails_per_leaf = RailsPerLeaf::One;
    for bundle in &mut design.bundles {
        bundle.gbps = None;
    }

    let report = describe_follow_up(&grown, &grown.with_design(design)).unwrap();
    for pin in ["downlinks", "uplinks", "rails per leaf", "uplink speed"] {
        assert!(report.contains(pin), "{report}");
    }
}

#[test]
fn a_duplicated_cluster_is_a_second_cluster() {
    let project = example();
    let everything: Vec<GroupId> = project
        .design()
        .groups
        .iter()
        .map(|group| group.id)
        .collect();
    let doubled = duplicate(&project, everything);

    assert_eq!(errors(&doubled), []);
    assert_eq!(doubled.design().fabrics.len(), 4);
    assert_eq!(
        analyse(&doubled).map.links.len(),
        2 * analyse(&project).map.links.len()
    );
}

#[test]
fn joining_a_second_front_end_to_its_back_end_does_not_cut_off_the_first() {
    let lab = find_template("juniper-lab").unwrap().project().unwrap();
    let copied = ["VAST CBox", "VAST backend leaf"].map(|title| group(&lab, title));
    let mut project = duplicate(&lab, copied.to_vec());

    let cut_off = errors(&project);
    assert_eq!(cut_off.len(), 1);
    project = click(&project, &cut_off[0].fix.as_ref().unwrap().edit);
    assert_eq!(errors(&project), []);
}
