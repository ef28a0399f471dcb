//! Finds the links of the schedule that a user asks for.
//!
//! A design can have half a million links, so no row is made here. Text is compared once with each
//! device, bundle and part, and a link is then judged by looking those answers up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::port_names::port_name;
use crate::base::units::Gbps;
use crate::design::{BundleId, Design, FabricId};
use crate::pipeline::Analysis;
use crate::pipeline::wire::{DeviceId, DeviceNames, End, Link};

/// The number on a cable's label has at least this many digits.
const LABEL_DIGITS: usize = 6;

/// Which links to show. A link must meet every condition that is set, and case never matters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CableFilter {
    /// Words, each of which must be found among a link's devices, racks, ports, fabric, speed and
    /// parts, or be its label. The whole name of a device or a rack finds nothing else.
    pub search: String,
    /// The name of a device at either end. If no device has it, it may be part of a name.
    pub device: String,
    /// The name of a rack at either end. If no rack has it, it may be part of a name.
    pub rack: String,
    pub fabric: Option<FabricId>,
    pub bundle: Option<BundleId>,
    /// The id of a cable, fibre or transceiver. A cable's id without its length means any length.
    pub part: Option<String>,
}

impl CableFilter {
    /// Creates the filter for the cables of one device.
    pub fn of_device(name: String) -> Self {
        Self {
            device: name,
            ..Self::default()
        }
    }

    /// Whether the filter lets every link through, because it sets no condition.
    pub fn is_empty(&self) -> bool {
        let texts = [&self.search, &self.device, &self.rack];

        texts.iter().all(|text| text.trim().is_empty())
            && self.fabric.is_none()
            && self.bundle.is_none()
            && self.part.is_none()
    }

    /// Returns the indexes, in the port map, of the links that the filter lets through.
    pub fn links(&self, design: &Design, analysis: &Analysis) -> Vec<usize> {
        let all_links = &analysis.map.links;
        let mut links: Vec<usize> = (0..all_links.len()).collect();

        for mut condition in self.conditions(design, analysis) {
            links.retain(|&index| condition.holds(analysis, index, &all_links[index]));
        }
        links
    }

    /// Lists the conditions that are set. Search words are the slowest to judge, and so come last.
    fn conditions(&self, design: &Design, analysis: &Analysis) -> Vec<Condition> {
        let mut conditions = Vec::new();

        if self.fabric.is_some() || self.bundle.is_some() {
            conditions.push(self.bundle_condition(design));
        }
        if let Some(part) = &self.part {
            let lines = analysis.fitting.part_lines().iter();
            let parts = lines.map(|line| line.part == *part || line.catalog_id == *part);
            conditions.push(Condition {
                parts: parts.collect(),
                ..Condition::default()
            });
        }

        let texts = [&self.device, &self.rack, &self.search];
        let [device, rack, search] = texts.map(|text| text.trim().to_lowercase());
        if device.is_empty() && rack.is_empty() && search.is_empty() {
            return conditions;
        }

        let directory = DeviceDirectory::new(design, analysis);
        for (names, text) in [(&directory.devices, device), (&directory.racks, rack)] {
            if !text.is_empty() {
                conditions.push(Condition::on_devices(names.matching(&text)));
            }
        }
        for word in search.split_whitespace() {
            conditions.push(word_condition(design, analysis, &directory, word));
        }
        conditions
    }

    /// Makes the condition that a link is in the chosen fabric and the chosen bundle.
    fn bundle_condition(&self, design: &Design) -> Condition {
        let mut condition = Condition::default();

        for bundle in &design.bundles {
            let fabric = design.fabric_of_switch(bundle.to).map(|fabric| fabric.id);
            let is_in_fabric = self.fabric.is_none() || self.fabric == fabric;
            let is_in_bundle = self.bundle.is_none_or(|id| id == bundle.id);
            condition.bundles.push(is_in_fabric && is_in_bundle);
        }
        condition
    }
}

/// Makes the condition that one word of a search, in lower case, is found in a link.
fn word_condition(
    design: &Design,
    analysis: &Analysis,
    directory: &DeviceDirectory,
    word: &str,
) -> Condition {
    for names in [&directory.devices, &directory.racks] {
        if names.has_whole(word) {
            return Condition::on_devices(names.matching(word));
        }
    }

    let has_word = |text: &str| text.to_lowercase().contains(word);
    let fabrics = design
        .bundles
        .iter()
        .map(|bundle| design.fabric_of_switch(bundle.to));
    let lines = analysis.fitting.part_lines().iter();

    Condition {
        devices: vec![
            directory.devices.matching(word),
            directory.racks.matching(word),
        ],
        bundles: fabrics
            .map(|fabric| fabric.is_some_and(|fabric| has_word(&fabric.name)))
            .collect(),
        parts: lines
            .map(|line| has_word(&line.part) || has_word(&line.description))
            .collect(),
        speed: word
            .strip_suffix('g')
            .and_then(|digits| digits.parse().ok())
            .map(Gbps),
        cable_serial: label_index(word, 'c'),
        unfitted_link: label_index(word, 'l'),
        port: Some(PortSearch {
            word: word.to_owned(),
            answers: BTreeMap::new(),
        }),
    }
}

/// Reads the number of a label such as `c000012-2`, and returns it counted from 0.
fn label_index(word: &str, letter: char) -> Option<u32> {
    let digits = word.strip_prefix(letter)?.split(['-', '+']).next()?;
    if digits.len() < LABEL_DIGITS {
        return None;
    }

    digits.parse::<u32>().ok()?.checked_sub(1)
}

/// A test that a link passes by having any one of the things that are marked here.
#[derive(Default)]
struct Condition {
    /// Sets of devices, of which either end may be a member.
    devices: Vec<DeviceSet>,
    /// By the index of a bundle in the design. It is empty if none is marked.
    bundles: Vec<bool>,
    /// By the number of a media part. It is empty if none is marked.
    parts: Vec<bool>,
    speed: Option<Gbps>,
    cable_serial: Option<u32>,
    /// The index of a link that nothing fits, which is labelled by that index.
    unfitted_link: Option<u32>,
    port: Option<PortSearch>,
}

impl Condition {
    /// Creates the condition that a link ends on one of some devices.
    fn on_devices(devices: DeviceSet) -> Self {
        Self {
            devices: vec![devices],
            ..Self::default()
        }
    }

    /// Whether the link at an index of the port map passes.
    fn holds(&mut self, analysis: &Analysis, index: usize, link: &Link) -> bool {
        let is_marked = |marks: &[bool], number: usize| marks.get(number) == Some(&true);
        let media = &analysis.fitting;

        let has_device = |set: &DeviceSet| set.contains(link.lower) || set.contains(link.upper);
        if self.devices.iter().any(has_device)
            || is_marked(&self.bundles, link.bundle.into())
            || self.speed == Some(link.speed)
            || media
                .pieces(index)
                .any(|piece| is_marked(&self.parts, piece.part))
        {
            return true;
        }

        let has_label = match media.cable_details(index) {
            Some((first, _, count)) => self
                .cable_serial
                .is_some_and(|serial| (first..first + count).contains(&serial)),
            None => self.unfitted_link == Some(index as u32),
        };

        has_label
            || self.port.as_mut().is_some_and(|port| {
                port.is_found_at(analysis, link.lower) || port.is_found_at(analysis, link.upper)
            })
    }
}

/// A word to find in port names. A group's devices name their ports alike, so each is named once.
struct PortSearch {
    word: String,
    /// Whether the word is found, by all that decides a port's name.
    answers: BTreeMap<[u64; 5], bool>,
}

impl PortSearch {
    /// Whether the name of the port at an end holds the word.
    fn is_found_at(&mut self, analysis: &Analysis, end: End) -> bool {
        let Some(mode) = analysis.map.mode(end) else {
            return false;
        };
        let port = [
            end.group.into(),
            end.cage.into(),
            end.breakout_index.into(),
            mode.links.into(),
            mode.gbps.0,
        ];

        let has_word = || {
            port_name(&analysis.map, end)
                .to_lowercase()
                .contains(&self.word)
        };
        *self.answers.entry(port).or_insert_with(has_word)
    }
}

/// Some of a design's devices, marked by group and then by ordinal.
struct DeviceSet(Vec<Vec<bool>>);

impl DeviceSet {
    /// Whether an end is on one of the devices.
    fn contains(&self, end: End) -> bool {
        self.0[usize::from(end.group)][end.device as usize]
    }
}

/// The name of every device, and that of its rack.
struct DeviceDirectory {
    devices: NameByDevice,
    /// A device that stands in no rack has an empty name here.
    racks: NameByDevice,
}

impl DeviceDirectory {
    /// Names every device and its rack.
    fn new(design: &Design, analysis: &Analysis) -> Self {
        let names = DeviceNames::new(design, &analysis.map);
        let mut devices = NameByDevice(analysis.map.device_table(String::new()));
        let mut racks = NameByDevice(analysis.map.device_table(String::new()));

        for device in names.devices() {
            devices.set(device, &names.name(device));
            if let Some((rack, _)) = analysis.floor.rack_location(device) {
                racks.set(device, &rack);
            }
        }
        Self { devices, racks }
    }
}

/// A name in lower case for each device, by group and then by ordinal.
struct NameByDevice(Vec<Vec<String>>);

impl NameByDevice {
    /// Records a device's name.
    fn set(&mut self, device: DeviceId, name: &str) {
        self.0[device.group()][device.ordinal() as usize] = name.to_lowercase();
    }

    /// Whether a text is one of the names, whole.
    fn has_whole(&self, text: &str) -> bool {
        self.0.iter().flatten().any(|name| name == text)
    }

    /// Marks the devices whose name is `text`, or if there are none, those whose name holds it.
    /// So `leaf1` does not bring `leaf10` with it.
    fn matching(&self, text: &str) -> DeviceSet {
        let is_whole = self.has_whole(text);
        let is_match = |name: &String| {
            if is_whole {
                name == text
            } else {
                name.contains(text)
            }
        };

        let groups = self.0.iter();
        DeviceSet(
            groups
                .map(|names| names.iter().map(is_match).collect())
                .collect(),
        )
    }
}
