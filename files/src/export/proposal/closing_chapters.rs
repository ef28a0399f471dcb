//! What is still open, how the build is accepted, and the link back to the design.

use closplan_core::advice::{explain_assumption, growth_limits, template_differences};
use closplan_core::base::text::format_count;
use closplan_core::base::units::format_thousands;
use closplan_core::design::Project;
use closplan_core::design::finding::Severity;
use closplan_core::file_format::write_link;
use closplan_core::storage_report::{AcceptancePlan, acceptance_plan};
use maud::{Markup, html};

use super::components::{cells, list, table};
use super::compute_acceptance;
use super::data::ProposalData;
use crate::export::wired_design::WiredDesign;

/// A longer link is only clicked, since printed it would fill pages.
const MAX_PRINTED_LINK_LENGTH: usize = 2_400;

const LIMITS: [&str; 3] = [
    "Hardware figures come from vendor and third-party documents. Estimates are marked est.",
    "Storage rates are vendors' peak figures, unless a measurement was imported.",
    "Cable lengths that were not stated follow a model of the room. \
     Survey the site before ordering them.",
];

/// The starts of the addresses that only the author's computer can reach.
const LOCAL_HOSTS: [&str; 3] = ["//localhost", "//127.", "//[::1]"];

/// Renders the open findings, the assumptions to confirm, and the limits of the figures.
pub fn assumptions_chapter(proposal: &ProposalData) -> Markup {
    let WiredDesign {
        project, design, ..
    } = *proposal.wired;

    let mut finding_rows = Vec::new();
    for finding in proposal.findings() {
        let severity = match finding.severity {
            Severity::Error => "Error",
            Severity::Warning => "Warning",
            Severity::Note => "Note",
        };
        finding_rows.push(cells![html! { b { (severity) } }, finding.message]);
    }

    let assumptions = design
        .assumptions
        .iter()
        .filter_map(|assumption| explain_assumption(project, *assumption));
    let growth = growth_limits(project)
        .into_iter()
        .map(|limit| limit.message);
    let growth_title = if proposal.has_planned_growth() {
        "Room to grow, beyond the planned growth"
    } else {
        "Room to grow"
    };

    html! {
        h3 { "Open findings" }
        @if finding_rows.is_empty() { p { "The checks found nothing." } }
        (table(&["Kind", "Finding"], 2, finding_rows))
        (titled_list("To confirm", assumptions.collect()))
        (titled_list("Changes from the reference design", template_differences(project)))
        (titled_list(growth_title, growth.collect()))
        (titled_list("Basis of the figures", LIMITS.map(str::to_owned).to_vec()))
    }
}

/// Renders the tests of the cabling, the compute fabrics and the storage.
pub fn acceptance_chapter(proposal: &ProposalData) -> Markup {
    let wired = proposal.wired;
    let link_count = format_thousands(wired.links().len() as u64);

    html! {
        h3 { "Cabling" }
        p {
            "All " (link_count) " links are up at their speed, "
            "and each joins the two ports that the cable schedule names."
        }
        (compute_acceptance::section(proposal))
        @if let Ok(plan) = acceptance_plan(wired.project, wired.analysis) {
            (storage_acceptance(&plan))
        }
    }
}

/// Renders a link that holds the whole design, without its prices.
pub fn link_chapter(proposal: &ProposalData) -> Markup {
    // A copy of Closplan on the author's computer is out of a reader's reach.
    let address = proposal.settings.address.as_str();
    let is_local = LOCAL_HOSTS.iter().any(|host| address.contains(host));
    let address = if is_local { "" } else { address };

    let unpriced = Project {
        prices: None,
        ..proposal.wired.project.clone()
    };
    let fragment = write_link(&unpriced, Some(&proposal.wired.analysis.summary.bom));
    let link = format!("{address}{fragment}");

    html! {
        div.whole {
            @if address.is_empty() {
                p {
                    "This holds the whole design, without prices. "
                    "Paste it under Open in any copy of Closplan."
                }
                p.link { (link) }
            } @else {
                p {
                    a href=(link) { "This link" } " holds the whole design, without prices. "
                    "It opens as your own copy, to change and try out."
                }
                @if link.len() <= MAX_PRINTED_LINK_LENGTH { p.link { (link) } }
            }
        }
    }
}

/// Renders a list under a heading, or nothing if it has no items.
fn titled_list(title: &str, items: Vec<String>) -> Markup {
    html! {
        @if !items.is_empty() {
            h3 { (title) }
            (list(items))
        }
    }
}

/// Renders the storage's gates, failure drills and stop criteria. What is measured is left blank.
fn storage_acceptance(plan: &AcceptancePlan) -> Markup {
    let drill_rows = plan
        .drills
        .iter()
        .map(|drill| cells![drill.action, drill.expected]);

    html! {
        @for gate in &plan.gates {
            @let servers = format_count(gate.servers, "server", "servers");
            @let rows = gate.checks.iter().map(|check| {
                cells![check.measure, check.predicted.to_string(), check.passes.to_string(), ""]
            });
            h3 { "Storage at " (gate.percent) "% scale, with " (servers) }
            (table(&["With fio", "Predicted", "Pass threshold", "Measured"], 4, rows))
        }
        h3 { "Failure drills" }
        (table(&["Action", "Expected"], 2, drill_rows))
        h3 { "Stop if" }
        (list(&plan.stop_criteria))
    }
}
