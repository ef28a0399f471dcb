//! Divides a drawing's height between its rows, and a frame's width between its contents.

use super::outline::{FRAME_PADDING, Outline};
use crate::presentation::canvas::{Point, Rect};

pub(super) const CHIP_HEIGHT: f64 = 17.0;
/// The space around a drawing, which has room for the edges of a stack.
pub(super) const MARGIN: f64 = 12.0;

const SWITCH_HEIGHT: f64 = 38.0;
/// The height of a box of hosts, without any chips.
const HOST_HEIGHT: f64 = 44.0;
/// The room that a frame's caption takes, above or below its contents.
const CAPTION_HEIGHT: f64 = 30.0;
/// The room above the leaves of a unit, for their caption.
const LEAF_CAPTION_HEIGHT: f64 = 24.0;

/// The room for the edges of a stack of units, above the caption of its pod.
const BELOW_STACK: f64 = 4.0;

/// The least and the most space that the lines between two rows get.
const MIN_ROW_GAP: f64 = 36.0;
const MAX_ROW_GAP: f64 = 180.0;

/// A stretch along one axis.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: f64,
    pub length: f64,
}

impl Span {
    pub fn end(self) -> f64 {
        self.start + self.length
    }

    /// Returns the rectangle that has this span across, and another down.
    pub fn by(self, down: Self) -> Rect {
        Rect {
            origin: Point::new(self.start, down.start),
            size: Point::new(self.length, down.length),
        }
    }

    /// Returns the span without a margin at each end.
    pub fn inset(self, margin: f64) -> Self {
        Self {
            start: self.start + margin,
            length: self.length - 2.0 * margin,
        }
    }

    /// Returns the middle of the span, at most `max_length` long.
    pub fn centred(self, max_length: f64) -> Self {
        self.inset((self.length - max_length).max(0.0) / 2.0)
    }

    /// Divides the span in proportion to some lengths, with a gap between each two parts.
    pub fn share(self, lengths: &[f64], gap: f64) -> Vec<Self> {
        let all_gaps = gap * lengths.len().saturating_sub(1) as f64;
        let stretch = (self.length - all_gaps) / lengths.iter().sum::<f64>();

        let mut parts = Vec::new();
        let mut start = self.start;
        for length in lengths {
            let length = length * stretch;
            parts.push(Self { start, length });
            start += length + gap;
        }
        parts
    }

    /// Returns the span from one position to a later one.
    fn between(start: f64, end: f64) -> Self {
        Self {
            start,
            length: end - start,
        }
    }
}

/// Where each row lies, from top to bottom. A row that the drawing lacks is empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Rows {
    pub core_frames: Span,
    pub pod_frames: Span,
    pub spine_frames: Span,
    pub unit_frames: Span,
    pub leaves: Span,
    pub hosts: Span,
}

impl Rows {
    /// Spaces an outline's rows to fill `height`, as far as the gaps between them may stretch.
    pub fn fitting(outline: &Outline, height: f64) -> Self {
        let without_gaps = Self::with_gap(outline, 0.0).height();
        let gap_count = Self::with_gap(outline, 1.0).height() - without_gaps;
        let gap = (height - without_gaps) / gap_count;

        Self::with_gap(outline, gap.clamp(MIN_ROW_GAP, MAX_ROW_GAP).floor())
    }

    /// Returns the height of the whole drawing.
    pub fn height(&self) -> f64 {
        self.pod_frames.end() + MARGIN
    }

    /// Returns where the boxes lie in a frame of spines or core switches.
    pub fn switches_in_frame(frame: Span) -> Span {
        Span {
            start: frame.start + CAPTION_HEIGHT,
            length: SWITCH_HEIGHT,
        }
    }

    /// Stacks an outline's rows, with `gap` between each two.
    fn with_gap(outline: &Outline, gap: f64) -> Self {
        let has_pod_frames = outline.pods.iter().any(|pod| pod.text.is_some());
        let has_spines = outline.pods.iter().any(|pod| !pod.spines.is_empty());
        let units = outline.pods.iter().flat_map(|pod| &pod.units);
        let has_chips = units
            .flat_map(|unit| &unit.hosts)
            .any(|hosts| !hosts.chips.is_empty());

        let plane_frame_height = CAPTION_HEIGHT + SWITCH_HEIGHT + FRAME_PADDING;
        let mut rows = Self::default();
        let mut top = MARGIN;

        if !outline.cores.is_empty() {
            rows.core_frames = Span::between(top, top + plane_frame_height);
            top = rows.core_frames.end() + gap;
        }

        let pod_top = top;
        if has_pod_frames {
            top += FRAME_PADDING;
        }
        if has_spines {
            rows.spine_frames = Span::between(top, top + plane_frame_height);
            top = rows.spine_frames.end() + gap;
        }

        rows.leaves = Span {
            start: top + LEAF_CAPTION_HEIGHT,
            length: SWITCH_HEIGHT,
        };
        rows.hosts = Span {
            start: rows.leaves.end() + gap,
            length: HOST_HEIGHT + if has_chips { CHIP_HEIGHT } else { 0.0 },
        };
        rows.unit_frames = Span::between(top, rows.hosts.end() + CAPTION_HEIGHT);

        let pod_caption_height = if has_pod_frames {
            CAPTION_HEIGHT + BELOW_STACK
        } else {
            0.0
        };
        rows.pod_frames = Span::between(pod_top, rows.unit_frames.end() + pod_caption_height);
        rows
    }
}
