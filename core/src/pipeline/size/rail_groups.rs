//! Sizing the spines of a fabric in which each rail of a scalable unit has its own.
//!
//! A unit is a fixed number of leaf sets. The leaves that serve one rail of a unit are a *rail
//! group*, which is wired as a pod. Rails and units therefore meet only at the core.

use super::fabric_sizing::{FabricSizing, explain_plane_total};
use super::free_ports::FreePorts;
use super::leaf_assignment::HostGroup;
use super::pods::PodLayout;
use super::sizer::{FabricSizer, SwitchGroup};
use super::uplink_demand::{PerSwitchValues, Uplink, UplinkDemand};
use crate::base::explanation::Explanation;
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::design::finding::{Finding, FindingCode, FindingSubject};
use crate::design::{HostAttachment, RailGroups, Tier};

/// The division of one plane's leaves into units and rail groups.
#[derive(Default)]
struct LeafGrouping {
    /// The rail group of each leaf.
    group_by_leaf: PerSwitchValues,
    group_count: u32,
    unit_count: u32,
}

impl FabricSizer<'_> {
    /// Sizes the spines of a fabric with rail groups, and returns what they ask of a core, if any.
    pub(super) fn size_rail_groups(
        &self,
        spines: SwitchGroup,
        shape: RailGroups,
        demands: &[UplinkDemand],
        uplink: Option<Uplink>,
        sizing: &mut FabricSizing,
    ) -> Option<UplinkDemand> {
        let mut explanation = self.start_explanation(spines);
        let downlink_ports = match uplink {
            Some(uplink) => self.ports_for_leaves(spines, demands, uplink, &mut explanation),
            None => self.free_ports[spines.index].clone(),
        };

        let grouping = self.group_leaves(shape, demands, &mut explanation);
        if grouping.unit_count > 1 && uplink.is_none() {
            sizing.undersized_groups.push(spines.group.id);
            sizing
                .findings
                .push(missing_core_finding(spines, grouping.unit_count));
        }

        let layout = add_spines(spines, shape, demands, grouping, downlink_ports);
        explain_spine_count(spines, &layout, &mut explanation);

        // Slower uplinks are more numerous, so they may reach every spine where these do not.
        sizing.has_too_few_uplinks_for_spines |= demands
            .iter()
            .any(|demand| demand.max_uplinks < layout.spines_per_pod);

        let core_demand = uplink
            .map(|uplink| self.core_demand(spines, demands, uplink, &layout, &mut explanation));
        self.record_pods(spines, demands, layout, explanation, sizing);
        core_demand
    }

    /// Puts every leaf in a rail group, and explains how many groups that makes.
    ///
    /// Each leaf group of the design starts a unit of its own.
    fn group_leaves(
        &self,
        shape: RailGroups,
        demands: &[UplinkDemand],
        explanation: &mut Explanation,
    ) -> LeafGrouping {
        let mut grouping = LeafGrouping::default();

        for demand in demands {
            let groups_per_unit = self.groups_per_unit(demand);
            let leaves_per_unit = groups_per_unit * shape.leaves;
            let unit_count = demand.switch_count().div_ceil(leaves_per_unit);

            // Leaves are numbered set by set, so those of one rail are `groups_per_unit` apart.
            let mut groups = Vec::new();
            for leaf in 0..demand.switch_count() {
                let unit = leaf / leaves_per_unit;
                let rail = leaf % groups_per_unit;
                groups.push(grouping.group_count + unit * groups_per_unit + rail);
            }
            grouping.group_by_leaf.push(groups);
            grouping.group_count += unit_count * groups_per_unit;
            grouping.unit_count += unit_count;

            explanation.push_step(format!(
                "{} ÷ {leaves_per_unit} per scalable unit = *{}* of {}",
                Tier::Leaf.format_count(demand.switch_count()),
                format_count(unit_count, "unit", "units"),
                format_count(groups_per_unit, "rail group", "rail groups")
            ));
        }
        grouping
    }

    /// Returns the rail groups in a unit of some leaves. Leaves with no rails form a single group.
    fn groups_per_unit(&self, demand: &UplinkDemand) -> u32 {
        let leaves = self.design.bundles[demand.bundle_index].from;
        let settings = &self.design.groups[self.group_index(leaves)].switch;

        match settings {
            Some(settings) if settings.attach == HostAttachment::Rail => demand.switches_per_set,
            _ => 1,
        }
    }
}

/// Returns the hosts of a rack-scale system, if each such system is to have one leaf for each rail.
///
/// That is so with rail groups, unless the design states how many hosts a leaf takes.
pub(super) fn hosts_in_one_rack(leaves: SwitchGroup, host_groups: &[HostGroup]) -> Option<u32> {
    if leaves.fabric.rail_groups.is_none() || leaves.settings.hosts_per_leaf.is_some() {
        return None;
    }

    host_groups
        .iter()
        .filter(|hosts| hosts.attaches_by_rail() && hosts.hosts_per_enclosure > 1)
        .map(|hosts| hosts.hosts_per_enclosure)
        .max()
}

/// Gives every rail group its spines. A partly filled unit gets them all, so that it can fill.
fn add_spines(
    spines: SwitchGroup,
    shape: RailGroups,
    demands: &[UplinkDemand],
    grouping: LeafGrouping,
    downlink_ports: FreePorts,
) -> PodLayout {
    let group_count = grouping.group_count.max(1);
    let pinned_count = spines.group.count.pinned();

    // A minimum counts only as far as every leaf has an uplink for each spine.
    let uplink_limits = demands.iter().map(|demand| demand.max_uplinks);
    let min_spines = uplink_limits.fold(spines.requested_minimum(), u32::min);

    // A pinned count is for the whole plane, and the groups share it equally.
    let spines_per_group = match pinned_count {
        Some(count) => (count / group_count).max(1),
        None => shape.spines.max(min_spines),
    };

    PodLayout {
        pods: grouping.group_by_leaf,
        pod_count: group_count,
        spines_per_pod: spines_per_group,
        spine_count: pinned_count.unwrap_or(group_count * spines_per_group),
        downlink_ports,
        is_narrowed: false,
    }
}

/// Explains the number of spines, from the number of rail groups.
fn explain_spine_count(spines: SwitchGroup, layout: &PodLayout, explanation: &mut Explanation) {
    let total = format_thousands(layout.spine_count);
    let per_group = Tier::Spine.format_count(layout.spines_per_pod);

    let step = if spines.group.count.pinned().is_some() {
        format!("Pinned at *{total}*, which is {per_group} per rail group")
    } else {
        let groups = format_count(layout.pod_count, "rail group", "rail groups");
        format!("{groups} × {per_group} make *{total}*")
    };
    explanation.push_step(step);

    explain_plane_total(layout.spine_count, spines.fabric.planes, explanation);
}

/// Builds the error for several units that have no core to join them.
fn missing_core_finding(spines: SwitchGroup, unit_count: u32) -> Finding {
    let message = format!(
        "{}: each of its {} scalable units has its own spines, so only a core can join them.",
        spines.fabric.name,
        format_thousands(unit_count)
    );

    let subject = FindingSubject::Group(spines.group.id);
    Finding::error(FindingCode::NeedsThirdTier, subject, message)
}
