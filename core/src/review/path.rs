//! Demand against supply, from the servers to the drives.

use serde::{Deserialize, Serialize};

use super::{Context, nodes};
use crate::Refusal;
use crate::catalog::Role;
use crate::document::Bundle;
use crate::error::ensure;
use crate::finding::{Code, Severity, Subject};
use crate::flow::{BottleneckKind, Supply, storage_supply};
use crate::provision::{Layer, Provided};
use crate::units::{ByteRate, Ratio, percent, significant};
use crate::working::Working;

/// The parts of the path, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Software,
    ServerNics,
    LeafUplinks,
    Spine,
    StoragePorts,
    Nodes,
    Backend,
}

impl Part {
    pub fn title(self) -> &'static str {
        match self {
            Self::Software => "Server software",
            Self::ServerNics => "Server NICs",
            Self::LeafUplinks => "Leaf uplinks",
            Self::Spine => "Spine",
            Self::StoragePorts => "Storage ports",
            Self::Nodes => "Nodes",
            Self::Backend => "Backend network",
        }
    }

    pub(super) fn is_in_server(self) -> bool {
        self <= Self::ServerNics
    }
}

/// One bundle or group on the path. Its rates are those of the whole job when it is full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub part: Part,
    pub subject: Subject,
    pub label: String,
    /// For reads, then writes. `None` where that traffic does not pass it.
    pub supply: [Option<ByteRate>; 2],
    /// Demand over supply.
    pub load: [Option<f64>; 2],
    pub is_narrowest: [bool; 2],
    pub is_estimate: bool,
    pub working: Working,
}

pub(super) const READ: usize = 0;
pub(super) const WRITE: usize = 1;

pub(super) struct Path {
    pub stages: Vec<Stage>,
    pub demand: [ByteRate; 2],
}

impl Path {
    pub fn of(context: Context) -> Result<Self, Refusal> {
        let Context { project, design, analysis, provision } = context;
        ensure!(analysis.summary.figures.gpus > 0, "Add GPU servers to see the path to storage.");
        ensure!(!provision.groups.is_empty(), "Add storage nodes to see the path to them.");
        let is_broken = |role| analysis.summary.rests_on_error(design, role);
        ensure!(
            !is_broken(Role::Storage) && !is_broken(Role::StorageBackend),
            "A storage fabric has an error finding, so only part of the path is wired."
        );
        let mut errors =
            analysis.summary.findings.iter().filter(|finding| finding.severity == Severity::Error);
        ensure!(
            errors.all(|finding| finding.code != Code::NoBacking),
            "Some storage nodes reach no group that holds their data, so the path is incomplete."
        );
        let supplies = storage_supply(project, &analysis.map, provision).map_err(|_| {
            Refusal("Wire every GPU server and the storage nodes to one fabric to see the path.".into())
        })?;

        let mut stages: Vec<Stage> = Vec::new();
        for (way, supplies) in supplies.into_iter().enumerate() {
            for supply in supplies {
                let own = stage(context, &supply);
                let known =
                    stages.iter().position(|stage| (stage.part, stage.subject) == (own.part, own.subject));
                let stage = match known {
                    Some(index) => &mut stages[index],
                    None => stages.push_mut(own),
                };
                stage.supply[way] = Some(supply.rate);
                stage.is_estimate |= supply.is_estimate;
            }
        }
        stages.extend(provision.groups.iter().filter_map(|provided| backend(context, provided)));
        stages.sort_by_key(|stage| stage.part);
        let mut path = Self { stages, demand: [provision.demand.read, provision.demand.write] };
        for way in [READ, WRITE] {
            let narrowest =
                path.narrowest_index(way).ok_or_else(|| Refusal("Nothing limits this path.".into()));
            for stage in &mut path.stages {
                stage.load[way] = stage.supply[way].map(|supply| path.demand[way].0 / supply.0);
            }
            path.stages[narrowest?].is_narrowest[way] = true;
        }
        Ok(path)
    }

    /// Of stages that differ only by rounding, a device comes before the uplinks that were sized to match it.
    fn narrowest_index(&self, way: usize) -> Option<usize> {
        let least = self.least(way, |_| 1.0).0 * (1.0 + 1e-9);
        let is_least =
            |index: &usize| self.stages[*index].supply[way].is_some_and(|supply| supply.0 <= least);
        (0..self.stages.len()).filter(is_least).max_by_key(|index| {
            let part = self.stages[*index].part;
            (!matches!(part, Part::LeafUplinks | Part::Spine | Part::Backend), part)
        })
    }

    pub fn narrowest(&self, way: usize) -> &Stage {
        self.stages.iter().find(|stage| stage.is_narrowest[way]).unwrap_or(&self.stages[0])
    }

    /// What the path carries with each stage scaled. A factor of infinity leaves a stage out.
    pub fn least(&self, way: usize, factor: impl Fn(&Stage) -> f64) -> ByteRate {
        let rates = self.stages.iter().filter_map(|stage| Some(stage.supply[way]?.0 * factor(stage)));
        ByteRate(rates.fold(f64::INFINITY, f64::min))
    }

    /// What some of its parts would carry, were they all.
    pub fn through(&self, way: usize, is_included: impl Fn(Part) -> bool) -> ByteRate {
        self.least(way, |stage| if is_included(stage.part) { 1.0 } else { f64::INFINITY })
    }

    pub fn read(&self) -> ByteRate {
        self.least(READ, |_| 1.0)
    }

    /// What one of some servers reads with the rest idle.
    pub fn one_server(&self, servers: u32) -> ByteRate {
        self.least(READ, |stage| if stage.part.is_in_server() { 1.0 / f64::from(servers) } else { 1.0 })
    }

    pub fn sentences(&self) -> Vec<String> {
        let sentence = |(way, verb): (usize, &str)| {
            let (stage, demand) = (self.narrowest(way), self.demand[way]);
            let wanted =
                if demand.0 > 0.0 { format!(", and the workload needs {demand}") } else { String::new() };
            let supply = stage.supply[way].unwrap_or_default();
            format!("{verb} are narrowest at the {}: {supply}{wanted}.", stage.name())
        };
        [(READ, "Reads"), (WRITE, "Writes")].map(sentence).into()
    }
}

impl Stage {
    /// The stage inside a sentence.
    pub(super) fn name(&self) -> String {
        let part = match self.part {
            Part::ServerNics => "server NICs".to_owned(),
            Part::Nodes if self.label == "Storage nodes" => return self.label.to_lowercase(),
            part => part.title().to_lowercase(),
        };
        format!("{part} ({})", self.label)
    }
}

fn stage(context: Context, supply: &Supply) -> Stage {
    let (design, link) = (context.design, &context.provision.link);
    let (group, bundle) = match supply.subject {
        Subject::Bundle(id) => (design.bundle(id).map(|bundle| bundle.from), Some(id)),
        Subject::Group(id) => (Some(id), None),
        Subject::Fabric(_) => (None, None),
    };
    let feeds_servers =
        design.bundles.iter().any(|bundle| Some(bundle.to) == group && context.has_gpus(bundle.from));
    let part = match supply.kind {
        BottleneckKind::Clients => Part::Software,
        BottleneckKind::StorageNodes => Part::Nodes,
        BottleneckKind::Uplinks if feeds_servers => Part::LeafUplinks,
        BottleneckKind::Uplinks => Part::Spine,
        _ if group.is_some_and(|group| context.has_gpus(group)) => Part::ServerNics,
        _ => Part::StoragePorts,
    };
    let mut working = Working::default();
    if let Some(figures) = bundle.and_then(|id| context.analysis.summary.figures.bundle(id)) {
        working.say(format!("It has *{}*", figures.links.with_bandwidth()));
        working.say(format!("Headers leave {} of that for data", percent(link.efficiency())));
        let pool = group.and_then(|id| context.provision.group(id)).filter(|pool| pool.node.is_pooled);
        if let Some(Provided { node, count, .. }) = pool {
            let all = node.ports * *count;
            working.say(format!("Each server's ports carry {}, and so {count} carry *{all}*", node.ports));
            working.say(
                "What a server keeps on its own drives crosses no link, so the job's rate can be more than that"
                    .to_owned(),
            );
        }
    } else if let Some(provided) =
        group.and_then(|id| context.provision.group(id)).filter(|_| part == Part::Nodes)
    {
        for (verb, rate) in [("reads", &provided.node.read), ("writes", &provided.node.write)] {
            let Some(rate) = rate else { continue };
            working.say(format!("Each of {} {verb} *{}*", nodes(provided.count), rate.value));
            working.0.extend(rate.note.clone());
        }
    } else if let Some(limit) = link.host_limit.as_ref().filter(|_| part == Part::Software) {
        working.say(format!("Each server moves at most *{}* by {}", limit.value, link.protocol.name));
        working.0.extend(limit.note.clone());
    } else {
        working.say("Each card carries less than its ports together".to_owned());
    }
    working.say(
        "The figures are the whole job's rate when the busiest one is full, with traffic spread evenly"
            .to_owned(),
    );
    // The part says already that these are a group's cards or its software.
    let label = match supply.kind {
        BottleneckKind::Nics => format!("Inside each card of {}", supply.subject.title(design)),
        BottleneckKind::Clients => supply.subject.title(design),
        _ => supply.label.clone(),
    };
    Stage {
        part,
        subject: supply.subject,
        label,
        supply: [None; 2],
        load: [None; 2],
        is_narrowest: [false; 2],
        is_estimate: false,
        working,
    }
}

/// A group's traffic between nodes.
pub(super) struct Backend<'a> {
    pub bundle: &'a Bundle,
    /// For each byte written: the bytes between nodes, and those from servers on the same ports.
    extra: f64,
    own: f64,
    /// The share of it that leaves its leaf, and the ratio of the uplinks that it takes.
    uplinks: Option<(f64, Ratio)>,
}

impl<'a> Backend<'a> {
    pub fn of(context: Context<'a>, provided: &Provided) -> Option<Self> {
        let node = &provided.node;
        let extra = node.backend_bytes(&node.stripe(provided.count));
        let role = if node.shares_ports { Role::Storage } else { Role::StorageBackend };
        let bundle = context.design.bundles_from(node.group, role).next();
        let bundle = bundle.filter(|_| extra > 0.0 && provided.count > 1 && node.is_wired)?;
        let leaves = context.analysis.summary.figures.group(bundle.to)?;
        let ratio = leaves.oversubscription.filter(|_| leaves.shape.sets > 1);
        let uplinks = ratio.map(|ratio| (1.0 - 1.0 / f64::from(leaves.shape.sets), ratio));
        Some(Self { bundle, extra, own: f64::from(u8::from(node.shares_ports)), uplinks })
    }

    /// What a byte written takes of the ports' bandwidth, where a share of the uplinks works.
    pub fn cost(&self, working_share: f64) -> f64 {
        let above = self
            .uplinks
            .map_or(0.0, |(crossing, ratio)| (self.extra * crossing + self.own) * ratio.0 / working_share);
        above.max(self.extra + self.own)
    }
}

/// The rates at which a group's traffic between nodes fills its ports, or its leaves' uplinks.
fn backend(context: Context, provided: &Provided) -> Option<Stage> {
    let (node, design, backend) = (&provided.node, context.design, Backend::of(context, provided)?);
    let (ports, bundle) = (node.backend_ports * provided.count, backend.bundle);

    let mut working = Working::default();
    working.say(format!("Each byte written sends *{}* between nodes", significant(backend.extra)));
    let shared = if node.shares_ports { ", and the byte itself arrives on them too" } else { "" };
    working.say(format!("The nodes' ports for that carry {ports}{shared}"));
    if let Some((crossing, ratio)) = backend.uplinks {
        working.say(format!("{} of it leaves its leaf, over uplinks at {ratio}", percent(crossing)));
    }
    // The group takes its share of the job's writes, by what its nodes can write.
    let rate = |group: &Provided| {
        group.node.write.as_ref().map_or(group.node.ports, |rate| rate.value) * group.count
    };
    let other = if node.layer == Layer::Back { Layer::Front } else { Layer::Back };
    let beside =
        context.provision.groups.iter().filter(|group| group.node.layer != other && group.node.is_wired);
    let share = rate(provided).0 / beside.map(rate).sum::<ByteRate>().0;
    if share < 1.0 {
        working.say(format!("The group takes *{}* of the job's traffic", percent(share)));
    }
    let carries_reads = node.layer != Layer::Whole;
    if carries_reads {
        working.say("Every read crosses those ports once".to_owned());
    }
    let supply = |cost: f64| Some(ports.scaled(1.0 / cost / share)).filter(|supply| supply.0.is_normal());
    Some(Stage {
        part: Part::Backend,
        subject: Subject::Bundle(bundle.id),
        label: format!("{} on {}", design.title(node.group), design.fabric_of(bundle.to)?.name),
        supply: [supply(1.0).filter(|_| carries_reads), supply(backend.cost(1.0))],
        load: [None; 2],
        is_narrowest: [false; 2],
        is_estimate: true,
        working,
    })
}
