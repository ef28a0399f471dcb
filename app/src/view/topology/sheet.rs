//! Draws a fabric from back to front: frames, lines, captions, boxes, callouts and pins.

use closplan_core::base::text::format_count;
use closplan_core::design::finding::Severity;
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::topology::{Frame, FrameKind, TopologyDrawing};
use closplan_editor::topology::{Colouring, Pin, Stroke};
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;

use super::boxes::boxes;
use super::explorer::{Explorer, Purpose};
use super::shapes::{centred_text, label, pile, pill, rectangle};

/// From this zoom on, a box shows its device's face.
pub const CLOSE_UP_ZOOM: f64 = 2.5;

const FRAME_RADIUS: f64 = 10.0;
const PILE_STEP: f64 = 4.0;
const CUE_PADDING: Point = Point::new(9.0, 3.5);
const CALLOUT_PADDING: Point = Point::new(12.0, 6.0);
const PIN_RADIUS: f64 = 9.0;

/// Draws the shown fabric, `zoom` times its own size.
pub fn sheet(explorer: Explorer, zoom: RwSignal<f64>) -> AnyView {
    let drawing = explorer.drawing;
    let size = move || drawing.read().size;
    let is_close = Memo::new(move |_| zoom.get() >= CLOSE_UP_ZOOM);

    let all_strokes = Memo::new(move |_| {
        explorer.paint(|painter| {
            let all_lines: Vec<usize> = (0..painter.picture.drawing.lines.len()).collect();
            painter.strokes(&all_lines)
        })
    });
    let lit_strokes = Memo::new(move |_| match &*explorer.details.read() {
        Some(details) => explorer.paint(|painter| painter.strokes(&details.lines)),
        None => Vec::new(),
    });

    view! {
        <svg
            class:close=is_close
            class:by-rail=move || explorer.colouring.get() == Colouring::Rail
            style=("--shrink", move || (1.0 / zoom.get().max(1.0)).to_string())
            class:has-selection=move || explorer.details.read().is_some()
            width=move || size().x * zoom.get()
            height=move || size().y * zoom.get()
            viewBox=move || format!("0 0 {} {}", size().x, size().y)
        >
            <g aria-hidden="true">{move || frames(explorer, &drawing.read())}</g>
            <g class="strokes">{paths(all_strokes)}</g>
            <g class="strokes lit">{paths(lit_strokes)}</g>
            <g class="captions">{move || captions(&drawing.read())}</g>
            {boxes(explorer, is_close)}
            <g class="tags" aria-hidden="true">{move || callouts(explorer)}</g>
            <g>{move || (explorer.purpose == Purpose::Explore).then(|| pins(explorer))}</g>
        </svg>
    }
    .into_any()
}

/// Draws the frames. A folded one is a pile, which a click opens. For the keyboard, so does any box
/// in it.
fn frames(explorer: Explorer, drawing: &TopologyDrawing) -> Vec<AnyView> {
    let mut frames = Vec::new();

    for (index, frame) in drawing.frames.iter().enumerate() {
        let is_folded = frame.stack.is_some();
        let press = move |event: MouseEvent| {
            if is_folded {
                event.stop_propagation();
                explorer.explore(&|exploration, drawing| exploration.press_frame(drawing, index));
            }
        };

        // The units of a folded pod open with it, so only the pod says so.
        let earlier_frames = &drawing.frames[..index];
        let has_cue = is_folded
            && earlier_frames
                .iter()
                .all(|outer| outer.stack != frame.stack);

        let shape = view! {
            <g
                class="frame"
                class:pod=frame.kind == FrameKind::Pod
                class:folded=is_folded
                data-frame=frame.title.clone()
                on:click=press
            >
                {frame_shapes(frame, has_cue)}
            </g>
        };
        frames.push(shape.into_any());
    }
    frames
}

/// Draws a frame's outline. With `has_cue`, it is on a pile, and says that it opens.
fn frame_shapes(frame: &Frame, has_cue: bool) -> Vec<AnyView> {
    let outline = rectangle("body", frame.area, FRAME_RADIUS);
    if !has_cue {
        return vec![outline];
    }

    let cue_centre = Point::new(frame.area.centre().x, frame.area.bottom_right().y + 2.0);
    let mut shapes = pile(frame.area, FRAME_RADIUS, PILE_STEP);
    shapes.extend([outline, pill("cue", "Open", cue_centre, CUE_PADDING)]);
    shapes
}

/// Draws the frames' labels, which lie over the lines.
fn captions(drawing: &TopologyDrawing) -> Vec<AnyView> {
    let labels = drawing.frames.iter().flat_map(|frame| &frame.labels);
    labels.map(label).collect()
}

/// Draws each stroke as one path, however many lines it has.
fn paths(strokes: Memo<Vec<Stroke>>) -> AnyView {
    let path = |stroke: Stroke| {
        let style = format!("--vigour: {:.2}", stroke.strength);
        view! { <path d=stroke.path data-ink=stroke.ink.name() prop:style=style /> }.into_any()
    };

    (move || {
        strokes
            .get()
            .into_iter()
            .map(path)
            .collect::<Vec<AnyView>>()
    })
    .into_any()
}

/// Draws the counts on the lit lines.
fn callouts(explorer: Explorer) -> Vec<AnyView> {
    let details = explorer.details.read();
    let callouts = details.iter().flat_map(|details| &details.callouts);

    callouts
        .map(|callout| pill("callout", &callout.text, callout.centre, CALLOUT_PADDING))
        .collect()
}

fn pins(explorer: Explorer) -> Vec<AnyView> {
    let pins = explorer.pins.read();
    pins.iter().map(|pin| pin_button(explorer, pin)).collect()
}

/// Draws a pin, which opens its findings in the inspector. Each severity has its own sign.
fn pin_button(explorer: Explorer, pin: &Pin) -> AnyView {
    let subject = pin.subject;
    let (severity, sign) = match pin.severity {
        Severity::Error => ("error", "×"),
        Severity::Warning => ("warning", "!"),
        Severity::Note => ("note", "i"),
    };

    let count = format_count(pin.findings.len() as u32, "finding", "findings");
    let title = subject.title(explorer.state.project.read_untracked().design());
    let reach = Point::new(PIN_RADIUS, PIN_RADIUS);
    let area = Rect::between(pin.at - reach, pin.at + reach);

    let is_open = move || explorer.open_pin.get() == Some(subject);
    let toggle = move || explorer.open_pin.set((!is_open()).then_some(subject));
    let on_click = move |event: MouseEvent| {
        event.stop_propagation();
        toggle();
    };
    let on_key = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            toggle();
        }
    };

    view! {
        <g
            class="pin"
            role="button"
            tabindex="0"
            aria-label=format!("{count} about {title}")
            aria-pressed=move || is_open().to_string()
            data-severity=severity
            on:click=on_click
            on:keydown=on_key
            on:focus=move |_| explorer.look(|camera| camera.showing(area))
        >
            {rectangle("lozenge", area, PIN_RADIUS)}
            {centred_text("name", sign, area)}
        </g>
    }
    .into_any()
}
