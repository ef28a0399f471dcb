//! The cable schedule: names, labels, pages, and its agreement with the bill of materials.

use std::collections::{BTreeMap, BTreeSet};

use closplan_core::catalog::PartKind;
use closplan_core::design::{Edit, Group};
use closplan_core::pipeline::cable_schedule::{
    CableFilter, CableRow, CableSelection, all_cable_rows,
};
use closplan_core::pipeline::{Analysis, analyse};
use closplan_core::wizard::templates;
use serde_json::{Value, json};

use crate::support::{Planned, compute, example, plan};

fn rows(planned: &Planned) -> Vec<CableRow> {
    all_cable_rows(planned.project.design(), &analyse(&planned.project))
}

/// The names of the first ports that servers take on the first leaf.
fn leaf_ports(server: &str, fabric: Value) -> Vec<String> {
    let rows = rows(&compute(server, 4, fabric));
    let first = rows
        .into_iter()
        .filter(|row| row.from.device.starts_with("gpu") && row.to.device.ends_with("001"));
    first.map(|row| row.to.port).take(3).collect()
}

#[test]
fn ports_have_the_names_of_their_operating_system() {
    for (server, leaf, names) in [
        (
            "hgx-h100",
            "qfx5230-64cd",
            ["et-0/0/0", "et-0/0/1", "et-0/0/2"],
        ),
        (
            "hgx-h100",
            "qfx5240-64od",
            ["et-0/0/0:0", "et-0/0/0:1", "et-0/0/1:0"],
        ),
        ("hgx-h100", "sn4700", ["swp1", "swp2", "swp3"]),
        ("hgx-h100", "sn5600", ["swp1s0", "swp1s1", "swp2s0"]),
        (
            "hgx-h100",
            "cx732q-n",
            ["Ethernet0", "Ethernet8", "Ethernet16"],
        ),
        (
            "hgx-h100",
            "cx864e-n",
            ["Ethernet0", "Ethernet4", "Ethernet8"],
        ),
        (
            "hgx-h100",
            "7060x6-64pe",
            ["Ethernet1/1", "Ethernet1/5", "Ethernet2/1"],
        ),
        ("dgx-h100", "qm9700", ["IB1/1/1", "IB1/1/2", "IB1/2/1"]),
        ("dgx-a100", "qm8700", ["IB1/1", "IB1/2", "IB1/3"]),
        ("dgx-b300", "q3400-ra", ["sw1p1", "sw1p2", "sw2p1"]),
        (
            "generic-gpu-8x400g",
            "generic-64x400g",
            ["port1", "port2", "port3"],
        ),
    ] {
        assert_eq!(leaf_ports(server, json!({"leaf": leaf})), names, "{leaf}");
    }
}

#[test]
fn a_chassis_names_the_line_card_and_sonic_counts_lanes_over_unlike_cages() {
    let chassis = rows(&compute(
        "dgx-h100",
        96,
        json!({"leaf": "qfx5220-32cd", "spine": "ptx10008"}),
    ));

    // Cage 38 is the second on the second card of 36.
    assert_eq!(
        chassis
            .iter()
            .find(|row| row.to.cage == 38)
            .unwrap()
            .to
            .port,
        "et-1/0/1"
    );
    let managed = rows(&plan(json!({
        "servers": [{"model": "dgx-h100", "count": 64}],
        "fabrics": [{"role": "management", "leaf": "cx308p-48y-n", "spine": "cx532p-n"}]
    })));

    // 48 cages of one lane and 7 of four come before the last.
    assert_eq!(
        managed
            .iter()
            .find(|row| row.from.cage == 56)
            .unwrap()
            .from
            .port,
        "Ethernet76"
    );
}

#[test]
fn management_ports_have_names_of_their_own() {
    let managed = rows(&plan(json!({
        "servers": [{"model": "hgx-h100", "count": 4}],
        "fabrics": [{"role": "compute", "leaf": "qfx5240-64od"}, {"role": "management", "leaf": "sn2201"}]
    })));
    let slowest = managed
        .iter()
        .filter(|row| row.speed.0 == 1)
        .map(|row| &*row.from.port);
    assert_eq!(
        slowest.collect::<BTreeSet<_>>(),
        BTreeSet::from(["eth0", "management1", "re0:mgmt-0"])
    );
}

#[test]
fn a_split_cable_has_one_number_and_a_leg_for_each_link() {
    // Each leaf's first cage goes to the first two servers, which stand in the next rack.
    let rows = rows(&plan(
        json!({"servers": [{"model": "hgx-h100", "count": 4, "nics": {"compute": "connectx-7-osfp"}}], "room": {"slack": 0},
 "fabrics": [{"role": "compute", "leaf": "sn5600", "media": "copper"}]}),
    ));
    let first = rows
        .iter()
        .filter(|row| (&*row.to.device, row.to.cage) == ("compute-rail-leaf-001", 1));
    let labels: Vec<_> = first
        .map(|row| row.label.split_once('-').unwrap())
        .collect();
    assert_eq!(labels, [(labels[0].0, "1"), (labels[0].0, "2")]);
}

#[test]
fn a_row_says_where_both_ends_are() {
    let rows = rows(&compute(
        "dgx-h100",
        32,
        json!({"leaf": "qm9700", "media": "optics"}),
    ));
    let row = rows
        .iter()
        .find(|row| (&*row.from.device, &*row.from.port) == ("gpu-servers-006", "compute2/2"));
    let CableRow {
        from,
        to,
        metres,
        count,
        ..
    } = row.unwrap();
    assert_eq!(
        (&*from.rack, from.unit, from.cage, from.lanes),
        ("R01-02", Some(9), 2, (5, 8))
    );

    // GPU 3 goes to the fourth leaf, and the sixth server to the second half of its third cage.
    assert_eq!(
        (&*to.device, &*to.rack, to.unit),
        ("compute-rail-leaf-004", "R01-05", Some(45))
    );
    assert_eq!((&*to.port, to.cage, to.lanes), ("IB1/3/2", 3, (5, 8)));

    // 1.9002 up, 1.8 along, 0.4556 down and 1 of slack are 5.16 m.
    assert!(*count == 1 && metres.unwrap().0 >= 5.156 && !from.module.is_empty());
}

#[test]
fn pages_are_slices_of_the_whole() {
    let planned = example();
    let design = planned.project.design();
    let analysis = analyse(&planned.project);
    let all = rows(&planned);

    let page_of = |filter: CableFilter, rows| {
        CableSelection::new(design, &analysis, filter).page(design, &analysis, rows)
    };

    for first in (0..all.len() as u32 - 7).step_by(101) {
        let page = page_of(CableFilter::default(), first..first + 7);
        assert_eq!(
            (page.totals.links as usize, &page.rows[..]),
            (all.len(), &all[first as usize..][..7])
        );
    }

    let rail_links = CableFilter {
        bundle: Some(planned.bundle("GPU servers", "Rail leaf").id),
        ..CableFilter::default()
    };
    let rails = page_of(rail_links, 510..600);
    assert_eq!((rails.totals.links, rails.rows.len()), (512, 2));

    let past_the_end = page_of(CableFilter::default(), u32::MAX - 1..u32::MAX);
    assert!(past_the_end.rows.is_empty());
}

#[test]
fn the_schedule_and_the_bill_of_materials_agree() {
    for template in templates() {
        let project = template.project().unwrap();
        let analysis: Analysis = analyse(&project);
        let rows = all_cable_rows(project.design(), &analysis);
        let mut labels = BTreeSet::new();
        let mut ports = BTreeSet::new();
        // A cable is known by its label without the leg, and a module by its cage.
        let mut pieces: BTreeMap<&str, BTreeSet<(&str, u32)>> = BTreeMap::new();
        for row in &rows {
            assert!(labels.insert(&row.label), "{row:?}");
            assert_eq!(row.label.split('+').count() as u32, row.count, "{row:?}");
            let cables = row
                .label
                .split('+')
                .map(|label| (label.split('-').next().unwrap(), 0));
            pieces.entry(&row.part).or_default().extend(cables);
            for end in [&row.from, &row.to] {
                assert!(ports.insert((&end.device, &end.port)), "{row:?}");
                pieces
                    .entry(&end.module)
                    .or_default()
                    .insert((&end.device, end.cage));
            }
        }
        pieces.remove("");
        let scheduled: BTreeMap<&str, u32> = pieces
            .iter()
            .map(|(part, all)| (*part, all.len() as u32))
            .collect();
        let media = [PartKind::Cable, PartKind::Fibre, PartKind::Transceiver];
        let lines = analysis
            .summary
            .bom
            .lines
            .iter()
            .filter(|line| media.contains(&line.kind));
        let listed = lines
            .map(|line| (&*line.part, line.quantity()))
            .filter(|(_, count)| *count > 0)
            .collect();
        assert_eq!(scheduled, listed, "{}", project.name);
    }
}

#[test]
fn no_name_becomes_another_devices_name() {
    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 1}, {"model": "dgx-h100", "count": 1}],
        "fabrics": [{"role": "compute", "leaf": "qm9700", "spine": null, "attach": "block"}]
    }));
    let design = planned.project.design();
    let rename = |index: usize, name: &str| {
        Edit::PutGroup(Group {
            name: name.into(),
            ..design.groups[index].clone()
        })
    };
    let renamed = planned.edit(rename(0, "May")).edit(rename(1, "=may"));
    let devices: BTreeSet<String> = rows(&renamed)
        .into_iter()
        .map(|row| row.from.device)
        .collect();
    let second = format!("host-may-g{}-001", design.groups[1].id.0);
    assert_eq!(devices, BTreeSet::from(["host-may-001".to_owned(), second]));
}

#[test]
fn growing_within_the_plan_relabels_no_cable() {
    for family in ["juniper", "nvidia-infiniband", "asterfusion"] {
        let brief = json!({"servers": [{"model": "dgx-h100", "count": 21, "planned": 128}], "switches": family});
        let first = crate::support::plan(brief);
        let labels = |count: u32| -> std::collections::BTreeSet<_> {
            let project = first.pin("GPU servers", count).project;
            let rows = all_cable_rows(
                project.design(),
                &closplan_core::pipeline::analyse(&project),
            );
            // A fibre that gains a second link gains a leg's number too.
            let cable = |label: &str| label.split('-').next().unwrap().to_owned();
            rows.into_iter()
                .map(|row| (cable(&row.label), row.from.device, row.from.port))
                .collect()
        };
        let before = labels(21);

        for count in [22, 72, 128] {
            let after = labels(count);
            assert_eq!(
                before.difference(&after).next(),
                None,
                "{family} at {count}"
            );
        }
    }
}
