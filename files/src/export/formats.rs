//! The table of export formats, which the command line, the page and the fuzzer all read.
//!
//! [`ExportFormat::info`] describes each format and [`write()`] writes it. They are apart so that
//! the page can list the formats without linking the large libraries behind some of them. In the
//! browser, only the `files` worker calls `write`.

use closplan_core::base::{ErrorCode, InputError};
use closplan_core::design::Project;
use closplan_core::pipeline::Analysis;
use closplan_core::storage_report::{AcceptancePlan, acceptance_plan};
use serde::{Deserialize, Serialize};

use super::acceptance_markdown::acceptance_markdown;
use super::bom_csv::bom_csv;
use super::cables_csv::cables_csv;
use super::file_name::option_file_name;
use super::fio_job_file::fio_job_file;
use super::settings::ExportSettings;
use super::wired_design::WiredDesign;
use super::workbook::write_workbook;
use super::{containerlab, diagram, dot, netbox, proposal, slurm};

/// A kind of file that Closplan can export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportFormat {
    Proposal,
    BomXlsx,
    TopologySvg,
    Svg,
    Drawio,
    BomCsv,
    CablesCsv,
    Netbox,
    Dot,
    Slurm,
    Containerlab,
    Acceptance,
    FioHalf,
    FioFull,
}

/// How a format is named, described and saved.
pub struct FormatInfo {
    /// The argument of `closplan export`.
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// The end of the file's name. See [`ExportFormat::file_name`].
    pub suffix: &'static str,
    pub media_type: &'static str,
    /// Whether the file can show prices. Only the writers of such formats are given the user's
    /// prices.
    pub can_hold_prices: bool,
    pub purpose: ExportPurpose,
}

/// Decides where the page offers a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportPurpose {
    /// The export dialog's first column.
    Customer,
    /// The export dialog's second column.
    Build,
    /// The Storage view, beside the acceptance plan. Each button there is added by hand.
    Acceptance,
}

impl ExportFormat {
    /// Every format, in the order in which they are offered.
    pub const ALL: &[Self] = &[
        Self::Proposal,
        Self::BomXlsx,
        Self::TopologySvg,
        Self::Svg,
        Self::Drawio,
        Self::BomCsv,
        Self::CablesCsv,
        Self::Netbox,
        Self::Dot,
        Self::Slurm,
        Self::Containerlab,
        Self::Acceptance,
        Self::FioHalf,
        Self::FioFull,
    ];

    /// Returns the format's entry in the table.
    pub fn info(self) -> FormatInfo {
        match self {
            Self::Proposal => FormatInfo {
                name: "proposal",
                title: "Proposal",
                description: "One HTML file, ready to send or to print as a PDF.",
                suffix: "-proposal.html",
                media_type: "text/html",
                can_hold_prices: true,
                purpose: ExportPurpose::Customer,
            },
            Self::BomXlsx => FormatInfo {
                name: "bom-xlsx",
                title: "Workbook",
                description: "The summary, the bill of materials and the cables, \
                              with live formulas.",
                suffix: ".xlsx",
                media_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
                can_hold_prices: true,
                purpose: ExportPurpose::Customer,
            },
            Self::TopologySvg => FormatInfo {
                name: "topology-svg",
                title: "Topology as SVG",
                description: "Every fabric's switches, servers and links.",
                suffix: "-topology.svg",
                media_type: "image/svg+xml",
                can_hold_prices: false,
                purpose: ExportPurpose::Customer,
            },
            Self::Svg => FormatInfo {
                name: "svg",
                title: "Diagram as SVG",
                description: "The cards of the Design view.",
                suffix: ".svg",
                media_type: "image/svg+xml",
                can_hold_prices: false,
                purpose: ExportPurpose::Customer,
            },
            Self::Drawio => FormatInfo {
                name: "drawio",
                title: "Diagram for draw.io",
                description: "Editable, with a page for each fabric.",
                suffix: ".drawio",
                media_type: "application/xml",
                can_hold_prices: false,
                purpose: ExportPurpose::Customer,
            },
            Self::BomCsv => FormatInfo {
                name: "bom-csv",
                title: "Bill of materials",
                description: "CSV, one row per part.",
                suffix: "-bom.csv",
                media_type: "text/csv",
                can_hold_prices: true,
                purpose: ExportPurpose::Build,
            },
            Self::CablesCsv => FormatInfo {
                name: "cables-csv",
                title: "Cable schedule",
                description: "CSV, one row per link.",
                suffix: "-cables.csv",
                media_type: "text/csv",
                can_hold_prices: false,
                purpose: ExportPurpose::Build,
            },
            Self::Netbox => FormatInfo {
                name: "netbox",
                title: "NetBox",
                description: "Import files in order, as one archive.",
                suffix: "-netbox.zip",
                media_type: "application/zip",
                can_hold_prices: false,
                purpose: ExportPurpose::Build,
            },
            Self::Dot => FormatInfo {
                name: "dot",
                title: "Topology DOT",
                description: "For NVIDIA Air and Cumulus PTM.",
                suffix: "-topology.dot",
                media_type: "text/vnd.graphviz",
                can_hold_prices: false,
                purpose: ExportPurpose::Build,
            },
            Self::Slurm => FormatInfo {
                name: "slurm",
                title: "Slurm",
                description: "A topology.conf of scalable units and pods.",
                suffix: "-topology.conf",
                media_type: "text/plain",
                can_hold_prices: false,
                purpose: ExportPurpose::Build,
            },
            Self::Containerlab => FormatInfo {
                name: "containerlab",
                title: "containerlab",
                description: "A slice of the design, with its port names.",
                suffix: ".clab.yml",
                media_type: "application/yaml",
                can_hold_prices: false,
                purpose: ExportPurpose::Build,
            },
            Self::Acceptance => FormatInfo {
                name: "acceptance",
                title: "Storage acceptance plan",
                description: "Markdown, with the gates and the failure drills.",
                suffix: "-acceptance.md",
                media_type: "text/markdown",
                can_hold_prices: false,
                purpose: ExportPurpose::Acceptance,
            },
            Self::FioHalf => FormatInfo {
                name: "fio-50",
                title: "Gate at half scale",
                description: "A job file for fio.",
                suffix: "gate-50.fio",
                media_type: "text/plain",
                can_hold_prices: false,
                purpose: ExportPurpose::Acceptance,
            },
            Self::FioFull => FormatInfo {
                name: "fio-100",
                title: "Gate at full scale",
                description: "A job file for fio.",
                suffix: "gate-100.fio",
                media_type: "text/plain",
                can_hold_prices: false,
                purpose: ExportPurpose::Acceptance,
            },
        }
    }

    /// Finds a format by its name on the command line.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|format| format.info().name == name)
    }

    /// Returns whether the format's files are text, as opposed to binary.
    pub fn is_text(self) -> bool {
        let media_type = self.info().media_type;
        media_type.starts_with("text/")
            || media_type.ends_with("json")
            || media_type.ends_with("xml")
            || media_type.ends_with("yaml")
    }

    /// Returns the file's name: the names of the project and its shown option, then the suffix.
    pub fn file_name(self, project: &Project) -> String {
        let suffix = self.info().suffix;
        match self {
            // The commands in a job file call it by this name alone.
            Self::FioHalf | Self::FioFull => suffix.to_owned(),
            _ => option_file_name(project, suffix),
        }
    }
}

/// Writes the project's shown design in a format, at the project's prices. The proposal's link
/// never carries those prices.
pub fn write(
    format: ExportFormat,
    project: &Project,
    analysis: &Analysis,
    settings: &ExportSettings,
) -> Result<Vec<u8>, InputError> {
    // Each format computes only what it needs, and fails only for the lack of that.
    let wired = || wire_nonempty_design(project, analysis);
    let plan = || require_acceptance_plan(project, analysis);

    Ok(match format {
        ExportFormat::Proposal => proposal::write(&wired()?, settings).into(),
        ExportFormat::BomXlsx => {
            let prices = project.prices.clone().unwrap_or_default();
            write_workbook(project, analysis, &prices)?
        }
        ExportFormat::TopologySvg => diagram::write_topology_svg(&wired()?).into(),
        ExportFormat::Svg => diagram::write_svg(&wired()?).into(),
        ExportFormat::Drawio => diagram::write_drawio(&wired()?).into(),
        ExportFormat::BomCsv => bom_csv(project, &analysis.summary.bom).into(),
        ExportFormat::CablesCsv => cables_csv(project.design(), analysis).into(),
        ExportFormat::Netbox => netbox::write_archive(&wired()?)?,
        ExportFormat::Dot => dot::write(&wired()?, settings).into(),
        ExportFormat::Slurm => slurm::write(&wired()?)?.into(),
        ExportFormat::Containerlab => containerlab::write(&wired()?, settings)?.into(),
        ExportFormat::Acceptance => acceptance_markdown(&plan()?).into(),
        ExportFormat::FioHalf => fio_job_file(&plan()?.gates[0]).into(),
        ExportFormat::FioFull => fio_job_file(&plan()?.gates[1]).into(),
    })
}

/// Prepares the look-ups that most writers take. Fails if the design has no devices to write.
fn wire_nonempty_design<'a>(
    project: &'a Project,
    analysis: &'a Analysis,
) -> Result<WiredDesign<'a>, InputError> {
    if project.design().groups.is_empty() {
        let message = "The design is empty, so there is nothing to export.";
        return Err(InputError::new(ErrorCode::Impossible, message));
    }
    Ok(WiredDesign::new(project, analysis))
}

/// Builds the storage acceptance plan, or fails with the reason why the design has none.
fn require_acceptance_plan(
    project: &Project,
    analysis: &Analysis,
) -> Result<AcceptancePlan, InputError> {
    acceptance_plan(project, analysis)
        .map_err(|error| error.introduced_by("There is no acceptance plan."))
}
