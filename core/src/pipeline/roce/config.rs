//! The RoCE settings of one switch group, and how they are shown.

use serde::{Deserialize, Serialize};

use super::headroom::PfcHeadroom;
use crate::base::units::{Bytes, Gbps, Metres, format_percent, format_thousands};
use crate::catalog::{Dscp, EcnMarking, Sourced};
use crate::design::{Design, GroupId};

/// An input port sends a pause once it holds this share of the free buffer.
const PAUSE_SHARE: f64 = 1.0 / 8.0;

/// One switch group's settings, as they would be configured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SwitchRoceConfig {
    pub group: GroupId,
    pub mtu: u32,
    /// The traffic class that priority flow control (PFC) pauses.
    pub priority: u32,
    /// Whether the switch advertises its settings by DCBX.
    pub dcbx: bool,
    pub dscp: Dscp,
    pub ecn: EcnMarking,
    /// The lower and upper ECN thresholds as shares of the queue, for a switch that is configured
    /// that way. `ecn` then serves only the DCQCN model.
    pub ecn_fill: Option<(f64, f64)>,
    /// A threshold in `ecn` is another vendor's.
    pub is_ecn_estimate: bool,
    /// For each speed in use, fastest first: the longest cable, and the headroom that it needs.
    pub ports: Vec<(Gbps, Metres, PfcHeadroom)>,
    /// The headroom that the user set for every port, in place of what each needs.
    pub set_headroom: Option<Bytes>,
    /// The headroom over all ports of the switch that needs the most.
    pub headroom: Bytes,
    pub buffer: Option<Sourced<Bytes>>,
}

impl SwitchRoceConfig {
    /// The headings of the table of settings.
    pub const COLUMNS: [&'static str; 8] = [
        "Switches",
        "MTU",
        "PFC priority",
        "DSCP",
        "Headroom per port",
        "Total headroom",
        "ECN",
        "DCBX",
    ];

    /// The settings as text, under [`Self::COLUMNS`].
    pub fn row(&self, design: &Design) -> [String; 8] {
        let buffer = match &self.buffer {
            Some(buffer) => buffer.format_with_estimate_mark(),
            None => "an unknown buffer".to_owned(),
        };

        // The total is an estimate if any port's need is, unless the user set the headroom.
        let has_estimate = self.ports.iter().any(|(.., needed)| needed.is_estimate);
        let total_headroom = PfcHeadroom {
            bytes: self.headroom,
            is_estimate: has_estimate && self.set_headroom.is_none(),
        };

        [
            design.group_title(self.group),
            format_thousands(self.mtu),
            self.priority.to_string(),
            format!("{}, CNP {}", self.dscp.data, self.dscp.cnp),
            self.port_headroom_text(),
            format!("{total_headroom} of {buffer}"),
            self.ecn_text(),
            if self.dcbx { "On" } else { "Off" }.to_owned(),
        ]
    }

    /// Each port's headroom as text: the figure that the user set, or else one for each speed.
    pub fn port_headroom_text(&self) -> String {
        if let Some(set) = self.set_headroom {
            return set.to_string();
        }

        let needs = self.ports.iter().map(|(speed, cable, needed)| {
            format!("{needed} at {}, {cable}", speed.port_speed_label())
        });
        needs.collect::<Vec<_>>().join("; ")
    }

    /// The ECN thresholds in the unit that the switch takes, and the share of packets that is
    /// marked at the upper one.
    pub fn ecn_text(&self) -> String {
        let EcnMarking {
            min,
            max,
            probability,
        } = self.ecn;
        let thresholds = match self.ecn_fill {
            Some((min, max)) => format!("{} to {} full", format_percent(min), format_percent(max)),
            None if self.is_ecn_estimate => format!("est. {min} to {max}"),
            None => format!("{min} to {max}"),
        };

        format!("{thresholds}, {}", format_percent(probability))
    }

    /// The queue length at which PFC pauses, when `inputs` ports all feed one output. It is `None`
    /// if the switch's buffer is not known.
    pub fn pause_threshold(&self, inputs: u32) -> Option<Bytes> {
        let buffer = self.buffer.as_ref()?.value;
        let shared_bytes = (buffer.0 - self.headroom.0).max(0.0);

        // The threshold is dynamic: the inputs pause when queue = claim × (shared − queue).
        let claim = f64::from(inputs) * PAUSE_SHARE;
        Some(Bytes(shared_bytes * claim / (1.0 + claim)))
    }
}
