//! The Storage view's fields, and adopting a fio run.

use closplan_core::base::ErrorCode;
use closplan_core::base::units::{ByteRate, Iops};
use closplan_core::design::{DeviceCount, Project, apply};
use closplan_core::pipeline::measure::DesignFigures;
use closplan_core::pipeline::storage_sizing::size_project_storage;
use closplan_editor::fio_import::{
    FioMetric, FioTarget, clear_measurements, describe_sizing_effects, edit_for_changes,
    proposed_changes,
};
use closplan_editor::forms::{FormTopic, WorkloadSection, commit, current_preset, fields};
use closplan_files::import::fio::{FioReport, read_fio};

use crate::{example, group};

fn set(project: &Project, topic: &FormTopic, label: &str, text: &str) -> Project {
    apply(project, &commit(project, topic, label, text).unwrap()).unwrap()
}

fn nodes(project: &Project) -> u32 {
    size_project_storage(project).groups[0].count
}

/// 80 GB/s of large writes, then 4 million small reads a second at 1 ms each.
fn report() -> FioReport {
    let text = r#"{"fio version": "fio-3.33", "jobs": [
        {"groupid": 0, "write": {"bw_bytes": 80e9, "iops": 80e3}},
        {"groupid": 1, "read": {"bw_bytes": 16e9, "iops": 4e6, "clat_ns": {"mean": 1e6}}}]}"#;
    read_fio(text.as_bytes()).unwrap()
}

#[test]
fn every_field_takes_back_what_it_shows() {
    let job = FormTopic::Workload(WorkloadSection::Job);

    for preset in [
        "LLM training, 70B",
        "KV-cache offload",
        "NVIDIA SuperPOD, best",
    ] {
        let project = set(&example(), &job, "Preset", preset);
        assert_eq!(current_preset(&project.workload).unwrap().name, preset);

        let others = [
            FormTopic::StorageAccess,
            FormTopic::StorageNodes(group(&project, "Storage")),
        ];

        for topic in WorkloadSection::ALL
            .map(FormTopic::Workload)
            .into_iter()
            .chain(others)
        {
            for field in fields(&project, &DesignFigures::default(), &topic) {
                let again = fields(
                    &set(&project, &topic, &field.label, &field.value),
                    &DesignFigures::default(),
                    &topic,
                );
                assert!(again.contains(&field), "{field:?}");
            }
        }
    }
}

#[test]
fn a_read_rate_and_samples_replace_each_other() {
    let traffic = FormTopic::Workload(WorkloadSection::Traffic);
    let samples = set(
        &set(&example(), &traffic, "Read rate", "1 GB/s"),
        &traffic,
        "Samples per second",
        "2,000",
    );
    // 512 × 2 GB/s ÷ 71 = 14.4, and then 512 × 3 ÷ 71 = 21.6.
    let samples = set(&samples, &traffic, "Sample size", "1 MB");

    assert_eq!(nodes(&samples), 15);
    assert_eq!(nodes(&set(&samples, &traffic, "Read rate", "3 GB/s")), 22);
}

#[test]
fn a_count_is_pinned_and_freed_and_a_new_model_drops_the_old_protection() {
    let storage = FormTopic::StorageNodes(group(&example(), "Storage"));
    let wide = set(&example(), &storage, "Data + parity", "16 + 2");

    // A stripe of 18 blocks, and a node to rebuild onto.
    assert_eq!(nodes(&wide), 19);
    assert_eq!(nodes(&set(&wide, &storage, "Count", "40")), 40);

    let ceph = set(
        &set(
            &set(&wide, &storage, "Count", "40"),
            &storage,
            "Count",
            "auto",
        ),
        &storage,
        "Model",
        "Ceph NVMe node",
    );

    // Three copies, or a stripe of 6 + 2, and again a node to rebuild onto.
    assert_eq!(nodes(&ceph), 4);
    assert_eq!(
        ceph.design().group(group(&ceph, "Storage")).unwrap().count,
        DeviceCount::Auto
    );
    assert_eq!(
        nodes(&set(&ceph, &storage, "Protection", "Erasure code")),
        9
    );

    let result =
        commit(&wide, &storage, "Data + parity", "20+2").and_then(|edit| apply(&wide, &edit));
    let error = result.unwrap_err();

    assert_eq!(error.code, ErrorCode::OutOfRange);
    assert!(error.message.contains("3 to 16"), "{error}");
}

#[test]
fn a_run_sets_a_nodes_performance_until_it_is_forgotten() {
    let project = set(
        &example(),
        &FormTopic::Workload(WorkloadSection::Checkpoints),
        "Checkpoint target",
        "30 s",
    );
    let id = group(&project, "Storage");
    let report = report();
    let mut offered = proposed_changes(&project, &report, FioTarget::StorageNodes(id, 8));
    // Small reads say nothing of bandwidth, and 4,000 in flight nothing of idle latency.
    offered.retain(|change| change.caveat.is_none());
    let shown: Vec<_> = offered
        .iter()
        .map(|change| (change.metric, &*change.before, &*change.after))
        .collect();

    assert_eq!(
        shown,
        [
            (FioMetric::Write, "32 GB/s", "10 GB/s"),
            (FioMetric::Iops, "2.25M IOPS", "500k IOPS")
        ]
    );

    let measured = apply(
        &project,
        &edit_for_changes(&project, &report, FioTarget::StorageNodes(id, 8), &offered).unwrap(),
    )
    .unwrap();

    // 5.67 TB ÷ 30 s ÷ 10 GB/s = 18.9.
    assert_eq!(nodes(&measured), 19);
    assert_eq!(
        apply(&measured, &clear_measurements(&measured, id).unwrap()).unwrap(),
        project
    );
}

#[test]
fn a_run_sets_each_gpus_demand() {
    let project = example();
    let target = FioTarget::WorkloadDemand { gpus: 16 };
    let edit = edit_for_changes(
        &project,
        &report(),
        target,
        &proposed_changes(&project, &report(), target),
    )
    .unwrap();
    let workload = apply(&project, &edit).unwrap().workload;

    assert_eq!(workload.read_bytes_per_second_per_gpu, Some(ByteRate(1e9)));
    assert_eq!(workload.write_bytes_per_second_per_gpu, Some(ByteRate(5e9)));
    assert_eq!(workload.random_iops_per_gpu, Some(Iops(250e3)));
}

#[test]
fn reads_one_at_a_time_show_latency_and_not_a_nodes_iops() {
    let text = r#"{"fio version": "fio-3.33", "jobs": [
        {"read": {"bw_bytes": 4e6, "iops": 1000, "clat_ns": {"mean": 1e6}}}]}"#;
    let project = example();
    let report = read_fio(text.as_bytes()).unwrap();
    let mut offered = proposed_changes(
        &project,
        &report,
        FioTarget::StorageNodes(group(&project, "Storage"), 8),
    );
    offered.retain(|change| change.caveat.is_none());

    assert_eq!(
        offered
            .iter()
            .map(|change| change.metric)
            .collect::<Vec<_>>(),
        [FioMetric::Latency]
    );
}

#[test]
fn a_runs_effect_on_the_count_is_told_beforehand() {
    let effects = |project: &Project| {
        let target = FioTarget::WorkloadDemand { gpus: 16 };
        let mut offered = proposed_changes(project, &report(), target);
        offered.retain(|change| change.metric == FioMetric::Iops);
        describe_sizing_effects(
            project,
            &edit_for_changes(project, &report(), target, &offered).unwrap(),
        )
        .unwrap()
    };
    // 512 × 250k IOPS ÷ 2.25M = 56.9 nodes, and 68.3 with a fifth more.
    let tight = effects(&example());

    assert!(
        tight[0].contains("8 to 57 nodes") && tight[1].contains("no headroom"),
        "{tight:?}"
    );

    let mut roomy = example();
    roomy.workload.headroom = 0.2;

    assert!(matches!(&effects(&roomy)[..], [only] if only.contains("8 to 69 nodes")));

    let pinned = |count| {
        effects(&set(
            &example(),
            &FormTopic::StorageNodes(group(&example(), "Storage")),
            "Count",
            count,
        ))
    };

    assert!(
        matches!(&pinned("10")[..], [only] if only.contains("have 10 nodes") && only.ends_with("take 57."))
    );
    assert_eq!(pinned("60"), ["Storage stays at 60 nodes."]);
}

#[test]
fn a_run_with_a_rate_limit_shows_demand_and_too_slow_a_node_can_be_forgotten() {
    let text = r#"{"fio version": "fio-3.33", "jobs": [
        {"job options": {"rate": "1m", "direct": "1"}, "write": {"bw_bytes": 1e6, "iops": 1}}]}"#;
    let project = set(
        &example(),
        &FormTopic::Workload(WorkloadSection::Checkpoints),
        "Checkpoint target",
        "30 s",
    );
    let report = read_fio(text.as_bytes()).unwrap();
    let nodes = FioTarget::StorageNodes(group(&project, "Storage"), 1);
    let offered = proposed_changes(&project, &report, nodes);

    assert!(offered[0].caveat.unwrap().contains("rate limit"));
    assert_eq!(
        proposed_changes(&project, &report, FioTarget::WorkloadDemand { gpus: 1 })[0].caveat,
        None
    );

    // 5.67 TB in 30 s at 1 MB/s would take 189,000 nodes.
    let edit = edit_for_changes(&project, &report, nodes, &offered).unwrap();
    assert!(
        describe_sizing_effects(&project, &edit).unwrap()[0]
            .contains("16,384 nodes, which is the sizing limit")
    );

    let oversized = apply(&project, &edit).unwrap();
    let cause = closplan_core::pipeline::analyse(&oversized)
        .summary
        .findings
        .remove(0);

    assert_eq!(
        apply(&oversized, &cause.fix.unwrap().edit).unwrap(),
        project
    );
}
