//! How often the job is interrupted, by cause.

use closplan_core::job::InterruptionCause;
use closplan_core::presentation::job_figures::format_interruptions;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::explanation::steps;
use crate::view::widgets::{keyed, meter};

/// Draws the verdict on interruptions, and a bar for each cause that opens to its working.
pub fn interruptions_panel(state: AppState) -> AnyView {
    let reliability = state.results.job.reliability;
    let verdict = move || Some(reliability.read().as_ref()?.verdict.clone());
    let causes = move || reliability.get().unwrap_or_default().causes;

    // The most frequent cause comes first, and fills its bar.
    let full_scale = Memo::new(move |_| match causes().first() {
        // The bars divide by this, so it must not be 0.
        Some(cause) => cause.interruptions_per_month.max(f64::MIN_POSITIVE),
        None => 1.0,
    });
    let rows = keyed(
        causes,
        |cause| cause.key.clone(),
        move |cause| cause_row(cause, full_scale),
    );

    view! {
        <section class="panel causes" aria-label="Interruptions by cause">
            <h2>"Interruptions per month, by cause"</h2>
            <p class="summary">{verdict}</p>
            {rows}
        </section>
    }
    .into_any()
}

/// Draws one cause, which opens to its working. `full_scale` interruptions a month fill its bar.
fn cause_row(cause: Memo<InterruptionCause>, full_scale: Memo<f64>) -> AnyView {
    let is_network = cause.read_untracked().is_network;
    let rate = move || cause.read().interruptions_per_month;

    view! {
        <details class="why" class:network=is_network data-cause=cause.read_untracked().key.clone()>
            <summary>
                <span class="name">
                    {move || cause.get().label}
                    {is_network.then(|| view! { " " <small>"network"</small> })}
                </span>
                {meter(move || rate() / full_scale.get())}
                <span class="value">{move || format_interruptions(rate())}</span>
            </summary>
            {move || steps(&cause.read().working)}
        </details>
    }
    .into_any()
}
