//! Three tiers: leaves gathered into pods under their own spines, and a core that joins the pods.

use super::joins::{Join, Port};
use super::room::{Load, Room};
use super::spines::{Feed, PerSwitch, each_switch, enough_ports, pod_loads, stripe};
use super::{FabricPlan, Shape, Sizer, Spread};
use crate::document::{Count, Fabric, Group, SwitchSettings, Tier, UplinkFill};
use crate::finding::{Code, Finding, Subject};
use crate::units::{counted, thousands};

impl Sizer<'_> {
    /// Sizes a spine group under a core, and returns what it asks of that core.
    pub(super) fn size_pods(
        &self,
        fabric: &Fabric,
        (group, settings): (&Group, &SwitchSettings),
        feeds: &[Feed],
        (bundle, join): (usize, Join),
        plan: &mut FabricPlan,
    ) -> Feed {
        let mut working = self.working(group);
        let whole = &self.rooms[self.index(group.id)];
        let ports: Vec<Port> = feeds.iter().map(|feed| feed.join.upper).collect();
        let target = fabric.target(settings);
        let room = whole.facing_down(&ports, Some(join.lower), settings, target, &mut working);

        let widest = spines_in_a_pod(feeds, &room, settings.at_least.unwrap_or(1));
        let pods = gather(feeds, &room, widest);
        let pod_count = pods.iter().flatten().max().map_or(1, |last| last + 1);
        let filled: Vec<Feed> = feeds.iter().map(Feed::filled).collect();
        // A lone pod that is far from full runs parallel links to fewer spines.
        let suffices = |spines: &u32| {
            let uplinks = each_switch(&filled, |feed, want| feed.evened(want, *spines));
            widest.is_multiple_of(*spines)
                && pod_loads(feeds, &pods, &uplinks, *spines).iter().all(|load| room.holds(load))
        };
        let fewest = (settings.at_least.unwrap_or(1)..widest)
            .find(suffices)
            .filter(|_| pod_count == 1 && !feeds.is_empty());
        let per_pod =
            group.count.pinned().map_or(fewest.unwrap_or(widest), |count| (count / pod_count).max(1));
        let count = group.count.pinned().unwrap_or(pod_count * per_pod);
        let uplinks = stripe(feeds, &pods, per_pod, &room);

        let leaves = Tier::Leaf.counted(pods.iter().map(|pods| pods.len() as u32).sum());
        let first_pod = pods.iter().flatten().filter(|pod| **pod == 0).count();
        working.say(format!("{leaves}, {first_pod} to a pod, make *{}*", counted(pod_count, "pod", "pods")));
        working.say(match group.count {
            Count::Pinned(_) => format!("Pinned at *{}*, which is {per_pod} a pod", thousands(count)),
            Count::Auto if fewest.is_some() => format!("Its uplinks stripe evenly over *{count}* spines"),
            Count::Auto => format!(
                "Each leaf links to {per_pod} spines, and {} × {per_pod} make *{}*",
                counted(pod_count, "pod", "pods"),
                thousands(count)
            ),
        });
        working.in_planes(count, fabric.planes);

        // The core is sized for full leaves, so that filling one moves no cable above it.
        let mut loads = pod_loads(feeds, &pods, &stripe(&filled, &pods, per_pod, &room), per_pod);
        if let (1, UplinkFill::Full, Some(&port)) = (pod_count, fabric.uplink_fill(settings), ports.first()) {
            let mut full = Load::default();
            full.add(port, room.links_of(port));
            loads.push(full);
        }
        let mut feed = Feed::new(bundle, join, whole, loads.iter(), (fabric, settings), per_pod);
        feed.wants = vec![feed.full; count.min(pod_count * per_pod) as usize];
        feed.explain(None, target, &mut working);

        self.record_uplinks(group, feeds, (uplinks, pods), per_pod, Spread::Striped, plan);
        plan.set_count(self.index(group.id), count, Shape { pods: pod_count, ..Shape::default() }, working);
        feed
    }

    /// Sizes a core group. Spine n of every pod goes to the same core switches.
    pub(super) fn size_core(
        &self,
        fabric: &Fabric,
        (group, settings): (&Group, &SwitchSettings),
        feeds: &[Feed],
        plan: &mut FabricPlan,
    ) {
        let room = &self.rooms[self.index(group.id)];
        let mut working = self.working(group);
        let enough = enough_ports(feeds, room, Tier::Core, &mut working);
        let fits = |cores: u32, uplinks: &dyn Fn(&Feed) -> u32| {
            let mut load = Load::default();
            for feed in feeds {
                let pods = (feed.wants.len() as u32).div_ceil(feed.width);
                load.add(feed.join.upper, pods * (feed.width * uplinks(feed)).div_ceil(cores));
            }
            room.holds(&load)
        };
        let is_even = |cores: u32, feed: &Feed, uplinks: u32| {
            (feed.width * uplinks).is_multiple_of(cores)
                && (cores.is_multiple_of(feed.width) || feed.width.is_multiple_of(cores))
        };
        let most = feeds.iter().map(|feed| feed.width * feed.full).max().unwrap_or(1).max(1);
        let reached = fits(most, &|feed| feed.full);
        let least = enough.max(settings.at_least.unwrap_or(1).min(most));

        let candidates = || (least..=most).filter(|&cores| reached && fits(cores, &|feed| feed.full));
        let count = group.count.pinned().unwrap_or_else(|| {
            let even = candidates().find(|&cores| feeds.iter().all(|feed| is_even(cores, feed, feed.full)));
            even.or_else(|| candidates().next()).unwrap_or(least)
        });
        working.top_tier(group.count, Tier::Core, [enough, least, count]);
        working.in_planes(count, fabric.planes);

        let steps = feeds.iter().map(|feed| feed.full).max().unwrap_or(1).max(1);
        let at = |feed: &Feed, step: u32| (feed.full * step / steps).max(1).min(feed.full);
        let step = (1..=steps).rev().find(|&step| fits(count, &|feed| at(feed, step))).filter(|_| reached);
        if !reached {
            plan.outgrown.push(group.id);
            let model = &self.groups[self.index(group.id)].hardware.model.name;
            let message = format!(
                "{}: one {model} core switch has too few ports to reach every pod. Choose a larger core, or more planes.",
                fabric.name
            );
            plan.findings.push(Finding::error(Code::PortsExhausted, Subject::Group(group.id), message));
        }
        let uplinks = each_switch(feeds, |feed, _| at(feed, step.unwrap_or(steps)));
        self.record_uplinks(
            group,
            feeds,
            (uplinks, each_switch(feeds, |_, _| 0)),
            count,
            Spread::Grouped,
            plan,
        );
        plan.set_count(self.index(group.id), count, Shape::default(), working);
    }
}

/// One spine for each uplink of a leaf lets a pod hold the most leaves. Where leaves differ, this is the
/// most spines that all of them stripe over evenly for at most a quarter more uplinks, or failing that
/// the fewest that give a pod room for two leaves.
fn spines_in_a_pod(feeds: &[Feed], room: &Room, at_least: u32) -> u32 {
    let uplinks = |feed: &Feed, spines: u32| feed.evened(feed.full, spines);
    let total = |spines: u32| -> u64 {
        feeds.iter().map(|feed| feed.wants.len() as u64 * u64::from(uplinks(feed, spines))).sum()
    };
    let is_even = |&spines: &u32| {
        feeds
            .iter()
            .all(|feed| uplinks(feed, spines) >= feed.full && uplinks(feed, spines).is_multiple_of(spines))
    };
    let is_roomy = |&spines: &u32| {
        feeds.iter().all(|feed| uplinks(feed, spines) / spines * 2 <= room.links_of(feed.join.upper))
    };
    let is_thrifty = |&spines: &u32| spines <= at_least || total(spines) * 4 <= total(1) * 5;
    let most = feeds.iter().map(|feed| feed.full).fold(at_least, u32::max);
    let even = || (1..=most).filter(is_even);
    let roomy = || even().filter(is_roomy);
    roomy().rfind(is_thrifty).or_else(|| roomy().next()).or_else(|| even().next_back()).unwrap_or(1)
}

/// The pod of each leaf, with room for it to fill. A set of leaves stays in one pod where a pod can hold it.
fn gather(feeds: &[Feed], room: &Room, spines: u32) -> PerSwitch {
    let (mut pod, mut load) = (0, Load::default());
    let mut place = |feed: &Feed| {
        let each = feed.evened(feed.full, spines).div_ceil(spines).max(1);
        let links = |set: &[u32]| each * set.len() as u32;
        let set_fits = each * feed.width <= room.links_of(feed.join.upper);
        let mut pods = Vec::new();
        for set in feed.wants.chunks(if set_fits { feed.width as usize } else { 1 }) {
            let was_empty = load.links() == 0;
            load.add(feed.join.upper, links(set));
            if !was_empty && !room.holds(&load) {
                (pod, load) = (pod + 1, Load::default());
                load.add(feed.join.upper, links(set));
            }
            pods.extend(std::iter::repeat_n(pod, set.len()));
        }
        pods
    };
    feeds.iter().map(&mut place).collect()
}
