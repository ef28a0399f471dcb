//! The Storage view's two columns of settings: the workload, and the storage system.

use closplan_core::catalog::{Catalog, Model};
use closplan_core::design::{Group, GroupId};
use closplan_editor::fio_import;
use closplan_editor::forms::{FormTopic, WorkloadSection, current_preset};
use leptos::prelude::*;

use crate::state::{AppState, Dialog};
use crate::view::explanation::estimate;
use crate::view::form::form;
use crate::view::inspector::model_sources;
use crate::view::widgets::citation;
use crate::view::widgets::{button, keyed};

/// Draws the left column, which describes the workload.
pub fn workload_settings(state: AppState) -> AnyView {
    let sections = WorkloadSection::ALL.map(|section| workload_section(state, section));

    view! {
        <aside class="inspector first" aria-label="Workload">
            <header>
                <h2>"Workload"</h2>
                <p class="subtitle">"The customer's requirements."</p>
            </header>
            {sections}
        </aside>
    }
    .into_any()
}

/// Draws the right column, which describes the storage groups and how they are reached.
pub fn system_settings(state: AppState) -> AnyView {
    let group_ids: Memo<Vec<GroupId>> = Memo::new(move |_| {
        let report = state.results.storage.read();
        report.groups.iter().map(|group| group.id).collect()
    });
    let groups = keyed(
        move || group_ids.get(),
        |id| *id,
        move |id| group_settings(state, id.get_untracked()),
    );
    let open_fio_dialog = move || state.dialog.set(Some(Dialog::Fio));

    view! {
        <aside class="inspector" aria-label="Storage system">
            <header>
                <h2>"Storage system"</h2>
                <p class="subtitle">"The storage that serves the workload."</p>
            </header>
            {groups}
            <section hidden=move || group_ids.read().is_empty()>
                <h3>"Access"</h3>
                {form(state, FormTopic::StorageAccess)}
            </section>
            <h3>"Measurements"</h3>
            <p class="hint">
                "Drop fio's JSON output on this page, \
                 to set a node's performance or a client's demand."
            </p>
            <div class="buttons">{button("Import fio results…", open_fio_dialog)}</div>
        </aside>
    }
    .into_any()
}

/// Draws the form for one section of the workload. The job's section also cites its preset.
fn workload_section(state: AppState, section: WorkloadSection) -> AnyView {
    // Only training writes checkpoints.
    let is_hidden = move || {
        section == WorkloadSection::Checkpoints && !state.project.read().workload.is_training()
    };

    view! {
        <section hidden=is_hidden aria-label=format!("Settings: {}", section.title())>
            <h3>{section.title()}</h3>
            {form(state, FormTopic::Workload(section))}
            {(section == WorkloadSection::Job).then(|| preset_source(state))}
        </section>
    }
    .into_any()
}

/// Cites the source of the preset that the workload follows, if it follows one.
fn preset_source(state: AppState) -> AnyView {
    let preset = Memo::new(move |_| current_preset(&state.project.read().workload));

    let paragraph = move || {
        let workload = &preset.get()?.workload;
        let source = Catalog::default().source(workload.source.as_deref()?)?;

        Some(view! {
            <p class="hint basis">
                {estimate(workload.is_estimate())}
                " "
                {workload.note.clone()}
                " "
                {citation(&source.title, source.address.as_deref())}
            </p>
        })
    };
    paragraph.into_any()
}

/// Draws one storage group's form, any measurement of it, and its model's figures.
fn group_settings(state: AppState, id: GroupId) -> AnyView {
    let group = Memo::new(move |_| state.project.read().design().group(id).cloned());
    let model = Memo::new(move |_| node_model(state, &group.get()?));

    let hardware = move || {
        let model = model.get()?;
        Some(view! {
            {model_sources(&model)}
            <div class="buttons">
                {button("Change the drives or rates", move || state.customise(id))}
            </div>
        })
    };

    view! {
        <section>
            <h3>{move || group.get().map(|group| group.name)}</h3>
            {form(state, FormTopic::StorageNodes(id))}
            {move || measurement_notice(state, group.get()?)}
            {hardware}
        </section>
    }
    .into_any()
}

/// Returns the model of a group's storage nodes. A group with pooled storage has none to show.
fn node_model(state: AppState, group: &Group) -> Option<Model> {
    if group.pooled_storage.is_some() {
        return None;
    }

    let project = state.project.read();
    Some(project.catalog().model(&group.model)?.into_owned())
}

/// Says where a group's measured rates came from, beside a button that clears them.
fn measurement_notice(state: AppState, group: Group) -> Option<AnyView> {
    let id = group.id;
    let origin = group.storage.measured?.origin;

    let forget = move || {
        if let Some(edit) = fio_import::clear_measurements(&state.project.get(), id) {
            state.edit(&edit);
        }
    };

    let notice = view! {
        <p class="measured">
            <span>"Measured with " {origin} "."</span>
            {button("Remove the measurement", forget)}
        </p>
    };
    Some(notice.into_any())
}
