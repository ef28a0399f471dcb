//! A copy in memory of the browser's database, with the changes that are on their way there.
//!
//! The database is asynchronous, and a closing tab does not wait for it. So each change is also
//! written to a journal in local storage, which is synchronous, and stays there until the database
//! has it. Whichever tab comes next finishes what it finds in the journal. The first release kept
//! its designs in local storage, and they move to the database in the same way.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use closplan_core::base::{json, sort};

use super::pending_write::{
    DatabaseWrite, JOURNAL_KEY_PREFIX, JournalRecord, PendingWrite, WriteOrigin,
    belongs_in_database, checksum,
};
use super::store::{KeyValueStore, versions_key};

/// How far the latest change to an entry has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteStatus {
    /// The change is safely stored.
    Stored,
    /// The change is waiting for the database.
    Writing,
    /// The database is full or blocked.
    Failed,
}

/// A design that took a new key, because another tab had changed the entry under its old one.
#[derive(Debug, PartialEq)]
pub struct MovedDesign {
    /// The design's old key.
    pub from: String,
    /// The design's new key.
    pub to: String,
}

/// A [`KeyValueStore`] that keeps designs and versions in the database, and every other key in
/// local storage.
pub struct DatabaseMirror<Local> {
    local: Rc<Local>,
    tab_id: String,
    /// What the database holds, as far as this tab knows.
    stored: RefCell<BTreeMap<String, String>>,
    /// The changes that the database does not have yet, in the order in which it gets them.
    queue: RefCell<Vec<PendingWrite>>,
}

impl<Local: KeyValueStore> DatabaseMirror<Local> {
    /// Creates an empty mirror. `tab_id` keeps this tab's journal apart from every other's.
    pub fn new(local: Rc<Local>, tab_id: String) -> Self {
        Self {
            local,
            tab_id,
            stored: RefCell::default(),
            queue: RefCell::default(),
        }
    }

    /// Replaces the copy in memory with the database's whole contents.
    pub fn load(&self, entries: BTreeMap<String, String>) {
        self.stored.replace(entries);
    }

    /// Updates the copy in memory with what the database holds under one key. `None` removes the key.
    ///
    /// Queued changes to that same text are dropped, with their records in the journal.
    pub fn load_entry(&self, key: &str, text: Option<String>) {
        // A change to this very text is done, whichever tab stored it.
        while let Some(done) =
            self.take_last(|pending| pending.change.key == key && pending.change.text == text)
        {
            self.erase_records(done.records);
        }

        let mut stored = self.stored.borrow_mut();
        match text {
            Some(text) => stored.insert(key.to_owned(), text),
            None => stored.remove(key),
        };
    }

    /// Queues the changes that other tabs, and the first release, have left in local storage.
    pub fn recover_journal(&self) {
        self.forget_finished_leftovers();

        let mut queue = self.queue.borrow_mut();
        let mut leftovers = Vec::new();
        for key in self.local.keys() {
            let is_queued = queue.iter().any(|pending| pending.has_record(&key));
            if !is_queued && let Some(leftover) = PendingWrite::from_leftover(&*self.local, key) {
                leftovers.push(leftover);
            }
        }

        // A change that builds on another replaces more texts, and must come after it.
        sort::by_key(&mut leftovers, |leftover| leftover.change.replaces.len());

        // This tab's changes stay last, because a read returns the last change to a key.
        queue.splice(0..0, leftovers);
    }

    /// Returns the next change to give to the database.
    ///
    /// The caller reports its outcome to [`Self::finish`] or [`Self::fail`].
    pub fn next_change(&self) -> Option<DatabaseWrite> {
        self.forget_finished_leftovers();

        let mut queue = self.queue.borrow_mut();
        let next = queue.iter_mut().find(|pending| pending.is_due)?;
        next.is_due = false;
        Some(next.change.clone())
    }

    /// Records what the database holds after a change: the change's text, or else a text that it
    /// was not allowed to replace. In that case a design moves to a new key, which is returned.
    pub fn finish(&self, change: &DatabaseWrite, stored: Option<String>) -> Option<MovedDesign> {
        self.forget_finished_leftovers();
        let is_applied = stored == change.text;
        self.load_entry(&change.key, stored);

        if !is_applied {
            return self.resolve_conflict(change);
        }

        // A removal makes room for the changes that have failed.
        if change.text.is_none() {
            self.retry();
        }
        None
    }

    /// Records that the database is full or blocked. The change stays in memory and in the journal.
    pub fn fail(&self, change: &DatabaseWrite) {
        for pending in self.queue.borrow_mut().iter_mut() {
            if pending.change == *change {
                pending.has_failed = true;
            }
        }
    }

    /// Makes the changes that have failed due again.
    pub fn retry(&self) {
        for pending in self.queue.borrow_mut().iter_mut() {
            if pending.has_failed {
                pending.is_due = true;
            }
        }
    }

    /// Gives up a design's pending changes, which leaves it as the database has it.
    pub fn discard(&self, design_key: &str) {
        let keys = [design_key.to_owned(), versions_key(design_key)];

        while let Some(discarded) = self.take_last(|pending| {
            keys.contains(&pending.change.key) && pending.origin != WriteOrigin::FirstRelease
        }) {
            self.erase_records(discarded.records);
        }
    }

    /// Returns how far the latest change under a key has come.
    pub fn write_status(&self, key: &str) -> WriteStatus {
        let queue = self.queue.borrow();
        let latest = queue.iter().rfind(|pending| pending.change.key == key);

        match latest {
            None => WriteStatus::Stored,
            // Until such a design has moved, it is as safe in local storage as it ever was.
            Some(pending) if pending.origin == WriteOrigin::FirstRelease => WriteStatus::Stored,
            Some(pending) if pending.has_failed => WriteStatus::Failed,
            Some(_) => WriteStatus::Writing,
        }
    }

    /// Whether the database has failed to store a change that is still waiting.
    pub fn has_failures(&self) -> bool {
        self.queue.borrow().iter().any(|pending| pending.has_failed)
    }

    /// Whether this tab has changed a design, and that change has failed or is only in memory.
    pub fn has_unsaved_work(&self) -> bool {
        self.queue.borrow().iter().any(|pending| {
            let is_at_risk = pending.has_failed || !pending.is_journaled;
            pending.origin == WriteOrigin::ThisTab && pending.change.is_to_design() && is_at_risk
        })
    }

    /// Drops other tabs' changes whose records are gone or different. The tab that left a change
    /// may still be open, and may have stored or replaced it since.
    fn forget_finished_leftovers(&self) {
        self.queue.borrow_mut().retain(|pending| {
            if pending.origin == WriteOrigin::ThisTab {
                return true;
            }
            let mut records = pending.records.iter();
            records.all(|record| record.is_unchanged_in(&*self.local))
        });
    }

    /// Handles a change that met another tab's work. A design moves to a new key, so that both
    /// are kept. A removal or a list of versions is dropped.
    fn resolve_conflict(&self, rejected: &DatabaseWrite) -> Option<MovedDesign> {
        // The design may have been edited again while the database was answering.
        let latest = self.take_last(|pending| {
            let builds_on_rejected = pending.change.key == rejected.key
                && pending.change.may_replace(rejected.text.as_deref());
            pending.change == *rejected || builds_on_rejected
        })?;

        let text = match latest.change.text {
            Some(text) if rejected.is_to_design() => text,
            _ => {
                self.erase_records(latest.records);
                return None;
            }
        };

        // Two tabs that both finish the same leftover must arrive at the same key.
        let new_key = format!("{}-{:08x}", rejected.key, crc32fast::hash(text.as_bytes()));
        let change = DatabaseWrite::new_entry(new_key.clone(), text);
        self.enqueue(change, latest.records, false);

        Some(MovedDesign {
            from: rejected.key.clone(),
            to: new_key,
        })
    }

    /// Queues a write, or a removal if `text` is `None`, in place of the last one under the key.
    fn change_entry(&self, key: &str, text: Option<&str>) {
        let seen = checksum(self.read(key).as_deref());
        let mut change = DatabaseWrite {
            key: key.to_owned(),
            text: text.map(str::to_owned),
            replaces: vec![seen],
        };

        let Some(earlier) = self.take_last(|pending| pending.change.key == key) else {
            self.enqueue(change, Vec::new(), false);
            return;
        };

        // The database may or may not get the earlier change, so this one replaces both outcomes.
        change.replaces.extend(earlier.change.replaces);
        self.enqueue(change, earlier.records, earlier.has_failed);
    }

    /// Writes a change to the journal and appends it to the queue.
    ///
    /// `records` hold what the change supersedes. They are erased only once the journal has it.
    fn enqueue(&self, change: DatabaseWrite, mut records: Vec<JournalRecord>, has_failed: bool) {
        let journal_key = format!("{JOURNAL_KEY_PREFIX}{}.{}", self.tab_id, change.key);
        let journal_text = json::to_text(&change);

        let is_journaled = self.local.write(&journal_key, &journal_text);
        if is_journaled {
            // The record under this key has just been written over, and must not be erased.
            records.retain(|record| record.key != journal_key);
            self.erase_records(records);
            records = vec![JournalRecord::new(journal_key, &journal_text)];
        }

        self.queue.borrow_mut().push(PendingWrite {
            change,
            origin: WriteOrigin::ThisTab,
            records,
            is_journaled,
            has_failed,
            is_due: true,
        });
    }

    /// Takes the last change that matches out of the queue.
    fn take_last(&self, matches: impl Fn(&PendingWrite) -> bool) -> Option<PendingWrite> {
        let mut queue = self.queue.borrow_mut();
        let index = queue.iter().rposition(matches)?;
        Some(queue.remove(index))
    }

    /// Removes records from local storage. One that was written again holds newer work, and stays.
    fn erase_records(&self, records: Vec<JournalRecord>) {
        for record in records {
            if record.is_unchanged_in(&*self.local) {
                self.local.remove(&record.key);
            }
        }
    }
}

impl<Local: KeyValueStore> KeyValueStore for DatabaseMirror<Local> {
    fn keys(&self) -> Vec<String> {
        // The database's keys are listed as they will be after the pending changes.
        let mut database_keys: BTreeSet<String> = self.stored.borrow().keys().cloned().collect();
        for PendingWrite { change, .. } in self.queue.borrow().iter() {
            if change.text.is_some() {
                database_keys.insert(change.key.clone());
            } else {
                database_keys.remove(&change.key);
            }
        }

        let mut keys = self.local.keys();
        keys.retain(|key| !belongs_in_database(key) && !key.starts_with(JOURNAL_KEY_PREFIX));
        keys.extend(database_keys);
        keys
    }

    /// Returns the text that the key will have after the pending changes.
    fn read(&self, key: &str) -> Option<String> {
        if !belongs_in_database(key) {
            return self.local.read(key);
        }

        let queue = self.queue.borrow();
        match queue.iter().rfind(|pending| pending.change.key == key) {
            Some(latest) => latest.change.text.clone(),
            None => self.stored.borrow().get(key).cloned(),
        }
    }

    /// A design is always accepted. [`DatabaseMirror::write_status`] tells if the database has it.
    fn write(&self, key: &str, text: &str) -> bool {
        if !belongs_in_database(key) {
            return self.local.write(key, text);
        }

        self.change_entry(key, Some(text));
        true
    }

    fn remove(&self, key: &str) {
        if !belongs_in_database(key) {
            self.local.remove(key);
        } else if self.read(key).is_some() {
            self.change_entry(key, None);
        }
    }
}
