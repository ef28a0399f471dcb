//! Changes to the open project: edits, undo and redo, and replacing it with another.

use std::sync::Arc;

use closplan_core::base::InputError;
use closplan_core::design::{Edit, Project};
use closplan_core::pipeline::cable_schedule::CableFilter;
use closplan_editor::history::UndoHistory;
use closplan_editor::library;
use closplan_editor::prices::edited_parts::{follow_edit, has_edited_parts};
use closplan_editor::prices::private_prices;
use closplan_editor::selection::Selection;
use closplan_editor::what_if::revisions::{keep_as_option, prices_with_copies};
use leptos::prelude::*;

use crate::browser;
use crate::state::{AppState, Tab, ViewportMode};
use crate::store::BrowserStore;

impl AppState {
    /// Makes an edit as one undo step, and saves the result. The error is worded for the screen.
    pub fn try_edit(self, edit: &Edit) -> Result<(), InputError> {
        self.try_field_edit(edit).map_err(InputError::for_screen)
    }

    /// Does the same as [`Self::try_edit`], but leaves it to the caller to word the error for its
    /// field, with [`InputError::for_field`].
    pub fn try_field_edit(self, edit: &Edit) -> Result<(), InputError> {
        if self.is_presenting.get_untracked() {
            return self.try_while_presenting(edit);
        }
        let before = self.project.get_untracked();

        // Prices that the user enters go to the browser's price list, and not into the project.
        if let Edit::SetPrices(Some(edited_prices)) = edit {
            edited_prices.validate()?;
            let stored_prices = self.stored_prices.get_untracked();
            let prices = private_prices::after_price_edit(&before, &stored_prices, edited_prices);
            return self.edit_private_prices(&prices);
        }

        let after = self.history.read_untracked().edited(edit)?;

        // Prices are filed by what a custom part is, so they must follow an edit to it.
        if has_edited_parts(&before, &after) {
            self.edit_custom_parts(&before, &after);
        } else {
            self.change_history(|history| history.replace(after));
        }
        Ok(())
    }

    /// Makes an edit, or shows a toast that says why it is invalid. Returns whether it was made.
    pub fn edit(self, edit: &Edit) -> bool {
        if let Err(error) = self.try_edit(edit) {
            self.show_toast(error.message);
            return false;
        }
        true
    }

    /// Takes back the last change to the project or to the private prices.
    pub fn undo(self) {
        if self.refuses_edits() {
            return;
        }

        if let Some(change) = self.change_history(UndoHistory::undo) {
            self.replay_price_change(&change, "Undid a change to your prices.");
        }
    }

    /// Makes the last undone change again.
    pub fn redo(self) {
        if self.refuses_edits() {
            return;
        }

        if let Some(change) = self.change_history(UndoHistory::redo) {
            self.replay_price_change(&change, "Redid a change to your prices.");
        }
    }

    /// Adds an earlier state of the project as an option. The copies of its models keep the prices
    /// that they were compared at.
    pub fn keep_earlier(self, earlier: &Project) -> Result<(), InputError> {
        let before = self.project.get_untracked();
        let serial = browser::serial();
        self.try_edit(&keep_as_option(&before, earlier, serial)?)?;

        let after = self.project.get_untracked();
        let stored_prices = self.stored_prices.get_untracked();
        let with_copies = prices_with_copies(&after, &before, earlier, &stored_prices, serial);
        let prices = private_prices::after_price_edit(&after, &stored_prices, &with_copies);
        self.store_prices_if_changed(&prices);
        Ok(())
    }

    /// Replaces the open project and resets the view. What was open stays saved under its own key.
    pub fn replace_project(self, project: Project) {
        let inputs_before = self.results.wiring_inputs.get_untracked();
        self.results.clear();
        self.earlier.set(None);
        self.history.set(UndoHistory::new(project));

        self.select(Selection::Nothing);
        self.cable_filter.set(CableFilter::default());
        self.offer_menu.set(None);
        self.dialog.set(None);
        self.banner.set(None);
        self.tab.set(Tab::Design);
        self.viewport_mode.set(ViewportMode::Fit);

        // Results follow a change by themselves. A project that equals the last one is no change.
        if self.results.wiring_inputs.get_untracked() == inputs_before {
            untrack(|| self.results.recompute());
        }
    }

    /// Makes an edit that changes custom parts, which keep their prices. The parts as they were
    /// keep theirs too, so the prices have nothing to undo.
    fn edit_custom_parts(self, before: &Project, after: &Project) {
        let stored_prices = self.stored_prices.get_untracked();
        let other_designs = self.other_designs();
        let serial = browser::serial();
        let followed = follow_edit(&stored_prices, before, after, &other_designs, serial);

        self.store_prices_if_changed(&followed.private);
        self.change_history(|history| history.replace(followed.project));

        // A model that has taken a new id stays open for editing.
        if let Selection::Model(id) = self.requested_selection.get_untracked()
            && let Some(new_id) = followed.new_ids.get(&id)
        {
            self.select(Selection::Model(new_id.clone()));
        }
    }

    /// Every readable design in the library but the open one. Deleted designs count, since they can
    /// be restored.
    fn other_designs(self) -> Vec<Project> {
        let mut designs = Vec::new();
        for saved in library::list(&BrowserStore::new()) {
            if !self.saving.is_open(&saved.key)
                && let Ok((project, _)) = saved.open()
            {
                designs.push(project);
            }
        }
        designs
    }

    /// Runs a change on the undo history, and saves the project if that changed it.
    fn change_history<T>(self, change: impl FnOnce(&mut UndoHistory) -> T) -> T {
        let before = self.project.get_untracked();
        let result = change(&mut self.history.write());
        let after = self.project.get_untracked();

        if !Arc::ptr_eq(&before, &after) {
            // The wiring offers were made for the design as it was.
            self.offer_menu.set(None);
            self.toast.set(None);
            self.discard_trials();
            self.save();
        }

        // Another option's cards may lie elsewhere.
        if before.shown != after.shown {
            self.viewport_mode.set(ViewportMode::Fit);
        }
        result
    }
}
