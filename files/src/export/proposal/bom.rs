//! The bill of materials, with or without prices.

use closplan_core::base::text::format_count;
use closplan_core::base::units::{
    Money, format_decimals, format_percent_decimals, format_thousands,
};
use closplan_core::catalog::{EvidenceGrade, PartKind};
use closplan_core::pipeline::bom::{PartSupply, PriceBasis, Quote, QuoteLine, Total};
use maud::{Markup, html};

use super::components::{cells, mark_if_estimate, table, tile, total_caveats, with_remark};
use super::data::ProposalData;

/// Renders the totals, unless prices are hidden, and the table of parts by kind.
pub fn chapter(proposal: &ProposalData) -> Markup {
    let quote = &proposal.quote;
    let shows_prices = !proposal.settings.hides_prices;
    let has_spares = quote.lines.iter().any(|priced| priced.spares > 0);
    let has_later = quote
        .lines
        .iter()
        .any(|priced| priced.line.planned_quantity() > 0);
    let has_discount = quote.lines.iter().any(|priced| priced.discount > 0.0);

    // A column is left out if it would be empty, or would show hidden prices.
    let columns = [
        ("Part", true),
        ("Quantity", true),
        ("Spares", has_spares),
        ("Later", has_later),
        ("Unit price", shows_prices),
        ("Discount", shows_prices && has_discount),
        ("Cost", shows_prices),
    ];
    let shown: Vec<usize> = (0..columns.len())
        .filter(|index| columns[*index].1)
        .collect();
    let headings: Vec<&str> = shown.iter().map(|index| columns[*index].0).collect();

    let mut rows = Vec::new();

    // The quote's lines of one kind are adjacent, and each kind gets a heading row.
    for lines in quote
        .lines
        .chunk_by(|left, right| left.line.kind == right.line.kind)
    {
        rows.push(cells![lines[0].line.kind.plural()]);
        for priced in lines {
            let cells = part_cells(quote, priced);
            rows.push(shown.iter().map(|index| cells[*index].clone()).collect());
        }
    }

    html! {
        @if shows_prices { (totals(proposal)) }
        (table(&headings, 1, rows))
        p.aside {
            "Quantities are counted from the port map. Optics and cables fit both ports and the "
            "length: check them against the switch vendor's qualified list."
        }
    }
}

/// Returns a part's cell for every column, shown or not.
fn part_cells(quote: &Quote, priced: &QuoteLine) -> Vec<Markup> {
    let line = &priced.line;

    let mut unit_price = String::new();
    let mut cost = String::new();

    // A part of which none is bought now shows no price and no cost.
    let is_bought = priced.charged_quantity + priced.spares > 0;
    if is_bought {
        let is_estimate = priced.basis == PriceBasis::Indicative(EvidenceGrade::Estimate);
        unit_price = match priced.unit_price {
            Some(price) => mark_if_estimate(price.format_exact(&quote.currency), is_estimate),
            None => "to be quoted".to_owned(),
        };
        if let Some(amount) = priced.cost() {
            cost = amount.format_exact(&quote.currency);
        }
    }

    let discount = if priced.discount > 0.0 {
        format_percent_decimals(priced.discount, 2)
    } else {
        String::new()
    };

    cells![
        with_remark(&line.description, part_remarks(priced)),
        format_thousands(line.quantity()),
        count_or_blank(priced.spares),
        count_or_blank(line.planned_quantity()),
        unit_price,
        discount,
        cost,
    ]
}

/// Lists a part's number, how many need not be bought, and whether it is still to be confirmed.
fn part_remarks(priced: &QuoteLine) -> String {
    let line = &priced.line;
    let mut remarks = Vec::from_iter(line.part_number.clone());

    for (supply, wording) in [
        (PartSupply::Included, "included with their devices"),
        (PartSupply::Customer, "supplied by the customer"),
    ] {
        let uses = line.uses.iter().filter(|usage| usage.supply == supply);
        let count: u32 = uses.map(|usage| usage.now).sum();
        if count > 0 {
            remarks.push(format!("{} {wording}", format_thousands(count)));
        }
    }

    if line.grade == EvidenceGrade::Estimate && line.kind.is_network() {
        remarks.push("part to be confirmed".to_owned());
    }
    remarks.join(" · ")
}

fn count_or_blank(count: u32) -> String {
    if count > 0 {
        format_thousands(count)
    } else {
        String::new()
    }
}

/// Renders the totals as tiles, and what they rest on.
fn totals(proposal: &ProposalData) -> Markup {
    let quote = &proposal.quote;
    let years = format_count(quote.terms.years, "year", "years");
    let network = quote.cost_of_kinds(PartKind::is_network);
    let network_label = if network.partial {
        "Priced network parts"
    } else {
        "Network"
    };
    let per_gpu = quote.capital_cost_per_gpu(proposal.wired.analysis.summary.figures.gpus);
    let has_indicative_prices = quote
        .lines
        .iter()
        .any(|line| line.charged_quantity > 0 && matches!(line.basis, PriceBasis::Indicative(_)));

    html! {
        dl.tiles {
            (cost_tile(quote, network_label, network))
            (cost_tile(quote, "All priced parts", quote.capital_cost()))
            @if let Some(per_gpu) = per_gpu { (cost_tile(quote, "Total per GPU", per_gpu)) }
            (cost_tile(quote, "Planned growth, later", quote.capital_cost_later()))
            @if quote.energy_cost().value.0 > 0.0 {
                (cost_tile(quote, &format!("Energy over {years}"), quote.energy_cost()))
                @let label = format!("Priced parts and energy, {years}");
                (cost_tile(quote, &label, quote.total_cost_of_ownership()))
            }
        }
        p.aside {
            @if has_indicative_prices {
                "Some or all prices are indicative, and are not a quotation. "
                "Those marked est. are estimates. "
            }
            @if quote.capital_cost().partial { "A partial total leaves out what has no figure. " }
            "Energy is at typical power, a PUE of " (format_decimals(quote.terms.pue, 2))
            " and " (format_decimals(quote.price_per_kwh.0, 4)) " " (quote.currency) " per kWh."
        }
    }
}

/// Renders a total in whole units of the currency, or nothing if it is zero.
fn cost_tile(quote: &Quote, label: &str, total: Total<Money>) -> Markup {
    if total.value.0 > 0.0 {
        let amount = Money(total.value.0.round()).format_exact(&quote.currency);
        tile(label, &amount, &total_caveats(&total))
    } else {
        html! {}
    }
}
