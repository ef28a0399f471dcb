//! Private prices: kept in the browser, apart from every design, and let out only on request.

use closplan_core::Refusal;
use closplan_core::bom::Bom;
use closplan_core::document::{Prices, Project};
use closplan_core::format::read_json;
use closplan_core::json;

use crate::library::{Store, set_aside};

pub const PRICES_KEY: &str = "closplan.prices";

/// The saved prices, or none where they are missing or cannot be read.
pub fn load(store: &impl Store) -> Prices {
    store.read(PRICES_KEY).and_then(|text| read_prices(&text).ok()).unwrap_or_default()
}

pub(crate) fn read_prices(text: &str) -> Result<Prices, Refusal> {
    let prices: Prices = read_json("price list", text)?;
    prices.validate().map(|()| prices)
}

/// Whether they were stored. Prices that cannot be read are set aside first.
pub fn save(store: &impl Store, prices: &Prices) -> bool {
    let damaged = store.read(PRICES_KEY).filter(|text| read_prices(text).is_err());
    damaged.is_none_or(|text| set_aside(store, &text)) && store.write(PRICES_KEY, &json::to_text(prices))
}

/// The project with the prices that its figures use: those that came with it, or else the user's.
pub fn priced(project: &Project, private: &Prices) -> Project {
    Project { prices: Some(project.prices.as_ref().unwrap_or(private).clone()), ..project.clone() }
}

/// The project as it goes into a link or a file. It carries prices only by the user's choice,
/// and then only those of its own parts.
pub fn outgoing(priced: &Project, bom: &Bom, includes_prices: bool) -> Project {
    let mut project = priced.clone();
    project.prices.take_if(|_| !includes_prices);
    if let Some(prices) = &mut project.prices {
        let parts = || {
            bom.lines
                .iter()
                .map(|line| &line.part)
                .chain(priced.terms.own_lines.iter().map(|line| &line.part))
        };
        prices.parts.retain(|part, _| parts().any(|used| used == part));
    }
    project
}

/// The same for a spreadsheet, which keeps the currency even where it leaves the prices out.
pub fn for_spreadsheets(priced: &Project, bom: &Bom, includes_prices: bool) -> Project {
    let Prices { currency, per_dollar, .. } = priced.prices.clone().unwrap_or_default();
    let mut project = outgoing(priced, bom, includes_prices);
    project.prices.get_or_insert(Prices { currency, per_dollar, ..Prices::default() });
    project
}
