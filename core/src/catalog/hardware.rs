//! The hardware of one device: its model with the chosen NICs fitted, and every cage numbered.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::base::sort;
use crate::catalog::{BreakoutMode, Catalog, Model, Nic, NicSlot, PortBank, Role, Technology};

/// The model and the ports of each device in a group.
#[derive(Clone, Debug)]
pub struct DeviceHardware {
    pub model: Model,
    /// The banks in cage order: a switch's data ports first, then the others in the order of
    /// [`Role`], which puts management last.
    pub banks: Vec<InstalledPortBank>,
    /// The number of cages over all banks.
    pub cage_count: u32,
}

/// A run of identical cages with one role, as installed in a device.
#[derive(Clone, Debug)]
pub struct InstalledPortBank {
    /// The catalog's description of the cages. For a slot it describes a single card.
    pub bank: PortBank,
    /// The traffic that the cages carry. A switch's data cages have no role.
    pub role: Option<Role>,
    /// The indices of the bank's cages among all those of the device.
    pub cages: Range<u32>,
    pub technologies: Vec<Technology>,
    /// The NIC behind the cages, if the catalog names one.
    pub nic: Option<Arc<Nic>>,
    /// The index of the model's slot that holds the cards. Two banks with the same slot share them.
    pub slot_index: Option<usize>,
    /// How many of this bank's cages are on each card.
    pub cages_per_card: u32,
}

impl DeviceHardware {
    /// Builds the hardware of a model, or returns `None` if the catalog lacks the model.
    ///
    /// `nics` holds the ids of NICs that replace the model's standard ones, by slot name.
    pub fn from_catalog(
        catalog: Catalog,
        model_id: &str,
        nics: &BTreeMap<String, String>,
    ) -> Option<Self> {
        let model = catalog.model(model_id)?.into_owned();

        let mut banks = Vec::new();
        for bank in &model.ports {
            banks.push(fixed_bank(catalog, &model, bank));
        }
        for (slot_index, slot) in model.slots.iter().enumerate() {
            let replacement = nics.get(&slot.name).and_then(|id| catalog.nic(id));
            if let Some(nic) = replacement.or_else(|| catalog.nic(&slot.nic)) {
                banks.extend(Role::ALL.map(|role| slot_bank(slot_index, slot, nic, role)));
            }
        }

        // Every slot has been given a bank for every role, and most of those are empty.
        banks.retain(|bank| !bank.cages.is_empty());
        sort::by_key(&mut banks, |bank| bank.role);

        Some(Self::from_banks(model, banks))
    }

    /// Returns the hardware of a host whose storage ports carry its frontend traffic too.
    ///
    /// It has no frontend ports, and no cards that would have only those. Several cards keep their
    /// storage ports, so that losing one card leaves a link. A single card gives all its ports.
    pub fn with_converged_ports(self) -> Self {
        if self.bank_for_role(Role::Storage).is_none() {
            return self;
        }

        let (frontend_banks, mut banks): (Vec<_>, Vec<_>) = self
            .banks
            .into_iter()
            .partition(|bank| bank.role == Some(Role::Frontend));

        for frontend in frontend_banks {
            let slot = frontend.slot_index.map(|index| &self.model.slots[index]);
            let is_single_card = slot.is_some_and(|slot| slot.cards.value == 1);
            let on_same_card = banks.iter_mut().find(|bank| {
                bank.role == Some(Role::Storage) && bank.slot_index == frontend.slot_index
            });

            if is_single_card && let Some(storage) = on_same_card {
                storage.cages.end += frontend.cage_count();
                storage.cages_per_card += frontend.cages_per_card;
            }
        }

        Self::from_banks(self.model, banks)
    }

    /// Numbers the cages of some banks so that they run through the whole device.
    fn from_banks(model: Model, mut banks: Vec<InstalledPortBank>) -> Self {
        let mut cage_count = 0;
        for bank in &mut banks {
            bank.cages = cage_count..cage_count + bank.cage_count();
            cage_count = bank.cages.end;
        }

        Self {
            model,
            banks,
            cage_count,
        }
    }

    /// Returns the index of the first bank that carries a role, and that bank.
    pub fn bank_for_role(&self, role: Role) -> Option<(usize, &InstalledPortBank)> {
        self.banks
            .iter()
            .enumerate()
            .find(|(_, bank)| bank.role == Some(role))
    }

    /// Returns the index of the bank that holds a cage, and that bank.
    pub fn bank_of_cage(&self, cage: u32) -> Option<(usize, &InstalledPortBank)> {
        self.banks
            .iter()
            .enumerate()
            .find(|(_, bank)| bank.cages.contains(&cage))
    }

    /// Returns the most links that a switch can run, or `u32::MAX` if the catalog gives no limit.
    pub fn max_logical_ports(&self) -> u32 {
        if let Some(switching) = &self.model.switching
            && let Some(limit) = &switching.logical_ports
        {
            limit.value
        } else {
            u32::MAX
        }
    }

    /// Returns the index of the GPU behind link `part` of a cage that is split into `split` links.
    ///
    /// Only a compute cage has a GPU behind it.
    pub fn gpu_behind_port(&self, cage: u32, part: u32, split: u32) -> Option<u32> {
        let (_, installed) = self.bank_of_cage(cage)?;
        if installed.role != Some(Role::Compute) {
            return None;
        }

        let gpu_count = self.model.gpus.as_ref()?.count;
        let link_index = (cage - installed.cages.start) * split + part;

        if installed.bank.plies.is_some() {
            // Each GPU has a link into each ply, so the links cycle through the GPUs.
            Some(link_index % gpu_count)
        } else {
            // The GPUs share the links in equal, consecutive runs.
            let link_count = installed.cage_count() * split;
            Some(link_index * gpu_count / link_count)
        }
    }
}

impl InstalledPortBank {
    /// Returns the number of cages in the bank.
    pub fn cage_count(&self) -> u32 {
        self.cages.end - self.cages.start
    }

    /// Returns the breakout modes that exist on a technology, each with its index in `bank.modes`.
    pub fn modes(
        &self,
        technology: Technology,
    ) -> impl Iterator<Item = (usize, BreakoutMode)> + '_ {
        let supports_technology = self.technologies.contains(&technology);

        self.bank
            .modes
            .iter()
            .copied()
            .enumerate()
            .filter(move |(_, mode)| {
                supports_technology && mode.only.is_none_or(|only| only == technology)
            })
    }

    /// Returns the mode with the most bandwidth in the fewest links, on a technology.
    pub fn native_mode(&self, technology: Technology) -> Option<BreakoutMode> {
        self.modes(technology)
            .map(|(_, mode)| mode)
            .max_by_key(|mode| (mode.bandwidth_per_cage(), mode.gbps))
    }
}

/// Installs a bank that is built into the model, with its cages numbered from 0.
fn fixed_bank(catalog: Catalog, model: &Model, bank: &PortBank) -> InstalledPortBank {
    // Management ports are Ethernet even on an InfiniBand device.
    let technologies = if bank.role == Some(Role::Management) {
        vec![Technology::Ethernet]
    } else {
        model.technologies.clone()
    };

    InstalledPortBank {
        bank: bank.clone(),
        role: bank.role,
        cages: 0..bank.cages.value,
        technologies,
        nic: bank.nic.as_deref().and_then(|id| catalog.nic(id)).cloned(),
        slot_index: None,
        cages_per_card: 1,
    }
}

/// Installs the cages that a slot's cards give to one role, numbered from 0. There may be none.
fn slot_bank(slot_index: usize, slot: &NicSlot, nic: &Arc<Nic>, role: Role) -> InstalledPortBank {
    // A card's cages take the slot's roles in turn.
    let cage_roles = slot
        .roles
        .iter()
        .cycle()
        .take(nic.ports.cages.value as usize);
    let cages_per_card = cage_roles.filter(|cage_role| **cage_role == role).count() as u32;

    InstalledPortBank {
        bank: nic.ports.clone(),
        role: Some(role),
        cages: 0..cages_per_card * slot.cards.value,
        technologies: nic.technologies.clone(),
        nic: Some(Arc::clone(nic)),
        slot_index: Some(slot_index),
        cages_per_card,
    }
}
