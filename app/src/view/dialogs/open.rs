//! The dialog that opens a file, a link or a saved design.

use closplan_core::base::{ErrorCode, InputError};
use closplan_core::file_format::{
    decode_text, is_models_file, read_design, read_link, read_models_file,
};
use closplan_editor::library::{backed_up_prices, import_all, is_backup};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::controls::{ErrorMessage, error_line, report};
use super::file_input::{file_input, read_file};
use super::library::library;
use crate::state::{AppState, Dialog};
use crate::store::BrowserStore;
use crate::view::widgets::button;

/// Draws each way to open a design, above the library of saved ones.
pub fn content(state: AppState) -> AnyView {
    let error = RwSignal::new(None);
    let import_summary = RwSignal::new(None);

    let on_read = move |bytes: Vec<u8>| {
        import_summary.try_set(None);
        report(error, &open_file(state, &bytes, import_summary));
    };

    // A file that was dropped on the page and is no design comes here, to be read or refused.
    Effect::new(move || {
        if let Some(file) = state.dropped.get() {
            state.dropped.set(None);
            read_file(file, error, on_read);
        }
    });

    let file_hint = move || match import_summary.get() {
        Some(summary) => summary,
        None => "One design, a file of models, or a whole library from Export all.".to_owned(),
    };
    let open_cable_list_dialog = move || state.dialog.set(Some(Dialog::CableList));

    view! {
        <h3>"From a file"</h3>
        {file_input("Design file", ".json,.txt,application/json", error, on_read)}
        <p class="hint" role="status">{file_hint}</p>
        <h3>"From a link"</h3>
        {link_form(state, error)}
        {error_line(error)}
        <h3>"From an existing network"</h3>
        <p>{button("Import a cable list", open_cable_list_dialog)}</p>
        {library(state)}
    }
    .into_any()
}

/// Opens a design file, or adds a backup or models to the library and says so in `import_summary`.
fn open_file(
    state: AppState,
    bytes: &[u8],
    import_summary: RwSignal<Option<String>>,
) -> Result<(), InputError> {
    let text = decode_text(bytes)?;
    if is_backup(&text) {
        return restore_backup(state, &text, import_summary);
    }
    if is_models_file(&text) {
        let summary = state.import_models(&read_models_file(&text)?)?;
        import_summary.try_set(Some(summary));
        return Ok(());
    }

    state.open_received(read_design(&text)?);
    Ok(())
}

/// Imports a backup's designs and prices. Damaged designs are an error, but the others are kept.
fn restore_backup(
    state: AppState,
    text: &str,
    import_summary: RwSignal<Option<String>>,
) -> Result<(), InputError> {
    let imported = import_all(&BrowserStore::new(), text)?;
    state.refresh_library();
    state.reload_kept_models();

    let price_summary = match backed_up_prices(text)? {
        Some(prices) => state.restore_prices(&prices)?,
        None => "The file has no private prices or discounts.".to_owned(),
    };
    import_summary.try_set(Some(format!("{} {price_summary}", imported.message())));

    if !imported.problems.is_empty() {
        let message = format!("Left out:\n{}", imported.problems.join("\n"));
        return Err(InputError::new(ErrorCode::Damaged, message));
    }
    Ok(())
}

/// Draws the field into which a share link is pasted, and the button that opens it.
fn link_form(state: AppState, error: ErrorMessage) -> AnyView {
    let link = RwSignal::new(String::new());
    let open_link = move |event: SubmitEvent| {
        event.prevent_default();
        let result = read_link(&link.get()).map(|opened| state.open_received(opened));
        report(error, &result);
    };

    view! {
        <form class="inline" on:submit=open_link>
            <input
                aria-label="Link"
                placeholder="Paste a share link"
                on:input=move |event| link.set(event_target_value(&event))
            />
            <button type="submit">"Open the link"</button>
        </form>
    }
    .into_any()
}
