//! Checksums of the bill of materials that a file or link was made with.
//!
//! A later catalog or sizing rule can change a design's parts. These let the reader be told so.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::sort;
use crate::catalog::PartKind;
use crate::pipeline::bom::Bom;

/// Checksums of the shown option's bill of materials when it was saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BomChecksums {
    /// The checksum of the design itself. Once that is edited by hand, the others are ignored.
    of: String,
    /// The checksums of the parts and their quantities, by kind.
    parts: BTreeMap<PartKind, String>,
    /// The checksum of the indicative prices.
    prices: String,
}

impl BomChecksums {
    /// Takes the checksums of a project, as it is saved, and of its bill of materials.
    pub(super) fn new(project: &Value, bom: &Bom) -> Self {
        Self {
            of: checksum(&project.to_string()),
            parts: quantity_checksums(bom),
            prices: price_checksum(bom),
        }
    }

    /// Whether these checksums were taken of this very project.
    pub(super) fn matches_project(&self, project: &Value) -> bool {
        self.of == checksum(&project.to_string())
    }

    /// What to tell a reader whose bill of materials is not the one that the author saw.
    pub fn difference_notice(&self, bom: &Bom) -> Option<String> {
        let current_parts = quantity_checksums(bom);
        let kinds: BTreeSet<&PartKind> = self.parts.keys().chain(current_parts.keys()).collect();
        let changed_kinds: Vec<&str> = kinds
            .into_iter()
            .filter(|kind| self.parts.get(kind) != current_parts.get(kind))
            .map(|kind| kind.plural())
            .collect();

        if !changed_kinds.is_empty() {
            return Some(format!(
                "The bill of materials is not the one that its author saw, because the catalog or \
                 the sizing rules have changed. It differs under: {}.",
                changed_kinds.join(", ")
            ));
        }

        if self.prices != price_checksum(bom) {
            let notice = "The parts are those that the author saw, but the catalog's indicative \
                          prices have changed.";
            return Some(notice.to_owned());
        }

        None
    }
}

/// Takes a checksum of the parts and their quantities for each kind, so that a notice can say which
/// kinds differ.
fn quantity_checksums(bom: &Bom) -> BTreeMap<PartKind, String> {
    let mut rows_by_kind: BTreeMap<PartKind, Vec<String>> = BTreeMap::new();

    for line in &bom.lines {
        let row = format!(
            "{} {} {}\n",
            line.part,
            line.quantity(),
            line.planned_quantity()
        );
        rows_by_kind.entry(line.kind).or_default().push(row);
    }

    rows_by_kind
        .into_iter()
        .map(|(kind, rows)| (kind, unordered_checksum(rows)))
        .collect()
}

/// Takes one checksum of the catalog's unit prices, in whole cents.
fn price_checksum(bom: &Bom) -> String {
    let mut rows = Vec::new();

    for line in &bom.lines {
        let cents = match &line.unit_price {
            Some(price) => (price.value.0 * 100.0).round() as i64,
            // A part with no price must differ from one that is free.
            None => -1,
        };
        rows.push(format!("{} {cents}\n", line.part));
    }

    unordered_checksum(rows)
}

/// Sorts the rows first, so that listing the same parts in another order is no difference.
fn unordered_checksum(mut rows: Vec<String>) -> String {
    sort::ascending(&mut rows);
    checksum(&rows.concat())
}

fn checksum(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}
