//! The lines between cards. Each stands for one bundle of links.

use super::labels::{BezierCurve, LabelPlacement, place_label};
use super::layout::far_end;
use super::severity::worst_severity;
use super::{Layout, Point, Rect};
use crate::base::sort;
use crate::catalog::Role;
use crate::design::finding::{FindingSubject, Severity};
use crate::design::{Bundle, BundleId, Design, Group, GroupId, Tier};
use crate::pipeline::DesignSummary;

/// A line's width grows with the square root of its bandwidth, between these, in pixels.
const MIN_LINE_WIDTH: f64 = 1.5;
const MAX_LINE_WIDTH: f64 = 11.0;

/// The lines on one edge of a card fan out to this share of its length, either side of its middle.
const FAN_SHARE: f64 = 0.42;
const MAX_FAN_STEP: f64 = 72.0;

/// The room that is kept above a card and to its right, for the cards that are stacked behind it.
const STACK_OVERHANG: f64 = 8.0;

/// Two cards with no more than this between them, from top to bottom, count as level.
const MIN_VERTICAL_GAP: f64 = 8.0;

/// The loop of a card's peer links stands out this far from its right edge.
const PEER_LOOP_REACH: f64 = 44.0;

/// The loop's ends are this share of the card's height above and below its middle.
const PEER_LOOP_SPREAD: f64 = 0.32;

/// A bundle, as the canvas draws it.
#[derive(Clone, Debug, PartialEq)]
pub struct Wire {
    pub id: BundleId,
    /// The role of its traffic, which gives it its colour.
    pub role: Role,
    /// Its curve, as an SVG path.
    pub path: String,
    pub width: f64,
    /// The names of its two groups, for those who cannot see the line.
    pub title: String,
    /// Its links and their bandwidth. It is empty if the line has no label.
    pub text: String,
    /// The oversubscription of the switches at its lower end.
    pub ratio: Option<String>,
    pub label_area: Rect,
    pub is_label_flipped: bool,
    pub(super) curve: BezierCurve,
    /// The severity of its worst finding.
    pub severity: Option<Severity>,
}

impl Wire {
    /// The point halfway along the line.
    pub fn middle(&self) -> Point {
        self.curve.point_at(0.5)
    }
}

/// Draws a line for each bundle, and puts each label where it hides least.
pub(super) fn lay_out_wires(
    design: &Design,
    summary: &DesignSummary,
    layout: &Layout,
    selected: Option<FindingSubject>,
) -> Vec<Wire> {
    let shown: Vec<&Bundle> = design
        .bundles
        .iter()
        .filter(|bundle| is_shown(design, bundle, selected))
        .collect();
    let curves: Vec<BezierCurve> = shown
        .iter()
        .map(|bundle| curve(&shown, layout, bundle))
        .collect();

    // Labels keep off the cards, the stacks behind the cards, and each other.
    let mut taken: Vec<Rect> = layout
        .cards()
        .map(|(_, card)| {
            card.grown(
                Point::new(0.0, STACK_OVERHANG),
                Point::new(STACK_OVERHANG, 0.0),
            )
        })
        .collect();

    let bandwidths = summary
        .figures
        .bundles
        .iter()
        .map(|bundle| bundle.links.bandwidth());
    let largest_gbps = bandwidths.max().unwrap_or_default().0.max(1);

    let mut wires = Vec::new();
    for (bundle, &curve) in shown.iter().zip(&curves) {
        let text = label_text(summary, bundle, selected);
        let ratio = ratio_text(design, summary, bundle);

        let label = if text.is_empty() {
            LabelPlacement::default()
        } else {
            place_label(curve, ratio.as_deref(), &text, &taken, &curves)
        };
        taken.push(label.area);

        let gbps = summary
            .figures
            .bundle(bundle.id)
            .map_or(0, |figures| figures.links.bandwidth().0);
        let bandwidth_share = gbps as f64 / largest_gbps as f64;
        let fabric_role = design.fabric_of_switch(bundle.to).map(|fabric| fabric.role);

        wires.push(Wire {
            id: bundle.id,
            role: bundle.ports.or(fabric_role).unwrap_or(Role::Compute),
            path: curve.svg_path(),
            width: MIN_LINE_WIDTH + (MAX_LINE_WIDTH - MIN_LINE_WIDTH) * bandwidth_share.sqrt(),
            title: title_text(design, bundle),
            text,
            ratio,
            label_area: label.area,
            is_label_flipped: label.is_flipped,
            curve,
            severity: worst_severity(summary, FindingSubject::Bundle(bundle.id)),
        });
    }

    wires
}

/// Whether a bundle gets a line. Within a single group, only peer links do. Management reaches every
/// card, so its lines would hide the design. They are drawn only while they, their switches or their
/// fabric are selected.
fn is_shown(design: &Design, bundle: &Bundle, selected: Option<FindingSubject>) -> bool {
    if bundle.from == bundle.to {
        return bundle.joins_own_switches();
    }
    if bundle.ports != Some(Role::Management) {
        return true;
    }

    match selected {
        Some(FindingSubject::Bundle(id)) => id == bundle.id,
        Some(FindingSubject::Group(id)) => id == bundle.to,
        Some(FindingSubject::Fabric(id)) => design
            .fabric_of_switch(bundle.to)
            .is_some_and(|fabric| fabric.id == id),
        None => false,
    }
}

/// Names a line by its two groups, or a loop as the peer links of its one.
fn title_text(design: &Design, bundle: &Bundle) -> String {
    if bundle.joins_own_switches() {
        return FindingSubject::Bundle(bundle.id).title(design);
    }

    let from = design.group_title(bundle.from);
    format!("{from} to {}", design.group_title(bundle.to))
}

/// A line's links and bandwidth. A management line is labelled only while it is itself selected.
fn label_text(
    summary: &DesignSummary,
    bundle: &Bundle,
    selected: Option<FindingSubject>,
) -> String {
    let is_selected = selected == Some(FindingSubject::Bundle(bundle.id));
    if bundle.ports == Some(Role::Management) && !is_selected {
        return String::new();
    }

    match summary.figures.bundle(bundle.id) {
        Some(figures) if bundle.joins_own_switches() && figures.links.link_count() > 0 => {
            format!("{} peer links", figures.links)
        }
        Some(figures) => figures.links.label_with_bandwidth(),
        None => String::new(),
    }
}

/// The oversubscription to show on a bundle of uplinks. Host links have none, and nor has an exit
/// from the top of a fabric to an existing network. A linked pair's is on its peer links.
fn ratio_text(design: &Design, summary: &DesignSummary, bundle: &Bundle) -> Option<String> {
    let starts_at_leaves = design.group(bundle.from).and_then(Group::tier) == Some(Tier::Leaf);
    let is_top_tier = !starts_at_leaves || design.is_linked_pair(bundle.from);
    let is_exit = design.is_external_uplink(bundle) && is_top_tier;
    let is_beside_uplinks = bundle.joins_own_switches()
        && design.bundles.iter().any(|other| {
            let leads_up = other.ports.is_none() && other.to != other.from;
            other.from == bundle.from && leads_up && !design.is_external_uplink(other)
        });
    if bundle.ports.is_some() || is_exit || is_beside_uplinks {
        return None;
    }

    let ratio = summary.figures.group(bundle.from)?.oversubscription?;
    Some(ratio.to_string())
}

/// The curve of a bundle's line. The other `shown` bundles decide where it meets each card's edge.
fn curve(shown: &[&Bundle], layout: &Layout, bundle: &Bundle) -> BezierCurve {
    if bundle.joins_own_switches() {
        let card = card_of(layout, bundle.to);
        let edge_middle = Point::new(card.bottom_right().x, card.centre().y);
        let spread = Point::new(0.0, card.size.y * PEER_LOOP_SPREAD);
        return BezierCurve::looping(edge_middle - spread, edge_middle + spread, PEER_LOOP_REACH);
    }

    let start = anchor(shown, layout, bundle.id, bundle.from, bundle.to);
    let end = anchor(shown, layout, bundle.id, bundle.to, bundle.from);

    let direction = exit_direction(card_of(layout, bundle.from), card_of(layout, bundle.to));
    BezierCurve::between(start, end, direction.x == 0.0)
}

/// The point where a line meets the card of `near`, on the edge that faces the card of `far`.
fn anchor(
    shown: &[&Bundle],
    layout: &Layout,
    line: BundleId,
    near: GroupId,
    far: GroupId,
) -> Point {
    let card = card_of(layout, near);
    let direction = exit_direction(card, card_of(layout, far));
    let along_edge = Point::new(direction.y.abs(), direction.x.abs());

    // Find every line on this edge, with how far along the edge its other card lies.
    let mut lines_on_edge = Vec::new();
    for bundle in shown {
        let Some(other) = far_end(bundle, near).filter(|other| *other != near) else {
            continue;
        };

        let other_card = card_of(layout, other);
        if exit_direction(card, other_card) == direction {
            lines_on_edge.push((
                dot(other_card.centre() - card.centre(), along_edge),
                bundle.id,
            ));
        }
    }

    let edge_middle =
        card.centre() + Point::new(direction.x * card.size.x, direction.y * card.size.y) * 0.5;
    let edge_length = dot(card.size, along_edge);

    edge_middle + along_edge * fan_offset(lines_on_edge, line, edge_length)
}

/// The direction in which a line leaves one card for another: sideways if they are nearly level,
/// and otherwise up or down.
fn exit_direction(card: Rect, other: Rect) -> Point {
    let apart = other.centre() - card.centre();

    if apart.y.abs() > card.size.y + MIN_VERTICAL_GAP {
        Point::new(0.0, apart.y.signum())
    } else {
        Point::new(apart.x.signum(), 0.0)
    }
}

/// How far from the middle of an edge a line starts. The lines fan out in the order of their far
/// ends, so that they do not cross.
fn fan_offset(mut lines: Vec<(f64, BundleId)>, line: BundleId, edge_length: f64) -> f64 {
    sort::by(&mut lines, |(left, _), (right, _)| left.total_cmp(right));
    let last = lines.len().saturating_sub(1);

    // The fan is centred on the lines that can run straight, if there are any.
    let first_straight = lines.iter().position(|(far_offset, _)| *far_offset == 0.0);
    let last_straight = lines.iter().rposition(|(far_offset, _)| *far_offset == 0.0);
    let middle = (first_straight.unwrap_or(0) + last_straight.unwrap_or(last)) as f64 / 2.0;

    let lines_on_fuller_side = middle.max(last as f64 - middle).max(1.0);
    let step = (edge_length * FAN_SHARE / lines_on_fuller_side).min(MAX_FAN_STEP);

    let position = lines.iter().position(|(_, id)| *id == line).unwrap_or(0);
    (position as f64 - middle) * step
}

/// The area of a group's card, or an empty one if the layout lacks the group.
fn card_of(layout: &Layout, id: GroupId) -> Rect {
    layout.card(id).unwrap_or_default()
}

/// The dot product of two vectors.
fn dot(one: Point, other: Point) -> f64 {
    one.x * other.x + one.y * other.y
}
