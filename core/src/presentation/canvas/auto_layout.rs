//! The automatic layout. Hosts form the middle rows. Storage fabrics hang below them and the others
//! rise above them, with a row for each tier. Long rows wrap, so that a design keeps about the
//! shape of a screen.

use std::collections::BTreeMap;

use super::Point;
use super::design_index::DesignIndex;
use crate::base::sort;
use crate::catalog::Role;
use crate::design::{Bundle, Design, Fabric, GroupId, Tier};

/// The distance from one row of cards to the next, in pixels.
pub const ROW_PITCH: f64 = 120.0;

/// The distance between two rows of hosts, which have no labels between them.
const HOST_ROW_PITCH: f64 = 96.0;

/// The room to the right of a card for the loop of its peer links, and for the loop's label.
const PEER_LOOP_ROOM: f64 = 216.0;

/// A row wraps after this many cards, or after more in a large design.
const MIN_COLUMNS: usize = 4;

/// The columns of a large design, squared, as a share of its cards. With it, the design comes out
/// about half again as wide as it is tall.
const SQUARED_COLUMNS_PER_CARD: f64 = 0.63;

/// Once the fabrics on a side are this many columns wider than a row, the next starts beyond them.
const FABRIC_SPARE_COLUMNS: usize = 2;

/// How far apart the layout puts things.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    /// The distance from one card to the next in a row.
    pub column_pitch: f64,
    /// How far a fabric's region reaches to the right of its cards, for the labels of its uplinks.
    pub label_overhang: f64,
    /// The further gap between the hosts and a fabric.
    fabric_gap: f64,
}

impl Spacing {
    /// One or two fabrics have room for every label in full.
    const ROOMY: Self = Self {
        column_pitch: 360.0,
        label_overhang: 60.0,
        fabric_gap: 8.0,
    };

    /// More fabrics stand close, to keep their cards large. Their lines slant, and need a gap.
    const TIGHT: Self = Self {
        column_pitch: 288.0,
        label_overhang: 0.0,
        fabric_gap: 44.0,
    };

    /// The spacing that suits a design.
    pub fn of(design: &Design) -> Self {
        if design.fabrics.len() > 2 {
            Self::TIGHT
        } else {
            Self::ROOMY
        }
    }
}

/// The room that a card needs to its right for peer links. It is zero for a card with none.
pub(super) fn peer_loop_room(index: &DesignIndex, id: GroupId) -> f64 {
    if index.bundles_to(id).any(Bundle::joins_own_switches) {
        PEER_LOOP_ROOM
    } else {
        0.0
    }
}

/// Places every card, and gives each one's top left corner.
pub(super) fn card_origins(index: &DesignIndex) -> BTreeMap<GroupId, Point> {
    let design = index.design;
    let columns = (design.groups.len() as f64 * SQUARED_COLUMNS_PER_CARD).sqrt();
    let mut sheet = Sheet {
        index,
        spacing: Spacing::of(design),
        columns: (columns.ceil() as usize).max(MIN_COLUMNS),
        origins: BTreeMap::new(),
    };

    let last_host_y = sheet.place_hosts();
    let mut above = Side::new(-1.0, sheet.spacing.fabric_gap);
    let mut below = Side::new(1.0, sheet.spacing.fabric_gap + last_host_y);

    let mut fabrics: Vec<&Fabric> = design.fabrics.iter().collect();
    sort::by_key(&mut fabrics, |fabric| fabric.role);
    for fabric in fabrics {
        // Management has no lines to keep short, so it goes where there is more room.
        let has_room_below = below.free_x > 0.0 && below.free_x < above.free_x;
        let fills_gap = fabric.role == Role::Management && has_room_below;

        if hangs_below(fabric) || fills_gap {
            sheet.place_fabric(fabric, &mut below);
        } else {
            sheet.place_fabric(fabric, &mut above);
        }
    }

    sheet.origins
}

/// Whether a fabric belongs below the hosts.
fn hangs_below(fabric: &Fabric) -> bool {
    matches!(fabric.role, Role::Storage | Role::StorageBackend)
}

/// The space above or below the hosts. Fabrics fill it in bands, from left to right.
struct Side {
    /// 1 for downwards, and -1 for upwards.
    direction: f64,
    /// How far from the first row of hosts the band that is being filled starts.
    band_start: f64,
    /// How far from the first row of hosts the furthest row is.
    band_end: f64,
    /// Everything in the band to the right of this is still empty.
    free_x: f64,
}

impl Side {
    /// An empty side, which starts at a distance from the first row of hosts.
    fn new(direction: f64, start: f64) -> Self {
        Self {
            direction,
            band_start: start,
            band_end: start,
            free_x: 0.0,
        }
    }
}

/// The layout while it is being made.
struct Sheet<'a> {
    index: &'a DesignIndex<'a>,
    spacing: Spacing,
    /// The most cards in a row.
    columns: usize,
    origins: BTreeMap<GroupId, Point>,
}

impl Sheet<'_> {
    /// Places the hosts, and the switches that are in no fabric. Returns the last row's position.
    fn place_hosts(&mut self) -> f64 {
        let hosts = ordered_hosts(self.index);
        if hosts.len() <= self.columns {
            self.place_host_rows(&hosts, 0, 0);
            return 0.0;
        }

        // Hosts whose lines all lead down get the lower rows. Those leave the first column open, for
        // the lines that come down from the first servers.
        let (lower, upper): (Vec<_>, Vec<_>) =
            hosts.iter().partition(|id| self.is_wired_only_below(**id));
        let upper_rows = self.place_host_rows(&upper, 0, 0);
        let rows = self.place_host_rows(&lower, upper_rows, usize::from(upper_rows > 0));

        (rows - 1) as f64 * HOST_ROW_PITCH
    }

    /// Places hosts from a row and a column on, and wraps them. Returns the next free row.
    fn place_host_rows(&mut self, hosts: &[GroupId], first_row: usize, indent: usize) -> usize {
        let mut row = first_row;

        for row_hosts in hosts.chunks(self.columns - indent) {
            for (column, &id) in (indent..).zip(row_hosts) {
                let x = column as f64 * self.spacing.column_pitch;
                let y = row as f64 * HOST_ROW_PITCH;
                self.origins.insert(id, Point::new(x, y));
            }
            row += 1;
        }
        row
    }

    /// Whether a host has lines, and all of them lead to fabrics below the hosts.
    fn is_wired_only_below(&self, id: GroupId) -> bool {
        let mut fabrics = self
            .index
            .bundles_from(id)
            .filter(|bundle| bundle.ports != Some(Role::Management))
            .filter_map(|bundle| self.index.design.fabric_of_switch(bundle.to))
            .peekable();

        fabrics.peek().is_some() && fabrics.all(hangs_below)
    }

    /// Places a fabric's cards in rows by tier, going outwards from the hosts, and to the right of
    /// the fabrics that are on this side already.
    fn place_fabric(&mut self, fabric: &Fabric, side: &mut Side) {
        let band_width = (self.columns + FABRIC_SPARE_COLUMNS) as f64 * self.spacing.column_pitch;
        if side.free_x >= band_width {
            *side = Side::new(side.direction, side.band_end + ROW_PITCH / 2.0);
        }

        let left_edge = side.free_x;
        let mut distance = side.band_start;

        for tier in [Tier::Leaf, Tier::Spine, Tier::Core] {
            let cards = self.tier_cards(fabric, tier, left_edge);
            let is_wrapped = cards.len() > self.columns;

            for row in cards.chunks(self.columns) {
                distance += ROW_PITCH;

                // A card moves right where its ideal place is taken. Wrapped rows are simply full.
                let mut next_x = left_edge;
                for &(ideal_x, id) in row {
                    let x = if is_wrapped {
                        next_x
                    } else {
                        ideal_x.max(next_x)
                    };
                    let origin = Point::new(x, side.direction * distance);
                    self.origins.insert(id, origin.snapped().into());

                    let loop_room = peer_loop_room(self.index, id);
                    next_x = x + self.spacing.column_pitch + loop_room;
                    side.free_x = side.free_x.max(next_x);
                }
            }
        }
        side.band_end = side.band_end.max(distance);
    }

    /// The cards of a fabric's tier from left to right, each with the position that it would best
    /// have: centred on the cards that are wired up to it.
    fn tier_cards(&self, fabric: &Fabric, tier: Tier, left_edge: f64) -> Vec<(f64, GroupId)> {
        let mut cards = Vec::new();
        for (group, settings) in self.index.design.switch_groups(fabric.id) {
            if settings.tier == tier {
                let ideal_x = self.mean_x_of_lower_cards(group.id);
                cards.push((ideal_x.unwrap_or(left_edge), group.id));
            }
        }

        sort::by(&mut cards, |(left_x, _), (right_x, _)| {
            left_x.total_cmp(right_x)
        });
        cards
    }

    /// The mean position of the placed cards whose data links lead up to a group.
    fn mean_x_of_lower_cards(&self, id: GroupId) -> Option<f64> {
        let positions: Vec<f64> = self
            .index
            .bundles_to(id)
            .filter(|bundle| bundle.ports != Some(Role::Management))
            .filter_map(|bundle| self.origins.get(&bundle.from))
            .map(|origin| origin.x)
            .collect();
        if positions.is_empty() {
            return None;
        }

        Some(positions.iter().sum::<f64>() / positions.len() as f64)
    }
}

/// Orders the hosts, and the switches that are in no fabric, so that those which share leaves stand
/// side by side. Cards that are not wired come last.
fn ordered_hosts(index: &DesignIndex) -> Vec<GroupId> {
    let design = index.design;
    let mut hosts = Vec::new();

    for group in design.groups.iter().filter(|group| group.switch.is_none()) {
        let first_leaves = index
            .bundles_from(group.id)
            .filter_map(|bundle| {
                let fabric = design.fabric_of_switch(bundle.to)?;
                Some((bundle.ports?, fabric.id, bundle.to))
            })
            .min();
        hosts.push((first_leaves, group.id));
    }

    sort::by_key(&mut hosts, |(first_leaves, _)| {
        (first_leaves.is_none(), *first_leaves)
    });
    hosts.into_iter().map(|(_, id)| id).collect()
}
