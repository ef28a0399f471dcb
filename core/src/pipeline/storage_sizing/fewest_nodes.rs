//! Finds the fewest storage nodes that meet one constraint, and writes out the working.
//!
//! Throughout, `share` is the part of the whole demand that falls to the group, from 0 to 1.

use super::coverage::{GroupLoad, RateTerm, total_nodes};
use super::requirement::{MAX_NODES, NodeRequirement, StorageConstraint};
use crate::base::text::format_count;
use crate::base::units::{Bytes, format_percent, format_significant, format_thousands};
use crate::catalog::Sourced;
use crate::pipeline::demand::CheckpointSchedule;

/// The relative error that is put down to rounding, so that a need of 8.000000001 nodes is 8.
const ROUNDING: f64 = 1e-9;
/// The upper bound of the search for a count. It is far above any count that is used.
const MAX_NODES_SEARCHED: u32 = MAX_NODES * 64;

const NOTHING_WANTED: &str = "The workload has no such requirement";
const SHARE_IS_FOR_SIZING: &str = "That share is used only for sizing. Automatic groups divide \
                                   equally the demand that pinned groups do not meet. Modelled \
                                   traffic is split by the groups' rates, and stored data by \
                                   their flash";

/// Returns the fewest nodes that meet the group's share of one constraint.
pub(super) fn fewest_nodes(
    load: GroupLoad,
    constraint: StorageConstraint,
    share: f64,
) -> NodeRequirement {
    let mut requirement = NodeRequirement::unknown(constraint);
    if share < 1.0 {
        requirement.add_step(format!(
            "Other groups leave it *{}* of the demand",
            format_percent(share)
        ));
    }

    match constraint {
        StorageConstraint::Read | StorageConstraint::Write | StorageConstraint::Iops => {
            size_for_rates(load, share, &mut requirement);
        }
        StorageConstraint::Capacity | StorageConstraint::Endurance => {
            size_for_drives(load, share, &mut requirement);
        }
        StorageConstraint::Minimum => size_for_minimum_cluster(load, &mut requirement),
    }

    if share < 1.0 {
        requirement.add_step(SHARE_IS_FOR_SIZING);
    }
    requirement
}

/// Names the rating, in drive writes per day (DWPD), at which a number of nodes would last.
pub(super) fn required_dwpd_hint(load: GroupLoad, nodes: u32, share: f64) -> Option<String> {
    let rating = load.node.dwpd().value;

    // Coverage grows in proportion to the rating, and must reach the share.
    let needed_rating = rating * share / load.coverage(StorageConstraint::Endurance, nodes)?;
    if !needed_rating.is_finite() {
        return None;
    }

    let rounded_up_to_tenths = round_up(needed_rating * 10.0) / 10.0;
    Some(format!(
        "Drives rated for {} DWPD in place of {} would cut that to {}",
        format_significant(rounded_up_to_tenths),
        format_significant(rating),
        format_nodes(nodes)
    ))
}

/// Fills in a requirement for read bandwidth, write bandwidth or IOPS.
fn size_for_rates(load: GroupLoad, share: f64, requirement: &mut NodeRequirement) {
    let Some(terms) = load.rate_terms(requirement.constraint) else {
        requirement.add_step("The model has no figure for this");
        return;
    };

    let working_nodes = round_up(share * total_nodes(&terms)) as u32;

    // A rate that takes no nodes needs no spares either.
    let spare_nodes = if working_nodes > 0 {
        load.workload.failures
    } else {
        0
    };
    let nodes = working_nodes.saturating_add(spare_nodes);
    requirement.nodes = Some(nodes);
    requirement.for_failures = spare_nodes;

    if terms.is_empty() {
        requirement.add_step(NOTHING_WANTED);
        return;
    }
    for term in &terms {
        explain_rate_term(term, share, requirement);
    }
    if load.node.is_pooled && requirement.constraint != StorageConstraint::Iops {
        requirement.add_step(
            "These rates are for one server. The storage path shows the rates of all \
                       servers together",
        );
    }

    let rounding = if terms.len() > 1 {
        "These loads run at the same time, so they add up, and round up to"
    } else {
        "Rounded up to"
    };
    requirement.add_step(format!("{rounding} *{}*", format_thousands(working_nodes)));
    if spare_nodes > 0 {
        requirement.add_step(format!(
            "With {spare_nodes} more to tolerate failures: *{}*",
            format_thousands(nodes)
        ));
    }
}

/// Writes out the division of one wanted rate by a node's rate.
fn explain_rate_term(term: &RateTerm, share: f64, requirement: &mut NodeRequirement) {
    let times_share = if share < 1.0 {
        format!(" × {}", format_percent(share))
    } else {
        String::new()
    };
    requirement.add_step(format!(
        "{}{times_share} ÷ {} per node = *{}*",
        term.wanted,
        term.per_node,
        format_significant(term.nodes * share)
    ));

    if let Some(note) = &term.note {
        requirement.add_step(note);
    }
    requirement.is_estimate |= term.is_estimate;
}

/// Fills in a requirement for capacity or endurance.
fn size_for_drives(load: GroupLoad, share: f64, requirement: &mut NodeRequirement) {
    let Some(flash_per_node) = load.node.flash_capacity() else {
        requirement.add_step("The model has no capacity figure");
        return;
    };

    let nodes = search_node_count(load, requirement.constraint, share);
    let is_capacity = requirement.constraint == StorageConstraint::Capacity;
    let wanted = if is_capacity {
        load.demand.flash_capacity
    } else {
        load.lifetime_writes(nodes)
    };
    if wanted * share == Bytes(0.0) {
        requirement.nodes = Some(0);
        requirement.add_step(if share > 0.0 {
            NOTHING_WANTED
        } else {
            "No nodes are needed for this"
        });
        return;
    }

    requirement.nodes = Some(nodes);
    requirement.is_estimate = flash_per_node.is_estimate();
    if is_capacity {
        explain_capacity(load, share, nodes, flash_per_node.value, requirement);
    } else {
        explain_endurance(load, share, nodes, requirement);
    }
}

/// Finds the fewest nodes that cover a share of a demand, by binary search. There is no formula,
/// because spares, stripe width and the checkpoint interval all change with the count.
fn search_node_count(load: GroupLoad, constraint: StorageConstraint, share: f64) -> u32 {
    let wanted_coverage = share * (1.0 - ROUNDING);
    let mut too_few = 0;
    let mut enough = MAX_NODES_SEARCHED;

    while enough - too_few > 1 {
        let middle = u32::midpoint(too_few, enough);
        let coverage = load.coverage(constraint, middle);
        if coverage.is_some_and(|coverage| coverage >= wanted_coverage) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    enough
}

/// Writes out why a number of nodes holds the data.
fn explain_capacity(
    load: GroupLoad,
    share: f64,
    nodes: u32,
    flash_per_node: Bytes,
    requirement: &mut NodeRequirement,
) {
    let node = load.node;
    let failures = load.workload.failures;

    // Spare capacity is put down to the workload's failures only if it exceeds the hot spares.
    let spare_nodes = node.spare_capacity_nodes(nodes, failures);
    if spare_nodes > node.spare_capacity_nodes(nodes, 0) {
        requirement.for_failures = spare_nodes;
    }

    let wanted = load.demand.flash_capacity;
    requirement.add_step(format!("{wanted} must fit on flash"));
    explain_share(wanted, share, requirement);

    let usable = node.usable_capacity(nodes, failures).unwrap_or_default();
    let verb = if nodes == 1 { "holds" } else { "hold" };
    requirement.add_step(format!(
        "*{}* of {flash_per_node} {verb} {usable} after protection and reserves",
        format_nodes(nodes)
    ));
}

/// Writes out why the drives of a number of nodes last for their years of service.
fn explain_endurance(load: GroupLoad, share: f64, nodes: u32, requirement: &mut NodeRequirement) {
    let dwpd = load.node.dwpd();
    requirement.is_estimate |= dwpd.is_estimate();
    explain_checkpoint_interval(load, nodes, requirement);

    let lifetime_writes = load.lifetime_writes(nodes);
    requirement.add_step(format!(
        "{} per day, with protection and write amplification, is {lifetime_writes} in {}",
        load.daily_writes(nodes),
        format_count(load.workload.service_years, "year", "years")
    ));
    explain_share(lifetime_writes, share, requirement);

    requirement.add_step(format!(
        "At {} DWPD a node takes {}, so *{}*",
        format_significant(dwpd.value),
        load.node.rated_lifetime_writes().unwrap_or_default(),
        format_nodes(nodes)
    ));
}

/// Gives the interval that wear is sized on, and says so if the group's write rate sets it.
fn explain_checkpoint_interval(load: GroupLoad, nodes: u32, requirement: &mut NodeRequirement) {
    let schedule = load.checkpoint_schedule(nodes);
    let Some(interval) = schedule.interval() else {
        return;
    };

    let without_write_time = CheckpointSchedule::new(load.workload, load.demand.gpus, None);
    let depends_on_write_time = without_write_time.interval() != Some(interval);
    if depends_on_write_time && let Some(write_time) = schedule.write_time() {
        requirement.add_step(format!(
            "For sizing, {} of this group alone would write a checkpoint in {write_time}, at an \
             interval of {interval}",
            format_nodes(nodes.max(load.baseline_nodes))
        ));
        requirement.add_step(
            "The job's own interval can differ, since it follows the modelled time over the \
             network and every group",
        );
    } else {
        requirement.add_step(format!("The interval between checkpoints is {interval}"));
    }
}

/// Writes out the group's share of an amount, unless the group has all of it.
fn explain_share(amount: Bytes, share: f64, requirement: &mut NodeRequirement) {
    if share < 1.0 {
        let percent = format_percent(share);
        requirement.add_step(format!("{amount} × {percent} = *{}*", amount * share));
    }
}

/// Fills in the requirement for the smallest cluster that the model and its protection allow.
fn size_for_minimum_cluster(load: GroupLoad, requirement: &mut NodeRequirement) {
    let node = load.node;
    let stated_minimum = node.storage.minimum_nodes.as_ref();
    let for_model = stated_minimum.map_or(1, |minimum| minimum.value);
    requirement.add_step(format!(
        "The smallest cluster of this model has *{}*",
        format_nodes(for_model)
    ));

    // The protection sets a second minimum, and the larger of the two holds.
    let mut for_protection = node.min_nodes_for_stripe();
    if for_protection > 1 {
        requirement.add_step(format!(
            "Protection by {} spreads over *{for_protection}*",
            node.protection
        ));
    }

    let rebuild_targets = node.rebuild_target_nodes(load.workload.failures);
    if rebuild_targets > 0 {
        for_protection = for_protection.max(node.protection.stripe_width() + rebuild_targets);
        requirement.add_step(format!(
            "With {rebuild_targets} more as a rebuild target: *{for_protection}*"
        ));
    }

    requirement.nodes = Some(for_model.max(for_protection));
    requirement.is_estimate =
        for_model > for_protection && stated_minimum.is_some_and(Sourced::is_estimate);
}

/// Rounds up to a whole number, unless the excess is only rounding error.
fn round_up(number: f64) -> f64 {
    (number * (1.0 - ROUNDING)).ceil()
}

fn format_nodes(count: u32) -> String {
    format_count(count, "node", "nodes")
}
