//! The project's name, the tabs, and the commands that act on the whole project.

use closplan_core::document::Edit;
use leptos::prelude::*;

use super::button;
use crate::saving::Status;
use crate::state::{Dialog, State, Tab};

pub fn top_bar(state: State) -> AnyView {
    let rename = move |event: leptos::ev::Event| {
        if !state.edit(&Edit::Rename(event_target_value(&event).trim().to_owned())) {
            event_target::<web_sys::HtmlInputElement>(&event).set_value(&state.project.get().name);
        }
    };
    let status = move || match state.saving.status.get() {
        Status::Example => "Example",
        Status::FromLink => "Opened from a link",
        Status::Earlier => "An earlier version",
        Status::Deleted => "Deleted",
        Status::Saved => "Saved in this browser",
        Status::Failed => "Not saved",
    };
    let tabs = [(Tab::Design, "Design"), (Tab::Storage, "Storage"), (Tab::Traffic, "Traffic"), (Tab::WhatIf, "What-if"), (Tab::Racks, "Racks"), (Tab::Parts, "BOM"), (Tab::Cables, "Cables")].map(|(tab, label)| {
        let current = move || (state.tab.get() == tab).then_some("page");
        view! { <button type="button" aria-current=current on:click=move |_| state.tab.set(tab)>{label}</button> }
    });
    let open = move |dialog: Dialog| state.dialog.set(Some(dialog));
    view! {
        <header class="top-bar">
            <div class="identity">
                <h1>"Closplan"</h1>
                <input aria-label="Design name" prop:value=move || state.project.read().name.clone() on:change=rename />
                {options(state)}
                <span class="status" class:failed=move || matches!(state.saving.status.get(), Status::Failed | Status::Deleted)>{status}</span>
            </div>
            <nav class="tabs" aria-label="Views">{tabs}</nav>
            <div class="commands">
                <button type="button" class="quiet" title="Ctrl+Z" disabled=move || !state.history.read().can_undo() on:click=move |_| state.undo()>"Undo"</button>
                <button type="button" class="quiet" title="Ctrl+Shift+Z" disabled=move || !state.history.read().can_redo() on:click=move |_| state.redo()>"Redo"</button>
                {button("New", move || open(Dialog::New))}
                {button("Open", move || open(Dialog::Open))}
                {button("Export", move || open(Dialog::Export))}
                <button type="button" class="primary" on:click=move |_| open(Dialog::Share)>"Share link"</button>
            </div>
        </header>
    }
    .into_any()
}

/// Chooses the option that every view shows, once there is more than one.
fn options(state: State) -> AnyView {
    let names = Memo::new(move |_| {
        let project = state.project.read();
        (
            (0..project.options.len()).map(|index| project.option_name(index)).collect::<Vec<_>>(),
            project.shown,
        )
    });
    let choose = move |event: leptos::ev::Event| {
        _ = state.edit(&Edit::ShowOption(event_target_value(&event).parse().unwrap_or(0)))
    };
    let list = move || {
        let (names, shown) = names.get();
        let each = names.iter().enumerate().map(|(index, name)| view! { <option value=index prop:selected=index == shown>{name.clone()}</option> });
        each.collect_view()
    };
    view! { <select aria-label="Shown option" hidden=move || names.read().0.len() < 2 on:change=choose>{list}</select> }.into_any()
}
