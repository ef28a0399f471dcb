//! Decides which fabrics carry storage and frontend traffic, and over which of the servers' ports.

use crate::catalog::Role;
use crate::design::{GroupId, LEAVES_PER_PAIR};
use crate::pipeline::fixes::draft::DesignDraft;
use crate::wizard::brief::{FabricBrief, SideNetworks};

const CONVERGED_FABRIC_NAME: &str = "Converged fabric";

/// Lets the servers' storage ports carry their frontend traffic too.
///
/// A server that would be left with one link keeps its ports apart, and both are wired.
pub(in crate::wizard) fn converge_server_ports(draft: &mut DesignDraft, servers: &[GroupId]) {
    for &id in servers {
        let Some(hardware) = draft.hardware(id) else {
            continue;
        };

        let has_frontend_ports = hardware.bank_for_role(Role::Frontend).is_some();
        let converged = hardware.with_converged_ports();
        let Some((_, storage_ports)) = converged.bank_for_role(Role::Storage) else {
            continue;
        };

        if storage_ports.cage_count() >= LEAVES_PER_PAIR || !has_frontend_ports {
            draft.change_group(id, |group| group.converged_ports = true);
        }
    }
}

/// Adapts a role's default fabric to the choice of side networks. Returns `None` for the frontend
/// if the storage fabric carries it.
pub(in crate::wizard) fn side_fabric_brief(
    draft: &DesignDraft,
    dedicated: FabricBrief,
    side_networks: SideNetworks,
) -> Option<FabricBrief> {
    let has_storage_ports = !draft.groups_with_unwired_ports(Role::Storage).is_empty();
    if side_networks == SideNetworks::Split || !has_storage_ports {
        return Some(dedicated);
    }

    match dedicated.role {
        Role::Frontend => None,
        Role::Storage => Some(FabricBrief {
            name: Some(CONVERGED_FABRIC_NAME.to_owned()),
            also: vec![Role::Frontend],
            ..dedicated
        }),
        _ => Some(dedicated),
    }
}
