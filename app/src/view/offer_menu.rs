//! The menu of ways to wire a card.

use closplan_core::design::GroupId;
use closplan_core::presentation::canvas::CARD_SIZE;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::browser;
use crate::state::{AppState, OfferMenu};

/// The menu's width, in pixels.
const WIDTH: f64 = 320.0;
/// The gap between the menu and its card, in pixels.
const CARD_GAP: f64 = 12.0;
/// The least gap between the menu and the canvas's edge, in pixels.
const EDGE_MARGIN: f64 = 8.0;

/// The menu shows no more offers than this until the user asks for the others.
const MAX_SHORTLIST_LENGTH: usize = 4;

/// Matches the visible buttons after the focused one.
const NEXT_BUTTON: &str = ".offers :focus ~ button:not([hidden])";
/// Matches the visible button before the focused one, also across hidden offers.
const PREVIOUS_BUTTON: &str = ".offers button:not([hidden]):has(+ :focus), \
                               .offers button:not([hidden]):has(+ [hidden]):has(~ :focus)";

/// Draws the wiring menu whenever there is one to show.
pub fn offer_menu(state: AppState) -> AnyView {
    let draw_menu = move || state.offer_menu.get().map(|menu| open_menu(state, menu));
    draw_menu.into_any()
}

/// Draws a menu and focuses its first offer. At first it shows only the recommended offers.
fn open_menu(state: AppState, menu: OfferMenu) -> AnyView {
    let OfferMenu { group, offers } = menu;
    let recommended_count = offers.iter().filter(|offer| offer.is_recommended).count();
    let shortlist_length = recommended_count.clamp(1, MAX_SHORTLIST_LENGTH);
    let has_more = offers.len() > shortlist_length;
    let shows_all = RwSignal::new(false);

    let offer_buttons = offers.into_iter().enumerate().map(move |(index, offer)| {
        let is_hidden = move || index >= shortlist_length && !shows_all.get();
        let accept = move |_| {
            state.edit_and_follow_up(&offer.edit);
            close(state, group);
        };
        view! {
            <button type="button" class:first=index == 0 hidden=is_hidden on:click=accept>
                {offer.label}
            </button>
        }
    });

    let show_all = move |_| {
        shows_all.set(true);

        // The pressed button hides itself, so the focus moves on. CSS counts from 1.
        let first_revealed = shortlist_length + 1;
        browser::focus(format!(".offers button:nth-of-type({first_revealed})"));
    };

    browser::focus(".offers button");
    view! {
        <div
            class="offers"
            role="group"
            aria-label="Wiring"
            prop:style=move || position_style(state, group)
            on:pointerdown=|event| event.stop_propagation()
            on:wheel=|event| event.stop_propagation()
            on:keydown=move |event| handle_key(state, group, &event)
        >
            <h2>"Wiring options"</h2>
            {offer_buttons.collect_view()}
            <button
                type="button"
                class="aside"
                hidden=move || !has_more || shows_all.get()
                on:click=show_all
            >
                "More options…"
            </button>
            <button type="button" class="aside" on:click=move |_| close(state, group)>
                "Leave unwired"
            </button>
        </div>
    }
    .into_any()
}

/// Closes the menu, and moves the focus on to the next step for its group.
fn close(state: AppState, group: GroupId) {
    state.offer_menu.set(None);
    state.focus_after_wiring(group);
}

/// Closes the menu on Escape, and moves through its buttons on the arrow keys.
fn handle_key(state: AppState, group: GroupId, event: &KeyboardEvent) {
    match event.key().as_str() {
        "Escape" => close(state, group),
        "ArrowDown" => browser::focus(NEXT_BUTTON),
        "ArrowUp" => browser::focus(PREVIOUS_BUTTON),
        _ => return,
    }
    event.prevent_default();
}

/// The CSS that puts the menu beside a group's card, inside the canvas.
fn position_style(state: AppState, group: GroupId) -> String {
    let viewport = state.viewport.get();
    let frame_size = state.canvas_frame.get().size;
    let card_origin = state.layout.read().card(group).unwrap_or_default().origin;
    let card_top_left = viewport.to_screen(card_origin);
    let card_bottom_right = viewport.to_screen(card_origin + CARD_SIZE);

    // The menu goes to the right of the card where there is room, and otherwise to its left.
    let fits_on_right = card_bottom_right.x + WIDTH + (CARD_GAP + EDGE_MARGIN) < frame_size.x;
    let beside_card = if fits_on_right {
        card_bottom_right.x + CARD_GAP
    } else {
        card_top_left.x - WIDTH - CARD_GAP
    };
    let max_left = frame_size.x - WIDTH - EDGE_MARGIN;
    let left = beside_card.min(max_left).max(EDGE_MARGIN);

    // It is anchored to the nearer edge, so that it grows towards the middle of the canvas.
    let (edge, edge_distance) = if card_top_left.y < frame_size.y / 2.0 {
        ("top", card_top_left.y)
    } else {
        ("bottom", frame_size.y - card_bottom_right.y)
    };
    let edge_distance = edge_distance.max(EDGE_MARGIN);
    let max_height = frame_size.y - edge_distance - EDGE_MARGIN;

    format!(
        "left: {left}px; {edge}: {edge_distance}px; width: {WIDTH}px; max-height: {max_height}px"
    )
}
