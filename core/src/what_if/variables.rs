//! What can be swept: the values that each variable takes, and the edit that sets it.

use super::Unit;
use crate::catalog::{Kind, Role};
use crate::compose::{retier, set_ratio, unpin_switches};
use crate::damage::{Element, Inventory};
use crate::document::{
    Count, Edit, Failure, Group, Population, Project, Scenario, Sweep, Variable, Workload, apply,
};
use crate::error::ensure;
use crate::random::SplitMix64;
use crate::units::Ratio;
use crate::{Analysis, Refusal};

/// How many values a sweep has, before those at its cliffs.
const STEPS: u32 = 12;

impl Variable {
    pub fn unit(self) -> Unit {
        match self {
            Self::ComputeRatio | Self::StorageRatio => Unit::Ratio,
            Self::CacheHitRatio | Self::LossRate => Unit::Share,
            Self::Gpus | Self::StorageNodes | Self::QueuePairs | Self::FailedLinks => Unit::Count,
        }
    }

    /// Whether its values go up by factors, and not by steps.
    pub fn is_geometric(self) -> bool {
        matches!(self, Self::Gpus | Self::QueuePairs | Self::LossRate)
    }
}

/// The bounds of a sweep that states none.
pub fn usual_range(project: &Project, variable: Variable) -> (f64, f64) {
    let (from, to) = match variable {
        Variable::Gpus => {
            let gpus = f64::from(gpus(project));
            (gpus / 4.0, gpus * 8.0)
        }
        Variable::ComputeRatio | Variable::StorageRatio => (1.0, 8.0),
        Variable::StorageNodes => {
            let provision = project.provision();
            let own = nodes(project).and_then(|group| provision.group(group.id));
            let least = own.and_then(|own| Some(own.node.storage.minimum_nodes.as_ref()?.value)).unwrap_or(1);
            let count = own.map_or(1, |own| own.count);
            (f64::from(least.max(count / 2)), f64::from((count * 4).max(least + 8)))
        }
        Variable::CacheHitRatio => (0.0, 0.9),
        Variable::QueuePairs => (1.0, 32.0),
        Variable::LossRate => (1e-5, 0.02),
        Variable::FailedLinks => (0.0, 64.0),
    };
    let (least, most) = variable.limits();
    (from.clamp(least, most), to.clamp(least, most))
}

fn gpus(project: &Project) -> u32 {
    project.design().gpus(project.catalog())
}

fn of_kind(project: &Project, kind: Kind) -> impl Iterator<Item = &Group> {
    let groups = project.design().groups.iter();
    groups.filter(move |group| project.catalog().model(&group.model).is_some_and(|model| model.kind == kind))
}

fn nodes(project: &Project) -> Option<&Group> {
    of_kind(project, Kind::Storage).next()
}

/// A sweep's variable, ready to be set to one value after another.
pub(super) struct Dial<'a> {
    project: &'a Project,
    pub variable: Variable,
    /// With no failures.
    scenario: Scenario,
    /// For failed links, in the order that they fail.
    failures: Vec<Failure>,
    /// Its values are multiples of this, where it is a count.
    pub grain: Option<f64>,
}

impl<'a> Dial<'a> {
    pub fn new(project: &'a Project, analysis: &Analysis) -> Result<Self, Refusal> {
        let (variable, design) = (project.questions.sweep.variable, project.design());
        let scenario = Scenario { failures: Vec::new(), ..project.scenario() };
        let grain = (variable.unit() == Unit::Count).then_some(1.0);
        let mut dial = Self { project, variable, scenario, failures: Vec::new(), grain };
        let has_uplinks = |role| {
            let mut fabrics = design.fabrics.iter().filter(|fabric| fabric.role == role);
            fabrics
                .any(|fabric| design.switches(fabric.id).any(|(group, _)| design.uplink(group.id).is_some()))
        };
        match variable {
            Variable::Gpus => {
                let servers = of_kind(project, Kind::GpuServer)
                    .next()
                    .and_then(|own| project.catalog().model(&own.model));
                let model =
                    servers.ok_or_else(|| Refusal("Add GPU servers to sweep their number.".to_owned()))?;
                let unit = model.gpu_count() * model.enclosure.as_ref().map_or(1, |rack| rack.devices);
                dial.grain = Some(unit.max(1).into());
            }
            Variable::ComputeRatio | Variable::StorageRatio => {
                let role = dial.role();
                ensure!(
                    has_uplinks(role),
                    "The design has no {} fabric with spines, so it has no such ratio.",
                    role.label()
                );
            }
            Variable::StorageNodes => {
                ensure!(nodes(project).is_some(), "Add storage nodes to sweep their number.");
            }
            Variable::CacheHitRatio => {
                let uncached = Project { workload: dial.cached(0.0), ..project.clone() };
                ensure!(
                    uncached.provision().demand.read.0 > 0.0,
                    "The workload reads nothing, so a cache changes nothing. Give it a read rate in the Storage view."
                );
            }
            Variable::FailedLinks => dial.draw_links(&Inventory::new(design, analysis))?,
            Variable::QueuePairs | Variable::LossRate => {}
        }
        Ok(dial)
    }

    /// Takes the links between switches of the compute fabric, or with no collective those that the first entry runs on.
    fn draw_links(&mut self, inventory: &Inventory) -> Result<(), Refusal> {
        let mut roles = self.scenario.traffic.iter().map(|traffic| traffic.role());
        let role =
            roles.clone().find(|role| *role == Role::Compute).or(roles.next()).unwrap_or(Role::Compute);
        let fabrics: Vec<_> = inventory.design.carriers(role).map(|fabric| fabric.id).collect();
        let mut links = inventory.population(Population::Uplinks);
        links.retain(|own| matches!(own, Element::Link(link) if inventory.fabric(*link).is_some_and(|on| fabrics.contains(&on.id))));
        ensure!(!links.is_empty(), "The {} fabric has no links between switches to fail.", role.label());
        let most = links.len().min(self.variable.limits().1 as usize);
        let drawn = SplitMix64(self.project.questions.sampling.seed.into()).draw(&mut links, most);
        self.failures = drawn.iter().map(|link| inventory.failure(*link)).collect();
        Ok(())
    }

    /// In rising order.
    pub fn values(&self) -> Vec<f64> {
        let (Sweep { from, to, .. }, usual) =
            (self.project.questions.sweep, usual_range(self.project, self.variable));
        let (from, to) = (from.unwrap_or(usual.0), to.unwrap_or(usual.1));
        let most = if self.variable == Variable::FailedLinks { self.failures.len() as f64 } else { f64::MAX };
        let (from, to) = (from.min(to).min(most), from.max(to).min(most));
        // A geometric series cannot start from zero, so it starts a thousandth of the way.
        let start = if from > 0.0 { from } else { to / 1e3 };
        let value = |step: u32| match f64::from(step) / f64::from(STEPS) {
            0.0 => from,
            1.0 => to,
            share if self.variable.is_geometric() && to > 0.0 => round(start * libm::pow(to / start, share)),
            share if self.variable.unit() == Unit::Ratio && to - from >= 3.0 => {
                ((from + (to - from) * share * share) * 2.0).round() / 2.0
            }
            share => round(from + (to - from) * share),
        };
        let whole = |value: f64| {
            self.grain
                .map_or(value, |grain| ((value / grain).round() * grain).max(grain.min(from.ceil() * grain)))
        };
        let mut values: Vec<f64> = (0..=STEPS).map(|step| whole(value(step).clamp(from, to))).collect();
        values.extend(self.present().filter(|own| (from..=to).contains(own)));
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    }

    /// The design's own value, where it has one.
    pub fn present(&self) -> Option<f64> {
        let project = self.project;
        match self.variable {
            Variable::Gpus => Some(gpus(project).into()),
            Variable::ComputeRatio | Variable::StorageRatio => project
                .design()
                .fabrics
                .iter()
                .find(|fabric| fabric.role == self.role())
                .map(|fabric| fabric.ratio.0),
            Variable::StorageNodes => Some(project.provision().group(nodes(project)?.id)?.count.into()),
            Variable::CacheHitRatio => project.workload.cache_hit_ratio,
            Variable::QueuePairs => Some(self.scenario.traffic.first()?.queue_pairs.unwrap_or(1).into()),
            Variable::LossRate => self.scenario.loss_rate,
            Variable::FailedLinks => Some(0.0),
        }
    }

    /// The project at a value, with the scenario to run as its only one.
    pub fn set(&self, value: f64) -> Result<Project, Refusal> {
        let (project, mut scenario) = (self.project, self.scenario.clone());
        let edit = match self.variable {
            Variable::Gpus => self.grown(value),
            Variable::ComputeRatio | Variable::StorageRatio => {
                set_ratio(project.design(), self.role(), Ratio(value))
            }
            Variable::StorageNodes => {
                let counted = nodes(project).map(|own| {
                    Edit::PutGroup(Group { count: Count::Pinned(value as u32), planned: None, ..own.clone() })
                });
                Edit::Batch(
                    counted
                        .into_iter()
                        .chain([unpin_switches(project.design(), |role| role != Role::Compute)])
                        .collect(),
                )
            }
            Variable::CacheHitRatio => Edit::SetWorkload(Box::new(self.cached(value))),
            Variable::QueuePairs | Variable::LossRate | Variable::FailedLinks => {
                match self.variable {
                    Variable::QueuePairs => {
                        scenario.traffic.iter_mut().for_each(|own| own.queue_pairs = Some(value as u32))
                    }
                    Variable::LossRate => scenario.loss_rate = Some(value),
                    _ => scenario.failures = self.failures[..value as usize].to_vec(),
                }
                return Ok(Project { scenarios: vec![scenario], ..project.shown_alone() });
            }
        };
        let alone = Project { scenarios: vec![scenario], ..project.shown_alone() };
        if self.present() == Some(value) {
            return Ok(alone);
        }
        let changed = apply(&alone, &edit)?;
        apply(&changed, &retier(&changed, &alone))
    }

    fn role(&self) -> Role {
        if self.variable == Variable::StorageRatio { Role::Storage } else { Role::Compute }
    }

    fn cached(&self, ratio: f64) -> Workload {
        Workload { cache_hit_ratio: Some(ratio), ..self.project.workload.clone() }
    }

    /// Every group of GPU servers grows by the same factor, in whole servers or racks.
    fn grown(&self, wanted: f64) -> Edit {
        let (project, design) = (self.project, self.project.design());
        let factor = wanted / f64::from(gpus(project));
        let scaled = of_kind(project, Kind::GpuServer).filter_map(|group| {
            let rack =
                project.catalog().model(&group.model)?.enclosure.as_ref().map_or(1, |rack| rack.devices);
            let racks = (f64::from(group.count.pinned()?) * factor / f64::from(rack)).round().max(1.0);
            Some(Edit::PutGroup(Group {
                count: Count::Pinned((racks as u32).saturating_mul(rack)),
                planned: None,
                ..group.clone()
            }))
        });
        Edit::Batch(scaled.chain([unpin_switches(design, |_| true)]).collect())
    }
}

/// To two digits, as a person would choose it.
fn round(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
