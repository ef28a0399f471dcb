//! Assigning the hosts' links to leaves.
//!
//! A *set* is the leaves that serve the same hosts: a stripe of rails, a dual-homed pair, or one
//! leaf. Links are assigned in *batches*, each of which stays within one set.

use super::free_ports::{FreePorts, SwitchPortLoad};
use super::link_modes::PortMode;

/// A host group, as one leaf group sees it in one plane.
#[derive(Clone, Debug)]
pub(super) struct HostGroup {
    pub host_count: u32,
    /// The number of hosts that are sold as one rack, or 1.
    pub hosts_per_enclosure: u32,
    /// The links that each host has.
    pub links: Vec<HostLeafLink>,
}

/// One of a host's links to the leaves.
#[derive(Clone, Copy, Debug)]
pub(super) struct HostLeafLink {
    /// The port mode at the leaf.
    pub port: PortMode,
    /// The link's place on a rail. Links with no rail go to the leaves of a set in turn.
    pub rail: Option<RailPosition>,
}

/// The place of a link among a host's rails.
#[derive(Clone, Copy, Debug)]
pub(super) struct RailPosition {
    pub rail: u32,
    /// The link's index among the host's links on that rail.
    pub link_index: u32,
}

/// The rules for filling a set of leaves.
#[derive(Clone, Copy)]
pub(super) struct LeafAssigner<'a> {
    /// The ports that each leaf has for hosts.
    pub free_ports: &'a FreePorts,
    pub rails: u32,
    pub rails_per_leaf: u32,
    /// The number of leaves over which a host spreads the links of one rail.
    pub homing: u32,
    /// The most hosts that a set may serve, if the design limits that.
    pub hosts_per_set: Option<u32>,
    /// A limit on only those hosts that attach by rail, which keeps a set to one rack.
    pub rail_hosts_per_set: Option<u32>,
}

/// The leaves of one set, as they fill.
#[derive(Clone, Debug)]
pub(super) struct LeafSet {
    /// The host links on each leaf.
    pub loads: Vec<SwitchPortLoad>,
    pub host_count: u32,
    /// How many of those hosts attach by rail.
    rail_host_count: u32,
    /// The number of links with no rail so far, which decides the leaf of the next one.
    round_robin_count: u32,
}

/// The leaf of every host link, and the sets that result.
pub(super) struct LeafAssignments {
    pub sets: Vec<LeafSet>,
    /// For each host group, the leaf of each link, host by host. A link with `None` did not fit.
    pub leaves_by_host_group: Vec<Vec<Option<u32>>>,
}

/// The leaves of one group in one plane, with their hosts assigned.
pub(super) struct LeafLayout<'a> {
    pub assigner: LeafAssigner<'a>,
    pub host_groups: Vec<HostGroup>,
    pub assignments: LeafAssignments,
    pub leaf_count: u32,
}

impl HostGroup {
    /// Returns whether any of a host's links belongs to a rail.
    pub fn attaches_by_rail(&self) -> bool {
        self.links.iter().any(|link| link.rail.is_some())
    }

    /// Returns the number of links of all the hosts.
    fn link_count(&self) -> usize {
        self.host_count as usize * self.links.len()
    }

    /// Returns the link at a position among all of the group's links, counted host by host.
    fn link_at(&self, position: usize) -> HostLeafLink {
        self.links[position % self.links.len()]
    }
}

impl LeafAssignments {
    /// Returns the number of links that found no room.
    pub fn unassigned_links(&self) -> u32 {
        let leaves = self.leaves_by_host_group.iter().flatten();
        leaves.filter(|leaf| leaf.is_none()).count() as u32
    }
}

impl<'a> LeafLayout<'a> {
    /// Assigns hosts to a pinned number of leaves, or else to as many as they need.
    pub fn new(
        assigner: LeafAssigner<'a>,
        host_groups: Vec<HostGroup>,
        pinned_leaf_count: Option<u32>,
    ) -> Self {
        let leaves_per_set = assigner.leaves_per_set();
        let fixed_set_count = pinned_leaf_count.map(|count| count / leaves_per_set);
        let assignments = assigner.assign(&host_groups, fixed_set_count);
        let leaves_in_sets = assignments.sets.len() as u32 * leaves_per_set;

        Self {
            assigner,
            host_groups,
            assignments,
            leaf_count: pinned_leaf_count.unwrap_or(leaves_in_sets),
        }
    }

    /// Describes single leaves whose links are chosen already.
    pub fn from_chosen_leaves(
        assigner: LeafAssigner<'a>,
        host_groups: Vec<HostGroup>,
        leaves_by_host_group: Vec<Vec<Option<u32>>>,
        leaf_count: u32,
    ) -> Self {
        let mut sets = vec![assigner.empty_set(); leaf_count as usize];
        for (hosts, leaves) in host_groups.iter().zip(&leaves_by_host_group) {
            for (position, leaf) in leaves.iter().enumerate() {
                if let Some(leaf) = leaf {
                    sets[*leaf as usize].loads[0].add(hosts.link_at(position).port, 1);
                }
            }
        }

        Self {
            assigner,
            host_groups,
            assignments: LeafAssignments {
                sets,
                leaves_by_host_group,
            },
            leaf_count,
        }
    }

    /// Returns the number of whole sets of leaves.
    pub fn set_count(&self) -> u32 {
        self.assignments.sets.len() as u32
    }

    /// Whether a rack-scale system is too large for one set, and so is divided between several.
    pub fn splits_racks(&self) -> bool {
        let is_too_large = |hosts: &HostGroup| {
            hosts.hosts_per_enclosure > 1
                && self.assigner.full_set(hosts).host_count < hosts.hosts_per_enclosure
        };
        self.set_count() > 1 && self.host_groups.iter().any(is_too_large)
    }
}

impl LeafAssigner<'_> {
    /// Returns the number of leaves in a set.
    pub fn leaves_per_set(self) -> u32 {
        self.rails.div_ceil(self.rails_per_leaf) * self.homing
    }

    /// Assigns every host link to a leaf, filling one set after another.
    ///
    /// With a fixed number of sets, hosts go to them round-robin instead, so that no set stands
    /// empty and a new host moves no other.
    pub fn assign(
        self,
        host_groups: &[HostGroup],
        fixed_set_count: Option<u32>,
    ) -> LeafAssignments {
        let Some(set_count) = fixed_set_count else {
            return self.assign_by_filling(host_groups);
        };

        let round_robin = self.assign_round_robin(host_groups, set_count as usize);
        if round_robin.unassigned_links() == 0 {
            return round_robin;
        }

        // Round-robin can strand ports that filling would use, and a count that sizing chose must
        // still fit when it is pinned.
        let mut filled = self.assign_by_filling(host_groups);
        if filled.unassigned_links() > 0 || filled.sets.len() > set_count as usize {
            return round_robin;
        }
        filled.sets.resize(set_count as usize, self.empty_set());
        filled
    }

    /// Returns a set that is filled with as many hosts of one kind as it holds.
    pub fn full_set(self, hosts: &HostGroup) -> LeafSet {
        let mut set = self.empty_set();
        let mut leaf_by_link = Vec::new();

        // Batches are added until one does not fit, whatever number of hosts the group has.
        if let Some(batch_size) = self.filling_batch_size(hosts) {
            while self.try_assign(&mut set, 0, hosts, batch_size, &mut leaf_by_link) {}
        }
        set
    }

    /// Puts each batch in the last set, and opens a new set whenever that one is full.
    fn assign_by_filling(self, host_groups: &[HostGroup]) -> LeafAssignments {
        let mut sets = vec![self.empty_set()];
        let mut leaves_by_host_group = Vec::new();

        for hosts in host_groups {
            let batch_size = self.filling_batch_size(hosts);

            // The first link of the last set, once this group has opened a set of its own.
            let mut set_start = None;
            let leaves = assign_batches(hosts, batch_size, |size, leaf_by_link| {
                let last = sets.len() - 1;
                if self.try_assign(&mut sets[last], last, hosts, size, leaf_by_link) {
                    return true;
                }

                if let Some(start) = set_start {
                    self.repeat_full_set(&mut sets, hosts, start, leaf_by_link);
                }
                set_start = Some(leaf_by_link.len());

                let next = sets.len();
                sets.push(self.empty_set());
                self.try_assign(&mut sets[next], next, hosts, size, leaf_by_link)
            });
            leaves_by_host_group.push(leaves);
        }

        LeafAssignments {
            sets,
            leaves_by_host_group,
        }
    }

    /// Copies the last set, which a group's links from `start` on have filled, until no more than
    /// one set of links is left. That is much quicker than assigning them one by one.
    fn repeat_full_set(
        self,
        sets: &mut Vec<LeafSet>,
        hosts: &HostGroup,
        start: usize,
        leaf_by_link: &mut Vec<Option<u32>>,
    ) {
        // The next set fills alike only if it starts at the same link of a host.
        let links_per_set = leaf_by_link.len() - start;
        if !links_per_set.is_multiple_of(hosts.links.len()) {
            return;
        }

        let leaves_per_set = self.leaves_per_set();
        while leaf_by_link.len() + links_per_set < hosts.link_count() {
            sets.extend_from_within(sets.len() - 1..);

            let copy_start = leaf_by_link.len();
            leaf_by_link.extend_from_within(copy_start - links_per_set..);
            for leaf in leaf_by_link[copy_start..].iter_mut().flatten() {
                *leaf += leaves_per_set;
            }
        }
    }

    /// Puts each batch in the next of `set_count` sets that has room for it.
    fn assign_round_robin(self, host_groups: &[HostGroup], set_count: usize) -> LeafAssignments {
        let mut sets = vec![self.empty_set(); set_count];
        let mut leaves_by_host_group = Vec::new();
        let mut next_set = 0;

        for hosts in host_groups {
            let batch_size = self.largest_batch_size(hosts);
            let leaves = assign_batches(hosts, batch_size, |size, leaf_by_link| {
                for offset in 0..set_count {
                    let index = (next_set + offset) % set_count;
                    if self.try_assign(&mut sets[index], index, hosts, size, leaf_by_link) {
                        next_set = index + 1;
                        return true;
                    }
                }
                false
            });
            leaves_by_host_group.push(leaves);
        }

        LeafAssignments {
            sets,
            leaves_by_host_group,
        }
    }

    fn empty_set(self) -> LeafSet {
        LeafSet {
            loads: vec![SwitchPortLoad::default(); self.leaves_per_set() as usize],
            host_count: 0,
            rail_host_count: 0,
            round_robin_count: 0,
        }
    }

    /// Returns the batch size for filling sets, or `None` if no batch fits in a set.
    ///
    /// Hosts that may span sets go one link per leaf at a time, which leaves no port unused.
    fn filling_batch_size(self, hosts: &HostGroup) -> Option<usize> {
        if !self.may_span_sets(hosts) {
            return self.largest_batch_size(hosts);
        }

        let one_per_leaf = self.leaves_per_set() as usize;
        if self.fits_empty_set(hosts, one_per_leaf) {
            Some(one_per_leaf)
        } else {
            None
        }
    }

    /// Returns the first batch size that fits in a set: a rack's links, a host's, or one per leaf.
    fn largest_batch_size(self, hosts: &HostGroup) -> Option<usize> {
        let links_per_host = hosts.links.len();
        let links_per_enclosure = links_per_host * hosts.hosts_per_enclosure as usize;

        let mut sizes = vec![links_per_enclosure, links_per_host];
        if self.may_span_sets(hosts) {
            sizes.push(self.leaves_per_set() as usize);
        }
        sizes
            .into_iter()
            .find(|&size| self.fits_empty_set(hosts, size))
    }

    /// Returns whether one host's links may be divided between several sets.
    fn may_span_sets(self, hosts: &HostGroup) -> bool {
        !hosts.attaches_by_rail()
            && self.hosts_per_set.is_none()
            && hosts
                .links
                .len()
                .is_multiple_of(self.leaves_per_set() as usize)
    }

    /// Returns whether a batch of a group's links fits in a set that has no other links.
    fn fits_empty_set(self, hosts: &HostGroup, batch_size: usize) -> bool {
        batch_size > 0
            && self.try_assign(&mut self.empty_set(), 0, hosts, batch_size, &mut Vec::new())
    }

    /// Adds a group's next batch of links to a set, and appends their leaves to `leaf_by_link`.
    ///
    /// If the batch does not fit, this returns `false` and leaves both as they were.
    fn try_assign(
        self,
        set: &mut LeafSet,
        set_index: usize,
        hosts: &HostGroup,
        batch_size: usize,
        leaf_by_link: &mut Vec<Option<u32>>,
    ) -> bool {
        let start = leaf_by_link.len();
        let leaves_per_set = self.leaves_per_set();
        let first_leaf = set_index as u32 * leaves_per_set;
        let mut round_robin_count = set.round_robin_count;
        let mut host_count = set.host_count;
        let mut rail_host_count = set.rail_host_count;

        let mut has_ports = true;
        for position in start..start + batch_size {
            let link = hosts.link_at(position);

            // Each rail, or run of rails that share leaves, has `homing` consecutive leaves, which
            // the rail's links take in turn.
            let leaf = match link.rail {
                Some(RailPosition { rail, link_index }) => {
                    rail / self.rails_per_leaf * self.homing + link_index % self.homing
                }
                None => {
                    let leaf = round_robin_count % leaves_per_set;
                    round_robin_count += 1;
                    leaf
                }
            };

            // A host counts towards the set that has its first link.
            if position.is_multiple_of(hosts.links.len()) {
                host_count += 1;
                rail_host_count += u32::from(link.rail.is_some());
            }

            let load = &mut set.loads[leaf as usize];
            load.add(link.port, 1);
            has_ports &= self.free_ports.can_hold(load);
            leaf_by_link.push(Some(first_leaf + leaf));
        }

        let is_within_limits = self.hosts_per_set.is_none_or(|limit| host_count <= limit)
            && self
                .rail_hosts_per_set
                .is_none_or(|limit| rail_host_count <= limit);
        if has_ports && is_within_limits {
            set.round_robin_count = round_robin_count;
            set.host_count = host_count;
            set.rail_host_count = rail_host_count;
            return true;
        }

        // The batch does not fit, so take its links out again.
        for (position, leaf) in (start..).zip(leaf_by_link.drain(start..).flatten()) {
            let load = &mut set.loads[(leaf - first_leaf) as usize];
            load.remove_one(hosts.link_at(position).port);
        }
        false
    }
}

/// Returns the leaf of each of a group's links, calling `assign_batch` until it fails or all have
/// one.
fn assign_batches(
    hosts: &HostGroup,
    batch_size: Option<usize>,
    mut assign_batch: impl FnMut(usize, &mut Vec<Option<u32>>) -> bool,
) -> Vec<Option<u32>> {
    let link_count = hosts.link_count();
    let mut leaf_by_link = Vec::with_capacity(link_count);
    if let Some(batch_size) = batch_size {
        while leaf_by_link.len() < link_count && assign_batch(batch_size, &mut leaf_by_link) {}
    }

    // Links that found no room have no leaf, and a last batch may have run past the last host.
    leaf_by_link.resize(link_count, None);
    leaf_by_link
}
