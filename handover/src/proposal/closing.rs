//! What is still open, how the build is accepted, and the link back to the design.

use closplan_core::advise::{cliffs, departures, explain_assumption};
use closplan_core::document::{Project, Scenario, TrafficKind};
use closplan_core::finding::{Finding, Severity};
use closplan_core::flow::simulate;
use closplan_core::format::write_link;
use closplan_core::review::PASSING_SHARE;
use closplan_core::units::{counted, thousands};
use maud::{Markup, html};

use super::Facts;
use super::layout::{cells, list, table};
use crate::built::Built;

/// A longer link is only clicked, since printed it would fill pages.
const LONGEST_PRINTED: usize = 2_400;

/// Beyond this, modelling an all-to-all would hold up the proposal.
const MOST_GPUS_IN_ALL_TO_ALL: u32 = 16_384;

const LIMITS: [&str; 3] = [
    "Hardware figures come from makers' and third parties' documents. Estimates are marked est.",
    "Storage rates are makers' peak figures, unless a measurement was imported.",
    "Cable lengths follow a model of the room. Survey the site before ordering them.",
];

impl Facts<'_> {
    /// Worst first.
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        let mut all: Vec<&Finding> =
            self.built.analysis.summary.findings.iter().chain(&self.review.findings).collect();
        all.sort_by_key(|finding| finding.severity);
        all.into_iter()
    }
}

pub fn assumptions(facts: &Facts) -> Markup {
    let Built { project, design, .. } = *facts.built;
    let rows = facts.findings().map(|finding| {
        let severity = match finding.severity {
            Severity::Error => "Error",
            Severity::Warning => "Warning",
            Severity::Note => "Note",
        };
        cells![html! { b { (severity) } }, finding.message]
    });
    let lists = [
        (
            "To confirm",
            design.assumptions.iter().filter_map(|own| explain_assumption(project, *own)).collect(),
        ),
        ("Departures from the reference design", departures(project)),
        ("Room to grow", cliffs(project).into_iter().map(|cliff| cliff.message).collect()),
        ("What the figures rest on", LIMITS.map(str::to_owned).to_vec()),
    ];
    html! {
        h3 { "Open findings" }
        @if facts.findings().next().is_none() { p { "The checks found nothing." } }
        (table(&["Kind", "Finding"], 2, rows))
        @for (title, items) in lists.iter().filter(|(_, items)| !items.is_empty()) { h3 { (title) } (list(items)) }
    }
}

pub fn acceptance(facts: &Facts) -> Markup {
    let links = thousands(facts.built.links().len() as u64);
    html! {
        h3 { "Cabling" }
        p { "All " (links) " links are up at their speed, and each joins the two ports that the cable schedule names." }
        (collectives(facts))
        @if let Some(plan) = &facts.review.plan {
            @for gate in &plan.gates {
                h3 { "Storage at " (gate.percent) "% scale, with " (counted(gate.servers, "server", "servers")) }
                (table(&["With fio", "Predicted", "Passes at", "Measured"], 4, gate.checks.iter().map(|own| cells![own.measure, own.predicted, own.passes, ""])))
            }
            h3 { "Failure drills" }
            (table(&["Action", "Expected"], 2, plan.drills.iter().map(|own| cells![own.action, own.expected])))
            h3 { "Stop if" }
            (list(&plan.stop_criteria))
        }
    }
}

fn collectives(facts: &Facts) -> Markup {
    let Built { project, analysis, .. } = *facts.built;
    let row = |kind: TrafficKind| {
        let job = simulate(project, analysis, &Scenario::of([kind])).ok()?.traffic.pop()?;
        let rate =
            job.bus_bytes_per_second.filter(|_| job.stranded == 0 && !analysis.summary.has_errors())?;
        Some(cells![job.title, rate.to_string(), format!("{} or more", rate.scaled(PASSING_SHARE)), ""])
    };
    let all_to_all =
        Some(TrafficKind::AllToAll).filter(|_| analysis.summary.figures.gpus <= MOST_GPUS_IN_ALL_TO_ALL);
    let rows: Vec<_> = [TrafficKind::AllReduce].into_iter().chain(all_to_all).filter_map(row).collect();
    html! {
        @if !rows.is_empty() {
            h3 { "Compute, with every GPU" }
            p { "Run the collective library's own benchmark with its largest messages. The model leaves out latency, so small ones are slower." }
            (table(&["Bus bandwidth", "Predicted", "Passes at", "Measured"], 4, rows))
        }
    }
}

pub fn link(facts: &Facts) -> Markup {
    // A copy on the author's own computer is out of a reader's reach.
    let is_local =
        ["//localhost", "//127.", "//[::1]"].iter().any(|host| facts.settings.address.contains(host));
    let address = if is_local { "" } else { &facts.settings.address };
    let project = Project { prices: None, ..facts.built.project.clone() };
    let link = format!("{address}{}", write_link(&project, Some(&facts.built.analysis.summary.bom)));
    html! {
        div.whole {
            @if address.is_empty() {
                p { "This holds the whole design, without prices. Paste it under Open in any copy of Closplan." }
                p.link { (link) }
            } @else {
                p { a href=(link) { "This link" } " holds the whole design, without prices. It opens as your own copy, to change and try out." }
                @if link.len() <= LONGEST_PRINTED { p.link { (link) } }
            }
        }
    }
}
