//! Like devices, gathered into groups.

use std::collections::{BTreeMap, BTreeSet};

use super::network::{Network, Node};
use super::{FoundGroup, words};
use crate::Refusal;
use crate::catalog::{Kind, Role};
use crate::document::{
    Count, Fabric, Group, GroupId, LONGEST_HOSTNAME, MOST_GROUPS, SwitchSettings, unused_name,
};
use crate::error::ensure;
use crate::hardware::Hardware;

/// A group while its model is being settled.
pub struct Party {
    pub group: Group,
    pub kind: Kind,
    pub hardware: Option<Hardware>,
    pub is_assumed: bool,
    /// Its plugs, each as a wire and a side.
    pub plugs: Vec<(usize, usize)>,
}

impl Party {
    pub fn found(&self) -> FoundGroup {
        FoundGroup {
            name: self.group.name.clone(),
            count: self.group.hostnames.len() as u32,
            function: self.group.function(self.kind).to_owned(),
            is_switch: self.kind == Kind::Switch,
            model: self.group.model.clone(),
            is_assumed: self.is_assumed,
        }
    }
}

impl Network<'_> {
    pub fn gather(&mut self, fabrics: &[Fabric]) -> Result<Vec<Party>, Refusal> {
        let mut nics = vec![BTreeMap::new(); self.nodes.len()];
        let mut kinds: BTreeMap<usize, Kind> = BTreeMap::new();
        for wire in &self.wires {
            let host = &wire.plugs[0];
            nics[host.node].extend(
                wire.role.filter(|_| !host.end.nic.is_empty()).map(|role| (role, host.end.nic.clone())),
            );
            for plug in &wire.plugs {
                let kind = kind(&self.nodes[plug.node], wire.role);
                kinds.entry(plug.node).and_modify(|known| *known = kind.min(*known)).or_insert(kind);
            }
        }
        let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (node, kind) in kinds {
            let own = &self.nodes[node];
            alike
                .entry((kind, own.fabric, own.tier, own.stem.clone(), own.model.clone(), &nics[node]))
                .or_default()
                .push(node);
        }
        ensure!(
            alike.len() <= MOST_GROUPS,
            "The devices fall into more than 1,000 groups, which is the limit."
        );
        let (mut parties, mut taken) = (Vec::<Party>::new(), BTreeSet::new());
        for ((kind, fabric, tier, stem, _, nics), mut members) in alike {
            members
                .sort_by_cached_key(|node| (self.nodes[*node].plane, words::natural(self.nodes[*node].name)));
            let name = unused_name(&stem, parties.iter().map(|party| &party.group.name));
            let count = members.len() as u32 / fabric.map_or(1, |fabric| fabrics[fabric].planes);
            let mut group = Group::new(GroupId(parties.len() as u16 + 1), &name, "", Count::Pinned(count));
            group.switch =
                fabric.zip(tier).map(|(fabric, tier)| SwitchSettings::new(fabrics[fabric].id, tier));
            group.hostnames =
                members.iter().map(|node| hostname(self.nodes[*node].name, &mut taken)).collect();
            let model = self.model_of(&self.nodes[members[0]], &[&name, &stem]);
            if let Some(model) = &model {
                let noun = if kind == Kind::Switch { "switches" } else { "hosts" };
                ensure!(
                    model.is_switch() == (kind == Kind::Switch),
                    "{name} are wired as {noun}, so they cannot be {}.",
                    model.name
                );
                group.model.clone_from(&model.id);
                let swapped = model.slots.iter().filter_map(|slot| {
                    let nic = slot.roles.iter().find_map(|role| nics.get(role))?;
                    (*nic != slot.nic && self.catalog.nic(nic).is_some())
                        .then(|| (slot.name.clone(), nic.clone()))
                });
                group.nics = swapped.collect();
            }
            for (ordinal, node) in (0..).zip(members) {
                (self.nodes[node].group, self.nodes[node].ordinal) = (parties.len(), ordinal);
            }
            let hardware = model.as_ref().and_then(|_| group.hardware(self.catalog));
            let kind = model.map_or(kind, |model| model.kind);
            parties.push(Party { group, kind, is_assumed: hardware.is_none(), hardware, plugs: Vec::new() });
        }
        for (index, wire) in self.wires.iter().enumerate() {
            (0..2)
                .for_each(|side| parties[self.nodes[wire.plugs[side].node].group].plugs.push((index, side)));
        }
        Ok(parties)
    }
}

fn kind(node: &Node, role: Option<Role>) -> Kind {
    match role {
        _ if node.is_switch => Kind::Switch,
        _ if words::is_storage(node.name) || words::is_storage(node.function) => Kind::Storage,
        Some(Role::Compute) => Kind::GpuServer,
        _ => Kind::CpuServer,
    }
}

/// The name with only the characters that every exported file can hold.
fn hostname(name: &str, taken: &mut BTreeSet<String>) -> String {
    let fit = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"._-".contains(letter), "-");
    let mut fit = fit.trim_matches(|letter: char| !letter.is_ascii_alphanumeric()).to_owned();
    fit.truncate(LONGEST_HOSTNAME - 8);
    let fit = if fit.is_empty() { "device".to_owned() } else { fit };
    // Starting from the count keeps this quick where many names come to the same.
    let numbered = (taken.len()..).map(|number| format!("{fit}-{number}"));
    std::iter::once(fit.clone())
        .chain(numbered)
        .find(|name| taken.insert(name.to_lowercase()))
        .unwrap_or_default()
}
