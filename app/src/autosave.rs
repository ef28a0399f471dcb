//! Saves every change in the browser, follows other tabs' changes, and guards against losing work.

use closplan_core::base::json;
use closplan_core::design::Project;
use closplan_core::file_format::write_file_without_catalog;
use closplan_editor::library::{self, DESIGN_FILE_SUFFIX, MovedDesign};
use closplan_files::export::file_name;
use gloo::events::EventListener;
use leptos::ev;
use leptos::prelude::*;

use crate::browser::{self, forget_link};
use crate::save_state::SaveStatus;
use crate::state::AppState;
use crate::store::{BrowserStore, StoreEvent};

const CONFLICT_NOTICE: &str =
    "Another tab changed this design, so both versions are kept. Open lists them.";

impl AppState {
    /// Starts to follow the store, which reports finished writes and other tabs' changes.
    pub fn listen_to_store(self) {
        BrowserStore::new().listen(move |event| match event {
            StoreEvent::Moved(moved) => self.follow_move(&moved),
            StoreEvent::Synchronised => {
                self.follow_other_tab();
                self.saving.update_status();
                self.saving.library.notify();
            }
        });
    }

    /// Commits typed text when the tab is hidden or closed, and has the browser ask before it
    /// closes a tab with unsaved work.
    pub fn guard_unsaved_work(self) {
        window_event_listener(ev::beforeunload, move |event| {
            let has_invalid_text = !self.saving.typing.commit();
            let has_unsaved_prices = self.saving.has_unsaved_prices.get_untracked();

            if has_invalid_text || has_unsaved_prices || BrowserStore::new().has_unsaved_work() {
                // This is what makes the browser ask.
                event.prevent_default();
            }
        });

        // Phones close a hidden tab with no further event.
        let listener = EventListener::new(&document(), "visibilitychange", move |_| {
            self.saving.typing.commit();
        });
        listener.forget();
    }

    /// Saves the open design as the user's work, whatever it was opened from.
    pub fn save(self) {
        // The author's checksums say nothing of a design that the user has changed.
        self.saving.author_checksums.set(None);
        self.prepare_rescue();
        self.write_to_library(SaveStatus::Saved);

        forget_link();
        self.saving.persistence.request();
    }

    /// Writes the open design to its slot in the library, or to a new one if it has none.
    /// `resting_status` is what the top bar says once the write has finished.
    pub fn write_to_library(self, resting_status: SaveStatus) {
        let store = BrowserStore::new();
        let slot = self.saving.slot();
        let project = self.saved_project();
        let now = js_sys::Date::now();

        let Some(written) = library::save(&store, slot.as_ref(), &project, now) else {
            self.saving.status.set(SaveStatus::Failed);
            return;
        };

        if written.is_forked {
            self.show_banner(CONFLICT_NOTICE);
        }
        self.saving.set_slot(Some(written.slot), resting_status);
    }

    /// Retries failed writes and refreshes every view of the library. Call it after a change to the
    /// library, which may have made room.
    pub fn refresh_library(self) {
        let store = BrowserStore::new();
        store.retry();
        if self.saving.has_unsaved_prices.get_untracked() {
            self.save_private_prices();
        }

        self.saving.update_status();
        let unreadable = library::unreadable_entries(&store);
        self.saving.unreadable.set(unreadable);
        self.saving.library.notify();
    }

    /// Hands the open design and any unsaved ones to the script that offers them after a crash.
    /// Call it before anything is drawn, because drawing is what may crash.
    pub fn prepare_rescue(self) {
        let mut files = vec![rescue_file(&self.saved_project())];
        for saved in self.saving.unsaved_designs.read_untracked().iter() {
            if let Ok((project, _)) = saved.open() {
                files.push(rescue_file(&project));
            }
        }

        browser::keep_for_rescue(&json::to_text(&files));
    }

    /// Follows the open design to its new key, if a conflict with another tab has moved it.
    fn follow_move(self, moved: &MovedDesign) {
        if let Some(slot) = self.saving.slot()
            && let Some(new_slot) = slot.after_move(&BrowserStore::new(), moved)
        {
            self.saving.set_slot(Some(new_slot), SaveStatus::Saved);
            self.show_banner(CONFLICT_NOTICE);
        }
    }

    /// Shows what another tab has made of the open design. Undo leads back to what this one showed.
    fn follow_other_tab(self) {
        let Some(slot) = self.saving.slot() else {
            return;
        };
        let Some(newer_save) = slot.newer_save(&BrowserStore::new()) else {
            return;
        };
        let Ok((project, new_slot)) = newer_save.open() else {
            return;
        };

        let before = self.saved_project();
        self.history.write().replace(project);
        self.trials
            .write()
            .carry_over(&before, &self.saved_project());
        self.offer_menu.set(None);
        self.show_toast("Updated with a change from another tab.");

        // As after a save here, what is shown is no longer what a link or a file brought.
        self.saving.author_checksums.set(None);
        self.saving.set_slot(Some(new_slot), SaveStatus::Saved);
        forget_link();
        self.prepare_rescue();
    }
}

/// A design file's name and text, as the pair that the crash script expects.
fn rescue_file(project: &Project) -> [String; 2] {
    let name = file_name(project, DESIGN_FILE_SUFFIX);
    [name, write_file_without_catalog(project)]
}
