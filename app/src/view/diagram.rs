//! The pieces of a small drawing of the design, for views that mark it up.

use closplan_core::finding::Subject;
use closplan_core::units::thousands;
use closplan_core::what_if::Broken;
use closplan_editor::canvas::{CARD, Card, Point, Region, Scene};
use closplan_editor::what_if::damage_label;
use leptos::prelude::*;

use super::accent;

/// The `viewBox` that holds it all.
pub fn frame_of(scene: &Scene) -> Option<String> {
    scene.bounds().map(|all| format!("{} {} {} {}", all.origin.x, all.origin.y, all.size.x, all.size.y))
}

pub fn region(region: &Region) -> AnyView {
    let (origin, size) = (region.area.origin, region.area.size);
    let caption = if region.caption_below { origin.y + size.y - 9.0 } else { origin.y + 22.0 };
    view! {
        <g class="area" data-accent=accent(Some(region.role))>
            <rect x=origin.x y=origin.y width=size.x height=size.y rx="14" />
            <text x=origin.x + 20.0 y=caption>{region.name.clone()}</text>
        </g>
    }
    .into_any()
}

pub fn card(card: &Card) -> AnyView {
    let middle = card.origin.x + CARD.x / 2.0;
    view! {
        <g class="device">
            <rect x=card.origin.x y=card.origin.y width=CARD.x height=CARD.y rx="10" />
            <text x=middle y=card.origin.y + CARD.y * 0.44>{card.name.clone()}</text>
            <text class="many" x=middle y=card.origin.y + CARD.y * 0.8>{card.count.map(|count| format!("× {}", thousands(count)))}</text>
        </g>
    }
    .into_any()
}

/// A badge on each card and line that has something down or slow.
pub fn damage(scene: &Scene, failures: &[Broken]) -> AnyView {
    let mark = |(subject, at): (Subject, Point)| {
        let label = damage_label(failures, subject)?;
        let width = label.chars().count() as f64 * 11.0 + 24.0;
        Some(view! {
            <g class="damage"><rect x=at.x - width / 2.0 y=at.y - 16.0 width=width height="32" rx="16" /><text x=at.x y=at.y + 7.0>{label}</text></g>
        })
    };
    let cards =
        scene.cards.iter().map(|own| (Subject::Group(own.id), own.origin + Point::new(CARD.x - 36.0, 0.0)));
    let lines = scene.wires.iter().map(|own| (Subject::Bundle(own.id), own.middle()));
    cards.chain(lines).filter_map(mark).collect_view().into_any()
}
