//! `closplan export`.

use std::io::IsTerminal;

use clap::ValueEnum;
use closplan_core::Refusal;
use closplan_core::schedule::cables_csv;
use closplan_sheets::write_workbook;

use crate::demand::plan;
use crate::prices::Priced;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// The bill of materials
    BomCsv,
    /// A workbook with a summary, the bill of materials and the cable schedule
    BomXlsx,
    /// The cable schedule
    CablesCsv,
    /// The storage acceptance plan, as Markdown
    Acceptance,
    /// The fio job file for the gate at half scale
    #[value(name = "fio-50")]
    FioHalf,
    /// The fio job file for the gate at full scale
    #[value(name = "fio-100")]
    FioFull,
}

/// Gives what goes to standard output, which is nothing where there is a path.
pub fn write(format: Format, priced: &Priced, path: Option<&str>) -> Result<Vec<u8>, Refusal> {
    if format == Format::BomXlsx && path.is_none() && std::io::stdout().is_terminal() {
        return Err(Refusal("A workbook is not text. Give it a file with `-o PATH`.".into()));
    }
    let Priced { project, analysis, prices, quote } = priced;
    let bytes = match format {
        Format::BomCsv => quote.to_csv(project.design()).into(),
        Format::BomXlsx => write_workbook(project, analysis, prices)?,
        Format::CablesCsv => cables_csv(project.design(), analysis).into(),
        Format::Acceptance => plan(project, analysis)?.to_markdown().into(),
        Format::FioHalf => plan(project, analysis)?.gates.remove(0).job_file.into(),
        Format::FioFull => plan(project, analysis)?.gates.remove(1).job_file.into(),
    };
    let Some(path) = path else { return Ok(bytes) };
    save(path, &bytes).map(|()| Vec::new())
}

pub fn save(path: &str, bytes: &[u8]) -> Result<(), Refusal> {
    std::fs::write(path, bytes).map_err(|error| Refusal(format!("Cannot write {path}: {error}.")))
}
