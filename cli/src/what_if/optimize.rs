//! `closplan optimize`, which finds the designs that meet a brief's targets, cheapest first.

use clap::Args;
use closplan_core::base::InputError;
use closplan_core::base::units::{format_percent_decimals, format_thousands};
use closplan_core::design::{Project, SearchOrder};
use closplan_core::file_format::write_link;
use closplan_core::what_if::{
    CandidateDesign, MetricUnit, MissedTarget, PerformanceAxis, SearchResult, Thoroughness,
    find_cheapest_design, throughput_title,
};
use serde_json::{Value, json};

use crate::input;
use crate::output::Output;
use crate::pricing::PricingFlags;
use crate::table::{list, or_dash, pretty_json, printable, section};

/// The arguments of `closplan optimize`.
#[derive(Args)]
pub struct OptimizeCommand {
    /// A JSON file or `-`, or a design in its place
    brief: String,
    /// cost or cost-per-token [default: the targets' `rank_by`, or else cost]
    #[arg(long, value_name = "FIGURE", value_parser = input::parse_variant::<SearchOrder>)]
    rank_by: Option<SearchOrder>,
    #[command(flatten)]
    pricing: PricingFlags,
}

impl OptimizeCommand {
    /// Searches for designs, and fails if none meets the targets.
    pub fn run(&self, as_json: bool) -> Result<Output, InputError> {
        let mut inputs = vec![self.brief.as_str()];
        inputs.extend(self.pricing.file());
        input::check_at_most_one_standard_input(&inputs)?;

        let mut project = input::brief_or_design(&self.brief)?;
        if let Some(order) = self.rank_by {
            project.questions.targets.rank_by = order;
        }

        // The search uses a priced copy, so that the links in the output do not gain the list's
        // prices.
        let priced_project = self.pricing.apply_to(project.clone())?;
        let search =
            find_cheapest_design(&priced_project, Thoroughness::Shortcuts, &mut |_, _| {})?;

        let text = if as_json {
            pretty_json(&search_json(&project, &search))
        } else {
            search_tables(&project, &search)
        };
        Ok(Output {
            bytes: text.into(),
            has_errors: search.winner_index().is_none(),
        })
    }
}

/// Describes the candidates that meet the targets, and apart from them those that do not.
fn search_json(project: &Project, search: &SearchResult) -> Value {
    let pareto_fronts = PerformanceAxis::ALL.map(|axis| search.pareto_front(axis));

    let mut accepted = Vec::new();
    let mut rejected = Vec::new();
    let mut next_cheaper = None;
    let next_cheaper_index = next_cheaper_index(search);
    let mut best_network = None;
    for index in search.ranking() {
        let candidate = &search.candidates[index];
        let is_pareto_optimal = pareto_fronts.iter().any(|front| front.contains(&index));
        let entry = candidate_json(project, candidate, is_pareto_optimal);

        if next_cheaper_index == Some(index) {
            next_cheaper = Some(entry.clone());
        }
        if search.best_network == Some(index) {
            best_network = Some(entry.clone());
        }
        if candidate.misses.is_empty() {
            accepted.push(entry);
        } else {
            rejected.push(entry);
        }
    }

    json!({
        "designs": accepted,
        "rejected": rejected,
        "next_cheaper": next_cheaper,
        "best_network": best_network,
        "rank_by": search.order,
        "binding": misses_json(&search.binding),
        "message": search.verdict,
        "searched": search.space,
        "currency": search.currency,
        "notes": search.notes,
    })
}

/// Describes one candidate, with a link that opens it.
fn candidate_json(
    project: &Project,
    candidate: &CandidateDesign,
    is_pareto_optimal: bool,
) -> Value {
    // Outside training, the storage time is for reading the dataset and not for a checkpoint.
    let checkpoint_seconds = if project.workload.is_training() {
        candidate.storage_seconds
    } else {
        None
    };

    let job = candidate.job;
    let service = job.filter(|_| !project.workload.is_training());

    json!({
        "name": candidate_name(candidate),
        "given": candidate.is_given,
        "cost": candidate.cost(),
        "priced": candidate.is_priced(),
        "tokens_per_second": job.map(|job| job.tokens_per_second),
        "capacity_tokens_per_second": service.map(|job| job.throughput),
        "throughput_loss": job.and_then(|job| job.loss),
        "cost_per_billion_tokens": candidate.token_cost(),
        "maximum_watts": candidate.watts,
        "switches": candidate.switches,
        "storage_nodes": candidate.storage_nodes,
        "oversubscription": candidate.oversubscription,
        "bus_bytes_per_second": candidate.bus_bytes_per_second,
        "checkpoint_seconds": checkpoint_seconds,
        "pareto": is_pareto_optimal,
        "misses": misses_json(&candidate.misses),
        "link": share_link(project, candidate),
    })
}

fn misses_json(misses: &[MissedTarget]) -> Value {
    misses
        .iter()
        .map(|miss| json!({ "target": miss.target, "message": miss.message }))
        .collect()
}

/// Formats the verdict and the designs that meet the targets, and says why some others do not.
fn search_tables(project: &Project, search: &SearchResult) -> String {
    let mut text = format!("{}\n\n", printable(&search.verdict));
    text += &accepted_designs_table(project, search);
    text += &list("The best network", search.describe_best_network());

    if let Some(index) = next_cheaper_index(search) {
        let candidate = &search.candidates[index];
        let summary = format!(
            "{}, {}.",
            candidate_name(candidate),
            format_cost(search, candidate)
        );
        text += &rejection_list("Why the next cheaper design misses", summary, candidate);
    }
    if let Some(candidate) = search.starting_design()
        && !candidate.misses.is_empty()
    {
        let summary = format!("It costs {}.", format_cost(search, candidate));
        text += &rejection_list("Why the current design misses", summary, candidate);
    }

    let nearest_misses = search.binding.iter().map(|miss| miss.message.clone());
    text += &list("The nearest misses", nearest_misses);
    text += &list("Notes", search.notes.clone());

    if let Some(index) = search.winner_index() {
        let link = share_link(project, &search.candidates[index]);
        let title = match search.order {
            SearchOrder::Cost => "The cheapest, as a link",
            SearchOrder::CostPerToken => "The cheapest per token, as a link",
        };
        text += &list(title, [link]);
    }
    text
}

/// Formats a row for each candidate that meets the targets, in the order of the ranking.
fn accepted_designs_table(project: &Project, search: &SearchResult) -> String {
    let order = match search.order {
        SearchOrder::Cost => "cheapest first",
        SearchOrder::CostPerToken => "cheapest per token first",
    };
    let title = format!(
        "The best of {} designs, {order}",
        format_thousands(search.space)
    );
    let storage_heading = if project.workload.is_training() {
        "Checkpoint"
    } else {
        "Storage reads"
    };
    let header = [
        "Cost",
        throughput_title(&project.workload),
        "Loss",
        "Per billion tokens",
        "Power",
        "Bus bandwidth",
        storage_heading,
        "Design",
    ];

    let mut rows = Vec::new();
    for index in search.ranking() {
        let candidate = &search.candidates[index];
        if !candidate.misses.is_empty() {
            continue;
        }

        let job = candidate.job;
        let mut cost = format_cost(search, candidate);

        // Its unpriced parts are not in the sum.
        if !candidate.is_priced() {
            cost += " and more";
        }
        rows.push([
            cost,
            or_dash(job.map(|job| MetricUnit::TokenRate.format(job.throughput))),
            or_dash(
                job.and_then(|job| job.loss)
                    .map(|loss| format_percent_decimals(loss, 2)),
            ),
            or_dash(
                candidate
                    .token_cost()
                    .map(|cost| cost.format_compact(&search.currency)),
            ),
            candidate.watts.to_string(),
            or_dash(candidate.bus_bytes_per_second),
            or_dash(candidate.storage_seconds),
            candidate_name(candidate),
        ]);
    }
    section(&title, header, rows)
}

/// Lists a one-line summary of a rejected candidate, and then each target that it misses.
fn rejection_list(title: &str, summary: String, candidate: &CandidateDesign) -> String {
    let mut sentences = vec![summary];
    sentences.extend(candidate.misses.iter().map(|miss| miss.message.clone()));
    list(title, sentences)
}

/// Returns the index of the candidate that is next cheaper than the winner, if both exist.
fn next_cheaper_index(search: &SearchResult) -> Option<usize> {
    search.next_cheaper_index(search.winner_index()?)
}

fn candidate_name(candidate: &CandidateDesign) -> String {
    candidate.titles.join("; ")
}

fn format_cost(search: &SearchResult, candidate: &CandidateDesign) -> String {
    candidate.cost().value.format_compact(&search.currency)
}

/// Returns the fragment of a share link that opens the project with a candidate's design.
fn share_link(project: &Project, candidate: &CandidateDesign) -> String {
    write_link(&project.with_design(candidate.design.clone()), None)
}
