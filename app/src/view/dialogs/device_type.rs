//! The dialog that imports a NetBox device type, and asks for what that format cannot say.

use std::collections::BTreeMap;

use closplan_core::base::{InputError, parse};
use closplan_core::catalog::{DeviceKind, Technology};
use closplan_editor::forms::add_model;
use closplan_editor::selection::Selection;
use closplan_files::import::device_type::{ImportedDeviceType, InterfacePurpose, InterfaceRange};
use leptos::prelude::*;

use super::controls::{
    error_line, labelled, question_table, report, select, text_box, text_field, warning_list,
};
use super::file_input::file_input;
use crate::browser;
use crate::file_request::FileRequest;
use crate::state::AppState;

const POWER_LABEL: &str = "Maximum power";
const GPUS_LABEL: &str = "GPUs";

/// The most cages that the user can give a range of interfaces.
const MAX_CAGES: u32 = 2_048;
/// The most GPUs that the user can give a server.
const MAX_GPUS: u32 = 72;

const DEVICE_KINDS: [(DeviceKind, &str); 4] = [
    (DeviceKind::Switch, "Switch"),
    (DeviceKind::GpuServer, "GPU server"),
    (DeviceKind::CpuServer, "Other server"),
    (DeviceKind::Storage, "Storage node"),
];

/// The imported device type, while the user completes it.
#[derive(Clone, Copy)]
struct DeviceTypeDraft {
    /// The answers so far. This is no signal, so typing redraws nothing.
    device: StoredValue<ImportedDeviceType>,
    /// A copy of the device's kind, which redraws the fields that depend on it.
    kind: RwSignal<DeviceKind>,
    /// Why the text in a field cannot be used, by the field's label.
    field_errors: StoredValue<BTreeMap<String, InputError>>,
}

/// Draws the file chooser, and then the questions about the device type in the file.
pub fn content(state: AppState) -> AnyView {
    let error = RwSignal::new(None);
    let device = RwSignal::new(None);

    let on_parsed = move |result: Result<ImportedDeviceType, InputError>| {
        report(error, &result);
        device.try_set(result.ok());
    };
    let on_read = move |bytes: Vec<u8>| {
        state.read_in_worker(&FileRequest::ReadDeviceType, &bytes, on_parsed);
    };

    view! {
        <p>
            "A YAML file from NetBox or its device-type library. \
             It becomes a custom model in this design."
        </p>
        <p>{file_input("Device type", ".yaml,.yml,.json", error, on_read)}</p>
        {error_line(error)}
        {move || device.get().map(|device| confirmation(state, device))}
    }
    .into_any()
}

/// Asks for what the file does not say, above the button that adds the model.
fn confirmation(state: AppState, device: ImportedDeviceType) -> AnyView {
    let draft = DeviceTypeDraft {
        device: StoredValue::new(device.clone()),
        kind: RwSignal::new(device.kind),
        field_errors: StoredValue::new(BTreeMap::new()),
    };
    let error = RwSignal::new(None);
    let add = move |_| report(error, &draft.add_to_project(state));

    view! {
        <h3>{device.manufacturer} " " {device.model}</h3>
        {warning_list(&device.warnings)}
        <h3>"What the file does not specify"</h3>
        <div class="columns">
            {draft.kind_field(device.kind)}
            {draft.technology_field(device.technology)}
            {draft.power_field()}
            {move || draft.gpus_field()}
        </div>
        <p class="hint">
            {device.supplies}
            " Breakouts are taken from a similar port in the catalog, as estimates. The price and \
             other figures can be set once it is added."
        </p>
        <div class="preview" tabindex="0">{move || draft.interface_table()}</div>
        {error_line(error)}
        <p><button type="button" class="primary" on:click=add>"Add the model"</button></p>
    }
    .into_any()
}

impl DeviceTypeDraft {
    /// Adds the device as a custom model, selects it and closes the dialog.
    fn add_to_project(self, state: AppState) -> Result<(), InputError> {
        if let Some((label, error)) = self.field_errors.read_value().first_key_value() {
            return Err(error.clone().introduced_by(format!("{label}:")));
        }

        let model = self.device.read_value().to_model()?;
        let (id, edit) = add_model(&state.project.get(), model, browser::serial());
        state.try_edit(&edit)?;

        state.select(Selection::Model(id));
        state.dialog.set(None);
        Ok(())
    }

    /// Stores a field's parsed value with `store`, or keeps its error until the model is added.
    fn enter<T>(
        self,
        label: &str,
        parsed: Result<T, InputError>,
        store: impl FnOnce(&mut ImportedDeviceType, T),
    ) {
        let mut field_errors = self.field_errors.write_value();
        match parsed {
            Ok(value) => {
                store(&mut self.device.write_value(), value);
                field_errors.remove(label);
            }
            Err(error) => {
                field_errors.insert(label.to_owned(), error);
            }
        }
    }

    /// Asks whether the device is a switch, a server or a storage node.
    fn kind_field(self, current: DeviceKind) -> AnyView {
        let options = DEVICE_KINDS.map(|(kind, name)| (kind, name.to_owned()));

        let choose = move |kind: DeviceKind| {
            self.device.write_value().set_kind(kind);

            // The GPUs and the cages depend on the kind, so their errors no longer apply.
            self.field_errors
                .write_value()
                .retain(|label, _| label == POWER_LABEL);
            self.kind.set(kind);
        };
        labelled("Kind", select("Kind", &current, options.into(), choose))
    }

    fn technology_field(self, current: Technology) -> AnyView {
        let options = [Technology::Ethernet, Technology::InfiniBand]
            .map(|technology| (technology, technology.label().to_owned()));
        let choose = move |technology| self.device.write_value().technology = technology;

        labelled(
            "Technology",
            select("Technology", &current, options.into(), choose),
        )
    }

    /// Asks for the maximum power. An empty field leaves it unknown.
    fn power_field(self) -> AnyView {
        let on_input = move |text: String| {
            let parsed = if text.trim().is_empty() {
                Ok(None)
            } else {
                parse::watts(&text).map(Some)
            };
            self.enter(POWER_LABEL, parsed, |device, watts| {
                device.maximum_watts = watts
            });
        };

        text_field(POWER_LABEL, String::new(), "Not known", on_input)
    }

    /// Asks for the number of GPUs, if the device is a GPU server.
    fn gpus_field(self) -> Option<AnyView> {
        if self.kind.get() != DeviceKind::GpuServer {
            return None;
        }

        let gpu_count = self.device.read_value().gpus;
        let on_input = move |text: String| {
            let parsed = parse::count(&text, MAX_GPUS);
            self.enter(GPUS_LABEL, parsed, |device, count| device.gpus = count);
        };
        Some(text_field(GPUS_LABEL, gpu_count.to_string(), "", on_input))
    }

    /// Asks how many cages each range of interfaces has, and what they are for.
    fn interface_table(self) -> AnyView {
        let kind = self.kind.get();

        let mut rows = Vec::new();
        for (index, range) in self.device.get_value().runs.iter().enumerate() {
            let listed = format!("{} × {}", range.listed, range.gbps.port_speed_label());
            rows.push(vec![
                range.names.clone().into_any(),
                listed.into_any(),
                self.cages_box(index, range),
                self.purpose_select(index, range, kind),
            ]);
        }

        question_table(&["Interfaces", "Listed", "Physical ports", "Use"], rows)
    }

    /// Asks how many cages the range of interfaces at `index` has.
    fn cages_box(self, index: usize, range: &InterfaceRange) -> AnyView {
        let label = format!("Physical ports of {}", range.names);
        let error_label = label.clone();

        let on_input = move |text: String| {
            let parsed = parse::count(&text, MAX_CAGES);
            self.enter(&error_label, parsed, |device, count| {
                device.runs[index].cages = count
            });
        };
        text_box(&label, range.cages.to_string(), "", on_input)
    }

    /// Asks what the range of interfaces at `index` is for. The choices depend on the kind of
    /// device.
    fn purpose_select(self, index: usize, range: &InterfaceRange, kind: DeviceKind) -> AnyView {
        let label = format!("Use of {}", range.names);
        let options = InterfacePurpose::all_for(kind)
            .into_iter()
            .map(|purpose| (purpose, purpose.title().to_owned()))
            .collect();

        let choose = move |purpose| self.device.write_value().runs[index].purpose = purpose;
        select(&label, &range.purpose, options, choose)
    }
}
