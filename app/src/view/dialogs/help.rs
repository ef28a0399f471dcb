//! The dialog that explains the canvas, the keyboard shortcuts and the terms.

use closplan_editor::glossary::TERMS;
use leptos::prelude::*;

use crate::keyboard::SHORTCUTS;
use crate::state::AppState;
use crate::view::widgets::{button, figures};

/// Draws the help text.
pub fn content(state: AppState) -> AnyView {
    let shortcuts = SHORTCUTS.map(|(keys, action)| (keys.to_owned(), action.to_owned()));
    let terms = TERMS.map(|(term, _, meaning)| view! { <dt>{term}</dt> <dd>{meaning}</dd> });

    view! {
        <p class="edits">{button("Take the tour", move || state.start_tour())}</p>
        <p>
            "Drag hardware onto the canvas and accept the wiring that is offered, \
             or drag from a card's dot to another card. "
            "Drag the background to pan, and with Shift to select. The wheel or two fingers zoom. \
             Double-click a card to see each device."
        </p>
        <p>
            "On a card's strip of ports, light ones face hosts, dark ones are uplinks, outlined \
             ones are reserved and grey ones are free."
        </p>
        {figures(shortcuts)}
        <h3>"Terms"</h3>
        <dl class="glossary">{terms}</dl>
    }
    .into_any()
}
