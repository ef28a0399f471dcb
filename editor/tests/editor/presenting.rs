//! The copy of a project that is presented, and the questions that are tried on it.

use std::sync::Arc;

use closplan_core::base::units::Money;
use closplan_core::base::{ErrorCode, json};
use closplan_core::catalog::PartKind;
use closplan_core::design::{Design, Edit, Failure, Prices, Project, apply};
use closplan_editor::presenting::{Trials, presented_prices};
use closplan_editor::prices::private_prices::with_effective_prices;
use closplan_editor::scenarios::edit_current_scenario;
use closplan_editor::what_if::edits::add_failures;

use crate::example;

/// A list in which every private figure has the digits 4123.
fn marked_prices(currency: &str, per_dollar: f64) -> Prices {
    Prices {
        currency: currency.to_owned(),
        per_dollar,
        parts: [("qfx5240-64od".to_owned(), Money(41_237.0))].into(),
        discounts: [(PartKind::Switch, 0.4123)].into(),
        kilowatt_hour: Some(Money(0.4123)),
    }
}

fn fail_a_server(project: &Project) -> Edit {
    let servers = project.design().groups[0].id;
    add_failures(project, &[Failure::of_device(servers, 0)])
}

#[test]
fn a_presented_project_keeps_its_currency_and_no_private_figure() {
    let private = marked_prices("EUR", 0.5);
    let mut received = example();
    received.prices = Some(marked_prices("GBP", 0.8));
    received.options[0].name = Some("Found, $4123k".to_owned());

    for (saved, currency) in [(example(), "EUR"), (received, "GBP")] {
        let saved = Arc::new(saved);
        assert!(json::to_text(&with_effective_prices(&saved, &private)).contains("4123"));

        let project = Trials::default().presented(&saved);
        let on_screen = with_effective_prices(&project, &presented_prices(&saved, &private));
        assert!(!json::to_text(&on_screen).contains("4123"));
        assert_eq!(on_screen.prices.unwrap().currency, currency);
    }
}

#[test]
fn only_questions_can_be_tried() {
    let saved = Arc::new(example());
    let servers = saved.design().groups[0].id;
    let mut trials = Trials::default();

    for edit in [
        Edit::RemoveGroup(servers),
        Edit::Rename("Other".to_owned()),
        Edit::SetPrices(Some(Prices::default())),
        Edit::Batch(vec![fail_a_server(&saved), Edit::ClearPositions]),
    ] {
        let error = trials.add(&saved, &edit).unwrap_err();
        assert_eq!(error.code, ErrorCode::Impossible);
    }
    assert!(trials.add(&saved, &Edit::ShowOption(9)).is_err());
    assert_eq!(trials.presented(&saved), *saved);
}

#[test]
fn kept_trials_leave_the_received_prices_in_place() {
    let saved = Arc::new(Project {
        prices: Some(marked_prices("USD", 1.0)),
        ..example()
    });
    let mut trials = Trials::default();
    let fork = Edit::add_option(&saved, Design::clone(saved.design()));
    trials.add(&saved, &fork).unwrap();
    trials.add(&saved, &fail_a_server(&saved)).unwrap();
    assert_eq!(trials.presented(&saved).options.len(), 2);

    let kept = apply(&saved, &trials.edit_to_keep(&saved).unwrap()).unwrap();
    assert_eq!(kept.options.len(), 2);
    assert_eq!(kept.scenario().failures.len(), 1);
    assert_eq!(kept.prices, saved.prices);

    // The trials were made for the earlier state, and must not be made twice.
    let kept = Arc::new(kept);
    assert_eq!(trials.edit_to_keep(&kept), None);
    assert_eq!(trials.presented(&kept).options.len(), 2);
}

#[test]
fn a_repaired_failure_leaves_nothing_to_keep() {
    let saved = Arc::new(example());
    let mut trials = Trials::default();
    trials.add(&saved, &fail_a_server(&saved)).unwrap();
    assert!(trials.edit_to_keep(&saved).is_some());

    let failed = trials.presented(&saved);
    let repair = edit_current_scenario(&failed, |scenario| scenario.failures.clear());
    trials.add(&saved, &repair).unwrap();
    assert_eq!(trials.edit_to_keep(&saved), None);
}

#[test]
fn trials_outlast_a_change_from_another_tab() {
    let saved = Arc::new(example());
    let mut trials = Trials::default();
    trials.add(&saved, &fail_a_server(&saved)).unwrap();

    let renamed = Arc::new(apply(&saved, &Edit::Rename("Renamed".to_owned())).unwrap());
    trials.carry_over(&saved, &renamed);
    let presented = trials.presented(&renamed);

    assert_eq!(presented.name, "Renamed");
    assert_eq!(presented.scenario().failures.len(), 1);
}
