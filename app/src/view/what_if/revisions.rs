//! Earlier states of the design, to compare it with.

use std::sync::Arc;

use closplan_core::Refusal;
use closplan_core::document::Project;
use closplan_editor::what_if::revisions::{compare_with, differs};
use leptos::prelude::*;

use crate::browser::local_time;
use crate::state::State;
use crate::view::button;

/// `aside` has the names of the options that are left out of the comparison.
pub fn revisions(state: State, aside: RwSignal<Vec<String>>) -> AnyView {
    let compare = move |earlier: Result<Arc<Project>, Refusal>| {
        let project = state.project.get();
        match earlier.and_then(|earlier| state.try_edit(&compare_with(&project, &earlier)?)) {
            Ok(()) => {
                let project = state.project.get();
                let others = (1..project.options.len()).filter(|index| *index != project.shown);
                aside.set(others.map(|index| project.option_name(index)).collect());
            }
            Err(refusal) => state.toast.set(Some(refusal.0)),
        }
    };
    let buttons = move || {
        let (history, project) = (state.history.read(), state.project.get());
        let is_other = |earlier: &&Arc<Project>| differs(&project, earlier);
        let recent = [
            ("Before the last change", history.past().find(is_other)),
            ("As it was opened", Some(history.opened()).filter(is_other)),
        ];
        let recent = recent.into_iter().filter_map(|(name, earlier)| {
            let earlier = Arc::clone(earlier?);
            Some(button(name, move || compare(Ok(Arc::clone(&earlier)))))
        });
        let saved = state.saving.versions().into_iter().map(|version| {
            let (time, detail) = (local_time(version.saved_at), version.detail.clone());
            let choose = move |_| compare(version.open().map(Arc::new));
            view! { <button type="button" class="entry" on:click=choose>{time}<small>{detail}</small></button> }.into_any()
        });
        let all: Vec<AnyView> = recent.chain(saved).collect();
        match all.is_empty() {
            true => view! { <p class="hint">"Once you change the design, its earlier states are listed here."</p> }.into_any(),
            false => all.into_any(),
        }
    };
    view! { <h3>"Compare with earlier"</h3><div class="buttons" role="group" aria-label="Earlier states">{buttons}</div> }.into_any()
}
