//! Expands a sized design into every link, down to its cage and lanes.
//!
//! The result is the `PortMap` of `port_map`. `builder` makes its links, taking ports from
//! `cage_allocator` and pairing switches as `uplink_pattern` says. `self_links` keeps a leaf
//! from managing itself. `growth` then sets aside what is only planned, and
//! `findings` reports the links that found no port.
//!
//! The other files serve those who read a port map. `device` identifies a device, `numbering` and
//! `naming` give it a number and a name, `interfaces` lists its ports, and `islands` says which
//! switches reach each other.

mod builder;
mod cage_allocator;
mod device;
mod findings;
mod growth;
mod interfaces;
mod islands;
mod naming;
mod numbering;
mod port_map;
mod self_links;
mod uplink_pattern;

pub use device::DeviceId;
pub use interfaces::{DeviceInterfaces, Interface, LinkIndex};
pub(crate) use islands::switch_islands;
pub use naming::DeviceNames;
pub use numbering::DeviceNumbering;
pub use port_map::{Cage, End, GroupPorts, Link, PortMap};

use crate::design::Design;
use crate::design::finding::Finding;
use crate::pipeline::size::SizedDesign;

/// Wires a sized design. Links that find no port are left out, with a finding.
pub(crate) fn build_port_map(design: &Design, sized: &SizedDesign) -> (PortMap, Vec<Finding>) {
    let wired = builder::wire_bundles(design, sized);
    let findings = findings::unwired_link_findings(design, sized, &wired.unwired_by_bundle);

    let mut map = wired.map;
    growth::reserve_planned_growth(design, sized, &mut map);
    (map, findings)
}
