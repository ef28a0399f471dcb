//! Sizing the spines of a three-tier fabric, which gather the leaves into pods.

use super::fabric_sizing::{FabricSizing, explain_plane_total};
use super::free_ports::{FreePorts, SwitchPortLoad};
use super::link_modes::PortMode;
use super::plan::{SwitchArrangement, UplinkDistribution};
use super::sizer::{FabricSizer, SwitchGroup};
use super::uplink_demand::{
    PerSwitchValues, Uplink, UplinkDemand, busiest_spine_load_by_pod, distribute_uplinks,
    rounded_uplinks, spines_can_hold,
};
use super::uplink_wiring::GrantedUplinks;
use crate::base::explanation::Explanation;
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::design::{Tier, UplinkFill};

impl FabricSizer<'_> {
    /// Sizes a spine group that is under a core, and returns what it asks of that core.
    pub(super) fn size_pods(
        &self,
        spines: SwitchGroup,
        demands: &[UplinkDemand],
        uplink: Uplink,
        sizing: &mut FabricSizing,
    ) -> UplinkDemand {
        let mut explanation = self.start_explanation(spines);
        let downlink_ports = self.ports_for_leaves(spines, demands, uplink, &mut explanation);
        let layout = PodLayout::new(spines, demands, downlink_ports);
        layout.explain(spines, &mut explanation);

        let core_demand = self.core_demand(spines, demands, uplink, &layout, &mut explanation);
        self.record_pods(spines, demands, layout, explanation, sizing);
        core_demand
    }

    /// Returns the ports of a spine that are left once those for the core are set aside.
    pub(super) fn ports_for_leaves(
        &self,
        spines: SwitchGroup,
        demands: &[UplinkDemand],
        uplink: Uplink,
        explanation: &mut Explanation,
    ) -> FreePorts {
        let downlink_modes: Vec<PortMode> =
            demands.iter().map(|demand| demand.modes.upper).collect();

        let mut ports = self.free_ports[spines.index].downlink_share(
            &downlink_modes,
            Some(uplink.modes.lower),
            spines.settings,
            spines.target_oversubscription(),
            explanation,
        );
        spines.chosen.limit_down_ports(&mut ports, explanation);
        ports
    }

    /// Returns what the spines of all pods ask of the core, and explains it.
    pub(super) fn core_demand(
        &self,
        spines: SwitchGroup,
        demands: &[UplinkDemand],
        uplink: Uplink,
        layout: &PodLayout,
        explanation: &mut Explanation,
    ) -> UplinkDemand {
        // The core is sized for full leaves, so that filling one moves no cable above it.
        let full_loads = layout.full_spine_loads(spines, demands);
        let spines_per_pod = layout.spines_per_pod;
        let mut core_demand = UplinkDemand::new(
            spines,
            uplink,
            &self.free_ports[spines.index],
            full_loads.iter(),
            spines_per_pod,
        );

        // A pinned count may leave spines over that belong to no pod, and those get no uplinks.
        let wired_spine_count = layout.spine_count.min(layout.pod_count * spines_per_pod);
        core_demand.wanted_uplinks =
            vec![core_demand.uplinks_when_full; wired_spine_count as usize];
        core_demand.explain(None, spines.target_oversubscription(), explanation);
        core_demand
    }

    /// Records the number of spines, and the uplinks of each leaf to the spines of its pod.
    pub(super) fn record_pods(
        &self,
        spines: SwitchGroup,
        demands: &[UplinkDemand],
        layout: PodLayout,
        explanation: Explanation,
        sizing: &mut FabricSizing,
    ) {
        let spines_per_pod = layout.spines_per_pod;
        let granted = GrantedUplinks {
            uplinks: distribute_uplinks(
                demands,
                &layout.pods,
                spines_per_pod,
                &layout.downlink_ports,
            ),
            pods: layout.pods,
            upper_switches_per_pod: spines_per_pod,
            distribution: UplinkDistribution::FullMesh,
        };
        self.record_uplinks(spines, demands, granted, sizing);

        let arrangement = SwitchArrangement {
            pods: layout.pod_count,
            ..SwitchArrangement::default()
        };
        sizing.set_count(spines, layout.spine_count, arrangement, explanation);
    }
}

/// The division of one plane's leaves and spines into pods.
pub(super) struct PodLayout {
    /// The pod of each leaf.
    pub pods: PerSwitchValues,
    pub pod_count: u32,
    pub spines_per_pod: u32,
    pub spine_count: u32,
    /// The ports that each spine has for leaves.
    pub downlink_ports: FreePorts,
    /// Whether there is only one pod, which needs fewer spines than a full pod does.
    pub is_narrowed: bool,
}

impl PodLayout {
    /// Packs the leaves into pods, and chooses how many spines each pod has.
    fn new(spines: SwitchGroup, demands: &[UplinkDemand], downlink_ports: FreePorts) -> Self {
        let min_spines = spines.requested_minimum();
        let chosen_width = spines.chosen.spines_per_pod;
        let full_width = chosen_width
            .unwrap_or_else(|| spines_in_a_full_pod(demands, &downlink_ports, min_spines));
        let pods = assign_pods(demands, &downlink_ports, full_width);
        let last_pod = pods.iter().flatten().max();
        let pod_count = last_pod.map_or(1, |pod| pod + 1);

        // A lone pod that is far from full runs parallel links to fewer spines.
        let mut narrow_width = None;
        if pod_count == 1 && !demands.is_empty() && chosen_width.is_none() {
            let full_demands = with_full_leaves(demands);
            narrow_width = (min_spines..full_width)
                .filter(|&width| full_width.is_multiple_of(width))
                .find(|&width| {
                    let uplinks = rounded_uplinks(&full_demands, width);
                    spines_can_hold(demands, &pods, &uplinks, width, &downlink_ports)
                });
        }

        let pinned_count = spines.group.count.pinned();

        // A pinned count is for the whole plane, and the pods share it equally.
        let spines_per_pod = match pinned_count {
            Some(count) => (count / pod_count).max(1),
            None => narrow_width.unwrap_or(full_width),
        };

        Self {
            pods,
            pod_count,
            spines_per_pod,
            spine_count: pinned_count.unwrap_or(pod_count * spines_per_pod),
            downlink_ports,
            is_narrowed: narrow_width.is_some(),
        }
    }

    /// Explains the number of pods, and then the number of spines.
    fn explain(&self, spines: SwitchGroup, explanation: &mut Explanation) {
        let leaf_count = self.pods.iter().flatten().count() as u32;
        let leaves = Tier::Leaf.format_count(leaf_count);
        let first_pod_size = self.pods.iter().flatten().filter(|&&pod| pod == 0).count();
        let pods = format_count(self.pod_count, "pod", "pods");
        explanation.push_step(format!(
            "{leaves}, at {first_pod_size} per pod, make *{pods}*"
        ));

        let per_pod = self.spines_per_pod;
        let total = format_thousands(self.spine_count);
        let step = if spines.group.count.pinned().is_some() {
            format!("Pinned at *{total}*, which is {per_pod} per pod")
        } else if self.is_narrowed {
            format!(
                "Its uplinks spread evenly over *{}* spines",
                self.spine_count
            )
        } else {
            format!("Each leaf links to {per_pod} spines, and {pods} × {per_pod} make *{total}*")
        };
        explanation.push_step(step);

        explain_plane_total(self.spine_count, spines.fabric.planes, explanation);
    }

    /// Returns the downlink loads that the spines can reach once every leaf is full.
    fn full_spine_loads(
        &self,
        spines: SwitchGroup,
        demands: &[UplinkDemand],
    ) -> Vec<SwitchPortLoad> {
        let downlink_ports = &self.downlink_ports;
        let full_demands = with_full_leaves(demands);
        let uplinks = distribute_uplinks(
            &full_demands,
            &self.pods,
            self.spines_per_pod,
            downlink_ports,
        );
        let mut loads =
            busiest_spine_load_by_pod(demands, &self.pods, &uplinks, self.spines_per_pod);

        // A lone pod may have no full spine. Add one if switches are to keep all of their uplinks.
        if self.pod_count == 1
            && spines.fabric.uplink_fill(spines.settings) == UplinkFill::Full
            && let Some(demand) = demands.first()
        {
            loads.push(downlink_ports.full_load(demand.modes.upper));
        }
        loads
    }
}

/// Returns the demands that the same leaves would make with every host port in use.
fn with_full_leaves(demands: &[UplinkDemand]) -> Vec<UplinkDemand> {
    demands
        .iter()
        .map(UplinkDemand::with_full_switches)
        .collect()
}

/// Returns the number of spines in a full pod.
///
/// One spine for each uplink of a leaf lets a pod hold the most leaves. Where leaves differ, this
/// is the most spines that all of them stripe over evenly for at most a quarter more uplinks.
/// Failing that, it is the fewest that give a pod room for two leaves.
fn spines_in_a_full_pod(
    demands: &[UplinkDemand],
    downlink_ports: &FreePorts,
    min_spines: u32,
) -> u32 {
    let max_spines = demands
        .iter()
        .map(|demand| demand.uplinks_when_full)
        .fold(min_spines, u32::max);
    let even_counts: Vec<u32> = (1..=max_spines)
        .filter(|&count| full_leaves_stripe_evenly(demands, count))
        .collect();
    let roomy_counts: Vec<u32> = even_counts
        .iter()
        .copied()
        .filter(|&count| pod_holds_two_leaves(demands, downlink_ports, count))
        .collect();

    // Counts up to the requested minimum are acceptable whatever they cost in uplinks.
    let unrounded_total = total_full_uplinks(demands, 1);
    for &count in roomy_counts.iter().rev() {
        let adds_at_most_a_quarter = total_full_uplinks(demands, count) * 4 <= unrounded_total * 5;
        if count <= min_spines || adds_at_most_a_quarter {
            return count;
        }
    }

    let fallback = roomy_counts.first().or(even_counts.last());
    fallback.copied().unwrap_or(1)
}

/// Returns whether every full leaf can have equal links to each spine without losing an uplink.
fn full_leaves_stripe_evenly(demands: &[UplinkDemand], spine_count: u32) -> bool {
    demands.iter().all(|demand| {
        let uplinks = full_leaf_uplinks(demand, spine_count);
        uplinks >= demand.uplinks_when_full && uplinks.is_multiple_of(spine_count)
    })
}

/// Returns whether a pod of `spine_count` spines has ports for two full leaves of any one kind.
fn pod_holds_two_leaves(
    demands: &[UplinkDemand],
    downlink_ports: &FreePorts,
    spine_count: u32,
) -> bool {
    demands.iter().all(|demand| {
        let links_per_spine = full_leaf_uplinks(demand, spine_count) / spine_count;
        links_per_spine * 2 <= downlink_ports.max_links(demand.modes.upper)
    })
}

/// Returns the uplinks of all leaves together, when they are full and rounded to `spine_count`.
fn total_full_uplinks(demands: &[UplinkDemand], spine_count: u32) -> u64 {
    let mut total = 0;
    for demand in demands {
        let uplinks_per_leaf = full_leaf_uplinks(demand, spine_count);
        total += u64::from(demand.switch_count()) * u64::from(uplinks_per_leaf);
    }
    total
}

/// Returns a full leaf's uplinks, rounded to stripe evenly over `spine_count` spines.
fn full_leaf_uplinks(demand: &UplinkDemand, spine_count: u32) -> u32 {
    demand.round_to_spines(demand.uplinks_when_full, spine_count)
}

/// Assigns each leaf to a pod by next-fit packing, with ports for the leaf to fill later.
fn assign_pods(
    demands: &[UplinkDemand],
    downlink_ports: &FreePorts,
    spines_per_pod: u32,
) -> PerSwitchValues {
    let mut pods = Vec::with_capacity(demands.len());
    let mut pod = 0;
    let mut spine_load = SwitchPortLoad::default();

    for demand in demands {
        let port = demand.modes.upper;
        let links_per_leaf = full_leaf_uplinks(demand, spines_per_pod)
            .div_ceil(spines_per_pod)
            .max(1);

        // A set of leaves stays in one pod, if a pod can hold it.
        let set_fits = links_per_leaf * demand.switches_per_set <= downlink_ports.max_links(port);
        let batch_size = if set_fits { demand.switches_per_set } else { 1 };

        let mut pod_by_leaf = Vec::new();
        for leaves in demand.wanted_uplinks.chunks(batch_size as usize) {
            let link_count = links_per_leaf * leaves.len() as u32;
            let was_empty = spine_load.link_count() == 0;
            spine_load.add(port, link_count);

            // Leaves that overflow a pod start the next one.
            if !was_empty && !downlink_ports.can_hold(&spine_load) {
                pod += 1;
                spine_load = SwitchPortLoad::default();
                spine_load.add(port, link_count);
            }
            pod_by_leaf.extend(std::iter::repeat_n(pod, leaves.len()));
        }
        pods.push(pod_by_leaf);
    }
    pods
}
