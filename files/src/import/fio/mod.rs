//! Reads the JSON output of fio, the storage benchmark. `docs/reference/fio.md` gives the rules.
//!
//! `find_report` picks the report out of the file, and `jobs` reads its jobs, each through
//! `job_entry`. This file adds the jobs up by group, into the types of `report` and `measurement`.

mod find_report;
mod job_entry;
mod jobs;
mod measurement;
mod report;

use std::collections::{BTreeMap, BTreeSet};

use closplan_core::base::InputError;
use closplan_core::base::error::ensure;
use closplan_core::base::text::format_count;
use closplan_core::file_format::decode_text;
use job_entry::FioJob;
pub use measurement::FioMeasurement;
pub use report::{FioJobGroup, FioReport};

/// The name of fio's version is cut to this many characters.
const MAX_VERSION_CHARS: usize = 60;

/// Reads what a fio run measured, from the file that `--output-format=json` wrote.
pub fn read_fio(bytes: &[u8]) -> Result<FioReport, InputError> {
    let mut warnings = Vec::new();
    let document = find_report::last_report(&decode_text(bytes)?, &mut warnings)?;
    let jobs = jobs::read_jobs(&document, &mut warnings)?;

    let groups = add_up_groups(&jobs);
    ensure!(
        !groups.is_empty(),
        Missing,
        "The fio run read and wrote nothing. {}",
        jobs::explain_empty_run(&jobs)
    );
    warn_about_groups(&groups, &mut warnings);

    let version = document["fio version"].as_str().unwrap_or("fio");
    let clients: BTreeSet<&String> = jobs.iter().map(|job| &job.client).collect();
    Ok(FioReport {
        version: version.chars().take(MAX_VERSION_CHARS).collect(),
        client_count: clients.len() as u32,
        groups,
        is_rate_limited: jobs.iter().all(|job| job.is_rate_limited),
        warnings,
    })
}

/// Adds up the jobs of each reporting group, and leaves out groups that neither read nor wrote.
fn add_up_groups(jobs: &[FioJob]) -> Vec<FioJobGroup> {
    let mut jobs_by_group: BTreeMap<u64, Vec<&FioJob>> = BTreeMap::new();
    for job in jobs {
        jobs_by_group.entry(job.group_id).or_default().push(job);
    }

    let mut groups = Vec::new();
    for group_jobs in jobs_by_group.values() {
        let reads = group_jobs.iter().filter_map(|job| job.read);
        let writes = group_jobs.iter().filter_map(|job| job.write);
        let group = FioJobGroup {
            name: group_jobs[0].name.clone(),
            read: reads.reduce(FioMeasurement::add_concurrent),
            write: writes.reduce(FioMeasurement::add_concurrent),
        };
        if group.read.is_some() || group.write.is_some() {
            groups.push(group);
        }
    }
    groups
}

/// Warns where the way that jobs were grouped changes what the figures mean.
fn warn_about_groups(groups: &[FioJobGroup], warnings: &mut Vec<String>) {
    if groups.len() > 1 {
        let count = format_count(groups.len() as u32, "group", "groups");
        warnings.push(format!(
            "Its {count} of jobs may have run in turn, so each figure is the best group's."
        ));
    }

    if groups
        .iter()
        .any(|group| group.read.is_some() && group.write.is_some())
    {
        warnings.push(
            "Reads and writes ran together, so each is less than the storage does alone."
                .to_owned(),
        );
    }
}
