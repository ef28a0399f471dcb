//! The worker that holds the port map, and answers the page's jobs.

mod serve;

use closplan_editor::jobs::Engine;

fn main() {
    let mut engine = Engine::default();
    serve::serve(move |job| {
        // Progress goes in a list, so that the page can tell it from the answer without reading it.
        let interim = |message: String| serve::post(&js_sys::Array::of1(&message.into()));
        engine.reply(&job.as_string().unwrap_or_default(), interim).into()
    });
}
