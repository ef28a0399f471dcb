//! Changes to the user's private prices, which belong to the browser and are no part of a project.

use closplan_core::base::InputError;
use closplan_core::design::Prices;
use closplan_editor::history::PriceChange;
use closplan_editor::prices::private_prices;
use closplan_editor::prices::restored_prices::restore_prices;
use leptos::prelude::*;

use crate::state::AppState;
use crate::store::BrowserStore;

impl AppState {
    /// Adds a backup's prices to this browser's, as an undo step. Returns what to tell the user.
    pub fn restore_prices(self, backup: &Prices) -> Result<String, InputError> {
        let restored = restore_prices(&self.stored_prices.get_untracked(), backup);
        self.edit_private_prices(&restored.prices)?;
        Ok(restored.message)
    }

    /// Replaces the private prices, as an undo step.
    pub fn edit_private_prices(self, prices: &Prices) -> Result<(), InputError> {
        prices.validate()?;

        let change = PriceChange {
            from: self.stored_prices.get_untracked(),
            to: prices.clone(),
        };
        self.history.write().record_prices(&change);
        self.store_prices(prices);
        Ok(())
    }

    /// Applies the price change of an undo or a redo. Most views show no prices, so `message` tells
    /// the user what the step was.
    pub fn replay_price_change(self, change: &PriceChange, message: &str) {
        match change.apply_to(&self.stored_prices.get_untracked()) {
            Ok(prices) => {
                self.store_prices(&prices);
                self.show_toast(message);
            }
            Err(error) => self.show_toast(error.message),
        }
    }

    /// Replaces the private prices if they differ, without an undo step.
    pub fn store_prices_if_changed(self, prices: &Prices) {
        if *prices != self.stored_prices.get_untracked() {
            self.store_prices(prices);
        }
    }

    /// Writes the private prices to the browser's storage, and records whether that succeeded.
    pub fn save_private_prices(self) {
        let store = BrowserStore::new();
        let is_saved = private_prices::save(&store, &self.stored_prices.read_untracked());
        self.saving.has_unsaved_prices.set(!is_saved);
    }

    /// Replaces the private prices on the page and in storage, without an undo step.
    fn store_prices(self, prices: &Prices) {
        self.stored_prices.set(prices.clone());
        self.save_private_prices();
    }
}
