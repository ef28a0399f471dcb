//! The colours of exported drawings, which are those of the page's light theme.

use closplan_core::catalog::Role;

/// The colour of names and figures.
pub const TEXT_COLOUR: &str = "#171c2b";
/// The colour of secondary text.
pub const MUTED_COLOUR: &str = "#596279";
/// The colour of outlines that have no role.
pub const BORDER_COLOUR: &str = "#c9cfdc";
/// The colour behind boxes and cards.
pub const WHITE: &str = "#ffffff";
/// The colour inside a frame of the topology.
pub const FRAME_COLOUR: &str = "#f7f8fb";

/// Returns the accent colour of a role, or a neutral one for no role.
pub fn role_colour(role: Option<Role>) -> &'static str {
    match role {
        Some(Role::Compute) => "#4f46e5",
        Some(Role::Storage) => "#0b756c",
        Some(Role::StorageBackend) => "#8a5a00",
        Some(Role::Frontend) => "#b4236f",
        Some(Role::Management) | None => "#546079",
    }
}

/// Returns the colour of a rail, from 0. The colours repeat after eight, and white text reads on each.
pub fn rail_colour(rail: u32) -> &'static str {
    const COLOURS: [&str; 8] = [
        "#5b5bd6", "#0b8074", "#c9308f", "#b45f06", "#1f6fc7", "#4a7f14", "#cf3a2d", "#8e4ec6",
    ];
    COLOURS[rail as usize % COLOURS.len()]
}
