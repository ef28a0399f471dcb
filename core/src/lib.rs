//! The models behind Closplan: pure functions from a design to results and findings.

pub mod advise;
mod analysis;
pub mod bom;
pub mod catalog;
mod check;
pub mod compose;
mod damage;
pub mod demand;
pub mod devices;
pub mod document;
mod error;
pub mod finding;
pub mod fio;
pub mod fit;
pub mod flow;
pub mod format;
pub mod hardware;
mod line;
pub mod measure;
mod packets;
pub mod place;
pub mod provision;
mod random;
pub mod review;
pub mod roce;
pub mod schedule;
mod sets;
pub mod size;
pub mod survey;
pub mod typed;
pub mod units;
pub mod what_if;
pub mod wire;
pub mod working;

pub use analysis::{Analysis, Summary, analyse};
pub use error::Refusal;
