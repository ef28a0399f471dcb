//! Checks that uplinks are spread evenly over the switches of the tier above.

use std::collections::BTreeMap;

use super::checker::DesignChecker;
use crate::base::units::Gbps;
use crate::design::finding::{Finding, FindingCode, FindingSubject};
use crate::design::{Fabric, Group, Tier};
use crate::pipeline::measure::LinkDirection;
use crate::pipeline::size::{BundleWiring, automatic_count_fix};
use crate::pipeline::wire::DeviceId;

/// The most uplink patterns that are compared pair by pair, which bounds the quadratic work.
const MAX_UPLINK_PATTERNS: usize = 256;

/// Shares are compared as whole basis points, so that ties are exact.
const BASIS_POINTS: u64 = 10_000;

/// A leaf's uplink bandwidth to each spine of a group, by the spine's ordinal.
type UplinkPattern = BTreeMap<u32, Gbps>;

/// Two leaves of one pod, and how much they can send each other through the spines.
struct LeafPair {
    first: DeviceId,
    second: DeviceId,
    /// The bandwidth that both leaves have to the same spines.
    shared_bandwidth: Gbps,
    /// The whole uplink bandwidth of the leaf that has less.
    uplink_bandwidth: Gbps,
}

impl DesignChecker<'_> {
    /// Reports each group of spines or core switches whose links from below are unevenly spread.
    pub(super) fn check_uplink_balance(&mut self, fabric: &Fabric) {
        for (upper, settings) in self.design.switch_groups(fabric.id) {
            // Sizing has already reported a group that is too small for the tier below.
            let is_undersized = self.plan.undersized_groups.contains(&upper.id);

            if self.has_uneven_links_from_below(upper, settings.tier) && !is_undersized {
                let finding = self.uneven_uplinks_finding(fabric, upper, settings.tier);
                let fix = automatic_count_fix(upper);
                self.findings.push(finding.with_fix(fix));
            }
        }
    }

    /// Whether some bundle of uplinks gives the switches of `upper` unequal numbers of links.
    fn has_uneven_links_from_below(&self, upper: &Group, tier: Tier) -> bool {
        for (index, bundle) in self.design.bundles.iter().enumerate() {
            let BundleWiring::Uplinks(wiring) = &self.plan.wirings[index] else {
                continue;
            };
            if bundle.to != upper.id {
                continue;
            }

            let is_uneven = if tier == Tier::Core {
                // A spine need not reach every core switch, so only joined pairs are compared.
                let links_per_pair = self.figures.bundles[index].per_pair;
                links_per_pair.is_some_and(|(min, max)| min != max)
            } else {
                let spine_count = wiring.upper_switches_per_pod;
                let mut uplink_counts = wiring.uplinks_by_switch.iter();
                uplink_counts.any(|count| !count.is_multiple_of(spine_count))
            };
            if is_uneven {
                return true;
            }
        }

        false
    }

    /// Describes uneven uplinks. They are an error if two leaves have no spine in common.
    fn uneven_uplinks_finding(&self, fabric: &Fabric, upper: &Group, tier: Tier) -> Finding {
        let subject = FindingSubject::Group(upper.id);
        let (_, plural) = tier.nouns();
        let opening = format!(
            "{}: the uplinks cannot be spread evenly over the {plural}.",
            fabric.name
        );

        let worst_pair = match tier {
            Tier::Spine => least_connected_pair(&self.leaves_by_uplink_pattern(upper)),
            Tier::Leaf | Tier::Core => None,
        };
        let Some(pair) = worst_pair else {
            return Finding::warning(FindingCode::UnevenUplinks, subject, opening);
        };

        let names = format!(
            "{} and {}",
            self.names.name(pair.first),
            self.names.name(pair.second)
        );
        if pair.shared_bandwidth == Gbps(0) {
            let message = format!("{opening} {names} share no spine.");
            return Finding::error(FindingCode::UnreachableHosts, subject, message);
        }

        let message = format!(
            "{opening} The worst pair, {names}, can exchange {} of their {}.",
            pair.shared_bandwidth, pair.uplink_bandwidth
        );
        Finding::warning(FindingCode::UnevenUplinks, subject, message)
    }

    /// Returns each distinct way that leaves are wired to `spines`, with the first leaf so wired.
    fn leaves_by_uplink_pattern(&self, spines: &Group) -> BTreeMap<UplinkPattern, DeviceId> {
        let spine_group = self.design.expect_group_index(spines.id);

        let mut pattern_by_leaf: BTreeMap<DeviceId, UplinkPattern> = BTreeMap::new();
        for link in &self.usage.map.links {
            if usize::from(link.upper.group) == spine_group
                && self.usage.direction(link) == LinkDirection::Uplink
            {
                let pattern = pattern_by_leaf.entry(link.lower.device_id()).or_default();
                *pattern.entry(link.upper.device).or_default() += link.speed;
            }
        }

        let sized = self.sized(spines);
        let spines_per_pod = (sized.devices_per_plane / sized.arrangement.pods.max(1)).max(1);

        // Every plane and pod is wired by the same rule, so the first pod stands for all.
        let mut leaf_by_pattern = BTreeMap::new();
        for (leaf, pattern) in pattern_by_leaf {
            let is_in_first_pod = pattern.keys().all(|spine| *spine < spines_per_pod);
            if is_in_first_pod && leaf_by_pattern.len() < MAX_UPLINK_PATTERNS {
                leaf_by_pattern.entry(pattern).or_insert(leaf);
            }
        }

        leaf_by_pattern
    }
}

/// Finds the two leaves that have the smallest share of their uplink bandwidth in common.
fn least_connected_pair(leaf_by_pattern: &BTreeMap<UplinkPattern, DeviceId>) -> Option<LeafPair> {
    let mut pairs = Vec::new();
    for (first_pattern, &first) in leaf_by_pattern {
        let first_total: Gbps = first_pattern.values().copied().sum();

        for (second_pattern, &second) in leaf_by_pattern {
            if first < second {
                let second_total: Gbps = second_pattern.values().copied().sum();
                pairs.push(LeafPair {
                    first,
                    second,
                    shared_bandwidth: shared_bandwidth(first_pattern, second_pattern),
                    uplink_bandwidth: first_total.min(second_total),
                });
            }
        }
    }

    pairs.into_iter().min_by_key(|pair| {
        let share = pair.shared_bandwidth.0 * BASIS_POINTS / pair.uplink_bandwidth.0.max(1);
        (share, pair.first, pair.second)
    })
}

/// Returns what two leaves can exchange: through each spine, the lesser of their bandwidths to it.
fn shared_bandwidth(first: &UplinkPattern, second: &UplinkPattern) -> Gbps {
    let mut shared = Gbps(0);
    for (spine, &first_bandwidth) in first {
        if let Some(&second_bandwidth) = second.get(spine) {
            shared += first_bandwidth.min(second_bandwidth);
        }
    }

    shared
}
