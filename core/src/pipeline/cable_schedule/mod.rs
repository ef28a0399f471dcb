//! The cable schedule, which has one row for each link that is cabled now.
//!
//! `rows` makes the rows. Their ports are named by `port_names`, which the exports use too.

mod port_names;
mod rows;

pub use port_names::{default_port_name, default_port_name_in_bank, group_port_name, port_name};
pub use rows::{CableEnd, CablePage, CableRow, CableSchedule, cable_page, cable_rows};
