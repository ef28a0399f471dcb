//! The tick boxes that let private prices and other options into one link or one export.

use closplan_core::design::{Prices, Project};
use closplan_editor::prices::disclosure::Disclosure;
use leptos::prelude::*;

use crate::state::AppState;

/// Draws the tick box that includes the user's prices, if there are any.
pub fn price_choice(state: AppState, disclosure: RwSignal<Disclosure>) -> Option<AnyView> {
    let project = state.priced_project.get_untracked();
    if state.is_presenting.get_untracked() || *project.prices.as_ref()? == Prices::default() {
        return None;
    }

    let choose = move |event| disclosure.write().includes_prices = event_target_checked(&event);

    let choice = view! {
        <label class="choice">
            <input type="checkbox" on:change=choose />
            <span>
                "Include my prices and discounts"
                <small>"This time only. Otherwise the indicative prices are used."</small>
            </span>
        </label>
    };
    Some(choice.into_any())
}

/// Draws a tick box for each option, if there are several. `legend` says what they go into.
pub fn option_choices(
    state: AppState,
    disclosure: RwSignal<Disclosure>,
    legend: &'static str,
) -> Option<AnyView> {
    let project = state.project.get_untracked();
    if project.options.len() == 1 {
        return None;
    }

    let choices =
        (0..project.options.len()).map(|index| option_choice(&project, index, disclosure));

    let fieldset = view! {
        <fieldset class="option-choices">
            <legend>{legend}</legend>
            {choices.collect_view()}
        </fieldset>
    };
    Some(fieldset.into_any())
}

/// Draws one option's tick box. The shown option is always included.
fn option_choice(project: &Project, index: usize, disclosure: RwSignal<Disclosure>) -> AnyView {
    let is_shown = index == project.shown;
    let choose = move |event| {
        let included = &mut disclosure.write().other_options;
        if event_target_checked(&event) {
            included.insert(index);
        } else {
            included.remove(&index);
        }
    };

    view! {
        <label class="choice">
            <input type="checkbox" checked=is_shown disabled=is_shown on:change=choose />
            <span>{project.option_name(index)}</span>
        </label>
    }
    .into_any()
}
