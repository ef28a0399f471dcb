//! Moving a fabric to another family of switches.

use super::choose;
use super::draft::Draft;
use super::network::usable_routing;
use crate::Refusal;
use crate::catalog::{Family, Role, Routing, Technology};
use crate::document::{Edit, Fabric, Project, Tier};

/// Gives every switch group of a fabric the family's best model for what is below it.
pub fn swap_family(project: &Project, fabric: &Fabric, family: &Family) -> Result<Edit, Refusal> {
    let (catalog, design) = (project.catalog(), project.design());
    let mut draft = Draft::new(catalog, design);
    let mut routing = family.routing;
    for tier in [Tier::Leaf, Tier::Spine, Tier::Core] {
        for id in draft.tier(fabric.id, tier) {
            let needs = draft.needs_below(id);
            let role = needs.iter().find_map(|(_, role)| *role).unwrap_or(fabric.role);
            let candidates = if tier == Tier::Leaf { family.leaves(role) } else { family.spines(role) };
            let model = choose::best(catalog, family.technology, candidates, &needs).ok_or_else(|| {
                Refusal(format!(
                    "No {} switch joins everything that is wired to {}.",
                    family.name,
                    design.title(id)
                ))
            })?;

            let mut nics =
                needs.iter().filter_map(|(hardware, role)| Some(hardware.bank_for((*role)?)?.1.nic.as_ref()));
            let reorder = nics
                .all(|nic| nic.and_then(|nic| nic.reorders.as_ref()).is_some_and(|reorders| reorders.value));
            if usable_routing(catalog, family, model, reorder) == Routing::Ecmp {
                routing = Routing::Ecmp;
            }
            draft.remodel(id, model);
        }
    }
    let wants_balancing = fabric.role == Role::Compute || fabric.routing != Routing::Ecmp;
    draft.apply(Edit::PutFabric(Fabric {
        technology: family.technology,
        routing: if wants_balancing { routing } else { Routing::Ecmp },
        overlay: fabric.overlay.clone().filter(|_| family.technology == Technology::Ethernet),
        ..fabric.clone()
    }));
    Ok(draft.finish())
}

/// Gives a fabric's hosts other cards, where no switch of a family joins their own.
pub(super) fn refit_hosts(project: &Project, fabric: &Fabric, family: &Family) -> Edit {
    let mut draft = Draft::new(project.catalog(), project.design());
    for (hosts, role) in project.design().bundles_on(fabric.id).filter_map(|own| Some((own.from, own.ports?)))
    {
        draft.fit_nics(hosts, role, family.technology, family.leaves(role));
    }
    draft.finish()
}
