//! Lists and builds the fabric topologies that the search for a design tries.

use super::fabric_edits::{add_cores, main_leaves, set_oversubscription};
use super::routing::supports_routing;
use super::swap_family::with_technology;
use crate::base::units::{Gbps, Ratio};
use crate::catalog::{BreakoutMode, Catalog, Model, Role, Routing, Technology};
use crate::design::{
    Design, Edit, Fabric, Group, GroupId, HostAttachment, OversubscriptionMethod, RailsPerLeaf,
    Tier, disambiguated_model_name,
};
use crate::pipeline::fixes::draft::DesignDraft;
use crate::pipeline::fixes::is_replaceable;
use crate::pipeline::fixes::repair::add_spines;
use crate::pipeline::fixes::switch_choice::{
    PortsToConnect, best_switch_model, stock_hardware, total_cage_bandwidth,
};

/// The most GPUs for which packed rails are tried. Beyond it, no leaf has room for two rails.
const MAX_GPUS_FOR_PACKED_RAILS: u32 = 512;

/// One way to build a fabric: its switch models, how its hosts attach, and its oversubscription.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FabricTopology<'a> {
    pub leaf: &'a Model,
    /// The model of the spines, and of the core if one is needed. `None` means no spines.
    pub spine: Option<&'a Model>,
    /// How hosts attach to the main leaves. `None` keeps the design's setting.
    pub attach: Option<(HostAttachment, RailsPerLeaf)>,
    pub ratio: Ratio,
    pub oversubscribe: OversubscriptionMethod,
    /// Whether a compute fabric may spray packets. That is as fast as adaptive routing until a link
    /// fails.
    pub may_spray: bool,
}

/// Lists every topology of some switch models and target ratios for the fabrics with a main role.
///
/// Unless `may_slow_hosts` is set, a leaf must run the hosts' ports as fast as any of the models
/// can.
pub(crate) fn candidate_topologies<'a>(
    catalog: Catalog,
    design: &Design,
    role: Role,
    may_slow_hosts: bool,
    switches: &[&'a Model],
    ratios: &[Ratio],
    gpu_count: u32,
) -> Vec<FabricTopology<'a>> {
    let fabrics = replaceable_fabrics(design, role);
    let Some(leaves) = fabrics
        .first()
        .and_then(|fabric| main_leaves(design, fabric))
    else {
        return Vec::new();
    };
    let host_ports = DesignDraft::new(catalog, design).ports_below(leaves);

    let mut topologies = Vec::new();
    for leaf in leaf_candidates(catalog, switches, &host_ports, may_slow_hosts) {
        let spines = spine_candidates(catalog, switches, leaf);

        for attach in attachment_candidates(role, gpu_count) {
            let leaves_only = FabricTopology {
                leaf,
                spine: None,
                attach,
                ratio: Ratio::ONE,
                oversubscribe: OversubscriptionMethod::FewerUplinks,
                may_spray: false,
            };

            for spine in &spines {
                topologies.extend(leaves_only.variants_with_spine(spine, ratios));
            }
            topologies.push(leaves_only);
        }
    }

    // A layout by cost packs rails and fills leaves by itself, so those variants would repeat others.
    if fabrics.iter().all(Fabric::is_laid_out_by_cost) {
        topologies.retain(|topology| {
            topology.oversubscribe == OversubscriptionMethod::FewerUplinks
                && topology.attach != Some((HostAttachment::Rail, RailsPerLeaf::Packed))
        });
    }
    topologies
}

impl<'a> FabricTopology<'a> {
    /// Returns the fabric's technology, which is the first that its leaf supports.
    pub fn technology(&self) -> Technology {
        self.leaf.technologies.first().copied().unwrap_or_default()
    }

    /// Whether the leaves offer a routing that spreads one flow's packets over their uplinks.
    pub fn can_spread_packets(&self) -> bool {
        let switching = self.leaf.switching.as_ref();
        let offered = switching.and_then(|switching| switching.routing.as_ref());

        offered.is_some_and(|modes| modes.value.iter().any(|mode| mode.reorders_packets()))
    }

    /// Rebuilds a design's fabrics of a main role this way, with at least `min_spines` in each
    /// plane.
    ///
    /// The design's counts of hosts must be pinned. Returns `None` if some hosts cannot be joined.
    pub fn build(
        &self,
        catalog: Catalog,
        design: &Design,
        role: Role,
        min_spines: u32,
    ) -> Option<Design> {
        let mut draft = DesignDraft::new(catalog, design);

        for original in replaceable_fabrics(design, role) {
            let main_group = main_leaves(design, &original)?;
            let mut fabric = with_technology(&original, self.technology());

            // Rail groups suit one model and one way of attaching, and a topology replaces both.
            fabric.rail_groups = None;

            self.replace_leaves(&mut draft, &fabric, main_group)?;
            draft.apply(Edit::PutFabric(fabric.clone()));
            self.replace_upper_tiers(&mut draft, &fabric, min_spines)?;

            draft.change_switch_settings(main_group, |settings| {
                if let Some((attach, rails_per_leaf)) = self.attach {
                    settings.attach = attach;
                    settings.rails_per_leaf = rails_per_leaf;
                }
                settings.oversubscribe = self.oversubscribe;
            });

            // Routing comes last, because it depends on what the new models support.
            fabric.routing = best_routing(&draft, &fabric, self.may_spray);
            draft.apply(Edit::PutFabric(fabric));
        }

        draft.apply(set_oversubscription(&draft.design, role, self.ratio));

        // The ratio sets the number of uplinks, so only now is it known whether a core is needed.
        add_cores(&mut draft);
        Some(draft.design)
    }

    /// Describes the topology in a few words: `QFX5240-64OD, by rail, 2:1`.
    ///
    /// `actual_ratio` is shown if given, as whole links can make it better than the one asked for.
    pub fn title(&self, actual_ratio: Option<Ratio>, is_linked_pair: bool) -> String {
        let mut title = disambiguated_model_name(self.leaf, self.leaf.full_name());
        if let Some(spine) = self.spine
            && spine.id != self.leaf.id
        {
            title += " under ";
            title += &disambiguated_model_name(spine, spine.name.clone());
        }

        title += match self.attach {
            None => "",
            Some((HostAttachment::Block, _)) => ", without rails",
            Some((_, RailsPerLeaf::Packed)) => ", rails sharing leaves",
            Some(_) => ", by rail",
        };

        let ratio = actual_ratio.unwrap_or(self.ratio);
        match (self.spine, self.oversubscribe) {
            (None, _) if is_linked_pair => format!("{title}, linked pair, {ratio}"),
            (None, _) => format!("{title}, no spines"),
            (_, OversubscriptionMethod::FewerUplinks) => format!("{title}, {ratio}"),
            (_, OversubscriptionMethod::MoreHosts) => {
                format!("{title}, {ratio} with more hosts per leaf")
            }
        }
    }

    /// Returns these leaves under a spine at each ratio, and in both ways if it is above 1:1.
    fn variants_with_spine(&self, spine: &'a Model, ratios: &[Ratio]) -> Vec<Self> {
        let mut variants = Vec::new();

        for &ratio in ratios {
            let variant = |oversubscribe| Self {
                spine: Some(spine),
                ratio,
                oversubscribe,
                ..self.clone()
            };

            variants.push(variant(OversubscriptionMethod::FewerUplinks));
            if ratio.exceeds(Ratio::ONE) {
                variants.push(variant(OversubscriptionMethod::MoreHosts));
            }
        }

        variants
    }

    /// Gives each leaf group of a fabric its new model. Returns `None` if one cannot join its
    /// hosts.
    fn replace_leaves(
        &self,
        draft: &mut DesignDraft,
        fabric: &Fabric,
        main_group: GroupId,
    ) -> Option<()> {
        for id in draft.groups_in_tier(fabric.id, Tier::Leaf) {
            // Other hosts, such as storage nodes, may be joined better by the spine's model.
            let mut candidates = vec![self.leaf.id.clone()];
            if id != main_group
                && let Some(spine) = self.spine
            {
                candidates.push(spine.id.clone());
            }

            let needs = draft.ports_below(id);
            let model = best_switch_model(draft.catalog, self.technology(), &candidates, &needs)?;
            draft.replace_model(id, model);
        }

        Some(())
    }

    /// Removes a fabric's core, and gives it the topology's spines or none.
    ///
    /// Returns `None` if it needs spines and they cannot be added.
    fn replace_upper_tiers(
        &self,
        draft: &mut DesignDraft,
        fabric: &Fabric,
        min_spines: u32,
    ) -> Option<()> {
        let mut obsolete_groups = draft.groups_in_tier(fabric.id, Tier::Core);
        if self.spine.is_none() {
            obsolete_groups.extend(draft.groups_in_tier(fabric.id, Tier::Spine));
        }
        for id in obsolete_groups {
            draft.apply(Edit::RemoveGroup(id));
        }

        let Some(spine) = self.spine else {
            return Some(());
        };
        if draft.groups_in_tier(fabric.id, Tier::Spine).is_empty() {
            draft.apply(add_spines(draft.catalog, &draft.design, fabric)?.edit);
        }

        // A compute fabric also follows the advice of its leaves' vendor.
        let mut min_count = min_spines;
        if fabric.role == Role::Compute
            && let Some(switching) = &self.leaf.switching
            && let Some(advised) = &switching.advised_spines
        {
            min_count = min_count.max(advised.value);
        }

        // A minimum of one is the default, and so is left unset.
        let at_least = if min_count > 1 { Some(min_count) } else { None };
        for id in draft.groups_in_tier(fabric.id, Tier::Spine) {
            draft.replace_model(id, &spine.id);
            draft.change_switch_settings(id, |settings| settings.at_least = at_least);
        }

        Some(())
    }
}

/// Returns the fabrics with a main role whose switches are all still to be bought.
fn replaceable_fabrics(design: &Design, role: Role) -> Vec<Fabric> {
    let mut fabrics = Vec::new();

    for fabric in design.fabrics.iter().filter(|fabric| fabric.role == role) {
        // An existing network that the fabric only links up to does not tie it down.
        let is_replaceable_fabric = design
            .switch_groups(fabric.id)
            .all(|(group, _)| is_replaceable(design, group) || is_external_exit(design, group));
        if is_replaceable_fabric {
            fabrics.push(fabric.clone());
        }
    }

    fabrics
}

/// Whether a group is an existing network that some uplinks lead out to.
fn is_external_exit(design: &Design, group: &Group) -> bool {
    let mut bundles = design.bundles.iter();
    bundles.any(|bundle| bundle.to == group.id && design.is_external_uplink(bundle))
}

/// Returns the models that can join some host ports: all of them, or only the fastest.
fn leaf_candidates<'a>(
    catalog: Catalog,
    switches: &[&'a Model],
    host_ports: &[PortsToConnect],
    may_slow_hosts: bool,
) -> Vec<&'a Model> {
    let mut rated = Vec::new();
    for &model in switches {
        if let Some(bandwidth) = bandwidth_to(catalog, model, host_ports) {
            rated.push((model, bandwidth));
        }
    }

    let fastest = rated.iter().map(|(_, bandwidth)| *bandwidth).max();
    rated
        .into_iter()
        .filter(|(_, bandwidth)| may_slow_hosts || Some(*bandwidth) == fastest)
        .map(|(model, _)| model)
        .collect()
}

/// Returns the models that can be spines over a leaf: its model, or a larger one of its vendor.
fn spine_candidates<'a>(catalog: Catalog, switches: &[&'a Model], leaf: &Model) -> Vec<&'a Model> {
    let mut leaf_ports: Vec<PortsToConnect> = Vec::new();
    if let Some(hardware) = stock_hardware(catalog, &leaf.id) {
        leaf_ports.push((hardware, None));
    }

    let mut spines = Vec::new();
    for &spine in switches {
        let is_compatible =
            spine.vendor == leaf.vendor && spine.technologies.first() == leaf.technologies.first();
        let is_same_or_larger =
            spine.id == leaf.id || spine.total_port_bandwidth() > leaf.total_port_bandwidth();

        if is_compatible && is_same_or_larger && bandwidth_to(catalog, spine, &leaf_ports).is_some()
        {
            spines.push(spine);
        }
    }

    // A spine whose lanes are too fast for the leaf only costs more than a slower one of its size.
    let mut useful_spines = spines.clone();
    useful_spines.retain(|spine| {
        let has_slower_equal = spines.iter().any(|other| {
            cage_count(other) >= cage_count(spine)
                && other.total_port_bandwidth() < spine.total_port_bandwidth()
        });
        !has_slower_equal || joins_on_fastest_lanes(catalog, leaf, spine)
    });
    useful_spines
}

/// Counts all of a switch's cages.
fn cage_count(switch: &Model) -> u32 {
    switch.ports.iter().map(|bank| bank.cages.value).sum()
}

/// Whether some port of a leaf can join a spine that runs its lanes at their full speed.
fn joins_on_fastest_lanes(catalog: Catalog, leaf: &Model, spine: &Model) -> bool {
    let technology = spine.technologies.first().copied().unwrap_or_default();
    let Some(spine_bank) = spine.ports.first() else {
        return false;
    };
    let fastest_lane = spine_bank.native_mode().map(|mode| mode.lane_gbps);

    let mut spine_modes = spine_bank.modes.clone();
    spine_modes.retain(|mode| Some(mode.lane_gbps) == fastest_lane);

    for bank in &leaf.ports {
        for &leaf_mode in &bank.modes {
            let joins = |&spine_mode: &BreakoutMode| {
                let spine_cage = (spine_bank.form, spine_mode);
                catalog.can_connect(technology, (bank.form, leaf_mode), spine_cage)
            };
            if spine_modes.iter().any(joins) {
                return true;
            }
        }
    }
    false
}

/// Returns the ways to attach hosts that are worth trying. Only compute fabrics have a choice.
fn attachment_candidates(
    role: Role,
    gpu_count: u32,
) -> Vec<Option<(HostAttachment, RailsPerLeaf)>> {
    if role != Role::Compute {
        return vec![None];
    }

    let mut attachments = vec![
        Some((HostAttachment::Rail, RailsPerLeaf::One)),
        Some((HostAttachment::Block, RailsPerLeaf::One)),
    ];
    if gpu_count <= MAX_GPUS_FOR_PACKED_RAILS {
        attachments.push(Some((HostAttachment::Rail, RailsPerLeaf::Packed)));
    }

    attachments
}

/// Returns what the cages of some ports would carry to a switch, or `None` if it cannot join them.
fn bandwidth_to(catalog: Catalog, switch: &Model, ports: &[PortsToConnect]) -> Option<Gbps> {
    let technology = *switch.technologies.first()?;
    total_cage_bandwidth(catalog, technology, &switch.id, ports)
}

/// Chooses the best routing that a compute fabric supports. Another fabric keeps its mode if it
/// can.
fn best_routing(draft: &DesignDraft, fabric: &Fabric, may_spray: bool) -> Routing {
    let preferences: &[Routing] = match fabric.role {
        Role::Compute if may_spray => &[Routing::Adaptive, Routing::Spray, Routing::Flowlet],
        Role::Compute => &[Routing::Adaptive, Routing::Flowlet],
        _ => &[fabric.routing],
    };

    preferences
        .iter()
        .copied()
        .find(|routing| supports_routing(draft, fabric, *routing))
        .unwrap_or(Routing::Ecmp)
}
