//! The settings that choose which design options are compared, and that fork a new one.

use closplan_core::design::{Edit, Project};
use closplan_core::what_if::MAX_COMPARED;
use closplan_core::wizard::{DesignAlternative, design_alternatives};
use closplan_editor::forms::FormTopic;
use closplan_editor::what_if::compared_option_indices;
use closplan_editor::what_if::revisions::priced_comparison;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::form::cell;
use crate::view::widgets::{button, keyed};

/// What is being compared: some of the project's options, or the shown one and an earlier state.
#[derive(Clone, Copy)]
pub struct ComparisonScope {
    /// The names of the options that the user has left out.
    excluded_names: RwSignal<Vec<String>>,
    /// The indices of the options that are compared.
    pub option_indices: Memo<Vec<usize>>,
    /// The earlier state and the shown option as one priced project, while the two are compared.
    pub with_earlier_state: Memo<Option<Project>>,
}

impl ComparisonScope {
    /// Starts with no option left out.
    pub fn new(state: AppState) -> Self {
        let excluded_names = RwSignal::new(Vec::<String>::new());
        let option_indices = Memo::new(move |_| {
            compared_option_indices(&state.project.read(), &excluded_names.read())
        });
        let with_earlier_state = Memo::new(move |_| {
            let earlier = state.earlier.get()?;
            priced_comparison(&state.project.read(), &earlier, &state.shown_prices.read())
        });

        Self {
            excluded_names,
            option_indices,
            with_earlier_state,
        }
    }

    /// Takes an option out of the comparison if it is in it, and otherwise puts it in.
    fn toggle(self, project: &Project, index: usize) {
        let mut compared = self.option_indices.get();
        if compared.contains(&index) {
            compared.retain(|other| *other != index);
        } else {
            compared.push(index);
        }

        let excluded_names = (0..project.options.len())
            .filter(|other| !compared.contains(other))
            .map(|other| project.option_name(other))
            .collect();
        self.excluded_names.set(excluded_names);
    }
}

/// Lists the project's options, each with a tick box, its name and a button that deletes it.
pub fn option_list(state: AppState, scope: ComparisonScope) -> AnyView {
    let rows = keyed(
        move || (0..state.project.read().options.len()).collect(),
        |index: &usize| *index,
        move |index| option_row(state, scope, index.get_untracked()),
    );

    view! { <ul class="options">{rows}</ul> }.into_any()
}

/// Draws a button for each alternative to the shown option, which adds it as a new option.
pub fn fork_buttons(state: AppState, scope: ComparisonScope) -> AnyView {
    let title = move || {
        let project = state.project.read();
        format!("New option from {}", project.option_name(project.shown))
    };

    let alternatives = Memo::new(move |_| design_alternatives(&state.results.wiring_inputs.read()));
    let buttons = move || {
        let mut buttons = Vec::new();
        for alternative in alternatives.get() {
            let title = alternative.title();
            buttons.push(button(title, move || add_fork(state, scope, &alternative)));
        }
        buttons
    };

    view! {
        <h3>{title}</h3>
        <div class="buttons" role="group" aria-label="New options">{buttons}</div>
    }
    .into_any()
}

/// Draws an option's tick box, the field for its name, and the button that deletes it.
fn option_row(state: AppState, scope: ComparisonScope, index: usize) -> AnyView {
    let name = move || state.project.read().option_name(index);
    let is_compared = move || scope.option_indices.read().contains(&index);
    let is_only_option = move || state.project.read().options.len() == 1;

    // A comparison has at least one option, and at most `MAX_COMPARED`.
    let is_locked = move || {
        let limit = if is_compared() { 1 } else { MAX_COMPARED };
        scope.option_indices.read().len() == limit
    };

    let toggle = move |_| scope.toggle(&state.project.get(), index);
    let delete = move |_| {
        state.edit(&Edit::RemoveOption(index));
    };
    let row_name = Signal::stored(format!("option {}", index + 1));

    view! {
        <li>
            <input
                type="checkbox"
                aria-label=move || format!("Compare {}", name())
                prop:checked=is_compared
                disabled=is_locked
                on:change=toggle
            />
            {cell(state, FormTopic::DesignOption(index), "Name", row_name)}
            <button
                type="button"
                class="quiet"
                aria-label=move || format!("Delete {}", name())
                hidden=is_only_option
                on:click=delete
            >
                "Delete"
            </button>
        </li>
    }
    .into_any()
}

/// Adds an alternative as an option, and tells the user if the comparison has no room for it.
fn add_fork(state: AppState, scope: ComparisonScope, alternative: &DesignAlternative) {
    let project = state.project.get();
    let was_full = scope.option_indices.read_untracked().len() == MAX_COMPARED;

    let result = alternative
        .build_design(&project)
        .and_then(|design| state.try_edit(&Edit::add_option(&project, design)));

    if let Err(error) = result {
        state.toast.set(Some(error.message));
    } else if was_full {
        let message = "Added. Four are compared at a time, so untick one to make room for it.";
        state.toast.set(Some(message.to_owned()));
    }
}
