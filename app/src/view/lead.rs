//! The answer that a view leads with: a sentence, and a few large figures.

pub use closplan_editor::leads::{Lead, LeadFigure};
use leptos::prelude::*;

/// Draws a view's answer as its first panel. Nothing is drawn while the sentence is empty.
pub fn lead(answer: impl Fn() -> Lead + Send + Sync + 'static) -> AnyView {
    panel(Memo::new(move |_| answer()))
}

/// Draws large figures side by side, each over its label.
pub fn lead_figures(figures: Vec<LeadFigure>) -> AnyView {
    let figures = figures.into_iter().map(|figure| {
        view! {
            <div>
                <dt>{figure.label}</dt>
                <dd>{figure.value}</dd>
            </div>
        }
    });

    view! { <dl class="lead-figures">{figures.collect_view()}</dl> }.into_any()
}

/// Draws the panel. It is apart from [`lead`] so that it is compiled once, and not for each view.
fn panel(answer: Memo<Lead>) -> AnyView {
    let is_empty = move || answer.read().sentence.is_empty();

    view! {
        <section class="panel lead" aria-label="Answer" hidden=is_empty>
            <h2>{move || answer.get().sentence}</h2>
            {move || lead_figures(answer.get().figures)}
        </section>
    }
    .into_any()
}
