//! Files that leave the page, and price lists that come into it.

use closplan_core::Refusal;
use closplan_core::bom::Quote;
use closplan_core::document::{PricePreview, Project};
use closplan_core::format::write_bare_file;
use closplan_editor::jobs::{self, Answer, Job};
use closplan_editor::library::{DESIGN_ENDING, file_name};
use closplan_editor::pricing;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};

use crate::browser;
use crate::channel::ask_once;
use crate::state::State;

const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

impl State {
    /// The project as others may see it.
    pub fn outgoing(self) -> Project {
        pricing::outgoing(&self.priced.read(), &self.results.summary.read().bom, self.includes_prices.get())
    }

    fn for_spreadsheets(self) -> Project {
        pricing::for_spreadsheets(
            &self.priced.read(),
            &self.results.summary.read().bom,
            self.includes_prices.get(),
        )
    }

    /// Falls back on the bare file, since this is how people rescue their work.
    pub fn download_design(self) {
        let project = self.outgoing();
        self.download_from_worker(project.clone(), Job::DesignFile, move || {
            download_bare(&project);
            "The file holds the whole design. Its catalog entries could not be added."
        });
    }

    pub fn download_parts(self) {
        let project = self.for_spreadsheets();
        let quote = Quote::new(
            &self.results.summary.read().bom,
            &project.terms,
            &project.prices.clone().unwrap_or_default(),
        );
        browser::download_text(&file_name(&project, "-bom.csv"), &quote.to_csv(project.design()));
    }

    pub fn download_cables(self) {
        self.download_table(self.project.get_untracked().shown_alone(), Job::CablesFile);
    }

    pub fn download_table(self, project: Project, job: Job) {
        self.download_from_worker(
            project,
            job,
            || "The calculation stopped, so the file could not be written.",
        );
    }

    /// The worker is the file's own, so that no edit cancels it. `failed` gives the words for the user.
    fn download_from_worker(
        self,
        project: Project,
        job: Job,
        failed: impl FnOnce() -> &'static str + 'static,
    ) {
        ask_once("worker", jobs::encode(&project, job).into(), move |reply| {
            match reply.as_string().and_then(|message| jobs::decode(&message)) {
                Some(Answer::File(name, text)) => browser::download_text(&name, &text),
                _ => self.toast.set(Some(failed().to_owned())),
            }
        });
    }

    pub fn download_workbook(self) {
        let project = self.for_spreadsheets();
        let name = file_name(&project, ".xlsx");
        self.toast.set(Some("Writing the workbook…".to_owned()));
        ask_sheets(&project, JsValue::NULL, move |reply| {
            let bytes = reply
                .dyn_into::<Uint8Array>()
                .map(|bytes| browser::download(&name, WORKBOOK, &bytes.to_vec()));
            self.toast.set(bytes.err().and_then(|reply| preview(&reply).err()).map(|refusal| refusal.0));
        });
    }

    pub fn read_price_list(self, file: &[u8], done: impl FnOnce(Result<PricePreview, Refusal>) + 'static) {
        ask_sheets(&self.priced.get_untracked(), Uint8Array::from(file).into(), move |reply| {
            done(preview(&reply))
        });
    }
}

pub fn download_bare(project: &Project) {
    browser::download_text(&file_name(project, DESIGN_ENDING), &write_bare_file(project));
}

fn preview(reply: &JsValue) -> Result<PricePreview, Refusal> {
    let result = reply.as_string().and_then(|text| serde_json::from_str(&text).ok());
    result.unwrap_or_else(|| {
        Err(Refusal("The spreadsheet code could not be loaded, or stopped. Nothing was changed.".into()))
    })
}

fn ask_sheets(project: &Project, file: JsValue, done: impl FnOnce(JsValue) + 'static) {
    let job = Array::of2(&serde_json::to_string(project).unwrap_or_default().into(), &file);
    ask_once("sheets", job.into(), done);
}
