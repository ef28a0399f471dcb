//! The first stage: from intent to switch counts, speeds and breakouts.

mod attach;
mod fabric;
mod fixed;
mod joins;
mod leaves;
mod mismatch;
mod nics;
mod plan;
mod pods;
mod ports;
mod room;
mod seating;
mod spines;

pub(crate) use joins::{Ends, Join, Port, Wish};
pub(crate) use nics::refit;
pub use plan::Shape;
pub(crate) use plan::{GroupPlan, HostWiring, Plan, Spread, UplinkWiring, Wiring};
pub(crate) use ports::HostPorts;

use crate::catalog::{Catalog, Kind, Model};
use crate::document::{Bundle, Count, Design, Edit, Fabric, Group, GroupId, Ownership};
use crate::finding::{Code, Finding, Fix, Subject};
use crate::hardware::Hardware;
use crate::working::Working;
use room::Room;

/// Management leaves have management ports of their own, so their count is found by repeating.
const MOST_ROUNDS: usize = 16;
const MOST_CAGES_IN_A_FABRIC: u64 = 4_000_000;

/// Sizes every fabric of a valid design.
pub(crate) fn size(catalog: Catalog, design: &Design) -> Plan {
    let mut sizer = Sizer::new(catalog, design);
    let mut wirings = vec![Wiring::Unwired; design.bundles.len()];
    let mut findings = Vec::new();
    sizer.settle_fixed(&mut wirings, &mut findings);

    let manages_switches = |fabric: &Fabric| {
        design
            .bundles_on(fabric.id)
            .any(|bundle| bundle.ports.is_some() && design.fabric_of(bundle.from).is_some())
    };
    let (late, early): (Vec<&Fabric>, Vec<&Fabric>) =
        design.fabrics.iter().partition(|fabric| manages_switches(fabric));
    let mut plans: Vec<FabricPlan> = early.into_iter().map(|fabric| sizer.adopt(fabric)).collect();
    let settled = plans.len();
    for _ in 0..MOST_ROUNDS {
        let before = sizer.counts();
        plans.truncate(settled);
        plans.extend(late.iter().map(|fabric| sizer.adopt(fabric)));
        if sizer.counts() == before {
            break;
        }
    }
    let mut outgrown = Vec::new();
    for plan in plans {
        outgrown.extend(plan.outgrown);
        findings.extend(plan.findings);
        plan.wirings.into_iter().for_each(|(bundle, wiring)| wirings[bundle] = wiring);
    }
    for (group, plan) in design.groups.iter().zip(&mut sizer.groups) {
        let mut below = design.bundles.iter().filter(|bundle| bundle.to == group.id).peekable();
        if below.peek().is_some() && below.all(|bundle| !bundle.links.is_empty()) {
            plan.working = Working(vec!["The count and the links are as listed".to_owned()]);
        }
    }
    Plan { groups: sizer.groups, wirings, findings, outgrown }
}

/// The fix that unpins a switch group's count. An existing network's count is a fact, so it has none.
pub(crate) fn size_automatically(group: &Group) -> Option<Fix> {
    let automatic = Edit::PutGroup(Group { count: Count::Auto, ..group.clone() });
    (group.count != Count::Auto && group.ownership != Ownership::External)
        .then(|| Fix::new("Size automatically", automatic))
}

/// The design, and what is known of its groups so far.
struct Sizer<'a> {
    catalog: Catalog<'a>,
    design: &'a Design,
    groups: Vec<GroupPlan>,
    /// By group, what each device has left after fixed links.
    rooms: Vec<Room>,
}

/// One attempt at sizing a fabric.
#[derive(Clone, Debug, Default)]
struct FabricPlan {
    counts: Vec<(usize, u32, Shape, Working)>,
    /// Steps for a group's working that only another tier's sizing knows.
    remarks: Vec<(usize, String)>,
    wirings: Vec<(usize, Wiring)>,
    findings: Vec<Finding>,
    /// Groups of the top tier that have too few ports for what is below them.
    outgrown: Vec<GroupId>,
    /// Some leaf has too few ports for a link to every spine.
    misses_spines: bool,
    /// The fewest spines, where unlike leaves have no even striping, or only over twice as many spines.
    retry_from: Option<u32>,
    /// Some host links found no leaf.
    lacks_room: bool,
}

impl FabricPlan {
    fn is_sound(&self) -> bool {
        self.outgrown.is_empty() && !self.misses_spines && self.retry_from.is_none() && !self.lacks_room
    }

    fn say(&mut self, group: usize, step: String) {
        self.remarks.push((group, step));
    }

    fn set_count(&mut self, group: usize, per_plane: u32, shape: Shape, working: Working) {
        self.counts.push((group, per_plane, shape, working));
    }
}

impl<'a> Sizer<'a> {
    fn new(catalog: Catalog<'a>, design: &'a Design) -> Self {
        let groups: Vec<GroupPlan> =
            design.groups.iter().map(|group| unsized_group(catalog, design, group)).collect();
        let rooms = groups.iter().map(|group| Room::of(&group.hardware)).collect();
        Self { catalog, design, groups, rooms }
    }

    /// Sizes a fabric and takes over its counts.
    fn adopt(&mut self, fabric: &Fabric) -> FabricPlan {
        let mut plan = self.size_fabric(fabric);
        if self.is_too_large(fabric, &plan) {
            let message =
                format!("{} would need more than 4,000,000 switch cages, so it is not wired.", fabric.name);
            let findings = vec![Finding::error(Code::TooLarge, Subject::Fabric(fabric.id), message)];
            return FabricPlan { findings, ..FabricPlan::default() };
        }
        for (index, per_plane, shape, working) in plan.counts.drain(..) {
            let group = &mut self.groups[index];
            (group.per_plane, group.shape, group.working) = (per_plane, shape, working);
        }
        for (index, step) in plan.remarks.drain(..) {
            self.groups[index].working.say(step);
        }
        plan
    }

    fn is_too_large(&self, fabric: &Fabric, plan: &FabricPlan) -> bool {
        let cages = |&(group, count, ..): &(usize, u32, Shape, Working)| {
            u64::from(count) * u64::from(fabric.planes * self.groups[group].hardware.cages)
        };
        plan.counts.iter().map(cages).sum::<u64>() > MOST_CAGES_IN_A_FABRIC
    }

    /// The start of a switch group's working: any cages that fixed links took first.
    fn working(&self, group: &Group) -> Working {
        let (index, mut working) = (self.index(group.id), Working::default());
        let taken = self.groups[index].hardware.cages - self.rooms[index].cages.iter().sum::<u32>();
        if taken > 0 {
            working.say(format!(
                "Listed links and those to an existing network take *{taken}* cages of each switch"
            ));
        }
        working
    }

    fn counts(&self) -> Vec<u32> {
        self.groups.iter().map(|group| group.per_plane).collect()
    }

    fn index(&self, id: GroupId) -> usize {
        self.design.index_of(id)
    }

    fn ends(&self, fabric: &Fabric, bundle: &Bundle) -> Ends<'_> {
        let hardware = |id| &self.groups[self.index(id)].hardware;
        Ends {
            catalog: self.catalog,
            technology: fabric.technology,
            lower: hardware(bundle.from),
            upper: hardware(bundle.to),
        }
    }
}

fn unsized_group(catalog: Catalog, design: &Design, group: &Group) -> GroupPlan {
    let portless = || Hardware {
        model: Model::blank(&group.model, &group.model, "", Kind::CpuServer),
        banks: Vec::new(),
        cages: 0,
    };
    GroupPlan {
        hardware: group.hardware(catalog).unwrap_or_else(portless),
        per_plane: group.count.pinned().max(group.planned).unwrap_or(1),
        planes: design.fabric_of(group.id).map_or(1, |fabric| fabric.planes),
        shape: Shape::default(),
        working: Working::default(),
    }
}
