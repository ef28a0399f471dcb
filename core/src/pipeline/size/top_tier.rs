//! The steps that every top tier shares, whether it is the spines of two tiers or the core of
//! three.

use super::free_ports::{FreePorts, SwitchPortLoad};
use super::uplink_demand::{UplinkDemand, busiest_upper_load, map_switches};
use crate::base::explanation::Explanation;
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::design::{DeviceCount, Tier};

/// The stages by which a top tier reaches its count in one plane.
#[derive(Clone, Copy)]
pub(super) struct TopTierCounts {
    /// The fewest switches that have a port for every uplink.
    pub min_for_ports: u32,
    /// The minimum after any higher count that the settings ask for.
    pub min_count: u32,
    /// The count that was chosen or pinned.
    pub count: u32,
}

impl TopTierCounts {
    /// Explains how the count follows from the fewest switches that have enough ports.
    pub fn explain(self, stated_count: DeviceCount, tier: Tier, explanation: &mut Explanation) {
        let count = self.count;
        if self.min_count > self.min_for_ports {
            explanation.push_step(format!("At least *{}* are required", self.min_count));
        }

        if stated_count.pinned().is_some() {
            explanation.push_step(format!("Pinned at *{}*", format_thousands(count)));
        } else if count > self.min_count {
            let lower_noun = if tier == Tier::Core { "pod" } else { "leaf" };
            let (upper_noun, _) = tier.nouns();
            explanation.push_step(format!(
                "Raised to *{count}*, so that every {lower_noun} has equal links to every \
                 {upper_noun}"
            ));
        }
    }
}

/// Returns the fewest switches of `tier` that have a port for every uplink, and explains it.
pub(super) fn min_upper_switches(
    demands: &[UplinkDemand],
    free_ports: &FreePorts,
    tier: Tier,
    explanation: &mut Explanation,
) -> u32 {
    if demands.is_empty() {
        explanation.push_step("Nothing is wired to these switches yet".to_owned());
        return 1;
    }
    let wanted_uplinks = map_switches(demands, |_, wanted| wanted);

    // The load of a single switch that took every uplink is the total.
    let total_load = busiest_upper_load(demands, &wanted_uplinks, 1);

    // Either the logical ports or the cages of some bank run out first.
    let logical_ports = free_ports.logical_ports.max(1);
    let mut count = total_load.link_count().div_ceil(logical_ports).max(1);
    for demand in demands {
        let bank = demand.modes.upper.bank;
        let cages_per_switch = free_ports.cages_by_bank[bank].max(1);
        count = count.max(total_load.cages_in_bank(bank).div_ceil(cages_per_switch));
    }

    let lower_tier = if tier == Tier::Core {
        Tier::Spine
    } else {
        Tier::Leaf
    };
    for demand in demands {
        explanation.push_step(describe_demand(demand, lower_tier));
    }
    explanation.push_step(describe_division(
        demands,
        &total_load,
        free_ports,
        tier,
        count,
    ));
    count
}

/// Describes how many uplinks one group of lower switches sends up in all.
fn describe_demand(demand: &UplinkDemand, lower_tier: Tier) -> String {
    let switches = lower_tier.format_count(demand.switch_count());
    let link_count: u32 = demand.wanted_uplinks.iter().sum();
    let speed = demand.modes.speed().port_speed_label();
    let total = format!("*{}* × {speed}", format_thousands(link_count));

    if let Some(&first) = demand.wanted_uplinks.first()
        && demand.wanted_uplinks.iter().all(|&wanted| wanted == first)
    {
        let per_switch = format_count(first, "uplink", "uplinks");
        format!("{switches} × {per_switch} make {total}")
    } else {
        format!("{switches} have {total} of uplinks")
    }
}

/// Describes the division that gives `count` upper switches. `demands` must not be empty.
fn describe_division(
    demands: &[UplinkDemand],
    total_load: &SwitchPortLoad,
    free_ports: &FreePorts,
    tier: Tier,
    count: u32,
) -> String {
    let (singular, plural) = tier.nouns();
    let noun = if count == 1 { singular } else { plural };
    let result = format!("*{}* {noun}", format_thousands(count));

    // Links in different modes take different shares of a cage, so they are counted in cages.
    let port = demands[0].modes.upper;
    if demands.iter().all(|demand| demand.modes.upper == port) {
        format!(
            "{} links ÷ {} ports need {result}",
            format_thousands(total_load.link_count()),
            free_ports.max_links(port)
        )
    } else {
        format!(
            "They take {} physical ports, which at {} per switch need {result}",
            format_thousands(total_load.cages_in_bank(port.bank)),
            free_ports.cages_by_bank[port.bank]
        )
    }
}
