//! The acceptance plan's failure drills.
//!
//! Each drill fails one part, and expects the rates that What-if gives for that failure.

use serde::{Deserialize, Serialize};

use super::context::StorageReportContext;
use super::rebuild::{RebuildEstimate, RebuildUnavailable};
use crate::base::InputError;
use crate::base::units::{ByteRate, format_percent};
use crate::catalog::Role;
use crate::design::{FabricId, Failure, Tier};
use crate::failures::Component;
use crate::pipeline::storage_sizing::{
    StorageGroup, StorageLayer, explain_too_few_nodes_for_stripe,
};
use crate::pipeline::wire::DeviceId;
use crate::what_if::StorageFailureEvaluator;

/// A failure to cause on purpose, and what should follow from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureDrill {
    pub action: String,
    pub expected: String,
    /// The drill's failure as a scenario would hold it, if the flow model has the part. The model
    /// has no single drives.
    pub failure: Option<Failure>,
    /// The read and write rates that remain, if the failure lets the job go on.
    pub rates: Option<[ByteRate; 2]>,
}

/// Lists the drills: nodes and drives first, then cables and switches, and last a day of wear.
pub(super) fn failure_drills(
    context: StorageReportContext,
) -> Result<Vec<FailureDrill>, InputError> {
    let benchmark_project = context.sizing.benchmark_project(context.project);
    let evaluator = StorageFailureEvaluator::new(&benchmark_project, context.analysis)?;
    let mut builder = FailureDrillBuilder {
        context,
        evaluator,
        drills: Vec::new(),
    };

    let groups = groups_to_drill(context);
    for group in &groups {
        builder.add_hardware(group);
    }
    for role in [Role::Storage, Role::StorageBackend] {
        for group in &groups {
            builder.add_links(group, role);
        }
    }

    builder.add_unmodelled(
        "Write at the job's normal rate for a day".to_owned(),
        "The drives' wear counters rise by no more than the predicted drive writes per day."
            .to_owned(),
    );
    Ok(builder.drills)
}

/// Returns the first wired group of each storage model.
fn groups_to_drill(context: StorageReportContext<'_>) -> Vec<&StorageGroup> {
    let mut groups = Vec::new();
    let mut seen_models = Vec::new();

    for group in &context.sizing.groups {
        let design_group = context.design.group(group.node.group);
        let model = design_group.map(|design_group| &design_group.model);
        if group.node.is_wired && !seen_models.contains(&model) {
            seen_models.push(model);
            groups.push(group);
        }
    }
    groups
}

/// Collects drills, and predicts the outcome of each.
struct FailureDrillBuilder<'a> {
    context: StorageReportContext<'a>,
    evaluator: StorageFailureEvaluator<'a>,
    drills: Vec<FailureDrill>,
}

impl FailureDrillBuilder<'_> {
    /// Adds the drills that power off a group's first node and pull one of its drives.
    fn add_hardware(&mut self, group: &StorageGroup) {
        const POWER_OFF: &str = "Power off a storage node";

        let node = &group.node;
        let holds_data = node.layer != StorageLayer::Frontend;
        if holds_data && let Some(reason) = explain_too_few_nodes_for_stripe(group) {
            let expected = format!("{reason}. Add nodes before this drill.");
            self.add_unmodelled(POWER_OFF.to_owned(), expected);
            return;
        }

        let group_index = self.context.design.expect_group_index(node.group);
        let first_node = Component::Device(DeviceId::new(group_index, 0));

        let mut power_off = self.modelled_drill(POWER_OFF, first_node);
        let is_appliance = node.storage.usable_bytes.is_some();
        if is_appliance {
            power_off.expected += " Reboot one controller instead, if it has two.";
        }
        if holds_data && node.can_rebuild_nodes() && power_off.rates.is_some() {
            power_off.expected += &self.rebuild_sentence(group);
        }
        self.drills.push(power_off);

        if !holds_data {
            return;
        }

        let expected = if node.rebuilds_single_drives() {
            format!("No server sees an error.{}", self.rebuild_sentence(group))
        } else if node.protection.parity > 0 || node.protects_only_drives() {
            "Rates are unchanged, and no server sees an error.".to_owned()
        } else {
            "With no protection its data is lost. Skip this drill.".to_owned()
        };
        let name = self.evaluator.components().component_title(first_node, 0.0);
        self.add_unmodelled(format!("Pull a drive: {name}"), expected);
    }

    /// Returns a sentence on the rebuild that follows a failure, with a space before it.
    fn rebuild_sentence(&self, group: &StorageGroup) -> String {
        match RebuildEstimate::simulate(self.context, group) {
            Ok(rebuild) => {
                let unit = rebuild.failed_unit_name;
                let time = rebuild.time;
                let share = format_percent(group.node.rebuild_share);
                format!(
                    " A full {unit} rebuilds in about {time}, \
                     and until then rates are up to {share} lower."
                )
            }
            Err(RebuildUnavailable::Impossible(reason)) => format!(" {reason}."),
            Err(RebuildUnavailable::Unknown(_)) => String::new(),
        }
    }

    /// Adds the drills that fail the first node's first link of a role, the leaf that it leads to,
    /// and a spine above.
    fn add_links(&mut self, group: &StorageGroup, role: Role) {
        let components = self.evaluator.components();
        let group_index = self.context.design.expect_group_index(group.node.group);
        let first_node = DeviceId::new(group_index, 0);
        let links = components
            .links_at(first_node)
            .filter(|link| components.host_port_role(*link) == Some(role));
        let Some(link) = links.min_by_key(|link| components.link(*link).lower) else {
            return;
        };

        // Unplugging the node's end takes down only its links. A breakout's other legs stay up.
        let node = components.link(link).lower.device_id();
        let cable_links = components.affected_links(Component::Cable(link));
        let is_whole_cable = cable_links.len() > 1
            && cable_links
                .iter()
                .all(|leg| components.link(*leg).lower.device_id() == node);
        let cable = if is_whole_cable {
            Component::Cable(link)
        } else {
            Component::Link(link)
        };
        let leaf = Component::Device(components.link(link).upper.device_id());

        let [pull_cable, reboot_leaf] = match role {
            Role::Storage => ["Pull a storage node's cable", "Reboot a storage leaf"],
            _ => ["Pull a backend cable", "Reboot a backend leaf"],
        };
        self.add_once(pull_cable, cable);
        self.add_once(reboot_leaf, leaf);
        if let Some(fabric) = self.evaluator.components().link_fabric(link) {
            self.add_spine(fabric.id);
        }
    }

    /// Adds the drill that reboots a fabric's first spine, if it has spines.
    fn add_spine(&mut self, fabric: FabricId) {
        let StorageReportContext {
            design, analysis, ..
        } = self.context;
        let spine_group = design
            .switch_groups(fabric)
            .find(|(group, _)| group.tier() == Some(Tier::Spine));
        let Some((spine_group, _)) = spine_group else {
            return;
        };

        let group_index = design.expect_group_index(spine_group.id);
        if let Some(first_spine) = analysis.map.installed_in_group(group_index).next()
            && let Some(figures) = analysis.summary.figures.fabric(fabric)
        {
            let spines = Tier::Spine.format_count(figures.switches.spine);
            self.add_once(
                &format!("Reboot one of {spines}"),
                Component::Device(first_spine),
            );
        }
    }

    /// Adds a drill unless its component has one, since several groups can share a leaf or a spine.
    fn add_once(&mut self, action: &str, component: Component) {
        let failure = Some(self.evaluator.components().failure_of(component));
        if self.drills.iter().all(|drill| drill.failure != failure) {
            self.drills.push(self.modelled_drill(action, component));
        }
    }

    /// Creates a drill whose expected rates come from the flow model.
    fn modelled_drill(&self, action: &str, component: Component) -> FailureDrill {
        let components = self.evaluator.components();
        let rates = self.evaluator.rates_without(component);
        let expected = match &rates {
            Ok([read, write]) => format!("Reads continue at {read} and writes at {write}."),
            Err(reason) => format!("{reason} Skip this drill."),
        };

        FailureDrill {
            action: format!("{action}: {}", components.component_title(component, 0.0)),
            expected,
            failure: Some(components.failure_of(component)),
            rates: rates.ok(),
        }
    }

    /// Adds a drill that the flow model cannot predict.
    fn add_unmodelled(&mut self, action: String, expected: String) {
        self.drills.push(FailureDrill {
            action,
            expected,
            failure: None,
            rates: None,
        });
    }
}
