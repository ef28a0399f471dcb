//! The steps behind one option's line in a verdict.

use super::verdict::ComparisonVerdict;
use crate::base::explanation::Explanation;
use crate::base::text::format_count;
use crate::base::units::{Money, format_percent, format_significant};

/// Sets out how the option at an index compares with the first.
///
/// The steps cannot name the options, so they speak of "this option" and "the first".
pub(super) fn tradeoff_working(verdict: &ComparisonVerdict, index: usize) -> Explanation {
    let mut steps = saving_steps(verdict, index);
    steps.extend(throughput_steps(verdict, index));
    Explanation(steps)
}

/// Adds up the difference in capital and the difference in energy.
fn saving_steps(verdict: &ComparisonVerdict, index: usize) -> Vec<String> {
    let Some([first, costs]) = verdict.costs_against_first(index) else {
        return Vec::new();
    };

    let years = format_count(verdict.years, "year", "years");
    let step = |label: &str, before: Money, after: Money| {
        let direction = if after > before { "more" } else { "less" };
        format!(
            "{label}: {} against the baseline's {} is *{} {direction}*",
            whole_amount(verdict, after),
            whole_amount(verdict, before),
            whole_amount(verdict, after - before),
        )
    };

    vec![
        step("To buy", first.capital.value, costs.capital.value),
        step(
            &format!("Energy for {years}"),
            first.energy.value,
            costs.energy.value,
        ),
        step("Together", first.ownership(), costs.ownership()),
    ]
}

/// Goes from the two throughputs to their worth, and to the two costs per token.
fn throughput_steps(verdict: &ComparisonVerdict, index: usize) -> Vec<String> {
    let tradeoff = verdict.tradeoff(index);
    let (Some([first, job]), Some(change)) = (
        verdict.jobs_against_first(index),
        tradeoff.throughput_change,
    ) else {
        return Vec::new();
    };

    let share = format_percent(change.abs());
    let difference = match change {
        0.0 => "the same".to_owned(),
        ..0.0 => format!("{share} fewer"),
        _ => format!("{share} more"),
    };
    let mut steps = vec![format!(
        "Tokens per second: {} against the baseline's {} is *{difference}*",
        format_significant(job.throughput),
        format_significant(first.throughput),
    )];

    if change != 0.0 {
        steps.extend(cause_steps(verdict, index));
    }

    let Some([first_costs, costs]) = verdict.costs_against_first(index) else {
        return steps;
    };
    if let Some(worth) = tradeoff.throughput_worth
        && change != 0.0
    {
        steps.push(format!(
            "Value of those tokens on the baseline: {share} of its {} is *{}*",
            whole_amount(verdict, first_costs.ownership()),
            whole_amount(verdict, worth),
        ));
    }
    if let (Some(before), Some(after)) = (first_costs.per_billion_tokens, costs.per_billion_tokens)
    {
        steps.push(format!(
            "A billion useful tokens, at a goodput of {} against the baseline's {}: *{}* against \
             *{}*",
            format_percent(job.goodput),
            format_percent(first.goodput),
            after.format_exact(&verdict.currency),
            before.format_exact(&verdict.currency),
        ));
    }
    steps
}

/// Names the parts of the job's time that differ, and routing if that is the cause.
fn cause_steps(verdict: &ComparisonVerdict, index: usize) -> Vec<String> {
    let first = &verdict.options[0].causes;
    let mut steps = verdict.options[index].causes.part_steps(first);

    if let Some((slower, hashing)) = verdict.slowed_by_routing(index) {
        let subject = if slower == 0 {
            "the first"
        } else {
            "this option"
        };
        steps.push(hashing.step(subject));
    }
    steps
}

/// Formats the size of an amount in whole units, so that the reader can check the subtraction.
fn whole_amount(verdict: &ComparisonVerdict, amount: Money) -> String {
    Money(amount.0.abs().round()).format_exact(&verdict.currency)
}
