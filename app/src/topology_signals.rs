//! The Topology view's answers from the workers, and what the user has opened and selected there.

use std::sync::Arc;

use closplan_core::base::InputError;
use closplan_core::design::Project;
use closplan_core::failures::MissingFailure;
use closplan_editor::topology::{
    Exploration, PlayedLoads, SearchResults, SelectionDetails, ShownPicture, TopologyReply,
};
use closplan_editor::worker_jobs::WorkerReply;
use leptos::prelude::*;

use crate::long_job::LongJob;

/// The signals of the Topology view that outlast a visit to another view.
#[derive(Clone, Copy)]
pub struct TopologySignals {
    pub exploration: RwSignal<Exploration>,
    pub picture: RwSignal<Option<Arc<ShownPicture>>>,
    pub details: RwSignal<Option<SelectionDetails>>,
    pub found: RwSignal<SearchResults>,
    /// The scenario's failures that name no part of the shown design.
    pub missing: RwSignal<Vec<MissingFailure>>,
    /// The run that gives the lines their loads.
    pub loads: LongJob<PlayedLoads>,
}

impl TopologySignals {
    /// Creates the signals, all of them empty.
    pub fn new() -> Self {
        Self {
            exploration: RwSignal::default(),
            picture: RwSignal::new(None),
            details: RwSignal::new(None),
            missing: RwSignal::default(),
            found: RwSignal::default(),
            loads: LongJob::new(read_loads),
        }
    }

    /// Forgets everything, before another project is opened.
    pub fn clear(self) {
        self.exploration.set(Exploration::default());
        self.picture.set(None);
        self.details.set(None);
        self.found.set(SearchResults::default());
        self.loads.forget();
    }

    /// Stores an answer from the planning worker.
    pub fn receive(self, reply: TopologyReply) {
        match reply {
            TopologyReply::Picture(picture) => self.picture.set(Some(Arc::new(picture))),
            TopologyReply::Details(details) => self.details.set(Some(details)),
            TopologyReply::Found(results) => self.found.set(results),
            TopologyReply::Missing(failures) => self.missing.set(failures),
        }
    }
}

/// Takes the loads out of a reply, if it has them.
fn read_loads(_project: &Project, reply: WorkerReply) -> Option<Result<PlayedLoads, InputError>> {
    match reply {
        WorkerReply::LineLoads(loads) => Some(loads),
        _ => None,
    }
}
