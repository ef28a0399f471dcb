//! Finds the exact number of hosts at which a fabric splits, or gains a tier or more spines.

use super::variable_setter::VariableSetter;
use crate::base::sort;
use crate::catalog::Role;
use crate::design::{Project, Tier};
use crate::pipeline::size::size_fabrics;
use crate::pipeline::storage_sizing::size_project_storage;

/// A sweep locates at most this many steps in hardware exactly, the largest first.
const MAX_LOCATED_STEPS: usize = 6;
/// Two values closer than this many times the granularity are neighbours, allowing for rounding.
const NEIGHBOUR_DISTANCE: f64 = 1.5;

/// A fabric's name and the size of its upper tiers.
pub(super) struct FabricTiers {
    pub name: String,
    pub counts: UpperTierCounts,
}

/// The numbers of switches above a fabric's leaves.
#[derive(Clone, Copy, Default)]
pub(super) struct UpperTierCounts {
    pub spines: u32,
    pub cores: u32,
}

/// A step in a fabric's hardware. The larger step sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TopologyChange {
    /// The fabric is new, and takes some of the hosts of an outgrown pair.
    Split,
    /// The fabric gains or loses a tier.
    Tier,
    /// A fabric with no core changes its number of spines.
    Spines,
}

impl UpperTierCounts {
    /// Counts the fabric's tiers, including its leaves.
    pub fn tier_count(self) -> usize {
        let upper_tiers = [self.spines, self.cores];
        1 + upper_tiers.iter().filter(|&&count| count > 0).count()
    }

    /// Classifies the change from these counts to others, or returns `None` if it is no cliff.
    pub fn change_to(self, after: Self) -> Option<TopologyChange> {
        let spine_tier_changes = (self.spines > 0) != (after.spines > 0);
        let core_tier_changes = (self.cores > 0) != (after.cores > 0);
        if spine_tier_changes || core_tier_changes {
            return Some(TopologyChange::Tier);
        }

        // Under a core, spines come with every pod, so more of them are no cliff.
        if self.spines != after.spines && after.cores == 0 {
            return Some(TopologyChange::Spines);
        }

        None
    }
}

/// Counts the spines and core switches of each fabric that carries data.
/// It only sizes the design and does not wire it, so it is cheap enough for a binary search.
pub(super) fn fabric_tiers(project: &Project) -> Vec<FabricTiers> {
    let design = size_project_storage(project).pin_node_counts(project.design());
    let plan = size_fabrics(project.catalog(), &design);

    let mut fabrics = Vec::new();
    for fabric in design
        .fabrics
        .iter()
        .filter(|fabric| fabric.role != Role::Management)
    {
        let mut counts = UpperTierCounts::default();
        for (group, settings) in design.switch_groups(fabric.id) {
            let switch_count = plan.groups[design.expect_group_index(group.id)].device_count();
            match settings.tier {
                Tier::Spine => counts.spines += switch_count,
                Tier::Core => counts.cores += switch_count,
                _ => {}
            }
        }

        let name = fabric.name.clone();
        fabrics.push(FabricTiers { name, counts });
    }
    fabrics
}

/// Adds the values just below and just above the largest steps in hardware to a sorted list.
pub(super) fn add_values_at_hardware_steps(setter: &VariableSetter, values: &mut Vec<f64>) {
    let mut steps = find_hardware_steps(setter, values);
    sort::by_key(&mut steps, HardwareStep::priority);

    for mut step in steps.into_iter().take(MAX_LOCATED_STEPS) {
        step.narrow(setter);
        values.push(setter.nearest_valid_value(step.below));
        values.push(setter.nearest_valid_value(step.above));
    }

    sort::by(values, f64::total_cmp);
    values.dedup();
}

/// A change in one fabric that lies somewhere between two values of the variable.
struct HardwareStep {
    change: TopologyChange,
    /// The fabric's index in the result of [`fabric_tiers`].
    fabric_index: usize,
    counts_before: UpperTierCounts,
    below: f64,
    above: f64,
}

impl HardwareStep {
    /// Returns a key that puts the larger step first, and then the earlier fabric.
    fn priority(&self) -> (TopologyChange, usize) {
        (self.change, self.fabric_index)
    }

    /// Moves `below` and `above` together by binary search, until they are neighbouring values.
    fn narrow(&mut self, setter: &VariableSetter) {
        let granularity = setter.granularity.unwrap_or(1.0);

        while self.above - self.below > granularity * NEIGHBOUR_DISTANCE {
            let middle = ((self.below + self.above) / 2.0 / granularity).round() * granularity;
            if self.has_happened_in(&tiers_at(setter, middle)) {
                self.above = middle;
            } else {
                self.below = middle;
            }
        }
    }

    /// Whether the fabric has made this step, or a larger one.
    fn has_happened_in(&self, fabrics: &[FabricTiers]) -> bool {
        let Some(fabric) = fabrics.get(self.fabric_index) else {
            return false;
        };

        let change = self.counts_before.change_to(fabric.counts);
        self.change == TopologyChange::Split || change.is_some_and(|change| change <= self.change)
    }
}

/// Finds any new fabric, and the other step with the highest priority, between each two
/// consecutive values.
fn find_hardware_steps(setter: &VariableSetter, values: &[f64]) -> Vec<HardwareStep> {
    let tiers_by_value: Vec<_> = values
        .iter()
        .map(|&value| tiers_at(setter, value))
        .collect();

    let mut steps = Vec::new();
    for (interval, tiers) in values.windows(2).zip(tiers_by_value.windows(2)) {
        let mut steps_in_interval = Vec::new();
        for (fabric_index, (before, after)) in tiers[0].iter().zip(&tiers[1]).enumerate() {
            if let Some(change) = before.counts.change_to(after.counts) {
                steps_in_interval.push(HardwareStep {
                    change,
                    fabric_index,
                    counts_before: before.counts,
                    below: interval[0],
                    above: interval[1],
                });
            }
        }

        // A new fabric comes last in the list. An empty list is of a value with no project.
        if (1..tiers[1].len()).contains(&tiers[0].len()) {
            steps.push(HardwareStep {
                change: TopologyChange::Split,
                fabric_index: tiers[0].len(),
                counts_before: UpperTierCounts::default(),
                below: interval[0],
                above: interval[1],
            });
        }

        steps.extend(
            steps_in_interval
                .into_iter()
                .min_by_key(HardwareStep::priority),
        );
    }
    steps
}

/// Sizes the fabrics at one value. The list is empty if no project can be made for that value.
fn tiers_at(setter: &VariableSetter, value: f64) -> Vec<FabricTiers> {
    match setter.project_at(value) {
        Ok(project) => fabric_tiers(&project),
        Err(_) => Vec::new(),
    }
}
