//! Fills racks with hosts, in an order that keeps a stripe or a leaf's hosts together.

use std::collections::BTreeMap;

use super::downlinks::DevicesBelowSwitch;
use super::rack_load::RackLoad;
use super::rack_packing::{Rack, RackPacker};
use crate::base::sort;
use crate::catalog::{Model, Role};
use crate::design::{Design, Group, HostAttachment, LeafPlacement, Ownership};
use crate::pipeline::size::{SizedDesign, first_trays_of_parts};
use crate::pipeline::wire::{DeviceId, PortMap};

/// A leaf belongs to no one row if its hosts are scattered over this many times their number.
const SCATTERED_HOSTS_FACTOR: usize = 4;

/// A rack of hosts, with the leaves that it brings into its row.
pub(super) struct HostRack {
    pub rack: Rack,
    /// The leaves that go in the network racks of this rack's row.
    pub leaves: Vec<DeviceId>,
    /// The first leaf of the first host's main fabric. The racks of a stripe share it.
    pub first_leaf: Option<DeviceId>,
}

/// Fills racks with every host, and with the leaves that stand on top of them.
pub(super) fn rack_hosts(
    design: &Design,
    sized: &SizedDesign,
    map: &PortMap,
    below: &DevicesBelowSwitch,
    packer: RackPacker,
) -> Vec<HostRack> {
    let units = host_units(design, sized, map);
    let leaves_by_unit = leaves_by_unit(design, map, below, &units);

    let mut racks: Vec<HostRack> = Vec::new();
    let mut previous_unit: Option<&HostUnit> = None;
    for (unit, leaves) in units.iter().zip(leaves_by_unit) {
        let is_enclosure = unit.model(map).enclosure.is_some();
        let cargo = UnitCargo::new(design, packer, unit, is_enclosure, leaves);

        // An enclosure is a rack of its own. Other hosts go on filling the last rack if they can.
        let joins_last_rack = !is_enclosure
            && previous_unit.is_some_and(|previous| previous.may_share_rack(unit, map))
            && racks
                .last()
                .is_some_and(|last| packer.has_room(&last.rack, cargo.load));
        if !joins_last_rack {
            racks.push(HostRack {
                rack: Rack {
                    is_enclosure,
                    ..Rack::default()
                },
                leaves: Vec::new(),
                first_leaf: unit.first_leaf,
            });
        }

        let host_rack = racks.last_mut().expect("a rack was found or added above");
        for device in unit.hosts().chain(cargo.leaves_in_rack) {
            packer.add_device(&mut host_rack.rack, device);
        }
        host_rack.leaves.extend(cargo.leaves_in_row);
        previous_unit = Some(unit);
    }
    racks
}

/// Whether a leaf group's settings put it in its hosts' racks, whatever the room says.
pub(super) fn is_top_of_rack_leaf(group: &Group) -> bool {
    group.switch.as_ref().is_some_and(|settings| {
        settings.hosts_per_leaf.is_some() && settings.attach == HostAttachment::Block
    })
}

/// Whether the room or the group's settings put a group's leaves in their hosts' racks.
fn stands_with_hosts(design: &Design, leaf_group: usize) -> bool {
    design.room.leaves == LeafPlacement::TopOfRack
        || is_top_of_rack_leaf(&design.groups[leaf_group])
}

/// Hosts that are racked as one: a single host, or the trays of an enclosure.
///
/// Units are racked in their sort order, so the order of the fields matters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HostUnit {
    /// Whether the first host has no link. Such units go last.
    is_unwired: bool,
    /// The role of the first host's main fabric.
    role: Option<Role>,
    /// The first host's first leaf that must stand in its rack.
    top_of_rack_leaf: Option<DeviceId>,
    /// The first host's first leaf on its main fabric.
    first_leaf: Option<DeviceId>,
    first_host: DeviceId,
    host_count: u32,
}

impl HostUnit {
    fn hosts(&self) -> impl Iterator<Item = DeviceId> {
        let group = self.first_host.group();
        let first = self.first_host.ordinal();
        (first..first + self.host_count).map(move |ordinal| DeviceId::new(group, ordinal))
    }

    fn model<'m>(&self, map: &'m PortMap) -> &'m Model {
        &map.groups[self.first_host.group()].hardware.model
    }

    /// Whether two units belong together: under one top-of-rack leaf, or else by being of one kind.
    fn may_share_rack(&self, other: &Self, map: &PortMap) -> bool {
        match (self.top_of_rack_leaf, other.top_of_rack_leaf) {
            (None, None) => self.model(map).kind == other.model(map).kind,
            (leaf, other_leaf) => leaf == other_leaf,
        }
    }
}

/// What a unit brings to its rack and its row.
struct UnitCargo {
    /// The load of the unit's hosts and of `leaves_in_rack`.
    load: RackLoad,
    leaves_in_rack: Vec<DeviceId>,
    /// The leaves that go to the row's network racks.
    leaves_in_row: Vec<DeviceId>,
}

impl UnitCargo {
    /// Divides a unit's leaves. A top-of-rack leaf stays with it only if one rack can hold both.
    fn new(
        design: &Design,
        packer: RackPacker,
        unit: &HostUnit,
        is_enclosure: bool,
        leaves: Vec<DeviceId>,
    ) -> Self {
        let mut cargo = Self {
            load: packer.load_of(unit.first_host).times(unit.host_count),
            leaves_in_rack: Vec::new(),
            leaves_in_row: Vec::new(),
        };

        for leaf in leaves {
            let with_leaf = cargo.load + packer.load_of(leaf);
            if !is_enclosure
                && stands_with_hosts(design, leaf.group())
                && with_leaf.fits(packer.room)
            {
                cargo.load = with_leaf;
                cargo.leaves_in_rack.push(leaf);
            } else {
                cargo.leaves_in_row.push(leaf);
            }
        }
        cargo
    }
}

/// A host's link to a leaf. Attachments sort by role, so the least is on the host's main fabric.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Attachment {
    role: Role,
    leaf: DeviceId,
}

/// The attachments that decide where a host is racked.
#[derive(Clone, Copy, Default)]
struct FirstAttachments {
    to_any_leaf: Option<Attachment>,
    to_top_of_rack_leaf: Option<Attachment>,
}

/// Divides the hosts into units, in the order that they are racked.
fn host_units(design: &Design, sized: &SizedDesign, map: &PortMap) -> Vec<HostUnit> {
    let attachments = first_attachments(design, map);

    let mut units = Vec::new();
    for (index, group) in design.groups.iter().enumerate() {
        // The parts of a whole rack join it later.
        let model = &map.groups[index].hardware.model;
        let is_in_whole_racks = !first_trays_of_parts(design, &sized.groups, index).is_empty();
        if model.is_switch() || is_in_whole_racks || group.ownership == Ownership::External {
            continue;
        }

        let unit_size = model
            .enclosure
            .as_ref()
            .map_or(1, |enclosure| enclosure.devices);
        for (unit_index, hosts) in (0..).zip(attachments[index].chunks(unit_size as usize)) {
            let main = hosts[0].to_any_leaf;
            let top_of_rack = hosts[0].to_top_of_rack_leaf;
            units.push(HostUnit {
                is_unwired: main.is_none(),
                role: main.map(|attachment| attachment.role),
                top_of_rack_leaf: top_of_rack.map(|attachment| attachment.leaf),
                first_leaf: main.map(|attachment| attachment.leaf),
                first_host: DeviceId::new(index, unit_index * unit_size),
                host_count: hosts.len() as u32,
            });
        }
    }

    sort::ascending(&mut units);
    units
}

/// Returns the first attachments of every device, by group and ordinal.
fn first_attachments(design: &Design, map: &PortMap) -> Vec<Vec<FirstAttachments>> {
    let mut table = map.device_table(FirstAttachments::default());
    for link in map.all_links() {
        let Some(role) = design.bundles[usize::from(link.bundle)].ports else {
            continue;
        };
        let host = link.lower.device_id();
        let leaf = link.upper.device_id();

        let first = &mut table[host.group()][host.ordinal() as usize];
        keep_least(&mut first.to_any_leaf, Attachment { role, leaf });
        if is_top_of_rack_leaf(&design.groups[leaf.group()]) {
            keep_least(&mut first.to_top_of_rack_leaf, Attachment { role, leaf });
        }
    }
    table
}

/// Replaces `least` with the candidate, if that sorts before it or there is none yet.
fn keep_least(least: &mut Option<Attachment>, candidate: Attachment) {
    if least.is_none_or(|least| candidate < least) {
        *least = Some(candidate);
    }
}

/// What the leaves of a pair or a stripe have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SharedLeaves {
    group: usize,
    /// The indexes of the units that the leaves serve, in ascending order.
    served_units: Vec<usize>,
}

/// Ties each leaf to one of the units that it serves, and returns the leaves of each unit.
fn leaves_by_unit(
    design: &Design,
    map: &PortMap,
    below: &DevicesBelowSwitch,
    units: &[HostUnit],
) -> Vec<Vec<DeviceId>> {
    let mut leaves_by_unit = vec![Vec::new(); units.len()];
    for (set, leaves) in leaf_sets(design, map, below, units) {
        let unit_count = set.served_units.len();
        for (index, &leaf) in leaves.iter().enumerate() {
            // Top-of-rack leaves spread out over their hosts. Others stay together, in the middle.
            let position = if stands_with_hosts(design, set.group) {
                middle_of_share(unit_count, index, leaves.len())
            } else {
                middle_of_share(unit_count, 0, 1)
            };
            leaves_by_unit[set.served_units[position]].push(leaf);
        }
    }
    leaves_by_unit
}

/// Divides some items into equal shares, and returns the index of the item in the middle of one.
fn middle_of_share(item_count: usize, share: usize, share_count: usize) -> usize {
    // The product can overflow the 32-bit `usize` of WebAssembly.
    let half_shares_before = 2 * share as u64 + 1;
    let half_share_count = 2 * share_count as u64;

    // The 1 that is taken off picks the earlier item where the middle falls between two.
    ((item_count as u64 * half_shares_before - 1) / half_share_count) as usize
}

/// Groups the leaves by the units that they serve.
///
/// A leaf that also serves switches, or whose hosts are scattered, is left out unless its settings
/// make it top of rack. It is placed once the floor is laid out.
fn leaf_sets(
    design: &Design,
    map: &PortMap,
    below: &DevicesBelowSwitch,
    units: &[HostUnit],
) -> BTreeMap<SharedLeaves, Vec<DeviceId>> {
    let mut unit_by_host = map.device_table(None);
    for (index, unit) in units.iter().enumerate() {
        for host in unit.hosts() {
            unit_by_host[host.group()][host.ordinal() as usize] = Some(index);
        }
    }

    let mut sets: BTreeMap<SharedLeaves, Vec<DeviceId>> = BTreeMap::new();
    for (&leaf, devices) in below {
        let mut served_units: Vec<usize> = devices
            .iter()
            .filter_map(|device| unit_by_host[device.group()][device.ordinal() as usize])
            .collect();
        let serves_only_hosts = served_units.len() == devices.len();
        served_units.sort_unstable();
        served_units.dedup();
        let (Some(first), Some(last)) = (served_units.first(), served_units.last()) else {
            continue;
        };

        let is_scattered = last - first >= SCATTERED_HOSTS_FACTOR * served_units.len();
        let is_local = serves_only_hosts && !is_scattered;
        let group = &design.groups[leaf.group()];
        if group.ownership != Ownership::External && (is_local || is_top_of_rack_leaf(group)) {
            let set = SharedLeaves {
                group: leaf.group(),
                served_units,
            };
            sets.entry(set).or_default().push(leaf);
        }
    }
    sets
}
