//! Checks for uplinks, and whole tiers, that the hosts do not need.

use super::checker::{DesignChecker, FixScope};
use crate::base::units::Ratio;
use crate::catalog::Role;
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{
    DeviceCount, Edit, Fabric, Group, RailsPerLeaf, SwitchSettings, Tier, UplinkFill,
};
use crate::pipeline::fixes::{is_replaceable, may_need_core};
use crate::pipeline::size::is_sized_by_rack;

impl<'a> DesignChecker<'a> {
    /// Reports a top tier that is left over from a larger design. Planned hosts count as present.
    pub(super) fn check_unneeded_tier(&mut self, fabric: &Fabric) {
        let spines = self.groups_in_tier(fabric, Tier::Spine);
        let cores = self.groups_in_tier(fabric, Tier::Core);
        let top_tier = if cores.is_empty() { &spines } else { &cores };
        if top_tier.is_empty() || !top_tier.iter().all(|group| self.is_removable(group)) {
            return;
        }

        let leaves_per_plane: u32 = self
            .groups_in_tier(fabric, Tier::Leaf)
            .iter()
            .map(|leaves| self.sized(leaves).devices_per_plane)
            .sum();

        if cores.is_empty() {
            // The top of a frontend or management network is its way to the rest of the site.
            // A lone leaf that follows the racks has uplinks of its own for that.
            let leads_to_site = matches!(fabric.role, Role::Frontend | Role::Management)
                && !is_sized_by_rack(self.design, fabric);
            if leaves_per_plane == 1 && !leads_to_site {
                let reason = "all its hosts share a leaf, so its spines carry nothing";
                self.report_spare_tier(fabric, &spines, reason, "Remove the spines");
            }
        } else if self.is_core_unneeded(fabric, &spines, leaves_per_plane) {
            let reason = match fabric.rail_groups {
                Some(_) => "it is one scalable unit, so its core serves only to join the rails",
                None => "its spines could reach every leaf, so its core serves only growth",
            };
            self.report_spare_tier(fabric, &cores, reason, "Remove the core");
        }
    }

    /// Reports leaves that would still meet their target with twice the hosts.
    pub(super) fn check_unneeded_uplinks(&mut self, fabric: &Fabric) {
        // Spare uplinks are intended where growth is planned.
        if !self.usage.map.reserved_links.is_empty() {
            return;
        }

        for (group, settings) in self.design.switch_groups(fabric.id) {
            // Only leaves that are fully uplinked by default are reported, not the user's choices.
            let is_full_by_default = group.count == DeviceCount::Auto
                && settings.uplinks.is_none()
                && settings.uplink_fill.is_none()
                && fabric.uplink_fill(settings) == UplinkFill::Full;
            let is_pair = self.design.is_linked_pair(group.id);
            if settings.tier != Tier::Leaf || !is_full_by_default || is_pair {
                continue;
            }

            let figures = self.figures_of(group);
            let Some(ratio) = figures.oversubscription else {
                continue;
            };
            let with_twice_the_hosts = Ratio(ratio.0 * 2.0);
            if with_twice_the_hosts.exceeds(fabric.target_oversubscription(settings)) {
                continue;
            }

            let message = format!(
                "{} is at most half full, so it has more uplinks than its hosts need. The spare \
                 uplinks are only useful for growth.",
                self.design.group_title(group.id)
            );
            let subject = FindingSubject::Group(group.id);
            let finding = Finding::note(FindingCode::SpareUplinks, subject, message);
            let fix = spare_uplinks_fix(group, settings, figures.shape.rails);
            self.findings.push(finding.with_fix(fix));
        }
    }

    /// Returns a fabric's switch groups of one tier.
    fn groups_in_tier(&self, fabric: &Fabric, tier: Tier) -> Vec<&'a Group> {
        self.design
            .switch_groups(fabric.id)
            .filter(|(_, settings)| settings.tier == tier)
            .map(|(group, _)| group)
            .collect()
    }

    /// Whether a top-tier group is wired, may be replaced, and is not the way to another network.
    fn is_removable(&self, group: &Group) -> bool {
        let leads_out = self
            .design
            .bundles
            .iter()
            .any(|bundle| bundle.from == group.id && bundle.ports.is_none());
        let is_wired = self.figures_of(group).down.link_count() > 0;

        is_replaceable(self.design, group) && !leads_out && is_wired
    }

    /// Whether a fabric has one group of spines, which could reach every leaf without a core.
    fn is_core_unneeded(&self, fabric: &Fabric, spines: &[&Group], leaves_per_plane: u32) -> bool {
        // The answer takes another sizing run, which a quick analysis does without.
        if self.fix_scope != FixScope::All || spines.len() != 1 {
            return false;
        }

        // A host with no GPUs cannot change rail inside itself, so it needs rail groups joined.
        if fabric.rail_groups.is_some() && self.has_hosts_without_gpus(fabric) {
            return false;
        }

        // No spine reaches more leaves than it has lanes. That test spares sizing again, which is
        // slow.
        let banks = &self.sized(spines[0]).hardware.banks;
        let lanes_per_spine: u32 = banks
            .iter()
            .map(|installed| installed.cage_count() * installed.bank.lanes)
            .sum();

        leaves_per_plane <= lanes_per_spine && !may_need_core(self.catalog, self.design, fabric.id)
    }

    /// Whether any host of a fabric has no GPUs.
    fn has_hosts_without_gpus(&self, fabric: &Fabric) -> bool {
        self.design
            .bundles_on(fabric.id)
            .filter(|bundle| bundle.ports.is_some())
            .filter_map(|bundle| self.design.group(bundle.from))
            .any(|hosts| self.sized(hosts).hardware.model.gpus.is_none())
    }

    /// Adds a note on the first of a tier's groups, with a fix that removes them all.
    fn report_spare_tier(
        &mut self,
        fabric: &Fabric,
        groups: &[&Group],
        reason: &str,
        fix_label: &str,
    ) {
        let removals = groups.iter().map(|group| Edit::RemoveGroup(group.id));
        let fix = Fix::new(fix_label, Edit::Batch(removals.collect()));

        let message = format!("{}: {reason}.", fabric.name);
        let subject = FindingSubject::Group(groups[0].id);
        let finding = Finding::note(FindingCode::SpareTier, subject, message);
        self.findings.push(finding.with_fix(fix));
    }
}

/// Offers to fill half-empty leaves with more rails, or failing that to cable fewer uplinks.
fn spare_uplinks_fix(leaves: &Group, settings: &SwitchSettings, rail_count: u32) -> Fix {
    if rail_count > 1 && settings.rails_per_leaf == RailsPerLeaf::One {
        let packed =
            leaves.with_switch_settings(|settings| settings.rails_per_leaf = RailsPerLeaf::Packed);
        return Fix::new("Let rails share leaves", Edit::PutGroup(packed));
    }

    let trimmed =
        leaves.with_switch_settings(|settings| settings.uplink_fill = Some(UplinkFill::Needed));
    Fix::new("Cable only what is needed", Edit::PutGroup(trimmed))
}
