//! `closplan demand`, which shows what a workload needs from storage, or reviews a design's
//! storage.
//!
//! The JSON keys are those of the report's rows, which `cli/tests/cli/storage.rs` holds fixed.

use closplan_core::base::units::{format_percent, format_thousands};
use closplan_core::base::{ErrorCode, InputError};
use closplan_core::design::finding::Finding;
use closplan_core::design::{Workload, non_default_fields};
use closplan_core::file_format::{looks_like_link, read_json};
use closplan_core::flow::{Scenario, simulate_if_training};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::demand::{find_preset, standalone_demand_sections, with_preset};
use closplan_core::storage_report::{
    StorageGroupReport, StoragePathStage, StorageReport, storage_report,
};
use serde_json::{Map, Value, json};

use crate::figures::{section_table, sections_json};
use crate::findings::{finding_json, finding_line};
use crate::input;
use crate::output::{Output, print_design_errors};
use crate::table::{list, or_dash, pretty_json, printable, section};

/// The index of reads in the arrays of a [`StoragePathStage`].
const READ: usize = 0;
/// The index of writes in the arrays of a [`StoragePathStage`].
const WRITE: usize = 1;
/// A workload can give its read rate by either of these two keys.
const READ_RATE_KEY: &str = "read_bytes_per_second_per_gpu";
const SAMPLE_RATE_KEY: &str = "samples_per_second_per_gpu";

/// Runs the command on a workload, or on a design that holds one. Without an argument, the preset
/// alone is the workload.
pub fn run(
    argument: Option<&str>,
    preset_id: Option<&str>,
    as_json: bool,
) -> Result<Output, InputError> {
    let text = match argument {
        Some(argument) => input::text_or_link(argument)?,
        None => "{}".to_owned(),
    };
    if looks_like_link(&text) {
        return run_on_design(&text, preset_id, as_json);
    }

    // A design's file and a brief each have a key that a workload lacks.
    let fields: Map<String, Value> = read_json("workload", &text)?;
    if fields.contains_key("format") {
        return run_on_design(&text, preset_id, as_json);
    }
    if fields.contains_key("servers") {
        return Err(InputError::new(
            ErrorCode::UnsupportedFormat,
            "This looks like a brief. `closplan new` turns it into a design, which `demand` reads.",
        ));
    }

    let workload = build_workload(fields, preset_id)?;
    workload.check_purpose()?;
    let sections = standalone_demand_sections(&workload);
    let text = if as_json {
        pretty_json(&sections_json(&sections))
    } else {
        sections.iter().map(section_table).collect()
    };
    Ok(Output::success(text))
}

/// Reviews the storage of a design, given the text of its file or link.
fn run_on_design(
    design_text: &str,
    preset_id: Option<&str>,
    as_json: bool,
) -> Result<Output, InputError> {
    let mut project = input::parse_design(design_text)?.project;
    project.workload = apply_preset(&project.workload, preset_id)?;

    let analysis = analyse(&project);
    let checkpoint = simulate_if_training(&project, &analysis, &Scenario::checkpoint());
    let report = storage_report(&project, &analysis, &checkpoint);

    // The pipeline's findings about storage come before those of the report.
    let findings: Vec<&Finding> = analysis
        .summary
        .findings
        .iter()
        .filter(|finding| finding.belongs_in_storage_view(project.design()))
        .chain(&report.findings)
        .collect();

    let text = if as_json {
        pretty_json(&report_json(&report, &findings))
    } else {
        report_tables(&report, &findings)
    };
    print_design_errors(&analysis);
    Ok(Output::for_design(&analysis, text))
}

/// Returns a workload with a preset's settings, or unchanged if there is no preset.
fn apply_preset(workload: &Workload, preset_id: Option<&str>) -> Result<Workload, InputError> {
    match preset_id {
        Some(id) => Ok(with_preset(workload, find_preset(id)?)),
        None => Ok(workload.clone()),
    }
}

/// Lays the fields of a workload's file over the preset's, and validates the result.
fn build_workload(
    mut fields: Map<String, Value>,
    preset_id: Option<&str>,
) -> Result<Workload, InputError> {
    let preset_workload = apply_preset(&Workload::default(), preset_id)?;
    let mut merged = non_default_fields(&preset_workload);

    // The file's read rate replaces the preset's, even where the preset gives it by the other key.
    if fields.contains_key(READ_RATE_KEY) {
        merged.remove(SAMPLE_RATE_KEY);
    } else if fields.contains_key(SAMPLE_RATE_KEY) {
        merged.remove(READ_RATE_KEY);
    }

    // The file's service joins the preset's key by key, so giving a load does not end the offload.
    if let (Some(Value::Object(of_preset)), Some(Value::Object(of_file))) =
        (merged.get("serving"), fields.get_mut("serving"))
    {
        for (key, value) in of_preset {
            of_file.entry(key).or_insert(value.clone());
        }
    }
    merged.extend(fields);

    // The merged fields are read as a file is, so that a fault is reported in the same way.
    let workload: Workload = read_json("workload", &Value::from(merged).to_string())?;
    workload.validate()?;
    Ok(workload)
}

/// Describes a design's storage: its figures by key, and then its groups, path and findings.
fn report_json(report: &StorageReport, findings: &[&Finding]) -> Value {
    let mut object = sections_json(&report.sections);
    object["groups"] = report.groups.iter().map(group_json).collect();
    object["path"] = report.path.iter().map(stage_json).collect();
    object["findings"] = findings.iter().copied().map(finding_json).collect();
    object
}

/// Describes a storage group, with the number of nodes that each constraint calls for.
fn group_json(group: &StorageGroupReport) -> Value {
    let needs = group.needs.iter().map(|need| {
        json!({
            "constraint": need.constraint,
            "nodes": need.nodes,
            "estimate": need.is_estimate,
            "working": need.working.plain_steps(),
        })
    });

    let mut object = sections_json(&group.sections);
    object["name"] = json!(group.name);
    object["nodes"] = json!(group.count);
    object["auto"] = json!(group.is_auto);

    // The first constraint is the one that requires the most nodes.
    object["constraint"] = json!(group.needs[0].constraint);
    object["needs"] = needs.collect();
    object
}

/// Describes one stage of the path between the servers and storage.
fn stage_json(stage: &StoragePathStage) -> Value {
    json!({
        "part": stage.part,
        "label": stage.label,
        "read_bytes_per_second": stage.supply[READ],
        "write_bytes_per_second": stage.supply[WRITE],
        "narrowest_for_reads": stage.is_narrowest[READ],
        "narrowest_for_writes": stage.is_narrowest[WRITE],
        "estimate": stage.is_estimate,
        "working": stage.working.plain_steps(),
    })
}

/// Formats a design's storage for people: the node counts first, and the findings last.
fn report_tables(report: &StorageReport, findings: &[&Finding]) -> String {
    let fabric_sentences = report.verdict.iter().chain(&report.narrowest).cloned();
    let path_rows = report.path.iter().map(|stage| {
        [
            stage.part.title().to_owned(),
            stage.label.clone(),
            stage_cell(stage, READ),
            stage_cell(stage, WRITE),
        ]
    });
    let group_sections = report.groups.iter().flat_map(|group| &group.sections);
    let sections = report.sections.iter().chain(group_sections);

    [
        report.groups.iter().map(group_table).collect(),
        list("Fabric", fabric_sentences),
        section("Path", ["Part", "Where", "Read", "Write"], path_rows),
        sections.map(section_table).collect(),
        list("Findings", findings.iter().copied().map(finding_line)),
    ]
    .concat()
}

/// Formats the number of nodes that each constraint calls for in a storage group.
fn group_table(group: &StorageGroupReport) -> String {
    let count = format_thousands(group.count);
    let title = format!(
        "{}: {count} × {}. {}",
        group.name, group.model, group.reason
    );

    let rows = group.needs.iter().map(|need| {
        // Some steps end in a full stop already.
        let working = need.working.plain_steps().join(". ").replace("..", ".");
        let nodes = or_dash(need.nodes.map(format_thousands));
        [need.constraint.title().to_owned(), nodes, working]
    });
    section(
        &printable(&title),
        ["Constraint", "Nodes", "Calculation"],
        rows,
    )
}

/// Formats a stage's bandwidth for [`READ`] or [`WRITE`], with the share that is in use.
fn stage_cell(stage: &StoragePathStage, direction: usize) -> String {
    let bandwidth = or_dash(stage.supply[direction]);
    match stage.load[direction] {
        Some(load) if load > 0.0 => format!("{bandwidth}, {} used", format_percent(load)),
        _ => bandwidth,
    }
}
