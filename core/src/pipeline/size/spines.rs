//! Sizing the spines of a two-tier fabric, so that every leaf stripes its uplinks evenly over them.

use super::fabric_sizing::{FabricSizing, explain_plane_total};
use super::free_ports::FreePorts;
use super::plan::{SwitchArrangement, UplinkDistribution};
use super::sizer::{FabricSizer, SwitchGroup};
use super::top_tier::{TopTierCounts, min_upper_switches};
use super::uplink_demand::{
    UplinkDemand, busiest_upper_load, distribute_uplinks, map_switches, rounded_uplinks, single_pod,
};
use super::uplink_wiring::GrantedUplinks;
use crate::design::Tier;
use crate::design::finding::{Finding, FindingCode, FindingSubject};

impl FabricSizer<'_> {
    /// Sizes a spine group that has no tier above it.
    pub(super) fn size_spines(
        &self,
        spines: SwitchGroup,
        demands: &[UplinkDemand],
        sizing: &mut FabricSizing,
    ) {
        let free_ports = &self.free_ports[spines.index];
        let mut explanation = self.start_explanation(spines);
        let min_for_ports = min_upper_switches(demands, free_ports, Tier::Spine, &mut explanation);

        let choice = SpineChoice::new(spines, demands, free_ports, min_for_ports);
        let count = choice.counts.count;
        choice
            .counts
            .explain(spines.group.count, Tier::Spine, &mut explanation);
        explain_plane_total(count, spines.fabric.planes, &mut explanation);

        // Tell the caller if slower uplinks, or fewer hosts on a leaf, might do better.
        sizing.has_too_few_uplinks_for_spines |= choice.exceeds_leaf_uplinks;
        if choice.should_retry {
            sizing
                .retry_from_spine_count
                .get_or_insert(choice.counts.min_count);
        }
        if choice.is_excessive {
            sizing
                .spines_needed_if_excessive
                .get_or_insert(choice.counts.min_count);
        }

        let pods = single_pod(demands);

        // Spines that need a core get an error, so the uplinks are not trimmed to fit them.
        let uplinks = if choice.needs_third_tier {
            let finding = self.third_tier_finding(spines, demands, choice.reaches_every_leaf);
            sizing.findings.push(finding);
            sizing.undersized_groups.push(spines.group.id);
            map_switches(demands, |_, wanted| wanted)
        } else {
            distribute_uplinks(demands, &pods, count, free_ports)
        };

        let granted = GrantedUplinks {
            uplinks,
            pods,
            upper_switches_per_pod: count,
            distribution: UplinkDistribution::FullMesh,
        };
        self.record_uplinks(spines, demands, granted, sizing);
        sizing.set_count(spines, count, SwitchArrangement::default(), explanation);
    }

    /// Builds the error for leaves that two tiers cannot connect.
    fn third_tier_finding(
        &self,
        spines: SwitchGroup,
        demands: &[UplinkDemand],
        reaches_every_leaf: bool,
    ) -> Finding {
        let leaf_count = demands.iter().map(UplinkDemand::switch_count).sum();
        let leaves = Tier::Leaf.format_count(leaf_count);
        let model = &self.groups[spines.index].hardware.model.name;
        let cause = if reaches_every_leaf {
            format!(
                "the uplinks of {leaves} cannot be spread evenly over any number of {model} spines"
            )
        } else {
            format!("one {model} spine has too few ports to reach all {leaves}")
        };

        let message = format!(
            "{}: {cause}, so two tiers cannot join them.",
            spines.fabric.name
        );
        let subject = FindingSubject::Group(spines.group.id);
        Finding::error(FindingCode::NeedsThirdTier, subject, message)
    }
}

/// The number of spines for a set of leaves, and how well it serves them.
struct SpineChoice {
    counts: TopTierCounts,
    /// Whether one spine has a port for every leaf.
    reaches_every_leaf: bool,
    needs_third_tier: bool,
    /// Whether there are more spines than some leaf has uplink ports.
    exceeds_leaf_uplinks: bool,
    /// Whether leaves with fewer hosts might stripe evenly over a better count.
    should_retry: bool,
    /// Whether an awkward number of uplinks leaves the count far above what the ports need.
    is_excessive: bool,
}

impl SpineChoice {
    /// Chooses the count: the pinned one, or else the fewest that stripe evenly, or else the
    /// minimum.
    fn new(
        spines: SwitchGroup,
        demands: &[UplinkDemand],
        free_ports: &FreePorts,
        min_for_ports: u32,
    ) -> Self {
        // Every leaf needs a link to every spine, so the leaf with the fewest ports sets a maximum.
        let uplink_limits = demands.iter().map(|demand| demand.max_uplinks);
        let max_count = uplink_limits.filter(|&limit| limit > 0).min();
        let requested_count = spines
            .requested_minimum()
            .min(max_count.unwrap_or(u32::MAX));
        let min_count = min_for_ports.max(requested_count);

        let one_link_per_leaf = map_switches(demands, |_, _| 1);
        let reaches_every_leaf =
            free_ports.can_hold(&busiest_upper_load(demands, &one_link_per_leaf, 1));

        // An even striping matters more than the requested minimum.
        let mut even_count = None;
        if reaches_every_leaf && let Some(max_count) = max_count {
            even_count = find_even_count(demands, free_ports, min_count, max_count)
                .or_else(|| find_even_count(demands, free_ports, min_for_ports, max_count));
        }
        let automatic_count = match even_count {
            Some(even_count) => reduce_awkward_count(demands, free_ports, min_count, even_count),
            None => min_count,
        };
        let stated_count = spines.group.count.pinned().or(spines.chosen.spines_per_pod);
        let count = stated_count.unwrap_or(automatic_count);

        // Leaves that no count of spines can stripe evenly have outgrown two tiers too.
        let is_automatic = stated_count.is_none();
        let has_no_even_striping = is_automatic && max_count.is_some() && even_count.is_none();

        // A count is poor if it misses the minimum, or doubles it to suit unlike leaves.
        let is_good_count = even_count
            .is_some_and(|even| even >= min_count && (demands.len() == 1 || even < 2 * min_count));
        let has_counts_to_try = max_count.is_some_and(|max_count| min_count <= max_count);
        let is_excessive = count >= 2 * min_count || outnumbers_leaves(demands, min_count, count);

        Self {
            counts: TopTierCounts {
                min_for_ports,
                min_count,
                count,
            },
            reaches_every_leaf,
            needs_third_tier: !reaches_every_leaf || has_no_even_striping,
            exceeds_leaf_uplinks: max_count.is_some_and(|max_count| count > max_count),
            should_retry: is_automatic && reaches_every_leaf && !is_good_count && has_counts_to_try,
            is_excessive: is_automatic && is_excessive,
        }
    }
}

/// Returns `even_count`, or far fewer spines if a few more uplinks on each leaf allow that.
///
/// 27 uplinks divide over 9 or 27 spines and nothing between, whereas 28 divide over 14.
fn reduce_awkward_count(
    demands: &[UplinkDemand],
    free_ports: &FreePorts,
    min_count: u32,
    even_count: u32,
) -> u32 {
    let fewest = (min_count..even_count)
        .find(|&count| holds_even_uplinks(demands, free_ports, count, RoundingRule::Any));
    let Some(fewest) = fewest else {
        return even_count;
    };

    // Published designs accept a moderate rise to the next divisor, such as from 12 spines to 16.
    let is_over_two_thirds_more = even_count * 3 > fewest * 5;
    if is_over_two_thirds_more || outnumbers_leaves(demands, min_count, even_count) {
        fewest
    } else {
        even_count
    }
}

/// Returns whether there are more spines than leaves, although the minimum does not ask for that.
fn outnumbers_leaves(demands: &[UplinkDemand], min_count: u32, count: u32) -> bool {
    let leaf_count: u32 = demands.iter().map(UplinkDemand::switch_count).sum();
    count > leaf_count && min_count <= leaf_count
}

/// A rule for how far a leaf's uplinks may be rounded up to stripe evenly, strictest first.
#[derive(Clone, Copy)]
enum RoundingRule {
    /// A leaf that cannot meet its ratio exactly may take up to a third more uplinks.
    Slight,
    /// A leaf may take more uplinks, unless it is full and meets its ratio exactly.
    UnlessExact,
    /// Any leaf may take more uplinks.
    Any,
}

impl RoundingRule {
    /// Returns whether a leaf that wants `wanted` uplinks may be given `rounded` instead.
    fn allows(self, demand: &UplinkDemand, wanted: u32, rounded: u32) -> bool {
        if rounded <= wanted {
            return rounded == wanted;
        }

        match self {
            // A count that was itself rounded up to meet the ratio is not worth more spines.
            Self::Slight => {
                !demand.is_pinned && !demand.meets_ratio_exactly && rounded <= wanted + wanted / 3
            }
            // A full leaf's exact count is met by raising the number of spines instead.
            Self::UnlessExact => {
                let is_exact = demand.meets_ratio_exactly && wanted == demand.uplinks_when_full;
                !demand.is_pinned && !is_exact
            }
            Self::Any => true,
        }
    }
}

/// Returns the fewest spines in a range that stripe evenly, under the strictest rule that has any.
fn find_even_count(
    demands: &[UplinkDemand],
    free_ports: &FreePorts,
    min_count: u32,
    max_count: u32,
) -> Option<u32> {
    for rule in [
        RoundingRule::Slight,
        RoundingRule::UnlessExact,
        RoundingRule::Any,
    ] {
        // Doubling the spines to spare a few uplinks would be no bargain.
        let last_count = match rule {
            RoundingRule::Slight => max_count.min(2 * min_count - 1),
            RoundingRule::UnlessExact | RoundingRule::Any => max_count,
        };

        for spine_count in min_count..=last_count {
            if holds_even_uplinks(demands, free_ports, spine_count, rule) {
                return Some(spine_count);
            }
        }
    }
    None
}

/// Returns whether every leaf stripes evenly over some spines, and they have ports for the result.
fn holds_even_uplinks(
    demands: &[UplinkDemand],
    free_ports: &FreePorts,
    spine_count: u32,
    rule: RoundingRule,
) -> bool {
    let is_even = demands
        .iter()
        .all(|demand| stripes_evenly(demand, spine_count, rule));
    if !is_even {
        return false;
    }

    let uplinks = rounded_uplinks(demands, spine_count);
    free_ports.can_hold(&busiest_upper_load(demands, &uplinks, spine_count))
}

/// Returns whether every leaf of a demand can have equal links to each spine under a rule.
fn stripes_evenly(demand: &UplinkDemand, spine_count: u32, rule: RoundingRule) -> bool {
    demand.wanted_uplinks.iter().all(|&wanted| {
        let rounded = demand.round_to_spines(wanted, spine_count);
        rounded.is_multiple_of(spine_count) && rule.allows(demand, wanted, rounded)
    })
}
