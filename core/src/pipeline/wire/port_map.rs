//! Defines the port map, which holds every device, cage and link of a design. All later results
//! are read off this one expansion.

use std::collections::BTreeMap;
use std::ops::Range;

use super::device::DeviceId;
use crate::base::sort;
use crate::base::units::Gbps;
use crate::catalog::BreakoutMode;
use crate::catalog::hardware::{DeviceHardware, InstalledPortBank};
use crate::design::GroupId;

/// A design expanded into its individual devices, cages and links.
#[derive(Clone, Debug, Default)]
pub struct PortMap {
    /// The devices of each group, in the order of the design's groups.
    pub groups: Vec<GroupPorts>,
    /// The links that are cabled now.
    pub links: Vec<Link>,
    /// The links whose ports are held for planned growth.
    pub reserved_links: Vec<Link>,
    /// For `links` and then `reserved_links`, the position that each link has once the design is
    /// fully grown. This is empty if nothing is planned.
    pub(crate) link_order_when_grown: Vec<u32>,
}

/// The devices of one group, and the state of their cages.
#[derive(Clone, Debug)]
pub struct GroupPorts {
    pub id: GroupId,
    /// The model and port banks that every device of the group has.
    pub hardware: DeviceHardware,
    /// By ordinal, whether the device is there now or only planned. Switches go plane by plane.
    pub is_installed: Vec<bool>,
    /// The custom names that the group gives its ports.
    pub(crate) port_names: BTreeMap<String, String>,
    /// The state of every cage, device by device and then cage by cage.
    pub(super) cages: Vec<Cage>,
}

/// The state of one cage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cage {
    /// The cage carries no link, and can take any mode.
    #[default]
    Free,
    /// The cage is switched off by its neighbour's breakout.
    Disabled,
    /// The cage carries links. `mode` is an index into its bank's breakout modes, and `parts` has a
    /// bit set for each breakout link that is taken.
    Used { mode: u8, parts: u8 },
}

/// One logical link. A breakout cable carries several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// An index into the design's bundles.
    pub bundle: u16,
    pub speed: Gbps,
    /// The end on the bundle's `from` group: the host, or the lower tier.
    pub lower: End,
    /// The end on the bundle's `to` group, which is the switch above.
    pub upper: End,
}

/// One end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct End {
    /// An index into the design's groups.
    pub group: u16,
    /// The device's ordinal in its group.
    pub device: u32,
    /// The cage on the device, from 0.
    pub cage: u16,
    /// Which link of a split cage this is, from 0.
    pub breakout_index: u8,
}

impl End {
    /// Returns the device that this end is on.
    pub fn device_id(self) -> DeviceId {
        DeviceId::new(usize::from(self.group), self.device)
    }
}

impl PortMap {
    /// Returns the group that an end's device belongs to.
    pub fn group(&self, end: End) -> &GroupPorts {
        &self.groups[usize::from(end.group)]
    }

    /// Returns the cabled links, followed by the links that are reserved for growth.
    pub fn all_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().chain(&self.reserved_links)
    }

    /// Whether a device is there now, and not only planned.
    pub fn is_installed(&self, device: DeviceId) -> bool {
        self.groups[device.group()].is_installed[device.ordinal() as usize]
    }

    /// Returns the devices of a group that are there now.
    pub fn installed_in_group(&self, group: usize) -> impl Iterator<Item = DeviceId> + '_ {
        let ordinals = self.groups[group].installed_devices();
        ordinals.map(move |ordinal| DeviceId::new(group, ordinal))
    }

    /// Makes a table, indexed by group and then by ordinal, with `initial` for every device.
    pub(crate) fn device_table<T: Clone>(&self, initial: T) -> Vec<Vec<T>> {
        self.groups
            .iter()
            .map(|group| vec![initial.clone(); group.is_installed.len()])
            .collect()
    }

    /// Returns the indexes of the groups in order of id, so that reordering the document changes no
    /// result.
    pub(crate) fn group_indexes_by_id(&self) -> Vec<usize> {
        let mut indexes: Vec<usize> = (0..self.groups.len()).collect();
        sort::by_key(&mut indexes, |&index| self.groups[index].id);
        indexes
    }

    /// Returns the breakout mode of an end's cage, if the cage is in use.
    pub fn mode(&self, end: End) -> Option<BreakoutMode> {
        self.group(end).mode(end.device, end.cage.into())
    }

    /// Returns the electrical lanes that an end occupies, from 0, if its cage is in use.
    pub fn lanes(&self, end: End) -> Option<Range<u32>> {
        let (installed, mode) = self.group(end).bank_and_mode(end.device, end.cage.into())?;
        Some(
            installed
                .bank
                .lanes_of_link(*mode, end.breakout_index.into()),
        )
    }

    /// Returns the GPU behind an end, if the end is a compute port.
    pub fn gpu(&self, end: End) -> Option<u32> {
        let links_per_cage = self.mode(end)?.links;
        let hardware = &self.group(end).hardware;
        hardware.gpu_behind_port(end.cage.into(), end.breakout_index.into(), links_per_cage)
    }
}

impl GroupPorts {
    /// Returns the ordinals of the devices that are there now.
    pub fn installed_devices(&self) -> impl Iterator<Item = u32> + '_ {
        (0..)
            .zip(&self.is_installed)
            .filter(|(_, is_installed)| **is_installed)
            .map(|(ordinal, _)| ordinal)
    }

    /// Returns how many devices are there now.
    pub fn installed_count(&self) -> u32 {
        self.installed_devices().count() as u32
    }

    /// Returns the state of a cage on the device with the given ordinal.
    pub fn cage(&self, device: u32, cage: u32) -> Cage {
        self.cages[self.cage_index(device, cage)]
    }

    /// Returns the breakout mode of a cage, if the cage is in use.
    pub fn mode(&self, device: u32, cage: u32) -> Option<BreakoutMode> {
        let (_, mode) = self.bank_and_mode(device, cage)?;
        Some(*mode)
    }

    /// Returns the port bank and the breakout mode of a cage, if the cage is in use.
    pub(crate) fn bank_and_mode(
        &self,
        device: u32,
        cage: u32,
    ) -> Option<(&InstalledPortBank, &BreakoutMode)> {
        let Cage::Used {
            mode: mode_index, ..
        } = self.cage(device, cage)
        else {
            return None;
        };

        let (_, installed) = self.hardware.bank_of_cage(cage)?;
        let mode = installed.bank.modes.get(usize::from(mode_index))?;
        Some((installed, mode))
    }

    /// Returns the position of a cage in a table that goes device by device, then cage by cage.
    pub(crate) fn cage_index(&self, device: u32, cage: u32) -> usize {
        device as usize * self.hardware.cage_count as usize + cage as usize
    }
}
