//! The state that every step of sizing reads: the design, and what is known of its groups so far.

use super::free_ports::FreePorts;
use super::link_modes::BundleEnds;
use super::plan::{SizedGroup, SwitchArrangement};
use super::rack_parts::count_rack_parts;
use super::rack_zones::RackInventory;
use crate::base::explanation::Explanation;
use crate::base::units::Ratio;
use crate::catalog::hardware::DeviceHardware;
use crate::catalog::{Catalog, DeviceKind, Model};
use crate::design::{Bundle, Design, Fabric, Group, GroupId, SwitchSettings};

/// A design that is being sized. Its lists are in the order of the design's groups.
pub(super) struct FabricSizer<'a> {
    pub catalog: Catalog<'a>,
    pub design: &'a Design,
    pub groups: Vec<SizedGroup>,
    /// The ports that a device of each group has left after fixed links.
    pub free_ports: Vec<FreePorts>,
    /// The filled racks, while the fabrics that follow them are sized.
    pub racks: Option<&'a [RackInventory]>,
}

/// A group of switches, with its fabric and its settings.
#[derive(Clone, Copy)]
pub(super) struct SwitchGroup<'a> {
    pub fabric: &'a Fabric,
    pub group: &'a Group,
    /// The group's index in the design.
    pub index: usize,
    pub settings: &'a SwitchSettings,
    pub chosen: ChosenCounts,
}

/// The counts that the search for the cheapest layout has chosen in place of the conventions.
#[derive(Clone, Copy, Default)]
pub(super) struct ChosenCounts {
    /// The most links from below that each switch takes.
    pub down_ports: Option<u32>,
    /// The number of spines that each leaf links to.
    pub spines_per_pod: Option<u32>,
}

impl ChosenCounts {
    /// Limits a switch's ports for the tier below to the chosen number, and explains that.
    pub fn limit_down_ports(self, ports: &mut FreePorts, explanation: &mut Explanation) {
        if let Some(down_ports) = self.down_ports {
            ports.logical_ports = ports.logical_ports.min(down_ports);
            explanation.push_step(format!("The cheapest layout uses *{down_ports}* ports"));
        }
    }
}

impl SwitchGroup<'_> {
    /// Returns the ratio of downlink to uplink bandwidth that these switches aim at.
    pub fn target_oversubscription(self) -> Ratio {
        self.fabric.target_oversubscription(self.settings)
    }

    /// Returns the fewest switches that the settings ask for, which is 1 by default.
    pub fn requested_minimum(self) -> u32 {
        self.settings.at_least.unwrap_or(1)
    }
}

impl<'a> FabricSizer<'a> {
    /// Starts sizing a design, with all ports free and no switch count chosen.
    pub fn new(catalog: Catalog<'a>, design: &'a Design) -> Self {
        let mut groups: Vec<SizedGroup> = design
            .groups
            .iter()
            .map(|group| unsized_group(catalog, design, group))
            .collect();
        count_rack_parts(design, &mut groups);

        let free_ports = groups
            .iter()
            .map(|group| FreePorts::for_hardware(&group.hardware))
            .collect();

        Self {
            catalog,
            design,
            groups,
            free_ports,
            racks: None,
        }
    }

    /// Starts a switch group's explanation, with any cages that fixed links took first.
    pub fn start_explanation(&self, switches: SwitchGroup) -> Explanation {
        let free_cages: u32 = self.free_ports[switches.index].cages_by_bank.iter().sum();
        let taken_cages = self.groups[switches.index].hardware.cage_count - free_cages;

        // A linked pair's peer links depend on its hosts, so they are not among the fixed links.
        let id = switches.group.id;
        let links = if self.design.peer_bundle(id).is_some() && !self.design.is_linked_pair(id) {
            "Peer links, which are two cables unless pinned, and other fixed links"
        } else {
            "Listed links and those to an existing network"
        };

        let mut explanation = Explanation::default();
        if taken_cages > 0 {
            explanation.push_step(format!("{links} take *{taken_cages}* ports of each switch"));
        }
        explanation
    }

    /// Returns the current number of devices per plane of every group.
    pub fn device_counts(&self) -> Vec<u32> {
        self.groups
            .iter()
            .map(|group| group.devices_per_plane)
            .collect()
    }

    /// Returns a group's index in the design, and panics if there is no such group.
    pub fn group_index(&self, id: GroupId) -> usize {
        self.design.expect_group_index(id)
    }

    /// Returns the hardware at the two ends of a bundle.
    pub fn bundle_ends(&self, fabric: &Fabric, bundle: &Bundle) -> BundleEnds<'_> {
        BundleEnds {
            catalog: self.catalog,
            technology: fabric.technology,
            lower: &self.groups[self.group_index(bundle.from)].hardware,
            upper: &self.groups[self.group_index(bundle.to)].hardware,
        }
    }
}

/// Describes a group before sizing, with the count that the design states, or else one device.
fn unsized_group(catalog: Catalog, design: &Design, group: &Group) -> SizedGroup {
    // A group whose hardware is unknown stands in as a device with no ports.
    let hardware = group.hardware(catalog).unwrap_or_else(|| DeviceHardware {
        model: Model::blank(&group.model, &group.model, "", DeviceKind::CpuServer),
        banks: Vec::new(),
        cage_count: 0,
    });
    let fabric = design.fabric_of_switch(group.id);

    SizedGroup {
        hardware,
        devices_per_plane: group.count.pinned().max(group.planned).unwrap_or(1),
        planes: fabric.map_or(1, |fabric| fabric.planes),
        arrangement: SwitchArrangement::default(),
        explanation: Explanation::default(),
        layouts: Explanation::default(),
    }
}
