//! Divides a linked pair that carried everything, once the cluster has outgrown it.
//!
//! Spines over such a pair would leave thousands of GPUs with no rails, on the same leaves as
//! their storage. So the GPUs get the fabric that the wizard would have given a larger cluster.

use crate::catalog::{Role, Routing};
use crate::design::{
    Bundle, DeviceCount, Edit, Fabric, FabricId, FabricLayout, GroupId, Tier, unused_name,
};
use crate::pipeline::fixes::draft::DesignDraft;
use crate::pipeline::fixes::repair::add_spines_if_needed;
use crate::pipeline::fixes::{is_replaceable, separate_storage_backend};

/// Moves the compute ports of a fabric that is one linked pair to rail leaves of the same model,
/// with spines if they need any. The pair keeps its other hosts, as a fabric of its own.
///
/// Returns `None`, and changes nothing, unless the pair carries both compute and storage.
pub(super) fn separate_compute(draft: &mut DesignDraft, id: FabricId) -> Option<()> {
    let design = &draft.design;
    let fabric = design.fabric(id)?.clone();
    let [pair] = draft.groups_in_tier(id, Tier::Leaf)[..] else {
        return None;
    };
    let is_shared =
        fabric.role == Role::Compute && design.carried_roles(&fabric).contains(&Role::Storage);
    if !is_shared || !design.is_linked_pair(pair) || !is_replaceable(design, design.group(pair)?) {
        return None;
    }

    let model = design.group(pair)?.model.clone();
    let compute_bundles: Vec<Bundle> = design
        .bundles_on(id)
        .filter(|bundle| bundle.ports == Some(Role::Compute))
        .cloned()
        .collect();
    let servers = draft.hardware(compute_bundles.first()?.from)?;

    // The compute fabric keeps the id, by which scenarios name it, and has a new fabric's layout.
    let side_id = draft.design.next_fabric_id();
    move_switches(draft, &fabric, side_id);
    draft.apply(Edit::PutFabric(Fabric {
        name: Fabric::new(id, Role::Compute, fabric.technology).name,
        layout: FabricLayout::Cheapest,
        ..fabric
    }));

    let leaves = draft.add_group(&model, DeviceCount::Auto);
    draft.assign_as_leaves(leaves, id, &servers, Role::Compute);
    draft.wire_switch_management(leaves);
    for bundle in compute_bundles {
        draft.apply(Edit::PutBundle(Bundle {
            to: leaves,
            ..bundle
        }));
    }

    add_spines_if_needed(draft, leaves);
    Some(())
}

/// Gives the storage nodes' backend ports a fabric of their own, if they share one with clients.
/// Under spines, their rebuilds would compete with the clients for the uplinks.
pub(super) fn separate_backend(draft: &mut DesignDraft, shared: FabricId) {
    let backend = draft
        .design
        .bundles_on(shared)
        .find(|bundle| bundle.ports == Some(Role::StorageBackend));

    if let Some(nodes) = backend.and_then(|bundle| draft.design.group(bundle.from))
        && let Some(clients) = draft.design.fabric_of_host_ports(nodes.id, Role::Storage)
        && clients.id == shared
        && let Some(fix) = separate_storage_backend(draft.catalog, &draft.design, nodes)
    {
        draft.apply(fix.edit);
    }
}

/// Moves all of a fabric's switches to a storage and frontend fabric with otherwise the same
/// settings.
fn move_switches(draft: &mut DesignDraft, from: &Fabric, to: FabricId) {
    let taken_names = draft.design.fabrics.iter().map(|fabric| &fabric.name);
    let name = unused_name("Converged fabric", taken_names);
    draft.apply(Edit::PutFabric(Fabric {
        id: to,
        name,
        role: Role::Storage,
        routing: Routing::Ecmp,
        overlay: None,
        ..from.clone()
    }));

    let switches = draft.design.switch_groups(from.id);
    let ids: Vec<GroupId> = switches.map(|(group, _)| group.id).collect();
    for id in ids {
        draft.change_switch_settings(id, |settings| settings.fabric = to);
    }
}
