//! Each wire as a listed link, in the modes that join its two cages.

use std::collections::{BTreeMap, BTreeSet};

use super::groups::Party;
use super::network::{Network, Wire};
use super::{FoundRun, Termination, words};
use crate::catalog::{Role, Technology};
use crate::document::{Assumption, Bundle, BundleId, Design, ListedEnd, ListedLink, Problem, is_port_name};
use crate::schedule::name_port;
use crate::size::{Ends, Join};
use crate::units::Gbps;

/// By device and cage, the mode that it has been put in.
type Settled = BTreeMap<(usize, u32), usize>;

impl Network<'_> {
    /// Adds the bundles, and what was assumed of their speeds.
    pub fn wire(&mut self, parties: &[Party], design: &mut Design) -> Vec<FoundRun> {
        for (place, fabric) in design.fabrics.iter_mut().enumerate() {
            fabric.technology = self.technology(parties, place);
        }
        let mut runs: BTreeMap<_, Vec<&Wire>> = BTreeMap::new();
        for wire in &self.wires {
            let groups = wire.plugs.each_ref().map(|plug| self.nodes[plug.node].group);
            runs.entry((groups, wire.role, &wire.run, wire.gbps, wire.is_stated)).or_default().push(wire);
        }
        let mut bundles: BTreeMap<([usize; 2], Option<Role>, Gbps), Vec<ListedLink>> = BTreeMap::new();
        let (mut settled, mut found, mut guessed) = (Settled::new(), Vec::<FoundRun>::new(), BTreeSet::new());
        let mut names = vec![BTreeSet::new(); parties.len()];
        for ((groups, role, name, gbps, is_stated), mut waiting) in runs {
            let [Some(lower), Some(upper)] = groups.map(|group| parties[group].hardware.as_ref()) else {
                continue;
            };
            let Some(fabric) = design.fabric_of(parties[groups[1]].group.id) else { continue };
            let ends = Ends { catalog: self.catalog, technology: fabric.technology, lower, upper };
            let all = ends.joins(role, is_stated.then_some(gbps));
            let joins: Vec<Join> =
                all.iter().flatten().copied().filter(|join| join.speed() <= gbps).collect();
            let is_assumed = !is_stated && groups.iter().any(|group| parties[*group].is_assumed);
            if found.iter().all(|run| run.name != *name) {
                found.push(FoundRun { name: name.clone(), links: 0, role, gbps, is_assumed });
            }
            while let Some(join) = self.best_join(ends, &joins, &waiting, &settled) {
                waiting.retain(|wire| {
                    let Some(link) = self.link(ends, wire, join, &settled) else { return true };
                    settled.insert((wire.plugs[0].node, link.from.cage), join.lower.mode_index);
                    settled.insert((wire.plugs[1].node, link.to.cage), join.upper.mode_index);
                    for (side, hardware, end, port) in
                        [(0, lower, link.from, join.lower), (1, upper, link.to, join.upper)]
                    {
                        let usual = name_port(hardware, end.cage, port.mode, end.part).unwrap_or_default();
                        let Termination { port, leg, .. } = wire.plugs[side].end;
                        names[groups[side]]
                            .insert((usual, leg.map_or(port.clone(), |leg| format!("{port}/{}", leg + 1))));
                    }
                    bundles.entry((groups, role, join.speed())).or_default().push(link);
                    found.iter_mut().rfind(|run| run.name == *name).into_iter().for_each(|run| {
                        (run.links, run.gbps) = (run.links + 1, join.speed());
                    });
                    false
                });
            }
            guessed.extend(is_assumed.then_some(fabric.id));
            let cause = all.err().map(|mismatch| ends.explain(mismatch, role, is_stated.then_some(gbps)));
            self.problems.extend(waiting.iter().map(|wire| unwired(wire, ends, cause.clone())));
        }
        for (id, ((groups, role, gbps), links)) in (1..=u16::MAX).zip(bundles) {
            let [from, to] = groups.map(|group| parties[group].group.id);
            design.bundles.push(Bundle {
                gbps: Some(gbps),
                links,
                ..Bundle::new(BundleId(id), from, to, role)
            });
        }
        design.groups.iter_mut().zip(names).for_each(|(group, names)| group.port_names = given_names(names));
        design.assumptions.extend(guessed.into_iter().map(Assumption::Speeds));
        found
    }

    /// The one that all its cages speak, and between two the one that its names suggest.
    fn technology(&self, parties: &[Party], fabric: usize) -> Technology {
        let wires = || self.wires.iter().filter(|wire| self.nodes[wire.plugs[1].node].fabric == Some(fabric));
        let speaks = |technology: Technology| {
            wires().flat_map(|wire| &wire.plugs).all(|plug| {
                let hardware = parties[self.nodes[plug.node].group].hardware.as_ref();
                let bank =
                    hardware.zip(plug.seat.as_ref()).and_then(|(hardware, seat)| hardware.bank_at(seat.cage));
                bank.is_none_or(|(_, bank)| bank.technologies.contains(&technology))
            })
        };
        let is_named = |wire: &Wire| {
            let mut names = wire
                .plugs
                .iter()
                .flat_map(|plug| [&plug.end.device, &plug.end.port])
                .chain([&wire.cable.fabric]);
            names.any(|name| words::is_infiniband(name))
        };
        let is_infiniband =
            speaks(Technology::InfiniBand) && (!speaks(Technology::Ethernet) || wires().any(is_named));
        if is_infiniband { Technology::InfiniBand } else { Technology::Ethernet }
    }

    /// The one that holds the most wires, and of those the fastest.
    fn best_join(&self, ends: Ends, joins: &[Join], wires: &[&Wire], settled: &Settled) -> Option<Join> {
        let merit = |join: &Join| {
            let held = wires.iter().filter(|wire| self.link(ends, wire, *join, settled).is_some()).count();
            let is_plain = !join.upper.mode.disables_neighbour && !join.lower.mode.disables_neighbour;
            (held, join.speed(), is_plain, join.upper.mode.cage_rate() + join.lower.mode.cage_rate())
        };
        let rated = joins.iter().rev().map(|join| (merit(join), *join));
        rated.filter(|((held, ..), _)| *held > 0).max_by_key(|(merit, _)| *merit).map(|(_, join)| join)
    }

    fn link(&self, ends: Ends, wire: &Wire, join: Join, settled: &Settled) -> Option<ListedLink> {
        let [from, to] =
            [(0, ends.lower, join.lower), (1, ends.upper, join.upper)].map(|(side, hardware, port)| {
                let plug = &wire.plugs[side];
                let seat =
                    plug.seat.as_ref().filter(|seat| hardware.banks[port.bank].cages.contains(&seat.cage))?;
                let part = *seat.parts.get(&port.mode_index)?;
                let is_free =
                    settled.get(&(plug.node, seat.cage)).is_none_or(|mode| *mode == port.mode_index);
                is_free.then_some(ListedEnd {
                    device: self.nodes[plug.node].ordinal,
                    cage: seat.cage,
                    split: port.mode.links,
                    part,
                })
            });
        Some(ListedLink { from: from?, to: to? })
    }
}

/// From each port's usual name with its listed one. None are kept unless all devices of the group agree.
fn given_names(pairs: BTreeSet<(String, String)>) -> BTreeMap<String, String> {
    let (usual, listed): (BTreeSet<&String>, BTreeSet<&String>) =
        pairs.iter().map(|(usual, listed)| (usual, listed)).unzip();
    let agree = usual.len() == pairs.len()
        && listed.len() == pairs.len()
        && listed.iter().all(|name| is_port_name(name));
    pairs.into_iter().filter(|(usual, listed)| agree && usual != listed).collect()
}

fn unwired(wire: &Wire, ends: Ends, cause: Option<String>) -> Problem {
    let [lower, upper] =
        [(0, ends.lower), (1, ends.upper)].map(|(side, hardware)| (&wire.plugs[side], &hardware.model.name));
    let message =
        cause.unwrap_or_else(|| match [lower, upper].into_iter().find(|(plug, _)| plug.seat.is_none()) {
            Some((plug, model)) => {
                format!("{} ({model}) has no port {}.", plug.end.device, plug.end.port)
            }
            None => format!(
                "{} of the {} and {} of the {} have no breakout in common at {}.",
                lower.0.end.port,
                lower.1,
                upper.0.end.port,
                upper.1,
                wire.gbps.port_speed()
            ),
        });
    Problem { row: wire.cable.row, message }
}
