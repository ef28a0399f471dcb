//! Reading fio's JSON, in the shapes that its versions and modes give it.

use std::cell::Cell;

use closplan_core::base::units::{ByteRate, Iops, Seconds};
use closplan_core::base::{ErrorCode, ErrorPlace};
use closplan_files::import::fio::{FioReport, read_fio};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

fn assert_close(actual: f64, expected: f64) {
    assert!(
        (actual - expected).abs() <= expected * 1e-6,
        "{actual} is not {expected}"
    );
}

fn direction(bytes: u64, block: u64, p99: u64) -> Value {
    let percentiles = json!({"50.000000": p99 / 2, "99.000000": p99, "0.00": 0});
    json!({"bw_bytes": bytes, "bw": bytes / 1024, "iops": bytes as f64 / block as f64, "runtime": 10_000, "clat_ns": {"percentile": percentiles}})
}

fn job(name: &str, group: u32, read: Value, write: Value) -> Value {
    let or_idle = |results: Value| {
        if results.is_null() {
            direction(0, 1, 0)
        } else {
            results
        }
    };
    let options = json!({"direct": "1", "runtime": "10"});
    json!({"jobname": name, "groupid": group, "error": 0, "job options": options, "job_runtime": 10_000, "read": or_idle(read), "write": or_idle(write)})
}

fn reader(bytes: u64) -> Value {
    job("reader", 0, direction(bytes, 4096, 200_000), Value::Null)
}

fn document(key: &str, jobs: &[Value]) -> String {
    format!("{:#}\n", json!({"fio version": "fio-3.33", key: jobs}))
}

fn read(text: &str) -> FioReport {
    read_fio(text.as_bytes()).unwrap()
}

fn read_rate(text: &str) -> f64 {
    read(text).best_read().unwrap().rate.0
}

fn on_host(host: &str, mut job: Value) -> Value {
    job["hostname"] = json!(host);
    job["port"] = json!(8765);
    job
}

#[test]
fn jobs_of_a_group_add_up_and_keep_the_worst_percentile() {
    let slower = job(
        "reader",
        0,
        direction(4_096_000, 4096, 900_000),
        Value::Null,
    );
    let report = read(&document("jobs", &[reader(8_192_000), slower]));
    let reads = report.best_read().unwrap();

    assert_eq!(reads.rate, ByteRate(12_288_000.0));
    assert_eq!(
        report.highest_iops_reads().map(|reads| reads.iops),
        Some(Iops(3000.0))
    );
    assert_eq!(report.best_write(), None);
    assert_close(reads.latency_percentiles[2].unwrap().0, 900e-6);
    assert_eq!(reads.latency_percentiles[1], None);
    assert_eq!(report.warnings.len(), 0);
}

#[test]
fn groups_that_ran_in_turn_are_not_added() {
    let large = || direction(1 << 30, 1 << 20, 5_000_000);
    let jobs = [
        reader(4_096_000),
        job("read", 1, large(), Value::Null),
        job("write", 2, Value::Null, large()),
    ];
    let report = read(&document("jobs", &jobs));

    assert_eq!(
        [report.best_read(), report.best_write()].map(|measurement| measurement.unwrap().rate.0),
        [1_073_741_824.0; 2]
    );
    // The large reads made more operations, but they are not small ones.
    assert_eq!(
        report.highest_iops_reads().map(|reads| reads.iops),
        Some(Iops(1000.0))
    );
    assert_close(
        report.lowest_latency_reads().unwrap().latency().unwrap().0,
        100e-6,
    );
}

#[test]
fn old_versions_count_in_kibibytes_and_microseconds() {
    let old = r#"{
  "fio version" : "fio-2.1.3",
  "jobs" : [{"jobname" : "old", "groupid" : 0,
    "read" : {"bw" : 400, "iops" : 100, "runtime" : 5000, "bw_dev" : -nan, "clat" : {"mean" : 7000.5, "percentile" : {"99.000000" : 9000, "0.00" : 0, "0.00" : 0}}}}]
}"#;
    let reads = read(old).best_read().unwrap();
    assert_eq!(reads.rate, ByteRate(409_600.0));
    assert_eq!(reads.runtime, Seconds(5.0));
    assert_close(reads.latency_percentiles[2].unwrap().0, 9e-3);
    assert_close(reads.latency().unwrap().0, 7.0005e-3);
}

#[test]
fn text_around_the_report_and_earlier_reports_are_skipped() {
    let early = document("jobs", &[reader(1000)]);
    let last = document("jobs", &[reader(5000)]);
    let files = [
        format!("note: depth is capped {{at 1}}\n<node-1> fio: starting\n{last}Run status: done\n"),
        format!("{early}{early}{last}"),
        format!("\u{FEFF}{}", last.replace('\n', "\r\n")),
        format!(
            "<node-1> {}",
            last.replace(['\n', ' '], "")
                .replace("fioversion", "fio version")
        ),
        format!("{last}{}", &early[..early.len() / 2]),
    ];
    files
        .iter()
        .for_each(|file| assert_eq!(read_rate(file), 5000.0, "{file}"));

    assert!(read(&files[4]).warnings[0].contains("cut off"));

    let wide: Vec<u8> = last.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_fio(&wide), Ok(read(&last)));
}

#[test]
fn a_client_run_counts_each_host_once() {
    let total = |bytes| {
        on_host(
            "a",
            job("All clients", 0, direction(bytes, 4096, 1), Value::Null),
        )
    };
    let first = on_host("a", reader(3000));
    let second = on_host("b", reader(4000));
    let whole = document(
        "client_stats",
        &[first.clone(), second.clone(), total(7000)],
    );

    assert_eq!(read_rate(&whole), 7000.0);
    assert_eq!(read(&whole).client_count, 2);
    assert_eq!(read_rate(&document("client_stats", &[total(7000)])), 7000.0);

    // With --status-interval, earlier snapshots are in the same list.
    let snapshots = [
        on_host("a", reader(2000)),
        on_host("b", reader(2500)),
        total(4500),
        first.clone(),
        second,
    ];

    assert_eq!(read_rate(&document("client_stats", &snapshots)), 7000.0);

    // Two copies of one job are not snapshots, so they add up.
    let mut copy = first;
    copy["job options"]["numjobs"] = json!("2");

    assert_eq!(
        read_rate(&document("client_stats", &[copy.clone(), copy])),
        6000.0
    );
}

#[test]
fn a_mixed_block_counts_only_where_it_stands_alone() {
    let mut both = reader(3000);
    both["mixed"] = direction(3000, 4096, 1);

    assert_eq!(read_rate(&document("jobs", &[both.clone()])), 3000.0);

    both.as_object_mut()
        .unwrap()
        .retain(|key, _| key != "read" && key != "write");
    both["job options"]["rw"] = json!("randread");

    assert_eq!(read_rate(&document("jobs", &[both.clone()])), 3000.0);

    both["job options"]["rw"] = json!("randrw");
    let error = read_fio(document("jobs", &[both]).as_bytes()).unwrap_err();

    assert_eq!(error.code, ErrorCode::Ambiguous);
    assert!(error.message.contains("unified_rw_reporting"), "{error}");
}

#[test]
fn doubtful_runs_are_read_with_a_warning() {
    let cases = [
        ("runtime", "1m", "ran for 10 s of its 60 s"),
        ("direct", "0", "buffered"),
        ("rate", "10m", "” had a rate limit"),
    ];

    for (option, value, warning) in cases {
        let mut job = reader(3000);
        job["job options"][option] = json!(value);

        assert!(
            read(&document("jobs", &[job])).warnings[0].contains(warning),
            "{warning}"
        );
    }

    let mut plain = reader(3000);
    plain["job options"] = json!({});

    for global in [json!({"direct": "1"}), json!([{"direct": "1"}])] {
        assert!(
            read(&json!({"global options": global, "jobs": [plain]}).to_string())
                .warnings
                .is_empty()
        );
    }
}

#[test]
fn an_error_says_where_in_the_file_it_is() {
    let place = |text: &str| read_fio(text.as_bytes()).unwrap_err().place;

    let mut garbled = reader(3000);
    garbled["read"]["bw_bytes"] = json!(-5);
    assert_eq!(
        place(&document("jobs", &[reader(1000), garbled])),
        ErrorPlace::json_path("jobs[1].read.bw_bytes")
    );

    let interrupted = "note: starting\n{\n  \"fio version\" : \"fio-3.33\",\n  error\n}\n";
    assert_eq!(place(interrupted), ErrorPlace::Text { line: 4, column: 3 });
}

#[test]
fn anything_else_is_rejected_with_its_cause() {
    let whole = "{\n  \"fio version\" : \"fio-3.33\",\n  \"jobs\" : [\n  ]\n}\n";
    let mut failed = job("disk", 0, Value::Null, Value::Null);
    failed["error"] = json!(22);
    let mut garbled = reader(3000);
    garbled["read"]["bw_bytes"] = json!(-5);

    // Several faults share a code, so the message must also tell them apart.
    let cases = [
        (String::new(), ErrorCode::Missing, "empty"),
        (whole.to_owned(), ErrorCode::Missing, "no jobs"),
        (whole[..40].to_owned(), ErrorCode::Syntax, "cut off"),
        (
            whole.replace("  ]", "fio: io_u error\n  ]"),
            ErrorCode::Syntax,
            "line 4",
        ),
        (
            r#"{"format": "closplan"}"#.to_owned(),
            ErrorCode::Syntax,
            "`client_stats`",
        ),
        (
            "job: (groupid=0, jobs=1): err= 0: pid=7\n  read: IOPS=12k".to_owned(),
            ErrorCode::Syntax,
            "plain-text output",
        ),
        (
            "3;fio-3.33;job;0;0;1024".to_owned(),
            ErrorCode::Syntax,
            "terse",
        ),
        ("[job]\nrw=read\n".to_owned(), ErrorCode::Syntax, "job file"),
        (
            "fio: failed parsing size=many\n".to_owned(),
            ErrorCode::Syntax,
            "failed parsing size",
        ),
        (document("jobs", &[failed]), ErrorCode::Missing, "error 22"),
        (
            document("jobs", &[garbled]),
            ErrorCode::WrongType,
            "`read.bw_bytes`",
        ),
        (
            document("jobs", &[json!({"jobname": "x"})]),
            ErrorCode::Missing,
            "`read` or `write`",
        ),
        ("{\n".repeat(100_000), ErrorCode::Syntax, "no fio report"),
    ];

    for (file, code, cause) in cases {
        let error = read_fio(file.as_bytes()).unwrap_err();
        assert_eq!(error.code, code, "{error}");
        assert!(error.message.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_damaged_file_is_rejected_or_gives_finite_figures() {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let byte_changes = prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6);
    let jobs = [on_host("a", reader(3000)), on_host("b", reader(4000))];
    let accepted = Cell::new(0);
    let rejected = Cell::new(0);

    let result = TestRunner::new(config).run(&byte_changes, |changes| {
        let mut bytes = document("client_stats", &jobs).into_bytes();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte % 128;
        }

        match read_fio(&bytes) {
            Ok(report) => {
                let best = report.best_read().or(report.best_write());
                prop_assert!(best.is_some_and(|best| best.rate.0.is_finite()));
                accepted.set(accepted.get() + 1);
            }
            Err(error) => {
                prop_assert!(error.message.ends_with('.'));
                rejected.set(rejected.get() + 1);
            }
        }
        Ok(())
    });
    result.unwrap();

    // About one change in four leaves valid JSON, so some 17 of the 256 files are still read.
    let accepted = accepted.get();
    let rejected = rejected.get();

    assert!(accepted >= 4, "only {accepted} files were read");
    assert!(rejected >= 100, "only {rejected} files were rejected");
}
