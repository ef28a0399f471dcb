//! Builds the fixes that complete a network: spines, a core, a whole fabric, or management links.

use super::draft::DesignDraft;
use super::rack_parts::add_all_rack_parts;
use super::switch_choice::{PortsToConnect, best_switch_model};
use crate::base::sort;
use crate::catalog::{Catalog, Model, Role, SwitchFamily, Technology};
use crate::design::finding::Fix;
use crate::design::{Bundle, Design, DeviceCount, Edit, Fabric, FabricId, Group, GroupId, Tier};
use crate::pipeline::size::{BundleWiring, is_sized_by_rack, size_fabrics};

/// A new spine group has at least this many switches, so that the fabric survives losing one.
const MIN_NEW_SPINES: u32 = 2;

/// Offers to connect the leaves that have no uplinks to a fabric's spines, adding spines if it has
/// none.
pub(crate) fn add_spines(catalog: Catalog, design: &Design, fabric: &Fabric) -> Option<Fix> {
    let mut draft = DesignDraft::new(catalog, design);
    let leaf_groups = draft.groups_without_uplinks(fabric.id, Tier::Leaf);
    if leaf_groups.is_empty() {
        return None;
    }

    let (spines, label) = match draft.groups_in_tier(fabric.id, Tier::Spine).first() {
        Some(&spines) => (spines, "Wire the uplinks"),
        None => (
            add_spine_group(&mut draft, fabric, &leaf_groups)?,
            "Add spines",
        ),
    };
    for leaves in leaf_groups {
        draft.add_bundle(leaves, spines, None);
    }
    Some(Fix::new(label, draft.into_edit()))
}

/// Returns the leaves of a fabric that is sized by rack, if they are its only switches and nothing
/// joins them yet. Peer links are enough for two of them.
pub(crate) fn unjoined_rack_leaves(design: &Design, fabric: &Fabric) -> Option<GroupId> {
    let mut groups = design.switch_groups(fabric.id);
    let (leaves, _) = groups.next()?;

    let is_unjoined = groups.next().is_none() && design.peer_bundle(leaves.id).is_none();
    (is_unjoined && is_sized_by_rack(design, fabric)).then_some(leaves.id)
}

/// Adds spines over a leaf group that has none, if its leaves do not join all their hosts.
pub(crate) fn add_spines_if_needed(draft: &mut DesignDraft, leaves: GroupId) {
    let Some(index) = draft.design.group_index(leaves) else {
        return;
    };

    let sized = size_fabrics(draft.catalog, &draft.design);
    if sized.needs_spines(&draft.design, index)
        && let Some(fabric) = draft.design.fabric_of_switch(leaves)
        && let Some(fix) = add_spines(draft.catalog, &draft.design, fabric)
    {
        draft.apply(fix.edit);
    }
}

/// Offers a remedy for a top tier that cannot reach everything below it: a third tier over spines,
/// or a larger model for a core.
pub(crate) fn add_or_enlarge_core(catalog: Catalog, design: &Design, top: &Group) -> Option<Fix> {
    match top.tier()? {
        Tier::Core => enlarge_core(catalog, design, top),
        _ => add_core(catalog, design, top, &top.model),
    }
}

/// Offers to connect a spine group that has no uplinks to its fabric's core. If the fabric has no
/// core, one of `model` is added.
pub(crate) fn add_core(
    catalog: Catalog,
    design: &Design,
    spines: &Group,
    model: &str,
) -> Option<Fix> {
    let fabric = design.fabric_of_switch(spines.id)?;
    if design.uplink_bundle(spines.id).is_some() {
        return None;
    }

    // A count that was pinned for two tiers does not suit three.
    let mut draft = DesignDraft::new(catalog, design);
    draft.change_group(spines.id, |group| group.count = DeviceCount::Auto);

    let core = match draft.groups_in_tier(fabric.id, Tier::Core).first() {
        Some(&core) => core,
        None => {
            let core = draft.add_group(model, DeviceCount::Auto);
            draft.assign_upper_tier(core, fabric.id, Tier::Core);
            draft.wire_switch_management(core);
            core
        }
    };
    draft.add_bundle(spines.id, core, None);
    Some(Fix::new("Add a third tier", draft.into_edit()))
}

/// Offers an Ethernet fabric for a role that no fabric carries. It prefers a switch family that the
/// design uses already.
pub(crate) fn add_fabric(catalog: Catalog, design: &Design, role: Role) -> Option<Fix> {
    let mut fabrics = design.fabrics.iter();
    if fabrics.any(|fabric| design.carried_roles(fabric).contains(&role)) {
        return None;
    }

    let mut draft = DesignDraft::new(catalog, design);
    let ports = unwired_ports(&draft, role);
    let families = catalog.families();
    let used_families = families.iter().filter(|family| uses_family(design, family));

    // The families in use are tried first, and then all of them.
    let leaf_model = used_families.chain(families).find_map(|family| {
        best_switch_model(
            catalog,
            Technology::Ethernet,
            family.leaf_models(role),
            &ports,
        )
    })?;

    let leaves = draft.add_group(leaf_model, DeviceCount::Auto);
    build_fabric(&mut draft, leaves, role, Technology::Ethernet)?;

    let label = format!("Add a {} fabric", role.label());
    Some(Fix::new(label, draft.into_edit()))
}

/// Builds a fabric in which a new switch group is the leaves for every unwired port of a role.
///
/// Returns `None`, and changes nothing, if there is no such port or the group's model cannot
/// connect them all.
pub(crate) fn build_fabric(
    draft: &mut DesignDraft,
    leaves: GroupId,
    role: Role,
    technology: Technology,
) -> Option<()> {
    let ports = unwired_ports(draft, role);
    let (first_hosts, _) = ports.first()?;

    // With the leaves' model as the only candidate, this checks that it connects all the ports.
    let leaf_model = std::slice::from_ref(&draft.design.group(leaves)?.model);
    best_switch_model(draft.catalog, technology, leaf_model, &ports)?;

    let fabric = draft.add_fabric_for_hosts(first_hosts, role, technology);
    draft.assign_as_leaves(leaves, fabric, first_hosts, role);
    draft.wire_all_unwired_ports(leaves, role);
    draft.wire_switch_management(leaves);
    if role != Role::Management {
        add_spines_if_needed(draft, leaves);
        return Some(());
    }

    // Only the filled racks tell how many leaves there are. `mend` drops these spines from a fix
    // whose leaves are too few for them.
    add_all_rack_parts(draft);
    if let Some(fix) = add_spines(draft.catalog, &draft.design, draft.design.fabric(fabric)?) {
        draft.apply(fix.edit);
    }
    Some(())
}

/// Offers to wire a group's management ports to the design's management leaves. Returns `None` if
/// there are no such leaves, or the group has a management bundle already.
pub(crate) fn wire_management(design: &Design, group: &Group) -> Option<Fix> {
    let role = Role::Management;
    if design.bundles_from(group.id, role).next().is_some() {
        return None;
    }

    let existing = design
        .bundles
        .iter()
        .find(|bundle| bundle.ports == Some(role))?;
    let bundle = Bundle::new(design.next_bundle_id(), group.id, existing.to, Some(role));
    Some(Fix::new("Wire management", Edit::PutBundle(bundle)))
}

/// Adds a spine group of a model that suits the leaves, with no downlinks yet.
fn add_spine_group(
    draft: &mut DesignDraft,
    fabric: &Fabric,
    leaf_groups: &[GroupId],
) -> Option<GroupId> {
    let catalog = draft.catalog;
    let uplinks: Vec<PortsToConnect> = leaf_groups
        .iter()
        .filter_map(|&id| Some((draft.hardware(id)?, None)))
        .collect();
    let leaf_models: Vec<String> = leaf_groups
        .iter()
        .filter_map(|&id| Some(draft.design.group(id)?.model.clone()))
        .collect();

    // The spines are one of the leaves' models. But a management leaf, with its bank of slow access
    // ports, makes a poor spine, so its family supplies one.
    let first_model = leaf_models.first()?;
    let management_family = catalog
        .families()
        .iter()
        .find(|family| family.leaf_models(Role::Management).contains(first_model));
    let candidates = match management_family {
        Some(family) if fabric.role == Role::Management && !family.management_spines.is_empty() => {
            &family.management_spines
        }
        Some(family) => family.spine_models(fabric.role),
        None => &leaf_models,
    };
    let model = best_switch_model(catalog, fabric.technology, candidates, &uplinks)?;
    Some(add_unwired_spines(draft, fabric.id, model))
}

/// Adds spines of a model over all of a fabric's leaves that have no uplinks.
pub(crate) fn add_spines_of_model(draft: &mut DesignDraft, fabric: FabricId, model: &str) {
    let spines = add_unwired_spines(draft, fabric, model);
    for leaves in draft.groups_without_uplinks(fabric, Tier::Leaf) {
        draft.add_bundle(leaves, spines, None);
    }
}

/// Adds a redundant group of spines, with their management ports wired and no downlinks yet.
fn add_unwired_spines(draft: &mut DesignDraft, fabric: FabricId, model: &str) -> GroupId {
    let spines = draft.add_group(model, DeviceCount::Auto);
    draft.assign_upper_tier(spines, fabric, Tier::Spine);
    draft.change_switch_settings(spines, |settings| settings.at_least = Some(MIN_NEW_SPINES));
    draft.wire_switch_management(spines);
    spines
}

/// Offers the smallest switch of the core's vendor that reaches every pod.
fn enlarge_core(catalog: Catalog, design: &Design, core: &Group) -> Option<Fix> {
    let technology = design.fabric_of_switch(core.id)?.technology;
    let current_model = catalog.model(&core.model)?;
    let models = larger_switch_models(catalog, &current_model, technology);

    for model in &models {
        if let Some(edit) = try_model(catalog, design, &[core], core.id, model) {
            return Some(Fix::new(format!("Use {}", model.name), edit));
        }
    }

    // No core is large enough for this many pods. Larger spines make larger pods, and so fewer.
    let mut spines_and_core: Vec<&Group> = design
        .groups
        .iter()
        .filter(|group| {
            design
                .uplink_bundle(group.id)
                .is_some_and(|uplink| uplink.to == core.id)
        })
        .collect();
    spines_and_core.push(core);
    for model in &models {
        if let Some(edit) = try_model(catalog, design, &spines_and_core, core.id, model) {
            return Some(Fix::new(
                format!("Use {} for spines and core", model.name),
                edit,
            ));
        }
    }
    None
}

/// Returns a vendor's switches that have more port bandwidth than `current`, smallest first.
pub(super) fn larger_switch_models<'a>(
    catalog: Catalog<'a>,
    current: &Model,
    technology: Technology,
) -> Vec<&'a Model> {
    let mut models: Vec<&Model> = catalog
        .models()
        .filter(|model| model.is_switch() && model.vendor == current.vendor)
        .filter(|model| model.total_port_bandwidth() > current.total_port_bandwidth())
        .filter(|model| model.technologies.contains(&technology))
        .collect();

    // A model that listed fabrics do not get comes last, so that those keep the core that they had.
    let is_wizard_only = |model: &Model| {
        catalog.families().iter().any(|family| {
            family.contains(&model.id) && !family.for_listed_fabrics().contains(&model.id)
        })
    };

    sort::by_key(&mut models, |model| {
        (is_wizard_only(model), model.total_port_bandwidth())
    });
    models
}

/// Returns the edit that gives some groups another model, if the core is then large enough and all
/// of those groups' downlinks can still be wired.
fn try_model(
    catalog: Catalog,
    design: &Design,
    groups: &[&Group],
    core: GroupId,
    model: &Model,
) -> Option<Edit> {
    let mut draft = DesignDraft::new(catalog, design);
    for &group in groups {
        draft.apply(Edit::PutGroup(Group {
            model: model.id.clone(),
            ..group.clone()
        }));
    }

    let sized = size_fabrics(catalog, &draft.design);
    if sized.undersized_groups.contains(&core) {
        return None;
    }
    for (bundle, wiring) in draft.design.bundles.iter().zip(&sized.wirings) {
        let is_downlink = groups.iter().any(|group| group.id == bundle.to);
        if is_downlink && matches!(wiring, BundleWiring::Unwired) {
            return None;
        }
    }
    Some(draft.into_edit())
}

/// Whether a design has a switch of a model that a family offers as compute spines.
pub(super) fn uses_family(design: &Design, family: &SwitchFamily) -> bool {
    let mut groups = design.groups.iter();
    groups.any(|group| family.has_compute_switch(&group.model))
}

/// Returns the ports of a role that no bundle takes, group by group.
fn unwired_ports(draft: &DesignDraft, role: Role) -> Vec<PortsToConnect> {
    draft
        .groups_with_unwired_ports(role)
        .into_iter()
        .filter_map(|id| Some((draft.hardware(id)?, Some(role))))
        .collect()
}
