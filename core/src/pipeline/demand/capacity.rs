//! Works out how much data a workload keeps on flash, in the object tier and in the caches.

use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::text::format_count;
use crate::base::units::{Bytes, format_percent};
use crate::design::Workload;

/// The factor by which a needed cache may exceed the real one, so that rounding is no shortfall.
const CACHE_SIZE_TOLERANCE: f64 = 1.000_001;

/// The capacity that a workload needs, with the report section that explains it.
pub(super) struct CapacityDemand {
    /// The data that must fit on the shared flash, after protection.
    pub on_flash: Bytes,
    pub section: ReportSection,
}

/// Works out the capacity that a workload needs in each tier. `kept_cache` is what its service
/// offloads.
pub(super) fn capacity_demand(workload: &Workload, kept_cache: Bytes) -> CapacityDemand {
    let tiers = TierContents::of(workload, kept_cache);
    let on_flash = total_size(&tiers.flash);
    let in_objects = total_size(&tiers.objects);

    let mut section = ReportSection::new("Capacity");
    section
        .add_row("flash_bytes", "On flash, usable", on_flash)
        .add_step(explain_total(&tiers.flash));
    section
        .add_row("object_bytes", "In the object tier", in_objects)
        .add_step(explain_total(&tiers.objects))
        .add_step("An object store is not part of the design or its bill of materials");
    add_cache_hit_row(workload, &mut section);
    add_local_cache_row(workload, &mut section);

    CapacityDemand { on_flash, section }
}

/// One kind of data that the workload keeps.
struct StoredData {
    size: Bytes,
    name: String,
}

impl StoredData {
    /// A size that the workload does not give counts as zero.
    fn new(size: Option<Bytes>, name: impl Into<String>) -> Self {
        Self {
            size: size.unwrap_or_default(),
            name: name.into(),
        }
    }
}

/// The data in each storage tier, in the order that the report lists it.
struct TierContents {
    flash: Vec<StoredData>,
    objects: Vec<StoredData>,
}

impl TierContents {
    /// Sorts the data that a workload keeps into the tiers. `kept_cache` is what its service
    /// offloads.
    fn of(workload: &Workload, kept_cache: Bytes) -> Self {
        let mut flash = vec![StoredData::new(workload.hot_bytes, "hot data")];
        let mut objects = vec![StoredData::new(workload.cold_bytes, "cold data")];

        let warm = StoredData::new(workload.warm_bytes, "warm data");
        if workload.warm_on_flash {
            flash.push(warm);
        } else {
            objects.push(warm);
        }

        let checkpoint_count = if workload.is_training() {
            workload.checkpoints_kept
        } else {
            0
        };

        // A stated size wins over the one that follows from the service's requests.
        let kv_cache = workload.kv_cache_bytes.unwrap_or(kept_cache);
        flash.push(StoredData::new(Some(kv_cache), "KV cache"));
        flash.push(StoredData::new(
            Some(workload.checkpoint_bytes() * checkpoint_count),
            format_count(checkpoint_count, "checkpoint", "checkpoints"),
        ));

        Self { flash, objects }
    }
}

fn total_size(contents: &[StoredData]) -> Bytes {
    contents.iter().map(|data| data.size).sum()
}

/// Writes out the sum of a tier's contents, leaving out the kinds of data that are empty.
fn explain_total(contents: &[StoredData]) -> String {
    let terms: Vec<String> = contents
        .iter()
        .filter(|data| data.size > Bytes(0.0))
        .map(|data| format!("{} for {}", data.size, data.name))
        .collect();

    if terms.is_empty() {
        return "The workload stores no data in this tier".to_owned();
    }
    format!("{} = *{}*", terms.join(" + "), total_size(contents))
}

/// Reports the share of reads that the local NVMe and the KV-cache tier serve between them.
fn add_cache_hit_row(workload: &Workload, section: &mut ReportSection) {
    let local_ratio = workload.local_hit_ratio();

    // A read reaches the storage only if it misses both caches.
    let total_ratio = 1.0 - (1.0 - local_ratio) * (1.0 - workload.kv_cache_hit_ratio);
    let row = section.add_row(
        "cache_hit_ratio",
        "Cache hits",
        Quantity::Share(total_ratio),
    );

    // With no stated ratio, the local ratio comes from the sizes of the cache and the hot data.
    let local_percent = format_percent(local_ratio);
    if workload.cache_hit_ratio.is_none()
        && let Some(cache_size) = workload.local_cache_bytes
        && let Some(hot_size) = workload.hot_bytes
    {
        row.add_step(format!(
            "{cache_size} of local NVMe holds *{local_percent}* of {hot_size}"
        ));
    } else {
        row.add_step(format!("Local NVMe serves *{local_percent}* of reads"));
    }

    if workload.kv_cache_hit_ratio > 0.0 {
        row.add_step(format!(
            "The KV-cache tier serves {} of the rest: *{}* in total",
            format_percent(workload.kv_cache_hit_ratio),
            format_percent(total_ratio)
        ));
    }
}

/// Reports the local NVMe that each server needs for its hit ratio, and whether it has that much.
fn add_local_cache_row(workload: &Workload, section: &mut ReportSection) {
    let hit_ratio = workload.local_hit_ratio();
    let hot_size = workload.hot_bytes.unwrap_or_default();

    // A cache that serves no reads needs no space. Any other needs the size of the hot data.
    let needed_size = if hit_ratio == 0.0 || hot_size > Bytes(0.0) {
        Some(hot_size * hit_ratio)
    } else {
        None
    };

    let row = section.add_row("local_cache_bytes", "Cache per server", needed_size);
    let Some(needed_size) = needed_size else {
        row.add_step("This needs the amount of hot data");
        return;
    };
    row.add_step(format!(
        "{} of {hot_size} of hot data is *{needed_size}*",
        format_percent(hit_ratio)
    ));
    row.add_step("Shuffling sends any sample to any server, so each needs that much");

    if let Some(cache_size) = workload.local_cache_bytes
        && cache_size * CACHE_SIZE_TOLERANCE < needed_size
    {
        row.set_suffix(format!(", has {cache_size}"));
        row.add_step(format!(
            "The servers have only {cache_size}, so they cannot reach this hit ratio"
        ));
    }
}
