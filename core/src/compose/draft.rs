//! Building one edit out of several steps, each of which sees the ones before it.

use super::choose::{self, Need};
use crate::catalog::{Catalog, Kind, Role, Technology};
use crate::document::{
    Attach, Bundle, Count, Design, Edit, Fabric, FabricId, Group, GroupId, Ownership, SwitchSettings, Tier,
    unused_name,
};
use crate::hardware::Hardware;
use crate::size::{Ends, refit};
use crate::units::Ratio;

/// The name of a switch group that has no place yet.
pub(super) const UNPLACED: &str = "Switch";

/// A design being changed, and the edits that have changed it.
#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub catalog: Catalog<'a>,
    pub design: Design,
    edits: Vec<Edit>,
}

impl<'a> Draft<'a> {
    pub fn new(catalog: Catalog<'a>, design: &Design) -> Self {
        Self { catalog, design: design.clone(), edits: Vec::new() }
    }

    pub fn finish(self) -> Edit {
        Edit::Batch(self.edits)
    }

    pub fn apply(&mut self, edit: Edit) {
        self.design.change(&edit);
        self.edits.push(edit);
    }

    pub fn hardware(&self, id: GroupId) -> Option<Hardware> {
        self.design.group(id)?.hardware(self.catalog)
    }

    pub fn change_group(&mut self, id: GroupId, change: impl FnOnce(&mut Group)) {
        if let Some(mut group) = self.design.group(id).cloned() {
            change(&mut group);
            self.apply(Edit::PutGroup(group));
        }
    }

    pub fn change_settings(&mut self, id: GroupId, change: impl FnOnce(&mut SwitchSettings)) {
        self.change_group(id, |group| *group = group.with_settings(change));
    }

    /// The ports that are wired up to a switch group.
    pub fn needs_below(&self, id: GroupId) -> Vec<Need> {
        let below = self.design.bundles.iter().filter(|bundle| bundle.to == id);
        below.filter_map(|bundle| Some((self.hardware(bundle.from)?, bundle.ports))).collect()
    }

    /// Gives a switch group another model. Pinned counts, ports and speeds suited the old one, so they return to automatic.
    pub fn remodel(&mut self, id: GroupId, model: &str) {
        self.change_group(id, |group| {
            *group = group.with_settings(|settings| (settings.down_ports, settings.uplinks) = (None, None));
            (group.model, group.count) = (model.to_owned(), Count::Auto);
        });
        let is_pinned =
            |bundle: &&Bundle| bundle.to == id && bundle.gbps.is_some() && bundle.links.is_empty();
        for bundle in self.design.bundles.iter().filter(is_pinned).cloned().collect::<Vec<_>>() {
            self.apply(Edit::PutBundle(Bundle { gbps: None, ..bundle }));
        }
    }

    /// Swaps a model's own cards where none of some switches joins them, and other cards would. Tells whether it did.
    pub fn fit_nics(&mut self, id: GroupId, role: Role, technology: Technology, models: &[String]) -> bool {
        let catalog = self.catalog;
        let (Some(hosts), Some(lower)) = (self.design.group(id), self.hardware(id)) else { return false };
        let needs = [(lower, Some(role))];
        if choose::best(catalog, technology, models, &needs).is_some() {
            return false;
        }
        let refitted = models.iter().find_map(|model| {
            let upper = &choose::bare(catalog, model)?;
            refit(Ends { catalog, technology, lower: &needs[0].0, upper }, hosts, role)
        });
        refitted.map(|(hosts, _)| self.apply(Edit::PutGroup(hosts))).is_some()
    }

    /// Adds a group of a model, named for its kind, with no links.
    pub fn add(&mut self, model: &str, count: Count) -> GroupId {
        let name = match self.catalog.model(model).map(|model| model.kind) {
            Some(Kind::GpuServer) => "GPU servers",
            Some(Kind::CpuServer) => "CPU servers",
            Some(Kind::Storage) => "Storage",
            Some(Kind::Switch) | None => UNPLACED,
        };
        let id = self.design.next_group_id();
        let name = unused_name(name, self.design.groups.iter().map(|group| &group.name));
        self.apply(Edit::PutGroup(Group::new(id, &name, model, count)));
        id
    }

    pub fn add_fabric(&mut self, role: Role, technology: Technology) -> FabricId {
        let mut fabric = Fabric::new(self.design.next_fabric_id(), role, technology);
        fabric.name = unused_name(&fabric.name, self.design.fabrics.iter().map(|fabric| &fabric.name));
        let id = fabric.id;
        self.apply(Edit::PutFabric(fabric));
        id
    }

    /// A fabric with a plane for each of the hosts' plies.
    pub fn add_fabric_for(&mut self, hosts: &Hardware, role: Role, technology: Technology) -> FabricId {
        let id = self.add_fabric(role, technology);
        let plies = hosts.bank_for(role).and_then(|(_, fitted)| fitted.bank.plies);
        if let Some((planes, fabric)) = plies.zip(self.design.fabric(id).cloned()) {
            self.apply(Edit::PutFabric(Fabric { planes, ..fabric }));
        }
        id
    }

    /// Gives a switch group its tier, and a name to match unless the user has named it.
    pub fn place(&mut self, id: GroupId, name: &str, settings: SwitchSettings) {
        let siblings = self.design.switches(settings.fabric).map(|(group, _)| &group.name);
        let name = unused_name(name, siblings.collect::<Vec<_>>().into_iter());
        self.change_group(id, |group| {
            if group.name.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end() == UNPLACED {
                group.name = name;
            }
            group.switch = Some(settings);
        });
    }

    /// Makes a switch group the leaves for one role of some hosts, by the sizing conventions.
    pub fn place_leaves(&mut self, id: GroupId, fabric: FabricId, hosts: &Hardware, role: Role) {
        let mut settings = SwitchSettings::new(fabric, Tier::Leaf);
        let has_plies = hosts.bank_for(role).is_some_and(|(_, fitted)| fitted.bank.plies.is_some());
        let name = match role {
            Role::Compute if !has_plies => {
                settings.attach = Attach::Rail;
                "Rail leaf"
            }
            Role::Storage if hosts.model.kind == Kind::Storage => {
                settings.ratio = Some(Ratio::ONE);
                "Storage leaf"
            }
            Role::Storage => "Server leaf",
            _ => "Leaf",
        };
        self.place(id, name, settings);
    }

    pub fn place_above(&mut self, id: GroupId, fabric: FabricId, tier: Tier) {
        self.place(id, if tier == Tier::Core { "Core" } else { "Spine" }, SwitchSettings::new(fabric, tier));
    }

    pub fn link(&mut self, from: GroupId, to: GroupId, ports: Option<Role>) {
        self.link_with(from, to, ports, |_| {});
    }

    pub fn link_with(
        &mut self,
        from: GroupId,
        to: GroupId,
        ports: Option<Role>,
        change: impl FnOnce(&mut Bundle),
    ) {
        let mut bundle = Bundle::new(self.design.next_bundle_id(), from, to, ports);
        change(&mut bundle);
        self.apply(Edit::PutBundle(bundle));
    }

    /// The fabric's own groups of a tier.
    pub fn tier(&self, fabric: FabricId, tier: Tier) -> Vec<GroupId> {
        let members = self.design.switches(fabric);
        let own = members
            .filter(|(group, settings)| settings.tier == tier && group.ownership != Ownership::External);
        own.map(|(group, _)| group.id).collect()
    }

    /// The groups of a tier that have no uplinks yet.
    pub fn topless(&self, fabric: FabricId, tier: Tier) -> Vec<GroupId> {
        self.tier(fabric, tier).into_iter().filter(|id| self.design.uplink(*id).is_none()).collect()
    }

    /// Whether a group has ports of a role that no bundle takes.
    pub fn has_spare(&self, id: GroupId, role: Role) -> bool {
        let Some(cages) = self.hardware(id).and_then(|hardware| Some(hardware.bank_for(role)?.1.count()))
        else {
            return false;
        };
        let own = self.design.bundles.iter().filter(|bundle| (bundle.from, bundle.ports) == (id, Some(role)));
        own.map(|bundle| bundle.per_device.unwrap_or(cages)).sum::<u32>() < cages
    }

    /// The design's own groups that have ports of a role to spare.
    pub fn with_spare(&self, role: Role) -> Vec<GroupId> {
        let own = self.design.groups.iter().filter(|group| group.ownership != Ownership::External);
        own.map(|group| group.id).filter(|id| self.has_spare(*id, role)).collect()
    }

    /// Wires every management port that is still free to a leaf group.
    pub fn manage_all(&mut self, leaves: GroupId) {
        self.with_spare(Role::Management)
            .into_iter()
            .for_each(|id| self.link(id, leaves, Some(Role::Management)));
    }

    /// Wires the management ports of a new switch group, where the design manages its switches.
    pub fn manage_new(&mut self, id: GroupId) {
        let manages_switch = |bundle: &&Bundle| {
            bundle.ports == Some(Role::Management) && self.design.fabric_of(bundle.from).is_some()
        };
        let leaves = self.design.bundles.iter().find(manages_switch).map(|bundle| bundle.to);
        if let Some(leaves) = leaves.filter(|_| self.has_spare(id, Role::Management)) {
            self.link(id, leaves, Some(Role::Management));
        }
    }
}
