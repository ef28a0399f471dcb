//! One stage of the path to storage, with the working that explains its capacity.

use serde::{Deserialize, Serialize};

use super::context::{StorageReportContext, format_node_count};
use crate::base::explanation::Explanation;
use crate::base::units::{ByteRate, format_percent, format_significant};
use crate::catalog::Role;
use crate::design::GroupId;
use crate::design::finding::FindingSubject;
use crate::flow::{BottleneckKind, PathStageCapacity};
use crate::pipeline::storage_sizing::{StorageGroup, StorageLayer};

/// The index of reads in an array that has an entry for each direction.
pub(super) const READ: usize = 0;
/// The index of writes in an array that has an entry for each direction.
pub(super) const WRITE: usize = 1;

/// The segments of the path, in order from the servers to the drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StoragePathSegment {
    Software,
    ServerNics,
    LeafUplinks,
    Spine,
    StoragePorts,
    Nodes,
    Backend,
}

impl StoragePathSegment {
    /// Returns the segment's name as a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Software => "Server software",
            Self::ServerNics => "Server NICs",
            Self::LeafUplinks => "Leaf uplinks",
            Self::Spine => "Spine",
            Self::StoragePorts => "Storage ports",
            Self::Nodes => "Nodes",
            Self::Backend => "Backend network",
        }
    }

    /// Returns whether the segment lies inside a GPU server.
    pub(super) fn is_in_server(self) -> bool {
        self <= Self::ServerNics
    }

    /// Returns whether the segment consists of links between the servers and the storage nodes.
    pub(super) fn is_client_link(self) -> bool {
        !matches!(self, Self::Software | Self::Nodes | Self::Backend)
    }
}

/// One bundle or group on the path. Its rates are those of the whole job when it is full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoragePathStage {
    pub part: StoragePathSegment,
    pub kind: BottleneckKind,
    pub subject: FindingSubject,
    pub label: String,
    /// Whether it is the nodes of the design's only storage group, which need no name.
    pub is_only_storage_group: bool,
    /// The capacity for reads, then for writes. It is `None` where that traffic does not pass the
    /// stage.
    pub supply: [Option<ByteRate>; 2],
    /// Demand over supply, for reads and then for writes.
    pub load: [Option<f64>; 2],
    /// Whether the stage is the bottleneck of reads, and of writes.
    pub is_narrowest: [bool; 2],
    pub is_estimate: bool,
    pub working: Explanation,
}

impl StoragePathStage {
    /// Returns whether the stage is the storage nodes or their ports, on which the node count is
    /// sized.
    pub(super) fn is_at_nodes(&self) -> bool {
        self.part >= StoragePathSegment::StoragePorts && self.kind != BottleneckKind::Uplinks
    }

    /// Names the stage as it reads inside a sentence.
    pub(super) fn name_in_sentence(&self) -> String {
        let part = match self.part {
            StoragePathSegment::ServerNics => "server NICs".to_owned(),
            StoragePathSegment::Nodes if self.is_only_storage_group => {
                return "storage nodes".to_owned();
            }
            part => part.title().to_lowercase(),
        };
        format!("{part} ({})", self.label)
    }
}

/// Creates the stage for one capacity of the flow model. Its supply and load are left empty.
pub(super) fn new_stage(
    context: StorageReportContext,
    capacity: &PathStageCapacity,
) -> StoragePathStage {
    let design = context.design;
    let group_id = match capacity.subject {
        FindingSubject::Bundle(id) => design.bundle(id).map(|bundle| bundle.from),
        FindingSubject::Group(id) => Some(id),
        FindingSubject::Fabric(_) => None,
    };
    let part = classify_segment(context, capacity, group_id);

    // The segment's title already says that these are a group's cards or its software.
    let label = match capacity.kind {
        BottleneckKind::Nics => format!("{}, NIC throughput", capacity.subject.title(design)),
        BottleneckKind::Clients => capacity.subject.title(design),
        _ => capacity.label.clone(),
    };

    StoragePathStage {
        part,
        kind: capacity.kind,
        subject: capacity.subject,
        label,
        is_only_storage_group: capacity.is_only_storage_group,
        supply: [None; 2],
        load: [None; 2],
        is_narrowest: [false; 2],
        is_estimate: false,
        working: explain_capacity(context, capacity, part, group_id),
    }
}

/// Decides which segment a capacity belongs to. For a bundle, `group_id` is its lower end.
fn classify_segment(
    context: StorageReportContext,
    capacity: &PathStageCapacity,
    group_id: Option<GroupId>,
) -> StoragePathSegment {
    let is_server = group_id.is_some_and(|id| context.has_gpus(id));
    let is_server_leaf = context
        .design
        .bundles
        .iter()
        .any(|bundle| Some(bundle.to) == group_id && context.has_gpus(bundle.from));

    match capacity.kind {
        BottleneckKind::Clients => StoragePathSegment::Software,
        BottleneckKind::StorageNodes => StoragePathSegment::Nodes,
        _ if is_backend(context, capacity) => StoragePathSegment::Backend,
        BottleneckKind::Uplinks if is_server_leaf => StoragePathSegment::LeafUplinks,
        BottleneckKind::Uplinks => StoragePathSegment::Spine,
        _ if is_server => StoragePathSegment::ServerNics,
        _ => StoragePathSegment::StoragePorts,
    }
}

/// Explains what limits a stage: its links, its nodes, the servers' software or their cards.
fn explain_capacity(
    context: StorageReportContext,
    capacity: &PathStageCapacity,
    part: StoragePathSegment,
    group_id: Option<GroupId>,
) -> Explanation {
    let transport = &context.sizing.transport;
    let storage_group = group_id.and_then(|id| context.sizing.group(id));
    let mut working = Explanation::default();

    if let FindingSubject::Bundle(id) = capacity.subject
        && let Some(figures) = context.analysis.summary.figures.bundle(id)
    {
        let efficiency = format_percent(transport.payload_efficiency());
        working.push_step(format!(
            "Its links are *{}*",
            figures.links.label_with_bandwidth()
        ));
        working.push_step(format!("After headers, {efficiency} of that is data"));
        working.0.extend(traffic_between_nodes(context, capacity));
        if let Some(group) = storage_group
            && group.node.is_pooled
        {
            explain_pooled_ports(&mut working, group);
        }
    } else if part == StoragePathSegment::Nodes
        && let Some(group) = storage_group
    {
        explain_node_rates(&mut working, group);
    } else if part == StoragePathSegment::Software
        && let Some(limit) = &transport.host_rate_limit
    {
        working.push_step(format!(
            "Each server moves at most *{}* by {}",
            limit.value, transport.protocol.name
        ));
        working.0.extend(limit.note.clone());
    } else {
        working.push_step("Each NIC carries less than the sum of its ports".to_owned());
    }

    let basis = "The figures are the job's throughput when this stage's busiest link saturates, \
                 with traffic spread evenly";
    working.push_step(basis.to_owned());
    working
}

/// Adds the steps on the ports of servers that pool their drives as storage.
fn explain_pooled_ports(working: &mut Explanation, group: &StorageGroup) {
    let count = group.count;
    let rate = group.node.client_port_rate;
    let total = rate * count;
    working.push_step(format!(
        "Each server's ports carry {rate}, and so {count} carry *{total}*"
    ));

    let caveat = "What a server keeps on its own drives crosses no link, \
                  so the job's rate can be more than that";
    working.push_step(caveat.to_owned());
}

/// Adds the steps that give a node's read and write rates, with their sources.
fn explain_node_rates(working: &mut Explanation, group: &StorageGroup) {
    let node = &group.node;
    let nodes = format_node_count(group.count);

    for (verb, rate) in [("reads", &node.read_rate), ("writes", &node.write_rate)] {
        if let Some(rate) = rate {
            working.push_step(format!("Each of {nodes} {verb} *{}*", rate.value));
            working.0.extend(rate.note.clone());
        }
    }
}

/// Whether a stage is links or NICs that carry only traffic between storage nodes.
fn is_backend(context: StorageReportContext, capacity: &PathStageCapacity) -> bool {
    if let Some(role) = capacity.nic_role {
        return role == Role::StorageBackend;
    }

    let design = context.design;
    let FindingSubject::Bundle(id) = capacity.subject else {
        return false;
    };
    let Some(bundle) = design.bundle(id) else {
        return false;
    };

    match bundle.ports {
        Some(role) => role == Role::StorageBackend,
        None => design.fabric_of_switch(bundle.to).is_some_and(|fabric| {
            let roles = design.carried_roles(fabric);
            roles.contains(&Role::StorageBackend) && !roles.contains(&Role::Storage)
        }),
    }
}

/// The steps that say what storage nodes send each other over a stage's links.
fn traffic_between_nodes(
    context: StorageReportContext,
    capacity: &PathStageCapacity,
) -> Vec<String> {
    if capacity.backend_bytes_per_byte == 0.0 {
        return Vec::new();
    }

    let mut steps = Vec::new();
    for group in &context.sizing.groups {
        let node = &group.node;
        let stripe = node.effective_protection(group.count);
        let sent = node.backend_bytes_per_byte_written(&stripe);
        if node.is_wired && node.layer != StorageLayer::Frontend && sent > 0.0 {
            steps.push(format!(
                "With {stripe}, each byte written sends *{}* bytes between nodes",
                format_significant(sent)
            ));
        }
    }
    steps.push(format!(
        "Of that, *{}* for each byte of the job crosses these links in their busier direction",
        format_significant(capacity.backend_bytes_per_byte)
    ));
    steps
}
