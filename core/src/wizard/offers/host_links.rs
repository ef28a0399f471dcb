//! Offers that wire host ports to a group of switches, which are or become leaves.

use super::builder::{Gesture, WiringOfferBuilder};
use crate::catalog::hardware::DeviceHardware;
use crate::catalog::{DeviceKind, Role};
use crate::design::{Edit, Fabric, FabricId, FabricLayout, Group, GroupId, Project, Tier};
use crate::pipeline::fixes::add_all_rack_parts;
use crate::pipeline::fixes::draft::DesignDraft;
use crate::wizard::management::join_new_leaves;

/// How many of a host's unwired roles, taken in order, new leaves are recommended for.
const RECOMMENDED_ROLE_COUNT: usize = 2;

impl WiringOfferBuilder<'_> {
    /// Adds offers for each role that `hosts` has unwired ports of. For a switch that is
    /// management.
    pub(super) fn offer_host_links(
        &mut self,
        hosts: &Group,
        hardware: &DeviceHardware,
        switches: &Group,
    ) {
        if switches.tier().is_some_and(|tier| tier != Tier::Leaf) {
            let name = self.project.design().group_label(switches.id);
            self.note_obstacle(format!(
                "Hosts attach to leaves, and {name} is not a leaf. Draw the line to the tier below."
            ));
            return;
        }

        let unwired_roles: Vec<Role> = Role::ALL
            .into_iter()
            .filter(|role| self.draft.has_unwired_ports(hosts.id, *role))
            .collect();

        for (position, role) in unwired_roles.into_iter().enumerate() {
            self.offer_role(hosts, hardware, role, switches, position);
        }
    }

    /// Adds the offers for one role, which has a `position` among those left to wire. Ports that do
    /// not connect are offered other NICs, and other leaves.
    fn offer_role(
        &mut self,
        hosts: &Group,
        hardware: &DeviceHardware,
        role: Role,
        switches: &Group,
        position: usize,
    ) {
        let design = self.project.design();
        let fabric = design.fabric_of_switch(switches.id);
        let technology = fabric.map_or(self.default_technology(switches), |fabric| {
            fabric.technology
        });
        let is_next_role = position < RECOMMENDED_ROLE_COUNT;
        let mut offer = |builder: &mut Self| match fabric {
            Some(fabric) => builder.offer_existing_leaves(hosts, role, switches, fabric),
            None => builder.offer_new_leaves(hosts, hardware, role, switches, is_next_role),
        };

        // The user expects to hear of the obstacle for a role that the fabric carries, not
        // another's.
        let carries_role =
            fabric.is_some_and(|fabric| design.carried_roles(fabric).contains(&role));
        if carries_role {
            self.obstacle = None;
        }
        if self.can_connect(technology, hosts.id, Some(role), switches.id) {
            let slowdown =
                self.slowdown_remark(&self.draft, hosts.id, role, technology, switches.id);
            let first_new = self.offers.len();
            offer(self);

            for offer in &mut self.offers[first_new..] {
                offer.label += &slowdown;
            }
            return;
        }

        // Other hardware is worth offering only for the ports that these switches were meant for.
        let is_meant = match fabric {
            Some(_) => carries_role,
            None => position == 0,
        };
        if is_meant && role != Role::Management {
            self.offer_with_other_nics(hosts, role, technology, switches, &mut offer);
            self.offer_suitable_leaves(hosts, role, switches);
        }
    }

    /// Offers to wire a role's ports to leaves that are in a fabric already.
    fn offer_existing_leaves(
        &mut self,
        hosts: &Group,
        role: Role,
        leaves: &Group,
        fabric: &Fabric,
    ) {
        let design = self.project.design();
        let has_no_hosts = design
            .bundles_on(fabric.id)
            .all(|bundle| bundle.ports.is_none());
        let carries_role = design.carried_roles(fabric).contains(&role);

        let remark = if carries_role || has_no_hosts {
            ""
        } else {
            ", converged"
        };
        let label = format!(
            "{} ports of {} to {}{remark}",
            role.title(),
            hosts.name,
            design.group_title(leaves.id)
        );

        // A dropped switch needs a place in a fabric before its management port matters.
        let is_premature = self.gesture == Gesture::DroppedCard
            && hosts.switch.is_none()
            && self.device_kind(hosts.id) == Some(DeviceKind::Switch);
        let is_expected = carries_role && !is_premature && self.belongs_on(hosts, role, leaves);
        let is_recommended = has_no_hosts || is_expected;

        self.add_offer(label, is_recommended, |draft| {
            // A fabric's first hosts decide its role, and how its leaves are set up.
            if has_no_hosts && fabric.role != role {
                draft.apply(Edit::PutFabric(Fabric {
                    role,
                    name: Fabric::new(fabric.id, role, fabric.technology).name,
                    layout: FabricLayout::for_new_fabric(role),
                    ..fabric.clone()
                }));
            }
            if has_no_hosts && let Some(hardware) = draft.hardware(hosts.id) {
                draft.assign_as_leaves(leaves.id, fabric.id, &hardware, role);
            }

            draft.add_bundle(hosts.id, leaves.id, Some(role));
        });
    }

    /// Whether these are the expected leaves for a role's ports, in a fabric that carries the role.
    ///
    /// Servers and storage nodes often have separate storage leaves, so a dropped group's storage
    /// ports are expected only on leaves that are empty or that serve its kind of device.
    fn belongs_on(&self, hosts: &Group, role: Role, leaves: &Group) -> bool {
        if role != Role::Storage || self.gesture == Gesture::DrawnLine {
            return true;
        }

        let bundles = self.project.design().bundles.iter();
        let kinds_served: Vec<_> = bundles
            .filter(|bundle| bundle.to == leaves.id)
            .map(|bundle| self.device_kind(bundle.from))
            .collect();

        kinds_served.is_empty() || kinds_served.contains(&self.device_kind(hosts.id))
    }

    /// Returns the kind of device that a group holds.
    fn device_kind(&self, group: GroupId) -> Option<DeviceKind> {
        self.draft
            .hardware(group)
            .map(|hardware| hardware.model.kind)
    }

    /// Offers to make unassigned switches the leaves for a role, in that role's fabric or a new
    /// one.
    ///
    /// `is_next_role` says that the role is among the first that the hosts have left to wire.
    fn offer_new_leaves(
        &mut self,
        hosts: &Group,
        hardware: &DeviceHardware,
        role: Role,
        switches: &Group,
        is_next_role: bool,
    ) {
        let technology = self.default_technology(switches);
        let new_leaves = NewLeaves {
            project: self.project,
            id: switches.id,
            hosts: hosts.id,
            hardware,
            role,
            manages_every_device: role == Role::Management && self.gesture == Gesture::DroppedCard,
        };
        let served = if new_leaves.manages_every_device {
            "every device"
        } else {
            &hosts.name
        };
        let label = format!("{} leaves for {served}", role.title());

        // Data ports on a management switch's few uplink cages are possible, but never what was
        // meant.
        let mut families = self.draft.catalog.families().iter();
        let is_management_switch = families.any(|family| {
            family
                .leaf_models(Role::Management)
                .contains(&switches.model)
        });
        let mut is_recommended =
            role == Role::Management || (is_next_role && !is_management_switch);

        // If the role has a fabric already, a second one is offered but is never recommended.
        let mut fabrics = self.project.design().fabrics.iter();
        let existing =
            fabrics.find(|fabric| fabric.role == role && fabric.technology == technology);
        let mut new_fabric_label = label.clone();
        if let Some(fabric) = existing {
            self.add_offer(label, is_recommended, |draft| {
                new_leaves.add_to(draft, fabric.id)
            });
            new_fabric_label += ", in a new fabric";
            is_recommended = false;
        }

        self.add_offer(new_fabric_label, is_recommended, |draft| {
            let fabric = draft.add_fabric_for_hosts(hardware, role, technology);
            new_leaves.add_to(draft, fabric);
        });
    }
}

/// A group of unassigned switches that is to become the leaves for some hosts' ports.
struct NewLeaves<'a> {
    project: &'a Project,
    id: GroupId,
    hosts: GroupId,
    /// The hardware of the hosts.
    hardware: &'a DeviceHardware,
    role: Role,
    /// Whether the leaves take the management ports of every group, and not only those of `hosts`.
    manages_every_device: bool,
}

impl NewLeaves<'_> {
    /// Makes the switches leaves of a fabric, and wires their hosts, uplinks and management ports.
    fn add_to(&self, draft: &mut DesignDraft, fabric: FabricId) {
        draft.assign_as_leaves(self.id, fabric, self.hardware, self.role);

        if self.manages_every_device {
            draft.wire_all_management(self.id);
        } else {
            draft.add_bundle(self.hosts, self.id, Some(self.role));
        }

        // With several groups of spines, the user must say which the leaves go to.
        if let [spines] = draft.groups_in_tier(fabric, Tier::Spine)[..] {
            draft.add_bundle(self.id, spines, None);
        }
        draft.wire_switch_management(self.id);

        add_all_rack_parts(draft);

        if self.manages_every_device {
            join_new_leaves(self.project, draft, self.id);
        }
    }
}
