//! Whether the working and the findings account for the figures beside them.

use closplan_core::base::ErrorCode;
use closplan_core::base::parse;
use closplan_core::base::units::Bytes;
use closplan_core::design::finding::{FindingCode, FindingSubject, Severity};
use closplan_core::design::{DeviceCount, Edit, Workload};
use closplan_core::flow::{BottleneckKind, Scenario, simulate};
use closplan_core::pipeline::storage_sizing::StorageConstraint;
use closplan_core::storage_report::{StorageGroupReport, StoragePathSegment};
use serde_json::{Value, json};

use super::paths::{apply_only_fix, example, only_finding};
use super::{CHECKPOINT, alone, assert_close, cluster, figure, pooled, report_of, row, sized};
use crate::support::assert_names;

fn steps(group: &StorageGroupReport, constraint: StorageConstraint) -> Vec<String> {
    group
        .needs
        .iter()
        .find(|need| need.constraint == constraint)
        .unwrap()
        .working
        .plain_steps()
}

#[test]
fn the_group_behind_is_added_with_its_cables_and_is_an_error_without_them() {
    let bare = sized(
        "vast-cbox",
        json!({"checkpoint_seconds": CHECKPOINT / 80e9}),
    );
    assert_eq!(
        bare.finding(FindingCode::NoBacking).severity,
        Severity::Error
    );
    let whole = bare.fixed(FindingCode::NoBacking);
    let back = whole.group("Ceres v2 DBox");

    // 80 GB/s takes 8 DBoxes, which have 4 ports each.
    assert_eq!(
        (back.count, whole.built(&back.name).count),
        (DeviceCount::Auto, 8)
    );
    assert_eq!(
        whole
            .wired(&back.name, "Storage backend leaf")
            .links
            .link_count(),
        32
    );
    assert_close(
        figure(&report_of(&whole).sections, "checkpoint_write_seconds"),
        CHECKPOINT / 80e9,
    );

    let cut = whole.edit(Edit::RemoveBundle(
        whole.bundle(&back.name, "Storage backend leaf").id,
    ));
    assert_eq!(
        cut.finding(FindingCode::NoBacking).severity,
        Severity::Error
    );
    assert!(report_of(&cut).path.is_empty());
    assert!(
        simulate(
            &cut.project,
            &closplan_core::pipeline::analyse(&cut.project),
            &Scenario::checkpoint()
        )
        .is_err()
    );
    assert_eq!(
        cut.fixed(FindingCode::NoBacking)
            .wired(&back.name, "Storage backend leaf")
            .links
            .link_count(),
        32
    );
}

#[test]
fn background_checkpoints_wear_the_drives_at_the_interval_that_is_shown() {
    let workload =
        json!({"asynchronous": true, "checkpoint_seconds": 60, "checkpoint_interval_seconds": 10});
    let report = report_of(&sized("wekapod-nitro", workload));

    // 86,400 ÷ (60 + 1.1) × 5.67 TB × 1.4 ÷ 107.52 TB = 104.4.
    assert_eq!(
        (
            report.groups[0].count,
            figure(&report.sections, "checkpoint_interval_seconds")
        ),
        (105, 60.0)
    );
    assert_eq!(
        steps(&report.groups[0], StorageConstraint::Endurance)[0],
        "The interval between checkpoints is 60 s"
    );
}

#[test]
fn a_background_checkpoint_with_no_target_is_written_within_its_interval() {
    let needs =
        alone(json!({"gpus": 512, "asynchronous": true, "checkpoint_interval_seconds": 600}));
    assert_close(figure(&needs, "write_bytes_per_second"), 9.45e9);
    assert!(
        row(
            &alone(json!({"asynchronous": true})),
            "write_bytes_per_second"
        )
        .quantity
        .to_json()
        .is_null()
    );
}

#[test]
fn nodes_are_pinned_where_headroom_would_overfill_the_uplinks() {
    // 1,280 ÷ 71 = 18.03 busy nodes, over 0.7. With 45% headroom the uplinks would need 1,856 of
    // 1,569 GB/s.
    let workload = json!({"read_bytes_per_second_per_gpu": 2.5e9, "p99_seconds": 0.002});
    assert_eq!(
        apply_only_fix(
            &example(json!("auto"), workload, json!({})),
            FindingCode::LatencyTargetMissed
        ),
        "Use 26 nodes"
    );
}

#[test]
fn a_latency_with_no_bound_names_the_full_queue() {
    let message = |nodes: u32, rate: f64| {
        let workload = json!({"read_bytes_per_second_per_gpu": rate, "p99_seconds": 0.002});
        let findings = report_of(&example(json!(nodes), workload, json!({}))).findings;
        findings
            .into_iter()
            .find(|finding| finding.code == FindingCode::LatencyTargetMissed)
            .unwrap()
            .message
    };

    // 640 of 568 GB/s, and then 2,048 of 1,569.
    assert_names(&message(8, 1.25e9), &["2 ms", "nodes", "113%"]);
    let links = message(32, 4e9);
    assert_names(&links, &["2 ms", "leaf uplinks", "131%"]);
}

#[test]
fn a_groups_share_is_in_its_arithmetic() {
    let storage = json!([{"model": "ddn-ai400x3", "count": 2}, {"model": "wekapod-nitro"}]);
    let report = report_of(&cluster(
        64,
        storage,
        json!({"checkpoint_seconds": 10}),
        Value::Null,
    ));

    // (567 − 2 × 110) ÷ 567 = 61.2%.
    assert_eq!(
        steps(&report.groups[1], StorageConstraint::Write)[1],
        "567 GB/s of writes × 61.2% ÷ 32 GB/s per node = 10.8"
    );

    let twins = json!([{"model": "wekapod-nitro"}, {"model": "wekapod-nitro"}]);
    let report = report_of(&cluster(
        8,
        twins,
        json!({"purpose": "inference", "hot_bytes": 2e15}),
        Value::Null,
    ));
    assert_eq!(
        steps(&report.groups[0], StorageConstraint::Capacity)[2],
        "2 PB × 50% = 1 PB"
    );
    assert!(
        row(&report.groups[0].sections, "fill")
            .working
            .plain_steps()[0]
            .ends_with("2 PB × 50% = 1 PB")
    );
}

#[test]
fn a_pool_says_what_is_unknown_and_why_its_links_seem_to_carry_more() {
    let planned = pooled(Value::Null);
    assert!(!planned.has(FindingCode::BackendSharesStorage));
    let report = report_of(&planned);
    let reason = &report.groups[0].reason;
    assert!(
        reason.starts_with("Partly checked") && reason.contains("no figure for capacity"),
        "{reason}"
    );
    let links = report
        .path
        .iter()
        .find(|stage| stage.part == StoragePathSegment::ServerNics)
        .unwrap()
        .working
        .plain_steps();
    assert_eq!(
        links[2],
        "Each server's ports carry 98 GB/s, and so 4 carry 392 GB/s"
    );
    assert!(links[3].contains("crosses no link"));
}

#[test]
fn too_few_nodes_counts_the_failures() {
    let storage = json!([{"model": "wekapod-nitro", "count": 12}]);
    let planned = cluster(
        64,
        storage,
        json!({"checkpoint_seconds": 15, "failures": 2}),
        Value::Null,
    );

    let finding = planned.finding(FindingCode::TooFewNodes);
    assert_eq!(
        finding.subject,
        FindingSubject::Group(planned.group("Storage").id)
    );
    assert_names(&finding.message, &["write", "14 nodes", "2", "12"]);
}

#[test]
fn capacity_takes_a_whole_stripe_and_a_rebuild_one_node_more() {
    let known = |count: u32| {
        let settings = json!({"protection": {"scheme": "erasure", "data": 6, "parity": 2}});
        let storage = json!([{"model": "ceph-nvme-node", "count": count, "storage": settings}]);
        let sections = report_of(&cluster(8, storage, json!({}), Value::Null))
            .groups
            .remove(0)
            .sections;
        ["usable_bytes", "rebuild_seconds"]
            .map(|key| !row(&sections, key).quantity.to_json().is_null())
    };
    assert_eq!(
        [known(7), known(8), known(9)],
        [[false, false], [true, false], [true, true]]
    );
}

#[test]
fn a_job_larger_than_the_design_is_a_warning() {
    assert!(!sized("wekapod-nitro", json!({"gpus": 512})).has(FindingCode::JobTooLarge));
    let planned = sized("wekapod-nitro", json!({"gpus": 513}));
    assert_names(
        &planned.finding(FindingCode::JobTooLarge).message,
        &["513", "512"],
    );
    planned.fixed(FindingCode::JobTooLarge);
}

#[test]
fn too_few_shards_are_named() {
    let planned = sized(
        "wekapod-nitro",
        json!({"checkpoint_shards": 8, "checkpoint_seconds": 30}),
    );
    let message = only_finding(&planned, FindingCode::CheckpointTargetMissed).message;
    assert_names(&message, &["8 shards", "1", "64"]);
}

#[test]
fn a_count_set_by_wear_says_which_drives_would_cut_it() {
    // 115.2 nodes at 1 DWPD are the minimum of 8 at 14.4.
    let workload = json!({"purpose": "inference", "write_bytes_per_second_per_gpu": 1e8, "write_amplification": 2});
    let report = report_of(&sized("wekapod-nitro", workload));

    assert_names(
        &report.groups[0].reason,
        &["endurance", "14.4 DWPD", "1", "8 nodes"],
    );
}

#[test]
fn an_error_concerns_storage_only_on_its_fabrics() {
    let concerns = |leaves: &str| {
        let planned = crate::support::example().pin(leaves, 1);
        let mut errors = planned
            .summary
            .findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error);
        errors
            .next()
            .unwrap()
            .belongs_in_storage_view(planned.project.design())
    };
    assert_eq!(
        [concerns("Server leaf"), concerns("Rail leaf")],
        [true, false]
    );
}

#[test]
fn a_number_that_reads_two_ways_is_refused() {
    let error = parse::percent("0.8").unwrap_err();
    assert_eq!(error.code, ErrorCode::Ambiguous);
    assert_names(&error.message, &["0.8", "80%", "0.8%"]);
    assert_eq!(parse::percent("1").unwrap_err().code, ErrorCode::Ambiguous);
    assert_eq!(
        ["0", "0.8%", "80"].map(parse::percent),
        [Ok(0.0), Ok(0.008), Ok(0.8)]
    );
    let error = parse::parameters("70").unwrap_err();
    assert_eq!(error.code, ErrorCode::Ambiguous);
    assert_names(&error.message, &["70B"]);
    assert_eq!(
        ["70B", "7e9", "500k"].map(parse::parameters),
        [Ok(70e9), Ok(7e9), Ok(5e5)]
    );
}

#[test]
fn a_limit_is_given_in_its_unit() {
    let workload = Workload {
        hot_bytes: Some(Bytes(2e20)),
        ..Workload::default()
    };

    let error = workload.validate().unwrap_err();

    assert_eq!(error.code, ErrorCode::OutOfRange);
    assert_names(&error.message, &["Hot data", "100 EB"]);
}

#[test]
fn the_cards_between_cboxes_and_dboxes_belong_to_the_backend() {
    let storage = json!([{"model": "vast-cbox", "count": 4}, {"model": "vast-dbox", "count": 4}]);
    let planned = crate::support::plan(
        json!({"servers": [{"model": "dgx-h100", "count": 16}], "storage": storage}),
    );
    let report = report_of(&planned);
    let cboxes = FindingSubject::Group(report.groups[0].id);

    let mut cards = report.path;
    cards.retain(|stage| (stage.kind, stage.subject) == (BottleneckKind::Nics, cboxes));
    assert_eq!(
        Vec::from_iter(cards.iter().map(|stage| stage.part)),
        [StoragePathSegment::Backend]
    );
}
