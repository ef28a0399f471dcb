//! Checks that each group of switches meets its target oversubscription.

use super::checker::DesignChecker;
use crate::base::units::Ratio;
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{Edit, Fabric, Group, is_valid_target_ratio};
use crate::pipeline::fixes::unpin_peer_links;

impl DesignChecker<'_> {
    /// Reports each group whose worst switch is more oversubscribed than its target.
    pub(super) fn check_oversubscription(&mut self, fabric: &Fabric) {
        for (group, settings) in self.design.switch_groups(fabric.id) {
            let Some(actual) = self.figures_of(group).oversubscription else {
                continue;
            };

            // The user decides how many links go to an existing network, so the fabric's target
            // does not apply to those. A target on the group itself always does.
            let has_target = self.design.uplink_bundle(group.id).is_some()
                || self.design.is_linked_pair(group.id)
                || settings.ratio.is_some();
            let target = fabric.target_oversubscription(settings);

            // An outgrown pair has a finding of its own, which gives the cause.
            if !has_target || !actual.exceeds(target) || self.plan.is_outgrown_pair(group.id) {
                continue;
            }

            let message = format!(
                "{} has an oversubscription of {}, against a target of {}.",
                self.design.group_title(group.id),
                actual.exact(),
                target.exact()
            );
            let subject = FindingSubject::Group(group.id);
            let finding = Finding::warning(FindingCode::RatioMissed, subject, message);
            let fix = self.missed_ratio_fix(group, actual);
            self.findings.push(finding.with_fix(fix));
        }
    }

    /// Removes the cause of a missed target if it can, and otherwise accepts the `actual` ratio.
    fn missed_ratio_fix(&self, group: &Group, actual: Ratio) -> Option<Fix> {
        if let Some(fix) = self.trimmed_uplinks_fix(group) {
            return Some(fix);
        }

        if self.design.is_linked_pair(group.id)
            && let Some(fix) = unpin_peer_links(self.design, group)
        {
            return Some(fix);
        }

        // If the tier above is not the cause, the group's own pinned ports may be.
        let unpinned = group.with_switch_settings(|settings| {
            settings.uplinks = None;
            settings.down_ports = None;
        });
        if unpinned != *group {
            return Some(Fix::new("Unpin the ports", Edit::PutGroup(unpinned)));
        }

        if !is_valid_target_ratio(actual) {
            return None;
        }
        let accepted = group.with_switch_settings(|settings| settings.ratio = Some(actual));
        Some(Fix::new(
            format!("Accept {}", actual.exact()),
            Edit::PutGroup(accepted),
        ))
    }

    /// Returns the fix that sizing offered if it cut a group's uplinks to fit the tier above.
    fn trimmed_uplinks_fix(&self, group: &Group) -> Option<Fix> {
        let uplinks = self.design.uplink_bundle(group.id)?;
        let tier_above = FindingSubject::Group(uplinks.to);

        let trimmed = self.findings.iter().find(|finding| {
            finding.code == FindingCode::UplinksTrimmed && finding.subject == tier_above
        })?;
        trimmed.fix.clone()
    }
}
