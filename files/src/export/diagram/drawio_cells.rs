//! The shapes and lines that draw.io's pages are made of.

use closplan_core::presentation::canvas::Rect;
use maud::{Markup, html};

use super::colours::TEXT_COLOUR;
use crate::sanitise::single_line;

/// Returns the cell of a rounded box with some lines of text.
pub fn shape(id: &str, lines: &[String], area: Rect, style: &str) -> Markup {
    let lines: Vec<String> = lines.iter().map(|line| single_line(line)).collect();
    let style = format!("rounded=1;absoluteArcSize=1;arcSize=16;html=0;{style}");

    html! {
        mxCell id=(id) value=(lines.join("\n")) style=(style) vertex="1" parent="1" {
            mxGeometry x=(area.origin.x.round()) y=(area.origin.y.round())
                width=(area.size.x.round()) height=(area.size.y.round()) as="geometry" {}
        }
    }
}

/// Returns the cell of a line that joins the shapes with the ids `source` and `target`.
pub fn connector(number: usize, source: &str, target: &str, label: &str, style: &str) -> Markup {
    let id = format!("line-{number}");
    let style = format!("endArrow=none;html=0;labelBackgroundColor=#ffffff;{style}");

    html! {
        mxCell id=(id) value=(label) style=(style) edge="1" parent="1"
            source=(source) target=(target) {
            mxGeometry relative="1" as="geometry" {}
        }
    }
}

/// Returns draw.io's style for a white box with an outline of the given colour.
pub fn device_style(outline: &str) -> String {
    format!("fillColor=#ffffff;strokeColor={outline};fontColor={TEXT_COLOUR};")
}
