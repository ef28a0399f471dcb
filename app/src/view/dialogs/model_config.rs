//! The dialog that reads the job's model from a Hugging Face `config.json`.

use closplan_core::base::InputError;
use closplan_core::file_format::decode_text;
use closplan_editor::forms::set_model_shape;
use closplan_files::import::model_config::read_model_config;
use leptos::prelude::*;

use super::controls::{error_line, report};
use super::file_input::file_input;
use crate::state::AppState;

/// Draws a file chooser and a box to paste into. Either closes the dialog once the model is read.
pub fn content(state: AppState) -> AnyView {
    let error = RwSignal::new(None);
    let pasted_text = StoredValue::new(String::new());

    let import = move |text: Result<String, InputError>| {
        let project = state.project.get_untracked();
        let result = text
            .and_then(|text| read_model_config(&text))
            .and_then(|shape| state.try_edit(&set_model_shape(&project.workload, shape)));

        report(error, &result);
        if result.is_ok() {
            state.dialog.set(None);
        }
    };
    let import_file = move |bytes: Vec<u8>| import(decode_text(&bytes));
    let import_pasted_text = move |_| import(Ok(pasted_text.get_value()));

    view! {
        <p>
            "The config.json published with a model's weights on Hugging Face. The job uses its \
             dimensions."
        </p>
        <p>{file_input("Model file", ".json", error, import_file)}</p>
        <textarea
            aria-label="Text of the file"
            placeholder="Or paste its text here"
            rows="9"
            spellcheck="false"
            on:input=move |event| pasted_text.set_value(event_target_value(&event))
        ></textarea>
        {error_line(error)}
        <p>
            <button type="button" class="primary" on:click=import_pasted_text>"Use this model"</button>
        </p>
    }
    .into_any()
}
