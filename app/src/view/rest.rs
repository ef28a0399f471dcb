//! The views and dialogs that the first screen does without. Their code is a second file, which loads behind it.

use leptos::prelude::*;
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use super::{button, cables, dialogs, parts, racks, storage, traffic, what_if};
use crate::state::{State, Tab};

#[derive(Clone, Copy)]
struct Views {
    tab: fn(State, Tab) -> AnyView,
    dialog: fn(State) -> AnyView,
}

/// The build moves whatever only this function leads to.
#[wasm_split(rest, fallible)]
fn views() -> Result<Views, SplitLoaderError> {
    Ok(Views { tab, dialog: dialogs::dialog })
}

fn tab(state: State, tab: Tab) -> AnyView {
    match tab {
        Tab::Design => ().into_any(),
        Tab::Storage => storage::storage(state),
        Tab::Traffic => traffic::traffic(state),
        Tab::WhatIf => what_if::what_if(state),
        Tab::Racks => racks::racks(state),
        Tab::Parts => parts::parts(state),
        Tab::Cables => cables::cables(state),
    }
}

#[derive(Clone, Copy)]
enum Loading {
    Waiting,
    Failed,
    Done(Views),
}

#[derive(Clone, Copy)]
pub struct Rest(RwSignal<Loading>);

impl Rest {
    pub fn new() -> Self {
        let rest = Self(RwSignal::new(Loading::Waiting));
        rest.load();
        rest
    }

    fn load(self) {
        self.0.set(Loading::Waiting);
        leptos::task::spawn_local(
            async move { self.0.set(views().await.map_or(Loading::Failed, Loading::Done)) },
        );
    }

    pub fn tab(self, state: State) -> Option<AnyView> {
        let Loading::Done(views) = self.0.get() else { return None };
        Some((views.tab)(state, state.tab.get()))
    }

    /// The open dialog. Until there is code for it or for the chosen tab, the reason.
    pub fn dialog(self, state: State) -> Option<AnyView> {
        let (message, retry) = match self.0.get() {
            Loading::Done(views) => return Some((views.dialog)(state)),
            _ if state.tab.get() == Tab::Design && state.dialog.get().is_none() => return None,
            Loading::Waiting => ("The rest of Closplan is still loading.", None),
            Loading::Failed => (
                "The rest of Closplan could not be loaded. Check the connection. Your design is unharmed.",
                Some(button("Try again", move || self.load())),
            ),
        };
        Some(view! { <p class="banner update" role="status">{message}{retry}</p> }.into_any())
    }
}
