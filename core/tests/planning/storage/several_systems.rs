//! A design with two file systems: how the traffic divides, and what each is held to.

use closplan_core::base::units::Seconds;
use closplan_core::flow::{Scenario, simulate};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::storage_sizing::StorageConstraint;
use closplan_core::storage_report::AcceptanceGate;
use serde_json::{Value, json};

use super::{CHECKPOINT, acceptance, assert_close, cluster, figure, report_of, row};
use crate::support::{Planned, assert_names, plan};

/// What 8 WEKApod nodes and 12 Ceph nodes write.
const WEKA: f64 = 8.0 * 32e9;
const CEPH: f64 = 12.0 * 4.62e9;

fn mixed_brief(storage: Value) -> Planned {
    plan(json!({
        "servers": [{"model": "dgx-h100", "count": 16, "planned": 32}, {"model": "gb200-nvl72-tray", "gpus": 72}],
        "switches": "nvidia-ethernet",
        "storage": storage,
        "workload": {"checkpoint_seconds": 60, "read_bytes_per_second_per_gpu": 1e9, "failures": 1}
    }))
}

/// 200 GPUs, for which the counts come to 8 WEKApod nodes and 12 Ceph nodes.
fn mixed() -> Planned {
    mixed_brief(json!([{"model": "wekapod-nitro"}, {"model": "ceph-nvme-node"}]))
}

/// 512 GPUs on a fabric that holds nothing back, and two WEKA clusters that take a quarter and
/// three quarters.
fn two_clusters(first_name: &str, workload: Value) -> Planned {
    let storage = json!([
        {"model": "wekapod-nitro", "count": 8, "name": first_name},
        {"model": "wekapod-nitro", "count": 24, "name": "Large"}
    ]);
    cluster(64, storage, workload, Value::Null)
}

#[track_caller]
fn marks(gate: &AcceptanceGate, measure: &str) -> [String; 2] {
    let check = gate
        .checks
        .iter()
        .find(|check| check.measure == measure)
        .expect(measure);
    [check.predicted.to_string(), check.passes.to_string()]
}

#[test]
fn each_file_system_has_its_own_marks() {
    let gate = acceptance(&mixed()).gates.remove(1);

    assert_eq!(
        marks(&gate, "Storage: Write bandwidth"),
        ["256 GB/s", "205 GB/s or more"]
    );
    assert_eq!(
        marks(&gate, "Storage 2: Write bandwidth"),
        ["55.4 GB/s", "44.4 GB/s or more"]
    );
}

#[test]
fn a_file_system_is_held_to_its_share_of_the_need() {
    let workload =
        json!({"checkpoint_seconds": CHECKPOINT / 1000e9, "read_bytes_per_second_per_gpu": 1e9});
    let gate = acceptance(&two_clusters("Small", super::unhindered(workload)))
        .gates
        .remove(1);

    // A quarter and three quarters of 1,000 GB/s are more than 80% of the predictions.
    assert_eq!(
        marks(&gate, "Small: Write bandwidth"),
        ["256 GB/s", "250 GB/s or more"]
    );
    assert_eq!(
        marks(&gate, "Large: Write bandwidth"),
        ["768 GB/s", "750 GB/s or more"]
    );
}

#[test]
fn front_and_back_groups_are_one_file_system() {
    let plan = acceptance(&mixed_brief(
        json!([{"model": "vast-cbox"}, {"model": "vast-dbox"}]),
    ));

    assert_eq!(plan.gates[1].checks[0].measure, "Write bandwidth");
    assert_eq!((plan.gates[1].percent, plan.gates[1].servers), (100, 34));
    assert_names(&plan.gates[1].title(), &["100%", "34"]);
    assert_eq!(plan.gates[1].loads.len(), 1);
}

#[test]
fn a_bottleneck_in_one_group_gives_its_share_and_the_whole_rate() {
    let project = mixed().project;
    let outcome = simulate(&project, &analyse(&project), &Scenario::checkpoint())
        .unwrap()
        .traffic
        .remove(0);
    assert_close(outcome.overall_rate().unwrap().0, WEKA + CEPH);

    // Both groups fill at once, so either can be named: 256 and 55.4 of 311 GB/s.
    let sentence = outcome.bottleneck.unwrap().sentence;
    let endings = [("256", "82.2"), ("55.4", "17.8")].map(|(rate, share)| {
        format!(
            "{rate} GB/s in total. That group takes {share}% of the traffic, which limits the total \
             to 311 GB/s."
        )
    });
    assert!(
        endings.iter().any(|ending| sentence.ends_with(ending)),
        "{sentence}"
    );
}

#[test]
fn backend_traffic_follows_a_groups_share_of_the_write_rate() {
    let report = report_of(&mixed());
    let backend = |group: usize| {
        figure(
            &report.groups[group].sections,
            "backend_write_bytes_per_second",
        )
    };

    // A Ceph node sends on 2 of its 3 copies, and a WEKA node 6 blocks for every 5 of data.
    let writes = CHECKPOINT / 60.0;
    assert_close(backend(0), writes * WEKA / (WEKA + CEPH) * 1.2);
    assert_close(backend(1), writes * CEPH / (WEKA + CEPH) * 2.0);
}

#[test]
fn sizing_says_that_its_pace_and_its_shares_are_its_own() {
    let report = report_of(&mixed());
    let needs = &report.groups[0].needs;
    let steps = needs
        .iter()
        .find(|need| need.constraint == StorageConstraint::Endurance)
        .unwrap()
        .working
        .plain_steps();

    let alone = format!(
        "8 nodes of this group alone would write a checkpoint in {}",
        Seconds(CHECKPOINT / WEKA)
    );
    assert!(steps[1].contains(&alone), "{steps:?}");
    assert!(
        steps[2].starts_with("The job's own interval can differ"),
        "{steps:?}"
    );
    assert!(
        steps
            .iter()
            .any(|step| step.starts_with("That share is used only for sizing")),
        "{steps:?}"
    );
}

#[test]
fn the_fewest_nodes_are_not_said_to_survive_failures_at_once() {
    let report = report_of(&mixed());
    let least = row(&report.groups[0].sections, "least_healthy_nodes");

    // 7 blocks at 2 to a node.
    assert_eq!(least.text(), "4 nodes");
    assert!(
        least.label.contains("with a rebuild between failures"),
        "{}",
        least.label
    );
}
