//! What is down or slow in a scenario.
//!
//! The topology is never rebuilt for a failure. `resolve` finds the [`Component`] that a saved
//! failure names, `component_index` gives the links that go with it, and a [`FailureMask`] records
//! the share of its speed that each link keeps. `storage_health` works out which storage nodes that
//! takes out of service, and `labels` names the failures for display. `missing` finds those that
//! name nothing.

mod component;
mod component_index;
mod labels;
mod mask;
mod missing;
mod resolve;
mod storage_health;

pub(crate) use component::Component;
pub use component::ComponentKind;
pub(crate) use component_index::ComponentIndex;
pub use labels::FailureLabel;
pub(crate) use mask::FailureMask;
pub use missing::{MissingFailure, missing_failures, without_missing_failures};
pub(crate) use storage_health::StorageHealth;
