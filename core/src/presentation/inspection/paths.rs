//! Finds and counts the shortest paths between two devices of a fabric.
//!
//! Hosts do not forward, and parallel links make separate paths.

use std::collections::VecDeque;

use super::drawn_fabric::DrawnFabric;
use crate::pipeline::wire::{DeviceId, DeviceNumbering};

/// The shortest paths between two devices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShortestPaths {
    pub reach: Reach,
    pub count: u64,
    /// The number of the fabric's links on each path.
    pub length: u32,
    /// The port map's indexes of the links that are on any of the paths.
    pub links: Vec<usize>,
    /// The number of switches that any of the paths crosses.
    pub switch_count: u32,
}

/// What joins two devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// The fabric's switches.
    Fabric,
    /// Nothing but a way through the GPUs of some scale-up domain.
    ScaleUp,
    #[default]
    Nothing,
}

/// Finds the shortest paths over the links that work.
pub fn shortest_paths(drawn: &DrawnFabric, from: DeviceId, to: DeviceId) -> ShortestPaths {
    if drawn.is_device_down(from) || drawn.is_device_down(to) {
        return ShortestPaths::default();
    }

    // Only a job's own library sends through GPUs, and no job ends on a switch.
    let is_switch = |device: DeviceId| drawn.design.groups[device.group()].switch.is_some();
    let has_switch_end = is_switch(from) || is_switch(to);

    [Rule::Switches, Rule::StandbyLinks, Rule::ScaleUpDomains]
        .into_iter()
        .filter(|rule| *rule != Rule::ScaleUpDomains || !has_switch_end)
        .find_map(|rule| Search::new(drawn, rule, from, to).run())
        .unwrap_or_default()
}

/// Whether two devices are GPU servers of one scale-up domain.
pub(super) fn share_scale_up_domain(drawn: &DrawnFabric, one: DeviceId, other: DeviceId) -> bool {
    first_in_domain(drawn, one) == first_in_domain(drawn, other)
}

/// Returns the first server of a GPU server's scale-up domain. Any other device is by itself.
fn first_in_domain(drawn: &DrawnFabric, device: DeviceId) -> DeviceId {
    let place_in_domain = device.ordinal() % servers_per_domain(drawn, device);
    DeviceId::new(device.group(), device.ordinal() - place_in_domain)
}

/// Counts the servers in a full scale-up domain of a device's model.
fn servers_per_domain(drawn: &DrawnFabric, device: DeviceId) -> u32 {
    let model = &drawn.map().groups[device.group()].hardware.model;

    if model.gpu_count() > 0 {
        model.devices_per_enclosure().max(1)
    } else {
        1
    }
}

/// What a path may cross. Each rule allows more than the one before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rule {
    Switches,
    /// Traffic takes the links within a pair of leaves only when their spines do not join them.
    StandbyLinks,
    /// The servers of a scale-up domain count as one device, which forwards between its GPUs.
    ScaleUpDomains,
}

/// How far a device is from the start, and by how many shortest paths.
#[derive(Clone, Copy)]
struct Arrival {
    distance: u32,
    path_count: u64,
}

/// One link from a device, and the device at its far end.
struct Step {
    link: usize,
    to: DeviceId,
}

/// A breadth-first search under one rule.
struct Search<'a> {
    drawn: &'a DrawnFabric<'a>,
    rule: Rule,
    from: DeviceId,
    to: DeviceId,
    numbering: DeviceNumbering,
    /// By device number, how the search has reached the device.
    arrivals: Vec<Option<Arrival>>,
    /// By bundle index, whether the rule lets a path use the bundle.
    is_bundle_open: Vec<bool>,
}

impl<'a> Search<'a> {
    /// Prepares a search that has reached nothing yet.
    fn new(drawn: &'a DrawnFabric<'a>, rule: Rule, from: DeviceId, to: DeviceId) -> Self {
        let design = drawn.design;
        let numbering = DeviceNumbering::new(drawn.map());
        let is_open = |bundle| rule >= Rule::StandbyLinks || !design.is_standby_peer(bundle);

        let mut search = Self {
            drawn,
            rule,
            from,
            to,
            arrivals: vec![None; numbering.device_count()],
            numbering,
            is_bundle_open: design.bundles.iter().map(is_open).collect(),
        };
        search.from = search.node_of(from);
        search.to = search.node_of(to);
        search
    }

    /// Returns the shortest paths, or `None` if the rule allows none.
    fn run(mut self) -> Option<ShortestPaths> {
        self.spread();
        let arrival = self.arrival_at(self.to)?;

        let mut paths = ShortestPaths {
            reach: match self.rule {
                Rule::ScaleUpDomains => Reach::ScaleUp,
                _ => Reach::Fabric,
            },
            count: arrival.path_count,
            length: arrival.distance,
            ..ShortestPaths::default()
        };
        self.trace_back(&mut paths);
        Some(paths)
    }

    /// Reaches devices in order of distance, until all the paths to the end are counted.
    fn spread(&mut self) {
        let start = Arrival {
            distance: 0,
            path_count: 1,
        };
        self.arrivals[self.numbering.number_of(self.from)] = Some(start);

        let mut queue = VecDeque::from([self.from]);
        while let Some(device) = queue.pop_front()
            && device != self.to
        {
            let here = self.arrival_at(device).unwrap_or(start);
            let distance = here.distance + 1;

            for step in self.steps_from(device) {
                let slot = &mut self.arrivals[self.numbering.number_of(step.to)];
                let there = slot.get_or_insert_with(|| {
                    queue.push_back(step.to);
                    Arrival {
                        distance,
                        path_count: 0,
                    }
                });

                if there.distance == distance {
                    there.path_count = there.path_count.saturating_add(here.path_count);
                }
            }
        }
    }

    /// Walks back from the end, and collects the links and switches of every shortest path.
    fn trace_back(&self, paths: &mut ShortestPaths) {
        let mut is_on_path = vec![false; self.arrivals.len()];
        let mut unvisited = vec![self.to];
        let distance_of = |device| self.arrival_at(device).map(|arrival| arrival.distance);

        while let Some(device) = unvisited.pop() {
            let Some(previous_distance) = distance_of(device).and_then(|at| at.checked_sub(1))
            else {
                continue;
            };

            let is_switch = self.drawn.design.groups[device.group()].switch.is_some();
            paths.switch_count += u32::from(is_switch && device != self.to);

            for step in self.steps_from(device) {
                if distance_of(step.to) != Some(previous_distance) {
                    continue;
                }

                paths.links.push(step.link);
                let is_known = &mut is_on_path[self.numbering.number_of(step.to)];
                if !std::mem::replace(is_known, true) {
                    unvisited.push(step.to);
                }
            }
        }
    }

    /// Lists the links that a path may take from a device, or from the domain that it stands for.
    fn steps_from(&self, node: DeviceId) -> Vec<Step> {
        let group_size = self.drawn.map().groups[node.group()].is_installed.len() as u32;
        let device_count = match self.rule {
            Rule::ScaleUpDomains => servers_per_domain(self.drawn, node),
            _ => 1,
        };

        let mut steps = Vec::new();
        for ordinal in node.ordinal()..group_size.min(node.ordinal() + device_count) {
            for link in self.drawn.links_at(DeviceId::new(node.group(), ordinal)) {
                let ends = self.drawn.link(link);
                let lower = self.node_of(ends.lower.device_id());
                let upper = ends.upper.device_id();

                if self.is_link_open(link, lower) {
                    let to = if lower == node { upper } else { lower };
                    steps.push(Step { link, to });
                }
            }
        }
        steps
    }

    /// Whether a path may take a link whose lower end is on `lower`.
    fn is_link_open(&self, link: usize, lower: DeviceId) -> bool {
        let ends = self.drawn.link(link);
        if self.drawn.is_link_down(link) || !self.is_bundle_open[usize::from(ends.bundle)] {
            return false;
        }

        let is_from_host = self.drawn.components.host_port_role(link).is_some();
        let is_at_an_end = lower == self.from || lower == self.to;
        let has_forwarding_gpu =
            self.rule == Rule::ScaleUpDomains && self.drawn.map().gpu(ends.lower).is_some();

        !is_from_host || is_at_an_end || has_forwarding_gpu
    }

    /// Returns the device that stands for another in this search.
    fn node_of(&self, device: DeviceId) -> DeviceId {
        match self.rule {
            Rule::ScaleUpDomains => first_in_domain(self.drawn, device),
            _ => device,
        }
    }

    fn arrival_at(&self, device: DeviceId) -> Option<Arrival> {
        self.arrivals[self.numbering.number_of(device)]
    }
}
