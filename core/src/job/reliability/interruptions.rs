//! Reports how often a job is interrupted, how often by the network, and what a second path saves.

use super::causes::{MONTH, interruption_causes, stated_mtbf_factor};
use super::results::{InterruptionCause, JobReliability};
use super::second_path::{has_second_path, with_second_path_toggled};
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::units::{format_decimals, format_percent_decimals, format_significant};
use crate::design::Workload;
use crate::pipeline::failure_rates::{FailingPart, JobParts, YEAR};

/// A change in goodput of less than this is not worth a clause.
const NEGLIGIBLE_GOODPUT: f64 = 1e-3;

/// Reports on a job's parts. `goodput_on` gives the job's goodput on these parts or on others.
pub(super) fn report_interruptions(
    workload: &Workload,
    parts: &JobParts,
    goodput_on: &dyn Fn(&JobParts) -> f64,
) -> JobReliability {
    let causes = interruption_causes(workload, parts);
    let total = match workload.mtbf_seconds {
        Some(stated) => MONTH / stated,
        None => parts.interruptions_per_year(workload) * (MONTH / YEAR),
    };

    let mut section = ReportSection::new("Interruptions");
    add_total_row(&mut section, workload, total, &causes);
    let network = add_network_row(&mut section, &causes);

    let goodput = goodput_on(parts);
    let mut verdict = network_sentence(workload, parts, network, total);
    if network > 0.0 {
        let other_parts = with_second_path_toggled(parts);
        let saved = add_second_path_row(&mut section, workload, parts, &other_parts);
        let goodput_change = (goodput_on(&other_parts) - goodput).abs();
        verdict += &second_path_sentence(parts, saved, goodput_change);
    }

    JobReliability {
        gpus: parts.count(FailingPart::Gpus).total() as u32,
        interruptions_per_month: total,
        network_interruptions_per_month: network,
        causes,
        goodput,
        verdict,
        sections: vec![section],
        ..JobReliability::default()
    }
}

/// Reports all the interruptions a month, from the workload's time between failures or by cause.
fn add_total_row(
    section: &mut ReportSection,
    workload: &Workload,
    total: f64,
    causes: &[InterruptionCause],
) {
    let quantity = Quantity::Number(total);
    let row = section.add_row(
        "interruptions_per_month",
        "Interruptions per month",
        quantity,
    );
    let total = format_significant(total);

    if let Some(stated) = workload.mtbf_seconds {
        row.add_step(format!(
            "30 days ÷ the workload's {stated} between failures = *{total}*"
        ));
        return;
    }

    row.add_steps(causes.iter().map(cause_step));
    row.add_step(format!("In 30 days they come to *{total}*"));
    row.mark_estimate_if(true);
}

/// Reports the interruptions that the network causes, and returns their number.
fn add_network_row(section: &mut ReportSection, causes: &[InterruptionCause]) -> f64 {
    let mut steps = Vec::new();
    let mut network = 0.0;
    for cause in causes.iter().filter(|cause| cause.is_network) {
        steps.push(cause_step(cause));
        network += cause.interruptions_per_month;
    }

    let key = "network_interruptions_per_month";
    section
        .add_row(key, "Caused by the network", Quantity::Number(network))
        .mark_estimate_if(true)
        .add_steps(steps)
        .add_step(format!(
            "Optics, links and switches come to *{}*",
            format_significant(network)
        ));
    network
}

/// Reports the interruptions a month that a second path saves or would, and returns their number.
fn add_second_path_row(
    section: &mut ReportSection,
    workload: &Workload,
    parts: &JobParts,
    other_parts: &JobParts,
) -> f64 {
    let factor = stated_mtbf_factor(workload, parts) * (MONTH / YEAR);
    let [designed, other] = [parts, other_parts].map(|parts| {
        let network_parts = FailingPart::ALL
            .into_iter()
            .filter(|part| part.is_network());
        let yearly = network_parts.map(|part| parts.interruptions_by(part, workload));
        yearly.sum::<f64>() * factor
    });

    // `other_parts` is the opposite of the design: one path if it has two, and two if it has one.
    let (label, with_one, with_more) = if has_second_path(parts) {
        ("A second path saves", other, designed)
    } else {
        ("A second path would save", designed, other)
    };
    let saved = with_one - with_more;

    section
        .add_row(
            "second_path_saves_per_month",
            label,
            Quantity::Number(saved.max(0.0)),
        )
        .mark_estimate_if(true)
        .add_step(format!(
            "With one link from each NIC, the network causes *{}* per month",
            format_significant(with_one)
        ))
        .add_step(format!(
            "With the same bandwidth split over more links, it causes *{}*",
            format_significant(with_more)
        ));
    saved
}

/// Formats one cause as a step of a sum: its parts times their rate, and what that interrupts.
fn cause_step(cause: &InterruptionCause) -> String {
    let interruptions = format!("*{}*", format_significant(cause.interruptions_per_month));

    // A cause's first step derives its failures, which are often its interruptions too.
    let failures = &cause.working.0[0];
    if failures.contains(&interruptions) {
        return format!("{}: {failures}", cause.label);
    }

    let failures = failures.replace('*', "");
    format!(
        "{}: {failures}, which makes {interruptions} interruptions",
        cause.label
    )
}

/// Says how many of the `total` interruptions a month are the network's.
fn network_sentence(workload: &Workload, parts: &JobParts, network: f64, total: f64) -> String {
    let (job, events) = if workload.is_training() {
        ("job", "interruptions")
    } else {
        ("service", "replica outages")
    };
    let total = format_significant(total);

    if parts.count(FailingPart::HostLinks).total() == 0.0 {
        return format!(
            "The {job} depends on no link or switch of this design, so its {total} {events} per \
             month all start in the servers."
        );
    }

    let network = format_roughly(network);
    format!("The network causes about {network} of the {job}'s {total} {events} per month.")
}

/// Returns the sentence on a second path, with a space before it.
fn second_path_sentence(parts: &JobParts, saved: f64, goodput_change: f64) -> String {
    let is_built = has_second_path(parts);
    if saved <= 0.0 {
        let verb = if is_built { "saves" } else { "would save" };
        return format!(
            " A redundant network path {verb} none at these failure rates, as its own links fail too."
        );
    }

    let saved = format_roughly(saved);
    let opening = if is_built {
        format!(" Redundant network paths prevent about {saved} more per month")
    } else {
        format!(" Dual planes or dual homing would prevent about {saved} of them")
    };

    if goodput_change < NEGLIGIBLE_GOODPUT {
        return format!("{opening}.");
    }
    let worth = format_percent_decimals(goodput_change, 1);
    format!("{opening}, which is worth {worth} of the GPUs' time.")
}

/// Formats a count of events that follows the word "about", with no more digits than that suggests.
fn format_roughly(count: f64) -> String {
    match count {
        ..0.01 => format_significant(count),
        0.01..1.0 => format_decimals(count, 2),
        1.0..10.0 => format_decimals(count, 1),
        _ => format_significant(count.round()),
    }
}
