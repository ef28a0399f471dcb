//! The report's sections on one storage group's flash: how full it gets, and how fast it wears.

use super::context::{StorageReportContext, format_node_count};
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::text::format_count;
use crate::base::units::{Bytes, format_percent, format_significant};
use crate::catalog::Catalog;
use crate::pipeline::storage_sizing::{StorageGroup, explain_too_few_nodes_for_stripe};

const BYTES_PER_TERABYTE: f64 = 1e12;
const DAYS_PER_YEAR: f64 = 365.0;

/// Describes a group's raw and usable flash, and how much of it the workload fills.
pub(super) fn flash_section(context: StorageReportContext, group: &StorageGroup) -> ReportSection {
    let node = &group.node;
    let failures = context.project.workload.failures;
    let mut section = ReportSection::new("Flash");

    let usable = node.usable_capacity(group.count, failures);
    let Some((node_flash, usable)) = node.flash_capacity().zip(usable) else {
        section
            .add_row("usable_bytes", "Usable", Quantity::Unknown)
            .add_step("The model has no capacity figure");
        return section;
    };

    let total = node_flash.value * group.count;
    let nodes = format_node_count(group.count);
    let total_step = format!("{nodes} × {} = *{total}*", node_flash.value);
    let is_sold_raw = node.storage.usable_bytes.is_none();
    let raw_row = if is_sold_raw {
        section
            .add_row("raw_bytes", "Raw", Some(total))
            .add_step(&total_step)
            .add_steps(node_flash.note.clone())
    } else {
        section
            .add_row("raw_bytes", "Raw", None::<Bytes>)
            .add_step("The model is sold by its usable capacity")
    };
    raw_row.mark_estimate_if(node_flash.is_estimate());

    if let Some(reason) = explain_too_few_nodes_for_stripe(group) {
        section
            .add_row("usable_bytes", "Usable", Quantity::absent("Too few nodes"))
            .add_step(reason);
        return section;
    }

    section
        .add_row("usable_bytes", "Usable", usable)
        .mark_estimate_if(node_flash.is_estimate())
        .add_step(total_step)
        .add_steps(deduction_steps(context, group, total));
    add_fill_rows(&mut section, context, group, total, usable);
    add_overprovisioning_row(&mut section, group, total);
    section
}

/// Compares a group's wear with its drives' rating. `job_writes` is the whole job's, in a day.
pub(super) fn endurance_section(
    context: StorageReportContext,
    group: &StorageGroup,
    job_writes: Option<Bytes>,
) -> ReportSection {
    let node = &group.node;
    let mut section = ReportSection::new("Endurance");
    let (Some(job_writes), Some(node_flash), Some(rated_writes)) = (
        job_writes,
        node.flash_capacity(),
        node.rated_lifetime_writes(),
    ) else {
        section
            .add_row("dwpd", "Drive writes per day", Quantity::Unknown)
            .add_step("This needs the capacity, and a day's writes");
        return section;
    };

    // Protection and write amplification both multiply what reaches the flash.
    let share = data_share(context, group);
    let group_writes = job_writes * share;
    let protection = node.effective_protection(group.count).raw_to_data_ratio();
    let amplification = context.project.workload.write_amplification;
    let flash_writes = group_writes * (protection * amplification);
    let total_flash = node_flash.value * group.count;
    let dwpd = flash_writes.0 / total_flash.0;

    let rating = node.dwpd();
    section
        .add_row("dwpd", "Drive writes per day", Quantity::Number(dwpd))
        .set_suffix(format!(" of {} DWPD", format_significant(rating.value)))
        .mark_estimate_if(rating.is_estimate())
        .add_steps(share_step(job_writes, share))
        .add_step(format!(
            "{group_writes} per day × {} for protection × {} for write amplification = \
             *{flash_writes}*",
            format_significant(protection),
            format_significant(amplification)
        ))
        .add_step(format!(
            "{flash_writes} ÷ {total_flash} of flash = *{}*",
            format_significant(dwpd)
        ))
        .add_steps(rating.note.clone());

    add_lifetime_rows(
        &mut section,
        context,
        group,
        node_flash.value,
        rated_writes,
        dwpd,
    );
    section
}

/// Returns a group's share of the data, and so of the wear, which spread by size.
fn data_share(context: StorageReportContext, group: &StorageGroup) -> f64 {
    let all_flash: f64 = context
        .sizing
        .groups
        .iter()
        .filter(|peer| peer.node.is_wired || peer.node.group == group.node.group)
        .map(flash_bytes)
        .sum();

    let share = flash_bytes(group) / all_flash;

    // A group with no capacity figure has no share to compute, and is given the whole.
    if share > 0.0 { share } else { 1.0 }
}

/// Returns a group's flash in bytes, or 0 if its model has no figure.
fn flash_bytes(group: &StorageGroup) -> f64 {
    match group.node.flash_capacity() {
        Some(node_flash) => (node_flash.value * group.count).0,
        None => 0.0,
    }
}

/// Returns the step from the whole job's amount to one group's, if other groups take some.
fn share_step(whole: Bytes, share: f64) -> Option<String> {
    if share >= 1.0 {
        return None;
    }

    let part = whole * share;
    let percent = format_percent(share);
    Some(format!(
        "The group has {percent} of all the flash: {whole} × {percent} = *{part}*"
    ))
}

/// Returns the steps from a group's total flash down to its usable capacity.
fn deduction_steps(
    context: StorageReportContext,
    group: &StorageGroup,
    total: Bytes,
) -> Vec<String> {
    let node = &group.node;
    let failures = context.project.workload.failures;
    let spare_nodes = node
        .spare_capacity_nodes(group.count, failures)
        .min(group.count);
    let stripe = node.effective_protection(group.count);
    let reserve = node.system_reserve_share();

    let deductions = [
        (
            1.0 - f64::from(spare_nodes) / f64::from(group.count),
            format!("Less {} of spare space", format_node_count(spare_nodes)),
        ),
        (1.0 / stripe.raw_to_data_ratio(), format!("With {stripe}")),
        (
            1.0 - reserve,
            format!("Less the system's reserve of {}", format_percent(reserve)),
        ),
        (
            1.0 - node.overprovisioning,
            format!(
                "Less {} of overprovisioning",
                format_percent(node.overprovisioning)
            ),
        ),
    ];

    let mut remaining = total;
    let mut steps = Vec::new();
    for (kept_share, description) in deductions {
        if kept_share < 1.0 {
            remaining = remaining * kept_share;
            steps.push(format!("{description}: *{remaining}*"));
        }
    }
    steps
}

/// Adds the share of the usable flash that the workload fills, and the raw flash behind it.
fn add_fill_rows(
    section: &mut ReportSection,
    context: StorageReportContext,
    group: &StorageGroup,
    total: Bytes,
    usable: Bytes,
) {
    let job_data = context.sizing.demand.flash_capacity;
    let share = data_share(context, group);
    let group_data = job_data * share;
    let fill = Some(group_data.0 / usable.0).filter(|fill| fill.is_finite());
    section
        .add_row("fill", "Used by the workload", fill.map(Quantity::Share))
        .add_steps(share_step(job_data, share))
        .add_step(format!("{group_data} of {usable}"));

    // A model that is sold by its usable capacity has no raw figure.
    let needed_raw = match group.node.storage.usable_bytes {
        Some(_) => None,
        None => fill.map(|fill| total * fill),
    };
    let usable_percent = format_percent(usable.0 / total.0);
    section
        .add_row("needed_raw_bytes", "Raw capacity used", needed_raw)
        .add_step(format!(
            "{group_data}, where {usable_percent} of the raw flash is usable"
        ));
}

/// Adds the flash that is kept empty.
fn add_overprovisioning_row(section: &mut ReportSection, group: &StorageGroup, total: Bytes) {
    let share = group.node.overprovisioning;
    let percent = format_percent(share);
    let row = section
        .add_row("overprovisioning_bytes", "Overprovisioning", total * share)
        .add_step(format!(
            "{percent} of {total} is kept empty, beyond the drives' own spare area"
        ));

    // The catalog's note applies only while the catalog's figure is in use.
    if let Some(catalog_share) = &group.node.storage.overprovisioning
        && catalog_share.value == share
    {
        row.add_steps(catalog_share.note.clone());
    }
}

/// Adds the terabytes written to each drive, their rating, and the years until it is reached.
///
/// `node_flash` and `rated_writes` are for one node, which counts as one drive if its drives are
/// not known.
fn add_lifetime_rows(
    section: &mut ReportSection,
    context: StorageReportContext,
    group: &StorageGroup,
    node_flash: Bytes,
    rated_writes: Bytes,
    dwpd: f64,
) {
    let (unit, units_per_node) = match &group.node.storage.drives {
        Some(drives) => ("drive", drives.value),
        None => ("node", 1),
    };
    let unit_share = 1.0 / f64::from(units_per_node);
    let unit_size = node_flash * unit_share;

    let service_years = context.project.workload.service_years;
    let written = unit_size * (dwpd * DAYS_PER_YEAR * f64::from(service_years));
    let label = format!("Written per {unit}");
    section
        .add_row("tbw", &label, terabytes_written(written))
        .add_step(format!(
            "{} DWPD × {unit_size} × 365 days × {}",
            format_significant(dwpd),
            format_count(service_years, "year", "years")
        ));

    let rating = group.node.dwpd();
    let rated_years = Catalog::default().storage_defaults().rated_years.value;
    let rated_tbw = terabytes_written(rated_writes * unit_share);
    section
        .add_row("rated_tbw", "Rated endurance", rated_tbw)
        .mark_estimate_if(rating.is_estimate())
        .add_step(format!(
            "{} DWPD × {unit_size} × 365 days × {rated_years} years",
            format_significant(rating.value)
        ));

    let life = Quantity::Years(f64::from(rated_years) * rating.value / dwpd);
    section
        .add_row("drive_life_years", "Expected wear-out", life)
        .mark_estimate_if(true)
        .add_step("The rating, over a year's writes")
        .add_step("Ratings are for small random writes. Large sequential ones wear a drive less");
}

fn terabytes_written(bytes: Bytes) -> Quantity {
    Quantity::TerabytesWritten(bytes.0 / BYTES_PER_TERABYTE)
}
