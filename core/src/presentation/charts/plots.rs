//! The three plots of the What-if view: a sweep, a sample of failures, and a search.

use super::{AxisUnit, MarkerStyle, Plot, PlotAxis, PlotPoint};
use crate::base::sort;
use crate::design::{Project, SweepVariable};
use crate::what_if::{
    BetterWhen, CandidateDesign, FailureSamples, Metric, MetricUnit, MissingReason,
    PerformanceAxis, SearchResult, SweepCurve, sweep_unit, throughput_title,
};

/// A metric that sampled failures move by less than this share, in all, is not worth charting.
const MIN_NOTICEABLE_CHANGE: f64 = 0.01;

/// The metrics that a sweep can chart.
pub fn sweep_metrics(curve: &SweepCurve) -> Vec<&Metric> {
    Metric::union(curve.points.iter().map(|point| &point.readings))
}

/// The key of the metric to chart until the user chooses one.
pub fn default_sweep_metric(curve: &SweepCurve) -> String {
    let metrics = sweep_metrics(curve);

    // Here even a flat line is the answer, which is that the job does not mind.
    let throughput = throughput_with_value(curve);
    if let Some(metric) = throughput
        && matches!(
            curve.variable,
            SweepVariable::Gpus | SweepVariable::ComputeRatio
        )
    {
        return metric.key.clone();
    }

    // Prefer the job's throughput, then what this variable is usually swept to see, then any time.
    let customary_keys: &[&str] = match curve.variable {
        SweepVariable::Gpus => &["network_cost_per_gpu", "switches"],
        SweepVariable::ComputeRatio | SweepVariable::StorageRatio => &["network_cost"],
        SweepVariable::StorageNodes => &["checkpoint_seconds"],
        SweepVariable::CacheHitRatio => &["storage_nodes", "read_bytes_per_second"],
        SweepVariable::QueuePairs | SweepVariable::LossRate | SweepVariable::FailedLinks => &[],
    };
    let mut by_preference: Vec<&Metric> = Vec::new();
    if !matches!(
        curve.variable,
        SweepVariable::StorageNodes | SweepVariable::StorageRatio | SweepVariable::CacheHitRatio
    ) {
        by_preference.extend(throughput);
    }
    for key in customary_keys {
        by_preference.extend(metrics.iter().find(|metric| metric.key == *key));
    }
    by_preference.extend(
        metrics
            .iter()
            .filter(|metric| metric.unit == MetricUnit::Seconds && !metric.is_of_job),
    );
    by_preference.extend(&metrics);

    // A flat line says nothing, so take the first metric that changes, if any does.
    let changing = by_preference
        .iter()
        .find(|metric| changes_along(curve, metric));
    match changing.or(by_preference.first()) {
        Some(metric) => metric.key.clone(),
        None => String::new(),
    }
}

/// Plots one metric of a sweep. A point's id is its index in the curve, and a design that is off
/// the curve has the id after those.
pub fn sweep_plot(curve: &SweepCurve, key: &str) -> Option<Plot> {
    let metrics: Vec<Option<&Metric>> = curve
        .points
        .iter()
        .map(|point| Metric::find(&point.readings, key))
        .collect();
    let first_metric = metrics.iter().flatten().next()?;
    let off_curve = curve
        .off_curve
        .as_ref()
        .and_then(|metrics| Metric::find(metrics, key));

    let variable = curve.variable;
    let unit = sweep_unit(variable);
    let values = curve.points.iter().map(|point| point.value);
    let x_axis = PlotAxis::spanning(
        variable.title(),
        unit.clone(),
        values,
        variable.is_geometric(),
    );
    let y_axis = metric_axis(
        first_metric,
        metrics.iter().flatten().copied().chain(off_curve),
    );
    let mut plot = Plot::new(x_axis, y_axis);

    // The design goes first, so that a point in the same place is drawn over it and can be opened.
    if let (Some(value), Some(metric)) = (curve.present, off_curve) {
        plot.points.push(PlotPoint {
            id: curve.points.len(),
            position: (value, height(&plot.y_axis, metric)),
            label: format!("Current design: {}", metric.value_text()),
            style: MarkerStyle::Highlighted,
        });
    }

    for (id, (point, metric)) in curve.points.iter().zip(metrics).enumerate() {
        if !point.cliffs.is_empty() {
            plot.cliffs.push(point.value);
        }

        // The line breaks at a point that has no value.
        let y = metric.and_then(|metric| metric.value.ok());
        plot.line.push(y.map(|y| (point.value, y)));

        let Some(metric) = metric else {
            continue;
        };
        let style = match metric.value {
            Err(MissingReason::Absent) => continue,
            Err(_) => MarkerStyle::NoValue,
            Ok(_) if curve.is_current_design(point) => MarkerStyle::Highlighted,
            Ok(_) => MarkerStyle::Plain,
        };

        plot.points.push(PlotPoint {
            id,
            position: (point.value, height(&plot.y_axis, metric)),
            label: format!(
                "{} {}: {}",
                variable.title(),
                unit.format(point.value),
                metric.value_text()
            ),
            style,
        });
    }

    Some(plot)
}

/// The key of the metric that sampled failures change most. The job's throughput comes first if it
/// changes at all, and then any time.
pub fn default_sample_metric(samples: &FailureSamples) -> String {
    let mut chosen_key = "stranded_gpus";
    let mut best_score = None;

    for (index, metric) in samples.before.iter().enumerate() {
        let change = total_relative_change(samples, index);
        if change <= MIN_NOTICEABLE_CHANGE {
            continue;
        }
        if metric.unit == MetricUnit::TokenRate {
            return metric.key.clone();
        }

        // Changes are compared in millionths, so that rounding cannot decide between equal ones.
        let score = Some((metric.unit == MetricUnit::Seconds, (change * 1e6) as u64));
        if score > best_score {
            best_score = score;
            chosen_key = &metric.key;
        }
    }

    chosen_key.to_owned()
}

/// Plots one metric of sampled failures from the best sample to the worst. A point's id is the
/// index of its sample.
pub fn sample_plot(samples: &FailureSamples, key: &str) -> Option<Plot> {
    let index = samples.before.iter().position(|metric| metric.key == key)?;
    let healthy = &samples.before[index];
    let sorted = samples.distribution(index).0;

    let x_axis = PlotAxis::spanning(
        "Share of trials at least this good",
        MetricUnit::Share,
        [0.0, 1.0].into_iter(),
        false,
    );
    let y_axis = metric_axis(
        healthy,
        sorted.iter().map(|(_, metric)| metric).chain([healthy]),
    );
    let mut plot = Plot::new(x_axis, y_axis);

    for (rank, (id, metric)) in sorted.iter().enumerate() {
        let share = (rank + 1) as f64 / sorted.len() as f64;
        let style = if metric.value.is_ok() {
            MarkerStyle::Plain
        } else {
            MarkerStyle::NoValue
        };

        plot.line
            .push(metric.value.ok().map(|value| (share, value)));
        plot.points.push(PlotPoint {
            id: *id,
            position: (share, height(&plot.y_axis, metric)),
            label: format!("{}: {}", samples.samples[*id].title, metric.value_text()),
            style,
        });
    }

    if let Ok(value) = healthy.value {
        plot.levels.push((value, "Nothing failed".to_owned()));
    }

    Some(plot)
}

/// The name of what is measured on an axis of performance.
pub fn performance_title(project: &Project, axis: PerformanceAxis) -> String {
    match axis {
        PerformanceAxis::Throughput => throughput_title(&project.workload).to_owned(),
        PerformanceAxis::Collective => {
            format!(
                "{}, bus bandwidth",
                project.questions.targets.collective.title()
            )
        }
        PerformanceAxis::Storage if project.workload.is_training() => "Checkpoint time".to_owned(),
        PerformanceAxis::Storage => "Dataset read time".to_owned(),
    }
}

/// Plots a search's candidates by cost and performance, with the Pareto front as a staircase. A
/// point's id is the index of its candidate.
pub fn search_plot(
    search: &SearchResult,
    project: &Project,
    axis: PerformanceAxis,
) -> Option<Plot> {
    let targets = &project.questions.targets;
    let money = MetricUnit::Money(search.currency.clone());
    let (unit, target) = match axis {
        PerformanceAxis::Throughput => (MetricUnit::TokenRate, lowest_throughput(search, project)),
        PerformanceAxis::Collective => (
            MetricUnit::ByteRate,
            targets.bus_bytes_per_second.map(|rate| rate.0),
        ),
        PerformanceAxis::Storage => (
            MetricUnit::Seconds,
            project.workload.checkpoint_target().map(|time| time.0),
        ),
    };

    let winner_index = search.winner_index();
    let mut points = Vec::new();
    for (id, candidate) in search.candidates.iter().enumerate() {
        let Some(performance) = candidate.performance(axis) else {
            continue;
        };

        let cost = candidate.cost().value.0;
        let title = candidate.titles.join("; ");
        points.push(PlotPoint {
            id,
            position: (cost, performance),
            label: format!(
                "{}, {}: {title}",
                money.format(cost),
                unit.format(performance)
            ),
            style: candidate_style(candidate, winner_index == Some(id)),
        });
    }
    if points.is_empty() {
        return None;
    }

    let (costs, performances): (Vec<f64>, Vec<f64>) =
        points.iter().map(|point| point.position).unzip();
    let costs = costs.into_iter().chain(search.present.map(|cost| cost.0));
    let x_axis = PlotAxis::spanning("Cost without the servers", money, costs, false);

    // Throughputs differ by a few percent, which an axis from zero would hide.
    let title = performance_title(project, axis);
    let values = performances.into_iter().chain(target);
    let y_axis = match axis {
        PerformanceAxis::Throughput => PlotAxis::spanning(&title, unit, values, false),
        _ => PlotAxis::from_zero(&title, AxisUnit::Metric(unit), values),
    };

    let mut plot = Plot::new(x_axis, y_axis);
    plot.line = pareto_staircase(&points, &search.pareto_front(axis), plot.x_axis.range.end);
    plot.levels
        .extend(target.map(|value| (value, "Target".to_owned())));

    for (cost, caption) in [(targets.budget, "Budget"), (search.present, "This design")] {
        if let Some(cost) = cost
            && plot.x_axis.range.contains(&cost.0)
        {
            plot.vertical_lines.push((cost.0, caption.to_owned()));
        }
    }

    // The design to buy comes last, so that it is drawn over its neighbours.
    sort::by_key(&mut points, |point| point.style == MarkerStyle::Highlighted);
    plot.points = points;

    Some(plot)
}

/// The fewest tokens a second that the limit on the loss of throughput allows.
fn lowest_throughput(search: &SearchResult, project: &Project) -> Option<f64> {
    let best = search.candidates[search.best_network?].job?;
    Some(best.throughput * (1.0 - project.questions.targets.throughput_loss?))
}

/// Chooses a candidate's marker. A missing price outranks a missed target, and both outrank
/// winning.
fn candidate_style(candidate: &CandidateDesign, is_winner: bool) -> MarkerStyle {
    if !candidate.is_priced() {
        MarkerStyle::NoValue
    } else if !candidate.misses.is_empty() {
        MarkerStyle::MissesTarget
    } else if is_winner {
        MarkerStyle::Highlighted
    } else {
        MarkerStyle::Plain
    }
}

/// The line that runs level from each point of the Pareto front to the cost of the next one.
fn pareto_staircase(
    points: &[PlotPoint],
    front: &[usize],
    right_edge: f64,
) -> Vec<Option<(f64, f64)>> {
    let corners: Vec<(f64, f64)> = points
        .iter()
        .filter(|point| front.contains(&point.id))
        .map(|point| point.position)
        .collect();

    let mut line = Vec::new();
    for (index, &(cost, performance)) in corners.iter().enumerate() {
        let next_cost = corners.get(index + 1).map_or(right_edge, |(cost, _)| *cost);
        line.push(Some((cost, performance)));
        line.push(Some((next_cost, performance)));
    }

    line
}

/// The job's throughput at the first point of a sweep that has one.
fn throughput_with_value(curve: &SweepCurve) -> Option<&Metric> {
    let points = curve.points.iter();
    points
        .filter_map(|point| Metric::find_throughput(&point.readings))
        .find(|metric| metric.value.is_ok())
}

/// Whether a metric is missing, or has another value, at some point of a sweep.
fn changes_along(curve: &SweepCurve, metric: &Metric) -> bool {
    curve.points.iter().any(|point| {
        let at_point = Metric::find(&point.readings, &metric.key);
        at_point.is_none_or(|at_point| !at_point.is_same(metric))
    })
}

/// Adds up, over all samples, how far one metric moves as a share of its healthy value.
fn total_relative_change(samples: &FailureSamples, metric_index: usize) -> f64 {
    let healthy = samples.before[metric_index].value.unwrap_or(0.0);
    if healthy <= 0.0 {
        return 0.0;
    }

    samples
        .samples
        .iter()
        .filter_map(|sample| sample.values[metric_index].ok())
        .map(|value| (value / healthy - 1.0).abs())
        .sum()
}

/// A vertical axis that holds every value of one metric.
fn metric_axis<'a>(metric: &Metric, measured: impl Iterator<Item = &'a Metric>) -> PlotAxis {
    let values = measured.filter_map(|measured| measured.value.ok());
    PlotAxis::from_zero(&metric.label, AxisUnit::Metric(metric.unit.clone()), values)
}

/// How high a metric is plotted. One that has no value goes at the worse edge of the axis.
fn height(axis: &PlotAxis, metric: &Metric) -> f64 {
    let worse_edge = match metric.better {
        BetterWhen::Higher => axis.range.start,
        BetterWhen::Lower | BetterWhen::Neither => axis.range.end,
    };

    metric.value.unwrap_or(worse_edge)
}
