//! Finds the place where a line's label, or a badge, hides least.

use super::curve::BezierCurve;
use super::occupancy::Occupancy;
use super::{Lettering, Point, Rect};

const MIN_LABEL_HEIGHT: f64 = 22.0;
const PILL_PADDING: f64 = 20.0;
const GAP: f64 = 8.0;

/// The places along a line where its label is tried, from the middle outwards.
const SHARES_ALONG_LINE: [f64; 7] = [0.5, 0.62, 0.38, 0.74, 0.26, 0.86, 0.14];

/// A line is cut into this many stretches to tell how much of it a label covers.
const STRETCHES_PER_LINE: u32 = 24;

/// Among more lines than this, a label cannot avoid them and does not try.
const MAX_AVOIDED_LINES: usize = 100;

/// What stands between a label's links and their bandwidth.
const BANDWIDTH_SEPARATOR: &str = " · ";

/// How much of a line's label is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LabelForm {
    /// The ratio, the links and their bandwidth.
    #[default]
    Full,
    /// The ratio and the links.
    Links,
    Ratio,
    /// It has no room, and shows only while the keyboard is on it.
    Tucked,
}

/// Where a line's label was put.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct LabelPlacement {
    pub area: Rect,
    /// The text is to the left of the line, and any pill to its right.
    pub is_flipped: bool,
    pub form: LabelForm,
}

/// Splits a label's text into its links and the rest, which gives their bandwidth.
pub fn split_label(text: &str) -> (&str, &str) {
    text.split_at(text.find(BANDWIDTH_SEPARATOR).unwrap_or(text.len()))
}

/// The room that is left for labels and badges, which take it in turn.
pub(super) struct LabelSpace {
    pub lettering: Lettering,
    taken: Occupancy,
    /// The part of the canvas that is in view once the design is fitted. An export has no limit.
    view: Option<Rect>,
    points_on_lines: Vec<Point>,
}

impl LabelSpace {
    /// Starts with nothing taken.
    pub fn new(lettering: Lettering, view: Option<Rect>) -> Self {
        Self {
            lettering,
            taken: Occupancy::default(),
            view,
            points_on_lines: Vec::new(),
        }
    }

    /// Keeps later labels off an area.
    pub fn take(&mut self, area: Rect) {
        self.taken.take(area);
    }

    /// Makes labels prefer places where they cover none of these lines.
    pub fn avoid_lines(&mut self, curves: &[BezierCurve]) {
        if curves.len() > MAX_AVOIDED_LINES {
            return;
        }

        for curve in curves {
            for step in 0..=STRETCHES_PER_LINE {
                let along = f64::from(step) / f64::from(STRETCHES_PER_LINE);
                self.points_on_lines.push(curve.point_at(along));
            }
        }
    }

    /// Places a label in the first of some forms that has room. With no room for any, it gets the
    /// last form, in the place where it hides least.
    pub fn place_label(
        &mut self,
        curve: BezierCurve,
        pill: Option<&str>,
        text: &str,
        forms: &[LabelForm],
    ) -> LabelPlacement {
        let mut placement = LabelPlacement::default();

        for &form in forms {
            let shown_text = match form {
                LabelForm::Full | LabelForm::Tucked => text,
                LabelForm::Links => split_label(text).0,
                LabelForm::Ratio if pill.is_some() => "",
                LabelForm::Ratio => continue,
            };

            let areas = self.label_areas(curve, pill, shown_text);
            let best = self.best_of(&areas);
            placement = LabelPlacement {
                area: areas[best],
                is_flipped: best % 2 == 1,
                form,
            };

            if form != LabelForm::Tucked && self.claim(placement.area) {
                break;
            }
        }
        placement
    }

    /// Takes an area if it is clear and in view. Returns whether it was.
    pub fn claim(&mut self, area: Rect) -> bool {
        let is_free = self.hidden_area(area) == 0.0;
        if is_free {
            self.take(area);
        }
        is_free
    }

    /// The index of the first area that hides least, and then covers the least of the lines.
    pub fn best_of(&self, areas: &[Rect]) -> usize {
        let mut best = 0;
        let mut least_cost = (f64::INFINITY, 0);

        for (index, &area) in areas.iter().enumerate() {
            let cost = (self.hidden_area(area), self.count_crossings(area));
            if cost < least_cost {
                best = index;
                least_cost = cost;
            }
        }
        best
    }

    /// How many stretches of the avoided lines an area covers.
    pub fn count_crossings(&self, area: Rect) -> usize {
        let points = self.points_on_lines.iter();
        points.filter(|point| area.contains(**point)).count()
    }

    /// How much an area would hide of what is taken. One that leaves the view is itself hidden.
    fn hidden_area(&self, area: Rect) -> f64 {
        let is_in_view = self
            .view
            .is_none_or(|view| view.contains(area.origin) && view.contains(area.bottom_right()));

        if is_in_view {
            self.taken.first_overlap(area)
        } else {
            area.size.x * area.size.y
        }
    }

    /// The places for a label, to the right and to the left of its line in turn. The pill, which
    /// holds the ratio, sits on the line, with the text beside it.
    fn label_areas(&self, curve: BezierCurve, pill: Option<&str>, text: &str) -> Vec<Rect> {
        // These are distances from the line, towards the side that the text is on.
        let pill_reach = pill.map(|pill| (self.lettering.width_of(pill) + PILL_PADDING) / 2.0);
        let start = pill_reach.map_or(GAP, |reach| -reach);
        let mut end = pill_reach.unwrap_or(0.0);
        if !text.is_empty() {
            end += self.lettering.width_of(text) + 2.0 * GAP;
        }

        let half_height = self.lettering.line_height().max(MIN_LABEL_HEIGHT) / 2.0;
        let mut areas = Vec::new();
        for share in SHARES_ALONG_LINE {
            let anchor = curve.point_at(share);

            for side in [1.0, -1.0] {
                areas.push(Rect::between(
                    anchor + Point::new(start * side, -half_height),
                    anchor + Point::new(end * side, half_height),
                ));
            }
        }
        areas
    }
}
