//! Where cards sit.

use std::collections::BTreeMap;

use super::auto_layout::{COLUMN_PITCH, ROW_PITCH};
use super::{Point, Rect, auto_layout};
use crate::base::sort;
use crate::catalog::Role;
use crate::design::{Bundle, Design, Edit, GroupId};
use crate::wizard::WiringOffer;

/// The size of a card.
pub const CARD_SIZE: Point = Point::new(236.0, 72.0);

/// The space that is kept around a card which is placed automatically.
const CLEARANCE: Point = Point::new(24.0, 24.0);

/// When offers are sorted, a card that is in a fabric counts as only this share of its distance
/// away.
const FABRIC_DISTANCE_WEIGHT: f64 = 0.6;

/// The top left corner of every card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    origins: BTreeMap<GroupId, Point>,
}

impl Layout {
    /// Lays a design out. Cards keep their saved positions, and the others are placed around them.
    pub fn of(design: &Design) -> Self {
        let automatic = auto_layout::card_origins(design);
        if design.positions.is_empty() {
            return Self { origins: automatic };
        }

        let mut layout = Self::default();
        for (&id, &position) in &design.positions {
            if automatic.contains_key(&id) {
                layout.origins.insert(id, position.into());
            }
        }

        for (&id, &automatic_origin) in &automatic {
            if design.positions.contains_key(&id) {
                continue;
            }

            // A new card follows a neighbour that has been moved from its automatic place.
            let neighbour_shift = data_neighbours(design, id)
                .find_map(|other| Some(*layout.origins.get(&other)? - automatic[&other]));
            layout
                .origins
                .insert(id, automatic_origin + neighbour_shift.unwrap_or_default());

            // It then moves right until it covers no other card.
            let step = Point::new(COLUMN_PITCH / 2.0, 0.0);
            let offset = layout.first_clear_offset(&[id], step, 0, &[id]);
            layout.shift(&[id], offset);
        }

        layout
    }

    /// The area of a group's card.
    pub fn card(&self, id: GroupId) -> Option<Rect> {
        self.origins.get(&id).map(|origin| card_area(*origin))
    }

    /// Every card with its area, from the bottom of the stack to the top.
    pub fn cards(&self) -> impl DoubleEndedIterator<Item = (GroupId, Rect)> + '_ {
        self.origins
            .iter()
            .map(|(id, origin)| (*id, card_area(*origin)))
    }

    /// The topmost card under a point.
    pub fn card_at(&self, point: Point) -> Option<GroupId> {
        self.cards()
            .rev()
            .find(|(_, card)| card.contains(point))
            .map(|(id, _)| id)
    }

    /// Sorts the ways to wire a card. Recommended ones come first, and then those to the nearest
    /// cards.
    pub fn sort_connection_offers(
        &self,
        design: &Design,
        group: GroupId,
        offers: &mut [WiringOffer],
    ) {
        // Distance tells what the user meant only if the user put the card where it is.
        let is_placed_by_user = design.positions.contains_key(&group);

        sort::by_key(offers, |offer| {
            let distance = match (self.card(group), self.card(offer.other_group)) {
                (Some(card), Some(other)) if is_placed_by_user => {
                    (card.origin - other.origin).length()
                }
                _ => ROW_PITCH,
            };

            // Wiring new hosts as another group is wired comes first, however far away that is.
            // Next, finishing a fabric is likelier than starting another.
            let weight = match design.fabric_of_switch(offer.other_group) {
                _ if offer.is_copy => 0.0,
                Some(_) => FABRIC_DISTANCE_WEIGHT,
                None => 1.0,
            };

            (!offer.is_recommended, (distance * weight) as u32)
        });
    }

    /// Moves some cards by a distance.
    pub fn shift(&mut self, groups: &[GroupId], by: Point) {
        for (id, origin) in &mut self.origins {
            if groups.contains(id) {
                *origin = *origin + by;
            }
        }
    }

    /// The edit that saves every position, so that placing one card by hand moves no other.
    pub fn pin_positions(&self) -> Edit {
        let moves = self
            .origins
            .iter()
            .map(|(id, origin)| Edit::Move(*id, origin.snapped()));
        Edit::Batch(moves.collect())
    }

    /// The first multiple of `step` at which copies of some cards would cover no card.
    pub fn free_offset(&self, groups: &[GroupId], step: Point) -> Point {
        self.first_clear_offset(groups, step, 1, &[])
    }

    /// The first multiple of `step`, from `min_steps` on, that takes some cards clear of all cards
    /// but the `ignored` ones.
    fn first_clear_offset(
        &self,
        groups: &[GroupId],
        step: Point,
        min_steps: u32,
        ignored: &[GroupId],
    ) -> Point {
        let mut steps = min_steps;

        loop {
            let offset = step * f64::from(steps);
            let mut moved_cards = groups
                .iter()
                .filter_map(|id| self.origins.get(id))
                .map(|origin| card_area(*origin + offset));

            if moved_cards.all(|card| self.is_clear(card, ignored)) {
                return offset;
            }
            steps += 1;
        }
    }

    /// Whether a card and its clearance would overlap no card but the `ignored` ones.
    fn is_clear(&self, card: Rect, ignored: &[GroupId]) -> bool {
        let needed = card.grown(CLEARANCE, CLEARANCE);

        self.cards()
            .all(|(id, other)| ignored.contains(&id) || needed.overlap_area(other) == 0.0)
    }
}

fn card_area(origin: Point) -> Rect {
    Rect {
        origin,
        size: CARD_SIZE,
    }
}

/// The groups that a group is wired to, apart from by management links.
fn data_neighbours(design: &Design, id: GroupId) -> impl Iterator<Item = GroupId> {
    design
        .bundles
        .iter()
        .filter(|bundle| bundle.ports != Some(Role::Management))
        .filter_map(move |bundle| far_end(bundle, id))
}

/// The group at the other end of a bundle, if `id` is at one end of it.
pub(super) fn far_end(bundle: &Bundle, id: GroupId) -> Option<GroupId> {
    if bundle.from == id {
        Some(bundle.to)
    } else if bundle.to == id {
        Some(bundle.from)
    } else {
        None
    }
}
