//! Lists a job's interruptions by cause, each with its working.

use super::results::InterruptionCause;
use crate::base::explanation::Explanation;
use crate::base::units::{Seconds, format_percent, format_significant};
use crate::catalog::Catalog;
use crate::design::Workload;
use crate::pipeline::failure_rates::{FailingPart, JobParts, YEAR};

/// The month that interruptions are counted in, as the storage report's lost hours are.
pub(super) const MONTH: Seconds = Seconds(30.0 * Seconds::DAY.0);

/// Lists the kinds of part that the job depends on, with the most interruptions first.
pub(super) fn interruption_causes(workload: &Workload, parts: &JobParts) -> Vec<InterruptionCause> {
    let mut causes: Vec<InterruptionCause> = Vec::new();

    for part in FailingPart::ALL {
        if parts.count(part).total() == 0.0 {
            continue;
        }

        let cause = describe_cause(workload, parts, part);
        let position = causes.partition_point(|earlier| {
            earlier.interruptions_per_month >= cause.interruptions_per_month
        });
        causes.insert(position, cause);
    }
    causes
}

/// Returns the factor that brings the parts' interruptions to a stated time between failures.
pub(super) fn stated_mtbf_factor(workload: &Workload, parts: &JobParts) -> f64 {
    let from_parts = parts.interruptions_per_year(workload);

    match workload.mtbf_seconds {
        Some(stated) if from_parts > 0.0 => YEAR / stated / from_parts,
        _ => 1.0,
    }
}

/// Works out how often one kind of part fails and interrupts the job, with the steps that show it.
fn describe_cause(workload: &Workload, parts: &JobParts, part: FailingPart) -> InterruptionCause {
    let names = PartNames::of(part);
    let count = parts.count(part).total();
    let rate = workload.constant(part.rate_id());
    let failures = count * rate * (MONTH / YEAR);
    let interruptions = parts.interruptions_by(part, workload) * (MONTH / YEAR);

    let mut working = Explanation::default();
    working.push_step(format!(
        "{} {} × {} per year × 30 ÷ 365 = *{}* per month",
        format_significant(count),
        if count == 1.0 { names.one } else { names.many },
        format_significant(rate),
        format_significant(failures)
    ));
    working.0.extend(rate_source(workload, part));
    explain_survival(workload, parts, part, &mut working);
    working.push_step(format!(
        "That makes *{}* interruptions per month",
        format_significant(interruptions)
    ));

    let factor = stated_mtbf_factor(workload, parts);
    if workload.mtbf_seconds.is_some() {
        working.push_step(format!(
            "× {} to match the workload's time between failures: *{}*",
            format_significant(factor),
            format_significant(interruptions * factor)
        ));
    }

    InterruptionCause {
        key: names.key.to_owned(),
        label: names.label.to_owned(),
        is_network: part.is_network(),
        parts: count.round() as u32,
        failures_per_month: failures * factor,
        interruptions_per_month: interruptions * factor,
        working,
    }
}

/// Says where a part's failure rate comes from.
fn rate_source(workload: &Workload, part: FailingPart) -> Option<String> {
    if workload.constants.contains_key(part.rate_id()) {
        return Some("The rate is as entered in the workload".to_owned());
    }

    let constant = Catalog::default().job_constant(part.rate_id())?;
    constant.default.note.clone()
}

/// Adds the steps on the failures that the job rides through.
fn explain_survival(
    workload: &Workload,
    parts: &JobParts,
    part: FailingPart,
    working: &mut Explanation,
) {
    if part == FailingPart::Flaps {
        working.push_step(format!(
            "An estimated {} of flaps outlast the transport's retries",
            format_percent(part.lasting_share(workload))
        ));
    }

    let count = parts.count(part);
    if part.is_network() && count.sole > 0.0 {
        working.push_step(format!(
            "There is no alternate path for {} of them",
            format_significant(count.sole)
        ));
    }
    if count.redundant > 0.0 {
        working.push_step(format!(
            "There is an alternate path for {} of them, and an assumed {} of failovers fail",
            format_significant(count.redundant),
            format_percent(workload.constant("failed_failover_share"))
        ));
    }
}

/// The words for a kind of part.
struct PartNames {
    /// The key in the command line's JSON.
    key: &'static str,
    label: &'static str,
    /// What is counted, in the singular and the plural.
    one: &'static str,
    many: &'static str,
}

impl PartNames {
    /// Looks up the words for a kind of part.
    fn of(part: FailingPart) -> Self {
        let [key, label, one, many] = match part {
            FailingPart::Gpus => ["gpus", "GPUs", "GPU", "GPUs"],
            FailingPart::Servers => ["servers", "Other server parts", "server", "servers"],
            FailingPart::Software => ["software", "Software", "GPU", "GPUs"],
            FailingPart::Nics => ["nics", "NICs", "NIC", "NICs"],
            FailingPart::ServerOptics => {
                ["server_optics", "Optics in servers", "module", "modules"]
            }
            FailingPart::LeafOptics => [
                "leaf_optics",
                "Optics on leaf downlinks",
                "module",
                "modules",
            ],
            FailingPart::UplinkOptics => {
                ["uplink_optics", "Optics on uplinks", "module", "modules"]
            }
            FailingPart::HostLinks => ["host_links", "Host links", "link", "links"],
            FailingPart::SpineLinks => {
                ["spine_links", "Leaf-spine and peer links", "link", "links"]
            }
            FailingPart::CoreLinks => ["core_links", "Spine-core links", "link", "links"],
            FailingPart::Flaps => ["link_flaps", "Link flaps", "link", "links"],
            FailingPart::Leaves => ["leaves", "Leaves", "switch", "switches"],
            FailingPart::Spines => ["spines", "Spines", "switch", "switches"],
            FailingPart::CoreSwitches => ["core_switches", "Core switches", "switch", "switches"],
        };

        Self {
            key,
            label,
            one,
            many,
        }
    }
}
