//! The curve of a line between two cards.

use super::Point;

/// A cubic Bézier curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BezierCurve([Point; 4]);

impl BezierCurve {
    /// The curve that leaves and arrives at right angles to the cards' edges.
    pub fn between(start: Point, end: Point, is_vertical: bool) -> Self {
        let half = (end - start) * 0.5;
        let pull = if is_vertical {
            Point::new(0.0, half.y)
        } else {
            Point::new(half.x, 0.0)
        };

        Self([start, start + pull, end - pull, end])
    }

    /// The curve that leaves a card's right edge and comes back to it, `reach` further out.
    pub fn looping(start: Point, end: Point, reach: f64) -> Self {
        // Halfway along, a cubic curve has gone three quarters of the way to its control points.
        let pull = Point::new(reach / 0.75, 0.0);
        Self([start, start + pull, end + pull, end])
    }

    /// The point at a share of the way along the curve, from 0 to 1.
    pub fn point_at(self, along: f64) -> Point {
        let remaining = 1.0 - along;
        let [start, first, second, end] = self.0;

        start * (remaining * remaining * remaining)
            + first * (3.0 * remaining * remaining * along)
            + second * (3.0 * remaining * along * along)
            + end * (along * along * along)
    }

    /// The straight line between the curve's ends, as an SVG path in whole units. Thousands of
    /// these are far quicker to write and to paint than their curves.
    pub fn rough_svg_path(self) -> String {
        let [start, _, _, end] = self.0;
        let whole = |point: Point| format!("{} {}", point.x as i32, point.y as i32);
        format!("M{}L{}", whole(start), whole(end))
    }

    /// The curve as the `d` attribute of an SVG path.
    pub fn svg_path(self) -> String {
        let [start, first, second, end] =
            self.0.map(|point| format!("{:.1} {:.1}", point.x, point.y));
        format!("M{start}C{first} {second} {end}")
    }
}
