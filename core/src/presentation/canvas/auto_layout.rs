//! The automatic layout. Hosts form the middle row. Storage fabrics hang below it and the others
//! rise above it, with a row for each tier.

use std::collections::BTreeMap;

use super::Point;
use crate::base::sort;
use crate::catalog::Role;
use crate::design::{Design, Fabric, GroupId, Tier};

/// The distance from one card to the next in a row, in pixels.
pub const COLUMN_PITCH: f64 = 360.0;

/// The distance from one row of cards to the next, in pixels.
pub const ROW_PITCH: f64 = 120.0;

/// The room to the right of a card for the loop of its peer links, and for the loop's label.
const PEER_LOOP_ROOM: f64 = 216.0;

/// The further gap between the hosts and a fabric, for the fabric's border.
const BORDER_GAP: f64 = 8.0;

/// With more than two fabrics the lines slant, and need a larger gap.
const SLANTING_LINES_GAP: f64 = 44.0;

type CardOrigins = BTreeMap<GroupId, Point>;

/// Places every card, and gives each one's top left corner.
pub fn card_origins(design: &Design) -> CardOrigins {
    let mut origins = CardOrigins::new();
    for (column, id) in (0..).zip(middle_row(design)) {
        origins.insert(id, Point::new(f64::from(column) * COLUMN_PITCH, 0.0));
    }

    let mut fabrics: Vec<&Fabric> = design.fabrics.iter().collect();
    sort::by_key(&mut fabrics, |fabric| fabric.role);
    let gap = if fabrics.len() > 2 {
        SLANTING_LINES_GAP
    } else {
        BORDER_GAP
    };

    // On each side of the hosts, a fabric starts to the right of the one before it.
    let mut above = LayoutSide {
        direction: -1.0,
        gap,
        free_x: 0.0,
    };
    let mut below = LayoutSide {
        direction: 1.0,
        gap,
        free_x: 0.0,
    };
    for fabric in fabrics {
        let side = match fabric.role {
            Role::Storage | Role::StorageBackend => &mut below,
            _ => &mut above,
        };
        side.place_fabric(design, fabric, &mut origins);
    }

    origins
}

/// The room that a card needs to its right for peer links. It is zero for a card with none.
pub(super) fn peer_loop_room(design: &Design, id: GroupId) -> f64 {
    let mut bundles = design.bundles.iter();
    if bundles.any(|bundle| bundle.to == id && bundle.joins_own_switches()) {
        PEER_LOOP_ROOM
    } else {
        0.0
    }
}

/// The space above or below the row of hosts.
struct LayoutSide {
    /// 1 for downwards, and -1 for upwards.
    direction: f64,
    gap: f64,
    /// Everything to the right of this is still empty.
    free_x: f64,
}

impl LayoutSide {
    /// Places a fabric's cards in a row for each tier, going outwards from the hosts, and to the
    /// right of the fabrics that are on this side already.
    fn place_fabric(&mut self, design: &Design, fabric: &Fabric, origins: &mut CardOrigins) {
        let left_edge = self.free_x;
        let mut distance = self.gap;

        for tier in [Tier::Leaf, Tier::Spine, Tier::Core] {
            // A card would best be centred on the cards that are wired up to it.
            let mut row = Vec::new();
            for (group, settings) in design.switch_groups(fabric.id) {
                if settings.tier == tier {
                    let ideal_x = mean_x_of_lower_cards(design, origins, group.id);
                    row.push((ideal_x.unwrap_or(left_edge), group.id));
                }
            }
            if row.is_empty() {
                continue;
            }

            sort::by(&mut row, |(left_x, _), (right_x, _)| {
                left_x.total_cmp(right_x)
            });
            distance += ROW_PITCH;

            // A card moves right where its ideal place is taken.
            let mut next_x = left_edge;
            for (ideal_x, id) in row {
                let x = ideal_x.max(next_x);
                origins.insert(
                    id,
                    Point::new(x, self.direction * distance).snapped().into(),
                );

                next_x = x + COLUMN_PITCH + peer_loop_room(design, id);
                self.free_x = self.free_x.max(next_x);
            }
        }
    }
}

/// Orders the hosts, and the switches that are in no fabric, so that those which share leaves stand
/// side by side. Cards that are not wired come last.
fn middle_row(design: &Design) -> Vec<GroupId> {
    let mut groups: Vec<GroupId> = design
        .groups
        .iter()
        .filter(|group| group.switch.is_none())
        .map(|group| group.id)
        .collect();

    sort::by_key(&mut groups, |id| {
        let first_leaves = design
            .bundles
            .iter()
            .filter(|bundle| bundle.from == *id)
            .filter_map(|bundle| {
                let fabric = design.fabric_of_switch(bundle.to)?;
                Some((bundle.ports?, fabric.id, bundle.to))
            })
            .min();

        (first_leaves.is_none(), first_leaves)
    });

    groups
}

/// The mean position of the placed cards whose data links lead up to a group.
fn mean_x_of_lower_cards(design: &Design, origins: &CardOrigins, id: GroupId) -> Option<f64> {
    let positions: Vec<f64> = design
        .bundles
        .iter()
        .filter(|bundle| bundle.to == id && bundle.ports != Some(Role::Management))
        .filter_map(|bundle| origins.get(&bundle.from))
        .map(|origin| origin.x)
        .collect();
    if positions.is_empty() {
        return None;
    }

    Some(positions.iter().sum::<f64>() / positions.len() as f64)
}
