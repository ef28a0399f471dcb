//! The notes on how far a search's ranking can be trusted, and on what its first choice gives up.

use super::candidate_cost::is_unpriced;
use super::fabric_search::FabricLayout;
use super::growth::has_planned_growth;
use super::layout_list::ratios_to_try;
use super::result::{CandidateDesign, SearchResult};
use super::space::SearchSpace;
use super::targets::first_finding;
use crate::base::text::join_as_list;
use crate::base::units::{Ratio, format_percent};
use crate::catalog::{EvidenceGrade, PartKind, Role};
use crate::design::finding::FindingCode;
use crate::design::{DesignTargets, SearchOrder, TrafficKind};
use crate::pipeline::bom::{PriceBasis, Quote};
use crate::pipeline::{DesignSummary, analyse_with_quick_fixes};
use crate::what_if::design_metrics::quote_at_project_prices;

const UNPRICED_NETWORK_NOTE: &str = "Designs with an unpriced switch, optic or cable come last, \
    whatever their other parts cost.";

const UNPRICED_NODES_NOTE: &str = "The storage nodes have no price, so a design with fewer of \
    them always ranks as the cheaper.";

const OTHER_ESTIMATES_NOTE: &str =
    "The ranking depends on estimated prices for some of the other switches.";

const TWINS_NOTE: &str = "Of switches with the same ports, routing and stand-in price, only one is tried, since the \
     real difference is unknown. Allow one vendor, or enter a price, to see another.";

const GROWTH_NOTE: &str = "Each design is checked against its targets both now and at the planned size. Its figures, \
     the budget and the power limit are for what is bought now.";

const RAIL_ONLY_NOTE: &str = "No spine joins the first choice's rails. Traffic changes rail inside the servers, and growth \
     past one scalable unit needs another tier. Set a max oversubscription to require joined \
     rails.";

const RING_ALL_REDUCE_NOTE: &str = "One job's all-reduce hardly crosses the spines, so more \
    uplinks do not speed it up. To judge the network by the whole job, set a throughput loss.";

const ONE_JOB_NOTE: &str = "The first choice suits this job. Another, such as a mixture of experts \
    or several jobs at once, may lose more on it.";

const NO_FABRIC_NOTE: &str = "The first choice has no compute fabric. Its servers cannot train \
    together, or serve a model that spans several of them.";

const UNSEARCHED_COMPUTE_NOTE: &str = "The design has no compute fabric, and the search adds none. \
    Wire the compute ports to learn what one would gain.";

const UNPRICED_SERVERS_NOTE: &str = "The GPU servers have no price, so the cost per token leaves \
    them out, and favours a cheap network too much. Give them a price.";

/// Lists the notes for a finished search.
pub(super) fn search_notes(space: &SearchSpace, result: &SearchResult) -> Vec<String> {
    let mut notes = space.notes.clone();
    if space.project.questions.targets.depend_on_job() && space.best_network.is_none() {
        notes.push(UNSEARCHED_COMPUTE_NOTE.to_owned());
    }

    // The first choice is the winner or, if no design meets the targets, the cheapest.
    let first_choice_index = result.winner_index().unwrap_or(0);
    if let Some(first_choice) = result.candidates.get(first_choice_index) {
        notes.extend(first_choice_notes(space, first_choice));
    }

    if result
        .candidates
        .iter()
        .any(|candidate| !candidate.is_priced())
    {
        notes.push(UNPRICED_NETWORK_NOTE.to_owned());
    }
    if space.skips_twins {
        notes.push(TWINS_NOTE.to_owned());
    }
    if has_planned_growth(space.starting_project.design()) {
        notes.push(GROWTH_NOTE.to_owned());
    }

    notes.extend(searched_ratios_note(space));
    notes
}

/// Says which ratios each fabric was tried at, since the first choice is only the best of those.
fn searched_ratios_note(space: &SearchSpace) -> Option<String> {
    let mut clauses = Vec::new();

    for search in &space.fabric_searches {
        if search
            .layouts
            .iter()
            .any(|layout| layout.topology().is_some())
        {
            let ratios = ratios_to_try(space.starting_project, search.role);
            let ratios = join_as_list(ratios.iter().map(Ratio::to_string), "and");
            clauses.push(format!("the {} fabric at {ratios}", search.role.label()));
        }
    }
    if clauses.is_empty() {
        return None;
    }

    Some(format!(
        "The search covers the allowed switches for {}. Another ratio may cost less.",
        clauses.join(", and for ")
    ))
}

/// Lists the notes on the first choice: first on its prices, and then on its network.
fn first_choice_notes(space: &SearchSpace, candidate: &CandidateDesign) -> Vec<String> {
    let project = space.project.with_design(candidate.design.clone());
    let summary = analyse_with_quick_fixes(&project).summary;
    let quote = quote_at_project_prices(&project, &summary);
    let targets = &project.questions.targets;

    let mut notes = Vec::new();
    notes.extend(estimated_prices_note(space, candidate, &quote));
    notes.extend(unpriced_parts_note(&quote, targets));
    if candidate.price.unpriced_nodes > 0 {
        notes.push(UNPRICED_NODES_NOTE.to_owned());
    }
    if targets.rank_by == SearchOrder::CostPerToken
        && quote.cost_of_kinds(|kind| kind == PartKind::Server).partial
    {
        notes.push(UNPRICED_SERVERS_NOTE.to_owned());
    }

    if space.best_network.is_some() && !candidate.design.is_role_wired(Role::Compute) {
        notes.push(NO_FABRIC_NOTE.to_owned());
    }
    notes.extend(network_notes(candidate, &summary, targets));
    notes
}

/// Says how much of the first choice's cost is estimated, or else whether its rivals' cost is.
fn estimated_prices_note(
    space: &SearchSpace,
    candidate: &CandidateDesign,
    quote: &Quote,
) -> Option<String> {
    let mut estimated_cost = 0.0;
    for quote_line in &quote.lines {
        if quote_line.basis == PriceBasis::Indicative(EvidenceGrade::Estimate)
            && quote_line.line.kind != PartKind::Server
            && let Some(cost) = quote_line.cost()
        {
            estimated_cost += cost.0;
        }
    }

    if estimated_cost > 0.0 {
        let share = format_percent(estimated_cost / candidate.cost().value.0);
        Some(format!(
            "The ranking depends on estimated prices: they are {share} of the first choice's \
             cost. Your own prices may change the order."
        ))
    } else if has_estimated_switch_price(space) {
        Some(OTHER_ESTIMATES_NOTE.to_owned())
    } else {
        None
    }
}

/// Whether a switch in any layout has an estimated price that the user has not replaced.
fn has_estimated_switch_price(space: &SearchSpace) -> bool {
    let custom_prices = space.project.prices.clone().unwrap_or_default().parts;

    let searches = space.fabric_searches.iter();
    let layouts =
        searches.flat_map(|search| search.layouts.iter().filter_map(FabricLayout::topology));
    let mut switch_models = layouts
        .flat_map(|layout| [Some(layout.leaf), layout.spine])
        .flatten();

    switch_models.any(|model| {
        let is_estimate = model
            .price
            .as_ref()
            .is_some_and(|price| price.is_estimate());
        is_estimate && !custom_prices.contains_key(&model.id)
    })
}

/// Names the kinds of parts that the cost leaves out because they have no price.
fn unpriced_parts_note(quote: &Quote, targets: &DesignTargets) -> Option<String> {
    let unpriced_lines = quote.lines.iter().filter(|line| is_unpriced(line));
    let mut kinds: Vec<PartKind> = unpriced_lines
        .map(|quote_line| quote_line.line.kind)
        .collect();
    kinds.dedup();
    if kinds.is_empty() {
        return None;
    }

    let kind_names: Vec<&str> = kinds.iter().map(|kind| kind.plural()).collect();
    let budget_clause = if targets.budget.is_some() {
        ", and so out of the budget"
    } else {
        ""
    };

    Some(format!(
        "Parts with no price are left out of the costs{budget_clause}: {}.",
        kind_names.join(", ")
    ))
}

/// Points out where the first choice's network saves money in ways that the targets do not notice.
fn network_notes(
    candidate: &CandidateDesign,
    summary: &DesignSummary,
    targets: &DesignTargets,
) -> Vec<String> {
    let mut notes = Vec::new();

    if first_finding(summary, FindingCode::RailOnly).is_some() {
        notes.push(RAIL_ONLY_NOTE.to_owned());
    }
    for finding in &summary.findings {
        if finding.code == FindingCode::SlowPorts {
            notes.push(format!(
                "The first choice slows some ports. {}",
                finding.message
            ));
        }
    }

    let is_oversubscribed = candidate
        .oversubscription
        .is_some_and(|ratio| ratio.exceeds(Ratio::ONE));
    if is_oversubscribed && targets.depend_on_job() {
        notes.push(ONE_JOB_NOTE.to_owned());
    } else if is_oversubscribed && targets.collective == TrafficKind::AllReduce {
        notes.push(RING_ALL_REDUCE_NOTE.to_owned());
    }

    notes
}
