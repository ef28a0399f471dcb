//! Tiers, by each switch's distance from the hosts, and fabrics, by which switches are joined.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::network::Network;
use super::words;
use crate::catalog::{Role, Technology};
use crate::document::MOST_PLANES;
use crate::document::{Fabric, FabricId, Problem, Tier, unused_name};
use crate::sets::Sets;

/// A leaf is wired to at most two busier ones, as a peer or for management.
const FEWEST_LEAVES: usize = 3;

/// The stems of some hosts, each with the role of its links.
type Hosts = BTreeSet<(Role, String)>;

impl Network<'_> {
    /// Also turns every wire so that its lower end is first.
    pub fn find_tiers(&mut self) {
        let (nodes, problems) = (&mut self.nodes, &mut self.problems);
        self.wires.retain_mut(|wire| {
            let is_host_end = wire
                .plugs
                .each_ref()
                .map(|plug| !nodes[plug.node].is_switch || words::is_management_port(&plug.end.port, true));
            if is_host_end == [true, true] {
                let [one, other] = wire.plugs.each_ref().map(|plug| nodes[plug.node].name);
                let message = format!("Neither {one} nor {other} is read as a switch with a data port here.");
                problems.push(Problem { row: wire.cable.row, message });
                return false;
            }
            wire.is_from_host = is_host_end.contains(&true);
            wire.plugs.rotate_left(usize::from(is_host_end[1]));
            true
        });
        let peers = self.peers();
        let mut hosts = vec![0; self.nodes.len()];
        self.wires.iter().filter(|wire| wire.is_from_host).for_each(|wire| hosts[wire.plugs[1].node] += 1);
        let is_leaf = |node: &usize| {
            let own = &self.nodes[*node];
            let busier: BTreeSet<&usize> =
                peers[*node].iter().filter(|peer| hosts[**peer] > hosts[*node]).collect();
            let named = words::tier(own.function).or(words::tier(own.name)).filter(|_| own.is_switch);
            // A spine may have a few hosts, such as fabric managers.
            let is_above = busier.len() >= if named > Some(Tier::Leaf) { 1 } else { FEWEST_LEAVES };
            named == Some(Tier::Leaf) || hosts[*node] > 0 && !is_above
        };
        let leaves: Vec<usize> = (0..self.nodes.len()).filter(is_leaf).collect();
        self.climb(leaves, &peers);
        // Where no host is listed, a list's first side is taken to be the lower.
        let firsts =
            self.wires.iter().map(|wire| wire.plugs[0].node).filter(|node| self.nodes[*node].is_switch);
        self.climb(firsts.collect(), &peers);
        for wire in self.wires.iter_mut().filter(|wire| !wire.is_from_host) {
            wire.plugs.sort_by_key(|plug| (self.nodes[plug.node].tier, &self.nodes[plug.node].stem));
        }
    }

    /// By node, the switches that its data ports are wired to.
    fn peers(&self) -> Vec<Vec<usize>> {
        let mut peers = vec![Vec::new(); self.nodes.len()];
        for wire in self.wires.iter().filter(|wire| !wire.is_from_host) {
            peers[wire.plugs[0].node].push(wire.plugs[1].node);
            peers[wire.plugs[1].node].push(wire.plugs[0].node);
        }
        peers
    }

    fn climb(&mut self, leaves: Vec<usize>, peers: &[Vec<usize>]) {
        let mut waiting: VecDeque<(usize, Tier)> =
            leaves.into_iter().map(|node| (node, Tier::Leaf)).collect();
        while let Some((node, tier)) = waiting.pop_front() {
            if self.nodes[node].tier.is_none() {
                self.nodes[node].tier = Some(tier);
                waiting.extend(peers[node].iter().map(|peer| (*peer, tier.above().unwrap_or(tier))));
            }
        }
    }

    /// Islands that the list names alike, or that serve the same hosts in the same role, are one fabric.
    pub fn find_fabrics(&mut self) -> Vec<Fabric> {
        let islands = self.islands();
        let mut served: BTreeMap<usize, (&str, Hosts)> = BTreeMap::new();
        for wire in &self.wires {
            let (name, hosts) = served.entry(islands[wire.plugs[1].node]).or_default();
            *name = if name.is_empty() { &wire.cable.fabric } else { name };
            hosts.extend(wire.role.map(|role| (role, self.nodes[wire.plugs[0].node].stem.clone())));
        }
        let (mut fabrics, mut places) = (Vec::<Fabric>::new(), BTreeMap::new());
        for (node, island) in self.nodes.iter_mut().zip(&islands).filter(|(node, _)| node.tier.is_some()) {
            let (name, hosts) = served.entry(*island).or_default();
            let role = hosts.first().map_or(Role::Compute, |(role, _)| *role);
            let main = hosts
                .iter()
                .filter(|(own, _)| *own == role && role != Role::Management)
                .map(|(_, stem)| stem.clone());
            let key = if name.is_empty() { Err((role, main.collect::<Vec<_>>())) } else { Ok(*name) };
            node.fabric = Some(*places.entry(key).or_insert_with(|| {
                let usual = Fabric::new(FabricId(fabrics.len() as u16 + 1), role, Technology::Ethernet);
                let name =
                    if name.is_empty() { usual.name.clone() } else { name.chars().take(150).collect() };
                fabrics.push(Fabric {
                    name: unused_name(&name, fabrics.iter().map(|other| &other.name)),
                    ..usual
                });
                fabrics.len() - 1
            }));
        }
        for (place, fabric) in fabrics.iter_mut().enumerate() {
            fabric.planes = self.find_planes(place, &islands);
        }
        fabrics
    }

    /// By node, the first that its data ports lead to.
    fn islands(&self) -> Vec<usize> {
        let pairs = self
            .peers()
            .into_iter()
            .enumerate()
            .flat_map(|(node, own)| own.into_iter().map(move |peer| (node, peer)));
        Sets::new(self.nodes.len(), pairs).firsts().collect()
    }

    /// Planes are unconnected copies whose names differ in one letter, as `leaf-a` and `leaf-b` do.
    fn find_planes(&mut self, fabric: usize, islands: &[usize]) -> u32 {
        let members: Vec<usize> =
            (0..self.nodes.len()).filter(|node| self.nodes[*node].fabric == Some(fabric)).collect();
        let Some(split) =
            members.iter().map(|node| without_plane(&self.nodes[*node].stem)).collect::<Option<Vec<_>>>()
        else {
            return 1;
        };
        let (mut planes, mut letters) = (BTreeMap::<&str, Vec<_>>::new(), BTreeMap::new());
        for (node, (stem, letter)) in members.iter().zip(&split) {
            planes.entry(letter).or_default().push((
                stem,
                self.nodes[*node].tier,
                self.nodes[*node].model.clone(),
            ));
            if *letters.entry(islands[*node]).or_insert(letter) != letter {
                return 1;
            }
        }
        planes.values_mut().for_each(|plane| plane.sort());
        if !(2..=MOST_PLANES as usize).contains(&planes.len())
            || planes.values().any(|plane| Some(plane) != planes.values().next())
        {
            return 1;
        }
        for (node, (stem, letter)) in members.iter().zip(&split) {
            self.nodes[*node].plane = planes.range(..letter.as_str()).count() as u32;
            self.nodes[*node].stem.clone_from(stem);
        }
        planes.len() as u32
    }
}

/// A stem without its last word of one letter, and that letter.
fn without_plane(stem: &str) -> Option<(String, String)> {
    let mut words: Vec<&str> = stem.split('-').filter(|word| *word != "plane").collect();
    let letter = words.remove(words.iter().rposition(|word| word.len() == 1)?);
    (!words.is_empty()).then(|| (words.join("-"), letter.to_owned()))
}
