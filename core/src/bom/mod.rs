//! The bill of materials, counted from the port map, the floor and the fitted media.

mod devices;
mod quote;
mod spreadsheet;
mod totals;

pub use crate::line::{Line, Supply, Use};
pub use quote::{Basis, Quote, QuoteLine};
pub use spreadsheet::{spreadsheet_text, write_csv};
pub use totals::{Footprint, Total};

use serde::{Deserialize, Serialize};

use crate::document::Design;
use crate::fit::Fitting;
use crate::place::Floor;
use crate::wire::PortMap;

/// Everything that a design needs, one line a part, with no private price in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bom {
    pub lines: Vec<Line>,
    pub footprint: Footprint,
}

impl Bom {
    fn add(&mut self, mut line: Line) {
        line.uses.retain(|used| used.now + used.later > 0);
        match self.lines.iter_mut().find(|other| (other.kind, &other.part) == (line.kind, &line.part)) {
            Some(other) => line.uses.into_iter().for_each(|used| other.add_use(used)),
            None if !line.uses.is_empty() => self.lines.push(line),
            None => {}
        }
    }
}

pub(crate) fn count(design: &Design, map: &PortMap, floor: &Floor, fitting: &Fitting) -> Bom {
    let mut bom = Bom { lines: Vec::new(), footprint: totals::footprint(design, map, floor, fitting) };
    let devices =
        design.groups.iter().zip(&map.groups).flat_map(|(group, ports)| devices::lines(design, group, ports));
    devices.chain(fitting.lines()).chain(floor.lines(design, map)).for_each(|line| bom.add(line));
    bom.lines.sort_by_key(|line| line.kind);
    bom
}
