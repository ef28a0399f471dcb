//! A group's card on the canvas, and the faceplate on it.

use closplan_core::base::units::format_thousands;
use closplan_core::design::{Design, GroupId};
use closplan_core::pipeline::measure::CageUse;
use closplan_core::presentation::canvas::{Card, CardDetail, Point, Rect, faceplate_paths};
use closplan_editor::GestureTarget;
use closplan_editor::selection::Selection;
use leptos::ev::{FocusEvent, KeyboardEvent};
use leptos::prelude::*;
use web_sys::Element;

use super::findings::mark;
use super::widgets::{accent, translate};
use crate::state::{AppState, Dialog, ViewportMode};

/// The faceplate's width and height, in SVG units.
const FACEPLATE_SIZE: Point = Point::new(212.0, 14.0);

/// With more cards than this, only those in view have their faces drawn.
const MAX_CARDS_DRAWN_WHOLE: usize = 100;

/// A longer last word would leave too little of the start of a name that is cut.
const MAX_KEPT_WORD_LENGTH: usize = 5;

/// Which cards have their faces drawn. In a large design, most are too small or out of view.
#[derive(Clone, Copy, PartialEq)]
pub enum Faces {
    All,
    None,
    Within(Rect),
}

impl Faces {
    /// Which faces are worth drawing now.
    pub fn wanted(state: AppState) -> Self {
        if state.project.read().design().groups.len() <= MAX_CARDS_DRAWN_WHOLE {
            return Self::All;
        }
        if state.lettering.get().detail == CardDetail::Shape {
            return Self::None;
        }

        let frame_size = state.canvas_frame.get().size;
        Self::Within(state.viewport.get().visible_area(frame_size))
    }
}

/// Draws a group's card, which can be selected, dragged, wired and opened.
pub fn card(state: AppState, card: Memo<Card>, faces: Memo<Faces>) -> AnyView {
    let id = card.read_untracked().id;
    let is_selected = Memo::new(move |_| state.selection.read().groups().contains(&id));
    let has_face = Memo::new(move |_| match faces.get() {
        Faces::All => true,
        Faces::None => false,
        Faces::Within(view) => view.overlap_area(card.read().area()) > 0.0,
    });
    let tooltip = move || {
        let card = card.read();
        let count = count_label(&card).unwrap_or_default();
        format!("{}: {} {count}", card.title, card.model)
    };

    view! {
        <div
            class="card"
            class:selected=is_selected
            class:stack=move || card.read().count.is_some_and(|count| count > 1)
            class:external=move || card.read().is_external
            id=format!("card-{}", id.0)
            role="button"
            tabindex="0"
            aria-pressed=move || is_selected.get().to_string()
            data-accent=move || accent(card.read().role)
            data-card=move || card.read().title.clone()
            title=tooltip
            style:transform=move || translate(card.read().origin)
            on:pointerdown=move |event| state.press(&event, GestureTarget::Card(id))
            on:dblclick=move |_| state.open_dialog(Dialog::Devices(id))
            on:keydown=move |event| handle_key(state, id, &event)
            on:focus=move |event| bring_into_view(state, id, &event)
        >
            {move || has_face.get().then(|| card_face(state, card))}
        </div>
    }
    .into_any()
}

/// Draws a device's cages. Those that face hosts are light, uplinks are dark, and free ones are
/// grey.
pub fn faceplate(design: &Design, cages: &[CageUse]) -> AnyView {
    let paths = port_paths(design, cages, FACEPLATE_SIZE);

    let view_box = format!("0 0 {} {}", FACEPLATE_SIZE.x, FACEPLATE_SIZE.y);
    view! { <svg class="faceplate" viewBox=view_box preserveAspectRatio="none" aria-hidden="true">{paths}</svg> }.into_any()
}

/// Draws cages across an area of some size, as one path for each way that they are used.
pub fn port_paths(design: &Design, cages: &[CageUse], size: Point) -> AnyView {
    let mut paths = Vec::new();
    for (cage_use, path) in faceplate_paths(cages, size) {
        let (class, fabric) = match cage_use {
            CageUse::Free => ("free", None),
            CageUse::Reserved => ("reserved", None),
            CageUse::Disabled => ("disabled", None),
            CageUse::Down(fabric) => ("down", design.fabric(fabric)),
            CageUse::Up(fabric) => ("up", design.fabric(fabric)),
        };
        let colour = accent(fabric.map(|fabric| fabric.role));
        paths.push(view! { <path class=class data-accent=colour d=path /> });
    }
    paths.into_any()
}

/// Formats the number of devices on a card, as in "× 1,024".
fn count_label(card: &Card) -> Option<String> {
    let count = card.count?;
    Some(format!("× {}", format_thousands(count)))
}

/// Draws a card's text, its faceplate and its handles.
fn card_face(state: AppState, card: Memo<Card>) -> AnyView {
    let id = card.read_untracked().id;

    // The memo keeps the faceplate from being drawn again while the card is dragged.
    let cages = Memo::new(move |_| card.read().faceplate.clone());
    let wording = Memo::new(move |_| card.read().wording(state.lettering.get()));

    view! {
        <div class="face" class:long-model=move || wording.read().is_count_beside_name>
            <b class="name">
                {move || card.read().severity.map(mark)}
                {move || name_with_last_word_kept(&wording.read().name)}
            </b>
            <b class="count">{move || wording.get().count}</b>
            <small class="model">{move || wording.get().model}</small>
            <small class="remark">{move || card.read().remark_text()}</small>
            {move || faceplate(state.project.read_untracked().design(), &cages.read())}
        </div>
        {wiring_handle(state, id, "top")}
        {wiring_handle(state, id, "bottom")}
    }
    .into_any()
}

/// Draws a name so that it keeps a short last word, such as "spine" or "2", if it must be cut.
fn name_with_last_word_kept(name: &str) -> AnyView {
    let is_near_end = |space: &usize| name.len() - space - 1 <= MAX_KEPT_WORD_LENGTH;
    let last_space = name.rfind(' ').filter(is_near_end);
    let (start, last_word) = name.split_at(last_space.unwrap_or(name.len()));

    view! { <span>{start.to_owned()}</span><span>{last_word.to_owned()}</span> }.into_any()
}

/// Draws the handle on one side of a card, from which a wire is dragged.
fn wiring_handle(state: AppState, id: GroupId, side: &'static str) -> impl IntoView {
    view! {
        <span
            class="handle"
            data-side=side
            title="Drag to another card to wire them"
            on:pointerdown=move |event| state.press(&event, GestureTarget::Handle(id))
        ></span>
    }
}

/// Selects a card for Space or Enter. Enter on the selected card lists its devices.
fn handle_key(state: AppState, id: GroupId, event: &KeyboardEvent) {
    let selection = state.selection.get();

    match event.key().as_str() {
        "Enter" if selection.group() == Some(id) => state.open_dialog(Dialog::Devices(id)),
        " " if event.shift_key() => state.select(selection.toggled(id)),
        " " | "Enter" => state.select(Selection::Groups(vec![id])),
        _ => return,
    }
    event.prevent_default();
}

/// Fits the design in the canvas if the keyboard has reached a card that is out of view.
fn bring_into_view(state: AppState, id: GroupId, event: &FocusEvent) {
    let element = event_target::<Element>(event);
    let is_keyboard_focus = element.matches(":focus-visible").unwrap_or(false);

    let viewport = state.viewport.get();
    let frame_size = state.canvas_frame.get().size;
    let card_area = state.layout.get().card(id);
    let is_visible = card_area.is_some_and(|area| viewport.is_fully_visible(area, frame_size));

    if is_keyboard_focus && !is_visible && state.gesture.get().is_none() {
        state.viewport_mode.set(ViewportMode::Fit);
    }
}
