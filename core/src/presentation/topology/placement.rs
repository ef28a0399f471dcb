//! Gives an outline's frames, boxes and labels their coordinates.
//!
//! Rows run from the core at the top to the hosts at the bottom, and each row is spread over the
//! width of the frame that holds it.

use super::captions::{self, BoxText, FrameText};
use super::drawing::{DeviceBox, Frame, FrameKind, NicChip};
use super::folding::Stack;
use super::label::{Alignment, Label, LabelStyle};
use super::members::Members;
use super::outline::{
    BOX_GAP, BoxOutline, FRAME_GAP, FRAME_PADDING, Outline, PlaneOutline, PodOutline, TEXT_PADDING,
    UnitOutline, row_width,
};
use super::rows::{CHIP_HEIGHT, Rows, Span};
use crate::presentation::canvas::{Point, Rect};

/// A box with a short name grows to at most this width, unless it needs more.
const ROOMY_SWITCH_WIDTH: f64 = 48.0;
/// How much a box with long text may grow beyond that text.
const LONG_TEXT_SLACK: f64 = 16.0;
const MAX_CHIP_PITCH: f64 = 32.0;
const CHIP_GAP: f64 = 2.0;
/// The space between the top of a box and its chips.
const CHIP_INSET: f64 = 6.0;
/// The distance between the baselines of a box's two lines.
const LINE_HEIGHT: f64 = 15.0;
/// How far a line's baseline lies below its middle.
const BASELINE_DROP: f64 = 4.0;
/// How far the middle of a frame's caption lies from the frame's top or bottom edge.
const CAPTION_INSET: f64 = 15.0;

/// The placed frames and boxes of a drawing.
pub(super) struct Placement<'a> {
    members: &'a Members,
    rows: Rows,
    pub frames: Vec<Frame>,
    pub boxes: Vec<DeviceBox>,
    /// The index of each member's box.
    pub box_of_member: Vec<usize>,
}

impl<'a> Placement<'a> {
    /// Places an outline in some rows, across a span that is at least as wide as it needs.
    pub fn new(members: &'a Members, outline: &Outline, rows: Rows, across: Span) -> Self {
        let mut placement = Self {
            members,
            rows,
            frames: Vec::new(),
            boxes: Vec::new(),
            box_of_member: vec![0; members.all.len()],
        };
        placement.place_planes(&outline.cores, across, rows.core_frames);

        let widths: Vec<f64> = outline.pods.iter().map(PodOutline::width).collect();
        for (pod, span) in outline.pods.iter().zip(across.share(&widths, FRAME_GAP)) {
            placement.place_pod(pod, span);
        }
        placement
    }

    /// Places a pod's frame if it has one, its spines and its units.
    fn place_pod(&mut self, pod: &PodOutline, mut across: Span) {
        if let Some(text) = &pod.text {
            let area = across.by(self.rows.pod_frames);
            self.add_frame(FrameKind::Pod, area, text, pod.stack.clone());
            across = across.inset(FRAME_PADDING);
        }
        self.place_planes(&pod.spines, across, self.rows.spine_frames);

        let widths: Vec<f64> = pod.units.iter().map(UnitOutline::width).collect();
        for (unit, span) in pod.units.iter().zip(across.share(&widths, FRAME_GAP)) {
            self.place_unit(unit, span);
        }
    }

    /// Places a frame for each plane of spines or core switches, with its boxes.
    fn place_planes(&mut self, planes: &[PlaneOutline], across: Span, down: Span) {
        let widths: Vec<f64> = planes.iter().map(PlaneOutline::framed_width).collect();

        for (plane, span) in planes.iter().zip(across.share(&widths, FRAME_GAP)) {
            self.add_frame(FrameKind::Plane, span.by(down), &plane.text, None);

            let boxes_down = Rows::switches_in_frame(down);
            self.place_boxes(&plane.boxes, span.inset(FRAME_PADDING), boxes_down);
        }
    }

    /// Places a unit's frame, each plane's leaves under a caption, and its hosts.
    fn place_unit(&mut self, unit: &UnitOutline, across: Span) {
        let area = across.by(self.rows.unit_frames);
        let frame = self.add_frame(FrameKind::Unit, area, &unit.text, unit.stack.clone());
        let inside = across.inset(FRAME_PADDING);

        let widths: Vec<f64> = unit.leaves.iter().map(PlaneOutline::width).collect();
        for (plane, span) in unit.leaves.iter().zip(inside.share(&widths, FRAME_GAP)) {
            let mut terms = vec![plane.text.title.clone()];
            terms.extend_from_slice(&plane.text.terms);

            self.frames[frame].labels.push(Label {
                text: LabelStyle::Detail.leading_terms(&terms, span.length),
                at: Point::new(span.start, self.rows.leaves.start - 2.0 * BASELINE_DROP),
                alignment: Alignment::Start,
                style: LabelStyle::Detail,
            });
            self.place_boxes(&plane.boxes, span, self.rows.leaves);
        }

        self.place_boxes(&unit.hosts, inside, self.rows.hosts);
    }

    /// Adds a frame, and returns its index. A plane has its caption at the top, where no line from
    /// below crosses it, and any other frame has it at the bottom.
    fn add_frame(
        &mut self,
        kind: FrameKind,
        area: Rect,
        text: &FrameText,
        stack: Option<Stack>,
    ) -> usize {
        let middle = match kind {
            FrameKind::Plane => area.origin.y + CAPTION_INSET,
            _ => area.bottom_right().y - CAPTION_INSET,
        };
        let left = Point::new(area.origin.x + FRAME_PADDING, middle + BASELINE_DROP);
        let right = Point::new(area.bottom_right().x - FRAME_PADDING, left.y);
        let title_width = LabelStyle::Title.width_of(&text.title) + FRAME_PADDING;

        let title = Label {
            text: text.title.clone(),
            at: left,
            alignment: Alignment::Start,
            style: LabelStyle::Title,
        };
        let mut detail = Label {
            text: LabelStyle::Detail.leading_terms(&text.terms, right.x - left.x - title_width),
            at: right,
            alignment: Alignment::End,
            style: LabelStyle::Detail,
        };
        if kind == FrameKind::Plane {
            detail.at = left + Point::new(title_width, 0.0);
            detail.alignment = Alignment::Start;
        }

        let mut labels = vec![title, detail];
        labels.retain(|label| !label.text.is_empty());
        self.frames.push(Frame {
            kind,
            area,
            title: text.title.clone(),
            labels,
            stack,
        });
        self.frames.len() - 1
    }

    /// Spreads boxes across a span. They have their long text if it fits for all of them.
    fn place_boxes(&mut self, boxes: &[BoxOutline], across: Span, down: Span) {
        let long_row_width = row_width(boxes.iter().map(BoxOutline::long_width), BOX_GAP);
        let has_room_for_names = long_row_width <= across.length;
        let width_of = if has_room_for_names {
            BoxOutline::long_width
        } else {
            BoxOutline::width
        };

        let widths: Vec<f64> = boxes.iter().map(width_of).collect();
        for (outline, cell) in boxes.iter().zip(across.share(&widths, BOX_GAP)) {
            let (text, max_width) = match &outline.short_text {
                Some(text) if !has_room_for_names => (
                    text.clone(),
                    (outline.width() + TEXT_PADDING).max(ROOMY_SWITCH_WIDTH),
                ),
                _ => (
                    shortened_long_text(outline),
                    outline.long_width() + LONG_TEXT_SLACK,
                ),
            };

            let area = cell.centred(max_width).by(down);
            self.add_box(outline, text, area);
        }
    }

    /// Adds a box with its chips and text.
    fn add_box(&mut self, outline: &BoxOutline, text: BoxText, area: Rect) {
        let inside = &outline.members;
        let first = &self.members.all[inside[0]];
        for &member in inside {
            self.box_of_member[member] = self.boxes.len();
        }

        let rails = self.members.rails_of(inside);
        let is_on_one_rail =
            first.tier.is_some() && rails.len() == 1 && self.members.rail_count > 1;
        let is_external = |&member: &usize| self.members.group_of(member).is_external;
        let devices = inside.iter().map(|&member| self.members.all[member].device);

        let chips = place_chips(&outline.chips, area);
        let text_top = chips
            .first()
            .map_or(area.origin.y, |chip| chip.area.bottom_right().y);
        let text_centre = Point::new(area.centre().x, (text_top + area.bottom_right().y) / 2.0);

        self.boxes.push(DeviceBox {
            devices: devices.collect(),
            tier: first.tier,
            plane: first.plane,
            rail: is_on_one_rail.then(|| rails[0]),
            is_external: inside.iter().all(is_external),
            area,
            title: captions::box_title(self.members, inside),
            labels: box_labels(text, text_centre),
            chips,
            stack: outline.stack.clone(),
        });
    }
}

/// Returns a box's long text, shortened where a name is longer than any box may be.
fn shortened_long_text(outline: &BoxOutline) -> BoxText {
    let width = outline.long_width() - TEXT_PADDING;
    BoxText {
        name: LabelStyle::Name.shortened(&outline.long_text.name, width),
        detail: LabelStyle::Detail.shortened(&outline.long_text.detail, width),
    }
}

/// Centres a box's one or two lines of text on a point.
fn box_labels(text: BoxText, centre: Point) -> Vec<Label> {
    let line = |text: String, style: LabelStyle, offset: f64| Label {
        text,
        at: centre + Point::new(0.0, offset + BASELINE_DROP),
        alignment: Alignment::Middle,
        style,
    };

    if text.detail.is_empty() {
        return vec![line(text.name, LabelStyle::Name, 0.0)];
    }
    vec![
        line(text.name, LabelStyle::Name, -LINE_HEIGHT / 2.0),
        line(text.detail, LabelStyle::Detail, LINE_HEIGHT / 2.0),
    ]
}

/// Places a chip for each rail along the top of a box.
fn place_chips(rails: &[u32], area: Rect) -> Vec<NicChip> {
    let chip_count = rails.len() as f64;
    let pitch = ((area.size.x - TEXT_PADDING) / chip_count).min(MAX_CHIP_PITCH);
    let mut left = area.centre().x - (pitch * chip_count - CHIP_GAP) / 2.0;

    let mut chips = Vec::new();
    for &rail in rails {
        let area = Rect {
            origin: Point::new(left, area.origin.y + CHIP_INSET),
            size: Point::new(pitch - CHIP_GAP, CHIP_HEIGHT),
        };
        chips.push(NicChip { rail, area });
        left += pitch;
    }
    chips
}
