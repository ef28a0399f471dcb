//! A worker's side of the conversation with the page. The page's side is in `channel.rs`.

use gloo::events::EventListener;
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

/// Answers every message from the page, one at a time.
pub fn serve(mut answer: impl FnMut(JsValue) -> JsValue + 'static) {
    let listener = EventListener::new(&worker_scope(), "message", move |event| {
        let message = event.unchecked_ref::<MessageEvent>().data();
        post_to_page(&answer(message));
    });
    listener.forget();

    // A job posted before the listener exists would be lost, so the page waits for this "ready"
    // message.
    post_to_page(&JsValue::TRUE);
}

/// Sends a job's progress, in an array, so that the page can tell it from the answer without parsing
/// it.
pub fn post_progress(progress: String) {
    post_to_page(&Array::of1(&progress.into()));
}

/// Sends a message from this worker to the page.
fn post_to_page(message: &JsValue) {
    // Posting fails only for a value that cannot be cloned, and these are text and bytes.
    let _ = worker_scope().post_message(message);
}

fn worker_scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
