//! The room that the racks stand in, and how cables run through it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::check_count;
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::units::{Metres, Watts};
use crate::catalog::Airflow;

/// The limits of the racks, and the distances that set cable lengths. The defaults are common
/// values, not any maker's figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Room {
    /// The most that a rack may draw, with every device at its maximum.
    pub rack_watts: Watts,
    /// The height of a rack, in rack units.
    pub rack_units: u32,
    /// The most that a rack's contents may weigh.
    pub rack_kilograms: f64,
    pub racks_per_row: u32,
    /// The distance from one rack's centre to the next in its row.
    pub rack_pitch: Metres,
    /// The distance from one row's centre to the next.
    pub row_pitch: Metres,
    /// The distance from the top of a rack up to the cable tray.
    pub tray_rise: Metres,
    /// The length added once to every cable, for dressing and bends.
    pub slack: Metres,
    pub leaves: LeafPlacement,
    /// Whether switches that back each other up stand in different network racks.
    pub paired_racks: bool,
    pub airflow: Airflow,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            rack_watts: Watts(42_000.0),
            rack_units: 48,
            rack_kilograms: 1_200.0,
            racks_per_row: 16,
            rack_pitch: Metres(0.6),
            row_pitch: Metres(2.4),
            tray_rise: Metres(0.3),
            slack: Metres(1.0),
            leaves: LeafPlacement::default(),
            paired_racks: false,
            airflow: Airflow::default(),
        }
    }
}

/// Where leaves stand among the racks that they serve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LeafPlacement {
    TopOfRack,
    #[default]
    MiddleOfRow,
    EndOfRow,
}

impl Room {
    /// Checks that the rack limits and the distances are in range.
    pub(crate) fn validate(&self) -> Result<(), InputError> {
        check_count(
            "The room",
            "the units in a rack",
            Some(self.rack_units),
            100,
        )?;
        check_count(
            "The room",
            "the racks in a row",
            Some(self.racks_per_row),
            500,
        )?;

        ensure!(
            (1e3..=2e6).contains(&self.rack_watts.0),
            OutOfRange,
            "The room: a rack's power must be from 1 kW to 2 MW."
        );

        ensure!(
            (10.0..=1e4).contains(&self.rack_kilograms),
            OutOfRange,
            "The room: a rack's weight limit must be from 10 to 10,000 kg."
        );

        let pitches_are_in_range = [self.rack_pitch, self.row_pitch]
            .iter()
            .all(|pitch| (0.3..=20.0).contains(&pitch.0));
        ensure!(
            pitches_are_in_range,
            OutOfRange,
            "The room: a pitch must be from 0.3 to 20 m."
        );

        let allowances_are_in_range = [self.tray_rise, self.slack]
            .iter()
            .all(|length| (0.0..=20.0).contains(&length.0));
        ensure!(
            allowances_are_in_range,
            OutOfRange,
            "The room: the rise to the tray and the slack must be from 0 to 20 m."
        );

        Ok(())
    }
}
