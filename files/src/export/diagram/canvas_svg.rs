//! Draws the canvas's cards and wires as SVG.

use closplan_core::base::units::format_thousands;
use closplan_core::pipeline::measure::CageUse;
use closplan_core::presentation::canvas::{
    CARD_SIZE, CanvasScene, Card, FabricRegion, Point, Rect, Wire, faceplate_paths,
};
use maud::{Markup, html};

use super::colours::{BORDER_COLOUR, MUTED_COLOUR, WHITE, role_colour};
use super::scene::export_scene;
use super::svg::{fit_text, rectangle, svg_file, text_width};
use crate::export::wired_design::WiredDesign;

const FACEPLATE_SIZE: Point = Point::new(212.0, 14.0);

/// Writes the canvas as an SVG file.
pub fn write_svg(wired: &WiredDesign) -> String {
    let scene = export_scene(wired);
    let bounds = scene.bounds().unwrap_or_default();
    svg_file(wired, bounds, draw_scene(wired, &scene))
}

/// Draws the canvas from back to front: regions, wires, their labels and cards.
pub fn draw_scene(wired: &WiredDesign, scene: &CanvasScene) -> Markup {
    html! {
        @for region in &scene.regions { (draw_region(region)) }
        @for wire in &scene.wires {
            path d=(wire.path) fill="none" stroke=(role_colour(Some(wire.role)))
                stroke-opacity="0.5" stroke-width=(format!("{:.1}", wire.width)) {}
        }
        @for wire in &scene.wires {
            @if !wire.text.is_empty() { (draw_wire_label(wire)) }
        }
        @for card in &scene.cards { (draw_card(wired, card)) }
    }
}

/// Draws a fabric's tinted region, with its name and as much detail as fits.
fn draw_region(region: &FabricRegion) -> Markup {
    const PADDING: f64 = 14.0;
    const NAME_FONT_SIZE: f64 = 13.0;

    let area = region.area;
    let accent = role_colour(Some(region.role));
    let baseline = if region.is_caption_below {
        area.bottom_right().y - 11.0
    } else {
        area.origin.y + 21.0
    };

    let caption_width = area.size.x - 2.0 * PADDING;
    let name = fit_text(&region.name, caption_width, NAME_FONT_SIZE);
    let detail_width = caption_width - text_width(&name, NAME_FONT_SIZE);
    let detail = leading_terms(&region.detail, detail_width);

    html! {
        g fill-opacity="0.06" stroke-opacity="0.26" { (rectangle(area, 14.0, accent, accent)) }
        text x=(area.origin.x + PADDING) y=(baseline) {
            tspan font-size="13" font-weight="700" fill=(accent) { (name) }
            tspan dx="8" font-size="11" fill=(MUTED_COLOUR) { (detail) }
        }
    }
}

/// Returns as many of a detail's terms, which dots separate, as fit whole in `width`.
fn leading_terms(detail: &str, width: f64) -> &str {
    // Terms are dropped from the end until the rest would need no ellipsis.
    let mut terms = detail;
    while fit_text(terms, width, 10.0) != terms {
        let Some((shorter, _)) = terms.rsplit_once(" · ") else {
            return "";
        };
        terms = shorter;
    }
    terms
}

/// Draws a wire's text, beside a pill with its oversubscription if it has one.
fn draw_wire_label(wire: &Wire) -> Markup {
    const GAP: f64 = 8.0;

    let area = wire.label_area;
    let accent = role_colour(Some(wire.role));

    // The pill is as wide as its text is estimated to be, with padding.
    let pill_width = match &wire.ratio {
        Some(ratio) => ratio.chars().count() as f64 * 6.4 + 20.0,
        None => 0.0,
    };

    // A flipped label runs leftwards from the right edge of its area.
    let (pill_x, text_x, anchor) = if wire.is_label_flipped {
        let pill_x = area.bottom_right().x - pill_width;
        (pill_x, pill_x - GAP, "end")
    } else {
        (area.origin.x, area.origin.x + pill_width + GAP, "start")
    };
    let pill = Rect {
        origin: Point::new(pill_x, area.origin.y),
        size: Point::new(pill_width, area.size.y),
    };
    let baseline = format!("{:.1}", area.centre().y + 4.0);

    html! {
        @if let Some(ratio) = &wire.ratio {
            (rectangle(pill, 11.0, WHITE, accent))
            text x=(format!("{:.1}", pill_x + pill_width / 2.0)) y=(baseline)
                text-anchor="middle" font-weight="700" fill=(accent) { (ratio) }
        }
        text x=(format!("{text_x:.1}")) y=(baseline) text-anchor=(anchor) { (wire.text) }
    }
}

/// Draws a group's card: its name and count, its model and remark, and its faceplate.
fn draw_card(wired: &WiredDesign, card: &Card) -> Markup {
    let count = match card.count {
        Some(count) => format!("× {}", format_thousands(count)),
        None => String::new(),
    };
    let remark = card.remark_text();

    // The text on the left of each line gets the room that the text on its right leaves.
    let line_width = FACEPLATE_SIZE.x - 6.0;
    let name = fit_text(&card.name, line_width - text_width(&count, 15.0), 14.0);
    let model = fit_text(&card.model, line_width - text_width(&remark, 12.0), 11.5);

    // A group of several devices is drawn as a stack.
    let stack_offsets: &[f64] = if card.count > Some(1) {
        &[8.0, 4.0, 0.0]
    } else {
        &[0.0]
    };

    html! {
        g transform=(format!("translate({} {})", card.origin.x, card.origin.y)) {
            g stroke-dasharray=[card.is_external.then_some("4 3")] {
                @for offset in stack_offsets {
                    @let origin = Point::new(*offset, -offset);
                    (rectangle(Rect { origin, size: CARD_SIZE }, 9.0, WHITE, BORDER_COLOUR))
                }
            }
            text x="12" y="22" font-size="14" font-weight="700" { (name) }
            text x="224" y="22" font-size="15" font-weight="700" text-anchor="end"
                fill=(role_colour(card.role)) { (count) }
            text x="12" y="39" fill=(MUTED_COLOUR) { (model) }
            text x="224" y="39" text-anchor="end" fill=(MUTED_COLOUR) { (remark) }
            @for (usage, path) in faceplate_paths(&card.faceplate, FACEPLATE_SIZE) {
                (draw_cages(wired, usage, &path))
            }
        }
    }
}

/// Draws a faceplate's cages of one use, in their fabric's colour. Uplinks are solid.
fn draw_cages(wired: &WiredDesign, usage: CageUse, path: &str) -> Markup {
    let colour = match usage {
        CageUse::Down(id) | CageUse::Up(id) => {
            role_colour(wired.design.fabric(id).map(|fabric| fabric.role))
        }
        _ => BORDER_COLOUR,
    };
    let opacity: f64 = if matches!(usage, CageUse::Up(_)) {
        1.0
    } else {
        0.5
    };

    html! { path transform="translate(12 48)" d=(path) fill=(colour) fill-opacity=(opacity) {} }
}
