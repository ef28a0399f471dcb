//! Groups a fabric's members into scalable units and pods, by their links alone. An imported
//! network is therefore grouped like a planned one.

use super::members::{Members, Numbering};
use crate::base::sort;
use crate::base::union_find::UnionFind;
use crate::design::Tier;

/// A place in a row of switches or hosts. It has one member, or, where several units or pods are
/// drawn as one, the member that each of them has in that place.
pub(super) type Slot = Vec<usize>;

/// The core switches of a fabric, and the pods below them.
pub(super) struct Hierarchy {
    pub cores: Vec<Slot>,
    /// A fabric that its core does not divide is one pod.
    pub pods: Vec<Pod>,
}

/// The spines and units that reach each other without the core. It may be several pods, merged.
pub(super) struct Pod {
    /// The number of each pod, from 1.
    pub numbers: Vec<u32>,
    /// A number that pods share if they are wired alike. Unlike pods that are merged have none.
    pub shape: Option<usize>,
    pub spines: Vec<Slot>,
    pub units: Vec<Unit>,
}

/// Leaves that share hosts, with those hosts. It may be several units, merged.
pub(super) struct Unit {
    /// The number of each unit in the fabric, from 1.
    pub numbers: Vec<u32>,
    /// A number that units share if they are wired alike. Unlike units that are merged have none.
    pub shape: Option<usize>,
    pub leaves: Vec<Slot>,
    pub hosts: Vec<Slot>,
}

impl Hierarchy {
    /// Finds the pods and units of a fabric.
    pub fn of(members: &Members) -> Self {
        let has_tier = |tier| members.all.iter().any(|member| member.tier == Some(tier));
        let has_pods = has_tier(Tier::Spine) && has_tier(Tier::Core);
        let all_members: Vec<usize> = (0..members.all.len()).collect();

        let pod_roots = if has_pods {
            connected_parts(members, |upper| upper != Some(Tier::Core))
        } else {
            vec![0; members.all.len()]
        };
        let unit_roots = connected_parts(members, |upper| upper == Some(Tier::Leaf));

        let below_core = members_where(members, &all_members, |tier| tier != Some(Tier::Core));
        let mut pods = Vec::new();
        let mut unit_count = 0;

        for pod_members in split_by_root(&below_core, &pod_roots) {
            let in_units = members_where(members, &pod_members, |tier| tier < Some(Tier::Spine));
            let mut units = Vec::new();

            for unit_members in split_by_root(&in_units, &unit_roots) {
                unit_count += 1;
                units.push(Unit {
                    numbers: vec![unit_count],
                    shape: None,
                    leaves: slots_of_tier(members, &unit_members, Some(Tier::Leaf)),
                    hosts: slots_of_tier(members, &unit_members, None),
                });
            }

            pods.push(Pod {
                numbers: vec![pods.len() as u32 + 1],
                shape: None,
                spines: slots_of_tier(members, &pod_members, Some(Tier::Spine)),
                units,
            });
        }

        number_shapes(members, &mut pods);
        Self {
            cores: slots_of_tier(members, &all_members, Some(Tier::Core)),
            pods,
        }
    }
}

impl Pod {
    /// Lays several pods on top of each other, place by place.
    pub fn merge(members: &Members, pods: &[Self]) -> Self {
        let most_units = pods.iter().map(|pod| pod.units.len()).max().unwrap_or(0);
        let mut units = Vec::new();
        for position in 0..most_units {
            let in_position = pods.iter().filter_map(|pod| pod.units.get(position));
            units.push(Unit::merge(members, &in_position.collect::<Vec<_>>()));
        }

        let spine_rows: Vec<&[Slot]> = pods.iter().map(|pod| &pod.spines[..]).collect();
        Self {
            numbers: pods.iter().flat_map(|pod| &pod.numbers).copied().collect(),
            shape: common_shape(pods.iter().map(|pod| pod.shape)),
            spines: merge_rows(members, &spine_rows),
            units,
        }
    }

    /// Returns all its members, the spines first.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        let spines = self.spines.iter().flatten().copied();
        spines.chain(self.units.iter().flat_map(Unit::members))
    }
}

impl Unit {
    /// Lays several units on top of each other, place by place.
    pub fn merge(members: &Members, units: &[&Self]) -> Self {
        let leaf_rows: Vec<&[Slot]> = units.iter().map(|unit| &unit.leaves[..]).collect();
        let host_rows: Vec<&[Slot]> = units.iter().map(|unit| &unit.hosts[..]).collect();
        let numbers = units.iter().flat_map(|unit| &unit.numbers);

        Self {
            numbers: numbers.copied().collect(),
            shape: common_shape(units.iter().map(|unit| unit.shape)),
            leaves: merge_rows(members, &leaf_rows),
            hosts: merge_rows(members, &host_rows),
        }
    }

    /// Returns all its members, the leaves first.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.leaves.iter().chain(&self.hosts).flatten().copied()
    }
}

/// Returns the shape that all have, if they have the same.
fn common_shape(mut shapes: impl Iterator<Item = Option<usize>>) -> Option<usize> {
    let first = shapes.next()??;
    shapes.all(|shape| shape == Some(first)).then_some(first)
}

/// Merges rows into one. The nth member of a kind in each row goes into the same slot, so a slot
/// never mixes groups, planes or rails.
fn merge_rows(members: &Members, rows: &[&[Slot]]) -> Vec<Slot> {
    let mut slots_by_kind: Vec<Vec<Slot>> = Vec::new();

    for row in rows {
        let mut seen_by_kind = Vec::new();
        for slot in *row {
            let kind = members.all[slot[0]].kind;
            let seen = grown_to(&mut seen_by_kind, kind);
            grown_to(grown_to(&mut slots_by_kind, kind), *seen).extend(slot);
            *seen += 1;
        }
    }

    let mut merged: Vec<Slot> = slots_by_kind.into_iter().flatten().collect();
    sort::ascending(&mut merged);
    merged
}

/// Returns an entry of a list, after lengthening the list if it is too short to have it.
fn grown_to<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}

/// Returns, for each member, the first member that it reaches over the links that `joins` accepts.
/// That function is given the tier of a link's upper end.
fn connected_parts(members: &Members, joins: fn(Option<Tier>) -> bool) -> Vec<usize> {
    let mut parts = UnionFind::new(members.all.len(), []);
    for link in &members.links {
        if joins(members.all[link.upper].tier) {
            parts.join(link.lower, link.upper);
        }
    }
    parts.into_roots().collect()
}

/// Splits members into lists with the same root, in the order of their first members.
fn split_by_root(members: &[usize], roots: &[usize]) -> Vec<Vec<usize>> {
    let mut numbering = Numbering::default();
    let mut lists: Vec<Vec<usize>> = Vec::new();

    for &member in members {
        let number = numbering.number_of(vec![roots[member]]);
        grown_to(&mut lists, number).push(member);
    }
    lists
}

/// Returns those of some members whose tier is wanted.
fn members_where(
    members: &Members,
    among: &[usize],
    is_wanted: impl Fn(Option<Tier>) -> bool,
) -> Vec<usize> {
    let mut wanted = among.to_vec();
    wanted.retain(|&member| is_wanted(members.all[member].tier));
    wanted
}

/// Gives a slot to each of some members that is of a tier.
fn slots_of_tier(members: &Members, among: &[usize], tier: Option<Tier>) -> Vec<Slot> {
    let of_tier = members_where(members, among, |other| other == tier);
    of_tier.into_iter().map(|member| vec![member]).collect()
}

/// Sets the shape of each unit and pod.
///
/// Two units are wired alike if they have the same kinds of member in the same order, joined by the
/// same links, and each of their members has the same links upwards. It does not matter which spine
/// an uplink ends on.
fn number_shapes(members: &Members, pods: &mut [Pod]) {
    let mut position_in_unit = vec![0; members.all.len()];
    for unit in pods.iter().flat_map(|pod| &pod.units) {
        for (position, member) in unit.members().enumerate() {
            position_in_unit[member] = position;
        }
    }

    let mut links_by_member = vec![Vec::new(); members.all.len()];
    for link in &members.links {
        let upper = &members.all[link.upper];
        let is_in_unit = upper.tier == Some(Tier::Leaf);
        let far_end = if is_in_unit {
            position_in_unit[link.upper]
        } else {
            0
        };
        links_by_member[link.lower].extend([upper.device.group(), far_end, link.speed.0 as usize]);
    }

    let mut member_shapes = Numbering::default();
    let mut shape_of_member = Vec::new();
    for (member, mut description) in members.all.iter().zip(links_by_member) {
        description.push(member.kind);
        shape_of_member.push(member_shapes.number_of(description));
    }

    let mut shapes = Numbering::default();
    for pod in pods {
        for unit in &mut pod.units {
            let description = unit.members().map(|member| shape_of_member[member]);
            unit.shape = Some(shapes.number_of(description.collect()));
        }

        let description = pod.members().map(|member| shape_of_member[member]);
        pod.shape = Some(shapes.number_of(description.collect()));
    }
}
