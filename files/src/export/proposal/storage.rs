//! From the workload to the storage nodes, and the path between them.

use closplan_core::base::explanation::ReportSection;
use closplan_core::base::quantity::Quantity;
use closplan_core::base::units::{format_percent, format_thousands};
use closplan_core::storage_report::{StorageGroupReport, StoragePathStage};
use maud::{Markup, html};

use super::components::{
    cells, explanation_text, figure_tables, mark_if_estimate, or_dash, percentage_bar, table,
    with_remark,
};
use super::data::ProposalData;

/// Renders the storage report. A design with no storage has no chapter.
pub fn chapter(proposal: &ProposalData) -> Option<Markup> {
    let report = &proposal.storage_report;
    if report.groups.is_empty() {
        return None;
    }

    Some(html! {
        p { (report.verdict.join(" ")) }
        @for group in &report.groups { (group_section(group)) }
        h3 { "The path from the servers to the drives" }
        p { (report.narrowest.join(" ")) }
        (path_table(&report.path, proposal.wired.project.workload.headroom))
        h3 { "The workload" }
        (figure_tables(&workload_sections(proposal)))
    })
}

/// Renders what each stage can carry, and its load if the workload has any demand. The demand
/// includes the workload's `headroom`.
fn path_table(stages: &[StoragePathStage], headroom: f64) -> Markup {
    let has_demand = stages
        .iter()
        .flat_map(|stage| stage.load)
        .any(|load| load > Some(0.0));
    let load_heading = if headroom > 0.0 {
        format!("Utilisation, with {} headroom", format_percent(headroom))
    } else {
        "Utilisation".to_owned()
    };
    let mut headings = vec!["Stage", "Read bandwidth", "Write bandwidth"];
    if has_demand {
        headings.push(&load_heading);
    }

    let mut rows = Vec::new();
    for stage in stages {
        let mut row = vec![with_remark(stage.part.title(), &stage.label)];
        for supply in stage.supply {
            let rate = supply.map(|rate| mark_if_estimate(rate, stage.is_estimate));
            row.push(html! { (or_dash(rate)) });
        }

        if has_demand {
            let highest_load = stage.load.into_iter().flatten().reduce(f64::max);
            row.push(match highest_load {
                Some(load) if load > 0.0 => percentage_bar(load),
                _ => html! { "–" },
            });
        }
        rows.push(row);
    }
    table(&headings, 1, rows)
}

/// Returns the workload's sections, whose amounts are converted from dollars to the quote's
/// currency, or left out with the prices.
fn workload_sections(proposal: &ProposalData) -> Vec<ReportSection> {
    let per_dollar = proposal
        .wired
        .project
        .prices
        .as_ref()
        .map_or(1.0, |prices| prices.per_dollar);
    let mut sections = proposal.storage_report.sections.clone();
    for section in &mut sections {
        if proposal.settings.hides_prices {
            remove_amounts(section);
        } else {
            convert_amounts(section, &proposal.quote.currency, per_dollar);
        }
    }
    sections
}

/// Drops a section's amounts of money, for a proposal that hides prices.
fn remove_amounts(section: &mut ReportSection) {
    section
        .rows
        .retain(|row| !matches!(row.quantity, Quantity::Money { .. }));
}

/// Converts a section's amounts from dollars. `per_dollar` is the units of the quote's currency to
/// one dollar.
fn convert_amounts(section: &mut ReportSection, quote_currency: &str, per_dollar: f64) {
    for row in &mut section.rows {
        if let Quantity::Money { amount, currency } = &mut row.quantity {
            *amount = *amount * per_dollar;
            quote_currency.clone_into(currency);
        }
    }
}

/// Renders why a group has its node count, and its figures.
fn group_section(group: &StorageGroupReport) -> Markup {
    let mut requirement_rows = Vec::new();

    // A constraint that calls for no nodes is left out.
    for need in group.needs.iter().filter(|need| need.nodes != Some(0)) {
        let nodes = need
            .nodes
            .map(|nodes| mark_if_estimate(format_thousands(nodes), need.is_estimate));
        requirement_rows.push(cells![
            need.constraint.title(),
            explanation_text(&need.working),
            or_dash(nodes)
        ]);
    }

    html! {
        h3 { (group.name) ": " (format_thousands(group.count)) " × " (group.model) }
        p { (group.reason) }
        (table(&["Requirement", "Calculation", "Nodes"], 2, requirement_rows))
        (figure_tables(&group.sections))
    }
}

#[cfg(test)]
mod tests {
    use closplan_core::base::explanation::{Explanation, ReportRow};
    use closplan_core::base::units::Money;

    use super::*;

    /// An amount whose key does not say so, and a count whose key looks like an amount's.
    fn section_with_misleading_keys() -> ReportSection {
        let row = |key: &str, quantity| ReportRow {
            key: key.to_owned(),
            label: String::new(),
            quantity,
            suffix: String::new(),
            working: Explanation::default(),
            is_estimate: false,
        };
        ReportSection {
            title: String::new(),
            rows: vec![
                row("waste", Quantity::dollars(Money(4000.0))),
                row("quotes_in_dollars", Quantity::Count(3)),
            ],
        }
    }

    fn texts(section: &ReportSection) -> Vec<String> {
        section.rows.iter().map(ReportRow::text).collect()
    }

    #[test]
    fn amounts_are_hidden_by_their_type() {
        let mut section = section_with_misleading_keys();

        remove_amounts(&mut section);

        assert_eq!(texts(&section), ["3"]);
    }

    #[test]
    fn amounts_are_converted_by_their_type() {
        let mut section = section_with_misleading_keys();

        convert_amounts(&mut section, "EUR", 0.5);

        assert_eq!(texts(&section), ["€2k", "3"]);
    }
}
