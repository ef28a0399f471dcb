//! A worker with a queue. Newer work replaces older, and a job that drags on is ended with its worker.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem::discriminant;
use std::rc::Rc;
use std::sync::Arc;

use closplan_core::document::Project;
use closplan_editor::jobs::{self, Answer, Job};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};

/// A new worker takes about this long to start, so waiting any longer for a stale job is a loss.
const PATIENCE_MILLISECONDS: u32 = 150;

/// `None` means that the worker died.
type Listener = dyn Fn(Option<Answer>);

#[derive(Clone)]
pub struct Channel {
    inner: Rc<RefCell<Inner>>,
    listener: Rc<Listener>,
}

#[derive(Default)]
struct Inner {
    running: Option<Running>,
    queue: VecDeque<(Arc<Project>, Job)>,
    is_held: bool,
}

struct Running {
    worker: Spawned,
    status: Status,
}

enum Status {
    Starting,
    Idle,
    Busy,
    /// Busy with a job whose answer nobody wants. The timer ends the worker unless it is dropped first.
    Stale {
        _timer: Timeout,
    },
}

/// A worker that ends when it is dropped.
struct Spawned {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Spawned {
    /// The one place where workers are started. The listener gets `undefined` if the worker fails.
    fn new(name: &str, listener: Rc<dyn Fn(JsValue)>) -> Option<Self> {
        let worker = crate::browser::start_worker(name).ok()?;
        let on_error = Rc::clone(&listener);
        let listeners = [
            EventListener::new(&worker, "message", move |event| {
                listener(event.unchecked_ref::<MessageEvent>().data())
            }),
            EventListener::new(&worker, "error", move |_| on_error(JsValue::UNDEFINED)),
        ];
        Some(Self { worker, _listeners: listeners })
    }

    fn post(&self, message: &JsValue) {
        let _ = self.worker.post_message(message);
    }
}

impl Drop for Spawned {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// Runs one job in a worker of its own. A worker that fails replies with `undefined`.
pub fn ask_once(name: &str, job: JsValue, done: impl FnOnce(JsValue) + 'static) {
    // The worker's own listeners keep it alive until it has replied.
    let running: Rc<RefCell<Option<Spawned>>> = Rc::default();
    let (own, done) = (Rc::clone(&running), RefCell::new(Some(done)));
    let listener = Rc::new(move |message: JsValue| {
        if message.as_bool().is_some() {
            own.borrow().iter().for_each(|worker| worker.post(&job));
        } else if let Some(done) = done.take() {
            drop(own.take());
            done(message);
        }
    });
    let spawned = Spawned::new(name, listener.clone());
    if spawned.is_none() {
        listener(JsValue::UNDEFINED);
    }
    running.replace(spawned);
}

impl Channel {
    pub fn new(listener: impl Fn(Option<Answer>) + 'static) -> Self {
        Self { inner: Rc::default(), listener: Rc::new(listener) }
    }

    /// Cancels all earlier work.
    pub fn replace(&self, project: &Arc<Project>, jobs: &[Job]) {
        let mut inner = self.inner.borrow_mut();
        inner.queue = jobs.iter().map(|job| (Arc::clone(project), *job)).collect();
        if let Some(running) = inner.running.as_mut().filter(|running| matches!(running.status, Status::Busy))
        {
            let channel = self.clone();
            let restart = move || {
                channel.inner.borrow_mut().running = None;
                channel.advance();
            };
            running.status = Status::Stale { _timer: Timeout::new(PATIENCE_MILLISECONDS, restart) };
        }
        drop(inner);
        self.advance();
    }

    /// A waiting job of the same kind is out of date, and is dropped.
    pub fn push(&self, project: &Arc<Project>, job: Job) {
        self.inner.borrow_mut().queue.retain(|(_, other)| discriminant(other) != discriminant(&job));
        self.inner.borrow_mut().queue.push_back((Arc::clone(project), job));
        self.advance();
    }

    /// While it is held, the worker starts up and begins no job.
    pub fn hold(&self, is_held: bool) {
        self.inner.borrow_mut().is_held = is_held;
        self.advance();
    }

    fn advance(&self) {
        let mut inner = self.inner.borrow_mut();
        let Inner { running, queue, is_held } = &mut *inner;
        if running.is_none() && !queue.is_empty() {
            *running = self.spawn();
            if running.is_none() {
                drop(inner);
                return self.fail();
            }
        }
        if let Some(running) = running.as_mut().filter(|running| matches!(running.status, Status::Idle))
            && !*is_held
            && let Some((project, job)) = queue.pop_front()
        {
            running.status = Status::Busy;
            running.worker.post(&jobs::encode(&project, job).into());
        }
    }

    fn spawn(&self) -> Option<Running> {
        let channel = self.clone();
        let listener = move |message: JsValue| match message.dyn_ref::<js_sys::Array>() {
            Some(interim) => channel.report(interim.get(0).as_string()),
            None if message.is_undefined() => channel.fail(),
            None => channel.receive(message.as_string()),
        };
        Some(Running { worker: Spawned::new("worker", Rc::new(listener))?, status: Status::Starting })
    }

    fn report(&self, message: Option<String>) {
        let is_wanted = matches!(self.inner.borrow().running, Some(Running { status: Status::Busy, .. }));
        if let Some(message) = message.filter(|_| is_wanted) {
            (self.listener)(jobs::decode(&message));
        }
    }

    fn receive(&self, message: Option<String>) {
        let finished = self
            .inner
            .borrow_mut()
            .running
            .as_mut()
            .map(|running| std::mem::replace(&mut running.status, Status::Idle));
        if let (Some(Status::Busy), Some(message)) = (finished, message) {
            (self.listener)(jobs::decode(&message));
        }
        self.advance();
    }

    fn fail(&self) {
        let dead = self.inner.take();
        drop(dead);
        (self.listener)(None);
    }
}
