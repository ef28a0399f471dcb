//! The canvas: regions, wires and cards on one sheet, which pans and zooms.

use closplan_core::presentation::canvas::{CardDetail, Point, Viewport, Wire};
use closplan_editor::GestureTarget;
use leptos::html::Div;
use leptos::prelude::*;

use super::canvas_items::{
    bottleneck_badge, crowd_of_lines, dragged_wire, fabric_region, marquee, wire_label, wire_line,
};
use super::card::{Faces, card};
use super::offer_menu::offer_menu;
use super::widgets::{button, edit_button, keyed, translate};
use crate::browser;
use crate::state::{AppState, Dialog, ViewportMode, max_fitted_zoom};

/// The distance between the background's dots, as the style sheet has it.
const DOT_PITCH_PIXELS: f64 = 20.0;

/// A design with more cards than this gets them over several frames, so that none is a long one.
const CARDS_PER_FRAME: usize = 150;

/// Draws the canvas, with its tools and its wiring menu.
pub fn canvas(state: AppState) -> AnyView {
    let canvas_ref = NodeRef::<Div>::new();
    Effect::new(move || {
        if let Some(element) = canvas_ref.get() {
            browser::watch_size(&element, move || state.measure_canvas());
        }
    });
    keep_design_in_view(state);

    // The dots repeat, so moving them by less than one pitch looks like any pan.
    let dots_transform = move || {
        let Point { x, y } = state.viewport.get().offset;
        translate(Point::new(x % DOT_PITCH_PIXELS, y % DOT_PITCH_PIXELS))
    };
    let is_empty = Memo::new(move |_| state.scene.read().cards.is_empty());

    view! {
        <div
            class="canvas"
            role="group"
            aria-label="Canvas"
            tabindex="0"
            node_ref=canvas_ref
            on:pointerdown=move |event| state.press(&event, GestureTarget::Background)
            on:wheel=move |event| state.wheel(&event)
        >
            <div class="dots" style:transform=dots_transform></div>
            {sheet(state)}
            <Show when=move || is_empty.get()>{empty_canvas_hint(state)}</Show>
            {tools(state)}
            {offer_menu(state)}
        </div>
    }
    .into_any()
}

/// Draws the scene from back to front, under the viewport's pan and zoom.
fn sheet(state: AppState) -> AnyView {
    let transform = move || {
        let Viewport { offset, zoom } = state.viewport.get();
        format!("translate({}px, {}px) scale({zoom})", offset.x, offset.y)
    };

    let least_text = move || format!("{}px", state.lettering.get().font_size);
    let detail = move || match state.lettering.get().detail {
        CardDetail::Full => "full",
        CardDetail::Brief => "brief",
        CardDetail::Name => "name",
        CardDetail::Shape => "shape",
    };

    let limit = growing_card_limit(state);
    let faces = Memo::new(move |_| Faces::wanted(state));

    let regions = keyed(
        move || {
            state
                .scene
                .read()
                .regions
                .iter()
                .take(limit.get())
                .cloned()
                .collect()
        },
        |region| region.id,
        move |region| fabric_region(state, region),
    );
    let wires = move || -> Vec<Wire> {
        let scene = state.scene.read();
        let detailed = scene.wires.iter().filter(|wire| !wire.is_in_crowd);
        detailed.cloned().collect()
    };
    let lines = keyed(wires, |wire| wire.id, move |wire| wire_line(state, wire));
    let labels = keyed(wires, |wire| wire.id, move |wire| wire_label(state, wire));
    let cards = keyed(
        move || {
            state
                .scene
                .read()
                .cards
                .iter()
                .take(limit.get())
                .cloned()
                .collect()
        },
        |card| card.id,
        move |scene_card| card(state, scene_card, faces),
    );
    let badges = keyed(
        move || state.scene.read().badges.clone(),
        |badge| badge.job,
        move |badge| bottleneck_badge(state, badge),
    );

    view! {
        <div class="sheet" data-detail=detail style:transform=transform style=("--least-text", least_text)>
            {regions}
            <svg class="lines" aria-hidden="true">{move || crowd_of_lines(state)}{lines}{dragged_wire(state)}</svg>
            {cards}
            {labels}
            {move || marquee(state)}
            {badges}
        </div>
    }
    .into_any()
}

/// The most cards, and regions, to draw for now. It grows with each frame until all are drawn.
fn growing_card_limit(state: AppState) -> RwSignal<usize> {
    let limit = RwSignal::new(CARDS_PER_FRAME);
    let card_count = Memo::new(move |_| state.scene.read().cards.len());

    Effect::new(move || {
        // The limit stays a frame's worth ahead, so that an edit's new cards are drawn at once.
        let wanted = limit.get().min(card_count.get()) + CARDS_PER_FRAME;
        if wanted != limit.get() {
            request_animation_frame(move || limit.set(wanted));
        }
    });
    limit
}

/// Fits the viewport to the design whenever the [`ViewportMode`] calls for it.
fn keep_design_in_view(state: AppState) {
    let scene_bounds = Memo::new(move |_| state.scene.read().outline());

    // Each run returns the frame's size, so that the next can tell whether it was resized.
    Effect::new(move |previous_frame_size: Option<Point>| {
        let frame_size = state.canvas_frame.get().size;
        let mode = state.viewport_mode.get();
        let bounds = scene_bounds.get();

        let must_fit = match mode {
            ViewportMode::Fit => true,
            ViewportMode::Follow => {
                let viewport = state.viewport.get_untracked();
                let is_dragging = state.gesture.read_untracked().is_some();
                let was_resized = previous_frame_size != Some(frame_size);
                let is_cut_off =
                    bounds.is_some_and(|bounds| !viewport.is_fully_visible(bounds, frame_size));
                !is_dragging && (was_resized || is_cut_off)
            }
            ViewportMode::Free => false,
        };

        // The frame has no width until the canvas has been measured.
        if must_fit && frame_size.x > 0.0 {
            let max_zoom = max_fitted_zoom(state.is_presenting.get_untracked());
            let fitted = state.scene.read_untracked().fitted_to(frame_size, max_zoom);
            state.viewport.set(fitted.unwrap_or_default());

            if mode == ViewportMode::Fit {
                state.viewport_mode.set(ViewportMode::Follow);
            }
        }
        frame_size
    });
}

/// Draws the invitation that shows while the design has no groups. It stops `pointerdown`, so that
/// pressing its button begins no gesture.
fn empty_canvas_hint(state: AppState) -> AnyView {
    view! {
        <div class="empty" on:pointerdown=|event| event.stop_propagation()>
            <h2>"Drag servers here, then switches"</h2>
            <p>"Closplan suggests the wiring and works out the switch counts."</p>
            {edit_button("Or start from three questions", move || state.open_dialog(Dialog::New))}
        </div>
    }
    .into_any()
}

/// Draws the buttons that zoom, fit, tidy and widen the canvas, and the one for help. They stop
/// `pointerdown`, so that pressing one begins no gesture.
fn tools(state: AppState) -> AnyView {
    let toggle_wide = move |_| {
        state.is_wide.set(!state.is_wide.get());
        state.viewport_mode.set(ViewportMode::Follow);
    };

    view! {
        <div
            class="tools"
            role="group"
            aria-label="Canvas tools"
            on:pointerdown=|event| event.stop_propagation()
        >
            <button
                type="button"
                aria-label="Zoom in"
                data-repeats
                on:click=move |_| state.zoom_in()
            >
                "+"
            </button>
            <button
                type="button"
                aria-label="Zoom out"
                data-repeats
                on:click=move |_| state.zoom_out()
            >
                "−"
            </button>
            {button("Fit", move || state.viewport_mode.set(ViewportMode::Fit))}
            {edit_button("Tidy", move || state.tidy())}
            <button
                type="button"
                title="Hide the side panels"
                hidden=move || state.is_presenting.get()
                aria-pressed=move || state.is_wide.get().to_string()
                on:click=toggle_wide
            >
                "Wide"
            </button>
            <button
                type="button"
                aria-label="Help and keys"
                on:click=move |_| state.open_dialog(Dialog::Help)
            >
                "?"
            </button>
        </div>
    }
    .into_any()
}
