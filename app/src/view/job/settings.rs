//! The Job view's column of settings.

use closplan_core::base::units::format_parameter_count;
use closplan_core::catalog::Catalog;
use closplan_editor::forms::{FormTopic, JobSection};
use leptos::prelude::*;

use super::constants::constants;
use crate::state::{AppState, Dialog};
use crate::view::form::form;
use crate::view::widgets::{button, citation};

/// Draws the model, the load, the layout and the constants.
pub fn settings(state: AppState) -> AnyView {
    let load_title = move || {
        if state.project.read().workload.is_training() {
            "Training"
        } else {
            "Requests"
        }
    };
    let open_config_dialog = move || state.open_dialog(Dialog::ModelConfig);

    view! {
        <aside class="inspector" aria-label="Job settings">
            <header>
                <h2>"Job"</h2>
                <p class="subtitle">"Empty fields are chosen automatically."</p>
            </header>
            {form(state, FormTopic::Job(JobSection::Model))}
            {model_summary(state)}
            <div class="buttons">{button("Import a config.json…", open_config_dialog)}</div>
            <h3>{load_title}</h3>
            {form(state, FormTopic::Job(JobSection::Load))}
            <h3>"Layout"</h3>
            {form(state, FormTopic::Job(JobSection::Layout))}
            {constants(state)}
        </aside>
    }
    .into_any()
}

/// Gives the model's size and depth, and a preset's source.
fn model_summary(state: AppState) -> AnyView {
    let sizes = move || {
        let shape = state.project.read().workload.model_shape();
        let total = format_parameter_count(shape.parameter_count());
        let active = format_parameter_count(shape.active_parameter_count());

        if shape.has_experts() {
            format!("{total}, {active} active, in {} layers. ", shape.layers)
        } else {
            format!("{total} parameters in {} layers. ", shape.layers)
        }
    };
    let source = move || {
        let preset = state.project.read().workload.model_preset()?;
        let source = Catalog::default().source(preset.shape.source.as_deref()?)?;
        Some(citation("Source", Some(source.address.as_deref()?)))
    };

    view! { <p class="hint basis">{sizes} {source}</p> }.into_any()
}
