//! Divides the demand among a design's storage groups, and gives each group its count.

use super::coverage::GroupLoad;
use super::fewest_nodes::{fewest_nodes, required_dwpd_hint};
use super::group::StorageGroup;
use super::node::{StorageLayer, StorageNode};
use super::requirement::{MAX_NODES, NodeRequirement, StorageConstraint};
use crate::base::sort;
use crate::design::Workload;
use crate::pipeline::demand::StorageDemand;

/// A storage group as the design gives it.
pub(super) struct UnsizedGroup {
    pub node: StorageNode,
    /// The number of nodes, or `None` if the count is automatic.
    pub pinned_count: Option<u32>,
    /// The planned count that the design gives the group.
    pub planned_count: Option<u32>,
}

/// Sizes every group. The automatic groups share evenly what the pinned ones leave, and each pinned
/// group is then checked against what all the others leave.
pub(super) fn size_groups(
    workload: &Workload,
    demand: &StorageDemand,
    groups: &[UnsizedGroup],
) -> Vec<StorageGroup> {
    let loads: Vec<GroupLoad> = groups
        .iter()
        .map(|group| GroupLoad::new(workload, demand, &group.node))
        .collect();
    let pinned_counts: Vec<Option<u32>> = groups.iter().map(|group| group.pinned_count).collect();

    // The automatic groups go first, and see only the pinned counts, so that their order does not
    // matter. The first requirement is the one that asks for the most nodes.
    let mut counts = pinned_counts.clone();
    let mut requirements_by_group = vec![Vec::new(); groups.len()];
    for (index, group) in groups.iter().enumerate() {
        if group.pinned_count.is_none() {
            let requirements = group_requirements(&loads, &pinned_counts, index);
            counts[index] = requirements[0].nodes.map(|nodes| nodes.min(MAX_NODES));
            requirements_by_group[index] = requirements;
        }
    }

    // Every count is now known, so the pinned groups can be checked.
    let mut sized_groups = Vec::with_capacity(groups.len());
    for (index, (group, mut requirements)) in groups.iter().zip(requirements_by_group).enumerate() {
        if group.pinned_count.is_some() {
            requirements = group_requirements(&loads, &counts, index);
        }
        sized_groups.push(StorageGroup {
            node: group.node.clone(),
            is_auto: group.pinned_count.is_none(),
            count: counts[index].unwrap_or(1),
            count_for_planned_servers: None,
            stated_planned_count: group.planned_count,
            requirements,
        });
    }
    sized_groups
}

/// A requirement, with the figure that ranks it among others that ask for as many nodes.
struct RankedRequirement {
    requirement: NodeRequirement,
    /// How many times over the required nodes meet the demand. The least has the least to spare.
    coverage: f64,
}

/// Works out what each constraint asks of the group at `index`, with the binding one first.
/// `counts` has the count of every group that is settled so far.
fn group_requirements(
    loads: &[GroupLoad],
    counts: &[Option<u32>],
    index: usize,
) -> Vec<NodeRequirement> {
    let mut load = loads[index];
    let mut ranked = Vec::new();
    let mut most_nodes_so_far = None;

    for constraint in StorageConstraint::ALL {
        if !is_subject_to(load.node, constraint) {
            continue;
        }

        // Wear depends on how fast the group writes a checkpoint, and so on the nodes that it has
        // anyway.
        load.baseline_nodes = counts[index].or(most_nodes_so_far).unwrap_or(1);
        let share = share_of_demand(loads, counts, index, constraint);
        let mut requirement = fewest_nodes(load, constraint, share);

        // If wear sets the count, say which drives would let the other constraints set it.
        if constraint == StorageConstraint::Endurance
            && let Some(other_nodes) = most_nodes_so_far
            && requirement.nodes > Some(other_nodes)
            && let Some(hint) = required_dwpd_hint(load, other_nodes, share)
        {
            requirement.add_step(hint.clone());
            requirement.hint = Some(hint);
        }

        most_nodes_so_far = most_nodes_so_far.max(requirement.nodes);
        let coverage = requirement
            .nodes
            .and_then(|nodes| load.coverage(constraint, nodes));
        ranked.push(RankedRequirement {
            requirement,
            coverage: coverage.unwrap_or(f64::INFINITY),
        });
    }

    sort::by(&mut ranked, |a, b| {
        let most_nodes_first = b.requirement.nodes.cmp(&a.requirement.nodes);
        most_nodes_first.then(a.coverage.total_cmp(&b.coverage))
    });
    ranked
        .into_iter()
        .map(|ranked| ranked.requirement)
        .collect()
}

/// Returns the share of one demand that falls to the group at `index`. Peers with a count take what
/// they can, and the remainder is split evenly with the peers that have none yet.
fn share_of_demand(
    loads: &[GroupLoad],
    counts: &[Option<u32>],
    index: usize,
    constraint: StorageConstraint,
) -> f64 {
    let mut remainder: f64 = 1.0;
    let mut sharing_groups = 1.0;

    for (peer_index, (peer, peer_count)) in loads.iter().zip(counts).enumerate() {
        if peer_index == index || !shares_demand(loads[index].node, peer.node, constraint) {
            continue;
        }
        match *peer_count {
            Some(count) => remainder -= peer.coverage(constraint, count).unwrap_or(0.0),
            None => sharing_groups += 1.0,
        }
    }

    remainder.max(0.0) / sharing_groups
}

/// Whether a constraint applies to a node. A front-end node holds no data, so its drives set none.
fn is_subject_to(node: &StorageNode, constraint: StorageConstraint) -> bool {
    node.layer != StorageLayer::Frontend || !constraint.is_on_drives()
}

/// Whether a peer takes some of a demand off a node's group.
fn shares_demand(node: &StorageNode, peer: &StorageNode, constraint: StorageConstraint) -> bool {
    if !peer.is_wired || constraint == StorageConstraint::Minimum {
        return false;
    }
    if constraint.is_on_drives() {
        return is_subject_to(peer, constraint);
    }

    // Traffic passes through the front end and then the back end, so neither relieves the other.
    match node.layer {
        StorageLayer::Backend => peer.layer != StorageLayer::Frontend,
        StorageLayer::Frontend | StorageLayer::Combined => peer.layer != StorageLayer::Backend,
    }
}
