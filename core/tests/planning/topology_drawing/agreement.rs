//! What must hold for any drawing, checked from the port map's list of links alone.

use std::collections::{BTreeMap, BTreeSet};

use closplan_core::design::Fabric;
use closplan_core::pipeline::measure::LinksBySpeed;
use closplan_core::pipeline::wire::{DeviceId, DeviceNames, Link};
use closplan_core::presentation::canvas::{Point, Rect};
use closplan_core::presentation::topology::{DeviceBox, Frame, FrameKind, TopologyDrawing};

use crate::support::Planned;

/// A drawing, with what it should show.
pub struct Drawn<'a> {
    pub planned: &'a Planned,
    pub fabric: &'a Fabric,
    pub drawing: &'a TopologyDrawing,
}

impl Drawn<'_> {
    pub fn check(&self) {
        self.each_device_is_in_one_box();
        self.each_link_is_in_one_line();
        self.nothing_overlaps();

        let names = DeviceNames::new(self.planned.project.design(), &self.planned.map);
        for device_box in &self.drawing.boxes {
            self.box_has_one_tier_and_plane(device_box);
            self.box_counts_are_true(device_box);

            assert_eq!(device_box.stack.is_some(), device_box.devices.len() > 1);
            assert!(
                device_box
                    .title
                    .contains(&names.name(device_box.devices[0]))
            );
        }
        for frame in &self.drawing.frames {
            self.frame_counts_are_true(frame);
        }
    }

    /// The fabric's links, by their indexes in the port map.
    fn links(&self) -> BTreeMap<u32, &Link> {
        let design = self.planned.project.design();
        let is_on_fabric = |link: &Link| {
            design.fabric_of_switch(design.bundles[usize::from(link.bundle)].to)
                == Some(self.fabric)
        };

        (0..)
            .zip(&self.planned.map.links)
            .filter(|(_, link)| is_on_fabric(link))
            .collect()
    }

    fn is_from_host(&self, link: &Link) -> bool {
        let bundle = &self.planned.project.design().bundles[usize::from(link.bundle)];
        bundle.ports.is_some()
    }

    fn each_device_is_in_one_box(&self) {
        let design = self.planned.project.design();
        let drawn = |are_switches: bool| {
            let boxes = self.drawing.boxes.iter();
            let of_kind = boxes.filter(|device_box| device_box.tier.is_some() == are_switches);
            let mut devices: Vec<DeviceId> =
                of_kind.flat_map(|found| found.devices.clone()).collect();
            devices.sort();
            devices
        };

        let switches: Vec<DeviceId> = (0..design.groups.len())
            .filter(|&group| design.fabric_of_switch(design.groups[group].id) == Some(self.fabric))
            .flat_map(|group| self.planned.map.installed_in_group(group))
            .collect();
        assert_eq!(drawn(true), switches);

        let host_links = self
            .links()
            .into_values()
            .filter(|link| self.is_from_host(link));
        let hosts: BTreeSet<DeviceId> = host_links.map(|link| link.lower.device_id()).collect();
        assert_eq!(drawn(false), Vec::from_iter(hosts));
    }

    fn each_link_is_in_one_line(&self) {
        let mut undrawn = self.links();
        let totals = self.drawing.link_totals.iter();
        let total: u32 = totals.map(|total| total.links.link_count()).sum();
        assert_eq!(total as usize, undrawn.len());

        for line in &self.drawing.lines {
            let lower = &self.drawing.boxes[line.lower];
            let upper = &self.drawing.boxes[line.upper];
            let mut counted = LinksBySpeed::default();

            for index in &line.link_indexes {
                let link = undrawn
                    .remove(index)
                    .expect("a link of the fabric, drawn once");
                counted.add(link.speed);

                assert!(lower.devices.binary_search(&link.lower.device_id()).is_ok());
                assert!(upper.devices.binary_search(&link.upper.device_id()).is_ok());
                assert_eq!(lower.tier.is_none(), self.is_from_host(link));
                if !lower.chips.is_empty() {
                    assert_eq!(line.rail, self.planned.map.gpu(link.lower));
                }
            }

            assert_eq!(line.links, counted);
            assert!(counted.link_count() > 0);
            assert!(touches(lower.area, line.from) && touches(upper.area, line.to));
        }
        assert!(undrawn.is_empty(), "{} links have no line", undrawn.len());
    }

    fn box_has_one_tier_and_plane(&self, device_box: &DeviceBox) {
        if device_box.tier.is_none() {
            return;
        }

        for device in &device_box.devices {
            let group = &self.planned.project.design().groups[device.group()];
            let count = self.planned.map.groups[device.group()].is_installed.len() as u32;

            assert_eq!(group.tier(), device_box.tier);
            assert_eq!(
                device.ordinal() * self.fabric.planes / count,
                device_box.plane.unwrap_or(0)
            );
        }
    }

    /// Reads back the counts in a box's text.
    fn box_counts_are_true(&self, device_box: &DeviceBox) {
        let count = device_box.devices.len() as u32;
        let rack_size = self.rack_size(device_box.devices[0]);
        let mut states_count = count == 1;

        for (line, label) in device_box.labels.iter().enumerate() {
            for term in label.text.split(" · ") {
                if let Some(stated) = term.strip_prefix('×') {
                    assert_eq!(number(stated), Some(count), "{term}");
                    states_count = true;
                } else if let Some((stated, _)) = term.split_once(" × ")
                    && let Some(stated) = number(stated)
                    && count > 1
                {
                    // The first line counts racks, and the second devices.
                    let each = if line == 0 { rack_size } else { 1 };
                    assert_eq!(stated * each, count, "{term}");
                    states_count = true;
                } else {
                    states_count |= self.check_count(term, &device_box.devices);
                }
            }
        }
        assert!(states_count, "{:?} hides its count", device_box.labels);
    }

    /// Reads back the counts in a frame's caption, which are of the boxes that lie in it.
    fn frame_counts_are_true(&self, frame: &Frame) {
        let counts_hosts = frame.kind != FrameKind::Plane;
        let inside: Vec<DeviceId> = (self.drawing.boxes.iter())
            .filter(|found| frame.area.contains(found.area.centre()))
            .filter(|found| found.tier.is_none() == counts_hosts)
            .flat_map(|found| found.devices.clone())
            .collect();

        // The labels on other lines are those of a unit's leaves.
        let caption_y = frame.labels[0].at.y;
        for label in frame.labels.iter().filter(|label| label.at.y == caption_y) {
            for term in label.text.split(" · ") {
                self.check_count(term, &inside);
            }
        }
    }

    /// If a term is a count such as `18 trays`, checks it against some devices and returns true.
    fn check_count(&self, term: &str, devices: &[DeviceId]) -> bool {
        let Some((stated, noun)) = term.split_once(' ') else {
            return false;
        };
        let Some(stated) = number(stated) else {
            return false;
        };

        let model = |device: &DeviceId| &self.planned.map.groups[device.group()].hardware.model;
        let actual = match noun.trim_end_matches('s') {
            "GPU" => devices.iter().map(|device| model(device).gpu_count()).sum(),
            "rack" => {
                let starts_rack =
                    |device: &&DeviceId| device.ordinal().is_multiple_of(self.rack_size(**device));
                devices.iter().filter(starts_rack).count() as u32
            }
            "switche" | "tray" | "server" | "device" | "leaf" | "leave" | "spine"
            | "core switch" | "core switche" => devices.len() as u32,
            _ => return false,
        };
        assert_eq!(stated, actual, "{term}");
        true
    }

    fn rack_size(&self, device: DeviceId) -> u32 {
        let model = &self.planned.map.groups[device.group()].hardware.model;
        model.enclosure.as_ref().map_or(1, |rack| rack.devices)
    }

    fn nothing_overlaps(&self) {
        let bounds = Rect::between(Point::default(), self.drawing.size);

        for (index, device_box) in self.drawing.boxes.iter().enumerate() {
            let area = device_box.area;
            assert!(touches(bounds, area.origin) && touches(bounds, area.bottom_right()));

            for other in &self.drawing.boxes[..index] {
                assert_eq!(area.overlap_area(other.area), 0.0);
            }
            for label in &device_box.labels {
                assert!(label.area().size.x <= area.size.x, "{label:?} is too wide");
            }
        }
    }
}

fn number(text: &str) -> Option<u32> {
    text.replace(',', "").parse().ok()
}

/// Whether a point is in a rectangle or on its edge, allowing for rounding.
fn touches(area: Rect, point: Point) -> bool {
    (area.nearest_point(point) - point).length() < 1e-6
}
