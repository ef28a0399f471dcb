//! The verdict that the page "A or B?" opens with.

use closplan_core::what_if::{ComparisonVerdict, TradeoffText, VerdictText};
use leptos::prelude::*;

use crate::view::explanation::steps;

/// Draws what each option saves and loses, which is the better buy, and the working behind that.
pub fn verdict_panel(verdict: &ComparisonVerdict) -> AnyView {
    let text = VerdictText::new(verdict);

    let mut headings = Vec::new();
    for (number, tradeoff) in (1_u32..).zip(&text.tradeoffs) {
        headings.push(view! { <h2 data-tradeoff=number>{tradeoff.sentence.clone()}</h2> });
    }

    let better_buy = text
        .better_buy
        .map(|sentence| view! { <p data-better-buy="">{sentence}</p> });
    let interruptions = text
        .interruptions
        .into_iter()
        .map(|sentence| view! { <p data-interruptions="">{sentence}</p> });
    let network = text
        .network
        .map(|sentence| view! { <p data-network="">{sentence}</p> });

    view! {
        <section class="panel lead comparison-verdict" aria-label="Verdict">
            {headings}
            {better_buy}
            {interruptions.collect_view()}
            {network}
            <p class="hint">{text.caveats.join(" ")}</p>
            {working(&text.tradeoffs)}
        </section>
    }
    .into_any()
}

/// Draws the steps behind each option's line, folded away. With no steps it draws nothing.
fn working(tradeoffs: &[TradeoffText]) -> Option<AnyView> {
    let mut parts = Vec::new();
    for tradeoff in tradeoffs {
        if !tradeoff.working.0.is_empty() {
            parts.push(view! { <h3>{tradeoff.name.clone()}</h3> {steps(&tradeoff.working)} });
        }
    }
    if parts.is_empty() {
        return None;
    }

    let details = view! {
        <details class="why">
            <summary><span class="name">"How this was calculated"</span></summary>
            {parts}
        </details>
    };
    Some(details.into_any())
}
