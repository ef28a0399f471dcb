//! The uplinks that a switch group asks of the tier above, and how they spread over that tier.

use super::free_ports::{FreePorts, SwitchPortLoad};
use super::link_modes::LinkModes;
use super::sizer::SwitchGroup;
use crate::base::explanation::Explanation;
use crate::base::units::{Gbps, Ratio};

/// An uplink bundle, at one of the speeds that it can run at.
#[derive(Clone, Copy)]
pub(super) struct Uplink {
    pub bundle_index: usize,
    pub modes: LinkModes,
}

/// The uplinks that a switch group asks of the tier above it, in one plane.
#[derive(Clone, Debug)]
pub(super) struct UplinkDemand {
    pub bundle_index: usize,
    pub modes: LinkModes,
    /// The number of uplinks that each switch wants.
    pub wanted_uplinks: Vec<u32>,
    /// The number of uplinks that a switch wants when all of its downlinks are in use.
    pub uplinks_when_full: u32,
    /// The most uplinks that a full switch has ports for.
    pub max_uplinks: u32,
    /// The number of switches that belong together: a set of leaves, or the spines of a pod.
    pub switches_per_set: u32,
    /// Whether a switch wants more uplinks as it fills.
    pub grows_with_hosts: bool,
    /// Whether the design states the number of uplinks.
    pub is_pinned: bool,
    /// Whether `uplinks_when_full` gives no more bandwidth than the target ratio asks for.
    pub meets_ratio_exactly: bool,
    /// The downlink bandwidth of a full switch.
    full_bandwidth: Gbps,
}

/// A number for each lower switch, indexed first by demand and then by switch.
pub(super) type PerSwitchValues = Vec<Vec<u32>>;

impl UplinkDemand {
    /// Creates a demand with no switches yet. The fullest switch must be among `downlink_loads`.
    pub fn new<'a>(
        switches: SwitchGroup,
        uplink: Uplink,
        free_ports: &FreePorts,
        downlink_loads: impl Iterator<Item = &'a SwitchPortLoad>,
        switches_per_set: u32,
    ) -> Self {
        let modes = uplink.modes;
        let mut full_bandwidth = Gbps(0);

        // The most loaded switch sets both the bandwidth to carry and the ports left for uplinks.
        let mut max_uplinks = free_ports.max_links(modes.lower);
        for load in downlink_loads {
            full_bandwidth = full_bandwidth.max(load.bandwidth());
            max_uplinks = max_uplinks.min(free_ports.max_links_beside(load, modes.lower));
        }

        // A full switch takes the pinned count or what the ratio needs, as far as its ports allow.
        let target = switches.target_oversubscription();
        let pinned_uplinks = switches.settings.uplinks;
        let uplinks_for_ratio = target.uplinks_for(full_bandwidth, modes.speed()).max(1);
        let uplinks_when_full = pinned_uplinks.unwrap_or(uplinks_for_ratio).min(max_uplinks);
        let full_ratio = Ratio::from_bandwidths(full_bandwidth, modes.speed() * uplinks_when_full);

        Self {
            bundle_index: uplink.bundle_index,
            modes,
            wanted_uplinks: Vec::new(),
            uplinks_when_full,
            max_uplinks,
            switches_per_set,
            grows_with_hosts: false,
            is_pinned: pinned_uplinks.is_some(),
            meets_ratio_exactly: full_ratio.is_some_and(|ratio| !target.exceeds(ratio)),
            full_bandwidth,
        }
    }

    /// Returns the number of switches that make this demand.
    pub fn switch_count(&self) -> u32 {
        self.wanted_uplinks.len() as u32
    }

    /// Returns the demand of the same switches with every host port in use.
    pub fn with_full_switches(&self) -> Self {
        Self {
            wanted_uplinks: vec![self.uplinks_when_full; self.wanted_uplinks.len()],
            ..self.clone()
        }
    }

    /// Explains the uplinks of the busiest switch, or of a full one if `busiest_bandwidth` is
    /// `None`.
    pub fn explain(
        &self,
        busiest_bandwidth: Option<Gbps>,
        target: Ratio,
        explanation: &mut Explanation,
    ) {
        let uplink_count = self.wanted_uplinks.iter().max().unwrap_or(&0);
        let uplinks = format!(
            "*{uplink_count}* × {}",
            self.modes.speed().port_speed_label()
        );

        let target = target.exact();
        let step = if self.is_pinned {
            format!("Uplinks are pinned at {uplinks}")
        } else if let Some(bandwidth) = busiest_bandwidth {
            format!("{bandwidth} of downlinks at {target} needs {uplinks} of uplinks")
        } else {
            let bandwidth = self.full_bandwidth;
            format!("When full, {bandwidth} of downlinks at {target} needs {uplinks} of uplinks")
        };
        explanation.push_step(step);
    }

    /// Rounds a switch's uplinks to a multiple of `spine_count`, upwards if its ports allow.
    ///
    /// The count is unchanged if it is pinned, or if the switch cannot reach every spine.
    pub fn round_to_spines(&self, wanted: u32, spine_count: u32) -> u32 {
        let links_per_spine = wanted
            .div_ceil(spine_count)
            .min(self.max_uplinks / spine_count);
        if self.is_pinned || links_per_spine == 0 {
            wanted
        } else {
            links_per_spine * spine_count
        }
    }
}

/// Computes a number for each lower switch, from its demand and the uplinks that it wants.
pub(super) fn map_switches(
    demands: &[UplinkDemand],
    value_of: impl Fn(&UplinkDemand, u32) -> u32,
) -> PerSwitchValues {
    let mut values = Vec::with_capacity(demands.len());
    for demand in demands {
        let wanted_uplinks = demand.wanted_uplinks.iter();
        values.push(
            wanted_uplinks
                .map(|&wanted| value_of(demand, wanted))
                .collect(),
        );
    }
    values
}

/// Returns the uplinks of each lower switch, rounded to a multiple of `spine_count`.
pub(super) fn rounded_uplinks(demands: &[UplinkDemand], spine_count: u32) -> PerSwitchValues {
    map_switches(demands, |demand, wanted| {
        demand.round_to_spines(wanted, spine_count)
    })
}

/// Returns pod numbers that put every lower switch in pod 0.
pub(super) fn single_pod(demands: &[UplinkDemand]) -> PerSwitchValues {
    map_switches(demands, |_, _| 0)
}

/// Returns the load of the busiest upper switch, with `uplinks` spread over `upper_count` of them.
pub(super) fn busiest_upper_load(
    demands: &[UplinkDemand],
    uplinks: &PerSwitchValues,
    upper_count: u32,
) -> SwitchPortLoad {
    let mut load = SwitchPortLoad::default();
    for (demand, uplinks_by_switch) in demands.iter().zip(uplinks) {
        let link_count: u32 = uplinks_by_switch.iter().sum();
        load.add(demand.modes.upper, link_count.div_ceil(upper_count));
    }
    load
}

/// Returns the load of the busiest spine of each pod.
pub(super) fn busiest_spine_load_by_pod(
    demands: &[UplinkDemand],
    pods: &PerSwitchValues,
    uplinks: &PerSwitchValues,
    spines_per_pod: u32,
) -> Vec<SwitchPortLoad> {
    let last_pod = pods.iter().flatten().max();
    let pod_count = last_pod.map_or(0, |&pod| pod as usize + 1);

    let mut loads = vec![SwitchPortLoad::default(); pod_count];
    for (index, demand) in demands.iter().enumerate() {
        let mut links_by_pod = vec![0_u32; pod_count];
        for (&pod, &link_count) in pods[index].iter().zip(&uplinks[index]) {
            links_by_pod[pod as usize] += link_count;
        }

        for (load, link_count) in loads.iter_mut().zip(links_by_pod) {
            load.add(demand.modes.upper, link_count.div_ceil(spines_per_pod));
        }
    }
    loads
}

/// Returns whether the spines of every pod have ports for `uplinks`.
pub(super) fn spines_can_hold(
    demands: &[UplinkDemand],
    pods: &PerSwitchValues,
    uplinks: &PerSwitchValues,
    spines_per_pod: u32,
    spine_ports: &FreePorts,
) -> bool {
    let loads = busiest_spine_load_by_pod(demands, pods, uplinks, spines_per_pod);
    loads.iter().all(|load| spine_ports.can_hold(load))
}

/// Returns each leaf's uplinks to the spines of its pod, trimmed evenly until the spines hold them.
pub(super) fn distribute_uplinks(
    demands: &[UplinkDemand],
    pods: &PerSwitchValues,
    spines_per_pod: u32,
    spine_ports: &FreePorts,
) -> PerSwitchValues {
    // Each step takes one link per spine from the leaves that have most, and scales the others.
    let step_count = rounded_uplinks(demands, spines_per_pod)
        .iter()
        .flatten()
        .map(|uplinks| uplinks.div_ceil(spines_per_pod))
        .fold(1, u32::max);

    let mut step = step_count;
    loop {
        let uplinks = map_switches(demands, |demand, wanted| {
            let untrimmed = demand.round_to_spines(wanted, spines_per_pod);
            let links_per_spine = (untrimmed.div_ceil(spines_per_pod) * step / step_count).max(1);
            (links_per_spine * spines_per_pod).min(untrimmed)
        });

        // The last step leaves one link to each spine, and is taken even if it does not fit.
        if step == 1 || spines_can_hold(demands, pods, &uplinks, spines_per_pod, spine_ports) {
            return uplinks;
        }
        step -= 1;
    }
}
