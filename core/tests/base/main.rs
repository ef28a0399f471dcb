//! The building blocks: units, typed input, written prices, result quantities and sorting.
#![cfg(not(target_arch = "wasm32"))]

mod parse;
mod price;
mod quantity;
mod sort;
mod units;
