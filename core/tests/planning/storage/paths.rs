//! The path to storage, its latency, a rebuild, and the acceptance plan.

use closplan_core::design::finding::{Finding, FindingCode};
use closplan_core::storage_report::{StoragePathSegment, StorageReport, acceptance_plan};
use serde_json::{Value, json};

use super::drills::rates;
use super::{
    CHECKPOINT, LINK, TCP, acceptance, assert_close, assert_within, cluster, figure, report_of,
    row, sized, unhindered,
};
use crate::support::{Planned, assert_names, plan};

/// 64 DGX H100 with 200G storage ports at 2:1, and WEKApod nodes.
pub(super) fn example(nodes: Value, workload: Value, access: Value) -> Planned {
    plan(json!({
        "servers": [{"model": "dgx-h100", "count": 64}],
        "storage": [{"model": "wekapod-nitro", "count": nodes}],
        "workload": workload,
        "access": access,
        "fabrics": [{"role": "storage", "leaf": "cx664d-n", "spine": "cx732q-n", "oversubscription": 2}]
    }))
}

fn narrowest(report: &StorageReport, way: usize) -> (StoragePathSegment, f64) {
    let stage = report
        .path
        .iter()
        .find(|stage| stage.is_narrowest[way])
        .unwrap();
    (stage.part, stage.supply[way].unwrap().0)
}

#[track_caller]
pub(super) fn only_finding(planned: &Planned, code: FindingCode) -> Finding {
    let mut findings = report_of(planned).findings;
    assert_eq!(
        findings
            .iter()
            .map(|finding| finding.code)
            .collect::<Vec<_>>(),
        [code],
        "{findings:#?}"
    );
    findings.remove(0)
}

/// The label of the finding's fix, which must leave the report with nothing to report.
#[track_caller]
pub(super) fn apply_only_fix(planned: &Planned, code: FindingCode) -> String {
    let fix = only_finding(planned, code).fix.unwrap();
    assert_eq!(report_of(&planned.edit(fix.edit)).findings, []);
    fix.label
}

#[test]
fn every_stage_of_the_example_has_its_supply() {
    let report = report_of(&example(
        json!(8),
        json!({"read_bytes_per_second_per_gpu": 1e9}),
        json!({}),
    ));
    let expected = [
        (StoragePathSegment::ServerNics, 64.0 * LINK, 64.0 * LINK),
        (StoragePathSegment::LeafUplinks, 32.0 * LINK, 32.0 * LINK),
        (StoragePathSegment::Spine, 16.0 * LINK, 16.0 * LINK),
        // At 5+2 a node's ports also take 1.2 bytes from its peers for each byte written.
        (
            StoragePathSegment::StoragePorts,
            16.0 * LINK,
            16.0 * LINK / 2.2,
        ),
        (StoragePathSegment::Nodes, 568e9, 256e9),
    ];
    assert_eq!(report.path.len(), expected.len());
    for (stage, (part, read, write)) in report.path.iter().zip(expected) {
        assert_eq!(stage.part, part);
        assert_close(stage.supply[0].unwrap_or_default().0, read);
        assert_close(stage.supply[1].unwrap().0, write);
    }
    assert_eq!(
        report.narrowest[0],
        "Reads are limited by the storage nodes to 568 GB/s, and the workload needs 512 GB/s."
    );
}

#[test]
fn uplinks_that_are_too_narrow_are_named_and_widened() {
    let planned = example(
        json!("auto"),
        json!({"read_bytes_per_second_per_gpu": 4e9}),
        json!({}),
    );
    assert_eq!(
        narrowest(&report_of(&planned), 0).0,
        StoragePathSegment::LeafUplinks
    );
    let finding = only_finding(&planned, FindingCode::PathTooNarrow);
    assert_names(
        &finding.message,
        &["Reads", "2.05 TB/s", "1.57 TB/s", "leaf uplinks"],
    );

    let fix = finding.fix.unwrap();
    assert_eq!(fix.label, "Use 1:1");

    // All of the reads then reach the nodes, and fill them to 2,048 ÷ (29 × 71) = 99.5%.
    assert_eq!(
        apply_only_fix(&planned.edit(fix.edit), FindingCode::NoHeadroom),
        "Use 20% headroom"
    );
}

#[test]
fn a_checkpoint_with_few_shards_is_held_by_their_servers() {
    let planned = sized(
        "wekapod-nitro",
        unhindered(json!({"checkpoint_shards": 8, "checkpoint_seconds": 30})),
    );
    let report = report_of(&planned);
    assert_eq!(narrowest(&report, 1).0, StoragePathSegment::ServerNics);
    assert_close(
        figure(&report.sections, "checkpoint_stall_seconds"),
        CHECKPOINT / (2.0 * LINK),
    );
    assert_eq!(
        apply_only_fix(&planned, FindingCode::CheckpointTargetMissed),
        "Set the target to 57.9 s"
    );
}

#[test]
fn the_protocol_sets_the_overhead_and_each_servers_limit() {
    let jbofs = |access: Value, workload: Value| {
        cluster(
            2,
            json!([{"model": "nvme-of-jbof", "count": 4}]),
            unhindered(workload),
            json!({"access": access}),
        )
    };
    let cases = [
        (json!({}), StoragePathSegment::ServerNics, 4.0 * LINK),
        (
            json!({"without_gpudirect": true}),
            StoragePathSegment::Software,
            100e9,
        ),
        (
            json!({"protocol": "nvme-tcp"}),
            StoragePathSegment::Software,
            50e9,
        ),
        (
            json!({"protocol": "nvme-tcp", "host_bytes_per_second": 1e12}),
            StoragePathSegment::ServerNics,
            200e9 * TCP,
        ),
    ];
    for (access, part, rate) in cases {
        let report = report_of(&jbofs(access.clone(), json!({})));
        assert_eq!(narrowest(&report, 1).0, part, "{access}");
        assert_close(narrowest(&report, 1).1, rate);
        // The simulation sees the same limits.
        assert_close(
            figure(&report.sections, "checkpoint_write_seconds"),
            CHECKPOINT / rate,
        );
        assert_eq!(
            row(&report.sections, "needs_lossless").quantity.to_json(),
            access["protocol"].is_null()
        );
    }
    let slow = jbofs(
        json!({"protocol": "nvme-tcp"}),
        json!({"checkpoint_seconds": 60}),
    );
    assert_eq!(
        apply_only_fix(&slow, FindingCode::CheckpointTargetMissed),
        "Use NVMe/RoCE"
    );
    let lone = jbofs(
        json!({"without_gpudirect": true}),
        json!({"server_read_bytes_per_second": 60e9}),
    );
    assert_eq!(
        apply_only_fix(&lone, FindingCode::PathTooNarrow),
        "Use GPUDirect"
    );
}

#[test]
fn servers_that_mirror_send_every_copy_themselves() {
    let mirrored = json!({"protection": {"scheme": "replicas", "data": 1, "parity": 1}});
    let planned = cluster(
        1,
        json!([{"model": "nvme-of-jbof", "count": 4, "storage": mirrored}]),
        unhindered(json!({})),
        Value::Null,
    );
    let report = report_of(&planned);
    assert_close(
        figure(&report.sections, "checkpoint_write_seconds"),
        2.0 * CHECKPOINT / (2.0 * LINK),
    );
    assert_eq!(
        figure(&report.groups[0].sections, "backend_bytes_per_byte"),
        0.0
    );
}

#[test]
fn a_rebuild_takes_its_share_of_the_survivors() {
    let rebuild = |protection: Value| {
        let storage = json!([{"model": "ceph-nvme-node", "count": 11, "storage": {"protection": protection}}]);
        let figures = report_of(&cluster(8, storage, json!({}), Value::Null))
            .groups
            .remove(0)
            .sections;
        ["rebuild_seconds", "backend_rebuild_bytes_per_second"].map(|key| figure(&figures, key))
    };
    let full = 153.6e12 * 0.85;

    // A quarter of ten nodes, whose drives take 3 × 4.62 GB/s and whose 2 × 100G are shared with
    // clients.
    let [time, traffic] = rebuild(json!({"scheme": "replicas", "data": 1, "parity": 2}));
    assert_close(time, full / (2.5 * 13.86e9));
    assert_close(traffic, 2.5 * 13.86e9);

    // At 6+2 they read 9.34 GB/s, and six bytes for each one that is rebuilt.
    let [time, traffic] = rebuild(json!({"scheme": "erasure", "data": 6, "parity": 2}));
    assert_close(time, full * 6.0 / (2.5 * 9.34e9));
    assert_close(traffic, 2.5 * 9.34e9);
}

#[test]
fn wear_follows_the_checkpoints_that_are_written() {
    let workload = json!({"checkpoint_interval_seconds": 3600.0 - CHECKPOINT / 256e9, "write_amplification": 3});
    let figures = report_of(&example(json!(8), workload, json!({})))
        .groups
        .remove(0)
        .sections;
    let dwpd = 24.0 * CHECKPOINT * 1.4 * 3.0 / (8.0 * 107.52e12);
    assert_close(figure(&figures, "dwpd"), dwpd);
    assert_close(figure(&figures, "tbw"), dwpd * 7.68 * 365.0 * 5.0);
    assert_close(figure(&figures, "drive_life_years"), 5.0 / dwpd);
}

#[test]
fn the_latency_budget_adds_up_and_queueing_makes_the_tail() {
    // The nodes are half busy: 512 × 17,578 ÷ 18M IOPS.
    let workload = json!({"random_iops_per_gpu": 9e6 / 512.0, "batch_bytes": 1e8});
    let figures = report_of(&example(json!(8), workload, json!({}))).sections;

    // Leaf, spine and leaf at 500 ns, both ways. The slowest link is 200G.
    assert_close(figure(&figures, "switch_seconds"), 3e-6);
    assert_close(figure(&figures, "serialization_seconds"), 4178.0 / 25e9);
    let cable = figure(&figures, "cable_seconds");

    // Between 4 and 100 m, both ways, at 198,000 km/s.
    assert!((2.0 * 4.0 / 1.98e8..2.0 * 100.0 / 1.98e8).contains(&cable));
    let idle = 3e-6 + 4178.0 / 25e9 + cable + 53e-6 + 92e-6;
    assert_close(figure(&figures, "p50_seconds"), idle);

    // In M/M/1 half of all requests wait, and 1% longer than 2 × ln 50 = 7.824 service times.
    assert_within(
        figure(&figures, "p99_seconds") - idle,
        7.824 * 118.5e-6,
        1e-8,
    );
    assert_close(
        figure(&figures, "first_batch_seconds"),
        idle + 512.0 * 1e8 / 568e9,
    );
}

#[test]
fn a_measured_latency_stands_whether_the_protocols_estimate_is_shorter_or_longer() {
    // WEKA's protocol is put at 53 µs.
    for measured in [200e-6, 30e-6] {
        let storage = json!({"measured": {"origin": "fio", "latency_seconds": measured}});
        let planned = plan(json!({
            "servers": [{"model": "dgx-h100", "count": 8}],
            "storage": [{"model": "wekapod-nitro", "count": 8, "storage": storage}]
        }));
        assert_close(
            figure(&report_of(&planned).sections, "idle_read_seconds"),
            measured,
        );
    }
}

#[test]
fn a_first_token_waits_for_its_reads_in_turn() {
    let workload = json!({"purpose": "inference", "batch_bytes": 1e9, "dependent_reads": 10});
    let figures = report_of(&example(json!(8), workload, json!({}))).sections;
    assert_close(
        figure(&figures, "first_token_seconds"),
        10.0 * figure(&figures, "idle_read_seconds") + 1e9 / LINK,
    );
}

#[test]
fn a_missed_latency_target_is_mended_by_more_nodes() {
    let workload = json!({"read_bytes_per_second_per_gpu": 1e9, "p99_seconds": 0.002});

    // The p99 is 148 + 118.5 × ln 70 ÷ 0.3 = 1,826 µs at 70% busy, and 2,195 µs at 75%.
    // So it takes 7.21 busy nodes ÷ 0.7.
    assert_eq!(
        apply_only_fix(
            &example(json!(8), workload.clone(), json!({})),
            FindingCode::LatencyTargetMissed
        ),
        "Use 11 nodes"
    );
    assert_eq!(
        apply_only_fix(
            &example(json!("auto"), workload, json!({})),
            FindingCode::LatencyTargetMissed
        ),
        "Use 45% headroom"
    );
}

#[test]
fn rdma_is_advised_only_with_a_reason() {
    let advice = |workload: Value| {
        let planned = cluster(
            8,
            json!([{"model": "nvme-of-jbof", "count": 8}]),
            workload,
            Value::Null,
        );
        let advice = row(&report_of(&planned).sections, "advice").clone();
        format!(
            "{}: {}",
            advice.quantity.to_json().as_str().unwrap(),
            advice.working.plain_steps()[0]
        )
    };
    assert_names(
        &advice(json!({"read_bytes_per_second_per_gpu": 1e9})),
        &["tcp:", "8 GB/s"],
    );
    assert_names(
        &advice(json!({"read_bytes_per_second_per_gpu": 4e9})),
        &["rdma:", "32 GB/s"],
    );

    // 107 µs by RDMA, and 122 by TCP.
    assert_names(
        &advice(json!({"p99_seconds": 115e-6})),
        &["rdma:", "NVMe/TCP", "p99"],
    );
}

#[test]
fn the_plan_predicts_each_gate_and_drill() {
    let planned = cluster(
        4,
        json!([{"model": "wekapod-nitro", "count": 8}]),
        unhindered(json!({"checkpoint_seconds": 24})),
        Value::Null,
    );
    let plan = acceptance(&planned);
    let writes: Vec<_> = plan
        .gates
        .iter()
        .map(|gate| {
            (
                gate.servers,
                gate.checks[0].predicted.to_string(),
                gate.checks[0].passes.to_string(),
            )
        })
        .collect();

    // Two servers have 4 × 49 GB/s, and pass at 80% of that. Four fill the nodes, and must meet the
    // target.
    assert_eq!(
        writes,
        [
            (2, "196 GB/s".to_owned(), "157 GB/s or more".to_owned()),
            (4, "256 GB/s".to_owned(), "236 GB/s or more".to_owned())
        ]
    );

    let drill = |action: &str| {
        plan.drills
            .iter()
            .find(|drill| drill.action.contains(action))
            .unwrap()
    };
    assert_eq!(rates(drill("Power off")), ["392 GB/s", "224 GB/s"]);
    assert_eq!(rates(drill("2 spines")), ["196 GB/s", "196 GB/s"]);
}

#[test]
fn a_half_built_design_has_no_path_and_says_why() {
    let unwired = cluster(
        8,
        json!([{"model": "wekapod-nitro"}]),
        json!({}),
        json!({"fabrics": []}),
    );
    let cases = [
        (
            cluster(8, json!([]), json!({}), Value::Null),
            "Add storage nodes",
        ),
        (unwired, "Wire every GPU server"),
        (
            sized("wekapod-nitro", json!({})).pin("Server leaf", 2),
            "error finding",
        ),
    ];
    for (planned, cause) in cases {
        let report = report_of(&planned);
        assert!(
            report.path.is_empty() && report.narrowest[0].contains(cause),
            "{cause}"
        );
        let plan = acceptance_plan(
            &planned.project,
            &closplan_core::pipeline::analyse(&planned.project),
        );
        assert_eq!(plan.unwrap_err().message, report.narrowest[0]);
        assert!(
            row(&report.sections, "checkpoint_write_seconds")
                .quantity
                .to_json()
                .is_null()
        );
    }
}
