//! The fourth stage: a cable, or transceivers and fibre, for every link.

mod choose;
mod findings;
mod generic;
mod optics;
mod parts;
mod sets;

use std::collections::BTreeMap;

use crate::catalog::{Catalog, Technology};
use crate::document::{Design, Fabric, Ownership};
use crate::finding::{Finding, Subject};
use crate::line::{Line, Supply, Use};
use crate::units::{Metres, Watts};
use crate::wire::{Link, PortMap};
use findings::Trouble;
use parts::{Kit, Parts};
use sets::{CageNumbers, Port, Shape, Steps, Strand};

/// The media of a design.
#[derive(Clone, Debug, Default)]
pub struct Fitting {
    parts: Parts,
    /// In the order of the links that are cabled now.
    links: Vec<Option<Fitted>>,
    /// By group.
    watts: Vec<Watts>,
    /// How many serial numbers have been given out.
    cables: u32,
    modules: u32,
}

/// One piece of a part.
#[derive(Clone, Copy, Debug)]
struct Piece {
    part: u32,
    serial: u32,
}

#[derive(Clone, Copy, Debug)]
struct Fitted {
    /// The first of those that lie abreast.
    cable: Piece,
    abreast: u32,
    modules: Option<[Piece; 2]>,
}

/// The parts that carry one link. Parts are named as in the bill of materials.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkMedia {
    /// The cable or fibre.
    pub part: String,
    /// Its stock length.
    pub metres: Metres,
    /// The serial numbers of the cables or fibres that carry the link. Links on one assembly share one.
    pub cables: std::ops::Range<u32>,
    /// The transceivers at the link's lower and upper ends, and their serial numbers.
    pub modules: [Option<(String, u32)>; 2],
}

/// Fits the links that are cabled now, and those reserved for growth.
pub(crate) fn fit(
    catalog: Catalog,
    design: &Design,
    map: &PortMap,
    length: impl Fn(&Link) -> Metres,
) -> (Fitting, Vec<Finding>) {
    let links: Vec<&Link> = map.links.iter().chain(&map.reserved).collect();
    let fabrics: Vec<_> = design.bundles.iter().map(|bundle| design.fabric_of(bundle.to)).collect();
    let (numbers, steps) = (CageNumbers::new(map), Steps::new(catalog));
    let mut fitting = Fitting {
        links: vec![None; map.links.len()],
        watts: vec![Watts(0.0); map.groups.len()],
        ..Fitting::default()
    };
    let mut troubles = vec![Trouble::default(); design.bundles.len()];
    let (mut known, mut kits) = (BTreeMap::<Shape, usize>::new(), Vec::new());
    let mut places_in_set = vec![u32::MAX; numbers.count];
    let mut shape = Shape { strands: Vec::new(), cages: Vec::new(), technology: Technology::Ethernet };
    let (mut previous, mut number, mut members) = (shape.clone(), 0, Vec::new());
    let gathered = sets::gather(&links, &numbers);
    let mut sets: Vec<_> = gathered.chunk_by(|left, right| left.0 == right.0).collect();
    // Serial numbers follow the grown design, so that growing relabels no cable.
    if !map.grown_places.is_empty() {
        sets.sort_by_cached_key(|set| set.iter().map(|(_, link)| map.grown_places[*link as usize]).min());
    }
    for set in sets {
        members.clear();
        members.extend(set.iter().map(|&(_, index)| (index as usize, links[index as usize])));
        shape.strands.clear();
        shape.cages.clear();
        for (_, link) in &members {
            let cages = [link.lower, link.upper].map(|end| {
                let place = &mut places_in_set[numbers.of(end)];
                if *place == u32::MAX {
                    *place = shape.cages.len() as u32;
                    shape.cages.push(Port::at(map, end));
                }
                *place as usize
            });
            let bundle = usize::from(link.bundle);
            shape.technology = fabrics[bundle].map_or(Technology::Ethernet, |fabric| fabric.technology);
            shape.strands.push(Strand {
                centimetres: steps.round_up(length(link)),
                cages,
                parts: [link.lower.part, link.upper.part],
                preference: design.bundles[bundle].media,
            });
        }
        // Neighbouring sets are mostly alike, which spares the lookup.
        if shape != previous {
            number = known.get(&shape).copied().unwrap_or_else(|| {
                kits.push(choose::choose(catalog, &shape).map(|offer| fitting.parts.kit(&shape, offer)));
                *known.entry(shape.clone()).or_insert(kits.len() - 1)
            });
        }
        for ((_, link), strand) in members.iter().zip(&shape.strands) {
            let trouble = &mut troubles[usize::from(link.bundle)];
            match &kits[number] {
                None => trouble.no_medium(length(link), &shape),
                Some(kit) if kit.offer.disappoints(strand) => trouble.not_preferred(),
                Some(_) => {}
            }
        }
        if let Some(kit) = &kits[number] {
            fitting.install(design, &fabrics, &members, &shape, kit);
        }
        std::mem::swap(&mut shape, &mut previous);
    }
    let findings = troubles.iter().zip(&design.bundles);
    (fitting, findings.flat_map(|(trouble, bundle)| trouble.findings(catalog, design, bundle)).collect())
}

impl Fitting {
    /// What carries `map.links[link]`. `None` where nothing fits.
    pub fn media(&self, link: usize) -> Option<LinkMedia> {
        let Fitted { cable, abreast, modules } = (*self.links.get(link)?)?;
        let name = |piece: Piece| self.parts.0[piece.part as usize].0.part.clone();
        Some(LinkMedia {
            part: name(cable),
            metres: self.parts.0[cable.part as usize].1,
            cables: cable.serial..cable.serial + abreast,
            modules: [0, 1].map(|side| modules.map(|pieces| (name(pieces[side]), pieces[side].serial))),
        })
    }

    /// The serial number of a link's first cable, without the cost of naming its parts.
    pub(crate) fn first_cable(&self, link: usize) -> Option<u32> {
        Some((*self.links.get(link)?)?.cable.serial)
    }

    /// The same with its part, and how many lie abreast.
    pub(crate) fn cable(&self, link: usize) -> Option<(u32, &str, u32)> {
        let Fitted { cable, abreast, .. } = (*self.links.get(link)?)?;
        Some((cable.serial, &self.parts.0[cable.part as usize].0.part, abreast))
    }

    /// What the modules and cable ends in a group's devices draw now.
    pub(crate) fn watts_in(&self, group: usize) -> Watts {
        self.watts.get(group).copied().unwrap_or_default()
    }

    /// Transceivers, cables and fibres.
    pub(crate) fn lines(&self) -> Vec<Line> {
        self.parts.lines()
    }

    /// Counts each piece of a set at the first link that needs it. Links cabled now come before reserved ones.
    fn install(
        &mut self,
        design: &Design,
        fabrics: &[Option<&Fabric>],
        members: &[(usize, &Link)],
        shape: &Shape,
        kit: &Kit,
    ) {
        let abreast = kit.offer.abreast;
        // Cages and runs are numbered in the order that the links first meet them.
        let (mut cages_met, mut runs_met) = (0, 0);
        for ((&(index, link), strand), &run) in members.iter().zip(&shape.strands).zip(&kit.offer.runs) {
            let (bundle, is_now) = (usize::from(link.bundle), index < self.links.len());
            let used = |supply, count| Use {
                subject: Some(Subject::Bundle(design.bundles[bundle].id)),
                fabric: fabrics[bundle].map(|fabric| fabric.id),
                supply,
                now: if is_now { count } else { 0 },
                later: if is_now { 0 } else { count },
            };
            if run == runs_met {
                runs_met += 1;
                self.parts.count(kit.carriers[run], used(Supply::Bought, abreast));
            }
            for (end, cage) in [link.lower, link.upper].into_iter().zip(strand.cages) {
                if cage < cages_met {
                    continue;
                }
                cages_met += 1;
                let (group, (module, watts)) = (usize::from(end.group), kit.plugs[cage]);
                if is_now {
                    self.watts[group] += watts;
                }
                if let Some(module) = module {
                    let is_external = design.groups[group].ownership == Ownership::External;
                    self.parts
                        .count(module, used(if is_external { Supply::Customer } else { Supply::Bought }, 1));
                }
            }
            if is_now {
                let module = |cage: usize| {
                    Some(Piece { part: kit.plugs[cage].0?, serial: self.modules + cage as u32 })
                };
                let modules = module(strand.cages[0]).zip(module(strand.cages[1])).map(Into::into);
                let cable = Piece { part: kit.carriers[run], serial: self.cables + run as u32 * abreast };
                self.links[index] = Some(Fitted { cable, abreast, modules });
            }
        }
        self.cables += runs_met as u32 * abreast;
        self.modules += if kit.offer.modules.is_empty() { 0 } else { cages_met as u32 };
    }
}
