//! Tells the user what Closplan changed by itself to keep an edit from breaking a fabric.

use closplan_core::base::text::join_as_list;
use closplan_core::design::{Design, DeviceCount, Group, Project, RailsPerLeaf};

/// Says which switch groups were added, or removed and which pins were released, or returns `None`
/// if there is nothing to say.
pub fn describe_follow_up(before: &Project, after: &Project) -> Option<String> {
    let before = before.design();
    let after = after.design();

    let mut sentences = Vec::new();
    for (verb, titles) in [
        ("Added", switches_only_in(after, before)),
        ("Removed", switches_only_in(before, after)),
    ] {
        if !titles.is_empty() {
            sentences.push(format!("{verb} {}.", join_as_list(titles, "and")));
        }
    }

    for group in &after.groups {
        let Some(earlier) = before.group(group.id) else {
            continue;
        };

        let mut released = pins_of(before, earlier);
        let kept = pins_of(after, group);
        released.retain(|pin| !kept.contains(pin));
        if !released.is_empty() {
            let pins = join_as_list(released, "and");
            let title = after.group_title(group.id);
            sentences.push(format!("Unpinned the {pins} of {title}."));
        }
    }

    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// Names what is pinned on a switch group and on its links. Hosts have no such pins.
fn pins_of(design: &Design, group: &Group) -> Vec<String> {
    let Some(settings) = &group.switch else {
        return Vec::new();
    };
    let has_exact_rails = matches!(settings.rails_per_leaf, RailsPerLeaf::Exactly(_));
    let peers = design.peer_bundle(group.id);
    let has_pinned_peers =
        peers.is_some_and(|peers| peers.per_device.is_some() || peers.gbps.is_some());

    let mut pins = Vec::new();
    for (name, is_pinned) in [
        ("count", group.count != DeviceCount::Auto),
        ("downlinks", settings.down_ports.is_some()),
        ("uplinks", settings.uplinks.is_some()),
        ("rails per leaf", has_exact_rails),
        ("peer links", has_pinned_peers),
    ] {
        if is_pinned {
            pins.push(name.to_owned());
        }
    }

    // A switch's uplinks take their speed from the bundle that leaves it.
    let uplinks = design.uplink_bundle(group.id);
    if uplinks.is_some_and(|uplinks| uplinks.gbps.is_some()) {
        pins.push("uplink speed".to_owned());
    }
    pins
}

/// Returns the titles of the switch groups that one design has and the other lacks.
fn switches_only_in(design: &Design, other: &Design) -> Vec<String> {
    design
        .groups
        .iter()
        .filter(|group| group.switch.is_some() && other.group(group.id).is_none())
        .map(|group| design.group_title(group.id))
        .collect()
}
