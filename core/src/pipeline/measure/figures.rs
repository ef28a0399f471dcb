//! The results of measuring: the figures of a design, and of its groups, bundles and fabrics.

use serde::{Deserialize, Serialize};

use super::links_by_speed::LinksBySpeed;
use super::port_usage::CageUse;
use crate::base::explanation::Explanation;
use crate::base::text::join_as_list;
use crate::base::units::{Gbps, Ratio};
use crate::catalog::{BreakoutMode, Role};
use crate::design::{BundleId, FabricId, GroupId, Tier, position_of_id};
use crate::pipeline::size::SwitchArrangement;

/// The figures of a design. Its lists are in the design's order, and do not grow with the GPU
/// count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DesignFigures {
    /// The number of GPUs that are installed now.
    pub gpus: u32,
    pub groups: Vec<GroupFigures>,
    pub bundles: Vec<BundleFigures>,
    pub fabrics: Vec<FabricFigures>,
}

impl DesignFigures {
    /// Looks up the figures of a group.
    pub fn group(&self, id: GroupId) -> Option<&GroupFigures> {
        let position = position_of_id(&self.groups, id.0, |group| group.id.0)?;
        self.groups.get(position)
    }

    /// Looks up the figures of a bundle.
    pub fn bundle(&self, id: BundleId) -> Option<&BundleFigures> {
        let position = position_of_id(&self.bundles, id.0, |bundle| bundle.id.0)?;
        self.bundles.get(position)
    }

    /// Looks up the figures of a fabric.
    pub fn fabric(&self, id: FabricId) -> Option<&FabricFigures> {
        let position = position_of_id(&self.fabrics, id.0, |fabric| fabric.id.0)?;
        self.fabrics.get(position)
    }
}

/// The figures of a group as it was wired, which its card on the canvas shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupFigures {
    pub id: GroupId,
    /// The number of devices that are installed now, over all planes.
    pub count: u32,
    /// The number of further devices that ports are reserved for.
    pub later: u32,
    /// The number of devices that sizing put in each plane.
    pub per_plane: u32,
    /// The number of GPUs in the installed devices.
    pub gpus: u32,
    /// How the switches are arranged into rails, sets and pods.
    pub shape: SwitchArrangement,
    /// The steps by which sizing reached the count.
    pub working: Explanation,
    /// The layouts that were compared for the group's fabric. These steps hold indicative prices,
    /// so they are kept apart from the working, which a proposal prints.
    pub layouts: Explanation,
    /// The busiest device's links towards hosts.
    pub down: LinksBySpeed,
    /// The busiest device's links away from hosts. All of a host's links go up.
    pub up: LinksBySpeed,
    /// The busiest device's links to switches of its own tier.
    pub peer: LinksBySpeed,
    /// The worst switch's connected bandwidth down over up.
    pub oversubscription: Option<Ratio>,
    /// What each of the busiest device's cages is used for.
    pub faceplate: Vec<CageUse>,
    /// The number of free data cages, over all installed devices.
    pub free_cages: u32,
}

/// The figures of a bundle as it was wired, which its line on the canvas shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BundleFigures {
    pub id: BundleId,
    /// The links that are cabled now.
    pub links: LinksBySpeed,
    /// The number of links that are held for planned growth.
    pub reserved: u32,
    /// The breakout modes of the cages at the `from` and `to` ends.
    pub modes: Option<(BreakoutMode, BreakoutMode)>,
    /// The fewest and the most links between two switches that are joined.
    pub per_pair: Option<(u32, u32)>,
}

/// The figures of a fabric as it was wired. Counts cover all planes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FabricFigures {
    pub id: FabricId,
    /// The fabric's switches, without those of an existing network.
    pub switches: SwitchCounts,
    pub links: LinkCounts,
    /// The worst leaf's connected bandwidth down over up.
    pub oversubscription: Option<Ratio>,
    /// The connected bandwidth down over up of the worst spine under a core.
    pub spine_oversubscription: Option<Ratio>,
    /// The leaf and spine ratios combined, as traffic between pods meets them.
    pub overall: Option<Ratio>,
    /// The total bandwidth of the host links, in one direction.
    pub host_bandwidth: Gbps,
    /// The number of GPUs in the servers that are wired to the fabric.
    pub gpus: u32,
    /// A GPU's bandwidth for each data role that GPU servers have here, the fabric's main role
    /// first.
    pub per_gpu: Vec<PerGpuBandwidth>,
    /// What one half of the hosts can send to the other half, across the spines or the peer links
    /// where there are any.
    pub bisection: Gbps,
    /// The number of free data cages on the fabric's switches.
    pub free_cages: u32,
    /// Whether an error concerns the fabric, so that the figures cover only the part that was
    /// wired.
    pub incomplete: bool,
}

impl FabricFigures {
    /// Looks up a GPU's bandwidth through its server's ports of a role.
    pub fn per_gpu(&self, role: Role) -> Option<PerGpuBandwidth> {
        self.per_gpu
            .iter()
            .copied()
            .find(|bandwidth| bandwidth.role == role)
    }
}

/// The bandwidth of each GPU in the worst-off group of servers, to the nearest Gb/s.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PerGpuBandwidth {
    pub role: Role,
    /// The bandwidth that the server's ports offer.
    pub at_ports: Gbps,
    /// The bandwidth that is left when every port sends across the top of the fabric.
    pub across: Gbps,
}

/// The number of switches in each tier of a fabric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SwitchCounts {
    pub leaf: u32,
    pub spine: u32,
    pub core: u32,
}

impl SwitchCounts {
    /// Words the counts for use in a sentence, leaving out empty tiers: `8 leaves and 4 spines`.
    pub fn in_words(self) -> String {
        if self == Self::default() {
            return "no switch".to_owned();
        }

        let tiers = [
            (Tier::Leaf, self.leaf),
            (Tier::Spine, self.spine),
            (Tier::Core, self.core),
        ];
        let terms = tiers
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(tier, count)| tier.format_count(count));

        join_as_list(terms, "and")
    }
}

/// The number of logical links at each level of a fabric. A cage that is broken out carries
/// several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkCounts {
    pub host: u32,
    pub leaf_spine: u32,
    pub spine_core: u32,
    /// The number of links to an existing network, or within a tier.
    pub other: u32,
}
