//! Services that are unusual, or that cannot run.

use closplan_core::design::Workload;
use closplan_core::file_format::read_json;
use closplan_core::job::JobSummary;
use serde_json::{Value, json};

use super::{brief, llama_on_h200, project, serve, try_serving, unwired};

#[test]
fn every_figure_is_a_number_with_its_working() {
    let designs = [
        ("hgx-h200", 1, false),
        ("dgx-a100", 3, true),
        ("mi300x-server", 2, true),
        ("gb200-nvl72-tray", 5, false),
        ("generic-gpu-1x400g", 3, true),
        ("generic-gpu-6x400g", 2, false),
    ];
    let services = [
        json!({"disaggregated": true, "precision": "fp8"}),
        json!({"input_tokens": 1, "output_tokens": 1, "reused_share": 0.99, "cache_seconds": 1}),
        json!({"input_tokens": 100_000_000, "output_tokens": 1, "disaggregated": true}),
        json!({"between_tokens_seconds": 1e-9, "requests_per_second": 1e9}),
        json!({"requests_per_second": 1e-9, "lookups_per_request": 1e6}),
    ];

    for (server, count, is_wired) in designs {
        for model in ["llama-3-8b", "deepseek-v3"] {
            for serving in &services {
                let cluster = brief(server, count, json!(model), serving.clone());
                let served = serve(&if is_wired { cluster } else { unwired(cluster) });

                // JSON writes a number that is not finite as null, which does not read back.
                let text = serde_json::to_string(&served.summary).unwrap();
                serde_json::from_str::<JobSummary>(&text).unwrap();
                let words = format!("{served:?}");
                assert!(!words.contains("NaN") && !words.contains("inf "), "{words}");

                let mut rows = served
                    .summary
                    .sections
                    .iter()
                    .flat_map(|section| &section.rows);
                assert!(rows.all(|row| !row.working.0.is_empty()));
                assert!((0.0..=1.0).contains(&served.summary.network_share));
                assert!(served.summary.fits_in_memory || !served.summary.problems.is_empty());
            }
        }
    }
}

#[test]
fn pools_share_a_server_or_merge_where_nothing_joins_two() {
    let with_model = |model: &str| {
        let serving = json!({"disaggregated": true, "precision": "fp8"});
        serve(&unwired(brief("dgx-h100", 2, json!(model), serving)))
    };

    let small = with_model("llama-3-8b");
    assert!(small.figures.kv_transfer_seconds.0 > 0.0);
    assert_eq!(small.summary.network_share, 0.0);
    assert_eq!(small.summary.problems, []);

    let large = with_model("llama-3-405b");
    assert!(!large.figures.layout.disaggregated);
    assert!(large.summary.problems[0].message.contains("Separate pools"));
}

#[test]
fn a_layout_that_cannot_work_names_the_cause() {
    let mut too_many = llama_on_h200(json!({}));
    too_many["workload"]["gpus"] = json!(300);

    let faults = [
        (llama_on_h200(json!({"tensor": 6})), "64 attention heads"),
        (llama_on_h200(json!({"expert": 8})), "0 experts"),
        (llama_on_h200(json!({"prefill_gpus": 256})), "to decode"),
        (
            unwired(llama_on_h200(json!({"tensor": 16}))),
            "only 8 GPUs can reach",
        ),
        (
            brief("dgx-h100", 1, json!("deepseek-v3"), json!({"expert": 16})),
            "has 8 GPUs",
        ),
        (too_many, "300 GPUs"),
    ];
    for (cluster, cause) in faults {
        let message = try_serving(&project(&cluster)).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_setting_out_of_range_is_refused() {
    let faults: [(Value, &str); 6] = [
        (json!({"input_tokens": 0}), "input tokens"),
        (json!({"requests_per_second": -1}), "requests per second"),
        (json!({"between_tokens_seconds": 0}), "inter-token"),
        (json!({"reused_share": 56}), "30%"),
        (json!({"lookups_per_request": -1}), "lookups"),
        (
            json!({"prefill_gpus": 8, "disaggregated": false}),
            "separate pools",
        ),
    ];

    for (serving, cause) in faults {
        let text = json!({"serving": serving}).to_string();
        let workload: Workload = read_json("workload", &text).unwrap();
        let message = workload.validate().unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}
