//! A job's figures for people.

use closplan_core::base::units::{format_percent, format_significant, format_thousands};
use closplan_core::design::Project;
use closplan_core::job::{
    InterruptionCause, JobReport, TimelinePart, UNPRICED_SERVERS, describe_accuracy,
};

use crate::figures::section_table;
use crate::table::{list, printable, section};

/// Formats the verdicts and the timeline, and then every figure with its working.
pub fn report_tables(report: &JobReport, project: &Project) -> String {
    let summary = &report.performance.summary;
    let (activity, timeline_title) = if project.workload.is_training() {
        ("Training", "One step")
    } else {
        ("Serving", "One request")
    };
    let heading = format!(
        "{activity} {} on {}, as modelled",
        report.performance.model_name,
        summary.describe_gpus(project.design().gpu_count(project.catalog()))
    );

    let accuracy = describe_accuracy(&project.workload);
    let problems = summary.problems.iter();
    let verdicts = [&summary.verdict, &report.reliability.verdict].into_iter();
    let missing_cost = report
        .has_unpriced_servers
        .then(|| UNPRICED_SERVERS.to_owned());

    [
        format!("{}\n{accuracy}\n\n", printable(&heading)),
        list("Problems", problems.map(|problem| problem.message.clone())),
        list("Verdict", verdicts.filter(|text| !text.is_empty()).cloned()),
        timeline_table(timeline_title, &summary.timeline),
        report.sections().map(section_table).collect(),
        list("Cost", missing_cost),
        causes_table(&report.reliability.causes),
        list("Notes", report.notes().cloned()),
    ]
    .concat()
}

/// Formats each part of a step or a request, with its share of the whole.
fn timeline_table(title: &str, timeline: &[TimelinePart]) -> String {
    let total_seconds: f64 = timeline.iter().map(|part| part.seconds.0).sum();

    let rows = timeline.iter().map(|part| {
        [
            part.label.clone(),
            part.seconds.to_string(),
            format_percent(part.seconds.0 / total_seconds),
        ]
    });
    section(title, ["Part", "Time", "Share"], rows)
}

fn causes_table(causes: &[InterruptionCause]) -> String {
    let header = [
        "Cause",
        "Parts",
        "Failures per month",
        "Interruptions per month",
    ];
    let rows = causes.iter().map(|cause| {
        [
            cause.label.clone(),
            format_thousands(cause.parts),
            format_significant(cause.failures_per_month),
            format_significant(cause.interruptions_per_month),
        ]
    });
    section("Interruptions by cause", header, rows)
}
