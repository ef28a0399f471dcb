//! Files and links that were made with another catalog. Editing a file's entries stands in for the
//! catalog changing.

use closplan_core::base::ErrorCode;
use closplan_core::base::units::Money;
use closplan_core::catalog::{Catalog, PartKind};
use closplan_core::design::{Edit, Project, apply};
use closplan_core::file_format::{read_file, read_link, write_file, write_link};
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::bom::Bom;
use serde_json::{Value, json};

use crate::support::{assert_names, example};

fn file() -> Value {
    serde_json::from_str(&write_file(&example().project)).unwrap()
}

fn open(file: &Value) -> Project {
    read_file(&file.to_string()).unwrap().project
}

fn bom(project: &Project) -> Bom {
    analyse(project).summary.bom
}

fn entry<'a>(file: &'a mut Value, list: &str, id: &str) -> &'a mut Value {
    file["catalog"][list]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|entry| entry["id"] == id)
        .unwrap()
}

fn price(bom: &Bom, part: &str) -> Option<Money> {
    Some(
        bom.lines
            .iter()
            .find(|line| line.part == part)?
            .unit_price
            .as_ref()?
            .value,
    )
}

#[test]
fn a_file_holds_the_entries_that_it_uses_and_no_others() {
    let file = file();
    let bom = example().summary.bom;
    let ids = |list: &str| -> Vec<&str> {
        file["catalog"][list]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["id"].as_str().unwrap())
            .collect()
    };
    let saved = [ids("models"), ids("nics"), ids("media"), ids("fibres")].concat();
    for line in bom.lines.iter().filter(|line| line.kind < PartKind::Rack) {
        assert!(
            saved.iter().any(|id| line.part.starts_with(id)),
            "{}",
            line.part
        );
    }
    for id in [ids("models"), ids("media"), ids("fibres")].concat() {
        assert!(
            bom.lines.iter().any(|line| line.part.starts_with(id)),
            "{id}"
        );
    }
}

#[test]
fn a_saved_price_holds_until_the_user_takes_todays() {
    let mut file = file();
    entry(&mut file, "models", "qfx5240-64od")["price"]["value"] = json!(1234);
    let old = open(&file);
    assert_eq!(price(&bom(&old), "qfx5240-64od"), Some(Money(1234.0)));
    assert_names(
        &old.saved_catalog.as_ref().unwrap().difference_notice(),
        &["QFX5240-64OD"],
    );
    assert_eq!(read_file(&write_file(&old)).unwrap().project, old);
    assert_eq!(read_link(&write_link(&old, None)).unwrap().project, old);
    assert_eq!(apply(&old, &Edit::UseCurrentCatalog), Ok(example().project));
}

#[test]
fn a_reworded_note_is_no_change_to_the_catalog() {
    let mut file = file();
    entry(&mut file, "models", "qfx5240-64od")["price"]["note"] = json!("In other words.");

    assert_eq!(open(&file).saved_catalog, None);
}

#[test]
fn a_saved_optic_is_kept_though_the_catalog_has_cheaper_ones() {
    let mut file = file();
    let before = example().summary.bom;
    for medium in file["catalog"]["media"].as_array_mut().unwrap() {
        medium["price"]["value"] = json!(medium["price"]["value"].as_f64().unwrap() * 100.0);
        medium["per_metre"] = json!(medium["per_metre"].as_f64().unwrap() * 100.0);
    }
    let parts = |bom: &Bom| {
        bom.lines
            .iter()
            .map(|line| (line.part.clone(), line.quantity()))
            .collect::<Vec<_>>()
    };
    assert_eq!(parts(&bom(&open(&file))), parts(&before));
}

#[test]
fn a_model_and_a_nic_that_have_left_the_catalog_still_open() {
    let text = file().to_string();
    let nic = file()["catalog"]["nics"][0]["id"].to_string();
    let old = read_file(
        &text
            .replace("\"qfx5240-64od\"", "\"retired\"")
            .replace(&nic, "\"gone\""),
    )
    .unwrap()
    .project;

    // The example's eight rail leaves and four spines.
    assert_eq!(
        bom(&old)
            .lines
            .iter()
            .find(|line| line.part == "retired")
            .unwrap()
            .quantity(),
        12
    );
    assert_eq!(
        apply(&old, &Edit::UseCurrentCatalog).unwrap_err().code,
        ErrorCode::UnknownName
    );
}

#[test]
fn every_built_in_entry_is_valid_in_a_file() {
    let mut file = file();
    let catalog = Catalog::default();
    file["catalog"] = json!({
        "edition": "another",
        "models": catalog.models().collect::<Vec<_>>(),
        "nics": catalog.nics().collect::<Vec<_>>(),
        "media": catalog.media().collect::<Vec<_>>(),
        "fibres": catalog.fibres().collect::<Vec<_>>(),
    });
    assert!(
        open(&file)
            .saved_catalog
            .unwrap()
            .difference_notice()
            .contains("other optics")
    );
}

#[test]
fn a_custom_model_still_opens_once_the_catalog_has_its_id() {
    let mut file = file();
    let mut custom = entry(&mut file, "models", "qfx5240-64od").clone();
    custom["price"]["value"] = json!(7);
    file["models"] = json!([custom]);
    assert_eq!(price(&bom(&open(&file)), "qfx5240-64od"), Some(Money(7.0)));
}

#[test]
fn a_link_says_what_differs_from_its_authors_bill() {
    let planned = example();
    let notice = |change: fn(&mut Bom)| {
        let mut authors = planned.summary.bom.clone();
        change(&mut authors);
        read_link(&write_link(&planned.project, Some(&authors)))
            .unwrap()
            .bom_checksums
            .unwrap()
            .difference_notice(&planned.summary.bom)
    };
    assert_eq!(notice(|bom| bom.lines.reverse()), None);
    assert!(
        notice(|bom| bom.lines[0].uses[0].now += 1)
            .unwrap()
            .ends_with("under: Servers.")
    );
    let without_fibre = notice(|bom| bom.lines.retain(|line| line.kind != PartKind::Fibre));
    assert!(without_fibre.unwrap().ends_with("under: Fibre."));
    assert!(
        notice(|bom| bom.lines[0].unit_price = None)
            .unwrap()
            .contains("indicative prices")
    );
}

#[test]
fn a_file_that_was_edited_by_hand_is_not_held_against_its_old_bill() {
    let mut file = file();
    assert!(
        read_file(&file.to_string())
            .unwrap()
            .bom_checksums
            .is_some()
    );
    file["options"][0]["groups"][0]["count"] = json!(8);
    assert_eq!(read_file(&file.to_string()).unwrap().bom_checksums, None);
}
