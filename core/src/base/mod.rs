//! Building blocks that know nothing of networks or hardware.
//!
//! - [`units`] defines typed quantities and prints them, and [`parse`] reads them from typed text.
//! - [`currency`] and [`price`] read amounts of money as they are written in different countries.
//! - [`quantity`] and [`explanation`] carry a result, and the steps that led to it, into a report.
//! - [`error`] defines the error for input that cannot be used.
//! - [`json`], [`sort`], [`text`], [`union_find`] and `random` are small general helpers.

pub mod currency;
pub mod error;
pub mod explanation;
pub mod json;
pub mod parse;
pub mod price;
pub mod quantity;
pub(crate) mod random;
pub mod sort;
pub mod text;
pub mod union_find;
pub mod units;

pub use error::{At, DesignPart, ErrorCode, ErrorPlace, InputError};
