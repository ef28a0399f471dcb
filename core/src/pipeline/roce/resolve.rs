//! Works out each switch group's RoCE settings from the user's choices, the defaults and its links.

use std::cmp::Reverse;

use super::config::SwitchRoceConfig;
use super::headroom::pfc_headroom;
use crate::base::sort;
use crate::base::units::{Bytes, Gbps, Metres};
use crate::catalog::packet_overhead::VXLAN_HEADER_BYTES;
use crate::catalog::{Catalog, EcnMarking, Model, Role};
use crate::design::{Design, Fabric, Group, GroupId, Ownership, RoceSettings};
use crate::pipeline::place::RackPlacement;
use crate::pipeline::wire::{GroupPorts, PortMap};

/// This fits RoCE's largest packet with its headers, and leaves room for a tunnel's.
const DEFAULT_MTU: u32 = 4200;

/// The traffic class that PFC pauses, unless the user chooses another.
pub(super) const DEFAULT_PRIORITY: u32 = 3;

/// The settings of every wired switch group on a lossless Ethernet fabric.
pub(crate) fn switch_roce_configs(
    design: &Design,
    map: &PortMap,
    floor: &RackPlacement,
) -> Vec<SwitchRoceConfig> {
    // This list has an entry for every group, so that a link's end can index it.
    let mut groups: Vec<Option<LosslessGroup>> = design
        .groups
        .iter()
        .zip(&map.groups)
        .map(|(group, ports)| LosslessGroup::new(design, group, ports))
        .collect();

    for link in &map.links {
        let ends = [link.lower, link.upper];
        let is_management =
            design.bundles[usize::from(link.bundle)].ports == Some(Role::Management);
        let is_lossless = ends
            .iter()
            .any(|end| groups[usize::from(end.group)].is_some());
        if is_management || !is_lossless {
            continue;
        }

        let cable = floor.cable_length(design, link);
        for end in ends {
            if let Some(group) = &mut groups[usize::from(end.group)] {
                group.add_port(end.device as usize, link.speed, cable);
            }
        }
    }

    groups
        .into_iter()
        .flatten()
        // A group with no cable is not wired, and so has nothing to configure.
        .filter(|group| !group.longest_cables.is_empty())
        .map(LosslessGroup::into_config)
        .collect()
}

/// The smallest MTU that passes the packets of a fabric's hosts, with any VXLAN header on them.
pub(super) fn needed_mtu(fabric: &Fabric) -> u32 {
    let host_mtu = fabric.roce.mtu.unwrap_or(DEFAULT_MTU);

    match fabric.overlay {
        Some(_) => host_mtu + VXLAN_HEADER_BYTES,
        None => host_mtu,
    }
}

/// A switch group on a lossless Ethernet fabric, while its ports are being added up.
struct LosslessGroup<'a> {
    id: GroupId,
    model: &'a Model,
    /// The group's settings, with the fabric's where the group has none.
    settings: RoceSettings,
    mtu: u32,
    /// For each switch, the headroom of all its ports.
    headroom_by_switch: Vec<Bytes>,
    /// For each speed in use, the longest cable.
    longest_cables: Vec<(Gbps, Metres)>,
}

impl<'a> LosslessGroup<'a> {
    /// Gives `None` for hosts, for an existing network, and for a fabric that is not lossless.
    fn new(design: &Design, group: &Group, ports: &'a GroupPorts) -> Option<Self> {
        let switch = group.switch.as_ref()?;
        let fabric = design.fabric_of_switch(group.id)?;
        if !design.is_lossless_ethernet(fabric) || group.ownership == Ownership::External {
            return None;
        }

        Some(Self {
            id: group.id,
            model: &ports.hardware.model,
            settings: switch.roce.or(fabric.roce),
            mtu: switch.roce.mtu.unwrap_or_else(|| needed_mtu(fabric)),
            headroom_by_switch: vec![Bytes(0.0); ports.is_installed.len()],
            longest_cables: Vec::new(),
        })
    }

    /// Adds one port's headroom to its switch's total, and keeps its cable if that is the longest
    /// at its speed.
    fn add_port(&mut self, switch: usize, speed: Gbps, cable: Metres) {
        self.headroom_by_switch[switch] += match self.settings.headroom_bytes {
            Some(set_by_user) => set_by_user,
            None => pfc_headroom(self.model, speed, cable, self.mtu).bytes,
        };

        let same_speed = self
            .longest_cables
            .iter_mut()
            .find(|(listed, _)| *listed == speed);
        match same_speed {
            Some((_, longest)) => *longest = Metres(longest.0.max(cable.0)),
            None => self.longest_cables.push((speed, cable)),
        }
    }

    /// Finishes the group's settings once every port is added, with defaults for what the user left
    /// unset.
    fn into_config(mut self) -> SwitchRoceConfig {
        let settings = self.settings;
        let defaults = Catalog::default().lossless_defaults();

        let default_ecn = defaults.ecn_bytes.value;
        let ecn = EcnMarking {
            min: settings.ecn_min_bytes.unwrap_or(default_ecn.min),
            max: settings.ecn_max_bytes.unwrap_or(default_ecn.max),
            probability: settings.ecn_probability.unwrap_or(default_ecn.probability),
        };

        // Some operating systems take ECN thresholds as shares of the queue. The default in bytes
        // is one vendor's, and so only an estimate for the others.
        let user_thresholds = [settings.ecn_min_bytes, settings.ecn_max_bytes];
        let uses_fill_levels =
            user_thresholds == [None, None] && runs_one_of(self.model, &defaults.ecn_fill_systems);
        let is_ecn_estimate = user_thresholds.contains(&None)
            && !runs_one_of(self.model, &defaults.ecn_bytes_systems);

        sort::by_key(&mut self.longest_cables, |(speed, _)| Reverse(*speed));
        let mut ports = Vec::new();
        for (speed, cable) in self.longest_cables {
            ports.push((
                speed,
                cable,
                pfc_headroom(self.model, speed, cable, self.mtu),
            ));
        }

        let largest_headroom = self
            .headroom_by_switch
            .into_iter()
            .fold(Bytes(0.0), Bytes::max);
        let switching = self.model.switching.as_ref();

        SwitchRoceConfig {
            group: self.id,
            mtu: self.mtu,
            priority: settings.priority.unwrap_or(DEFAULT_PRIORITY),
            dcbx: settings.dcbx.unwrap_or(true),
            dscp: defaults.dscp.value,
            ecn,
            ecn_fill: uses_fill_levels.then_some(defaults.ecn_fill.value),
            is_ecn_estimate,
            ports,
            set_headroom: settings.headroom_bytes,
            headroom: largest_headroom,
            buffer: switching.and_then(|switching| switching.buffer_bytes.clone()),
        }
    }
}

/// Whether a switch runs one of some network operating systems, which go by their port-name
/// schemes.
fn runs_one_of(switch: &Model, systems: &[String]) -> bool {
    switch
        .port_names
        .as_ref()
        .is_some_and(|system| systems.contains(system))
}
