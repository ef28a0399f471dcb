//! Divides a workload's demand on storage among the servers, which is what sizes their ports.

use crate::base::units::Gbps;
use crate::design::{Group, Workload};
use crate::pipeline::demand::StorageDemand;

/// What the workload moves through the storage ports of one server, headroom included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ServerNeed {
    read: Gbps,
    write: Gbps,
    /// Whether the server also holds data, and so serves as much as it asks for.
    is_pooled: bool,
}

impl ServerNeed {
    /// Works out the need of the busiest server in a group whose servers have `server_gpus` each.
    pub fn new(
        workload: &Workload,
        demand: &StorageDemand,
        group: &Group,
        server_gpus: u32,
    ) -> Self {
        let job_gpus = demand.gpus.unwrap_or(1).max(1);
        let share_among = |gpus: u32| f64::from(server_gpus.min(gpus)) / f64::from(gpus);

        // A checkpoint with few shards is written by few servers, and each of those writes more.
        let writer_count = workload.checkpoint_writer_count().unwrap_or(job_gpus);
        let burst = demand.burst_write_rate.0 * share_among(writer_count.clamp(1, job_gpus));
        let write = burst.max(demand.peak_write_rate.0 * share_among(job_gpus));

        Self {
            read: line_rate(demand.read_rate.0 * share_among(job_gpus)),
            write: line_rate(write),
            is_pooled: group.pooled_storage.is_some(),
        }
    }

    /// Returns the rate in the busier direction.
    pub fn rate(self) -> Gbps {
        // Reads arrive while writes leave. A server that holds data has both in each direction.
        if self.is_pooled {
            Gbps(self.read.0.saturating_add(self.write.0))
        } else {
            self.read.max(self.write)
        }
    }

    /// Words the need as a step of a working.
    pub fn step(self, group: &Group) -> String {
        format!(
            "{}: each server reads {} and writes up to {}, so its storage ports must carry *{}*",
            group.name,
            self.read,
            self.write,
            self.rate()
        )
    }
}

/// Converts bytes a second to the nearest whole Gb/s.
fn line_rate(bytes_per_second: f64) -> Gbps {
    Gbps((bytes_per_second * 8.0 / 1e9).round() as u64)
}
