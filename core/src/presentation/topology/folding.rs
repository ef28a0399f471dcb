//! Cuts a row that is too long to draw into pieces, each of which is drawn as one.
//!
//! A row may be of pods, units, switches or hosts. What the user has opened is kept as extra cuts,
//! so it stays open when the window's size changes the other cuts.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::pipeline::wire::DeviceId;

/// A piece with more items than this opens into smaller stacks, and not into single items.
const MAX_OPENED_ITEMS: usize = 32;
/// The number of those smaller stacks.
const STACKS_PER_OPENING: usize = 8;

/// Several things that are drawn as one. Add it to the drawing's options to open it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    row: RowKind,
    /// Opening it cuts the row before the items that start with these devices.
    cuts: Vec<DeviceId>,
}

impl Stack {
    /// Returns what makes each of some hosts the first of a box.
    pub fn of_hosts(cuts: Vec<DeviceId>) -> Self {
        let row = RowKind::Hosts;
        Self { row, cuts }
    }
}

/// What the items of a row are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum RowKind {
    Pods,
    Units,
    Switches,
    Hosts,
}

/// One pod, unit, switch or host of a row.
pub(super) struct Item {
    pub first_device: DeviceId,
    /// What neighbours have in common, from the coarsest thing to the finest. A row is cut where
    /// these change, as far as there is room.
    pub traits: [usize; TRAIT_COUNT],
    /// Whether it holds a device that must have a box of its own.
    pub is_revealed: bool,
}

const TRAIT_COUNT: usize = 3;

/// How many pieces a row may have before the user opens any.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub pieces: usize,
    /// How many of the first items, or runs of them, may stand alone, as examples of the rest.
    pub examples: usize,
}

/// Neighbouring items that are drawn as one.
pub(super) struct Piece {
    pub items: Range<usize>,
    /// What opens the piece, if it has several items.
    pub stack: Option<Stack>,
}

/// Cuts a row into pieces that together hold each item once, in order.
pub(super) fn fold(row: RowKind, items: &[Item], room: Room, opened: &[Stack]) -> Vec<Piece> {
    let mut starts_piece = vec![false; items.len() + 1];
    for start in default_starts(items, room) {
        starts_piece[start] = true;
    }

    for (index, item) in items.iter().enumerate() {
        let is_opened_here =
            |stack: &Stack| stack.row == row && stack.cuts.contains(&item.first_device);
        if item.is_revealed || opened.iter().any(is_opened_here) {
            starts_piece[index] = true;
        }
        if item.is_revealed {
            starts_piece[index + 1] = true;
        }
    }

    let mut pieces = Vec::new();
    let mut start = 0;
    for (end, &is_cut) in starts_piece.iter().enumerate().skip(1) {
        if is_cut || end == items.len() {
            pieces.push(Piece {
                items: start..end,
                stack: stack_of(row, items, start..end),
            });
            start = end;
        }
    }
    pieces
}

/// Returns the indexes at which pieces start, before the user opens any.
fn default_starts(items: &[Item], room: Room) -> Vec<usize> {
    if items.len() <= room.pieces {
        return (0..items.len()).collect();
    }

    let mut starts = (1..=TRAIT_COUNT)
        .rev()
        .map(|trait_count| run_starts(items, trait_count))
        .find(|starts| starts.len() <= room.pieces)
        .unwrap_or(vec![0]);

    // Examples of the first of many runs would make that run look unlike the others.
    if starts.len() <= 2 {
        let example_count = room.examples.min(room.pieces.saturating_sub(starts.len()));
        let first_run = &items[..starts.get(1).copied().unwrap_or(items.len())];
        starts.extend(
            finer_starts(first_run)
                .into_iter()
                .skip(1)
                .take(example_count),
        );
    }
    starts
}

/// Divides items by one step: into their coarsest runs, or if they are one run, one by one.
fn finer_starts(items: &[Item]) -> Vec<usize> {
    (1..=TRAIT_COUNT)
        .map(|trait_count| run_starts(items, trait_count))
        .find(|starts| starts.len() > 1)
        .unwrap_or_else(|| (0..items.len()).collect())
}

/// Returns the indexes at which any of the first `trait_count` traits changes, starting with 0.
fn run_starts(items: &[Item], trait_count: usize) -> Vec<usize> {
    let traits = |index: usize| &items[index].traits[..trait_count];

    (0..items.len())
        .filter(|&index| index == 0 || traits(index) != traits(index - 1))
        .collect()
}

/// Returns what opens a piece by one step, if it has several items.
fn stack_of(row: RowKind, items: &[Item], piece: Range<usize>) -> Option<Stack> {
    let inside = &items[piece.clone()];
    if inside.len() < 2 {
        return None;
    }

    let starts = finer_starts(inside);
    let step = if starts.len() > MAX_OPENED_ITEMS {
        starts.len().div_ceil(STACKS_PER_OPENING)
    } else {
        1
    };

    let kept_starts = starts.into_iter().step_by(step);
    let mut cuts: Vec<DeviceId> = kept_starts
        .map(|start| inside[start].first_device)
        .collect();

    // The cut after the piece keeps its last item apart from what follows.
    cuts.extend(items.get(piece.end).map(|next| next.first_device));
    Some(Stack { row, cuts })
}
