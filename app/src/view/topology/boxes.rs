//! Draws the boxes of switches and hosts. Each is a button, and one of them takes the Tab key.

use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::inspection::{BoxKey, Selected};
use closplan_core::presentation::topology::{Alignment, DeviceBox, NicChip};
use closplan_editor::topology::{BoxPaint, Ink};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::explorer::Explorer;
use super::faces::face;
use super::shapes::{centred_text, inked, label, pile, pill, rectangle, text};

const CORNER_RADIUS: f64 = 6.0;
const PILE_STEP: f64 = 1.5;
const TAG_PADDING: Point = Point::new(4.0, 2.0);

/// The space inside a box's edge when it is seen from close up.
const CLOSE_UP_INSET: f64 = 3.0;
/// The largest size of a device's name from close up, before the zoom.
const CLOSE_UP_FONT_SIZE: f64 = 5.0;
/// The mean width of a letter of that name, as a share of its size.
const LETTER_WIDTH_SHARE: f64 = 0.58;

/// What changes about a box while the layout stays the same.
#[derive(Clone, PartialEq)]
struct BoxLook {
    paint: BoxPaint,
    /// What its badge says, if any of its devices is down.
    damage: Option<String>,
    is_selected: bool,
    /// Whether a lit line ends on it.
    is_lit: bool,
    is_tab_stop: bool,
}

/// Draws every box. `is_close` says whether the zoom is high enough for devices to show their faces.
pub fn boxes(explorer: Explorer, is_close: Memo<bool>) -> AnyView {
    let looks = Memo::new(move |_| box_looks(explorer));

    let buttons = move || {
        let drawing = explorer.drawing.read();
        let mut buttons = Vec::new();
        for (index, device_box) in drawing.boxes.iter().enumerate() {
            let look = Memo::new(move |_| looks.read().get(index).cloned());
            buttons.push(box_button(explorer, index, device_box, look, is_close));
        }
        buttons
    };

    // The tags reach beyond their boxes, so they are drawn over all of them.
    let tags = move || {
        let drawing = explorer.drawing.read();
        let looks = looks.read();
        let boxes = drawing.boxes.iter().zip(looks.iter());
        let tags = boxes.filter_map(|(device_box, look)| box_tags(device_box.area, look));
        tags.collect::<Vec<AnyView>>()
    };

    view! {
        <g>{buttons}</g>
        <g class="tags" aria-hidden="true">{tags}</g>
    }
    .into_any()
}

/// The CSS selector of the box at an index.
pub fn box_selector(index: usize) -> String {
    format!(".topology [data-box='{index}']")
}

/// Works out the look of every box.
fn box_looks(explorer: Explorer) -> Vec<BoxLook> {
    let Some(shown) = explorer.shown.get() else {
        return Vec::new();
    };
    let picture = &shown.picture;
    let drawing = &picture.drawing;

    let find = |key: BoxKey| key.find(drawing);
    let selected_boxes = match explorer.selected.get() {
        Selected::Box(key) => [find(key), None],
        Selected::Pair(from, to) => [find(from), find(to)],
        Selected::Nothing | Selected::Line(_) => [None, None],
    };
    let tab_stop = explorer.exploration.read().current_box.and_then(find);

    let mut looks = Vec::new();
    for (index, paint) in explorer
        .paint(|painter| painter.boxes())
        .into_iter()
        .enumerate()
    {
        let damage = match (
            picture.down_counts[index],
            drawing.boxes[index].devices.len(),
        ) {
            (0, _) => None,
            (_, 1) => Some("Down".to_owned()),
            (count, _) => Some(format!("{count} down")),
        };

        looks.push(BoxLook {
            paint,
            damage,
            is_selected: selected_boxes.contains(&Some(index)),
            is_lit: false,
            is_tab_stop: tab_stop.unwrap_or(0) == index,
        });
    }

    if let Some(details) = &*explorer.details.read() {
        for line in details.lines.iter().filter_map(|&at| drawing.lines.get(at)) {
            looks[line.lower].is_lit = true;
            looks[line.upper].is_lit = true;
        }
    }
    looks
}

/// Draws one box.
fn box_button(
    explorer: Explorer,
    index: usize,
    device_box: &DeviceBox,
    look: Memo<Option<BoxLook>>,
    is_close: Memo<bool>,
) -> AnyView {
    let is = move |test: fn(&BoxLook) -> bool| look.read().as_ref().is_some_and(test);
    let is_stack = device_box.devices.len() > 1;

    let title = device_box.title.clone();
    let spoken_name = move || match look.get().and_then(|look| look.damage) {
        Some(damage) => format!("{title}, {}", damage.to_lowercase()),
        None => title.clone(),
    };
    let press = move |event: MouseEvent| {
        event.stop_propagation();
        explorer.explore(&|exploration, drawing| exploration.press_box(drawing, index));
    };

    let mut body = Vec::new();
    if is_stack {
        body = pile(device_box.area, CORNER_RADIUS, PILE_STEP);
    }
    body.push(rectangle("body", device_box.area, CORNER_RADIUS));
    body.extend(device_box.chips.iter().map(chip));

    let labels = device_box.labels.clone();
    let contents = move || {
        let close_up = is_close.get().then(|| close_up(explorer, index)).flatten();
        close_up.unwrap_or_else(|| labels.iter().map(label).collect())
    };

    view! {
        <g
            class="box"
            class:switch=device_box.tier.is_some()
            class:external=device_box.is_external
            class:lit=move || is(|look| look.is_lit)
            class:down=move || !is_stack && is(|look| look.damage.is_some())
            role="button"
            tabindex=move || if is(|look| look.is_tab_stop) { "0" } else { "-1" }
            aria-label=spoken_name
            aria-pressed=move || is(|look| look.is_selected).to_string()
            data-box=index
            data-ink=move || look.get().map(|look| look.paint.ink.name())
            data-repeats=is_stack
            on:click=press
        >
            {tooltip(device_box.title.clone())}
            {body}
            {contents}
        </g>
    }
    .into_any()
}

/// Gives the shape that holds it a tooltip. The `view!` macro would make an HTML title.
fn tooltip(words: String) -> AnyView {
    leptos::svg::title().child(words).into_any()
}

/// Draws a rail's chip with its number.
fn chip(chip: &NicChip) -> AnyView {
    let number = (chip.rail + 1).to_string();
    let shapes = vec![
        rectangle("chip", chip.area, 3.5),
        centred_text("on-chip", &number, chip.area),
    ];
    inked(Ink::series(chip.rail).name(), shapes)
}

/// Draws the name and the face of a box's device, if the box has only one.
fn close_up(explorer: Explorer, index: usize) -> Option<Vec<AnyView>> {
    let shown = explorer.shown.get()?;
    let device_face = shown.picture.faces.get(index)?.as_ref()?;
    let device_box = &shown.picture.drawing.boxes[index];

    let inset = Point::new(-CLOSE_UP_INSET, -CLOSE_UP_INSET);
    let inside = device_box.area.grown(inset, inset);
    let chip = device_box.chips.first();
    let top = chip.map_or(inside.origin.y, |chip| chip.area.bottom_right().y);

    let name = &device_box.title;
    let fitting_size = inside.size.x / (name.chars().count() as f64 * LETTER_WIDTH_SHARE);
    let font_size = fitting_size.min(CLOSE_UP_FONT_SIZE);
    let baseline = top + CLOSE_UP_FONT_SIZE + 1.0;
    let name_at = Point::new(inside.centre().x, baseline);

    let below_name = Point::new(inside.origin.x, baseline + CLOSE_UP_INSET);
    let face_area = Rect::between(below_name, inside.bottom_right());
    let project = explorer.state.project.read_untracked();

    Some(vec![
        text("name", name, name_at, Alignment::Middle, font_size),
        face(project.design(), device_face, face_area),
    ])
}

/// Draws a box's tag on its bottom edge, and a badge on its top edge if something in it is down.
fn box_tags(area: Rect, look: &BoxLook) -> Option<AnyView> {
    let top = Point::new(area.centre().x, area.origin.y);
    let bottom = Point::new(top.x, area.bottom_right().y + TAG_PADDING.y);

    let mut tags = Vec::new();
    if let Some(tag) = &look.paint.tag {
        tags.push(pill("tag", tag, bottom, TAG_PADDING));
    }
    if let Some(damage) = &look.damage {
        tags.push(pill("outage", damage, top, TAG_PADDING * 1.5));
    }

    (!tags.is_empty()).then(|| inked(look.paint.ink.name(), tags))
}
