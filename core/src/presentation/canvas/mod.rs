//! The drawing of a design as cards and lines, for the page's canvas and for exported diagrams.
//!
//! A [`Layout`] says where each card sits, with `auto_layout` for those that nobody has placed. A
//! [`CanvasScene`] then lists what to draw: the cards, the `wires` between them with their
//! `routes` and `labels`, a region behind each fabric, and `badges` on the bottlenecks. On a screen,
//! `lettering` keeps the text readable at every zoom.
//!
//! A design may have 1,000 cards and 4,000 lines, so each step looks its neighbours up in a
//! `design_index` or an `occupancy`, and never goes through all of them.

mod auto_layout;
mod badges;
mod card;
mod curve;
mod design_index;
mod faceplate;
mod geometry;
mod labels;
mod layout;
mod lettering;
mod occupancy;
mod region;
mod routes;
mod scene;
mod severity;
mod wires;

pub use badges::{BottleneckBadge, JobBottleneck};
pub use card::{Card, CardRemark, CardWording};
pub use faceplate::faceplate_paths;
pub use geometry::{Point, Rect, Viewport};
pub use labels::{LabelForm, split_label};
pub use layout::{CARD_SIZE, Layout};
pub use lettering::{CardDetail, Lettering};
pub use region::FabricRegion;
pub use scene::{CanvasScene, Screen};
pub use wires::Wire;
