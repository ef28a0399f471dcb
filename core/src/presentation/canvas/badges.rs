//! Badges that name what limits a modelled job, each right beside its subject.
//!
//! A badge is a bubble with a short pointer, because a line would read as a cable. A card with no
//! room for a bubble gets a tag on its edge.

use super::labels::LabelSpace;
use super::{FabricRegion, Layout, Point, Rect, Wire};
use crate::design::finding::FindingSubject;
use crate::flow::Bottleneck;

/// The room around a bubble's two lines of text, on both sides together.
const BUBBLE_PADDING: Point = Point::new(24.0, 7.0);

/// The space that is kept around a bubble.
const BUBBLE_CLEARANCE: Point = Point::new(4.0, 4.0);

/// The room around a tag's one line of text, on both sides together.
const TAG_PADDING: Point = Point::new(12.0, 0.0);

/// How far a tag above a card reaches into the card's margin, which shows whose it is.
const TAG_OVERLAP: f64 = 6.0;

/// The gap between a badge's place and its subject. It clears the cards stacked behind a card.
const GAP: f64 = 9.0;

/// Half the width of a pointer, where it leaves its bubble.
const POINTER_HALF_WIDTH: f64 = 9.0;

/// The places along a line that a badge may point at. Its label is most often in the middle.
const SHARES_ALONG_WIRE: [f64; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];

/// The name of a modelled job, and what limits it.
pub type JobBottleneck = (&'static str, Bottleneck);

/// A note on the canvas that marks what limits a job.
#[derive(Clone, Debug, PartialEq)]
pub struct BottleneckBadge {
    pub job: &'static str,
    pub heading: String,
    pub bottleneck: Bottleneck,
    pub area: Rect,
    /// The SVG path of a bubble's pointer. A tag has none, and shows only its heading.
    pub pointer_path: Option<String>,
}

/// Places a badge for each bottleneck whose subject is on the canvas, and has room beside it. A
/// badge never covers a card's text, a caption or a label.
pub(super) fn place_badges(
    bottlenecks: &[JobBottleneck],
    layout: &Layout,
    regions: &[FabricRegion],
    wires: &[Wire],
    space: &mut LabelSpace,
) -> Vec<BottleneckBadge> {
    let mut badges = Vec::new();

    for limit @ (_, bottleneck) in bottlenecks {
        let badge = match bottleneck.subject {
            FindingSubject::Group(id) => layout.card(id).and_then(|card| {
                place_bubble(limit, card, regions, space).or_else(|| place_tag(limit, card, space))
            }),
            FindingSubject::Bundle(id) => points_along(wires.iter().find(|wire| wire.id == id))
                .into_iter()
                .find_map(|point| place_bubble(limit, point, regions, space)),
            FindingSubject::Fabric(_) => None,
        };
        badges.extend(badge);
    }
    badges
}

/// The points of a line that a badge may point at, as areas of no size.
fn points_along(wire: Option<&Wire>) -> Vec<Rect> {
    let Some(wire) = wire else {
        return Vec::new();
    };

    let points = SHARES_ALONG_WIRE.map(|share| wire.curve.point_at(share));
    points.map(|point| Rect::between(point, point)).to_vec()
}

/// Puts a bubble beside its subject, if there is a place where it could be taken for nothing else's:
/// on no line, and in no fabric but its subject's.
fn place_bubble(
    (job, bottleneck): &JobBottleneck,
    subject: Rect,
    regions: &[FabricRegion],
    space: &mut LabelSpace,
) -> Option<BottleneckBadge> {
    let lettering = space.lettering;
    let heading = format!("Limits the {job}");
    let text_width = lettering
        .width_of(&heading)
        .max(lettering.width_of(&bottleneck.short));
    let size = Point::new(text_width, 2.0 * lettering.line_height()) + BUBBLE_PADDING;

    for place in places_around(subject, size + BUBBLE_CLEARANCE * 2.0) {
        let is_in_other_fabric = regions.iter().any(|region| {
            region.area.overlap_area(place) > 0.0 && !region.area.contains(subject.centre())
        });
        if is_in_other_fabric || space.count_crossings(place) > 0 || !space.claim(place) {
            continue;
        }

        let area = place.grown(BUBBLE_CLEARANCE * -1.0, BUBBLE_CLEARANCE * -1.0);
        return Some(BottleneckBadge {
            job,
            heading,
            bottleneck: bottleneck.clone(),
            area,
            pointer_path: Some(pointer_path(subject, area)),
        });
    }
    None
}

/// Puts a tag on the top or the bottom edge of a card, if either has room.
fn place_tag(
    (job, bottleneck): &JobBottleneck,
    card: Rect,
    space: &mut LabelSpace,
) -> Option<BottleneckBadge> {
    let lettering = space.lettering;
    let heading = format!("Limits {job}");
    let size = Point::new(lettering.width_of(&heading), lettering.line_height()) + TAG_PADDING;

    // A tag lies over its card's margin and stack, so only the rest of it needs room.
    let top = card.origin.y + TAG_OVERLAP - size.y;
    let bottom = card.bottom_right().y;
    let mut tags = Vec::new();
    let mut places = Vec::new();
    for x in [card.origin.x, card.bottom_right().x - size.x] {
        let above = Rect {
            origin: Point::new(x, top),
            size,
        };
        let below = Rect {
            origin: Point::new(x, bottom),
            size,
        };
        let over_card = Point::new(0.0, TAG_OVERLAP + GAP);

        tags.extend([above, below]);
        places.extend([
            Rect {
                size: size - over_card,
                ..above
            },
            below,
        ]);
    }

    let best = space.best_of(&places);
    if !space.claim(places[best]) {
        return None;
    }

    let area = tags[best];
    Some(BottleneckBadge {
        job,
        heading,
        bottleneck: bottleneck.clone(),
        area,
        pointer_path: None,
    })
}

/// The places for a bubble that face its subject across the gap.
fn places_around(subject: Rect, size: Point) -> Vec<Rect> {
    let Point { x: across, y: down } = (subject.size + size) * 0.5 + Point::new(GAP, GAP);
    let mut offsets = vec![(across, 0.0), (-across, 0.0)];

    // Above or below a card, a bubble may step aside for the line that leaves the card's middle.
    let aside = size.x / 2.0 + GAP;
    for x in [0.0, -aside, aside] {
        if x == 0.0 || subject.size.x > 0.0 {
            offsets.extend([(x, -down), (x, down)]);
        }
    }

    let centred = subject.centre() - size * 0.5;
    let places = offsets.into_iter().map(|(x, y)| Rect {
        origin: centred + Point::new(x, y),
        size,
    });
    places.collect()
}

/// The SVG path of the triangle that points from a bubble to its subject.
fn pointer_path(subject: Rect, bubble: Rect) -> String {
    // The middle of what the two have in common, so that the pointer is at neither's corner.
    let facing = Rect::between(
        subject.nearest_point(bubble.origin),
        subject.nearest_point(bubble.bottom_right()),
    );
    let tip = facing.centre();
    let base = bubble.nearest_point(tip);

    let reach = tip - base;
    let sideways = Point::new(-reach.y, reach.x) * (POINTER_HALF_WIDTH / reach.length());
    let [one, tip, other] = [base + sideways, tip, base - sideways]
        .map(|corner| format!("{:.0} {:.0}", corner.x, corner.y));

    format!("M{one}L{tip}L{other}Z")
}
