//! The traffic that each run of host links carries.

use std::collections::{BTreeMap, BTreeSet};

use super::network::{Network, Wire};
use super::words;
use crate::catalog::Role;
use crate::units::Gbps;

/// So many like ports on a server are its rails, unless other servers have twice as many.
const FEWEST_RAILS: u32 = 4;

impl Network<'_> {
    /// Also names each wire's run.
    pub fn find_roles(&mut self) {
        let mut ports: BTreeMap<(String, usize), u32> = BTreeMap::new();
        let mut near_storage = BTreeSet::new();
        for wire in &mut self.wires {
            let [lower, upper] = wire.plugs.each_ref().map(|plug| &self.nodes[plug.node]);
            let port = if wire.is_from_host {
                format!(" {}", words::shape(&wire.plugs[0].end.port))
            } else {
                String::new()
            };
            wire.run = format!("{}{port} to {}", lower.stem, upper.stem);
            *ports.entry((wire.run.clone(), wire.plugs[0].node)).or_default() += 1;
            near_storage
                .extend((wire.is_from_host && words::is_storage(lower.name)).then(|| upper.stem.clone()));
        }
        // By run, the most ports that one host has in it, and by stem, the most in any of its runs.
        let (mut widths, mut widest) = (BTreeMap::<&str, u32>::new(), BTreeMap::<&str, u32>::new());
        for ((run, node), count) in &ports {
            for most in [widths.entry(run).or_default(), widest.entry(&self.nodes[*node].stem).or_default()] {
                *most = (*most).max(*count);
            }
        }
        let widest_of_all = widths.values().copied().max().unwrap_or(0);
        let mut known: BTreeMap<&str, Role> = BTreeMap::new();
        for wire in self.wires.iter().filter(|wire| wire.is_from_host) {
            let [host, leaf] = wire.plugs.each_ref().map(|plug| &self.nodes[plug.node]);
            let width = widths[wire.run.as_str()];
            let by_shape = || match () {
                () if words::is_storage(host.name) => Role::Storage,
                () if (width >= FEWEST_RAILS && width * 2 > widest_of_all)
                    || words::has_gpus(host.name) && width == widest[host.stem.as_str()] =>
                {
                    Role::Compute
                }
                () if near_storage.contains(&leaf.stem) => Role::Storage,
                () => Role::Frontend,
            };
            known.entry(&wire.run).or_insert_with(|| self.named_role(wire).unwrap_or_else(by_shape));
        }
        let roles: Vec<Option<Role>> =
            self.wires.iter().map(|wire| known.get(wire.run.as_str()).copied()).collect();
        self.wires
            .iter_mut()
            .zip(roles)
            .for_each(|(wire, role)| wire.role = role.filter(|_| wire.is_from_host));
    }

    fn named_role(&self, wire: &Wire) -> Option<Role> {
        let [host, leaf] = wire.plugs.each_ref().map(|plug| &self.nodes[plug.node]);
        if host.is_switch {
            return Some(Role::Management);
        }
        let by_speed = (wire.cable.gbps == Some(Gbps(1))).then_some(Role::Management);
        let by_network = words::role(&wire.cable.fabric).or(words::role(leaf.name)).map(|role| match role {
            Role::Compute if words::is_storage(host.name) => Role::Storage,
            // Some vendors call the network between servers and storage its backend.
            Role::StorageBackend if !words::is_storage(host.name) => Role::Storage,
            role => role,
        });
        self.answers
            .roles
            .get(&wire.run)
            .copied()
            .or(words::role(&wire.plugs[0].end.port))
            .or(by_speed)
            .or(by_network)
    }
}
