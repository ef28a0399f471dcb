//! The sentences that sum up the storage report and each of its groups.

use super::context::StorageReportContext;
use super::findings::misses_target;
use crate::base::units::format_thousands;
use crate::catalog::Role;
use crate::design::Fabric;
use crate::flow::TrafficResult;
use crate::pipeline::storage_sizing::StorageGroup;

/// Returns a sentence on each fabric that carries storage, and then one on the checkpoint.
pub(super) fn verdict_sentences(
    context: StorageReportContext,
    checkpoint: Option<&TrafficResult>,
) -> Vec<String> {
    let design = context.design;

    // The fabrics that face the servers come before those that are only a backend.
    let mut fabrics: Vec<&Fabric> = Vec::new();
    for role in [Role::Storage, Role::StorageBackend] {
        for fabric in &design.fabrics {
            if design.carried_roles(fabric).contains(&role) && !fabrics.contains(&fabric) {
                fabrics.push(fabric);
            }
        }
    }

    let mut sentences = Vec::new();
    for fabric in fabrics {
        sentences.extend(fabric_sentence(context, fabric));
    }
    if let Some(checkpoint) = checkpoint {
        sentences.extend(checkpoint_sentence(context, checkpoint));
    }
    sentences
}

/// Says which constraint sets a group's node count, and whether the count meets it.
pub(super) fn explain_node_count(group: &StorageGroup) -> String {
    let binding = group.binding_requirement();
    let constraint = binding.constraint.label();
    let failures = binding.failures_clause();
    let required = format_thousands(group.required_nodes());
    let has_too_few = group.required_nodes() > group.count;

    let unchecked: Vec<_> = group
        .requirements
        .iter()
        .filter(|requirement| requirement.nodes.is_none())
        .map(|requirement| requirement.constraint.label())
        .collect();

    let mut reason = if has_too_few {
        format!("Too few nodes: {constraint} requires {required}{failures}.")
    } else if group.is_auto {
        format!("Sized by {constraint}{failures}.")
    } else if unchecked.is_empty() {
        format!("Enough nodes: {constraint} requires the most, at {required}{failures}.")
    } else {
        format!("Partly checked: {constraint} requires {required}{failures}.")
    };

    if !unchecked.is_empty() {
        reason += &format!(" There is no figure for {}.", unchecked.join(" or "));
    }
    if let Some(hint) = &binding.hint
        && (group.is_auto || has_too_few)
    {
        reason += &format!(" {hint}.");
    }
    reason
}

/// Gives a fabric's switches and oversubscription, unless it is only partly wired.
fn fabric_sentence(context: StorageReportContext, fabric: &Fabric) -> Option<String> {
    let figures = context.analysis.summary.figures.fabric(fabric.id)?;
    if figures.incomplete {
        return None;
    }

    let name = &fabric.name;
    let switches = figures.switches.in_words();
    Some(match figures.oversubscription {
        Some(ratio) => format!("{name}: {switches}, at {ratio}."),
        None => format!("{name}: {switches}."),
    })
}

/// Gives the checkpoint's modelled time, and compares it with the target if there is one.
fn checkpoint_sentence(
    context: StorageReportContext,
    checkpoint: &TrafficResult,
) -> Option<String> {
    let time = checkpoint.worst_seconds?;
    let comparison = match context.project.workload.checkpoint_target() {
        Some(target) if misses_target(time, target) => {
            format!(", which misses the target of {target}")
        }
        Some(target) => format!(", within the target of {target}"),
        None => String::new(),
    };

    let bytes = checkpoint.bytes;
    Some(format!(
        "In the model, a checkpoint of {bytes} takes {time}{comparison}."
    ))
}
