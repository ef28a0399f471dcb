//! The cable schedule, which has one row for each link that is cabled now.
//!
//! `rows` makes the rows. Their ports are named by `port_names`, which the exports use too. `filter`
//! finds the links that a user asks for, `totals` adds them up, and `selection` pages through them.

mod filter;
mod port_names;
mod rows;
mod selection;
mod totals;

pub use filter::CableFilter;
pub use port_names::{default_port_name, default_port_name_in_bank, group_port_name, port_name};
pub use rows::{CableEnd, CableRow, CableSchedule, all_cable_rows, cable_rows};
pub use selection::{CablePage, CableSelection};
pub use totals::{CableTotals, CableTypeTotal};
