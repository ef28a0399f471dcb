//! Finds the line under a pointer, and the box that an arrow key leads to.

use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::topology::{Line, TopologyDrawing};

/// The direction of an arrow key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    /// Returns the unit vector, with y pointing down.
    pub fn vector(self) -> Point {
        match self {
            Self::Left => Point::new(-1.0, 0.0),
            Self::Right => Point::new(1.0, 0.0),
            Self::Up => Point::new(0.0, -1.0),
            Self::Down => Point::new(0.0, 1.0),
        }
    }
}

/// Returns the nearest box in a direction: the next of the same tier, or the closest of the next
/// tier.
pub fn neighbouring_box(
    drawing: &TopologyDrawing,
    index: usize,
    direction: Direction,
) -> Option<usize> {
    let from = drawing.boxes.get(index)?;
    let tiers = drawing.boxes.iter().map(|other| other.tier);
    let tier = match direction {
        Direction::Left | Direction::Right => from.tier,
        Direction::Up => tiers.filter(|tier| *tier > from.tier).min()?,
        Direction::Down => tiers.filter(|tier| *tier < from.tier).max()?,
    };

    let mut nearest = Nearest::within(f64::INFINITY);
    for (other_index, other) in drawing.boxes.iter().enumerate() {
        let shift = other.area.centre().x - from.area.centre().x;
        let is_that_way = tier != from.tier || shift * direction.vector().x > 0.0;

        if other.tier == tier && is_that_way {
            nearest.consider(other_index, shift.abs());
        }
    }
    nearest.index
}

/// Returns the nearest line within `reach` of a point. A lit line comes before any other, so that
/// it can be picked out of a dense mesh.
pub fn line_near(
    drawing: &TopologyDrawing,
    lit_lines: &[usize],
    point: Point,
    reach: f64,
) -> Option<usize> {
    let mut nearest = Nearest::within(reach);
    for &index in lit_lines {
        nearest.consider(index, distance_to_line(drawing.lines.get(index)?, point));
    }

    if nearest.index.is_none() {
        for (index, line) in drawing.lines.iter().enumerate() {
            nearest.consider(index, distance_to_line(line, point));
        }
    }
    nearest.index
}

/// The nearest of the things that have been considered.
struct Nearest {
    index: Option<usize>,
    distance: f64,
}

impl Nearest {
    fn within(distance: f64) -> Self {
        Self {
            index: None,
            distance,
        }
    }

    fn consider(&mut self, index: usize, distance: f64) {
        if distance < self.distance {
            self.index = Some(index);
            self.distance = distance;
        }
    }
}

/// Measures the distance to a line. An arch is taken as two straight halves.
fn distance_to_line(line: &Line, point: Point) -> f64 {
    let middle = line.middle();
    distance_to_segment(line.from, middle, point).min(distance_to_segment(middle, line.to, point))
}

/// Measures the distance to the nearest point between `start` and `end`.
fn distance_to_segment(start: Point, end: Point, point: Point) -> f64 {
    let along = end - start;
    let to_point = point - start;
    let length_squared = (along.x * along.x + along.y * along.y).max(f64::EPSILON);
    let share = (to_point.x * along.x + to_point.y * along.y) / length_squared;

    (to_point - along * share.clamp(0.0, 1.0)).length()
}
