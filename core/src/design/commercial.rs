//! The commercial side of a project: the terms that are shared with it, and the private prices.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::{check_count, check_name};
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::units::Money;
use crate::catalog::PartKind;

/// The price of a kilowatt-hour, in US dollars, where the user gives none.
const DEFAULT_KILOWATT_HOUR_DOLLARS: f64 = 0.12;

/// The names on the cover of a proposal. An empty name is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProposalCover {
    pub customer: String,
    pub author: String,
}

/// The commercial terms that are saved and shared with the project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CommercialTerms {
    /// The share of network parts bought as spares: 0.05 adds 5%, rounded up on each line.
    pub spares: f64,
    /// The number of years that the multi-year total covers.
    pub years: u32,
    /// Power usage effectiveness: what the site draws for each watt of equipment.
    pub pue: f64,
    /// Custom lines that the user added to the bill of materials.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_lines: Vec<CustomBomLine>,
}

impl Default for CommercialTerms {
    fn default() -> Self {
        Self {
            spares: 0.0,
            years: 5,
            pue: 1.3,
            own_lines: Vec::new(),
        }
    }
}

/// A custom line of the bill of materials, such as a licence, support or a service.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomBomLine {
    /// The id under which the price list holds the line's price.
    pub part: String,
    pub description: String,
    pub quantity: u32,
}

/// A user's prices and discounts. They are kept apart from designs, unless the user opts in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prices {
    /// The three-letter code of the currency that every amount here is in.
    pub currency: String,
    /// Units of that currency to a US dollar, which converts the catalog's prices.
    pub per_dollar: f64,
    /// Unit prices by part id, before any discount.
    pub parts: BTreeMap<String, Money>,
    /// Discounts by kind of part: 0.2 takes 20% off.
    pub discounts: BTreeMap<PartKind, f64>,
    /// The price of a kilowatt-hour of energy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kilowatt_hour: Option<Money>,
}

impl Default for Prices {
    fn default() -> Self {
        Self {
            currency: "USD".to_owned(),
            per_dollar: 1.0,
            parts: BTreeMap::new(),
            discounts: BTreeMap::new(),
            kilowatt_hour: None,
        }
    }
}

impl CommercialTerms {
    /// Checks that the terms and their custom lines are in range.
    pub(super) fn validate(&self) -> Result<(), InputError> {
        ensure!(
            (0.0..=1.0).contains(&self.spares),
            OutOfRange,
            "Spares must be from 0 to 100%."
        );

        ensure!(
            (1.0..=5.0).contains(&self.pue),
            OutOfRange,
            "PUE must be from 1 to 5."
        );

        ensure!(
            self.own_lines.len() <= 1000,
            TooLarge,
            "A project can hold at most 1,000 lines of its own."
        );

        check_count("The total", "the years", Some(self.years), 30)?;

        for line in &self.own_lines {
            check_name("A line", &line.description)?;
            check_count(
                &line.description,
                "the quantity",
                Some(line.quantity),
                10_000_000,
            )?;
        }
        Ok(())
    }
}

impl Prices {
    /// Returns a list in the same currency with nothing private: no price and no discount.
    pub fn with_only_currency(&self) -> Self {
        Self {
            currency: self.currency.clone(),
            per_dollar: self.per_dollar,
            ..Self::default()
        }
    }

    /// Returns the user's energy price, or the default converted to the user's currency.
    pub fn kilowatt_hour(&self) -> Money {
        let default_price = Money(DEFAULT_KILOWATT_HOUR_DOLLARS * self.per_dollar);
        self.kilowatt_hour.unwrap_or(default_price)
    }

    /// Checks the currency code, the exchange rate, the prices and the discounts.
    pub fn validate(&self) -> Result<(), InputError> {
        let is_currency_code = self.currency.len() == 3
            && self
                .currency
                .bytes()
                .all(|letter| letter.is_ascii_uppercase());
        ensure!(
            is_currency_code,
            Syntax,
            "A currency is a code of three letters, such as EUR."
        );

        ensure!(
            (1e-4..=1e6).contains(&self.per_dollar),
            OutOfRange,
            "The exchange rate must be from 0.0001 to 1,000,000."
        );

        let mut amounts = self.parts.values().chain(&self.kilowatt_hour);
        ensure!(
            amounts.all(|price| (0.0..=1e12).contains(&price.0)),
            OutOfRange,
            "A price must be from 0 to a trillion."
        );

        ensure!(
            self.discounts
                .values()
                .all(|share| (0.0..=1.0).contains(share)),
            OutOfRange,
            "A discount must be from 0 to 100%."
        );

        Ok(())
    }
}
