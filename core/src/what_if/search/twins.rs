//! Leaves out the layouts that differ from another only in who makes their switches.
//!
//! Many vendors sell the same chip in the same box, and the catalog gives those *twins* one
//! stand-in price. Trying each would slow the search, and rank them on no evidence.

use crate::base::units::Gbps;
use crate::catalog::{BreakoutMode, Catalog, Model, PortBank, Role, Routing};
use crate::design::Project;
use crate::wizard::FabricTopology;

/// Twins split their cages alike from this speed up. Slower ports hardly bear on the search.
const SLOWEST_COMPARED_PORT: Gbps = Gbps(200);

/// Targets that name up to this many vendors ask to see each. More only rule the others out.
const MAX_COMPARED_VENDORS: usize = 3;

/// Tells which switches are twins in the fabrics of one role.
#[derive(Clone, Copy)]
struct TwinTest<'a> {
    project: &'a Project,
    /// Whether the fabric may use what a switch offers beyond ECMP, and its vendor's advice.
    compares_routing: bool,
}

/// The models of a layout's leaves and spines.
#[derive(Clone, Copy)]
struct SwitchPair<'a> {
    leaf: &'a Model,
    /// The leaves' own model, in a layout that has no spines.
    spine: &'a Model,
    has_spines: bool,
}

/// Keeps the topologies of one of each set of twins. Returns whether any were left out.
pub(super) fn drop_twins(
    project: &Project,
    role: Role,
    topologies: &mut Vec<FabricTopology>,
) -> bool {
    // Twins differ in their power, so under a limit any of them may be the only one to fit.
    if project.questions.targets.maximum_watts.is_some() {
        return false;
    }

    // Only compute changes its routing, so another fabric on ECMP gains nothing from better modes.
    let mut fabrics = project.design().fabrics.iter();
    let leaves_ecmp = fabrics.any(|fabric| fabric.role == role && fabric.routing != Routing::Ecmp);
    let test = TwinTest {
        project,
        compares_routing: role == Role::Compute || leaves_ecmp,
    };

    let mut kept_pairs: Vec<SwitchPair> = Vec::new();
    for topology in topologies.iter() {
        let pair = SwitchPair::of(topology);
        let twin = kept_pairs
            .iter_mut()
            .find(|kept| kept.is_twin_of(pair, test));

        match twin {
            Some(kept) if pair.preference(project) > kept.preference(project) => *kept = pair,
            Some(_) => {}
            None => kept_pairs.push(pair),
        }
    }

    let count_before = topologies.len();
    topologies.retain(|topology| {
        let pair = SwitchPair::of(topology);
        kept_pairs.iter().any(|kept| kept.is_same_as(pair))
    });
    topologies.len() < count_before
}

impl<'a> SwitchPair<'a> {
    /// Returns a topology's models.
    fn of(topology: &FabricTopology<'a>) -> Self {
        Self {
            leaf: topology.leaf,
            spine: topology.spine.unwrap_or(topology.leaf),
            has_spines: topology.spine.is_some(),
        }
    }

    /// Whether two pairs have the very same models.
    fn is_same_as(self, other: Self) -> bool {
        self.has_spines == other.has_spines
            && self.leaf.id == other.leaf.id
            && self.spine.id == other.spine.id
    }

    /// Whether two pairs have twins in each tier.
    fn is_twin_of(self, other: Self, test: TwinTest) -> bool {
        self.has_spines == other.has_spines
            && are_twins(test, self.leaf, other.leaf)
            && are_twins(test, self.spine, other.spine)
    }

    /// Scores a pair, higher for models that the design has, and then for a family's own choice.
    fn preference(self, project: &Project) -> u32 {
        let score = |model: &Model| {
            let mut groups = project.design().groups.iter();
            let is_in_design = groups.any(|group| group.model == model.id);

            2 * u32::from(is_in_design) + u32::from(is_family_choice(project.catalog(), model))
        };

        score(self.leaf) + score(self.spine)
    }
}

/// Whether two switches would give the same design at the same price.
fn are_twins(test: TwinTest, first: &Model, second: &Model) -> bool {
    let project = test.project;
    if first.id == second.id {
        return true;
    }

    // The user wants to see each vendor that the targets name, and each model of their own.
    let vendor_count = project.questions.targets.vendors.len();
    let names_vendors = (1..=MAX_COMPARED_VENDORS).contains(&vendor_count);
    let is_either_custom =
        project.has_custom_model(&first.id) || project.has_custom_model(&second.id);
    if (names_vendors && first.vendor != second.vendor) || is_either_custom {
        return false;
    }

    let price = |model: &Model| {
        let prices = project.prices.as_ref();
        let own_price = prices.and_then(|prices| prices.parts.get(&model.id).copied());
        (own_price, model.price.as_ref().map(|price| price.value))
    };
    let routes_alike = routing_modes(first) == routing_modes(second)
        && advised_spines(first) == advised_spines(second);
    let mut banks = first.ports.iter().zip(&second.ports);

    price(first) == price(second)
        && first.technologies == second.technologies
        && first.ports.len() == second.ports.len()
        && banks.all(|(bank, other)| have_same_cages(bank, other))
        && (routes_alike || !test.compares_routing)
}

/// Whether two banks have as many cages, of one shape, that fill up at the same port speeds.
fn have_same_cages(bank: &PortBank, other: &PortBank) -> bool {
    bank.cages.value == other.cages.value
        && bank.form.label() == other.form.label()
        && full_rate_speeds(bank) == full_rate_speeds(other)
}

/// Returns the speeds of the fast ports that a bank's cages can run with no loss of capacity.
fn full_rate_speeds(bank: &PortBank) -> Vec<Gbps> {
    let capacity = bank.native_mode().map(BreakoutMode::bandwidth_per_cage);

    let mut speeds = Vec::new();
    for mode in &bank.modes {
        if mode.gbps >= SLOWEST_COMPARED_PORT && Some(mode.bandwidth_per_cage()) == capacity {
            speeds.push(mode.gbps);
        }
    }
    speeds
}

/// Returns the routing modes that a switch is listed with.
fn routing_modes(model: &Model) -> Option<&[Routing]> {
    Some(&model.switching.as_ref()?.routing.as_ref()?.value)
}

/// Returns the fewest spines that a switch's vendor advises.
fn advised_spines(model: &Model) -> Option<u32> {
    Some(model.switching.as_ref()?.advised_spines.as_ref()?.value)
}

/// Whether the wizard may choose a model for a data fabric, which it does not if that is outdated.
fn is_family_choice(catalog: Catalog, model: &Model) -> bool {
    catalog.families().iter().any(|family| {
        family.spine_models(Role::Compute).contains(&model.id)
            || family.spine_models(Role::Storage).contains(&model.id)
    })
}
