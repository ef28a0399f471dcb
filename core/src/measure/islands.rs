//! Which switches of a fabric are joined to which.

use super::Usage;
use crate::document::{FabricId, Ownership};
use crate::wire::{End, Link};

/// A disjoint-set forest over a fabric's switches.
pub struct Islands {
    first_of_group: Vec<usize>,
    parents: Vec<usize>,
}

impl Islands {
    /// The islands that some of its links make.
    pub fn new(usage: &Usage, fabric: FabricId, joins: &dyn Fn(&Link) -> bool) -> Self {
        let mut islands = Self { first_of_group: Vec::new(), parents: Vec::new() };
        for (group, ports) in usage.design.groups.iter().zip(&usage.map.groups) {
            let first = islands.parents.len();
            islands.first_of_group.push(first);
            if group.switch.as_ref().is_some_and(|settings| settings.fabric == fabric) {
                // An existing network is taken to be connected in itself.
                let step = usize::from(group.ownership != Ownership::External);
                islands.parents.extend((0..ports.present.len()).map(|device| first + device * step));
            }
        }
        for link in usage.links_on(fabric).filter(|link| joins(link)) {
            let (near, far) = (islands.root(link.lower), islands.root(link.upper));
            islands.parents[near] = far;
        }
        islands
    }

    /// The same number for every switch of an island.
    pub fn root(&mut self, end: End) -> usize {
        let mut node = self.first_of_group[usize::from(end.group)] + end.device as usize;
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }
}
