//! Models the latency of a read: a budget of fixed parts, plus the waiting in three M/M/1 queues.

use super::context::StorageReportContext;
use super::longest_path::LongestPath;
use super::path_stage::{READ, StoragePathSegment, WRITE};
use super::storage_path::StoragePath;
use crate::base::quantity::Quantity;
use crate::base::units::{Bytes, Seconds, format_percent};
use crate::catalog::Catalog;
use crate::catalog::packet_overhead::DEFAULT_PAYLOAD;
use crate::catalog::propagation::SIGNAL_METRES_PER_SECOND;
use crate::design::Workload;
use crate::pipeline::storage_sizing::StorageTransport;

/// The latency of reads by the server that is farthest from the storage.
///
/// Methods take the transport as a parameter, so that callers can try another protocol.
#[derive(Clone)]
pub(super) struct ReadLatencyModel<'a> {
    pub context: StorageReportContext<'a>,
    pub path: &'a StoragePath,
    pub longest_path: LongestPath,
    /// The time that a drive takes to read.
    pub media_time: Seconds,
    /// Where `media_time` comes from, for the working.
    pub media_basis: String,
    /// The share of the protocol's estimate that counts. It is under 1 where a measured read
    /// leaves less time than that estimate.
    pub protocol_share: f64,
    /// The nodes' utilisation under the job's steady load.
    pub node_load: f64,
    /// The utilisation of the busiest links.
    pub link_load: f64,
}

impl<'a> ReadLatencyModel<'a> {
    /// Builds the model, or returns `None` if no route joins the storage to a GPU server.
    pub fn estimate(context: StorageReportContext<'a>, path: &'a StoragePath) -> Option<Self> {
        let default_media_time = &Catalog::default().storage_defaults().drive_read_seconds;
        let mut model = Self {
            context,
            path,
            longest_path: LongestPath::find(context)?,
            media_time: default_media_time.value,
            media_basis: default_media_time.note.clone().unwrap_or_default(),
            protocol_share: 1.0,
            node_load: node_load(context, path),
            link_load: link_load(context, path, 1.0),
        };

        // A time that the user entered comes first, and a measurement second.
        let measured = context
            .sizing
            .serving_groups()
            .find_map(|group| group.node.measured_latency);
        if let Some(entered) = context.design.access.media_seconds {
            model.media_time = entered;
            model.media_basis = "Entered for this design".to_owned();
        } else if let Some(measured) = measured {
            model.calibrate(measured);
        }
        Some(model)
    }

    /// Returns the model with only a share of the servers at work, each as busy as at full scale.
    pub fn at_scale(&self, server_share: f64) -> Self {
        Self {
            node_load: self.node_load * server_share,
            link_load: link_load(self.context, self.path, server_share),
            ..self.clone()
        }
    }

    /// Describes each queue that grows without end, as a clause.
    pub fn saturated_queue_clauses(&self) -> Vec<String> {
        let narrowest_links = self
            .path
            .narrowest_for_reads(StoragePathSegment::is_client_link);
        let queues = self.queues(&self.context.sizing.transport, self.node_load);

        let mut clauses = Vec::new();
        for queue in queues.iter().filter(|queue| queue.load >= 1.0) {
            let name = match narrowest_links {
                Some((stage, _)) if queue.place == QueuePlace::Links => stage.name_in_sentence(),
                _ => queue.place.name().to_owned(),
            };
            let load = format_percent(queue.load);
            clauses.push(format!("the queue at the {name} is full, at {load} busy"));
        }
        clauses
    }

    /// Returns the time that it takes to send `bytes` over the slowest link.
    pub fn serialization_time(&self, transport: &StorageTransport, bytes: Bytes) -> Seconds {
        let payload_rate = transport.payload_rate(self.longest_path.slowest_speed);
        Seconds(bytes.0 / payload_rate.0)
    }

    /// Returns the propagation delay of a round trip.
    pub fn cable_time(&self) -> Seconds {
        Seconds(2.0 * self.longest_path.cable_length.0 / SIGNAL_METRES_PER_SECOND)
    }

    /// Returns a request's time in the network: switches and cables both ways, and its data once.
    pub fn network_time(&self, transport: &StorageTransport) -> Seconds {
        let io_bytes = self.context.project.workload.io_bytes;
        let switch_time = self.longest_path.switch_latency * 2;
        switch_time + self.cable_time() + self.serialization_time(transport, io_bytes)
    }

    /// Returns a request's time in the protocol's software, at both ends together.
    pub fn protocol_time(&self, transport: &StorageTransport) -> Seconds {
        Seconds(transport.latency.value.0 * self.protocol_share)
    }

    /// Returns the latency of a read that waits in no queue.
    pub fn unloaded_latency(&self, transport: &StorageTransport) -> Seconds {
        self.network_time(transport) + self.protocol_time(transport) + self.media_time
    }

    /// Returns the queues at the nodes, at the busiest links and at the servers' CPUs.
    pub fn queues(&self, transport: &StorageTransport, node_load: f64) -> [LatencyQueue; 3] {
        let context = self.context;
        let demand = &context.sizing.demand;

        // The protocol's time is taken to be half at each end.
        let protocol_time_per_end = Seconds(self.protocol_time(transport).0 / 2.0);
        let payload_bytes = transport
            .protocol
            .tcp
            .map_or(DEFAULT_PAYLOAD, |tcp| tcp.payload_bytes);
        let packet_time = self.serialization_time(transport, Bytes(f64::from(payload_bytes)));

        let steady_rate = demand.read_rate.0.max(demand.steady_write_rate.0);
        let rate_per_server =
            steady_rate * context.expected_load_factor() / f64::from(context.job_server_count());
        let cpu_load = match &transport.host_rate_limit {
            Some(limit) => rate_per_server / limit.value.0,
            None => 0.0,
        };

        [
            LatencyQueue {
                place: QueuePlace::Nodes,
                service_time: self.media_time + protocol_time_per_end,
                load: node_load,
            },
            LatencyQueue {
                place: QueuePlace::Links,
                service_time: packet_time,
                load: self.link_load,
            },
            LatencyQueue {
                place: QueuePlace::ServerCpus,
                service_time: protocol_time_per_end,
                load: cpu_load,
            },
        ]
    }

    /// Returns a quantile of read latency on the design as it is, or `None` if a queue is full.
    pub fn latency_at_quantile(&self, quantile: f64) -> Option<Seconds> {
        self.loaded_latency(&self.context.sizing.transport, self.node_load, quantile)
    }

    /// Returns the latency target that would be missed with a transport and a load, p99 first.
    pub fn first_missed_target(
        &self,
        transport: &StorageTransport,
        node_load: f64,
    ) -> Option<MissedLatencyTarget> {
        let workload = &self.context.project.workload;
        for percentile in [Percentile::p99(workload), Percentile::p95(workload)] {
            let Some(target) = percentile.target else {
                continue;
            };

            let estimate = self.loaded_latency(transport, node_load, percentile.quantile);
            if estimate.is_none_or(|estimate| estimate > target) {
                return Some(MissedLatencyTarget {
                    percentile: percentile.name,
                    target,
                    estimate,
                });
            }
        }
        None
    }

    /// Adds each queue's wait at a quantile to the unloaded latency.
    fn loaded_latency(
        &self,
        transport: &StorageTransport,
        node_load: f64,
        quantile: f64,
    ) -> Option<Seconds> {
        let queues = self.queues(transport, node_load);
        let total_wait: Option<Seconds> = queues.iter().map(|queue| queue.wait(quantile)).sum();
        Some(self.unloaded_latency(transport) + total_wait?)
    }

    /// Fits the media's and the protocol's times into a measured latency.
    fn calibrate(&mut self, measured: Seconds) {
        let transport = &self.context.sizing.transport;
        let beyond_network = (measured.0 - self.network_time(transport).0).max(0.0);
        let protocol_estimate = transport.latency.value.0;

        // A protocol time that the user entered is never cut.
        let is_entered = self.context.design.access.protocol_seconds.is_some();
        if beyond_network < protocol_estimate && !is_entered {
            self.protocol_share = beyond_network / protocol_estimate;
        }

        self.media_time = Seconds((beyond_network - protocol_estimate).max(0.0));
        self.media_basis = format!("The measured {measured}, less the other components");
    }
}

/// A percentile of read latency, with the workload's target for it.
pub(super) struct Percentile {
    pub name: &'static str,
    pub quantile: f64,
    pub target: Option<Seconds>,
}

impl Percentile {
    /// The median, for which a workload has no target.
    pub const P50: Self = Self {
        name: "p50",
        quantile: 0.5,
        target: None,
    };

    /// Returns the workload's 95th percentile.
    pub fn p95(workload: &Workload) -> Self {
        Self {
            name: "p95",
            quantile: 0.95,
            target: workload.p95_seconds,
        }
    }

    /// Returns the workload's 99th percentile.
    pub fn p99(workload: &Workload) -> Self {
        Self {
            name: "p99",
            quantile: 0.99,
            target: workload.p99_seconds,
        }
    }
}

/// A latency target that the estimate exceeds.
pub(super) struct MissedLatencyTarget {
    pub percentile: &'static str,
    pub target: Seconds,
    /// The estimated latency, or `None` if a queue is full.
    pub estimate: Option<Seconds>,
}

/// Where a request waits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum QueuePlace {
    Nodes,
    Links,
    ServerCpus,
}

impl QueuePlace {
    /// Names the place as it reads inside a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nodes => "nodes",
            Self::Links => "busiest links",
            Self::ServerCpus => "servers' CPUs",
        }
    }
}

/// An M/M/1 queue: it serves requests in turn, and arrivals and service times are random.
pub(super) struct LatencyQueue {
    pub place: QueuePlace,
    /// The mean time to serve one request.
    service_time: Seconds,
    /// The utilisation. From 1 on, the queue grows without end.
    pub load: f64,
}

impl LatencyQueue {
    /// Returns the wait that a share of requests stays under, or `None` if the queue is full.
    pub fn wait(&self, quantile: f64) -> Option<Seconds> {
        if self.load < 1.0 {
            // This solves P(wait > t) = load × exp(−t × (1 − load) / service time) for t.
            let tail_factor = libm::log(self.load / (1.0 - quantile)).max(0.0);
            Some(Seconds(
                self.service_time.0 * tail_factor / (1.0 - self.load),
            ))
        } else {
            None
        }
    }
}

/// Converts a latency under load to a quantity, which reads "Saturated" if a queue is full.
pub(super) fn latency_or_saturated(latency: Option<Seconds>) -> Quantity {
    latency.map_or(Quantity::absent("Saturated"), Quantity::Seconds)
}

/// Returns the nodes' utilisation, by bandwidth or by IOPS, whichever is higher.
fn node_load(context: StorageReportContext, path: &StoragePath) -> f64 {
    let demand = &context.sizing.demand;

    let read_supply = path.throughput_of(READ, |stage| stage.part == StoragePathSegment::Nodes);
    let write_supply = path.throughput_of(WRITE, |stage| stage.part == StoragePathSegment::Nodes);

    // Reads and writes share the nodes, so their loads add up.
    let bandwidth_load =
        demand.read_rate.0 / read_supply.0 + demand.steady_write_rate.0 / write_supply.0;

    let mut iops_supply = 0.0;
    for group in context.sizing.serving_groups() {
        if let Some(iops) = &group.node.iops {
            iops_supply += (iops.value * group.count).0;
        }
    }
    let iops_load = if iops_supply > 0.0 {
        demand.iops.0 / iops_supply
    } else {
        0.0
    };

    context.expected_load_factor() * bandwidth_load.max(iops_load)
}

/// Returns the utilisation of the busiest links with a share of the servers at work.
fn link_load(context: StorageReportContext, path: &StoragePath, server_share: f64) -> f64 {
    // Idle servers relieve the shared links, but not the NICs of those at work.
    let supply = path.min_scaled_throughput(READ, |stage| match stage.part {
        StoragePathSegment::ServerNics => 1.0,
        part if part.is_client_link() => 1.0 / server_share,
        _ => f64::INFINITY,
    });
    context.expected_load_factor() * context.sizing.demand.read_rate.0 / supply.0
}
