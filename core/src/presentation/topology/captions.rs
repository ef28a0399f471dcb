//! Words the boxes and frames of a drawing. Every count is of all the devices that the box or frame
//! stands for.

use super::members::Members;
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::design::{Tier, plane_name};

/// The text of a box. An empty `detail` takes no room.
#[derive(Clone)]
pub(super) struct BoxText {
    pub name: String,
    pub detail: String,
}

/// The text of a frame. The last terms are left out if the frame is too narrow.
pub(super) struct FrameText {
    pub title: String,
    pub terms: Vec<String>,
}

/// What a fabric's pods and units are called. Each noun takes an s in the plural.
#[derive(Clone, Copy)]
pub(super) struct Nouns {
    pub pod: &'static str,
    pub unit: &'static str,
}

impl Nouns {
    /// Chooses the nouns, so that "Unit" always means a scalable unit as the vendors count them.
    pub fn of(members: &Members, has_rail_groups: bool) -> Self {
        // With rail groups, a scalable unit has its own spines.
        if has_rail_groups {
            return Self {
                pod: "Unit",
                unit: "Leaf group",
            };
        }

        let is_rail_optimized = members.all.iter().any(|member| {
            let rail_count = member.rails.len() as u32;
            member.tier == Some(Tier::Leaf) && (1..members.rail_count).contains(&rail_count)
        });
        Self {
            pod: "Pod",
            unit: if is_rail_optimized {
                "Unit"
            } else {
                "Leaf group"
            },
        }
    }
}

/// Words a box in full, for a tooltip or a screen reader.
pub(super) fn box_title(members: &Members, inside: &[usize]) -> String {
    let first = &members.all[inside[0]];
    let last = &members.all[inside[inside.len() - 1]];
    if inside.len() == 1 {
        return first.name.clone();
    }

    let count = count_members(members, inside);
    if number_range(members, inside).is_some() {
        format!("{count}, {} to {}", first.name, last.name)
    } else {
        format!("{count}, from {}", first.name)
    }
}

/// Words a box of switches in a few letters: `R2`, `S7`, or `S12–32` over `×21`.
pub(super) fn short_switch_text(members: &Members, inside: &[usize], tier: Tier) -> BoxText {
    let letter = match tier {
        Tier::Leaf => 'L',
        Tier::Spine => 'S',
        Tier::Core => 'C',
    };
    let rails = rail_range(members, inside).map(|range| format!("R{range}"));
    let numbers = number_range(members, inside).map(|range| format!("{letter}{range}"));

    // A leaf is known by its rail, and a switch above it by its number.
    let name = match tier {
        Tier::Leaf => rails.clone().or(numbers),
        _ => numbers.or(rails.clone()),
    };
    let name = name.unwrap_or_else(|| letter.to_string());

    let detail = if inside.len() > 1 {
        format!("×{}", format_thousands(inside.len() as u32))
    } else {
        rails.filter(|rails| *rails != name).unwrap_or_default()
    };
    BoxText { name, detail }
}

/// Words a box where there is room for names: a device over its model, or a group over its count.
pub(super) fn long_text(members: &Members, inside: &[usize]) -> BoxText {
    let first = &members.all[inside[0]];
    let group = members.group_of(inside[0]);
    let count = inside.len() as u32;

    let mut text = if count == 1 {
        BoxText {
            name: first.name.clone(),
            detail: group.model.clone(),
        }
    } else if let Some(text) = whole_racks_text(members, inside) {
        text
    } else if group_count(members, inside) == 1 {
        let name = match number_range(members, inside) {
            Some(range) => format!("{} #{range}", group.name),
            None => group.name.clone(),
        };
        BoxText {
            name,
            detail: format!("{} × {}", format_thousands(count), group.model),
        }
    } else {
        BoxText {
            name: count_members(members, inside),
            detail: format!("of {} kinds", group_count(members, inside)),
        }
    };

    // A switch that is drawn among the hosts would otherwise look miswired.
    if first.tier.is_none() && group.is_switch && group_count(members, inside) == 1 {
        text.detail = match count {
            1 => "management port".to_owned(),
            _ => format!("{} · management", format_count(count, "switch", "switches")),
        };
    }

    if first.tier.is_some()
        && let Some(rails) = rail_range(members, inside)
    {
        text.detail = format!("R{rails} · {}", text.detail);
    }
    text
}

/// Words a box that holds whole rack-scale systems of one group, and nothing else.
fn whole_racks_text(members: &Members, inside: &[usize]) -> Option<BoxText> {
    let rack_count = whole_rack_count(members, inside)?;
    let rack = members.group_of(inside[0]).rack.as_ref()?;
    if group_count(members, inside) > 1 {
        return None;
    }

    let name = if rack_count == 1 {
        format!("{} #{}", rack.name, members.rack_of(inside[0])? + 1)
    } else {
        format!("{} × {}", format_thousands(rack_count), rack.name)
    };
    let trays = format_count(inside.len() as u32, "tray", "trays");
    let gpus = format_count(gpu_count(members, inside), "GPU", "GPUs");

    Some(BoxText {
        name,
        detail: format!("{trays} · {gpus}"),
    })
}

/// Words one plane's switches of a tier: `Plane A`, `9 spines`, `SN5610`.
pub(super) fn plane_text(members: &Members, inside: &[usize]) -> FrameText {
    let count = count_members(members, inside);
    let mut text = match members.all[inside[0]].plane {
        Some(plane) => FrameText {
            title: plane_name(plane),
            terms: vec![count],
        },
        None => FrameText {
            title: count,
            terms: Vec::new(),
        },
    };

    let model = &members.group_of(inside[0]).model;
    let has_model = |&member: &usize| members.group_of(member).model == *model;
    if inside.iter().all(has_model) {
        text.terms.push(model.clone());
    }
    text
}

/// Words a pod or a unit, or a stack of them: `Units 3–8`, `× 6, wired alike`, `864 GPUs`.
///
/// The `numbers` are those of the pods or units.
pub(super) fn part_text(
    members: &Members,
    noun: &str,
    numbers: &[u32],
    are_alike: bool,
    inside: &[usize],
) -> FrameText {
    let count = format_thousands(numbers.len() as u32);
    let title = match consecutive_range(numbers) {
        Some(range) if numbers.len() == 1 => format!("{noun} {range}"),
        Some(range) => format!("{noun}s {range}"),
        None => format!("{noun}s"),
    };

    let mut terms = Vec::new();
    if numbers.len() > 1 && are_alike {
        terms.push(format!("× {count}, wired alike"));
    } else if numbers.len() > 1 {
        terms.push(format!("× {count}, not identical"));
    }

    let mut hosts = inside.to_vec();
    hosts.retain(|&member| members.all[member].tier.is_none());
    hosts.sort_unstable();

    // Another fabric may reach a GPU server, but it does not serve its GPUs.
    let gpus = gpu_count(members, &hosts);
    if gpus > 0 && members.rail_count > 0 {
        terms.push(format_count(gpus, "GPU", "GPUs"));
    }
    if !hosts.is_empty() {
        terms.push(count_members(members, &hosts));
    }
    FrameText { title, terms }
}

/// Counts members of one tier under the closest noun: `9 spines`, `2 racks`, `31 servers`.
fn count_members(members: &Members, inside: &[usize]) -> String {
    let count = inside.len() as u32;
    if let Some(tier) = members.all[inside[0]].tier {
        return tier.format_count(count);
    }
    if let Some(rack_count) = whole_rack_count(members, inside) {
        return format_count(rack_count, "rack", "racks");
    }

    let is_server = |&member: &usize| members.group_of(member).is_gpu_server;
    if inside.iter().all(is_server) {
        format_count(count, "server", "servers")
    } else {
        format_count(count, "device", "devices")
    }
}

/// Counts the rack-scale systems that some members are, if they are all the trays of those racks.
fn whole_rack_count(members: &Members, inside: &[usize]) -> Option<u32> {
    let place = |member: usize| (members.all[member].device.group(), members.rack_of(member));
    let mut rack_count = 0;

    for trays in inside.chunk_by(|&left, &right| place(left) == place(right)) {
        let rack = members.group_of(trays[0]).rack.as_ref()?;
        if trays.len() as u32 != rack.trays {
            return None;
        }
        rack_count += 1;
    }
    Some(rack_count)
}

/// Counts the GPUs in some members.
fn gpu_count(members: &Members, inside: &[usize]) -> u32 {
    let groups = inside.iter().map(|&member| members.group_of(member));
    groups.map(|group| group.gpus_per_device).sum()
}

/// Counts the groups that some members, which are in order, belong to.
fn group_count(members: &Members, inside: &[usize]) -> usize {
    let group = |member: usize| members.all[member].device.group();
    inside
        .chunk_by(|&left, &right| group(left) == group(right))
        .count()
}

/// Words the members' numbers, if they are consecutive devices of one group.
fn number_range(members: &Members, inside: &[usize]) -> Option<String> {
    if group_count(members, inside) > 1 {
        return None;
    }

    let numbers = inside.iter().map(|&member| members.all[member].number);
    consecutive_range(&numbers.collect::<Vec<_>>())
}

/// Words the members' rails, from 1, if those are consecutive and are not all of the fabric's.
fn rail_range(members: &Members, inside: &[usize]) -> Option<String> {
    let rails = members.rails_of(inside);
    let has_all_rails =
        |&member: &usize| members.all[member].rails.len() as u32 == members.rail_count;
    if inside.iter().any(has_all_rails) {
        return None;
    }

    consecutive_range(&rails.iter().map(|rail| rail + 1).collect::<Vec<_>>())
}

/// Words distinct numbers as `3` or `9–16`. Returns `None` if there are none, or there are gaps.
fn consecutive_range(numbers: &[u32]) -> Option<String> {
    let first = numbers.iter().min()?;
    let last = numbers.iter().max()?;

    if first == last {
        Some(first.to_string())
    } else {
        let has_no_gaps = last - first + 1 == numbers.len() as u32;
        has_no_gaps.then(|| format!("{first}–{last}"))
    }
}
