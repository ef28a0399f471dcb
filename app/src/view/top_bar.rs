//! The top bar: the project's name, the tabs, and the commands that act on the whole project.

use closplan_core::design::Edit;
use closplan_editor::forms::FormField;
use leptos::ev::Event;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use web_sys::HtmlElement;

use super::form::text_input;
use super::widgets::{button, edit_button};
use crate::save_state::SaveStatus;
use crate::state::{AppState, Dialog, Tab};
use crate::typing::Typing;

const TABS: [(Tab, &str); 9] = [
    (Tab::Design, "Design"),
    (Tab::Topology, "Topology"),
    (Tab::Job, "Job"),
    (Tab::Storage, "Storage"),
    (Tab::Traffic, "Traffic"),
    (Tab::WhatIf, "What-if"),
    (Tab::Racks, "Racks"),
    (Tab::Bom, "BOM"),
    (Tab::Cables, "Cables"),
];

/// Draws the top bar.
pub fn top_bar(state: AppState) -> AnyView {
    let tabs = TABS.map(|(tab, label)| tab_button(state, tab, label));

    view! {
        <header class="top-bar">
            <div class="identity">
                <h1>"Closplan"</h1>
                {name_input(state)}
                {option_picker(state)}
                {save_status(state)}
            </div>
            <nav class="tabs" aria-label="Views">{tabs}</nav>
            {commands(state)}
        </header>
    }
    .into_any()
}

fn tab_button(state: AppState, tab: Tab, label: &'static str) -> impl IntoView {
    let aria_current = move || (state.tab.get() == tab).then_some("page");

    view! {
        <button type="button" aria-current=aria_current on:click=move |_| state.tab.set(tab)>
            {label}
        </button>
    }
}

/// Draws Undo, Redo, and the buttons that open the project's dialogs.
fn commands(state: AppState) -> impl IntoView {
    view! {
        <div class="commands">
            <button
                type="button"
                class="quiet edits"
                title="Ctrl+Z"
                data-repeats
                disabled=move || !state.history.read().can_undo()
                on:click=move |_| state.undo()
            >
                "Undo"
            </button>
            <button
                type="button"
                class="quiet edits"
                title="Ctrl+Shift+Z"
                data-repeats
                disabled=move || !state.history.read().can_redo()
                on:click=move |_| state.redo()
            >
                "Redo"
            </button>
            {edit_button("New", move || state.open_dialog(Dialog::New))}
            {edit_button("Open", move || state.open_dialog(Dialog::Open))}
            {button("Export", move || state.open_dialog(Dialog::Export))}
            <button
                type="button"
                class="primary"
                on:click=move |_| state.open_dialog(Dialog::Share)
            >
                "Share link"
            </button>
            {present_button(state)}
        </div>
    }
}

/// Draws the button that starts and stops presenting.
fn present_button(state: AppState) -> AnyView {
    let is_presenting = state.is_presenting;
    let label = move || {
        if is_presenting.get() {
            "Stop presenting"
        } else {
            "Present"
        }
    };
    let tooltip = move || {
        if is_presenting.get() {
            "Show the editing panels and your prices again"
        } else {
            "Hide the editing panels and your prices (P)"
        }
    };
    let toggle = move |event: MouseEvent| {
        let was_presenting = is_presenting.get();

        // The second click of a double click on Present must not stop it again.
        if !was_presenting || event.detail() < 2 {
            state.set_presenting(!was_presenting);
        }

        // If the button kept the focus, a stray Space or Enter would stop the presentation.
        if is_presenting.get() {
            let _ = event_target::<HtmlElement>(&event).blur();
        }
    };

    view! { <button type="button" class="present" title=tooltip on:click=toggle>{label}</button> }
        .into_any()
}

/// Draws the project's name, which is edited in place.
fn name_input(state: AppState) -> AnyView {
    const LABEL: &str = "Design name";
    let field = Memo::new(move |_| FormField {
        label: LABEL.to_owned(),
        value: state.project.read().name.clone(),
        ..FormField::default()
    });

    // The bar has no room for an error, so that becomes a toast, and the old name comes back.
    let rename = move |name: String| {
        state.edit(&Edit::Rename(name.trim().to_owned()));
        true
    };
    let input = text_input(state, field, ArcRwSignal::default(), rename);

    view! {
        <label class="design-name edits">
            <span class="unseen">{LABEL}</span>
            {input}
        </label>
        <b class="presented-name">{move || state.is_presenting.get().then(|| field.get().value)}</b>
    }
    .into_any()
}

/// Draws the list that chooses the option which every view shows, once there is more than one.
fn option_picker(state: AppState) -> AnyView {
    let shown_index = Memo::new(move |_| state.project.read().shown);
    let names: Memo<Vec<String>> = Memo::new(move |_| {
        let project = state.project.read();
        let indices = 0..project.options.len();
        indices.map(|index| project.option_name(index)).collect()
    });

    let choose = move |event: Event| {
        let index = event_target_value(&event).parse().unwrap_or(0);
        state.edit(&Edit::ShowOption(index));
    };
    let options = move || {
        let shown_index = shown_index.get();
        let options = names.get().into_iter().enumerate().map(|(index, name)| {
            view! { <option value=index prop:selected=index == shown_index>{name}</option> }
        });
        options.collect_view()
    };
    let has_one_option = move || names.read().len() < 2;

    view! {
        <select aria-label="Shown option" hidden=has_one_option on:change=choose>{options}</select>
    }
    .into_any()
}

/// Draws the save status, and a warning if the browser may clear what is saved.
fn save_status(state: AppState) -> AnyView {
    let saving = state.saving;

    // Unsaved prices are lost work too, however the design itself stands.
    let status = Memo::new(move |_| {
        if saving.has_unsaved_prices.get() {
            SaveStatus::Failed
        } else {
            saving.status.get()
        }
    });

    let is_alarming = move || {
        matches!(
            status.get(),
            SaveStatus::Failed | SaveStatus::Deleted | SaveStatus::Outdated
        )
    };
    let text = move || {
        if state.is_presenting.get() && !is_alarming() {
            return "Indicative prices";
        }
        status_text(status.get(), saving.typing)
    };
    let is_at_risk = move || {
        saving.persistence.is_denied()
            && matches!(status.get(), SaveStatus::Saved | SaveStatus::Writing)
    };

    view! {
        <span class="status" class:failed=is_alarming>
            {text}
        </span>
        <button
            type="button"
            class="quiet at-risk edits"
            title="This browser may delete your saved designs. See why, and keep a copy."
            hidden=move || !is_at_risk()
            on:click=move |_| state.open_dialog(Dialog::Open)
        >
            <span class="mark" data-severity="warning"></span>
            "Back up"
        </button>
    }
    .into_any()
}

/// The words for a status. They say "Saved" only while the database has everything that is on the
/// screen, so text that is being typed counts too.
fn status_text(status: SaveStatus, typing: Typing) -> &'static str {
    match status {
        SaveStatus::Failed => "Not saved",
        SaveStatus::Deleted => "Deleted",
        SaveStatus::Outdated => "Changed in another tab",
        _ if typing.is_under_way() => "Editing",
        SaveStatus::Example => "Example",
        SaveStatus::FromLink => "Opened from a link",
        SaveStatus::Earlier => "An earlier version",
        SaveStatus::Writing => "Saving…",
        SaveStatus::Saved => "Saved in this browser",
    }
}
