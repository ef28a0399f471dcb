//! The settings of the design search: its targets, its vendors and the prices of storage nodes.

use closplan_core::catalog::PartKind;
use closplan_editor::forms::{CUSTOM_PRICE_LABEL, FormTopic};
use closplan_editor::what_if::edits::{allow_vendors, allowed_vendors, toggle_vendor};
use leptos::ev::Event;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::controls::settings_heading;
use crate::state::AppState;
use crate::view::form::{cell, form};
use crate::view::widgets::keyed;

/// A storage node's line in the bill of materials.
#[derive(Clone, PartialEq)]
struct StoragePart {
    id: String,
    description: String,
}

/// Draws the search's column of settings.
pub fn target_settings(state: AppState) -> AnyView {
    let subtitle = "The servers and the workload stay as they are.";

    view! {
        {settings_heading("Targets", subtitle)}
        {form(state, FormTopic::Targets)}
        {vendor_list(state)}
        {node_price_fields(state)}
        <h3>"What is searched"</h3>
        <p class="hint">
            "Every pair of leaf and spine for compute and for storage, by rail or block, \
             with or without spines, at 1:1, 2:1 and 3:1, "
            "with several counts of storage nodes, and the current design. Other fabrics change \
             only to follow the nodes. "
            "A throughput loss or a ranking by cost per token adds 4:1 and 8:1, \
             and for a service no compute fabric at all."
        </p>
    }
    .into_any()
}

/// Draws a tick box for each vendor whose switches the search could use.
fn vendor_list(state: AppState) -> AnyView {
    let checkboxes = keyed(
        move || allowed_vendors(&state.project.read()),
        |(name, _)| name.clone(),
        move |vendor| vendor_checkbox(state, vendor),
    );

    view! {
        <h3>"Switch vendors"</h3>
        <div class="vendors" role="group" aria-label="Switch vendors">{checkboxes}</div>
        {vendors_button(state, "All", "Allow all vendors".to_owned(), Vec::new())}
    }
    .into_any()
}

/// Draws a button that limits the search to some vendors, or with none lifts the limit.
fn vendors_button(
    state: AppState,
    text: &'static str,
    label: String,
    vendors: Vec<String>,
) -> AnyView {
    let allow = move |_| {
        let edit = allow_vendors(&state.project.get(), vendors.clone());
        if let Err(error) = state.try_edit(&edit) {
            state.toast.set(Some(error.message));
        }
    };

    view! { <button type="button" class="link" aria-label=label on:click=allow>{text}</button> }
        .into_any()
}

/// Draws one vendor's tick box. `vendor` is its name, and whether the search may use it.
fn vendor_checkbox(state: AppState, vendor: Memo<(String, bool)>) -> AnyView {
    let (name, _) = vendor.get_untracked();
    let is_allowed = move || vendor.with(|(_, is_allowed)| *is_allowed);

    let toggle = move |event: Event| {
        let (name, _) = vendor.get();
        let edit = toggle_vendor(&state.project.get(), &name);

        // The browser has already cleared the box, so a rejected edit ticks it again.
        if let Err(error) = edit.and_then(|edit| state.try_edit(&edit)) {
            event_target::<HtmlInputElement>(&event).set_checked(true);
            state.toast.set(Some(error.message));
        }
    };

    let only = vendors_button(state, "Only", format!("Only {name}"), vec![name.clone()]);

    view! {
        <div class="vendor">
            <label>
                <input type="checkbox" prop:checked=is_allowed on:change=toggle />
                {name}
            </label>
            {only}
        </div>
    }
    .into_any()
}

/// Asks for the price of each storage node. The catalog has none, and the search does better
/// with one.
fn node_price_fields(state: AppState) -> AnyView {
    keyed(
        move || storage_parts(state),
        |part| part.id.clone(),
        move |part| node_price_field(state, part.get_untracked()),
    )
}

/// Lists the storage lines of the bill of materials.
fn storage_parts(state: AppState) -> Vec<StoragePart> {
    let summary = state.results.summary.read();

    let mut parts = Vec::new();
    for line in &summary.bom.lines {
        if line.kind == PartKind::Storage {
            parts.push(StoragePart {
                id: line.part.clone(),
                description: line.description.clone(),
            });
        }
    }
    parts
}

/// Draws the field for one node's price, which is the same field as in the BOM view.
fn node_price_field(state: AppState, part: StoragePart) -> AnyView {
    let label = format!("Your price for one {}", part.description);
    let row_name = Signal::stored(part.description);

    view! {
        <div class="node-price">
            <span>{label}</span>
            {cell(state, FormTopic::BomLine(part.id), CUSTOM_PRICE_LABEL, row_name)}
        </div>
    }
    .into_any()
}
