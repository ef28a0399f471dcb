//! The program that runs both the page and the model workers.
//!
//! The page holds the project and draws results, and the model workers calculate them. They are one
//! program so that the browser downloads and compiles the core only once.
//!
//! - `state` holds the page's signals, and `view` draws them.
//! - `keyboard` and `pointer` turn events into `actions`, which change the project through
//!   `editing` and `prices`. `typing` holds a field's text until then. `focus` and `double_click`
//!   correct the browser's own behaviour. `presenting` locks the design and hides private prices.
//! - `opening` and `autosave` move projects out of and into the `store`, which mirrors the
//!   `database` and journals to `web_storage`. `save_state` says how far saving has come, and
//!   `persistence` asks the browser to keep what is saved.
//! - `welcome` greets a first visit, and leads the tour.
//! - `exports` writes files, with `png` for pictures. It sends a `file_request` to the second
//!   program, `files`, which holds the large readers and writers, and the long studies.
//! - `results` and `long_job` ask the workers for figures over a `channel`. `serve` and
//!   `model_worker` are the workers' side.
//! - `browser` wraps the browser's small services, such as downloads and the clipboard.

#![recursion_limit = "256"]

mod actions;
mod autosave;
mod browser;
mod channel;
mod database;
mod double_click;
mod editing;
mod exports;
mod file_request;
mod focus;
mod job_signals;
mod keyboard;
mod long_job;
mod model_library;
mod model_worker;
mod opening;
mod persistence;
mod png;
mod pointer;
mod presenting;
mod prices;
mod results;
mod save_state;
mod serve;
mod state;
mod store;
mod topology_signals;
mod typing;
mod view;
mod web_storage;
mod welcome;

fn main() {
    // A worker has no window.
    if web_sys::window().is_none() {
        model_worker::serve_model_jobs();
        return;
    }

    std::panic::set_hook(Box::new(|panic| browser::show_crash(&panic.to_string())));
    wasm_bindgen_futures::spawn_local(start_page());
}

/// Reads the saved designs, then replaces the loading notice with the interface.
async fn start_page() {
    store::BrowserStore::load().await;

    if let Some(loading_notice) = leptos::prelude::document().get_element_by_id("loading") {
        loading_notice.remove();
    }
    leptos::mount::mount_to_body(view::app);
}
