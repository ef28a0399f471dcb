//! Offers the cheapest layout to a compute fabric that follows the conventions.
//!
//! The saving is the difference between two whole quotes, so this takes another run of the pipeline.
//! That is why it is advice, and not one of the pipeline's own checks.

use crate::base::units::Money;
use crate::catalog::Role;
use crate::design::finding::{Finding, FindingCode, FindingSubject, Fix, Severity};
use crate::design::{Edit, Fabric, FabricLayout, Prices, Project, Tier, apply};
use crate::pipeline::bom::Quote;
use crate::pipeline::measure::SwitchCounts;
use crate::pipeline::{DesignSummary, analyse_with_quick_fixes};
use crate::wizard::adjust_tiers;

/// A saving below this share of a fabric's cost is not worth a note.
const MIN_SAVING_SHARE: f64 = 0.01;

/// Returns a note for each compute fabric that another layout would make cheaper, with the fix that
/// adopts it. `summary` is that of the project as it is.
pub fn cheaper_layouts(project: &Project, summary: &DesignSummary) -> Vec<Finding> {
    // The quote of a design that cannot be built is nothing to save on.
    if summary.has_errors() {
        return Vec::new();
    }

    let design = project.design();
    design
        .fabrics
        .iter()
        .filter(|fabric| fabric.role == Role::Compute && fabric.layout == FabricLayout::Conventions)
        .filter(|fabric| !design.states_layout(fabric))
        .filter_map(|fabric| cheaper_layout(project, summary, fabric))
        .collect()
}

/// Returns the note for one fabric, if its cheapest layout saves money and adds no problem.
fn cheaper_layout(project: &Project, before: &DesignSummary, fabric: &Fabric) -> Option<Finding> {
    let edit = cheapest_layout_edit(project, fabric)?;
    let after = analyse_with_quick_fixes(&apply(project, &edit).ok()?).summary;
    if adds_problem(before, &after) {
        return None;
    }

    // The fabric must be cheaper at its planned size too.
    let cost_before = before.bom.indicative_cost_of_fabric(fabric.id);
    let cost_after = after.bom.indicative_cost_of_fabric(fabric.id);
    let saving = Money(quoted_cost(project, before).0 - quoted_cost(project, &after).0);
    if saving <= cost_before.value * MIN_SAVING_SHARE || cost_after.value >= cost_before.value {
        return None;
    }

    let mut message = format!(
        "{}: the cheapest layout has {} in place of {}, at the same target oversubscription. It \
         takes {} off the quote at indicative prices.",
        fabric.name,
        describe_switches(after.figures.fabric(fabric.id)?.switches),
        describe_switches(before.figures.fabric(fabric.id)?.switches),
        saving.format_exact("USD"),
    );
    if project.terms.spares == 0.0 {
        message += " Spares are not counted.";
    }
    if cost_before.partial {
        message += " That leaves out the parts that have no price.";
    }

    let subject = FindingSubject::Fabric(fabric.id);
    let finding = Finding::note(FindingCode::CheaperLayout, subject, message);
    Some(finding.with_fix(Some(Fix::new("Use the cheapest layout", edit))))
}

/// Returns the edit that lays a fabric out by cost, and drops its core if it then needs none.
fn cheapest_layout_edit(project: &Project, fabric: &Fabric) -> Option<Edit> {
    let set_layout = Edit::PutFabric(Fabric {
        layout: FabricLayout::Cheapest,
        ..fabric.clone()
    });

    let mut switch_groups = project.design().switch_groups(fabric.id);
    if !switch_groups.any(|(_, settings)| settings.tier == Tier::Core) {
        return Some(set_layout);
    }

    let changed = apply(project, &set_layout).ok()?;
    let drop_core = adjust_tiers(&changed, project);
    Some(Edit::Batch(vec![set_layout, drop_core]))
}

/// Whether a changed design has a kind of error or warning that it did not have before.
fn adds_problem(before: &DesignSummary, after: &DesignSummary) -> bool {
    after.findings.iter().any(|finding| {
        let is_old = before
            .findings
            .iter()
            .any(|old| old.code == finding.code && old.severity == finding.severity);
        finding.severity != Severity::Note && !is_old
    })
}

/// Returns the total of a design's quote at indicative prices. Private prices play no part.
fn quoted_cost(project: &Project, summary: &DesignSummary) -> Money {
    let quote = Quote::new(&summary.bom, &project.terms, &Prices::default());
    quote.capital_cost().value
}

/// Lists a fabric's switches by tier: `8 leaves + 4 spines`.
fn describe_switches(switches: SwitchCounts) -> String {
    let counts = [
        (Tier::Leaf, switches.leaf),
        (Tier::Spine, switches.spine),
        (Tier::Core, switches.core),
    ];

    let mut parts = Vec::new();
    for (tier, count) in counts {
        if count > 0 {
            parts.push(tier.format_count(count));
        }
    }
    parts.join(" + ")
}
