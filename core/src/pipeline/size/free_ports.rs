//! The ports that one switch has free, and how they divide between downlinks and uplinks.

use super::link_modes::PortMode;
use crate::base::explanation::Explanation;
use crate::base::units::{Gbps, Ratio};
use crate::catalog::hardware::DeviceHardware;
use crate::design::{OversubscriptionMethod, SwitchSettings, Tier};

/// This margin keeps floating-point error from moving a whole number across a rounding boundary.
const ROUNDING_MARGIN: f64 = 1e-6;

/// The cages and logical ports that one switch has free.
#[derive(Clone, Debug)]
pub(super) struct FreePorts {
    pub cages_by_bank: Vec<u32>,
    /// The number of further links that the switch chip supports, whatever their cages.
    pub logical_ports: u32,
}

/// The links on one switch, counted by port mode.
#[derive(Clone, Debug, Default)]
pub(super) struct SwitchPortLoad {
    entries: Vec<LinksInMode>,
}

#[derive(Clone, Copy, Debug)]
struct LinksInMode {
    port: PortMode,
    link_count: u32,
}

impl SwitchPortLoad {
    /// Adds links in one port mode.
    pub fn add(&mut self, port: PortMode, link_count: u32) {
        match self.entry_mut(port) {
            Some(entry) => entry.link_count += link_count,
            None => self.entries.push(LinksInMode { port, link_count }),
        }
    }

    /// Removes one link that was added in the given port mode.
    pub fn remove_one(&mut self, port: PortMode) {
        if let Some(entry) = self.entry_mut(port) {
            entry.link_count -= 1;
        }
    }

    /// Returns the number of links in all modes.
    pub fn link_count(&self) -> u32 {
        self.entries.iter().map(|entry| entry.link_count).sum()
    }

    /// Returns the number of cages that the links take in one bank.
    pub fn cages_in_bank(&self, bank: usize) -> u32 {
        let entries = self
            .entries
            .iter()
            .filter(|entry| entry.port.bank == bank && entry.link_count > 0);

        // A mode that disables its neighbour needs aligned pairs of cages, so an odd run of cages
        // beside it wastes one.
        let cage_widths = entries
            .clone()
            .map(|entry| entry.port.mode.cages_occupied());
        let alignment = cage_widths.max().unwrap_or(1);

        entries
            .map(|entry| entry.port.mode.cages_for_links(entry.link_count))
            .map(|cage_count| cage_count.next_multiple_of(alignment))
            .sum()
    }

    /// Returns the total bandwidth of the links.
    pub fn bandwidth(&self) -> Gbps {
        self.entries
            .iter()
            .map(|entry| entry.port.mode.gbps * entry.link_count)
            .sum()
    }

    fn entry_mut(&mut self, port: PortMode) -> Option<&mut LinksInMode> {
        self.entries.iter_mut().find(|entry| entry.port == port)
    }
}

impl FreePorts {
    /// Returns the ports of a device that has no links yet.
    pub fn for_hardware(hardware: &DeviceHardware) -> Self {
        Self {
            cages_by_bank: hardware
                .banks
                .iter()
                .map(|bank| bank.cage_count())
                .collect(),
            logical_ports: hardware.max_logical_ports(),
        }
    }

    /// Returns whether there are enough logical ports, and enough cages in every bank, for a load.
    pub fn can_hold(&self, load: &SwitchPortLoad) -> bool {
        // Sizing asks this for every link, and most switches have links in one mode only.
        if let [LinksInMode { port, link_count }] = load.entries[..] {
            return link_count <= self.max_links(port);
        }

        let mut banks = load.entries.iter().map(|entry| entry.port.bank);
        load.link_count() <= self.logical_ports
            && banks.all(|bank| load.cages_in_bank(bank) <= self.cages_by_bank[bank])
    }

    /// Returns how many links of one mode fit.
    pub fn max_links(&self, port: PortMode) -> u32 {
        let links_in_cages = port.mode.links_in_cages(self.cages_by_bank[port.bank]);
        links_in_cages.min(self.logical_ports)
    }

    /// Returns how many links of one mode fit beside a load.
    pub fn max_links_beside(&self, load: &SwitchPortLoad, port: PortMode) -> u32 {
        let mut remaining = self.clone();
        remaining.reserve(port.bank, load.cages_in_bank(port.bank), load.link_count());
        remaining.max_links(port)
    }

    /// Returns the load of as many links of one mode as fit.
    pub fn full_load(&self, port: PortMode) -> SwitchPortLoad {
        let mut load = SwitchPortLoad::default();
        load.add(port, self.max_links(port));
        load
    }

    /// Takes cages from a bank and logical ports from the chip, stopping at zero.
    pub fn reserve(&mut self, bank: usize, cage_count: u32, link_count: u32) {
        self.cages_by_bank[bank] = self.cages_by_bank[bank].saturating_sub(cage_count);
        self.logical_ports = self.logical_ports.saturating_sub(link_count);
    }

    /// Returns the ports that face down when links arrive in `downlink_modes`, and explains them.
    pub fn downlink_share(
        &self,
        downlink_modes: &[PortMode],
        uplink: Option<PortMode>,
        settings: &SwitchSettings,
        target: Ratio,
        explanation: &mut Explanation,
    ) -> Self {
        let Some(fastest) = fastest_per_cage(downlink_modes) else {
            return self.clone();
        };
        let mut share = match uplink {
            Some(uplink) => self.without_uplinks(downlink_modes, fastest, uplink, settings, target),
            None => self.clone(),
        };
        let lower_noun = if settings.tier == Tier::Leaf {
            "hosts"
        } else {
            "leaves"
        };

        if let Some(pinned_ports) = settings.down_ports {
            share.logical_ports = share.logical_ports.min(pinned_ports);
            let ports = share.max_links(fastest);
            explanation.push_step(format!("Ports for {lower_noun} are pinned at *{ports}*"));
            return share;
        }

        let total_cages = self.cages_by_bank[fastest.bank];
        let cages = share.cages_by_bank[fastest.bank];
        let split_step = if uplink.is_none() {
            format!("With no uplinks, all *{cages}* ports face {lower_noun}")
        } else if cages * 2 == total_cages {
            format!("Splitting {total_cages} ports evenly leaves *{cages}* for {lower_noun}")
        } else {
            let target = target.exact();
            format!("Uplinks at {target} leave *{cages}* of {total_cages} ports for {lower_noun}")
        };
        explanation.push_step(split_step);

        // A count of ports has a meaning only if all downlinks are in the same mode.
        let ports = share.max_links(fastest);
        if ports != cages && downlink_modes.iter().all(|&port| port == fastest) {
            explanation.push_step(format!(
                "{cages} ports, broken out as {}, give *{ports}* links",
                fastest.mode
            ));
        }
        share
    }

    /// Gives up downlink cages until the switch meets the target with equal links to each spine.
    ///
    /// `self` is the share of `whole_switch` that faces down.
    pub fn shrink_for_even_uplinks(
        &mut self,
        whole_switch: &Self,
        downlink_modes: &[PortMode],
        uplink: PortMode,
        spine_count: u32,
        target: Ratio,
        explanation: &mut Explanation,
    ) {
        let Some(fastest) = fastest_per_cage(downlink_modes) else {
            return;
        };

        let cages_before = self.cages_by_bank[fastest.bank];
        while self.cages_by_bank[fastest.bank] > 1 {
            let full_load = self.full_load(fastest);
            let even_uplinks = target
                .uplinks_for(full_load.bandwidth(), uplink.mode.gbps)
                .next_multiple_of(spine_count);
            if even_uplinks <= whole_switch.max_links_beside(&full_load, uplink) {
                break;
            }
            self.cages_by_bank[fastest.bank] -= 1;
        }

        let cages = self.cages_by_bank[fastest.bank];
        if cages < cages_before {
            explanation.push_step(format!(
                "Equal links to every spine leave *{cages}* of those {cages_before} ports"
            ));
        }
    }

    /// Returns the ports that remain once those for uplinks are set aside.
    fn without_uplinks(
        &self,
        downlink_modes: &[PortMode],
        fastest: PortMode,
        uplink: PortMode,
        settings: &SwitchSettings,
        target: Ratio,
    ) -> Self {
        // Something must be left to go up, whatever is pinned.
        let mut share = self.clone();
        let min_uplinks = settings.uplinks.unwrap_or(1);
        share.reserve(
            uplink.bank,
            uplink.mode.cages_for_links(min_uplinks),
            min_uplinks,
        );
        if settings.down_ports.is_some() {
            return share;
        }

        // Keep enough cages for the uplinks to meet the target.
        let balanced_cages = self.balanced_cages(fastest, uplink, settings, target);
        let downlink_cages = share.cages_by_bank[fastest.bank].min(balanced_cages);
        share.cages_by_bank[fastest.bank] = downlink_cages;
        if settings.uplinks.is_some() {
            return share;
        }

        // Keep enough logical ports too, but no more than the uplinks' cages can use.
        let mut uplink_cages = self.cages_by_bank[uplink.bank];
        if fastest.bank == uplink.bank {
            uplink_cages -= downlink_cages;
        }
        let balanced_uplinks = self.balanced_uplinks(downlink_modes, uplink, settings, target);
        let uplink_count = uplink
            .mode
            .links_in_cages(uplink_cages)
            .min(balanced_uplinks);
        let downlink_ports = self.logical_ports.saturating_sub(uplink_count);
        share.logical_ports = share.logical_ports.min(downlink_ports);
        share
    }

    /// Returns the logical ports to keep for uplinks, for a chip that runs out before its cages do.
    fn balanced_uplinks(
        &self,
        downlink_modes: &[PortMode],
        uplink: PortMode,
        settings: &SwitchSettings,
        target: Ratio,
    ) -> u32 {
        let downlink_speeds = downlink_modes.iter().map(|port| port.mode.gbps.0);
        let downlink_gbps = downlink_speeds.max().unwrap_or(0) as f64;
        let uplink_gbps = uplink.mode.gbps.0 as f64;
        let ratio = split_ratio(settings, target);

        // This solves downlinks × their speed = ratio × uplinks × their speed, for the uplinks.
        let uplink_fraction = downlink_gbps / (downlink_gbps + ratio * uplink_gbps);
        (f64::from(self.logical_ports) * uplink_fraction - ROUNDING_MARGIN).ceil() as u32
    }

    /// Returns the most cages that can face down while the uplinks still meet the target ratio.
    fn balanced_cages(
        &self,
        downlink: PortMode,
        uplink: PortMode,
        settings: &SwitchSettings,
        target: Ratio,
    ) -> u32 {
        let downlink_gbps = downlink.mode.bandwidth_per_cage().0 as f64;
        let uplink_gbps = uplink.mode.bandwidth_per_cage().0 as f64;
        let bank_cages = f64::from(self.cages_by_bank[uplink.bank]);

        // Uplinks in a separate bank limit the downlinks only by their bandwidth.
        if downlink.bank != uplink.bank {
            // Pinned uplinks are not held to the target, so they set no limit.
            if settings.uplinks.is_some() {
                return u32::MAX;
            }
            return whole_cages(bank_cages * uplink_gbps * target.0 / downlink_gbps);
        }

        // In a shared bank, the bandwidth of the downlink cages is `ratio` times that of the
        // others.
        let ratio = split_ratio(settings, target);
        let downlink_cages =
            whole_cages(bank_cages * ratio * uplink_gbps / (downlink_gbps + ratio * uplink_gbps));
        match settings.oversubscribe {
            OversubscriptionMethod::MoreHosts => downlink_cages,
            OversubscriptionMethod::FewerUplinks => {
                downlink_cages.min(whole_cages(bank_cages / 2.0))
            }
        }
    }
}

/// Returns the ratio at which ports are divided between downlinks and uplinks.
///
/// A switch that is oversubscribed by removing uplinks has no more downlinks than it would at 1:1.
fn split_ratio(settings: &SwitchSettings, target: Ratio) -> f64 {
    match settings.oversubscribe {
        OversubscriptionMethod::MoreHosts => target.0,
        OversubscriptionMethod::FewerUplinks => target.0.min(1.0),
    }
}

/// Returns the mode with the most bandwidth per cage, or the last of several such modes.
fn fastest_per_cage(modes: &[PortMode]) -> Option<PortMode> {
    modes
        .iter()
        .copied()
        .max_by_key(|port| port.mode.bandwidth_per_cage())
}

/// Rounds a number of cages down, but not below one.
fn whole_cages(cages: f64) -> u32 {
    ((cages + ROUNDING_MARGIN) as u32).max(1)
}
