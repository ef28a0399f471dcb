//! Sizing leaves: how many the hosts need, and how many uplinks each leaf wants.

use std::cmp::Reverse;

use super::count_fix::automatic_count_fix;
use super::fabric_sizing::{FabricSizing, explain_plane_total};
use super::free_ports::FreePorts;
use super::host_attachment::HostBundleAttachment;
use super::leaf_assignment::{HostGroup, LeafAssigner, LeafLayout};
use super::leaf_explanation::explain_leaf_count;
use super::link_modes::PortMode;
use super::plan::{BundleWiring, HostWiring, SwitchArrangement};
use super::rail_groups::hosts_in_one_rack;
use super::sizer::{FabricSizer, SwitchGroup};
use super::uplink_demand::{Uplink, UplinkDemand};
use crate::base::explanation::Explanation;
use crate::base::sort;
use crate::base::text::format_count;
use crate::catalog::Role;
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{DeviceCount, Edit, Group, RailsPerLeaf, Tier, UplinkFill};

impl FabricSizer<'_> {
    /// Sizes a leaf group, and returns what it asks of the spines.
    ///
    /// With a `spine_count`, a leaf takes only the hosts that an even striping over it can carry.
    pub(super) fn size_leaves(
        &self,
        leaves: SwitchGroup,
        attachments: &[HostBundleAttachment],
        uplink: Option<Uplink>,
        spine_count: Option<u32>,
        sizing: &mut FabricSizing,
    ) -> Option<UplinkDemand> {
        let mut explanation = self.start_explanation(leaves);
        let host_ports =
            self.host_ports(leaves, attachments, uplink, spine_count, &mut explanation);

        // Assign every host link to a leaf, which gives the number of leaves.
        let attachments_by_group = self.attachments_by_host_group(attachments);
        let host_groups: Vec<HostGroup> = attachments_by_group
            .iter()
            .map(|group_attachments| self.host_group(group_attachments))
            .collect();
        let homing = self.choose_homing(leaves, attachments, &host_groups);
        let assigner = choose_assigner(leaves, &host_ports, &host_groups, homing);
        let by_rack = self.layout_by_rack(
            leaves,
            &attachments_by_group,
            assigner,
            &host_groups,
            &mut explanation,
        );
        let layout = by_rack.unwrap_or_else(|| {
            let layout = LeafLayout::new(assigner, host_groups, leaves.group.count.pinned());
            explain_leaf_count(leaves.group.count, &layout, &mut explanation);
            layout
        });
        explain_plane_total(layout.leaf_count, leaves.fabric.planes, &mut explanation);

        sizing.splits_racks |= layout.splits_racks();
        self.report_port_shortage(leaves, attachments, &layout, sizing);
        let leaves_by_group = &layout.assignments.leaves_by_host_group;
        for (group_attachments, leaf_by_link) in attachments_by_group.iter().zip(leaves_by_group) {
            record_host_wirings(group_attachments, leaf_by_link, sizing);
        }

        // Leaves that serve nothing ask nothing of the spines.
        let has_downlinks = self
            .design
            .bundles
            .iter()
            .any(|bundle| bundle.to == leaves.group.id && !bundle.is_peer());
        let mut demand = None;
        if has_downlinks && let Some(uplink) = uplink {
            demand = Some(self.leaf_uplink_demand(leaves, uplink, &layout, &mut explanation));
        }

        let arrangement = SwitchArrangement {
            rails: assigner.rails,
            rails_per_leaf: assigner.rails_per_leaf,
            homing: assigner.homing,
            sets: layout.set_count(),
            pods: 0,
        };
        sizing.set_count(leaves, layout.leaf_count, arrangement, explanation);
        demand
    }

    /// Returns the ports that each leaf has for hosts, and explains them.
    pub(super) fn host_ports(
        &self,
        leaves: SwitchGroup,
        attachments: &[HostBundleAttachment],
        uplink: Option<Uplink>,
        spine_count: Option<u32>,
        explanation: &mut Explanation,
    ) -> FreePorts {
        let free_ports = &self.free_ports[leaves.index];
        let settings = leaves.settings;
        let target = leaves.target_oversubscription();
        let uplink_mode = uplink.map(|uplink| uplink.modes.lower);
        let downlink_modes: Vec<PortMode> = attachments
            .iter()
            .map(|attachment| attachment.modes.upper)
            .collect();

        let mut host_ports =
            free_ports.downlink_share(&downlink_modes, uplink_mode, settings, target, explanation);
        leaves.chosen.limit_down_ports(&mut host_ports, explanation);

        // Ports that the design pins are never given up for an even striping.
        let is_pinned = settings.down_ports.is_some() || settings.uplinks.is_some();
        if !is_pinned
            && let Some(uplink_mode) = uplink_mode
            && let Some(spine_count) = spine_count
        {
            host_ports.shrink_for_even_uplinks(
                free_ports,
                &downlink_modes,
                uplink_mode,
                spine_count,
                target,
                explanation,
            );
        }
        host_ports
    }

    /// Groups attachments by their host group, in the order in which the groups fill the leaves.
    pub(super) fn attachments_by_host_group<'a>(
        &self,
        attachments: &'a [HostBundleAttachment],
    ) -> Vec<Vec<&'a HostBundleAttachment>> {
        // GPU servers come last, because they grow most, and growth at the end moves no cable.
        let mut sorted: Vec<&HostBundleAttachment> = attachments.iter().collect();
        sort::by_key(&mut sorted, |attachment| {
            let kind = self.groups[attachment.host_group_index].hardware.model.kind;
            (Reverse(kind), attachment.host_group_index)
        });

        sorted
            .chunk_by(|left, right| left.host_group_index == right.host_group_index)
            .map(|group_attachments| group_attachments.to_vec())
            .collect()
    }

    /// Describes a host group as the leaves see it, with the links of all its attachments in turn.
    pub(super) fn host_group(&self, attachments: &[&HostBundleAttachment]) -> HostGroup {
        let hosts = &self.groups[attachments[0].host_group_index];
        let enclosure = hosts.hardware.model.enclosure.as_ref();
        let links = attachments
            .iter()
            .flat_map(|attachment| attachment.leaf_links.iter().copied())
            .collect();

        HostGroup {
            host_count: hosts.device_count(),
            hosts_per_enclosure: enclosure.map_or(1, |enclosure| enclosure.devices),
            links,
        }
    }

    /// Returns the number of leaves over which a host spreads the links of one rail.
    pub(super) fn choose_homing(
        &self,
        leaves: SwitchGroup,
        attachments: &[HostBundleAttachment],
        host_groups: &[HostGroup],
    ) -> u32 {
        // Hosts with several links are dual-homed by default, except for compute and management.
        let has_single_homed_role = attachments.iter().any(|attachment| {
            let role = self.design.bundles[attachment.bundle_index].ports;
            matches!(role, Some(Role::Compute | Role::Management))
        });
        let has_several_links = host_groups.iter().any(|hosts| hosts.links.len() > 1);
        let default_homing = if has_several_links && !has_single_homed_role {
            2
        } else {
            1
        };

        // A host cannot spread its links over more leaves than are pinned.
        let max_leaves = leaves.group.count.pinned().unwrap_or(u32::MAX);
        leaves
            .settings
            .homing
            .unwrap_or(default_homing)
            .min(max_leaves)
    }

    /// Returns the uplinks that each leaf wants, and explains them.
    fn leaf_uplink_demand(
        &self,
        leaves: SwitchGroup,
        uplink: Uplink,
        layout: &LeafLayout,
        explanation: &mut Explanation,
    ) -> UplinkDemand {
        let target = leaves.target_oversubscription();
        let leaf_loads = layout.assignments.sets.iter().flat_map(|set| &set.loads);

        // The fullest leaf is either filled with one kind of host, or has one of the present mixes.
        let full_sets: Vec<_> = layout
            .host_groups
            .iter()
            .map(|hosts| layout.assigner.full_set(hosts))
            .collect();
        let full_loads = full_sets.iter().flat_map(|set| &set.loads);
        let mut demand = UplinkDemand::new(
            leaves,
            uplink,
            &self.free_ports[leaves.index],
            full_loads.chain(leaf_loads.clone()),
            layout.assigner.leaves_per_set(),
        );

        // A partly filled leaf either takes only the uplinks that it needs, or keeps them all.
        demand.grows_with_hosts =
            leaves.fabric.uplink_fill(leaves.settings) == UplinkFill::Needed && !demand.is_pinned;
        if demand.grows_with_hosts {
            let bandwidths = leaf_loads.map(|load| load.bandwidth());
            for bandwidth in bandwidths.clone() {
                // Even a leaf with no hosts keeps one uplink.
                let needed = target.uplinks_for(bandwidth, uplink.modes.speed()).max(1);
                demand
                    .wanted_uplinks
                    .push(needed.min(demand.uplinks_when_full));
            }
            demand.explain(bandwidths.max(), target, explanation);
        } else {
            demand.wanted_uplinks = vec![demand.uplinks_when_full; leaf_loads.count()];
            demand.explain(None, target, explanation);
        }
        demand
    }

    /// Adds an error if some host links found no leaf, or if more host ports are pinned than fit.
    fn report_port_shortage(
        &self,
        leaves: SwitchGroup,
        attachments: &[HostBundleAttachment],
        layout: &LeafLayout,
        sizing: &mut FabricSizing,
    ) {
        let unassigned_per_plane = layout.assignments.unassigned_links();
        if unassigned_per_plane > 0 {
            let link_count = unassigned_per_plane * leaves.fabric.planes;
            sizing.has_unassigned_links = true;
            sizing
                .findings
                .push(self.unassigned_links_finding(leaves.group, link_count));
            return;
        }

        let host_ports = layout.assigner.free_ports;
        let port_counts = attachments
            .iter()
            .map(|attachment| host_ports.max_links(attachment.modes.upper));
        if let Some(available) = port_counts.max()
            && let Some(pinned) = leaves.settings.down_ports
            && pinned > available
        {
            sizing
                .findings
                .push(self.overpinned_finding(leaves.group, pinned, available));
        }
    }

    /// Builds the error for more pinned host ports than are available beside the uplinks.
    fn overpinned_finding(&self, group: &Group, pinned: u32, available: u32) -> Finding {
        let title = self.design.group_title(group.id);
        let message =
            format!("{title} is pinned at {pinned} host ports, and only {available} fit.");

        let unpinned = group.with_switch_settings(|settings| settings.down_ports = None);
        let fix = Fix::new("Unpin the host ports", Edit::PutGroup(unpinned));

        let subject = FindingSubject::Group(group.id);
        Finding::error(FindingCode::PortsExhausted, subject, message).with_fix(fix)
    }

    /// Builds the error for host links that no leaf has room for.
    fn unassigned_links_finding(&self, group: &Group, link_count: u32) -> Finding {
        let title = self.design.group_title(group.id);
        let links = format_count(link_count, "host link", "host links");
        let cause = match group.count {
            DeviceCount::Pinned(count) => format!("pinned at {}", Tier::Leaf.format_count(count)),
            DeviceCount::Auto => "with so few ports for hosts".to_owned(),
        };
        let message = format!("{title}, {cause}, has no room for {links}.");

        // An automatic count adds leaves as needed, so there it is the ports that fall short.
        let fix = match group.count {
            DeviceCount::Pinned(_) => automatic_count_fix(group),
            DeviceCount::Auto => unpin_ports_fix(group),
        };

        let subject = FindingSubject::Group(group.id);
        Finding::error(FindingCode::PortsExhausted, subject, message).with_fix(fix)
    }
}

/// Offers to clear the settings that limit a leaf's ports for hosts, if any is set.
fn unpin_ports_fix(group: &Group) -> Option<Fix> {
    let unpinned = group.with_switch_settings(|settings| {
        settings.down_ports = None;
        settings.uplinks = None;
        settings.rails_per_leaf = RailsPerLeaf::One;
    });
    if unpinned == *group {
        return None;
    }

    Some(Fix::new("Unpin the ports", Edit::PutGroup(unpinned)))
}

/// Chooses how many rails share a leaf, and returns the resulting rules for filling leaves.
pub(super) fn choose_assigner<'a>(
    leaves: SwitchGroup,
    host_ports: &'a FreePorts,
    host_groups: &[HostGroup],
    homing: u32,
) -> LeafAssigner<'a> {
    let links = host_groups.iter().flat_map(|hosts| &hosts.links);
    let last_rail = links
        .filter_map(|link| link.rail)
        .map(|position| position.rail)
        .max();
    let rails = last_rail.map_or(1, |rail| rail + 1);

    // Every leaf of a stripe takes as many rails, so the choices are the divisors.
    let divisors = (1..=rails).filter(|&divisor| rails.is_multiple_of(divisor));
    let assigner_with = |rails_per_leaf| LeafAssigner {
        free_ports: host_ports,
        rails,
        rails_per_leaf,
        homing,
        hosts_per_set: leaves.settings.hosts_per_leaf,
        rail_hosts_per_set: hosts_in_one_rack(leaves, host_groups),
    };

    let preferred = match leaves.settings.rails_per_leaf {
        RailsPerLeaf::One => 1,
        RailsPerLeaf::Exactly(count) => count.min(rails),
        // Rails are packed as tightly as still lets all hosts fit in one stripe.
        RailsPerLeaf::Packed => {
            let tightest = divisors.clone().rfind(|&rails_per_leaf| {
                let assignments = assigner_with(rails_per_leaf).assign(host_groups, Some(1));
                assignments.unassigned_links() == 0
            });
            tightest.unwrap_or(1)
        }
    };

    // A pinned count of fewer leaves than rails can only mean that rails share them.
    let max_leaves = leaves.group.count.pinned().unwrap_or(u32::MAX);
    let tighter_choices = divisors.filter(|&divisor| divisor > preferred);
    for rails_per_leaf in std::iter::once(preferred).chain(tighter_choices) {
        let assigner = assigner_with(rails_per_leaf);
        if assigner.leaves_per_set() <= max_leaves {
            return assigner;
        }
    }
    assigner_with(rails)
}

/// Splits the leaves that one host group's links were assigned into a wiring for each bundle.
pub(super) fn record_host_wirings(
    attachments: &[&HostBundleAttachment],
    leaf_by_link: &[Option<u32>],
    sizing: &mut FabricSizing,
) {
    let links_per_host: usize = attachments
        .iter()
        .map(|attachment| attachment.leaf_links.len())
        .sum();

    // Each bundle has the same run of positions among every host's links.
    let mut start = 0;
    for attachment in attachments {
        let end = start + attachment.leaf_links.len();
        let mut bundle_leaves = Vec::new();
        for host_leaves in leaf_by_link.chunks(links_per_host) {
            bundle_leaves.extend_from_slice(&host_leaves[start..end]);
        }
        start = end;

        let wiring = HostWiring {
            modes: attachment.modes,
            cages: attachment.cages.clone(),
            links_by_plane: attachment.links_by_plane.clone(),
            leaf_by_link: bundle_leaves,
        };
        sizing
            .wirings
            .push((attachment.bundle_index, BundleWiring::Hosts(wiring)));
    }
}
