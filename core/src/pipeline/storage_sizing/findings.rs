//! Reports where the storage, as it is set up, cannot do what the workload asks.

use super::group::StorageGroup;
use super::node::StorageLayer;
use super::requirement::MAX_NODES;
use super::sizing::{StorageSizing, size_storage};
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::catalog::{Catalog, DataProtection, Model};
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix};
use crate::design::{Design, DeviceCount, Edit, Group, StorageAccess, Workload, unused_name};
use crate::pipeline::fixes::add_backing_storage;

impl StorageSizing {
    /// Returns the findings on each storage group, and then those on the storage as a whole.
    pub(crate) fn findings(
        &self,
        catalog: Catalog,
        workload: &Workload,
        design: &Design,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for sized in &self.groups {
            let Some(group) = design.group(sized.node.group) else {
                continue;
            };
            findings.extend(too_few_nodes(sized, group));
            findings.extend(missing_figures(sized, group, workload));
            findings.extend(weak_protection(sized, group, workload));
            findings.extend(missing_back_end(
                catalog, workload, design, self, sized, group,
            ));
        }

        findings.extend(protocol_mismatch(self, design));
        findings.extend(job_too_large(catalog, workload, design));
        findings
    }
}

/// Reports a group that has fewer nodes than the workload needs.
fn too_few_nodes(sized: &StorageGroup, group: &Group) -> Option<Finding> {
    let needed = sized.required_nodes();
    if needed <= sized.count {
        return None;
    }

    // The `below-minimum-nodes` finding covers a group that is short of its model's minimum.
    let model_minimum = sized.node.storage.minimum_nodes.as_ref();
    if model_minimum.is_some_and(|minimum| minimum.value == needed) {
        return None;
    }

    if sized.is_auto {
        Some(automatic_count_capped(sized, group))
    } else {
        Some(pinned_count_too_low(sized, group))
    }
}

/// Reports an automatic count that stopped at `MAX_NODES`.
fn automatic_count_capped(sized: &StorageGroup, group: &Group) -> Finding {
    let message = format!(
        "{}: {} would take over {} nodes, which is the sizing limit.",
        group.name,
        sized.binding_requirement().constraint.label(),
        format_thousands(MAX_NODES)
    );
    let error = Finding::error(
        FindingCode::TooLarge,
        FindingSubject::Group(group.id),
        message,
    );
    if group.storage.measured.is_none() {
        return error;
    }

    // A measured rate that is far too low may be the cause.
    let mut unmeasured = group.clone();
    unmeasured.storage.measured = None;
    error.with_fix(Fix::new(
        "Remove the measurement",
        Edit::PutGroup(unmeasured),
    ))
}

/// Reports a pinned count that is too low, and offers to raise it.
fn pinned_count_too_low(sized: &StorageGroup, group: &Group) -> Finding {
    let requirement = sized.binding_requirement();
    let needed = sized.required_nodes();
    let needed_text = format_count(needed, "node", "nodes");
    let message = format!(
        "{}: {} takes {needed_text}{}, and the group has {}.",
        group.name,
        requirement.constraint.label(),
        requirement.failures_clause(),
        format_thousands(sized.count)
    );
    let subject = FindingSubject::Group(group.id);
    let warning = Finding::warning(FindingCode::TooFewNodes, subject, message);

    // Servers that pool their drives are not added for the sake of storage.
    if sized.node.is_pooled || needed > MAX_NODES {
        return warning;
    }

    // A planned count is kept only while it is above the new count.
    let enlarged = Group {
        count: DeviceCount::Pinned(needed),
        planned: group.planned.filter(|&planned| planned > needed),
        ..group.clone()
    };
    warning.with_fix(Fix::new(
        format!("Use {needed_text}"),
        Edit::PutGroup(enlarged),
    ))
}

/// Reports the constraints that a group's count ignores, because its model has no figure for them.
fn missing_figures(sized: &StorageGroup, group: &Group, workload: &Workload) -> Option<Finding> {
    // A few checkpoints fit almost anywhere, so the drives matter only once data sizes are given.
    let has_data = workload.hot_bytes.is_some()
        || workload.warm_bytes.is_some()
        || workload.kv_cache_bytes.is_some()
        || workload.serving.cache_seconds.is_some();

    let mut missing = Vec::new();
    for requirement in &sized.requirements {
        let matters = has_data || !requirement.constraint.is_on_drives();
        if requirement.nodes.is_none() && matters {
            missing.push(requirement.constraint.label());
        }
    }
    if missing.is_empty() {
        return None;
    }

    let message = format!(
        "{}: its model has no figure for {}, so the count does not allow for that.",
        group.name,
        missing.join(" or ")
    );
    let subject = FindingSubject::Group(group.id);
    Some(Finding::warning(
        FindingCode::StorageFigures,
        subject,
        message,
    ))
}

/// Reports protection that survives fewer failed nodes than the workload must ride through.
fn weak_protection(sized: &StorageGroup, group: &Group, workload: &Workload) -> Option<Finding> {
    let node = &sized.node;
    let tolerated = node.tolerated_failures(sized.count);

    // A front end holds no data, and so has none to protect.
    if node.layer == StorageLayer::Frontend || tolerated >= workload.failures {
        return None;
    }

    let weakness = if node.protects_only_drives() {
        "its protection covers failed drives, and may not cover a whole node".to_owned()
    } else if tolerated == 0 {
        "it has no protection, so a failed node loses data".to_owned()
    } else {
        let failed_nodes = format_count(tolerated, "failed node", "failed nodes");
        let stripe = node.effective_protection(sized.count);
        let nodes = format_count(sized.count, "node", "nodes");
        format!("{stripe} on {nodes} survives {failed_nodes}")
    };
    let message = format!(
        "{}: {weakness}. The workload must tolerate {}.",
        group.name, workload.failures
    );

    let subject = FindingSubject::Group(group.id);
    let fix = more_parity_fix(sized, group, workload.failures)
        .or_else(|| sized.node_protection_fix(group, workload.failures));
    Some(Finding::warning(FindingCode::WeakProtection, subject, message).with_fix(fix))
}

/// Offers one parity block for each failure, and enough nodes to keep a majority, if the group's
/// scheme can survive that many.
fn more_parity_fix(sized: &StorageGroup, group: &Group, failures: u32) -> Option<Fix> {
    let node = &sized.node;
    if node.protects_only_drives() || failures > node.scheme.max_tolerated_failures() {
        return None;
    }

    let protection = DataProtection {
        parity: failures.max(node.protection.parity),
        ..node.protection.clone()
    };
    let mut label = format!("Use {protection}");

    let mut stronger = group.clone();
    let fewest_nodes = 2 * failures + 1;
    if !sized.is_auto && failures > 1 && sized.count < fewest_nodes {
        label += &format!(", on {fewest_nodes} nodes");
        stronger.count = DeviceCount::Pinned(fewest_nodes);
        stronger.planned = group.planned.filter(|&planned| planned > fewest_nodes);
    }
    stronger.storage.protection = Some(protection);
    Some(Fix::new(label, Edit::PutGroup(stronger)))
}

/// Reports a front-end group that is joined to no back end, and offers to add or wire one.
fn missing_back_end(
    catalog: Catalog,
    workload: &Workload,
    design: &Design,
    sizing: &StorageSizing,
    sized: &StorageGroup,
    front: &Group,
) -> Option<Finding> {
    let node = &sized.node;
    if !node.is_missing_partner_layer {
        return None;
    }
    let back_model = catalog.model(node.storage.backed_by.as_ref()?)?;

    let existing_back = sizing
        .groups
        .iter()
        .find(|other| other.node.layer == StorageLayer::Backend)
        .and_then(|back| design.group(back.node.group));
    let (back, problem) = match existing_back {
        // The `unwired-ports` finding covers a front end that is not wired at all.
        Some(_) if !node.is_wired => return None,
        Some(back) => (back.clone(), format!("no fabric joins it to {}", back.name)),
        None => (
            new_back_end_group(catalog, workload, design, &back_model)?,
            format!("needs {} behind it", back_model.short_name()),
        ),
    };
    let message = format!("{} holds no data, and {problem}.", front.name);

    // Once servers reach the front end, the design looks complete but stores nothing.
    let subject = FindingSubject::Group(front.id);
    let finding = if node.is_wired {
        Finding::error(FindingCode::NoBacking, subject, message)
    } else {
        Finding::warning(FindingCode::NoBacking, subject, message)
    };
    Some(finding.with_fix(add_backing_storage(catalog, design, front.id, &back)))
}

/// Returns a new group of a back-end model, pinned at the count that the workload needs.
fn new_back_end_group(
    catalog: Catalog,
    workload: &Workload,
    design: &Design,
    model: &Model,
) -> Option<Group> {
    let name = unused_name(&model.name, design.groups.iter().map(|group| &group.name));
    let mut back = Group::new(design.next_group_id(), &name, &model.id, DeviceCount::Auto);

    let mut trial = design.clone();
    trial.apply_unchecked(&Edit::PutGroup(back.clone()));
    let count = size_storage(catalog, workload, &trial)
        .group(back.id)?
        .count;

    back.count = DeviceCount::Pinned(count);
    Some(back)
}

/// Reports a workload that has more GPUs than the design.
fn job_too_large(catalog: Catalog, workload: &Workload, design: &Design) -> Option<Finding> {
    let job_gpus = workload.job_gpus()?;
    let design_gpus = design.gpu_count(catalog);
    if job_gpus <= design_gpus {
        return None;
    }

    // The workload has no card on the canvas, so the finding goes on the first GPU servers.
    let first_gpu_group = design.groups.iter().find(|group| {
        let has_devices = group.count.pinned().is_some_and(|count| count > 0);
        has_devices
            && catalog
                .model(&group.model)
                .is_some_and(|model| model.gpu_count() > 0)
    })?;
    let message = format!(
        "The workload has {} GPUs, and the design has {}. Storage is sized for the workload's \
         GPUs, so the design's servers must carry all of that traffic.",
        format_thousands(job_gpus),
        format_thousands(design_gpus)
    );

    let on_all_gpus = workload.with_job_gpus(None);
    let fix = Fix::new(
        "Use the design's GPUs",
        Edit::SetWorkload(Box::new(on_all_gpus)),
    );
    let subject = FindingSubject::Group(first_gpu_group.id);
    Some(Finding::warning(FindingCode::JobTooLarge, subject, message).with_fix(fix))
}

/// Reports a protocol that the fabric cannot run, or that the storage is not known to serve.
fn protocol_mismatch(sizing: &StorageSizing, design: &Design) -> Option<Finding> {
    let transport = &sizing.transport;
    let first_group = sizing.groups.first()?.node.group;

    let name = &transport.protocol.name;
    let message = if !transport.protocol.runs_on(transport.technology) {
        format!("{name} does not run on {}.", transport.technology.label())
    } else if !transport.served_protocols.contains(&transport.protocol) {
        let title = design.group_title(first_group);
        format!("{title}: its model is not known to serve {name}.")
    } else {
        return None;
    };

    let subject = FindingSubject::Group(first_group);
    let warning = Finding::warning(FindingCode::ProtocolMismatch, subject, message);
    if design.access.protocol.is_none() {
        return Some(warning);
    }

    let default_protocol = StorageAccess {
        protocol: None,
        ..design.access.clone()
    };
    Some(warning.with_fix(Fix::new(
        "Use its own protocol",
        Edit::SetAccess(default_protocol),
    )))
}
