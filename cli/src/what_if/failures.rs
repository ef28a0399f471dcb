//! `closplan failures`, which ranks every single failure, or draws several at a time at random.

use clap::Args;
use closplan_core::base::InputError;
use closplan_core::base::units::{format_percent, format_thousands};
use closplan_core::design::{
    Edit, FailurePopulation, FailureSampling, Project, Scenario, WhatIfSettings, apply,
};
use closplan_core::pipeline::{Analysis, analyse};
use closplan_core::what_if::{
    FailureReport, FailureSample, FailureSamples, Metric, MetricDistribution, RankedFailure,
    Thoroughness, evaluate_failures, rank_single_failures, sample_failures,
};
use serde_json::{Value, json};

use super::metrics::{metric_cell, metrics_json};
use crate::input;
use crate::output::{Output, print_design_errors};
use crate::table::{json_name, list, or_dash, pretty_json, section};

/// The arguments of `closplan failures`.
#[derive(Args)]
pub struct FailuresCommand {
    design: String,
    /// A JSON file, or `-` [default: the design's own]
    scenario: Option<String>,
    /// Draw this many failures at a time, in place of ranking single ones
    #[arg(long, value_name = "K")]
    at_once: Option<u32>,
    /// What to draw from: switches, links, uplinks, cables, storage-nodes or racks [default:
    /// switches]
    #[arg(long, value_name = "KIND", requires = "at_once")]
    #[arg(value_parser = input::parse_variant::<FailurePopulation>)]
    among: Option<FailurePopulation>,
    /// How many trials to run [default: 50]
    #[arg(long, value_name = "N", requires = "at_once")]
    samples: Option<u32>,
    /// The seed of the trials [default: 1]
    #[arg(long, value_name = "N", requires = "at_once")]
    seed: Option<u32>,
}

impl FailuresCommand {
    /// Ranks or samples failures. They come on top of any failures that the scenario has.
    pub fn run(&self, as_json: bool) -> Result<Output, InputError> {
        let (project, scenario) =
            input::design_and_scenario(&self.design, self.scenario.as_deref())?;
        let analysis = analyse(&project);

        // The design's errors come first, because one may be why the scenario is rejected.
        print_design_errors(&analysis);
        let scenario_failures = if scenario.failures.is_empty() {
            None
        } else {
            Some(evaluate_failures(&project, &analysis, &scenario)?)
        };

        let mut study = match self.at_once {
            Some(at_once) => {
                let project = self.with_sampling(&project, at_once)?;
                study_samples(&project, &analysis, &scenario)?
            }
            None => study_single_failures(&project, &analysis, &scenario)?,
        };

        // The baseline includes the scenario's failures, so the healthy figures are given apart.
        match scenario_failures {
            Some(report) => {
                study.json["healthy"] = metrics_json(&report.before);
                study
                    .tables
                    .insert_str(0, &scenario_failure_tables(&report));
            }
            None => study.json["healthy"] = study.json["baseline"].clone(),
        }

        let text = if as_json {
            pretty_json(&study.json)
        } else {
            study.tables
        };
        Ok(Output::for_design(&analysis, text))
    }

    /// Stores the flags for sampling in a project, with defaults for those that are not given.
    fn with_sampling(&self, project: &Project, at_once: u32) -> Result<Project, InputError> {
        let defaults = FailureSampling::default();
        let settings = WhatIfSettings {
            sampling: FailureSampling {
                at_once,
                among: self.among.unwrap_or(defaults.among),
                samples: self.samples.unwrap_or(defaults.samples),
                seed: self.seed.unwrap_or(defaults.seed),
            },
            ..WhatIfSettings::default()
        };

        apply(project, &Edit::SetQuestions(Box::new(settings)))
    }
}

/// Describes a single failure and its effect.
pub(super) fn failure_json(failure: &RankedFailure) -> Value {
    // A job that halts has no meaningful slowdown.
    let impact = &failure.impact;
    let slowdown = if impact.halts {
        None
    } else {
        Some(impact.slowdown)
    };

    json!({
        "kind": failure.kind,
        "name": failure.title,
        "count": failure.count,
        "failure": failure.failure,
        "message": impact.sentence,
        "halts": impact.halts,
        "stranded_gpus": impact.stranded_gpus,
        "storage_offline": impact.is_storage_offline,
        "throughput_loss": impact.throughput_loss,
        "slowdown": slowdown,
        "bandwidth_kept": impact.bandwidth_kept,
        "figures": metrics_json(&impact.readings),
    })
}

/// The result of ranking or sampling failures, in both forms of output.
struct FailureStudy {
    json: Value,
    tables: String,
}

/// Lists the failures that the scenario has, and the figures without and with them.
fn scenario_failure_tables(report: &FailureReport) -> String {
    let titles = report.failures.iter().map(|failure| failure.title.clone());
    let rows = report.before.iter().map(|metric| {
        let after = metric_cell(&report.after.readings, &metric.key);
        [metric.label.clone(), metric.value_text(), after]
    });

    [
        list("The scenario's own failures", titles),
        section(
            "Without them, and with them",
            ["Figure", "Before", "After"],
            rows,
        ),
    ]
    .concat()
}

/// Ranks every single failure, worst first.
fn study_single_failures(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
) -> Result<FailureStudy, InputError> {
    let ranking = rank_single_failures(
        project,
        analysis,
        scenario,
        Thoroughness::Shortcuts,
        &mut |_, _| {},
    )?;
    if let Some(error) = ranking.refusal {
        return Err(error);
    }

    let json = json!({
        "baseline": metrics_json(&ranking.before),
        "failures": ranking.failures.iter().map(failure_json).collect::<Value>(),
        "total": ranking.total,
        "solved": ranking.solved,
        "notes": ranking.notes,
    });

    let title = format!(
        "{} single failures, worst first, solved as {} cases",
        format_thousands(ranking.total),
        format_thousands(ranking.solved)
    );
    let header = [
        "Kind",
        "Failure",
        "Equivalent",
        "Remaining bandwidth",
        "Effect",
    ];
    let rows = ranking.failures.iter().map(failure_row);
    let tables = section(&title, header, rows) + &list("Notes", ranking.notes);

    Ok(FailureStudy { json, tables })
}

fn failure_row(failure: &RankedFailure) -> [String; 5] {
    [
        json_name(failure.kind),
        failure.title.clone(),
        format_thousands(failure.count),
        format_percent(failure.impact.bandwidth_kept),
        failure.impact.sentence.clone(),
    ]
}

/// Draws sets of failures at random, as the project's sampling settings say.
fn study_samples(
    project: &Project,
    analysis: &Analysis,
    scenario: &Scenario,
) -> Result<FailureStudy, InputError> {
    let draws = sample_failures(project, analysis, scenario, &mut |_, _| {})?;
    if let Some(error) = draws.refusal {
        return Err(error);
    }

    let distributions: Vec<MetricDistribution> = (0..draws.before.len())
        .map(|index| draws.distribution(index))
        .collect();
    let table = quantiles_table(&draws, &distributions, project.questions.sampling);

    Ok(FailureStudy {
        json: draws_json(&draws, &distributions),
        tables: table + &list("Notes", draws.notes),
    })
}

/// Describes each draw, and the quantiles of each metric over all the draws.
fn draws_json(draws: &FailureSamples, distributions: &[MetricDistribution]) -> Value {
    let samples = draws
        .samples
        .iter()
        .map(|sample| sample_json(sample, &draws.before));
    let mut object = json!({
        "baseline": metrics_json(&draws.before),
        "samples": samples.collect::<Value>(),
        "halting_share": draws.halting_share(),
        "notes": draws.notes,
    });

    for (key, _, share) in MetricDistribution::REPORTED_QUANTILES {
        let metrics: Vec<Metric> = distributions
            .iter()
            .filter_map(|distribution| distribution.quantile(share).cloned())
            .collect();
        object[key] = metrics_json(&metrics);
    }
    object
}

/// Describes one draw. Its values are in the order of the baseline's metrics, which give their
/// keys.
fn sample_json(sample: &FailureSample, baseline: &[Metric]) -> Value {
    let figures: Value = baseline
        .iter()
        .zip(&sample.values)
        .map(|(metric, value)| (metric.key.clone(), json!(value.ok())))
        .collect();

    json!({
        "failures": sample.failures,
        "halts": sample.halts,
        "message": sample.sentence,
        "figures": figures,
    })
}

/// Formats a row for each metric, with its baseline and its quantiles over the draws.
fn quantiles_table(
    draws: &FailureSamples,
    distributions: &[MetricDistribution],
    sampling: FailureSampling,
) -> String {
    let title = format!(
        "{} trials of {} among {} {}: {} halt a job",
        format_thousands(draws.samples.len() as u64),
        sampling.at_once,
        format_thousands(draws.population),
        sampling.among.label(),
        format_percent(draws.halting_share())
    );
    let [best, median, high, worst] =
        MetricDistribution::REPORTED_QUANTILES.map(|(_, heading, _)| heading);
    let header = ["Figure", "Before", best, median, high, worst];

    let metrics = draws.before.iter().zip(distributions);
    let rows = metrics.map(|(baseline, distribution)| quantiles_row(baseline, distribution));
    section(&title, header, rows)
}

fn quantiles_row(baseline: &Metric, distribution: &MetricDistribution) -> [String; 6] {
    let [best, median, high, worst] = MetricDistribution::REPORTED_QUANTILES
        .map(|(.., share)| or_dash(distribution.quantile(share).map(Metric::value_text)));

    [
        baseline.label.clone(),
        baseline.value_text(),
        best,
        median,
        high,
        worst,
    ]
}
