//! Explains a bottleneck in words: what the limit is, and how much time it costs.

use super::bottleneck_kind::{Bottleneck, BottleneckKind};
use super::measurement::{ClassLoad, LimitingResource};
use super::network::FlowNetwork;
use super::resource::Resource;
use super::resource_names::{
    downward_bundle_name, is_only_storage_group, is_peer_link, is_pooled_storage,
    is_rebuild_throttle, resource_class_label, resource_name, subject_name,
};
use crate::base::text::format_count;
use crate::base::units::{ByteRate, Seconds, format_percent, format_significant, format_thousands};

/// A link with more than this many times its even share of flows is reported as a collision.
const COLLISION_RATIO: f64 = 1.25;

/// Retransmissions are mentioned if a flow sends more packets than this for each one delivered.
const NOTABLE_RETRANSMISSION_FACTOR: f64 = 1.01;

/// A share of this size or more would be shown as 100%.
const NEARLY_ALL: f64 = 0.9995;

/// A bottleneck that costs less than this share of the worst time is reported as costing nothing.
const NEGLIGIBLE_COST_SHARE: f64 = 0.005;

/// Explains the resource that limited the slowest flow, whose time was `worst_time`.
///
/// `loads` are the loads on all classes of resources, the highest first.
pub(super) fn describe_bottleneck(
    network: &FlowNetwork,
    limit: LimitingResource,
    worst_time: Seconds,
    loads: &[ClassLoad],
) -> Bottleneck {
    let resource = network.resource(limit.resource);

    let mut wording = describe_resource(network, resource, limit);
    if resource.is_estimate {
        wording.short.push_str(" (estimate)");
    }
    append_causes(network, resource, limit, &mut wording.sentence);

    // Lifting the bottleneck can at best bring the time down to the highest load elsewhere.
    let next_load = loads
        .iter()
        .find(|load| network.resource(load.resource).class() != resource.class());
    let next_time = Seconds(next_load.map_or(0.0, |load| load.seconds));
    let cost = (worst_time - next_time).max(Seconds(0.0));

    let cost_sentence = match next_load {
        None => "Nothing else limits it.".to_owned(),
        Some(load) => {
            let next_limit = resource_class_label(network, network.resource(load.resource));

            if cost < worst_time * NEGLIGIBLE_COST_SHARE {
                format!(
                    "Removing only this bottleneck saves no time, because the next one, \
                     {next_limit}, is just as slow."
                )
            } else {
                format!(
                    "Removing it would save up to {cost}: the next bottleneck, {next_limit}, \
                     takes {next_time}."
                )
            }
        }
    };

    Bottleneck {
        subject: resource.subject,
        kind: resource.kind,
        short: wording.short,
        sentence: wording.sentence,
        cost,
        cost_sentence,
    }
}

/// A limit in a few words for a badge, and as a sentence.
struct Wording {
    short: String,
    sentence: String,
}

/// Words what a limiting resource can carry.
fn describe_resource(
    network: &FlowNetwork,
    resource: &Resource,
    limit: LimitingResource,
) -> Wording {
    let name = subject_name(network.design, resource.subject);
    let rate = resource.capacity;
    let estimated = estimate_prefix(resource);

    if resource.is_slowed {
        let link_rate = rate * (1.0 / f64::from(resource.link_count));
        return Wording {
            short: format!("a link at {link_rate}"),
            sentence: format!("A slowed link from {name} carries only {link_rate}."),
        };
    }

    match resource.kind {
        BottleneckKind::StorageNodes => describe_storage_nodes(network, resource, limit),
        BottleneckKind::HostLinks => describe_host_link(network, resource, limit),
        BottleneckKind::Uplinks => describe_uplinks(network, resource, limit),
        BottleneckKind::Nics => Wording {
            short: format!("{} per NIC", resource.speed.port_speed_label()),
            sentence: format!(
                "{name}: each NIC is limited to {estimated}{} across all its ports.",
                resource.speed
            ),
        },
        BottleneckKind::Clients => Wording {
            short: format!("{rate} per server"),
            sentence: format!(
                "{name}: the storage protocol limits each server to {estimated}{rate}."
            ),
        },
        BottleneckKind::Processes => describe_processes(resource, &name),
        BottleneckKind::Operations => Wording {
            short: "IOPS".to_owned(),
            sentence: format!("{name}: IOPS limit each node to {estimated}{rate} of small reads."),
        },
        BottleneckKind::RateLimit if is_rebuild_throttle(resource) => Wording {
            short: format!("{rate} per node"),
            sentence: format!("{name}: each node throttles the rebuild to {rate}."),
        },
        BottleneckKind::RateLimit => Wording {
            short: format!("{rate} limit"),
            sentence: format!("A rate limit caps it at {rate}."),
        },
        BottleneckKind::ScaleUp => Wording {
            short: format!("{rate} scale-up"),
            sentence: format!("{name}: scale-up links limit each GPU to {estimated}{rate}."),
        },
    }
}

/// Words the rate at which one training process writes or restores its shard.
fn describe_processes(resource: &Resource, group_name: &str) -> Wording {
    let rate = resource.capacity;
    let verb = if resource.is_upward {
        "writes"
    } else {
        "restores"
    };

    Wording {
        short: format!("{rate} per process"),
        sentence: format!(
            "The training processes are the limit: each process on {group_name} {verb} an \
             estimated {rate}, however fast the storage is."
        ),
    }
}

/// Words the read or write rate of a group's storage nodes that are in use.
fn describe_storage_nodes(
    network: &FlowNetwork,
    resource: &Resource,
    limit: LimitingResource,
) -> Wording {
    let node_count = limit.class_resource_count;
    let group_rate = resource.capacity * node_count;
    let verb = if resource.is_upward { "write" } else { "read" };

    let opening = storage_subject_and_verb(network, resource, node_count, verb);
    let estimated = estimate_prefix(resource);
    let in_all = if node_count > 1 { " in total" } else { "" };
    let mut sentence = format!("{opening} {estimated}{group_rate}{in_all}.");

    // The other groups wait for this one, so its rate sets that of the whole.
    if let Some(share) = limit.group_share
        && share < NEARLY_ALL
    {
        let percent = format_percent(share);
        let overall_rate = group_rate * (1.0 / share);
        sentence += &format!(
            " That group takes {percent} of the traffic, which limits the total to {overall_rate}."
        );
    }

    Wording {
        short: format!("{group_rate} {verb}"),
        sentence,
    }
}

/// Opens a sentence about storage, such as "The 8 storage nodes write".
fn storage_subject_and_verb(
    network: &FlowNetwork,
    resource: &Resource,
    node_count: u32,
    verb: &str,
) -> String {
    let name = subject_name(network.design, resource.subject);

    if is_pooled_storage(network, resource) {
        let servers = format_count(node_count, "server", "servers");
        return format!("The pooled drives of {servers} ({name}) {verb}");
    }

    let in_group = if is_only_storage_group(network, resource) {
        String::new()
    } else {
        format!(" in {name}")
    };

    if node_count == 1 {
        format!("The storage node{in_group} {verb}s")
    } else {
        let count = format_thousands(node_count);
        format!("The {count} storage nodes{in_group} {verb}")
    }
}

/// Words a link between a host and its leaf, named in the direction that is full.
fn describe_host_link(
    network: &FlowNetwork,
    resource: &Resource,
    limit: LimitingResource,
) -> Wording {
    let upward_name = subject_name(network.design, resource.subject);
    let name = if resource.is_upward {
        upward_name
    } else {
        downward_bundle_name(network.design, resource.subject).unwrap_or(upward_name)
    };

    let sharing = match limit.flow_count {
        1 => String::new(),
        flow_count => format!(", and {} flows share one", format_thousands(flow_count)),
    };

    let speed = resource.speed.port_speed_label();
    let rate = resource.capacity;
    Wording {
        short: format!("{speed} host links"),
        sentence: format!("A {speed} link from {name} carries {rate} after headers{sharing}."),
    }
}

/// Words a bundle of links between switches, and any hash collision on one of them.
fn describe_uplinks(
    network: &FlowNetwork,
    resource: &Resource,
    limit: LimitingResource,
) -> Wording {
    // Only the upward direction is added up, so that each link counts once.
    let upward_links = network
        .resources
        .iter()
        .filter(|other| other.class() == resource.class() && other.is_upward);
    let link_count: u32 = upward_links.clone().map(|link| link.link_count).sum();
    let total_rate: ByteRate = upward_links.map(|link| link.capacity).sum();

    let name = subject_name(network.design, resource.subject);
    let speed = resource.speed.port_speed_label();
    let capacity_clause = if link_count == 1 {
        format!("The {speed} link from {name} carries {total_rate}")
    } else {
        let count = format_thousands(link_count);
        format!("The {count} × {speed} links from {name} carry {total_rate} in total")
    };

    let even_flow_count = (f64::from(limit.class_flow_count) / f64::from(link_count)).max(1.0);
    let is_collision =
        !resource.is_sprayed && f64::from(limit.flow_count) > even_flow_count * COLLISION_RATIO;

    if is_collision {
        let flows = format_thousands(limit.flow_count);
        Wording {
            short: format!("{flows} flows on one link"),
            sentence: format!("{capacity_clause}, but {flows} flows land on one of them."),
        }
    } else {
        let noun = if is_peer_link(network, resource) {
            "peer links"
        } else {
            "uplinks"
        };
        Wording {
            short: format!("{total_rate} {noun}"),
            sentence: format!("{capacity_clause}."),
        }
    }
}

/// Appends a sentence for each less obvious cause: traffic between storage nodes, pauses and loss.
fn append_causes(
    network: &FlowNetwork,
    resource: &Resource,
    limit: LimitingResource,
    text: &mut String,
) {
    if limit.backend_share > 0.0 && resource.kind != BottleneckKind::StorageNodes {
        let share = if limit.backend_share < 1.0 {
            format_percent(limit.backend_share)
        } else {
            "All".to_owned()
        };
        *text += &format!(" {share} of that load is traffic between the storage nodes.");
    }

    if limit.nic_efficiency < 1.0 && resource.is_sending_port() {
        let percent = format_percent(limit.nic_efficiency);
        *text += &format!(" The collective library sends at {percent} of that.");
    }

    if limit.nic_efficiency < 1.0 && resource.kind == BottleneckKind::ScaleUp {
        *text += " The collective library reaches only part of that.";
    }

    if limit.is_pause_victim {
        let link = resource_name(network, resource);
        *text += &format!(
            " The slowest flow does not cross that link ({link}): PFC pauses spread from it."
        );
    }

    if limit.retransmission_factor > NOTABLE_RETRANSMISSION_FACTOR {
        let factor = format_significant(limit.retransmission_factor);
        *text += &format!(" Loss makes the slowest flow take {factor} times as much of that link.");
    }
}

/// The words that go before a resource's rate if that rate is an estimate.
fn estimate_prefix(resource: &Resource) -> &'static str {
    if resource.is_estimate {
        "an estimated "
    } else {
        ""
    }
}
