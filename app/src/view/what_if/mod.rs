//! The What-if view: five questions, each with its answer and a column of settings.
//!
//! This file sends the chosen question to a worker and shows its `page`. The pages are
//! `failure_impact`, `failure_ranking` (with `random_failures` as its second mode), `comparison`,
//! `sweep` and `search`. The comparison is helped by `verdict`, `differences`, `options` and
//! `earlier_states`, and the search by `search_targets` and `candidates`.
//! All share `controls`, `tables`, `same_rows` and `plot`.

mod candidates;
mod comparison;
mod controls;
mod differences;
mod earlier_states;
mod failure_impact;
mod failure_ranking;
mod options;
mod page;
mod plot;
mod random_failures;
mod same_rows;
mod search;
mod search_targets;
mod sweep;
mod tables;
mod verdict;

use closplan_editor::what_if::WhatIfQuestion;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use self::controls::toggle_button;
use self::options::ComparisonScope;
use self::page::{LatestAnswer, QuestionPage};
use crate::state::AppState;
use crate::view::progress::progress;

const QUESTIONS: [(WhatIfQuestion, &str); 5] = [
    (WhatIfQuestion::Break, "What if this fails?"),
    (WhatIfQuestion::Rank, "What is the worst failure?"),
    (WhatIfQuestion::Compare, "A or B?"),
    (WhatIfQuestion::Sweep, "What if we change a setting?"),
    (WhatIfQuestion::Search, "What should we buy?"),
];

/// Draws the What-if view, and keeps the answer to its question up to date.
pub fn what_if(state: AppState) -> AnyView {
    let job = state.results.what_if_study;
    let question = Memo::new(move |_| state.question.get());
    let scope = ComparisonScope::new(state);
    run_on_change(state, question, scope);

    let answer = Signal::derive(move || job.last.get()?.ok());
    let is_outdated = move || !job.is_current.get();
    let content = move || {
        let page = question_page(state, question.get(), answer, scope);
        view! {
            <div class="results" tabindex="0">
                {progress(job)}
                <div class="found" class:outdated=is_outdated>
                    {error_panel(state)}
                    {page.results}
                </div>
            </div>
            <aside class="inspector" aria-label="Settings">{page.settings}</aside>
        }
    };

    view! {
        <div class="page what-if">
            {question_buttons(state)}
            {content}
        </div>
    }
    .into_any()
}

/// Runs the question again whenever it or its input changes, until the view is closed.
fn run_on_change(state: AppState, question: Memo<WhatIfQuestion>, scope: ComparisonScope) {
    let job = state.results.what_if_study;

    let input = Memo::new(move |_| {
        let question = question.get();
        let project = match &*scope.with_earlier_state.read() {
            // That project has two options: the earlier state and the shown option.
            Some(project) if question == WhatIfQuestion::Compare => {
                question.input_project(project, &[0, 1])
            }
            _ => question.input_project(&state.priced_project.read(), &scope.option_indices.read()),
        };
        (project, question)
    });

    Effect::new(move || {
        // Starting or stopping presenting drops a priced answer, even if no price changes.
        state.is_presenting.track();

        let (project, question) = input.get();
        job.run(project, WorkerJob::WhatIf(question));
    });
    on_cleanup(move || untrack(|| job.cancel()));
}

fn question_page(
    state: AppState,
    question: WhatIfQuestion,
    answer: LatestAnswer,
    scope: ComparisonScope,
) -> QuestionPage {
    match question {
        WhatIfQuestion::Break => failure_impact::page(state, answer),
        WhatIfQuestion::Rank => failure_ranking::page(state, answer),
        WhatIfQuestion::Sample => random_failures::page(state, answer),
        WhatIfQuestion::Compare => comparison::page(state, answer, scope),
        WhatIfQuestion::Sweep => sweep::page(state, answer),
        WhatIfQuestion::Search => search::page(state, answer),
    }
}

/// Draws a button for each question. That of the shown one is pressed.
fn question_buttons(state: AppState) -> AnyView {
    let buttons = QUESTIONS.map(|(question, label)| {
        let is_asked = move || match state.question.get() {
            // Random failures are a mode of the ranking, and have no button here.
            WhatIfQuestion::Sample => question == WhatIfQuestion::Rank,
            asked => question == asked,
        };
        toggle_button(label, is_asked, move || state.question.set(question))
    });

    let is_about_any_failure = Memo::new(move |_| {
        matches!(
            state.question.get(),
            WhatIfQuestion::Rank | WhatIfQuestion::Sample
        )
    });
    let modes = move || {
        let buttons = || failure_ranking::failure_mode_buttons(state);
        is_about_any_failure.get().then(buttons)
    };

    view! {
        <div class="question-bar">
            <div class="questions topics" role="group" aria-label="Questions">{buttons}</div>
            {modes}
        </div>
    }
    .into_any()
}

/// Says why the current question has no answer, if its run ended in an error.
fn error_panel(state: AppState) -> AnyView {
    let job = state.results.what_if_study;

    let panel = move || {
        let error = job.last.get()?.err()?;
        if !job.is_current.get() {
            return None;
        }

        Some(view! {
            <section class="panel cannot-run" role="status">
                <h2>"This question cannot be answered yet"</h2>
                <p>{error.message}</p>
            </section>
        })
    };
    panel.into_any()
}
