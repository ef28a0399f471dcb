//! Checks that a group is well formed.

use crate::base::error::{did_you_mean, ensure};
use crate::base::{ErrorCode, InputError};
use crate::catalog::hardware::DeviceHardware;
use crate::catalog::{Catalog, DeviceKind, Model, Role};
use crate::design::checks::{
    check_count, check_name, check_positive, check_target_ratio, is_valid_hostname,
    is_valid_port_name,
};
use crate::design::limits::{
    MAX_AMOUNT, MAX_DEVICES, MAX_GPUS_PER_DEVICE, MAX_PORTS, MAX_STORAGE_FIGURE,
};
use crate::design::{Design, DeviceCount, Group, Ownership, RailsPerLeaf};

/// The most leaves that can share one host's links.
const MAX_HOMING: u32 = 8;

/// Checks a group, and returns the hardware of one of its devices.
pub(super) fn validate(
    catalog: Catalog,
    design: &Design,
    group: &Group,
) -> Result<DeviceHardware, InputError> {
    check_name("A group", &group.name)?;

    let Some(hardware) = group.hardware(catalog) else {
        let known_ids = catalog.models().map(|model| model.id.as_str());
        let hint = did_you_mean(&group.model, known_ids);
        let message = format!("{}: there is no model `{}`.{hint}", group.name, group.model);
        return Err(InputError::new(ErrorCode::UnknownName, message));
    };

    let model = &hardware.model;
    validate_counts(group, model)?;
    validate_nics(catalog, group, model)?;
    ensure!(
        !group.converged_ports || model.has_ports(Role::Storage),
        Conflict,
        "{}: only hosts with storage ports can carry frontend traffic on them.",
        group.name
    );
    validate_pooled_storage(group, model)?;
    group.storage.validate(catalog, &group.name)?;
    validate_existing_names(group)?;
    validate_switch_settings(design, group, model)?;

    Ok(hardware)
}

/// Checks that the count and the planned count are in range, and suit the kind of device.
fn validate_counts(group: &Group, model: &Model) -> Result<(), InputError> {
    let owner = &group.name;
    check_count(owner, "the count", group.count.pinned(), MAX_DEVICES)?;
    check_count(owner, "the planned count", group.planned, MAX_DEVICES)?;

    let can_be_sized = matches!(
        model.kind,
        DeviceKind::Switch | DeviceKind::Storage | DeviceKind::RackPart
    ) && group.ownership != Ownership::External;
    ensure!(
        group.count != DeviceCount::Auto || can_be_sized,
        WrongType,
        "{owner}: the count must be a number, not auto."
    );

    ensure!(
        group.planned.is_none() || !model.is_switch(),
        Conflict,
        "{owner}: only hosts have a planned count."
    );
    Ok(())
}

/// Checks that each replacement NIC is in the catalog, and goes into a slot that the model has.
fn validate_nics(catalog: Catalog, group: &Group, model: &Model) -> Result<(), InputError> {
    let owner = &group.name;

    for (slot_name, nic_id) in &group.nics {
        ensure!(
            model.slots.iter().any(|slot| slot.name == *slot_name),
            UnknownName,
            "{owner}: there is no slot `{slot_name}`."
        );
        ensure!(
            catalog.nic(nic_id).is_some(),
            UnknownName,
            "{owner}: there is no NIC `{nic_id}`.{}",
            did_you_mean(nic_id, catalog.nics().map(|nic| nic.id.as_str()))
        );
    }
    Ok(())
}

/// Checks what each server contributes to a storage pool, if the group has one.
fn validate_pooled_storage(group: &Group, model: &Model) -> Result<(), InputError> {
    let Some(pool) = group.pooled_storage else {
        return Ok(());
    };

    let owner = &group.name;
    ensure!(
        !model.is_switch(),
        Conflict,
        "{owner}: a switch has no drives to pool."
    );

    let check = |what: &str, amount, max| {
        check_positive(&format!("{owner}: the pooled {what}"), amount, max)
    };
    check("write rate", pool.write_bytes_per_second.0, MAX_AMOUNT)?;
    if let Some(rate) = pool.read_bytes_per_second {
        check("read rate", rate.0, MAX_AMOUNT)?;
    }
    if let Some(capacity) = pool.raw_bytes {
        check("capacity", capacity.0, MAX_STORAGE_FIGURE)?;
    }
    Ok(())
}

/// Checks the host names and port names that come from an existing network.
fn validate_existing_names(group: &Group) -> Result<(), InputError> {
    let owner = &group.name;

    ensure!(
        group.hostnames.iter().all(|name| is_valid_hostname(name)),
        Syntax,
        "{owner}: a host name has up to 64 letters, digits, dots, dashes and underscores."
    );
    ensure!(
        group
            .port_names
            .values()
            .all(|name| is_valid_port_name(name)),
        Syntax,
        "{owner}: a port's name has up to 64 letters, digits, spaces and the marks . _ - / :"
    );
    Ok(())
}

/// Checks a group's place in its fabric, if it has joined one.
fn validate_switch_settings(
    design: &Design,
    group: &Group,
    model: &Model,
) -> Result<(), InputError> {
    let Some(settings) = &group.switch else {
        return Ok(());
    };

    let owner = &group.name;
    ensure!(
        model.is_switch(),
        WrongType,
        "{owner}: {} is not a switch, so it cannot be a tier.",
        model.name
    );
    ensure!(
        design.fabric(settings.fabric).is_some(),
        UnknownName,
        "{owner}: there is no fabric {}.",
        settings.fabric.0
    );

    if let Some(ratio) = settings.ratio {
        check_target_ratio(owner, ratio)?;
    }
    settings.roce.validate(owner)?;

    check_count(owner, "homing", settings.homing, MAX_HOMING)?;
    check_count(owner, "hosts per leaf", settings.hosts_per_leaf, MAX_PORTS)?;
    check_count(owner, "downlinks", settings.down_ports, MAX_PORTS)?;
    check_count(owner, "uplinks", settings.uplinks, MAX_PORTS)?;
    check_count(owner, "the least count", settings.at_least, MAX_PORTS)?;
    if let RailsPerLeaf::Exactly(rails) = settings.rails_per_leaf {
        check_count(owner, "rails per leaf", Some(rails), MAX_GPUS_PER_DEVICE)?;
    }
    Ok(())
}
