//! Builds the fixes for a storage backend, which is the network between the storage nodes.

use super::draft::DesignDraft;
use super::preconditions::check_connectable;
use super::repair::{add_fabric, add_spines_if_needed, build_fabric, wire_management};
use crate::catalog::{Catalog, Role};
use crate::design::finding::Fix;
use crate::design::{Design, DeviceCount, Edit, Group, GroupId};

/// Offers to move all the backend ports on a storage group's client fabric onto a separate fabric.
pub(crate) fn separate_storage_backend(
    catalog: Catalog,
    design: &Design,
    nodes: &Group,
) -> Option<Fix> {
    let client_leaves = leaves_of(design, nodes.id, Role::Storage)?;
    let client_fabric = design.fabric_of_switch(client_leaves)?;

    let mut draft = DesignDraft::new(catalog, design);

    // The new fabric takes only unwired ports, so these are unwired first.
    for bundle in design.bundles_on(client_fabric.id) {
        if bundle.ports == Some(Role::StorageBackend) {
            draft.apply(Edit::RemoveBundle(bundle.id));
        }
    }

    let draft = with_backend_fabric_like(draft, client_leaves)?;
    Some(Fix::new("Add a storage backend fabric", draft.into_edit()))
}

/// Offers to connect a back-end group, which holds the data, to the front-end group that serves it.
/// The back-end group is added if the design lacks it.
pub(crate) fn add_backing_storage(
    catalog: Catalog,
    design: &Design,
    front: GroupId,
    back: &Group,
) -> Option<Fix> {
    let mut draft = DesignDraft::new(catalog, design);
    let is_new = design.group(back.id).is_none();
    if is_new {
        draft.apply(Edit::PutGroup(back.clone()));
    }

    match with_backends_joined(draft.clone(), front, back.id) {
        Some(joined) => draft = joined,
        // A missing group is worth adding even if it cannot be wired yet.
        None if is_new => {}
        None => return None,
    }

    if draft.has_unwired_ports(back.id, Role::Management)
        && let Some(fix) = wire_management(&draft.design, back)
    {
        draft.apply(fix.edit);
    }
    if !is_new {
        return Some(Fix::new("Wire them", draft.into_edit()));
    }

    // The new group's count was pinned only so that the switches could be sized.
    draft.change_group(back.id, |group| group.count = DeviceCount::Auto);
    Some(Fix::new("Add them", draft.into_edit()))
}

/// Puts two groups' backend ports on the leaves that one of them has, or else on a new fabric.
fn with_backends_joined(
    mut draft: DesignDraft,
    front: GroupId,
    back: GroupId,
) -> Option<DesignDraft> {
    let role = Role::StorageBackend;

    // A back end that shares its fabric stays there, or another front end would lose it.
    if let Some(leaves) = leaves_of(&draft.design, back, role)
        && shares_backend_fabric(&draft.design, back)
    {
        return with_backend_moved(draft, front, leaves);
    }
    if let Some(leaves) = leaves_of(&draft.design, front, role) {
        return with_backend_moved(draft, back, leaves);
    }
    if let Some(leaves) = leaves_of(&draft.design, back, role) {
        return with_backend_moved(draft, front, leaves);
    }

    // A new fabric is offered only once the front end's clients are on a fabric.
    let client_leaves = leaves_of(&draft.design, front, Role::Storage)?;
    draft.design.fabric_of_switch(client_leaves)?;

    // Try the switches that those clients use, and then any family.
    if let Some(joined) = with_backend_fabric_like(draft.clone(), client_leaves) {
        return Some(joined);
    }

    let fix = add_fabric(draft.catalog, &draft.design, role)?;
    draft.apply(fix.edit);
    Some(draft)
}

/// Whether another group's backend ports are on the same fabric as this one's.
fn shares_backend_fabric(design: &Design, nodes: GroupId) -> bool {
    let role = Role::StorageBackend;
    let Some(fabric) = design.fabric_of_host_ports(nodes, role) else {
        return false;
    };

    let mut bundles = design.bundles_on(fabric.id);
    bundles.any(|bundle| bundle.ports == Some(role) && bundle.from != nodes)
}

/// Moves a group's backend ports onto existing leaves. Returns `None` if they cannot connect.
fn with_backend_moved(
    mut draft: DesignDraft,
    nodes: GroupId,
    leaves: GroupId,
) -> Option<DesignDraft> {
    let role = Role::StorageBackend;
    let technology = draft.design.fabric_of_switch(leaves)?.technology;
    check_connectable(&draft, technology, nodes, Some(role), leaves).ok()?;

    let old_bundles = draft.design.bundles_from(nodes, role);
    let removals: Vec<Edit> = old_bundles
        .map(|bundle| Edit::RemoveBundle(bundle.id))
        .collect();
    for removal in removals {
        draft.apply(removal);
    }

    draft.add_bundle(nodes, leaves, Some(role));
    add_spines_if_needed(&mut draft, leaves);
    Some(draft)
}

/// Builds a fabric for every unwired backend port, with the switch model and the technology of the
/// client leaves. Returns `None` if that model cannot connect them all.
fn with_backend_fabric_like(mut draft: DesignDraft, client_leaves: GroupId) -> Option<DesignDraft> {
    let model = draft.design.group(client_leaves)?.model.clone();
    let technology = draft.design.fabric_of_switch(client_leaves)?.technology;

    let leaves = draft.add_group(&model, DeviceCount::Auto);
    build_fabric(&mut draft, leaves, Role::StorageBackend, technology)?;
    Some(draft)
}

/// Returns the leaf group that the first bundle from a group's ports of a role goes to.
fn leaves_of(design: &Design, hosts: GroupId, role: Role) -> Option<GroupId> {
    let bundle = design.bundles_from(hosts, role).next()?;
    Some(bundle.to)
}
