//! Custom parts: the models, line cards and bill-of-materials lines that a project defines.
//!
//! Their ids mean something only inside that project. Two projects can each have an `own-1`, and a
//! copy of a project keeps its ids while its models are edited. Code that spans projects must
//! therefore tell parts apart by a fingerprint of what they are.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Prices, Project};
use crate::base::{json, sort};
use crate::catalog::{Catalog, LineCard, Model};

/// A part that a project defines, and that is in no catalog.
#[derive(Clone, Debug, PartialEq)]
pub struct CustomPart {
    pub name: String,
    /// A checksum of what the part is. Stored prices are filed under it, so its formula must not
    /// change.
    pub fingerprint: String,
}

impl Project {
    /// Returns the project's custom parts, by the id that the bill of materials gives them.
    pub fn custom_parts(&self) -> BTreeMap<String, CustomPart> {
        let mut parts = BTreeMap::new();

        for line in &self.terms.own_lines {
            let part = CustomPart {
                name: line.description.clone(),
                fingerprint: checksum(&line.description),
            };
            parts.insert(line.part.clone(), part);
        }

        for model in &self.models {
            // A customised chassis may still take the catalog's cards, which are not custom parts.
            for card in line_cards(model).filter(|card| !is_built_in_card(&card.id)) {
                let part = CustomPart {
                    name: card.name.clone(),
                    fingerprint: checksum(&(&model.vendor, &card.name, card.cages)),
                };
                parts.insert(card.id.clone(), part);
            }

            let part = CustomPart {
                name: model.full_name(),
                fingerprint: model_fingerprint(model),
            };
            parts.insert(model.id.clone(), part);
        }
        parts
    }

    /// Gives a custom model another id, both in its definition and in every group that uses it.
    pub fn change_model_id(&mut self, old_id: &str, new_id: &str) {
        for model in &mut self.models {
            replace_id(&mut model.id, old_id, new_id);
        }

        for design in &mut self.options {
            for group in &mut design.groups {
                replace_id(&mut group.model, old_id, new_id);
            }
        }
    }

    /// Gives a custom model, line card or line another id. A price that came with the project moves
    /// with it.
    pub fn change_part_id(&mut self, old_id: &str, new_id: &str) {
        self.change_model_id(old_id, new_id);

        for line in &mut self.terms.own_lines {
            replace_id(&mut line.part, old_id, new_id);
        }

        for bank in self.models.iter_mut().flat_map(|model| &mut model.ports) {
            if let Some(card) = &mut bank.line_card {
                replace_id(&mut card.id, old_id, new_id);
            }
        }

        if let Some(prices) = &mut self.prices
            && let Some(price) = prices.parts.remove(old_id)
        {
            prices.parts.insert(new_id.to_owned(), price);
        }
    }

    /// Changes the id of each custom model whose id `others` use for different hardware, so that
    /// both can appear in one table.
    pub fn rename_clashing_models(&mut self, others: &[Model]) {
        for model in self.models.clone() {
            let fingerprint = model_fingerprint(&model);
            let clashes = others
                .iter()
                .any(|other| other.id == model.id && model_fingerprint(other) != fingerprint);

            if clashes {
                self.change_model_id(&model.id, &format!("{}-{fingerprint}", model.id));
            }
        }
    }
}

impl Prices {
    /// Returns a checksum that tells one received price list from another.
    ///
    /// It leaves out the parts' ids, because [`Project::change_part_id`] changes them. Browsers
    /// file data under it, so its formula must not change.
    pub fn fingerprint(&self) -> String {
        let amounts = self.parts.values().chain(&self.kilowatt_hour);
        let numbers = amounts
            .map(|price| price.0)
            .chain(self.discounts.values().copied())
            .chain([self.per_dollar]);

        // Rounding hides the last digits, which saving as text can change.
        let mut figures: Vec<String> = numbers.map(|number| format!("{number:.4}")).collect();

        // The prices come in the order of their ids, which must not count either.
        sort::ascending(&mut figures);
        checksum(&(&self.currency, figures))
    }
}

/// Returns `name` for a list of choices, marked if a custom model is named like a built-in one.
pub fn disambiguated_model_name(model: &Model, name: String) -> String {
    let built_in = Catalog::default();
    let is_custom = built_in.model(&model.id).is_none();

    if is_custom
        && built_in
            .models()
            .any(|listed| listed.name.eq_ignore_ascii_case(&model.name))
    {
        format!("{name} (own)")
    } else {
        name
    }
}

/// Returns a checksum of the fields that decide which product a model is.
///
/// Power, size, list price and the GPUs' entry in the catalog are left out, because correcting them
/// leaves it the same product.
fn model_fingerprint(model: &Model) -> String {
    let mut gpus = model.gpus.clone();
    if let Some(gpus) = &mut gpus {
        gpus.chip = None;
    }

    checksum(&(
        &model.vendor,
        &model.name,
        &model.part_number,
        &model.kind,
        &model.technologies,
        &model.ports,
        &model.slots,
        &gpus,
        &model.storage,
    ))
}

/// Returns the CRC-32 of a value's JSON, as eight hexadecimal digits.
fn checksum(value: &impl Serialize) -> String {
    // A `Value` sorts its keys, so the order of a struct's fields does not matter.
    let text = json::to_value(value).to_string();
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}

/// Whether any built-in chassis has a line card with this id.
fn is_built_in_card(id: &str) -> bool {
    Catalog::default()
        .models()
        .flat_map(line_cards)
        .any(|card| card.id == id)
}

fn line_cards(model: &Model) -> impl Iterator<Item = &LineCard> {
    model
        .ports
        .iter()
        .filter_map(|bank| bank.line_card.as_ref())
}

/// Sets `id` to `new_id` if it equals `old_id`.
fn replace_id(id: &mut String, old_id: &str, new_id: &str) {
    if id == old_id {
        new_id.clone_into(id);
    }
}
