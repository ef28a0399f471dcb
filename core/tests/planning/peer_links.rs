//! Peer links between the two leaves of a pair: their count, ports, figures and findings.

use closplan_core::base::units::Gbps;
use closplan_core::catalog::{Catalog, Role};
use closplan_core::design::finding::{FindingCode, Severity};
use closplan_core::design::{Bundle, Edit, apply};
use closplan_core::pipeline::wire::Link;
use serde_json::{Value, json};

use crate::support::{Planned, assert_names, compute, plan, project};

/// DGX H100 servers on a linked pair of QM9700, with further keys for the fabric.
fn infiniband_pair(server_count: u32, mut fabric: Value) -> Planned {
    fabric["leaf"] = json!("qm9700");
    if fabric["peer_links"].is_null() {
        fabric["peer_links"] = json!(true);
    }
    compute("dgx-h100", server_count, fabric)
}

/// The links of every bundle from a group to itself.
fn peer_links(planned: &Planned) -> Vec<&Link> {
    let bundles = &planned.project.design().bundles;
    let links = planned.map.links.iter();
    links
        .filter(|link| bundles[usize::from(link.bundle)].is_peer())
        .collect()
}

#[test]
fn eight_dgx_on_two_qm9700_get_the_sixteen_twin_port_cables_of_a_basepod() {
    // 8 servers × 4 rails are 32 links on each leaf, and at 1:1 as many cross, two to a cable.
    let pair = infiniband_pair(8, json!({}));
    pair.assert_no_errors();
    assert_eq!(pair.switches(Role::Compute), [2, 0, 0]);
    assert_eq!(pair.links(Role::Compute), [64, 0, 0]);
    assert_eq!(pair.fabric(Role::Compute).links.other, 32);
    assert_eq!(pair.quantity("dac-osfp-800g-2m"), 16);

    assert_eq!(pair.ratio(Role::Compute), Some(1.0));
    assert_eq!(pair.fabric(Role::Compute).bisection, Gbps(32 * 400));
    assert!(!pair.has(FindingCode::RailOnly));
    assert_names(
        &pair.built("Rail leaf").working.0.join(". "),
        &["12.8", "32"],
    );

    for link in peer_links(&pair) {
        assert_eq!([link.lower.device, link.upper.device], [0, 1]);
        assert_eq!(link.lower.cage, link.upper.cage);
    }
}

#[test]
fn only_gpu_links_count_when_one_pair_carries_every_role() {
    // 12 servers × 8 GPUs are 48 links of 400G on each leaf. All other ports go to both leaves.
    let pair = plan(json!({
        "servers": [{"model": "hgx-h100", "count": 12}],
        "storage": [{"model": "ceph-nvme-node", "count": 6}],
        "fabrics": [{"role": "compute", "also": ["storage"], "leaf": "sn5600",
                     "peer_links": true, "peer_gbps": 400}]
    }));
    pair.assert_no_errors();
    assert_eq!(pair.switches(Role::Compute), [2, 0, 0]);
    assert_eq!(pair.fabric(Role::Compute).links.other, 48);
    assert_eq!(pair.ratio(Role::Compute), Some(1.0));
    assert!(!pair.has(FindingCode::SinglePointOfFailure));
}

#[test]
fn thirty_two_servers_of_four_links_fill_a_pair_exactly() {
    // Each leaf has 32 × 2 host links in 32 cages, and the other 32 cages carry as much across.
    let fabric = json!({"leaf": "sn5600", "peer_links": true});
    let pair = compute("generic-gpu-4x400g", 32, fabric);
    assert!(!pair.has(FindingCode::PairOutgrown));
    assert_eq!(peer_links(&pair).len(), 32);
    assert_eq!(pair.fabric(Role::Compute).free_cages, 0);
}

#[test]
fn every_small_pair_meets_its_ratio_with_no_cable_to_spare_or_is_outgrown() {
    let catalog = Catalog::default();
    let servers = catalog.models().filter(|model| model.gpus.is_some());
    let mut fitting_count = 0;

    for (server, turn) in servers.zip(0..) {
        for leaf in ["sn5600", "qm9700", "generic-64x400g"] {
            let target = 1 + turn % 2;
            let attach = if turn % 3 == 0 { "block" } else { "rail" };
            let fabric = json!({"leaf": leaf, "peer_links": true, "attach": attach,
                                "oversubscription": target, "also": ["storage"]});
            let pair = compute(&server.id, 2 + turn % 5, fabric);
            if pair.summary.has_errors() || pair.has(FindingCode::PairOutgrown) {
                continue;
            }

            let links = peer_links(&pair);
            let links_per_cable = f64::from(pair.map.mode(links[0].lower).unwrap().links);
            let pair_count = f64::from(pair.switches(Role::Compute)[0] / 2);
            let cables = links.len() as f64 / links_per_cable / pair_count;

            // Where every GPU is on both leaves nothing has to cross, so there is no ratio.
            let Some(ratio) = pair.ratio(Role::Compute) else {
                assert_eq!(cables, 2.0, "{} on {leaf}", server.id);
                continue;
            };

            // With one cable fewer, any pair that has over two would miss its target.
            let is_needed = cables == 2.0 || ratio * cables / (cables - 1.0) > f64::from(target);
            assert!(
                ratio <= f64::from(target) && is_needed,
                "{} on {leaf}",
                server.id
            );
            fitting_count += 1;
        }
    }
    assert!(fitting_count >= 20, "only {fitting_count} pairs fit");
}

#[test]
fn the_count_follows_the_ratio_and_fills_two_cables_at_least() {
    let count = |servers, fabric| peer_links(&infiniband_pair(servers, fabric)).len();

    // 32 ÷ 2, then 32 ÷ 3 = 10.7 in whole twin-port cables, then 4 ÷ 4 raised to two cables.
    assert_eq!(count(8, json!({"oversubscription": 2})), 16);
    assert_eq!(count(8, json!({"oversubscription": 3})), 12);
    assert_eq!(count(1, json!({"oversubscription": 4})), 4);
}

#[test]
fn dual_homed_hosts_need_only_the_fewest_peer_links() {
    let pair = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 16}],
        "storage": [{"model": "wekapod-nitro", "count": 8}],
        "fabrics": [{"role": "storage", "leaf": "sn5600", "peer_links": true}]
    }));
    pair.assert_no_errors();
    assert_eq!(pair.switches(Role::Storage), [2, 0, 0]);
    assert_eq!(peer_links(&pair).len(), 2);

    // Nothing must cross, so the hosts' own links bound the bisection.
    let figures = pair.fabric(Role::Storage);
    assert_eq!(figures.oversubscription, None);
    assert_eq!(figures.bisection.0, figures.host_bandwidth.0 / 2);
}

#[test]
fn each_plane_has_its_own_pair() {
    // Each plane has 8 servers × 8 links of 400G, so 32 on a leaf, which 16 links of 800G carry.
    let fabric = json!({"leaf": "sn5600", "planes": 2, "peer_links": true});
    let pairs = compute("dgx-b300", 8, fabric);
    pairs.assert_no_errors();
    assert_eq!(pairs.switches(Role::Compute), [4, 0, 0]);

    let ends: Vec<[u32; 2]> = peer_links(&pairs)
        .iter()
        .map(|link| [link.lower.device, link.upper.device])
        .collect();
    assert_eq!(ends, [[[0, 1]; 16], [[2, 3]; 16]].concat());
}

#[test]
fn too_few_pinned_links_miss_the_ratio_and_narrow_the_bisection() {
    let pair = infiniband_pair(8, json!({"peer_links": 8}));
    let figures = pair.fabric(Role::Compute);
    assert_eq!(pair.ratio(Role::Compute), Some(4.0));
    assert_eq!(figures.bisection, Gbps(8 * 400));
    assert_eq!(figures.per_gpu(Role::Compute).unwrap().across, Gbps(100));

    assert_eq!(peer_links(&pair.fixed(FindingCode::RatioMissed)).len(), 32);
}

#[test]
fn a_ninth_server_outgrows_the_pair_and_the_fix_makes_room() {
    // 36 host links leave 28 of a QM9700's 64 ports, where 1:1 takes 36.
    let pair = infiniband_pair(9, json!({}));
    let finding = pair.finding(FindingCode::PairOutgrown);
    assert_eq!(finding.severity, Severity::Warning);
    assert_names(&finding.message, &["36", "28"]);
    assert_eq!(pair.ratio(Role::Compute), Some(36.0 / 28.0));
    assert!(!pair.has(FindingCode::RatioMissed));

    let fixed = pair.fixed(FindingCode::PairOutgrown);
    assert_eq!(fixed.links(Role::Compute)[0], 72);
    assert!(fixed.ratio(Role::Compute).unwrap() <= 1.0);
}

#[test]
fn spines_replace_the_peer_links_where_no_switch_is_large_enough() {
    let pair = infiniband_pair(64, json!({}));
    let finding = pair.finding(FindingCode::PairOutgrown);
    assert_eq!(finding.severity, Severity::Error);

    // 512 links, 32 to a leaf, and 512 uplinks, 64 to a spine.
    let fixed = pair.fixed(FindingCode::PairOutgrown);
    assert_eq!(fixed.switches(Role::Compute), [16, 8, 0]);
    assert!(peer_links(&fixed).is_empty());
}

#[test]
fn pinned_links_take_their_ports_before_the_hosts() {
    // 40 peer links leave 24 ports, which hold 6 servers of 4 links each.
    let pair = infiniband_pair(8, json!({"peer_links": 40}));
    assert_eq!(peer_links(&pair).len(), 40);
    assert_eq!(pair.links(Role::Compute)[0], 6 * 8);
    assert_eq!(peer_links(&pair.fixed(FindingCode::PairOutgrown)).len(), 32);
}

#[test]
fn a_growing_pair_moves_no_cable() {
    let small = infiniband_pair(3, json!({}));
    assert!(small.pin("GPU servers", 8).keeps_cables_of(&small));

    let planned = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 3, "planned": 8}],
        "fabrics": [{"role": "compute", "leaf": "qm9700", "peer_links": true}]
    }));
    assert_eq!(peer_links(&planned).len(), 32);
}

#[test]
fn pairs_under_spines_get_two_cables_each() {
    // Two peer cages leave 62, of which 31 face hosts: 62 links of 400G, so 128 servers need 3 pairs.
    let fabric = plan(json!({
        "servers": [{"model": "dgx-h100", "count": 128}], "storage": [],
        "fabrics": [{"role": "storage", "leaf": "sn5600", "spine": "sn5600", "peer_links": true}]
    }));
    fabric.assert_no_errors();

    let ends: Vec<[u32; 2]> = peer_links(&fabric)
        .iter()
        .map(|link| [link.lower.device, link.upper.device])
        .collect();
    assert_eq!(ends, [[0, 1], [0, 1], [2, 3], [2, 3], [4, 5], [4, 5]]);
}

#[test]
fn malformed_peer_links_are_refused() {
    for mut fabric in [
        json!({"peer_links": "many"}),
        json!({"peer_links": -1}),
        json!({"peer_links": 1_000_000}),
        json!({"peer_gbps": 400}),
        json!({"peer_links": true, "leaves": 3}),
        json!({"peer_links": true, "spines": 2}),
    ] {
        fabric["role"] = json!("compute");
        let brief = json!({"servers": [{"model": "dgx-h100", "count": 4}], "fabrics": [fabric]});
        assert!(project(&brief).is_err(), "{brief}");
    }

    // A group has one bundle of peer links at most, and only leaves have any.
    let linked = infiniband_pair(8, json!({"spine": "qm9700"}));
    for name in ["Rail leaf", "Compute spine"] {
        let id = linked.group(name).id;
        let bundle = Bundle::new(linked.project.design().next_bundle_id(), id, id, None);
        assert!(apply(&linked.project, &Edit::PutBundle(bundle)).is_err());
    }
}

#[test]
fn a_speed_that_the_leaves_lack_is_reported_with_a_fix() {
    let pair = infiniband_pair(8, json!({"peer_gbps": 800}));
    assert_eq!(
        peer_links(&pair.fixed(FindingCode::SpeedMismatch)).len(),
        32
    );
}
