//! Identifies one device of a design.

use serde::{Deserialize, Serialize};

/// One device of a design. Ids sort group by group, and then by ordinal.
///
/// An id holds for one port map only, since adding or removing a group moves the indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeviceId {
    group: u16,
    ordinal: u32,
}

impl DeviceId {
    /// Identifies a device by the index of its group, and its ordinal in that group. A design has
    /// far fewer groups than a `u16` can count.
    pub fn new(group: usize, ordinal: u32) -> Self {
        Self {
            group: group as u16,
            ordinal,
        }
    }

    /// Returns the index of the device's group in the design.
    pub fn group(self) -> usize {
        usize::from(self.group)
    }

    /// Returns the device's place in its group, from 0.
    pub fn ordinal(self) -> u32 {
        self.ordinal
    }
}
