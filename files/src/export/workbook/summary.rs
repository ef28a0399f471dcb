//! The Summary sheet: the totals, the inputs that they follow, and what the site must supply.

use closplan_core::base::text::format_count;
use closplan_core::base::units::format_decimals;
use closplan_core::design::finding::Severity;
use closplan_core::design::{Prices, Project};
use closplan_core::pipeline::DesignSummary;
use closplan_core::pipeline::bom::{Quote, SiteFootprint, Total};
use rust_xlsxwriter::{Worksheet, XlsxError};

use super::cells::{COUNT_FORMAT, MONEY_FORMAT, PERCENT_FORMAT, SheetWriter, WorkbookCell};
use super::costs::{self, QuantityFormula, bought_now, money_cell};
use super::references::{COST, COST_LATER, LATER, SummaryInputCells, column_range};
use super::summary_rows::{labelled_row, restrict_input_range, write_block_heading};

const WIDTHS: [f64; 7] = [32.0, 18.0, 17.0, 14.0, 17.0, 10.0, 28.0];

// The totals come first and refer to what is below them, so these blocks have fixed rows.
const TOTALS_ROW: u32 = 5;
const CAPITAL_ROW: u32 = TOTALS_ROW + 1;
const ENERGY_ROW: u32 = TOTALS_ROW + 4;
const INPUTS_ROW: u32 = TOTALS_ROW + 7;
const SITE_ROW: u32 = INPUTS_ROW + 6;
const SPARES_ROW: u32 = INPUTS_ROW + 1;
const YEARS_ROW: u32 = INPUTS_ROW + 2;
const PUE_ROW: u32 = INPUTS_ROW + 3;
const ENERGY_PRICE_ROW: u32 = INPUTS_ROW + 4;
const GPUS_ROW: u32 = SITE_ROW + 1;
const TYPICAL_POWER_ROW: u32 = SITE_ROW + 2;

const NO_ENERGY_PRICE: &str = "Partial: no energy price";

/// Writes the Summary sheet, and returns it with the cells of its inputs.
pub fn sheet(
    project: &Project,
    summary: &DesignSummary,
    quote: &Quote,
    prices: &Prices,
) -> Result<(Worksheet, SummaryInputCells), XlsxError> {
    let errors: Vec<_> = summary
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .collect();

    let mut sheet = SheetWriter::new("Summary", WIDTHS)?;
    sheet.title(&project.name)?;
    sheet.note(&format!(
        "Amounts are in {}. Change the yellow cells, here and in the BOM, and the totals follow.",
        quote.currency
    ))?;
    if summary.has_errors() {
        let count = format_count(errors.len() as u32, "error", "errors");
        sheet.warning(&format!(
            "Do not order from this workbook: the design has {count}, listed below."
        ))?;
    }

    // Each block begins with an empty row, so it is started one row above its heading.
    sheet.next_row = TOTALS_ROW - 1;
    write_block_heading(&mut sheet, "Totals", &[&quote.currency])?;
    write_capital_totals(&mut sheet, quote, summary.figures.gpus)?;
    write_running_totals(&mut sheet, quote)?;

    sheet.next_row = INPUTS_ROW - 1;
    write_inputs(&mut sheet, quote)?;

    sheet.next_row = SITE_ROW - 1;
    write_site_needs(&mut sheet, &summary.bom.footprint, summary.figures.gpus)?;

    let discounts = costs::write_costs_by_kind(&mut sheet, quote)?;
    costs::write_costs_by_fabric(&mut sheet, project.design(), quote)?;
    write_footnotes(&mut sheet, quote, prices)?;

    if summary.has_errors() {
        write_block_heading(&mut sheet, "Errors in the design", &[])?;
        for error in errors {
            sheet.paragraph(&error.message, &WIDTHS)?;
        }
    }

    let spares = format!("Summary!$B${SPARES_ROW}");
    Ok((sheet.worksheet, SummaryInputCells { spares, discounts }))
}

/// Writes the capital now, the capital per GPU, and what is bought later.
fn write_capital_totals(
    sheet: &mut SheetWriter,
    quote: &Quote,
    gpus: u32,
) -> Result<(), XlsxError> {
    let now = bought_now(quote);
    let formula = format!("SUM({})", column_range(quote, COST));
    let cost = money_cell(formula, quote.capital_cost());
    let row = labelled_row(
        "Capital now, with spares",
        vec![cost],
        now.price_status_cell(quote),
    );
    sheet.push_row(row.map(WorkbookCell::styled_as_total))?;

    let formula = format!(r#"IF(B{GPUS_ROW}>0,B{CAPITAL_ROW}/B{GPUS_ROW},"–")"#);
    let result = match quote.capital_cost_per_gpu(gpus) {
        Some(total) => total.value.0.to_string(),
        None => "–".to_owned(),
    };
    let cost = WorkbookCell::formula(formula, result).number_format(MONEY_FORMAT);
    let status = now.price_status_cell(quote);
    sheet.push_row(labelled_row("Capital per GPU", vec![cost], status))?;

    let later = QuantityFormula {
        formula: column_range(quote, LATER),
        count_for_line: &|line| line.charged_quantity_later,
    };
    let formula = format!("SUM({})", column_range(quote, COST_LATER));
    let cost = money_cell(formula, quote.capital_cost_later());
    let status = later.price_status_cell(quote);
    sheet.push_row(labelled_row(
        "Buy later, for planned growth",
        vec![cost],
        status,
    ))
}

/// Writes the cost of energy, and the total of capital and energy.
fn write_running_totals(sheet: &mut SheetWriter, quote: &Quote) -> Result<(), XlsxError> {
    let power_status = total_remark(quote.typical_power);
    let energy_status = if quote.price_per_kwh.0 > 0.0 {
        power_status
    } else {
        NO_ENERGY_PRICE
    };
    let formula = format!(r#"IF(N(B{ENERGY_PRICE_ROW})>0,"{power_status}","{NO_ENERGY_PRICE}")"#);
    let status = WorkbookCell::formula(formula, energy_status);

    // A year has 8,760 hours.
    let formula = format!("B{TYPICAL_POWER_ROW}*B{PUE_ROW}*8760*B{YEARS_ROW}*B{ENERGY_PRICE_ROW}");
    let cost = money_cell(formula, quote.energy_cost());
    sheet.push_row(labelled_row("Multi-year energy cost", vec![cost], status))?;

    // The total takes the worse of the two remarks: partial first, and then any other.
    let capital_status = bought_now(quote).price_status(quote);
    let is_capital_worse = capital_status.starts_with("Partial")
        || (!energy_status.starts_with("Partial") && capital_status != " ");
    let result = if is_capital_worse {
        capital_status
    } else {
        energy_status
    };
    let formula = format!(
        "IF(OR(LEFT(C{CAPITAL_ROW},7)=\"Partial\",\
         AND(LEFT(C{ENERGY_ROW},7)<>\"Partial\",LEN(C{CAPITAL_ROW})>1)),\
         C{CAPITAL_ROW},C{ENERGY_ROW})"
    );
    let status = WorkbookCell::formula(formula, result);

    let formula = format!("B{CAPITAL_ROW}+B{ENERGY_ROW}");
    let cost = money_cell(formula, quote.total_cost_of_ownership());
    let row = labelled_row("Multi-year total", vec![cost], status);
    sheet.push_row(row.map(WorkbookCell::styled_as_total))
}

/// Writes the terms that the reader can change, each limited to its valid range.
fn write_inputs(sheet: &mut SheetWriter, quote: &Quote) -> Result<(), XlsxError> {
    write_block_heading(sheet, "Inputs", &[])?;

    let mut input = |label: &str, value: f64, pattern: &str, min: f64, max: f64| {
        restrict_input_range(sheet, 1, min, max)?;
        let cell = WorkbookCell::number(value, pattern).styled_as_input();
        sheet.push_row(labelled_row(label, vec![cell], WorkbookCell::blank()))
    };

    let terms = &quote.terms;
    let energy_label = format!("Energy price ({} per kWh)", quote.currency);
    input(
        "Spares on network parts",
        terms.spares,
        PERCENT_FORMAT,
        0.0,
        1.0,
    )?;
    input("Years", f64::from(terms.years), COUNT_FORMAT, 1.0, 30.0)?;
    input("PUE", terms.pue, "0.00", 1.0, 5.0)?;
    input(&energy_label, quote.price_per_kwh.0, "#,##0.000", 0.0, 1e12)
}

/// Writes the design's size, power, heat and weight.
fn write_site_needs(
    sheet: &mut SheetWriter,
    footprint: &SiteFootprint,
    gpus: u32,
) -> Result<(), XlsxError> {
    write_block_heading(sheet, "Size, power and heat", &[])?;

    let mut row = |label: &str, cell: WorkbookCell, remark: &str| {
        let remark = WorkbookCell::text(remark.trim());
        sheet.push_row(labelled_row(label, vec![cell], remark))
    };
    let whole = |value: f64| WorkbookCell::number(value, COUNT_FORMAT);
    let kilowatts = |watts: f64| WorkbookCell::number(watts / 1000.0, "#,##0.0");

    let SiteFootprint {
        typical,
        maximum,
        rack_units,
        kilograms,
        ..
    } = *footprint;
    row("GPUs", whole(gpus.into()), "")?;
    row(
        "Typical power (kW)",
        kilowatts(typical.value.0),
        total_remark(typical),
    )?;
    row(
        "Maximum power (kW)",
        kilowatts(maximum.value.0),
        total_remark(maximum),
    )?;
    row(
        "Optics, included above (kW)",
        kilowatts(footprint.optics.0),
        "",
    )?;
    row(
        "Heat at maximum power (BTU/h)",
        whole(footprint.btu_per_hour()),
        total_remark(maximum),
    )?;
    row("Racks", whole(footprint.racks.into()), "")?;
    row(
        "Rack units",
        whole(rack_units.value.into()),
        total_remark(rack_units),
    )?;
    row(
        "Weight of devices (kg)",
        whole(kilograms.value),
        total_remark(kilograms),
    )
}

/// Writes what the totals rest on, after an empty row.
fn write_footnotes(
    sheet: &mut SheetWriter,
    quote: &Quote,
    prices: &Prices,
) -> Result<(), XlsxError> {
    sheet.next_row += 1;
    sheet.note(
        "Indicative prices are for planning, and are not an offer. \
         A partial total leaves out what has no figure.",
    )?;
    sheet.note(
        "Energy is typical power × PUE, all year round. \
         The multi-year total is capital now plus energy.",
    )?;

    if prices.per_dollar != 1.0 {
        let rate = format_decimals(prices.per_dollar, 6);
        sheet.note(&format!(
            "Indicative prices are converted at {rate} {} to the US dollar.",
            quote.currency
        ))?;
    }
    Ok(())
}

/// Says how far a total can be trusted. No remark is a space, since a formula's empty result
/// would be saved as a zero.
fn total_remark<T>(total: Total<T>) -> &'static str {
    if total.partial {
        "Partial: a device has no figure"
    } else if total.estimated {
        "Includes estimates"
    } else {
        " "
    }
}
