//! Whether uplinks are spread evenly, and whether they meet their target.

use std::collections::BTreeMap;

use super::Checker;
use crate::document::{Edit, Fabric, Group, Tier};
use crate::finding::{Code, Finding, Fix, Subject};
use crate::measure::Direction;
use crate::size::{Wiring, size_automatically};
use crate::units::Gbps;
use crate::wire::device_name;

/// Leaves that are wired alike are compared once. This many kinds bound the work.
const MOST_KINDS: usize = 256;

/// A leaf's bandwidth to each spine of a group, in order of spine.
type Stripes = Vec<(u32, Gbps)>;

impl Checker<'_> {
    pub(super) fn striping(&mut self, fabric: &Fabric) {
        for (upper, settings) in self.design.switches(fabric.id) {
            let uneven = self.design.bundles.iter().enumerate().any(|(index, bundle)| {
                let Wiring::Uplinks(wiring) = &self.plan.wirings[index] else { return false };
                let unequal = match settings.tier {
                    Tier::Core => {
                        self.figures.bundles[index].per_pair.is_some_and(|(fewest, most)| fewest != most)
                    }
                    _ => wiring.uplinks.iter().any(|uplinks| !uplinks.is_multiple_of(wiring.uppers)),
                };
                bundle.to == upper.id && unequal
            });
            if uneven && !self.plan.outgrown.contains(&upper.id) {
                self.findings.push(self.uneven(fabric, upper, settings.tier));
            }
        }
    }

    fn uneven(&self, fabric: &Fabric, upper: &Group, tier: Tier) -> Finding {
        let opening =
            format!("{}: the uplinks cannot be spread evenly over the {}.", fabric.name, tier.nouns().1);
        let (subject, worst) =
            (Subject::Group(upper.id), self.worst_pair(upper).filter(|_| tier == Tier::Spine));
        let finding = match worst {
            Some((pair, Gbps(0), _)) => {
                Finding::error(Code::UnreachableHosts, subject, format!("{opening} {pair} share no spine."))
            }
            Some((pair, shared, own)) => {
                let message =
                    format!("{opening} The worst pair, {pair}, can exchange {shared} of their {own}.");
                Finding::warning(Code::UnevenUplinks, subject, message)
            }
            None => Finding::warning(Code::UnevenUplinks, subject, opening),
        };
        finding.with_fix(size_automatically(upper))
    }

    /// The two leaves of a pod with the least of their uplink bandwidth in common: their names, that
    /// bandwidth, and what the smaller has in all.
    fn worst_pair(&self, spines: &Group) -> Option<(String, Gbps, Gbps)> {
        let spines = self.index(spines);
        let mut stripes: BTreeMap<(u16, u32), BTreeMap<u32, Gbps>> = BTreeMap::new();
        for link in &self.usage.map.links {
            if usize::from(link.upper.group) == spines && self.usage.direction(link) == Direction::Uplink {
                *stripes
                    .entry((link.lower.group, link.lower.device))
                    .or_default()
                    .entry(link.upper.device)
                    .or_default() += link.speed;
            }
        }
        let sized = &self.plan.groups[spines];
        let per_pod = (sized.per_plane / sized.shape.pods.max(1)).max(1);
        let mut kinds: BTreeMap<Stripes, (u16, u32)> = BTreeMap::new();
        // Every plane and pod is wired by the same rule, so the first stands for all.
        for (leaf, own) in stripes.into_iter().filter(|(_, own)| own.keys().all(|spine| *spine < per_pod)) {
            if kinds.len() < MOST_KINDS {
                kinds.entry(own.into_iter().collect()).or_insert(leaf);
            }
        }
        let total = |stripes: &Stripes| stripes.iter().map(|(_, bandwidth)| *bandwidth).sum::<Gbps>();
        let common = |left: &Stripes, right: &Stripes| -> Gbps {
            let both = |&(spine, own): &(u32, Gbps)| {
                Some(own.min(right[right.binary_search_by_key(&spine, |entry| entry.0).ok()?].1))
            };
            left.iter().filter_map(both).sum()
        };
        let pairs = kinds.iter().flat_map(|left| {
            kinds.iter().filter(move |right| left.1 < right.1).map(move |right| (left, right))
        });
        let measured = pairs.map(|(left, right)| {
            (common(left.0, right.0), total(left.0).min(total(right.0)), *left.1, *right.1)
        });
        let (shared, own, left, right) = measured
            .min_by_key(|&(shared, own, left, right)| (shared.0 * 10_000 / own.0.max(1), left, right))?;
        let name =
            |(group, device): (u16, u32)| device_name(self.design, self.usage.map, group.into(), device);
        Some((format!("{} and {}", name(left), name(right)), shared, own))
    }

    pub(super) fn ratios(&mut self, fabric: &Fabric) {
        for (group, settings) in self.design.switches(fabric.id) {
            let target = fabric.target(settings);
            let uplink = self.design.uplink(group.id);
            // Links to an existing network are as many as the architect says, unless a target is set.
            let aims = uplink.is_some() || settings.ratio.is_some();
            let Some(actual) = self
                .entry(self.index(group))
                .2
                .oversubscription
                .filter(|ratio| aims && ratio.exceeds(target))
            else {
                continue;
            };
            let trimmed = |finding: &&Finding| {
                finding.code == Code::UplinksTrimmed
                    && uplink.is_some_and(|uplink| finding.subject == Subject::Group(uplink.to))
            };
            let cause = self.findings.iter().find(trimmed).map(|finding| finding.fix.clone());
            let unpinned =
                group.with_settings(|settings| (settings.uplinks, settings.down_ports) = (None, None));
            let fix = cause.flatten().or_else(|| {
                if unpinned != *group {
                    return Some(Fix::new("Unpin the ports", Edit::PutGroup(unpinned)));
                }
                let accepted = Edit::PutGroup(group.with_settings(|settings| settings.ratio = Some(actual)));
                actual.is_askable().then(|| Fix::new(format!("Accept {actual}"), accepted))
            });
            let message =
                format!("{} runs at {actual}, against a target of {target}.", self.design.title(group.id));
            self.findings
                .push(Finding::warning(Code::RatioMissed, Subject::Group(group.id), message).with_fix(fix));
        }
    }
}
