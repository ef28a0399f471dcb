//! Everything in a design that can fail, and the links that each takes with it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Analysis;
use crate::catalog::{Kind, Role};
use crate::document::{Design, Fabric, FabricId, Population};
use crate::wire::{End, Link};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Element {
    /// A group's index, and an ordinal.
    Device(usize, u32),
    Link(usize),
    /// The cable that carries this link.
    Cable(usize),
    Plane(FabricId, u32),
    Rack(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ElementKind {
    Switch,
    StorageNode,
    Server,
    Plane,
    Rack,
    Cable,
    Link,
}

impl ElementKind {
    pub const ALL: [Self; 7] =
        [Self::Switch, Self::StorageNode, Self::Server, Self::Plane, Self::Rack, Self::Cable, Self::Link];

    pub fn plural(self) -> &'static str {
        match self {
            Self::Switch => "Switches",
            Self::StorageNode => "Storage nodes",
            Self::Server => "Servers",
            Self::Plane => "Planes",
            Self::Rack => "Racks",
            Self::Cable => "Cables",
            Self::Link => "Links",
        }
    }
}

/// A port map, indexed by device.
pub(crate) struct Inventory<'a> {
    pub design: &'a Design,
    pub analysis: &'a Analysis,
    /// By group, the number of its first device.
    firsts: Vec<usize>,
    /// By device number, the links that end on it.
    links_at: Vec<Vec<u32>>,
    /// By bundle.
    fabrics: Vec<Option<&'a Fabric>>,
}

impl<'a> Inventory<'a> {
    pub fn new(design: &'a Design, analysis: &'a Analysis) -> Self {
        let (mut firsts, mut devices) = (Vec::new(), 0);
        for group in &analysis.map.groups {
            firsts.push(devices);
            devices += group.present.len();
        }
        let mut links_at = vec![Vec::new(); devices];
        for (index, link) in (0..).zip(&analysis.map.links) {
            for end in [link.lower, link.upper] {
                links_at[firsts[usize::from(end.group)] + end.device as usize].push(index);
            }
        }
        let fabrics = design.bundles.iter().map(|bundle| design.fabric_of(bundle.to)).collect();
        Self { design, analysis, firsts, links_at, fabrics }
    }

    pub fn link(&self, link: usize) -> &'a Link {
        &self.analysis.map.links[link]
    }

    pub fn device_count(&self) -> usize {
        self.links_at.len()
    }

    /// A number from 0 for each device of the design.
    pub fn number(&self, end: End) -> usize {
        self.firsts[usize::from(end.group)] + end.device as usize
    }

    pub fn links_at(&self, group: usize, device: u32) -> impl Iterator<Item = usize> + Clone + '_ {
        self.links_at[self.firsts[group] + device as usize].iter().map(|link| *link as usize)
    }

    pub fn fabric(&self, link: usize) -> Option<&'a Fabric> {
        self.fabrics[usize::from(self.link(link).bundle)]
    }

    /// The role of the host port that a link starts on. A link between switches has none.
    pub fn role(&self, link: usize) -> Option<Role> {
        self.design.bundles[usize::from(self.link(link).bundle)].ports
    }

    /// Out-of-band management carries none of a job's traffic.
    pub fn carries_data(&self, link: usize) -> bool {
        self.role(link) != Some(Role::Management)
            && self.fabric(link).is_some_and(|fabric| fabric.role != Role::Management)
    }

    /// In order, each once.
    pub fn links(&self, element: Element) -> Vec<usize> {
        let mut links: Vec<usize> = match element {
            Element::Link(link) => vec![link],
            Element::Cable(link) => {
                let (own, cable) = (self.link(link), self.analysis.fitting.first_cable(link));
                let near = [own.lower, own.upper].map(|end| self.links_at(end.group.into(), end.device));
                let shares = |other: &usize| {
                    *other == link || cable.is_some() && self.analysis.fitting.first_cable(*other) == cable
                };
                near.into_iter().flatten().filter(shares).collect()
            }
            _ => {
                self.devices(element).into_iter().flat_map(|(group, own)| self.links_at(group, own)).collect()
            }
        };
        links.sort_unstable();
        links.dedup();
        links
    }

    /// The devices that an element takes down, each as its group's index and its ordinal.
    pub fn devices(&self, element: Element) -> Vec<(usize, u32)> {
        let map = &self.analysis.map;
        let mut devices = match element {
            Element::Device(group, device) => vec![(group, device)],
            Element::Link(_) | Element::Cable(_) => Vec::new(),
            Element::Rack(rack) => self.analysis.floor.devices_in(rack).to_vec(),
            Element::Plane(fabric, plane) => {
                let planes = self.design.fabric(fabric).map_or(1, |fabric| fabric.planes);
                let groups = self.design.switches(fabric).map(|(group, _)| self.design.index_of(group.id));
                let own = |group: usize| {
                    let per_plane = map.groups[group].present.len() as u32 / planes;
                    (plane * per_plane..(plane + 1) * per_plane).map(move |device| (group, device))
                };
                groups.flat_map(own).collect()
            }
        };
        devices.retain(|(group, device)| map.groups[*group].present[*device as usize]);
        devices
    }

    pub fn kind(&self, element: Element) -> ElementKind {
        match element {
            Element::Device(group, _) => match self.analysis.map.groups[group].hardware.model.kind {
                Kind::Switch => ElementKind::Switch,
                Kind::Storage => ElementKind::StorageNode,
                Kind::GpuServer | Kind::CpuServer => ElementKind::Server,
            },
            Element::Link(_) => ElementKind::Link,
            Element::Cable(_) => ElementKind::Cable,
            Element::Plane(..) => ElementKind::Plane,
            Element::Rack(_) => ElementKind::Rack,
        }
    }

    /// Every element that carries data. A cable with one link is that link, and a lone plane is its fabric.
    pub fn all(&self) -> Vec<Element> {
        let planar = self.design.fabrics.iter().filter(|fabric| fabric.planes > 1);
        let planes =
            planar.flat_map(|fabric| (0..fabric.planes).map(|plane| Element::Plane(fabric.id, plane)));
        let mut all = self.with_data(self.every_device().chain(planes));
        all.extend(self.population(Population::Racks));
        all.extend(self.population(Population::Cables).into_iter().filter(|own| self.links(*own).len() > 1));
        all.extend(self.population(Population::Links));
        all
    }

    pub fn population(&self, population: Population) -> Vec<Element> {
        let links = (0..self.analysis.map.links.len()).filter(|link| self.carries_data(*link));
        let of_kind = |kind| self.with_data(self.every_device().filter(|device| self.kind(*device) == kind));
        match population {
            Population::Switches => of_kind(ElementKind::Switch),
            Population::StorageNodes => of_kind(ElementKind::StorageNode),
            Population::Racks => self.with_data((0..self.analysis.floor.rack_count()).map(Element::Rack)),
            Population::Links => links.map(Element::Link).collect(),
            Population::Uplinks => {
                links.filter(|link| self.role(*link).is_none()).map(Element::Link).collect()
            }
            Population::Cables => {
                let mut seen = BTreeSet::new();
                let is_new = |link: &usize| {
                    self.analysis.fitting.first_cable(*link).is_some_and(|own| seen.insert(own))
                };
                links.filter(is_new).map(Element::Cable).collect()
            }
        }
    }

    fn every_device(&self) -> impl Iterator<Item = Element> + '_ {
        let map = &self.analysis.map;
        let own =
            |group: usize| map.groups[group].devices().map(move |device| Element::Device(group, device));
        map.groups_by_id().into_iter().flat_map(own)
    }

    fn with_data(&self, elements: impl Iterator<Item = Element>) -> Vec<Element> {
        elements
            .filter(|element| self.links(*element).into_iter().any(|link| self.carries_data(link)))
            .collect()
    }
}
