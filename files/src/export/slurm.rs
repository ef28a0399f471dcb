//! Slurm's `topology.conf`: one logical switch for each stripe, pod and connected fabric.

use std::collections::{BTreeMap, BTreeSet};

use closplan_core::base::union_find::UnionFind;
use closplan_core::base::{ErrorCode, InputError};
use closplan_core::catalog::Role;
use closplan_core::design::Tier;
use closplan_core::pipeline::wire::{DeviceId, DeviceNumbering, Link};

use crate::export::wired_design::WiredDesign;

const HEADER_COMMENT: &str = "# For TopologyPlugin=topology/tree with SelectType=select/cons_tres. Slurm ignores this file where topology.yaml exists.
# Each stripeN is a scalable unit: the GPU servers that share leaves. Spines are not listed one by one, since that slows scheduling.
";

/// The levels of the tree from the bottom up, each with the highest tier whose links join it.
const LEVELS: [(&str, Option<Tier>); 3] = [
    ("stripe", None),
    ("pod", Some(Tier::Spine)),
    ("fabric", Some(Tier::Core)),
];

/// A server or a logical switch that the next level of the tree will group.
struct TreeNode {
    name: String,
    /// The number of any one device under this node.
    device_number: usize,
}

/// Writes the tree of the first network that GPU servers are on: compute, frontend or storage.
pub fn write(wired: &WiredDesign) -> Result<String, InputError> {
    let server_links = gpu_server_links(wired)?;
    let numbering = DeviceNumbering::new(&wired.analysis.map);
    let end_numbers = |link: &Link| {
        (
            numbering.number_of(link.lower.device_id()),
            numbering.number_of(link.upper.device_id()),
        )
    };

    // Servers that share a leaf start out in one component, which is their stripe.
    let mut components = UnionFind::new(
        numbering.device_count(),
        server_links.iter().copied().map(end_numbers),
    );

    let servers: BTreeSet<DeviceId> = server_links
        .iter()
        .map(|link| link.lower.device_id())
        .collect();
    let mut nodes = Vec::new();
    for server in servers {
        nodes.push(TreeNode {
            name: wired.device_name(server),
            device_number: numbering.number_of(server),
        });
    }

    // Each level adds a tier's links, and then has a logical switch for each connected component.
    let mut switch_lines = String::new();
    for (noun, top_tier) in LEVELS {
        for link in wired.links() {
            // A `top_tier` of `None` is below every tier, so the level of stripes adds no links.
            let joins_switches = wired.host_port_role(link).is_none();
            if joins_switches && wired.tier(link.upper.group.into()) <= top_tier {
                let (lower, upper) = end_numbers(link);
                components.join(lower, upper);
            }
        }

        let mut children_by_root: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for node in nodes {
            let root = components.find(node.device_number);
            children_by_root.entry(root).or_default().push(node.name);
        }
        nodes = add_level(
            &mut switch_lines,
            noun,
            top_tier.is_none(),
            children_by_root,
        );
    }

    let mut text = HEADER_COMMENT.to_owned();
    if let Some(notice) = wired.error_notice() {
        text += &format!("# {notice}\n");
    }
    if nodes.len() > 1 {
        text += "# No switch joins all of these, so a job stays within one tree.\n";
    }
    Ok(text + &switch_lines)
}

/// Returns the GPU servers' links to the network that the tree follows, or fails if there are none.
fn gpu_server_links<'a>(wired: &WiredDesign<'a>) -> Result<Vec<&'a Link>, InputError> {
    // Slurm places a job on servers that are close in the tree, so the tree follows the network
    // that they reach each other by. That is the compute network. Without one it is the frontend,
    // which is for general traffic, and only then the storage network.
    for role in [Role::Compute, Role::Frontend, Role::Storage] {
        let links: Vec<&Link> = wired
            .links()
            .iter()
            .filter(|link| wired.host_port_role(link) == Some(role))
            .filter(|link| wired.model(link.lower.group.into()).gpu_count() > 0)
            .collect();
        if !links.is_empty() {
            return Ok(links);
        }
    }

    let message = "No GPU server is wired to a switch, so Slurm has no tree.";
    Err(InputError::new(ErrorCode::Impossible, message))
}

/// Writes a logical switch over each set of children, and returns the nodes for the next level.
fn add_level(
    lines: &mut String,
    noun: &str,
    is_lowest: bool,
    children_by_root: BTreeMap<usize, Vec<String>>,
) -> Vec<TreeNode> {
    // An upper level that joins nothing is left out, and its only children move up.
    let is_needed = is_lowest || children_by_root.values().any(|children| children.len() > 1);
    let key = if is_lowest { "Nodes" } else { "Switches" };

    let mut nodes = Vec::new();
    for (number, (device_number, mut children)) in (1..).zip(children_by_root) {
        let name = if is_needed {
            *lines += &format!("SwitchName={noun}{number} {key}={}\n", host_list(&children));
            format!("{noun}{number}")
        } else {
            children.remove(0)
        };
        nodes.push(TreeNode {
            name,
            device_number,
        });
    }
    nodes
}

/// Formats names as a Slurm host list, such as `gpu-[001-032],gpu-040`.
fn host_list(names: &[String]) -> String {
    let mut ranges = Vec::new();
    for run in names.chunk_by(|name, next| is_successor(name, next)) {
        if let [first, .., last] = run {
            let (stem, first_number) = split_trailing_digits(first);
            let (_, last_number) = split_trailing_digits(last);
            ranges.push(format!("{stem}[{first_number}-{last_number}]"));
        } else {
            ranges.push(run[0].clone());
        }
    }
    ranges.join(",")
}

/// Returns whether `next` is `name` with its number raised by one, and padded alike.
fn is_successor(name: &str, next: &str) -> bool {
    let (stem, digits) = split_trailing_digits(name);
    let Ok(number) = digits.parse::<u32>() else {
        return false;
    };

    let width = digits.len();
    next == format!("{stem}{:0width$}", u64::from(number) + 1)
}

/// Splits a name before the digits at its end, so `gpu-007` gives `gpu-` and `007`.
fn split_trailing_digits(name: &str) -> (&str, &str) {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    name.split_at(stem.len())
}
