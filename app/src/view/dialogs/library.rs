//! The designs that are saved in this browser.

use closplan_core::Refusal;
use closplan_core::document::Edit;
use closplan_editor::library::{Saved, Unreadable, Version, export_all, list, versions};
use js_sys::Date;
use leptos::prelude::*;

use super::fault;
use crate::browser::{self, local_time};
use crate::state::State;
use crate::store::BrowserStore;
use crate::view::{button, keyed};

#[derive(Clone, Copy)]
struct Library {
    state: State,
    message: RwSignal<Option<String>>,
    /// The design that was deleted last, for Undo.
    deleted: RwSignal<Option<Saved>>,
}

pub fn library(state: State) -> AnyView {
    let library = Library { state, message: RwSignal::new(None), deleted: RwSignal::new(None) };
    let all = Memo::new(move |_| {
        state.saving.library.track();
        let unreadable = state.saving.unreadable.read();
        let mut all = list(&BrowserStore::new());
        all.retain(|saved| unreadable.iter().all(|entry| entry.key != saved.key));
        all
    });
    let those = move |is_deleted: bool| {
        all.read().iter().filter(|saved| saved.is_deleted == is_deleted).cloned().collect::<Vec<_>>()
    };
    let hint = move || match (BrowserStore::new().is_blocked(), those(false).is_empty()) {
        (true, _) => {
            "This browser blocks storage, so nothing is saved. Export a design file to keep your work."
        }
        (_, true) => "Designs appear here once you change them.",
        _ => "Clearing the browser's data removes them. Export all writes them to one file.",
    };
    let export = |_| browser::download_text("closplan-library.json", &export_all(&BrowserStore::new()));
    let undo = move || {
        let saved = library.deleted.get()?;
        let told = format!("Deleted “{}”.", saved.name);
        Some(
            view! { <p class="banner" id="deleted"><span>{told}</span>{button("Undo", move || library.set_deleted(&saved, false))}</p> },
        )
    };
    view! {
        <header class="library-head">
            <h3>"Saved in this browser"</h3>
            <button type="button" disabled=move || those(false).is_empty() on:click=export>"Export all"</button>
        </header>
        <p class="hint">{hint}</p>
        <div role="status">{undo}</div>
        {fault(library.message)}
        <ul class="library" aria-label="Saved designs">
            {move || state.saving.unreadable.get().into_iter().map(|entry| library.unreadable(entry)).collect_view()}
            {keyed(move || those(false), |saved| saved.key.clone(), move |saved| library.design(saved))}
        </ul>
        <details hidden=move || those(true).is_empty()>
            <summary>{move || format!("Deleted designs ({})", those(true).len())}</summary>
            <ul class="library">{move || those(true).into_iter().map(|saved| library.deleted_design(saved)).collect_view()}</ul>
        </details>
    }
    .into_any()
}

impl Library {
    fn report(self, result: Result<(), Refusal>) {
        self.message.try_set(result.err().map(|refusal| refusal.0));
    }

    fn changed(self, result: Result<(), Refusal>) {
        self.report(result);
        self.state.review_library();
    }

    fn set_deleted(self, saved: &Saved, is_deleted: bool) {
        let store = BrowserStore::new();
        let mut result = saved.set_deleted(&store, is_deleted);
        // A full store may have no room for the mark. Undo then writes the design back from this copy.
        if is_deleted && result.is_err() {
            saved.purge(&store);
            result = Ok(());
        }
        if result.is_ok() {
            self.deleted.set(is_deleted.then(|| saved.clone()));
            browser::focus_in_view(if is_deleted { "#deleted button" } else { ".library .entry" }.to_owned());
        }
        self.changed(result);
    }

    fn rename(self, saved: &Saved, name: &str) {
        self.changed(if self.state.saving.is_open(&saved.key) {
            self.state.try_edit(&Edit::Rename(name.trim().to_owned()))
        } else {
            saved.rename(&BrowserStore::new(), name, Date::now())
        });
    }

    fn design(self, saved: Memo<Saved>) -> AnyView {
        let (is_renaming, shows_versions) = (RwSignal::new(false), RwSignal::new(false));
        let earlier = Memo::new(move |_| versions(&BrowserStore::new(), &saved.read().key));
        let detail = move || {
            let saved = saved.get();
            let open = if self.state.saving.is_open(&saved.key) { "Open now · " } else { "" };
            format!("{open}{}", dated(saved.saved_at, &saved.detail))
        };
        let finish = move |event: leptos::ev::KeyboardEvent| {
            if ["Enter", "Escape"].contains(&event.key().as_str()) {
                event.prevent_default();
                let input = event_target::<web_sys::HtmlInputElement>(&event);
                if event.key() == "Escape" {
                    input.set_value(&saved.read().name);
                }
                let _ = input.blur();
            }
        };
        let commit = move |event: leptos::ev::FocusEvent| {
            if let Some(saved) = saved.try_get().filter(|saved| saved.name != event_target_value(&event)) {
                self.rename(&saved, &event_target_value(&event));
            }
            is_renaming.try_set(false);
        };
        let title = move || {
            match is_renaming.get() {
            true => view! { <input aria-label="New name" prop:value=saved.get_untracked().name on:keydown=finish on:blur=commit /> }.into_any(),
            false => view! {
                <button type="button" class="entry" on:click=move |_| self.report(self.state.open_saved(&saved.get()))>
                    <b>{move || saved.get().name}</b><small>{detail}</small>
                </button>
            }.into_any(),
        }
        };
        let rename = move || {
            is_renaming.set(true);
            browser::focus(".library input");
        };
        let listed = move || {
            shows_versions.get().then(|| view! {
            <ul class="versions" aria-label="Earlier versions">{earlier.get().into_iter().map(|version| self.version(version)).collect_view()}</ul>
        })
        };
        view! {
            <li>
                {title}
                <span class="actions">
                    <button type="button" hidden=move || earlier.read().is_empty() aria-expanded=move || shows_versions.get().to_string() on:click=move |_| shows_versions.update(|shows| *shows = !*shows)>"Versions"</button>
                    {button("Rename", rename)}
                    {button("Duplicate", move || self.changed(saved.get().duplicate(&BrowserStore::new(), Date::now())))}
                    {button("Delete", move || self.set_deleted(&saved.get(), true))}
                </span>
                {listed}
            </li>
        }
        .into_any()
    }

    fn version(self, version: Version) -> AnyView {
        let label = dated(version.saved_at, &version.detail);
        let open = move |_| self.report(version.open().map(|project| self.state.open_earlier(project)));
        view! { <li><button type="button" class="entry" on:click=open>{label}</button></li> }.into_any()
    }

    fn deleted_design(self, saved: Saved) -> AnyView {
        let (name, detail, restored) =
            (saved.name.clone(), dated(saved.saved_at, &saved.detail), saved.clone());
        let purge = move || {
            saved.purge(&BrowserStore::new());
            self.deleted.set(None);
            self.changed(Ok(()));
        };
        row(
            name,
            detail,
            [button("Restore", move || self.set_deleted(&restored, false)), button("Remove for good", purge)],
        )
    }

    fn unreadable(self, entry: Unreadable) -> AnyView {
        let Unreadable { key, name, cause, text } = entry.clone();
        let earlier = versions(&BrowserStore::new(), &key).into_iter().next().map(|version| {
            button("Open the version before", move || {
                self.report(version.open().map(|project| self.state.open_new(project)))
            })
        });
        let download = button("Download", move || browser::download_text(&format!("{key}.txt"), &text));
        let purge = button("Remove for good", move || {
            entry.purge(&BrowserStore::new());
            self.changed(Ok(()));
        });
        row(format!("{name} cannot be read"), cause, earlier.into_iter().chain([download, purge]))
    }
}

fn row(name: String, detail: String, actions: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! { <li><p class="entry"><b>{name}</b><small>{detail}</small></p><span class="actions">{actions.into_iter().collect_view()}</span></li> }.into_any()
}

fn dated(saved_at: f64, detail: &str) -> String {
    let when = local_time(saved_at);
    if detail.is_empty() { when } else { format!("{when} · {detail}") }
}
