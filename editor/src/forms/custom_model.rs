//! The form for a custom model. The fields for its cages and NIC slots are in `custom_ports`.

use std::fmt::Display;

use closplan_core::base::{InputError, parse};
use closplan_core::catalog::{Catalog, Model, Sourced, StorageSpec};
use closplan_core::design::Project;

use super::builder::{FormBuilder, FormField, count_up_to, named};
use super::commercial::add_private_price;
use super::custom_ports::{add_port_banks, add_slots};
use super::model_creation::{edit_model, entered};

const MAX_GPUS: u32 = 72;
const MAX_LOGICAL_PORTS: u32 = 16_384;
const MAX_RACK_UNITS: u32 = 100;
const MAX_DRIVES: u32 = 10_000;
/// The limit on the smallest cluster that a storage product can require.
const MAX_MINIMUM_NODES: u32 = 1_000;

/// Adds a custom model's name, ports, figures and price to a form, as far as its kind has them.
pub(super) fn add_custom_model_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    model: &'a Model,
) {
    form.text("Name", &model.name, |name| {
        Ok(edit_model(model, |model| model.name = name.to_owned()))
    });
    form.text("Vendor", &model.vendor, |vendor| {
        Ok(edit_model(model, |model| model.vendor = vendor.to_owned()))
    });
    add_gpu_count(form, model);
    add_chip(form, model);

    add_port_banks(form, model);
    if model.is_switch() {
        add_logical_ports(form, model);
    } else {
        add_slots(form, model);
    }

    if let Some(storage) = &model.storage {
        add_storage_performance(form, model);
        add_storage_capacity(form, model, storage);
        add_drives_and_nodes(form, model);
    }
    add_physical_figures(form, model);

    add_private_price(form, project, &model.id);
    add_list_price(form, model);
}

/// Adds the number of GPUs, if the model has any.
fn add_gpu_count<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    let Some(gpus) = &model.gpus else {
        return;
    };

    form.text("GPUs", gpus.count, |text| {
        let count = parse::count(text, MAX_GPUS)?;
        Ok(edit_model(model, |model| {
            if let Some(gpus) = &mut model.gpus {
                gpus.count = count;
            }
        }))
    });
}

/// Adds the choice of the GPUs' chip, if the model has any GPUs.
fn add_chip<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    let Some(gpus) = &model.gpus else {
        return;
    };

    let catalog = Catalog::default();
    let chips = catalog.gpu_chips().iter();
    let options = chips.map(|chip| (Some(chip), chip.name.clone())).collect();

    form.choice("GPU type", &catalog.chip_of(gpus), options, |chip| {
        Ok(edit_model(model, |model| {
            if let Some(gpus) = &mut model.gpus
                && let Some(chip) = chip
            {
                gpus.chip = Some(chip.id.clone());
                gpus.name.clone_from(&chip.name);

                // A rate that was stated for the old chip would override the new one's.
                gpus.scale_up_bytes_per_second = None;
            }
        }))
    })
    .with_placeholder("Not known")
    .with_help("The job model takes its speed and its memory from the catalog.");
}

fn add_logical_ports<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    add_figure(
        form,
        model,
        "Logical ports",
        count_up_to(MAX_LOGICAL_PORTS),
        |model| &mut model.switching.get_or_insert_default().logical_ports,
    )
    .with_help(
        "The most links that the switch ASIC supports, whatever the breakout of its physical \
         ports.",
    );
}

/// Adds the power, height and weight.
fn add_physical_figures<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    add_figure(form, model, "Maximum power", parse::watts, |model| {
        &mut model.maximum_watts
    });
    add_figure(
        form,
        model,
        "Rack units",
        count_up_to(MAX_RACK_UNITS),
        |model| &mut model.rack_units,
    );
    add_figure(form, model, "Weight in kg", parse::kilograms, |model| {
        &mut model.kilograms
    });
}

/// Adds the price that is stored in the model, if it has one.
///
/// That price goes out in every link, so it can be removed but not typed.
fn add_list_price<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    let Some(price) = &model.price else {
        return;
    };

    let options = vec![
        (true, price.value.format_exact("USD")),
        (false, "None".to_owned()),
    ];
    form.choice("List price", &true, options, move |is_kept| {
        Ok(edit_model(model, |model| {
            if !is_kept {
                model.price = None;
            }
        }))
    })
    .with_help(
        "Part of the model, so it is in every link and file. \
         It counts where you have no price of your own.",
    );
}

/// Adds the bandwidth and IOPS of one storage node.
fn add_storage_performance<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    add_figure(form, model, "Read rate", parse::byte_rate, |model| {
        &mut storage_of(model).read_bytes_per_second
    });
    add_figure(form, model, "Write rate", parse::byte_rate, |model| {
        &mut storage_of(model).write_bytes_per_second
    })
    .with_help("For one node, such as 32 GB/s.");
    add_figure(form, model, "IOPS", parse::iops, |model| {
        &mut storage_of(model).iops
    });
}

/// Adds an appliance's usable capacity, or another node's raw capacity and who sends its copies.
fn add_storage_capacity<'a>(form: &mut FormBuilder<'a>, model: &'a Model, storage: &StorageSpec) {
    if storage.usable_bytes.is_some() {
        add_figure(form, model, "Usable capacity", parse::bytes, |model| {
            &mut storage_of(model).usable_bytes
        });
        return;
    }

    add_figure(form, model, "Raw capacity", parse::bytes, |model| {
        &mut storage_of(model).raw_bytes
    });
    form.choice(
        "Replication by",
        &storage.backend_traffic,
        named([(true, "The nodes"), (false, "The servers")]),
        move |is_sent_by_nodes| {
            Ok(edit_model(model, |model| {
                storage_of(model).backend_traffic = is_sent_by_nodes
            }))
        },
    );
}

/// Adds the number of drives, their endurance, and the size of the smallest cluster.
fn add_drives_and_nodes<'a>(form: &mut FormBuilder<'a>, model: &'a Model) {
    add_figure(form, model, "Drives", count_up_to(MAX_DRIVES), |model| {
        &mut storage_of(model).drives
    });

    let defaults = Catalog::default().storage_defaults();
    add_figure(form, model, "DWPD", parse::positive_number, |model| {
        &mut storage_of(model).dwpd
    })
    .with_placeholder(defaults.dwpd.format_with_estimate_mark())
    .with_help("The drives' rated writes per day, over five years.");

    add_figure(
        form,
        model,
        "Minimum nodes",
        count_up_to(MAX_MINIMUM_NODES),
        |model| &mut storage_of(model).minimum_nodes,
    );
}

/// Adds a field for a figure that may be unknown. `member` picks the figure out of a model.
fn add_figure<'f, 'a, T: Copy + Display + 'a>(
    form: &'f mut FormBuilder<'a>,
    model: &'a Model,
    label: &str,
    parse: impl Fn(&str) -> Result<T, InputError> + 'a,
    member: fn(&mut Model) -> &mut Option<Sourced<T>>,
) -> &'f mut FormField {
    // The accessor needs a mutable model, so the current value is read from a copy.
    let mut copy = model.clone();
    let current = member(&mut copy).as_ref().map(|figure| figure.value);

    form.optional(label, current, "Not known", parse, move |value| {
        edit_model(model, |model| *member(model) = value.map(entered))
    })
}

/// Returns a model's storage figures to change, and creates them if it has none.
fn storage_of(model: &mut Model) -> &mut StorageSpec {
    model.storage.get_or_insert_default()
}
