//! The Job view's fields, and the edits that it offers.

use closplan_core::base::units::Ratio;
use closplan_core::catalog::{Catalog, DeviceKind};
use closplan_core::design::{Edit, Group, Prices, Project, Scenario, apply};
use closplan_core::file_format::read_json;
use closplan_core::flow::simulate;
use closplan_core::job::{JobDetail, JobReport, job_performance};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::bom::Quote;
use closplan_core::pipeline::measure::DesignFigures;
use closplan_core::presentation::headlines::headlines;
use closplan_core::presentation::job_figures::{JobFigure, JobResults};
use closplan_core::wizard::{DesignAlternative, design_from_brief};
use closplan_editor::forms::{
    FormField, FormTopic, JobSection, WorkloadSection, commit, fields, fields_with_layout,
    new_model,
};
use closplan_editor::job::{automatic_layout, group_without_chip, rival_networks};
use closplan_editor::selection::Selection;

use crate::{example, group};

const MODEL: FormTopic = FormTopic::Job(JobSection::Model);
const LOAD: FormTopic = FormTopic::Job(JobSection::Load);
const LAYOUT: FormTopic = FormTopic::Job(JobSection::Layout);

fn set(project: &Project, topic: &FormTopic, label: &str, text: &str) -> Project {
    apply(project, &commit(project, topic, label, text).unwrap()).unwrap()
}

fn field(project: &Project, topic: &FormTopic, label: &str) -> Option<FormField> {
    let shown = fields(project, &DesignFigures::default(), topic);
    shown.into_iter().find(|field| field.label == label)
}

/// Plans a cluster that trains a small model. `servers` is the brief's list, as JSON.
fn cluster(servers: &str) -> Project {
    let brief = format!(r#"{{"servers": {servers}, "workload": {{"model": "llama-3-8b"}}}}"#);
    design_from_brief(&read_json("brief", &brief).unwrap()).unwrap()
}

fn quote(project: &Project) -> Quote {
    Quote::new(
        &analyse(project).summary.bom,
        &project.terms,
        &Prices::default(),
    )
}

/// Returns the Job view's large figure with a key.
fn figure(project: &Project, key: &str) -> JobFigure {
    let analysis = analyse(project);
    let checkpoint = simulate(project, &analysis, &Scenario::checkpoint());
    let scenario = Scenario::default();
    let report =
        JobReport::new(project, &analysis, &scenario, &checkpoint, &quote(project)).unwrap();

    let results = JobResults {
        performance: &report.performance,
        reliability: Some(&report.reliability),
        cost: report.cost.as_ref(),
        has_unpriced_servers: report.has_unpriced_servers,
        design_gpus: analysis.summary.figures.gpus,
    };
    let mut figures = results
        .key_figures()
        .into_iter()
        .chain([results.throughput()]);
    figures.find(|figure| figure.key == key).unwrap()
}

#[test]
fn every_field_of_a_job_takes_back_what_it_shows() {
    let preset = set(&example(), &MODEL, "Language model", "DeepSeek-V3");
    let own_shape = set(&preset, &MODEL, "Language model", "Custom architecture");
    let service = set(&preset, &MODEL, "Purpose", "Inference");

    for project in [example(), own_shape, service] {
        for topic in [MODEL, LOAD, LAYOUT] {
            for shown in fields(&project, &DesignFigures::default(), &topic) {
                let again = set(&project, &topic, &shown.label, &shown.value);
                assert_eq!(again.workload, project.workload, "{shown:?}");
            }
        }
    }
}

#[test]
fn an_empty_setting_of_a_job_shows_what_was_chosen() {
    let project = set(&example(), &LAYOUT, "Tensor parallel", "8");
    let job = job_performance(&project, &analyse(&project), &Scenario::default()).unwrap();
    let JobDetail::Training(training) = &job.detail else {
        panic!("the example trains")
    };

    let shown = fields_with_layout(
        &project,
        &DesignFigures::default(),
        Some(&job.detail),
        &LAYOUT,
    );
    let find = |label: &str| shown.iter().find(|field| field.label == label).unwrap();
    assert_eq!(find("Tensor parallel").value, "8");
    assert_eq!(find("Pipeline parallel").value, "");
    assert_eq!(
        find("Pipeline parallel").placeholder,
        format!("Auto ({})", training.layout.pipeline)
    );

    // The automatic choice is named after a result, which the edit is made without.
    let pinned = set(&project, &LAYOUT, "Overlap", "Off");
    assert_eq!(pinned.workload.training.overlap, Some(false));
    assert_eq!(find("Overlap").value, "Auto (On)");
    assert_eq!(set(&pinned, &LAYOUT, "Overlap", "Auto (On)"), project);
}

#[test]
fn a_job_has_one_model_size() {
    let checkpoints = FormTopic::Workload(WorkloadSection::Checkpoints);
    let named = set(&example(), &MODEL, "Language model", "DeepSeek-V3");

    for topic in [MODEL, checkpoints, Selection::Nothing.into()] {
        assert!(field(&example(), &topic, "Model size").is_some());
        assert_eq!(field(&named, &topic, "Model size"), None);
        assert_eq!(
            field(&named, &topic, "Language model").unwrap().value,
            "DeepSeek-V3"
        );
    }

    let presets = FormTopic::Workload(WorkloadSection::Job);
    let small = set(&named, &presets, "Preset", "LLM training, 8B");
    assert_eq!((small.workload.parameter_count() / 1e9).round(), 8.0);
}

#[test]
fn one_field_of_a_job_adds_or_removes_the_experts() {
    let dense = set(&example(), &MODEL, "Language model", "Custom architecture");
    let sparse = set(&dense, &MODEL, "Experts", "8");
    let shape = sparse.workload.model_shape();

    // The stated 405B no longer holds: each feed-forward block, most of a layer, is there 8 times.
    assert_eq!((shape.experts, shape.top_k), (8, 2));
    assert!(shape.parameter_count() > 5.0 * 405e9);

    let dense_again = set(&sparse, &MODEL, "Experts", "");
    assert_eq!(dense_again.workload.model_shape().top_k, 0);
}

#[test]
fn each_constant_of_a_job_can_be_set_and_cleared() {
    let project = example();
    let groups = Catalog::default().job_constants();

    for constant in groups.iter().flat_map(|group| &group.constants) {
        let topic = FormTopic::JobConstant(constant);
        let default_text = field(&project, &topic, &constant.name).unwrap().placeholder;

        // The text has three significant digits.
        let typed = set(&project, &topic, &constant.name, &default_text);
        let difference = typed.workload.constants[&constant.id] - constant.default.value;
        assert!(
            difference.abs() <= constant.default.value * 0.005,
            "{default_text}"
        );

        assert_eq!(set(&typed, &topic, &constant.name, ""), project);
        assert!(commit(&project, &topic, &constant.name, "-1").is_err());
    }
}

#[test]
fn a_rival_network_of_a_job_is_added_once() {
    let project = example();
    let rivals = rival_networks(&project);
    let names: Vec<&str> = rivals.iter().map(|rival| rival.name.as_str()).collect();
    assert_eq!(names, ["2:1", "adaptive routing", "InfiniBand"]);

    let edit = rivals[0].fork(&project).unwrap().unwrap();
    let forked = apply(&project, &edit).unwrap();
    assert_eq!(forked.option_name(1), "Compute at 2:1");
    assert_eq!(rivals[0].fork(&forked), Ok(None));
}

#[test]
fn the_layout_of_a_job_can_be_handed_back() {
    let project = set(&example(), &LOAD, "Sequence length", "4096");
    assert_eq!(automatic_layout(&project.workload), None);

    let pinned = set(&project, &LAYOUT, "Pipeline parallel", "1000");
    let fix = automatic_layout(&pinned.workload).unwrap();
    assert_eq!(apply(&pinned, &fix.edit).unwrap(), project);
}

#[test]
fn a_job_on_a_custom_server_is_given_a_chip() {
    let project = example();
    let servers = group(&project, "GPU servers");
    let (id, add_model) = new_model(&project, DeviceKind::GpuServer, 1);
    let use_model = Edit::PutGroup(Group {
        model: id.clone(),
        ..project.design().group(servers).unwrap().clone()
    });
    let custom = apply(&project, &Edit::Batch(vec![add_model, use_model])).unwrap();
    assert_eq!(group_without_chip(&project), None);
    assert_eq!(group_without_chip(&custom), Some(servers));

    let chosen = set(&custom, &Selection::Model(id).into(), "GPU type", "H200");
    assert_eq!(group_without_chip(&chosen), None);
}

#[test]
fn a_rival_ratio_of_a_job_is_reached_on_half_empty_leaves() {
    // Each leaf has 32 of its 64 hosts, so the uplinks of a full leaf at 2:1 would make 1:1.
    let project = cluster(r#"[{"model": "dgx-h200", "count": 32}]"#);
    let two_to_one = DesignAlternative::Oversubscription(Ratio(2.0));
    let forked = project.with_design(two_to_one.build_design(&project).unwrap());

    assert_eq!(forked.option_name(0), "Compute at 2:1");
    assert_eq!(
        analyse(&forked).summary.figures.fabrics[0].overall,
        Some(Ratio(2.0))
    );

    let again = two_to_one.build_design(&forked).unwrap_err();
    assert!(
        again
            .message
            .ends_with("would change nothing: the fabric stays at 2:1.")
    );
}

#[test]
fn the_ratio_that_a_job_offers_is_the_one_that_is_built() {
    let mut project = cluster(r#"[{"model": "dgx-h200", "count": 32}]"#);
    let service = r#"{
        "purpose": "inference", "model": "llama-3-70b", "serving": {"disaggregated": true}
    }"#;
    project.workload = read_json("workload", service).unwrap();

    let job = job_performance(&project, &analyse(&project), &Scenario::default()).unwrap();
    let JobDetail::Serving(serving) = job.detail else {
        panic!("the workload serves")
    };
    let fix = serving.saving.unwrap();
    let figures = analyse(&apply(&project, &fix.edit).unwrap())
        .summary
        .figures;

    let built = figures.fabrics[0].overall.unwrap();
    assert_eq!(
        fix.label,
        format!("Oversubscribe the compute fabric {built}")
    );
}

#[test]
fn a_job_on_mixed_gpus_says_which_it_uses_and_lets_the_user_choose() {
    assert_eq!(field(&example(), &MODEL, "Runs on"), None);

    let mixed =
        cluster(r#"[{"model": "dgx-h100", "count": 4}, {"model": "dgx-h200", "count": 2}]"#);
    assert_eq!(
        field(&mixed, &MODEL, "Runs on").unwrap().choices,
        ["Auto", "H100", "H200"]
    );
    let detail = |project: &Project| figure(project, "tokens_per_second").detail;
    assert!(detail(&mixed).ends_with("on 32 of 48 GPUs (H100)"));

    let mut chosen = set(&mixed, &MODEL, "Runs on", "H200");
    assert!(detail(&chosen).ends_with("on 16 of 48 GPUs (H200)"));

    let analysis = analyse(&chosen);
    let job = job_performance(&chosen, &analysis, &Scenario::default());
    let row = headlines(
        &chosen,
        &analysis.summary,
        &quote(&chosen),
        None,
        Some(&job),
    );
    assert_eq!(row[1].detail, "on 16 of 48 GPUs");

    // Another option may lack the chip that the shared workload names.
    chosen.workload.chip = Some("b200".to_owned());
    assert_eq!(detail(&chosen), detail(&mixed));
}

#[test]
fn the_large_figures_of_a_job_are_derived_from_their_inputs() {
    let project = cluster(r#"[{"model": "dgx-h100", "count": 4}]"#);
    let working = |key| figure(&project, key).working.plain_steps().join("\n");

    // 32 × 0.108 × 30 ÷ 365 = 0.284.
    let interruptions = working("interruptions_per_month");
    assert!(interruptions.contains("32 GPUs × 0.108 per year × 30 ÷ 365 = 0.284"));

    let cost = working("cost_per_billion_tokens");
    for words in [
        "of servers +",
        "$0.12 per kWh",
        "goodput × 5 years",
        "billion tokens =",
    ] {
        assert_eq!(cost.matches(words).count(), 1, "{words} in {cost}");
    }
}

#[test]
fn a_job_on_unpriced_servers_says_where_to_enter_the_price() {
    let mut project = cluster(r#"[{"model": "generic-gpu-8x400g", "count": 2}]"#);
    project.workload.training.flops_per_gpu = Some(400e12);
    let cost = figure(&project, "cost_per_billion_tokens");

    assert_eq!(cost.value, "–");
    assert_eq!(cost.detail, "price the servers in the BOM");
}

#[test]
fn the_errors_of_a_job_name_no_keys_of_a_file() {
    let own_shape = set(&example(), &MODEL, "Language model", "Custom architecture");
    let sparse = set(&own_shape, &MODEL, "Experts", "8");

    let mut refusals = 0;
    for topic in [MODEL, LOAD, LAYOUT] {
        for shown in fields(&sparse, &DesignFigures::default(), &topic) {
            for text in ["1", "999", "99999999"] {
                let edit = commit(&sparse, &topic, &shown.label, text);
                if let Err(error) = edit.and_then(|edit| apply(&sparse, &edit)) {
                    assert!(!error.message.contains(['`', '_']), "{error}");
                    refusals += 1;
                }
            }
        }
    }
    assert!(refusals > 20);
}
