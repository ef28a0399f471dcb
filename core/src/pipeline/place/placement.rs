//! Records where every device stands, and measures cables between those positions.

use super::rack_load::RackLoad;
use super::rack_packing::{Rack, RackPacker};
use super::whole_racks::{fill_sections, whole_rack_of};
use crate::base::sort;
use crate::base::units::Metres;
use crate::catalog::WholeRack;
use crate::design::{Design, Room};
use crate::pipeline::wire::{DeviceId, Link, PortMap};

/// The length of a link to an existing network, whose position is not known.
pub const EXTERNAL_CABLE_LENGTH: Metres = Metres(30.0);
const RACK_UNIT_HEIGHT: Metres = Metres(0.044_45);
const MILLIMETRES_PER_METRE: f64 = 1000.0;
/// A switch that is this heavy is a chassis, and goes at the bottom of a rack like a server.
const CHASSIS_KILOGRAMS: f64 = 100.0;

/// The rack and height of every device, planned ones included.
#[derive(Clone, Debug, Default)]
pub struct RackPlacement {
    /// Every rack, row by row. A rack is identified by its index here.
    pub(super) racks: Vec<Rack>,
    /// By group, what one device takes from a rack.
    pub(super) load_by_group: Vec<RackLoad>,
    /// By group and ordinal, where a device stands. The devices of an existing network have `None`.
    positions: Vec<Vec<Option<RackPosition>>>,
    /// The number of racks that hold an installed device.
    installed_rack_count: u32,
}

/// Where one device is mounted.
#[derive(Clone, Copy, Debug)]
pub(super) struct RackPosition {
    /// An index into the placement's racks.
    pub rack: u32,
    /// The lowest rack unit that the device takes, from 1.
    pub unit: u32,
}

/// The point where a cable meets a device, which is taken to be the device's vertical centre.
struct CableAnchor<'a> {
    rack: &'a Rack,
    /// The height above the bottom of the rack.
    height: Metres,
}

impl RackPlacement {
    /// Mounts the devices of racks that already have their places on the floor.
    pub(super) fn new(map: &PortMap, packer: RackPacker, racks: Vec<Rack>) -> Self {
        let mut positions = map.device_table(None);
        for (rack_index, rack) in (0..).zip(&racks) {
            let lowest_units = match whole_rack_of(rack, map) {
                Some(whole_rack) => stack_whole_rack(whole_rack, rack, map),
                None => stack_devices(packer, rack),
            };
            for (device, unit) in lowest_units {
                positions[device.group()][device.ordinal() as usize] = Some(RackPosition {
                    rack: rack_index,
                    unit,
                });
            }
        }

        let installed_racks = racks.iter().filter(|rack| rack.is_installed(map));
        Self {
            installed_rack_count: installed_racks.count() as u32,
            racks,
            load_by_group: packer.load_by_group.to_vec(),
            positions,
        }
    }

    /// Returns the length of cable that a link needs, slack included, before it is rounded up to a
    /// stock length. A length that the link's bundle states comes first.
    pub fn cable_length(&self, design: &Design, link: &Link) -> Metres {
        let stated_length = design.bundles[usize::from(link.bundle)].metres;
        stated_length
            .or_else(|| self.routed_length(&design.room, link))
            .unwrap_or(EXTERNAL_CABLE_LENGTH)
    }

    /// Returns the name of a device's rack, and the device's lowest unit, from 1. The devices of an
    /// existing network have no rack.
    pub fn rack_location(&self, device: DeviceId) -> Option<(String, u32)> {
        let position = self.position_of(device)?;
        Some((self.rack_name(position.rack), position.unit))
    }

    /// Returns the row of a device's rack, from 0, if the device is placed.
    pub fn row_of(&self, device: DeviceId) -> Option<u32> {
        Some(self.racks[self.rack_of(device)? as usize].row)
    }

    /// Returns the height, in rack units, that each device of a group is given.
    pub fn device_rack_units(&self, group: usize) -> u32 {
        self.load_by_group[group].rack_units
    }

    /// Returns the number of racks that hold something now, enclosures included.
    pub fn installed_rack_count(&self) -> u32 {
        self.installed_rack_count
    }

    /// Whether a device comes with the rack that it stands in, and so is not bought by itself.
    pub(crate) fn comes_with_rack(&self, device: DeviceId) -> bool {
        let rack = self.rack_of(device);
        rack.is_some_and(|rack| self.racks[rack as usize].is_enclosure)
    }

    /// Counts what a group has installed, as it is sold: whole racks for trays, and none of the
    /// switches or other parts that those racks come with.
    pub fn sold_count(&self, map: &PortMap, group: usize) -> u32 {
        let ports = &map.groups[group];
        let model = &ports.hardware.model;
        if model.enclosure.is_some() && !model.is_switch() {
            return model.sold_count(ports.installed_count());
        }

        let installed = map.installed_in_group(group);
        installed
            .filter(|&device| !self.comes_with_rack(device))
            .count() as u32
    }

    /// Returns the number of racks, planned ones included.
    pub(crate) fn rack_count(&self) -> u32 {
        self.racks.len() as u32
    }

    /// Returns the name of the rack with the given index, such as `R03-12`.
    pub(crate) fn rack_name(&self, rack: u32) -> String {
        self.racks[rack as usize].name()
    }

    /// Returns the devices in the rack with the given index, planned ones included.
    pub(crate) fn devices_in(&self, rack: u32) -> &[DeviceId] {
        &self.racks[rack as usize].devices
    }

    /// Returns where a device is mounted, if it is placed.
    pub(super) fn position_of(&self, device: DeviceId) -> Option<RackPosition> {
        let group_positions = self.positions.get(device.group())?;
        *group_positions.get(device.ordinal() as usize)?
    }

    /// Returns the index of a device's rack, if the device is placed.
    pub(super) fn rack_of(&self, device: DeviceId) -> Option<u32> {
        self.position_of(device).map(|position| position.rack)
    }

    /// Measures a link's route and adds the slack. Returns `None` if either device is not placed.
    fn routed_length(&self, room: &Room, link: &Link) -> Option<Metres> {
        let lower = self.cable_anchor(link.lower.device_id())?;
        let upper = self.cable_anchor(link.upper.device_id())?;

        // Between racks, a cable goes up to the tray, along the row, across the rows and down.
        let racks_apart = lower.rack.position.abs_diff(upper.rack.position);
        let rows_apart = lower.rack.row.abs_diff(upper.rack.row);
        let route = if racks_apart == 0 && rows_apart == 0 {
            Metres((lower.height - upper.height).0.abs())
        } else {
            lower.rise_to_tray(room)
                + room.rack_pitch * racks_apart
                + room.row_pitch * rows_apart
                + upper.rise_to_tray(room)
        };

        // Round to the millimetre, so that a run of exactly a stock length does not take the next.
        let millimetres = ((route + room.slack).0 * MILLIMETRES_PER_METRE).round();
        Some(Metres(millimetres / MILLIMETRES_PER_METRE))
    }

    /// Returns the point where cables meet a device, or `None` if it is not placed.
    fn cable_anchor(&self, device: DeviceId) -> Option<CableAnchor<'_>> {
        let position = self.position_of(device)?;
        let units_below = f64::from(position.unit - 1);
        let device_units = f64::from(self.device_rack_units(device.group()));

        Some(CableAnchor {
            rack: &self.racks[position.rack as usize],
            height: RACK_UNIT_HEIGHT * (units_below + device_units / 2.0),
        })
    }
}

impl CableAnchor<'_> {
    /// Returns the vertical distance to the cable tray above the rack.
    fn rise_to_tray(&self, room: &Room) -> Metres {
        let tray_height = RACK_UNIT_HEIGHT * self.rack.height_in_units(room) + room.tray_rise;
        tray_height - self.height
    }
}

/// Returns each device of a rack that is sold whole, with the lowest unit that its maker gives it.
fn stack_whole_rack(whole_rack: &WholeRack, rack: &Rack, map: &PortMap) -> Vec<(DeviceId, u32)> {
    let mut lowest_units = Vec::new();
    for filled in fill_sections(whole_rack, rack, map) {
        let units = (filled.unit..).step_by(filled.section.rack_units as usize);
        lowest_units.extend(filled.devices.into_iter().zip(units));
    }
    lowest_units
}

/// Returns each device of a rack with its lowest unit. Hosts and chassis go up from the bottom, and
/// other switches go down from the top. In both stacks, heavier devices end up lower.
fn stack_devices(packer: RackPacker, rack: &Rack) -> Vec<(DeviceId, u32)> {
    let weight = |device: &DeviceId| packer.load_of(*device).kilograms;
    let (mut from_top, mut from_bottom): (Vec<DeviceId>, Vec<DeviceId>) = rack
        .devices
        .iter()
        .partition(|device| packer.is_switch(**device) && weight(device) < CHASSIS_KILOGRAMS);
    sort::by(&mut from_bottom, |a, b| {
        weight(b).total_cmp(&weight(a)).then(a.cmp(b))
    });
    sort::by(&mut from_top, |a, b| {
        weight(a).total_cmp(&weight(b)).then(a.cmp(b))
    });

    let mut lowest_units = Vec::with_capacity(rack.devices.len());
    let mut unit = 1;
    for device in from_bottom {
        lowest_units.push((device, unit));
        unit += packer.load_of(device).rack_units;
    }

    let mut unit = rack.height_in_units(packer.room) + 1;
    for device in from_top {
        unit -= packer.load_of(device).rack_units;
        lowest_units.push((device, unit));
    }
    lowest_units
}
