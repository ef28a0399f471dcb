//! The one name of each device, which every view, finding and file uses.
//!
//! Other tools keep these names from exported files, so the way they are made must not change.

use std::collections::BTreeSet;

use super::device::DeviceId;
use super::port_map::PortMap;
use crate::design::{Design, Group};

/// This leaves room for a plane, an id and an ordinal in a host name's 63 characters.
const MAX_HOSTNAME_STEM_CHARS: usize = 40;

/// The host name of every device. Each is unique in the design.
pub struct DeviceNames<'a> {
    groups: Vec<GroupNames<'a>>,
    /// The names that the user or an import gave to devices, in lower case.
    given: BTreeSet<String>,
}

/// What the names of one group's devices are made from.
struct GroupNames<'a> {
    device_count: u32,
    devices_per_plane: u32,
    /// For each plane, what its generated names start with.
    stems: Vec<String>,
    /// The given names of the group's first devices.
    given: &'a [String],
}

impl<'a> DeviceNames<'a> {
    /// Chooses the stem of each group's names.
    pub fn new(design: &'a Design, map: &PortMap) -> Self {
        let mut taken_stems = BTreeSet::new();
        let mut given = BTreeSet::new();
        let mut groups = Vec::new();

        for (group, ports) in design.groups.iter().zip(&map.groups) {
            let planes = design
                .fabric_of_switch(group.id)
                .map_or(1, |fabric| fabric.planes);
            let stem = name_stem(design, group, ports.hardware.model.is_switch());
            let device_count = ports.is_installed.len() as u32;

            // A copy of a group repeats the original's given names, and gets generated ones
            // instead.
            let are_names_new = group
                .hostnames
                .iter()
                .all(|name| given.insert(name.to_lowercase()));

            groups.push(GroupNames {
                device_count,
                devices_per_plane: device_count.div_ceil(planes).max(1),
                stems: unique_plane_stems(group, &stem, planes, &mut taken_stems),
                given: if are_names_new { &group.hostnames } else { &[] },
            });
        }

        Self { groups, given }
    }

    /// A device's given name. With none, it is named like `gpu-servers-007`, or like
    /// `compute-rail-leaf-b-012` in the second plane of a fabric.
    pub fn name(&self, device: DeviceId) -> String {
        let group = &self.groups[device.group()];
        let ordinal = device.ordinal();

        if let Some(given) = group.given.get(ordinal as usize) {
            return given.clone();
        }

        let plane = self.plane_of(device);
        let number_in_plane = self.number_in_plane(device);
        let mut name = format!("{}-{number_in_plane:03}", group.stems[plane as usize]);

        // A generated name gives way to a given one.
        while self.given.contains(&name) {
            name += "n";
        }

        name
    }

    /// Returns a device's plane, from 0. A group's switches go plane by plane, and a host is in 0.
    pub(crate) fn plane_of(&self, device: DeviceId) -> u32 {
        device.ordinal() / self.groups[device.group()].devices_per_plane
    }

    /// Returns a device's number among its group's devices in its plane, from 1.
    pub(crate) fn number_in_plane(&self, device: DeviceId) -> u32 {
        device.ordinal() % self.groups[device.group()].devices_per_plane + 1
    }

    /// Finds the device that has this name, in any case.
    pub fn find(&self, name: &str) -> Option<DeviceId> {
        let name = name.trim();
        self.devices()
            .find(|device| self.name(*device).eq_ignore_ascii_case(name))
    }

    /// Finds at most `limit` devices whose names hold every word of `text`, in any case. A whole
    /// name finds only its own device, so `leaf1` does not bring `leaf10` with it.
    pub fn search(&self, text: &str, limit: usize) -> Vec<DeviceId> {
        let text = text.trim().to_ascii_lowercase();

        let mut found = Vec::new();
        for device in self.devices() {
            let name = self.name(device).to_ascii_lowercase();
            if name == text {
                found = vec![device];
                break;
            }
            if text.split_whitespace().all(|word| name.contains(word)) {
                found.push(device);
            }
        }

        found.truncate(limit);
        found
    }

    /// Lists every device, planned ones included, in order of id.
    pub fn devices(&self) -> impl Iterator<Item = DeviceId> + '_ {
        self.groups.iter().enumerate().flat_map(|(index, group)| {
            (0..group.device_count).map(move |ordinal| DeviceId::new(index, ordinal))
        })
    }
}

/// Gives each plane of a group a stem that no other group has taken.
fn unique_plane_stems(
    group: &Group,
    stem: &str,
    planes: u32,
    taken: &mut BTreeSet<String>,
) -> Vec<String> {
    let mut stems = Vec::new();

    for plane in ('a'..='z').take(planes as usize) {
        let mut plane_stem = if planes == 1 {
            stem.to_owned()
        } else {
            format!("{stem}-{plane}")
        };

        // A stem that is taken gets the group's id added, until it is unique.
        while !taken.insert(plane_stem.clone()) {
            plane_stem += &format!("-g{}", group.id.0);
        }
        stems.push(plane_stem);
    }

    stems
}

/// Makes the start of a group's host names from the name of its fabric and its own.
fn name_stem(design: &Design, group: &Group, is_switch: bool) -> String {
    let group_words = lowercase_words(&group.name);

    let mut words = match design.fabric_of_switch(group.id) {
        Some(fabric) => lowercase_words(&fabric.name),
        None => Vec::new(),
    };

    // The fabric's name adds only the words that say something new.
    words.retain(|word| word != "fabric" && !group_words.contains(word));
    words.extend(group_words);

    // A spreadsheet reads `may-001` as a date, but never a name that starts with two words.
    let starts_with_two_words = words.len() >= 2
        && words[..2]
            .iter()
            .all(|word| word.starts_with(|first: char| first.is_ascii_alphabetic()));
    if !starts_with_two_words {
        let prefix = if is_switch { "switch" } else { "host" };
        words.insert(0, prefix.to_owned());
    }

    let mut stem = words.join("-");
    stem.truncate(MAX_HOSTNAME_STEM_CHARS);
    stem.trim_end_matches('-').to_owned()
}

/// Splits a name into its runs of ASCII letters and digits, which are safe in a host name.
fn lowercase_words(name: &str) -> Vec<String> {
    name.split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_ascii_lowercase)
        .collect()
}
