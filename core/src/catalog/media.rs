//! Transceivers and cables, and the rules for which cages they can join.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BreakoutMode, FormFactor, OpticalInterface, Sourced, Technology};
use crate::base::units::{Gbps, Metres, Money, Watts};

/// Whether a medium is a transceiver, a copper cable or an active optical cable (AOC).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MediumKind {
    Transceiver,
    PassiveCopper,
    ActiveCopper,
    Aoc,
}

/// A transceiver, or a cable with its plugs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Medium {
    pub id: String,
    pub name: String,
    pub kind: MediumKind,
    pub technologies: Vec<Technology>,
    /// An example part number. A cable's lacks the suffix for its length.
    pub part_number: Option<String>,
    /// The ways that a transceiver, both plugs of a straight cable or the head of a split one can
    /// run.
    pub ends: Vec<MediumEnd>,
    /// The plug on each tail of a split cable.
    pub tail: Option<MediumEnd>,
    /// The fibre side of a transceiver.
    pub optics: Option<OpticalInterface>,
    /// A cable's stock lengths, shortest first.
    #[serde(default)]
    pub lengths: Vec<Metres>,
    /// The longest link that the medium supports. Its source vouches for the whole part.
    pub reach_metres: Sourced<Metres>,
    /// The most that a module or one plug draws.
    pub watts: Option<Sourced<Watts>>,
    /// What a tail draws, where that differs from `watts`. It shares the source of `watts`.
    pub tail_watts: Option<Watts>,
    pub price: Option<Sourced<Money>>,
    /// The price of each metre of a cable, which is added to `price` and shares its source.
    #[serde(default)]
    pub per_metre: Money,
}

/// A plug running in one electrical mode. The catalog lists the fields in this order, without their
/// names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MediumEnd {
    pub plug: FormFactor,
    pub links: u32,
    pub gbps: Gbps,
    pub lane_gbps: Gbps,
    /// What each link of a transceiver puts on the fibre, such as `dr-4x100`. Equal signals mate.
    #[serde(default)]
    pub signal: Option<String>,
}

/// A cage's form factor, with the breakout mode that the cage runs in.
pub type CageConfig = (FormFactor, BreakoutMode);

/// A medium that reaches less far than this cannot be counted on between racks.
pub(crate) const MIN_INTER_RACK_REACH: Metres = Metres(30.0);

impl MediumEnd {
    /// Whether the plug goes into a cage and runs in the cage's mode.
    pub(crate) fn fits_cage(&self, cage: CageConfig) -> bool {
        let (form, mode) = cage;
        if self.links != mode.links || self.gbps != mode.gbps {
            return false;
        }

        // A vendor-neutral cage has no real lanes to match, and at 1G it is a copper port.
        if form == FormFactor::Generic
            && matches!(self.plug, FormFactor::Generic | FormFactor::Rj45)
        {
            return true;
        }

        form.accepts(self.plug) && self.lane_gbps == mode.lane_gbps
    }
}

impl Medium {
    /// Whether it is a linear (LPO) module, which has no retimer and so needs a switch made for it.
    pub(crate) fn is_linear(&self) -> bool {
        let mut ends = self.ends.iter();
        ends.any(|end| end.plug == FormFactor::OsfpLinear)
    }

    /// Returns the signal that a transceiver puts on the fibre from a cage, if it fits that cage.
    pub(crate) fn optical_signal(&self, cage: CageConfig) -> Option<&str> {
        let end = self.ends.iter().find(|end| end.fits_cage(cage))?;
        end.signal.as_deref()
    }

    /// Whether this is a cable whose head fits one cage, and whose far plug fits the other.
    pub(crate) fn cable_connects(&self, head_cage: CageConfig, far_cage: CageConfig) -> bool {
        if self.kind == MediumKind::Transceiver {
            return false;
        }

        self.ends.iter().any(|head| {
            // A straight cable has the same plug at both ends.
            let far_plug = self.tail.as_ref().unwrap_or(head);
            head.fits_cage(head_cage) && far_plug.fits_cage(far_cage)
        })
    }
}

/// Whether some of `media` can join two cages that are in different racks.
pub fn any_medium_connects<'a>(
    media: impl Iterator<Item = &'a Arc<Medium>>,
    technology: Technology,
    near: CageConfig,
    far: CageConfig,
) -> bool {
    let (near_form, near_mode) = near;
    let (far_form, far_mode) = far;
    if near_mode.gbps != far_mode.gbps {
        return false;
    }

    // A vendor-neutral cage joins anything of the same speed.
    if near_form == FormFactor::Generic || far_form == FormFactor::Generic {
        return true;
    }

    let usable_media = media.filter(|medium| {
        medium.reach_metres.value >= MIN_INTER_RACK_REACH
            && medium.technologies.contains(&technology)
    });

    let mut near_signals = Vec::new();
    let mut far_signals = Vec::new();
    for medium in usable_media {
        // A cable may have its head at either end.
        if medium.cable_connects(near, far) || medium.cable_connects(far, near) {
            return true;
        }

        near_signals.extend(medium.optical_signal(near));
        far_signals.extend(medium.optical_signal(far));
    }

    // Two transceivers connect if their signals are equal, since there is a fibre for any such
    // pair.
    near_signals
        .iter()
        .any(|signal| far_signals.contains(signal))
}
