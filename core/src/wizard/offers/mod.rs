//! Finds the ways that two given groups can be wired to each other.
//!
//! `builder` collects the offers. `host_links` adds those from host ports to leaves, and `uplinks`
//! those between switches. `refits` adds other NICs or leaves, for hosts that do not connect.

mod builder;
mod host_links;
mod refits;
mod uplinks;

pub use builder::WiringOffer;
use builder::WiringOfferBuilder;
pub(super) use builder::{Gesture, check_offer};

use crate::base::error::ensure;
use crate::base::{ErrorCode, InputError};
use crate::catalog::hardware::DeviceHardware;
use crate::design::{Group, GroupId, Project};

/// Returns the ways to wire two groups, the recommended ones first, or the reason that there is
/// none.
pub(super) fn find_offers(
    project: &Project,
    gesture: Gesture,
    start: GroupId,
    end: GroupId,
) -> Result<Vec<WiringOffer>, InputError> {
    ensure!(start != end, Conflict, "A group cannot be wired to itself.");
    let (start, start_hardware) = group_with_hardware(project, start)?;
    let (end, end_hardware) = group_with_hardware(project, end)?;

    let starts_at_switch = start_hardware.model.is_switch();
    let ends_at_switch = end_hardware.model.is_switch();
    ensure!(
        starts_at_switch || ends_at_switch,
        Conflict,
        "{} and {} are both hosts. Wire each of them to a switch.",
        start.name,
        end.name
    );

    // The direction of the line means nothing, so both are tried. A switch's management port makes
    // it a host too.
    let mut builder = WiringOfferBuilder::new(project, gesture, end.id);
    if starts_at_switch && ends_at_switch {
        builder.offer_uplinks(start, end);
        builder.offer_uplinks(end, start);
    }
    if ends_at_switch {
        builder.offer_host_links(start, &start_hardware, end);
    }
    if starts_at_switch {
        builder.offer_host_links(end, &end_hardware, start);
    }

    builder.finish(start, end)
}

/// Looks up a group, and the hardware of its devices.
fn group_with_hardware(
    project: &Project,
    id: GroupId,
) -> Result<(&Group, DeviceHardware), InputError> {
    if let Some(group) = project.design().group(id)
        && let Some(hardware) = group.hardware(project.catalog())
    {
        return Ok((group, hardware));
    }

    Err(InputError::new(
        ErrorCode::UnknownName,
        "That group no longer exists.",
    ))
}
