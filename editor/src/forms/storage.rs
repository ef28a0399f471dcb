//! The forms for storage: the protocol that reaches it, and a storage group's data protection.

use closplan_core::base::units::format_percent;
use closplan_core::base::{ErrorCode, InputError, parse};
use closplan_core::catalog::DataProtection;
use closplan_core::design::{Edit, Group, Project, StorageAccess, StorageNodeSettings};
use closplan_core::pipeline::storage_sizing::{
    StorageLayer, StorageNode, StorageTransport, size_project_storage,
};

use super::builder::{FormBuilder, auto_placeholder, changed, count_up_to, named, unless_zero};

/// The limit on a stripe's data blocks, and on its parity blocks.
const MAX_STRIPE_BLOCKS: u32 = 1000;
const MAX_HOT_SPARES: u32 = 100;

/// Adds the storage protocol, and the figures that override the catalog's for it.
pub(super) fn add_access_fields<'a>(form: &mut FormBuilder<'a>, project: &'a Project) {
    let access = &project.design().access;
    let transport = size_project_storage(project).transport;

    add_protocol(form, project, &transport);
    if transport.protocol.gpudirect {
        form.choice(
            "GPUDirect",
            &access.without_gpudirect,
            named([(false, "On"), (true, "Off")]),
            move |is_off| {
                Ok(edit_access(project, |access| {
                    access.without_gpudirect = is_off
                }))
            },
        )
        .with_help(
            "GPUDirect Storage moves data straight into an NVIDIA GPU. \
             Without it, the server's memory sets a limit.",
        );
    }

    form.is_advanced = true;
    add_access_overrides(form, project, &transport);
}

/// Adds the fields that say how a storage group protects its data and how much space it reserves.
pub(super) fn add_protection_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    group: &'a Group,
) {
    let sizing = size_project_storage(project);
    let Some(sized_group) = sizing.group(group.id) else {
        return;
    };
    let node = &sized_group.node;

    if !node.is_pooled && node.tolerated_failures(sized_group.count) > 0 {
        add_racking(form, group, node);
    }

    // A front-end group holds no data, so it has none to protect.
    if node.layer == StorageLayer::Frontend {
        return;
    }

    // An appliance states its usable capacity, so its protection cannot be chosen.
    let is_appliance = node.storage.usable_bytes.is_some();
    if !is_appliance {
        add_protection(form, project, group, node, sized_group.count);
    }

    form.is_advanced = true;
    form.optional(
        "Overprovisioning",
        group.storage.overprovisioning.map(format_percent),
        auto_placeholder(Some(format_percent(node.overprovisioning))),
        parse::percent,
        move |share| edit_nodes(group, |settings| settings.overprovisioning = share),
    )
    .with_help("The share of the flash that stays empty, to keep writes fast.");

    if !is_appliance {
        form.optional(
            "Rebuild share",
            group.storage.rebuild_share.map(format_percent),
            auto_placeholder(Some(format_percent(node.rebuild_share))),
            parse::percent,
            move |share| edit_nodes(group, |settings| settings.rebuild_share = share),
        )
        .with_help("The share of each surviving node that a rebuild may use.");
    }
}

/// Adds the choice between packing a group's nodes together and spreading them over racks.
fn add_racking<'a>(form: &mut FormBuilder<'a>, group: &'a Group, node: &StorageNode) {
    form.choice(
        "Racking",
        &node.is_spread_over_racks,
        named([(false, "Packed together"), (true, "Spread over racks")]),
        move |is_spread| {
            Ok(edit_nodes(group, |settings| {
                settings.spread_over_racks = is_spread.then_some(true)
            }))
        },
    )
    .with_help(
        "Spread over racks, no rack holds more nodes than the protection scheme can tolerate \
         losing. The nodes use spare room in nearby racks first.",
    );
}

/// Adds the choice of the protocol by which the servers reach storage.
fn add_protocol<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    transport: &StorageTransport,
) {
    // The protocols that the storage serves come first. The others are offered too, because a
    // model's list may be incomplete.
    let served = &transport.served_protocols;
    let protocols = project.catalog().protocols();
    let unserved = protocols
        .iter()
        .filter(|protocol| !served.contains(protocol));
    let options = served
        .iter()
        .copied()
        .chain(unserved)
        .map(|protocol| (protocol.id.clone(), protocol.name.clone()))
        .collect();

    form.choice("Protocol", &transport.protocol.id, options, move |id| {
        Ok(edit_access(project, |access| {
            access.protocol = Some(id);

            // Figures that were typed for one protocol say nothing about another.
            access.host_bytes_per_second = None;
            access.protocol_seconds = None;
        }))
    });
}

/// Adds the fields that replace the catalog's rate limit and latencies.
fn add_access_overrides<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    transport: &StorageTransport,
) {
    let access = &project.design().access;

    let default_limit = match &transport.host_rate_limit {
        Some(limit) => limit.format_with_estimate_mark(),
        None => "Line rate".to_owned(),
    };
    form.optional(
        "Client limit per server",
        access.host_bytes_per_second,
        default_limit,
        parse::byte_rate,
        move |rate| edit_access(project, |access| access.host_bytes_per_second = rate),
    )
    .with_help("The highest throughput that one server's storage client reaches.");

    form.optional(
        "Protocol latency",
        access.protocol_seconds,
        transport.latency.format_with_estimate_mark(),
        parse::latency,
        move |latency| edit_access(project, |access| access.protocol_seconds = latency),
    )
    .with_help("The latency that the software adds to a read, at both ends together.");

    let defaults = project.catalog().storage_defaults();
    form.optional(
        "Media latency",
        access.media_seconds,
        defaults.drive_read_seconds.format_with_estimate_mark(),
        parse::latency,
        move |latency| edit_access(project, |access| access.media_seconds = latency),
    )
    .with_help("The time that a drive takes for one read.");
}

/// Adds the choice of a protection scheme, and the parameters that the current scheme has.
fn add_protection<'a>(
    form: &mut FormBuilder<'a>,
    project: &Project,
    group: &'a Group,
    node: &StorageNode,
    node_count: u32,
) {
    let current = DataProtection {
        spares: node.hot_spares(node_count),
        ..node.protection.clone()
    };
    let options = protection_options(project, node, &current);
    form.choice("Protection", &current, options, move |protection| {
        Ok(set_protection(group, protection))
    });

    // An erasure code has several data blocks. A scheme with one, and with parity, keeps replicas.
    let [_, max_data_blocks] = node.scheme.data;
    if max_data_blocks > 1 {
        add_stripe(form, group, &current);
    } else if current.parity > 0 {
        add_copies(form, group, node, &current);
    }

    // Spares are counted in nodes, so they suit only a scheme that rebuilds across nodes.
    if current.parity > 0 && !node.scheme.across_drives {
        form.is_advanced = true;
        form.optional(
            "Hot spares",
            unless_zero(current.spares),
            "None",
            count_up_to(MAX_HOT_SPARES),
            move |spares| {
                let protection = DataProtection {
                    spares: spares.unwrap_or(0),
                    ..current.clone()
                };
                set_protection(group, protection)
            },
        )
        .with_help("Spare capacity that is reserved for rebuilds, counted in nodes.");
    }
}

/// Lists the schemes that a node can run, each with the parameters that choosing it sets.
fn protection_options(
    project: &Project,
    node: &StorageNode,
    current: &DataProtection,
) -> Vec<(DataProtection, String)> {
    let alternatives = node.storage.otherwise.iter().map(|other| &other.protection);
    let built_in: Vec<&DataProtection> =
        node.storage.protection.iter().chain(alternatives).collect();
    // A product with built-in schemes runs no others.
    let runs_any_scheme = built_in.is_empty() || node.is_pooled;

    let mut options = Vec::new();
    for scheme in project.catalog().protection_schemes() {
        let protection = if scheme == node.scheme {
            current.clone()
        } else if let Some(&listed) = built_in.iter().find(|listed| listed.scheme == scheme.id) {
            listed.clone()
        } else if runs_any_scheme {
            scheme.usual()
        } else {
            continue;
        };
        options.push((protection, scheme.name.clone()));
    }
    options
}

/// Adds the data and parity blocks of an erasure code's stripe, such as `8+2`.
fn add_stripe<'a>(form: &mut FormBuilder<'a>, group: &'a Group, current: &DataProtection) {
    let old_protection = current.clone();

    form.text("Data + parity", current, move |text| {
        let Some((data, parity)) = text.split_once('+') else {
            let message = format!("“{text}” is not a stripe. Type one such as 8+2.");
            return Err(InputError::new(ErrorCode::Syntax, message));
        };

        let protection = DataProtection {
            data: parse::count(data, MAX_STRIPE_BLOCKS)?,
            parity: parse::count(parity, MAX_STRIPE_BLOCKS)?,
            ..old_protection.clone()
        };
        Ok(set_protection(group, protection))
    })
    .with_help(
        "The blocks of a stripe. A wider one wastes less flash, and takes more traffic to rebuild.",
    );
}

/// Adds the number of replicas. Every copy after the first is stored as a parity block.
fn add_copies<'a>(
    form: &mut FormBuilder<'a>,
    group: &'a Group,
    node: &StorageNode,
    current: &DataProtection,
) {
    let [min_copies, max_copies] = node.scheme.parity.map(|parity| parity + 1);
    let old_protection = current.clone();

    form.text("Copies", current.stripe_width(), move |text| {
        let copies = parse::count(text, max_copies)?;
        if copies < min_copies {
            let message = format!("Replicas take at least {min_copies} copies.");
            return Err(InputError::new(ErrorCode::OutOfRange, message));
        }

        let protection = DataProtection {
            parity: copies - 1,
            ..old_protection.clone()
        };
        Ok(set_protection(group, protection))
    });
}

/// Returns the edit that changes how the servers reach storage.
fn edit_access(project: &Project, change: impl FnOnce(&mut StorageAccess)) -> Edit {
    Edit::SetAccess(changed(&project.design().access, change))
}

/// Returns the edit that changes the settings of a group's storage nodes.
fn edit_nodes(group: &Group, change: impl FnOnce(&mut StorageNodeSettings)) -> Edit {
    Edit::PutGroup(changed(group, |group| change(&mut group.storage)))
}

fn set_protection(group: &Group, protection: DataProtection) -> Edit {
    edit_nodes(group, |settings| settings.protection = Some(protection))
}
