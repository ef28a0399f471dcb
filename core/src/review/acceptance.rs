//! The acceptance plan: gates with predicted figures, failure drills, and when to stop.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::latency::Latency;
use super::path::{Backend, Part, Path, READ, Stage, WRITE};
use super::{Context, job_file};
use crate::catalog::Role;
use crate::document::{Bundle, Tier};
use crate::finding::Subject;
use crate::provision::{Layer, Provided, Rebuild, lacks_stripe};
use crate::units::{Iops, Seconds, counted, percent};

/// Predictions rest on makers' peak figures, so a system passes this far short of them.
pub const PASSING_SHARE: f64 = 0.8;
/// Latency estimates are rough, so a system passes at up to this many times one.
const PASSING_LATENCY: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub gates: Vec<Gate>,
    pub drills: Vec<Drill>,
    pub stop_criteria: Vec<String>,
}

/// A test with some of the servers against all of the storage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub percent: u32,
    pub servers: u32,
    pub checks: Vec<Check>,
    /// For fio, to run on each of the servers.
    pub job_file: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The job that measures it.
    pub job: String,
    pub measure: String,
    pub predicted: String,
    pub passes: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drill {
    pub action: String,
    pub expected: String,
}

pub(super) fn plan(context: Context, path: &Path, latency: Option<&Latency>) -> Plan {
    let mut stop_criteria = vec![
        "Any check misses its mark twice running. Find the cause before the next gate.".to_owned(),
        "fio reports an I/O error, or a server loses its storage during a drill.".to_owned(),
        "Full scale gives less than half scale did, which points to congestion.".to_owned(),
        "A rebuild takes over twice its predicted time, or drives wear faster than their rating.".to_owned(),
    ];
    if context.provision.link.protocol.tcp.is_none() {
        stop_criteria.push(
            "A switch drops packets of the lossless class, or stays paused after the load ends.".to_owned(),
        );
    }
    let gates = [50, 100].map(|percent| gate(context, path, latency, percent)).into();
    Plan { gates, drills: drills(context, path), stop_criteria }
}

fn gate(context: Context, path: &Path, latency: Option<&Latency>, percent: u32) -> Gate {
    let (workload, demand) = (&context.project.workload, &context.provision.demand);
    let (all, gpus) = context.servers();
    let servers = (all * percent).div_ceil(100);
    let share = f64::from(servers) / f64::from(all);
    let expected = share * context.expected();
    let check = |job: &str, measure: &str, predicted: String, passes: String| Check {
        job: job.to_owned(),
        measure: measure.to_owned(),
        predicted,
        passes,
    };
    let mark = |predicted: f64, wanted: f64| (predicted * PASSING_SHARE).max(wanted * expected);

    // Every server writes in the test, however few hold a checkpoint's shards.
    let at_scale = |way| {
        let in_servers = path.through(READ, Part::is_in_server).scaled(share);
        let beyond = path.least(way, |stage| match stage.part {
            part if part.is_in_server() => f64::INFINITY,
            Part::LeafUplinks => {
                stage.supply[READ].zip(stage.supply[way]).map_or(1.0, |(read, own)| read.0 / own.0)
            }
            _ => 1.0,
        });
        if in_servers < beyond { in_servers } else { beyond }
    };
    let mut checks: Vec<Check> = [("write", "Write bandwidth", WRITE), ("read", "Read bandwidth", READ)]
        .map(|(job, measure, way)| {
            let predicted = at_scale(way);
            let least = crate::units::ByteRate(mark(predicted.0, path.demand[way].0));
            check(job, measure, predicted.to_string(), format!("{least} or more"))
        })
        .into();

    let each = |group: &Provided| Some(group.node.iops.as_ref()?.value * group.count);
    let at_nodes = serving(context).map(each).sum::<Option<Iops>>();
    let in_flight = f64::from(servers * gpus * job_file::RANDOM_DEPTH);
    let link = &context.provision.link;
    // A test reaches no more than its requests in flight allow, nor than the path carries.
    let reachable =
        latency.map(|latency| (in_flight / latency.idle(link).0).min(at_scale(READ).0 / workload.io_bytes.0));
    if let Some((at_nodes, reachable)) = at_nodes.zip(reachable) {
        let predicted = Iops(at_nodes.0.min(reachable));
        let least = Iops(mark(predicted.0, demand.iops.0));
        checks.push(check("random", "Random reads", predicted.to_string(), format!("{least} or more")));
    }
    if let Some(latency) = latency {
        let within = |predicted: Seconds| format!("{} or less", predicted * PASSING_LATENCY);
        checks.push(check(
            "idle",
            "Read latency, p50",
            latency.idle(link).to_string(),
            within(latency.idle(link)),
        ));
        for (name, quantile, target) in
            [("p95", 0.95, workload.p95_seconds), ("p99", 0.99, workload.p99_seconds)]
        {
            let predicted = latency.at_scale(share).at(quantile);
            let passes = target.map(|target| format!("{target} or less")).or(predicted.map(within));
            let predicted = predicted.map_or("Saturated".to_owned(), |time| time.to_string());
            let measure = format!("Read latency under load, {name}");
            checks.push(check(
                "probe",
                &measure,
                predicted,
                passes.unwrap_or_else(|| "Cannot pass".to_owned()),
            ));
        }
    }
    let load = demand.read.scaled(context.expected() / f64::from(all * gpus));
    let mut gate = Gate { percent, servers, checks, job_file: String::new() };
    gate.job_file = job_file::write(&gate, gpus, workload.io_bytes, load);
    gate
}

fn serving(context: Context<'_>) -> impl Iterator<Item = &Provided> {
    context.provision.groups.iter().filter(|group| group.node.layer != Layer::Back && group.node.is_wired)
}

fn drills(context: Context, path: &Path) -> Vec<Drill> {
    let Some(first) = serving(context).next() else { return Vec::new() };
    let mut drills = Drills { context, path, list: Vec::new() };
    drills.hardware(first);
    let front = context.design.bundles_from(first.node.group, Role::Storage).next();
    if let Some(bundle) = front {
        drills.links(first, bundle);
    }
    if let Some(backend) = Backend::of(context, first).filter(|_| !first.node.shares_ports) {
        drills.links(first, backend.bundle);
    }
    if let Some(bundle) = front {
        drills.spine(bundle);
    }
    drills.add(
        "Write at the job's own pace for a day",
        "The drives' counters rise by no more than the drive writes a day that are predicted.".to_owned(),
    );
    drills.list
}

struct Drills<'a> {
    context: Context<'a>,
    path: &'a Path,
    list: Vec<Drill>,
}

impl Drills<'_> {
    fn add(&mut self, action: &str, expected: String) {
        self.list.push(Drill { action: action.to_owned(), expected });
    }

    /// The rates that are left once some stages lose one of their equal parts.
    fn without_one(&self, parts: u32, is_hit: impl Fn(&Stage) -> bool) -> String {
        self.rates(|stage, _| if is_hit(stage) { kept(parts) } else { 1.0 })
    }

    fn rates(&self, factor: impl Fn(&Stage, usize) -> f64) -> String {
        let [read, write] = [READ, WRITE].map(|way| self.path.least(way, |stage| factor(stage, way)));
        if read.0 > 0.0 {
            format!("Reads hold {read} and writes {write}.")
        } else {
            "Storage is out of reach.".to_owned()
        }
    }

    fn hardware(&mut self, first: &Provided) {
        let groups = &self.context.provision.groups;
        let holds = |group: &&Provided| group.node.layer != Layer::Front && group.node.is_wired;
        let (node, holder) = (&first.node, groups.iter().find(holds).unwrap_or(first));
        let (node_drill, drive_drill) = ("Power off a storage node", "Pull a drive");
        if let Some(why) = lacks_stripe(holder) {
            return self.add(node_drill, format!("{why}. Add nodes before this drill."));
        }
        let rebuilt = |unit: &str| {
            let rebuild = Rebuild::of(holder).filter(|rebuild| rebuild.unit == unit)?;
            let (time, share) = (rebuild.time(), percent(holder.node.rebuild_share));
            Some(format!(
                "A full {unit} rebuilds in about {time}, and until then rates are up to {share} lower."
            ))
        };

        // A server that pools its drives takes its own ports and software with it.
        let is_hit =
            |stage: &Stage| stage.part >= Part::StoragePorts || node.is_pooled && stage.part.is_in_server();
        let after = self.without_one(serving(self.context).map(|group| group.count).sum(), is_hit);
        let survives = node.layer == Layer::Front || node.protection.parity > 0;
        let is_appliance = node.storage.usable_bytes.is_some();
        let expected = match rebuilt("node") {
            Some(rebuilt) => format!("{after} {rebuilt}"),
            None if survives => after,
            None if node.is_pooled => {
                "With no protection, its data is out of reach until it returns.".to_owned()
            }
            None => {
                "Its data is out of reach until it returns, so reboot one controller instead, if it has two."
                    .to_owned()
            }
        };
        self.add(node_drill, expected);
        let expected = match rebuilt("drive") {
            Some(rebuilt) => format!("No server sees an error. {rebuilt}"),
            None if survives || is_appliance => "Rates hold, and no server sees an error.".to_owned(),
            None => "With no protection its data is lost. Skip this drill.".to_owned(),
        };
        self.add(drive_drill, expected);
    }

    /// The loss of one of a node's cables, and of one of its leaves.
    fn links(&mut self, nodes: &Provided, bundle: &Bundle) {
        let (design, figures) = (self.context.design, &self.context.analysis.summary.figures);
        let is_front = bundle.ports == Some(Role::Storage);
        let (cable, leaf) = if is_front {
            ("Pull a storage node's cable", "Reboot a storage leaf")
        } else {
            ("Pull a backend cable", "Reboot a backend leaf")
        };
        // The bundle may also be the backend, or the servers' own links where they pool their drives.
        let is_on_cable = |stage: &Stage| {
            stage.subject == Subject::Bundle(bundle.id) || is_front && stage.part == Part::StoragePorts
        };
        let links = figures.bundle(bundle.id).map_or(0, |bundle| bundle.links.links()) / nodes.count.max(1);
        let expected = match links {
            0 | 1 => "The node has no other link, so this is the same as its loss.".to_owned(),
            _ => format!(
                "Traffic moves to its other links, and an evenly striped job waits for that node. {}",
                self.without_one(links, is_on_cable)
            ),
        };
        self.add(cable, expected);

        let is_on_leaf = |stage: &Stage| {
            let Subject::Bundle(id) = stage.subject else { return is_on_cable(stage) };
            design.bundle(id).is_some_and(|other| other.to == bundle.to || other.from == bundle.to)
        };
        let expected = match figures.group(bundle.to).map_or(1, |leaves| leaves.shape.homing.min(links)) {
            0 | 1 => "Its nodes have no other leaf, and are out of reach until it returns.".to_owned(),
            homing => self.without_one(homing, is_on_leaf),
        };
        self.add(leaf, expected);
    }

    fn spine(&mut self, bundle: &Bundle) {
        let Context { design, analysis, provision, .. } = self.context;
        let Some(fabric) = design.fabric_of(bundle.to).map(|fabric| fabric.id) else { return };
        let spines = analysis.summary.figures.fabric(fabric).map_or(0, |figures| figures.switches.spine);
        if spines == 0 {
            return;
        }
        let expected = self.rates(|stage, way| match stage.part {
            Part::LeafUplinks | Part::Spine => kept(spines),
            Part::Backend if way == WRITE && stage.subject.fabric(design) == Some(fabric) => {
                let mut backends =
                    provision.groups.iter().filter_map(|group| Backend::of(self.context, group));
                let own = backends.find(|backend| stage.subject == Subject::Bundle(backend.bundle.id));
                own.map_or(1.0, |backend| backend.cost(1.0) / backend.cost(kept(spines)))
            }
            _ => 1.0,
        });
        self.add(&format!("Reboot one of {}", Tier::Spine.counted(spines)), expected);
    }
}

/// The share that is left of some equal parts when one is lost.
fn kept(parts: u32) -> f64 {
    1.0 - 1.0 / f64::from(parts.max(1))
}

impl Gate {
    pub fn title(&self) -> String {
        format!("Gate at {}%: {}", self.percent, counted(self.servers, "server", "servers"))
    }
}

impl Plan {
    /// The plan as a Markdown page. It holds no text of the user's.
    pub fn to_markdown(&self) -> String {
        let mut page = "# Storage acceptance plan\n\nPredictions are modelled. Each gate runs some of the servers against all of the storage.\n".to_owned();
        for gate in &self.gates {
            let _ = write!(
                page,
                "\n## {}\n\n| Measure | fio job | Predicted | Passes at | Measured |\n|---|---|---|---|---|\n",
                gate.title()
            );
            for Check { job, measure, predicted, passes } in &gate.checks {
                let _ = writeln!(page, "| {measure} | `{job}` | {predicted} | {passes} | |");
            }
        }
        page += "\n## Failure drills, at full scale\n\n| Drill | Expected | Seen |\n|---|---|---|\n";
        for Drill { action, expected } in &self.drills {
            let _ = writeln!(page, "| {action} | {expected} | |");
        }
        page += "\n## Stop if\n\n";
        self.stop_criteria.iter().fold(page, |page, criterion| format!("{page}- {criterion}\n"))
    }
}
