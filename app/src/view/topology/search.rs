//! Finds a device by its name, in any fabric.

use closplan_core::presentation::inspection::FoundDevice;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::explorer::Explorer;
use crate::browser;
use crate::view::widgets::button;

const NO_MATCH_HINT: &str = "No device has that name. Try part of a host name, such as “leaf 003”, \
                             or a label of this drawing, such as “S1”.";

/// The text that is searched for, and its matches.
#[derive(Clone, Copy)]
struct Search {
    explorer: Explorer,
    text: RwSignal<String>,
    /// The matches of the last text that the worker has answered.
    matches: Memo<Vec<FoundDevice>>,
    /// Whether Enter has been pressed, and the matches of the text are still awaited.
    wants_first: RwSignal<bool>,
}

/// Draws the search field, with the matching devices below it.
pub fn search(explorer: Explorer) -> AnyView {
    let found = explorer.state.results.topology.found;
    let search = Search {
        explorer,
        text: RwSignal::default(),
        matches: Memo::new(move |_| found.read().devices.clone()),
        wants_first: RwSignal::new(false),
    };
    search.keep_asking();

    let is_blank = move || search.text.read().trim().is_empty();
    let has_no_match = move || search.is_answered() && search.matches.read().is_empty();
    let match_buttons = move || {
        let matches = search.matches.get().into_iter();
        let buttons = matches.map(|found| button(found.name.clone(), move || search.go_to(&found)));
        buttons.collect::<Vec<AnyView>>()
    };

    view! {
        <div class="finder" role="search" on:keydown=move |event| search.handle_key(&event)>
            <input
                type="search"
                aria-label="Find a device"
                placeholder="Find a device"
                autocomplete="off"
                spellcheck="false"
                prop:value=search.text
                on:input=move |event| search.set_text(event_target_value(&event))
            />
            <div class="matches" role="group" aria-label="Matching devices" hidden=is_blank>
                {match_buttons}
                <p class="hint" role="status">{move || has_no_match().then_some(NO_MATCH_HINT)}</p>
            </div>
        </div>
    }
    .into_any()
}

impl Search {
    /// Asks for the matches of each text, and goes to the first once Enter has been pressed.
    fn keep_asking(self) {
        let results = self.explorer.state.results;
        let is_summary_fresh = Memo::new(move |_| results.is_fresh(WorkerJob::Summary));

        Effect::new(move || {
            let text = self.text.get();
            if !text.trim().is_empty()
                && is_summary_fresh.get()
                && let Some(fabric) = self.explorer.fabric.get()
            {
                results.ask(WorkerJob::FindDevices(text, fabric));
            }
        });

        Effect::new(move || {
            if self.wants_first.get()
                && self.is_answered()
                && let Some(first) = self.matches.get().first()
            {
                untrack(|| self.go_to(first));
            }
        });
    }

    fn set_text(self, text: String) {
        self.text.set(text);
        self.wants_first.set(false);
    }

    /// Whether the matches are those of the text as it is now.
    fn is_answered(self) -> bool {
        self.explorer.state.results.topology.found.read().text == *self.text.read()
    }

    /// Shows a device, and ends the search.
    fn go_to(self, found: &FoundDevice) {
        let project = self.explorer.state.project.get();
        self.explorer
            .explore(&|exploration, _| exploration.go_to(project.design(), found));

        self.set_text(String::new());

        // The drawing passes the focus on to the device's box, once it has one.
        browser::focus_now(".topology .viewer");
        browser::focus(".topology .box[tabindex='0']");
    }

    /// Enter takes the first match, the arrows go through the matches, and Esc ends the search.
    fn handle_key(self, event: &KeyboardEvent) {
        let is_in_field = event_target::<web_sys::Element>(event).tag_name() == "INPUT";

        match event.key().as_str() {
            "Enter" if is_in_field => self.wants_first.set(true),
            "ArrowDown" if is_in_field => browser::focus_now(".finder button"),
            "ArrowDown" => browser::focus_now(".finder button:focus + button"),
            "ArrowUp" => browser::focus_now(".finder button:has(+ button:focus)"),
            "Escape" => {
                self.set_text(String::new());
                browser::focus_now(".topology .box[tabindex='0']");
            }
            _ => return,
        }
        event.prevent_default();
    }
}
