//! Keeps the routes of sprayed flows, since storage sends thousands between a few pairs of leaves.

use std::collections::BTreeMap;

use super::solver::ResourceUse;

/// No more routes are kept once they hold this many links in all, which take 4 MB.
const MAX_KEPT_LINKS: usize = 1 << 18;

/// How a sprayed flow divides between two switches.
pub(super) struct SprayedRoute {
    pub uses: Vec<ResourceUse>,
    /// What finding the route cost. Every flow is charged this, so that keeping a route does not
    /// change how many seeds fit in a simulation's budget.
    pub work: u64,
}

/// The routes that have been found so far on one network.
#[derive(Default)]
pub(super) struct SprayedRoutes {
    by_ends: BTreeMap<[u32; 2], SprayedRoute>,
    link_count: usize,
}

impl SprayedRoutes {
    /// Returns the route between two switches, if it has been kept.
    pub fn get(&self, from: u32, to: u32) -> Option<&SprayedRoute> {
        self.by_ends.get(&[from, to])
    }

    /// Keeps the route between two switches, if there is room.
    pub fn keep(&mut self, from: u32, to: u32, uses: &[ResourceUse], work: u64) {
        if self.link_count >= MAX_KEPT_LINKS {
            return;
        }

        self.link_count += uses.len();
        let uses = uses.to_vec();
        self.by_ends.insert([from, to], SprayedRoute { uses, work });
    }
}
