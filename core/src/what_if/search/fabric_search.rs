//! The choices for one searched fabric: each of its layouts with each option of storage node
//! counts.

use super::node_counts::{NodeCountOptions, StorageNodeCount};
use crate::base::text::{format_count, join_as_list};
use crate::base::units::{Ratio, format_thousands};
use crate::catalog::{Role, Technology};
use crate::design::Design;
use crate::wizard::FabricTopology;

/// What can be tried for the fabrics of one main role, whose traffic meets no other search's.
pub(super) struct FabricSearch<'a> {
    /// The main role of the searched fabrics.
    pub role: Role,
    /// Whether these fabrics carry the traffic to the storage nodes.
    pub has_storage: bool,
    /// Whether the choices are judged by the job's tokens a second.
    pub is_judged_by_job: bool,
    pub layouts: Vec<FabricLayout<'a>>,
    pub node_counts: NodeCountOptions,
}

/// One arrangement of a fabric's switches.
pub(super) enum FabricLayout<'a> {
    New(FabricTopology<'a>),
    /// The switches that the fabric has.
    Present,
    /// No switches at all, which suits a service that never leaves its servers.
    Absent,
}

/// One layout and one option of node counts, as indices into the lists of a [`FabricSearch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FabricChoice {
    pub layout_index: usize,
    pub node_counts_index: usize,
}

/// The compute layouts of one vendor, technology and ratio. The best of each class is shown.
#[derive(PartialEq)]
pub(super) struct VendorClass {
    /// `None` where the job is the judge, and all vendors compete with each other.
    vendor: Option<String>,
    technology: Technology,
    /// The ratio that the layouts ask for, or `None` if they have no spines.
    ratio: Option<Ratio>,
}

impl<'a> FabricLayout<'a> {
    /// Returns the topology of a layout that buys new switches.
    pub fn topology(&self) -> Option<&FabricTopology<'a>> {
        match self {
            Self::New(topology) => Some(topology),
            Self::Present | Self::Absent => None,
        }
    }
}

impl FabricSearch<'_> {
    /// Lists every layout with each option of node counts that is near the workload's need.
    pub fn choices(&self) -> impl Iterator<Item = FabricChoice> + '_ {
        let steps_by_system = self.node_counts.steps_by_system.iter();
        let counts_indices = steps_by_system.flat_map(|steps| &steps.near_need);

        counts_indices.flat_map(|&node_counts_index| {
            (0..self.layouts.len()).map(move |layout_index| FabricChoice {
                layout_index,
                node_counts_index,
            })
        })
    }

    /// Returns a choice's vendor class. Only new layouts of a compute fabric have one.
    pub fn vendor_class(&self, choice: FabricChoice) -> Option<VendorClass> {
        if self.role != Role::Compute {
            return None;
        }

        let layout = self.layouts[choice.layout_index].topology()?;
        Some(VendorClass {
            vendor: (!self.is_judged_by_job).then(|| layout.leaf.vendor.clone()),
            technology: layout.technology(),
            ratio: layout.spine.is_some().then_some(layout.ratio),
        })
    }

    /// Describes a choice by its storage nodes, if it buys any, and its switches.
    ///
    /// `design` has the choice applied and its counts pinned. `built_ratio` is the ratio that the
    /// fabric came to.
    pub fn title(
        &self,
        choice: FabricChoice,
        design: &Design,
        built_ratio: Option<Ratio>,
    ) -> String {
        let counts = &self.node_counts.options[choice.node_counts_index];
        let has_nodes = counts.iter().any(|count| count.current > 0);

        let switches = match &self.layouts[choice.layout_index] {
            FabricLayout::New(layout) => {
                let mut title = layout.title(built_ratio, self.has_linked_pair(design));

                // Routing chooses between spines, and changes the job's speed.
                if self.is_judged_by_job
                    && layout.spine.is_some()
                    && let Some(fabric) = design.fabrics_carrying(self.role).next()
                {
                    title += &format!(", {}", fabric.routing.label());
                }
                title
            }
            FabricLayout::Absent => format!("No {} fabric", self.role.label()),
            FabricLayout::Present => {
                let article = if has_nodes { "the" } else { "The" };
                let ratio = match built_ratio {
                    Some(ratio) => ratio.to_string(),
                    None => "no spines".to_owned(),
                };
                format!("{article} current {} switches, {ratio}", self.role.label())
            }
        };

        if has_nodes {
            format!("{} on {switches}", describe_nodes(counts, design))
        } else {
            switches
        }
    }

    /// Whether a design's searched fabrics have a linked pair in the place of spines.
    fn has_linked_pair(&self, design: &Design) -> bool {
        let fabrics = design.fabrics.iter();

        fabrics
            .filter(|fabric| fabric.role == self.role)
            .flat_map(|fabric| design.switch_groups(fabric.id))
            .any(|(group, _)| design.is_linked_pair(group.id))
    }
}

/// Describes node counts, such as `12 storage nodes in groups of 8 and 4 (room for 16 and 8)`.
///
/// It gives this much detail because two choices can differ only in how their nodes divide among
/// the groups, or in the room that they leave for more.
fn describe_nodes(counts: &[StorageNodeCount], design: &Design) -> String {
    let mut current_counts = Vec::new();
    let mut planned_counts = Vec::new();
    for count in counts {
        let planned = design.group(count.group).and_then(|group| group.planned);
        current_counts.push(count.current);
        planned_counts.push(planned.unwrap_or(count.current));
    }

    let total = current_counts.iter().sum();
    let mut text = format_count(total, "storage node", "storage nodes");
    if current_counts.len() > 1 {
        text += &format!(" in groups of {}", list_counts(&current_counts));
    }

    if planned_counts != current_counts {
        text += &format!(" (room for {})", list_counts(&planned_counts));
    }
    text
}

/// Lists counts in words: `8, 1 and 1`.
fn list_counts(counts: &[u32]) -> String {
    join_as_list(counts.iter().map(|&count| format_thousands(count)), "and")
}
