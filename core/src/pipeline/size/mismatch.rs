//! The finding for a bundle whose ends cannot be connected, and the fix that it offers.

use std::cmp::Reverse;

use super::link_modes::{BundleEnds, HostLinkRequest, LinkMismatch, LinkModes};
use super::nics::find_compatible_nic;
use crate::base::units::Gbps;
use crate::catalog::{Catalog, Model, Technology};
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{Bundle, Design, Edit, Fabric, Group};

/// Builds the error for a bundle whose ends cannot be connected, with a fix if there is one.
pub(super) fn mismatch_finding(
    design: &Design,
    fabric: &Fabric,
    bundle: &Bundle,
    ends: BundleEnds,
    cause: LinkMismatch,
) -> Finding {
    let code = match cause {
        LinkMismatch::NoPorts => FindingCode::NoSuchPorts,
        LinkMismatch::LowerTechnology | LinkMismatch::UpperTechnology => {
            FindingCode::TechnologyMismatch
        }
        LinkMismatch::Speed | LinkMismatch::Split => FindingCode::SpeedMismatch,
    };

    // Undoing a setting is offered before changing any hardware.
    let is_speed_pinned = bundle.gbps.is_some() || bundle.split.is_some();
    let fix = match cause {
        LinkMismatch::NoPorts => Some(remove_bundle_fix(bundle)),
        LinkMismatch::Speed | LinkMismatch::Split if is_speed_pinned => {
            Some(automatic_speed_fix(bundle))
        }
        LinkMismatch::Split if fabric.planes > 1 => Some(single_plane_fix(fabric)),
        LinkMismatch::Split => single_homing_fix(design, bundle),
        _ => other_technology_fix(design, fabric, ends.catalog)
            .or_else(|| other_switch_fix(design, bundle, ends))
            .or_else(|| other_nic_fix(design, bundle, ends)),
    };

    let reason = ends.explain_mismatch(cause, bundle.ports, bundle.gbps);
    let message = format!("{}: {reason}", fabric.name);
    Finding::error(code, FindingSubject::Bundle(bundle.id), message).with_fix(fix)
}

/// Returns the fix that removes a bundle from the design.
pub(super) fn remove_bundle_fix(bundle: &Bundle) -> Fix {
    Fix::new("Remove the bundle", Edit::RemoveBundle(bundle.id))
}

/// Returns the fix that clears a bundle's pinned speed and split.
fn automatic_speed_fix(bundle: &Bundle) -> Fix {
    let unpinned = Bundle {
        gbps: None,
        split: None,
        ..bundle.clone()
    };
    Fix::new("Use automatic speed", Edit::PutBundle(unpinned))
}

/// Returns the fix that gives a fabric one plane, so that the hosts' ports need not divide over
/// several.
fn single_plane_fix(fabric: &Fabric) -> Fix {
    let single_plane = Fabric {
        planes: 1,
        ..fabric.clone()
    };
    Fix::new("Use one plane", Edit::PutFabric(single_plane))
}

/// Offers to clear the leaves' homing setting, if they have one.
fn single_homing_fix(design: &Design, bundle: &Bundle) -> Option<Fix> {
    let leaves = design.group(bundle.to)?;
    let single_homed = leaves.with_switch_settings(|settings| settings.homing = None);
    if single_homed == *leaves {
        return None;
    }

    Some(Fix::new(
        "Use one leaf for each rail",
        Edit::PutGroup(single_homed),
    ))
}

/// Offers to refit the hosts with a NIC that connects, if there is one.
fn other_nic_fix(design: &Design, bundle: &Bundle, ends: BundleEnds) -> Option<Fix> {
    let hosts = design.group(bundle.from)?;
    let (refitted_hosts, nic) = find_compatible_nic(ends, hosts, bundle.ports?)?;
    Some(Fix::new(
        format!("Fit {}", nic.name),
        Edit::PutGroup(refitted_hosts),
    ))
}

/// Offers the other technology, if every switch supports it and some do not support the present
/// one.
fn other_technology_fix(design: &Design, fabric: &Fabric, catalog: Catalog) -> Option<Fix> {
    let technology = match fabric.technology {
        Technology::Ethernet => Technology::InfiniBand,
        Technology::InfiniBand => Technology::Ethernet,
    };
    if !all_switches_support(design, fabric, catalog, technology)
        || all_switches_support(design, fabric, catalog, fabric.technology)
    {
        return None;
    }

    // An overlay runs on Ethernet only, so it does not carry over.
    let converted = Fabric {
        technology,
        overlay: None,
        ..fabric.clone()
    };
    let label = format!("Make it {}", technology.label());
    Some(Fix::new(label, Edit::PutFabric(converted)))
}

fn all_switches_support(
    design: &Design,
    fabric: &Fabric,
    catalog: Catalog,
    technology: Technology,
) -> bool {
    design.switch_groups(fabric.id).all(|(group, _)| {
        let model = catalog.model(&group.model);
        model.is_some_and(|model| model.technologies.contains(&technology))
    })
}

/// A switch model that would connect in place of the present one.
struct SwitchCandidate<'a> {
    model: &'a Model,
    swapped_group: Group,
    speed: Gbps,
    cage_count: u32,
}

/// Offers a switch model that connects: from the same vendor if possible, then the fastest, then
/// the smallest.
fn other_switch_fix(design: &Design, bundle: &Bundle, ends: BundleEnds) -> Option<Fix> {
    // The lower end is replaced only if it is a switch that lacks the fabric's technology.
    let replaces_upper =
        bundle.ports.is_some() || ends.lower.model.technologies.contains(&ends.technology);
    let group = design.group(if replaces_upper {
        bundle.to
    } else {
        bundle.from
    })?;
    let present_hardware = if replaces_upper {
        ends.upper
    } else {
        ends.lower
    };

    let mut candidates = Vec::new();
    for model in ends.catalog.models().filter(|model| model.is_switch()) {
        let swapped_group = Group {
            model: model.id.clone(),
            ..group.clone()
        };
        let Some(hardware) = swapped_group.hardware(ends.catalog) else {
            continue;
        };

        let swapped_ends = if replaces_upper {
            BundleEnds {
                upper: &hardware,
                ..ends
            }
        } else {
            BundleEnds {
                lower: &hardware,
                ..ends
            }
        };
        if let Some(modes) = best_unconstrained_modes(bundle, swapped_ends) {
            candidates.push(SwitchCandidate {
                model,
                swapped_group,
                speed: modes.speed(),
                cage_count: hardware.cage_count,
            });
        }
    }

    let best = candidates.into_iter().max_by_key(|candidate| {
        let is_same_vendor = candidate.model.vendor == present_hardware.model.vendor;
        (
            is_same_vendor,
            candidate.speed,
            Reverse(candidate.cage_count),
        )
    })?;
    let label = format!("Use {}", best.model.name);
    Some(Fix::new(label, Edit::PutGroup(best.swapped_group)))
}

/// Returns the best modes between two ends, ignoring any speed or split that the bundle pins.
fn best_unconstrained_modes(bundle: &Bundle, ends: BundleEnds) -> Option<LinkModes> {
    match bundle.ports {
        Some(role) => ends
            .best_host_modes(HostLinkRequest::unconstrained(role))
            .ok(),
        None => ends.switch_modes_by_speed(None).ok()?.first().copied(),
    }
}
