//! Writes an editable draw.io file: a page of cards, and then a page for each fabric.
//!
//! Labels are plain text, never HTML.

use closplan_core::base::units::format_thousands;
use closplan_core::design::GroupId;
use closplan_core::presentation::canvas::{CARD_SIZE, Card, FabricRegion, Point, Rect, Wire};
use maud::{Markup, html};

use super::colours::{TEXT_COLOUR, role_colour};
use super::drawio_cells::{connector, device_style, shape};
use super::drawio_topology::fabric_cells;
use super::scene::export_scene;
use crate::export::wired_design::WiredDesign;
use crate::sanitise::single_line;

const MARGIN: Point = Point::new(40.0, 40.0);
const ERROR_NOTICE_AREA: Rect = Rect {
    origin: Point::new(40.0, 4.0),
    size: Point::new(480.0, 28.0),
};

/// Writes the file's XML.
pub fn write_drawio(wired: &WiredDesign) -> String {
    let file = html! {
        mxfile host="Closplan" {
            (page(wired, "overview", "Overview", overview_cells(wired)))
            @for fabric in &wired.design.fabrics {
                @let id = format!("fabric-{}", fabric.id.0);
                (page(wired, &id, &fabric.name, fabric_cells(wired, fabric, MARGIN)))
            }
        }
    };

    // Line breaks in an attribute would be read as spaces, so they are escaped.
    let xml = file
        .into_string()
        .replace('\n', "&#10;")
        .replace("<mxCell", "\n<mxCell");
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{xml}\n")
}

/// Wraps cells in a page, after the root and the layer that draw.io expects.
fn page(wired: &WiredDesign, id: &str, name: &str, cells: Markup) -> Markup {
    html! {
        diagram id=(id) name=(single_line(name)) {
            mxGraphModel grid="1" gridSize="10" page="0" {
                root {
                    mxCell id="0" {}
                    mxCell id="1" parent="0" {}
                    @if let Some(notice) = wired.error_notice() {
                        @let style = device_style(TEXT_COLOUR);
                        (shape("caution", &[notice.to_owned()], ERROR_NOTICE_AREA, &style))
                    }
                    (cells)
                }
            }
        }
    }
}

/// Draws the canvas: a region for each fabric, a card for each group and a line for each bundle.
fn overview_cells(wired: &WiredDesign) -> Markup {
    let scene = export_scene(wired);

    // The canvas can start anywhere, so the drawing is moved to the page's top left corner.
    let shift = MARGIN - scene.bounds().unwrap_or_default().origin;

    html! {
        @for region in &scene.regions { (region_shape(region, shift)) }
        @for card in &scene.cards { (card_shape(card, shift)) }
        @for wire in &scene.wires { (wire_connector(wired, wire)) }
    }
}

/// Returns the tinted box behind a fabric's cards, moved by `shift` from its place on the canvas.
fn region_shape(region: &FabricRegion, shift: Point) -> Markup {
    let accent = role_colour(Some(region.role));
    let side = if region.is_caption_below {
        "bottom"
    } else {
        "top"
    };
    let style = format!(
        "fillColor={accent};fillOpacity=6;strokeColor={accent};fontColor={accent};\
         align=left;spacing=8;verticalAlign={side};"
    );

    let caption = format!("{} · {}", region.name, region.detail);
    let area = Rect {
        origin: region.area.origin + shift,
        ..region.area
    };
    shape(&format!("region-{}", region.id.0), &[caption], area, &style)
}

/// Returns the box of a group's card, moved by `shift` from its place on the canvas.
fn card_shape(card: &Card, shift: Point) -> Markup {
    let count = format_thousands(card.count.unwrap_or(0));
    let lines = [format!("{} × {count}", card.name), card.model.clone()];
    let area = Rect {
        origin: card.origin + shift,
        size: CARD_SIZE,
    };
    let style = device_style(role_colour(card.role));
    shape(&card_id(card.id), &lines, area, &style)
}

/// Returns the labelled line that joins the two cards of a bundle.
fn wire_connector(wired: &WiredDesign, wire: &Wire) -> Markup {
    let Some(bundle) = wired.design.bundle(wire.id) else {
        return html! {};
    };

    let colour = role_colour(Some(wire.role));
    let width = (wire.width / 2.0).ceil();
    let style = format!("strokeColor={colour};strokeWidth={width:.0};");
    let source = card_id(bundle.from);
    let target = card_id(bundle.to);
    connector(bundle.id.0.into(), &source, &target, &wire.text, &style)
}

fn card_id(group: GroupId) -> String {
    format!("group-{}", group.0)
}
