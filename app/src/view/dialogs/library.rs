//! The library of designs that are saved in this browser, which is part of the Open dialog.

use closplan_editor::library::{
    PurgeableData, SavedDesign, export_all, export_all_with_prices, list,
};
use leptos::prelude::*;

use super::controls::error_line;
use super::library_rows::Library;
use crate::browser;
use crate::state::AppState;
use crate::store::BrowserStore;
use crate::view::widgets::{button, keyed};

/// What can be removed to make room without losing a design, with its name on the button.
const PURGEABLE: [(PurgeableData, &str); 2] = [
    (PurgeableData::DeletedDesigns, "deleted designs"),
    (PurgeableData::EarlierVersions, "earlier versions"),
];

/// Lists the saved designs and the deleted ones, with the buttons that back them up.
pub fn library(state: AppState) -> AnyView {
    let library = Library::new(state);

    let readable = Memo::new(move |_| readable_designs(state));
    let designs = move |is_deleted: bool| {
        let mut designs = readable.get();
        designs.retain(|saved| saved.is_deleted == is_deleted);
        designs
    };
    let is_empty = Signal::derive(move || designs(false).is_empty());
    let has_nothing_to_export =
        Signal::derive(move || is_empty.get() && state.kept_models.read().is_empty());

    let unreadable_rows = move || {
        let entries = state.saving.unreadable.get().into_iter();
        entries
            .map(|entry| library.unreadable_row(entry))
            .collect_view()
    };
    let design_rows = keyed(
        move || designs(false),
        |saved| saved.key.clone(),
        move |saved| library.design_row(saved),
    );

    view! {
        {header(state, has_nothing_to_export)}
        <p class="hint">{move || storage_hint(state, is_empty.get())}</p>
        <p class="hint">
            "Export all leaves out your prices and discounts. \
             Back up with my prices includes them all, so keep that file to yourself."
        </p>
        {move || library.is_full.get().then(|| storage_full_banner(state, library))}
        <div role="status">{move || library.undo_banner()}</div>
        {error_line(library.error)}
        <ul class="library" aria-label="Saved designs">{unreadable_rows} {design_rows}</ul>
        {deleted_list(library, Signal::derive(move || designs(true)))}
    }
    .into_any()
}

/// Returns every saved design, deleted or not, that is not known to be unreadable.
fn readable_designs(state: AppState) -> Vec<SavedDesign> {
    state.saving.library.track();
    let unreadable = state.saving.unreadable.read();

    let mut designs = list(&BrowserStore::new());
    designs.retain(|saved| unreadable.iter().all(|entry| entry.key != saved.key));
    designs
}

/// Draws the library's title, and the buttons that download it with and without prices.
fn header(state: AppState, is_empty: Signal<bool>) -> AnyView {
    let export = |_| {
        let backup = export_all(&BrowserStore::new());
        browser::download_text("closplan-library.json", &backup);
    };
    let export_with_prices = move |_| {
        let backup = export_all_with_prices(&BrowserStore::new(), &state.stored_prices.get());
        browser::download_text("closplan-library-with-prices.json", &backup);
    };

    view! {
        <header class="library-head">
            <h3>"Saved in this browser"</h3>
            <div class="buttons">
                <button type="button" disabled=is_empty on:click=export>"Export all"</button>
                <button type="button" on:click=export_with_prices>"Back up with my prices"</button>
            </div>
        </header>
    }
    .into_any()
}

/// Says how safe the designs are in this browser.
fn storage_hint(state: AppState, is_empty: bool) -> &'static str {
    if BrowserStore::new().is_blocked() {
        "This browser blocks storage, so nothing is saved. Export a design file to keep your work."
    } else if is_empty {
        "Designs appear here once you change them or open a link."
    } else if state.saving.persistence.is_denied() {
        "This browser has not granted persistent storage. It may delete them when the disk is \
         full, and Safari does after seven days without a visit. Export all writes them to one \
         file."
    } else {
        "Clearing the browser's data removes them. Export all writes them to one file."
    }
}

/// Offers to remove what can go without losing a design, with the room that each would make.
fn storage_full_banner(state: AppState, library: Library) -> AnyView {
    state.saving.library.track();

    let mut buttons = Vec::new();
    for (data, name) in PURGEABLE {
        let size = data.size(&BrowserStore::new());
        if size.0 > 0.0 {
            let purge = move || {
                data.purge(&BrowserStore::new());
                library.finish_purge();
            };
            buttons.push(button(format!("Remove {name} ({size})"), purge));
        }
    }

    view! {
        <p class="banner" id="make-room">
            <span>
                "Storage is full, so Delete removes a design permanently. Use Export all first to \
                 keep a copy. The browser can take a while to free the space."
            </span>
            {buttons}
        </p>
    }
    .into_any()
}

/// Lists the deleted designs, folded away. It is hidden while there are none.
fn deleted_list(library: Library, deleted: Signal<Vec<SavedDesign>>) -> AnyView {
    let rows = move || {
        let designs = deleted.get().into_iter();
        designs
            .map(|saved| library.deleted_row(saved))
            .collect_view()
    };

    view! {
        <details hidden=move || deleted.read().is_empty()>
            <summary>{move || format!("Deleted designs ({})", deleted.read().len())}</summary>
            <ul class="library">{rows}</ul>
        </details>
    }
    .into_any()
}
