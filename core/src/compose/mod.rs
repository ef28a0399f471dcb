//! Making designs and edits from higher wishes: a brief, a dropped card, a drawn line, a fix.

mod brief;
mod choose;
mod draft;
mod economy;
mod forks;
mod layouts;
mod network;
mod offers;
mod pairing;
mod repair;
mod reshape;
mod swap;
mod templates;
mod wizard;

pub use brief::{Brief, FabricBrief, HostsBrief};
pub use forks::{Fork, forks};
pub(crate) use layouts::{Layout, layouts};
pub use offers::{Offer, add_group, offers_between, offers_for};
pub(crate) use repair::{add_backing, add_core, add_fabric, add_spines, manage, outgrow, separate_backend};
pub use reshape::add_missing_tiers;
pub(crate) use reshape::{is_free, needs_core, retier, set_ratio, unpin_switches};
pub use swap::swap_family;
pub use templates::{Template, TemplateSource, template, templates};
pub use wizard::design_from_brief;
