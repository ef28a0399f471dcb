//! The acceptance plan's Markdown page and fio job files.

use closplan_core::pipeline::analyse;
use closplan_core::storage_report::{AcceptancePlan, acceptance_plan};
use closplan_files::export::{acceptance_markdown, fio_job_file};
use serde_json::{Value, json};

use crate::plan;

/// Servers of 8 GPUs, each of which reads 1 GB/s.
fn acceptance(servers: u32, storage: Value) -> AcceptancePlan {
    let project = plan(json!({
        "servers": [{"model": "generic-gpu-8x400g", "count": servers}],
        "storage": storage,
        "workload": {"read_bytes_per_second_per_gpu": 1e9},
        "fabrics": [{"role": "storage", "leaf": "generic-64x400g", "routing": "spray", "spines_at_least": 2}]
    }));
    acceptance_plan(&project, &analyse(&project)).unwrap()
}

/// Two WEKA clusters that take a quarter and three quarters.
fn two_clusters(first_name: &str) -> AcceptancePlan {
    let storage = json!([
        {"model": "wekapod-nitro", "count": 8, "name": first_name},
        {"model": "wekapod-nitro", "count": 24, "name": "Large"}
    ]);
    acceptance(64, storage)
}

#[test]
fn one_file_system_is_tested_in_one_run() {
    let plan = acceptance(4, json!([{"model": "wekapod-nitro"}]));
    let file = fio_job_file(&plan.gates[1]);

    assert!(
        file.starts_with("; Gate at 100%: 4 servers, against all of the storage.\n"),
        "{file}"
    );
}

#[test]
fn each_file_system_has_a_separate_run_and_rate() {
    let file = fio_job_file(&two_clusters("Small").gates[1]);

    assert!(file.contains("once for each file system"), "{file}");
    assert!(
        file.contains(";   Small: rate=250000000\n;   Large: rate=750000000\n"),
        "{file}"
    );
}

#[test]
fn a_file_systems_name_stays_text() {
    let plan = two_clusters("A|\nsize=9t");

    let file = fio_job_file(&plan.gates[0]);
    let named: Vec<&str> = file
        .lines()
        .filter(|line| line.contains("size=9t"))
        .collect();

    assert!(
        !named.is_empty() && named.iter().all(|line| line.starts_with(';')),
        "{file}"
    );
    assert!(acceptance_markdown(&plan).contains(r"| A\| size=9t: Write bandwidth |"));
}

#[test]
fn a_devices_name_stays_text_in_the_markdown_plan() {
    let storage = json!([{"model": "wekapod-nitro", "name": "<b>|\n[x](y)"}]);
    let page = acceptance_markdown(&acceptance(4, storage));

    // A host name keeps only the letters and digits of its group's name.
    assert!(
        page.contains("| Power off a storage node: b-x-y-001 |"),
        "{page}"
    );

    let page = acceptance_markdown(&two_clusters("<b>|\n[x](y)"));
    assert!(
        page.contains(r"| \<b\>\| \[x\](y): Write bandwidth |"),
        "{page}"
    );
}
