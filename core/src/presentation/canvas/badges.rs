//! Badges that name what limits a modelled job, each put where it hides least.

use super::labels::LabelSpace;
use super::{Layout, Point, Rect, Wire};
use crate::design::finding::FindingSubject;
use crate::flow::Bottleneck;

/// The room around a badge's two lines of text, on both sides together.
const BADGE_PADDING: Point = Point::new(24.0, 7.0);

/// The space that is kept around a badge.
const BADGE_CLEARANCE: Point = Point::new(4.0, 4.0);

/// The gaps between a badge and its subject that are tried, in pixels.
const GAPS_TO_TRY: [f64; 4] = [20.0, 72.0, 136.0, 220.0];

/// A badge beside its subject is also tried this much higher and lower.
const SIDE_SHIFT: f64 = 32.0;

/// A badge on a line points near its lower end, which keeps it away from the line's label.
const SHARE_ALONG_WIRE: f64 = 0.2;

/// The name of a modelled job, and what limits it.
pub type JobBottleneck = (&'static str, Bottleneck);

/// A note on the canvas that points at what limits a job.
#[derive(Clone, Debug, PartialEq)]
pub struct BottleneckBadge {
    pub job: &'static str,
    pub heading: String,
    pub bottleneck: Bottleneck,
    pub area: Rect,
    /// The SVG path of a thin line from the badge to its subject.
    pub leader_path: String,
}

/// Places a badge for each bottleneck whose subject is on the canvas, and has room nearby. A badge
/// never covers a card, a caption or a label.
pub(super) fn place_badges(
    bottlenecks: &[JobBottleneck],
    layout: &Layout,
    wires: &[Wire],
    space: &mut LabelSpace,
) -> Vec<BottleneckBadge> {
    let lettering = space.lettering;

    let mut badges = Vec::new();
    for (job, bottleneck) in bottlenecks {
        let Some(subject) = subject_area(bottleneck.subject, layout, wires) else {
            continue;
        };

        let heading = format!("Limits the {job}");
        let text_width = lettering
            .width_of(&heading)
            .max(lettering.width_of(&bottleneck.short));
        let size = Point::new(text_width, 2.0 * lettering.line_height()) + BADGE_PADDING;

        let places = places_around(subject, size + BADGE_CLEARANCE * 2.0);
        let place = places[space.best_of(&places)];
        if !space.claim(place) {
            continue;
        }
        let area = place.grown(BADGE_CLEARANCE * -1.0, BADGE_CLEARANCE * -1.0);

        badges.push(BottleneckBadge {
            job,
            heading,
            bottleneck: bottleneck.clone(),
            area,
            leader_path: leader_path(subject, area),
        });
    }

    badges
}

/// What a badge points at: a card, or a point on a line.
fn subject_area(subject: FindingSubject, layout: &Layout, wires: &[Wire]) -> Option<Rect> {
    match subject {
        FindingSubject::Group(id) => layout.card(id),
        FindingSubject::Bundle(id) => {
            let wire = wires.iter().find(|wire| wire.id == id)?;
            Some(Rect {
                origin: wire.curve.point_at(SHARE_ALONG_WIRE),
                size: Point::default(),
            })
        }
        FindingSubject::Fabric(_) => None,
    }
}

/// Places for a badge beside, above and below its subject, the nearest first.
fn places_around(subject: Rect, badge_size: Point) -> Vec<Rect> {
    // At this distance between their centres, the badge would touch its subject.
    let touching = (subject.size + badge_size) * 0.5;
    let mut places = Vec::new();

    for gap in GAPS_TO_TRY {
        let across = touching.x + gap;
        let down = touching.y + gap;
        let offsets = [
            (across, 0.0),
            (-across, 0.0),
            (0.0, -down),
            (0.0, down),
            (-across, SIDE_SHIFT),
            (across, SIDE_SHIFT),
            (-across, -SIDE_SHIFT),
            (across, -SIDE_SHIFT),
            (touching.x, -down),
            (-touching.x, -down),
            (touching.x, down),
            (-touching.x, down),
        ];

        for (x, y) in offsets {
            let centre = subject.centre() + Point::new(x, y);
            places.push(Rect {
                origin: centre - badge_size * 0.5,
                size: badge_size,
            });
        }
    }

    places
}

/// The SVG path of the line between the nearest points of a subject and its badge.
fn leader_path(subject: Rect, badge: Rect) -> String {
    let start = subject.nearest_point(badge.centre());
    let end = badge.nearest_point(start);

    format!("M{:.0} {:.0}L{:.0} {:.0}", start.x, start.y, end.x, end.y)
}
