//! Decides which frames and boxes a drawing has, at a level of detail.

use super::captions::{self, Nouns};
use super::folding::{Item, Room, RowKind, Stack, fold};
use super::hierarchy::{Hierarchy, Pod, Slot, Unit};
use super::members::Members;
use super::outline::{
    BoxOutline, FRAME_GAP, FRAME_PADDING, Outline, PlaneOutline, PodOutline, UnitOutline,
    leaves_width,
};
use crate::pipeline::wire::DeviceId;

/// The width that a box of hosts, or of one spine, is taken to need before it is worded.
const TYPICAL_HOST_WIDTH: f64 = 175.0;
const TYPICAL_SPINE_WIDTH: f64 = 46.0;
/// Hosts with more rails than this get no chips.
const MAX_CHIPS: usize = 16;

/// How much a drawing shows before the user opens anything.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub pods: usize,
    pub units_per_pod: usize,
    pub leaves_per_plane: usize,
    pub host_boxes: usize,
    /// The most groups of hosts in a unit that get a box each, even beyond `host_boxes`.
    pub host_groups: usize,
}

/// Builds outlines of a fabric.
pub(super) struct Outliner<'a> {
    pub members: &'a Members,
    pub nouns: Nouns,
    pub detail: Detail,
    /// The width that the drawing should fit.
    pub width: f64,
    pub opened: &'a [Stack],
    pub revealed: &'a [DeviceId],
}

impl Outliner<'_> {
    /// Outlines the whole fabric.
    pub fn outline(&self, hierarchy: &Hierarchy) -> Outline {
        let mut items = Vec::new();
        for pod in &hierarchy.pods {
            let inside: Vec<usize> = pod.members().collect();
            items.push(self.item(&inside, [pod.shape.unwrap_or(0), 0, 0]));
        }

        let room = Room {
            pieces: self.detail.pods,
            examples: 1,
        };
        let pieces = fold(RowKind::Pods, &items, room, self.opened);
        let width_per_pod = self.width / pieces.len().max(1) as f64;
        let has_frames = hierarchy.pods.len() > 1;

        let mut pods = Vec::new();
        for piece in pieces {
            let pod = Pod::merge(self.members, &hierarchy.pods[piece.items]);
            pods.push(self.pod(&pod, piece.stack, has_frames, width_per_pod));
        }

        Outline {
            cores: self.upper_row(&hierarchy.cores, self.width, None),
            pods,
        }
    }

    /// Outlines a pod, or a stack of pods, that has about `width` to itself.
    fn pod(&self, pod: &Pod, stack: Option<Stack>, has_frame: bool, width: f64) -> PodOutline {
        let mut items = Vec::new();
        for unit in &pod.units {
            let inside: Vec<usize> = unit.members().collect();
            items.push(self.item(&inside, [unit.shape.unwrap_or(0), 0, 0]));
        }

        let room = match stack {
            Some(_) => Room {
                pieces: 1,
                examples: 0,
            },
            None => Room {
                pieces: self.detail.units_per_pod,
                examples: 2,
            },
        };

        let mut units = Vec::new();
        for piece in fold(RowKind::Units, &items, room, self.opened) {
            let merged: Vec<&Unit> = pod.units[piece.items].iter().collect();
            let unit = Unit::merge(self.members, &merged);

            // Whatever is clicked inside a stack of pods opens the pods first.
            let unit_stack = stack.clone().or(piece.stack);
            units.push(self.unit(&unit, unit_stack));
        }

        let inside: Vec<usize> = pod.members().collect();
        let are_alike = pod.shape.is_some();
        let text = captions::part_text(
            self.members,
            self.nouns.pod,
            &pod.numbers,
            are_alike,
            &inside,
        );

        PodOutline {
            text: has_frame.then_some(text),
            spines: self.upper_row(&pod.spines, width, stack.as_ref()),
            stack,
            units,
        }
    }

    /// Outlines a unit, or a stack of units.
    fn unit(&self, unit: &Unit, stack: Option<Stack>) -> UnitOutline {
        let leaf_room = Room {
            pieces: self.detail.leaves_per_plane,
            examples: self.detail.leaves_per_plane,
        };
        let leaves = self.switch_row(&unit.leaves, leaf_room, stack.as_ref());
        let host_room = self.host_room(&unit.hosts, leaves_width(&leaves), stack.is_some());

        let noun = self.nouns.unit;
        let inside: Vec<usize> = unit.members().collect();
        let are_alike = unit.shape.is_some();

        UnitOutline {
            text: captions::part_text(self.members, noun, &unit.numbers, are_alike, &inside),
            hosts: self.boxes(RowKind::Hosts, &unit.hosts, host_room, stack.as_ref()),
            leaves,
            stack,
        }
    }

    /// Decides how many boxes a unit's hosts get, under leaves that take `leaves_width`.
    fn host_room(&self, hosts: &[Slot], leaves_width: f64, is_in_stack: bool) -> Room {
        let group_of = |slot: &Slot| self.members.all[slot[0]].device.group();
        let group_count = hosts
            .chunk_by(|left, right| group_of(left) == group_of(right))
            .count();

        let under_leaves = (leaves_width / TYPICAL_HOST_WIDTH) as usize;
        let mut pieces = self.detail.host_boxes.max(under_leaves);
        if group_count <= self.detail.host_groups {
            pieces = pieces.max(group_count);
        }

        // Where the groups are too many, the first ones get a box each and the rest share one.
        if group_count > pieces {
            return Room {
                pieces,
                examples: pieces,
            };
        }

        // A rack-scale system is bought and drawn whole, so a tray is no example of it.
        let is_tray = |slot: &Slot| self.members.rack_of(slot[0]).is_some();
        let wants_examples = !is_in_stack && group_count == 1 && !hosts.iter().any(is_tray);

        Room {
            pieces,
            examples: if wants_examples { 2 } else { 0 },
        }
    }

    /// Outlines a row of spines or core switches that has about `width` to itself.
    fn upper_row(&self, slots: &[Slot], width: f64, stack: Option<&Stack>) -> Vec<PlaneOutline> {
        const MAX_EXAMPLES: usize = 7;

        let last_plane = slots.iter().map(|slot| self.plane_of(slot)).max();
        let plane_count = last_plane.unwrap_or(0) + 1;
        let width_per_plane = width / f64::from(plane_count) - FRAME_GAP - 4.0 * FRAME_PADDING;

        // A box for several switches has a longer name than a box for one.
        let slots_per_plane = slots.len() / plane_count as usize;
        let single_count = (width_per_plane / TYPICAL_SPINE_WIDTH) as usize;
        let pieces = if slots_per_plane <= single_count && stack.is_none() {
            single_count
        } else {
            single_count * 2 / 3
        };

        let room = Room {
            pieces: pieces.max(1),
            examples: MAX_EXAMPLES,
        };
        self.switch_row(slots, room, stack)
    }

    /// Outlines a row of switches plane by plane, so that no box joins two planes.
    fn switch_row(
        &self,
        slots: &[Slot],
        mut room: Room,
        stack: Option<&Stack>,
    ) -> Vec<PlaneOutline> {
        let Some(last_plane) = slots.iter().map(|slot| self.plane_of(slot)).max() else {
            return Vec::new();
        };

        // A stack has no single switch to show as an example.
        if stack.is_some() {
            room.examples = 0;
        }

        let mut planes = Vec::new();
        for plane in 0..=last_plane {
            let mut in_plane = slots.to_vec();
            in_plane.retain(|slot| self.plane_of(slot) == plane);

            if !in_plane.is_empty() {
                planes.push(PlaneOutline {
                    text: captions::plane_text(self.members, &in_plane.concat()),
                    boxes: self.boxes(RowKind::Switches, &in_plane, room, stack),
                });
            }
        }
        planes
    }

    /// Folds slots into boxes. Inside a `stack`, the boxes open that stack.
    fn boxes(
        &self,
        row: RowKind,
        slots: &[Slot],
        room: Room,
        stack: Option<&Stack>,
    ) -> Vec<BoxOutline> {
        let items: Vec<Item> = slots.iter().map(|slot| self.slot_item(slot)).collect();

        let mut boxes = Vec::new();
        for piece in fold(row, &items, room, self.opened) {
            let mut inside = slots[piece.items].concat();
            inside.sort_unstable();

            let box_stack = if inside.len() > 1 {
                stack.cloned().or(piece.stack)
            } else {
                None
            };
            boxes.push(self.device_box(inside, box_stack));
        }
        boxes
    }

    /// Words a box, and gives it its chips.
    fn device_box(&self, inside: Vec<usize>, stack: Option<Stack>) -> BoxOutline {
        let tier = self.members.all[inside[0]].tier;
        let mut chips = self.members.rails_of(&inside);
        if tier.is_some() || chips.len() > MAX_CHIPS {
            chips.clear();
        }

        BoxOutline {
            long_text: captions::long_text(self.members, &inside),
            short_text: tier.map(|tier| captions::short_switch_text(self.members, &inside, tier)),
            members: inside,
            stack,
            chips,
        }
    }

    /// Describes a switch or host for folding.
    fn slot_item(&self, slot: &Slot) -> Item {
        let member = &self.members.all[slot[0]];
        let group = member.device.group();

        let traits = match member.tier {
            Some(_) => [group, member.kind, member.wiring],
            None => {
                let rack = self.members.rack_of(slot[0]).unwrap_or(0);
                [group, rack as usize, member.wiring]
            }
        };
        self.item(slot, traits)
    }

    /// Describes for folding something that holds some members.
    fn item(&self, inside: &[usize], traits: [usize; 3]) -> Item {
        let device = |member: usize| self.members.all[member].device;
        let is_revealed = |&member: &usize| self.revealed.contains(&device(member));

        Item {
            first_device: device(inside[0]),
            traits,
            is_revealed: inside.iter().any(is_revealed),
        }
    }

    fn plane_of(&self, slot: &Slot) -> u32 {
        self.members.all[slot[0]].plane.unwrap_or(0)
    }
}
