//! Sizing one fabric, tier by tier, at the uplink speeds that need the fewest tiers.

use super::fabric_sizing::FabricSizing;
use super::host_attachment::HostBundleAttachment;
use super::link_modes::LinkModes;
use super::mismatch::mismatch_finding;
use super::sizer::{ChosenCounts, FabricSizer, SwitchGroup};
use super::uplink_demand::{Uplink, UplinkDemand};
use crate::base::sort;
use crate::base::units::Gbps;
use crate::design::finding::{Finding, FindingCode, FindingSubject};
use crate::design::{Fabric, Ownership, Tier};

/// The most spine counts that are tried in search of an even striping.
const MAX_RETRIES: usize = 32;

/// A fabric with more switch cages than this is not wired.
const MAX_CAGES_IN_A_FABRIC: u64 = 4_000_000;

/// The facts about a fabric that every attempt at sizing it starts from.
#[derive(Clone)]
pub(super) struct PreparedFabric<'a> {
    pub fabric: &'a Fabric,
    /// The switch groups to size, lowest tier first.
    pub groups: Vec<PreparedGroup<'a>>,
    /// The findings for bundles that cannot be connected.
    pub findings: Vec<Finding>,
}

/// A switch group, with what is known about it before any count is.
#[derive(Clone)]
pub(super) struct PreparedGroup<'a> {
    pub switches: SwitchGroup<'a>,
    pub attachments: Vec<HostBundleAttachment>,
    /// The ways in which its uplink bundle can run, fastest first. It is empty with no uplinks.
    pub uplink_choices: Vec<Uplink>,
}

/// The choices under which one attempt at a fabric is made.
#[derive(Clone, Copy)]
struct SizingAttempt {
    /// How many speeds below the fastest the uplinks run.
    speed_step: usize,
    /// If set, leaves take only as many hosts as an even striping over this many spines can carry.
    spine_count: Option<u32>,
}

impl FabricSizer<'_> {
    /// Moves the counts and explanations of a fabric's sizing into the sizer's groups.
    pub(super) fn apply_sizing(
        &mut self,
        fabric: &Fabric,
        mut sizing: FabricSizing,
    ) -> FabricSizing {
        if self.is_too_large(fabric, &sizing) {
            return FabricSizing {
                findings: vec![too_large_finding(fabric)],
                ..FabricSizing::default()
            };
        }

        for count in sizing.counts.drain(..) {
            let group = &mut self.groups[count.group_index];
            group.devices_per_plane = count.per_plane;
            group.arrangement = count.arrangement;
            group.explanation = count.explanation;
            if let Some(layout) = &sizing.layout {
                group.layouts = layout.working.clone();
            }
        }
        for step in sizing.extra_steps.drain(..) {
            let group = &mut self.groups[step.group_index];
            group.explanation.push_step(step.text);
        }
        sizing
    }

    /// Sizes a fabric with its fastest uplinks, or with slower ones if those reach more switches.
    pub(super) fn size_fabric(&self, prepared: &PreparedFabric) -> FabricSizing {
        let mut best = self.size_at_speed(prepared, 0);

        // Slower uplinks split each cage further, so a switch reaches more of the tier below.
        for speed_step in 1..prepared.speed_count() {
            let best_is_undersized = !best.undersized_groups.is_empty();
            if !best_is_undersized && !best.has_too_few_uplinks_for_spines {
                break;
            }

            let slower = self.size_at_speed(prepared, speed_step);

            // A slower speed is taken only if it cures the worse of the two shortages.
            let is_better = slower.undersized_groups.is_empty()
                && (best_is_undersized || !slower.has_too_few_uplinks_for_spines);
            if is_better {
                best = slower;
                explain_slower_uplinks(prepared, &mut best);
            }
        }
        best
    }

    /// Sizes a fabric at one uplink speed, and retries if the leaves do not stripe evenly.
    fn size_at_speed(&self, prepared: &PreparedFabric, speed_step: usize) -> FabricSizing {
        let mut attempt = SizingAttempt {
            speed_step,
            spine_count: None,
        };
        let first_sizing = self.size_tiers(prepared, attempt);

        // Unlike leaves may have no even striping in common until some of them take fewer hosts.
        if let Some(min_spines) = first_sizing.retry_from_spine_count {
            // The search ends at twice the spines, where an even striping is no longer a bargain.
            for spine_count in (min_spines..=2 * min_spines).take(MAX_RETRIES) {
                attempt.spine_count = Some(spine_count);
                let sizing = self.size_tiers(prepared, attempt);
                if sizing.is_sound() {
                    return self.avoid_excess_spines(prepared, attempt, sizing);
                }
            }
        }
        self.avoid_excess_spines(prepared, attempt, first_sizing)
    }

    /// Replaces a sizing that has far too many spines, if fewer hosts on a leaf save switches.
    ///
    /// A full leaf with 13 uplinks needs 13 spines. With a host less it has room for 14, which
    /// divide over 2 or 7.
    fn avoid_excess_spines(
        &self,
        prepared: &PreparedFabric,
        mut attempt: SizingAttempt,
        sizing: FabricSizing,
    ) -> FabricSizing {
        let Some(min_spines) = sizing.spines_needed_if_excessive else {
            return sizing;
        };

        for spine_count in (min_spines..=2 * min_spines).take(MAX_RETRIES) {
            attempt.spine_count = Some(spine_count);
            let retried = self.size_tiers(prepared, attempt);
            if retried.is_sound()
                && retried.spines_needed_if_excessive.is_none()
                && retried.switches_per_plane() < sizing.switches_per_plane()
            {
                return retried;
            }
        }
        sizing
    }

    /// Sizes a fabric at one uplink speed with no retries, for counts that have been chosen.
    pub(super) fn size_once(&self, prepared: &PreparedFabric, speed_step: usize) -> FabricSizing {
        let attempt = SizingAttempt {
            speed_step,
            spine_count: None,
        };
        self.size_tiers(prepared, attempt)
    }

    /// Makes one attempt, in which each tier is sized for the uplinks of the tier below.
    fn size_tiers(&self, prepared: &PreparedFabric, attempt: SizingAttempt) -> FabricSizing {
        let mut sizing = FabricSizing {
            findings: prepared.findings.clone(),
            ..FabricSizing::default()
        };

        let mut pending_demands: Vec<UplinkDemand> = Vec::new();
        for group in &prepared.groups {
            // Stopping here also keeps the sums of the next tier from overflowing.
            if self.is_too_large(prepared.fabric, &sizing) {
                break;
            }

            let switches = group.switches;
            if self.design.is_linked_pair(switches.group.id) {
                self.size_linked_pair(switches, &group.attachments, &mut sizing);
                continue;
            }

            let demands: Vec<UplinkDemand> = pending_demands
                .extract_if(.., |demand| {
                    self.design.bundles[demand.bundle_index].to == switches.group.id
                })
                .collect();

            let rail_groups = prepared.fabric.rail_groups;
            if switches.settings.tier == Tier::Spine
                && let Some(shape) = rail_groups
            {
                let uplink = group.uplink_at(attempt.speed_step);
                let demand = self.size_rail_groups(switches, shape, &demands, uplink, &mut sizing);
                pending_demands.extend(demand);
                continue;
            }

            match (switches.settings.tier, group.uplink_at(attempt.speed_step)) {
                (Tier::Leaf, uplink) => {
                    let demand = self.size_leaves(
                        switches,
                        &group.attachments,
                        uplink,
                        rail_groups
                            .map(|shape| shape.spines)
                            .or(attempt.spine_count),
                        &mut sizing,
                    );
                    pending_demands.extend(demand);
                }
                (Tier::Spine, Some(uplink)) => {
                    let demand = self.size_pods(switches, &demands, uplink, &mut sizing);
                    pending_demands.push(demand);
                }
                (Tier::Spine, None) => self.size_spines(switches, &demands, &mut sizing),
                (Tier::Core, _) => self.size_core(switches, &demands, &mut sizing),
            }
        }
        sizing
    }

    /// Finds a fabric's switch groups, their host bundles, and the speeds that their uplinks allow.
    pub(super) fn prepare<'a>(&'a self, fabric: &'a Fabric) -> PreparedFabric<'a> {
        let mut findings = Vec::new();
        let mut groups = Vec::new();
        for (group, settings) in self.design.switch_groups(fabric.id) {
            // The spines and cores of an existing network are not sized.
            if group.ownership == Ownership::External && settings.tier != Tier::Leaf {
                continue;
            }

            let switches = SwitchGroup {
                fabric,
                group,
                index: self.group_index(group.id),
                settings,
                chosen: ChosenCounts::default(),
            };
            groups.push(PreparedGroup {
                switches,
                attachments: self.host_attachments(switches, &mut findings),
                uplink_choices: Vec::new(),
            });
        }
        sort::by_key(&mut groups, |group| group.switches.settings.tier);

        // Uplinks may slow down as far as the group's hosts, or the fabric's if it has none.
        let host_speeds = groups.iter().filter_map(PreparedGroup::fastest_host_speed);
        let fabric_host_speed = host_speeds.max().unwrap_or_default();
        for group in &mut groups {
            let host_speed = group.fastest_host_speed().unwrap_or(fabric_host_speed);
            group.uplink_choices = self.uplink_choices(group.switches, host_speed, &mut findings);
        }

        PreparedFabric {
            fabric,
            groups,
            findings,
        }
    }

    /// Lists a group's uplinks at their highest speed, and at each lower one down to `host_speed`.
    fn uplink_choices(
        &self,
        switches: SwitchGroup,
        host_speed: Gbps,
        findings: &mut Vec<Finding>,
    ) -> Vec<Uplink> {
        let design = self.design;
        let Some(bundle_index) = design
            .bundles
            .iter()
            .position(|bundle| bundle.from == switches.group.id && design.is_uplink(bundle))
        else {
            return Vec::new();
        };

        let bundle = &design.bundles[bundle_index];
        let ends = self.bundle_ends(switches.fabric, bundle);
        let modes_by_speed: Vec<LinkModes> = match ends.switch_modes_by_speed(bundle.gbps) {
            Ok(modes_by_speed) => modes_by_speed,
            Err(cause) => {
                findings.push(mismatch_finding(
                    design,
                    switches.fabric,
                    bundle,
                    ends,
                    cause,
                ));
                return Vec::new();
            }
        };

        // The highest speed stays on the list even if the hosts are faster.
        let min_speed = host_speed.min(modes_by_speed[0].speed());
        modes_by_speed
            .into_iter()
            .filter(|modes| modes.speed() >= min_speed)
            .map(|modes| Uplink {
                bundle_index,
                modes,
            })
            .collect()
    }

    /// Returns whether the switches counted so far have more cages than a fabric may.
    fn is_too_large(&self, fabric: &Fabric, sizing: &FabricSizing) -> bool {
        let mut total_cages = 0;
        for count in &sizing.counts {
            let cages_per_switch = self.groups[count.group_index].hardware.cage_count;
            total_cages += u64::from(count.per_plane) * u64::from(fabric.planes * cages_per_switch);
        }
        total_cages > MAX_CAGES_IN_A_FABRIC
    }
}

impl PreparedFabric<'_> {
    /// Returns the most speeds that any group's uplinks can run at.
    pub fn speed_count(&self) -> usize {
        let counts = self.groups.iter().map(|group| group.uplink_choices.len());
        counts.max().unwrap_or(0)
    }
}

impl PreparedGroup<'_> {
    /// Returns the speed of the group's fastest host link, or `None` if no hosts attach to it.
    fn fastest_host_speed(&self) -> Option<Gbps> {
        self.attachments
            .iter()
            .map(|attachment| attachment.modes.speed())
            .max()
    }

    /// Returns the uplink at `speed_step` speeds below its fastest, or at its slowest.
    pub fn uplink_at(&self, speed_step: usize) -> Option<Uplink> {
        let choices = &self.uplink_choices;
        choices.get(speed_step).or(choices.last()).copied()
    }
}

/// Says why the uplinks are slower, for each group that had a choice of speeds.
fn explain_slower_uplinks(prepared: &PreparedFabric, sizing: &mut FabricSizing) {
    let reason = "Uplinks run below their highest speed, because at full speed the tier above has too few \
         ports";
    for group in &prepared.groups {
        if group.uplink_choices.len() > 1 {
            sizing.add_step(group.switches.index, reason.to_owned());
        }
    }
}

/// Builds the error for a fabric that exceeds `MAX_CAGES_IN_A_FABRIC`.
fn too_large_finding(fabric: &Fabric) -> Finding {
    let message = format!(
        "{} would need more than 4,000,000 switch ports, so it is not wired.",
        fabric.name
    );
    Finding::error(
        FindingCode::TooLarge,
        FindingSubject::Fabric(fabric.id),
        message,
    )
}
