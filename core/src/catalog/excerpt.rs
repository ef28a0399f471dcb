//! Catalog entries that a file carries, so that its quote outlasts changes to the built-in ones.

use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BUILT_IN, Fibre, Medium, Model, Nic};

/// The entries that a design used when it was saved. They stand in for built-in entries with their ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Excerpt {
    /// A checksum of all the optics, cables and fibres that there were to choose from.
    pub edition: String,
    pub models: Vec<Arc<Model>>,
    pub nics: Vec<Arc<Nic>>,
    pub media: Vec<Arc<Medium>>,
    pub fibres: Vec<Arc<Fibre>>,
}

pub(super) static EDITION: LazyLock<String> = LazyLock::new(|| {
    let entries = crate::json::to_text(&(&BUILT_IN.media, &BUILT_IN.fibres));
    format!("{:08x}", crc32fast::hash(entries.as_bytes()))
});

impl Excerpt {
    /// Whether the built-in catalog gives the same results, so that there is nothing to keep.
    pub(crate) fn is_current(&self) -> bool {
        self.edition == *EDITION && self.differences().is_empty()
    }

    /// Tells a reader that the figures do not rest on today's catalog.
    pub fn notice(&self) -> String {
        const MOST_NAMED: usize = 4;
        let names = self.differences();
        let named = names[..names.len().min(MOST_NAMED)].join("; ");
        let difference = match names.len() {
            0 => "has other optics and cables to choose from".to_owned(),
            1..=MOST_NAMED => format!("differs for {named}"),
            count => format!("differs for {named}; and {} more", count - MOST_NAMED),
        };
        format!("This design keeps the catalog entries that it was saved with. Today's catalog {difference}.")
    }

    /// The names of the entries that the built-in catalog has changed or dropped.
    fn differences(&self) -> Vec<&str> {
        fn of<'a, T: Entry + PartialEq>(saved: &'a [Arc<T>], built_in: &[Arc<T>]) -> Vec<&'a str> {
            saved.iter().filter(|entry| !built_in.contains(entry)).map(|entry| entry.name()).collect()
        }
        [
            of(&self.models, &BUILT_IN.models),
            of(&self.nics, &BUILT_IN.nics),
            of(&self.media, &BUILT_IN.media),
            of(&self.fibres, &BUILT_IN.fibres),
        ]
        .concat()
    }
}

pub(super) trait Entry {
    fn id(&self) -> &str;
    fn name(&self) -> &str;
}

macro_rules! entries {
    ($($entry:ty),+) => {$(
        impl Entry for $entry {
            fn id(&self) -> &str {
                &self.id
            }

            fn name(&self) -> &str {
                &self.name
            }
        }
    )+};
}
entries!(Model, Nic, Medium, Fibre);

pub(super) fn find<'a, T: Entry>(entries: &'a [Arc<T>], id: &str) -> Option<&'a Arc<T>> {
    entries.iter().find(|entry| entry.id() == id)
}

/// The built-in entries in their order, each replaced by its saved form, and then those that are only saved.
pub(super) fn overlaid<'a, T: Entry>(
    built_in: &'a [Arc<T>],
    saved: &'a [Arc<T>],
) -> impl Iterator<Item = &'a Arc<T>> + Clone {
    let dropped = saved.iter().filter(|entry| find(built_in, entry.id()).is_none());
    built_in.iter().map(|entry| find(saved, entry.id()).unwrap_or(entry)).chain(dropped)
}
