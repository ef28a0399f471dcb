//! Keeps a keyboard user's place when the control that has the focus goes away.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement};

use crate::state::AppState;

impl AppState {
    /// Starts to remember where keys are pressed, and to return the focus there when it is lost.
    pub fn keep_focus(self) {
        // This holds the control where a key was last pressed, and then its ancestors.
        let focus_path = StoredValue::new_local(Vec::<Element>::new());

        // Someone who uses a pointer has no place to keep.
        window_event_listener(ev::pointerdown, move |_| focus_path.set_value(Vec::new()));

        let options = EventListenerOptions::run_in_capture_phase();
        let listener = EventListener::new_with_options(&window(), "keydown", options, move |_| {
            // While a dialog is open, the place stays the control that opened it.
            if self.dialog.get_untracked().is_none() {
                focus_path.set_value(focused_element_and_ancestors());
            }
        });
        listener.forget();

        Effect::new(move || {
            // A change to any of these can remove the focused control.
            self.project.track();
            self.tab.track();
            self.is_presenting.track();
            self.question.track();
            self.results.is_settled();

            if self.dialog.read().is_none() {
                request_animation_frame(move || restore_lost_focus(&focus_path.read_value()));
            }
        });
    }
}

fn focused_element_and_ancestors() -> Vec<Element> {
    let focused = document().active_element();
    std::iter::successors(focused, |element| element.parent_element()).collect()
}

/// If nothing has the focus, gives it to the first element of `focus_path` that is still displayed.
fn restore_lost_focus(focus_path: &[Element]) {
    let focused = document().active_element();
    if focused.is_some_and(|element| element.tag_name() != "BODY") {
        return;
    }

    // An element that is hidden or removed has no offset parent.
    let nearest = focus_path
        .iter()
        .filter_map(|element| element.dyn_ref::<HtmlElement>())
        .find(|element| element.offset_parent().is_some());
    let Some(nearest) = nearest else {
        return;
    };

    // A plain container takes the focus only once it has an explicit `tabindex`.
    if nearest.tab_index() < 0 {
        nearest.set_tab_index(-1);
    }

    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    let _ = nearest.focus_with_options(&options);
}
