//! The parts of the canvas that are taken, filed so that a look-up reads only what is nearby.

use std::collections::BTreeMap;

use super::{Point, Rect};

/// The side of the squares that areas are filed under, in canvas units.
const CELL_SIZE: f64 = 256.0;

/// A square of the canvas, by its column and its row.
type Cell = (i32, i32);

/// Some taken areas, each about the size of a card.
#[derive(Default)]
pub(super) struct Occupancy {
    areas_by_cell: BTreeMap<Cell, Vec<Rect>>,
}

impl Occupancy {
    /// Marks an area as taken.
    pub fn take(&mut self, area: Rect) {
        for cell in cells_under(area) {
            self.areas_by_cell.entry(cell).or_default().push(area);
        }
    }

    /// Whether an area overlaps nothing that is taken.
    pub fn is_clear(&self, area: Rect) -> bool {
        self.first_overlap(area) == 0.0
    }

    /// How much an area shares with the first taken one that it overlaps, or zero if it is clear.
    /// Stopping there keeps a look-up quick even where a thousand cards lie on each other.
    pub fn first_overlap(&self, area: Rect) -> f64 {
        for cell in cells_under(area) {
            for taken in self.areas_by_cell.get(&cell).into_iter().flatten() {
                let overlap = area.overlap_area(*taken);
                if overlap > 0.0 {
                    return overlap;
                }
            }
        }
        0.0
    }
}

/// The cells that an area reaches into.
fn cells_under(area: Rect) -> impl Iterator<Item = Cell> {
    let (left, top) = cell_at(area.origin);
    let (right, bottom) = cell_at(area.bottom_right());

    (left..=right).flat_map(move |column| (top..=bottom).map(move |row| (column, row)))
}

/// The cell that holds a point.
fn cell_at(point: Point) -> Cell {
    let index = |position: f64| (position / CELL_SIZE).floor() as i32;
    (index(point.x), index(point.y))
}
