//! The SVG shapes that a topology drawing is made of.

use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::topology::{Alignment, Label, LabelStyle};
use leptos::prelude::*;

/// How far the baseline of 11-pixel text lies below its middle.
const BASELINE_DROP: f64 = 4.0;

/// Draws a rectangle with round corners.
pub fn rectangle(class: &'static str, area: Rect, radius: f64) -> AnyView {
    let Rect { origin, size } = area;

    view! { <rect class=class x=origin.x y=origin.y width=size.x height=size.y rx=radius /> }
        .into_any()
}

/// Draws two outlines behind an area, `step` apart, so that it looks like the top of a pile.
pub fn pile(area: Rect, radius: f64, step: f64) -> Vec<AnyView> {
    let card_behind = |depth: f64| {
        let origin = area.origin + Point::new(step, step) * depth;
        rectangle("behind", Rect { origin, ..area }, radius)
    };
    vec![card_behind(2.0), card_behind(1.0)]
}

/// Draws a label of the layout.
pub fn label(label: &Label) -> AnyView {
    let class = match label.style {
        LabelStyle::Title => "heading",
        LabelStyle::Name => "name",
        LabelStyle::Detail => "detail",
    };
    let font_size = label.style.font_size();

    text(class, &label.text, label.at, label.alignment, font_size)
}

/// Draws 11-pixel text in the middle of an area.
pub fn centred_text(class: &'static str, words: &str, area: Rect) -> AnyView {
    let at = area.centre() + Point::new(0.0, BASELINE_DROP);
    text(
        class,
        words,
        at,
        Alignment::Middle,
        LabelStyle::Detail.font_size(),
    )
}

/// Draws one line of text, with a point of its baseline at `at`.
pub fn text(
    class: &'static str,
    words: &str,
    at: Point,
    alignment: Alignment,
    font_size: f64,
) -> AnyView {
    view! {
        <text class=class x=at.x y=at.y text-anchor=alignment.text_anchor() font-size=font_size>
            {words.to_owned()}
        </text>
    }
    .into_any()
}

/// Draws a few words in a pill that has `padding` on each side of them.
pub fn pill(class: &'static str, words: &str, centre: Point, padding: Point) -> AnyView {
    let style = LabelStyle::Detail;
    let half_text = Point::new(style.width_of(words), style.font_size()) * 0.5;
    let area = Rect::between(centre - half_text, centre + half_text).grown(padding, padding);

    view! {
        <g class=class>
            {rectangle("lozenge", area, area.size.y / 2.0)}
            {centred_text("name", words, area)}
        </g>
    }
    .into_any()
}

/// Groups some shapes under one colour.
pub fn inked(ink: String, shapes: Vec<AnyView>) -> AnyView {
    view! { <g data-ink=ink>{shapes}</g> }.into_any()
}
