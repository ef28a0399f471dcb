//! The note that offers the cheapest layout to a design that follows the conventions.

use closplan_core::advice::cheaper_layouts;
use closplan_core::base::units::Money;
use closplan_core::catalog::Role;
use closplan_core::design::finding::{Finding, FindingCode, Severity};
use closplan_core::design::{Edit, Fabric, FabricLayout, Ownership, Prices, apply};
use closplan_core::pipeline::bom::Quote;
use closplan_core::wizard::templates;
use serde_json::json;

use crate::support::{Planned, assert_names, compute, example};

/// The notes on a design's layouts.
fn offers(planned: &Planned) -> Vec<Finding> {
    cheaper_layouts(&planned.project, &planned.summary)
}

/// The total of a design's quote at indicative prices.
fn quoted(planned: &Planned) -> f64 {
    let quote = Quote::new(
        &planned.summary.bom,
        &planned.project.terms,
        &Prices::default(),
    );
    quote.capital_cost().value.0
}

#[test]
fn the_stated_saving_is_the_change_in_the_quote() {
    let mut project = compute("dgx-h100", 9, json!({"leaf": "sn5600"})).project;
    project.terms.spares = 0.05;
    let before = Planned::of(project);
    let [note] = &offers(&before)[..] else {
        panic!("there is not exactly one note");
    };

    let after = before.edit(note.fix.clone().unwrap().edit);

    assert_eq!(note.code, FindingCode::CheaperLayout);
    assert_eq!(note.severity, Severity::Note);
    assert_eq!(before.switches(Role::Compute), [8, 4, 0]);
    assert_eq!(after.switches(Role::Compute), [2, 2, 0]);

    let saving = Money(quoted(&before) - quoted(&after));
    assert_names(&note.message, &[&saving.format_exact("USD")]);
    assert_eq!(offers(&after), []);
}

#[test]
fn private_prices_do_not_reach_the_note() {
    let planned = compute("dgx-h100", 9, json!({"leaf": "sn5600"}));
    let mut prices = Prices::default();
    prices.parts.insert("sn5600".to_owned(), Money(1_234.0));

    let mut project = planned.project.clone();
    project.prices = Some(prices);

    assert_eq!(offers(&Planned::of(project)), offers(&planned));
}

#[test]
fn the_fix_drops_a_core_that_the_layout_does_not_need() {
    // One rack to a leaf makes 80 leaves, where a spine reaches 64.
    let before = compute("gb200-nvl72", 20, json!({"leaf": "qm9700"}));
    assert_eq!(before.switches(Role::Compute)[0], 80);

    let after = before.edit(offers(&before)[0].fix.clone().unwrap().edit);

    assert!(before.switches(Role::Compute)[2] > 0);
    assert_eq!(after.switches(Role::Compute)[2], 0);
}

#[test]
fn the_fix_never_drops_a_core_that_the_customer_has() {
    let bought = compute("gb200-nvl72", 20, json!({"leaf": "qm9700"}));
    let mut core = bought.group("Compute core").clone();
    let core_id = core.id;
    core.ownership = Ownership::Customer;
    let owned = bought.edit(Edit::PutGroup(core));

    // Without the core the saving is certain, so a note that dropped it would be offered.
    let drops_core = |note: &Finding| {
        let fixed = apply(&owned.project, &note.fix.as_ref().unwrap().edit).unwrap();
        fixed.design().group(core_id).is_none()
    };
    assert!(!offers(&owned).iter().any(drops_core));
}

#[test]
fn whole_scalable_units_get_no_note() {
    assert_eq!(offers(&example()), []);
}

/// Whether setting some compute fabric to the cheapest layout saves money and adds no problem.
fn saves_by_hand(before: &Planned) -> bool {
    let problem_count = |planned: &Planned| {
        let findings = planned.summary.findings.iter();
        findings
            .filter(|finding| finding.severity != Severity::Note)
            .count()
    };

    let mut fabrics = before.project.design().fabrics.iter();
    fabrics.any(|fabric| {
        if fabric.role != Role::Compute {
            return false;
        }
        let after = before.edit(Edit::PutFabric(Fabric {
            layout: FabricLayout::Cheapest,
            ..fabric.clone()
        }));
        quoted(&after) < quoted(before) && problem_count(&after) <= problem_count(before)
    })
}

#[test]
fn a_template_is_offered_the_layout_exactly_where_it_saves() {
    let mut offered = Vec::new();
    for template in templates() {
        // The page's workers are given only this much of a project.
        let planned = Planned::of(template.project().unwrap().wiring_inputs());

        let is_offered = !offers(&planned).is_empty();
        assert_eq!(is_offered, saves_by_hand(&planned), "{}", template.id);
        if is_offered {
            offered.push(template.id.as_str());
        }
    }

    // Its 100 servers fill under 13 of its 16 leaves.
    assert!(offered.contains(&"spectrum-x"), "{offered:?}");
}
