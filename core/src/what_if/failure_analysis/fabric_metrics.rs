//! Each fabric's oversubscription and bandwidth, with its links at the speeds that failures leave.

use crate::base::units::{Mbps, Ratio};
use crate::catalog::Role;
use crate::design::{Design, Fabric};
use crate::failures::FailureMask;
use crate::pipeline::Analysis;
use crate::pipeline::measure::{FabricFigures, PortUsage, measure_fabric};
use crate::what_if::metric::{BetterWhen, FabricBandwidth, Metric, MetricUnit, MissingReason};

/// Lists the worst leaf's ratio, the bisection and the host bandwidth of each data fabric.
pub(super) fn fabric_metrics(
    design: &Design,
    analysis: &Analysis,
    mask: &FailureMask,
) -> Vec<Metric> {
    let figures = &analysis.summary.figures;
    let usage = PortUsage::with_link_speeds(design, &analysis.map, |link: usize| {
        let full_speed = Mbps::from(analysis.map.links[link].speed);
        Mbps((full_speed.0 as f64 * mask.speed_share(link)).round() as u64)
    });

    let mut metrics = Vec::new();
    for (index, (fabric, healthy)) in design.fabrics.iter().zip(&figures.fabrics).enumerate() {
        if fabric.role == Role::Management {
            continue;
        }

        let degraded = measure_fabric(&usage, &figures.groups, fabric);
        let builder = FabricMetricBuilder::new(design, index, healthy);
        metrics.extend([
            builder.oversubscription(degraded.figures.oversubscription),
            builder.bisection(degraded.bisection),
            builder.host_bandwidth(degraded.host_bandwidth),
        ]);
    }
    metrics
}

/// Gives one fabric's metrics their keys, labels and remarks.
struct FabricMetricBuilder<'a> {
    fabric: &'a Fabric,
    /// The fabric's figures with nothing failed.
    healthy: &'a FabricFigures,
    /// The fabric's position among those with the same main role, from 1.
    number_in_role: usize,
    /// The labels of the roles that the fabric carries beside its main one.
    converged_roles: Vec<&'static str>,
}

impl<'a> FabricMetricBuilder<'a> {
    /// Prepares to name the metrics of the fabric at an index of the design.
    fn new(design: &'a Design, fabric_index: usize, healthy: &'a FabricFigures) -> Self {
        let fabric = &design.fabrics[fabric_index];
        let earlier_in_role = design.fabrics[..fabric_index]
            .iter()
            .filter(|other| other.role == fabric.role);
        let other_roles = design.carried_roles(fabric).into_iter().skip(1);

        Self {
            fabric,
            healthy,
            number_in_role: earlier_in_role.count() + 1,
            converged_roles: other_roles.map(Role::label).collect(),
        }
    }

    /// Builds the metric of the worst leaf's ratio under the failures.
    fn oversubscription(&self, ratio: Option<Ratio>) -> Metric {
        // Losing hosts lowers the ratio, which is no gain.
        let better = match (ratio, self.healthy.oversubscription) {
            (Some(ratio), Some(healthy_ratio)) if ratio < healthy_ratio => BetterWhen::Neither,
            _ => BetterWhen::Lower,
        };

        let value = ratio.map(|ratio| ratio.0);
        self.metric(
            "oversubscription",
            "leaf oversubscription",
            MetricUnit::Ratio,
            better,
            value,
        )
    }

    /// Builds the metric of the bisection. The first compute fabric's is marked, as it joins the
    /// rails.
    fn bisection(&self, rate: Mbps) -> Metric {
        let is_first_compute = self.fabric.role == Role::Compute && self.number_in_role == 1;
        self.bandwidth("bisection_gbps", "bisection", rate, is_first_compute)
    }

    fn host_bandwidth(&self, rate: Mbps) -> Metric {
        self.bandwidth("host_gbps", "host bandwidth", rate, false)
    }

    /// Builds a metric in Gb/s, with the facts on what it measures.
    fn bandwidth(&self, key: &str, label: &str, rate: Mbps, is_compute_bisection: bool) -> Metric {
        let gbps = Some(rate.fractional_gbps());

        Metric {
            bandwidth: Some(FabricBandwidth {
                is_compute_bisection,
                is_converged: !self.converged_roles.is_empty(),
            }),
            ..self.metric(key, label, MetricUnit::Gbps, BetterWhen::Higher, gbps)
        }
    }

    /// Builds a metric whose key and label start with the fabric's.
    fn metric(
        &self,
        key: &str,
        label: &str,
        unit: MetricUnit,
        better: BetterWhen,
        value: Option<f64>,
    ) -> Metric {
        let key = format!("{}_{key}", self.key_prefix());
        let label = format!("{}, {label}", self.fabric.name);
        let mut metric = Metric::new(&key, &label, unit, better, value);

        if !self.converged_roles.is_empty() {
            metric.remark = format!("with {}", self.converged_roles.join(" and "));
        }

        let incomplete = self.healthy.incomplete.then_some(MissingReason::Incomplete);
        metric.withheld_for(incomplete)
    }

    /// Gives the start of the fabric's keys: its role, numbered from the second fabric of a role.
    fn key_prefix(&self) -> String {
        let role = match self.fabric.role {
            Role::Compute => "compute",
            Role::Storage => "storage",
            Role::StorageBackend => "storage_backend",
            Role::Frontend => "frontend",
            Role::Management => "management",
        };

        match self.number_in_role {
            1 => role.to_owned(),
            number => format!("{role}_{number}"),
        }
    }
}
