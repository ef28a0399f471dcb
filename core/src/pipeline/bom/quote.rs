//! The bill of materials with prices, spares and discounts.
//!
//! Pricing is quick, so the page does it on every change, and private prices stay out of the BOM.

use super::{Bom, BomLine, PartSupply, PartUsage, Total};
use crate::base::units::{Money, Watts};
use crate::catalog::{EvidenceGrade, PartKind};
use crate::design::{CommercialTerms, CustomBomLine, Design, FabricId, Prices};

const HOURS_IN_A_YEAR: f64 = 8760.0;

/// In floating point 7% of 100 is a hair over 7, and must not round up to 8 spares.
const SPARES_ROUNDING_TOLERANCE: f64 = 1e-9;

/// A priced bill of materials. Every amount is in `currency`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quote {
    pub currency: String,
    pub lines: Vec<QuoteLine>,
    pub terms: CommercialTerms,
    pub price_per_kwh: Money,
    pub typical_power: Total<Watts>,
}

/// One part with its price and the quantities that are charged.
#[derive(Clone, Debug, PartialEq)]
pub struct QuoteLine {
    pub line: BomLine,
    /// How many are paid for now, without the spares.
    pub charged_quantity: u32,
    /// How many are paid for when the design grows to its planned size.
    pub charged_quantity_later: u32,
    /// How many spares are bought now, on top of `charged_quantity`.
    pub spares: u32,
    /// The price before the discount, rounded to a hundredth.
    pub unit_price: Option<Money>,
    pub basis: PriceBasis,
    /// The share that is taken off the price, from 0 to 1.
    pub discount: f64,
}

/// Where a price comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriceBasis {
    /// The user typed or imported the price.
    Custom,
    /// The price is the catalog's, with this evidence behind it.
    Indicative(EvidenceGrade),
    Missing,
}

impl PriceBasis {
    /// The words that the exports write for this basis, and that an imported price list is read by.
    pub fn label(self) -> &'static str {
        match self {
            Self::Custom => "own price",
            Self::Indicative(EvidenceGrade::Estimate) => "indicative estimate",
            Self::Indicative(_) => "indicative",
            Self::Missing => "missing",
        }
    }
}

impl QuoteLine {
    /// The groups and bundles that need the part.
    pub fn used_by(&self, design: &Design) -> String {
        let mut titles: Vec<String> = self
            .line
            .uses
            .iter()
            .filter_map(|usage| Some(usage.subject?.title(design)))
            .collect();

        titles.dedup();
        titles.join("; ")
    }

    /// The cost of what is bought now, spares included. It is `None` if the part is charged and has
    /// no price.
    pub fn cost(&self) -> Option<Money> {
        self.cost_of(self.charged_quantity + self.spares)
    }

    /// The cost of what planned growth adds.
    pub fn cost_later(&self) -> Option<Money> {
        self.cost_of(self.charged_quantity_later)
    }

    /// The discounted cost of a quantity. A quantity of zero costs nothing, even with no price.
    pub fn cost_of(&self, quantity: u32) -> Option<Money> {
        match self.unit_price {
            Some(price) => Some(price * (1.0 - self.discount) * quantity),
            None if quantity == 0 => Some(Money(0.0)),
            None => None,
        }
    }

    /// How many are paid for now on one fabric. `None` asks for those outside every fabric.
    pub fn charged_quantity_on(&self, fabric: Option<FabricId>) -> u32 {
        bought_usages(&self.line)
            .filter(|usage| usage.fabric == fabric)
            .map(|usage| usage.now)
            .sum()
    }
}

impl Quote {
    /// Prices every line of the BOM, and then the lines that the user added.
    pub fn new(bom: &Bom, terms: &CommercialTerms, prices: &Prices) -> Self {
        let counted_lines = bom.lines.iter().cloned();
        let custom_lines = terms.own_lines.iter().map(custom_bom_line);
        let lines = counted_lines
            .chain(custom_lines)
            .map(|line| price_line(line, terms, prices))
            .collect();

        Self {
            currency: prices.currency.clone(),
            lines,
            terms: terms.clone(),
            price_per_kwh: prices.kilowatt_hour(),
            typical_power: bom.footprint.typical,
        }
    }

    /// Adds up the cost of the lines, where `quantity_of` says how many of each to count.
    pub fn total(&self, quantity_of: impl Fn(&QuoteLine) -> u32) -> Total<Money> {
        let mut total = Total::default();

        for line in &self.lines {
            let quantity = quantity_of(line);
            if quantity == 0 {
                continue;
            }

            // Only an indicative price can be an estimate.
            let grade = match line.basis {
                PriceBasis::Indicative(grade) => grade,
                PriceBasis::Custom | PriceBasis::Missing => EvidenceGrade::Maker,
            };
            total.add(line.cost_of(quantity).map(|cost| (cost, grade)));
        }

        total
    }

    /// The cost of what is bought now of some kinds of part, spares included.
    pub fn cost_of_kinds(&self, is_counted: impl Fn(PartKind) -> bool) -> Total<Money> {
        self.total(|line| {
            if is_counted(line.line.kind) {
                line.charged_quantity + line.spares
            } else {
                0
            }
        })
    }

    /// The cost of everything that is bought now, spares included.
    pub fn capital_cost(&self) -> Total<Money> {
        self.cost_of_kinds(|_| true)
    }

    /// The cost of everything that planned growth adds.
    pub fn capital_cost_later(&self) -> Total<Money> {
        self.total(|line| line.charged_quantity_later)
    }

    /// The capital cost for each GPU. A design with no GPUs has none.
    pub fn capital_cost_per_gpu(&self, gpus: u32) -> Option<Total<Money>> {
        if gpus == 0 {
            return None;
        }

        let capital = self.capital_cost();
        Some(Total {
            value: Money(capital.value.0 / f64::from(gpus)),
            ..capital
        })
    }

    /// The cost of energy over the years of the terms, at typical power all the time.
    pub fn energy_cost(&self) -> Total<Money> {
        let power = self.typical_power;

        // Power usage effectiveness (PUE) adds the cooling and the losses of the facility.
        let facility_kilowatts = power.value.0 / 1000.0 * self.terms.pue;
        let hours = HOURS_IN_A_YEAR * f64::from(self.terms.years);

        Total {
            value: self.price_per_kwh * (facility_kilowatts * hours),
            partial: power.partial,
            estimated: power.estimated,
        }
    }

    /// The capital cost now plus the energy cost, with no discounting over time.
    pub fn total_cost_of_ownership(&self) -> Total<Money> {
        let capital = self.capital_cost();
        let energy = self.energy_cost();

        Total {
            value: capital.value + energy.value,
            partial: capital.partial || energy.partial,
            estimated: capital.estimated || energy.estimated,
        }
    }
}

/// Turns a line that the user added, such as a support contract, into a line of the BOM.
fn custom_bom_line(custom: &CustomBomLine) -> BomLine {
    let usage = PartUsage {
        subject: None,
        fabric: None,
        supply: PartSupply::Bought,
        now: custom.quantity,
        later: 0,
    };
    let description = custom.description.clone();

    BomLine {
        uses: vec![usage],
        ..BomLine::new(
            PartKind::Own,
            &custom.part,
            description,
            EvidenceGrade::Reported,
        )
    }
}

/// Gives a line of the BOM its charged quantities, spares, unit price and discount.
fn price_line(line: BomLine, terms: &CommercialTerms, prices: &Prices) -> QuoteLine {
    let charged_quantity: u32 = bought_usages(&line).map(|usage| usage.now).sum();
    let charged_quantity_later = bought_usages(&line).map(|usage| usage.later).sum();

    // Spares are kept of network parts only.
    let spares = if line.kind.is_network() {
        (f64::from(charged_quantity) * terms.spares - SPARES_ROUNDING_TOLERANCE).ceil() as u32
    } else {
        0
    };

    // The user's price comes before the catalog's, which is in dollars and must be converted.
    let (unit_price, basis) = match (private_price(&line, prices), &line.unit_price) {
        (Some(custom), _) => (Some(custom), PriceBasis::Custom),
        (None, Some(indicative)) => (
            Some(indicative.value * prices.per_dollar),
            PriceBasis::Indicative(indicative.grade),
        ),
        (None, None) => (None, PriceBasis::Missing),
    };

    QuoteLine {
        charged_quantity,
        charged_quantity_later,
        spares,
        unit_price: unit_price.map(round_to_hundredths),
        basis,
        discount: prices.discounts.get(&line.kind).copied().unwrap_or(0.0),
        line,
    }
}

/// Returns the user's price for a line's part, or else what that of an equivalent part comes to.
fn private_price(line: &BomLine, prices: &Prices) -> Option<Money> {
    if let Some(price) = prices.parts.get(&line.part) {
        return Some(*price);
    }

    let equivalent = line.priced_like.as_ref()?;
    Some(*prices.parts.get(&equivalent.part)? * equivalent.quantity)
}

/// Returns the uses of a part that are charged, leaving out those that are included or the
/// customer's.
fn bought_usages(line: &BomLine) -> impl Iterator<Item = &PartUsage> {
    line.uses
        .iter()
        .filter(|usage| usage.supply == PartSupply::Bought)
}

fn round_to_hundredths(price: Money) -> Money {
    Money((price.0 * 100.0).round() / 100.0)
}
