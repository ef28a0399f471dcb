//! The browser's storage.

use closplan_editor::library::Store;
use leptos::prelude::window;

/// The browser's local storage, which may be blocked.
pub struct BrowserStore(Option<web_sys::Storage>);

impl BrowserStore {
    pub fn new() -> Self {
        Self(window().local_storage().ok().flatten())
    }

    /// What this tab alone keeps across reloads.
    pub fn of_tab() -> Self {
        Self(window().session_storage().ok().flatten())
    }

    pub fn is_blocked(&self) -> bool {
        self.0.is_none()
    }
}

impl Store for BrowserStore {
    fn keys(&self) -> Vec<String> {
        let Some(storage) = &self.0 else { return Vec::new() };
        (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
    }

    fn read(&self, key: &str) -> Option<String> {
        self.0.as_ref()?.get_item(key).ok()?
    }

    fn write(&self, key: &str, text: &str) -> bool {
        self.0.as_ref().is_some_and(|storage| storage.set_item(key, text).is_ok())
    }

    fn remove(&self, key: &str) {
        self.0.iter().for_each(|storage| drop(storage.remove_item(key)));
    }
}
