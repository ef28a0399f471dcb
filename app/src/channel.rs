//! The page's side of the conversation with its workers. The workers' side is in `serve.rs`.
//!
//! A [`Channel`] is a model worker with a queue of jobs. [`ask_once`] starts a worker for a single
//! job.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::discriminant;
use std::rc::Rc;
use std::sync::Arc;

use closplan_core::design::Project;
use closplan_editor::worker_jobs;
use closplan_editor::worker_jobs::{WorkerJob, WorkerReply};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};

/// A new worker takes about this long to start, so waiting any longer for a cancelled job is a
/// loss.
const CANCELLED_JOB_WAIT_MILLISECONDS: u32 = 150;

/// The program that a worker runs.
#[derive(Clone, Copy, PartialEq)]
pub enum WorkerKind {
    /// Answers a [`WorkerJob`].
    Model,
    /// Answers a [`crate::file_request::FileRequest`], or a job that is [`WorkerJob::is_on_demand`].
    Files,
}

impl WorkerKind {
    /// The kind of worker whose program holds a job's code.
    fn for_job(job: &WorkerJob) -> Self {
        if job.is_on_demand() {
            Self::Files
        } else {
            Self::Model
        }
    }

    /// The binary in `app/Cargo.toml` that the worker runs.
    fn program(self) -> &'static str {
        match self {
            Self::Model => "app",
            Self::Files => "files",
        }
    }
}

/// Runs one job in a worker of its own. `on_reply` gets `undefined` if the worker fails.
pub fn ask_once(kind: WorkerKind, job: JsValue, on_reply: impl FnOnce(JsValue) + 'static) {
    // The worker's listener holds this slot, which keeps the worker alive until it has replied.
    let slot: Rc<RefCell<Option<WorkerHandle>>> = Rc::default();
    let listener_slot = Rc::clone(&slot);
    let on_reply = RefCell::new(Some(on_reply));

    let listener = Rc::new(move |message: JsValue| {
        let is_ready_message = message.as_bool().is_some();
        if is_ready_message {
            if let Some(worker) = listener_slot.borrow().as_ref() {
                worker.post(&job);
            }
        } else if let Some(on_reply) = on_reply.take() {
            drop(listener_slot.take());
            on_reply(message);
        }
    });

    match WorkerHandle::start(kind, listener.clone()) {
        Some(worker) => *slot.borrow_mut() = Some(worker),
        None => listener(JsValue::UNDEFINED),
    }
}

/// A model worker with a queue of jobs.
///
/// A worker cannot be interrupted. If a cancelled job takes too long, the channel ends the worker
/// and starts another.
#[derive(Clone)]
pub struct Channel {
    state: Rc<RefCell<ChannelState>>,
    /// Gets each answer, or `None` if the worker has died.
    on_answer: Rc<dyn Fn(Option<WorkerReply>)>,
}

#[derive(Default)]
struct ChannelState {
    /// The worker starts with the first job.
    worker: Option<ModelWorker>,
    queue: VecDeque<QueuedJob>,
    /// Whether queued jobs must wait. See [`Channel::hold`].
    is_held: bool,
}

impl ChannelState {
    /// The kind of worker that the next job needs, unless it has one or must wait for a running job.
    fn kind_to_start(&self) -> Option<WorkerKind> {
        let kind = WorkerKind::for_job(&self.queue.front()?.job);
        let Some(worker) = &self.worker else {
            return Some(kind);
        };

        let is_busy = matches!(worker.status, WorkerStatus::Busy);
        (worker.kind != kind && !is_busy).then_some(kind)
    }
}

struct QueuedJob {
    project: Arc<Project>,
    job: WorkerJob,
}

impl QueuedJob {
    fn new(project: &Arc<Project>, job: WorkerJob) -> Self {
        let project = Arc::clone(project);
        Self { project, job }
    }
}

struct ModelWorker {
    kind: WorkerKind,
    handle: WorkerHandle,
    status: WorkerStatus,
}

enum WorkerStatus {
    Starting,
    Idle,
    Busy,
    /// Busy with a job whose answer nobody wants. The timer ends the worker unless it is dropped
    /// first.
    Cancelled {
        _restart_timer: Timeout,
    },
}

impl Channel {
    /// Creates an idle channel. `on_answer` gets each answer, or `None` if the worker has died.
    pub fn new(on_answer: impl Fn(Option<WorkerReply>) + 'static) -> Self {
        Self {
            state: Rc::default(),
            on_answer: Rc::new(on_answer),
        }
    }

    /// Cancels all earlier work, and queues these jobs instead.
    pub fn replace(&self, project: &Arc<Project>, jobs: &[WorkerJob]) {
        let queue = jobs.iter().map(|job| QueuedJob::new(project, job.clone()));
        self.state.borrow_mut().queue = queue.collect();

        self.cancel_running_job();
        self.start_next_job();
    }

    /// Queues a job. A waiting job of the same kind is out of date, and is dropped.
    pub fn push(&self, project: &Arc<Project>, job: WorkerJob) {
        let mut state = self.state.borrow_mut();
        state
            .queue
            .retain(|waiting| discriminant(&waiting.job) != discriminant(&job));
        state.queue.push_back(QueuedJob::new(project, job));

        // `start_next_job` borrows the state again.
        drop(state);

        self.start_next_job();
    }

    /// While the channel is held, its worker starts up but begins no job.
    pub fn hold(&self, is_held: bool) {
        self.state.borrow_mut().is_held = is_held;
        self.start_next_job();
    }

    /// Disowns the running job, and replaces the worker if that job does not finish soon.
    fn cancel_running_job(&self) {
        let mut state = self.state.borrow_mut();
        let Some(worker) = &mut state.worker else {
            return;
        };
        if !matches!(worker.status, WorkerStatus::Busy) {
            return;
        }

        let channel = self.clone();
        let restart_timer = Timeout::new(CANCELLED_JOB_WAIT_MILLISECONDS, move || {
            channel.state.borrow_mut().worker = None;
            channel.start_next_job();
        });
        worker.status = WorkerStatus::Cancelled {
            _restart_timer: restart_timer,
        };
    }

    /// Starts a worker if one is needed, and gives it the next job if it is idle.
    fn start_next_job(&self) {
        let mut state = self.state.borrow_mut();

        if let Some(kind) = state.kind_to_start() {
            state.worker = self.start_worker(kind);
            if state.worker.is_none() {
                // `report_failure` borrows the state again.
                drop(state);
                self.report_failure();
                return;
            }
        }

        let ChannelState {
            worker,
            queue,
            is_held,
        } = &mut *state;
        if let Some(worker) = worker
            && matches!(worker.status, WorkerStatus::Idle)
            && !*is_held
            && let Some(next) = queue.pop_front()
        {
            worker.status = WorkerStatus::Busy;
            let message = worker_jobs::encode_job(&next.project, next.job);
            worker.handle.post(&message.into());
        }
    }

    /// Starts a model worker, and routes its failures, progress reports and answers.
    fn start_worker(&self, kind: WorkerKind) -> Option<ModelWorker> {
        let channel = self.clone();
        let listener = move |message: JsValue| {
            if message.is_undefined() {
                channel.report_failure();
            } else if let Some(progress) = message.dyn_ref::<js_sys::Array>() {
                channel.pass_on_progress(&progress.get(0));
            } else {
                channel.finish_job(&message);
            }
        };

        let handle = WorkerHandle::start(kind, Rc::new(listener))?;
        Some(ModelWorker {
            kind,
            handle,
            status: WorkerStatus::Starting,
        })
    }

    /// Whether the worker is running a job whose answer is still wanted.
    fn is_busy(&self) -> bool {
        let state = self.state.borrow();
        let status = state.worker.as_ref().map(|worker| &worker.status);
        matches!(status, Some(WorkerStatus::Busy))
    }

    /// Hands on a progress report, unless its job has been cancelled.
    fn pass_on_progress(&self, message: &JsValue) {
        if self.is_busy() {
            self.pass_on(message);
        }
    }

    /// Takes a job's answer, or the "ready" message of a new worker. After either, the worker is
    /// idle.
    fn finish_job(&self, message: &JsValue) {
        // This is read before the status changes, since only that tells a cancelled job apart.
        let is_wanted = self.is_busy();
        if let Some(worker) = &mut self.state.borrow_mut().worker {
            worker.status = WorkerStatus::Idle;
        }

        if is_wanted {
            self.pass_on(message);
        }
        self.start_next_job();
    }

    /// Decodes a worker's message, and hands it to the channel's owner.
    fn pass_on(&self, message: &JsValue) {
        if let Some(text) = message.as_string() {
            (self.on_answer)(worker_jobs::decode_reply(&text));
        }
    }

    /// Drops the worker and its queue. The next job starts a new worker.
    fn report_failure(&self) {
        drop(self.state.take());
        (self.on_answer)(None);
    }
}

/// A worker that ends when it is dropped.
struct WorkerHandle {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl WorkerHandle {
    /// The one place where workers are started. The listener gets `undefined` if the worker fails.
    fn start(kind: WorkerKind, listener: Rc<dyn Fn(JsValue)>) -> Option<Self> {
        let worker = crate::browser::start_worker(kind.program()).ok()?;

        let error_listener = Rc::clone(&listener);
        let on_error = EventListener::new(&worker, "error", move |_| {
            error_listener(JsValue::UNDEFINED)
        });
        let on_message = EventListener::new(&worker, "message", move |event| {
            listener(event.unchecked_ref::<MessageEvent>().data());
        });

        Some(Self {
            worker,
            _listeners: [on_message, on_error],
        })
    }

    fn post(&self, message: &JsValue) {
        // Posting fails only for a value that cannot be cloned, and these are text and bytes.
        let _ = self.worker.post_message(message);
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
