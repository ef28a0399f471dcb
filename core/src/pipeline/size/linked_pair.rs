//! Sizing a linked pair: two leaves with no spines, which reach each other over peer links.

use super::by_rack::is_sized_by_rack;
use super::fabric_sizing::{FabricSizing, explain_plane_total};
use super::free_ports::FreePorts;
use super::host_attachment::HostBundleAttachment;
use super::leaf_assignment::{HostGroup, LeafAssigner, LeafLayout};
use super::leaves::record_host_wirings;
use super::plan::{BundleWiring, PeerWiring, SwitchArrangement};
use super::single_homed::PairHoming;
use super::sizer::{FabricSizer, SwitchGroup};
use crate::base::explanation::Explanation;
use crate::base::text::format_count;
use crate::base::units::Gbps;
use crate::catalog::Role;
use crate::design::finding::{Finding, FindingCode, FindingSubject};
use crate::design::{Bundle, LEAVES_PER_PAIR, RailsPerLeaf};

impl FabricSizer<'_> {
    /// Puts a group's hosts on its two leaves, and chooses the peer links between them.
    ///
    /// The pinned links, or the fewest allowed, take their ports before the hosts. An automatic
    /// count then rises to what the hosts need, as far as their ports leave room.
    pub(super) fn size_linked_pair(
        &self,
        leaves: SwitchGroup,
        attachments: &[HostBundleAttachment],
        sizing: &mut FabricSizing,
    ) {
        let is_own_peer = |bundle: &Bundle| bundle.is_peer() && bundle.to == leaves.group.id;
        let Some(bundle_index) = self.design.bundles.iter().position(is_own_peer) else {
            return;
        };
        let bundle = &self.design.bundles[bundle_index];
        let least_wiring = self.least_peer_wiring(leaves.fabric, bundle, &mut sizing.findings);
        let host_ports = self.ports_beside_peer_links(leaves, least_wiring);

        let attachments_by_group = self.attachments_by_host_group(attachments);
        let mut host_groups = Vec::new();
        for group_attachments in &attachments_by_group {
            host_groups.push(self.host_group(group_attachments));
        }
        let assigner = self.pair_assigner(leaves, attachments, &host_ports, &host_groups);

        // Management leaves follow the racks for as long as those need exactly two.
        let mut explanation = self.start_explanation(leaves);
        let by_rack = self.layout_by_rack(
            leaves,
            &attachments_by_group,
            assigner,
            &host_groups,
            &mut explanation,
        );
        let mut shortage = by_rack.as_ref().and_then(leaf_shortage);
        let layout = by_rack
            .filter(|layout| layout.leaf_count == LEAVES_PER_PAIR)
            .unwrap_or_else(|| LeafLayout::new(assigner, host_groups, Some(LEAVES_PER_PAIR)));

        let leaves_by_group = &layout.assignments.leaves_by_host_group;
        for (group_attachments, leaf_by_link) in attachments_by_group.iter().zip(leaves_by_group) {
            record_host_wirings(group_attachments, leaf_by_link, sizing);
        }

        explain_pair(leaves, assigner, &mut explanation);
        if let Some(mut wiring) = least_wiring {
            if bundle.per_device.is_some() {
                explanation.push_step(format!("Peer links are pinned at *{}*", wiring.label()));
            } else {
                let homing = self.pair_homing(leaves, &attachments_by_group, &layout);
                let needed = needed_peer_links(leaves, wiring, &homing, &mut explanation);
                shortage = shortage.or(self.raise_peer_links(leaves, &layout, needed, &mut wiring));
            }
            let wiring = BundleWiring::Peers(wiring);
            sizing.wirings.push((bundle_index, wiring));
        }
        self.report_outgrown_pair(leaves, &layout, shortage, sizing);

        let arrangement = SwitchArrangement {
            rails: assigner.rails,
            rails_per_leaf: assigner.rails_per_leaf,
            homing: assigner.homing,
            sets: layout.set_count(),
            ..SwitchArrangement::default()
        };
        sizing.set_count(leaves, LEAVES_PER_PAIR, arrangement, explanation);
    }

    /// Returns the ports that each leaf has for hosts once some peer links have theirs.
    fn ports_beside_peer_links(&self, leaves: SwitchGroup, peers: Option<PeerWiring>) -> FreePorts {
        let mut ports = self.free_ports[leaves.index].clone();
        if let Some(peers) = peers {
            let bank = peers.modes.lower.bank;
            ports.reserve(bank, peers.cage_count(), peers.links_per_pair);
        }
        if let Some(pinned_ports) = leaves.settings.down_ports {
            ports.logical_ports = ports.logical_ports.min(pinned_ports);
        }
        ports
    }

    /// Returns the rules for filling a pair. Unless the leaves' settings say otherwise, each leaf
    /// takes half of the rails, and the ports of other roles go to both.
    fn pair_assigner<'p>(
        &self,
        leaves: SwitchGroup,
        attachments: &[HostBundleAttachment],
        host_ports: &'p FreePorts,
        host_groups: &[HostGroup],
    ) -> LeafAssigner<'p> {
        let mut rails = 1;
        for link in host_groups.iter().flat_map(|hosts| &hosts.links) {
            rails = rails.max(link.rail.map_or(0, |position| position.rail) + 1);
        }

        // Several rails make a set of both leaves already. Without them, only homing does.
        let has_other_roles = attachments.iter().any(|attachment| {
            self.design.bundles[attachment.bundle_index].ports != Some(Role::Compute)
        });
        let is_dual_homed =
            rails == 1 && has_other_roles && !is_sized_by_rack(self.design, leaves.fabric);
        let default_homing = if is_dual_homed { 2 } else { 1 };
        let homing = leaves.settings.homing.unwrap_or(default_homing);

        let has_all_rails = homing > 1
            || matches!(leaves.settings.rails_per_leaf, RailsPerLeaf::Exactly(count) if count >= rails);
        let rails_per_leaf = if has_all_rails {
            rails
        } else {
            rails.div_ceil(LEAVES_PER_PAIR)
        };

        LeafAssigner {
            free_ports: host_ports,
            rails,
            rails_per_leaf,
            homing: homing.min(LEAVES_PER_PAIR),
            hosts_per_set: leaves.settings.hosts_per_leaf,
            rail_hosts_per_set: None,
        }
    }

    /// Raises the peer links towards the `needed` number. If the hosts leave too few ports, this
    /// returns the words that say so.
    fn raise_peer_links(
        &self,
        leaves: SwitchGroup,
        layout: &LeafLayout,
        needed: u32,
        wiring: &mut PeerWiring,
    ) -> Option<String> {
        let free_ports = &self.free_ports[leaves.index];
        let mut count = needed;
        for load in layout.assignments.sets.iter().flat_map(|set| &set.loads) {
            count = count.min(free_ports.max_links_beside(load, wiring.modes.lower));
        }
        wiring.links_per_pair = count;
        if count == needed {
            return None;
        }

        let target = leaves.target_oversubscription().exact();
        Some(format!(
            "a target of {target} needs {needed} peer links, but the hosts leave room for {count}"
        ))
    }

    /// Adds an error if hosts found no port, or else a warning if the pair falls short.
    ///
    /// The checks add the fix, which may have to size the fabric again.
    fn report_outgrown_pair(
        &self,
        leaves: SwitchGroup,
        layout: &LeafLayout,
        shortage: Option<String>,
        sizing: &mut FabricSizing,
    ) {
        let title = self.design.group_title(leaves.group.id);
        let code = FindingCode::PairOutgrown;
        let subject = FindingSubject::Group(leaves.group.id);

        let unassigned = layout.assignments.unassigned_links() * leaves.fabric.planes;
        if unassigned > 0 {
            let links = format_count(unassigned, "host link", "host links");
            let message = format!("{title} has outgrown one pair: there is no room for {links}.");
            sizing.has_unassigned_links = true;
            sizing.findings.push(Finding::error(code, subject, message));
        } else if let Some(shortage) = shortage {
            let message = format!("{title} has outgrown one pair: {shortage}.");
            let warning = Finding::warning(code, subject, message);
            sizing.findings.push(warning);
        }
    }
}

/// Returns the words that say so, if the racks need more leaves than a pair.
fn leaf_shortage(by_rack: &LeafLayout) -> Option<String> {
    let count = by_rack.leaf_count;
    (count > LEAVES_PER_PAIR).then(|| format!("the racks need {count} leaves"))
}

/// Explains the number of leaves, and how the rails divide between them.
fn explain_pair(leaves: SwitchGroup, assigner: LeafAssigner, explanation: &mut Explanation) {
    explanation.push_step("With no spines, peer links join one pair: *2* leaves".to_owned());
    explain_plane_total(LEAVES_PER_PAIR, leaves.fabric.planes, explanation);

    if assigner.rails_per_leaf < assigner.rails {
        explanation.push_step(format!(
            "{} rails ÷ 2 leaves put *{}* on a leaf",
            assigner.rails, assigner.rails_per_leaf
        ));
    }
}

/// Returns and explains the peer links that carry a leaf's single-homed hosts at the target ratio.
/// They fill whole cages, and are no fewer than those of `least`.
fn needed_peer_links(
    leaves: SwitchGroup,
    least: PeerWiring,
    homing: &PairHoming,
    explanation: &mut Explanation,
) -> u32 {
    let fuller_side = homing
        .single_homed_bandwidth(0)
        .max(homing.single_homed_bandwidth(1));
    let crossing = fuller_side.whole_gbps();
    let target = leaves.target_oversubscription();
    let mode = least.modes.lower.mode;
    let for_ratio = target.uplinks_for(crossing, mode.gbps);

    if crossing == Gbps(0) {
        explanation.push_step(
            "No host depends on one leaf, so traffic crosses only after a failure".to_owned(),
        );
    } else {
        explanation.push_step(format!(
            "{crossing} of a leaf's host links are single-homed. At {} they need *{for_ratio}* peer links of {}",
            target.exact(),
            mode.gbps.port_speed_label()
        ));
    }

    let needed = PeerWiring {
        links_per_pair: for_ratio
            .next_multiple_of(mode.links)
            .max(least.links_per_pair),
        ..least
    };
    if needed.links_per_pair > for_ratio {
        explanation.push_step(format!(
            "Whole cables, and at least two, make *{}* peer links",
            needed.label()
        ));
    }
    needed.links_per_pair
}
