//! One part's row in the BOM view's table.

use closplan_core::base::units::{Money, format_percent_decimals, format_thousands};
use closplan_core::catalog::{EvidenceGrade, PartKind};
use closplan_core::pipeline::bom::{PriceBasis, QuoteLine};
use closplan_editor::bom_table::{BomTableRow, NO_PRICE};
use closplan_editor::forms::{CUSTOM_PRICE_LABEL, FormTopic, remove_custom_line};
use closplan_editor::prices::price_keys::{assign_price, unassigned_price};
use leptos::prelude::*;

use super::form::cell;
use super::widgets::{button, edit_button};
use crate::state::AppState;

/// A longer list of the places that use a part is folded away.
const MAX_UNFOLDED_USES: usize = 2;

/// The cells that differ between a computed line and one that the user has added.
struct LeadingCells {
    name: AnyView,
    used_by: AnyView,
    quantity: AnyView,
}

/// Draws a part's row, with a field for its unit price.
pub fn bom_row(state: AppState, row: Memo<BomTableRow>, has_later_column: Memo<bool>) -> AnyView {
    // Rows are keyed by part, so a row's part and kind never change.
    let line = row.get_untracked().quote_line.line;
    let description = Memo::new(move |_| row.read().quote_line.line.description.clone());
    let is_charged = Memo::new(move |_| row.read().charged + row.read().charged_later > 0);

    let cells = if line.kind == PartKind::Own {
        custom_line_cells(state, &line.part, description)
    } else {
        computed_line_cells(state, row)
    };
    let price_input = line_input(state, &line.part, CUSTOM_PRICE_LABEL, description);

    let part = line.part.clone();
    let price_offer = move || unassigned_price_offer(state, &part);

    view! {
        <tr data-part=line.part>
            <th scope="row">{cells.name}</th>
            <td class="users">{cells.used_by}</td>
            <td class="number">
                <span class="quantity">{cells.quantity}</span>
                <small>{move || spares_text(&row.read())}</small>
            </td>
            <td class="number">
                <div class="price" hidden=move || !is_charged.get()>
                    {price_input}
                    {move || price_and_basis(state, row.get().quote_line)}
                </div>
                {price_offer}
            </td>
            <td class="number cost">{move || cost_now(state, &row.read())}</td>
            <td class="number later" hidden=move || !has_later_column.get()>
                {move || purchase_later(state, &row.read())}
            </td>
        </tr>
    }
    .into_any()
}

/// A custom line's name and quantity are editable. It has no uses, so that cell removes the line.
fn custom_line_cells(state: AppState, part: &str, description: Memo<String>) -> LeadingCells {
    let part_to_remove = part.to_owned();
    let remove = edit_button("Remove", move || {
        state.edit(&remove_custom_line(&state.project.get(), &part_to_remove));
    });

    LeadingCells {
        name: line_input(state, part, "Description", description),
        used_by: remove,
        quantity: line_input(state, part, "Quantity", description),
    }
}

/// A computed line's cells cannot be edited. A part of which none is needed now shows no quantity.
fn computed_line_cells(state: AppState, row: Memo<BomTableRow>) -> LeadingCells {
    let name = move || part_name(&row.read());
    let used_by = move || use_links(state, &row.read());
    let quantity = move || match row.read().quantity {
        0 => None,
        quantity => Some(format_thousands(quantity)),
    };

    LeadingCells {
        name: name.into_any(),
        used_by: used_by.into_any(),
        quantity: quantity.into_any(),
    }
}

/// Draws one editable field of a part's line.
fn line_input(
    state: AppState,
    part: &str,
    label: &'static str,
    description: Memo<String>,
) -> AnyView {
    let topic = FormTopic::BomLine(part.to_owned());
    cell(state, topic, label, description.into())
}

/// Draws a part's description and evidence grade, above its id, part number and power.
fn part_name(row: &BomTableRow) -> AnyView {
    let line = &row.quote_line.line;

    let mut details = vec![line.part.clone()];
    details.extend(line.part_number.clone());
    if let Some(watts) = &line.watts
        && watts.value.0 > 0.0
    {
        details.push(watts.format_with_estimate_mark());
    }

    view! {
        {line.description.clone()}
        " "
        <span
            class="grade"
            class:estimate=line.grade == EvidenceGrade::Estimate
            title="How reliable the source for this part is"
        >
            {specification_source(line.grade)}
        </span>
        <small>{details.join(" · ")}</small>
    }
    .into_any()
}

/// Says where a part's specification comes from.
fn specification_source(grade: EvidenceGrade) -> &'static str {
    match grade {
        EvidenceGrade::Maker => "vendor specs",
        EvidenceGrade::Reported => "third-party specs",
        EvidenceGrade::Estimate => "estimated specs",
    }
}

/// Draws a link to each place in the design that uses a part now.
fn use_links(state: AppState, row: &BomTableRow) -> AnyView {
    let project = state.results.wiring_inputs.get();

    let mut links = Vec::new();
    for part_use in row.uses.iter().filter(|part_use| part_use.now > 0) {
        let Some(subject) = part_use.subject else {
            continue;
        };

        // With a single use, the count would only repeat the row's quantity.
        let mut label = subject.title(project.design());
        if row.uses.len() > 1 {
            label = format!("{label}: {}", format_thousands(part_use.now));
        }

        links.push(view! {
            <button type="button" class="link" on:click=move |_| state.reveal(Some(subject))>
                {label}
            </button>
        });
    }

    if links.len() <= MAX_UNFOLDED_USES {
        return links.into_any();
    }
    let summary = format!("{} uses", links.len());
    view! { <details><summary>{summary}</summary>{links}</details> }.into_any()
}

/// Says how many spares are bought, as in "+ 4 spare", if any are.
fn spares_text(row: &BomTableRow) -> Option<String> {
    if row.spares == 0 {
        return None;
    }
    Some(format!("+ {} spare", format_thousands(row.spares)))
}

/// Draws the indicative price, which shows through an empty price field, and what it is based on.
fn price_and_basis(state: AppState, quote_line: QuoteLine) -> impl IntoView {
    let basis = quote_line.basis;
    let is_custom = basis == PriceBasis::Custom;
    let is_unsure = matches!(
        basis,
        PriceBasis::Missing | PriceBasis::Indicative(EvidenceGrade::Estimate)
    );

    let price = quote_line
        .unit_price
        .map(|price| format_cost(state, Some(price)));

    // The catalog's note is about the catalog's price, and not about one that the user entered.
    let note = match quote_line.line.unit_price {
        Some(catalog_price) if !is_custom => catalog_price.note,
        _ => None,
    };

    let basis_label = match basis {
        PriceBasis::Missing => NO_PRICE,
        _ => basis.label(),
    };

    view! {
        <span class="through" hidden=is_custom>{price}</span>
        <small class:unsure=is_unsure title=note>{basis_label}</small>
    }
}

/// Draws the cost of what is bought now, with any discount and remark.
fn cost_now(state: AppState, row: &BomTableRow) -> impl IntoView + use<> {
    let mut cost = None;
    let mut discount = None;

    if row.charged > 0 {
        cost = Some(format_cost(state, row.cost()));
        if row.quote_line.discount > 0.0 {
            let percent = format_percent_decimals(row.quote_line.discount, 2);
            discount = Some(format!("less {percent}"));
        }
    }

    view! {
        {cost}
        <small>{discount}</small>
        <small>{row.remark()}</small>
    }
}

/// Draws the quantity and the cost of what is bought later, if anything is.
fn purchase_later(state: AppState, row: &BomTableRow) -> Option<AnyView> {
    let quantity: u32 = row.uses.iter().map(|part_use| part_use.later).sum();
    if quantity == 0 {
        return None;
    }

    let cost = if row.charged_later > 0 {
        format_cost(state, row.quote_line.cost_of(row.charged_later))
    } else {
        "not charged".to_owned()
    };
    Some(view! { {format_thousands(quantity)}<small>{cost}</small> }.into_any())
}

/// Offers a price from an earlier release, which did not record which design's part it was for.
fn unassigned_price_offer(state: AppState, part: &str) -> Option<AnyView> {
    let project = state.priced_project.get();
    let prices = project.prices.as_ref()?;
    let price = unassigned_price(prices, part)?.format_exact(&prices.currency);

    let edit = assign_price(prices, part);
    let assign = button(format!("Use {price}"), move || {
        state.edit(&edit);
    });

    let offer = view! {
        <small>"Entered earlier, perhaps for another design"</small>
        {assign}
    };
    Some(offer.into_any())
}

/// Formats an amount in the quote's currency. `None` means that the part has no price.
fn format_cost(state: AppState, amount: Option<Money>) -> String {
    match amount {
        Some(amount) => amount.format_exact(&state.results.quote.read().currency),
        None => NO_PRICE.to_owned(),
    }
}
