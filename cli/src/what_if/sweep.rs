//! `closplan sweep`, which steps one setting over a range and shows the figures at each value.

use clap::Args;
use closplan_core::base::{InputError, parse};
use closplan_core::design::{Edit, Project, SweepSettings, SweepVariable, apply};
use closplan_core::pipeline::analyse;
use closplan_core::what_if::{Metric, MetricUnit, SweepCurve, run_sweep, sweep_unit};
use serde_json::{Value, json};

use super::metrics::metrics_json;
use crate::input;
use crate::output::{Output, print_design_errors};
use crate::pricing::PricingFlags;
use crate::table::{grid, list, or_dash, pretty_json};

/// The table has room for only these metrics, besides the rates of tokens and the times. The JSON
/// has every metric.
const TABLE_METRIC_KEYS: [&str; 4] = [
    "cost_per_billion_tokens",
    "network_cost",
    "switches",
    "storage_nodes",
];

/// The arguments of `closplan sweep`.
#[derive(Args)]
pub struct SweepCommand {
    design: String,
    /// gpus, compute-ratio, storage-ratio, storage-nodes, cache-hit-ratio, queue-pairs, loss-rate
    /// or failed-links
    #[arg(value_parser = input::parse_variant::<SweepVariable>)]
    variable: SweepVariable,
    /// The first value, such as 512, 3:1, 0.02 or 2%
    #[arg(long, value_name = "VALUE", value_parser = parse_bound)]
    from: Option<f64>,
    /// The last value
    #[arg(long, value_name = "VALUE", value_parser = parse_bound)]
    to: Option<f64>,
    /// A JSON file, or `-` [default: the design's own]
    #[arg(long, value_name = "FILE")]
    scenario: Option<String>,
    #[command(flatten)]
    pricing: PricingFlags,
}

impl SweepCommand {
    /// Runs the sweep, and shows its points and the cliffs between them.
    pub fn run(&self, as_json: bool) -> Result<Output, InputError> {
        let project = self.load_project()?;
        let analysis = analyse(&project);
        let curve = run_sweep(&project, &analysis, &mut |_, _| {})?;

        let text = if as_json {
            pretty_json(&curve_json(&curve))
        } else {
            curve_tables(&curve)
        };
        print_design_errors(&analysis);
        Ok(Output::for_design(&analysis, text))
    }

    /// Reads the design, and stores the prices, the range and the scenario in it for the sweep to
    /// use.
    fn load_project(&self) -> Result<Project, InputError> {
        let mut inputs = vec![self.design.as_str()];
        inputs.extend(self.scenario.as_deref());
        inputs.extend(self.pricing.file());
        input::check_at_most_one_standard_input(&inputs)?;

        let (project, scenario) =
            input::design_and_scenario(&self.design, self.scenario.as_deref())?;
        let project = self.pricing.apply_to(project)?;

        let mut settings = project.questions.clone();
        settings.sweep = SweepSettings {
            variable: self.variable,
            from: self.from,
            to: self.to,
        };
        let edits = Edit::Batch(vec![
            Edit::SetQuestions(Box::new(settings)),
            Edit::SetScenarios(vec![scenario]),
        ]);
        apply(&project, &edits)
    }
}

/// Parses one end of the range, which may be a ratio, a percentage or a number.
fn parse_bound(text: &str) -> Result<f64, InputError> {
    if text.contains(':') {
        return Ok(parse::ratio(text)?.0);
    }
    if text.contains('%') {
        return parse::percent(text);
    }

    // Rust's parser goes first because it accepts zero, which `positive_number` rejects.
    text.parse().or_else(|_| parse::positive_number(text))
}

/// Describes each point of a sweep, and the design as it is if that is not one of them.
fn curve_json(curve: &SweepCurve) -> Value {
    let points = curve.points.iter().map(|point| {
        json!({
            "value": point.value,
            "figures": metrics_json(&point.readings),
            "cliffs": point.cliffs,
        })
    });
    let off_curve = curve
        .off_curve
        .as_ref()
        .map(|metrics| json!({ "value": curve.present, "figures": metrics_json(metrics) }));

    json!({
        "variable": curve.variable,
        "points": points.collect::<Value>(),
        "off_curve": off_curve,
        "notes": curve.notes,
    })
}

/// Formats the points, the cliffs between them, and the notes.
fn curve_tables(curve: &SweepCurve) -> String {
    let cliffs = curve.cliffs().into_iter();
    let cliff_lines = cliffs.map(|(place, change)| format!("{place}: {change}"));

    [
        points_table(curve),
        list("Step changes", cliff_lines),
        list("Notes", curve.notes.clone()),
    ]
    .concat()
}

/// Formats a row for each point, and one for the design as it is if that is not on the curve.
fn points_table(curve: &SweepCurve) -> String {
    let mut columns = Metric::union(curve.points.iter().map(|point| &point.readings));
    columns.retain(|metric| {
        matches!(metric.unit, MetricUnit::TokenRate | MetricUnit::Seconds)
            || TABLE_METRIC_KEYS.contains(&metric.key.as_str())
    });
    let keys: Vec<&str> = columns.iter().map(|metric| metric.key.as_str()).collect();

    let mut header = vec![curve.variable.title().to_owned()];
    header.extend(columns.iter().map(|metric| metric.label.clone()));

    let unit = sweep_unit(curve.variable);
    let mut rows = Vec::new();
    for point in &curve.points {
        rows.push(point_row(unit.format(point.value), &point.readings, &keys));
    }
    if let Some(value) = curve.present
        && let Some(metrics) = &curve.off_curve
    {
        let label = format!("{}, as it is", unit.format(value));
        rows.push(point_row(label, metrics, &keys));
    }

    grid("Sweep", header, rows)
}

/// Makes a row of a label, and the value of the metric with each key.
fn point_row(label: String, metrics: &[Metric], keys: &[&str]) -> Vec<String> {
    let mut row = vec![label];
    for key in keys {
        let metric = Metric::find(metrics, key);
        row.push(or_dash(metric.map(Metric::value_text)));
    }
    row
}
