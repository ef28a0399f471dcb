//! Draws the boxes of switches and hosts. Each is a button, and one of them takes the Tab key.

use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::inspection::{BoxDamage, BoxKey, FabricPicture, Selected};
use closplan_core::presentation::topology::{Alignment, DeviceBox, NicChip};
use closplan_editor::topology::{BoxPaint, Ink, is_in_folded_frame};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::explorer::{Explorer, Purpose};
use super::faces::face;
use super::shapes::{centred_text, inked, label, pile, pill, rectangle, text};

const CORNER_RADIUS: f64 = 6.0;
const PILE_STEP: f64 = 1.5;
const TAG_PADDING: Point = Point::new(6.0, 2.0);
/// How far the middle of a tag lies outside its box.
const TAG_OUTSET: f64 = 5.0;
const STRIPE_HEIGHT: f64 = 3.0;
const MIN_WIDTH_FOR_WORDS: f64 = 44.0;

/// The space inside a box's edge when it is seen from close up.
const CLOSE_UP_INSET: f64 = 3.0;
const FACEPLATE_HEIGHT: f64 = 10.0;
/// The largest size of a device's name from close up, before the zoom.
const CLOSE_UP_FONT_SIZE: f64 = 5.0;
/// The mean width of a letter of that name, as a share of its size.
const LETTER_WIDTH_SHARE: f64 = 0.58;

/// What changes about a box while the layout stays the same.
#[derive(Clone, PartialEq)]
struct BoxLook {
    paint: BoxPaint,
    spoken_name: String,
    /// What its badge says, if any of its devices has failed or is slow.
    badge: Option<String>,
    has_all_failed: bool,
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
        let tags = boxes.filter_map(|(device_box, look)| box_tags(device_box, look));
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
        let damage = picture.damage[index];
        let device_count = drawing.boxes[index].devices.len();

        looks.push(BoxLook {
            paint,
            spoken_name: spoken_name(explorer.purpose, picture, index),
            badge: badge_text(&drawing.boxes[index], damage),
            has_all_failed: damage.failed as usize == device_count,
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

/// Names a box for a screen reader: what a press does, what it holds, and what has failed in it.
fn spoken_name(purpose: Purpose, picture: &FabricPicture, index: usize) -> String {
    let DeviceBox { title, devices, .. } = &picture.drawing.boxes[index];
    let damage = picture.damage[index];

    let action = match purpose {
        _ if is_in_folded_frame(&picture.drawing, index) => "Open ",
        Purpose::Fail if damage.failed as usize == devices.len() => "Repair ",
        Purpose::Fail if devices.len() > 1 => "Fail one of ",
        Purpose::Fail => "Fail ",
        Purpose::Explore | Purpose::ShowLoad => "",
    };

    match damage.label(devices.len()) {
        Some(label) => format!("{action}{title}, {}", label.to_lowercase()),
        None => format!("{action}{title}"),
    }
}

/// Words a box's damage. A narrow box has room only for the number of devices that it has lost.
fn badge_text(device_box: &DeviceBox, damage: BoxDamage) -> Option<String> {
    let device_count = device_box.devices.len();
    if device_box.area.size.x >= MIN_WIDTH_FOR_WORDS || damage.failed == 0 {
        return damage.label(device_count);
    }

    Some(match device_count {
        1 => "×".to_owned(),
        _ => format!("−{}", damage.failed),
    })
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

    let press = move |event: MouseEvent| {
        event.stop_propagation();
        explorer.press_box(index);
    };

    let mut body = Vec::new();
    if is_stack {
        body = pile(device_box.area, CORNER_RADIUS, PILE_STEP);
    }
    body.push(rectangle("body", device_box.area, CORNER_RADIUS));

    let contents = move || {
        let close_up = is_close.get().then(|| close_up(explorer, index)).flatten();
        close_up.unwrap_or_else(|| chips_and_labels(explorer, index))
    };

    view! {
        <g
            class="box"
            class:switch=device_box.tier.is_some()
            class:external=device_box.is_external
            class:lit=move || is(|look| look.is_lit)
            class:failed=move || is(|look| look.has_all_failed)
            role="button"
            tabindex=move || if is(|look| look.is_tab_stop) { "0" } else { "-1" }
            aria-label=move || look.get().map(|look| look.spoken_name)
            aria-pressed=move || is(|look| look.is_selected).to_string()
            data-box=index
            data-ink=move || look.get().map(|look| look.paint.ink.name())
            data-repeats=is_stack && explorer.purpose != Purpose::Fail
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

/// Draws what a box shows from afar.
fn chips_and_labels(explorer: Explorer, index: usize) -> Vec<AnyView> {
    let drawing = explorer.drawing.read_untracked();
    let Some(device_box) = drawing.boxes.get(index) else {
        return Vec::new();
    };

    let chips = device_box.chips.iter().map(chip);
    chips.chain(device_box.labels.iter().map(label)).collect()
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

    let name = &device_box.title;
    let fitting_size = inside.size.x / (name.chars().count() as f64 * LETTER_WIDTH_SHARE);
    let font_size = fitting_size.min(CLOSE_UP_FONT_SIZE);
    let baseline = inside.origin.y + CLOSE_UP_FONT_SIZE + 1.0;
    let name_at = Point::new(inside.centre().x, baseline);

    let below_name = Point::new(inside.origin.x, baseline + CLOSE_UP_INSET);
    let mut face_area = Rect::between(below_name, inside.bottom_right());
    if device_face.gpus.is_none() {
        let spare_height = Point::new(0.0, (FACEPLATE_HEIGHT - face_area.size.y) / 2.0);
        face_area = face_area.grown(spare_height, spare_height);
    }
    let project = explorer.state.project.read_untracked();

    Some(vec![
        text("name", name, name_at, Alignment::Middle, font_size),
        face(project.design(), device_face, face_area),
    ])
}

/// Draws a box's stripes and tag, and a badge if something in it has failed.
fn box_tags(device_box: &DeviceBox, look: &BoxLook) -> Option<AnyView> {
    let area = device_box.area;
    let above = Point::new(area.centre().x, area.origin.y - TAG_OUTSET);
    let below = Point::new(above.x, area.bottom_right().y + TAG_OUTSET);

    // A switch has a caption above it, and a host has one below. The other side is taken first.
    let mut places = match device_box.tier {
        Some(_) => [below, above].into_iter(),
        None => [above, below].into_iter(),
    };

    let mut tags = stripes(area, &look.paint.stripes);
    for (class, words) in [("tag", &look.paint.tag), ("damage", &look.badge)] {
        if let Some(words) = words {
            tags.push(pill(class, words, places.next()?, TAG_PADDING));
        }
    }

    (!tags.is_empty()).then(|| inked(look.paint.ink.name(), tags))
}

/// Divides a box's top edge between some colours.
fn stripes(area: Rect, inks: &[Ink]) -> Vec<AnyView> {
    let width = (area.size.x - CORNER_RADIUS) / inks.len() as f64;
    let mut origin = area.origin + Point::new(CORNER_RADIUS / 2.0, 0.0);

    let mut stripes = Vec::new();
    for ink in inks {
        let size = Point::new(width, STRIPE_HEIGHT);
        stripes.push(inked(
            ink.name(),
            vec![rectangle("stripe", Rect { origin, size }, 0.0)],
        ));
        origin.x += width;
    }
    stripes
}
