//! The result of a fio run, with its best figures and its table.

use closplan_core::base::text::format_count;

use super::measurement::FioMeasurement;

/// What a run measured, over all its jobs and clients.
#[derive(Clone, Debug, PartialEq)]
pub struct FioReport {
    /// The version of fio that wrote the report, such as `fio-3.36`.
    pub version: String,
    /// The number of hosts in a client/server run, and otherwise 1.
    pub client_count: u32,
    /// fio's reporting groups. They may have run in turn, so they are never added up.
    pub groups: Vec<FioJobGroup>,
    /// Whether every job had a rate limit, in which case the run shows a demand.
    pub is_rate_limited: bool,
    /// Sentences about anything that may make the figures misleading.
    pub warnings: Vec<String>,
}

/// The totals of jobs that ran together.
#[derive(Clone, Debug, PartialEq)]
pub struct FioJobGroup {
    /// The name of the group's first job.
    pub name: String,
    pub read: Option<FioMeasurement>,
    pub write: Option<FioMeasurement>,
}

impl FioReport {
    /// The headings of the table that [`Self::rows`] fills.
    pub const COLUMNS: [&'static str; 8] = [
        "Jobs",
        "Direction",
        "Bandwidth",
        "Operations",
        "Block",
        "p50",
        "p95",
        "p99",
    ];

    /// Returns a title for the table, with fio's version and the number of clients.
    pub fn title(&self) -> String {
        let clients = format_count(self.client_count, "client", "clients");
        format!("{}, from {clients}", self.version)
    }

    /// Returns a row of text under [`Self::COLUMNS`] for each group's reads, and one for its
    /// writes.
    pub fn rows(&self) -> Vec<[String; 8]> {
        let mut rows = Vec::new();
        for group in &self.groups {
            if let Some(reads) = &group.read {
                rows.push(table_row(group, "read", reads));
            }
            if let Some(writes) = &group.write {
                rows.push(table_row(group, "write", writes));
            }
        }
        rows
    }

    /// Returns the reads of the group with the most read bandwidth.
    pub fn best_read(&self) -> Option<FioMeasurement> {
        highest_by(self.reads(), |reads| reads.rate.0)
    }

    /// Returns the writes of the group with the most write bandwidth.
    pub fn best_write(&self) -> Option<FioMeasurement> {
        let writes = self.groups.iter().filter_map(|group| group.write);
        highest_by(writes, |writes| writes.rate.0)
    }

    /// Returns the small reads with the most operations a second.
    pub fn highest_iops_reads(&self) -> Option<FioMeasurement> {
        let small_reads = self.reads().filter(FioMeasurement::is_small_io);
        highest_by(small_reads, |reads| reads.iops.0)
    }

    /// Returns the small reads with the lowest latency, which are the nearest to an idle system's.
    pub fn lowest_latency_reads(&self) -> Option<FioMeasurement> {
        let timed_small_reads = self
            .reads()
            .filter(|reads| reads.is_small_io() && reads.latency().is_some());

        // The latency is negated, so that the lowest scores highest.
        highest_by(timed_small_reads, |reads| {
            -reads.latency().unwrap_or_default().0
        })
    }

    fn reads(&self) -> impl Iterator<Item = FioMeasurement> {
        self.groups.iter().filter_map(|group| group.read)
    }
}

/// Formats a group's reads or its writes, in the order of [`FioReport::COLUMNS`].
fn table_row(group: &FioJobGroup, direction: &str, measurement: &FioMeasurement) -> [String; 8] {
    let [p50, p95, p99] = measurement.latency_percentiles.map(text_or_dash);
    [
        group.name.clone(),
        direction.to_owned(),
        measurement.rate.to_string(),
        measurement.iops.to_string(),
        text_or_dash(measurement.mean_block_size()),
        p50,
        p95,
        p99,
    ]
}

fn text_or_dash(value: Option<impl ToString>) -> String {
    match value {
        Some(value) => value.to_string(),
        None => "–".to_owned(),
    }
}

/// Returns the measurement with the highest score, and the last of those that tie.
fn highest_by(
    measurements: impl Iterator<Item = FioMeasurement>,
    score: fn(&FioMeasurement) -> f64,
) -> Option<FioMeasurement> {
    measurements.max_by(|left, right| score(left).total_cmp(&score(right)))
}
