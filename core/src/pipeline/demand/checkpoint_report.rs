//! Explains a checkpoint schedule as report rows: the stall, the interval, wear and lost time.

use super::checkpoint_processes::{explain_shortest_write, shard_count, shard_size};
use super::checkpoints::{CheckpointSchedule, LostShares};
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::text::format_count;
use crate::base::units::{
    Bytes, Money, Seconds, format_percent, format_significant, format_thousands,
};
use crate::pipeline::failure_rates::FailingPart;

const NEEDS_STORAGE: &str = "This needs a checkpoint target, or storage that the servers reach";
const HOURS_IN_30_DAYS: f64 = 720.0;
/// The relative difference between two times that is put down to rounding.
const ROUNDING: f64 = 1e-6;

/// Where the time that the storage needs for a checkpoint comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteTimeSource {
    Simulation,
    /// The rates of the storage nodes, with no regard to the network.
    NodeRates,
    Target,
    /// There is no storage to model, and no target.
    Assumption,
}

impl WriteTimeSource {
    /// Returns the step that says where a time comes from.
    fn explain(self, time: Seconds) -> String {
        match self {
            Self::Simulation => format!("*{time}* is the modelled time on this design"),
            Self::NodeRates => format!("*{time}* is what the storage nodes need"),
            Self::Target => format!("*{time}* is the target"),
            Self::Assumption => format!("{NEEDS_STORAGE}. The figures below assume *{time}*"),
        }
    }
}

impl CheckpointSchedule<'_> {
    /// Reports on the schedule. A job that does not train gets only its daily writes.
    ///
    /// `write_time_source` says where the write time comes from, and `restore_time` is the time to
    /// read a checkpoint back.
    pub fn sections(
        &self,
        write_time_source: WriteTimeSource,
        restore_time: Option<Seconds>,
    ) -> Vec<ReportSection> {
        if !self.workload.is_training() {
            let mut writes = ReportSection::new("Writes");
            self.add_daily_writes_row(&mut writes);
            return vec![writes];
        }

        let mut checkpoints = ReportSection::new("Checkpoints");
        self.add_shard_row(&mut checkpoints);
        self.add_timing_rows(&mut checkpoints, write_time_source);
        self.add_daily_writes_row(&mut checkpoints);

        let mut losses = ReportSection::new("Lost to checkpoints and restarts");
        let restart_time = self.add_restart_row(&mut losses, restore_time);
        let lost_shares = self.lost_shares(restart_time);
        self.add_lost_share_row(&mut losses, "Share of GPU time", restart_time);
        self.add_lost_gpu_time_rows(&mut losses, lost_shares);

        vec![checkpoints, losses]
    }

    /// Adds only the rows that a training job's goodput follows from. They hold no money.
    pub(crate) fn add_cycle_rows(
        &self,
        section: &mut ReportSection,
        write_time_source: WriteTimeSource,
        restore_time: Option<Seconds>,
    ) {
        self.add_timing_rows(section, write_time_source);

        let restart_time = self.add_restart_row(section, restore_time);
        self.add_lost_share_row(section, "GPU time lost", restart_time);
    }

    /// Reports the cycle in the order that it is worked out, from the write time to the interval.
    fn add_timing_rows(&self, section: &mut ReportSection, write_time_source: WriteTimeSource) {
        self.add_write_time_row(section, write_time_source);
        self.add_stall_row(section, write_time_source);
        self.add_mtbf_row(section);
        self.add_optimal_interval_row(section);
        self.add_interval_row(section);
    }

    /// Reports the size of the part of a checkpoint that one GPU writes.
    fn add_shard_row(&self, section: &mut ReportSection) {
        let size = shard_size(self.workload, self.gpus);
        let count = shard_count(self.workload, self.gpus);

        let step = match (size, count) {
            (Some(size), Some(count)) => format!(
                "{} ÷ {} = *{size}*",
                self.workload.checkpoint_bytes(),
                format_count(count, "shard", "shards")
            ),
            _ => "This needs the number of GPUs, or of shards".to_owned(),
        };
        section
            .add_row("shard_bytes", "Shard size", size)
            .add_step(step);
    }

    /// Reports how long a checkpoint takes to reach storage, and whether the storage or the
    /// processes set that.
    fn add_write_time_row(&self, section: &mut ReportSection, source: WriteTimeSource) {
        // An assumed time is shown in the working, but never as the result.
        let known_time = self
            .write_time
            .filter(|_| source != WriteTimeSource::Assumption);
        let row = section.add_row(
            "checkpoint_write_seconds",
            "Checkpoint write time",
            known_time,
        );
        let Some(storage_time) = self.storage_time else {
            row.add_step(NEEDS_STORAGE);
            return;
        };

        row.add_step(source.explain(storage_time));
        row.add_steps(explain_shortest_write(self.workload, self.gpus));

        // A modelled time that the processes set may differ from theirs by rounding.
        if self.write_time > Some(storage_time * (1.0 + ROUNDING)) {
            row.add_step("The processes are the limit, however fast the storage is");
            row.mark_estimate_if(true);
        }
    }

    /// Reports how long a checkpoint holds up the GPUs: for the whole write, or only for the copy
    /// to the host.
    fn add_stall_row(&self, section: &mut ReportSection, source: WriteTimeSource) {
        let workload = self.workload;
        let row = section.add_row(
            "checkpoint_stall_seconds",
            "GPU stall per checkpoint",
            self.stall,
        );
        if !workload.asynchronous {
            row.add_step("A synchronous checkpoint holds every GPU until it is written");
            row.mark_estimate_if(source == WriteTimeSource::Assumption);
            return;
        }
        let Some((stall, shard)) = self.stall.zip(shard_size(workload, self.gpus)) else {
            row.add_step("This needs the size of a shard");
            return;
        };

        row.add_step(format!(
            "Each GPU copies {shard} to its host at {}: *{stall}*",
            workload.snapshot_bytes_per_second
        ));
        row.add_step("The write then goes on while the job computes");
        row.mark_estimate_if(true);
    }

    /// Whether the time between failures comes from failure rates, for want of a stated one.
    fn is_mtbf_assumed(&self) -> bool {
        self.workload.mtbf_seconds.is_none()
    }

    /// Reports the mean time between failures, as entered or as it follows from the failure rates.
    fn add_mtbf_row(&self, section: &mut ReportSection) {
        let row = section.add_row("mtbf_seconds", "Time between failures", self.mtbf);
        row.mark_estimate_if(self.is_mtbf_assumed());
        if !self.is_mtbf_assumed() {
            row.add_step("As entered in the workload");
            return;
        }
        let Some((mtbf, parts)) = self.mtbf.zip(self.parts) else {
            row.add_step("This needs the number of GPUs, or the cluster's own figure");
            return;
        };

        let fabric = if parts.is_typical {
            "a typical fabric"
        } else {
            "this design's links, optics and switches"
        };
        let yearly = format_significant(parts.interruptions_per_year(self.workload));
        row.add_step(format!(
            "At the failure rates of the job model, {} GPUs with their servers and {fabric} stop \
             the job {yearly} times per year",
            format_significant(parts.count(FailingPart::Gpus).total())
        ));
        row.add_step(format!("365 days ÷ {yearly} = *{mtbf}*"));
    }

    /// Reports Daly's interval, with the case of `daly_optimal_interval` that gave it.
    fn add_optimal_interval_row(&self, section: &mut ReportSection) {
        let optimal = self.optimal_interval;
        let row = section.add_row("best_interval_seconds", "Optimal interval (Daly)", optimal);
        row.mark_estimate_if(self.is_mtbf_assumed());
        let (Some(stall), Some(mtbf), Some(optimal)) = (self.stall, self.mtbf, optimal) else {
            row.add_step("This needs the stall and the time between failures");
            return;
        };

        if stall >= mtbf * 2.0 {
            row.add_step(format!(
                "A stall of {stall} is over twice the time between failures, so that time is the \
                 optimal interval: *{mtbf}*"
            ));
        } else {
            row.add_step(format!(
                "With a stall d = {stall}, M = {mtbf} between failures, and x = d ÷ 2M"
            ));
            row.add_step(format!("√(2dM) × (1 + √x ÷ 3 + x ÷ 9) − d = *{optimal}*"));
        }
    }

    /// Reports the interval in use, and why it is longer than the wanted one if it is.
    fn add_interval_row(&self, section: &mut ReportSection) {
        let stated_interval = self.workload.checkpoint_interval_seconds;
        let row = section.add_row(
            "checkpoint_interval_seconds",
            "Interval in use",
            self.interval,
        );
        row.mark_estimate_if(self.is_mtbf_assumed() && stated_interval.is_none());
        row.add_step(match stated_interval {
            Some(_) => "As entered in the workload",
            None => "Daly's optimal interval, because the workload sets none",
        });

        let wanted_interval = stated_interval.or(self.optimal_interval);
        if self.interval > wanted_interval {
            let limit = if self.interval == self.workload.checkpoint_target() {
                "checkpoint target"
            } else {
                "time that a write takes"
            };
            row.add_step(format!(
                "Raised to the {limit}, since one write must finish before the next starts"
            ));
        }
    }

    /// Reports the data written in a day, which is what wears the drives.
    fn add_daily_writes_row(&self, section: &mut ReportSection) {
        let total = self.bytes_written_per_day();
        let row = section.add_row("written_bytes_per_day", "Written per day", total);
        let (Some(checkpoint_count), Some(steady_bytes)) =
            (self.checkpoints_per_day(), self.steady_bytes_per_day())
        else {
            row.add_step(if self.workload.is_training() {
                "This needs the interval between checkpoints, and the number of GPUs"
            } else {
                "This needs the number of GPUs"
            });
            return;
        };

        if checkpoint_count > 0.0 {
            let checkpoint_size = self.workload.checkpoint_bytes();
            row.add_step(format!(
                "{} checkpoints × {checkpoint_size} = *{}*",
                format_significant(checkpoint_count),
                checkpoint_size * checkpoint_count
            ));
        }
        if steady_bytes > Bytes(0.0) || checkpoint_count == 0.0 {
            row.add_step(format!(
                "Steady writes, with no headroom, come to *{steady_bytes}*"
            ));
        }
    }

    /// Reports the time that it takes to recover from one failure, and returns that time.
    fn add_restart_row(
        &self,
        section: &mut ReportSection,
        restore_time: Option<Seconds>,
    ) -> Seconds {
        let workload = self.workload;
        let unfinished_write = self.unfinished_write();
        let restart_time = self.restart_time(restore_time);

        let row = section.add_row("restart_seconds", "Restart time per failure", restart_time);
        row.mark_estimate_if(true);
        row.add_step(format!(
            "{} to find the fault and start again",
            workload.restart_seconds
        ));
        if let Some(restore_time) = restore_time {
            row.add_step(format!("+ {restore_time} to read the checkpoint back"));
        }
        if unfinished_write > Seconds(0.0) {
            row.add_step(format!(
                "+ {unfinished_write} for a write that had not finished"
            ));
        }

        restart_time
    }

    /// Reports the lost share as GPU hours in 30 days, and as the cost of those hours.
    fn add_lost_gpu_time_rows(&self, section: &mut ReportSection, shares: Option<LostShares>) {
        let (lost_hours, step) = match (shares, self.gpus) {
            (Some(shares), Some(gpus)) => {
                let hours = shares.total * f64::from(gpus) * HOURS_IN_30_DAYS;
                let step = format!(
                    "{} × {} GPUs × 720 h = *{}*",
                    format_percent(shares.total),
                    format_thousands(gpus),
                    format_significant(hours)
                );
                (Some(hours), step)
            }
            _ => (
                None,
                "This needs the share above, and the number of GPUs".to_owned(),
            ),
        };
        section
            .add_row(
                "lost_gpu_hours",
                "GPU hours lost in 30 days",
                lost_hours.map(Quantity::Number),
            )
            .mark_estimate_if(true)
            .add_step(step);

        let hourly_price = Money(self.workload.gpu_hour_dollars);
        let cost = lost_hours.map(|hours| Quantity::dollars(hourly_price * hours));
        section
            .add_row("lost_dollars", "Cost of lost GPU hours", cost)
            .mark_estimate_if(true)
            .add_step(format!(
                "At {} per GPU hour",
                hourly_price.format_exact("USD")
            ));
    }

    /// Reports the share of GPU time that is lost, split between stalls and failures.
    fn add_lost_share_row(&self, section: &mut ReportSection, label: &str, restart: Seconds) {
        let shares = self.lost_shares(restart);
        let total = shares.map(|shares| Quantity::Share(shares.total));
        let row = section.add_row("lost_share", label, total);

        let (Some(shares), Some(interval), Some(stall), Some(mtbf)) =
            (shares, self.interval, self.stall, self.mtbf)
        else {
            row.add_step("This needs the stall and the time between failures");
            return;
        };

        row.add_step(format!(
            "The job computes for {interval} and then stalls for {stall}. It fails every {mtbf}, \
             restarts in {restart}, and repeats its unsaved work"
        ));
        row.add_step(if shares.total < 1.0 {
            format!(
                "By Daly's formula, one such cycle takes *{}* on average",
                shares.cycle_time
            )
        } else {
            "It practically never completes such a cycle".to_owned()
        });
        row.add_step(format!(
            "Stalls take *{}* of the time",
            format_percent(shares.stalled)
        ));
        row.add_step(format!(
            "Restarts and repeated work take *{}*",
            format_percent(shares.total - shares.stalled)
        ));
        row.mark_estimate_if(true);
    }
}
