//! Cards and port names as their sources give them, and what that does to designs from the first
//! release.

use std::collections::BTreeSet;

use closplan_core::catalog::{Catalog, EvidenceGrade, Role, Routing};
use closplan_core::design::{Edit, Project};
use closplan_core::file_format::{read_file, read_link, write_compact, write_file, write_link};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::cable_schedule::{CableRow, all_cable_rows};
use serde_json::{Value, json};

use crate::support::{Planned, assert_names, compute, plan};

fn rows(project: &Project) -> Vec<CableRow> {
    all_cable_rows(project.design(), &analyse(project))
}

fn storage_speeds(planned: &Planned) -> BTreeSet<u64> {
    let bundles = &planned.project.design().bundles;
    let links = planned.map.links.iter();
    let storage =
        links.filter(|link| bundles[usize::from(link.bundle)].ports == Some(Role::Storage));
    storage.map(|link| link.speed.0).collect()
}

fn on_storage_fabric(model: &str) -> Planned {
    plan(
        json!({"servers": [{"model": model, "count": 4}], "fabrics": [{"role": "storage", "leaf": "sn5600"}]}),
    )
}

#[test]
fn oem_servers_and_the_cbox_have_200g_ports_and_the_dgx_has_400g() {
    for model in ["hgx-h100", "hgx-h200", "hgx-b200", "mi300x-server"] {
        assert_eq!(
            storage_speeds(&on_storage_fabric(model)),
            [200].into(),
            "{model}"
        );
    }
    assert_eq!(storage_speeds(&on_storage_fabric("dgx-h100")), [400].into());
    let vast = plan(json!({
        "servers": [{"model": "hgx-h100", "count": 4}],
        "storage": [{"model": "vast-cbox", "count": 1}],
        "fabrics": [{"role": "storage", "leaf": "sn5600"}]
    }));
    assert_eq!(storage_speeds(&vast), [200].into());
}

#[test]
fn a_released_link_keeps_its_400g_ports_and_its_cards_until_the_user_takes_todays_catalog() {
    let opened = read_link(include_str!("../frozen/v1-oem.link.txt")).unwrap();
    let old = Planned::of(opened.project);
    old.assert_no_errors();

    // Its second management leaf was cabled to itself. With that corrected the leaf stands in the
    // next rack, which changes some lengths. The link says so, and no device or card differs.
    let checksums = opened.bom_checksums.unwrap();
    assert_names(
        &checksums.difference_notice(&old.summary.bom).unwrap(),
        &["It differs under: Transceivers, Cables, Fibre."],
    );

    // The Ceph nodes have 100G ports.
    assert_eq!(storage_speeds(&old), [100, 400].into());
    assert_names(
        &old.project
            .saved_catalog
            .as_ref()
            .unwrap()
            .difference_notice(),
        &["HGX H100 server"],
    );
    assert_eq!(
        read_link(&write_link(&old.project, None)).unwrap().project,
        old.project
    );

    let today = old.edit(Edit::UseCurrentCatalog);
    assert_eq!(storage_speeds(&today), [100, 200].into());
    assert_eq!(
        read_link(&write_link(&today.project, None))
            .unwrap()
            .project,
        today.project
    );
}

#[test]
fn a_new_design_is_not_taken_for_a_released_one() {
    let planned = on_storage_fabric("hgx-h100");
    for text in [
        write_file(&planned.project),
        write_compact(&planned.project, Some(&planned.summary.bom)),
    ] {
        let opened = read_file(&text).unwrap();
        assert_eq!(opened.project, planned.project);
        assert!(opened.bom_checksums.is_some());
    }
}

/// Four servers on the four legs of a switch's first cage, with the names that an import gave its
/// ports.
fn breakout(switch: &str, gbps: u64, port_names: Value) -> Project {
    let planned = compute(
        &format!("generic-gpu-1x{gbps}g"),
        4,
        json!({"leaf": switch, "spine": null}),
    );
    let mut file: Value = serde_json::from_str(&write_compact(&planned.project, None)).unwrap();
    let design = &mut file["options"][0];
    design["groups"][1]["port_names"] = port_names;
    let link = |part: u32| {
        json!({
            "from": {"device": part, "cage": 0, "split": 1, "part": 0},
            "to": {"device": 0, "cage": 0, "split": 4, "part": part}
        })
    };
    design["bundles"][0]["gbps"] = json!(gbps);
    design["bundles"][0]["links"] = (0..4).map(link).collect();
    read_file(&file.to_string()).unwrap().project
}

fn switch_ports(project: &Project) -> Vec<String> {
    rows(project).into_iter().map(|row| row.to.port).collect()
}

#[test]
fn four_25g_links_take_the_first_four_lanes_of_a_qsfp_dd_cage() {
    let project = breakout("cx732q-n", 25, json!({}));
    assert_eq!(
        switch_ports(&project),
        ["Ethernet0", "Ethernet1", "Ethernet2", "Ethernet3"]
    );
    let lanes: Vec<_> = rows(&project).iter().map(|row| row.to.lanes).collect();
    assert_eq!(lanes, [(1, 1), (2, 2), (3, 3), (4, 4)]);
}

#[test]
fn a_10g_port_on_junos_evolved_is_et() {
    let ports = switch_ports(&breakout("qfx5130-32cd", 10, json!({})));
    assert_eq!(
        ports,
        ["et-0/0/0:0", "et-0/0/0:1", "et-0/0/0:2", "et-0/0/0:3"]
    );
}

#[test]
fn a_released_import_keeps_its_own_names_on_the_same_ports() {
    let sonic = json!({"Ethernet0": "p1", "Ethernet2": "p2", "Ethernet4": "p3", "Ethernet6": "p4"});
    let junos =
        json!({"xe-0/0/0:0": "p1", "xe-0/0/0:1": "p2", "xe-0/0/0:2": "p3", "xe-0/0/0:3": "p4"});
    for project in [
        breakout("cx732q-n", 25, sonic),
        breakout("qfx5130-32cd", 10, junos),
    ] {
        assert_eq!(switch_ports(&project), ["p1", "p2", "p3", "p4"]);
        assert_eq!(
            read_link(&write_link(&project, None)).unwrap().project,
            project
        );
    }
}

#[test]
fn junipers_adaptive_routing_cites_the_guide_to_global_load_balancing() {
    let catalog = Catalog::default();
    for id in ["qfx5240-64od", "qfx5240-64qd"] {
        let routing = catalog
            .model(id)
            .unwrap()
            .switching
            .clone()
            .unwrap()
            .routing
            .unwrap();
        let source = catalog.source(routing.source.as_deref().unwrap()).unwrap();
        assert!(
            routing.value.contains(&Routing::Adaptive) && routing.grade == EvidenceGrade::Maker
        );
        assert!(
            source.title.contains("Global Load Balancing"),
            "{}",
            source.title
        );
    }
}
