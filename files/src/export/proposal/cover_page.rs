//! The first page.

use closplan_core::base::text::{format_count, join_as_list};
use closplan_core::base::units::format_thousands;
use closplan_core::catalog::{DeviceKind, PartKind};
use closplan_core::design::finding::Severity;
use closplan_core::presentation::headlines::{Headline, HeadlineKind, HeadlineValue, headlines};
use maud::{Markup, html};

use super::components::tile;
use super::data::ProposalData;
use super::drawings::topology_figure;
use crate::export::wired_design::WiredDesign;

/// Renders the title, a summary, the headline figures and a drawing of the first fabric.
pub fn cover(proposal: &ProposalData) -> Markup {
    let wired = proposal.wired;
    let project = wired.project;
    let details = [
        ("Prepared for", &project.cover.customer),
        ("Prepared by", &project.cover.author),
        ("Date", &proposal.settings.date),
    ];

    html! {
        header {
            p.eyebrow { "Network proposal" }
            h1 { (project.name) }
            dl.people {
                @for (label, text) in details {
                    @if !text.trim().is_empty() { div { dt { (label) } dd { (text) } } }
                }
            }
        }
        @if let Some(notice) = wired.error_notice() {
            p.caution { (notice) " Do not order from it." }
        }
        p.lead { (summary_paragraph(proposal)) }
        dl.tiles {
            @for headline in customer_headlines(proposal) {
                (tile(&headline.label, headline.value.as_str(), &headline.detail))
            }
        }
        @if let Some(fabric) = wired.design.fabrics.first() { (topology_figure(wired, fabric)) }
    }
}

/// Returns the page's headline figures, with the cost hidden or reworded for a customer.
fn customer_headlines(proposal: &ProposalData) -> Vec<Headline> {
    let WiredDesign {
        project, analysis, ..
    } = *proposal.wired;
    let quote = &proposal.quote;
    let performance = match &proposal.job {
        Ok(job) => Ok(job.performance.clone()),
        Err(error) => Err(error.clone()),
    };

    let mut figures = headlines(
        project,
        &analysis.summary,
        quote,
        Some(&proposal.checkpoint),
        Some(&performance),
    );
    figures.retain(|figure| figure.value != HeadlineValue::Absent);
    if proposal.settings.hides_prices {
        figures.retain(|figure| figure.kind != HeadlineKind::Cost);
    }

    let has_custom_prices = project
        .prices
        .as_ref()
        .is_some_and(|prices| !prices.parts.is_empty() || !prices.discounts.is_empty());
    for figure in figures
        .iter_mut()
        .filter(|figure| figure.kind == HeadlineKind::Cost)
    {
        if quote.cost_of_kinds(PartKind::is_network).partial {
            figure.label = "Priced network parts".into();
            figure.detail = "not a total: some are yet to be quoted".into();
        } else if has_custom_prices {
            // The page's label speaks to the seller.
            figure.label = "Network cost".into();
        }
    }
    figures
}

/// Says what the design connects, what that takes, and how many findings are open.
fn summary_paragraph(proposal: &ProposalData) -> String {
    let WiredDesign {
        project,
        design,
        analysis,
        ..
    } = *proposal.wired;
    let subject = match project.options.len() {
        1 => "This design".to_owned(),
        _ => format!("This design, {},", project.option_name(project.shown)),
    };
    let switch_count = analysis
        .summary
        .figures
        .fabrics
        .iter()
        .map(|fabric| fabric.switches.leaf + fabric.switches.spine + fabric.switches.core)
        .sum();

    let mut text = format!(
        "{subject} connects {}. It takes {} and {} in {}.",
        describe_hosts(proposal.wired),
        format_count(switch_count, "switch", "switches"),
        format_count(analysis.map.links.len() as u32, "link", "links"),
        format_count(design.fabrics.len() as u32, "fabric", "fabrics"),
    );

    let mut open = proposal.findings();
    open.retain(|finding| finding.severity != Severity::Note);
    if !open.is_empty() {
        let findings = format_count(open.len() as u32, "finding is left", "findings are left");
        text += &format!(" {findings} to settle.");
    }
    text
}

/// Lists the GPU servers, the storage and the CPU servers, as part of a sentence.
fn describe_hosts(wired: &WiredDesign) -> String {
    let mut phrases = Vec::new();
    if let Some(servers) = describe_groups(wired, DeviceKind::GpuServer) {
        let gpus = format_count(wired.analysis.summary.figures.gpus, "GPU", "GPUs");
        phrases.push(format!("{gpus} in {servers}"));
    }
    if let Some(nodes) = describe_groups(wired, DeviceKind::Storage) {
        phrases.push(format!("storage of {nodes}"));
    }
    phrases.extend(describe_groups(wired, DeviceKind::CpuServer));

    if phrases.is_empty() {
        return "no hosts yet".to_owned();
    }
    join_as_list(phrases, "and")
}

/// Lists the count and the model of each group of a kind, if the design has any.
fn describe_groups(wired: &WiredDesign, kind: DeviceKind) -> Option<String> {
    let mut phrases = Vec::new();
    for (index, group) in wired.analysis.summary.figures.groups.iter().enumerate() {
        let model = wired.model(index);
        if model.kind == kind {
            phrases.push(format!(
                "{} × {}",
                format_thousands(model.sold_count(group.count)),
                model.as_sold().full_name()
            ));
        }
    }

    if phrases.is_empty() {
        return None;
    }
    Some(join_as_list(phrases, "and"))
}
