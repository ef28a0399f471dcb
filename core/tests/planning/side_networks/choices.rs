//! Split fabrics as a choice, and how the models see converged ports.

use closplan_core::base::ErrorCode;
use closplan_core::base::units::Gbps;
use closplan_core::catalog::Role;
use closplan_core::file_format::read_json;
use closplan_core::flow::{Scenario, simulate};
use closplan_core::pipeline::analyse;
use closplan_core::wizard::{
    DesignAlternative, SideNetworks, add_missing_tiers, design_alternatives,
};
use serde_json::json;

use super::support::{complaints, cost, roles, server_links, wizard};
use crate::support::{Planned, assert_names, plan, project};

const SIDE_ROLES: [Role; 2] = [Role::Storage, Role::Frontend];

/// Builds an alternative, which must be on offer.
fn alternative(planned: &Planned, alternative: DesignAlternative) -> Planned {
    let project = &planned.project;
    assert!(design_alternatives(project).contains(&alternative));

    Planned::of(project.with_design(alternative.build_design(project).unwrap()))
}

#[test]
fn split_fabrics_use_the_superpods_ports() {
    // The H100 SuperPOD has 2 × 400G for storage and 2 × 100G in-band. The B300's has 2 × 200G.
    for (server, in_band) in [("dgx-h100", 100), ("dgx-b300", 200)] {
        let planned = wizard(server, 256, json!({"side_networks": "split"}));

        assert_eq!(server_links(&planned, Role::Storage), [400; 2]);
        assert_eq!(server_links(&planned, Role::Frontend), [in_band; 2]);
        assert_eq!(complaints(&planned.summary.findings), [""; 0]);
    }
}

#[test]
fn each_kind_of_side_networks_is_the_others_alternative() {
    let converged = wizard("dgx-h100", 512, json!({}));
    let split = wizard("dgx-h100", 512, json!({"side_networks": "split"}));

    for (from, kind, expected) in [
        (&converged, SideNetworks::Split, &split),
        (&split, SideNetworks::Converged, &converged),
    ] {
        let rebuilt = alternative(from, DesignAlternative::SideNetworks(kind));
        let cost_ratio = cost(&rebuilt, &SIDE_ROLES) / cost(expected, &SIDE_ROLES);

        assert_eq!(rebuilt.map.links.len(), expected.map.links.len());
        assert!((cost_ratio - 1.0).abs() < 0.02, "{cost_ratio}");
        assert_eq!(rebuilt.group("Storage").count, from.group("Storage").count);
        assert_eq!(complaints(&rebuilt.summary.findings), [""; 0]);
    }
}

#[test]
fn storage_that_leaves_the_one_pair_takes_the_frontend_along() {
    let split = alternative(
        &wizard("dgx-h100", 64, json!({})),
        DesignAlternative::SplitStorage,
    );
    let design = split.project.design();
    let frontends: Vec<Role> = design
        .fabrics_carrying(Role::Frontend)
        .map(|fabric| fabric.role)
        .collect();

    assert_eq!(frontends, [Role::Storage]);
    assert_eq!(design.carried_roles(&design.fabrics[0]), [Role::Compute]);
    split.assert_no_errors();
}

#[test]
fn ufm_comes_and_goes_with_infiniband_and_the_frontend_stays_on_ethernet() {
    let moved_to = |planned: &Planned, id| {
        let family = planned.project.catalog().family(id).unwrap();
        alternative(planned, DesignAlternative::Family(family))
    };

    let infiniband = moved_to(&wizard("dgx-h100", 32, json!({})), "nvidia-infiniband");
    assert_eq!(infiniband.quantity("ufm-appliance"), 2);
    assert_eq!(infiniband.switches(Role::Storage), [2, 0, 0]);

    assert_eq!(
        moved_to(&infiniband, "juniper").quantity("ufm-appliance"),
        0
    );
}

#[test]
fn a_cluster_that_outgrows_the_one_pair_gets_spines() {
    let grown = wizard("dgx-h100", 64, json!({})).pin("GPU servers", 64);
    let mended = grown.edit(add_missing_tiers(&grown.project));

    assert!(mended.switches(Role::Compute)[1] >= 2);
    mended.assert_no_errors();
}

#[test]
fn another_vendor_keeps_the_speed_of_converged_ports() {
    let planned = wizard("dgx-h100", 512, json!({}));
    let juniper = planned.project.catalog().family("juniper").unwrap();
    let moved = alternative(&planned, DesignAlternative::Family(juniper));

    assert_eq!(server_links(&moved, Role::Storage), [200; 2]);
}

#[test]
fn listed_fabrics_keep_their_ports_and_refuse_the_choice() {
    let mut brief = json!({
        "servers": [{"model": "dgx-h100", "count": 8}],
        "fabrics": [{"role": "storage", "also": ["frontend"]}]
    });
    let planned = plan(brief.clone());
    assert_eq!(server_links(&planned, Role::Storage), [400; 2]);
    assert_eq!(server_links(&planned, Role::Frontend), [400; 2]);
    assert_eq!(roles(&planned), [Role::Storage]);

    brief["side_networks"] = json!("split");
    assert_eq!(project(&brief).unwrap_err().code, ErrorCode::Conflict);
}

#[test]
fn requests_arrive_over_converged_ports() {
    let planned = wizard("dgx-h100", 256, json!({}));
    let frontend = planned.fabric(Role::Storage).per_gpu(Role::Frontend);
    assert_eq!(frontend.unwrap().at_ports, Gbps(50));

    // Each of 32 servers takes 50 GB over 400 Gb/s, which is 1 s before headers.
    let traffic = json!({"name": "Requests", "traffic": [{"kind": "inference", "bytes": 1600e9}]});
    let scenario: Scenario = read_json("scenario", &traffic.to_string()).unwrap();
    let result = simulate(&planned.project, &analyse(&planned.project), &scenario).unwrap();
    let seconds = result.traffic[0].worst_seconds.unwrap().0;
    assert!((1.0..1.1).contains(&seconds), "{seconds}");
}

#[test]
fn cards_for_the_frontend_alone_are_not_bought() {
    let slot = |name, nic| json!({"name": name, "cards": {"value": 1, "grade": "estimate"}, "nic": nic, "roles": [name]});
    let model = json!({
        "id": "own", "name": "Own", "vendor": "Us", "kind": "cpu-server", "technologies": ["ethernet"],
        "slots": [slot("storage", "connectx-7-dual"), slot("frontend", "connectx-6-dx")]
    });
    let cards = |side_networks| {
        let servers = json!([{"model": "own", "count": 4}]);
        let brief = json!({"servers": servers, "models": [model], "storage": [], "side_networks": side_networks});
        plan(brief).quantity("connectx-6-dx")
    };

    assert_eq!([cards("split"), cards("converged")], [4, 0]);
}

#[test]
fn the_leaves_working_gives_the_need() {
    // 8 GPUs × 1 GB/s × 1.25 is 80 Gb/s.
    let workload = json!({"read_bytes_per_second_per_gpu": 1e9, "headroom": 0.25});
    let planned = wizard("dgx-h100", 256, json!({"workload": workload}));
    let steps = planned.built("Converged leaf").working.plain_steps();

    assert_names(&steps.join(". "), &["GPU servers", "80 Gb/s"]);
}
