//! The dialog that offers every file that can be made from the design.

use closplan_editor::forms::FormTopic;
use closplan_editor::prices::disclosure::Disclosure;
use closplan_editor::worker_jobs::WorkerJob;
use closplan_files::export::{ExportFormat, ExportPurpose, ExportSettings};
use leptos::prelude::*;

use super::controls::text_field;
use super::disclosure::{option_choices, price_choice};
use super::share::link_address;
use crate::browser;
use crate::state::AppState;
use crate::view::form::form;

/// The choices that apply to the next export.
#[derive(Clone, Copy)]
struct Exporter {
    state: AppState,
    disclosure: RwSignal<Disclosure>,
    settings: RwSignal<ExportSettings>,
}

/// A file that the dialog offers.
#[derive(Clone, Copy, PartialEq)]
enum Download {
    Export(ExportFormat),
    /// The picture of an SVG format.
    Png(ExportFormat),
    DesignFile,
}

/// Draws the files for the customer beside those for the build.
pub fn content(state: AppState) -> AnyView {
    // An export closes the dialog, so each one starts from these choices, which disclose the least.
    let exporter = Exporter {
        state,
        disclosure: RwSignal::new(Disclosure::default()),
        settings: RwSignal::new(ExportSettings {
            hides_prices: true,
            date: browser::today(),
            address: link_address(),
            ..ExportSettings::default()
        }),
    };

    view! {
        <div class="columns exports">
            {exporter.customer_section()}
            {exporter.build_section()}
        </div>
    }
    .into_any()
}

impl Exporter {
    /// Draws the files for the customer, under the choices of what they disclose.
    fn customer_section(self) -> AnyView {
        let show_prices = move |event| {
            self.settings.write().hides_prices = !event_target_checked(&event);
        };

        view! {
            <section aria-label="For the customer">
                <h3>"For the customer"</h3>
                {form(self.state, FormTopic::Cover)}
                <label class="choice">
                    <input type="checkbox" on:change=show_prices />
                    <span>"Show prices in the proposal"</span>
                </label>
                {price_choice(self.state, self.disclosure)}
                {option_choices(self.state, self.disclosure, "Options in the proposal")}
                <ul class="entries">{self.entries_for(ExportPurpose::Customer)}</ul>
            </section>
        }
        .into_any()
    }

    /// Draws the files for those who build the network, and then the design file.
    fn build_section(self) -> AnyView {
        let set_switch_image = move |text| self.settings.write().switch_image = text;
        let set_host_image = move |text| self.settings.write().host_image = text;
        let placeholder = "Closplan file";

        let design_file = self.entry(
            Download::DesignFile,
            "Design file",
            "Every option, with the catalog entries that it uses. \
             It opens here and on the command line.",
        );

        view! {
            <section aria-label="For deployment">
                <h3>"For deployment"</h3>
                <ul class="entries">{self.entries_for(ExportPurpose::Build)}</ul>
                <details>
                    <summary>"Images for Air and containerlab"</summary>
                    {text_field("Switch image", String::new(), placeholder, set_switch_image)}
                    {text_field("Host image", String::new(), placeholder, set_host_image)}
                </details>
                <h3>"For your records"</h3>
                <ul class="entries">{design_file}</ul>
            </section>
        }
        .into_any()
    }

    /// Draws a download button for each format that serves a purpose.
    fn entries_for(self, purpose: ExportPurpose) -> Vec<AnyView> {
        let mut entries = Vec::new();

        for &format in ExportFormat::ALL {
            let info = format.info();
            if info.purpose != purpose {
                continue;
            }
            entries.push(self.entry(Download::Export(format), info.title, info.description));

            // The browser draws the PNG from the SVG, so it is no export format itself.
            let png_title = match format {
                ExportFormat::TopologySvg => "Topology as PNG",
                ExportFormat::Svg => "Diagram as PNG",
                _ => continue,
            };
            entries.push(self.entry(Download::Png(format), png_title, "For slides and chat."));
        }

        entries
    }

    /// Draws the button that downloads one file and closes the dialog.
    fn entry(self, download: Download, title: &'static str, description: &'static str) -> AnyView {
        // Every file but the design itself waits until the figures are up to date.
        let is_waiting = move || {
            download != Download::DesignFile && !self.state.results.is_fresh(WorkerJob::Summary)
        };
        let on_click = move |_| {
            self.start_download(download);
            self.state.dialog.set(None);
        };

        view! {
            <li>
                <button type="button" class="entry" disabled=is_waiting on:click=on_click>
                    <b>{title}</b>
                    <small>{description}</small>
                </button>
            </li>
        }
        .into_any()
    }

    /// Starts a download with the choices as they stand. A design file always holds every option.
    fn start_download(self, download: Download) {
        let state = self.state;
        let disclosure = self.disclosure.get();

        match download {
            Download::Export(format) => state.export(format, self.settings.get(), &disclosure),
            Download::Png(format) => state.export_png(format, self.settings.get(), &disclosure),
            Download::DesignFile => {
                state.download_disclosed(&disclosure.with_every_option(&state.project.get()));
            }
        }
    }
}
