//! The Cables sheet: one row a link.

use closplan_core::base::units::format_thousands;
use closplan_core::design::Design;
use closplan_core::pipeline::Analysis;
use closplan_core::pipeline::cable_schedule::{CableEnd, CableRow, all_cable_rows};
use rust_xlsxwriter::{Worksheet, XlsxError};

use super::cells::{Column, SheetWriter, WorkbookCell};

/// A link takes about 5 kB while the workbook is built, and a browser has only a few gigabytes.
const MAX_LINKS: u32 = 150_000;

/// Writes the Cables sheet, which holds only a warning if the design has too many links.
pub fn sheet(design: &Design, analysis: &Analysis) -> Result<Worksheet, XlsxError> {
    let link_count = analysis.map.links.len() as u32;
    if link_count > MAX_LINKS {
        let mut sheet = SheetWriter::new("Cables", [120.0])?;
        sheet.warning(&format!(
            "The schedule has {} links, and the workbook lists at most {}. \
             Export it as CSV instead.",
            format_thousands(link_count),
            format_thousands(MAX_LINKS)
        ))?;
        return Ok(sheet.worksheet);
    }

    let rows = all_cable_rows(design, analysis);
    let columns = columns(&rows);
    let last_column = columns.len() as u16 - 1;

    let mut sheet = SheetWriter::with_table("Cables", columns, 1)?;
    for row in rows {
        sheet.push_row(link_cells(&row))?;
    }
    sheet.worksheet.autofilter(0, 0, link_count, last_column)?;
    Ok(sheet.worksheet)
}

/// Lists the columns, in the order of [`link_cells`]. The rows decide their widths.
fn columns(rows: &[CableRow]) -> Vec<Column> {
    let mut columns = vec![
        text_column("Label", rows, |row| &row.label),
        text_column("Fabric", rows, |row| &row.fabric),
        number_column("Gb/s"),
    ];
    columns.extend(end_columns("From", rows, |row| &row.from));
    columns.extend(end_columns("To", rows, |row| &row.to));
    columns.extend([
        text_column("Cable or fibre", rows, |row| &row.part),
        number_column("Count"),
        number_column("Length (m)"),
    ]);
    columns
}

/// Lists the columns of one end of a link, in the order of [`end_cells`]. Their titles start with
/// `side`.
fn end_columns(side: &str, rows: &[CableRow], end: fn(&CableRow) -> &CableEnd) -> [Column; 7] {
    [
        text_column(&format!("{side} device"), rows, |row| &end(row).device),
        text_column(&format!("{side} rack"), rows, |row| &end(row).rack),
        number_column(&format!("{side} U")),
        text_column(&format!("{side} port"), rows, |row| &end(row).port),
        number_column(&format!("{side} cage")),
        number_column(&format!("{side} lanes")),
        text_column(&format!("{side} module"), rows, |row| &end(row).module),
    ]
}

/// Creates a column that is as wide as its longest text, within limits.
fn text_column(title: &str, rows: &[CableRow], text: impl Fn(&CableRow) -> &str) -> Column {
    let longest = rows.iter().map(|row| text(row).chars().count()).max();
    Column::indented(title, longest.unwrap_or(0).clamp(7, 48) as f64 + 4.0)
}

fn number_column(title: &str) -> Column {
    Column::number(title, 9.0)
}

/// Returns one link's row, in the order of [`columns`].
fn link_cells(row: &CableRow) -> Vec<WorkbookCell> {
    let part = if row.part.is_empty() {
        "nothing fits"
    } else {
        &row.part
    };

    let mut cells = vec![
        text_cell(&row.label),
        text_cell(&row.fabric),
        number_cell(Some(row.speed.0 as f64)),
    ];
    cells.extend(end_cells(&row.from));
    cells.extend(end_cells(&row.to));
    cells.extend([
        text_cell(part),
        number_cell(Some(row.count)),
        number_cell(row.metres.map(|metres| metres.0)),
    ]);
    cells
}

/// Returns the cells of one end of a link, in the order of [`end_columns`].
fn end_cells(end: &CableEnd) -> [WorkbookCell; 7] {
    let (first, last) = end.lanes;
    let lanes = if first == last {
        first.to_string()
    } else {
        format!("{first}–{last}")
    };
    [
        text_cell(&end.device),
        text_cell(&end.rack),
        number_cell(end.unit),
        text_cell(&end.port),
        number_cell(Some(end.cage)),
        WorkbookCell::text(&lanes).right_aligned(),
        text_cell(&end.module),
    ]
}

fn text_cell(text: &str) -> WorkbookCell {
    WorkbookCell::text(text).indented()
}

fn number_cell(value: Option<impl Into<f64>>) -> WorkbookCell {
    WorkbookCell::optional(value, "General")
}
