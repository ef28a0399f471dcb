//! The design with its links coloured by load, at a moment that a slider chooses.

use closplan_core::base::units::{format_percent, format_thousands};
use closplan_core::design::BundleId;
use closplan_core::flow::{LinkLoadFrame, SimulationDetail};
use closplan_core::presentation::canvas::Wire;
use closplan_editor::topology::{HEAT_LEVELS, heat_level};
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::diagram::{card, failure_badges, region, size_style, view_box};

/// How much wider a line is drawn here than on the canvas.
const EXTRA_LINE_WIDTH: f64 = 3.0;

/// The width of the strip of cells that shows the loads of a line's links.
const STRIP_WIDTH: f64 = 120.0;
/// The width of the plate behind a strip and the percentage on its right.
const PLATE_WIDTH: f64 = STRIP_WIDTH + 76.0;
/// How far a strip is moved left, so that it and its percentage are centred together.
const STRIP_SHIFT: f64 = 28.0;

/// The link loads at the chosen moment. There are none before the first run.
type ShownFrame = Memo<Option<LinkLoadFrame>>;

/// Draws the map of link loads, with its slider, histogram and legend.
pub fn load_map(state: AppState, detail: Memo<SimulationDetail>) -> AnyView {
    let slider_index = RwSignal::new(None::<usize>);
    let frame = Memo::new(move |_| {
        let index = shown_frame_index(slider_index, detail);
        detail.read().frames.get(index).cloned()
    });

    let legend = HEAT_LEVELS
        .iter()
        .enumerate()
        .map(|(level, (_, name))| view! { <li data-heat=level>{*name}</li> });

    view! {
        <section class="panel map" aria-label="Link load" hidden=move || frame.read().is_none()>
            <div class="diagram" tabindex="0">
                <svg
                    viewBox=move || view_box(&state.scene.read())
                    style=move || size_style(&state.scene.read())
                    role="img"
                    aria-label="The design, with each line coloured by its busiest link"
                >
                    {move || diagram(state, detail, frame)}
                </svg>
            </div>
            <div class="beside">
                <h2>"Link load"</h2>
                {time_slider(slider_index, detail, frame)}
                {move || frame.get().map(|frame| histogram(frame.histogram))}
                <ul class="heats">{legend.collect_view()}</ul>
                <p class="hint">
                    "A line has the colour of its busiest link. \
                     Its strip shows all its links, the busiest first."
                </p>
            </div>
        </section>
    }
    .into_any()
}

/// The frame that the slider has been moved to, or until then the run's opening frame.
fn shown_frame_index(
    slider_index: RwSignal<Option<usize>>,
    detail: Memo<SimulationDetail>,
) -> usize {
    match slider_index.get() {
        // A new run may have fewer frames than the one for which the slider was set.
        Some(index) => index.min(last_frame_index(detail)),
        None => detail.read().opening_frame(),
    }
}

fn last_frame_index(detail: Memo<SimulationDetail>) -> usize {
    detail.read().frames.len().saturating_sub(1)
}

/// Draws the slider that chooses a frame of the run, under that frame's time.
fn time_slider(
    slider_index: RwSignal<Option<usize>>,
    detail: Memo<SimulationDetail>,
    frame: ShownFrame,
) -> AnyView {
    let time = move || match frame.get() {
        Some(frame) => frame.time.to_string(),
        None => String::new(),
    };
    let last_index = move || last_frame_index(detail);
    let shown_index = move || shown_frame_index(slider_index, detail);
    let slide = move |event| slider_index.set(event_target_value(&event).parse().ok());

    view! {
        <label class="moment">
            <span>"At " <b>{time}</b></span>
            <input
                type="range"
                aria-label="Time"
                aria-valuetext=time
                min="0"
                max=last_index
                prop:value=shown_index
                on:input=slide
            />
        </label>
    }
    .into_any()
}

/// Draws the design from back to front. Only its lines and strips follow the slider.
fn diagram(state: AppState, detail: Memo<SimulationDetail>, frame: ShownFrame) -> AnyView {
    let scene = state.scene.read();
    let lines = scene.wires.iter().map(|wire| coloured_line(wire, frame));
    let strips = scene.wires.iter().map(|wire| load_strip(wire, frame));

    view! {
        {scene.regions.iter().map(region).collect_view()}
        {lines.collect_view()}
        {scene.cards.iter().map(card).collect_view()}
        {strips.collect_view()}
        {failure_badges(&scene, &detail.read().failures)}
    }
    .into_any()
}

/// Draws a line in the colour of its busiest link.
fn coloured_line(wire: &Wire, frame: ShownFrame) -> AnyView {
    let bundle_id = wire.id;
    let level = move || {
        let loads = link_loads(frame, bundle_id);
        heat_level(loads.first().copied().unwrap_or(0.0))
    };

    view! {
        <path
            class="link"
            d=wire.path.clone()
            stroke-width=wire.width + EXTRA_LINE_WIDTH
            data-heat=level
        />
    }
    .into_any()
}

/// Draws the loads of a line's links in place of its label. A line with no label has no strip.
fn load_strip(wire: &Wire, frame: ShownFrame) -> AnyView {
    let bundle_id = wire.id;
    let title = wire.title.clone();
    let has_label = !wire.text.is_empty();

    let centre = wire.label_area.centre();
    let left = centre.x - STRIP_WIDTH / 2.0 - STRIP_SHIFT;
    let transform = format!("translate({left} {})", centre.y);

    let strip = move || {
        if !has_label {
            return None;
        }

        let loads = link_loads(frame, bundle_id);
        let highest_load = f64::from(*loads.first()?);

        // `format_percent` would give three digits, and a load is shown in whole percent.
        let percentage = format_percent((highest_load * 100.0).round() / 100.0);

        Some(view! {
            <g class="strip" data-line=title.clone() transform=transform.clone()>
                <rect class="plate" x="-6" y="-15" width=PLATE_WIDTH height="30" rx="6" />
                {strip_cells(&loads)}
                <text x=STRIP_WIDTH + 5.0 y="7">{percentage}</text>
            </g>
        })
    };
    strip.into_any()
}

/// Draws a cell for each load, side by side across the strip and one unit apart.
fn strip_cells(loads: &[f32]) -> AnyView {
    let pitch = STRIP_WIDTH / loads.len() as f64;
    let width = pitch - 1.0;

    let cells = loads.iter().enumerate().map(|(index, load)| {
        let x = index as f64 * pitch;
        view! { <rect x=x y="-9" width=width height="18" data-heat=heat_level(*load) /> }
    });
    cells.collect_view().into_any()
}

/// Returns the sampled loads of a bundle's links, highest first. An unused bundle has none.
fn link_loads(frame: ShownFrame, bundle_id: BundleId) -> Vec<f32> {
    let frame = frame.read();
    let Some(frame) = frame.as_ref() else {
        return Vec::new();
    };

    match frame.bundles.iter().find(|(id, _)| *id == bundle_id) {
        Some((_, loads)) => loads.clone(),
        None => Vec::new(),
    }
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
        let level = heat_level((tenth as f32 + 0.9) / 10.0);
        let height = format!("{}%", f64::from(count) / f64::from(tallest_count) * 100.0);
        let label = (count > 0).then_some(count_text);
        bars.push(view! {
            <i title=title data-heat=level style:height=height><small>{label}</small></i>
        });
    }

    view! {
        <figure class="chart">
            <figcaption>"Links by load"</figcaption>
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
