//! The numbers of storage nodes that the search may try.

use super::growth::at_planned_size;
use crate::base::sort;
use crate::design::{GroupId, MAX_DEVICES, Ownership, Project};
use crate::pipeline::storage_sizing::{
    StorageConstraint, StorageGroup, StorageSystemId, size_project_storage,
};

/// No storage system is tried with more than this many times the nodes that the workload needs.
const MAX_MULTIPLE: u32 = 4;

/// A number of nodes for one storage group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct StorageNodeCount {
    pub group: GroupId,
    /// The nodes that are bought now.
    pub current: u32,
    /// The nodes that the group grows to with the planned servers.
    pub planned: u32,
}

/// The options to try for one storage system, as rising indices into [`NodeCountOptions::options`].
/// Every index between two of them has a count between theirs, which allows a binary search.
#[derive(Default)]
pub(super) struct NodeCountSteps {
    /// The workload's need, one node fewer, one more, a quarter more and a half more.
    pub near_need: Vec<usize>,
    /// Whole multiples of the need, for when none of the counts near it is enough.
    pub multiples_of_need: Vec<usize>,
}

/// Every set of node counts that one fabric search may try.
pub(super) struct NodeCountOptions {
    /// The options, each with a count for every storage group that is still to be bought.
    pub options: Vec<Vec<StorageNodeCount>>,
    /// For each storage system, the options to try first.
    pub steps_by_system: Vec<NodeCountSteps>,
}

impl NodeCountOptions {
    /// Returns a single empty option, for a fabric search that has no nodes to buy.
    pub fn none() -> Self {
        Self {
            options: vec![Vec::new()],
            steps_by_system: vec![NodeCountSteps {
                near_need: vec![0],
                multiples_of_need: Vec::new(),
            }],
        }
    }

    /// Lists the options for a project's storage.
    ///
    /// A group's need is what the other groups leave to it, so each option changes only one system.
    pub fn new(project: &Project) -> Self {
        let needs = bought_group_needs(project);
        if needs.is_empty() {
            return Self::none();
        }

        let mut systems: Vec<StorageSystemId> = needs.iter().map(|need| need.system).collect();
        sort::ascending(&mut systems);
        systems.dedup();

        let mut node_counts = Self {
            options: Vec::new(),
            steps_by_system: Vec::new(),
        };
        for system in systems {
            node_counts.add_system(&needs, system);
        }
        node_counts
    }

    /// Whether the options set the number of nodes in a group.
    pub fn varies(&self, group: GroupId) -> bool {
        self.options[0].iter().any(|count| count.group == group)
    }

    /// Adds the options that step one system's largest group node by node, with the system's other
    /// groups in proportion.
    fn add_system(&mut self, needs: &[StorageGroupNeed], system: StorageSystemId) {
        let system_needs = needs.iter().filter(|need| need.system == system);
        let largest_need = system_needs.map(|need| need.needed).max().unwrap_or(1);
        let counts_near_need = [
            largest_need - 1,
            largest_need,
            largest_need + 1,
            (largest_need * 5).div_ceil(4),
            (largest_need * 3).div_ceil(2),
        ];

        let first_index = self.options.len();
        let mut steps = NodeCountSteps::default();
        for node_count in largest_need - 1..=largest_need * MAX_MULTIPLE {
            let mut option = Vec::new();
            for need in needs {
                if need.system == system {
                    option.push(need.scaled(node_count, largest_need));
                } else {
                    option.push(need.unchanged);
                }
            }

            // A group's minimum size can make two consecutive options the same.
            if self.options[first_index..].last() != Some(&option) {
                self.options.push(option);
            }

            let index = self.options.len() - 1;
            if counts_near_need.contains(&node_count) {
                steps.near_need.push(index);
            } else if node_count.is_multiple_of(largest_need) {
                steps.multiples_of_need.push(index);
            }
        }

        steps.near_need.dedup();
        self.steps_by_system.push(steps);
    }
}

/// The nodes that the workload needs in one storage group.
struct StorageGroupNeed {
    system: StorageSystemId,
    /// The counts that the group keeps while another system is varied.
    unchanged: StorageNodeCount,
    /// The nodes that today's servers need.
    needed: u32,
    /// The nodes that the planned servers need.
    needed_when_grown: u32,
    /// The fewest nodes that the search may give the group.
    minimum: u32,
}

/// Works out the need of each storage group that is still to be bought and is not pooled.
fn bought_group_needs(project: &Project) -> Vec<StorageGroupNeed> {
    let design = project.design();
    let sizing_now = size_project_storage(project);
    let sizing_when_grown = size_project_storage(&project.with_design(at_planned_size(design)));

    let mut needs = Vec::new();
    for now in &sizing_now.groups {
        let group_id = now.node.group;
        let is_bought = design
            .group(group_id)
            .is_some_and(|group| group.ownership == Ownership::Bought);

        if is_bought && !now.node.is_pooled {
            let when_grown = sizing_when_grown.group(group_id).unwrap_or(now);
            needs.push(StorageGroupNeed::new(now, when_grown));
        }
    }
    needs
}

impl StorageGroupNeed {
    /// Reads a group's need from its sizing now and at the planned size.
    fn new(now: &StorageGroup, when_grown: &StorageGroup) -> Self {
        // If the workload asks for nothing, a count that was typed is all that is known of the
        // need.
        let is_idle = now.binding_requirement().constraint == StorageConstraint::Minimum;
        let needed = if is_idle {
            now.required_nodes().max(now.count)
        } else {
            now.required_nodes()
        };
        let needed = needed.clamp(1, MAX_DEVICES);

        let minimum_nodes = now.node.storage.minimum_nodes.as_ref();
        let smallest_cluster = minimum_nodes.map_or(1, |nodes| nodes.value);

        Self {
            system: now.node.system(),
            unchanged: StorageNodeCount {
                group: now.node.group,
                current: now.count,
                planned: when_grown.count,
            },
            needed,
            needed_when_grown: when_grown.required_nodes(),
            minimum: if is_idle { needed } else { smallest_cluster },
        }
    }

    /// Multiplies the need by a fraction, rounding up and keeping to the group's minimum.
    fn scaled(&self, numerator: u32, denominator: u32) -> StorageNodeCount {
        let scale = |nodes: u32| {
            let product = u64::from(nodes) * u64::from(numerator);
            product.div_ceil(denominator.into()) as u32
        };

        StorageNodeCount {
            group: self.unchanged.group,
            current: scale(self.needed).max(self.minimum),
            planned: scale(self.needed_when_grown),
        }
    }
}
