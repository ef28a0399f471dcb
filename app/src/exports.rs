//! Downloads of the design and its documents, and the reading of imported files. Workers do most of
//! the work.

use closplan_core::base::{ErrorCode, InputError, json};
use closplan_core::design::Project;
use closplan_core::file_format::write_file_without_catalog;
use closplan_core::pipeline::cable_schedule::CableFilter;
use closplan_editor::library::DESIGN_FILE_SUFFIX;
use closplan_editor::prices::disclosure::Disclosure;
use closplan_editor::worker_jobs::{WorkerJob, WorkerReply, decode_reply, encode_job};
use closplan_files::export::{ExportFormat, ExportSettings, bom_csv, file_name, option_file_name};
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};

use crate::browser;
use crate::channel::{WorkerKind, ask_once};
use crate::file_request::FileRequest;
use crate::png::svg_to_png;
use crate::state::AppState;

impl AppState {
    /// Downloads the open design as it is saved: with every option, and with no prices but those
    /// that came with it.
    pub fn download_design(self) {
        self.download_design_file(Project::clone(&self.saved_project()));
    }

    /// Downloads a design file with no more than the user has chosen to disclose.
    pub fn download_disclosed(self, disclosure: &Disclosure) {
        self.download_design_file(
            disclosure.project_for_sharing(&self.priced_project.get_untracked()),
        );
    }

    /// Downloads the shown option in a format, with no more than the user has chosen to disclose.
    pub fn export(self, format: ExportFormat, settings: ExportSettings, disclosure: &Disclosure) {
        let open_project = self.project.get_untracked();
        let name = format.file_name(&open_project);
        let disclosed = self.project_to_export(format, disclosure);

        // The two CSV files need none of the `files` worker's libraries, so they do not wait for
        // its download.
        match format {
            ExportFormat::BomCsv => {
                let text = bom_csv(&disclosed, &self.results.summary.read().bom);
                browser::download_text(&name, &text);
            }
            ExportFormat::CablesCsv => {
                let job = WorkerJob::CablesFile(CableFilter::default());
                self.download_table(Project::clone(&open_project), job);
            }
            _ => {
                let request = FileRequest::Write(format, settings);
                self.write_in_worker(&disclosed, &request, name, browser::download);
            }
        }
    }

    /// Downloads a drawing as a PNG. The browser draws it from the file of an SVG `format`, so it is
    /// not a format of the command line.
    pub fn export_png(
        self,
        format: ExportFormat,
        settings: ExportSettings,
        disclosure: &Disclosure,
    ) {
        let suffix = format.info().suffix.replace(".svg", ".png");
        let name = option_file_name(&self.project.get_untracked(), &suffix);
        let disclosed = self.project_to_export(format, disclosure);
        let request = FileRequest::Write(format, settings);

        self.write_in_worker(&disclosed, &request, name, move |name, svg| {
            spawn_local(self.download_as_png(name.to_owned(), svg.to_vec()));
        });
    }

    /// Downloads the table that a model worker writes for `job`.
    pub fn download_table(self, project: Project, job: WorkerJob) {
        download_from_model_worker(&project, job, move || {
            self.show_toast("The calculation stopped, so the file could not be written.");
        });
    }

    /// Has the `files` worker read an imported file, and passes the result to `on_read`.
    pub fn read_in_worker<T: DeserializeOwned>(
        self,
        request: &FileRequest,
        file: &[u8],
        on_read: impl FnOnce(Result<T, InputError>) + 'static,
    ) {
        let project = self.priced_project.get_untracked();
        ask_files_worker(&project, request, file, move |reply| {
            on_read(decode_result(&reply));
        });
    }

    /// Downloads a design file with its catalog entries. If the worker fails, the file goes out
    /// without them, since this is how people rescue their work.
    fn download_design_file(self, project: Project) {
        // Only the worker can cut the user's whole price list down to this design's parts.
        let has_private_prices = project.prices.is_some() && self.saved_project().prices.is_none();

        let mut fallback = project.clone();
        let fallback_notice = if has_private_prices {
            fallback.prices = None;
            "The file holds the design. Its catalog entries and your prices could not be added."
        } else {
            "The file holds the whole design. Its catalog entries could not be added."
        };

        download_from_model_worker(&project, WorkerJob::DesignFile, move || {
            download_without_catalog(&fallback);
            self.show_toast(fallback_notice);
        });
    }

    /// Converts an SVG file to a PNG and downloads that, or says that the browser could not.
    async fn download_as_png(self, name: String, svg: Vec<u8>) {
        match svg_to_png(&svg).await {
            Some(png) => browser::download(&name, &png),
            None => self.show_toast("This browser could not draw the picture. Export the SVG."),
        }
    }

    /// The disclosed part of the project, with prices only if the format can hold them.
    fn project_to_export(self, format: ExportFormat, disclosure: &Disclosure) -> Project {
        let disclosure = Disclosure {
            includes_prices: disclosure.includes_prices && format.info().can_hold_prices,
            ..disclosure.clone()
        };
        disclosure.project_for_documents(&self.priced_project.get_untracked())
    }

    /// Has the `files` worker write a file, and passes its name and bytes to `on_written`.
    fn write_in_worker(
        self,
        project: &Project,
        request: &FileRequest,
        name: String,
        on_written: impl FnOnce(&str, &[u8]) + 'static,
    ) {
        self.show_toast(format!("Writing {name}…"));

        ask_files_worker(project, request, &[], move |reply| {
            if let Some(bytes) = reply.dyn_ref::<Uint8Array>() {
                self.toast.set(None);
                on_written(&name, &bytes.to_vec());
            } else {
                let error = decode_result::<()>(&reply).err();
                self.toast.set(error.map(|error| error.message));
            }
        });
    }
}

/// Downloads a design file at once, for rescuing work after a worker or a save has failed. It lacks
/// the catalog entries, which only a worker can gather, so its quote may move with a later catalog.
/// Everywhere else, use [`AppState::download_design`].
pub fn download_without_catalog(project: &Project) {
    let name = file_name(project, DESIGN_FILE_SUFFIX);
    browser::download_text(&name, &write_file_without_catalog(project));
}

/// Downloads the file that a job writes. The job gets a new worker, so that no edit cancels it.
fn download_from_model_worker(
    project: &Project,
    job: WorkerJob,
    on_failure: impl FnOnce() + 'static,
) {
    let message = encode_job(project, job).into();

    ask_once(WorkerKind::Model, message, move |reply| {
        match reply.as_string().and_then(|text| decode_reply(&text)) {
            Some(WorkerReply::File(name, text)) => browser::download_text(&name, &text),
            _ => on_failure(),
        }
    });
}

/// Sends one request to a new `files` worker. `file` is empty for a request that writes.
fn ask_files_worker(
    project: &Project,
    request: &FileRequest,
    file: &[u8],
    on_reply: impl FnOnce(JsValue) + 'static,
) {
    let request_json = json::to_text(&(project, request));
    let message = Array::of2(&request_json.into(), &Uint8Array::from(file));
    ask_once(WorkerKind::Files, message.into(), on_reply);
}

/// Decodes the `files` worker's JSON reply. Any other reply means that the worker has failed.
fn decode_result<T: DeserializeOwned>(reply: &JsValue) -> Result<T, InputError> {
    if let Some(text) = reply.as_string()
        && let Ok(result) = serde_json::from_str(&text)
    {
        return result;
    }

    Err(InputError::new(
        ErrorCode::System,
        "The import and export module could not be loaded, or has stopped. Nothing was changed.",
    ))
}
