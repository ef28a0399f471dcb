//! Switches that back each other up: the side that each stands on, and racks that hold both sides.

use super::Floor;
use super::hosts::Below;
use super::load::Device;
use crate::catalog::Role;
use crate::document::{Design, Edit, Fabric, Ownership, Room, Tier};
use crate::finding::{Code, Finding, Fix, Subject};
use crate::size::{Plan, Shape};
use crate::wire::PortMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    A,
    B,
}

/// By group, how many switches in a row share a side. `None` where no other switch takes their place.
pub(super) struct Sides(Vec<Option<u32>>);

impl Sides {
    pub fn new(design: &Design, plan: &Plan) -> Self {
        let each = design.groups.iter().zip(&plan.groups).map(|(group, own)| {
            design.fabric_of(group.id).filter(|fabric| design.room.paired_racks && carries_data(fabric))?;
            match group.tier()? {
                _ if own.planes > 1 => Some(own.per_plane.max(1)),
                Tier::Leaf if twins(own.shape) < 2 => None,
                _ => Some(1),
            }
        });
        Self(each.collect())
    }

    pub fn of(&self, (group, ordinal): Device) -> Option<Side> {
        self.0[group].map(|run| if (ordinal / run).is_multiple_of(2) { Side::A } else { Side::B })
    }
}

/// How many leaves in a row serve the same hosts: a pair, or else a stripe, whose servers can change rail inside.
fn twins(shape: Shape) -> u32 {
    if shape.homing > 1 { shape.homing } else { shape.rails.div_ceil(shape.rails_per_leaf.max(1)).max(1) }
}

fn carries_data(fabric: &Fabric) -> bool {
    fabric.role != Role::Management
}

/// A design that stands on its floor.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub design: &'a Design,
    pub plan: &'a Plan,
    pub map: &'a PortMap,
    pub below: &'a Below,
    pub floor: &'a Floor,
}

/// The first rack whose loss would undo a redundancy that was paid for.
pub(super) fn shared_rack(placed: Placed) -> Option<Finding> {
    let Placed { design, floor, .. } = placed;
    let (fabric, rack, held) =
        design.fabrics.iter().filter(|fabric| carries_data(fabric)).find_map(|fabric| {
            let whole_tier = [Tier::Spine, Tier::Core].into_iter().find_map(|tier| {
                let rack = only_rack(floor, switches(placed, fabric, tier))?;
                Some((rack, format!("all the {}", tier.nouns().1)))
            });
            let (rack, held) = whole_tier.or_else(|| {
                Some((rack_of_twins(placed, fabric)?, "leaves that back each other up".to_owned()))
            })?;
            Some((fabric, rack, held))
        })?;
    let message = format!(
        "{}: rack {} holds {held}, so losing that one rack cuts hosts off.",
        fabric.name,
        floor.rack_name(rack)
    );
    let paired = Room { paired_racks: true, ..design.room.clone() };
    let fix = (paired != design.room).then(|| Fix::new("Pair the network racks", Edit::SetRoom(paired)));
    Some(Finding::note(Code::SharedRack, Subject::Fabric(fabric.id), message).with_fix(fix))
}

fn switches(Placed { design, map, .. }: Placed, fabric: &Fabric, tier: Tier) -> Vec<Device> {
    let groups = design
        .switches(fabric.id)
        .filter(|(group, own)| own.tier == tier && group.ownership != Ownership::External);
    let indexes = groups.map(|(group, _)| design.index_of(group.id));
    indexes.flat_map(|index| map.groups[index].devices().map(move |ordinal| (index, ordinal))).collect()
}

/// Where there are several switches, and one rack has them all.
fn only_rack(floor: &Floor, switches: Vec<Device>) -> Option<u32> {
    let mut racks = switches.iter().map(|switch| floor.rack_of(*switch));
    let first = racks.next()??;
    (switches.len() > 1 && racks.all(|rack| rack == Some(first))).then_some(first)
}

/// A rack with all the leaves of a pair or a stripe, or a leaf from every plane, that serve a host in another rack.
fn rack_of_twins(placed: Placed, fabric: &Fabric) -> Option<u32> {
    let Placed { plan, below, floor, .. } = placed;
    switches(placed, fabric, Tier::Leaf).into_iter().find_map(|(group, ordinal)| {
        let own = &plan.groups[group];
        let width = twins(own.shape);
        if ordinal >= own.per_plane || !ordinal.is_multiple_of(width) {
            return None;
        }
        let twins = (0..own.planes)
            .flat_map(|plane| (0..width).map(move |home| (group, plane * own.per_plane + ordinal + home)));
        let rack = only_rack(floor, twins.collect())?;
        below.get(&(group, ordinal))?.iter().any(|host| floor.rack_of(*host) != Some(rack)).then_some(rack)
    })
}
