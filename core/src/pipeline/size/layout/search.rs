//! Chooses a fabric's layout, by sizing the best few and the conventional one.

use super::priced_layout::PricedLayout;
use super::shortlist::{COST_TOLERANCE, LayoutPlan, MIN_SAVING_TO_SPLIT_RACKS, Shortlist};
use super::three_tiers::PodSearch;
use super::two_tiers::offer_spine_counts;
use crate::base::explanation::Explanation;
use crate::base::units::Money;
use crate::catalog::Role;
use crate::design::{
    Fabric, FabricLayout, OversubscriptionMethod, RailsPerLeaf, SwitchSettings, Tier,
};
use crate::pipeline::size::fabric::{PreparedFabric, PreparedGroup};
use crate::pipeline::size::fabric_sizing::FabricSizing;
use crate::pipeline::size::plan::LayoutChoice;
use crate::pipeline::size::sizer::{ChosenCounts, FabricSizer, SwitchGroup};

/// The fewest spines, or core switches, of which one can be lost.
const REDUNDANT_COUNT: u32 = 2;

impl FabricSizer<'_> {
    /// Sizes a fabric in the layout that it asks for, and applies the result to the sizer's groups.
    pub(in crate::pipeline::size) fn size_and_apply(&mut self, fabric: &Fabric) -> FabricSizing {
        let prepared = self.prepare(fabric);
        let sizing = match self.leaves_to_lay_out(&prepared) {
            Some(position) => self.size_cheapest(&prepared, position),
            None => self.size_fabric(&prepared),
        };
        self.apply_sizing(fabric, sizing)
    }

    /// Returns the position of the leaf group whose layout is to be chosen, which is the one with
    /// the most compute links. A fabric that states its own layout has none.
    fn leaves_to_lay_out(&self, prepared: &PreparedFabric) -> Option<usize> {
        let fabric = prepared.fabric;
        if fabric.layout != FabricLayout::Cheapest || self.design.states_layout(fabric) {
            return None;
        }

        let compute_links = |leaves: &PreparedGroup| -> usize {
            let attachments = leaves.attachments.iter();
            attachments
                .filter(|hosts| {
                    self.design.bundles[hosts.bundle_index].ports == Some(Role::Compute)
                })
                .map(|hosts| {
                    let host_count = self.groups[hosts.host_group_index].device_count();
                    host_count as usize * hosts.leaf_links.len()
                })
                .sum()
        };

        let groups = &prepared.groups;
        (0..groups.len())
            .filter(|&position| groups[position].switches.settings.tier == Tier::Leaf)
            .filter(|&position| compute_links(&groups[position]) > 0)
            .max_by_key(|&position| compute_links(&groups[position]))
    }

    /// Sizes a fabric in its cheapest sound layout, or by the conventions if it has none.
    fn size_cheapest(&self, stated: &PreparedFabric, position: usize) -> FabricSizing {
        let leaves = stated.groups[position].switches;
        let mut settings = self.redundant_settings(stated, leaves);

        let conventional_fabric = Fabric {
            layout: FabricLayout::Conventions,
            ..stated.fabric.clone()
        };
        let by_convention = with_settings(stated, &conventional_fabric, &settings);
        let conventional = self.price_layout(stated, leaves, self.size_fabric(&by_convention));

        // A leaf may face hosts with every port that its uplinks can spare.
        settings[position].oversubscribe = OversubscriptionMethod::MoreHosts;
        let prepared = with_settings(stated, stated.fabric, &settings);
        let mut layouts = Vec::new();
        for sizing in self.size_finalists(&prepared, position, &settings) {
            layouts.push(self.price_layout(stated, leaves, sizing));
        }
        layouts.retain(|layout| layout.is_complete);

        let winner = preferred_position(&layouts).filter(|&winner| {
            layouts[winner].cost < conventional.cost
                || !self.is_sound_convention(&prepared, position, &conventional)
        });
        let working = self.explain_layouts(stated, &layouts, winner, &conventional);

        let mut chosen = winner.map_or(conventional, |winner| layouts.swap_remove(winner));
        chosen.sizing.layout = Some(LayoutChoice {
            cost: chosen.cost,
            splits_racks: chosen.sizing.splits_racks,
            working,
        });
        chosen.sizing
    }

    /// Returns each group's settings, with at least two switches in each tier above the leaves, and
    /// as many spines as the leaves' vendor advises.
    fn redundant_settings(
        &self,
        prepared: &PreparedFabric,
        leaves: SwitchGroup,
    ) -> Vec<SwitchSettings> {
        let switching = self.groups[leaves.index].hardware.model.switching.as_ref();
        let advised = switching.and_then(|switching| switching.advised_spines.as_ref());
        let min_spines = REDUNDANT_COUNT.max(advised.map_or(0, |advised| advised.value));

        let mut all_settings = Vec::new();
        for group in &prepared.groups {
            let mut settings = group.switches.settings.clone();
            let minimum = match settings.tier {
                Tier::Leaf => None,
                Tier::Spine => Some(min_spines),
                Tier::Core => Some(REDUNDANT_COUNT),
            };
            settings.at_least = settings.at_least.max(minimum);
            all_settings.push(settings);
        }
        all_settings
    }

    /// Sizes the best layout for each packing of rails, the fewest rails on a leaf first.
    fn size_finalists(
        &self,
        prepared: &PreparedFabric,
        position: usize,
        settings: &[SwitchSettings],
    ) -> Vec<FabricSizing> {
        let mut settings = settings.to_vec();
        let leaves = &prepared.groups[position];

        // With no spines, the fewest leaves are the only choice.
        if leaves.uplink_choices.is_empty() {
            if settings[position].rails_per_leaf == RailsPerLeaf::One {
                settings[position].rails_per_leaf = RailsPerLeaf::Packed;
            }
            return vec![self.size_fabric(&with_settings(prepared, prepared.fabric, &settings))];
        }

        let spines = self.group_above(prepared, leaves);
        let spine_index = spines.map(|spines| spines.switches.index);

        let mut sizings = Vec::new();
        for plan in self.count_layouts(prepared, leaves) {
            settings[position].rails_per_leaf = RailsPerLeaf::Exactly(plan.leaves.rails_per_leaf);

            let mut planned = with_settings(prepared, prepared.fabric, &settings);
            planned.groups[position].switches.chosen.down_ports = Some(plan.leaves.down_ports);
            for group in &mut planned.groups {
                if Some(group.switches.index) == spine_index {
                    group.switches.chosen = ChosenCounts {
                        down_ports: plan.pod.map(|pod| pod.down_ports),
                        spines_per_pod: plan.spines_per_pod,
                    };
                }
            }
            sizings.push(self.size_once(&planned, plan.speed_step));
        }
        sizings
    }

    /// Counts every layout of some leaves at every uplink speed, and returns those worth sizing.
    fn count_layouts(&self, prepared: &PreparedFabric, leaves: &PreparedGroup) -> Vec<LayoutPlan> {
        let mut shortlist = Shortlist::default();

        for speed_step in 0..prepared.speed_count() {
            let Some(tiers) = self.tiers_above(prepared, leaves, speed_step) else {
                break;
            };
            let Some(uplink) = leaves.uplink_at(speed_step) else {
                break;
            };

            for shape in self.leaf_shapes(leaves, uplink) {
                let Some(needs) = tiers.uplink_needs(shape) else {
                    continue;
                };
                let tiers = &tiers;
                match tiers.core {
                    Some(core) => {
                        PodSearch { tiers, core, shape }.offer_pods(needs, &mut shortlist)
                    }
                    None => offer_spine_counts(tiers, shape, needs, &mut shortlist),
                }
            }
        }
        shortlist.finalists()
    }

    /// Whether the conventional layout meets what the search asks of its own.
    fn is_sound_convention(
        &self,
        prepared: &PreparedFabric,
        position: usize,
        conventional: &PricedLayout,
    ) -> bool {
        // With pinned uplinks, the conventions fill a leaf whether or not it then meets its ratio.
        let leaves = &prepared.groups[position];
        if !conventional.is_complete || leaves.switches.settings.uplinks.is_some() {
            return false;
        }
        let Some(spines) = self.group_above(prepared, leaves) else {
            return true;
        };

        let count_in = |tier| self.count_in_tier(&conventional.sizing, tier);
        let min_spines = spines.switches.requested_minimum();
        let max_spines = match count_in(Tier::Core) {
            0 => count_in(Tier::Leaf).max(min_spines),
            _ => u32::MAX,
        };
        (min_spines..=max_spines).contains(&count_in(Tier::Spine))
    }

    /// Lists the layouts that were compared. With no `winner`, the conventional one was chosen.
    fn explain_layouts(
        &self,
        prepared: &PreparedFabric,
        layouts: &[PricedLayout],
        winner: Option<usize>,
        conventional: &PricedLayout,
    ) -> Explanation {
        let chosen = winner.map_or(conventional, |winner| &layouts[winner]);
        let mut working = Explanation::default();
        if !chosen.is_complete {
            return working;
        }

        let PricedLayout { summary, cost, .. } = chosen;
        working.push_step(format!("Chosen layout: {summary}, *{cost}*"));
        for other in layouts.iter().filter(|other| other.summary != *summary) {
            working.push_step(format!("Runner-up: {}, {}", other.summary, other.cost));
        }

        working.push_step(match winner {
            None => "The reference rules give the same layout".to_owned(),
            Some(_) if !conventional.is_complete => {
                "The reference rules give no complete layout with these switches".to_owned()
            }
            Some(_) => format!(
                "By the reference rules: {}, {}",
                conventional.summary, conventional.cost
            ),
        });
        working.push_step(format!(
            "Costs are estimates for switches and media, at indicative prices. Within {:.0}%, the \
             layout with fewer rails per leaf is chosen",
            (COST_TOLERANCE - 1.0) * 100.0
        ));

        if self.has_rack_scale_hosts(prepared) {
            working.push_step(format!(
                "A rack stays in one scalable unit, unless splitting it saves over {:.0}%",
                MIN_SAVING_TO_SPLIT_RACKS * 100.0
            ));
        }

        let mut groups = prepared.groups.iter();
        if groups.any(|group| {
            self.groups[group.switches.index]
                .hardware
                .model
                .price
                .is_none()
        }) {
            let step = "A switch with no price counts at the catalog's mean for its bandwidth";
            working.push_step(step.to_owned());
        }
        working
    }

    /// Whether any of a fabric's hosts are trays of a rack-scale system.
    fn has_rack_scale_hosts(&self, prepared: &PreparedFabric) -> bool {
        let mut attachments = prepared.groups.iter().flat_map(|group| &group.attachments);
        attachments.any(|hosts| {
            let model = &self.groups[hosts.host_group_index].hardware.model;
            model.devices_per_enclosure() > 1
        })
    }
}

/// Returns the position of the first layout that ties with the cheapest, if there is any layout.
fn preferred_position(layouts: &[PricedLayout]) -> Option<usize> {
    let costs = layouts.iter().map(|layout| layout.cost.0);
    let tie_limit = Money(costs.fold(f64::INFINITY, f64::min)) * COST_TOLERANCE;
    layouts.iter().position(|layout| layout.cost <= tie_limit)
}

/// Returns a prepared fabric with other settings: its own, and those of each group in turn.
fn with_settings<'a>(
    prepared: &PreparedFabric<'a>,
    fabric: &'a Fabric,
    settings: &'a [SwitchSettings],
) -> PreparedFabric<'a> {
    let mut changed = prepared.clone();
    changed.fabric = fabric;
    for (group, settings) in changed.groups.iter_mut().zip(settings) {
        group.switches.fabric = fabric;
        group.switches.settings = settings;
    }
    changed
}
