//! Feeds mouse, pen and touch events to the editor's [`Gesture`], and acts on its outcome.

use closplan_core::presentation::canvas::{Point, Rect};
use closplan_editor::selection::Selection;
use closplan_editor::{Gesture, GestureOutcome, GestureTarget};
use leptos::ev::{self, MouseEvent, PointerEvent, WheelEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::browser::is_phone;
use crate::state::AppState;

const LEFT_BUTTON: i16 = 0;
const MIDDLE_BUTTON: i16 = 1;

/// One notch of a mouse wheel scrolls at least this far. A touchpad moves in smaller steps, or
/// sideways.
const WHEEL_NOTCH_PIXELS: f64 = 50.0;

/// Some wheels report their distance in lines.
const PIXELS_PER_LINE: f64 = 20.0;

/// One wheel event zooms by 1% for each pixel that it scrolls, up to this share.
const MAX_ZOOM_STEP: f64 = 0.15;

/// Matches the terms with a dotted underline, whose tooltips define them.
const DEFINED_TERM_SELECTOR: &str = "dt[title], th[title], label[title] > span:first-child";

/// What a wheel event asks of a drawing.
pub enum WheelMove {
    /// A mouse wheel or a pinch zooms by this factor.
    Zoom(f64),
    /// A touchpad's scroll pans by these pixels.
    Pan(Point),
}

impl WheelMove {
    /// Tells a mouse wheel and a pinch from a touchpad's scroll.
    pub fn of(event: &WheelEvent) -> Self {
        let pixels_per_unit = match event.delta_mode() {
            WheelEvent::DOM_DELTA_PIXEL => 1.0,
            _ => PIXELS_PER_LINE,
        };
        let delta = Point::new(event.delta_x(), event.delta_y()) * pixels_per_unit;

        // Browsers report a pinch on a touchpad as a scroll with Ctrl held.
        let has_modifier = event.ctrl_key() || event.meta_key();
        let is_mouse_wheel = delta.x == 0.0 && delta.y.abs() >= WHEEL_NOTCH_PIXELS;
        if !has_modifier && !is_mouse_wheel {
            return Self::Pan(delta * -1.0);
        }

        let step = 1.0 + (delta.y.abs() / 100.0).min(MAX_ZOOM_STEP);
        Self::Zoom(if delta.y < 0.0 { step } else { 1.0 / step })
    }
}

impl AppState {
    /// Follows gestures over the whole window, since they start in the palette and can leave the
    /// canvas.
    pub fn listen_to_pointers(self) {
        window_event_listener(ev::pointermove, move |event| self.drag(&event));
        window_event_listener(ev::pointerup, move |event| self.release(&event));
        window_event_listener(ev::pointercancel, move |_| self.gesture.set(None));

        // A finger cannot hover, so a term shows its tooltip as a toast when it is tapped.
        window_event_listener(ev::pointerup, move |event| {
            if let Some(definition) = tapped_definition(&event) {
                self.show_toast(definition);
            }
        });
    }

    /// Begins a gesture on a target, or adds a second finger to the gesture that is under way.
    pub fn press(self, event: &PointerEvent, target: GestureTarget) {
        // The canvas behind a card would otherwise take the press as one on its background.
        event.stop_propagation();

        // The middle button pans wherever it is pressed, and the right one is the browser's.
        let target = match event.button() {
            LEFT_BUTTON => target,
            MIDDLE_BUTTON => GestureTarget::Background,
            _ => return,
        };

        // While presenting, a card is selected, and is never moved or wired.
        if self.is_presenting.get()
            && let GestureTarget::Card(group) | GestureTarget::Handle(group) = target
        {
            self.select(Selection::Groups(vec![group]));
            return;
        }

        self.offer_menu.set(None);
        self.measure_canvas();

        let pointer = event.pointer_id();
        let position = self.position_in_frame(event);
        let has_modifier = event.shift_key() || event.meta_key() || event.ctrl_key();
        let mut pressed = Gesture::press(pointer, target, position, has_modifier);
        if is_phone() && event.pointer_type() != "mouse" {
            pressed = pressed.on_scrolling_page();
        }

        self.gesture.update(|gesture| match gesture {
            Some(gesture) if !event.is_primary() => gesture.add_finger(pointer, position),
            _ => *gesture = Some(pressed),
        });
    }

    /// Zooms the canvas for a mouse wheel or a pinch, and pans it for a touchpad's scroll.
    pub fn wheel(self, event: &WheelEvent) {
        event.prevent_default();

        let pivot = self.position_in_frame(event);
        self.move_viewport(|viewport| match WheelMove::of(event) {
            WheelMove::Zoom(factor) => viewport.zoomed(factor, pivot),
            WheelMove::Pan(by) => viewport.panned(by),
        });
    }

    /// Records the canvas's place in the window.
    pub fn measure_canvas(self) {
        let Ok(Some(canvas)) = document().query_selector(".canvas") else {
            return;
        };

        let bounds = canvas.get_bounding_client_rect();
        let frame = Rect {
            origin: Point::new(bounds.x(), bounds.y()),
            size: Point::new(bounds.width(), bounds.height()),
        };

        // Behind another tab the canvas has no width, and keeps its last frame.
        if frame != self.canvas_frame.get_untracked() && frame.size.x > 0.0 {
            self.canvas_frame.set(frame);
        }
    }

    /// The pointer's position in pixels from the canvas's top left corner.
    fn position_in_frame(self, event: &MouseEvent) -> Point {
        let in_window = Point::new(f64::from(event.client_x()), f64::from(event.client_y()));
        in_window - self.canvas_frame.get().origin
    }

    /// Continues the gesture that is under way, which may pan or zoom the canvas.
    fn drag(self, event: &PointerEvent) {
        let Some(mut gesture) = self.gesture.get() else {
            return;
        };

        let position = self.position_in_frame(event);
        let old_viewport = self.viewport.get();
        let new_viewport = gesture.drag(event.pointer_id(), position, old_viewport);

        if new_viewport != old_viewport {
            self.move_viewport(|_| new_viewport);
        }
        self.gesture.set(Some(gesture));
    }

    /// Ends the gesture that a pointer takes part in, and carries out what it meant.
    fn release(self, event: &PointerEvent) {
        let Some(gesture) = self.gesture.get() else {
            return;
        };
        if !gesture.has_pointer(event.pointer_id()) {
            return;
        }
        self.gesture.set(None);

        let outcome = gesture.release(
            &self.layout.get(),
            &self.selection.get(),
            self.viewport.get(),
            self.canvas_frame.get().size,
        );
        match outcome {
            GestureOutcome::Nothing => {}
            GestureOutcome::Select(selection) => self.select(selection),
            GestureOutcome::Add(model, centre) => self.add(&model, centre),
            GestureOutcome::Move(groups, offset) => {
                self.move_cards(&groups, offset);
                self.select(Selection::of_groups(groups));
            }
            GestureOutcome::Connect(start, end) => self.wire_between(start, end),
            GestureOutcome::OfferConnections(group) => self.wire(group),
        }
    }
}

/// The tooltip of the term that a finger or a pen has tapped, if it has tapped one.
fn tapped_definition(event: &PointerEvent) -> Option<String> {
    if event.pointer_type() == "mouse" {
        return None;
    }

    let target: Element = event.target()?.dyn_into().ok()?;
    let term = target.closest(DEFINED_TERM_SELECTOR).ok()??;
    term.closest("[title]").ok()??.get_attribute("title")
}
