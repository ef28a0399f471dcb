//! Draws fabrics' topologies as SVG.

use closplan_core::base::units::format_thousands;
use closplan_core::design::{Fabric, Tier};
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::topology::{
    DeviceBox, Frame, FrameKind, Label, LabelStyle, Line, NicChip,
};
use maud::{Markup, html};

use super::colours::{BORDER_COLOUR, FRAME_COLOUR, MUTED_COLOUR, TEXT_COLOUR, WHITE, rail_colour};
use super::svg::{fit_text, rectangle, svg_file};
use super::topology::ColouredTopology;
use crate::export::wired_design::WiredDesign;
use crate::sanitise::single_line;

/// The room that each fabric gets in a file, which suits a slide.
const FABRIC_SIZE: Point = Point::new(1_400.0, 540.0);
/// The room above each fabric for its name, and for each line of notes below that.
const NAME_HEIGHT: f64 = 34.0;
const NOTE_HEIGHT: f64 = 18.0;
/// How far a heading starts from the left, which lines it up with the frames.
const HEADING_INDENT: f64 = 12.0;
/// A file is at least this wide, so that its title fits.
const MIN_FILE_WIDTH: f64 = 840.0;

/// Writes every fabric that has switches into one SVG file, one below the other.
pub fn write_topology_svg(wired: &WiredDesign) -> String {
    let mut sections = Vec::new();
    let mut size = Point::new(MIN_FILE_WIDTH, 0.0);

    for fabric in &wired.design.fabrics {
        let topology = ColouredTopology::new(wired, fabric, FABRIC_SIZE);
        if topology.drawing.boxes.is_empty() {
            continue;
        }

        let width = topology.drawing.size.x.max(MIN_FILE_WIDTH);
        let mut notes = switch_summaries(wired, fabric);
        notes.extend([topology.link_summary(), topology.key()]);
        notes.retain(|note| !note.is_empty());

        let name_baseline = size.y + NAME_HEIGHT;
        let note_baseline = |index: usize| name_baseline + (index + 1) as f64 * NOTE_HEIGHT;
        let drawing_top = name_baseline + notes.len() as f64 * NOTE_HEIGHT;

        sections.push(html! {
            text x=(HEADING_INDENT) y=(name_baseline) font-size="16" font-weight="700"
                fill=(topology.accent) { (fit_text(&fabric.name, width, 16.0)) }
            @for (index, note) in notes.iter().enumerate() {
                text x=(HEADING_INDENT) y=(note_baseline(index)) fill=(MUTED_COLOUR) {
                    (fit_text(note, width, 12.0))
                }
            }
            g transform={ "translate(0 " (drawing_top) ")" } { (draw_topology(&topology)) }
        });

        size = Point::new(size.x.max(width), drawing_top + topology.drawing.size.y);
    }

    let bounds = Rect::between(Point::default(), size);
    svg_file(
        wired,
        bounds,
        html! { @for section in sections { (section) } },
    )
}

/// Words each group of a fabric's switches, with the links of its busiest one:
/// `Rail leaf: 8 × SN5610. The busiest has 64 × 400G down and 32 × 800G up.`
fn switch_summaries(wired: &WiredDesign, fabric: &Fabric) -> Vec<String> {
    let mut summaries = Vec::new();

    for (index, group) in wired.design.groups.iter().enumerate() {
        if wired.design.fabric_of_switch(group.id) == Some(fabric)
            && let Some(figures) = wired.analysis.summary.figures.group(group.id)
            && figures.count > 0
        {
            let uplinks = match figures.up.link_count() {
                0 => String::new(),
                _ => format!(" and {} up", figures.up),
            };
            summaries.push(format!(
                "{}: {} × {}. The busiest has {} down{uplinks}.",
                group.name,
                format_thousands(figures.count),
                wired.model(index).short_name(),
                figures.down
            ));
        }
    }
    summaries
}

/// Draws one fabric from back to front.
pub fn draw_topology(topology: &ColouredTopology) -> Markup {
    let drawing = &topology.drawing;

    html! {
        @for frame in &drawing.frames { (draw_frame(frame)) }
        @for tier in [None, Some(Tier::Leaf), Some(Tier::Spine), Some(Tier::Core)] {
            (draw_lines_from(topology, tier))
        }
        @for device_box in &drawing.boxes { (draw_box(topology, device_box)) }
        @for frame in &drawing.frames { (draw_caption(frame)) }
    }
}

/// Draws the lines that start from one tier, or from the hosts.
fn draw_lines_from(topology: &ColouredTopology, tier: Option<Tier>) -> Markup {
    let drawing = &topology.drawing;
    let starts_from_tier = |line: &&Line| drawing.boxes[line.lower].tier == tier;
    let lines: Vec<&Line> = drawing.lines.iter().filter(starts_from_tier).collect();

    // The more lines there are, the fainter each is.
    let opacity = (3.6 / (lines.len() as f64).sqrt()).clamp(0.16, 0.7);

    html! {
        g fill="none" stroke-opacity=(format!("{opacity:.2}")) {
            @for line in lines {
                path d=(line.path()) stroke=(topology.line_colour(line)) { title { (line.links) } }
            }
        }
    }
}

/// Draws a frame, on top of two more if it stands for several.
fn draw_frame(frame: &Frame) -> Markup {
    let offsets: &[f64] = match frame.stack {
        Some(_) => &[6.0, 3.0, 0.0],
        None => &[0.0],
    };

    html! {
        @for offset in offsets {
            @let origin = frame.area.origin + Point::new(*offset, *offset);
            (rectangle(Rect { origin, ..frame.area }, 10.0, frame_fill(frame), BORDER_COLOUR))
        }
    }
}

/// Draws a frame's labels, each on a patch that hides the lines behind it.
fn draw_caption(frame: &Frame) -> Markup {
    html! {
        @for label in &frame.labels {
            g fill-opacity="0.7" { (rectangle(label.area(), 3.0, frame_fill(frame), "none")) }
            (draw_label(label, TEXT_COLOUR))
        }
    }
}

/// Returns the colour inside a frame. A pod's is white, so that the frames in it stand out.
fn frame_fill(frame: &Frame) -> &'static str {
    match frame.kind {
        FrameKind::Pod => WHITE,
        FrameKind::Plane | FrameKind::Unit => FRAME_COLOUR,
    }
}

/// Draws a box with its chips and text, on top of another if it has several devices.
fn draw_box(topology: &ColouredTopology, device_box: &DeviceBox) -> Markup {
    let name_colour = device_box.rail.map_or(TEXT_COLOUR, rail_colour);
    let outline = topology.box_colour(device_box);
    let behind = Rect {
        origin: device_box.area.origin + Point::new(2.0, 2.5),
        ..device_box.area
    };

    html! {
        g stroke-width="1.2" stroke-dasharray=[device_box.is_external.then_some("4 3")] {
            title { (single_line(&device_box.title)) }
            @if device_box.stack.is_some() { (rectangle(behind, 6.0, WHITE, outline)) }
            (rectangle(device_box.area, 6.0, WHITE, outline))
            @for chip in &device_box.chips { (draw_chip(chip)) }
            @for label in &device_box.labels { (draw_label(label, name_colour)) }
        }
    }
}

/// Draws a NIC chip in its rail's colour, with the rail's number.
fn draw_chip(chip: &NicChip) -> Markup {
    let baseline = chip.area.centre() + Point::new(0.0, 4.0);

    html! {
        (rectangle(chip.area, 3.0, rail_colour(chip.rail), "none"))
        text x=(format!("{:.1}", baseline.x)) y=(format!("{:.1}", baseline.y)) font-size="11"
            font-weight="600" text-anchor="middle" fill=(WHITE) { (chip.rail + 1) }
    }
}

/// Draws a label. Unless it is a detail, it is bold and in `colour`.
fn draw_label(label: &Label, colour: &str) -> Markup {
    let is_detail = label.style == LabelStyle::Detail;
    let fill = if is_detail { MUTED_COLOUR } else { colour };

    html! {
        text x=(format!("{:.1}", label.at.x)) y=(format!("{:.1}", label.at.y))
            font-size=(label.style.font_size()) font-weight=[(!is_detail).then_some("600")]
            text-anchor=(label.alignment.text_anchor()) fill=(fill) { (single_line(&label.text)) }
    }
}
