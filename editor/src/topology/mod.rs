//! The logic of the Topology view.
//!
//! `exploration` is what the user has opened and selected, and `camera` the pan and zoom. `jobs`
//! answers the view's questions inside a worker. `paint` colours the answer in `ink`, `pins` puts
//! findings on it, and `picking` finds the line under a pointer and the box beside another.
//! `growth` says what is planned and not drawn.

mod camera;
mod exploration;
mod growth;
mod ink;
mod jobs;
mod paint;
mod picking;
mod pins;

pub use camera::{Camera, Drag};
pub use exploration::{Exploration, is_in_folded_frame};
pub use growth::planned_note;
pub use ink::{HEAT_LEVELS, Ink, heat_level};
pub use jobs::{
    DrawingLayout, PictureRequest, PlayedLoads, SearchResults, SelectionDetails, ShownPicture,
    TopologyReply, TopologyRunner,
};
pub use paint::{BoxPaint, Colouring, LegendEntry, Painter, Stroke};
pub use picking::{Direction, line_near, neighbouring_box};
pub use pins::{Pin, pin_findings};
