//! The table that a card opens to: the group's devices, and the links of one of them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::units::{Gbps, Ratio};
use crate::design::{Design, Failure, GroupId};
use crate::failures::{Component, ComponentIndex};
use crate::pipeline::Analysis;
use crate::pipeline::measure::{CageUse, LinksBySpeed, PortUsage, count_down_and_up_links};
use crate::pipeline::wire::{DeviceId, DeviceInterfaces, DeviceNames, End, Link, PortMap};

/// How many devices a page lists.
pub const DEVICES_PER_PAGE: u32 = 64;

/// The page of a group that holds one device, and that device's links.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DevicePage {
    pub group: GroupId,
    /// The ordinal of the device whose links are listed.
    pub device: u32,
    /// How many devices the group has, planned ones included.
    pub total: u32,
    pub devices: Vec<DeviceRow>,
    pub links: Vec<DeviceLinkRow>,
}

/// One device of the group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceRow {
    pub device: u32,
    pub name: String,
    /// Whether it is installed now, and not only planned.
    pub present: bool,
    /// Its links to the tier below.
    pub down: LinksBySpeed,
    /// Its links to the tier above.
    pub up: LinksBySpeed,
    pub oversubscription: Option<Ratio>,
    pub free_cages: u32,
    pub faceplate: Vec<CageUse>,
}

/// One link of the chosen device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceLinkRow {
    pub port: String,
    pub lanes: String,
    pub speed: Gbps,
    pub far_group: GroupId,
    pub far_device: u32,
    pub far_name: String,
    pub far_port: String,
    /// The failure that takes this link down. A link that is only planned has none.
    pub failure: Option<Failure>,
}

/// Lists the page of a group's devices that holds one device, and that device's links. The answer
/// is `None` if the design has no such group, or the group is empty.
pub fn device_page(
    design: &Design,
    analysis: &Analysis,
    id: GroupId,
    device: u32,
) -> Option<DevicePage> {
    let group = design.group_index(id)?;
    let total = analysis.map.groups[group].is_installed.len() as u32;

    // The group may have shrunk since the device was chosen.
    let device = device.min(total.checked_sub(1)?);
    let first_on_page = device - device % DEVICES_PER_PAGE;
    let page = first_on_page..total.min(first_on_page + DEVICES_PER_PAGE);

    Some(DevicePage {
        group: id,
        device,
        total,
        devices: device_rows(design, &analysis.map, group, page),
        links: link_rows(design, analysis, DeviceId::new(group, device)),
    })
}

/// Sums up the links and the cages of each device whose ordinal is in `page`.
fn device_rows(design: &Design, map: &PortMap, group: usize, page: Range<u32>) -> Vec<DeviceRow> {
    let usage = PortUsage::new(design, map);
    let names = DeviceNames::new(design, map);

    // Find the page's links once, so that no row has to search the whole port map.
    let is_on_page = |end: End| usize::from(end.group) == group && page.contains(&end.device);
    let links: Vec<&Link> = map
        .links
        .iter()
        .filter(|link| is_on_page(link.lower) || is_on_page(link.upper))
        .collect();

    let mut rows = Vec::new();
    for device in page {
        let (down, up) = count_down_and_up_links(&usage, group, device, links.iter().copied());

        rows.push(DeviceRow {
            device,
            name: names.name(DeviceId::new(group, device)),
            present: map.groups[group].is_installed[device as usize],
            down,
            up,
            oversubscription: usage.bandwidth_by_device[group][device as usize].oversubscription(),
            free_cages: usage.free_cage_count(group, device),
            faceplate: usage.faceplate(group, device, links.iter().copied()),
        });
    }

    rows
}

/// Describes each link of a device, cabled or only reserved, with its far end.
fn link_rows(design: &Design, analysis: &Analysis, device: DeviceId) -> Vec<DeviceLinkRow> {
    let map = &analysis.map;
    let components = ComponentIndex::new(design, analysis);

    let mut rows = Vec::new();
    for interface in DeviceInterfaces::new(map).of(device) {
        // Lanes are shown counted from 1.
        let lanes = match interface.lanes.len() {
            1 => interface.lanes.end.to_string(),
            _ => format!("{}–{}", interface.lanes.start + 1, interface.lanes.end),
        };
        let cabled_link = interface.link.cabled();

        rows.push(DeviceLinkRow {
            port: cage_label(map, interface.end),
            lanes,
            speed: interface.speed,
            far_group: map.group(interface.peer).id,
            far_device: interface.peer.device,
            far_name: components.names.name(interface.peer_device()),
            far_port: cage_label(map, interface.peer),
            failure: cabled_link.map(|link| components.failure_of(Component::Link(link))),
        });
    }

    rows
}

/// Labels a port by its cage, counted from 1, and by its leg if the cage is split. Examples are
/// `12/2` and `compute 3/1 (GPU 4)`.
///
/// This is where a port is on the faceplate, and not what the operating system calls it.
fn cage_label(map: &PortMap, end: End) -> String {
    let cage = u32::from(end.cage);

    // A host's cages are counted within their role.
    let mut label = if let Some((_, bank)) = map.group(end).hardware.bank_of_cage(cage)
        && let Some(role) = bank.role
    {
        format!("{} {}", role.label(), cage - bank.cages.start + 1)
    } else {
        (cage + 1).to_string()
    };

    if map.mode(end).is_some_and(|mode| mode.links > 1) {
        label += &format!("/{}", end.breakout_index + 1);
    }
    if let Some(gpu) = map.gpu(end) {
        label += &format!(" (GPU {gpu})");
    }

    label
}
