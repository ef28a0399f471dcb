//! Checks each group by itself: idle switches, counts that cannot be ordered, and storage back
//! ends.

use super::checker::{DesignChecker, FixScope};
use crate::base::text::format_count;
use crate::base::units::Mbps;
use crate::catalog::{DeviceKind, Role};
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{DeviceCount, Edit, Group, Ownership};
use crate::pipeline::fixes::{separate_storage_backend, wire_rack_parts};
use crate::pipeline::size::automatic_count_fix;

impl DesignChecker<'_> {
    /// Runs the checks that suit a group's kind of device. An existing network is not judged.
    pub(super) fn check_group(&mut self, group_index: usize) {
        let group = &self.design.groups[group_index];
        if group.ownership == Ownership::External {
            return;
        }

        if self.sized(group).hardware.model.is_switch() {
            self.check_idle_switches(group_index);
        } else {
            self.check_minimum_nodes(group);
            self.check_whole_racks(group);
            self.check_rack_parts(group);
            self.check_storage_backend(group);
        }
    }

    /// Reports a switch group that serves nothing, or a pinned count that leaves switches unused.
    fn check_idle_switches(&mut self, group_index: usize) {
        let group = &self.design.groups[group_index];
        let title = self.design.group_title(group.id);
        let subject = FindingSubject::Group(group.id);

        let serves_something = self
            .design
            .bundles
            .iter()
            .any(|bundle| bundle.to == group.id && !bundle.is_peer());
        if !serves_something {
            let message =
                format!("{title} is not connected yet. Draw a line to it from servers or leaves.");
            let finding = Finding::note(FindingCode::UnwiredSwitch, subject, message);
            self.findings.push(finding);
            return;
        }

        // Switches may stand idle because sizing calls for them, or because growth is planned.
        let is_growth_planned = !self.usage.map.reserved_links.is_empty();
        if group.count == DeviceCount::Auto || is_growth_planned {
            return;
        }

        let bandwidths = &self.usage.bandwidth_by_device[group_index];
        let idle_count = self.usage.map.groups[group_index]
            .installed_devices()
            .filter(|device| bandwidths[*device as usize].down == Mbps(0))
            .count() as u32;

        // If every switch is idle, nothing could be wired to them, and a lower count is no remedy.
        if idle_count > 0 && idle_count < self.figures_of(group).count {
            let idle = format_count(idle_count, "switch is", "switches are");
            let message = format!("{title}: {idle} unused.");
            let finding = Finding::warning(FindingCode::UnusedSwitches, subject, message);
            let fix = automatic_count_fix(group);
            self.findings.push(finding.with_fix(fix));
        }
    }

    /// Reports a storage cluster with fewer nodes than its model's smallest cluster.
    fn check_minimum_nodes(&mut self, group: &Group) {
        let model = &self.sized(group).hardware.model;
        let storage = model.storage.as_ref();
        let Some(minimum) = storage.and_then(|storage| storage.minimum_nodes.as_ref()) else {
            return;
        };
        if self.figures_of(group).count >= minimum.value {
            return;
        }

        let message = format!(
            "{}: the smallest {} cluster has {} nodes.",
            group.name, model.name, minimum.value
        );
        let subject = FindingSubject::Group(group.id);
        let finding = Finding::warning(FindingCode::BelowMinimumNodes, subject, message);
        let fix = pinned_count_fix(group, minimum.value);
        self.findings.push(finding.with_fix(fix));
    }

    /// Reports a count that leaves a rack partly filled, for a model that is sold by the rack.
    fn check_whole_racks(&mut self, group: &Group) {
        let Some(rack) = &self.sized(group).hardware.model.enclosure else {
            return;
        };
        let device_count = self.figures_of(group).count;
        if device_count.is_multiple_of(rack.devices) {
            return;
        }

        let mut message = format!(
            "{}: {} is sold in whole racks of {}.",
            group.name, rack.name, rack.devices
        );
        if rack.whole_rack.is_some() {
            message += " The last rack counts in full towards the price, the power and the weight.";
        }
        let subject = FindingSubject::Group(group.id);
        let finding = Finding::warning(FindingCode::PartialRack, subject, message);
        let fix = pinned_count_fix(group, device_count.next_multiple_of(rack.devices));
        self.findings.push(finding.with_fix(fix));
    }

    /// Reports whole racks whose parts are not wired, and a group of parts that no rack holds.
    fn check_rack_parts(&mut self, group: &Group) {
        let sized = self.sized(group);
        let model = &sized.hardware.model;
        let subject = FindingSubject::Group(group.id);

        if model.kind == DeviceKind::RackPart && sized.device_count() == 0 {
            let message = format!("{}: no rack needs this group.", group.name);
            let finding = Finding::note(FindingCode::UnwiredPorts, subject, message);
            let fix = Fix::new("Remove the group", Edit::RemoveGroup(group.id));
            self.findings.push(finding.with_fix(fix));
        } else if model.whole_rack().is_some()
            && let Some(fix) = wire_rack_parts(self.catalog, self.design, group)
        {
            let message = format!(
                "{}: the racks' other parts have management ports that are not wired.",
                group.name
            );
            let finding = Finding::note(FindingCode::UnwiredPorts, subject, message);
            self.findings.push(finding.with_fix(fix));
        }
    }

    /// Reports storage whose protection and rebuild traffic runs on the fabric that its clients
    /// use.
    fn check_storage_backend(&mut self, group: &Group) {
        if !self.has_backend_traffic(group) {
            return;
        }
        let Some(client_fabric) = self.design.fabric_of_host_ports(group.id, Role::Storage) else {
            return;
        };
        let backend_fabric = self
            .design
            .fabric_of_host_ports(group.id, Role::StorageBackend);
        if backend_fabric.is_some_and(|fabric| fabric.id != client_fabric.id) {
            return;
        }

        // On a linked pair, back-end ports share no link with the clients.
        let mut backend_bundles = self.design.bundles_from(group.id, Role::StorageBackend);
        if backend_bundles.any(|bundle| self.design.is_linked_pair(bundle.to)) {
            return;
        }

        let message = format!(
            "{}: replication and rebuild traffic shares {} with the GPU servers' traffic.",
            group.name, client_fabric.name
        );
        let code = FindingCode::BackendSharesStorage;
        let subject = FindingSubject::Group(group.id);

        // Nodes with no back-end ports leave the user no choice, so they get only a note.
        let hardware = &self.sized(group).hardware;
        if hardware.bank_for_role(Role::StorageBackend).is_none() {
            self.findings.push(Finding::note(code, subject, message));
            return;
        }

        let fix = match self.fix_scope {
            FixScope::All => separate_storage_backend(self.catalog, self.design, group),
            FixScope::WithoutSizing => None,
        };
        let finding = Finding::warning(code, subject, message);
        self.findings.push(finding.with_fix(fix));
    }

    /// Whether a group's devices send each other replicas or parity over the network.
    fn has_backend_traffic(&self, group: &Group) -> bool {
        let protection = group.storage.protection.as_ref();

        // Drives that are pooled inside servers are protected only if the design says so.
        if group.pooled_storage.is_some() {
            return protection.is_some_and(|protection| protection.parity > 0);
        }

        let storage = self.sized(group).hardware.model.storage.as_ref();
        protection.is_none_or(|protection| protection.parity > 0)
            && storage.is_some_and(|storage| storage.backend_traffic)
    }
}

/// Offers to pin a group's number of devices.
fn pinned_count_fix(group: &Group, count: u32) -> Fix {
    let pinned = Group {
        count: DeviceCount::Pinned(count),
        ..group.clone()
    };

    Fix::new(format!("Use {count}"), Edit::PutGroup(pinned))
}
