//! Adds up the cables and transceivers of some links.

use serde::{Deserialize, Serialize};

use crate::base::units::Metres;
use crate::catalog::PartKind;
use crate::pipeline::bom_line::BomLine;
use crate::pipeline::fit::FittedMedia;

/// What some links take. A piece that several of them share, such as a breakout cable, counts once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CableTotals {
    pub links: u32,
    /// How many of the links have no cable, because nothing fits them.
    pub unfitted_links: u32,
    /// The cables and fibres of each type, whatever their lengths, in the order first met.
    pub types: Vec<CableTypeTotal>,
    pub transceivers: u32,
}

/// The cables or fibres of one catalog entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CableTypeTotal {
    pub catalog_id: String,
    pub name: String,
    pub count: u32,
    /// The sum of their stock lengths.
    pub metres: Metres,
}

impl CableTotals {
    /// Adds up the links that have these indexes in the port map.
    pub fn of_links(media: &FittedMedia, links: &[usize]) -> Self {
        let lines = media.part_lines();
        let mut totals = Self {
            links: links.len() as u32,
            ..Self::default()
        };

        // Cables and transceivers each have their own serial numbers.
        let mut seen_cables = Vec::new();
        let mut seen_transceivers = Vec::new();
        let mut count_by_part = vec![0; lines.len()];
        for &link in links {
            if media.first_cable_serial(link).is_none() {
                totals.unfitted_links += 1;
            }

            for piece in media.pieces(link) {
                let seen = match lines[piece.part].kind {
                    PartKind::Transceiver => &mut seen_transceivers,
                    _ => &mut seen_cables,
                };
                if is_first_sighting(seen, piece.serial) {
                    count_by_part[piece.part] += piece.count;
                }
            }
        }

        for (line, count) in lines.iter().zip(count_by_part) {
            if count > 0 {
                totals.add(line, count);
            }
        }
        totals
    }

    /// Counts the cables and fibres of all types.
    pub fn cables(&self) -> u32 {
        self.types.iter().map(|total| total.count).sum()
    }

    /// Returns the length of all the cables and fibres together.
    pub fn metres(&self) -> Metres {
        Metres(
            self.types
                .iter()
                .fold(0.0, |sum, total| sum + total.metres.0),
        )
    }

    /// Counts some pieces of a part. Of the media, only a transceiver has no length.
    fn add(&mut self, line: &BomLine, count: u32) {
        let Some(length) = line.stock_length else {
            self.transceivers += count;
            return;
        };
        let metres = Metres(length.0 * f64::from(count));

        let mut types = self.types.iter_mut();
        if let Some(total) = types.find(|total| total.catalog_id == line.catalog_id) {
            total.count += count;
            total.metres += metres;
        } else {
            self.types.push(CableTypeTotal {
                catalog_id: line.catalog_id.clone(),
                name: line.description_without_length().to_owned(),
                count,
                metres,
            });
        }
    }
}

/// Marks a serial number as seen, and returns whether it was new.
fn is_first_sighting(seen: &mut Vec<bool>, serial: u32) -> bool {
    let index = serial as usize;
    if index >= seen.len() {
        seen.resize(index + 1, false);
    }

    !std::mem::replace(&mut seen[index], true)
}
