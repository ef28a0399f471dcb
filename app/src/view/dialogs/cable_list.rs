//! The dialog that imports the cable list of an existing network as a new design.

use closplan_core::base::InputError;
use closplan_core::base::text::format_count;
use closplan_editor::forms::with_unique_assumed_ids;
use closplan_files::import::cable_list::inference::ImportedNetwork;
use closplan_files::import::cable_list::{CableListImport, CableListOptions};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use super::cable_list_questions::Questions;
use super::controls::{ErrorMessage, error_line, report, text_field};
use super::file_input::file_input;
use crate::browser;
use crate::file_request::FileRequest;
use crate::state::AppState;

/// The name that the user types for the design is cut to this many characters.
const MAX_NAME_LENGTH: usize = 200;

/// The chosen file, and what the worker has made of it.
#[derive(Clone, Copy)]
struct CableListDialog {
    bytes: RwSignal<Option<Vec<u8>>>,
    list: RwSignal<Option<CableListImport>>,
    error: ErrorMessage,
    /// The number of the last request to the worker. Replies to earlier ones are ignored.
    last_request: RwSignal<u32>,
    /// The number of the request that the list on screen answers.
    last_reply: RwSignal<u32>,
}

/// Draws the file chooser, the questions about the list, and the button that opens it.
pub fn content(state: AppState) -> AnyView {
    let questions = Questions::new(state);
    let reader = CableListDialog::new();
    Effect::new(move || reader.read_list_in_worker(state, questions));

    // A new file starts with no answers.
    let on_read = move |bytes| {
        questions.options.try_set(CableListOptions {
            name: chosen_file_stem().unwrap_or_default(),
            ..CableListOptions::default()
        });
        reader.bytes.try_set(Some(bytes));
    };

    let has_no_list = move || reader.list.read().is_none();
    let preview = move || reader.list.read().as_ref().map(|list| questions.view(list));

    let name = RwSignal::new(String::new());
    let is_unusable = move || reader.is_reading() || reader.error.read().is_some();
    let open = move |_| {
        if let Some(network) = reader.network() {
            open_as_design(state, &network, &name.get());
        }
    };

    view! {
        <p>
            "A CSV or xlsx file with a device and a port for each end of each cable: \
             Closplan's own schedule, NetBox's cable export, or any sheet. \
             It is read in this browser, and opens as a new design."
        </p>
        <p>{file_input("Cable list", ".csv,.tsv,.txt,.xlsx", reader.error, on_read)}</p>
        <p class="hint" role="status">{move || reader.status()}</p>
        {error_line(reader.error)}
        <div class="preview" tabindex="0" hidden=has_no_list>{preview}</div>
        <div class="closing" hidden=has_no_list>
            {text_field("Name", String::new(), "Same as the file", move |text| name.set(text))}
            <button type="button" class="primary" disabled=is_unusable on:click=open>
                "Open as a new design"
            </button>
        </div>
    }
    .into_any()
}

impl CableListDialog {
    fn new() -> Self {
        Self {
            bytes: RwSignal::new(None),
            list: RwSignal::new(None),
            error: RwSignal::new(None),
            last_request: RwSignal::new(0),
            last_reply: RwSignal::new(0),
        }
    }

    /// Has a worker read the file with the answers so far. It tracks both, for use in an effect.
    fn read_list_in_worker(self, state: AppState, questions: Questions) {
        let options = questions.options.get();
        let bytes = self.bytes.read();
        let Some(bytes) = bytes.as_ref() else {
            return;
        };

        let number = self.last_request.get_untracked() + 1;
        self.last_request.set(number);

        state.read_in_worker(&FileRequest::ReadCables(options), bytes, move |result| {
            // The user may have given another answer meanwhile, or closed the dialog.
            if self.last_request.try_get_untracked() == Some(number) {
                self.show_reply(result);
                self.last_reply.set(number);
                questions.restore_focus();
            }
        });
    }

    /// Shows a reply. A list can have an error too, if it needs other columns or answers.
    fn show_reply(self, result: Result<CableListImport, InputError>) {
        match &result {
            Ok(list) => report(self.error, &list.network),
            Err(_) => report(self.error, &result),
        }
        self.list.set(result.ok());
    }

    /// Whether the worker has yet to answer the last request.
    fn is_reading(self) -> bool {
        self.last_request.get() != self.last_reply.get()
    }

    /// The network that the list describes, if it could be read with the answers so far.
    fn network(self) -> Option<ImportedNetwork> {
        self.list.read().as_ref()?.network.clone().ok()
    }

    /// The line under the file chooser: that the list is being read, or what it holds.
    fn status(self) -> Option<String> {
        if self.is_reading() {
            return Some("Reading…".to_owned());
        }
        Some(network_summary(&self.network()?))
    }
}

/// Opens the network as a new design. With a blank `typed_name`, it keeps the file's name.
fn open_as_design(state: AppState, network: &ImportedNetwork, typed_name: &str) {
    let assumed_ids = network.assumed_model_ids();
    let mut project =
        with_unique_assumed_ids(network.project.clone(), &assumed_ids, browser::serial());

    let name: String = typed_name.trim().chars().take(MAX_NAME_LENGTH).collect();
    if !name.is_empty() {
        project.name = name;
    }

    state.open_new(project);
}

/// Returns the chosen file's name, without its extension.
fn chosen_file_stem() -> Option<String> {
    let element = document()
        .query_selector("dialog input[type='file']")
        .ok()??;
    let input: HtmlInputElement = element.unchecked_into();

    let file_name = input.files()?.get(0)?.name();
    let (stem, _) = file_name.rsplit_once('.')?;
    Some(stem.to_owned())
}

/// Counts the devices and links, and asks for help if any model or speed had to be assumed.
fn network_summary(network: &ImportedNetwork) -> String {
    let device_count = network.groups.iter().map(|group| group.count).sum();
    let link_count = network.runs.iter().map(|link_set| link_set.links).sum();
    let mut summary = format!(
        "{} and {}.",
        format_count(device_count, "device", "devices"),
        format_count(link_count, "link", "links"),
    );

    let has_assumptions = network.groups.iter().any(|group| group.is_assumed)
        || network.runs.iter().any(|link_set| link_set.is_assumed);
    if has_assumptions {
        summary += " Choose the models and speeds that you know. \
                    The others stay assumed, with a finding.";
    }

    summary
}
