//! Checks that a fabric's routing, reduction and overlay settings can be honoured.

use super::checker::DesignChecker;
use crate::base::text::format_count;
use crate::catalog::{Model, Nic, Role, Routing, Technology};
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{Edit, Fabric, Ownership};

impl<'a> DesignChecker<'a> {
    /// Reports a routing mode that a switch of the fabric, or a NIC on it, is known not to support.
    pub(super) fn check_routing_support(&mut self, fabric: &Fabric) {
        let cause = if let Some(model) = self.switch_lacking_routing(fabric) {
            format!("{} does not offer it", model.name)
        } else if let Some(nic) = self.nic_lacking_reordering(fabric) {
            format!("{} cannot handle out-of-order packets", nic.name)
        } else {
            return;
        };

        let with_ecmp = Fabric {
            routing: Routing::Ecmp,
            ..fabric.clone()
        };
        let fix = Fix::new("Use ECMP", Edit::PutFabric(with_ecmp));

        let routing = fabric.routing.label();
        let message = format!("{} is set to {routing}, but {cause}.", fabric.name);
        let subject = FindingSubject::Fabric(fabric.id);
        let finding = Finding::warning(FindingCode::RoutingUnsupported, subject, message);
        self.findings.push(finding.with_fix(fix));
    }

    /// Reports in-network reduction on a fabric whose switches cannot do it.
    pub(super) fn check_reduction_support(&mut self, fabric: &Fabric) {
        if !fabric.in_network_reduction || fabric.reduces_in_network() {
            return;
        }

        let without_reduction = Fabric {
            in_network_reduction: false,
            ..fabric.clone()
        };
        let fix = Fix::new("Turn SHARP off", Edit::PutFabric(without_reduction));

        let message = format!(
            "{} is set to use SHARP, which only InfiniBand switches do. Times are modelled \
             without it.",
            fabric.name
        );
        let subject = FindingSubject::Fabric(fabric.id);
        let finding = Finding::warning(FindingCode::ReductionUnsupported, subject, message);
        self.findings.push(finding.with_fix(fix));
    }

    /// Reports an overlay on InfiniBand, and tenants that claim more GPU servers than there are.
    pub(super) fn check_tenants(&mut self, fabric: &Fabric) {
        let Some(overlay) = &fabric.overlay else {
            return;
        };
        let subject = FindingSubject::Fabric(fabric.id);

        if fabric.technology != Technology::Ethernet {
            let without_overlay = Fabric {
                overlay: None,
                ..fabric.clone()
            };
            let fix = Fix::new("Remove the overlay", Edit::PutFabric(without_overlay));
            let message = format!("{}: EVPN/VXLAN runs on Ethernet only.", fabric.name);
            let finding = Finding::error(FindingCode::TechnologyMismatch, subject, message);
            self.findings.push(finding.with_fix(fix));
        }

        let server_count = self.gpu_server_count(fabric);
        let claimed_count: u32 = overlay.tenants.iter().map(|tenant| tenant.servers).sum();
        if claimed_count > server_count {
            let message = format!(
                "{}: the tenants are assigned {}, but it has only {server_count}.",
                fabric.name,
                format_count(claimed_count, "server", "servers")
            );
            let finding = Finding::warning(FindingCode::Tenants, subject, message);
            self.findings.push(finding);
        }
    }

    /// Finds a switch model whose listed routing modes leave out the fabric's. Every switch has
    /// ECMP.
    fn switch_lacking_routing(&self, fabric: &Fabric) -> Option<&'a Model> {
        if fabric.routing == Routing::Ecmp {
            return None;
        }

        for (group, _) in self.design.switch_groups(fabric.id) {
            let model: &Model = &self.sized(group).hardware.model;
            if group.ownership != Ownership::External
                && let Some(switching) = &model.switching
                && let Some(modes) = &switching.routing
                && !modes.value.contains(&fabric.routing)
            {
                return Some(model);
            }
        }

        None
    }

    /// Finds a NIC that needs its packets in order, on an Ethernet fabric that reorders them.
    fn nic_lacking_reordering(&self, fabric: &Fabric) -> Option<&'a Nic> {
        if !fabric.routing.reorders_packets() || fabric.technology != Technology::Ethernet {
            return None;
        }

        for bundle in self.design.bundles_on(fabric.id) {
            // On a linked pair only GPUs' traffic crosses the peer links. The rest has one path.
            if self.design.is_linked_pair(bundle.to) && bundle.ports != Some(Role::Compute) {
                continue;
            }

            if let Some(role) = bundle.ports
                && let Some(hardware) = self.hardware(bundle.from)
                && let Some((_, bank)) = hardware.bank_for_role(role)
                && let Some(nic) = &bank.nic
                && nic
                    .reorders
                    .as_ref()
                    .is_some_and(|reorders| !reorders.value)
            {
                return Some(nic);
            }
        }

        None
    }

    /// Counts the GPU servers that are wired to a fabric.
    fn gpu_server_count(&self, fabric: &Fabric) -> u32 {
        let mut server_count = 0;
        for group in &self.figures.groups {
            let mut bundles = self.design.bundles_on(fabric.id);
            if group.gpus > 0 && bundles.any(|bundle| bundle.from == group.id) {
                server_count += group.count;
            }
        }

        server_count
    }
}
