//! The steps that explain a leaf group's count to the user.

use super::free_ports::SwitchPortLoad;
use super::leaf_assignment::{HostGroup, LeafLayout};
use crate::base::explanation::Explanation;
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::design::{DeviceCount, Tier};

/// Explains how many sets of leaves the hosts fill, and how many leaves that makes.
pub(super) fn explain_leaf_count(
    stated_count: DeviceCount,
    layout: &LeafLayout,
    explanation: &mut Explanation,
) {
    if layout.host_groups.is_empty() {
        explanation.push_step("No hosts are wired to these leaves yet".to_owned());
        return;
    }

    if let Some(host_count) = layout.assigner.rail_hosts_per_set {
        explanation.push_step(format!(
            "With rail groups, a leaf serves one rack of *{host_count}* servers"
        ));
    }

    let (singular, plural) = set_nouns(layout);
    let set_count = layout.set_count();
    let noun = if set_count == 1 { singular } else { plural };
    let sets = format!("*{}* {noun}", format_thousands(set_count));

    match stated_count {
        DeviceCount::Pinned(count) => {
            let leaves = Tier::Leaf.format_count(count);
            explanation.push_step(format!("Pinned at {leaves}, which make {sets}"));
        }
        DeviceCount::Auto => {
            if let Some(step) = describe_shared_leaf(layout) {
                explanation.push_step(step);
            }
            explanation.push_step(describe_set_count(layout, singular, &sets));
            if layout.assigner.leaves_per_set() > 1 {
                explanation.push_step(describe_leaf_count(layout));
            }
        }
    }
}

/// Describes how many servers a leaf holds, if they are all alike and each has several links to it.
fn describe_shared_leaf(layout: &LeafLayout) -> Option<String> {
    let hosts = layout.host_groups.first()?;
    let mut groups = layout.host_groups.iter();
    if !has_rails(layout) || !groups.all(|other| attach_alike(other, hosts)) {
        return None;
    }

    let full_set = layout.assigner.full_set(hosts);
    let port_count = full_set
        .loads
        .iter()
        .map(SwitchPortLoad::link_count)
        .max()?;
    let server_count = full_set.host_count;
    if server_count < 2 || !port_count.is_multiple_of(server_count) {
        return None;
    }

    let links = port_count / server_count;
    (links > 1).then(|| {
        format!(
            "At {links} links from each server, {port_count} ports hold *{server_count}* servers"
        )
    })
}

/// Describes the division of the hosts, or of their links, that gives `sets`.
fn describe_set_count(layout: &LeafLayout, set_noun: &str, sets: &str) -> String {
    let host_groups = &layout.host_groups;
    let first_group = &host_groups[0];

    // Unlike hosts fill a set at different rates, so each group gets a term.
    if !host_groups
        .iter()
        .all(|hosts| attach_alike(hosts, first_group))
    {
        let mut terms = Vec::new();
        for hosts in host_groups {
            let hosts_per_set = layout.assigner.full_set(hosts).host_count;
            terms.push(format!(
                "{} ÷ {hosts_per_set}",
                format_thousands(hosts.host_count)
            ));
        }
        let sum = terms.join(" + ");
        return format!("Each group's hosts ÷ its hosts per {set_noun}, {sum}, fill {sets}");
    }

    // Whole servers are counted where they stay in one set, and single links otherwise.
    let full_set = layout.assigner.full_set(first_group);
    if has_rails(layout) || layout.assigner.hosts_per_set.is_some() {
        let host_count: u32 = host_groups.iter().map(|hosts| hosts.host_count).sum();
        let servers = format_count(host_count, "server", "servers");
        format!(
            "{servers} ÷ {} per {set_noun} = {sets}",
            full_set.host_count
        )
    } else {
        let link_count: u32 = host_groups
            .iter()
            .map(|hosts| hosts.host_count * hosts.links.len() as u32)
            .sum();
        let links = format_count(link_count, "host link", "host links");
        let links_per_set: u32 = full_set.loads.iter().map(SwitchPortLoad::link_count).sum();
        format!("{links} ÷ {links_per_set} per {set_noun} = {sets}")
    }
}

/// Describes the multiplication that turns a number of sets into a number of leaves.
fn describe_leaf_count(layout: &LeafLayout) -> String {
    let assigner = layout.assigner;
    let (singular, plural) = set_nouns(layout);

    let mut factors = format_count(layout.set_count(), singular, plural);
    if has_rails(layout) {
        factors += &format!(" × {}", format_count(assigner.rails, "rail", "rails"));
    }
    if assigner.rails_per_leaf > 1 {
        factors += &format!(" ÷ {} per leaf", assigner.rails_per_leaf);
    }
    if assigner.homing > 1 {
        factors += &format!(" × {} for homing", assigner.homing);
    }

    format!(
        "{factors} need *{}* leaves",
        format_thousands(layout.leaf_count)
    )
}

/// Returns the singular and the plural noun for a set of these leaves.
fn set_nouns(layout: &LeafLayout) -> (&'static str, &'static str) {
    // With rail groups, a scalable unit is several of these sets.
    if layout.assigner.rail_hosts_per_set.is_some() {
        return ("rack", "racks");
    }
    if has_rails(layout) {
        return ("scalable unit", "scalable units");
    }

    match layout.assigner.leaves_per_set() {
        1 => Tier::Leaf.nouns(),
        2 => ("pair", "pairs"),
        _ => ("set", "sets"),
    }
}

fn has_rails(layout: &LeafLayout) -> bool {
    layout.host_groups.iter().any(HostGroup::attaches_by_rail)
}

/// Returns whether two host groups have racks of the same size, and links in the same modes.
fn attach_alike(left: &HostGroup, right: &HostGroup) -> bool {
    let left_ports = left.links.iter().map(|link| link.port);
    let right_ports = right.links.iter().map(|link| link.port);
    left.hosts_per_enclosure == right.hosts_per_enclosure && left_ports.eq(right_ports)
}
