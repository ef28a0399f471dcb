//! "How does it change?": builds and runs one design at each value of a variable.
//!
//! `range` spaces out the values, and `variable_setter` makes the project at each of them, with
//! `host_scaling` for numbers of GPUs and storage nodes. `tier_changes` adds values on both sides
//! of each step in hardware, and `cliffs` describes what changes in kind from point to point. This
//! file runs the sweep and fills in the types of `curve`.

mod cliffs;
mod curve;
mod host_scaling;
mod range;
mod tier_changes;
mod variable_setter;

use cliffs::CliffIndicators;
pub use curve::{SweepCurve, SweepPoint};
pub use range::{default_sweep_range, sweep_unit};
use tier_changes::add_values_at_hardware_steps;
use variable_setter::VariableSetter;

use super::design_metrics::design_metrics;
use super::failure_analysis::FailureEvaluator;
use super::metric::{Metric, MetricUnit};
use super::notes::add_notes;
use super::progress::ProgressObserver;
use crate::base::InputError;
use crate::base::units::format_percent;
use crate::design::{Project, SweepVariable};
use crate::job::LayoutCache;
use crate::job::NEGLIGIBLE_LOSS;
use crate::pipeline::{Analysis, analyse_with_quick_fixes};

const UNLOADED_UPLINKS_NOTE: &str = "The scenario's times do not change, because its traffic never fills the links between \
     switches. A permutation would load them.";

const QUEUE_PAIRS_NOTE: &str = "Queue pairs are a setting of the scenario's traffic, so the job's tokens per second do not \
     follow them.";

/// Runs the project's sweep under its current scenario, without that scenario's failures.
pub fn run_sweep(
    project: &Project,
    analysis: &Analysis,
    on_progress: ProgressObserver<SweepCurve>,
) -> Result<SweepCurve, InputError> {
    let setter = VariableSetter::new(project, analysis)?;
    let variable = setter.variable;

    let mut values = setter.values();
    if matches!(variable, SweepVariable::Gpus | SweepVariable::StorageNodes) {
        add_values_at_hardware_steps(&setter, &mut values);
    }

    let mut curve = SweepCurve::empty(variable, setter.current_value, setter.granularity);
    let mut previous_indicators = None;
    let mut layouts = LayoutCache::default();
    let mut has_job_note = false;
    for (index, &value) in values.iter().enumerate() {
        let swept_project = match setter.project_at(value) {
            Ok(swept_project) => swept_project,
            Err(error) => {
                let value_text = sweep_unit(variable).format(value);
                let error = error.for_field(variable.title());
                curve
                    .notes
                    .push(format!("The sweep stops at {value_text}: {error}"));
                break;
            }
        };

        let swept_analysis = if needs_new_analysis(project, &swept_project) {
            &analyse_with_quick_fixes(&swept_project)
        } else {
            analysis
        };
        let scenario = swept_project.scenario();
        let evaluator =
            FailureEvaluator::with_job(&swept_project, swept_analysis, &scenario, &mut layouts)?;

        let indicators = CliffIndicators::of(&evaluator);
        let point = SweepPoint {
            value,
            readings: design_metrics(&evaluator),
            cliffs: indicators.cliffs_since(previous_indicators.as_ref()),
            project: swept_project.clone(),
        };
        previous_indicators = Some(indicators);

        if setter.current_value == Some(value)
            && let Some(metrics) = metrics_off_curve(&setter, analysis, &point, &mut layouts)?
        {
            curve.off_curve = Some(metrics);
            curve.notes.push(off_curve_note(variable));
        }

        // The reason is much the same at every point where the job cannot run.
        if !has_job_note && let Some(note) = evaluator.job_note() {
            let value_text = sweep_unit(variable).format(value);
            curve.notes.push(format!("At {value_text}: {note}"));
            has_job_note = true;
        }

        curve.points.push(point);
        add_notes(&mut curve.notes, evaluator.traffic_notes());
        on_progress((index + 1) as f64 / values.len() as f64, &|| curve.clone());
    }

    let notes = flat_curve_notes(&curve);
    curve.notes.extend(notes);
    Ok(curve)
}

/// Says what a flat line does and does not show, where the variable acts only on uplinks.
fn flat_curve_notes(curve: &SweepCurve) -> Vec<String> {
    let mut notes = Vec::new();

    if affects_only_uplinks(curve.variable) && has_constant_times(curve) {
        notes.push(UNLOADED_UPLINKS_NOTE.to_owned());
    }

    let mut rates = Vec::new();
    for point in &curve.points {
        rates.extend(Metric::find_throughput(&point.readings).and_then(|rate| rate.value.ok()));
    }

    // A line is known to be flat only if it has two points or more, and the job runs at each.
    if rates.len() < curve.points.len().max(2) {
        return notes;
    }

    let fastest = rates.iter().copied().fold(0.0, f64::max);
    let is_flat = rates
        .iter()
        .all(|rate| *rate >= fastest * (1.0 - NEGLIGIBLE_LOSS));
    match curve.variable {
        SweepVariable::QueuePairs => notes.push(QUEUE_PAIRS_NOTE.to_owned()),
        SweepVariable::ComputeRatio if is_flat => notes.push(format!(
            "Oversubscription has little effect on this job: no ratio here loses {} of its \
             throughput.",
            format_percent(NEGLIGIBLE_LOSS)
        )),
        _ => {}
    }
    notes
}

/// Whether a point changes the design or the workload, and not just the scenario.
fn needs_new_analysis(project: &Project, swept_project: &Project) -> bool {
    swept_project.options != project.with_only_shown_option().options
        || swept_project.workload != project.workload
}

/// Returns the metrics of the design as it is, if they differ from the point at its current value.
fn metrics_off_curve(
    setter: &VariableSetter,
    analysis: &Analysis,
    point: &SweepPoint,
    layouts: &mut LayoutCache,
) -> Result<Option<Vec<Metric>>, InputError> {
    let unchanged = setter.unchanged_project();
    if unchanged == point.project {
        return Ok(None);
    }

    let scenario = unchanged.scenario();
    let evaluator = FailureEvaluator::with_job(&unchanged, analysis, &scenario, layouts)?;
    let metrics = design_metrics(&evaluator);
    if metrics
        .iter()
        .all(|metric| metric.is_same_in(&point.readings))
    {
        return Ok(None);
    }

    Ok(Some(metrics))
}

/// Explains why the design as it is does not lie on the curve.
fn off_curve_note(variable: SweepVariable) -> String {
    let reason = match variable {
        SweepVariable::Gpus | SweepVariable::StorageNodes => {
            "every point has just the switches that its hosts need, \
             with no count pinned and no growth planned"
        }
        SweepVariable::ComputeRatio | SweepVariable::StorageRatio => {
            "every point has just the switches and uplinks that its ratio needs, with none pinned"
        }
        SweepVariable::QueuePairs => {
            "at every point, all entries of the traffic have the same queue pairs"
        }
        _ => "every point has the tiers that its hosts need",
    };

    format!("The current design differs from the point at its own value, because {reason}.")
}

/// Whether a variable acts on the links between switches, and not on the hosts or their traffic.
fn affects_only_uplinks(variable: SweepVariable) -> bool {
    matches!(
        variable,
        SweepVariable::ComputeRatio
            | SweepVariable::StorageRatio
            | SweepVariable::QueuePairs
            | SweepVariable::FailedLinks
    )
}

/// Whether a curve has points, and every time of its traffic is the same at all of them.
fn has_constant_times(curve: &SweepCurve) -> bool {
    let Some(first_point) = curve.points.first() else {
        return false;
    };

    let mut times = first_point
        .readings
        .iter()
        .filter(|metric| metric.unit == MetricUnit::Seconds && !metric.is_of_job);
    times.all(|time| {
        curve
            .points
            .iter()
            .all(|point| time.is_same_in(&point.readings))
    })
}
