//! A fabric with its links coloured by load, at a moment that a slider chooses.

use closplan_core::base::units::format_thousands;
use closplan_core::flow::SimulationDetail;
use closplan_editor::topology::{Ink, heat_level};
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::topology::{LoadDrawing, load_drawing};

/// Draws the map of link loads, with a histogram of the same moment.
pub fn load_map(state: AppState, detail: Memo<SimulationDetail>) -> AnyView {
    let LoadDrawing { view, moment } = load_drawing(state);
    let link_counts = Memo::new(move |_| Some(detail.read().frames.get(moment.get())?.histogram));
    let has_no_frames = move || detail.read().frames.is_empty();

    view! {
        <section class="panel map" aria-label="Link load" hidden=has_no_frames>
            <header>
                <h2>"Link load"</h2>
                <p class="hint">"Each line and each device shows the load of its busiest link."</p>
            </header>
            {view}
            {move || link_counts.get().map(histogram)}
        </section>
    }
    .into_any()
}

/// Draws how many links are in each tenth of the range of load.
fn histogram(link_counts: [u32; 10]) -> AnyView {
    let tallest_count = link_counts.into_iter().max().unwrap_or(0).max(1);
    let mut bars = Vec::new();
    let mut spoken_titles = Vec::new();

    for (tenth, count) in link_counts.into_iter().enumerate() {
        let count_text = format_thousands(count);
        let title = format!("{count_text} at {} to {}%", tenth * 10, tenth * 10 + 10);
        if count > 0 {
            spoken_titles.push(title.clone());
        }

        // A bar has the colour of a load near the top of its range.
        let ink = Ink::Heat(heat_level((tenth as f32 + 0.9) / 10.0));
        let height = format!("{}%", f64::from(count) / f64::from(tallest_count) * 100.0);
        let label = (count > 0).then_some(count_text);
        bars.push(view! {
            <i title=title data-ink=ink.name() style:height=height><small>{label}</small></i>
        });
    }

    view! {
        <figure class="chart">
            <figcaption>"Links by load, in every fabric that carries traffic"</figcaption>
            <div class="histogram" role="img" aria-label=spoken_titles.join(". ")>{bars}</div>
            <div class="scale" aria-hidden="true">
                <span>"0"</span>
                <span>"50%"</span>
                <span>"100%"</span>
            </div>
        </figure>
    }
    .into_any()
}
