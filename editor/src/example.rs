//! The design that a first visit opens on. The build answers its jobs, so that the first screen waits for no worker.

use closplan_core::compose::templates;
use closplan_core::document::Project;
use closplan_core::json;

use crate::jobs::{Answer, Engine, Job, MODELLING, PLANNING, decode, encode};

pub fn project() -> Project {
    templates()[0].project().unwrap_or_else(|_| Project::empty("Untitled"))
}

/// The first job and then every answer, as a JSON list of messages.
pub fn write_answers() -> String {
    let (basis, mut engine) = (project().basis(), Engine::default());
    let answers = PLANNING.into_iter().chain(MODELLING).map(|job| engine.reply(&encode(&basis, job), drop));
    json::to_text(&Vec::from_iter([encode(&basis, Job::Summary)].into_iter().chain(answers)))
}

/// None, unless they were written for this very project.
pub fn read_answers(written: &str, basis: &Project) -> Vec<Answer> {
    let messages: Vec<String> = json::from_text(written).unwrap_or_default();
    let answers = messages.split_first().filter(|(job, _)| **job == encode(basis, Job::Summary));
    answers.into_iter().flat_map(|(_, answers)| answers).filter_map(|answer| decode(answer)).collect()
}
