//! The fields for a custom model's ports: its fixed cages and its NIC slots.

use closplan_core::base::parse;
use closplan_core::base::units::Gbps;
use closplan_core::catalog::{
    Catalog, DeviceKind, FormFactor, Model, NicSlot, PortBank, Role, Technology, generic_bank,
};
use closplan_core::design::Edit;

use super::builder::{FormBuilder, count_up_to, named, unless_zero};
use super::model_creation::{default_slot, edit_model, entered};

const MAX_CAGES: u32 = 2048;
const MAX_CARDS: u32 = 32;
/// The speeds at which vendor-neutral cages are offered, in Gb/s.
const GENERIC_CAGE_GBPS: [u64; 5] = [100, 200, 400, 800, 1600];

/// A bank that stands for its type of cage: only its form factor, lanes and modes are compared.
#[derive(Clone)]
struct CageType(PortBank);

impl PartialEq for CageType {
    fn eq(&self, other: &Self) -> bool {
        let Self(bank) = self;
        let Self(other) = other;
        bank.form == other.form && bank.lanes == other.lanes && bank.modes == other.modes
    }
}

/// Adds the number and type of cages in each of the model's banks, other than management.
pub(super) fn add_port_banks<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    let mut is_first = true;
    for (index, bank) in model.ports.iter().enumerate() {
        if bank.role == Some(Role::Management) {
            continue;
        }
        // The technology is asked for once, and only if the model has fixed cages for data.
        if is_first {
            add_technology(form, model);
        }

        let bank_name = match bank.role {
            Some(role) => role.title(),
            None if is_first => "Data",
            None => "Uplink",
        };
        add_cage_count(form, model, index, bank_name);
        add_cage_type(form, model, index, bank_name);
        is_first = false;
    }
}

/// Adds the NIC slots that the model has, and an empty one for each role that it has no ports for.
pub(super) fn add_slots<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    for slot in &model.slots {
        add_slot(form, model, slot.clone());
    }

    // A storage node has a back-end network where a server has a compute network.
    let backend_role = match model.kind {
        DeviceKind::Storage => Role::StorageBackend,
        _ => Role::Compute,
    };
    for role in [backend_role, Role::Storage, Role::Frontend] {
        if !model.has_ports(role) {
            add_slot(form, model, default_slot(role, 0));
        }
    }
}

/// Adds the choice of whether the model's cages run Ethernet, InfiniBand or both.
fn add_technology<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    let options = named([
        (vec![Technology::Ethernet], "Ethernet"),
        (vec![Technology::InfiniBand], "InfiniBand"),
        (vec![Technology::Ethernet, Technology::InfiniBand], "Both"),
    ]);

    form.choice("Technology", &model.technologies, options, |technologies| {
        Ok(edit_model(model, |model| model.technologies = technologies))
    });
}

/// Adds the number of cages in the bank at `index`.
fn add_cage_count<'a>(form: &mut FormBuilder<'a>, model: &'a Model, index: usize, bank_name: &str) {
    let label = format!("{bank_name} ports");

    form.text(&label, model.ports[index].cages.value, move |text| {
        let cage_count = parse::count(text, MAX_CAGES)?;
        Ok(edit_model(model, |model| {
            model.ports[index].cages = entered(cage_count);

            // The limit on logical ports belonged to the old number of cages.
            if let Some(switching) = &mut model.switching {
                switching.logical_ports = None;
            }
        }))
    });
}

/// Adds the choice of the type of cage in the bank at `index`.
fn add_cage_type<'a>(form: &mut FormBuilder<'a>, model: &'a Model, index: usize, bank_name: &str) {
    let label = format!("{bank_name} port type");
    let current = CageType(model.ports[index].clone());
    let options = cage_type_options(model.is_switch());

    form.choice(&label, &current, options, move |CageType(chosen)| {
        Ok(edit_model(model, |model| {
            let bank = &mut model.ports[index];
            bank.form = chosen.form;
            bank.lanes = chosen.lanes;
            bank.modes = chosen.modes;
        }))
    })
    .with_help(
        "The physical port's form factor, lanes and breakouts, taken from a model in the catalog.",
    );
}

/// Lists each distinct cage of the catalog's switches or hosts, and then vendor-neutral ones.
fn cage_type_options(for_switch: bool) -> Vec<(CageType, String)> {
    let mut options: Vec<(CageType, String)> = Vec::new();

    for model in Catalog::default().models() {
        if model.is_switch() != for_switch {
            continue;
        }
        for bank in &model.ports {
            let is_listed = options.iter().any(|(CageType(listed), _)| {
                listed.form == bank.form && listed.modes == bank.modes
            });
            if is_listed || bank.role == Some(Role::Management) {
                continue;
            }

            let speed = cage_speed_label(bank);
            let name = format!("{speed} {}, as {}", bank.form.label(), model.name);
            options.push((CageType(bank.clone()), name));
        }
    }

    for gbps in GENERIC_CAGE_GBPS {
        let bank = generic_bank(1, Gbps(gbps), None);
        let name = format!(
            "{} {}",
            cage_speed_label(&bank),
            FormFactor::Generic.label()
        );
        options.push((CageType(bank), name));
    }
    options
}

/// Returns the bandwidth of one of a bank's cages as a label, such as `800G`.
fn cage_speed_label(bank: &PortBank) -> String {
    let bandwidth = match bank.native_mode() {
        Some(mode) => mode.bandwidth_per_cage(),
        None => Gbps(0),
    };
    bandwidth.port_speed_label()
}

/// Adds the number of cards in a slot, and the choice of NIC if it has any.
fn add_slot<'a>(form: &mut FormBuilder<'a>, model: &'a Model, slot: NicSlot) {
    let old_slot = slot.clone();
    form.optional(
        &format!("Cards, {}", slot.name),
        unless_zero(slot.cards.value),
        "None",
        count_up_to(MAX_CARDS),
        move |card_count| {
            let new_slot = NicSlot {
                cards: entered(card_count.unwrap_or(0)),
                ..old_slot.clone()
            };
            replace_slot(model, new_slot)
        },
    );
    if slot.cards.value == 0 {
        return;
    }

    let label = format!("NIC, {}", slot.name);
    let current = slot.nic.clone();
    let options = Catalog::default()
        .nics()
        .map(|nic| (nic.id.clone(), nic.name.clone()))
        .collect();
    form.choice(&label, &current, options, move |nic| {
        let new_slot = NicSlot {
            nic,
            ..slot.clone()
        };
        Ok(replace_slot(model, new_slot))
    });
}

/// Returns the edit that replaces the slot of the same name, or appends a new one.
///
/// A slot without cards is removed.
fn replace_slot(model: &Model, slot: NicSlot) -> Edit {
    edit_model(model, |model| {
        let old_index = model.slots.iter().position(|other| other.name == slot.name);
        let index = old_index.unwrap_or(model.slots.len());

        model.slots.retain(|other| other.name != slot.name);
        if slot.cards.value > 0 {
            model.slots.insert(index, slot);
        }
    })
}
