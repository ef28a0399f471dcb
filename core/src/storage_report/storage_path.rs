//! The path from the servers to the drives, with demand against supply at each stage.

use super::context::StorageReportContext;
use super::path_stage::{READ, StoragePathSegment, StoragePathStage, WRITE, new_stage};
use crate::base::error::ensure;
use crate::base::units::ByteRate;
use crate::base::{ErrorCode, InputError, sort};
use crate::design::finding::{FindingCode, Severity};
use crate::flow::{BottleneckKind, PathStageCapacity, TrafficResult, storage_path_capacities};

/// A checkpoint that gets this share of the path's supply has lost nothing worth a sentence.
const NEGLIGIBLE_LOSS_SHARE: f64 = 0.995;
/// Stages whose supplies differ by less than this share are equally narrow.
const TIE_TOLERANCE: f64 = 1e-9;

/// The stages that storage traffic passes, and what the workload asks of them.
pub(super) struct StoragePath {
    /// The stages, in order from the servers to the drives.
    pub stages: Vec<StoragePathStage>,
    /// The read rate and the peak write rate that the workload needs, with headroom.
    pub demand: [ByteRate; 2],
}

impl StoragePath {
    /// Builds the path from the flow model's capacities, or says what the design lacks.
    pub fn build(context: StorageReportContext) -> Result<Self, InputError> {
        ensure_path_exists(context)?;

        let sizing = context.sizing;
        let Ok(capacities) =
            storage_path_capacities(context.project, &context.analysis.map, sizing)
        else {
            let message =
                "Wire every GPU server and the storage nodes to one fabric to see the path.";
            return Err(InputError::new(ErrorCode::Impossible, message));
        };

        let mut path = Self {
            stages: Vec::new(),
            demand: [sizing.demand.read_rate, sizing.demand.peak_write_rate],
        };
        for direction in [READ, WRITE] {
            for capacity in &capacities[direction] {
                path.add_capacity(context, direction, capacity);
            }
        }
        sort::by_key(&mut path.stages, |stage| stage.part);

        for direction in [READ, WRITE] {
            let Some(narrowest) = path.narrowest_index(direction) else {
                return Err(InputError::new(
                    ErrorCode::Impossible,
                    "Nothing limits this path.",
                ));
            };
            path.stages[narrowest].is_narrowest[direction] = true;
        }
        Ok(path)
    }

    /// Returns the path's throughput with each stage's supply multiplied by a factor.
    /// A factor of infinity leaves a stage out.
    pub fn min_scaled_throughput(
        &self,
        direction: usize,
        factor: impl Fn(&StoragePathStage) -> f64,
    ) -> ByteRate {
        let mut throughput = f64::INFINITY;
        for stage in &self.stages {
            if let Some(supply) = stage.supply[direction] {
                throughput = throughput.min(supply.0 * factor(stage));
            }
        }
        ByteRate(throughput)
    }

    /// Returns the throughput that the path would have if only some stages limited it.
    pub fn throughput_of(
        &self,
        direction: usize,
        is_included: impl Fn(&StoragePathStage) -> bool,
    ) -> ByteRate {
        self.min_scaled_throughput(direction, |stage| {
            if is_included(stage) {
                1.0
            } else {
                f64::INFINITY
            }
        })
    }

    /// Returns the rate at which all the servers together can read.
    pub fn read_throughput(&self) -> ByteRate {
        self.throughput(READ)
    }

    /// Returns the rate at which one of `server_count` servers reads while the others are idle.
    pub fn single_server_read_throughput(&self, server_count: u32) -> ByteRate {
        let server_share = 1.0 / f64::from(server_count);
        self.min_scaled_throughput(READ, |stage| {
            if stage.part.is_in_server() {
                server_share
            } else {
                1.0
            }
        })
    }

    /// Returns the stage with the least read supply in some segments, and that supply.
    pub fn narrowest_for_reads(
        &self,
        is_included: impl Fn(StoragePathSegment) -> bool,
    ) -> Option<(&StoragePathStage, ByteRate)> {
        self.stages
            .iter()
            .filter(|stage| is_included(stage.part))
            .filter_map(|stage| Some((stage, stage.supply[READ]?)))
            .min_by(|(_, left), (_, right)| left.0.total_cmp(&right.0))
    }

    /// Names the bottleneck of reads and that of writes, in a sentence each.
    pub fn bottleneck_sentences(&self, checkpoint: Option<&TrafficResult>) -> Vec<String> {
        let reads = self.bottleneck_sentence(READ, "Reads");
        let mut writes = self.bottleneck_sentence(WRITE, "Writes");

        // The path spreads traffic evenly, whereas the checkpoint follows the fabric's routing
        // and flow control, and can go no faster than the job's processes.
        if let Some(checkpoint) = checkpoint
            && let Some(rate) = checkpoint.overall_rate()
            && rate.0 < self.throughput(WRITE).0 * NEGLIGIBLE_LOSS_SHARE
        {
            let cause = match checkpoint.bottleneck.as_ref().map(|limit| limit.kind) {
                Some(BottleneckKind::Processes) => "The training processes write less than that",
                _ => "Flows collide on the way",
            };
            writes += &format!(" {cause}, so the modelled checkpoint gets {rate}.");
        }
        vec![reads, writes]
    }

    /// Names the narrowest stage in one direction, with its supply and any demand.
    fn bottleneck_sentence(&self, direction: usize, traffic_name: &str) -> String {
        let narrowest = self
            .stages
            .iter()
            .find(|stage| stage.is_narrowest[direction]);
        let stage = narrowest.unwrap_or(&self.stages[0]);
        let stage_name = stage.name_in_sentence();
        let supply = stage.supply[direction].unwrap_or_default();
        let demand = self.demand[direction];

        let mut sentence = format!("{traffic_name} are limited by the {stage_name} to {supply}");
        if demand.0 > 0.0 {
            sentence += &format!(", and the workload needs {demand}");
        }
        sentence + "."
    }

    /// Returns the supply of the narrowest stage in one direction.
    fn throughput(&self, direction: usize) -> ByteRate {
        self.min_scaled_throughput(direction, |_| 1.0)
    }

    /// Records one direction's capacity at its stage, and adds the stage if it is new.
    fn add_capacity(
        &mut self,
        context: StorageReportContext,
        direction: usize,
        capacity: &PathStageCapacity,
    ) {
        let new = new_stage(context, capacity);
        let existing = self.stages.iter().position(|stage| {
            stage.part == new.part && stage.kind == new.kind && stage.subject == new.subject
        });
        let stage = match existing {
            Some(index) => {
                // Writes come second, and their working also has the traffic between nodes.
                self.stages[index].working = new.working;
                &mut self.stages[index]
            }
            None => self.stages.push_mut(new),
        };

        stage.supply[direction] = Some(capacity.rate);
        stage.load[direction] = Some(self.demand[direction].0 / capacity.rate.0);
        stage.is_estimate |= capacity.is_estimate;
    }

    /// Finds the stage with the least supply in one direction.
    fn narrowest_index(&self, direction: usize) -> Option<usize> {
        let threshold = self.throughput(direction).0 * (1.0 + TIE_TOLERANCE);
        let tied = self.stages.iter().enumerate().filter(|(_, stage)| {
            stage.supply[direction].is_some_and(|supply| supply.0 <= threshold)
        });

        // In a tie, a device comes before the uplinks that were sized to match it.
        let (index, _) = tied.max_by_key(|(_, stage)| {
            let is_device = stage.kind != BottleneckKind::Uplinks;
            let is_nodes = stage.part == StoragePathSegment::Nodes;
            (is_device, is_nodes, stage.part)
        })?;
        Some(index)
    }
}

/// Checks that the design has servers and storage, and no error that breaks the path between them.
fn ensure_path_exists(context: StorageReportContext) -> Result<(), InputError> {
    let summary = &context.analysis.summary;
    ensure!(
        summary.figures.gpus > 0,
        Impossible,
        "Add GPU servers to see the path to storage."
    );
    ensure!(
        !context.sizing.groups.is_empty(),
        Impossible,
        "Add storage nodes to see the path to them."
    );
    ensure!(
        !context.has_incomplete_storage_fabric(),
        Impossible,
        "A storage fabric has an error finding, so only part of the path is wired."
    );

    let lacks_backing = summary.findings.iter().any(|finding| {
        finding.severity == Severity::Error && finding.code == FindingCode::NoBacking
    });
    ensure!(
        !lacks_backing,
        Impossible,
        "Some storage nodes reach no group that holds their data, so the path is incomplete."
    );
    Ok(())
}
