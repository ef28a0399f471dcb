//! What the canvas asks of the wizard: a new group, and wiring for a dropped card or a drawn line.

use super::offers::{Gesture, WiringOffer, check_offer, find_offers};
use crate::base::InputError;
use crate::catalog::{DeviceKind, Role};
use crate::design::{DeviceCount, Edit, Group, GroupId, Project, Tier};
use crate::pipeline::fixes::check_connectable;
use crate::pipeline::fixes::draft::DesignDraft;

/// The number of servers in a new group, unless they are sold by the rack.
const DEFAULT_SERVER_COUNT: u32 = 8;

/// Returns the id for a new, unwired group of a model, and the edit that adds it.
pub fn add_group(project: &Project, model_id: &str) -> (GroupId, Edit) {
    // Sizing works out the counts of switches and storage nodes, but servers need a number.
    let count = match project.catalog().model(model_id) {
        Some(model)
            if !matches!(
                model.kind,
                DeviceKind::Switch | DeviceKind::Storage | DeviceKind::RackPart
            ) =>
        {
            let rack = model.enclosure.as_ref();
            DeviceCount::Pinned(rack.map_or(DEFAULT_SERVER_COUNT, |rack| rack.devices))
        }
        _ => DeviceCount::Auto,
    };

    let mut draft = DesignDraft::new(project.catalog(), project.design());
    let id = draft.add_group(model_id, count);
    (id, draft.into_edit())
}

/// Returns the ways to wire a line drawn from one group to another, or the reason that there is
/// none.
pub fn offers_between(
    project: &Project,
    start: GroupId,
    end: GroupId,
) -> Result<Vec<WiringOffer>, InputError> {
    find_offers(project, Gesture::DrawnLine, start, end)
}

/// Returns the ways to wire a group that was just dropped. Each can add several bundles.
pub fn offers_for_new_group(project: &Project, dropped: GroupId) -> Vec<WiringOffer> {
    let groups = &project.design().groups;
    let other_groups = || groups.iter().filter(|group| group.id != dropped);

    let mut offers: Vec<WiringOffer> = other_groups()
        .filter_map(|other| copy_wiring_offer(project, dropped, other))
        .collect();

    // Several groups can lead to the same offer, which is listed once.
    for other in other_groups() {
        let found = find_offers(project, Gesture::DroppedCard, dropped, other.id);
        for offer in found.unwrap_or_default() {
            if offers.iter().all(|listed| listed.label != offer.label) {
                offers.push(offer);
            }
        }
    }

    if offers.iter().all(|offer| !offer.is_recommended) {
        for offer in &mut offers {
            offer.is_recommended = offer.is_last_resort;
        }
    }
    offers
}

/// Says why a group has no offers, and what to do next.
pub fn why_no_offers(project: &Project, id: GroupId) -> String {
    let catalog = project.catalog();
    let design = project.design();
    let name = design.group_title(id);
    let is_switch = |group: &Group| {
        catalog
            .model(&group.model)
            .is_some_and(|model| model.is_switch())
    };

    let draft = DesignDraft::new(catalog, design);
    let has_free_ports = |group: GroupId| {
        Role::ALL
            .iter()
            .any(|role| draft.has_unwired_ports(group, *role))
    };
    let is_switch_group = design.group(id).is_some_and(is_switch);
    if !is_switch_group && !has_free_ports(id) {
        return format!(
            "Every port of {name} is wired. To rewire it, delete one of its lines first."
        );
    }

    // The likeliest partner is the latest group of the other kind that could take a line.
    let partner = design.groups.iter().rev().find(|other| {
        if is_switch_group {
            !is_switch(other) && has_free_ports(other.id)
        } else {
            is_switch(other) && other.tier().is_none_or(|tier| tier == Tier::Leaf)
        }
    });
    match partner.map(|other| find_offers(project, Gesture::DroppedCard, id, other.id)) {
        Some(Err(obstacle)) => obstacle.message,
        _ if is_switch_group => format!(
            "Nothing on the canvas has free ports that {name} can take. Add servers or storage \
             from the palette."
        ),
        _ => format!("To wire {name}, add a switch from the palette."),
    }
}

/// Offers to wire dropped hosts to the same leaves as `example`, if those are hosts of the same
/// kind.
fn copy_wiring_offer(project: &Project, dropped: GroupId, example: &Group) -> Option<WiringOffer> {
    let catalog = project.catalog();
    let design = project.design();

    let kind = catalog.model(&design.group(dropped)?.model)?.kind;
    if kind == DeviceKind::Switch || catalog.model(&example.model)?.kind != kind {
        return None;
    }

    let mut draft = DesignDraft::new(catalog, design);
    let has_storage_ports = draft.has_unwired_ports(dropped, Role::Storage);
    if example.converged_ports && has_storage_ports {
        draft.change_group(dropped, |group| group.converged_ports = true);
    }

    // Pinned ports and speeds suit only the same hardware.
    let is_same_hardware = design.group(dropped)?.model == example.model && example.nics.is_empty();

    let mut copied_count = 0;
    for bundle in design
        .bundles
        .iter()
        .filter(|bundle| bundle.from == example.id)
    {
        let role = bundle.ports?;
        let technology = design.fabric_of_switch(bundle.to)?.technology;

        if draft.has_unwired_ports(dropped, role)
            && check_connectable(&draft, technology, dropped, Some(role), bundle.to).is_ok()
        {
            draft.add_bundle_with(dropped, bundle.to, Some(role), |copy| {
                if is_same_hardware && bundle.links.is_empty() {
                    copy.per_device = bundle.per_device;
                    copy.gbps = bundle.gbps;
                    copy.split = bundle.split;
                }
            });
            copied_count += 1;
        }
    }

    // A single bundle is among the ordinary offers already.
    if copied_count < 2 {
        return None;
    }

    let edit = draft.into_edit();
    check_offer(project, &edit).ok()?;

    Some(WiringOffer {
        label: format!("Wire like {}", example.name),
        other_group: example.id,
        is_recommended: true,
        is_last_resort: false,
        is_copy: true,
        changes_hardware: false,
        edit,
    })
}
