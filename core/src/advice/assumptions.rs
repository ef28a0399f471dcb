//! Words the defaults that the wizard chose, so that they can be confirmed with the customer.

use crate::base::sort;
use crate::base::text::join_as_list;
use crate::base::units::{format_parameter_count, format_percent, format_thousands};
use crate::catalog::{Role, Technology};
use crate::design::{
    Assumption, Design, FabricId, GroupId, HostAttachment, Ownership, Project, RailsPerLeaf,
    SwitchSettings, Tier,
};
use crate::pipeline::demand::explain_default_reads;
use crate::pipeline::size::HostPortBandwidth;
use crate::pipeline::storage_sizing::{ServerNeed, size_project_storage};

/// Says in a sentence how the design now stands on an assumption.
///
/// The answer is `None` if its group or fabric has been deleted, and for the assumptions of an
/// import, which are shown as findings instead.
pub fn explain_assumption(project: &Project, assumption: Assumption) -> Option<String> {
    match assumption {
        Assumption::Servers(group) => explain_servers(project, group),
        Assumption::Storage(group) => explain_storage(project, group),
        Assumption::Nics(group) => explain_nics(project, group),
        Assumption::Ports(group) => explain_ports(project, group),
        Assumption::Appliances(group) => explain_appliances(project, group),
        Assumption::Switches(fabric) => explain_switches(project, fabric),
        Assumption::Attachment(fabric) => explain_attachment(project.design(), fabric),
        Assumption::Ratio(fabric) => explain_ratio(project.design(), fabric),
        Assumption::Workload => Some(explain_workload(project)),
        Assumption::Model(_) | Assumption::Speeds(_) => None,
    }
}

/// Says how many servers the requested GPUs were rounded up to.
fn explain_servers(project: &Project, id: GroupId) -> Option<String> {
    let group = project.design().group(id)?;
    let count = group.count.pinned()?;
    let model = project.catalog().model(&group.model)?;

    Some(format!(
        "The GPUs are rounded up to whole servers or racks: {count} × {}, with {} GPUs.",
        model.short_name(),
        format_thousands(count * model.gpu_count())
    ))
}

/// Says how many storage nodes there are, and what sets an automatic count.
fn explain_storage(project: &Project, id: GroupId) -> Option<String> {
    let group = project.design().group(id)?;
    let model = project.catalog().model(&group.model)?;
    let storage = size_project_storage(project);
    let nodes = storage.group(id)?;

    let reason = if nodes.is_auto {
        format!(
            ", sized by {}",
            nodes.binding_requirement().constraint.label()
        )
    } else {
        String::new()
    };

    Some(format!(
        "Storage is {} × {}{reason}.",
        format_thousands(nodes.count),
        model.short_name()
    ))
}

/// Says which NICs a group was given in place of its model's own, if any.
fn explain_nics(project: &Project, id: GroupId) -> Option<String> {
    let group = project.design().group(id)?;
    let nic_names: Vec<&str> = group
        .nics
        .values()
        .filter_map(|nic_id| project.catalog().nic(nic_id))
        .map(|nic| nic.name.as_str())
        .collect();

    let fitted = if nic_names.is_empty() {
        "its own NICs".to_owned()
    } else {
        nic_names.join(" and ")
    };

    Some(format!(
        "{} is fitted with {fitted}, to suit the switches.",
        group.name
    ))
}

/// Holds what a server's storage ports carry against what the workload needs of them.
fn explain_ports(project: &Project, id: GroupId) -> Option<String> {
    let design = project.design();
    let group = design.group(id)?;
    let server_gpus = project.catalog().model(&group.model)?.gpu_count();

    let demand = size_project_storage(project).demand;
    let need = ServerNeed::new(&project.workload, &demand, group, server_gpus);
    let bandwidths = HostPortBandwidth::new(project.catalog(), design);
    let traffic = if group.converged_ports {
        "storage and frontend together"
    } else {
        "storage"
    };

    Some(format!(
        "{}: each server has {} for {traffic}. The workload needs {}.",
        group.name,
        bandwidths.bandwidth(group, Role::Storage),
        need.rate()
    ))
}

/// Says how many appliances a group has, or how many links go to the customer's network.
fn explain_appliances(project: &Project, id: GroupId) -> Option<String> {
    let design = project.design();
    let group = design.group(id)?;

    if group.ownership == Ownership::External {
        let bandwidths = HostPortBandwidth::new(project.catalog(), design);
        let fabric = design.fabric_of_host_ports(id, Role::Frontend)?;
        let bandwidth = bandwidths.bandwidth(group, Role::Frontend) * group.count.pinned()?;
        return Some(format!(
            "{} has {bandwidth} of uplinks to {}.",
            fabric.name, group.name
        ));
    }

    Some(format!(
        "The cluster has {} × {}.",
        group.count.pinned()?,
        project.catalog().model(&group.model)?.name
    ))
}

/// Says which switch models a fabric uses, and what other traffic it carries.
fn explain_switches(project: &Project, id: FabricId) -> Option<String> {
    let design = project.design();
    let fabric = design.fabric(id)?;

    let mut model_names: Vec<String> = design
        .switch_groups(id)
        .filter_map(|(group, _)| project.catalog().model(&group.model))
        .map(|model| model.full_name())
        .collect();
    sort::ascending(&mut model_names);
    model_names.dedup();

    // The first role is the fabric's own, and any others are converged on it.
    let roles = design.carried_roles(fabric);
    let converged_roles: Vec<String> = roles[1..]
        .iter()
        .map(|role| role.label().to_owned())
        .collect();
    let sharing = if converged_roles.is_empty() {
        "is a separate network".to_owned()
    } else {
        format!("also carries {}", join_as_list(converged_roles, "and"))
    };

    Some(format!(
        "{} {sharing}, on {}.",
        fabric.name,
        model_names.join(" and ")
    ))
}

/// Says how a fabric attaches its servers, with its planes, transport and routing.
fn explain_attachment(design: &Design, id: FabricId) -> Option<String> {
    let fabric = design.fabric(id)?;
    let leaves = leaf_settings(design, id)?;

    let attachment = match (leaves.attach, leaves.rails_per_leaf) {
        (HostAttachment::Rail, RailsPerLeaf::One) if fabric.is_laid_out_by_cost() => {
            "by rail, with rails sharing leaves where that is cheaper"
        }
        (HostAttachment::Rail, RailsPerLeaf::One) => "by rail",
        (HostAttachment::Rail, _) => "with rails sharing leaves",
        (HostAttachment::Block, _) => "leaf by leaf, without rails",
        (HostAttachment::Rack, _) => "by rack",
    };
    let planes = match fabric.planes {
        1 => "one plane".to_owned(),
        count => format!("{count} planes"),
    };
    let transport = if fabric.technology == Technology::Ethernet {
        "RoCEv2"
    } else {
        "InfiniBand"
    };

    Some(format!(
        "{} attaches servers {attachment} in {planes}, on {transport} with {}.",
        fabric.name,
        fabric.routing.label()
    ))
}

/// Gives a fabric's target oversubscription, and says whether its hosts are dual-homed.
fn explain_ratio(design: &Design, id: FabricId) -> Option<String> {
    let fabric = design.fabric(id)?;

    // Outside the compute fabric, hosts are dual-homed unless the leaves say otherwise.
    let is_dual_homed =
        fabric.role != Role::Compute && leaf_settings(design, id)?.homing != Some(1);
    let homing = if is_dual_homed {
        ", with hosts dual-homed"
    } else {
        ""
    };

    Some(format!(
        "{} has an oversubscription target of {}{homing}.",
        fabric.name,
        fabric.ratio.exact()
    ))
}

/// Gives the model's size, with its checkpoint or its requests, and the rates that storage must give.
fn explain_workload(project: &Project) -> String {
    let workload = &project.workload;

    let size = format_parameter_count(workload.parameter_count());
    let mut sentence = if workload.is_training() {
        format!(
            "The job's model has {size} parameters, and its checkpoint is {}.",
            workload.checkpoint_bytes()
        )
    } else {
        format!(
            "The service's model has {size} parameters. A prompt has {} tokens, and an answer {}.",
            format_thousands(workload.serving.prompt_tokens()),
            format_thousands(workload.serving.answer_tokens())
        )
    };
    if let Some(rate) = workload.read_bytes_per_second_per_gpu {
        sentence += &format!(" Each GPU reads {rate}.");
    }
    if let Some(rate) = workload.burst_bytes_per_second_per_gpu {
        sentence += &format!(" It writes in bursts of {rate}.");
    }
    if workload.headroom > 0.0 {
        let headroom = format_percent(workload.headroom);
        sentence += &format!(" Storage has {headroom} headroom.");
    }
    if let Some(source) = explain_default_reads(workload) {
        sentence += &format!(" {source}.");
    }

    sentence
}

/// The settings of a fabric's first group of leaves.
fn leaf_settings(design: &Design, fabric: FabricId) -> Option<&SwitchSettings> {
    design
        .switch_groups(fabric)
        .map(|(_, settings)| settings)
        .find(|settings| settings.tier == Tier::Leaf)
}
