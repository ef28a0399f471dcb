//! What each chart shows, in the units of its data. `closplan_files::chart` draws them all.

mod description;
mod job;
pub mod plots;
mod ticks;
mod traffic;

pub use description::{AxisUnit, Bar, Chart, MarkerStyle, Plot, PlotAxis, PlotPoint};
