//! Checks an imported cable list for missing and crossed cables.
//!
//! A list does not say what was intended, so each device is compared with the majority of its
//! group.

use std::collections::{BTreeMap, BTreeSet};

use super::checker::DesignChecker;
use crate::base::text::format_count;
use crate::catalog::Role;
use crate::design::finding::{Finding, FindingCode, FindingSubject};
use crate::pipeline::measure::LinkDirection;
use crate::pipeline::wire::{DeviceId, Link};

/// The most devices that one finding names.
const MAX_NAMED_DEVICES: usize = 4;

/// The links of a group's devices, by the device's ordinal.
type LinksByDevice<'a> = BTreeMap<u32, Vec<&'a Link>>;

/// One group's host ports of a role, or its uplinks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PortSet {
    group_index: usize,
    /// The role of the ports, or `None` for uplinks.
    role: Option<Role>,
}

impl<'a> DesignChecker<'a> {
    /// Reports devices whose listed links differ in number or in rail order from their group's.
    pub(super) fn check_listed_cabling(&mut self) {
        if self
            .design
            .bundles
            .iter()
            .all(|bundle| bundle.links.is_empty())
        {
            return;
        }

        for (ports, links_by_device) in self.listed_links() {
            self.check_link_counts(ports, &links_by_device);

            if ports.role == Some(Role::Compute) {
                let names = hosts_with_crossed_rails(&links_by_device)
                    .into_iter()
                    .map(|host| self.name_in_group(ports.group_index, host))
                    .collect();
                let opening = "the rails are in a different order from their neighbours' on";
                self.report_odd_cabling(ports.group_index, opening, names);
            }
        }
    }

    /// Files each listed host link and uplink under the device at its lower end.
    fn listed_links(&self) -> BTreeMap<PortSet, LinksByDevice<'a>> {
        let map = self.usage.map;

        let mut listed: BTreeMap<PortSet, LinksByDevice> = BTreeMap::new();
        for link in &map.links {
            let bundle = &self.design.bundles[usize::from(link.bundle)];
            if bundle.links.is_empty() || self.usage.direction(link) == LinkDirection::Peer {
                continue;
            }

            let ports = PortSet {
                group_index: usize::from(link.lower.group),
                role: bundle.ports,
            };

            // Every device starts with an empty list, so that one with no link at all is noticed.
            let links_by_device = listed.entry(ports).or_insert_with(|| {
                let devices = map.groups[ports.group_index].installed_devices();
                devices.map(|device| (device, Vec::new())).collect()
            });
            links_by_device
                .entry(link.lower.device)
                .or_default()
                .push(link);
        }

        listed
    }

    /// Reports the devices that have another number of links than the majority of their group.
    fn check_link_counts(&mut self, ports: PortSet, links_by_device: &LinksByDevice) {
        let Some(majority_count) = majority(links_by_device.values().map(Vec::len)) else {
            return;
        };

        // The worst ratio among the devices with the usual count is the yardstick for the others.
        let mut worst_majority_ratio: f64 = 0.0;
        for (&device, links) in links_by_device {
            if links.len() == majority_count {
                let ratio = self.device_oversubscription(ports.group_index, device);
                worst_majority_ratio = worst_majority_ratio.max(ratio);
            }
        }

        let mut outliers = Vec::new();
        for (&device, links) in links_by_device {
            if links.len() == majority_count {
                continue;
            }

            // A partly filled leaf needs fewer uplinks, so those count only if its ratio suffers.
            let ratio = self.device_oversubscription(ports.group_index, device);
            if ports.role.is_some() || ratio > worst_majority_ratio {
                let name = self.name_in_group(ports.group_index, device);
                outliers.push(format!("{name} has {}", links.len()));
            }
        }

        let noun = match ports.role {
            Some(role) => format!("{} link", role.label()),
            None => "uplink".to_owned(),
        };
        let expected = format_count(majority_count as u32, &noun, &format!("{noun}s"));
        let opening = format!("most have {expected}, but");
        self.report_odd_cabling(ports.group_index, &opening, outliers);
    }

    /// Returns a device's oversubscription, or the worst possible value if it has no ratio.
    fn device_oversubscription(&self, group_index: usize, device: u32) -> f64 {
        let bandwidth = self.usage.bandwidth_by_device[group_index][device as usize];
        bandwidth
            .oversubscription()
            .map_or(f64::MAX, |ratio| ratio.0)
    }

    /// Returns the name of the device with an ordinal in a group.
    fn name_in_group(&self, group_index: usize, device: u32) -> String {
        self.names.name(DeviceId::new(group_index, device))
    }

    /// Adds a warning that names the first few of `devices`, if there are any.
    fn report_odd_cabling(&mut self, group_index: usize, opening: &str, mut devices: Vec<String>) {
        if devices.is_empty() {
            return;
        }

        if devices.len() > MAX_NAMED_DEVICES {
            let unnamed_count = devices.len() - MAX_NAMED_DEVICES;
            devices.truncate(MAX_NAMED_DEVICES);
            devices.push(format!("and {unnamed_count} more"));
        }

        let id = self.design.groups[group_index].id;
        let title = self.design.group_title(id);
        let message = format!("{title}: {opening} {}.", devices.join(", "));
        let finding = Finding::warning(FindingCode::OddCabling, FindingSubject::Group(id), message);
        self.findings.push(finding);
    }
}

/// Returns the value that makes up more than half of `values`, if there is one.
fn majority<T: Ord>(values: impl ExactSizeIterator<Item = T>) -> Option<T> {
    let total = values.len();

    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }

    let (value, _) = counts.into_iter().find(|(_, count)| count * 2 > total)?;
    Some(value)
}

/// Returns the hosts whose ports go to the same leaves as other hosts' do, but not port for port.
fn hosts_with_crossed_rails(links_by_host: &LinksByDevice) -> Vec<u32> {
    // Hosts are comparable if they have as many links to the same leaves, which makes them a
    // stripe.
    let mut stripes: BTreeMap<_, BTreeMap<u32, _>> = BTreeMap::new();
    for (&host, links) in links_by_host {
        let mut leaf_by_port = BTreeMap::new();
        for link in links {
            let port = (link.lower.cage, link.lower.breakout_index);
            leaf_by_port.insert(port, link.upper.device_id());
        }

        let leaves: BTreeSet<DeviceId> = leaf_by_port.values().copied().collect();
        let stripe = stripes.entry((leaf_by_port.len(), leaves)).or_default();
        stripe.insert(host, leaf_by_port);
    }

    let mut crossed = Vec::new();
    for wiring_by_host in stripes.values() {
        let Some(majority_wiring) = majority(wiring_by_host.values()) else {
            continue;
        };
        for (&host, wiring) in wiring_by_host {
            if wiring != majority_wiring {
                crossed.push(host);
            }
        }
    }

    crossed
}
