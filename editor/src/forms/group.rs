//! The form for a group, which is the set of devices that one card on the canvas stands for.

use closplan_core::base::units::format_thousands;
use closplan_core::base::{ErrorCode, InputError, parse, sort};
use closplan_core::catalog::{DeviceKind, Model, NicSlot, Role, Technology};
use closplan_core::design::{
    DeviceCount, Edit, Fabric, Group, MAX_DEVICES, Ownership, PooledStorage, Project,
    StorageNodeSettings, Tier, disambiguated_model_name,
};
use closplan_core::pipeline::measure::DesignFigures;

use super::builder::{FormBuilder, auto_placeholder, changed, count_up_to, named};
use super::storage;
use super::switch::{self, EditedSwitchGroup};

/// The number of switches that an existing network is taken to have if no count is pinned.
const DEFAULT_EXTERNAL_SWITCHES: u32 = 2;

/// Adds a group's model, count and NICs to a form, and its place in its fabric if it is of
/// switches.
pub(super) fn add_group_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    figures: &DesignFigures,
    group: &'a Group,
) {
    let Some(model) = project.catalog().model(&group.model) else {
        return;
    };

    // The parts of whole racks follow those racks.
    if model.kind != DeviceKind::RackPart {
        add_model(form, project, group, &model);
        add_count(form, project, figures, group, &model);
    }
    if !matches!(model.kind, DeviceKind::Switch | DeviceKind::RackPart) {
        add_planned_count(form, group, &model);
    }
    for slot in &model.slots {
        add_nic(form, project, group, slot.clone());
    }

    // An existing network is only connected to, so its switches have no settings.
    if group.ownership != Ownership::External
        && let Some(settings) = &group.switch
        && let Some(fabric) = project.design().fabric_of_switch(group.id)
    {
        let switches = EditedSwitchGroup {
            group,
            settings,
            fabric,
        };
        switch::add_switch_fields(form, project, figures, switches);
    }

    // The fields from here on are shown only when the user asks for more settings.
    form.is_advanced = true;
    form.text("Name", &group.name, move |name| {
        Ok(edit_group(group, |group| group.name = name.to_owned()))
    });
    add_ownership(form, group, &model);
    if model.is_server() && model.has_ports(Role::Storage) {
        add_converged_ports(form, project, group);
    }
    if model.gpus.is_some() {
        add_pooled_storage(form, group);
    }
}

/// Adds the fields that the Storage view shows for a group that stores data.
pub(super) fn add_storage_node_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    figures: &DesignFigures,
    group: &'a Group,
) {
    // Servers that pool their drives show the pool in place of a storage model and its count.
    if group.pooled_storage.is_some() {
        add_pooled_storage(form, group);
    } else if let Some(model) = project.catalog().model(&group.model) {
        add_model(form, project, group, &model);
        add_count(form, project, figures, group, &model);
    }

    storage::add_protection_fields(form, project, group);
}

/// Adds the choice among the models of the same kind as the group's.
fn add_model<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    group: &'a Group,
    model: &Model,
) {
    // The group's model is added by itself, because the catalog does not list a generic one.
    let mut models: Vec<&Model> = project
        .catalog()
        .models()
        .filter(|other| other.kind == model.kind && other.id != model.id)
        .collect();
    models.push(model);

    // Namesakes are numbered in this order, which must not depend on which of them is chosen.
    sort::by_cached_key(&mut models, |model| (model.full_name(), model.id.clone()));

    let mut options = Vec::new();
    for model in models {
        let name = disambiguated_model_name(model, model.as_sold().short_name());
        options.push((model.id.clone(), name));
    }
    form.choice("Model", &group.model, options, move |model_id| {
        Ok(change_model(project, group, &model_id))
    });
}

/// Adds the number of devices, and the number of racks for a rack-scale model.
fn add_count<'a>(
    form: &mut FormBuilder<'a>,
    project: &Project,
    figures: &DesignFigures,
    group: &'a Group,
    model: &Model,
) {
    if let Some(enclosure) = &model.enclosure {
        add_rack_count(form, group, enclosure.devices);
    }

    let pinned_count = group.count.pinned();
    let label = match project.design().fabric_of_switch(group.id) {
        Some(fabric) if fabric.planes > 1 => "Count per plane",
        _ if model.enclosure.is_some() => "Trays",
        _ => "Count",
    };

    let can_be_automatic = matches!(model.kind, DeviceKind::Switch | DeviceKind::Storage)
        && group.ownership != Ownership::External;
    if can_be_automatic {
        let derived_count = match figures.group(group.id) {
            Some(group_figures) if model.is_switch() => Some(group_figures.per_plane),
            Some(group_figures) => Some(group_figures.count),
            None => None,
        };
        form.optional(
            label,
            pinned_count.map(format_thousands),
            auto_placeholder(derived_count.map(format_thousands)),
            count_up_to(MAX_DEVICES),
            move |count| match count {
                Some(count) => pin_count(group, count),
                None => edit_group(group, |group| group.count = DeviceCount::Auto),
            },
        )
        .with_help("Type a number to pin the count. Empty it to size automatically.");
    } else {
        let shown = format_thousands(pinned_count.unwrap_or(1));
        form.text(label, shown, move |text| {
            Ok(pin_count(group, parse::count(text, MAX_DEVICES)?))
        });
    }
}

/// Adds a second way to set the count of a rack-scale model: by its racks. A part-filled one shows
/// as whole.
fn add_rack_count<'a>(form: &mut FormBuilder<'a>, group: &'a Group, trays_per_rack: u32) {
    let tray_count = group.count.pinned().unwrap_or(0);
    let shown = format_thousands(tray_count.div_ceil(trays_per_rack));

    form.text("Racks", shown, move |text| {
        let rack_count = parse::count(text, MAX_DEVICES / trays_per_rack)?;
        Ok(pin_count(group, rack_count * trays_per_rack))
    })
    .with_help("Sets the count to whole racks of trays.");
}

/// Adds the count that a group of hosts is planned to grow to, in racks for a rack-scale model.
fn add_planned_count<'a>(form: &mut FormBuilder<'a>, group: &'a Group, model: &Model) {
    let (label, devices_per_unit) = match &model.enclosure {
        Some(enclosure) => ("Plan for racks", enclosure.devices),
        None => ("Plan for", 1),
    };
    let current_count = group.count.pinned().unwrap_or(0) / devices_per_unit;
    let planned_count = group
        .planned
        .map(|devices| devices.div_ceil(devices_per_unit));

    form.optional(
        label,
        planned_count.map(format_thousands),
        "No growth",
        move |text| parse_planned_count(text, current_count),
        move |planned: Option<u32>| {
            let devices = planned.map(|units| units * devices_per_unit);
            edit_group(group, |group| group.planned = devices)
        },
    )
    .with_help("Reserves ports now, so that growing to this count moves no cable.");
}

/// Parses the count to grow to, which must be above the current one.
fn parse_planned_count(text: &str, current_count: u32) -> Result<u32, InputError> {
    let planned_count = parse::count(text, MAX_DEVICES)?;
    if planned_count <= current_count {
        let message = format!("Plan for more than today's {current_count}.");
        return Err(InputError::new(ErrorCode::OutOfRange, message));
    }
    Ok(planned_count)
}

/// Adds the choice of the NIC in one of the model's slots.
fn add_nic<'a>(form: &mut FormBuilder<'a>, project: &Project, group: &'a Group, slot: NicSlot) {
    let label = format!("NIC, {}", slot.name);
    let current = group.nics.get(&slot.name).unwrap_or(&slot.nic).clone();
    let options = project
        .catalog()
        .nics()
        .map(|nic| (nic.id.clone(), nic.name.clone()))
        .collect();

    form.choice(&label, &current, options, move |nic_id| {
        Ok(edit_group(group, |group| {
            // A group stores only the NICs that differ from its model's.
            if nic_id == slot.nic {
                group.nics.remove(&slot.name);
            } else {
                group.nics.insert(slot.name.clone(), nic_id);
            }
        }))
    });
}

/// Adds the choice of who supplies the devices.
fn add_ownership<'a>(form: &mut FormBuilder<'a>, group: &'a Group, model: &Model) {
    let mut options = named([
        (Ownership::Bought, "To buy"),
        (Ownership::Customer, "Customer-supplied"),
    ]);

    // An existing network is a tier above the leaves, or an appliance such as the customer's edge.
    if group.tier().is_some_and(|tier| tier != Tier::Leaf) || model.kind == DeviceKind::Appliance {
        options.push((Ownership::External, "Existing network".to_owned()));
    }

    form.choice("Supply", &group.ownership, options, move |ownership| {
        Ok(edit_group(group, |group| {
            group.ownership = ownership;

            // An existing network cannot be sized automatically.
            if ownership == Ownership::External {
                let count = group.count.pinned().unwrap_or(DEFAULT_EXTERNAL_SWITCHES);
                group.count = DeviceCount::Pinned(count);
            }
        }))
    })
    .with_help(
        "Customer-supplied equipment is listed but not charged. For an existing network, only the \
         links to it are listed.",
    );
}

/// Adds the choice of the ports that carry the servers' frontend traffic.
fn add_converged_ports<'a>(form: &mut FormBuilder<'a>, project: &'a Project, group: &'a Group) {
    let options = named([(false, "Dedicated ports"), (true, "The storage ports")]);

    form.choice(
        "Frontend traffic uses",
        &group.converged_ports,
        options,
        move |is_converged| {
            let mut edits = vec![edit_group(group, |group| {
                group.converged_ports = is_converged
            })];
            if is_converged {
                let own_bundles = project.design().bundles_from(group.id, Role::Frontend);
                edits.extend(own_bundles.map(|bundle| Edit::RemoveBundle(bundle.id)));
            }
            Ok(Edit::Batch(edits))
        },
    )
    .with_help("On the storage ports, one fabric carries both, and no frontend port is cabled.");
}

/// Adds the fields that pool the servers' drives. Setting a write rate turns the pool on.
fn add_pooled_storage<'a>(form: &mut FormBuilder<'a>, group: &'a Group) {
    form.optional(
        "Pooled write rate",
        group.pooled_storage.map(|pool| pool.write_bytes_per_second),
        "None",
        parse::byte_rate,
        move |rate| match rate {
            Some(rate) => edit_pool(group, |pool| pool.write_bytes_per_second = rate),
            None => edit_group(group, |group| group.pooled_storage = None),
        },
    )
    .with_help("Pools the servers' local drives. Enter each server's write rate, such as 10 GB/s.");

    let Some(pool) = group.pooled_storage else {
        return;
    };
    form.optional(
        "Pooled read rate",
        pool.read_bytes_per_second,
        "Not known",
        parse::byte_rate,
        move |rate| edit_pool(group, |pool| pool.read_bytes_per_second = rate),
    );

    form.optional(
        "Pooled capacity",
        pool.raw_bytes,
        "Not known",
        parse::bytes,
        move |raw_bytes| edit_pool(group, |pool| pool.raw_bytes = raw_bytes),
    )
    .with_help("Each server's raw capacity, such as 30.72 TB.");
}

/// Returns the edit that moves a group to another model, and its fabric along with it if need be.
fn change_model(project: &Project, group: &Group, model_id: &str) -> Edit {
    let model = project.catalog().model(model_id);
    let slots: &[NicSlot] = match &model {
        Some(model) => &model.slots,
        None => &[],
    };

    let has_storage_ports = model
        .as_ref()
        .is_some_and(|model| model.has_ports(Role::Storage));

    let mut edits = vec![edit_group(group, |group| {
        group.model = model_id.to_owned();

        // The protection and the measurements belonged to the old product.
        group.storage = StorageNodeSettings::default();

        group.converged_ports &= has_storage_ports;

        // A chosen NIC stays if the new model has a slot of the same name.
        group
            .nics
            .retain(|name, _| slots.iter().any(|slot| slot.name == *name));
    })];

    if let Some(model) = &model
        && let Some(fabric) = fabric_with_new_technology(project, group, &model.technologies)
    {
        edits.push(Edit::PutFabric(fabric));
    }
    Edit::Batch(edits)
}

/// Returns a switch group's fabric, moved to the first of its new model's `technologies`.
///
/// Returns `None` if the model supports the fabric as it is, or if another group of the fabric's
/// switches does not support the new technology.
fn fabric_with_new_technology(
    project: &Project,
    group: &Group,
    technologies: &[Technology],
) -> Option<Fabric> {
    let design = project.design();
    let fabric = design.fabric_of_switch(group.id)?;
    if technologies.contains(&fabric.technology) {
        return None;
    }

    let technology = *technologies.first()?;
    for (other, _) in design.switch_groups(fabric.id) {
        if other.id == group.id {
            continue;
        }
        let other_model = project.catalog().model(&other.model)?;
        if !other_model.technologies.contains(&technology) {
            return None;
        }
    }

    // Only Ethernet has an overlay, and the fabric is either leaving Ethernet or new to it.
    Some(Fabric {
        technology,
        overlay: None,
        ..fabric.clone()
    })
}

/// Returns the edit that pins a group's count.
///
/// The planned count stays, for a user who looks at next year's count and then goes back.
fn pin_count(group: &Group, count: u32) -> Edit {
    edit_group(group, |group| group.count = DeviceCount::Pinned(count))
}

/// Returns the edit that changes a group's pooled storage, which is created if there is none.
fn edit_pool(group: &Group, change: impl FnOnce(&mut PooledStorage)) -> Edit {
    edit_group(group, |group| {
        change(group.pooled_storage.get_or_insert_default())
    })
}

/// Returns the edit that stores a changed copy of a group.
fn edit_group(group: &Group, change: impl FnOnce(&mut Group)) -> Edit {
    Edit::PutGroup(changed(group, change))
}
