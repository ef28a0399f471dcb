//! Says how much the network matters to a training job.

use super::communication::time_calls;
use super::layout::TrainingLayout;
use super::step::Step;
use super::task::TrainingTask;
use crate::base::InputError;
use crate::base::explanation::ReportSection;
use crate::base::quantity::Quantity;
use crate::base::units::{Seconds, format_percent_decimals};
use crate::design::Workload;
use crate::flow::{IdealTimer, JobHardware};

/// The network hardly matters if it costs less than this share of the throughput, and would at half
/// the bandwidth. From the second share on it matters a great deal.
const SMALL_SHARE: f64 = 0.03;
const LARGE_SHARE: f64 = 0.15;

/// A share under this would be printed as 0%.
const NEGLIGIBLE_SHARE: f64 = 0.0005;

/// The step of one layout on the design's fabric, and on two others.
pub(super) struct Sensitivity {
    as_designed: Seconds,
    /// On a fabric that never blocks, with the same NICs.
    on_perfect_fabric: Seconds,
    /// On such a fabric, with NICs of half the rate.
    at_half_rate: Seconds,
}

impl Sensitivity {
    /// Times a layout again on the two other fabrics.
    pub fn new(
        workload: &Workload,
        task: &TrainingTask,
        layout: &TrainingLayout,
        step: &Step,
        hardware: &JobHardware,
    ) -> Result<Self, InputError> {
        let ideal_step = |rate_share: f64| -> Result<Seconds, InputError> {
            let mut hardware = hardware.clone();
            hardware.fabric_rate = hardware.fabric_rate * rate_share;

            let calls = time_calls(task, layout, &mut IdealTimer::new(hardware, workload))?;
            Ok(Step::new(task, layout, &calls).seconds())
        };

        Ok(Self {
            as_designed: step.seconds(),
            on_perfect_fabric: ideal_step(1.0)?,
            at_half_rate: ideal_step(0.5)?,
        })
    }

    /// Says in two sentences how much the network matters.
    pub fn verdict(&self, step: &Step) -> String {
        if !step.uses_fabric() {
            return "The compute fabric has no effect on this job: none of its traffic leaves a \
                 scale-up domain."
                .to_owned();
        }

        let share = step.network_share();
        let judgement = match share.max(self.gain()).max(self.loss()) {
            ..SMALL_SHARE => "has little effect on",
            SMALL_SHARE..LARGE_SHARE => "has a noticeable effect on",
            _ => "has a large effect on",
        };

        format!(
            "The network {judgement} this job: its GPUs wait for the fabric for {} of each step. \
             A congestion-free fabric would add {} to its tokens per second, and half the NIC \
             bandwidth would lose {}.",
            describe_share(share),
            describe_share(self.gain()),
            describe_share(self.loss())
        )
    }

    /// Adds the rows of the gain and the loss that the verdict speaks of.
    pub fn add_rows(&self, section: &mut ReportSection) {
        let perfect = self.on_perfect_fabric;

        section
            .add_row(
                "perfect_fabric_gain",
                "Gain from a congestion-free fabric",
                Quantity::Share(self.gain()),
            )
            .mark_estimate_if(true)
            .add_step(format!(
                "On this fabric a step takes *{}*",
                self.as_designed
            ))
            .add_step(format!(
                "With the same NICs on a congestion-free fabric, it takes *{perfect}*"
            ));

        section
            .add_row(
                "half_bandwidth_loss",
                "Loss at half the NIC rate",
                Quantity::Share(self.loss()),
            )
            .mark_estimate_if(true)
            .add_step(format!(
                "On a congestion-free fabric, a step takes *{perfect}*"
            ))
            .add_step(format!(
                "With the same layout and half the NIC rate, it takes *{}*",
                self.at_half_rate
            ));
    }

    /// The share by which a perfect fabric would raise the throughput.
    fn gain(&self) -> f64 {
        (self.as_designed / self.on_perfect_fabric - 1.0).max(0.0)
    }

    /// The share of the throughput that half the NIC rate would lose.
    fn loss(&self) -> f64 {
        (1.0 - self.on_perfect_fabric / self.at_half_rate).max(0.0)
    }
}

/// Formats a share to one decimal, and never as 0%.
fn describe_share(share: f64) -> String {
    if share < NEGLIGIBLE_SHARE {
        return "under 0.1%".to_owned();
    }

    format_percent_decimals(share, 1)
}
