//! A group's model with its chosen NICs fitted: every cage of one device, numbered.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::catalog::{Bank, Catalog, Mode, Model, Nic, Role, Technology};

/// The ports of each device in a group.
#[derive(Clone, Debug)]
pub struct Hardware {
    pub model: Model,
    /// In cage order: fixed data ports, then slots, then management.
    pub banks: Vec<FittedBank>,
    pub cages: u32,
}

/// A run of identical cages with one role.
#[derive(Clone, Debug)]
pub struct FittedBank {
    pub bank: Bank,
    pub role: Option<Role>,
    pub cages: Range<u32>,
    pub technologies: Vec<Technology>,
    pub nic: Option<Arc<Nic>>,
    /// The model's slot that holds the cards. Two banks with the same slot share them.
    pub slot: Option<usize>,
    /// How many of this bank's cages are on each card.
    pub cages_per_card: u32,
}

impl Hardware {
    /// `nics` replace the model's own, by slot. `None` where the catalog lacks the model.
    pub fn of(catalog: Catalog, model: &str, nics: &BTreeMap<String, String>) -> Option<Self> {
        let model = catalog.model(model)?.into_owned();
        let mut banks: Vec<FittedBank> =
            model.ports.iter().map(|bank| fixed(catalog, &model, bank)).collect();
        for (index, slot) in model.slots.iter().enumerate() {
            let chosen = nics.get(&slot.name).and_then(|id| catalog.nic(id));
            let Some(nic) = chosen.or_else(|| catalog.nic(&slot.nic)) else { continue };
            for role in Role::ALL {
                let dealt = slot.roles.iter().cycle().take(nic.ports.cages.value as usize);
                let cages_per_card = dealt.filter(|dealt| **dealt == role).count() as u32;
                banks.push(FittedBank {
                    bank: nic.ports.clone(),
                    role: Some(role),
                    cages: 0..cages_per_card * slot.cards.value,
                    technologies: nic.technologies.clone(),
                    nic: Some(Arc::clone(nic)),
                    slot: Some(index),
                    cages_per_card,
                });
            }
        }
        banks.retain(|bank| !bank.cages.is_empty());
        banks.sort_by_key(|bank| bank.role);
        let mut cages = 0;
        for bank in &mut banks {
            bank.cages = cages..cages + bank.cages.end;
            cages = bank.cages.end;
        }
        Some(Self { model, banks, cages })
    }

    /// The bank that carries a role, and its index.
    pub fn bank_for(&self, role: Role) -> Option<(usize, &FittedBank)> {
        self.banks.iter().enumerate().find(|(_, bank)| bank.role == Some(role))
    }

    /// The bank that holds a cage, and its index.
    pub fn bank_at(&self, cage: u32) -> Option<(usize, &FittedBank)> {
        self.banks.iter().enumerate().find(|(_, bank)| bank.cages.contains(&cage))
    }

    /// The most links that a switch can run.
    pub fn logical_ports(&self) -> u32 {
        let ceiling = self.model.switching.as_ref().and_then(|switching| switching.logical_ports.as_ref());
        ceiling.map_or(u32::MAX, |ceiling| ceiling.value)
    }

    /// The GPU behind one link of a compute cage that is split into `split` links.
    pub fn gpu_at(&self, cage: u32, part: u32, split: u32) -> Option<u32> {
        let (_, fitted) = self.bank_at(cage).filter(|(_, bank)| bank.role == Some(Role::Compute))?;
        let gpus = self.model.gpus.as_ref()?.count;
        let link = (cage - fitted.cages.start) * split + part;
        Some(if fitted.bank.plies.is_some() { link % gpus } else { link * gpus / (fitted.count() * split) })
    }
}

impl FittedBank {
    pub fn count(&self) -> u32 {
        self.cages.end - self.cages.start
    }

    /// The modes that exist on a technology, with their indexes.
    pub fn modes(&self, technology: Technology) -> impl Iterator<Item = (usize, Mode)> + '_ {
        let speaks = self.technologies.contains(&technology);
        let modes = self.bank.modes.iter().copied().enumerate();
        modes.filter(move |(_, mode)| speaks && mode.only.is_none_or(|only| only == technology))
    }

    /// The most bandwidth in the fewest links, on a technology.
    pub fn native_mode(&self, technology: Technology) -> Option<Mode> {
        self.modes(technology).map(|(_, mode)| mode).max_by_key(|mode| (mode.cage_rate(), mode.gbps))
    }
}

fn fixed(catalog: Catalog, model: &Model, bank: &Bank) -> FittedBank {
    let is_management = bank.role == Some(Role::Management);
    FittedBank {
        bank: bank.clone(),
        role: bank.role,
        cages: 0..bank.cages.value,
        technologies: if is_management { vec![Technology::Ethernet] } else { model.technologies.clone() },
        nic: bank.nic.as_deref().and_then(|id| catalog.nic(id)).cloned(),
        slot: None,
        cages_per_card: 1,
    }
}
