//! Works out the bandwidth and IOPS that a workload needs, after the caches and with headroom.
//!
//! Each calculation records its working as a list of `steps`, which the report shows under the
//! figure. A figure that the workload says too little for is reported as unknown, and counts as 0.

use std::fmt::Display;
use std::ops::{Add, Mul};

use super::checkpoint_processes::{explain_shortest_write, shortest_write_time};
use super::checkpoints::CheckpointSchedule;
use super::default_io::{explain_default_headroom, explain_default_reads};
use super::service_demand::ServiceDemand;
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::units::{
    ByteRate, Iops, Seconds, format_decimals, format_parameter_count, format_percent,
    format_significant, format_thousands,
};
use crate::design::Workload;

const NEEDS_GPU_COUNT: &str = "This needs the number of GPUs in the job";

/// The rates that a workload needs, with the report section that explains them.
pub(super) struct RateDemand {
    pub read: ByteRate,
    pub writes: WriteRates,
    pub iops: Iops,
    pub section: ReportSection,
}

/// The write rates that a workload needs, with headroom.
pub(super) struct WriteRates {
    /// The rate of the writes that go on all day.
    pub steady: ByteRate,
    /// The rate of a checkpoint, or of a larger burst.
    pub burst: ByteRate,
    /// The highest rate at any moment.
    pub peak: ByteRate,
}

/// Works out the rates for a job of `gpus` GPUs, where that number is known.
pub(super) fn rate_demand(
    workload: &Workload,
    gpus: Option<u32>,
    service: &ServiceDemand,
) -> RateDemand {
    let mut calculator = RateCalculator {
        workload,
        gpus,
        service,
        section: ReportSection::new("Bandwidth and IOPS"),
    };

    let read = calculator.read_rate();
    let writes = calculator.write_rates();
    calculator.add_fabric_row(read.max(writes.peak));
    let iops = calculator.iops();

    RateDemand {
        read,
        writes,
        iops,
        section: calculator.section,
    }
}

/// A rate of bytes or of operations. Both scale to the whole job in the same way.
trait Rate:
    Copy + Default + Display + PartialOrd + Add<Output = Self> + Mul<f64, Output = Self>
{
}

impl Rate for ByteRate {}
impl Rate for Iops {}

/// Works out one rate after another, and adds a row to the report for each.
struct RateCalculator<'a> {
    workload: &'a Workload,
    gpus: Option<u32>,
    service: &'a ServiceDemand,
    section: ReportSection,
}

impl RateCalculator<'_> {
    /// Returns the rate of the reads that reach the storage, and reports it.
    fn read_rate(&mut self) -> ByteRate {
        let mut steps = Vec::new();
        let rate = self.uncached_read_rate(&mut steps);
        let rate = rate.map(|rate| self.with_headroom(rate, &mut steps));

        if let Some(source) = explain_default_reads(self.workload) {
            steps.push(source);
            steps.extend(explain_default_headroom(self.workload));
        }

        let if_no_steps = "The workload specifies no read rate";
        self.add_row("read_bytes_per_second", "Read", rate, steps, if_no_steps);
        rate.unwrap_or_default()
    }

    /// Returns the rate of the job's reads that miss the caches, before headroom.
    fn uncached_read_rate(&self, steps: &mut Vec<String>) -> Option<ByteRate> {
        let workload = self.workload;
        let per_gpu = self.read_rate_per_gpu(steps)?;
        let mut rate = self.scale_to_job(per_gpu, steps)?;

        let miss_ratio = workload.miss_ratio();
        if rate > ByteRate(0.0) && miss_ratio < 1.0 {
            rate = rate * miss_ratio;
            steps.push(format!(
                "{} of it misses the caches: *{rate}*",
                format_percent(miss_ratio)
            ));
        }

        let rate = self.with_service(rate, self.service.read_rate, steps)?;
        let server_rate = workload.server_read_bytes_per_second;
        Some(raise_to_server_rate(rate, server_rate, steps))
    }

    /// Returns one GPU's read rate before any cache. A sample rate wins over a stated byte rate.
    fn read_rate_per_gpu(&self, steps: &mut Vec<String>) -> Option<ByteRate> {
        let workload = self.workload;
        let Some(samples_per_second) = workload.samples_per_second_per_gpu else {
            return Some(workload.read_bytes_per_second_per_gpu.unwrap_or_default());
        };
        let Some(sample_size) = workload.sample_bytes else {
            steps.push("This needs the size of a sample".to_owned());
            return None;
        };

        let rate = ByteRate(samples_per_second * sample_size.0);
        steps.push(format!(
            "{} samples per second × {sample_size} = *{rate}* per GPU",
            format_significant(samples_per_second)
        ));
        Some(rate)
    }

    /// Returns the steady, burst and peak write rates, and reports the peak.
    fn write_rates(&mut self) -> WriteRates {
        let workload = self.workload;
        if workload.is_training() {
            self.add_checkpoint_size_row();
        }

        let mut steps = Vec::new();
        let burst_per_gpu = workload.burst_bytes_per_second_per_gpu.unwrap_or_default();
        let steady_per_gpu = workload.write_bytes_per_second_per_gpu.unwrap_or_default();
        let checkpoint = self.checkpoint_rate(&mut steps);
        let other_burst = self.scale_to_job(burst_per_gpu, &mut steps);
        let steady = self
            .scale_to_job(steady_per_gpu, &mut steps)
            .and_then(|rate| self.with_service(rate, self.service.write_rate, &mut steps));
        let is_known = checkpoint.is_some() && other_burst.is_some() && steady.is_some();

        let steady = steady.unwrap_or_default();
        let burst = checkpoint
            .unwrap_or_default()
            .max(other_burst.unwrap_or_default());
        let burst = raise_to_server_rate(burst, workload.server_write_bytes_per_second, &mut steps);

        // A synchronous checkpoint stalls the job, and with it the steady writes.
        let (peak, reason) = if workload.asynchronous {
            (burst + steady, "Bursts come on top of steady writes")
        } else {
            (burst.max(steady), "The largest")
        };
        if steps.len() > 1 && is_known {
            steps.push(format!("{reason}: *{peak}*"));
        }
        let peak = self.with_headroom(peak, &mut steps);

        let reported = if is_known { Some(peak) } else { None };
        let if_no_steps = if workload.is_training() {
            "The workload specifies no checkpoint target and no write rate"
        } else {
            "The workload specifies no write rate"
        };
        self.add_row(
            "write_bytes_per_second",
            "Write",
            reported,
            steps,
            if_no_steps,
        );

        // The peak got its headroom above, where the step was reported.
        let headroom_factor = 1.0 + workload.headroom;
        WriteRates {
            steady: steady * headroom_factor,
            burst: burst * headroom_factor,
            peak,
        }
    }

    /// Returns the rate that writes a checkpoint in time, which is zero if nothing limits the time.
    /// Returns `None` if the limit is an interval that is not known.
    fn checkpoint_rate(&self, steps: &mut Vec<String>) -> Option<ByteRate> {
        let workload = self.workload;
        if !workload.is_training() {
            return Some(ByteRate(0.0));
        }

        let size = workload.checkpoint_bytes();
        if let Some(target) = workload.checkpoint_seconds {
            let time = self.reachable_write_time(target, steps);
            let rate = size / time;
            steps.push(format!("A checkpoint of {size} in {time} is *{rate}*"));
            return Some(rate);
        }

        // With no target, a synchronous checkpoint may take any time, as the job waits for it.
        if !workload.asynchronous {
            return Some(ByteRate(0.0));
        }

        // A background write must finish before the next one starts.
        let Some(interval) = CheckpointSchedule::new(workload, self.gpus, None).interval() else {
            steps.push(NEEDS_GPU_COUNT.to_owned());
            return None;
        };
        let rate = size / interval;
        steps.push(format!(
            "With no target, {size} must be written in the interval of {interval}: *{rate}*"
        ));
        Some(rate)
    }

    /// Returns the target, or the time that the job's processes need if that is longer. Storage
    /// that is faster than they are would be wasted.
    fn reachable_write_time(&self, target: Seconds, steps: &mut Vec<String>) -> Seconds {
        let process_time = shortest_write_time(self.workload, self.gpus).unwrap_or_default();
        if process_time <= target {
            return target;
        }

        steps.extend(explain_shortest_write(self.workload, self.gpus));
        steps.push(format!(
            "The processes are the limit, so no storage can meet the target of {target}"
        ));
        process_time
    }

    /// Returns the rate of the small operations that reach the storage, and reports it.
    fn iops(&mut self) -> Iops {
        let workload = self.workload;
        let random = workload.random_iops_per_gpu.unwrap_or_default();
        let metadata = workload.metadata_iops_per_gpu.unwrap_or_default();

        // Caches absorb random reads, but not metadata operations.
        let mut steps = Vec::new();
        let per_gpu = random * workload.miss_ratio() + metadata;
        if random + metadata > Iops(0.0) {
            steps.push(format!(
                "{} of {random} miss the caches, and metadata takes {metadata}: *{per_gpu}* per \
                 GPU",
                format_percent(workload.miss_ratio())
            ));
        }

        let total = self
            .scale_to_job(per_gpu, &mut steps)
            .and_then(|total| self.with_service(total, self.service.iops, &mut steps))
            .map(|total| self.with_headroom(total, &mut steps));

        let if_no_steps = "The workload specifies no IOPS";
        self.add_row("iops", "IOPS", total, steps, if_no_steps);
        total.unwrap_or_default()
    }

    /// Multiplies one GPU's rate by the GPUs that use storage at once. Returns `None` if the rate
    /// is not zero and the number of GPUs is not known.
    fn scale_to_job<R: Rate>(&self, per_gpu: R, steps: &mut Vec<String>) -> Option<R> {
        let zero = R::default();
        if per_gpu == zero {
            return Some(zero);
        }
        let Some(gpus) = self.gpus else {
            steps.push(NEEDS_GPU_COUNT.to_owned());
            return None;
        };

        let concurrency = self.workload.concurrency;
        let total = per_gpu * f64::from(gpus) * concurrency;

        let at_once = if concurrency < 1.0 {
            format!(" × {} at once", format_percent(concurrency))
        } else {
            String::new()
        };
        steps.push(format!(
            "{per_gpu} × {} GPUs{at_once} = *{total}*",
            format_thousands(gpus)
        ));
        Some(total)
    }

    /// Adds the rate of a service's requests to a rate. Returns `None` if theirs is not known.
    fn with_service<R: Rate>(&self, rate: R, of_service: R, steps: &mut Vec<String>) -> Option<R> {
        if self.service.is_unknown {
            steps.push(NEEDS_GPU_COUNT.to_owned());
            return None;
        }

        let total = rate + of_service;
        if of_service > R::default() {
            steps.push(format!(
                "With the service's {} requests per second: *{total}*",
                format_significant(self.service.requests_per_second)
            ));
        }
        Some(total)
    }

    /// Raises a rate by the workload's headroom.
    fn with_headroom<R: Rate>(&self, rate: R, steps: &mut Vec<String>) -> R {
        let headroom = self.workload.headroom;
        let raised = rate * (1.0 + headroom);

        if headroom > 0.0 && rate > R::default() {
            steps.push(format!(
                "With {} headroom: *{raised}*",
                format_percent(headroom)
            ));
        }
        raised
    }

    /// Reports the size of one checkpoint, which the write rate below it follows from.
    fn add_checkpoint_size_row(&mut self) {
        let size = self.workload.checkpoint_bytes();
        let step = format!(
            "{} parameters × {} bytes = *{size}*",
            format_parameter_count(self.workload.parameter_count()),
            format_decimals(self.workload.checkpoint_bytes_per_parameter, 2)
        );

        self.section
            .add_row("checkpoint_bytes", "Checkpoint", size)
            .add_step(step);
    }

    /// Reports the larger of the read and write rates as a line rate.
    fn add_fabric_row(&mut self, larger_rate: ByteRate) {
        let gbps = larger_rate.0 * 8.0 / 1e9;
        let step = format!(
            "The larger of read and write, × 8 bits: *{} Gb/s* before headers",
            format_significant(gbps)
        );

        let quantity = Quantity::GigabitsPerSecond(gbps);
        self.section
            .add_row("fabric_gbps", "Fabric bandwidth", quantity)
            .add_step(step);
    }

    /// Adds a row with its working. `if_no_steps` stands in where there is no working to show.
    fn add_row(
        &mut self,
        key: &str,
        label: &str,
        quantity: impl Into<Quantity>,
        mut steps: Vec<String>,
        if_no_steps: &str,
    ) {
        if steps.is_empty() {
            steps.push(if_no_steps.to_owned());
        }
        self.section.add_row(key, label, quantity).add_steps(steps);
    }
}

/// Raises the job's rate to the rate that a single server must reach, if that is higher.
fn raise_to_server_rate(
    job_rate: ByteRate,
    server_rate: Option<ByteRate>,
    steps: &mut Vec<String>,
) -> ByteRate {
    if let Some(server_rate) = server_rate
        && server_rate > job_rate
    {
        steps.push(format!("One server alone must get *{server_rate}*"));
        return server_rate;
    }
    job_rate
}
