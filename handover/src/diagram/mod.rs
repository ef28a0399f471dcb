//! The design as a picture: its cards as on the canvas, and each fabric device by device.

mod drawio;
mod fabric;
mod svg;

use closplan_core::catalog::Role;
use closplan_editor::canvas::{Layout, Scene};
use closplan_editor::selection::Selection;

use crate::built::Built;
pub use drawio::drawio;
pub use fabric::Drawing;
pub use svg::{cards, devices, frame, svg};

pub const INK: &str = "#171c2b";
pub const MUTED: &str = "#596279";
pub const EDGE: &str = "#c9cfdc";

/// The accents of the page's light theme.
pub fn colour(role: Option<Role>) -> &'static str {
    match role {
        Some(Role::Compute) => "#4f46e5",
        Some(Role::Storage) => "#0b756c",
        Some(Role::StorageBackend) => "#8a5a00",
        Some(Role::Frontend) => "#b4236f",
        Some(Role::Management) | None => "#546079",
    }
}

/// The canvas, without what only makes sense while editing.
pub fn scene(built: &Built) -> Scene {
    let layout = Layout::of(built.design);
    let mut scene = Scene::new(built.project, &built.analysis.summary, &[], &layout, &Selection::Nothing);
    for region in scene.regions.iter_mut().filter(|region| region.role == Role::Management) {
        region.detail = "lines not drawn".to_owned();
    }
    scene
        .cards
        .iter_mut()
        .filter(|card| card.role.is_some() && !card.is_external)
        .for_each(|card| card.remark.clear());
    scene.cards.iter_mut().filter(|card| card.remark == "auto").for_each(|card| card.remark.clear());
    scene
}
