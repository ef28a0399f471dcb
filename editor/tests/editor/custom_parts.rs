//! Private prices reach a custom model in the design that defines it, and no other.

use closplan_core::base::units::Money;
use closplan_core::catalog::{DeviceKind, Model};
use closplan_core::design::{Edit, Group, Prices, Project, apply};
use closplan_core::file_format::{read_design, read_link, write_link};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::bom::Quote;
use closplan_core::pipeline::measure::DesignFigures;
use closplan_editor::forms::{
    CUSTOM_PRICE_LABEL, FormTopic, add_custom_line, commit, customise, fields, new_model,
    with_unique_assumed_ids,
};
use closplan_editor::prices::edited_parts::follow_edit;
use closplan_editor::prices::price_keys::{assign_price, for_browser, migrate, unassigned_price};
use closplan_editor::prices::private_prices::with_effective_prices;
use closplan_editor::selection::Selection;

use crate::{example, group};

const RAIL_LEAF: &str = "Rail leaf (Compute fabric)";

/// The example with a copy of a catalog switch for its rail leaves, under the id that the first
/// release gave it.
fn with_custom_leaf(original: &str) -> Project {
    let project = example();
    let listed = project.catalog().model(original).unwrap().into_owned();
    let model = Model {
        id: "own-1".to_owned(),
        name: format!("{}, customised", listed.name),
        ..listed
    };
    with_leaves(
        &apply(&project, &Edit::PutModel(Box::new(model))).unwrap(),
        "own-1",
    )
}

fn with_leaves(project: &Project, model: &str) -> Project {
    let leaves = project.design().group(group(project, RAIL_LEAF)).unwrap();
    apply(
        project,
        &Edit::PutGroup(Group {
            model: model.to_owned(),
            ..leaves.clone()
        }),
    )
    .unwrap()
}

fn stored(project: &Project, edit: Edit) -> Prices {
    let Edit::SetPrices(Some(edited)) = edit else {
        panic!("{edit:?} sets no prices")
    };
    for_browser(project, &edited)
}

/// The private prices after one is typed in the BOM view.
fn type_price(project: &Project, private: &Prices, part: &str, text: &str) -> Prices {
    stored(
        project,
        commit(
            &with_effective_prices(project, private),
            &FormTopic::BomLine(part.to_owned()),
            CUSTOM_PRICE_LABEL,
            text,
        )
        .unwrap(),
    )
}

fn price_of(project: &Project, private: &Prices, part: &str) -> Option<f64> {
    with_effective_prices(project, private)
        .prices
        .unwrap()
        .parts
        .get(part)
        .map(|price| price.0)
}

fn set(project: &Project, topic: impl Into<FormTopic>, label: &str, text: &str) -> Project {
    apply(
        project,
        &commit(project, &topic.into(), label, text).unwrap(),
    )
    .unwrap()
}

fn custom_leaf() -> Selection {
    Selection::Model("own-1".to_owned())
}

fn released_prices() -> Prices {
    let parts =
        [("own-1", 1000.0), ("sn5600", 7.0)].map(|(part, price)| (part.to_owned(), Money(price)));
    Prices {
        parts: parts.into(),
        ..Prices::default()
    }
}

#[test]
fn a_price_stays_with_its_model_where_two_designs_share_an_id() {
    let first = with_custom_leaf("sn4700");
    let second = with_custom_leaf("sn5600");

    let private = type_price(&first, &Prices::default(), "own-1", "1,000");
    assert_eq!(price_of(&second, &private, "own-1"), None);

    let private = type_price(&second, &private, "own-1", "5,000");
    assert_eq!(price_of(&first, &private, "own-1"), Some(1000.0));
    assert_eq!(price_of(&second, &private, "own-1"), Some(5000.0));
}

#[test]
fn a_received_link_costs_what_its_author_saw() {
    let capital = |project: &Project, private: &Prices| {
        let prices = with_effective_prices(project, private).prices.unwrap();
        Quote::new(&analyse(project).summary.bom, &project.terms, &prices)
            .capital_cost()
            .value
    };
    let readers_prices = type_price(
        &with_custom_leaf("sn4700"),
        &Prices::default(),
        "own-1",
        "100,000",
    );
    let sent = with_custom_leaf("sn5600");

    let received = read_link(&write_link(&sent, None)).unwrap().project;

    assert_eq!(
        capital(&received, &readers_prices),
        capital(&sent, &Prices::default())
    );
}

#[test]
fn models_that_start_alike_in_two_designs_are_priced_apart() {
    let (first_id, add_first) = new_model(&example(), DeviceKind::Switch, 1_800_000_000_000);
    let (second_id, add_second) = new_model(&example(), DeviceKind::Switch, 1_800_000_000_001);
    let first = apply(&example(), &add_first).unwrap();
    let second = apply(&example(), &add_second).unwrap();

    let private = type_price(&first, &Prices::default(), &first_id, "1,000");

    assert_eq!(price_of(&first, &private, &first_id), Some(1000.0));
    assert_eq!(price_of(&second, &private, &second_id), None);
}

#[test]
fn two_models_added_in_one_instant_get_two_ids() {
    let leaves = example()
        .design()
        .group(group(&example(), RAIL_LEAF))
        .unwrap()
        .clone();
    let project = apply(&example(), &customise(&example(), &leaves, 7).unwrap().1).unwrap();
    let project = apply(&project, &new_model(&project, DeviceKind::Switch, 7).1).unwrap();

    assert_eq!(project.models.len(), 2);
}

#[test]
fn an_edited_model_keeps_its_price_and_is_then_priced_apart_from_the_design_it_was_copied_from() {
    let original = with_custom_leaf("sn5600");
    let private = type_price(&original, &Prices::default(), "own-1", "1,000");

    let copy = set(&original, custom_leaf(), "Data ports", "32");
    let private = follow_edit(
        &private,
        &original,
        &copy,
        std::slice::from_ref(&original),
        2,
    )
    .private;

    assert_eq!(price_of(&copy, &private, "own-1"), Some(1000.0));

    let private = type_price(&copy, &private, "own-1", "600");
    assert_eq!(price_of(&copy, &private, "own-1"), Some(600.0));
    assert_eq!(price_of(&original, &private, "own-1"), Some(1000.0));
}

#[test]
fn a_custom_line_in_a_copy_of_a_design_is_priced_apart_once_it_is_reworded() {
    let (part, add) = add_custom_line(&example(), 1);
    let original = apply(&example(), &add).unwrap();
    let private = type_price(&original, &Prices::default(), &part, "3,000");

    let copy = set(
        &original,
        FormTopic::BomLine(part.clone()),
        "Description",
        "Support, 5 years",
    );
    let private = type_price(
        &copy,
        &follow_edit(
            &private,
            &original,
            &copy,
            std::slice::from_ref(&original),
            2,
        )
        .private,
        &part,
        "5,000",
    );

    assert_eq!(price_of(&original, &private, &part), Some(3000.0));
    assert_eq!(price_of(&copy, &private, &part), Some(5000.0));
}

#[test]
fn a_model_that_takes_a_catalog_id_neither_takes_nor_changes_the_catalog_models_price() {
    let mut project = with_custom_leaf("sn4700");
    project.change_model_id("own-1", "sn5600");

    assert_eq!(price_of(&project, &released_prices(), "sn5600"), None);

    let private = type_price(&project, &released_prices(), "sn5600", "9");
    assert_eq!(price_of(&example(), &private, "sn5600"), Some(7.0));
}

#[test]
fn a_new_currency_converts_the_prices_of_other_designs_models() {
    let project = with_custom_leaf("sn4700");
    let private = type_price(&project, &Prices::default(), "own-1", "1,000");

    let other = with_custom_leaf("sn5600");
    let private = stored(
        &other,
        commit(
            &with_effective_prices(&other, &private),
            &FormTopic::Prices,
            "Currency",
            "EUR 0.5",
        )
        .unwrap(),
    );

    assert_eq!(price_of(&project, &private, "own-1"), Some(500.0));
}

#[test]
fn a_released_price_goes_to_the_only_model_with_its_id() {
    let project = with_custom_leaf("sn4700");
    let before_an_edit = set(&project, custom_leaf(), "Data ports", "16");
    let deleted_since = with_custom_leaf("sn5600");
    let came_with_prices = Project {
        prices: Some(Prices::default()),
        ..with_custom_leaf("qm9700")
    };
    let designs = [
        vec![
            project.clone(),
            before_an_edit.clone(),
            deleted_since.clone(),
        ],
        vec![project.clone()],
        vec![came_with_prices],
        vec![example()],
    ];

    let migrated = migrate(&released_prices(), &designs);

    assert_eq!(migrated.ambiguous_count, 0);
    assert_eq!(price_of(&project, &migrated.prices, "own-1"), Some(1000.0));
    assert_eq!(
        price_of(&before_an_edit, &migrated.prices, "own-1"),
        Some(1000.0)
    );
    assert_eq!(price_of(&deleted_since, &migrated.prices, "own-1"), None);
    assert_eq!(price_of(&example(), &migrated.prices, "sn5600"), Some(7.0));
}

#[test]
fn a_released_price_that_two_models_could_have_is_offered_and_not_used() {
    let first = with_custom_leaf("sn4700");
    let second = with_custom_leaf("sn5600");
    let offered = |project: &Project, private: &Prices| {
        unassigned_price(
            &with_effective_prices(project, private).prices.unwrap(),
            "own-1",
        )
    };

    let migrated = migrate(
        &released_prices(),
        &[vec![first.clone()], vec![second.clone()]],
    );

    assert_eq!(migrated.ambiguous_count, 1);

    for project in [&first, &second] {
        assert_eq!(price_of(project, &migrated.prices, "own-1"), None);
        assert_eq!(offered(project, &migrated.prices), Some(Money(1000.0)));
    }

    let private = stored(
        &first,
        assign_price(
            &with_effective_prices(&first, &migrated.prices)
                .prices
                .unwrap(),
            "own-1",
        ),
    );

    assert_eq!(price_of(&first, &private, "own-1"), Some(1000.0));
    assert_eq!(price_of(&second, &private, "own-1"), None);
    assert_eq!(offered(&second, &private), None);
}

#[test]
fn a_released_price_whose_design_is_not_stored_is_kept_for_the_user_to_assign() {
    let migrated = migrate(&released_prices(), &[vec![example()]]);
    let from_a_file = with_effective_prices(&with_custom_leaf("sn4700"), &migrated.prices)
        .prices
        .unwrap();

    assert_eq!(from_a_file.parts.get("own-1"), None);
    assert_eq!(unassigned_price(&from_a_file, "own-1"), Some(Money(1000.0)));
}

#[test]
fn prices_that_came_with_a_released_file_still_apply_to_its_custom_parts() {
    let project = read_design(include_str!("../../../core/tests/frozen/v1.closplan.json"))
        .unwrap()
        .project;

    assert_eq!(
        price_of(&project, &released_prices(), "support"),
        Some(12_000.0)
    );
}

/// Browsers hold prices under these keys. A change to the fingerprint would orphan them all.
#[test]
fn stored_keys_still_find_their_parts() {
    let file = read_design(include_str!("../../../core/tests/frozen/v1.closplan.json"))
        .unwrap()
        .project;
    let project = Project {
        prices: None,
        ..file
    };
    let parts = [("own-1@455dd6b8".to_owned(), Money(250.0))];
    let private = Prices {
        parts: parts.into(),
        ..Prices::default()
    };

    assert_eq!(price_of(&project, &private, "own-1"), Some(250.0));
}

#[test]
fn each_import_gives_its_assumed_models_unique_ids() {
    let mut imported = with_custom_leaf("sn4700");
    imported.change_model_id("own-1", "assumed-1");

    let first = with_unique_assumed_ids(imported.clone(), &["assumed-1"], 1_800_000_000_000);
    let second = with_unique_assumed_ids(imported.clone(), &["assumed-1"], 1_800_000_000_001);

    assert_ne!(first.models[0].id, second.models[0].id);
    assert_eq!(
        first
            .design()
            .group(group(&first, RAIL_LEAF))
            .unwrap()
            .model,
        first.models[0].id
    );
}

#[test]
fn every_model_of_one_name_can_be_chosen() {
    let mut project = with_custom_leaf("sn4700");
    project.models[0].name = "SN5600".to_owned();
    project.models.push(Model {
        id: "own-2".to_owned(),
        ..project.models[0].clone()
    });
    let leaves = group(&project, RAIL_LEAF);
    let topic = FormTopic::from(Selection::Groups(vec![leaves]));

    for (label, id) in [
        ("SN5600", "sn5600"),
        ("SN5600 (own)", "own-1"),
        ("SN5600 (own) 2", "own-2"),
    ] {
        project = set(&project, topic.clone(), "Model", label);

        assert_eq!(project.design().group(leaves).unwrap().model, id);

        let shown = fields(&project, &DesignFigures::default(), &topic);
        assert_eq!(
            shown
                .iter()
                .find(|field| field.label == "Model")
                .unwrap()
                .value,
            label
        );
    }
}
