//! Checks each bundle by itself: slowed host ports, and the ports that an existing network must
//! give.

use super::checker::DesignChecker;
use crate::catalog::Role;
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{Bundle, Edit, Ownership};
use crate::pipeline::measure::BundleFigures;

impl DesignChecker<'_> {
    /// Reports each bundle whose host cages carry less than they could.
    pub(super) fn check_slow_ports(&mut self) {
        for (bundle, figures) in self.design.bundles.iter().zip(&self.figures.bundles) {
            if let Some(finding) = self.slow_ports_finding(bundle, figures) {
                self.findings
                    .push(finding.with_fix(automatic_speed_fix(bundle)));
            }
        }
    }

    /// Notes how many ports each bundle needs on a switch of an existing network.
    pub(super) fn check_external_ports(&mut self) {
        for (bundle, figures) in self.design.bundles.iter().zip(&self.figures.bundles) {
            let is_existing = |id| {
                let group = self.design.group(id);
                group.is_some_and(|group| group.ownership == Ownership::External)
            };

            // An existing core is above the design's switches. A customer's edge attaches as a host.
            let (existing, own) = if is_existing(bundle.to) {
                (bundle.to, bundle.from)
            } else {
                (bundle.from, bundle.to)
            };
            if !is_existing(existing) || bundle.is_peer() || figures.links.link_count() == 0 {
                continue;
            }

            let message = format!(
                "{} must have {} free for {}.",
                self.design.group_title(existing),
                figures.links,
                self.design.group_title(own)
            );
            let subject = FindingSubject::Bundle(bundle.id);
            let finding = Finding::note(FindingCode::ExternalPorts, subject, message);
            self.findings.push(finding);
        }
    }

    /// Describes host cages that run below their native bandwidth. It is a warning for compute
    /// ports.
    fn slow_ports_finding(&self, bundle: &Bundle, figures: &BundleFigures) -> Option<Finding> {
        let fabric = self.design.fabric_of_switch(bundle.to)?;
        let role = bundle.ports?;
        let (host_mode, _) = figures.modes?;
        let (_, bank) = self.hardware(bundle.from)?.bank_for_role(role)?;
        let native_mode = bank.native_mode(fabric.technology)?;

        if host_mode.bandwidth_per_cage() >= native_mode.bandwidth_per_cage() {
            return None;
        }

        // Converged ports are slowed on purpose, to what the workload needs.
        let hosts = self.design.group(bundle.from)?;
        if hosts.converged_ports && role == Role::Storage && bundle.gbps.is_some() {
            return None;
        }

        let message = format!(
            "{}: each {} port supports {native_mode}, but runs at {host_mode} to {}.",
            self.design.group_title(bundle.from),
            role.label(),
            self.design.group_title(bundle.to)
        );
        let subject = FindingSubject::Bundle(bundle.id);
        if role == Role::Compute {
            Some(Finding::warning(FindingCode::SlowPorts, subject, message))
        } else {
            Some(Finding::note(FindingCode::SlowPorts, subject, message))
        }
    }
}

/// Offers to unpin a bundle's speed and split, if either is pinned and its links are not from a
/// list.
fn automatic_speed_fix(bundle: &Bundle) -> Option<Fix> {
    let is_pinned = bundle.gbps.is_some() || bundle.split.is_some();
    if !is_pinned || !bundle.links.is_empty() {
        return None;
    }

    let unpinned = Bundle {
        gbps: None,
        split: None,
        ..bundle.clone()
    };
    Some(Fix::new("Use automatic speed", Edit::PutBundle(unpinned)))
}
