//! The models behind Closplan: pure functions from a design to results and findings.
//!
//! A design states what the architect intends. It is expanded into one port map of every device,
//! cage and link, and every figure is read from that map:
//!
//! 1. [`wizard`] turns a short brief into a [`design::Project`]. Every later change is a
//!    [`design::Edit`].
//! 2. [`pipeline::analyse`] sizes the storage and the fabrics, wires every link, places devices in
//!    racks and fits cables and optics. It then reads off bandwidth, findings and the bill of
//!    materials.
//! 3. [`flow::simulate`] routes a scenario's traffic over the port map and solves for its rates.
//! 4. [`job`] times the workload's training step or request with those flows, and prices a token.
//! 5. [`what_if`], [`advice`] and [`storage_report`] rerun steps 2 to 4 to answer questions.
//! 6. [`presentation`] lays the results out for the page and for exported files.
//!
//! This crate has no I/O, clock, thread or browser type. It gives the same results natively and in
//! WebAssembly.
//!
//! The modules are declared below from the lowest layer to the highest. Each may use only those
//! declared before it, which `tests/architecture` checks.

// What everything else is written in: units, hardware, and the saved document.
pub mod base;

pub mod catalog;

pub mod design;

// From a design to its port map and the figures read from it.
pub mod pipeline;

// From a brief, a dropped card or a drawn line to a design. It tries its choices in the pipeline.
pub mod wizard;

// Traffic on the port map, with parts of the network down or slow.
pub mod failures;

pub mod flow;

// From the times of traffic to tokens a second, interruptions and cost per token.
pub mod job;

// Questions that take many runs of the pipeline or of the flow model.
pub mod what_if;

pub mod advice;

pub mod storage_report;

// The ways out: design files and share links, and layouts for display.
pub mod file_format;

pub mod presentation;
