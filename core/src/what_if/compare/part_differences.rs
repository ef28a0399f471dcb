//! The lines of the bill of materials whose quantities differ between options.

use serde::{Deserialize, Serialize};

use crate::base::sort;
use crate::base::units::{Metres, Money};
use crate::catalog::PartKind;
use crate::pipeline::bom::{Quote, QuoteLine};
use crate::what_if::metric::MetricUnit;

/// One part, with the quantity that each option needs of it and what that costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartDifference {
    pub kind: PartKind,
    /// The part's identifier in the bill of materials.
    pub part: String,
    pub description: String,
    /// The length that the part is sold in, if it is a cable or a fibre.
    pub stock_length: Option<Metres>,
    /// The quantity in each option.
    pub quantities: Vec<u32>,
    /// The cost in each option, or `None` if the option buys the part and it has no price.
    pub costs: Vec<Option<Money>>,
}

impl PartDifference {
    /// Returns how much more an option spends on the part than the first option does.
    /// Returns `None` if either has no price for it.
    pub fn extra_cost(&self, option_index: usize) -> Option<Money> {
        Some(self.costs[option_index]? - self.costs[0]?)
    }

    /// Describes how an option differs from the first, such as `−2 (−$90k)`.
    /// Returns `None` if both have the same quantity.
    pub fn change_text(&self, option_index: usize, currency: &str) -> Option<String> {
        let extra_quantity =
            f64::from(self.quantities[option_index]) - f64::from(self.quantities[0]);
        if extra_quantity == 0.0 {
            return None;
        }

        let mut text = MetricUnit::Count.format_signed(extra_quantity);
        if let Some(Money(extra_cost)) = self.extra_cost(option_index)
            && extra_cost != 0.0
        {
            let unit = MetricUnit::Money(currency.to_owned());
            text += &format!(" ({})", unit.format_signed(extra_cost));
        }
        Some(text)
    }

    /// Starts the row for a quote line's part, with none of it in any option.
    fn empty(quote_line: &QuoteLine, option_count: usize) -> Self {
        let line = &quote_line.line;

        Self {
            kind: line.kind,
            part: line.part.clone(),
            description: line.description.clone(),
            stock_length: line.stock_length,
            quantities: vec![0; option_count],
            costs: vec![Some(Money(0.0)); option_count],
        }
    }
}

/// Lists the parts whose quantities differ between the options' quotes, by kind and then by name.
pub(super) fn part_differences(quotes: &[Quote]) -> Vec<PartDifference> {
    let mut rows: Vec<PartDifference> = Vec::new();

    for (option_index, quote) in quotes.iter().enumerate() {
        for quote_line in &quote.lines {
            let line = &quote_line.line;
            let known = rows
                .iter()
                .position(|row| row.kind == line.kind && row.part == line.part);
            let row = match known {
                Some(index) => &mut rows[index],
                None => rows.push_mut(PartDifference::empty(quote_line, quotes.len())),
            };

            row.quantities[option_index] = line.quantity();
            row.costs[option_index] = quote_line.cost();
        }
    }

    rows.retain(|row| {
        row.quantities
            .iter()
            .any(|&quantity| quantity != row.quantities[0])
    });

    // The lengths of one cable go together, shortest first. Positive floats sort as their bits do.
    sort::by_cached_key(&mut rows, |row| {
        let length_bits = row.stock_length.map_or(0, |length| length.0.to_bits());
        (
            row.kind,
            family_name(&row.description).to_owned(),
            length_bits,
        )
    });
    rows
}

/// Returns a part's description without the variant that follows its last comma.
fn family_name(description: &str) -> &str {
    match description.rsplit_once(", ") {
        Some((family, _variant)) => family,
        None => description,
    }
}
