//! The proposal's chapter on the job.

use closplan_core::base::units::format_significant;
use closplan_core::design::{Project, Scenario};
use closplan_core::job::job_performance;
use closplan_core::pipeline::analyse;
use closplan_files::export::{ExportFormat, ExportSettings};
use serde_json::{Value, json};

use crate::{plan, text_with};

fn two_servers(workload: &Value) -> Project {
    plan(json!({
        "servers": [{"model": "dgx-h200", "count": 2}],
        "fabrics": [{"role": "compute", "leaf": "sn5600"}],
        "workload": workload,
    }))
}

/// Returns the chapter's HTML, if the proposal has it.
fn chapter(project: &Project, hides_prices: bool) -> Option<String> {
    let settings = ExportSettings {
        hides_prices,
        ..ExportSettings::default()
    };
    let page = text_with(ExportFormat::Proposal, project, &settings);

    let (_, rest) = page.split_once(" The job</h2>")?;
    Some(rest.split_once("</section>")?.0.to_owned())
}

#[test]
fn a_training_job_has_its_figures_and_a_cost_only_beside_prices() {
    let project = two_servers(&json!({"model": "llama-3-8b"}));
    let job = job_performance(&project, &analyse(&project), &Scenario::default()).unwrap();
    let rate = format_significant(job.summary.tokens_per_second);
    let priced = chapter(&project, false).unwrap();
    let unpriced = chapter(&project, true).unwrap();

    for words in [
        "modelled, not measured",
        "training Llama 3.1 8B on 16 × H200",
        &format!("Tokens per second</dt><dd>{rate}<"),
        "One step",
        "Tensor parallel",
        "Interruptions per month",
    ] {
        assert!(unpriced.contains(words), "{words}");
    }
    assert!(priced.contains("Cost per billion tokens</dt><dd>$"));
    assert!(!unpriced.contains('$') && !unpriced.contains("Cost per"));
}

#[test]
fn a_service_has_its_latencies_and_no_checkpoints() {
    let project = two_servers(&json!({"purpose": "inference", "model": "llama-3-70b"}));
    let chapter = chapter(&project, false).unwrap();

    assert!(chapter.contains("serving Llama 3.1 70B"));
    assert!(chapter.contains("Time to first token") && chapter.contains("One request"));
    assert!(chapter.contains("KV cache per token"));
    assert!(!chapter.to_lowercase().contains("checkpoint"), "{chapter}");
}

#[test]
fn a_job_that_cannot_run_gets_no_figures() {
    let too_large = two_servers(&json!({"model": "llama-3-405b"}));
    let warning = chapter(&too_large, false).unwrap();

    assert!(warning.contains("caution") && !warning.contains("Tokens per second"));
    assert_eq!(chapter(&two_servers(&json!({})), false), None);
}

#[test]
fn unpriced_servers_leave_the_token_cost_open() {
    let project = plan(json!({
        "servers": [{"model": "generic-gpu-8x400g", "count": 2}],
        "workload": {"model": "llama-3-8b", "training": {"flops_per_gpu": 400e12}},
    }));

    let priced = chapter(&project, false).unwrap();
    assert!(priced.contains("Cost per billion tokens</dt><dd>–"));
    assert!(priced.contains("needs a price for the servers"));
    assert!(!chapter(&project, true).unwrap().contains("Cost per"));
}
