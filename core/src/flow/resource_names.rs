//! Names resources in the words of the design: its groups, bundles and devices.

use super::bottleneck_kind::BottleneckKind;
use super::network::FlowNetwork;
use super::resource::{GraphNode, Resource};
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::design::finding::FindingSubject;
use crate::design::{Design, GroupId};
use crate::pipeline::wire::DeviceId;

/// Names one resource: a link by its two devices, and anything else by its class.
pub(super) fn resource_name(network: &FlowNetwork, resource: &Resource) -> String {
    let Some(ends) = resource.endpoints else {
        return resource_class_label(network, resource);
    };

    let from = device_name(network, ends.from);
    let to = device_name(network, ends.to);
    if resource.link_count > 1 {
        let links = format_count(resource.link_count, "link", "links");
        format!("{from} to {to}, {links}")
    } else {
        format!("{from} to {to}")
    }
}

/// Names a resource's class, as a label for a chart.
pub(super) fn resource_class_label(network: &FlowNetwork, resource: &Resource) -> String {
    if is_only_storage_group(network, resource) {
        return "Storage nodes".to_owned();
    }

    let name = subject_name(network.design, resource.subject);
    match resource.kind {
        BottleneckKind::StorageNodes if is_pooled_storage(network, resource) => {
            format!("{name} drives")
        }
        BottleneckKind::StorageNodes | BottleneckKind::HostLinks | BottleneckKind::Uplinks => name,
        BottleneckKind::Nics => format!("NICs of {name}"),
        BottleneckKind::ScaleUp => format!("{name} scale-up"),
        BottleneckKind::Clients => format!("{name} software"),
        BottleneckKind::Processes => format!("{name} processes"),
        BottleneckKind::Operations => format!("{name} IOPS"),
        BottleneckKind::RateLimit if is_rebuild_throttle(resource) => "Rebuild throttle".to_owned(),
        BottleneckKind::RateLimit => "Rate limit".to_owned(),
    }
}

/// Names a group, a fabric, or a bundle from its lower end. An unknown id gives an empty name.
pub(super) fn subject_name(design: &Design, subject: FindingSubject) -> String {
    match subject {
        FindingSubject::Group(id) => design.group_label(id),
        FindingSubject::Bundle(id) => {
            let Some(bundle) = design.bundle(id) else {
                return String::new();
            };

            let lower = design.group_label(bundle.from);
            let upper = if bundle.joins_own_switches() {
                "its peer".to_owned()
            } else {
                design.group_label(bundle.to)
            };
            format!("{lower} to {upper}")
        }
        FindingSubject::Fabric(id) => {
            let name = design.fabric(id).map(|fabric| fabric.name.clone());
            name.unwrap_or_default()
        }
    }
}

/// Names a bundle from its upper end. It is `None` for any other subject.
pub(super) fn downward_bundle_name(design: &Design, subject: FindingSubject) -> Option<String> {
    let FindingSubject::Bundle(id) = subject else {
        return None;
    };

    let bundle = design.bundle(id)?;
    let upper = design.group_label(bundle.to);
    let lower = design.group_label(bundle.from);
    Some(format!("{upper} to {lower}"))
}

/// Whether a resource is the rate of a node in the design's only storage group. Such nodes are
/// simply called "storage nodes", without their group's name.
pub(super) fn is_only_storage_group(network: &FlowNetwork, resource: &Resource) -> bool {
    if resource.kind != BottleneckKind::StorageNodes || is_pooled_storage(network, resource) {
        return false;
    }

    network
        .hosts
        .iter()
        .filter(|host| host.storage_node.is_some())
        .all(|node| FindingSubject::Group(node.group.id) == resource.subject)
}

/// Whether a resource belongs to a group of servers that pool their drives as storage.
pub(super) fn is_pooled_storage(network: &FlowNetwork, resource: &Resource) -> bool {
    let groups = network.design.groups.iter();

    groups
        .filter(|group| group.pooled_storage.is_some())
        .any(|group| FindingSubject::Group(group.id) == resource.subject)
}

/// Whether a resource is a link between two switches of one group.
pub(super) fn is_peer_link(network: &FlowNetwork, resource: &Resource) -> bool {
    let mut bundles = network.design.bundles.iter();
    bundles.any(|bundle| {
        bundle.joins_own_switches() && resource.subject == FindingSubject::Bundle(bundle.id)
    })
}

/// Whether a rate limit is a rebuild's throttle, which belongs to a group of nodes. The limit of a
/// traffic pattern or a tenant belongs to a fabric.
pub(super) fn is_rebuild_throttle(rate_limit: &Resource) -> bool {
    matches!(rate_limit.subject, FindingSubject::Group(_))
}

/// Names a device, or a pool of switches by its group and its size.
pub(super) fn device_name(network: &FlowNetwork, device: GraphNode) -> String {
    let name_in_group = |group: GroupId, ordinal: u32| {
        let group_index = network.design.expect_group_index(group);
        network.names.name(DeviceId::new(group_index, ordinal))
    };

    match device {
        GraphNode::Host(index) => {
            let host = network.host(index);
            name_in_group(host.group.id, host.ordinal)
        }
        GraphNode::Switch(index) => {
            let switch = network.switches.get(index);

            if switch.pooled_count > 1 {
                let label = network.design.group_label(switch.group);
                format!("{label} × {}", format_thousands(switch.pooled_count))
            } else {
                name_in_group(switch.group, switch.ordinal)
            }
        }
    }
}
