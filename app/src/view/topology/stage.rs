//! The frame through which the drawing is seen, and the pointer's part in moving it.
//!
//! A pan or a zoom changes one layer's transform, and draws nothing again. Once a zoom has come to
//! rest the sheet is drawn at the new size, so that it is sharp.

use std::time::Duration;

use closplan_core::presentation::canvas::{Point, Viewport};
use closplan_core::presentation::inspection::{LineKey, Selected};
use closplan_editor::topology::{Camera, Drag, DrawingLayout, line_near};
use gloo::events::{EventListener, EventListenerOptions};
use leptos::ev::{self, MouseEvent, PointerEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::boxes::box_selector;
use super::explorer::{Explorer, Purpose};
use super::keys::handle_key;
use super::port_key::zoomed_port_key;
use super::sheet::sheet;
use crate::browser::{self, is_within};
use crate::pointer::WheelMove;
use crate::view::widgets::translate;

/// How long a zoom must pause before the sheet is drawn at its new size.
const REST_TIME: Duration = Duration::from_millis(140);
/// A sheet that is shrunk further than this is drawn again at once, since the browser would
/// otherwise have to paint all of it at its old size.
const MIN_LAYER_SCALE: f64 = 0.3;

/// How near a pointer must be to a line, in screen pixels.
const LINE_REACH: f64 = 5.0;

const RIGHT_BUTTON: i16 = 2;

/// The stage's element, and the pointers that are down on it.
#[derive(Clone, Copy)]
struct Stage {
    explorer: Explorer,
    element: NodeRef<Div>,
    drag: StoredValue<Drag>,
}

/// Draws the stage with the sheet on it.
pub fn stage(explorer: Explorer) -> AnyView {
    let stage = Stage {
        explorer,
        element: NodeRef::new(),
        drag: StoredValue::default(),
    };
    stage.watch_element();
    stage.follow_pointers();
    follow_layout(explorer);

    let sheet_zoom = resting_zoom(explorer);
    let transform = move || layer_transform(explorer.camera.get().viewport, sheet_zoom.get());

    let is_over_line = RwSignal::new(false);
    let hover = move |event: PointerEvent| {
        if !stage.drag.read_value().is_under_way() {
            is_over_line.set(stage.line_under(&event).is_some());
        }
    };
    let is_waiting = move || {
        let shown = explorer.shown.get();
        explorer.request.read().as_ref() != shown.as_ref().map(|shown| &shown.request)
    };
    let is_empty =
        move || explorer.layout.read().is_some() && explorer.drawing.read().boxes.is_empty();

    view! {
        <div
            class="viewer"
            class:over-line=is_over_line
            role="group"
            aria-label="Topology drawing"
            aria-busy=move || is_waiting().to_string()
            tabindex="-1"
            style=("--drawing-height", move || format!("{}px", explorer.drawing.read().size.y))
            node_ref=stage.element
            on:pointerdown=move |event| stage.press(&event)
            on:pointermove=hover
            on:click=move |event| stage.click(&event)
            on:wheel=move |event| stage.wheel(&event)
            on:keydown=move |event| handle_key(explorer, &event)
        >
            <div class="layer" style:transform=transform>{sheet(explorer, sheet_zoom)}</div>
            <p class="hint" hidden=move || !is_empty()>"This fabric has no switches yet."</p>
            {zoomed_port_key(explorer)}
            {extent_bar(explorer)}
        </div>
    }
    .into_any()
}

impl Stage {
    /// Follows the stage's size, and keeps the release of a drag from counting as a click.
    fn watch_element(self) {
        let click_guard = StoredValue::new_local(None);

        Effect::new(move || {
            let Some(element) = self.element.get() else {
                return;
            };

            let measured = element.clone();
            browser::watch_size(&element, move || {
                let size = Point::new(
                    measured.client_width().into(),
                    measured.client_height().into(),
                );
                self.explorer.stage_size.try_set(size);
            });

            let options = EventListenerOptions::run_in_capture_phase();
            let guard = EventListener::new_with_options(&element, "click", options, move |event| {
                if std::mem::take(&mut self.drag.write_value().has_moved) {
                    event.stop_propagation();
                }
            });
            click_guard.set_value(Some(guard));
        });
    }

    /// Follows a drag over the whole window, since it can leave the stage.
    fn follow_pointers(self) {
        let drag_to = move |event: PointerEvent| {
            if !self.drag.read_value().is_under_way() {
                return;
            }

            let camera = self.explorer.camera.get_untracked();
            let position = self.position_of(&event);
            let moved = self
                .drag
                .write_value()
                .follow(event.pointer_id(), position, camera);
            if let Some(camera) = moved {
                self.explorer.camera.set(camera);
            }
        };
        let release =
            move |event: PointerEvent| self.drag.write_value().release(event.pointer_id());

        let listeners = [
            window_event_listener(ev::pointermove, drag_to),
            window_event_listener(ev::pointerup, release),
            window_event_listener(ev::pointercancel, release),
        ];
        on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    }

    /// Begins a drag, or adds a second finger to it. The right button is the browser's.
    fn press(self, event: &PointerEvent) {
        if event.button() != RIGHT_BUTTON {
            let position = self.position_of(event);
            let mut drag = self.drag.write_value();
            drag.press(event.pointer_id(), position, event.is_primary());
        }
    }

    /// Selects the line under a click, or with none there, nothing. Boxes take their own clicks.
    fn click(self, event: &MouseEvent) {
        let selected = match self.line_under(event) {
            Some(line) => Selected::Line(LineKey::of(&self.explorer.drawing.read(), line)),
            None => Selected::Nothing,
        };
        self.explorer.select(selected);
    }

    /// Zooms or pans for the wheel. Where the page scrolls, a plain turn of it is left to the page.
    fn wheel(self, event: &WheelEvent) {
        let does_page_scroll = self.explorer.purpose != Purpose::Explore || browser::is_phone();
        let is_plain_scroll = !event.ctrl_key() && event.delta_y().abs() > event.delta_x().abs();
        if does_page_scroll && is_plain_scroll {
            return;
        }
        event.prevent_default();

        self.explorer.look(|camera| match WheelMove::of(event) {
            WheelMove::Zoom(factor) => camera.zoomed(factor, self.position_of(event)),
            WheelMove::Pan(by) => camera.panned(by),
        });
    }

    /// Returns the index of the line that a pointer is on.
    fn line_under(self, event: &MouseEvent) -> Option<usize> {
        let viewport = self.explorer.camera.get_untracked().viewport;
        let point = viewport.to_canvas(self.position_of(event));

        let details = self.explorer.details.read_untracked();
        let lit_lines = details.as_ref().map_or(&[][..], |details| &details.lines);
        let drawing = self.explorer.drawing.read_untracked();
        line_near(&drawing, lit_lines, point, LINE_REACH / viewport.zoom)
    }

    /// Returns a pointer's position, in pixels from the stage's corner.
    fn position_of(self, event: &MouseEvent) -> Point {
        let in_window = Point::new(f64::from(event.client_x()), f64::from(event.client_y()));
        let Some(element) = self.element.get_untracked() else {
            return in_window;
        };

        let bounds = element.get_bounding_client_rect();
        in_window - Point::new(bounds.x(), bounds.y())
    }
}

/// Returns the CSS transform that shows a sheet, which is drawn at `sheet_zoom`, in a viewport.
fn layer_transform(viewport: Viewport, sheet_zoom: f64) -> String {
    // Whole pixels keep text sharp.
    let scale = viewport.zoom / sheet_zoom;
    format!("{} scale({scale})", translate(viewport.offset))
}

/// Returns the zoom at which the sheet is drawn, which follows the camera's when that pauses.
fn resting_zoom(explorer: Explorer) -> RwSignal<f64> {
    let sheet_zoom = RwSignal::new(1.0);
    let zoom = Memo::new(move |_| explorer.camera.read().viewport.zoom);

    Effect::new(move || {
        let zoom = zoom.get();
        if zoom / sheet_zoom.get_untracked() < MIN_LAYER_SCALE {
            sheet_zoom.set(zoom);
        } else if let Ok(timer) = set_timeout_with_handle(move || sheet_zoom.set(zoom), REST_TIME) {
            on_cleanup(move || timer.clear());
        }
    });
    sheet_zoom
}

/// Points the camera at each new drawing, and keeps the user's place in it.
fn follow_layout(explorer: Explorer) {
    // Each run returns the layout, so that the next can tell what has changed.
    Effect::new(move |previous: Option<Option<DrawingLayout>>| {
        let layout = explorer.layout.get()?;
        let drawing = explorer.drawing.read();
        let current_box = explorer.exploration.read_untracked().current_box;
        let current_box = current_box.and_then(|key| key.find(&drawing));

        // Opening or folding keeps the zoom, unless the drawing has been shrunk to fit.
        let previous = previous.flatten();
        let mut camera = Camera::at_full_size(layout.options.size, drawing.size);
        let old_camera = explorer.camera.get_untracked();
        let is_same_fabric = previous
            .as_ref()
            .is_some_and(|old| old.fabric == layout.fabric);
        let is_same_stage = is_same_fabric && old_camera.frame == camera.frame;
        if is_same_stage && current_box.is_some() && old_camera.viewport.zoom > 1.0 {
            camera.viewport = old_camera.viewport;
        }

        if let Some(index) = current_box {
            camera = camera.leading_with(drawing.boxes[index].area);
        }
        if let Selected::Pair(from, to) = explorer.selected.get_untracked()
            && let [Some(from), Some(to)] = [from.find(&drawing), to.find(&drawing)]
        {
            let both = camera.showing_both(drawing.boxes[from].area, drawing.boxes[to].area);
            camera = both.unwrap_or(camera);
        }
        explorer.camera.set(camera);

        // The box that had the focus may now be another one, or be gone.
        let is_in_drawing =
            |element: Element| element.tag_name() == "BODY" || is_within(&element, ".viewer");
        if previous.is_some()
            && document().active_element().is_some_and(is_in_drawing)
            && let Some(index) = current_box
        {
            browser::focus(box_selector(index));
        }
        Some(layout)
    });
}

/// Draws a thin bar that shows which part of a wide drawing is in view.
fn extent_bar(explorer: Explorer) -> AnyView {
    let shares = Memo::new(move |_| explorer.camera.get().visible_shares());
    let transform = move || {
        let [start, end] = shares.get().unwrap_or_default();
        format!(
            "translateX({:.2}%) scaleX({:.4})",
            start * 100.0,
            end - start
        )
    };

    view! {
        <div class="extent" hidden=move || shares.read().is_none()>
            <i style:transform=transform></i>
        </div>
    }
    .into_any()
}
