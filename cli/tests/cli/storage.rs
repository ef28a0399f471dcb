//! `closplan demand`, `import fio` and the acceptance plan's files.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::closplan;

fn design() -> String {
    let brief = json!({
        "servers": [{"model": "generic-gpu-2x400g", "count": 8}],
        "storage": [{"model": "wekapod-nitro", "count": "auto"}],
        "workload": {
            "checkpoint_seconds": 15, "read_bytes_per_second_per_gpu": 2e6, "batch_bytes": 1e6,
            // So few processes could not meet the target at their usual rate.
            "snapshot_bytes_per_second": 1e15, "constants": {"process_write_bytes_per_second": 1e15}
        },
        "fabrics": [{"role": "storage", "leaf": "generic-64x400g", "routing": "spray"}]
    });
    closplan(&["new", "-"], brief.to_string()).output
}

fn keys(object: &Value) -> String {
    object
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn demand_has_the_fixed_keys() {
    let workload = json!({
        "gpus": 512, "read_bytes_per_second_per_gpu": 1e9, "cache_hit_ratio": 0.5, "headroom": 0.25,
        "parameters": 70e9, "checkpoint_seconds": 300, "mtbf_seconds": 86_400
    });
    let needs = closplan(&["demand", "-", "--json"], workload.to_string()).json();

    assert_eq!(needs["read_bytes_per_second"], json!(320e9));
    assert_eq!(needs["checkpoint_bytes"], json!(980e9));
    // Daly publishes 117 minutes.
    assert_eq!(
        (needs["checkpoint_interval_seconds"].as_f64().unwrap() / 60.0).round(),
        117.0
    );
    assert_eq!(
        needs["working"]["checkpoint_bytes"][0],
        "70B parameters × 14 bytes = 980 GB"
    );
    assert_eq!(closplan(&["demand", "-"], "{}").status, 0);
}

#[test]
fn a_file_overrides_its_preset() {
    let read = |file: &str| {
        closplan(&["demand", "-", "--preset", "nvidia-best", "--json"], file).json()["read_bytes_per_second"]
            .clone()
    };

    assert_eq!(read(r#"{"gpus": 1024}"#), 500e9);
    assert_eq!(
        read(r#"{"gpus": 1024, "samples_per_second_per_gpu": 1000, "sample_bytes": 1e6}"#),
        1024e9
    );
}

#[test]
fn a_designs_storage_report_has_the_keys_that_the_manual_lists() {
    let report = closplan(&["demand", "-", "--json"], design()).json();
    let group = &report["groups"][0];

    assert_eq!(group["nodes"], json!(12));
    assert_eq!(group["constraint"], json!("write"));
    assert_eq!(group["auto"], json!(true));

    let manual = include_str!("../../../docs/reference/command-line.md");
    for key in [&report, group, &group["needs"][0], &report["path"][0]]
        .map(keys)
        .join(" ")
        .split(' ')
    {
        assert!(
            manual.contains(&format!("`{key}`")) || manual.contains(&format!("`{key}[]`")),
            "{key}"
        );
    }

    // Programs rely on these, so none may be renamed.
    assert_eq!(
        keys(group),
        "auto backend_bytes_per_byte backend_rebuild_bytes_per_second backend_write_bytes_per_second constraint \
         drive_life_years dwpd estimates fill least_healthy_nodes name needed_raw_bytes needs nodes overprovisioning_bytes \
         protection rated_tbw raw_bytes raw_bytes_per_byte rebuild_seconds tbw usable_bytes working"
    );
    assert_eq!(
        keys(&report),
        "advice best_interval_seconds cable_seconds cache_hit_ratio checkpoint_bytes checkpoint_interval_seconds \
         checkpoint_stall_seconds checkpoint_write_seconds estimates fabric_gbps findings first_batch_seconds flash_bytes \
         gpudirect groups host_bytes_per_second idle_read_seconds idle_write_seconds iops local_cache_bytes lost_dollars \
         lost_gpu_hours lost_share media_seconds mtbf_seconds needs_lossless object_bytes p50_seconds p95_seconds \
         p99_seconds path protocol protocol_overhead protocol_seconds read_bytes_per_second restart_seconds \
         serialization_seconds shard_bytes switch_seconds working write_bytes_per_second written_bytes_per_day"
    );
    assert!(
        closplan(&["demand", "-"], design())
            .output
            .starts_with("Storage: 12 × WEKApod Nitro node. Sized by write bandwidth.")
    );
}

#[test]
fn unusable_input_exits_with_its_cause() {
    let no_storage = closplan(&["new", "--template", "ocp-opg"], "").output;
    let cases = [
        (&["demand", "-"][..], r#"{"gpu": 8}"#, "Did you mean `gpus`"),
        (&["demand", "-"], r#"{"cache_hit_ratio": 1.5}"#, "0 to 100%"),
        (&["demand", "-"], r#"{"servers": []}"#, "looks like a brief"),
        (&["demand", "--preset", "llama"], "", "no preset"),
        (&["import", "fio", "-"], "3;fio-3.33;job", "terse"),
        (&["export", "fio-50", "-"], &no_storage, "Add storage nodes"),
    ];

    for (arguments, input, cause) in cases {
        let run = closplan(arguments, input);
        assert!(
            run.status == 2 && run.errors.contains(cause),
            "{cause}: {}",
            run.errors
        );
    }
}

#[test]
fn a_fio_report_gives_both_rates() {
    let job = json!({"jobname": "mix", "read": {"bw": 2000, "iops": 500}, "write": {"bw_bytes": 0, "iops": 0}});
    let report = closplan(
        &["import", "fio", "-", "--json"],
        json!({"jobs": [job]}).to_string(),
    )
    .json();

    assert_eq!(report["read_bytes_per_second"], json!(2_048_000.0));
    assert_eq!(report["write_bytes_per_second"], json!(0.0));
}

#[test]
#[ignore = "needs fio; `./run interop` runs it"]
fn fio_runs_each_gates_job_file_and_its_output_is_read_back() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("fio");
    std::fs::create_dir_all(&folder).unwrap();

    for gate in ["fio-50", "fio-100"] {
        let jobs = closplan(&["export", gate, "-"], design()).output;
        // Only the size and the time are cut down.
        std::fs::write(
            folder.join("gate.fio"),
            jobs.replace("size=1g", "size=16m")
                .replace("runtime=60", "runtime=2"),
        )
        .unwrap();
        let run = Command::new("fio")
            .args(["gate.fio", "--output-format=json"])
            .current_dir(&folder)
            .output()
            .unwrap();

        assert!(
            run.status.success() && run.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&run.stderr)
        );

        let fio_output: Value = serde_json::from_slice(&run.stdout).unwrap();
        let report = closplan(&["import", "fio", "-", "--json"], &run.stdout).json();
        let names: Vec<&str> = report["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(|group| group["name"].as_str().unwrap())
            .collect();

        assert_eq!(
            names,
            ["fill", "write", "read", "random", "idle", "load", "probe"]
        );

        // fio's totals and times give each rate independently.
        for (index, job) in fio_output["jobs"].as_array().unwrap().iter().enumerate() {
            let direction = if index <= 1 { "write" } else { "read" };
            let moved = job[direction]["io_bytes"].as_f64().unwrap()
                / job[direction]["runtime"].as_f64().unwrap()
                * 1e3;
            let read = report["groups"][index][format!("{direction}_bytes_per_second")]
                .as_f64()
                .unwrap();
            assert!((read / moved - 1.0).abs() < 1e-3, "{read} is not {moved}");
        }
    }
}

/// The arguments of the commands in a job file's instructions that start with some words.
fn instructed_commands<'a>(jobs: &'a str, start: &str) -> Vec<Vec<&'a str>> {
    let lines = jobs.lines().map(|line| line.trim_start_matches([';', ' ']));
    lines
        .filter(|line| line.starts_with(start))
        .map(|line| line.split(' ').skip(1).collect())
        .collect()
}

#[test]
fn a_job_file_binds_fios_server_to_one_address_and_fills_its_files_first() {
    let jobs = closplan(&["export", "fio-100", "-"], design()).output;

    assert_eq!(
        instructed_commands(&jobs, "fio --server"),
        [["--server=ip:ADDRESS,8765"]]
    );
    assert!(!jobs.contains("fio --server`"));

    let sections = |arguments: &[&str]| -> Vec<String> {
        arguments
            .iter()
            .filter_map(|word| word.strip_prefix("--section="))
            .map(|job| format!("[{job}]"))
            .collect()
    };
    let runs = instructed_commands(&jobs, "fio --client");
    let defined: Vec<&str> = jobs
        .lines()
        .filter(|line| line.starts_with('['))
        .skip(1)
        .collect();

    assert_eq!(sections(&runs[0]), ["[fill]"]);
    assert_eq!([sections(&runs[0]), sections(&runs[1])].concat(), defined);
}

#[test]
#[ignore = "needs fio; `./run interop` runs it"]
fn fio_reads_no_unwritten_block_though_the_storage_writes_slowly() {
    // In its one second, the timed write reaches an eighth of each file.
    let jobs = closplan(&["export", "fio-100", "-"], design())
        .output
        .replace("size=1g", "size=16m")
        .replace("runtime=60", "runtime=1")
        .replace("[write]\n", "[write]\nrate=2m\n")
        .replace("iodepth=16", "iodepth=1");

    // The second run is that of a user who forgets to fill the files.
    for sections in [
        &["--section=fill"][..],
        &["--section=write", "--section=read"],
        &[],
    ] {
        let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("fio-slow");
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("gate.fio"), &jobs).unwrap();
        let run = Command::new("fio")
            .args(sections)
            .arg("gate.fio")
            .current_dir(&folder)
            .output()
            .unwrap();

        assert!(
            run.status.success(),
            "{}",
            String::from_utf8_lossy(&run.stderr)
        );

        // fio writes random bytes, and a block that it never wrote reads as zeros.
        let file = std::fs::read(folder.join("closplan.0")).unwrap();
        let unwritten = file
            .chunks(4096)
            .filter(|block| block.iter().all(|byte| *byte == 0))
            .count();

        assert_eq!(file.len(), 16 << 20, "{sections:?}");
        assert_eq!(unwritten, 0, "{sections:?}");
    }
}
