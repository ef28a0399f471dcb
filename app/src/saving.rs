//! Saving every change in the browser, and holding on to what could not be saved.

use std::sync::Arc;

use closplan_core::document::Project;
use closplan_core::format::{Stamp, write_bare_file};
use closplan_core::json;
use closplan_editor::library::{self, DESIGN_ENDING, Slot, Store, Unreadable, Version, file_name};
use leptos::ev;
use leptos::prelude::*;

use crate::browser;
use crate::opening::forget_link;
use crate::state::State;
use crate::store::BrowserStore;

/// In session storage, so that each tab reloads to its own design.
pub const OPEN_IN_THIS_TAB: &str = "closplan.open";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Example,
    FromLink,
    Earlier,
    Saved,
    Deleted,
    Failed,
}

#[derive(Clone, Copy)]
pub struct Saving {
    pub status: RwSignal<Status>,
    slot: StoredValue<Option<Slot>>,
    /// Designs that could not be saved, and are no longer open.
    pub unsaved: RwSignal<Vec<Arc<Project>>>,
    pub unreadable: RwSignal<Vec<Unreadable>>,
    /// What the author's bill of materials was, until this one is there to hold against it.
    pub stamp: RwSignal<Option<Stamp>>,
    /// Fires when the library changes, in any tab.
    pub library: Trigger,
}

impl Saving {
    pub fn new() -> Self {
        Self {
            status: RwSignal::new(Status::Example),
            slot: StoredValue::new(None),
            unsaved: RwSignal::default(),
            unreadable: RwSignal::new(library::unreadable(&BrowserStore::new())),
            stamp: RwSignal::new(None),
            library: Trigger::new(),
        }
    }

    pub fn is_open(self, key: &str) -> bool {
        self.slot.read_value().as_ref().is_some_and(|slot| slot.key() == key)
    }

    /// The open design's earlier versions, newest first.
    pub fn versions(self) -> Vec<Version> {
        let slot = self.slot.read_value();
        slot.as_ref().map_or(Vec::new(), |slot| library::versions(&BrowserStore::new(), slot.key()))
    }

    fn has_failed(self) -> bool {
        self.status.get_untracked() == Status::Failed
    }
}

impl State {
    /// Watches for other tabs, for this one closing, and for what a crash would have to rescue.
    pub fn guard_work(self) {
        window_event_listener(ev::storage, move |_| {
            if self.saving.slot.get_value().is_some_and(|slot| slot.is_overwritten(&BrowserStore::new())) {
                self.save();
            }
            self.notice_deletion();
            self.saving.library.notify();
        });
        window_event_listener(ev::beforeunload, move |event| {
            if self.saving.has_failed() || !self.saving.unsaved.read_untracked().is_empty() {
                event.prevent_default();
            }
        });
    }

    /// Done before anything is drawn, because drawing is what may crash.
    fn prepare_rescue(self) {
        let projects = [vec![self.project.get_untracked()], self.saving.unsaved.get_untracked()].concat();
        let files: Vec<_> = projects
            .iter()
            .map(|project| (file_name(project, DESIGN_ENDING), write_bare_file(project)))
            .collect();
        browser::keep_for_rescue(&json::to_text(&files));
    }

    /// Shows a project that is saved only once it is edited.
    pub fn open_unsaved(self, project: Project, status: Status) {
        if self.saving.has_failed() {
            self.saving.unsaved.write().push(self.project.get_untracked());
        }
        self.show(project);
        self.saving.slot.set_value(None);
        self.saving.stamp.set(None);
        self.saving.status.set(status);
        self.prepare_rescue();
    }

    pub fn save(self) {
        self.saving.stamp.set(None);
        self.prepare_rescue();
        let (slot, project) = (self.saving.slot.get_value(), self.project.get_untracked());
        let Some(written) = library::save(&BrowserStore::new(), slot.as_ref(), &project, js_sys::Date::now())
        else {
            return self.saving.status.set(Status::Failed);
        };
        if written.forked {
            self.banner.set(Some(
                "Another tab changed this design, so both versions are kept. Open lists them.".to_owned(),
            ));
        }
        self.settle_in(written.slot);
        forget_link();
        self.save_those_left();
    }

    fn save_those_left(self) {
        if !self.saving.unsaved.read_untracked().is_empty() {
            let save =
                |project: &Project| library::save(&BrowserStore::new(), None, project, js_sys::Date::now());
            self.saving.unsaved.write().retain(|project| save(project).is_none());
        }
    }

    /// After a change to the library, which may have made room.
    pub fn review_library(self) {
        if self.saving.has_failed() {
            self.save();
        }
        self.save_those_left();
        self.notice_deletion();
        self.saving.unreadable.set(library::unreadable(&BrowserStore::new()));
        self.saving.library.notify();
    }

    fn notice_deletion(self) {
        if let Some(slot) = self.saving.slot.get_value().filter(|_| !self.saving.has_failed()) {
            let is_deleted = slot.is_deleted(&BrowserStore::new());
            self.saving.status.set(if is_deleted { Status::Deleted } else { Status::Saved });
        }
    }

    pub fn settle_in(self, slot: Slot) {
        BrowserStore::of_tab().write(OPEN_IN_THIS_TAB, slot.key());
        self.saving.slot.set_value(Some(slot));
        self.saving.status.set(Status::Saved);
    }
}
