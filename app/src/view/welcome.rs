//! The line that greets a first visit, and the card that leads through the tour.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::widgets::button;
use crate::state::{AppState, Dialog, Tab, Welcome};
use crate::welcome::TOUR;

/// Draws the line that says what Closplan is and where to start, above the Design view.
pub fn greeting(state: AppState) -> AnyView {
    let line = move || {
        if state.welcome.get() != Welcome::Greeting || state.tab.get() != Tab::Design {
            return None;
        }

        let line = view! {
            <section class="greeting edits" aria-label="Welcome">
                <p>
                    <b>"Closplan plans the network of an AI cluster: "</b>
                    "its switches, cables, speed and cost. This is an example."
                </p>
                <button type="button" class="primary" on:click=move |_| state.open_dialog(Dialog::New)>
                    "Plan your own cluster"
                </button>
                {button("Take the tour", move || state.start_tour())}
                <button type="button" class="quiet" on:click=move |_| state.dismiss_greeting()>
                    "No, thanks"
                </button>
            </section>
        };
        Some(line.into_any())
    };
    line.into_any()
}

/// Draws the tour's card while the tour is on. The page stays usable behind it.
pub fn tour(state: AppState) -> AnyView {
    let is_on = Memo::new(move |_| matches!(state.welcome.get(), Welcome::Tour(_)));
    let card = move || is_on.get().then(|| tour_card(state));
    card.into_any()
}

/// Draws the current stop, with the buttons that leave it. The elements stay from stop to stop, so
/// that they keep the focus.
fn tour_card(state: AppState) -> AnyView {
    let index = move || match state.welcome.get() {
        Welcome::Tour(index) => index,
        Welcome::Greeting | Welcome::Hidden => 0,
    };
    let is_last = move || index() + 1 == TOUR.len();

    let go_back = move || state.go_to_tour_stop(index().saturating_sub(1));
    let go_on = move |_| {
        if is_last() {
            state.end_tour();
        } else {
            state.go_to_tour_stop(index() + 1);
        }
    };
    let handle_key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "Escape" => state.end_tour(),
            "ArrowLeft" => go_back(),
            "ArrowRight" => state.go_to_tour_stop(index() + 1),
            _ => return,
        }
        event.prevent_default();
    };

    view! {
        <section
            class="tour edits"
            aria-label="Tour"
            data-subject=move || TOUR[index()].subject
            on:keydown=handle_key
        >
            <div aria-live="polite">
                <small>{move || format!("{} of {}", index() + 1, TOUR.len())}</small>
                <h2>{move || TOUR[index()].title}</h2>
                <p>{move || TOUR[index()].text}</p>
            </div>
            <div class="buttons">
                <button type="button" class="quiet" hidden=is_last on:click=move |_| state.end_tour()>
                    "Skip the tour"
                </button>
                <button type="button" data-repeats hidden=move || index() == 0 on:click=move |_| go_back()>
                    "Back"
                </button>
                <button type="button" class="primary" data-repeats on:click=go_on>
                    {move || if is_last() { "Done" } else { "Next" }}
                </button>
            </div>
        </section>
    }
    .into_any()
}
