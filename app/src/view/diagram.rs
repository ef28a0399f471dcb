//! The SVG pieces of a small drawing of the design, for views that mark it up. All lengths are in
//! canvas units.

use closplan_core::design::finding::FindingSubject;
use closplan_core::presentation::canvas::{
    CARD_SIZE, CanvasScene, Card, FabricRegion, Point, Rect,
};
use closplan_core::what_if::FailureLabel;
use closplan_editor::what_if::failure_count_label;
use leptos::prelude::*;

use super::card::count_label;
use super::widgets::accent;

/// How far a region's caption starts from its left edge.
const CAPTION_INDENT: f64 = 20.0;
/// How far the baseline of a caption at the top lies below the region's top edge.
const CAPTION_TOP_INSET: f64 = 22.0;
/// How far the baseline of a caption at the bottom lies above the region's bottom edge.
const CAPTION_BOTTOM_INSET: f64 = 9.0;

/// The baseline of a card's name, as a share of the card's height.
const NAME_BASELINE: f64 = 0.44;
/// The baseline of a card's device count, as a share of the card's height.
const COUNT_BASELINE: f64 = 0.8;

const BADGE_HEIGHT: f64 = 32.0;
const BADGE_WIDTH_PER_CHARACTER: f64 = 12.5;
/// The room beside a badge's text, on both sides together.
const BADGE_PADDING: f64 = 24.0;
/// How far the baseline of a badge's text lies below its centre.
const BADGE_BASELINE: f64 = 7.0;
/// How far the centre of a card's badge lies from the card's right edge.
const BADGE_INSET: f64 = 36.0;

/// The room on each side of a scene, for the marks that stick out of it.
const SIDE_MARGIN: f64 = 32.0;

/// The style sheet sets text at 22 units, which is 11 px at this scale.
const MIN_SCALE: f64 = 0.5;

/// The width of an average letter of a card's name.
const NAME_WIDTH_PER_CHARACTER: f64 = 11.8;
/// The room beside a card's name, on both sides together.
const NAME_PADDING: f64 = 12.0;

/// The `viewBox` that holds a whole scene, or `None` if the scene is empty.
pub fn view_box(scene: &CanvasScene) -> Option<String> {
    let Rect { origin, size } = drawn_area(scene)?;
    Some(format!("{} {} {} {}", origin.x, origin.y, size.x, size.y))
}

/// The style that keeps a drawing large enough to read. A wider one scrolls sideways.
pub fn size_style(scene: &CanvasScene) -> String {
    let size = drawn_area(scene).unwrap_or_default().size * MIN_SCALE;
    format!(
        "min-width: {}px; min-height: {}px",
        size.x.ceil(),
        size.y.ceil()
    )
}

/// The bounds of a scene with its margins, or `None` if the scene is empty.
fn drawn_area(scene: &CanvasScene) -> Option<Rect> {
    let bounds = scene.bounds()?;
    let margin = Point::new(SIDE_MARGIN, 0.0);

    Some(Rect {
        origin: bounds.origin - margin,
        size: bounds.size + margin * 2.0,
    })
}

/// Draws a fabric's tinted area and its name.
pub fn region(region: &FabricRegion) -> AnyView {
    let Rect { origin, size } = region.area;
    let caption_x = origin.x + CAPTION_INDENT;
    let caption_y = if region.is_caption_below {
        origin.y + size.y - CAPTION_BOTTOM_INSET
    } else {
        origin.y + CAPTION_TOP_INSET
    };

    view! {
        <g class="area" data-accent=accent(Some(region.role))>
            <rect x=origin.x y=origin.y width=size.x height=size.y rx="14" />
            <text x=caption_x y=caption_y>{region.name.clone()}</text>
        </g>
    }
    .into_any()
}

/// Draws a group as a box with its name and its device count.
pub fn card(card: &Card) -> AnyView {
    let origin = card.origin;
    let centre_x = origin.x + CARD_SIZE.x / 2.0;
    let name_y = origin.y + CARD_SIZE.y * NAME_BASELINE;
    let count_y = origin.y + CARD_SIZE.y * COUNT_BASELINE;

    view! {
        <g class="device">
            <rect x=origin.x y=origin.y width=CARD_SIZE.x height=CARD_SIZE.y rx="10" />
            <text x=centre_x y=name_y>{fitted_name(&card.name)}</text>
            <text class="many" x=centre_x y=count_y>{count_label(card)}</text>
        </g>
    }
    .into_any()
}

/// Cuts a name short if it is too long for a card.
fn fitted_name(name: &str) -> String {
    let max_length = ((CARD_SIZE.x - NAME_PADDING) / NAME_WIDTH_PER_CHARACTER) as usize + 1;
    if name.chars().count() <= max_length {
        return name.to_owned();
    }

    let start: String = name.chars().take(max_length - 1).collect();
    format!("{start}…")
}

/// Draws a badge on each card and wire that has something down or slow.
pub fn failure_badges(scene: &CanvasScene, failures: &[FailureLabel]) -> AnyView {
    let mut badges = Vec::new();

    for card in &scene.cards {
        if let Some(label) = failure_count_label(failures, FindingSubject::Group(card.id)) {
            let centre = card.origin + Point::new(CARD_SIZE.x - BADGE_INSET, 0.0);
            badges.push(failure_badge(label, centre));
        }
    }

    for wire in &scene.wires {
        if let Some(label) = failure_count_label(failures, FindingSubject::Bundle(wire.id)) {
            badges.push(failure_badge(label, wire.middle()));
        }
    }

    badges.into_any()
}

/// Draws a label in a pill that is wide enough for it.
fn failure_badge(label: String, centre: Point) -> impl IntoView {
    let width = label.chars().count() as f64 * BADGE_WIDTH_PER_CHARACTER + BADGE_PADDING;
    let corner_radius = BADGE_HEIGHT / 2.0;
    let left = centre.x - width / 2.0;
    let top = centre.y - BADGE_HEIGHT / 2.0;
    let baseline = centre.y + BADGE_BASELINE;

    view! {
        <g class="damage">
            <rect x=left y=top width=width height=BADGE_HEIGHT rx=corner_radius />
            <text x=centre.x y=baseline>{label}</text>
        </g>
    }
}
