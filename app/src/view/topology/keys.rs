//! Works the drawing from the keyboard.

use closplan_core::presentation::inspection::{BoxKey, Selected};
use closplan_editor::topology::{Camera, Direction, neighbouring_box};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use web_sys::Element;

use super::boxes::box_selector;
use super::explorer::{Explorer, Purpose};
use crate::browser;

/// How much a key or a button zooms.
pub const ZOOM_STEP: f64 = 1.5;
/// How far an arrow key pans, in pixels.
const PAN_STEP: f64 = 96.0;

/// Runs the shortcut for a key that is pressed in the drawing, and leaves others to the page.
pub fn handle_key(explorer: Explorer, event: &KeyboardEvent) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() || event.default_prevented() {
        return;
    }

    let focused_box = event_target::<Element>(event).get_attribute("data-box");
    let focused_box: Option<usize> = focused_box.and_then(|index| index.parse().ok());
    let arrow = |direction: Direction| match focused_box {
        Some(index) if !event.shift_key() => move_focus(explorer, index, direction),
        // To look one way, the drawing moves the other way.
        _ => explorer.look(|camera| camera.panned(direction.vector() * -PAN_STEP)),
    };

    match (event.key().to_lowercase().as_str(), focused_box) {
        ("arrowleft", _) => arrow(Direction::Left),
        ("arrowright", _) => arrow(Direction::Right),
        ("arrowup", _) => arrow(Direction::Up),
        ("arrowdown", _) => arrow(Direction::Down),
        ("home", Some(index)) => focus_box(explorer, end_of_row(explorer, index, Direction::Left)),
        ("end", Some(index)) => focus_box(explorer, end_of_row(explorer, index, Direction::Right)),
        ("enter" | " ", Some(index)) => explorer.press_box(index),
        ("l", Some(index)) if explorer.purpose != Purpose::Fail => {
            explorer.explore(&|exploration, drawing| exploration.select_next_line(drawing, index));
        }
        ("backspace", _) => explorer.explore(&|exploration, _| exploration.fold()),
        ("x", _) if !event.repeat() => toggle_failure(explorer),
        ("+" | "=", _) => zoom_on(explorer, focused_box, ZOOM_STEP),
        ("-", _) => zoom_on(explorer, focused_box, 1.0 / ZOOM_STEP),
        ("f", _) => explorer.look(Camera::fitted),
        ("/", _) => browser::focus(".topology .finder input"),
        _ => return,
    }
    event.prevent_default();
}

/// Clears the selection for Esc, anywhere in the view. With none, the key is left to the page.
pub fn handle_escape(explorer: Explorer, event: &KeyboardEvent) {
    let has_selection = explorer.details.read().is_some() || explorer.open_pin.read().is_some();

    if event.key() == "Escape" && has_selection && !event.default_prevented() {
        explorer.select(Selected::Nothing);
        event.prevent_default();
    }
}

/// Repairs whatever has failed in the selection, or with nothing failed, fails it.
fn toggle_failure(explorer: Explorer) {
    let details = explorer.details.get().unwrap_or_default();

    if details.causes.is_empty() {
        explorer.fail_or_repair();
    } else if explorer.has_current_details() {
        explorer.repair(&details.causes);
    }
}

/// Moves the focus to the next box in a direction, if there is one.
fn move_focus(explorer: Explorer, index: usize, direction: Direction) {
    let next = neighbouring_box(&explorer.drawing.read_untracked(), index, direction);
    focus_box(explorer, next.unwrap_or(index));
}

/// Returns the last box of a row in a direction.
fn end_of_row(explorer: Explorer, mut index: usize, direction: Direction) -> usize {
    let drawing = explorer.drawing.read_untracked();
    while let Some(next) = neighbouring_box(&drawing, index, direction) {
        index = next;
    }
    index
}

/// Focuses a box, and brings it into view.
fn focus_box(explorer: Explorer, index: usize) {
    if let Some(device_box) = explorer.drawing.read_untracked().boxes.get(index) {
        explorer.exploration.write().current_box = Some(BoxKey::of(device_box));
        explorer.look(|camera| camera.showing(device_box.area));
        browser::focus_now(&box_selector(index));
    }
}

/// Zooms about the focused box, or with none as the buttons do.
fn zoom_on(explorer: Explorer, focused_box: Option<usize>, factor: f64) {
    let drawing = explorer.drawing.read_untracked();
    let Some(focused) = focused_box.and_then(|index| drawing.boxes.get(index)) else {
        explorer.zoom_by(factor);
        return;
    };

    explorer.look(|camera| camera.zoomed_on(factor, focused.area));
}
