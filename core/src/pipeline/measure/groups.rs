//! Works out each group's figures. A group's busiest device stands for the whole group.

use super::figures::GroupFigures;
use super::links_by_speed::LinksBySpeed;
use super::port_usage::{LinkDirection, PortUsage};
use crate::pipeline::size::{SizedDesign, SizedGroup};
use crate::pipeline::wire::{DeviceId, Link};

/// Measures every group, in the design's order.
pub(super) fn measure_groups(usage: &PortUsage, plan: &SizedDesign) -> Vec<GroupFigures> {
    busiest_devices(usage)
        .iter()
        .enumerate()
        .map(|(index, busiest)| measure_group(usage, index, &plan.groups[index], busiest))
        .collect()
}

/// Counts those of `links` that go down from one device, and those that go up from it.
pub(crate) fn count_down_and_up_links<'l>(
    usage: &PortUsage,
    group: usize,
    device: u32,
    links: impl Iterator<Item = &'l Link>,
) -> (LinksBySpeed, LinksBySpeed) {
    let id = DeviceId::new(group, device);
    let is_switch = usage.map.groups[group].hardware.model.is_switch();

    let mut down = LinksBySpeed::default();
    let mut up = LinksBySpeed::default();
    for link in links {
        let direction = usage.direction(link);
        if link.upper.device_id() == id && direction != LinkDirection::Peer {
            down.add(link.speed);
        }

        // All of a host's links go up, but a switch's management and peer links are not uplinks.
        let goes_up = direction == LinkDirection::Uplink || !is_switch;
        if link.lower.device_id() == id && goes_up {
            up.add(link.speed);
        }
    }

    (down, up)
}

/// A group's busiest device, and the links that end on it.
struct BusiestDevice<'a> {
    ordinal: u32,
    links: Vec<&'a Link>,
}

/// Finds each group's busiest device, and gathers the links of them all in one pass.
fn busiest_devices<'a>(usage: &PortUsage<'a>) -> Vec<BusiestDevice<'a>> {
    let mut devices: Vec<BusiestDevice> = (0..usage.map.groups.len())
        .map(|group| BusiestDevice {
            ordinal: usage.busiest_device(group),
            links: Vec::new(),
        })
        .collect();

    for link in &usage.map.links {
        for end in [link.lower, link.upper] {
            // A link with both ends on the device is listed once.
            let busiest = &mut devices[usize::from(end.group)];
            if busiest.ordinal == end.device && busiest.links.last() != Some(&link) {
                busiest.links.push(link);
            }
        }
    }

    devices
}

/// Measures the group at an index of the design.
fn measure_group(
    usage: &PortUsage,
    group_index: usize,
    sized: &SizedGroup,
    busiest: &BusiestDevice,
) -> GroupFigures {
    let ports = &usage.map.groups[group_index];
    let installed_count = ports.installed_count();
    let free_cages = ports
        .installed_devices()
        .map(|device| usage.free_cage_count(group_index, device))
        .sum();

    let links = busiest.links.iter().copied();
    let (down, up) = count_down_and_up_links(usage, group_index, busiest.ordinal, links.clone());

    let mut peer = LinksBySpeed::default();
    for link in links.clone() {
        if usage.direction(link) == LinkDirection::Peer {
            peer.add(link.speed);
        }
    }

    // A group of rack parts has no devices once its racks are gone.
    let bandwidth = usage.bandwidth_by_device[group_index].get(busiest.ordinal as usize);
    let faceplate = match bandwidth {
        Some(_) => usage.faceplate(group_index, busiest.ordinal, links),
        None => Vec::new(),
    };

    GroupFigures {
        id: ports.id,
        count: installed_count,
        later: sized.device_count() - installed_count,
        per_plane: sized.devices_per_plane,
        gpus: installed_count * ports.hardware.model.gpu_count(),
        shape: sized.arrangement,
        working: sized.explanation.clone(),
        layouts: sized.layouts.clone(),
        down,
        up,
        peer,
        oversubscription: bandwidth.and_then(|bandwidth| bandwidth.oversubscription()),
        faceplate,
        free_cages,
    }
}
