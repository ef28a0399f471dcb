//! Reads from the port map what a drawing needs to know of one fabric's devices and links.

use std::collections::BTreeMap;

use crate::base::union_find::UnionFind;
use crate::base::units::Gbps;
use crate::catalog::DeviceKind;
use crate::design::{Design, FabricId, Ownership, Tier};
use crate::pipeline::wire::{DeviceId, DeviceNames, Link, PortMap};

/// A fabric's installed switches, the hosts that are wired to them, and its links.
pub(super) struct Members {
    /// The switches and then the hosts, each in the order of their ids.
    pub all: Vec<Member>,
    pub links: Vec<MemberLink>,
    /// What is said of each group of the design, by its index.
    pub groups: Vec<GroupFacts>,
    pub rail_count: u32,
}

/// A switch or a host of the fabric.
pub(super) struct Member {
    pub device: DeviceId,
    pub name: String,
    /// The switch's tier, or `None` for a host.
    pub tier: Option<Tier>,
    /// The switch's plane, if the fabric has several.
    pub plane: Option<u32>,
    /// The number among its group's devices in the plane, from 1.
    pub number: u32,
    /// The rails that it is on, in order. A switch is on those of the devices below it.
    pub rails: Vec<u32>,
    /// A number that the members of the same group, plane and rails share.
    pub kind: usize,
    /// A number that hosts on the same leaves share, and so do switches that serve the same part
    /// of the tier below.
    pub wiring: usize,
}

/// A link, between two indexes of [`Members::all`].
pub(super) struct MemberLink {
    /// Where the link is in the port map.
    pub index: u32,
    pub lower: usize,
    pub upper: usize,
    /// The GPU behind a host's compute port.
    pub rail: Option<u32>,
    pub speed: Gbps,
}

/// What captions say of a group.
pub(super) struct GroupFacts {
    pub name: String,
    pub model: String,
    pub is_gpu_server: bool,
    /// Whether the devices are switches of a fabric, this one or another.
    pub is_switch: bool,
    pub gpus_per_device: u32,
    pub is_external: bool,
    /// The rack-scale system that the devices are trays of.
    pub rack: Option<RackFacts>,
}

/// A rack-scale system, such as an NVL72.
pub(super) struct RackFacts {
    pub name: String,
    pub trays: u32,
}

impl Members {
    /// Reads one fabric of a design.
    pub fn read(design: &Design, map: &PortMap, fabric: FabricId) -> Self {
        let links = fabric_links(design, map, fabric);
        let names = DeviceNames::new(design, map);

        let mut all = read_switches(design, map, fabric, &names);
        let switch_count = all.len();
        all.extend(read_hosts(design, map, &links, &names));

        let links = link_members(design, map, &links, &all, switch_count);
        let mut members = Self {
            all,
            links,
            groups: read_groups(design, map),
            rail_count: 0,
        };

        members.trace_rails();
        members.number_kinds();
        members.number_host_wirings();
        members.number_switch_wirings(Tier::Spine);
        members.number_switch_wirings(Tier::Core);
        members
    }

    /// Returns what is said of a member's group.
    pub fn group_of(&self, member: usize) -> &GroupFacts {
        &self.groups[self.all[member].device.group()]
    }

    /// Returns the index of a tray's rack in its group, or `None` for any other member.
    pub fn rack_of(&self, member: usize) -> Option<u32> {
        let rack = self.group_of(member).rack.as_ref()?;
        Some(self.all[member].device.ordinal() / rack.trays)
    }

    /// Returns the rails that any of some members is on, in order.
    pub fn rails_of(&self, members: &[usize]) -> Vec<u32> {
        let mut rails = Vec::new();
        for &member in members {
            for &rail in &self.all[member].rails {
                insert_in_order(&mut rails, rail);
            }
        }
        rails
    }

    /// Puts each host on the rails of its ports, and then each switch on those below it.
    fn trace_rails(&mut self) {
        for link in &self.links {
            if let Some(rail) = link.rail {
                insert_in_order(&mut self.all[link.lower].rails, rail);
                insert_in_order(&mut self.all[link.upper].rails, rail);
                self.rail_count = self.rail_count.max(rail + 1);
            }
        }

        for tier in [Tier::Leaf, Tier::Spine] {
            for link in &self.links {
                let is_uplink = self.all[link.lower].tier == Some(tier)
                    && self.all[link.upper].tier > Some(tier);
                if !is_uplink {
                    continue;
                }

                for position in 0..self.all[link.lower].rails.len() {
                    let rail = self.all[link.lower].rails[position];
                    insert_in_order(&mut self.all[link.upper].rails, rail);
                }
            }
        }
    }

    /// Sets each member's `kind`.
    fn number_kinds(&mut self) {
        let mut kinds = Numbering::default();
        for member in &mut self.all {
            let mut key = vec![member.device.group(), member.plane.unwrap_or(0) as usize];
            key.extend(member.rails.iter().map(|&rail| rail as usize));
            member.kind = kinds.number_of(key);
        }
    }

    /// Sets each host's `wiring`.
    fn number_host_wirings(&mut self) {
        let mut leaves_by_member = vec![Vec::new(); self.all.len()];
        for link in &self.links {
            if self.all[link.lower].tier.is_none() {
                insert_in_order(&mut leaves_by_member[link.lower], link.upper);
            }
        }

        let mut wirings = Numbering::default();
        for (member, leaves) in self.all.iter_mut().zip(leaves_by_member) {
            member.wiring = wirings.number_of(leaves);
        }
    }

    /// Sets the `wiring` of the switches of a tier above the leaves.
    fn number_switch_wirings(&mut self, tier: Tier) {
        let mut parts = UnionFind::new(self.all.len(), []);
        for link in &self.links {
            if self.all[link.upper].tier == Some(tier) {
                parts.join(link.lower, link.upper);
            }
        }

        for (member, part) in self.all.iter_mut().zip(parts.into_roots()) {
            if member.tier == Some(tier) {
                member.wiring = part;
            }
        }
    }
}

/// Gives equal lists the same number, and different lists different ones.
#[derive(Default)]
pub(super) struct Numbering(BTreeMap<Vec<usize>, usize>);

impl Numbering {
    /// Returns a list's number. Lists are numbered from 0, in the order in which they are first seen.
    pub fn number_of(&mut self, list: Vec<usize>) -> usize {
        let next_number = self.0.len();
        *self.0.entry(list).or_insert(next_number)
    }
}

/// Adds a value to a sorted list, unless it is there already.
fn insert_in_order<T: Ord>(list: &mut Vec<T>, value: T) {
    if let Err(position) = list.binary_search(&value) {
        list.insert(position, value);
    }
}

/// Returns the port map's indexes of the links that end on a fabric's switches.
fn fabric_links(design: &Design, map: &PortMap, fabric: FabricId) -> Vec<u32> {
    let is_on_fabric = |link: &Link| {
        let settings = design.groups[link.upper.device_id().group()]
            .switch
            .as_ref();
        settings.is_some_and(|settings| settings.fabric == fabric)
    };

    (0..)
        .zip(&map.links)
        .filter(|(_, link)| is_on_fabric(link))
        .map(|(index, _)| index)
        .collect()
}

/// Whether a link's lower end is a host port, which a switch's management port is too.
fn is_from_host(design: &Design, link: &Link) -> bool {
    design.bundles[usize::from(link.bundle)].ports.is_some()
}

/// Lists a fabric's installed switches.
fn read_switches(
    design: &Design,
    map: &PortMap,
    fabric: FabricId,
    names: &DeviceNames,
) -> Vec<Member> {
    let plane_count = design.fabric(fabric).map_or(1, |fabric| fabric.planes);
    let mut switches = Vec::new();

    for (index, group) in design.groups.iter().enumerate() {
        let settings = group.switch.as_ref();
        let Some(settings) = settings.filter(|settings| settings.fabric == fabric) else {
            continue;
        };

        for device in map.installed_in_group(index) {
            switches.push(Member {
                tier: Some(settings.tier),
                plane: (plane_count > 1).then_some(names.plane_of(device)),
                number: names.number_in_plane(device),
                ..unclassified_member(device, names)
            });
        }
    }
    switches
}

/// Lists the devices that have a host port on some links.
fn read_hosts(design: &Design, map: &PortMap, links: &[u32], names: &DeviceNames) -> Vec<Member> {
    let mut is_host = map.device_table(false);
    for &index in links {
        let link = &map.links[index as usize];
        if is_from_host(design, link) {
            is_host[usize::from(link.lower.group)][link.lower.device as usize] = true;
        }
    }

    (0..map.groups.len())
        .flat_map(|group| map.installed_in_group(group))
        .filter(|device| is_host[device.group()][device.ordinal() as usize])
        .map(|device| unclassified_member(device, names))
        .collect()
}

/// Returns a device as a host whose rails, kind and wiring are not yet known.
fn unclassified_member(device: DeviceId, names: &DeviceNames) -> Member {
    Member {
        device,
        name: names.name(device),
        tier: None,
        plane: None,
        number: device.ordinal() + 1,
        rails: Vec::new(),
        kind: 0,
        wiring: 0,
    }
}

/// Finds the members at the ends of each link. The first `switch_count` members are the switches.
fn link_members(
    design: &Design,
    map: &PortMap,
    links: &[u32],
    members: &[Member],
    switch_count: usize,
) -> Vec<MemberLink> {
    let (switches, hosts) = members.split_at(switch_count);
    let position_in = |members: &[Member], device: DeviceId| {
        members
            .binary_search_by_key(&device, |member| member.device)
            .ok()
    };

    let member_link = |&index: &u32| {
        let link = &map.links[index as usize];
        let lower = if is_from_host(design, link) {
            switch_count + position_in(hosts, link.lower.device_id())?
        } else {
            position_in(switches, link.lower.device_id())?
        };

        Some(MemberLink {
            index,
            lower,
            upper: position_in(switches, link.upper.device_id())?,
            rail: map.gpu(link.lower),
            speed: link.speed,
        })
    };
    links.iter().filter_map(member_link).collect()
}

/// Collects what captions say of each group.
fn read_groups(design: &Design, map: &PortMap) -> Vec<GroupFacts> {
    let mut groups = Vec::new();
    for (group, ports) in design.groups.iter().zip(&map.groups) {
        let model = &ports.hardware.model;
        let rack = model.enclosure.as_ref().map(|system| RackFacts {
            name: system.name.clone(),
            trays: system.devices.max(1),
        });

        groups.push(GroupFacts {
            name: design.group_label(group.id),
            model: model.short_name(),
            is_gpu_server: model.kind == DeviceKind::GpuServer,
            is_switch: group.switch.is_some(),
            gpus_per_device: model.gpu_count(),
            is_external: group.ownership == Ownership::External,
            rack,
        });
    }
    groups
}
