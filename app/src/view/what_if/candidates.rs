//! The designs that the search has found: one in detail, and all of them as a table.

use closplan_core::base::text::format_count;
use closplan_core::base::units::{format_percent_decimals, format_thousands};
use closplan_core::design::finding::Severity;
use closplan_core::design::{Design, Edit, Project, SearchOrder};
use closplan_core::presentation::charts::plots::performance_title;
use closplan_core::what_if::{
    CandidateDesign, MetricUnit, MissedTarget, PerformanceAxis, SearchResult, has_targets,
    throughput_title,
};
use closplan_editor::presenting::FOUND_OPTION_NAME;
use leptos::prelude::*;

use super::controls::answer_button;
use super::tables::table_header;
use crate::state::{AppState, Tab};
use crate::view::findings::mark;
use crate::view::widgets::figures;

/// Describes the candidate at `index`, and sets it against the present design and a cheaper one.
pub fn candidate_detail(
    state: AppState,
    search: &SearchResult,
    project: &Project,
    index: usize,
) -> AnyView {
    let candidate = &search.candidates[index];
    let heading = match search.order {
        _ if search.winner_index() != Some(index) => "The chosen point",
        SearchOrder::Cost => "The cheapest",
        SearchOrder::CostPerToken => "The cheapest per token",
    };
    let titles = candidate
        .titles
        .iter()
        .map(|title| view! { <p><b>{title.clone()}</b></p> });

    view! {
        <section class="candidate" aria-label="Chosen design">
            <header class="verdict-line">
                <h3>{heading}</h3>
                {open_button(state, candidate)}
            </header>
            {titles.collect_view()}
            {candidate_figures(search, project, candidate)}
            {missed_target_list(&candidate.misses)}
            {starting_design_summary(search, project, candidate)}
            {next_cheaper_summary(search, index)}
        </section>
    }
    .into_any()
}

/// Lists every candidate in the search's order, once there are any.
pub fn candidate_table(
    state: AppState,
    search: &SearchResult,
    project: &Project,
) -> Option<AnyView> {
    if search.candidates.is_empty() {
        return None;
    }

    let count = format_count(search.candidates.len() as u32, "candidate", "candidates");
    let order = match (search.is_ordered_by_nodes(), search.order) {
        (true, SearchOrder::Cost) => "by storage nodes, which have no price, and then by cost",
        (true, SearchOrder::CostPerToken) => {
            "by storage nodes, which have no price, and then by cost per token"
        }
        (false, SearchOrder::Cost) => "cheapest first",
        (false, SearchOrder::CostPerToken) => "cheapest per token first",
    };

    let throughput = throughput_title(&project.workload);
    let header = table_header(
        &["Compute and storage", "Targets"],
        &[
            "Cost",
            throughput,
            "Cost per billion tokens",
            "Power",
            "Collective",
            "Storage",
            "Design",
        ],
    );
    let ranking = search.ranking().into_iter();
    let rows = ranking.map(|index| candidate_row(state, search, &search.candidates[index]));

    let panel = view! {
        <section class="panel" aria-label="Candidates">
            <h2>{format!("{count}, {order}")}</h2>
            <table>
                {header}
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </section>
    };
    Some(panel.into_any())
}

/// Lists missed targets, each with a warning mark.
pub fn missed_target_list(misses: &[MissedTarget]) -> AnyView {
    let items = misses.iter().map(|miss| {
        view! {
            <li><span class="effect">{mark(Severity::Warning)} {miss.message.clone()}</span></li>
        }
    });

    view! { <ul class="misses">{items.collect_view()}</ul> }.into_any()
}

/// Lists a candidate's cost, power and performance. A figure that it lacks is left out.
fn candidate_figures(
    search: &SearchResult,
    project: &Project,
    candidate: &CandidateDesign,
) -> AnyView {
    let storage_title = performance_title(project, PerformanceAxis::Storage);
    let rows = [
        (
            "Cost without the servers",
            Some(cost_text(search, candidate)),
        ),
        (
            throughput_title(&project.workload),
            throughput_text(candidate),
        ),
        ("Throughput loss", loss_text(candidate)),
        (
            "Cost per billion tokens",
            token_cost_text(search, candidate),
        ),
        ("Power, maximum", Some(candidate.watts.to_string())),
        ("Switches", Some(format_thousands(candidate.switches))),
        (
            "Bus bandwidth",
            candidate.bus_bytes_per_second.map(|rate| rate.to_string()),
        ),
        (
            storage_title.as_str(),
            candidate.storage_seconds.map(|time| time.to_string()),
        ),
    ];

    figures(
        rows.into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?))),
    )
}

/// Says how the design that the search started from does, unless that is the chosen candidate.
fn starting_design_summary(
    search: &SearchResult,
    project: &Project,
    chosen: &CandidateDesign,
) -> Option<AnyView> {
    if chosen.is_given {
        return None;
    }

    let starting_design = search.starting_design()?;
    let cost = cost_text(search, starting_design);
    let verdict = if !starting_design.misses.is_empty() {
        ", and misses a target"
    } else if has_targets(project) {
        ", and meets the targets"
    } else {
        ""
    };

    let summary = view! {
        <h3>"Current design"</h3>
        <p>{format!("It costs {cost}{verdict}.")}</p>
        {missed_target_list(&starting_design.misses)}
    };
    Some(summary.into_any())
}

/// For a candidate that meets the targets, says how the next cheaper one differs and what it
/// misses.
fn next_cheaper_summary(search: &SearchResult, chosen_index: usize) -> Option<AnyView> {
    let chosen = &search.candidates[chosen_index];
    if !chosen.misses.is_empty() {
        return None;
    }

    let cheaper = &search.candidates[search.next_cheaper_index(chosen_index)?];
    let mut differences = cheaper.titles.clone();
    differences.retain(|title| !chosen.titles.contains(title));
    let sentence = format!(
        "{}, {}.",
        differences.join("; "),
        cost_text(search, cheaper)
    );

    let summary = view! {
        <h3>"Why the next cheaper design misses"</h3>
        <p>{sentence}</p>
        {missed_target_list(&cheaper.misses)}
    };
    Some(summary.into_any())
}

/// Draws a candidate's row of the table, with a dash for each figure that it lacks.
fn candidate_row(state: AppState, search: &SearchResult, candidate: &CandidateDesign) -> AnyView {
    view! {
        <tr>
            <th scope="row">
                {candidate.titles[0].clone()}
                <small>{candidate.titles.get(1).cloned()}</small>
            </th>
            <td>
                {candidate.misses.is_empty().then_some("Met")}
                {missed_target_list(&candidate.misses)}
            </td>
            <td class="number">{cost_text(search, candidate)}</td>
            <td class="number">
                {text_or_dash(throughput_text(candidate))}
                <small>{loss_text(candidate).map(|loss| format!("loses {loss}"))}</small>
            </td>
            <td class="number">{text_or_dash(token_cost_text(search, candidate))}</td>
            <td class="number">{candidate.watts.to_string()}</td>
            <td class="number">{text_or_dash(candidate.bus_bytes_per_second)}</td>
            <td class="number">{text_or_dash(candidate.storage_seconds)}</td>
            <td class="number">{open_button(state, candidate)}</td>
        </tr>
    }
    .into_any()
}

/// Draws the button that opens a candidate as an option, in the Design view.
fn open_button(state: AppState, candidate: &CandidateDesign) -> AnyView {
    // A name goes out in links and files, so it must not hold the cost at the user's prices.
    let design = Design {
        name: Some(FOUND_OPTION_NAME.to_owned()),
        ..candidate.design.clone()
    };

    let open = move || {
        let edit = Edit::open_option(&state.project.get(), design.clone());
        if state.edit(&edit) {
            state.tab.set(Tab::Design);
        }
    };
    answer_button(state, "Open", candidate.titles.join("; "), open)
}

/// Formats a candidate's cost, as a lower bound if some of its parts have no price.
fn cost_text(search: &SearchResult, candidate: &CandidateDesign) -> String {
    let amount = candidate.cost().value.format_compact(&search.currency);
    if candidate.is_priced() {
        amount
    } else {
        format!("{amount} and more")
    }
}

fn throughput_text(candidate: &CandidateDesign) -> Option<String> {
    Some(MetricUnit::TokenRate.format(candidate.job?.throughput))
}

/// Formats the share of the best network's throughput that a candidate loses.
fn loss_text(candidate: &CandidateDesign) -> Option<String> {
    Some(format_percent_decimals(candidate.job?.loss?, 2))
}

fn token_cost_text(search: &SearchResult, candidate: &CandidateDesign) -> Option<String> {
    Some(candidate.token_cost()?.format_compact(&search.currency))
}

fn text_or_dash(value: Option<impl ToString>) -> String {
    match value {
        Some(value) => value.to_string(),
        None => "–".to_owned(),
    }
}
