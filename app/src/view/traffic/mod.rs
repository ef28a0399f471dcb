//! The Traffic view: a scenario's settings, and what happens on the design when it runs.

mod brief;
mod closer;
mod entries;
mod map;
mod roce;
mod settings;

pub use brief::brief;
pub use settings::{failures, naming};

use closplan_core::document::Project;
use closplan_core::units::counted;
use closplan_editor::jobs::Job;
use closplan_editor::what_if::Question;
use leptos::prelude::*;

use super::button;
use super::progress::progress;
use crate::state::State;

pub fn traffic(state: State) -> AnyView {
    let exploring = state.results.exploring;
    let scenario = Memo::new(move |_| state.project.read().scenario());
    Effect::new(move || {
        exploring.run(
            Project { scenarios: vec![scenario.get()], ..Project::clone(&state.results.intent.get()) },
            Job::Explore,
        )
    });
    on_cleanup(move || untrack(|| exploring.cancel()));

    let run = Signal::derive(move || exploring.last.get()?.ok());
    let detail = Memo::new(move |_| run.get().and_then(|run| run.1.detail.clone()).unwrap_or_default());
    let refusal = move || {
        let refusal = exploring.last.get()?.err()?;
        Some(
            view! { <section class="panel refusal" role="status"><h2>"This scenario cannot run"</h2><p>{refusal.0}</p></section> },
        )
    };
    let damage = move || {
        let failures = Some(scenario.read().failures.len() as u32).filter(|failures| *failures > 0)?;
        let show = move || state.ask(Question::Break);
        let message = format!(
            "This scenario has {}. The headline figures are for the design with none.",
            counted(failures, "failure", "failures")
        );
        Some(view! { <p class="banner"><span>{message}</span>{button("Show or repair", show)}</p> })
    };
    view! {
        <div class="page traffic">
            <div class="results" tabindex="0">
                {damage}
                {progress(exploring)}
                <div class="found" class:outdated=move || !exploring.is_current.get()>
                    {refusal}
                    {map::map(state, detail, run)}
                    {move || run.get().map(|run| entries::entries(state, &run.0, &run.1))}
                    {closer::closer(state, detail, scenario)}
                </div>
                {roce::sheet(state)}
            </div>
            {settings::settings(state, scenario)}
        </div>
    }
    .into_any()
}
