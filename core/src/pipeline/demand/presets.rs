//! Starts a workload from a published or typical job.

use crate::base::error::did_you_mean;
use crate::base::{ErrorCode, InputError, json};
use crate::catalog::{Catalog, WorkloadPreset};
use crate::design::{ServingSettings, Workload, non_default_fields};

/// The workload keys that describe how a job reads and writes. A preset replaces all of them, and
/// leaves the customer's other answers alone.
const IO_PATTERN_KEYS: [&str; 13] = [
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

/// Looks up a preset by its id, in any case. The error lists the presets that exist.
pub fn find_preset(id: &str) -> Result<&'static WorkloadPreset, InputError> {
    let presets = Catalog::default().workload_presets();
    let lowercase_id = id.to_lowercase();
    if let Some(preset) = presets.iter().find(|preset| preset.id == lowercase_id) {
        return Ok(preset);
    }

    let known_ids: Vec<&str> = presets.iter().map(|preset| preset.id.as_str()).collect();
    let message = format!(
        "There is no preset `{id}`. The presets are {}.{}",
        known_ids.join(", "),
        did_you_mean(id, known_ids.clone())
    );
    Err(InputError::new(ErrorCode::UnknownName, message))
}

/// Returns a copy of a workload that reads and writes as the preset does.
pub fn with_preset(workload: &Workload, preset: &WorkloadPreset) -> Workload {
    // A preset is a partial workload in JSON, so the two are merged key by key.
    let mut fields = non_default_fields(workload);
    fields.retain(|key, _| !IO_PATTERN_KEYS.contains(&key.as_str()));

    // A model would win over the size that the preset gives.
    if preset.workload.value.contains_key("parameters") {
        fields.remove("model");
    }
    fields.extend(preset.workload.value.clone());
    let mut merged: Workload =
        json::from_value(&fields.into()).expect("the tests apply every preset");

    // A preset's model stands in only where the customer has named none.
    if preset.workload.value.contains_key("model") && workload.model.is_some() {
        merged.model.clone_from(&workload.model);
    }

    // Of the service's settings, only its use of storage is a preset's to give.
    let has_service = preset.workload.value.contains_key("serving");
    let of_preset = if has_service {
        merged.serving
    } else {
        ServingSettings::default()
    };
    merged.serving = ServingSettings {
        reused_share: of_preset.reused_share,
        cache_seconds: of_preset.cache_seconds,
        lookups_per_request: of_preset.lookups_per_request,
        ..workload.serving.clone()
    };
    merged
}
