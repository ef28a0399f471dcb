//! The form for the workload, which is shown one section at a time.

use closplan_core::base::parse;
use closplan_core::base::units::{Money, format_decimals, format_percent, format_significant};
use closplan_core::catalog::{Catalog, WorkloadPreset};
use closplan_core::design::{Edit, Workload};
use closplan_core::pipeline::demand::with_preset;

use super::builder::{FormBuilder, changed, count_up_to, parse_count_or_zero, unless_zero};
use super::job::{add_gpu_count, add_purpose};
use super::language_model::add_size_or_model;
use super::struct_fields::StructFields;

const MAX_GPUS: u32 = 100_000_000;
const MAX_CHECKPOINTS_KEPT: u32 = 100_000;
const MAX_DEPENDENT_READS: u32 = 100_000;
const MAX_SERVICE_YEARS: u32 = 30;
const MAX_FAILED_NODES: u32 = 100;

type WorkloadFields<'f, 'a> = StructFields<'f, 'a, Workload>;

/// A section of the workload's form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkloadSection {
    Job,
    Traffic,
    Checkpoints,
    Data,
    Caches,
    Targets,
}

impl WorkloadSection {
    /// Every section, in the order in which they are shown.
    pub const ALL: [Self; 6] = [
        Self::Job,
        Self::Checkpoints,
        Self::Traffic,
        Self::Data,
        Self::Caches,
        Self::Targets,
    ];

    /// Returns the section's heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Job => "Job",
            Self::Traffic => "Reads and writes, for each GPU",
            Self::Checkpoints => "Checkpoints",
            Self::Data => "Data",
            Self::Caches => "Caches",
            Self::Targets => "Targets",
        }
    }
}

/// Returns the preset that a workload follows, if it differs in nothing that the preset sets.
pub fn current_preset(workload: &Workload) -> Option<&'static WorkloadPreset> {
    Catalog::default()
        .workload_presets()
        .iter()
        .find(|preset| with_preset(workload, preset) == *workload)
}

/// Adds the few settings that the modelled times depend on.
pub(super) fn add_key_workload_fields<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    add_size_or_model(form, workload);

    let mut fields = workload_fields(form, workload);
    if workload.is_training() {
        add_checkpoint_target(&mut fields);
        add_bytes_per_parameter(&mut fields, workload);
    }

    fields
        .required(
            "All-reduce size",
            workload.all_reduce_bytes,
            parse::bytes,
            |workload| &mut workload.all_reduce_bytes,
        )
        .with_help("The buffer that every GPU contributes.");
}

/// Adds the fields of one section. `design_gpus` is the number of GPUs in the whole design.
pub(super) fn add_workload_fields<'a>(
    form: &mut FormBuilder<'a>,
    workload: &'a Workload,
    section: WorkloadSection,
    design_gpus: u32,
) {
    let mut fields = workload_fields(form, workload);
    match section {
        WorkloadSection::Job => add_job(&mut fields, workload, design_gpus),
        WorkloadSection::Traffic => add_traffic(&mut fields, workload),
        WorkloadSection::Checkpoints => {
            if workload.is_training() {
                add_checkpoints(&mut fields, workload);
                add_cost_of_failures(&mut fields, workload);
            }
        }
        WorkloadSection::Data => add_data(&mut fields, workload),
        WorkloadSection::Caches => add_caches(&mut fields, workload),
        WorkloadSection::Targets => add_targets(&mut fields, workload),
    }
}

/// Adds the job's preset, purpose and size.
fn add_job<'a>(fields: &mut WorkloadFields<'_, 'a>, workload: &'a Workload, design_gpus: u32) {
    add_preset(fields.form, workload);

    fields.form.is_advanced = true;
    add_purpose(fields.form, workload);
    add_gpu_count(fields.form, workload, design_gpus);

    fields
        .percentage("Concurrency", |workload| &mut workload.concurrency)
        .with_help("The share of the GPUs that use storage at once.");
}

/// Adds the choice of a preset, which shows as "Your own" if the workload follows none.
fn add_preset<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    let options = Catalog::default()
        .workload_presets()
        .iter()
        .map(|preset| (Some(preset), preset.name.clone()))
        .collect();

    form.choice("Preset", &current_preset(workload), options, |preset| {
        Ok(edit_workload(workload, |workload| {
            if let Some(preset) = preset {
                *workload = with_preset(workload, preset);
            }
        }))
    })
    .with_placeholder("Your own")
    .with_help("Sets how the job reads and writes. Your data and targets stay.");
}

fn add_checkpoint_target(fields: &mut WorkloadFields) {
    fields
        .optional("Checkpoint target", "None", parse::seconds, |workload| {
            &mut workload.checkpoint_seconds
        })
        .with_help("The longest that a checkpoint may take, such as 60 s.");
}

fn add_bytes_per_parameter(fields: &mut WorkloadFields, workload: &Workload) {
    let shown = format_decimals(workload.checkpoint_bytes_per_parameter, 2);
    fields
        .required(
            "Bytes per parameter",
            shown,
            parse::positive_number,
            |workload| &mut workload.checkpoint_bytes_per_parameter,
        )
        .with_help("What a checkpoint stores: 2 for 16-bit weights and 12 for the optimiser.");
}

/// Adds the fields that say how large checkpoints are, and how and when they are written.
fn add_checkpoints<'a>(fields: &mut WorkloadFields<'_, 'a>, workload: &'a Workload) {
    add_size_or_model(fields.form, workload);
    add_checkpoint_target(fields);

    let modes = [(false, "Synchronous"), (true, "Asynchronous")];
    fields
        .choice("Checkpoint mode", modes, |workload| {
            &mut workload.asynchronous
        })
        .with_help(
            "When asynchronous, GPUs wait only for a copy to host memory, and reads go on during \
             the write.",
        );

    fields.form.is_advanced = true;
    fields
        .optional("Interval", "Optimal (Daly)", parse::seconds, |workload| {
            &mut workload.checkpoint_interval_seconds
        })
        .with_help("Computing time between checkpoints, such as 30 min.");

    fields.required(
        "Checkpoints kept",
        workload.checkpoints_kept,
        count_up_to(MAX_CHECKPOINTS_KEPT),
        |workload| &mut workload.checkpoints_kept,
    );

    fields
        .optional(
            "Shards",
            "One for each GPU",
            count_up_to(MAX_GPUS),
            |workload| &mut workload.checkpoint_shards,
        )
        .with_help(
            "How many GPUs each write a piece. With few shards, their processes limit the rate.",
        );
    add_bytes_per_parameter(fields, workload);

    let copy_rate = workload.snapshot_bytes_per_second;
    fields
        .required("Copy to host", copy_rate, parse::byte_rate, |workload| {
            &mut workload.snapshot_bytes_per_second
        })
        .with_help("How fast each GPU copies its shard to host memory. 10 GB/s is assumed.");
}

/// Adds the fields that say how often the job fails, and what the lost time costs.
fn add_cost_of_failures(fields: &mut WorkloadFields, workload: &Workload) {
    fields
        .optional(
            "Time between failures",
            "From failure rates",
            parse::seconds,
            |workload| &mut workload.mtbf_seconds,
        )
        .with_help(
            "The whole cluster's mean, such as 24 h. \
             By default it follows from the failure rates of the design's parts.",
        );

    fields
        .required(
            "Restart time",
            workload.restart_seconds,
            parse::seconds,
            |workload| &mut workload.restart_seconds,
        )
        .with_help(
            "From a failure until the job starts to read its checkpoint. 10 min is assumed.",
        );

    fields
        .required(
            "Cost per GPU hour",
            Money(workload.gpu_hour_dollars).format_exact("USD"),
            |text| parse::money(text, "USD").map(|price| price.0),
            |workload| &mut workload.gpu_hour_dollars,
        )
        .with_help("What an hour of one GPU is worth to the customer, in dollars. $2 is assumed.");
}

/// Adds the fields that say what each GPU reads and writes.
fn add_traffic<'a>(fields: &mut WorkloadFields<'_, 'a>, workload: &'a Workload) {
    add_read_rate(fields.form, workload);
    fields
        .optional("Random IOPS", "None", parse::iops, |workload| {
            &mut workload.random_iops_per_gpu
        })
        .with_help("Small reads, before any cache. Their bytes belong in the read rate.");

    fields.form.is_advanced = true;
    add_sample_rate(fields.form, workload);
    fields.optional("Sample size", "None", parse::bytes, |workload| {
        &mut workload.sample_bytes
    });
    fields
        .optional("Metadata IOPS", "None", parse::iops, |workload| {
            &mut workload.metadata_iops_per_gpu
        })
        .with_help("File opens, lookups and listings. Caches do not absorb them.");

    add_write_rates(fields);

    fields
        .optional("First read size", "None", parse::bytes, |workload| {
            &mut workload.batch_bytes
        })
        .with_help("What a GPU reads before it can start: a batch, or one request's context.");
    fields
        .required(
            "Dependent reads",
            workload.dependent_reads,
            count_up_to(MAX_DEPENDENT_READS),
            |workload| &mut workload.dependent_reads,
        )
        .with_help("How many of the first reads must each wait for the one before.");
}

/// Adds a GPU's read rate. Setting it clears the sample rate, which is another way to state it.
fn add_read_rate<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    let placeholder = match (workload.samples_per_second_per_gpu, workload.sample_bytes) {
        (Some(sample_rate), Some(sample_size)) => format!("{}/s", sample_size * sample_rate),
        _ => "None".to_owned(),
    };

    form.optional(
        "Read rate",
        workload.read_bytes_per_second_per_gpu,
        placeholder,
        parse::byte_rate,
        |read_rate| {
            edit_workload(workload, |workload| {
                workload.read_bytes_per_second_per_gpu = read_rate;
                if read_rate.is_some() {
                    workload.samples_per_second_per_gpu = None;
                }
            })
        },
    )
    .with_help(
        "Before any cache, such as 1 GB/s. Left empty, it is the samples per second times their \
         size.",
    );
}

/// Adds a GPU's samples per second. Setting them clears the read rate, which then follows.
fn add_sample_rate<'a>(form: &mut FormBuilder<'a>, workload: &'a Workload) {
    form.optional(
        "Samples per second",
        workload.samples_per_second_per_gpu.map(format_significant),
        "None",
        parse::positive_number,
        |sample_rate| {
            edit_workload(workload, |workload| {
                workload.samples_per_second_per_gpu = sample_rate;
                if sample_rate.is_some() {
                    workload.read_bytes_per_second_per_gpu = None;
                }
            })
        },
    );
}

fn add_write_rates(fields: &mut WorkloadFields) {
    fields
        .optional("Steady writes", "None", parse::byte_rate, |workload| {
            &mut workload.write_bytes_per_second_per_gpu
        })
        .with_help("The sustained write rate, which determines drive wear.");

    fields
        .optional("Burst writes", "None", parse::byte_rate, |workload| {
            &mut workload.burst_bytes_per_second_per_gpu
        })
        .with_help(
            "A peak write rate to be met, instead of a checkpoint target or as well as \
                    one.",
        );
}

/// Adds the amount of data in each tier, and the fields that decide the wear on the drives.
fn add_data(fields: &mut WorkloadFields, workload: &Workload) {
    fields
        .optional("Hot data", "None", parse::bytes, |workload| {
            &mut workload.hot_bytes
        })
        .with_help("Data in active use, which is always on flash.");
    fields.optional("Warm data", "None", parse::bytes, |workload| {
        &mut workload.warm_bytes
    });
    fields
        .optional("Cold data", "None", parse::bytes, |workload| {
            &mut workload.cold_bytes
        })
        .with_help("Data that is kept in the object tier.");

    fields.form.is_advanced = true;
    let tiers = [(true, "On flash"), (false, "In the object tier")];
    fields.choice("Warm data tier", tiers, |workload| {
        &mut workload.warm_on_flash
    });

    fields
        .required(
            "Write amplification",
            format_decimals(workload.write_amplification, 2),
            parse::positive_number,
            |workload| &mut workload.write_amplification,
        )
        .with_help(
            "The bytes that the storage software writes for each byte of data or parity. A \
             drive's internal amplification is already in its rating.",
        );

    fields.required(
        "Service life in years",
        workload.service_years,
        count_up_to(MAX_SERVICE_YEARS),
        |workload| &mut workload.service_years,
    );
}

/// Adds the caches that serve reads before they reach the shared storage.
fn add_caches(fields: &mut WorkloadFields, workload: &Workload) {
    let can_derive_ratio = workload.local_cache_bytes.is_some() && workload.hot_bytes.is_some();
    let placeholder = if can_derive_ratio {
        "From local NVMe size"
    } else {
        "None"
    };
    fields
        .optional_formatted(
            "Cache hit ratio",
            workload.cache_hit_ratio.map(format_percent),
            placeholder,
            parse::percent,
            |workload| &mut workload.cache_hit_ratio,
        )
        .with_help("The share of reads that each server's own NVMe serves.");

    fields.form.is_advanced = true;
    fields
        .optional("Local NVMe", "None", parse::bytes, |workload| {
            &mut workload.local_cache_bytes
        })
        .with_help(
            "The NVMe cache in each server. A DGX H100 has 30.72 TB. If you give no hit ratio, \
             it is this size divided by the hot data.",
        );

    fields
        .percentage("KV-cache hit ratio", |workload| {
            &mut workload.kv_cache_hit_ratio
        })
        .with_help("The share of the other reads that a KV-cache tier in the servers serves.");

    fields
        .optional("KV cache on flash", "None", parse::bytes, |workload| {
            &mut workload.kv_cache_bytes
        })
        .with_help("Space on the shared storage for offloaded KV cache.");
}

/// Adds the targets that the storage must meet.
fn add_targets<'a>(fields: &mut WorkloadFields<'_, 'a>, workload: &'a Workload) {
    fields
        .percentage("Headroom", |workload| &mut workload.headroom)
        .with_help("Added to bandwidth and IOPS. 20 to 50% is usual.");

    fields
        .form
        .optional(
            "Node failures tolerated",
            unless_zero(workload.failures),
            "None",
            |text| parse_count_or_zero(text, MAX_FAILED_NODES),
            |count| edit_workload(workload, |workload| workload.failures = count.unwrap_or(0)),
        )
        .with_help("Storage nodes that can be down with every target still met.");

    fields
        .optional("p99 latency", "None", parse::latency, |workload| {
            &mut workload.p99_seconds
        })
        .with_help("The latency target for a read, such as 2 ms.");

    fields.form.is_advanced = true;
    fields.optional("p95 latency", "None", parse::latency, |workload| {
        &mut workload.p95_seconds
    });
    fields
        .required("Read size", workload.io_bytes, parse::bytes, |workload| {
            &mut workload.io_bytes
        })
        .with_help("The read that latency is estimated for.");

    fields
        .optional("Single-server read", "None", parse::byte_rate, |workload| {
            &mut workload.server_read_bytes_per_second
        })
        .with_help("The throughput that a single server must reach.");
    fields.optional(
        "Single-server write",
        "None",
        parse::byte_rate,
        |workload| &mut workload.server_write_bytes_per_second,
    );
}

/// Starts fields that each edit one member of a workload.
fn workload_fields<'f, 'a>(
    form: &'f mut FormBuilder<'a>,
    workload: &Workload,
) -> WorkloadFields<'f, 'a> {
    StructFields::new(form, workload, |workload| {
        Edit::SetWorkload(Box::new(workload))
    })
}

/// Returns the edit that makes a change to a workload.
fn edit_workload(workload: &Workload, change: impl FnOnce(&mut Workload)) -> Edit {
    Edit::SetWorkload(Box::new(changed(workload, change)))
}
