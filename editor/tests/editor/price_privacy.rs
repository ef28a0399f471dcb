//! What the user enters stays private, stays with its part, and survives a backup.

use closplan_core::base::units::Money;
use closplan_core::catalog::PartKind;
use closplan_core::design::{Edit, Prices, Project, apply};
use closplan_editor::forms::{CUSTOM_PRICE_LABEL, FormTopic, add_custom_line, commit, customise};
use closplan_editor::history::UndoHistory;
use closplan_editor::library::{
    backed_up_prices, export_all, export_all_with_prices, import_all, list, save,
};
use closplan_editor::prices::disclosure::Disclosure;
use closplan_editor::prices::edited_parts::follow_edit;
use closplan_editor::prices::private_prices::{after_price_edit, with_effective_prices};
use closplan_editor::prices::restored_prices::restore_prices;
use closplan_editor::selection::Selection;
use closplan_editor::what_if::revisions::{keep_as_option, priced_comparison, prices_with_copies};

use crate::library::Memory;
use crate::price_lists::{dollars, euros};
use crate::{example, group};

const LEAF: &str = "qfx5240-64od";

/// A browser's designs and private prices, which takes edits as the app does.
struct Browser {
    designs: Vec<Project>,
    private: Prices,
    serial: u64,
}

impl Browser {
    fn with(designs: Vec<Project>) -> Self {
        Self {
            designs,
            private: Prices::default(),
            serial: 100,
        }
    }

    fn enter(&mut self, design: usize, topic: &FormTopic, label: &str, text: &str) {
        let before = self.designs[design].clone();
        let priced = with_effective_prices(&before, &self.private);
        let edit = commit(&priced, topic, label, text).unwrap();

        if let Edit::SetPrices(Some(edited)) = &edit {
            self.private = after_price_edit(&before, &self.private, edited);
            return;
        }

        let mut others = self.designs.clone();
        others.remove(design);
        self.serial += 1;

        let after = apply(&before, &edit).unwrap();
        let followed = follow_edit(&self.private, &before, &after, &others, self.serial);
        self.designs[design] = followed.project;
        self.private = followed.private;
    }

    fn enter_price(&mut self, design: usize, part: &str, text: &str) {
        self.enter(
            design,
            &FormTopic::BomLine(part.to_owned()),
            CUSTOM_PRICE_LABEL,
            text,
        );
    }

    /// Types in the form of the design's first custom model.
    fn enter_in_model(&mut self, design: usize, label: &str, text: &str) {
        let model = Selection::Model(self.designs[design].models[0].id.clone());
        self.enter(design, &model.into(), label, text);
    }

    fn prices(&self, design: usize) -> Prices {
        with_effective_prices(&self.designs[design], &self.private)
            .prices
            .unwrap()
    }

    fn price(&self, design: usize, part: &str) -> Option<f64> {
        self.prices(design).parts.get(part).map(|price| price.0)
    }

    fn model_price(&self, design: usize) -> Option<f64> {
        self.price(design, &self.designs[design].models[0].id)
    }
}

fn customised() -> Project {
    let project = example();
    let leaves = group(&project, "Rail leaf (Compute fabric)");
    let (_, edit) = customise(&project, project.design().group(leaves).unwrap(), 1).unwrap();
    apply(&project, &edit).unwrap()
}

fn received(project: Project, prices: Prices) -> Project {
    Project {
        prices: Some(prices),
        ..project
    }
}

/// Two copies of a design. The first's model costs 1,000, and the second's has 128 cages and costs
/// 3,000.
fn diverged_copies() -> Browser {
    let mut browser = Browser::with(vec![customised(), customised()]);

    // The cages are typed once, so that typing 64 again restores the model exactly.
    browser.enter_in_model(0, "Data ports", "64");
    browser.enter_in_model(0, CUSTOM_PRICE_LABEL, "1,000");
    browser.designs[1] = browser.designs[0].clone();

    browser.enter_in_model(1, "Data ports", "128");
    browser.enter_in_model(1, CUSTOM_PRICE_LABEL, "3,000");
    browser
}

#[test]
fn a_copy_that_is_edited_back_leaves_the_originals_price_alone() {
    let mut browser = diverged_copies();
    browser.enter_in_model(1, "Data ports", "64");

    assert_eq!(browser.model_price(0), Some(1000.0));
    assert_eq!(browser.model_price(1), Some(3000.0));
}

#[test]
fn a_model_without_a_price_gets_none_from_an_edit_in_either_design() {
    for (design, cages) in [(0, "128"), (1, "64")] {
        let mut browser = diverged_copies();
        browser.enter_in_model(0, CUSTOM_PRICE_LABEL, "");
        browser.enter_in_model(design, "Data ports", cages);

        assert_eq!(browser.model_price(0), None);
        assert_eq!(browser.model_price(1), Some(3000.0));
    }
}

#[test]
fn a_line_whose_wording_is_restored_leaves_the_originals_price_alone() {
    let (part, add) = add_custom_line(&example(), 1);
    let project = apply(&example(), &add).unwrap();
    let line = FormTopic::BomLine(part.clone());
    let mut browser = Browser::with(vec![project.clone(), project]);

    browser.enter_price(0, &part, "1,000");
    browser.enter(1, &line, "Description", "Installation");
    browser.enter_price(1, &part, "3,000");
    browser.enter(1, &line, "Description", "Support or licence");

    let copied_part = &browser.designs[1].terms.own_lines[0].part;
    assert_eq!(browser.price(0, &part), Some(1000.0));
    assert_eq!(browser.price(1, copied_part), Some(3000.0));
}

#[test]
fn what_is_entered_over_received_prices_is_private_and_the_rest_stay_the_authors() {
    let design = received(example(), euros(&[(LEAF, 400.0), ("sn5600", 70.0)]));
    let mut browser = Browser::with(vec![design.clone(), example()]);
    browser.private = dollars(&[("sn5600", 9.0), ("qm9700", 8.0)]);
    assert_eq!(Some(browser.prices(0)), design.prices);

    browser.enter_price(0, LEAF, "300");
    browser.enter(0, &FormTopic::Prices, "Switch discount", "25%");

    assert_eq!(browser.designs[0], design);
    assert_eq!(
        browser.prices(0).parts,
        euros(&[(LEAF, 300.0), ("sn5600", 70.0)]).parts
    );
    assert_eq!(browser.price(1, LEAF), Some(600.0));
    for design in [0, 1] {
        assert_eq!(browser.prices(design).discounts[&PartKind::Switch], 0.25);
    }

    browser.enter_price(0, LEAF, "");
    browser.enter_price(0, "sn5600", "");
    assert_eq!(browser.prices(0).parts, euros(&[(LEAF, 400.0)]).parts);
    assert_eq!(browser.price(1, "sn5600"), Some(9.0));
}

#[test]
fn a_new_currency_converts_received_prices_without_making_them_the_users() {
    let mut browser = Browser::with(vec![
        received(example(), dollars(&[(LEAF, 400.0)])),
        example(),
    ]);
    browser.enter(0, &FormTopic::Prices, "Currency", "EUR 0.5");

    assert_eq!(browser.prices(0), euros(&[(LEAF, 200.0)]));
    assert_eq!(browser.price(1, LEAF), None);
}

#[test]
fn a_price_over_a_received_one_follows_an_edit_of_the_model() {
    let mut browser = Browser::with(vec![received(customised(), dollars(&[("own-1", 400.0)]))]);
    browser.enter_in_model(0, CUSTOM_PRICE_LABEL, "300");
    browser.enter_in_model(0, "Data ports", "128");

    assert_eq!(browser.model_price(0), Some(300.0));
}

#[test]
fn a_backup_with_prices_gives_each_model_its_price_in_a_fresh_browser() {
    let browser = diverged_copies();
    let store = Memory::default();
    save(&store, None, &browser.designs[0], 2.0).unwrap();
    save(&store, None, &browser.designs[1], 1.0).unwrap();
    assert_eq!(backed_up_prices(&export_all(&store)).unwrap(), None);

    let backup = export_all_with_prices(&store, &browser.private);
    let fresh_store = Memory::default();
    import_all(&fresh_store, &backup).unwrap();

    let saved = list(&fresh_store);
    let mut fresh = Browser::with(saved.iter().map(|saved| saved.open().unwrap().0).collect());
    let prices = backed_up_prices(&backup).unwrap().unwrap();
    fresh.private = restore_prices(&fresh.private, &prices).prices;

    assert_eq!(fresh.model_price(0), Some(1000.0));
    assert_eq!(fresh.model_price(1), Some(3000.0));
}

#[test]
fn a_restore_changes_no_price_or_currency_that_the_browser_has() {
    let current = dollars(&[("leaf", 1.0)]);

    let merged = restore_prices(&current, &dollars(&[("leaf", 2.0), ("spine", 3.0)]));
    assert_eq!(merged.prices, dollars(&[("leaf", 1.0), ("spine", 3.0)]));
    assert!(merged.message.contains("1 differs"), "{}", merged.message);

    let in_euros = euros(&[("spine", 3.0)]);
    let refused = restore_prices(&current, &in_euros);
    assert_eq!(refused.prices, current);
    assert!(refused.message.contains("EUR"));

    assert_eq!(
        restore_prices(&Prices::default(), &in_euros).prices,
        in_euros
    );
}

#[test]
fn an_earlier_state_has_the_model_as_it_was_at_its_price() {
    let browser = diverged_copies();
    let both =
        priced_comparison(&browser.designs[1], &browser.designs[0], &browser.private).unwrap();
    let leaves = group(&example(), "Rail leaf (Compute fabric)");

    for (option, cages, price) in [(0, 64, 1000.0), (1, 128, 3000.0)] {
        let id = &both.options[option].group(leaves).unwrap().model;
        let model = both.models.iter().find(|model| model.id == *id).unwrap();
        assert_eq!(model.ports[0].cages.value, cages);
        assert_eq!(both.prices.as_ref().unwrap().parts[id], Money(price));
    }
}

#[test]
fn a_kept_earlier_model_is_priced_is_copied_once_and_goes_with_its_option() {
    let browser = diverged_copies();
    let earlier = &browser.designs[0];
    let today = &browser.designs[1];
    let mut history = UndoHistory::new(today.clone());

    history
        .apply(&keep_as_option(today, earlier, 7).unwrap())
        .unwrap();
    let kept = Project::clone(history.project());
    let prices = prices_with_copies(&kept, today, earlier, &browser.private, 7);
    let private = after_price_edit(&kept, &browser.private, &prices);
    let priced = with_effective_prices(&kept, &private);
    assert_eq!(
        priced.prices.as_ref().unwrap().parts["earlier-7"],
        Money(1000.0)
    );
    assert_eq!(
        Disclosure::default().project_for_sharing(&priced).models,
        today.models
    );

    history
        .apply(&keep_as_option(&kept, earlier, 8).unwrap())
        .unwrap();
    assert_eq!(history.project().models.len(), 2);

    history.apply(&Edit::RemoveOption(0)).unwrap();
    history.apply(&Edit::RemoveOption(0)).unwrap();
    assert_eq!(history.project().models, today.models);
}

#[test]
fn a_price_in_a_models_form_is_private_and_its_list_price_can_only_be_removed() {
    let mut browser = Browser::with(vec![customised()]);
    browser.enter_in_model(0, CUSTOM_PRICE_LABEL, "1,234.50");
    assert_eq!(browser.designs[0], customised());
    assert!(browser.designs[0].models[0].price.is_some());

    let form = FormTopic::from(Selection::Model("own-1".to_owned()));
    assert!(commit(&browser.designs[0], &form, "List price", "999").is_err());

    browser.enter_in_model(0, "List price", "None");
    assert!(browser.designs[0].models[0].price.is_none());
    assert_eq!(browser.model_price(0), Some(1234.5));
}
