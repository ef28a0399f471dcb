//! The ids by which the parts of a design refer to each other, and how new ids and names are
//! chosen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Identifies a group within its design.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct GroupId(pub u16);

/// Identifies a bundle within its design.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct BundleId(pub u16);

/// Identifies a fabric within its design.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct FabricId(pub u16);

/// Finds the position of the item with an id. Lists are nearly always in the order of their ids, so
/// halving comes first, and keeps a design with thousands of parts from taking quadratic time.
pub(crate) fn position_of_id<T>(items: &[T], id: u16, id_of: impl Fn(&T) -> u16) -> Option<usize> {
    let if_in_order = items.binary_search_by_key(&id, &id_of).ok();
    if_in_order.or_else(|| items.iter().position(|item| id_of(item) == id))
}

/// Returns `name` if it is free, and otherwise the first free one of `name 2`, `name 3` and so on.
pub fn unused_name<'a>(name: &str, taken: impl Iterator<Item = &'a String> + Clone) -> String {
    let mut candidate = name.to_owned();
    let mut number: u32 = 1;

    while taken.clone().any(|other| *other == candidate) {
        number += 1;
        candidate = format!("{name} {number}");
    }
    candidate
}

/// Returns the number after the highest id in use, or 1 if there is none.
pub(super) fn unused_id(used_ids: impl Iterator<Item = u16>) -> u16 {
    let used_ids: Vec<u16> = used_ids.collect();
    let highest = used_ids.iter().copied().max().unwrap_or(0);
    if highest < u16::MAX {
        return highest + 1;
    }

    // No number comes after the highest, so take the first gap.
    (1..=u16::MAX)
        .find(|id| !used_ids.contains(id))
        .unwrap_or(0)
}
