//! Formats a report's figures with their working, the same way for every command that has them.

use closplan_core::base::explanation::{ReportRow, ReportSection};
use serde_json::{Map, Value};

use crate::table::section;

/// Puts each figure under its key. `working` has the steps behind each figure by the same keys, and
/// `estimates` lists the keys of the figures that are estimates.
pub fn sections_json<'a>(sections: impl IntoIterator<Item = &'a ReportSection>) -> Value {
    let mut figures = Map::new();
    let mut working = Map::new();
    let mut estimate_keys = Vec::new();
    for row in sections.into_iter().flat_map(|section| &section.rows) {
        figures.insert(row.key.clone(), row.quantity.to_json());
        working.insert(row.key.clone(), row.working.plain_steps().into());
        if row.is_estimate {
            estimate_keys.push(row.key.clone());
        }
    }

    let mut object = Value::Object(figures);
    object["working"] = working.into();
    object["estimates"] = estimate_keys.into();
    object
}

/// Formats a section as a table of figures, values and working.
pub fn section_table(report_section: &ReportSection) -> String {
    let rows = report_section.rows.iter().flat_map(figure_rows);
    section(
        &report_section.title,
        ["Figure", "Value", "Calculation"],
        rows,
    )
}

/// Formats a figure beside the first step of its working, with a row for each further step.
fn figure_rows(figure: &ReportRow) -> Vec<[String; 3]> {
    let mut value = figure.text();
    if figure.is_estimate {
        value += " (est.)";
    }

    let mut steps = figure.working.plain_steps().into_iter();
    let first_step = steps.next().unwrap_or_default();
    let mut rows = vec![[figure.label.clone(), value, first_step]];
    for step in steps {
        rows.push([String::new(), String::new(), step]);
    }
    rows
}
