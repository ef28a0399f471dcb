//! Recording the uplinks that an upper tier grants, and reporting where they differ from the
//! demand.

use super::count_fix::automatic_count_fix;
use super::fabric_sizing::FabricSizing;
use super::plan::{BundleWiring, UplinkDistribution, UplinkWiring};
use super::sizer::{FabricSizer, SwitchGroup};
use super::uplink_demand::{PerSwitchValues, UplinkDemand};
use crate::design::Tier;
use crate::design::finding::{Finding, FindingCode, FindingSubject};

/// The uplinks that an upper switch group grants to the switches below it.
pub(super) struct GrantedUplinks {
    /// The number of uplinks of each lower switch.
    pub uplinks: PerSwitchValues,
    /// The pod of each lower switch.
    pub pods: PerSwitchValues,
    pub upper_switches_per_pod: u32,
    pub distribution: UplinkDistribution,
}

impl FabricSizer<'_> {
    /// Records the wiring of each demand, with a warning if it gets fewer uplinks than it wanted.
    pub(super) fn record_uplinks(
        &self,
        upper: SwitchGroup,
        demands: &[UplinkDemand],
        granted: GrantedUplinks,
        sizing: &mut FabricSizing,
    ) {
        let grants = granted.uplinks.into_iter().zip(granted.pods);
        for (demand, (uplinks_by_switch, pod_by_switch)) in demands.iter().zip(grants) {
            let wiring = UplinkWiring {
                modes: demand.modes,
                uplinks_by_switch,
                pod_by_switch,
                upper_switches_per_pod: granted.upper_switches_per_pod,
                switches_per_set: demand.switches_per_set,
                distribution: granted.distribution,
                grows_with_hosts: demand.grows_with_hosts,
            };

            let warning = self.trimmed_uplinks_finding(upper, demand, &wiring);
            sizing.findings.extend(warning);
            self.explain_changed_uplinks(upper, demand, &wiring, sizing);
            sizing
                .wirings
                .push((demand.bundle_index, BundleWiring::Uplinks(wiring)));
        }
    }

    /// Returns a warning about the first switch that has fewer uplinks than it wanted, if any has.
    fn trimmed_uplinks_finding(
        &self,
        upper: SwitchGroup,
        demand: &UplinkDemand,
        wiring: &UplinkWiring,
    ) -> Option<Finding> {
        let mut counts = demand.wanted_uplinks.iter().zip(&wiring.uplinks_by_switch);
        let (wanted, granted) = counts.find(|(wanted, granted)| granted < wanted)?;

        let lower_id = self.design.bundles[demand.bundle_index].from;
        let upper_tier = upper.group.tier().unwrap_or(Tier::Spine);

        // The message quotes a pinned count as the user typed it, and not as one pod has it.
        let upper_count = upper
            .group
            .count
            .pinned()
            .unwrap_or(wiring.upper_switches_per_pod);
        let message = format!(
            "{}: {} can take only {granted} of each switch's {wanted} uplinks evenly.",
            self.design.group_title(lower_id),
            upper_tier.format_count(upper_count)
        );

        let subject = FindingSubject::Group(upper.group.id);
        let finding = Finding::warning(FindingCode::UplinksTrimmed, subject, message);
        Some(finding.with_fix(automatic_count_fix(upper.group)))
    }

    /// Adds a step to the explanations of both tiers if any switch's uplinks were rounded or
    /// trimmed.
    fn explain_changed_uplinks(
        &self,
        upper: SwitchGroup,
        demand: &UplinkDemand,
        wiring: &UplinkWiring,
        sizing: &mut FabricSizing,
    ) {
        // Among the switches that changed, the one that wanted most serves as the example.
        let counts = demand.wanted_uplinks.iter().zip(&wiring.uplinks_by_switch);
        let changed_counts = counts.filter(|(wanted, granted)| granted != wanted);
        let Some((wanted, granted)) = changed_counts.max() else {
            return;
        };
        let verb = if granted > wanted {
            "rounded up"
        } else {
            "trimmed"
        };
        let change = format!("{verb} from {wanted} to *{granted}*");

        let lower_index = self.group_index(self.design.bundles[demand.bundle_index].from);
        let upper_count = wiring.upper_switches_per_pod;
        let speed = demand.modes.speed().port_speed_label();

        // The step before gives the busiest switch's uplinks, so any other must be introduced.
        let mut whose = " of a switch";
        if demand.wanted_uplinks.iter().any(|other| other > wanted) {
            let step = format!("A partly filled switch needs only *{wanted}* × {speed} of uplinks");
            sizing.add_step(lower_index, step);
            whose = " of a partly filled switch";
        }

        let lower_step =
            format!("Uplinks{whose} are {change}, to spread evenly over {upper_count} above");
        sizing.add_step(lower_index, lower_step);

        let upper_step = format!("For equal links, the {speed} uplinks{whose} are {change}");
        sizing.add_step(upper.index, upper_step);
    }
}
