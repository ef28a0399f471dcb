//! Offers that put one group of switches above another.

use super::builder::{Gesture, WiringOfferBuilder};
use crate::catalog::{Role, Technology};
use crate::design::{Design, DeviceCount, Fabric, Group, GroupId, Ownership, SwitchSettings, Tier};
use crate::pipeline::fixes::check_connectable;

/// The number of switches that an existing core is taken to have, unless the group's count is
/// pinned.
const DEFAULT_EXISTING_CORE_COUNT: u32 = 2;

impl WiringOfferBuilder<'_> {
    /// Adds the offers that give `lower` uplinks to `upper`. Either may still be outside any
    /// fabric.
    pub(super) fn offer_uplinks(&mut self, lower: &Group, upper: &Group) {
        let design = self.project.design();
        let fabric = design
            .fabric_of_switch(lower.id)
            .or(design.fabric_of_switch(upper.id));
        let technology = match fabric {
            Some(fabric) => fabric.technology,
            None => self.default_technology(lower),
        };
        if !self.can_connect(technology, lower.id, None, upper.id) {
            return;
        }

        // A group with no switch settings is in no fabric yet.
        match (&lower.switch, &upper.switch) {
            (None, None) => self.offer_new_fabric(lower, upper, technology),
            (None, Some(upper_settings)) => self.offer_new_lower_tier(lower, upper, upper_settings),
            (Some(lower_settings), None) => {
                if let Some(fabric) = fabric
                    && let Some(upper_tier) = lower_settings.tier.above()
                {
                    self.offer_new_upper_tier(
                        lower,
                        lower_settings.tier,
                        upper,
                        upper_tier,
                        fabric,
                    );
                    self.offer_existing_core(lower, upper, fabric);
                }
            }
            (Some(lower_settings), Some(upper_settings)) => {
                if lower_settings.tier < upper_settings.tier {
                    self.offer_joining_tiers(lower, lower_settings, upper, upper_settings);
                } else if lower_settings.tier == upper_settings.tier {
                    let (_, plural) = lower_settings.tier.nouns();
                    self.note_obstacle(format!(
                        "{} and {} are both {plural}. Join them through the tier above.",
                        self.project.design().group_label(lower.id),
                        self.project.design().group_label(upper.id)
                    ));
                }
            }
        }
    }

    /// Offers to make two unassigned groups the leaves and spines of a new compute fabric.
    fn offer_new_fabric(&mut self, leaves: &Group, spines: &Group, technology: Technology) {
        let label = format!("{} as leaves, {} as spines", leaves.name, spines.name);

        // Only a drawn line shows that the user means these two groups to be joined.
        let is_recommended = self.gesture == Gesture::DrawnLine;

        self.add_offer(label, is_recommended, |draft| {
            let fabric = draft.add_fabric(Role::Compute, technology);
            draft.assign_tier(leaves.id, "Leaf", SwitchSettings::new(fabric, Tier::Leaf));
            draft.assign_upper_tier(spines.id, fabric, Tier::Spine);
            draft.add_bundle(leaves.id, spines.id, None);
        });
    }

    /// Offers to make an unassigned group more leaves under spines, or more spines under a core.
    fn offer_new_lower_tier(
        &mut self,
        lower: &Group,
        upper: &Group,
        upper_settings: &SwitchSettings,
    ) {
        let (tier, name) = match upper_settings.tier {
            Tier::Leaf => return,
            Tier::Spine => (Tier::Leaf, "Leaf"),
            Tier::Core => (Tier::Spine, "Spine"),
        };

        let (_, plural) = tier.nouns();
        let label = format!(
            "More {plural} under {}",
            self.project.design().group_title(upper.id)
        );
        let is_recommended = self.gesture == Gesture::DrawnLine;

        self.add_offer(label, is_recommended, |draft| {
            draft.assign_tier(
                lower.id,
                name,
                SwitchSettings::new(upper_settings.fabric, tier),
            );
            draft.add_bundle(lower.id, upper.id, None);
        });

        // Where every host is wired already, a new switch is most likely for hosts to come.
        if let Some(offer) = self.offers.last_mut() {
            offer.is_last_resort = tier == Tier::Leaf;
        }
    }

    /// Offers to make an unassigned group the tier above `lower`, if that has no uplinks yet.
    fn offer_new_upper_tier(
        &mut self,
        lower: &Group,
        lower_tier: Tier,
        upper: &Group,
        upper_tier: Tier,
        fabric: &Fabric,
    ) {
        let design = self.project.design();
        if design.uplink_bundle(lower.id).is_some() {
            return;
        }

        // A drawn line wires one group. A dropped card takes every group of that tier that it can
        // join.
        let mut lower_groups = match self.gesture {
            Gesture::DrawnLine => vec![lower.id],
            Gesture::DroppedCard => self.draft.groups_without_uplinks(fabric.id, lower_tier),
        };
        lower_groups.retain(|id| {
            check_connectable(&self.draft, fabric.technology, *id, None, upper.id).is_ok()
        });

        let label = if upper_tier == Tier::Spine {
            format!("Spines for {}", fabric.name)
        } else {
            format!("A third tier for {}", fabric.name)
        };

        // A dropped switch is expected to be a third tier only if it was put beyond the spines.
        let is_recommended = upper_tier == Tier::Spine
            || self.gesture == Gesture::DrawnLine
            || is_placed_beyond_spines(design, upper.id, lower.id);

        self.add_offer(label, is_recommended, |draft| {
            draft.assign_upper_tier(upper.id, fabric.id, upper_tier);
            for id in lower_groups {
                draft.add_bundle(id, upper.id, None);
            }
            draft.wire_switch_management(upper.id);
        });
    }

    /// Offers to treat an unassigned group as the customer's existing core, above `lower`.
    fn offer_existing_core(&mut self, lower: &Group, core: &Group, fabric: &Fabric) {
        let lower_title = self.project.design().group_title(lower.id);
        let label = format!("The customer's existing core, above {lower_title}");

        self.add_offer(label, false, |draft| {
            let settings = SwitchSettings::new(fabric.id, Tier::Core);
            draft.assign_tier(core.id, "Existing core", settings);
            draft.change_group(core.id, |group| {
                let count = group.count.pinned().unwrap_or(DEFAULT_EXISTING_CORE_COUNT);
                group.count = DeviceCount::Pinned(count);
                group.ownership = Ownership::External;
            });
            draft.add_bundle(lower.id, core.id, None);
        });
    }

    /// Offers uplinks between two groups that have their tiers, merging their fabrics if those
    /// differ.
    fn offer_joining_tiers(
        &mut self,
        lower: &Group,
        lower_settings: &SwitchSettings,
        upper: &Group,
        upper_settings: &SwitchSettings,
    ) {
        let design = self.project.design();
        let lower_label = design.group_label(lower.id);
        let upper_label = design.group_label(upper.id);

        let is_wired = design.bundles.iter().any(|bundle| {
            bundle.from == lower.id && bundle.to == upper.id && bundle.ports.is_none()
        });
        if is_wired {
            self.note_obstacle(format!(
                "{lower_label} is wired to {upper_label} already. Select their line to change it."
            ));
            return;
        }

        // Links to an existing network may skip a tier, and may come on top of other uplinks.
        let has_uplinks = design.uplink_bundle(lower.id).is_some();
        let is_next_tier = lower_settings.tier.above() == Some(upper_settings.tier);
        if upper.ownership != Ownership::External && (has_uplinks || !is_next_tier) {
            self.note_obstacle(format!(
                "{lower_label} can have uplinks to one group only, in the next tier up. Draw the \
                 line there, after deleting any uplinks that it has."
            ));
            return;
        }

        let merges_fabrics = lower_settings.fabric != upper_settings.fabric;
        let remark = if merges_fabrics {
            ", merging their fabrics"
        } else {
            ""
        };
        let label = format!("Uplinks from {lower_label} to {upper_label}{remark}");

        self.add_offer(label, !merges_fabrics, |draft| {
            if merges_fabrics {
                for (group, _) in design.switch_groups(lower_settings.fabric) {
                    draft.change_switch_settings(group.id, |settings| {
                        settings.fabric = upper_settings.fabric;
                    });
                }
            }
            draft.add_bundle(lower.id, upper.id, None);
        });
    }
}

/// Whether a card lies past the spines on the canvas, by over half their distance from their
/// leaves.
fn is_placed_beyond_spines(design: &Design, card: GroupId, spines: GroupId) -> bool {
    let y_of = |id: GroupId| design.positions.get(&id).map(|position| position.1);

    if let Some(from_leaves) = design.bundles.iter().find(|bundle| bundle.to == spines)
        && let Some(leaves_y) = y_of(from_leaves.from)
        && let Some(spines_y) = y_of(spines)
        && let Some(card_y) = y_of(card)
    {
        let tier_step = spines_y - leaves_y;
        let card_step = card_y - spines_y;
        return card_step.signum() == tier_step.signum() && card_step.abs() * 2 > tier_step.abs();
    }

    false
}
