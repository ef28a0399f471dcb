//! The top tier of a two-tier fabric: enough spines, with every leaf striped evenly over them.

use std::ops::RangeInclusive;

use super::joins::Join;
use super::room::{Load, Room};
use super::{FabricPlan, Shape, Sizer, Spread, UplinkWiring, Wiring, Working, size_automatically};
use crate::document::{Count, Fabric, Group, SwitchSettings, Tier};
use crate::finding::{Code, Finding, Subject};
use crate::units::{Gbps, Ratio, counted, thousands};

/// What a switch group asks of the tier above it, in one plane.
#[derive(Clone, Debug)]
pub struct Feed {
    pub bundle: usize,
    pub join: Join,
    /// The uplinks that each switch wants.
    pub wants: Vec<u32>,
    /// What a full switch wants.
    pub full: u32,
    /// The most uplinks that a full switch has ports for.
    pub capacity: u32,
    /// Switches that belong together: a set of leaves, or the spines of a pod.
    pub width: u32,
    /// Whether a switch wants more uplinks as it fills.
    pub grows: bool,
    pinned: bool,
    /// Whether `full` meets the ratio with nothing over.
    exact: bool,
    full_bandwidth: Gbps,
}

impl Feed {
    /// A feed with no switches yet, whose fullest switch is among `loads`.
    pub fn new<'a>(
        bundle: usize,
        join: Join,
        room: &Room,
        loads: impl Iterator<Item = &'a Load>,
        (fabric, settings): (&Fabric, &SwitchSettings),
        width: u32,
    ) -> Self {
        let (mut full_bandwidth, mut capacity) = (Gbps(0), room.links_of(join.lower));
        for load in loads {
            full_bandwidth = full_bandwidth.max(load.bandwidth());
            capacity = capacity.min(room.links_beside(load, join.lower));
        }
        let target = fabric.target(settings);
        let full =
            settings.uplinks.unwrap_or(target.uplinks_for(full_bandwidth, join.speed()).max(1)).min(capacity);
        let exact =
            Ratio::of(full_bandwidth, join.speed() * full).is_some_and(|ratio| !target.exceeds(ratio));
        let pinned = settings.uplinks.is_some();
        Self {
            bundle,
            join,
            wants: Vec::new(),
            full,
            capacity,
            width,
            grows: false,
            pinned,
            exact,
            full_bandwidth,
        }
    }

    /// The same switches with every host port in use.
    pub fn filled(&self) -> Self {
        Self { wants: vec![self.full; self.wants.len()], ..self.clone() }
    }

    /// Says how many uplinks the busiest switch wants, or a full one where `busiest` is `None`.
    pub fn explain(&self, busiest: Option<Gbps>, target: Ratio, working: &mut Working) {
        let uplinks =
            format!("*{}* × {}", self.wants.iter().max().unwrap_or(&0), self.join.speed().port_speed());
        working.say(match busiest {
            _ if self.pinned => format!("Uplinks are pinned at {uplinks}"),
            Some(down) => format!("{down} down at {target} asks for {uplinks} up"),
            None => format!("When full, {} down at {target} asks for {uplinks} up", self.full_bandwidth),
        });
    }

    /// A full leaf's exact uplink count is met by raising the spines. Other counts may be rounded up.
    fn is_rigid(&self, want: u32) -> bool {
        self.pinned || (self.exact && want == self.full)
    }

    /// A want as the nearest equal number of links to each of `spines`, upwards if ports allow.
    pub fn evened(&self, want: u32, spines: u32) -> u32 {
        let per_pair = want.div_ceil(spines).min(self.capacity / spines);
        if self.pinned || per_pair == 0 { want } else { per_pair * spines }
    }
}

/// For each feed, a number for each of its switches.
pub type PerSwitch = Vec<Vec<u32>>;

impl Sizer<'_> {
    /// Sizes a spine group that has no tier above it.
    pub(super) fn size_spines(
        &self,
        fabric: &Fabric,
        (group, settings): (&Group, &SwitchSettings),
        feeds: &[Feed],
        plan: &mut FabricPlan,
    ) {
        let room = &self.rooms[self.index(group.id)];
        let mut working = self.working(group);
        let pods = each_switch(feeds, |_, _| 0);
        let wants = each_switch(feeds, |_, want| want);
        let enough = enough_ports(feeds, room, Tier::Spine, &mut working);
        let most = feeds.iter().map(|feed| feed.capacity).filter(|capacity| *capacity > 0).min();
        let least = enough.max(settings.at_least.unwrap_or(1).min(most.unwrap_or(u32::MAX)));

        let has_ports = room.holds(&load(feeds, &each_switch(feeds, |_, _| 1), 1));
        let search = |least| even_count(feeds, room, least..=most?);
        let even = has_ports.then(|| search(least).or_else(|| search(enough))).flatten();
        // Leaves that no count of spines can stripe evenly have outgrown two tiers too.
        let reached = has_ports && (even.is_some() || most.is_none() || group.count != Count::Auto);
        let count = group.count.pinned().or(even).unwrap_or(least);
        plan.misses_spines |= most.is_some_and(|most| count > most);
        let uplinks = if reached { stripe(feeds, &pods, count, room) } else { wants };
        let is_fair = even.is_some_and(|even| even >= least && (feeds.len() == 1 || even < 2 * least));
        if group.count == Count::Auto && has_ports && !is_fair && Some(least) <= most {
            plan.retry_from = plan.retry_from.or(Some(least));
        }
        working.top_tier(group.count, Tier::Spine, [enough, least, count]);
        working.in_planes(count, fabric.planes);

        if !reached {
            plan.outgrown.push(group.id);
            plan.findings.push(self.needs_third_tier(fabric, group, feeds, has_ports));
        }
        self.record_uplinks(group, feeds, (uplinks, pods), count, Spread::Striped, plan);
        plan.set_count(self.index(group.id), count, Shape::default(), working);
    }

    /// Stores the uplinks of each feed, and warns where there are fewer than it wanted.
    pub(super) fn record_uplinks(
        &self,
        upper: &Group,
        feeds: &[Feed],
        (uplinks, pods): (PerSwitch, PerSwitch),
        uppers: u32,
        spread: Spread,
        plan: &mut FabricPlan,
    ) {
        for ((feed, uplinks), pods) in feeds.iter().zip(uplinks).zip(pods) {
            if let Some((want, got)) = feed.wants.iter().zip(&uplinks).find(|(want, got)| got < want) {
                let lower = self.design.title(self.design.bundles[feed.bundle].from);
                let tier = upper.tier().unwrap_or(Tier::Spine);
                let message = format!(
                    "{lower}: {} can take only {got} of each switch's {want} uplinks evenly.",
                    tier.counted(upper.count.pinned().unwrap_or(uppers))
                );
                let fix = size_automatically(upper);
                plan.findings.push(
                    Finding::warning(Code::UplinksTrimmed, Subject::Group(upper.id), message).with_fix(fix),
                );
            }
            if let Some((want, got)) = feed.wants.iter().zip(&uplinks).filter(|(want, got)| got != want).max()
            {
                let change = format!(
                    "{} from {want} to *{got}* a switch",
                    if got > want { "rounded up" } else { "trimmed" }
                );
                let lower = self.index(self.design.bundles[feed.bundle].from);
                plan.say(lower, format!("Uplinks are {change}, to be equal over {uppers} above"));
                plan.say(
                    self.index(upper.id),
                    format!("For equal links, the {} uplinks are {change}", feed.join.speed().port_speed()),
                );
            }
            let wiring = UplinkWiring {
                join: feed.join,
                uplinks,
                pods,
                uppers,
                width: feed.width,
                spread,
                grows: feed.grows,
            };
            plan.wirings.push((feed.bundle, Wiring::Uplinks(wiring)));
        }
    }

    fn needs_third_tier(&self, fabric: &Fabric, spine: &Group, feeds: &[Feed], has_ports: bool) -> Finding {
        let leaves = Tier::Leaf.counted(feeds.iter().map(|feed| feed.wants.len() as u32).sum());
        let model = &self.groups[self.index(spine.id)].hardware.model.name;
        let cause = if has_ports {
            format!("no count of {model} spines takes all the uplinks of {leaves} evenly")
        } else {
            format!("one {model} spine has too few ports to reach all {leaves}")
        };
        let message = format!("{}: {cause}, so two tiers cannot join them.", fabric.name);
        Finding::error(Code::NeedsThirdTier, Subject::Group(spine.id), message)
    }
}

pub fn each_switch(feeds: &[Feed], number: impl Fn(&Feed, u32) -> u32) -> PerSwitch {
    feeds.iter().map(|feed| feed.wants.iter().map(|want| number(feed, *want)).collect()).collect()
}

/// What the busiest of `uppers` switches carries when uplinks are spread over them.
pub fn load(feeds: &[Feed], uplinks: &PerSwitch, uppers: u32) -> Load {
    let mut load = Load::default();
    for (feed, uplinks) in feeds.iter().zip(uplinks) {
        load.add(feed.join.upper, uplinks.iter().sum::<u32>().div_ceil(uppers));
    }
    load
}

/// The fewest upper switches that have a port for every uplink.
pub fn enough_ports(feeds: &[Feed], room: &Room, tier: Tier, working: &mut Working) -> u32 {
    let Some(first) = feeds.first() else {
        working.say("Nothing is wired to these switches yet".to_owned());
        return 1;
    };
    let total = load(feeds, &each_switch(feeds, |_, want| want), 1);
    let bank = first.join.upper.bank;
    let by_bank = feeds
        .iter()
        .map(|feed| feed.join.upper.bank)
        .map(|bank| total.cages(bank).div_ceil(room.cages[bank].max(1)));
    let enough = by_bank.max().unwrap_or(1).max(total.links().div_ceil(room.links.max(1))).max(1);
    let lower = if tier == Tier::Core { Tier::Spine } else { Tier::Leaf };
    for feed in feeds {
        let (switches, links) = (feed.wants.len() as u32, feed.wants.iter().sum::<u32>());
        let uplinks = format!("*{}* × {}", thousands(links), feed.join.speed().port_speed());
        working.say(match feed.wants.first().filter(|each| feed.wants.iter().all(|want| want == *each)) {
            Some(&each) => {
                format!("{} × {} make {uplinks}", lower.counted(switches), counted(each, "uplink", "uplinks"))
            }
            None => format!("{} send up {uplinks}", lower.counted(switches)),
        });
    }
    let result =
        format!("*{}* {}", thousands(enough), if enough == 1 { tier.nouns().0 } else { tier.nouns().1 });
    working.say(if feeds.iter().all(|feed| feed.join.upper == first.join.upper) {
        format!(
            "{} links ÷ {} ports need {result}",
            thousands(total.links()),
            room.links_of(first.join.upper)
        )
    } else {
        format!(
            "They take {} cages, which ÷ {} need {result}",
            thousands(total.cages(bank)),
            room.cages[bank]
        )
    });
    enough
}

/// The smallest count in a range that stripes every wanted uplink evenly, under the strictest rule that has one.
fn even_count(feeds: &[Feed], room: &Room, range: RangeInclusive<u32>) -> Option<u32> {
    let (least, most) = range.into_inner();
    let search = |limit: u32, accepts: &dyn Fn(&Feed, u32, u32) -> bool| {
        (least..=most.min(limit)).find(|&spines| {
            let acceptable = |feed: &Feed| {
                feed.wants.iter().all(|&want| {
                    let uplinks = feed.evened(want, spines);
                    uplinks.is_multiple_of(spines) && accepts(feed, want, uplinks)
                })
            };
            let uplinks = || each_switch(feeds, |feed, want| feed.evened(want, spines));
            feeds.iter().all(acceptable) && room.holds(&load(feeds, &uplinks(), spines))
        })
    };
    // A want that was itself rounded up to meet the ratio is not worth more spines, if a third more avoids them.
    let is_near = |feed: &Feed, want: u32, uplinks: u32| {
        !feed.exact && !feed.pinned && (want..=want + want / 3).contains(&uplinks)
    };
    // Doubling the spines to spare a few uplinks would be no bargain.
    search(2 * least - 1, &|feed, want, uplinks| uplinks == want || is_near(feed, want, uplinks))
        .or_else(|| {
            search(most, &|feed, want, uplinks| uplinks == want || (uplinks > want && !feed.is_rigid(want)))
        })
        .or_else(|| search(most, &|_, want, uplinks| uplinks >= want))
}

/// Uplinks over a given number of spines in each pod, trimmed evenly until the spines hold them.
pub fn stripe(feeds: &[Feed], pods: &PerSwitch, spines: u32, room: &Room) -> PerSwitch {
    let evened = each_switch(feeds, |feed, want| feed.evened(want, spines));
    let steps = evened.iter().flatten().map(|uplinks| uplinks.div_ceil(spines)).max().unwrap_or(1).max(1);
    let at = |step: u32| {
        each_switch(feeds, |feed, want| {
            let uplinks = feed.evened(want, spines);
            ((uplinks.div_ceil(spines) * step / steps).max(1) * spines).min(uplinks)
        })
    };
    let fits =
        |uplinks: &PerSwitch| pod_loads(feeds, pods, uplinks, spines).iter().all(|load| room.holds(load));
    (1..=steps).rev().map(at).find(fits).unwrap_or_else(|| at(1))
}

/// What the busiest spine of each pod carries.
pub fn pod_loads(feeds: &[Feed], pods: &PerSwitch, uplinks: &PerSwitch, spines: u32) -> Vec<Load> {
    let count = pods.iter().flatten().max().map_or(0, |last| *last as usize + 1);
    let mut loads = vec![Load::default(); count];
    for ((feed, pods), uplinks) in feeds.iter().zip(pods).zip(uplinks) {
        let mut links = vec![0; count];
        pods.iter().zip(uplinks).for_each(|(pod, uplinks)| links[*pod as usize] += uplinks);
        loads
            .iter_mut()
            .zip(links)
            .for_each(|(load, links)| load.add(feed.join.upper, links.div_ceil(spines)));
    }
    loads
}
