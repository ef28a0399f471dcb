//! Finds stored text that cannot be read. It is never written over, so it can still be repaired.

use closplan_core::base::{ErrorCode, sort};
use closplan_core::file_format::{is_newer_format, read_models_file};

use super::saved_design::SavedDesign;
use super::store::{
    DESIGN_KEY_PREFIX, KeyValueStore, MODEL_KEY_PREFIX, UNREADABLE_KEY_PREFIX, versions_key,
};
use crate::prices::private_prices::{PRICES_KEY, read_prices};

/// A damaged design, kept model or price list in the store.
#[derive(Clone, Debug, PartialEq)]
pub struct UnreadableEntry {
    /// The key that the entry is stored under.
    pub key: String,
    /// What the entry was, as far as that is known.
    pub name: String,
    /// Why the entry cannot be read.
    pub cause: String,
    /// The damaged text.
    pub text: String,
}

impl UnreadableEntry {
    /// Removes the entry for good, together with a design's earlier versions.
    pub fn purge(&self, store: &impl KeyValueStore) {
        store.remove(&self.key);
        if self.key.starts_with(DESIGN_KEY_PREFIX) {
            store.remove(&versions_key(&self.key));
        }
    }
}

/// Returns the damaged designs, models and price lists, in the order of their keys.
///
/// Deleted designs are left out, and so are designs that a newer Closplan has saved.
pub fn unreadable_entries(store: &impl KeyValueStore) -> Vec<UnreadableEntry> {
    let mut keys = store.keys();
    sort::ascending(&mut keys);

    let mut entries = Vec::new();
    for key in keys {
        if key == PRICES_KEY || key.starts_with(UNREADABLE_KEY_PREFIX) {
            entries.extend(damaged_prices(store, key));
        } else if key.starts_with(DESIGN_KEY_PREFIX) {
            entries.extend(damaged_design(store, key));
        } else if key.starts_with(MODEL_KEY_PREFIX) {
            entries.extend(damaged_model(store, key));
        }
    }
    entries
}

/// Returns the price list under a key if it cannot be read.
fn damaged_prices(store: &impl KeyValueStore, key: String) -> Option<UnreadableEntry> {
    let text = store.read(&key)?;
    let error = read_prices(&text).err()?;

    Some(UnreadableEntry {
        key,
        name: "Your prices".to_owned(),
        cause: error.message,
        text,
    })
}

/// Returns the kept model under a key if it cannot be read.
fn damaged_model(store: &impl KeyValueStore, key: String) -> Option<UnreadableEntry> {
    let text = store.read(&key)?;
    let error = read_models_file(&text).err()?;

    // A model from a newer Closplan does not open here, but is not damaged.
    if error.code == ErrorCode::NewerVersion {
        return None;
    }
    Some(UnreadableEntry {
        key,
        name: "A model of your library".to_owned(),
        cause: error.message,
        text,
    })
}

/// Returns the design under a key if its entry, or the design file inside it, cannot be read.
fn damaged_design(store: &impl KeyValueStore, key: String) -> Option<UnreadableEntry> {
    let text = store.read(&key)?;
    let Some(saved) = SavedDesign::read(store, &key) else {
        return Some(UnreadableEntry {
            key,
            name: "A design".to_owned(),
            cause: "Its entry is cut off or damaged.".to_owned(),
            text,
        });
    };
    if saved.is_deleted {
        return None;
    }

    let error = saved.open().err()?;

    // A design from a newer Closplan does not open here, but is not damaged.
    if is_newer_format(&saved.file) {
        return None;
    }
    Some(UnreadableEntry {
        key,
        name: saved.name,
        cause: error.message,
        text: saved.file,
    })
}
