//! The patterns of traffic that a scenario can hold.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::{check_count, check_positive};
use super::collective_algorithm::CollectiveAlgorithm;
use super::defaults::is_default;
use super::limits::MAX_RATE_LIMIT;
use super::step_call::StepCall;
use crate::base::error::ensure;
use crate::base::units::{ByteRate, Bytes, Seconds};
use crate::base::{InputError, json};
use crate::catalog::Role;

/// One pattern of flows. `None` takes the kind's default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrafficPattern {
    pub kind: TrafficKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Bytes>,
    /// Splits each transfer into this many flows, which are routed apart. By default a collective
    /// has one for each of the library's channels, and other traffic has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queue_pairs: Option<u32>,
    /// When the pattern starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_seconds: Seconds,
    /// Counts `start_seconds` from the end of the entry before this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: bool,
    /// Puts the pattern in a separate traffic class of this weight. Entries with none share one
    /// class of weight 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// A limit on the rate of all the pattern's flows together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes_per_second: Option<ByteRate>,
    /// For a collective, the dimension of parallelism that it runs over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub over: Option<ParallelismDimension>,
    /// For a collective, the calls of a training step that it stands for. It replaces `over`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<StepCall>,
    /// For an all-reduce, the algorithm. By default it is the one that the library would choose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub algorithm: Option<CollectiveAlgorithm>,
    /// For an all-to-all, whether equivalent flows are merged. By default they are once there are
    /// many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged: Option<bool>,
    /// For traffic between servers and storage, how many storage ports each server port talks to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connections: Option<u32>,
    /// For traffic between ports, the role of those ports.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// For an incast, how many ports send.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub senders: Option<u32>,
    /// For an incast, the port that receives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<u32>,
    /// For the kind `flows`, the transfers to run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<ListedFlow>,
}

/// A transfer between two host ports, which count from 0, server by server.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListedFlow {
    pub from: u32,
    pub to: u32,
    pub bytes: Bytes,
    /// The spine to cross, from 0, where the path leaves its leaf.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_seconds: Option<Seconds>,
}

/// A kind of traffic that can be simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TrafficKind {
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    Pipeline,
    Checkpoint,
    Restore,
    DatasetRead,
    KvCacheRead,
    Rag,
    Inference,
    Replication,
    Rebuild,
    Rebalance,
    Incast,
    Permutation,
    Flows,
}

/// What a kind of traffic runs between, which decides the settings that apply to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrafficEndpoints {
    Gpus,
    ServersAndStorage,
    UsersAndServers,
    StorageNodes,
    Ports,
}

/// The GPUs that a collective runs among.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ParallelismDimension {
    #[default]
    All,
    Tensor,
    Data,
    Expert,
}

impl TrafficKind {
    /// Every kind of traffic.
    pub const ALL: [Self; 17] = [
        Self::AllReduce,
        Self::AllGather,
        Self::ReduceScatter,
        Self::AllToAll,
        Self::Pipeline,
        Self::Checkpoint,
        Self::Restore,
        Self::DatasetRead,
        Self::KvCacheRead,
        Self::Rag,
        Self::Inference,
        Self::Replication,
        Self::Rebuild,
        Self::Rebalance,
        Self::Incast,
        Self::Permutation,
        Self::Flows,
    ];

    /// Returns the name of the kind, capitalised for a label.
    pub fn title(self) -> &'static str {
        match self {
            Self::AllReduce => "All-reduce",
            Self::AllGather => "All-gather",
            Self::ReduceScatter => "Reduce-scatter",
            Self::AllToAll => "All-to-all",
            Self::Pipeline => "Pipeline sends",
            Self::Checkpoint => "Checkpoint write",
            Self::Restore => "Checkpoint restore",
            Self::DatasetRead => "Dataset reads",
            Self::KvCacheRead => "KV-cache reads",
            Self::Rag => "RAG lookups",
            Self::Inference => "Inference requests",
            Self::Replication => "Replication",
            Self::Rebuild => "Rebuild",
            Self::Rebalance => "Rebalancing",
            Self::Incast => "Incast",
            Self::Permutation => "Permutation",
            Self::Flows => "Listed flows",
        }
    }

    /// Returns what this kind of traffic runs between.
    pub fn endpoints(self) -> TrafficEndpoints {
        match self {
            Self::AllReduce
            | Self::AllGather
            | Self::ReduceScatter
            | Self::AllToAll
            | Self::Pipeline => TrafficEndpoints::Gpus,
            Self::Checkpoint
            | Self::Restore
            | Self::DatasetRead
            | Self::KvCacheRead
            | Self::Rag => TrafficEndpoints::ServersAndStorage,
            Self::Inference => TrafficEndpoints::UsersAndServers,
            Self::Replication | Self::Rebuild | Self::Rebalance => TrafficEndpoints::StorageNodes,
            Self::Incast | Self::Permutation | Self::Flows => TrafficEndpoints::Ports,
        }
    }
}

impl TrafficPattern {
    /// Creates a pattern of one kind, with every other setting at its default.
    pub fn of(kind: TrafficKind) -> Self {
        // Reading it as JSON gives every other key the default that a file would get.
        json::from_value(&serde_json::json!({ "kind": kind })).expect("every other key is optional")
    }

    /// Returns the role of the fabric that the pattern mainly runs on.
    pub fn role(&self) -> Role {
        match self.kind.endpoints() {
            TrafficEndpoints::Gpus => Role::Compute,
            TrafficEndpoints::ServersAndStorage => Role::Storage,
            TrafficEndpoints::UsersAndServers => Role::Frontend,
            TrafficEndpoints::StorageNodes => Role::StorageBackend,
            TrafficEndpoints::Ports => self.role.unwrap_or(Role::Compute),
        }
    }

    /// Returns the name of the pattern's kind, with its dimension of parallelism if it has one.
    pub fn title(&self) -> String {
        if let Some(step) = self.step {
            return step.part.title().to_owned();
        }

        let dimension = match self.over.unwrap_or_default() {
            ParallelismDimension::All => "",
            ParallelismDimension::Tensor => ", tensor-parallel",
            ParallelismDimension::Data => ", data-parallel",
            ParallelismDimension::Expert => ", between experts",
        };

        format!("{}{dimension}", self.kind.title())
    }

    /// Checks that every key suits the pattern's kind and is in range.
    pub(super) fn validate(&self) -> Result<(), InputError> {
        self.validate_keys_apply()?;

        ensure!(
            self.queue_pairs
                .is_none_or(|pairs| (1..=128).contains(&pairs)),
            OutOfRange,
            on_screen = "<field> must be from 1 to 128.",
            key = "queue_pairs",
            "`queue_pairs` must be from 1 to 128."
        );
        ensure!(
            self.weight
                .is_none_or(|weight| (0.01..=100.0).contains(&weight)),
            OutOfRange,
            on_screen = "<field> must be from 0.01 to 100.",
            key = "weight",
            "`weight` must be from 0.01 to 100."
        );

        ensure!(
            self.algorithm != Some(CollectiveAlgorithm::Direct),
            OutOfRange,
            key = "algorithm",
            "`algorithm` must be `ring`, `tree`, `nvls` or `sharp`."
        );

        let title = self.kind.title();
        check_count(title, "the connections", self.connections, 100_000)?;
        check_count(title, "the senders", self.senders, 1_000_000)?;

        if let Some(rate) = self.bytes_per_second {
            check_positive("A rate limit", rate.0, MAX_RATE_LIMIT)?;
        }
        if let Some(bytes) = self.bytes {
            check_transfer_size(bytes)?;
        }
        check_start_time(self.start_seconds)?;

        self.validate_step()?;
        self.validate_listed_flows()
    }

    /// Checks that a step's call has a size, and no second set of groups.
    fn validate_step(&self) -> Result<(), InputError> {
        let Some(step) = self.step else {
            return Ok(());
        };

        ensure!(
            self.bytes.is_some(),
            Missing,
            on_screen = "<field> cannot be empty for the traffic of a training step.",
            key = "bytes",
            "A step's call needs its size in `bytes`."
        );
        ensure!(
            self.over.is_none(),
            Conflict,
            key = "over",
            "Give `over` or `step`, and not both."
        );
        step.validate()
    }

    /// Rejects a key that is set, but means nothing for the pattern's kind.
    fn validate_keys_apply(&self) -> Result<(), InputError> {
        let check_key = |key: &str, is_set: bool, applies: bool| -> Result<(), InputError> {
            ensure!(
                applies || !is_set,
                Conflict,
                "{}: `{key}` does not apply to this kind of traffic.",
                self.kind.title()
            );
            Ok(())
        };

        let endpoints = self.kind.endpoints();
        let is_collective =
            endpoints == TrafficEndpoints::Gpus && self.kind != TrafficKind::Pipeline;
        let reaches_storage = endpoints == TrafficEndpoints::ServersAndStorage;
        let is_between_ports = endpoints == TrafficEndpoints::Ports;
        let is_all_reduce = self.kind == TrafficKind::AllReduce;
        let is_all_to_all = self.kind == TrafficKind::AllToAll;
        let is_incast = self.kind == TrafficKind::Incast;
        let is_listed = self.kind == TrafficKind::Flows;

        check_key("bytes", self.bytes.is_some(), !is_listed)?;
        check_key("over", self.over.is_some(), is_collective)?;
        check_key(
            "step",
            self.step.is_some(),
            endpoints == TrafficEndpoints::Gpus,
        )?;
        check_key(
            "top_k",
            self.step.is_some_and(|step| step.top_k.is_some()),
            is_all_to_all,
        )?;
        check_key("algorithm", self.algorithm.is_some(), is_all_reduce)?;
        check_key("merged", self.merged.is_some(), is_all_to_all)?;
        check_key("connections", self.connections.is_some(), reaches_storage)?;
        check_key("role", self.role.is_some(), is_between_ports)?;
        check_key("senders", self.senders.is_some(), is_incast)?;
        check_key("to", self.to.is_some(), is_incast)?;
        check_key("flows", !self.flows.is_empty(), is_listed)
    }

    /// Checks the number of listed flows, and then each flow.
    fn validate_listed_flows(&self) -> Result<(), InputError> {
        ensure!(
            self.kind != TrafficKind::Flows || !self.flows.is_empty(),
            Missing,
            on_screen = "<field> must list at least one flow.",
            key = "flows",
            "`flows` must list at least one flow."
        );
        ensure!(
            self.flows.len() <= 100_000,
            TooLarge,
            on_screen = "<field> can list at most 100,000 flows.",
            key = "flows",
            "`flows` can list at most 100,000 flows."
        );

        for (index, flow) in self.flows.iter().enumerate() {
            if let Err(error) = flow.validate() {
                let error = error.under(&format!("flows[{index}]"));
                return Err(error.introduced_by(format!("Flow {index}:")));
            }
        }
        Ok(())
    }
}

impl ListedFlow {
    /// Checks that the flow joins two different ports, and that its start and size are in range.
    fn validate(&self) -> Result<(), InputError> {
        ensure!(
            self.from != self.to,
            Conflict,
            on_screen = "A flow must join two different ports.",
            "`from` and `to` must be different ports."
        );

        if let Some(time) = self.start_seconds {
            check_start_time(time)?;
        }
        check_transfer_size(self.bytes)
    }
}

/// Checks the `bytes` key of a pattern or a flow.
fn check_transfer_size(bytes: Bytes) -> Result<(), InputError> {
    ensure!(
        (1.0..=1e18).contains(&bytes.0),
        OutOfRange,
        on_screen = "<field>: a transfer must be from 1 byte to 1,000 PB.",
        key = "bytes",
        "`bytes` must be from 1 to 1e18."
    );
    Ok(())
}

/// Checks the `start_seconds` key of a pattern or a flow.
fn check_start_time(time: Seconds) -> Result<(), InputError> {
    ensure!(
        (0.0..=1e6).contains(&time.0),
        OutOfRange,
        on_screen = "<field>: traffic must start within 1,000,000 seconds.",
        key = "start_seconds",
        "`start_seconds` must be from 0 to 1,000,000."
    );
    Ok(())
}
