//! A model worker. It keeps the port map of the last design that it saw, and answers the page's
//! jobs.

use closplan_editor::job_runner::JobRunner;

use crate::serve::{post_progress, serve};

/// Answers the page's jobs for as long as the worker lives.
pub fn serve_model_jobs() {
    let mut runner = JobRunner::default();

    serve(move |message| {
        let job = message.as_string().unwrap_or_default();
        runner.reply(&job, post_progress).into()
    });
}
