//! Where each line leaves its cards, so that the lines on one edge fan out and do not cross.

use std::collections::BTreeMap;

use super::curve::BezierCurve;
use super::{Layout, Point, Rect};
use crate::base::sort;
use crate::design::{Bundle, GroupId};

/// The lines on one edge of a card fan out to this share of its length, either side of its middle.
const FAN_SHARE: f64 = 0.42;
const MAX_FAN_STEP: f64 = 72.0;

/// Two cards with no more than this between them, from top to bottom, count as level.
const MIN_VERTICAL_GAP: f64 = 8.0;

/// The loop of a card's peer links stands out this far from its right edge.
const PEER_LOOP_REACH: f64 = 44.0;

/// The loop's ends are this share of the card's height above and below its middle.
const PEER_LOOP_SPREAD: f64 = 0.32;

/// An edge of a card.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    Top,
    Bottom,
    Left,
    Right,
}

/// One end of a line, on an edge of a card.
struct LineEnd {
    /// The line's index among those that are routed.
    line: usize,
    /// 0 for the line's start, and 1 for its end.
    end: usize,
    /// How far along the edge the line's other card lies.
    far_offset: f64,
}

/// The curve of each bundle's line, in the bundles' order.
pub(super) fn route_lines(bundles: &[&Bundle], layout: &Layout) -> Vec<BezierCurve> {
    let mut anchors = vec![[Point::default(); 2]; bundles.len()];

    for ((id, edge), mut line_ends) in line_ends_by_edge(bundles, layout) {
        sort::by(&mut line_ends, |left, right| {
            left.far_offset.total_cmp(&right.far_offset)
        });

        let points = fan_out(card_of(layout, id), edge, &line_ends);
        for (line_end, point) in line_ends.iter().zip(points) {
            anchors[line_end.line][line_end.end] = point;
        }
    }

    let mut curves = Vec::new();
    for (bundle, [start, end]) in bundles.iter().zip(anchors) {
        let card = card_of(layout, bundle.from);

        if bundle.joins_own_switches() {
            curves.push(peer_loop(card));
        } else {
            let edge = Edge::facing(card, card_of(layout, bundle.to));
            let is_vertical = matches!(edge, Edge::Top | Edge::Bottom);
            curves.push(BezierCurve::between(start, end, is_vertical));
        }
    }
    curves
}

/// Files both ends of every line under the edge that faces the line's other card.
fn line_ends_by_edge(
    bundles: &[&Bundle],
    layout: &Layout,
) -> BTreeMap<(GroupId, Edge), Vec<LineEnd>> {
    let mut by_edge: BTreeMap<_, Vec<LineEnd>> = BTreeMap::new();

    for (line, bundle) in bundles.iter().enumerate() {
        if bundle.joins_own_switches() {
            continue;
        }

        for (end, near, far) in [(0, bundle.from, bundle.to), (1, bundle.to, bundle.from)] {
            let card = card_of(layout, near);
            let far_card = card_of(layout, far);
            let edge = Edge::facing(card, far_card);

            by_edge.entry((near, edge)).or_default().push(LineEnd {
                line,
                end,
                far_offset: dot(far_card.centre() - card.centre(), edge.along()),
            });
        }
    }
    by_edge
}

/// The points at which some lines meet an edge. They must be in the order of their far ends.
fn fan_out(card: Rect, edge: Edge, line_ends: &[LineEnd]) -> Vec<Point> {
    let last = line_ends.len().saturating_sub(1);

    // The fan is centred on the lines that can run straight, if there are any.
    let is_straight = |line_end: &LineEnd| line_end.far_offset == 0.0;
    let first_straight = line_ends.iter().position(is_straight).unwrap_or(0);
    let last_straight = line_ends.iter().rposition(is_straight).unwrap_or(last);
    let middle = (first_straight + last_straight) as f64 / 2.0;

    let lines_on_fuller_side = middle.max(last as f64 - middle).max(1.0);
    let edge_length = dot(card.size, edge.along());
    let step = (edge_length * FAN_SHARE / lines_on_fuller_side).min(MAX_FAN_STEP);

    (0..line_ends.len())
        .map(|position| edge.middle(card) + edge.along() * ((position as f64 - middle) * step))
        .collect()
}

/// The loop that stands for the peer links between a card's own switches.
fn peer_loop(card: Rect) -> BezierCurve {
    let middle = Edge::Right.middle(card);
    let spread = Point::new(0.0, card.size.y * PEER_LOOP_SPREAD);

    BezierCurve::looping(middle - spread, middle + spread, PEER_LOOP_REACH)
}

impl Edge {
    /// The edge by which a line leaves one card for another: a side if they are nearly level, and
    /// otherwise the top or the bottom.
    fn facing(card: Rect, other: Rect) -> Self {
        let apart = other.centre() - card.centre();
        let is_level = apart.y.abs() <= card.size.y + MIN_VERTICAL_GAP;

        match is_level {
            true if apart.x < 0.0 => Self::Left,
            true => Self::Right,
            false if apart.y < 0.0 => Self::Top,
            false => Self::Bottom,
        }
    }

    /// The unit vector along the edge, to the right or downwards.
    fn along(self) -> Point {
        match self {
            Self::Top | Self::Bottom => Point::new(1.0, 0.0),
            Self::Left | Self::Right => Point::new(0.0, 1.0),
        }
    }

    /// The middle of this edge of a card.
    fn middle(self, card: Rect) -> Point {
        let centre = card.centre();

        match self {
            Self::Top => Point::new(centre.x, card.origin.y),
            Self::Bottom => Point::new(centre.x, card.bottom_right().y),
            Self::Left => Point::new(card.origin.x, centre.y),
            Self::Right => Point::new(card.bottom_right().x, centre.y),
        }
    }
}

/// The area of a group's card, or an empty one if the layout lacks the group.
fn card_of(layout: &Layout, id: GroupId) -> Rect {
    layout.card(id).unwrap_or_default()
}

/// The dot product of two vectors.
fn dot(one: Point, other: Point) -> f64 {
    one.x * other.x + one.y * other.y
}
