//! Hides the rows of a table that say the same in every column, until the user asks for them.

use closplan_core::base::text::format_count;
use leptos::prelude::*;

use super::controls::toggle_button;

/// The user's choice for one table. It outlasts the answers that the table is drawn from.
#[derive(Clone, Copy)]
pub struct SameRows {
    are_shown: RwSignal<bool>,
}

impl SameRows {
    /// Starts with such rows hidden.
    pub fn new() -> Self {
        let are_shown = RwSignal::new(false);
        Self { are_shown }
    }

    /// Draws a row. `key` is that of its metric, if it has one.
    pub fn row(self, key: Option<String>, is_same: bool, cells: Vec<AnyView>) -> AnyView {
        let is_hidden = move || is_same && !self.are_shown.get();
        view! { <tr data-reading=key hidden=is_hidden>{cells}</tr> }.into_any()
    }

    /// Draws the button that shows and hides the `count` rows that are the same, if there are any.
    pub fn button(self, count: usize) -> Option<AnyView> {
        if count == 0 {
            return None;
        }

        let rows = format_count(count as u32, "unchanged row", "unchanged rows");
        Some(toggle_button(
            format!("Show {rows}"),
            move || self.are_shown.get(),
            move || self.are_shown.update(|are_shown| *are_shown = !*are_shown),
        ))
    }
}
