//! Draws a fabric's topology as a page of draw.io.

use std::collections::BTreeSet;

use closplan_core::design::Fabric;
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::topology::{DeviceBox, Frame, FrameKind, Line, NicChip};
use maud::{Markup, html};

use super::colours::{BORDER_COLOUR, FRAME_COLOUR, TEXT_COLOUR, WHITE, rail_colour};
use super::drawio_cells::{connector, device_style, shape};
use super::topology::ColouredTopology;
use crate::export::wired_design::WiredDesign;

/// A page scrolls, so it has room for more devices and their names than a slide has.
const PAGE_SIZE: Point = Point::new(3_200.0, 900.0);
/// With more lines than this, a label that only repeats another is hidden. It stays on its line,
/// to be switched on.
const MAX_LABELLED_LINES: usize = 16;

/// Draws a fabric's frames, lines and boxes, moved by `shift` from the page's corner.
pub fn fabric_cells(wired: &WiredDesign, fabric: &Fabric, shift: Point) -> Markup {
    let topology = ColouredTopology::new(wired, fabric, PAGE_SIZE);
    let drawing = &topology.drawing;

    html! {
        @for (index, frame) in drawing.frames.iter().enumerate() {
            (frame_shape(index, frame, shift))
        }
        (connectors(&topology))
        @for (index, device_box) in drawing.boxes.iter().enumerate() {
            (box_shape(index, device_box, topology.box_colour(device_box), shift))
            @for chip in &device_box.chips { (chip_shape(index, chip, shift)) }
        }
    }
}

/// Returns a frame's box, with its caption at the top or the bottom. A stack has a shadow.
fn frame_shape(index: usize, frame: &Frame, shift: Point) -> Markup {
    let side = match frame.kind {
        FrameKind::Plane => "top",
        FrameKind::Pod | FrameKind::Unit => "bottom",
    };
    let shadow = u8::from(frame.stack.is_some());
    let style = format!(
        "fillColor={FRAME_COLOUR};strokeColor={BORDER_COLOUR};fontColor={TEXT_COLOUR};\
         align=left;spacing=6;verticalAlign={side};shadow={shadow};"
    );

    let texts: Vec<&str> = frame.labels.iter().map(|label| &label.text[..]).collect();
    let area = moved(frame.area, shift);
    shape(
        &format!("frame-{index}"),
        &[texts.join(" · ")],
        area,
        &style,
    )
}

/// Returns a box of devices, with its text below any chips.
fn box_shape(index: usize, device_box: &DeviceBox, outline: &str, shift: Point) -> Markup {
    let chips_height = device_box
        .chips
        .first()
        .map_or(0.0, |chip| chip.area.size.y);
    let dashed = u8::from(device_box.is_external);
    let style = format!(
        "{}fontSize=11;spacingTop={chips_height};dashed={dashed};",
        device_style(outline)
    );

    let labels = device_box.labels.iter();
    let lines: Vec<String> = labels.map(|label| label.text.clone()).collect();
    shape(
        &box_id(index),
        &lines,
        moved(device_box.area, shift),
        &style,
    )
}

/// Returns a NIC chip of the box with the index `host_box`.
fn chip_shape(host_box: usize, chip: &NicChip, shift: Point) -> Markup {
    let colour = rail_colour(chip.rail);
    let style = format!("arcSize=6;fillColor={colour};strokeColor=none;fontColor={WHITE};");

    let id = format!("chip-{host_box}-{}", chip.rail);
    let number = (chip.rail + 1).to_string();
    shape(&id, &[number], moved(chip.area, shift), &style)
}

/// Returns the lines, each joined to its boxes and labelled with its links.
fn connectors(topology: &ColouredTopology) -> Markup {
    let drawing = &topology.drawing;
    let mut seen_labels = BTreeSet::new();
    let mut cells = Vec::new();

    for (index, line) in drawing.lines.iter().enumerate() {
        let lower = &drawing.boxes[line.lower];
        let label = line.links.to_string();
        let is_new_label = seen_labels.insert((lower.tier, label.clone()));
        let no_label = u8::from(!is_new_label && drawing.lines.len() > MAX_LABELLED_LINES);

        // A line between rows runs from the top of one box to the bottom of the other.
        let route = match line.via {
            None => format!(
                "exitX={:.3};exitY=0;entryX=0.5;entryY=1;",
                exit_share(lower, line)
            ),
            Some(_) => "edgeStyle=orthogonalEdgeStyle;curved=1;\
                        exitX=0.8;exitY=1;entryX=0.2;entryY=1;"
                .to_owned(),
        };
        let colour = topology.line_colour(line);
        let style = format!("{route}strokeColor={colour};opacity=60;noLabel={no_label};");

        let source = box_id(line.lower);
        let target = box_id(line.upper);
        cells.push(connector(index, &source, &target, &label, &style));
    }

    html! { @for cell in cells { (cell) } }
}

/// Returns where a line leaves its lower box, as a share of the box's width.
fn exit_share(lower: &DeviceBox, line: &Line) -> f64 {
    (line.from.x - lower.area.origin.x) / lower.area.size.x
}

fn moved(area: Rect, shift: Point) -> Rect {
    Rect {
        origin: area.origin + shift,
        ..area
    }
}

fn box_id(index: usize) -> String {
    format!("node-{index}")
}
