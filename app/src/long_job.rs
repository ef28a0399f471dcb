//! A job that may run for long. It has a dedicated worker, so that it holds up no other figure.

use std::sync::Arc;

use closplan_core::base::{ErrorCode, InputError};
use closplan_core::design::Project;
use closplan_editor::worker_jobs::{WorkerJob, WorkerReply};
use leptos::prelude::*;

use crate::channel::Channel;

/// How far a [`LongJob`] has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobStatus {
    /// The job has finished, or has never been run.
    Done,
    /// The job is running, and this share of it, from 0 to 1, is done.
    Running(f64),
    Cancelled,
}

/// Takes a result, whole or partial, out of a worker's reply about a project. It returns `None` for
/// a reply that holds no result.
type ReplyReader<T> = fn(&Project, WorkerReply) -> Option<Result<T, InputError>>;

/// The signals of a job that reports progress and can be cancelled. `T` is its result.
pub struct LongJob<T: 'static> {
    pub status: RwSignal<JobStatus>,
    /// The last result, which stays on screen during the next run.
    pub last: RwSignal<Option<Result<Arc<T>, InputError>>>,
    /// Whether the last result belongs to the run that was last asked for.
    pub is_current: RwSignal<bool>,
    request: StoredValue<Option<JobRequest>>,
    /// This is `None` only during construction, since the channel's callback needs the job.
    channel: StoredValue<Option<Channel>, LocalStorage>,
}

/// The run that was last asked for.
#[derive(Clone, PartialEq)]
struct JobRequest {
    project: Arc<Project>,
    job: WorkerJob,
}

// Deriving `Clone` and `Copy` would require them of `T`.
impl<T> Clone for LongJob<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for LongJob<T> {}

impl<T: Send + Sync> LongJob<T> {
    /// Creates an idle job. Its worker starts with the first run.
    pub fn new(read_reply: ReplyReader<T>) -> Self {
        let job = Self {
            status: RwSignal::new(JobStatus::Done),
            last: RwSignal::new(None),
            is_current: RwSignal::new(false),
            request: StoredValue::new(None),
            channel: StoredValue::new_local(None),
        };

        let channel = Channel::new(move |reply| job.receive(reply, read_reply));
        job.channel.set_value(Some(channel));
        job
    }

    /// Runs a job on a project, unless that same run is already under way or has given its answer.
    pub fn run(self, project: Project, job: WorkerJob) {
        let project = Arc::new(project);
        let request = Some(JobRequest { project, job });

        let is_new = self.request.get_value() != request;
        if is_new || self.was_cut_short() {
            self.request.set_value(request);
            self.restart();
        }
    }

    /// Whether the last run was cancelled, or lost its worker. Another try may then succeed.
    fn was_cut_short(self) -> bool {
        match self.status.get_untracked() {
            JobStatus::Running(_) => false,
            JobStatus::Cancelled => true,
            JobStatus::Done => {
                let last = self.last.read_untracked();
                matches!(&*last, Some(Err(error)) if error.code == ErrorCode::System)
            }
        }
    }

    /// Starts the run that was last asked for from its beginning.
    pub fn restart(self) {
        self.is_current.set(false);

        if let Some(channel) = self.channel.get_value()
            && let Some(request) = self.request.get_value()
        {
            self.status.set(JobStatus::Running(0.0));
            channel.replace(&request.project, &[request.job]);
        }
    }

    /// Stops the run that is under way. Any partial result stays.
    pub fn cancel(self) {
        if self.is_running()
            && let Some(channel) = self.channel.get_value()
            && let Some(request) = self.request.get_value()
        {
            self.status.set(JobStatus::Cancelled);

            // Replacing the work with no jobs cancels the one that is running.
            channel.replace(&request.project, &[]);
        }
    }

    /// Cancels the job, and drops its request and its result.
    pub fn forget(self) {
        untrack(|| self.cancel());
        self.request.set_value(None);
        self.last.set(None);
    }

    /// Whether a run is under way.
    pub fn is_running(self) -> bool {
        matches!(self.status.try_get(), Some(JobStatus::Running(_)))
    }

    /// The project that was last asked about.
    pub fn project(self) -> Option<Arc<Project>> {
        self.request.get_value().map(|request| request.project)
    }

    /// Takes a progress report or the final reply. `reply` is `None` if the worker has died.
    fn receive(self, reply: Option<WorkerReply>, read_reply: ReplyReader<T>) {
        let status = match reply {
            Some(WorkerReply::Progress(share_done, _)) => JobStatus::Running(share_done),
            _ => JobStatus::Done,
        };

        let mut result = None;
        if let Some(reply) = reply
            && let Some(project) = self.project()
        {
            result = read_reply(&project, reply);
        }

        // A progress report need not hold a result, but a run that ends without one has failed.
        if result.is_none() && status == JobStatus::Done {
            result = Some(Err(InputError::new(
                ErrorCode::System,
                "The run stopped, perhaps for lack of memory or of a connection. The design is unchanged.",
            )));
        }

        if let Some(result) = result {
            self.last.set(Some(result.map(Arc::new)));
            self.is_current.set(true);
        }
        self.status.set(status);
    }
}
