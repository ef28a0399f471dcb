//! The page "What should we buy?", which searches for the cheapest design that meets the targets.

use closplan_core::base::units::format_thousands;
use closplan_core::design::Project;
use closplan_core::presentation::charts::plots::{performance_title, search_plot};
use closplan_core::what_if::{PerformanceAxis, SearchResult};
use closplan_editor::leads::split_verdict;
use closplan_editor::what_if::WhatIfAnswer;
use leptos::prelude::*;

use super::candidates::{candidate_detail, candidate_table, missed_target_list};
use super::controls::{note_list, toggle_button};
use super::page::{LatestAnswer, QuestionPage};
use super::plot::clickable_plot;
use super::search_targets::target_settings;
use crate::browser;
use crate::state::AppState;

/// What the user has chosen to look at in the plot of candidates.
#[derive(Clone, Copy)]
struct PlotChoices {
    axis: RwSignal<PerformanceAxis>,
    /// The titles of the chosen candidate. Unlike its index, they hold while results stream in.
    candidate_titles: RwSignal<Option<Vec<String>>>,
}

/// Builds the page that plots and lists the search's candidates.
pub fn page(state: AppState, answer: LatestAnswer) -> QuestionPage {
    let choices = PlotChoices {
        axis: RwSignal::new(PerformanceAxis::Throughput),
        candidate_titles: RwSignal::new(None),
    };

    // Other targets or another workload make a new search, which starts from its winner.
    let requirements = Memo::new(move |_| {
        let project = state.project.read();
        (project.questions.targets.clone(), project.workload.clone())
    });
    Effect::watch(
        move || requirements.track(),
        move |(), _, _| choices.candidate_titles.set(None),
        false,
    );

    let on_click = move |index| choices.choose_candidate(answer, index);
    let results = move || {
        let answer = answer.get()?;
        let project = state.results.what_if_study.project()?;
        let WhatIfAnswer::Search(search) = &*answer else {
            return None;
        };

        Some(view! {
            {search_panel(state, search, &project, choices, on_click)}
            {candidate_table(state, search, &project)}
        })
    };

    QuestionPage {
        results: results.into_any(),
        settings: target_settings(state),
    }
}

impl PlotChoices {
    /// Records the candidate at `index` of the latest answer as the chosen one.
    fn choose_candidate(self, answer: LatestAnswer, index: usize) {
        let answer = answer.get();
        let Some(WhatIfAnswer::Search(search)) = answer.as_deref() else {
            return;
        };

        let candidate = search.candidates.get(index);
        let titles = candidate.map(|candidate| candidate.titles.clone());
        self.candidate_titles.set(titles);

        // The plot is drawn again with the new choice, which would lose the keyboard's place.
        browser::focus(format!("[data-dot='{index}']"));
    }

    /// Returns the index of the candidate that the user chose, or else that of the winner.
    fn candidate_index(self, search: &SearchResult) -> Option<usize> {
        let titles = self.candidate_titles.read();
        search
            .candidates
            .iter()
            .position(|candidate| Some(&candidate.titles) == titles.as_ref())
            .or(search.winner_index())
    }

    /// Returns the axis that the user chose if it is available, or else the first that is.
    fn shown_axis(self, available: &[PerformanceAxis]) -> PerformanceAxis {
        let chosen = self.axis.get();
        if available.contains(&chosen) {
            return chosen;
        }
        available
            .first()
            .copied()
            .unwrap_or(PerformanceAxis::Collective)
    }
}

/// Draws the verdict, the plot of cost against performance, and the chosen candidate.
fn search_panel(
    state: AppState,
    search: &SearchResult,
    project: &Project,
    choices: PlotChoices,
    on_click: impl Fn(usize) + Copy + 'static,
) -> AnyView {
    let axes = measured_axes(search);
    let shown_axis = choices.shown_axis(&axes);
    let axis_buttons = axes.into_iter().map(|axis| {
        let title = performance_title(project, axis);
        toggle_button(
            title,
            move || axis == shown_axis,
            move || choices.axis.set(axis),
        )
    });

    let chosen_index = choices.candidate_index(search);
    let plot = search_plot(search, project, shown_axis)
        .map(|plot| clickable_plot(plot, chosen_index, on_click));
    let detail = chosen_index.map(|index| candidate_detail(state, search, project, index));
    let best_network = search
        .describe_best_network()
        .map(|sentence| view! { <p class="hint" data-best-network="">{sentence}</p> });

    view! {
        <section class="panel lead" aria-label="Search">
            {verdict(search)}
            {missed_target_list(&search.binding)}
            {best_network}
            <p class="hint">{coverage_text(search)}</p>
            <div class="frontier" hidden=search.candidates.is_empty()>
                <div>
                    <div class="topics segments" role="group" aria-label="Performance">
                        {axis_buttons.collect_view()}
                    </div>
                    {plot}
                    <p class="hint">
                        "The diamond is the first choice, and hollow points miss a \
                         target. The line is the Pareto front: nothing cheaper performs as well."
                    </p>
                </div>
                {detail}
            </div>
            {note_list(&search.notes)}
        </section>
    }
    .into_any()
}

/// Draws the search's answer in large type, over the sentences that qualify it.
fn verdict(search: &SearchResult) -> AnyView {
    let text = match search.verdict.as_str() {
        "" => split_verdict("Searching…"),
        verdict => split_verdict(verdict),
    };

    view! {
        <header role="status">
            <h2 class:halts=!search.binding.is_empty()>{text.answer.to_owned()}</h2>
            <p>{text.detail.to_owned()}</p>
        </header>
    }
    .into_any()
}

/// Returns the axes on which at least one candidate has a figure.
fn measured_axes(search: &SearchResult) -> Vec<PerformanceAxis> {
    let mut axes = PerformanceAxis::ALL.to_vec();
    axes.retain(|&axis| {
        let mut candidates = search.candidates.iter();
        candidates.any(|candidate| candidate.performance(axis).is_some())
    });
    axes
}

/// Says how many designs the search covers, and how many of them it has modelled.
fn coverage_text(search: &SearchResult) -> String {
    let design_count = format_thousands(search.space);
    let mut text = format!("The search covers {design_count} designs.");

    if !search.candidates.is_empty() {
        let modelled_count = format_thousands(search.candidates.len() as u64);
        text += &format!(" It cabled and modelled the best {modelled_count}.");
    }
    text
}
