//! The rows of the library of saved designs, and the actions that their buttons take.

use std::rc::Rc;

use closplan_core::base::InputError;
use closplan_core::design::Edit;
use closplan_editor::library::{
    DesignVersion, PurgedDesign, SavedDesign, UnreadableEntry, WriteStatus, versions,
};
use js_sys::Date;
use leptos::ev::{Event, KeyboardEvent};
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::controls::{ErrorMessage, report};
use crate::browser::{self, local_time};
use crate::state::AppState;
use crate::store::BrowserStore;
use crate::typing::CommitText;
use crate::view::widgets::button;

/// What the rows of the library share.
#[derive(Clone, Copy)]
pub struct Library {
    state: AppState,
    /// The error of the last action on any row.
    pub error: ErrorMessage,
    /// Whether the browser's storage is full.
    pub is_full: Memo<bool>,
    /// The design that was deleted last, for Undo.
    last_deletion: RwSignal<Option<Deletion>>,
}

/// What it takes to undo the deletion of a design.
#[derive(Clone)]
struct Deletion {
    saved: SavedDesign,
    /// What was removed, if storage was too full to keep it among the deleted designs.
    purged: Option<PurgedDesign>,
}

impl Library {
    /// Starts with no error and nothing to undo.
    pub fn new(state: AppState) -> Self {
        let is_full = Memo::new(move |_| {
            state.saving.library.track();
            BrowserStore::new().is_full()
        });

        Self {
            state,
            error: RwSignal::new(None),
            is_full,
            last_deletion: RwSignal::new(None),
        }
    }

    /// Draws a saved design, with its actions and its earlier versions.
    pub fn design_row(self, saved: Memo<SavedDesign>) -> AnyView {
        let is_renaming = RwSignal::new(false);
        let title = move || {
            if is_renaming.get() {
                self.name_input(saved, is_renaming)
            } else {
                self.open_button(saved)
            }
        };
        let start_renaming = move || {
            is_renaming.set(true);
            browser::focus(".library input");
        };

        let is_expanded = RwSignal::new(false);
        let earlier_versions = Memo::new(move |_| {
            self.state.saving.library.track();
            versions(&BrowserStore::new(), &saved.read().key)
        });

        view! {
            <li>
                {title}
                <span class="actions">
                    <button
                        type="button"
                        hidden=move || earlier_versions.read().is_empty()
                        aria-expanded=move || is_expanded.get().to_string()
                        on:click=move |_| is_expanded.set(!is_expanded.get_untracked())
                    >
                        "Versions"
                    </button>
                    {button("Rename", start_renaming)}
                    {button("Duplicate", move || self.duplicate(&saved.get()))}
                    {button("Delete", move || self.delete(&saved.get()))}
                </span>
                {move || is_expanded.get().then(|| self.version_list(earlier_versions.get()))}
            </li>
        }
        .into_any()
    }

    /// Draws a deleted design, which can be restored or removed for good.
    pub fn deleted_row(self, saved: SavedDesign) -> AnyView {
        let name = saved.name.clone();
        let detail = dated(saved.saved_at, &saved.detail);

        let to_restore = saved.clone();
        let restore = button("Restore", move || self.restore(&to_restore));
        let purge = button("Delete permanently", move || {
            saved.purge(&BrowserStore::new());
            self.finish_purge();
        });

        plain_row(name, detail, vec![restore, purge])
    }

    /// Draws an entry that cannot be read, with the ways to rescue or remove it.
    pub fn unreadable_row(self, entry: UnreadableEntry) -> AnyView {
        let name = format!("{} cannot be read", entry.name);
        let cause = entry.cause.clone();
        let mut actions = Vec::new();

        if let Some(version) = versions(&BrowserStore::new(), &entry.key)
            .into_iter()
            .next()
        {
            actions.push(button("Open the previous version", move || {
                let result = version.open().map(|project| self.state.open_new(project));
                report(self.error, &result);
            }));
        }

        let file_name = format!("{}.txt", entry.key);
        let text = entry.text.clone();
        actions.push(button("Download", move || {
            browser::download_text(&file_name, &text)
        }));

        actions.push(button("Delete permanently", move || {
            entry.purge(&BrowserStore::new());
            self.finish_change(Ok(()));
        }));

        plain_row(name, cause, actions)
    }

    /// Says which design was deleted last, beside a button that brings it back.
    pub fn undo_banner(self) -> Option<AnyView> {
        let deletion = self.last_deletion.get()?;
        let message = match deletion.purged {
            Some(_) => format!(
                "Deleted “{}” permanently, to free up storage.",
                deletion.saved.name
            ),
            None => format!("Deleted “{}”.", deletion.saved.name),
        };

        let banner = view! {
            <p class="banner" id="deleted">
                <span>{message}</span>
                {button("Undo", move || self.undo_deletion(&deletion))}
            </p>
        };
        Some(banner.into_any())
    }

    /// Redraws the library after something was removed for good, and withdraws the offer to undo.
    pub fn finish_purge(self) {
        self.last_deletion.set(None);
        self.finish_change(Ok(()));
    }

    /// Shows the outcome of a change to storage, and has the library read again.
    fn finish_change(self, result: Result<(), InputError>) {
        report(self.error, &result);
        self.state.refresh_library();
    }

    fn duplicate(self, saved: &SavedDesign) {
        self.finish_change(saved.duplicate(&BrowserStore::new(), Date::now()));
    }

    /// Moves a design among the deleted ones. If storage is full, it is removed to make room.
    fn delete(self, saved: &SavedDesign) {
        let store = BrowserStore::new();
        let mut purged = None;
        if store.is_full() {
            purged = Some(saved.purge(&store));
        } else if let Err(cause) = saved.set_deleted(&store, true) {
            self.error.try_set(Some(cause.message));
            return;
        }

        self.last_deletion.set(Some(Deletion {
            saved: saved.clone(),
            purged,
        }));

        // The pressed button goes with its row, so the focus moves to Undo.
        browser::focus_in_view("#deleted button".to_owned());
        self.finish_change(Ok(()));
    }

    /// Brings back a deleted design. One that was removed for good is first written again.
    fn undo_deletion(self, deletion: &Deletion) {
        if let Some(purged) = &deletion.purged {
            purged.restore(&BrowserStore::new());
        }
        self.restore(&deletion.saved);
    }

    /// Takes a design out of the deleted ones, and moves the focus to the list that it joins.
    fn restore(self, saved: &SavedDesign) {
        self.last_deletion.set(None);
        browser::focus_in_view(".library .entry".to_owned());
        self.finish_change(saved.set_deleted(&BrowserStore::new(), false));
    }

    /// Renames the open design through an edit, which can be undone, and any other in storage.
    fn rename(self, saved: &SavedDesign, name: &str) {
        let result = if self.state.saving.is_open(&saved.key) {
            self.state.try_edit(&Edit::Rename(name.trim().to_owned()))
        } else {
            saved.rename(&BrowserStore::new(), name, Date::now())
        };
        self.finish_change(result);
    }

    /// Draws a design's name and details, as the button that opens it.
    fn open_button(self, saved: Memo<SavedDesign>) -> AnyView {
        let open = move |_| report(self.error, &self.state.open_saved(&saved.get()));

        view! {
            <button type="button" class="entry" on:click=open>
                <b>{move || saved.get().name}</b>
                <small>{move || self.detail(&saved.get())}</small>
            </button>
        }
        .into_any()
    }

    /// Says when a design was saved and what it holds. While storage is full, it adds its size.
    fn detail(self, saved: &SavedDesign) -> String {
        self.state.saving.library.track();
        let store = BrowserStore::new();
        let mut facts = Vec::new();

        if self.state.saving.is_open(&saved.key) {
            facts.push("Open now".to_owned());
        }
        if store.write_status(&saved.key) == WriteStatus::Failed {
            facts.push("Not saved".to_owned());
        }
        facts.push(dated(saved.saved_at, &saved.detail));
        if self.is_full.get() {
            facts.push(saved.size(&store).to_string());
        }

        facts.join(" · ")
    }

    /// Draws the field for a design's new name. It commits and closes when it loses the focus.
    fn name_input(self, saved: Memo<SavedDesign>, is_renaming: RwSignal<bool>) -> AnyView {
        let typing = self.state.saving.typing;
        let draft = StoredValue::new(None::<String>);

        // The row may be gone by the time that this runs.
        let commit: CommitText = Rc::new(move || {
            if let Some(name) = draft.try_update_value(Option::take).flatten()
                && let Some(saved) = saved.try_get_untracked()
                && saved.name != name
            {
                self.rename(&saved, &name);
            }
            true
        });
        typing.end_on_cleanup(&commit);

        let on_input = {
            let commit = Rc::clone(&commit);
            move |event: Event| {
                draft.set_value(Some(event_target_value(&event)));
                typing.begin(&commit);
            }
        };
        let on_blur = move |_| {
            typing.end(&commit);
            commit();
            is_renaming.try_set(false);
        };

        view! {
            <input
                aria-label="New name"
                prop:value=saved.get_untracked().name
                on:input=on_input
                on:keydown=move |event| end_renaming_on_key(&event, draft)
                on:blur=on_blur
            />
        }
        .into_any()
    }

    /// Lists a design's earlier versions, each as a button that opens it.
    fn version_list(self, versions: Vec<DesignVersion>) -> AnyView {
        let items = versions.into_iter().map(|version| {
            let label = dated(version.saved_at, &version.detail);
            let open = move |_| {
                let result = version
                    .open()
                    .map(|project| self.state.open_earlier(project));
                report(self.error, &result);
            };
            view! { <li><button type="button" class="entry" on:click=open>{label}</button></li> }
        });

        view! { <ul class="versions" aria-label="Earlier versions">{items.collect_view()}</ul> }
            .into_any()
    }
}

/// Leaves the name field on Enter, or on Escape after discarding what was typed.
fn end_renaming_on_key(event: &KeyboardEvent, draft: StoredValue<Option<String>>) {
    match event.key().as_str() {
        "Enter" => {}
        "Escape" => draft.set_value(None),
        _ => return,
    }

    // Escape would otherwise close the dialog too.
    event.prevent_default();
    let _ = event_target::<HtmlInputElement>(event).blur();
}

/// Draws a row whose title cannot be clicked.
fn plain_row(name: String, detail: String, actions: Vec<AnyView>) -> AnyView {
    view! {
        <li>
            <p class="entry"><b>{name}</b> <small>{detail}</small></p>
            <span class="actions">{actions}</span>
        </li>
    }
    .into_any()
}

/// Puts the local time of a save before its description, if it has one.
fn dated(saved_at: f64, detail: &str) -> String {
    let time = local_time(saved_at);
    if detail.is_empty() {
        time
    } else {
        format!("{time} · {detail}")
    }
}
