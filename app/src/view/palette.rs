//! The palette: the searchable list of hardware beside the canvas.

use closplan_core::catalog::DeviceKind;
use closplan_core::design::Edit;
use closplan_editor::GestureTarget;
use closplan_editor::forms::new_model;
use closplan_editor::palette::{PaletteItem, PaletteSection, sections};
use closplan_editor::selection::Selection;
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;

use super::widgets::button;
use crate::browser;
use crate::state::{AppState, Dialog};

const NO_MATCH_HINT: &str =
    "Nothing matches. A shape such as 128x200 finds a vendor-neutral model of that size.";

/// Draws the search field, the models that match it, and the buttons that create a custom model.
pub fn palette(state: AppState) -> AnyView {
    let search = RwSignal::new(String::new());
    let custom_models = Memo::new(move |_| state.custom_models());
    let matches = Memo::new(move |_| sections(&custom_models.read(), &search.read()));

    let add_first_match = move |event: KeyboardEvent| {
        if event.key() == "Enter"
            && let Some(section) = matches.get().first()
            && let Some(item) = section.items.first()
        {
            event.prevent_default();
            search.set(String::new());
            state.add(&item.id, None);
        }
    };
    let section_list = move || {
        let sections = matches.get().into_iter();
        sections
            .map(|section| palette_section(state, section))
            .collect_view()
    };
    let shelf_links = move || {
        let sections = matches.read();
        let links = sections.iter().map(|section| shelf_link(section.title));
        links.collect_view()
    };

    view! {
        <aside class="palette" aria-label="Hardware">
            <input
                type="search"
                placeholder="Search hardware"
                aria-label="Search hardware"
                prop:value=search
                on:input=move |event| search.set(event_target_value(&event))
                on:keydown=add_first_match
            />
            <div class="shelf-links">{shelf_links}</div>
            <div class="shelves">
                {section_list}
                <Show when=move || matches.read().is_empty()>
                    <p class="hint">{NO_MATCH_HINT}</p>
                </Show>
            </div>
            {custom_model_buttons(state, search)}
        </aside>
    }
    .into_any()
}

/// Draws the card that follows the pointer while a model is dragged out of the palette.
pub fn drag_preview(state: AppState) -> AnyView {
    let dragged_model = Memo::new(move |_| {
        let gesture = state.gesture.read();
        let (model_id, position) = gesture.as_ref()?.dragged_model()?;
        Some((model_id.to_owned(), position))
    });

    // The name has its own memo, so that the element stays while the pointer moves.
    let model_name = Memo::new(move |_| {
        let project = state.project.read();
        let (model_id, _) = dragged_model.get()?;
        match state.model_on_offer(&model_id) {
            Some(kept) => Some(kept.full_name()),
            None => Some(project.catalog().model(&model_id)?.full_name()),
        }
    });

    let transform = move || {
        let in_window = dragged_model
            .get()
            .map(|(_, position)| position + state.canvas_frame.get().origin)
            .unwrap_or_default();
        let zoom = state.viewport.get().zoom;
        format!(
            "translate({}px, {}px) translate(-50%, -50%) scale({zoom})",
            in_window.x, in_window.y
        )
    };

    let draw_preview = move || {
        let name = model_name.get()?;
        Some(view! { <div class="ghost" style:transform=transform>{name}</div> })
    };
    draw_preview.into_any()
}

/// Draws a button that scrolls the list to the start of one kind of hardware.
fn shelf_link(title: &'static str) -> AnyView {
    let scroll_to_shelf = move |_| {
        let selector = format!("[data-shelf='{title}']");
        if let Ok(Some(shelf)) = document().query_selector(&selector) {
            shelf.scroll_into_view();
        }
    };

    view! {
        <button type="button" aria-label=format!("Go to {title}") on:click=scroll_to_shelf>
            {title}
        </button>
    }
    .into_any()
}

/// Draws one kind of hardware by vendor, under its title and its number of models.
fn palette_section(state: AppState, section: PaletteSection) -> impl IntoView {
    let mut vendors = Vec::new();
    for items in section
        .items
        .chunk_by(|one, next| one.vendor == next.vendor)
    {
        let rows = items.iter().map(|item| palette_item(state, item.clone()));
        vendors.push(view! {
            <h3>{items[0].vendor.clone()}</h3>
            <ul>{rows.collect_view()}</ul>
        });
    }

    view! {
        <section data-shelf=section.title>
            <h2>{section.title}" "<small>{section.items.len()}</small></h2>
            {vendors}
        </section>
    }
}

/// Draws a model, which can be clicked or dragged onto the canvas. A custom one can be edited.
fn palette_item(state: AppState, item: PaletteItem) -> AnyView {
    let model_id = StoredValue::new(item.id.clone());

    // A pointer's click is handled as a gesture that has not moved. Only a key's click arrives with
    // a click count of zero.
    let add_by_key = move |event: MouseEvent| {
        if event.detail() == 0 {
            state.add(&model_id.get_value(), None);
        }
    };
    let pick_up = move |event| state.press(&event, GestureTarget::Palette(model_id.get_value()));

    let edit_button = if item.is_custom {
        Some(view! {
            <button
                type="button"
                class="quiet"
                aria-label=format!("Edit {}", item.name)
                on:click=move |_| edit_model(state, model_id.get_value())
            >
                "Edit"
            </button>
        })
    } else {
        None
    };

    view! {
        <li>
            <button
                type="button"
                class="item"
                data-model=item.id
                title=item.full_name
                on:pointerdown=pick_up
                on:click=add_by_key
            >
                {device_icon(item.kind)}
                <span>
                    <b>{item.name}</b>
                    <small>{item.detail}</small>
                </span>
            </button>
            {edit_button}
        </li>
    }
    .into_any()
}

/// Opens a custom model for editing. One from the library is first copied into the project.
fn edit_model(state: AppState, id: String) {
    if let Some(kept) = state.model_on_offer(&id) {
        state.edit(&Edit::PutModel(Box::new(kept)));
    }
    state.select(Selection::Model(id));
}

/// Draws a small chassis, with ports, drives or processors according to the kind of device.
fn device_icon(kind: DeviceKind) -> AnyView {
    let front_panel = match kind {
        DeviceKind::Switch => {
            "M5 6h3v3H5zm5 0h3v3h-3zm5 0h3v3h-3zm5 0h3v3h-3z\
             M5 11h3v3H5zm5 0h3v3h-3zm5 0h3v3h-3zm5 0h3v3h-3z"
        }
        DeviceKind::Storage => "M5 6h2v8H5zm4 0h2v8H9zm4 0h2v8h-2zm4 0h2v8h-2zm4 0h2v8h-2z",
        DeviceKind::GpuServer => "M5 6h8v8H5zm10 0h8v8h-8z",
        DeviceKind::CpuServer | DeviceKind::Appliance | DeviceKind::RackPart => {
            "M5 6h8v8H5zm11 3h7v2h-7z"
        }
    };

    view! {
        <svg class="icon" viewBox="0 0 28 20" aria-hidden="true">
            <rect x="1" y="2.5" width="26" height="15" rx="3" />
            <path d=front_panel />
        </svg>
    }
    .into_any()
}

/// Draws the buttons that create a custom model of each kind, import one, or open their library.
fn custom_model_buttons(state: AppState, search: RwSignal<String>) -> AnyView {
    view! {
        <div class="own-models" role="group" aria-label="Add your own model">
            <h2>"Add your own model"</h2>
            <div class="buttons">
                {button("Switch", move || create_model(state, DeviceKind::Switch, search))}
                {button("Server", move || create_model(state, DeviceKind::GpuServer, search))}
                {button("Storage", move || create_model(state, DeviceKind::Storage, search))}
                {button("From a NetBox file", move || state.open_dialog(Dialog::DeviceType))}
                {button("My library", move || state.open_dialog(Dialog::ModelLibrary))}
            </div>
        </div>
    }
    .into_any()
}

/// Adds a custom model, and opens it for editing. The search is cleared, so that the model shows.
fn create_model(state: AppState, kind: DeviceKind, search: RwSignal<String>) {
    let (model_id, edit) = new_model(&state.project.get(), kind, browser::serial());

    if state.edit(&edit) {
        search.set(String::new());
        state.select(Selection::Model(model_id));
        browser::focus(".inspector input[name='Name']");
    }
}
