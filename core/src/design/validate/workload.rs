//! Checks that a workload's figures are in range.

use super::job;
use crate::base::InputError;
use crate::base::error::ensure;
use crate::base::units::{ByteRate, Bytes, Seconds, format_significant, format_thousands};
use crate::design::Workload;
use crate::design::checks::{check_count, check_positive};

impl Workload {
    /// Checks that every figure is in range, and reports the first that is not.
    pub fn validate(&self) -> Result<(), InputError> {
        validate_amounts(self)?;
        validate_counts(self)?;
        job::validate(self)?;
        self.serving.validate()?;

        check_share("Concurrency", self.concurrency, 100)?;
        if let Some(ratio) = self.cache_hit_ratio {
            check_share("The cache hit ratio", ratio, 100)?;
        }
        check_share("The KV-cache hit ratio", self.kv_cache_hit_ratio, 100)?;
        check_share("Headroom", self.headroom, 1000)?;

        ensure!(
            (1.0..=100.0).contains(&self.write_amplification),
            OutOfRange,
            "Write amplification must be from 1 to 100."
        );
        ensure!(
            self.read_bytes_per_second_per_gpu.is_none()
                || self.samples_per_second_per_gpu.is_none(),
            Conflict,
            "Give a read rate or samples per second, and not both."
        );
        Ok(())
    }
}

/// Checks the whole numbers of a workload.
fn validate_counts(workload: &Workload) -> Result<(), InputError> {
    let check = |what, count, max| check_count("The workload", what, count, max);

    check("the number of GPUs", workload.gpus, 100_000_000)?;
    check(
        "the number of shards",
        workload.checkpoint_shards,
        100_000_000,
    )?;
    check(
        "the checkpoints kept",
        Some(workload.checkpoints_kept),
        100_000,
    )?;
    check(
        "the dependent reads",
        Some(workload.dependent_reads),
        100_000,
    )?;
    check("the years of service", Some(workload.service_years), 30)?;

    ensure!(
        workload.failures <= 100,
        OutOfRange,
        "The workload can tolerate at most 100 failures."
    );
    Ok(())
}

/// Checks that a share, where 1 is 100%, lies from 0 to `max_percent`.
fn check_share(what: &str, share: f64, max_percent: u32) -> Result<(), InputError> {
    let max_share = f64::from(max_percent) / 100.0;
    ensure!(
        (0.0..=max_share).contains(&share),
        OutOfRange,
        "{what} must be from 0 to {}%. In a file, 0.3 stands for 30%.",
        format_thousands(max_percent)
    );
    Ok(())
}

/// Checks the sizes, rates, times and other real numbers of a workload.
fn validate_amounts(workload: &Workload) -> Result<(), InputError> {
    let positive_amounts = positive_amounts(workload);
    for amount in &positive_amounts {
        // The upper limit is checked below, where the message gives it with its unit.
        if let Some(value) = amount.value {
            check_positive(amount.name, value, f64::INFINITY)?;
        }
    }

    for amount in positive_amounts
        .into_iter()
        .chain(non_negative_amounts(workload))
    {
        amount.check_range()?;
    }
    Ok(())
}

/// Lists the amounts that must be more than zero where they are set.
fn positive_amounts(workload: &Workload) -> Vec<Amount> {
    vec![
        Amount::number("The number of parameters", Some(workload.parameters), 1e16),
        Amount::number(
            "Checkpoint bytes per parameter",
            Some(workload.checkpoint_bytes_per_parameter),
            1e3,
        ),
        Amount::size("The all-reduce size", Some(workload.all_reduce_bytes), 1e16),
        Amount::time("The checkpoint target", workload.checkpoint_seconds, 1e7),
        Amount::time(
            "The checkpoint interval",
            workload.checkpoint_interval_seconds,
            1e8,
        ),
        Amount::time("The time between failures", workload.mtbf_seconds, 1e10),
        Amount::rate(
            "The snapshot rate",
            Some(workload.snapshot_bytes_per_second),
            1e15,
        ),
        Amount::size("The size of a read", Some(workload.io_bytes), 1e10),
        Amount::time("The p95 target", workload.p95_seconds, 1e4),
        Amount::time("The p99 target", workload.p99_seconds, 1e4),
    ]
}

/// Lists the amounts that may be zero.
fn non_negative_amounts(workload: &Workload) -> Vec<Amount> {
    let random_iops = workload.random_iops_per_gpu.map(|iops| iops.0);
    let metadata_iops = workload.metadata_iops_per_gpu.map(|iops| iops.0);

    vec![
        Amount::rate(
            "The read rate",
            workload.read_bytes_per_second_per_gpu,
            1e14,
        ),
        Amount::rate(
            "The write rate",
            workload.write_bytes_per_second_per_gpu,
            1e14,
        ),
        Amount::rate(
            "The burst write rate",
            workload.burst_bytes_per_second_per_gpu,
            1e14,
        ),
        Amount::rate(
            "One server's read rate",
            workload.server_read_bytes_per_second,
            1e14,
        ),
        Amount::rate(
            "One server's write rate",
            workload.server_write_bytes_per_second,
            1e14,
        ),
        Amount::number(
            "Samples per second",
            workload.samples_per_second_per_gpu,
            1e10,
        ),
        Amount::size("The sample size", workload.sample_bytes, 1e14),
        Amount::size("The batch size", workload.batch_bytes, 1e14),
        Amount::number("Random IOPS", random_iops, 1e10),
        Amount::number("Metadata IOPS", metadata_iops, 1e10),
        Amount::time("The restart time", Some(workload.restart_seconds), 1e7),
        Amount::number(
            "The price of a GPU hour",
            Some(workload.gpu_hour_dollars),
            1e4,
        ),
        Amount::size("The local cache", workload.local_cache_bytes, 1e18),
        Amount::size("The KV cache", workload.kv_cache_bytes, 1e20),
        Amount::size("Hot data", workload.hot_bytes, 1e20),
        Amount::size("Warm data", workload.warm_bytes, 1e20),
        Amount::size("Cold data", workload.cold_bytes, 1e20),
    ]
}

/// One real number of a workload, with its upper limit.
struct Amount {
    /// The subject of the error message.
    name: &'static str,
    value: Option<f64>,
    max: f64,
    /// Writes the limit with the amount's unit.
    format: fn(f64) -> String,
}

impl Amount {
    fn number(name: &'static str, value: Option<f64>, max: f64) -> Self {
        Self {
            name,
            value,
            max,
            format: format_significant,
        }
    }

    fn size(name: &'static str, size: Option<Bytes>, max: f64) -> Self {
        Self {
            name,
            value: size.map(|size| size.0),
            max,
            format: |bytes| Bytes(bytes).to_string(),
        }
    }

    fn rate(name: &'static str, rate: Option<ByteRate>, max: f64) -> Self {
        Self {
            name,
            value: rate.map(|rate| rate.0),
            max,
            format: |rate| ByteRate(rate).to_string(),
        }
    }

    fn time(name: &'static str, time: Option<Seconds>, max: f64) -> Self {
        Self {
            name,
            value: time.map(|time| time.0),
            max,
            format: |seconds| Seconds(seconds).to_string(),
        }
    }

    /// Checks that the amount, if it is set, lies from zero to its limit.
    fn check_range(&self) -> Result<(), InputError> {
        let Some(value) = self.value else {
            return Ok(());
        };

        let name = self.name;
        ensure!(value >= 0.0, OutOfRange, "{name} cannot be negative.");
        ensure!(
            value <= self.max,
            OutOfRange,
            "{name} is too large: the limit is {}.",
            (self.format)(self.max)
        );
        Ok(())
    }
}
