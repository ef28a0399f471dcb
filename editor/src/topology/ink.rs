//! The colours of a drawing, and the loads that they stand for.

/// The lowest load that has each colour, and the colour's name in the legend.
pub const HEAT_LEVELS: [(f32, &str); 5] = [
    (0.0, "Idle"),
    (0.005, "Under 50%"),
    (0.5, "Under 80%"),
    (0.8, "Under 98%"),
    (0.98, "Full"),
];

/// The style sheet has this many colours for rails and zones, and then repeats them.
pub(super) const SERIES_COUNT: u32 = 8;

/// A colour of the style sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Neutral,
    /// The accent of the fabric's role.
    Fabric,
    /// One of the colours for rails and zones.
    Series(u32),
    /// An index into [`HEAT_LEVELS`].
    Heat(usize),
    /// A host's link that is at least half full, which is no sign of congestion.
    BusyNic,
    /// A host's link that is full, and holds nobody else back.
    FullNic,
    Impaired,
    Down,
}

impl Ink {
    /// Returns the colour of a rail or a zone.
    pub fn series(index: u32) -> Self {
        Self::Series(index % SERIES_COUNT)
    }

    /// Returns the colour's name in the style sheet.
    pub fn name(self) -> String {
        match self {
            Self::Neutral => "neutral".to_owned(),
            Self::Fabric => "fabric".to_owned(),
            Self::Series(index) => format!("series-{index}"),
            Self::Heat(level) => format!("heat-{level}"),
            Self::BusyNic => "heat-busy-nic".to_owned(),
            Self::FullNic => "heat-full-nic".to_owned(),
            Self::Impaired => "impaired".to_owned(),
            Self::Down => "down".to_owned(),
        }
    }

    /// Returns the colour of a load.
    pub(super) fn of_percent(percent: u8) -> Self {
        Self::Heat(heat_level(f32::from(percent) / 100.0))
    }

    /// Strokes of a higher layer are drawn over those of a lower one.
    pub(super) fn layer(self) -> usize {
        match self {
            Self::Neutral => 0,
            Self::Fabric | Self::Series(_) | Self::BusyNic | Self::FullNic => 1,
            Self::Heat(level) => level,
            Self::Impaired | Self::Down => HEAT_LEVELS.len(),
        }
    }
}

/// Returns the index in [`HEAT_LEVELS`] of the colour of a load from 0 to 1.
pub fn heat_level(load: f32) -> usize {
    HEAT_LEVELS
        .iter()
        .rposition(|(lowest_load, _)| load >= *lowest_load)
        .unwrap_or(0)
}
