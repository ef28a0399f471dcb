//! Opening projects: at the start, from links and files, and from the library.

use closplan_core::base::InputError;
use closplan_core::design::Project;
use closplan_core::file_format::{LoadedProject, read_link};
use closplan_editor::example;
use closplan_editor::library::{self, KeyValueStore, SaveSlot, SavedDesign};
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use crate::browser::{forget_link, is_phone};
use crate::save_state::{OPEN_IN_THIS_TAB, SaveStatus};
use crate::state::{AppState, Tab, Welcome};
use crate::store::BrowserStore;
use crate::web_storage::WebStorage;

/// What the crash notice leaves in place of a design's key, since that design may be the cause.
const OPEN_NOTHING: &str = "nothing";

impl AppState {
    /// Opens the link in the address, or else the last design, or else the example.
    pub fn start(self) {
        let link = link_in_address();

        // A link that cannot be read only gets a banner, so the page needs a design under it.
        let has_valid_link = matches!(link, Some(Ok(_)));
        if !has_valid_link {
            self.open_last_design();
        }
        if let Some(link) = link {
            self.follow_link(link);

            // Someone who was sent a design came to see it, even if its link is broken.
            self.welcome.set(Welcome::Hidden);
        }

        // Pasting a link into the address bar changes the fragment without a reload.
        window_event_listener(leptos::ev::hashchange, move |_| {
            if let Some(link) = link_in_address() {
                self.follow_link(link);
            }
        });

        Effect::new(move || self.compare_with_author_bom());
    }

    /// Shows a project, and saves it as a new design.
    pub fn open_new(self, project: Project) {
        self.open(project, None, SaveStatus::Saved);
        self.save();
    }

    /// Shows a project from a file or a pasted link, and saves it as a new design.
    pub fn open_received(self, loaded: LoadedProject) {
        self.open_new(loaded.project);

        // Opening and saving both clear the checksums, so they are set last.
        // `compare_with_author_bom` uses them once the bill of materials is computed.
        self.saving.author_checksums.set(loaded.bom_checksums);
    }

    /// Shows a design from the library. Edits are saved in its place.
    pub fn open_saved(self, saved: &SavedDesign) -> Result<(), InputError> {
        let (project, slot) = saved.open()?;
        self.open(project, Some(slot), SaveStatus::Saved);
        forget_link();
        Ok(())
    }

    /// Shows an earlier version of a design. It is saved as a new design once it is edited.
    pub fn open_earlier(self, project: Project) {
        self.open(project, None, SaveStatus::Earlier);
        forget_link();
    }

    /// Shows a project. With no slot, it is saved as a new design once it is edited.
    /// `resting_status` is what the top bar says while no write is under way.
    fn open(self, project: Project, slot: Option<SaveSlot>, resting_status: SaveStatus) {
        // What is being typed belongs to the design that is open now.
        self.saving.typing.commit();

        self.replace_project(project);
        self.welcome.set(Welcome::Hidden);
        self.saving.author_checksums.set(None);
        self.saving.set_slot(slot, resting_status);
        self.prepare_rescue();
    }

    /// Opens the last design, or the example if there is none or it cannot be read.
    fn open_last_design(self) {
        let Some(saved) = last_design() else {
            self.open_example();
            return;
        };

        match saved.open() {
            Ok((project, slot)) => {
                self.open(project, Some(slot), SaveStatus::Saved);
                self.saving.persistence.request();
            }
            Err(error) => {
                self.open_example();
                self.show_banner(format!(
                    "The last design could not be opened, and is left as it was. {error}"
                ));
            }
        }
    }

    /// Opens the template that the address names, or else the example with a greeting.
    fn open_example(self) {
        let query = window().location().search().unwrap_or_default();

        if let Some(template) = example::named_in_query(&query) {
            self.open(template, None, SaveStatus::Example);
        } else {
            self.open(example::project(), None, SaveStatus::Example);
            self.greet();
        }
    }

    /// Opens a link's design, or says why the link cannot be read.
    fn follow_link(self, link: Result<LoadedProject, InputError>) {
        match link {
            Ok(loaded) => {
                self.open_from_link(loaded.project);

                // Opening clears the checksums, so they are set after it.
                self.saving.author_checksums.set(loaded.bom_checksums);
            }
            Err(error) => self.show_banner(format!("{error} The design below is not the link's.")),
        }
    }

    /// Shows a link's design and lists it in the library, once however often the link is opened.
    fn open_from_link(self, project: Project) {
        self.open(project, None, SaveStatus::FromLink);

        // On a phone a link is opened to be read, and not to be edited.
        if is_phone() {
            self.tab.set(Tab::Topology);
        }

        match library::find(&BrowserStore::new(), &self.saved_project()) {
            // The link may have been made from that design. Its slot is not taken, so that an edit
            // here is saved beside it.
            Some(listed) => {
                WebStorage::session().write(OPEN_IN_THIS_TAB, &listed.key);
            }
            None => self.write_to_library(SaveStatus::FromLink),
        }
    }

    /// Once a received design's bill of materials is computed, says if its author's was different.
    fn compare_with_author_bom(self) {
        if !self.results.is_fresh(WorkerJob::Summary) {
            return;
        }
        let Some(checksums) = self.saving.author_checksums.get() else {
            return;
        };

        // The notice is given once, so the checksums are used up.
        self.saving.author_checksums.set(None);

        let notice = checksums.difference_notice(&self.results.summary.read().bom);
        if let Some(notice) = notice {
            self.show_banner(notice);
        }
    }
}

/// The design that this tab had open before a reload, or else the first that the library lists.
fn last_design() -> Option<SavedDesign> {
    let open_key = WebStorage::session().read(OPEN_IN_THIS_TAB);
    if open_key.as_deref() == Some(OPEN_NOTHING) {
        return None;
    }

    let mut designs = library::list(&BrowserStore::new());
    designs.retain(|saved| !saved.is_deleted);

    let open_in_this_tab = designs
        .iter()
        .find(|saved| Some(&saved.key) == open_key.as_ref());
    open_in_this_tab.or(designs.first()).cloned()
}

/// Reads the share link in the address's fragment. Returns `None` if there is no fragment.
fn link_in_address() -> Option<Result<LoadedProject, InputError>> {
    let fragment = window().location().hash().ok()?;
    if fragment.len() <= "#".len() {
        return None;
    }
    Some(read_link(&fragment))
}
