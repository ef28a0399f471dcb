//! The drawing of a fabric, held against the port map and against known designs.

mod agreement;
mod known_designs;
mod random;
