//! A layout that has been sized: what it costs, whether it is sound, and how it is described.

use super::prices::switch_price;
use crate::base::text::format_count;
use crate::base::units::Money;
use crate::design::Tier;
use crate::pipeline::size::fabric::PreparedFabric;
use crate::pipeline::size::fabric_sizing::FabricSizing;
use crate::pipeline::size::plan::{BundleWiring, UplinkDistribution, UplinkWiring};
use crate::pipeline::size::sizer::{FabricSizer, SwitchGroup};

/// One attempt at sizing a fabric, with what it is judged by.
pub(super) struct PricedLayout {
    pub sizing: FabricSizing,
    /// The indicative cost of the switches and media of every plane, planned ones included.
    pub cost: Money,
    /// Whether every link has a port, and every leaf has equal links to its spines.
    pub is_complete: bool,
    /// The counts in a few words: `2 leaves + 2 spines, 4 rails a leaf, 18 × 800G up`.
    pub summary: String,
}

impl FabricSizer<'_> {
    /// Prices and judges an attempt. `leaves` is the group whose layout is being chosen.
    pub(super) fn price_layout(
        &self,
        prepared: &PreparedFabric,
        leaves: SwitchGroup,
        sizing: FabricSizing,
    ) -> PricedLayout {
        let mut cost_per_plane = Money(0.0);
        for count in &sizing.counts {
            let model = &self.groups[count.group_index].hardware.model;
            cost_per_plane += switch_price(model) * count.per_plane;
        }

        let mut is_even = true;
        for (bundle_index, wiring) in &sizing.wirings {
            let price_of = |modes| self.bundle_link_price(leaves, *bundle_index, modes);
            match wiring {
                BundleWiring::Hosts(hosts) => {
                    cost_per_plane += price_of(hosts.modes) * hosts.leaf_by_link.len() as u32;
                }
                BundleWiring::Uplinks(uplinks) => {
                    let link_count: u32 = uplinks.uplinks_by_switch.iter().sum();
                    cost_per_plane += price_of(uplinks.modes) * link_count;
                    is_even &= has_equal_links_to_spines(uplinks);
                }
                _ => {}
            }
        }

        // Every attempt starts with the findings about bundles that cannot be connected.
        let has_no_new_finding = sizing.findings.len() == prepared.findings.len();
        PricedLayout {
            cost: cost_per_plane * leaves.fabric.planes,
            is_complete: has_no_new_finding && is_even,
            summary: self.summarise(leaves, &sizing),
            sizing,
        }
    }

    /// Returns how many switches of a tier an attempt has in one plane.
    pub(super) fn count_in_tier(&self, sizing: &FabricSizing, tier: Tier) -> u32 {
        sizing
            .counts
            .iter()
            .filter(|count| self.design.groups[count.group_index].tier() == Some(tier))
            .map(|count| count.per_plane)
            .sum()
    }

    /// Describes an attempt by its switches in all planes, and by the rails and uplinks of a leaf.
    fn summarise(&self, leaves: SwitchGroup, sizing: &FabricSizing) -> String {
        let mut counts = Vec::new();
        for tier in [Tier::Leaf, Tier::Spine, Tier::Core] {
            let count = self.count_in_tier(sizing, tier) * leaves.fabric.planes;
            if count > 0 {
                counts.push(tier.format_count(count));
            }
        }
        let mut summary = counts.join(" + ");

        for count in &sizing.counts {
            if count.group_index == leaves.index && count.arrangement.rails > 1 {
                let rails = format_count(count.arrangement.rails_per_leaf, "rail", "rails");
                summary += &format!(", {rails} per leaf");
            }
        }

        for (bundle_index, wiring) in &sizing.wirings {
            if self.design.bundles[*bundle_index].from == leaves.group.id
                && let BundleWiring::Uplinks(uplinks) = wiring
                && let Some(count) = uplinks.uplinks_by_switch.iter().max()
            {
                let speed = uplinks.modes.speed().port_speed_label();
                summary += &format!(", {count} × {speed} up");
            }
        }
        summary
    }
}

/// Whether each leaf has as many links to one of its spines as to another. Links to a core pass.
fn has_equal_links_to_spines(uplinks: &UplinkWiring) -> bool {
    let mut counts = uplinks.uplinks_by_switch.iter();
    uplinks.distribution != UplinkDistribution::FullMesh
        || counts.all(|count| count.is_multiple_of(uplinks.upper_switches_per_pod))
}
