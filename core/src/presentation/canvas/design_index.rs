//! A design's bundles filed by group, so that no step of the drawing searches them all for each
//! card or line.

use std::collections::BTreeMap;

use crate::design::{Bundle, Design, GroupId};

/// A design, with the bundles at each of its groups.
pub(super) struct DesignIndex<'a> {
    pub design: &'a Design,
    bundles_by_group: BTreeMap<GroupId, Vec<&'a Bundle>>,
}

impl<'a> DesignIndex<'a> {
    /// Files a design's bundles, in one pass.
    pub fn new(design: &'a Design) -> Self {
        let mut bundles_by_group: BTreeMap<_, Vec<_>> = BTreeMap::new();

        for bundle in &design.bundles {
            bundles_by_group
                .entry(bundle.from)
                .or_default()
                .push(bundle);
            if bundle.to != bundle.from {
                bundles_by_group.entry(bundle.to).or_default().push(bundle);
            }
        }

        Self {
            design,
            bundles_by_group,
        }
    }

    /// The bundles that start or end at a group, in the design's order.
    pub fn bundles_at(&self, id: GroupId) -> &[&'a Bundle] {
        self.bundles_by_group.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The bundles that start at a group.
    pub fn bundles_from(&self, id: GroupId) -> impl Iterator<Item = &'a Bundle> {
        let bundles = self.bundles_at(id).iter().copied();
        bundles.filter(move |bundle| bundle.from == id)
    }

    /// The bundles that end at a group.
    pub fn bundles_to(&self, id: GroupId) -> impl Iterator<Item = &'a Bundle> {
        let bundles = self.bundles_at(id).iter().copied();
        bundles.filter(move |bundle| bundle.to == id)
    }
}
