//! The library's entries, and how they are listed and opened.

use closplan_core::base::{InputError, json, sort};
use closplan_core::design::Project;
use closplan_core::file_format::{read_file, write_compact};
use serde::{Deserialize, Serialize};

use super::database_mirror::MovedDesign;
use super::store::{DESIGN_KEY_PREFIX, KeyValueStore};

/// The ending of a design file's name.
pub const DESIGN_FILE_SUFFIX: &str = ".closplan.json";

/// A saved design, as the library lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedDesign {
    /// The key that the entry is stored under.
    #[serde(skip)]
    pub key: String,
    pub name: String,
    /// A summary of the design's hosts, which tells designs of one name apart.
    pub detail: String,
    /// The time of the save, in milliseconds since 1970.
    pub saved_at: f64,
    /// Whether the design is deleted. It can be restored until it is purged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_deleted: bool,
    /// A counter that goes up with each save under this key.
    pub(super) revision: u32,
    /// The text of the design file.
    pub(super) file: String,
}

/// The place where the open design is saved, and what this tab last saw there.
#[derive(Clone, Debug, PartialEq)]
pub struct SaveSlot {
    /// The entry as this tab last read or wrote it.
    pub(super) seen: SavedDesign,
    /// Whether this tab wrote that entry, instead of only reading it.
    pub(super) is_written_by_this_tab: bool,
}

/// Returns all saved designs, newest first, including deleted ones.
pub fn list(store: &impl KeyValueStore) -> Vec<SavedDesign> {
    let mut designs: Vec<SavedDesign> = store
        .keys()
        .iter()
        .filter(|key| key.starts_with(DESIGN_KEY_PREFIX))
        .filter_map(|key| SavedDesign::read(store, key))
        .collect();

    sort::by(&mut designs, |left, right| {
        let newest_first = right.saved_at.total_cmp(&left.saved_at);
        newest_first.then(left.key.cmp(&right.key))
    });
    designs
}

/// Returns the saved design that is identical to a project, unless there is none or it is deleted.
pub fn find(store: &impl KeyValueStore, project: &Project) -> Option<SavedDesign> {
    let file = write_compact(project, None);

    list(store).into_iter().find(|saved| {
        !saved.is_deleted
            && saved.name == project.name
            && saved.normalised_file().as_ref() == Some(&file)
    })
}

impl SavedDesign {
    /// Reads the project, and returns it with the slot to which its changes are saved.
    pub fn open(&self) -> Result<(Project, SaveSlot), InputError> {
        let project = read_file(&self.file)?.project;
        let slot = SaveSlot {
            seen: self.clone(),
            is_written_by_this_tab: false,
        };
        Ok((project, slot))
    }

    /// Returns the design file as it would be written today, so that two files can be compared.
    pub(super) fn normalised_file(&self) -> Option<String> {
        let project = read_file(&self.file).ok()?.project;
        Some(write_compact(&project, None))
    }

    /// Reads the entry under a key. Returns `None` if it is missing or damaged.
    pub(super) fn read(store: &impl KeyValueStore, key: &str) -> Option<Self> {
        let text = store.read(key)?;
        let mut saved: Self = serde_json::from_str(&text).ok()?;
        saved.key = key.to_owned();
        Some(saved)
    }

    /// Writes the entry under its key, and returns whether it was stored.
    pub(super) fn write(&self, store: &impl KeyValueStore) -> bool {
        store.write(&self.key, &json::to_text(self))
    }
}

impl SaveSlot {
    /// Returns the key that the design is saved under.
    pub fn key(&self) -> &str {
        &self.seen.key
    }

    /// Returns what another tab has saved to this slot since this tab last saw it.
    pub fn newer_save(&self, store: &impl KeyValueStore) -> Option<SavedDesign> {
        SavedDesign::read(store, self.key()).filter(|saved| !self.has_seen(saved))
    }

    /// Returns the slot under its new key, if this is the design that has moved.
    pub fn after_move(&self, store: &impl KeyValueStore, moved: &MovedDesign) -> Option<Self> {
        let saved = SavedDesign::read(store, &moved.to)?;
        if self.key() != moved.from || !self.has_seen(&saved) {
            return None;
        }

        Some(Self {
            seen: saved,
            is_written_by_this_tab: self.is_written_by_this_tab,
        })
    }

    /// Whether the design has been deleted, in this tab or in another. A missing or damaged entry
    /// counts as deleted.
    pub fn is_deleted(&self, store: &impl KeyValueStore) -> bool {
        SavedDesign::read(store, self.key()).is_none_or(|saved| saved.is_deleted)
    }

    /// Whether an entry holds the same save that this tab last saw.
    pub(super) fn has_seen(&self, saved: &SavedDesign) -> bool {
        saved.revision == self.seen.revision && saved.file == self.seen.file
    }
}
