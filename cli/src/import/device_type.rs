//! `closplan import device-type`, which reads a NetBox device type as a model.

use clap::Args;
use closplan_core::base::units::Watts;
use closplan_core::base::{InputError, parse};
use closplan_core::catalog::{DeviceKind, Model, Technology};
use closplan_core::design::{Edit, Project, apply};
use closplan_files::import::device_type::{
    self, ImportedDeviceType, InterfacePurpose, InterfaceRange,
};
use serde_json::{Value, json};

use crate::input;
use crate::output::Output;
use crate::table::{json_name, list, pretty_json, printable, section};

/// The arguments of `closplan import device-type`.
#[derive(Args)]
pub struct DeviceTypeCommand {
    /// A file, or `-`
    file: String,
    /// switch, gpu-server, cpu-server or storage [default: guessed from the ports]
    #[arg(long, value_parser = input::parse_variant::<DeviceKind>)]
    kind: Option<DeviceKind>,
    /// ethernet or infiniband
    #[arg(long, value_parser = input::parse_variant::<Technology>)]
    technology: Option<Technology>,
    /// The GPUs of a server [default: one for each compute port, up to 8]
    #[arg(long)]
    gpus: Option<u32>,
    /// The most that the device draws
    #[arg(long, value_parser = parse::watts)]
    watts: Option<Watts>,
}

impl DeviceTypeCommand {
    /// Shows how the device type is read, and what the user should confirm.
    pub fn run(&self, as_json: bool) -> Result<Output, InputError> {
        let mut imported = device_type::read(&input::bytes(&self.file)?)?;
        self.apply_flags(&mut imported);

        // Putting the model in an empty project checks that a design would accept it.
        let model = imported.to_model()?;
        let add_model = Edit::PutModel(Box::new(model.clone()));
        apply(&Project::empty("Check"), &add_model)?;

        let text = if as_json {
            pretty_json(&device_type_json(&imported, &model))
        } else {
            ports_table(&imported, &model) + &list("To confirm", imported.warnings)
        };
        Ok(Output::success(text))
    }

    /// Replaces the proposed values with those that the flags give, and asks for the power if
    /// needed.
    fn apply_flags(&self, imported: &mut ImportedDeviceType) {
        if let Some(kind) = self.kind {
            imported.set_kind(kind);
        }
        if let Some(technology) = self.technology {
            imported.technology = technology;
        }
        if let Some(gpus) = self.gpus {
            imported.gpus = gpus;
        }

        imported.maximum_watts = self.watts;
        if self.watts.is_none()
            && let Some(supplies) = &imported.supplies
        {
            imported
                .warnings
                .push(format!("{supplies} Give `--watts`."));
        }
    }
}

/// Describes a device type for programs. Its `model` can go in a brief's `models`.
fn device_type_json(imported: &ImportedDeviceType, model: &Model) -> Value {
    json!({
        "manufacturer": imported.manufacturer,
        "name": imported.model,
        "ports": imported.runs.iter().map(range_json).collect::<Value>(),
        "warnings": imported.warnings,
        "model": model,
    })
}

/// Describes a range of interfaces, and what it is used for.
fn range_json(range: &InterfaceRange) -> Value {
    let purpose = match range.purpose {
        InterfacePurpose::Data => json!("data"),
        InterfacePurpose::Role(role) => json!(role),
        InterfacePurpose::Unused => json!("unused"),
    };

    json!({
        "names": range.names,
        "type": range.slug,
        "count": range.listed,
        "gbps": range.gbps,
        "physical ports": range.cages,
        "use": purpose,
    })
}

/// Formats the ranges of interfaces, under a title that gives the device's kind and technology.
fn ports_table(imported: &ImportedDeviceType, model: &Model) -> String {
    let title = format!(
        "{}, read as {} on {}",
        model.full_name(),
        json_name(model.kind),
        imported.technology.label()
    );

    let rows = imported.runs.iter().map(|range| {
        [
            range.names.clone(),
            range.listed.to_string(),
            range.gbps.port_speed_label(),
            range.cages.to_string(),
            range.purpose.title().to_owned(),
        ]
    });
    section(
        &printable(&title),
        ["Interfaces", "Listed", "Speed", "Physical ports", "Use"],
        rows,
    )
}
