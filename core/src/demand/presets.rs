//! Starting a workload from a published or typical job.

use crate::Refusal;
use crate::catalog::{Catalog, Preset};
use crate::document::{Workload, changes};
use crate::error::suggestion;

/// How a job reads and writes. A preset replaces all of these, and leaves the customer's other answers.
const PATTERN: [&str; 13] = [
    "purpose",
    "read_bytes_per_second_per_gpu",
    "samples_per_second_per_gpu",
    "sample_bytes",
    "write_bytes_per_second_per_gpu",
    "burst_bytes_per_second_per_gpu",
    "server_read_bytes_per_second",
    "server_write_bytes_per_second",
    "random_iops_per_gpu",
    "metadata_iops_per_gpu",
    "batch_bytes",
    "dependent_reads",
    "io_bytes",
];

pub fn preset(id: &str) -> Result<&'static Preset, Refusal> {
    let presets = Catalog::default().presets();
    presets.iter().find(|preset| preset.id == id.to_lowercase()).ok_or_else(|| {
        let known: Vec<&str> = presets.iter().map(|preset| preset.id.as_str()).collect();
        Refusal(format!(
            "There is no preset `{id}`. The presets are {}.{}",
            known.join(", "),
            suggestion(id, known.clone())
        ))
    })
}

pub fn with_preset(workload: &Workload, preset: &Preset) -> Workload {
    let mut keys = changes(workload);
    keys.retain(|key, _| !PATTERN.contains(&key.as_str()));
    keys.extend(preset.workload.value.clone());
    crate::json::from_value(&keys.into()).expect("the tests apply every preset")
}
