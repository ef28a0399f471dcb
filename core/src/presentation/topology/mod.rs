//! Draws a fabric device by device, from its port map. The Topology view and the exported drawings
//! all render this one layout.
//!
//! `members` reads the fabric's devices and links, and `hierarchy` groups them into scalable units
//! and pods. `outliner` makes an `outline` of the boxes that there is room for, with `folding` to
//! collapse the rest and `captions` to word them. `placement` puts them in `rows`, and `lines`
//! joins them. `fabric_topology` runs those steps, and `drawing` holds the result.
//!
//! However much is collapsed, each device is in exactly one box and each link in exactly one line.
//! The exception is a switch that is managed over its own fabric, which is a host there as well.

mod captions;
mod drawing;
mod fabric_topology;
mod folding;
mod hierarchy;
mod label;
mod lines;
mod members;
mod outline;
mod outliner;
mod placement;
mod rows;

pub use drawing::{DeviceBox, Frame, FrameKind, Line, LinkTotal, NicChip, TopologyDrawing};
pub use fabric_topology::{DrawingOptions, FabricTopology};
pub use folding::Stack;
pub use label::{Alignment, Label, LabelStyle};
