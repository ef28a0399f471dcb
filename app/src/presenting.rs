//! Presenting: the page without its editing panels, and without any private price.
//!
//! `state.rs` swaps the project and the prices that every figure is derived from. This file enters
//! and leaves the mode, and drops the results that are stored and not derived.

use closplan_core::base::InputError;
use closplan_core::design::Edit;
use closplan_editor::library::KeyValueStore;
use closplan_editor::presenting::{REFUSAL, Trials};
use leptos::prelude::*;

use crate::state::{AppState, PRESENTING_IN_THIS_TAB, ViewportMode};
use crate::web_storage::WebStorage;

impl AppState {
    /// Starts or stops presenting.
    pub fn set_presenting(self, is_presenting: bool) {
        // The field is about to go, and its text with it.
        if !self.saving.typing.commit() {
            self.show_toast("Correct the field, or press Esc in it, before you present.");
            return;
        }

        if is_presenting {
            WebStorage::session().write(PRESENTING_IN_THIS_TAB, "true");
        } else {
            WebStorage::session().remove(PRESENTING_IN_THIS_TAB);
        }

        // Having only looked at another option must not change what is presented next time.
        let saved = self.saved_project();
        if self.trials.read_untracked().edit_to_keep(&saved).is_none() {
            self.discard_trials();
        }

        // An earlier state is a draft, and the control that leaves it is about to go.
        self.earlier.set(None);

        // All of this happens before the next frame, so none shows figures at the other prices.
        self.is_presenting.set(is_presenting);
        self.results.forget_priced_results();
        self.toast.set(None);
        self.offer_menu.set(None);
        self.gesture.set(None);

        // The canvas gains or loses the room of the panels.
        self.viewport_mode.set(ViewportMode::Fit);
    }

    /// Shows an edit that only asks a question, without saving it. Any other edit is refused.
    pub fn try_while_presenting(self, edit: &Edit) -> Result<(), InputError> {
        let shown_before = self.project.read_untracked().shown;
        let saved = self.saved_project();
        self.trials.write().add(&saved, edit)?;

        // Another option's cards may lie elsewhere.
        if self.project.read_untracked().shown != shown_before {
            self.viewport_mode.set(ViewportMode::Fit);
        }
        Ok(())
    }

    /// Whether the design is locked because it is being presented. If so, the user is told.
    pub fn refuses_edits(self) -> bool {
        let is_presenting = self.is_presenting.get_untracked();
        if is_presenting {
            self.show_toast(REFUSAL);
        }
        is_presenting
    }

    /// Forgets the failures and options that were tried while presenting.
    pub fn discard_trials(self) {
        self.trials.set(Trials::default());
    }
}
