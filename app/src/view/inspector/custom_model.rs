//! The inspector of a hardware model that the user has defined.

use closplan_editor::library::{Namesake, compare_with_namesake, models_of};
use closplan_editor::selection::Selection;
use leptos::prelude::*;

use super::sections::{Heading, header};
use crate::state::AppState;
use crate::view::form::form;
use crate::view::widgets::button;

/// Draws the settings of the custom model `id`.
pub fn model_inspector(state: AppState, id: String) -> AnyView {
    let stored_id = StoredValue::new(id.clone());

    let heading = move || {
        let project = state.project.read();
        let title = project
            .catalog()
            .model(&stored_id.get_value())?
            .name
            .clone();
        Some(Heading {
            title,
            subtitle: "Your own model. It is saved with the design.".to_owned(),
        })
    };

    view! {
        {header(heading)}
        <h3>"Settings"</h3>
        {form(state, Selection::Model(id))}
        <div class="buttons">
            {button("Add to the canvas", move || state.add(&stored_id.get_value(), None))}
            {move || library_button(state, &stored_id.get_value())}
            {button("Delete", move || state.delete())}
        </div>
    }
    .into_any()
}

/// Draws the button that keeps a model for other designs. It is disabled while the library has the
/// model as it is.
fn library_button(state: AppState, id: &str) -> Option<AnyView> {
    let model = state.project.read().catalog().model(id)?.into_owned();
    let namesake = compare_with_namesake(&model, &models_of(&state.kept_models.read()));

    let label = match namesake {
        Namesake::Absent => "Keep in my library",
        Namesake::Different => "Replace in my library",
        Namesake::Same => "In my library",
    };
    let is_kept = namesake == Namesake::Same;
    let keep = move |_| state.keep_model(&model);

    Some(view! { <button type="button" disabled=is_kept on:click=keep>{label}</button> }.into_any())
}
