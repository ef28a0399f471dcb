//! Where cards sit.

use std::collections::{BTreeMap, BTreeSet};

use super::auto_layout::ROW_PITCH;
use super::design_index::DesignIndex;
use super::occupancy::Occupancy;
use super::{Point, Rect, auto_layout};
use crate::base::sort;
use crate::catalog::Role;
use crate::design::{CardPosition, Design, Edit, GroupId};
use crate::wizard::WiringOffer;

/// The size of a card.
pub const CARD_SIZE: Point = Point::new(236.0, 72.0);

/// The space that is kept around a card which is placed automatically.
const CLEARANCE: Point = Point::new(24.0, 24.0);

/// The space that is kept around a card which the user puts down, for the stack behind it.
const DROP_CLEARANCE: Point = Point::new(12.0, 12.0);

/// A new card whose place is taken moves by this much at a time.
const NEW_CARD_STEP: Point = Point::new(180.0, 0.0);

/// A card that is put down on another looks for room in each of these steps.
const DROP_STEPS: [Point; 4] = [
    Point::new(0.0, -8.0),
    Point::new(0.0, 8.0),
    Point::new(8.0, 0.0),
    Point::new(-8.0, 0.0),
];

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
        let index = DesignIndex::new(design);
        let automatic = auto_layout::card_origins(&index);
        if design.positions.is_empty() {
            return Self { origins: automatic };
        }

        let mut layout = Self::default();
        for (&id, &position) in &design.positions {
            if automatic.contains_key(&id) {
                layout.origins.insert(id, position.into());
            }
        }

        let mut taken = layout.occupancy_without(&[]);
        for (&id, &automatic_origin) in &automatic {
            if design.positions.contains_key(&id) {
                continue;
            }

            // A new card follows a neighbour that has been moved from its automatic place.
            let neighbour_shift = data_neighbours(&index, id)
                .find_map(|other| Some(*layout.origins.get(&other)? - automatic[&other]));
            let mut origin = automatic_origin + neighbour_shift.unwrap_or_default();

            // It then moves right until it covers no other card.
            while !taken.is_clear(card_area(origin).grown(CLEARANCE, CLEARANCE)) {
                origin = origin + NEW_CARD_STEP;
            }
            layout.origins.insert(id, origin);
            taken.take(card_area(origin));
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
        for id in groups {
            if let Some(origin) = self.origins.get_mut(id) {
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
        let taken = self.occupancy_without(&[]);
        nearest_clear_offset(&taken, &self.areas_of(groups, CLEARANCE), step, &[step])
    }

    /// The position nearest to a point for a new card's centre, at which it covers no card.
    pub fn position_for_drop(&self, centre: Point) -> CardPosition {
        let card = card_area(Point::default()).grown(DROP_CLEARANCE, DROP_CLEARANCE);
        let wanted = (centre - CARD_SIZE * 0.5).snapped().into();

        nearest_clear_offset(&self.occupancy_without(&[]), &[card], wanted, &DROP_STEPS).snapped()
    }

    /// The offset nearest to that of a drag, at which the dragged cards cover no other.
    pub fn offset_for_drag(&self, groups: &[GroupId], wanted: Point) -> Point {
        let cards = self.areas_of(groups, DROP_CLEARANCE);
        nearest_clear_offset(&self.occupancy_without(groups), &cards, wanted, &DROP_STEPS)
    }

    /// The first multiple of an arrow key's step at which some cards cover no other. It takes them
    /// past a card that is in their way.
    pub fn offset_for_step(&self, groups: &[GroupId], step: Point) -> Point {
        let cards = self.areas_of(groups, DROP_CLEARANCE);
        nearest_clear_offset(&self.occupancy_without(groups), &cards, step, &[step])
    }

    /// The areas of some cards, each with a clearance around it.
    fn areas_of(&self, groups: &[GroupId], clearance: Point) -> Vec<Rect> {
        let cards = groups.iter().filter_map(|id| self.card(*id));
        cards.map(|card| card.grown(clearance, clearance)).collect()
    }

    /// The space that all cards but the `ignored` ones take.
    fn occupancy_without(&self, ignored: &[GroupId]) -> Occupancy {
        let ignored: BTreeSet<GroupId> = ignored.iter().copied().collect();

        let mut taken = Occupancy::default();
        for (id, card) in self.cards() {
            if !ignored.contains(&id) {
                taken.take(card);
            }
        }
        taken
    }
}

/// The offset that takes some areas clear of what is taken, in the fewest repeats of one of `steps`
/// from `start`.
fn nearest_clear_offset(taken: &Occupancy, areas: &[Rect], start: Point, steps: &[Point]) -> Point {
    let mut repeats = 0.0;

    loop {
        for &step in steps {
            let offset = start + step * repeats;
            if areas
                .iter()
                .all(|area| taken.is_clear(area.shifted(offset)))
            {
                return offset;
            }
        }
        repeats += 1.0;
    }
}

/// The area of a card with a top left corner.
fn card_area(origin: Point) -> Rect {
    Rect {
        origin,
        size: CARD_SIZE,
    }
}

/// The groups that a group is wired to, apart from by management links.
fn data_neighbours(index: &DesignIndex, id: GroupId) -> impl Iterator<Item = GroupId> {
    index
        .bundles_at(id)
        .iter()
        .filter(|bundle| bundle.ports != Some(Role::Management))
        .map(move |bundle| {
            if bundle.from == id {
                bundle.to
            } else {
                bundle.from
            }
        })
}
