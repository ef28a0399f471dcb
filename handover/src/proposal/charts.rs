//! The proposal's plot and floor plan.

use closplan_core::place::RackSummary;
use closplan_editor::canvas::{Point, Rect};
use closplan_editor::what_if::{Plot, Style};
use maud::{Markup, html};

use crate::built::Built;
use crate::diagram::{EDGE, MUTED, colour, frame};

const ACCENT: &str = "#4f46e5";
const RACK: Point = Point::new(44.0, 64.0);

pub fn plot(plot: &Plot) -> Markup {
    let (start, end) = (Plot::AREA.origin, Plot::AREA.end());
    let content = html! {
        g fill=(MUTED) font-size="13" {
            @for (y, label) in &plot.up.ticks {
                path d={ "M" (start.x) " " (y) "H" (end.x) } stroke="#e2e5ed" {}
                text x=(start.x - 8.0) y=(y + 4.0) text-anchor="end" { (label) }
            }
            @for (x, label) in &plot.across.ticks { text x=(x) y=(end.y + 19.0) text-anchor="middle" { (label) } }
            @for (x, caption) in &plot.posts {
                path d={ "M" (x) " " (start.y) "V" (end.y) } stroke=(MUTED) stroke-dasharray="3 4" {}
                text x=(x) y=(start.y - 5.0) text-anchor="middle" { (caption) }
            }
            text x=(Plot::AREA.centre().x) y=(end.y + 42.0) text-anchor="middle" { (plot.across.title) }
        }
        path d=(plot.line) fill="none" stroke=(ACCENT) stroke-width="2" {}
        @for dot in &plot.dots {
            @let fill = if dot.style == Style::Ringed { "#fff" } else { ACCENT };
            path transform={ "translate(" (dot.at.x) " " (dot.at.y) ")" } d=(dot.style.path()) fill=(fill) stroke=(ACCENT) stroke-width="1.5" {}
        }
    };
    frame(Rect { origin: Point::default(), size: Plot::SIZE }, &plot.up.title, content)
}

/// Each rack in its place, filled as far as its power is.
pub fn floor(built: &Built, racks: &[RackSummary]) -> Markup {
    let corner = |rack: &RackSummary| {
        Point::new(f64::from(rack.position) * (RACK.x + 4.0), f64::from(rack.row) * (RACK.y + 16.0))
    };
    let area =
        Rect::around(racks.iter().map(|rack| Rect { origin: corner(rack), size: RACK })).unwrap_or_default();
    let content = html! {
        @for rack in racks {
            @let height = (RACK.y - 18.0) * (rack.watts.0 / built.design.room.rack_watts.0).min(1.0);
            g transform={ "translate(" (corner(rack).x) " " (corner(rack).y) ")" } font-size="10" text-anchor="middle" {
                rect y=(format!("{:.1}", RACK.y - height)) width=(RACK.x) height=(format!("{height:.1}")) fill-opacity="0.25"
                    fill=(colour(built.design.fabric_of(rack.group).map(|fabric| fabric.role))) {}
                rect width=(RACK.x) height=(RACK.y) fill="none" stroke=(if rack.over_limit { "#c1121f" } else { EDGE })
                    stroke-dasharray=[(!rack.present).then_some("3 3")] {}
                text x=(RACK.x / 2.0) y="13" font-weight="700" { (rack.name) }
                text x=(RACK.x / 2.0) y=(RACK.y - 6.0) { (format!("{:.0} kW", rack.watts.0 / 1000.0)) }
            }
        }
    };
    frame(area.grown(Point::new(2.0, 2.0), Point::new(2.0, 2.0)), "The floor", content)
}
