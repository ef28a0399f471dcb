//! A drawing's frames and boxes before they are placed, and the least width that each needs.

use super::captions::{BoxText, FrameText};
use super::folding::Stack;
use super::label::LabelStyle;

/// The space between a frame's edge and what it holds.
pub(super) const FRAME_PADDING: f64 = 10.0;
/// The space between two frames, and between two planes' leaves.
pub(super) const FRAME_GAP: f64 = 14.0;
/// The least space between two boxes.
pub(super) const BOX_GAP: f64 = 4.0;
/// The space beside a box's text, on both sides together.
pub(super) const TEXT_PADDING: f64 = 10.0;
/// The least width of a NIC chip, with the space after it.
pub(super) const CHIP_PITCH: f64 = 17.0;

const MIN_SWITCH_WIDTH: f64 = 27.0;
/// Longer text in a box of hosts is shortened.
const MAX_HOST_TEXT_WIDTH: f64 = 190.0;

/// A drawing's frames and boxes, without their places.
pub(super) struct Outline {
    pub cores: Vec<PlaneOutline>,
    pub pods: Vec<PodOutline>,
}

/// A pod, or a stack of pods.
pub(super) struct PodOutline {
    /// The text of its frame. The only pod of a fabric has none.
    pub text: Option<FrameText>,
    pub stack: Option<Stack>,
    pub spines: Vec<PlaneOutline>,
    pub units: Vec<UnitOutline>,
}

/// A unit, or a stack of units.
pub(super) struct UnitOutline {
    pub text: FrameText,
    pub stack: Option<Stack>,
    pub leaves: Vec<PlaneOutline>,
    pub hosts: Vec<BoxOutline>,
}

/// One plane's part of a row of switches.
pub(super) struct PlaneOutline {
    pub text: FrameText,
    pub boxes: Vec<BoxOutline>,
}

/// A box of switches or of hosts.
pub(super) struct BoxOutline {
    /// The box's members, in order.
    pub members: Vec<usize>,
    pub stack: Option<Stack>,
    pub long_text: BoxText,
    /// What a box of switches says where `long_text` does not fit.
    pub short_text: Option<BoxText>,
    /// The rails that have a chip.
    pub chips: Vec<u32>,
}

impl Outline {
    /// Returns the least width of the whole drawing.
    pub fn width(&self) -> f64 {
        let pods_width = row_width(self.pods.iter().map(PodOutline::width), FRAME_GAP);
        pods_width.max(framed_planes_width(&self.cores))
    }
}

impl PodOutline {
    /// Returns the least width of the pod, with its frame if it has one.
    pub fn width(&self) -> f64 {
        let units_width = row_width(self.units.iter().map(UnitOutline::width), FRAME_GAP);
        let inner_width = units_width.max(framed_planes_width(&self.spines));

        match &self.text {
            Some(text) => inner_width.max(caption_width(text)) + 2.0 * FRAME_PADDING,
            None => inner_width,
        }
    }
}

impl UnitOutline {
    /// Returns the least width of the unit's frame.
    pub fn width(&self) -> f64 {
        let inner_width = leaves_width(&self.leaves).max(boxes_width(&self.hosts));
        inner_width.max(caption_width(&self.text)) + 2.0 * FRAME_PADDING
    }
}

impl PlaneOutline {
    /// Returns the least width of its boxes and of the title above them.
    pub fn width(&self) -> f64 {
        boxes_width(&self.boxes).max(LabelStyle::Title.width_of(&self.text.title))
    }

    /// Returns the least width of a frame around it.
    pub fn framed_width(&self) -> f64 {
        self.width() + 2.0 * FRAME_PADDING
    }
}

impl BoxOutline {
    /// Returns the least width of the box.
    pub fn width(&self) -> f64 {
        match &self.short_text {
            Some(text) => (text_width(text) + BOX_GAP).max(MIN_SWITCH_WIDTH),
            None => self.long_width(),
        }
    }

    /// Returns the width at which its long text and its chips fit.
    pub fn long_width(&self) -> f64 {
        let chips_width = self.chips.len() as f64 * CHIP_PITCH;
        let mut words_width = text_width(&self.long_text);

        // A switch falls back on its short text, but a host has none.
        if self.short_text.is_none() {
            words_width = words_width.min(MAX_HOST_TEXT_WIDTH);
        }
        words_width.max(chips_width) + TEXT_PADDING
    }
}

/// Returns the least width of a unit's leaves.
pub(super) fn leaves_width(planes: &[PlaneOutline]) -> f64 {
    row_width(planes.iter().map(PlaneOutline::width), FRAME_GAP)
}

/// Returns the width of things side by side, with a gap between each two.
pub(super) fn row_width(widths: impl Iterator<Item = f64>, gap: f64) -> f64 {
    let with_gap_after_each: f64 = widths.map(|width| width + gap).sum();
    (with_gap_after_each - gap).max(0.0)
}

fn framed_planes_width(planes: &[PlaneOutline]) -> f64 {
    row_width(planes.iter().map(PlaneOutline::framed_width), FRAME_GAP)
}

fn boxes_width(boxes: &[BoxOutline]) -> f64 {
    row_width(boxes.iter().map(BoxOutline::width), BOX_GAP)
}

/// Returns the width of a frame's title with its first term, which is never left out.
fn caption_width(text: &FrameText) -> f64 {
    let first_term = text.terms.first().map_or("", String::as_str);
    LabelStyle::Title.width_of(&text.title) + FRAME_GAP + LabelStyle::Detail.width_of(first_term)
}

fn text_width(text: &BoxText) -> f64 {
    let name_width = LabelStyle::Name.width_of(&text.name);
    name_width.max(LabelStyle::Detail.width_of(&text.detail))
}
