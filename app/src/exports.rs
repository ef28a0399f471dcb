//! Files that leave the page, and price lists that come into it.

use std::cell::RefCell;
use std::rc::Rc;

use closplan_core::Refusal;
use closplan_core::bom::Quote;
use closplan_core::document::{PricePreview, Project};
use closplan_core::format::write_file;
use closplan_editor::jobs::Job;
use closplan_editor::library::file_name;
use closplan_editor::pricing;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};

use crate::browser;
use crate::channel::Spawned;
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

    pub fn download_design(self) {
        let project = self.outgoing();
        browser::download(
            &file_name(&project, ".closplan.json"),
            "application/json",
            write_file(&project).as_bytes(),
        );
    }

    pub fn download_parts(self) {
        let project = self.for_spreadsheets();
        let quote = Quote::new(
            &self.results.summary.read().bom,
            &project.terms,
            &project.prices.clone().unwrap_or_default(),
        );
        browser::download(
            &file_name(&project, "-bom.csv"),
            "text/csv",
            quote.to_csv(project.design()).as_bytes(),
        );
    }

    pub fn download_cables(self) {
        self.results.ask(Job::CablesFile);
    }

    /// Downloads each file when a worker has written it.
    pub fn deliver_files(self) {
        Effect::new(move || {
            if let Some((ending, text)) = self.results.file.get() {
                browser::download(
                    &file_name(&self.project.read_untracked(), ending),
                    "text/csv",
                    text.as_bytes(),
                );
                self.results.file.set(None);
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

fn preview(reply: &JsValue) -> Result<PricePreview, Refusal> {
    let result = reply.as_string().and_then(|text| serde_json::from_str(&text).ok());
    result.unwrap_or_else(|| {
        Err(Refusal("The spreadsheet code could not be loaded, or stopped. Nothing was changed.".into()))
    })
}

/// Runs one job in a worker of its own. A worker that fails replies with `undefined`.
fn ask_sheets(project: &Project, file: JsValue, done: impl FnOnce(JsValue) + 'static) {
    let job = Array::of2(&serde_json::to_string(project).unwrap_or_default().into(), &file);
    // The worker's own listeners keep it alive until it has replied.
    let running: Rc<RefCell<Option<Spawned>>> = Rc::default();
    let (own, done) = (Rc::clone(&running), RefCell::new(Some(done)));
    let listener = Rc::new(move |message: JsValue| {
        if message.as_bool().is_some() {
            own.borrow().iter().for_each(|worker| worker.post(&job));
        } else if let Some(done) = done.take() {
            drop(own.take());
            done(message);
        }
    });
    let spawned = Spawned::new("sheets", listener.clone());
    if spawned.is_none() {
        listener(JsValue::UNDEFINED);
    }
    running.replace(spawned);
}
