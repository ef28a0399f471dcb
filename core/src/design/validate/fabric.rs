//! Checks that a fabric is well formed.

use crate::base::InputError;
use crate::base::error::ensure;
use crate::catalog::Role;
use crate::design::checks::{check_count, check_name, check_positive, check_target_ratio};
use crate::design::limits::{MAX_DEVICES, MAX_PLANES, MAX_RAIL_GROUP_SWITCHES, MAX_RATE_LIMIT};
use crate::design::{Fabric, Tenant};

/// Checks a fabric's settings, and the tenants of its overlay.
pub(super) fn validate(fabric: &Fabric) -> Result<(), InputError> {
    check_name("A fabric", &fabric.name)?;

    let owner = &fabric.name;
    check_target_ratio(owner, fabric.ratio)?;
    check_count(owner, "planes", Some(fabric.planes), MAX_PLANES)?;
    validate_rail_groups(fabric)?;
    fabric.roce.validate(owner)?;

    let Some(overlay) = &fabric.overlay else {
        return Ok(());
    };
    ensure!(
        overlay.tenants.len() <= 1000,
        TooLarge,
        "{owner}: a fabric can hold at most 1,000 tenants."
    );
    overlay.tenants.iter().try_for_each(validate_tenant)
}

/// Checks that rail groups, if there are any, are on a compute fabric and of a possible size.
fn validate_rail_groups(fabric: &Fabric) -> Result<(), InputError> {
    let Some(shape) = fabric.rail_groups else {
        return Ok(());
    };

    let owner = &fabric.name;
    ensure!(
        fabric.role == Role::Compute,
        Impossible,
        on_screen = "Only a compute fabric has rails. Set Rail groups to Off first.",
        "{owner}: only a compute fabric has rails, so only it can have `rail_groups`."
    );

    let max = MAX_RAIL_GROUP_SWITCHES;
    check_count(owner, "a rail group's leaves", Some(shape.leaves), max)?;
    check_count(owner, "a rail group's spines", Some(shape.spines), max)
}

/// Checks a tenant's name, rate limit and size.
fn validate_tenant(tenant: &Tenant) -> Result<(), InputError> {
    check_name("A tenant", &tenant.name)?;

    if let Some(rate) = tenant.bytes_per_second {
        check_positive("A tenant's rate limit", rate.0, MAX_RATE_LIMIT)?;
    }
    check_count(
        &tenant.name,
        "the number of servers",
        Some(tenant.servers),
        MAX_DEVICES,
    )
}
