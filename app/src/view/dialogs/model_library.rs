//! The dialog that lists the seller's library of custom models, and exports and imports it.

use closplan_core::catalog::{Catalog, Model};
use closplan_core::file_format::{decode_text, read_models_file, write_models_file};
use closplan_editor::library::{
    KeptModel, Namesake, compare_with_namesake, copy_into_project, models_of,
};
use leptos::prelude::*;

use super::controls::{error_line, report};
use super::file_input::file_input;
use crate::browser;
use crate::state::AppState;
use crate::view::widgets::button;

const EMPTY_HINT: &str =
    "No models yet. Open one of your own models, and choose Keep in my library.";
const USE_HINT: &str = "These are in the palette of every design. A design takes a copy of each \
     one that it uses, so a change here never changes a quote.";

/// Draws the kept models, above the ways to pass them on and to receive a colleague's.
pub fn content(state: AppState) -> AnyView {
    let last_removed = RwSignal::new(None);
    let is_empty = move || state.kept_models.read().is_empty();

    let rows = move || {
        let kept = state.kept_models.get().into_iter();
        kept.map(|kept| model_row(state, kept, last_removed))
            .collect_view()
    };
    let export = move |_| {
        let file = write_models_file(&models_of(&state.kept_models.read()));
        browser::download_text("closplan-models.json", &file);
    };

    view! {
        <p class="hint">{move || if is_empty() { EMPTY_HINT } else { USE_HINT }}</p>
        <div role="status">{move || undo_banner(state, last_removed)}</div>
        <ul class="library" aria-label="Saved models">{rows}</ul>
        <h3>"For colleagues"</h3>
        <p><button type="button" disabled=is_empty on:click=export>"Export models"</button></p>
        <p class="hint">"The file has any list prices, and none of your own prices or discounts."</p>
        <h3>"From a colleague"</h3>
        {import_section(state)}
    }
    .into_any()
}

/// Draws a kept model with its specification, and the buttons that use it and remove it.
fn model_row(state: AppState, kept: KeptModel, last_removed: RwSignal<Option<Model>>) -> AnyView {
    let name = kept.model.full_name();
    let specification = Catalog::default().spec_summary(&kept.model);
    let kept = StoredValue::new(kept);

    let copy_to_design = move || {
        state.edit(&copy_into_project(
            &state.project.get(),
            &kept.read_value().model,
        ));
    };
    let design_action = move || {
        let project = state.project.read();
        match compare_with_namesake(&kept.read_value().model, &project.models) {
            Namesake::Absent => button("Use in this design", copy_to_design),
            Namesake::Different => button("Update this design's copy", copy_to_design),
            Namesake::Same => view! { <small>"In this design"</small> }.into_any(),
        }
    };
    let remove = move || {
        let kept = kept.get_value();
        state.remove_kept_model(&kept);
        last_removed.set(Some(kept.model));
    };

    view! {
        <li>
            <span class="kept-model"><b>{name}</b> <small>{specification}</small></span>
            <span class="actions">{design_action} {button("Remove", remove)}</span>
        </li>
    }
    .into_any()
}

/// Offers to bring back the model that was removed last.
fn undo_banner(state: AppState, last_removed: RwSignal<Option<Model>>) -> Option<AnyView> {
    let model = last_removed.get()?;
    let message = format!("Removed “{}”.", model.full_name());

    let undo = move || {
        state.keep_model(&model);
        last_removed.set(None);
    };
    Some(view! { <p class="banner"><span>{message}</span> {button("Undo", undo)}</p> }.into_any())
}

/// Draws the chooser for a file of models, and what came of the last import.
fn import_section(state: AppState) -> AnyView {
    let error = RwSignal::new(None);
    let summary = RwSignal::new(None);

    let import = move |bytes: Vec<u8>| {
        let result = decode_text(&bytes)
            .and_then(|text| read_models_file(&text))
            .and_then(|models| state.import_models(&models));

        report(error, &result);
        summary.try_set(result.ok());
    };

    view! {
        {file_input("File of models", ".json,application/json", error, import)}
        <p class="hint" role="status">{summary}</p>
        {error_line(error)}
    }
    .into_any()
}
