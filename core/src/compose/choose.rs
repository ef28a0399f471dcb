//! Choosing switch models that suit what they must join.

use std::cmp::Reverse;

use crate::catalog::{Catalog, Role, Technology};
use crate::hardware::Hardware;
use crate::size::{Ends, Wish};
use crate::units::Gbps;

/// Ports that need a switch: a host's of one role, or with no role a lower switch's.
pub(super) type Need = (Hardware, Option<Role>);

pub(super) fn bare(catalog: Catalog, model: &str) -> Option<Hardware> {
    Hardware::of(catalog, model, &Default::default())
}

/// What each of the ports' cages would carry to a switch, if they can be joined at all.
pub(super) fn rate(
    catalog: Catalog,
    technology: Technology,
    (lower, role): &Need,
    upper: &Hardware,
) -> Option<Gbps> {
    let ends = Ends { catalog, technology, lower, upper };
    let join = match role {
        Some(role) => ends.host_join(Wish::any(*role)).ok()?,
        None => *ends.switch_joins(None).ok()?.first()?,
    };
    Some(join.lower.mode.cage_rate())
}

/// The sum of those rates, if a model joins every need.
pub(super) fn total_rate(
    catalog: Catalog,
    technology: Technology,
    model: &str,
    needs: &[Need],
) -> Option<Gbps> {
    let switch = bare(catalog, model)?;
    needs.iter().map(|need| rate(catalog, technology, need, &switch)).sum()
}

/// The first of the candidates that joins every need, at the highest rates that any of them does.
pub(super) fn best<'c>(
    catalog: Catalog,
    technology: Technology,
    candidates: &'c [String],
    needs: &[Need],
) -> Option<&'c str> {
    let rated =
        candidates.iter().filter_map(|id| Some((id.as_str(), total_rate(catalog, technology, id, needs)?)));
    rated.min_by_key(|(_, total)| Reverse(*total)).map(|(id, _)| id)
}
