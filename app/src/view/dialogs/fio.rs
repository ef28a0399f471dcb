//! The dialog that imports a fio run. It asks what the run covered before anything changes.

use closplan_core::base::text::format_count;
use closplan_core::base::{InputError, parse};
use closplan_core::design::{Edit, GroupId, MAX_DEVICES};
use closplan_editor::fio_import::{
    FioChange, FioMetric, FioTarget, describe_sizing_effects, edit_for_changes, proposed_changes,
};
use closplan_files::import::fio::{FioReport, read_fio};
use leptos::prelude::*;

use super::controls::{error_line, labelled, report, warning_list};
use super::file_input::{file_input, read_file};
use crate::state::AppState;

/// How many of the results table's columns hold text. The later ones hold numbers.
const TEXT_COLUMN_COUNT: usize = 2;

/// The user's answers about a run.
#[derive(Clone, Copy)]
struct FioAnswers {
    /// The storage group that the run measured. `None` means that it measured the clients' demand.
    group_id: RwSignal<Option<GroupId>>,
    /// The number of nodes or GPUs that the run covered, as it is typed.
    count_text: RwSignal<String>,
    /// Each click on a change's tick box, in order: its metric, and whether it was ticked.
    ticks: RwSignal<Vec<(FioMetric, bool)>>,
}

/// Draws the file chooser, and then the results of the file and the questions about them.
pub fn content(state: AppState) -> AnyView {
    let error = RwSignal::new(None);
    let fio_report = RwSignal::new(None);

    let on_read = move |bytes: Vec<u8>| {
        let result = read_fio(&bytes);
        report(error, &result);
        fio_report.try_set(result.ok());
    };

    // The dialog may have been opened by a file that was dropped on the Storage view.
    if let Some(file) = state.dropped.write().take() {
        read_file(file, error, on_read);
    }

    let results = move || {
        let fio_report = fio_report.get()?;
        Some(view! { {results_table(&fio_report)} {confirmation(state, fio_report)} })
    };

    view! {
        <p>
            "The output of fio with --output-format=json, from one host or from a client/server \
             run. It is read in this browser."
        </p>
        <p>{file_input("fio results", ".json,.txt,.log,.out", error, on_read)}</p>
        {error_line(error)}
        {results}
    }
    .into_any()
}

/// Shows what fio measured, and the warnings about the run.
fn results_table(fio_report: &FioReport) -> AnyView {
    let headers = FioReport::COLUMNS
        .into_iter()
        .enumerate()
        .map(|(column, name)| {
            let is_number = column >= TEXT_COLUMN_COUNT;
            view! { <th scope="col" class:number=is_number>{name}</th> }
        });

    let mut rows = Vec::new();
    for values in fio_report.rows() {
        let cells = values.into_iter().enumerate().map(|(column, value)| {
            let is_number = column >= TEXT_COLUMN_COUNT;
            view! { <td class:number=is_number>{value}</td> }
        });
        rows.push(view! { <tr>{cells.collect_view()}</tr> });
    }

    view! {
        <h3>{fio_report.title()}</h3>
        <div class="preview runs-read" tabindex="0">
            <table>
                <thead><tr>{headers.collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        {warning_list(&fio_report.warnings)}
    }
    .into_any()
}

/// Asks what the run covered, offers the changes that follow, and applies those that are ticked.
fn confirmation(state: AppState, fio_report: FioReport) -> AnyView {
    let answers = FioAnswers::new(state, &fio_report);
    let client_count = fio_report.client_count;
    let fio_report = StoredValue::new(fio_report);

    let target = Memo::new(move |_| answers.target());
    let changes = Memo::new(move |_| match target.get() {
        Ok(target) => proposed_changes(&state.project.read(), &fio_report.read_value(), target),
        Err(_) => Vec::new(),
    });
    let edit = Memo::new(move |_| {
        let target = target.get().ok()?;
        let mut ticked = changes.get();
        ticked.retain(|change| answers.is_ticked(change));
        if ticked.is_empty() {
            return None;
        }
        edit_for_changes(
            &state.project.read(),
            &fio_report.read_value(),
            target,
            &ticked,
        )
    });

    // An empty count is not an error until the user has typed something.
    let count_error = move || {
        let error = target.get().err()?;
        let has_text = !answers.count_text.read().is_empty();
        has_text.then(|| view! { <p class="fault" role="alert">{error.message}</p> })
    };
    let checkboxes = move || {
        let changes = changes.get().into_iter();
        changes
            .map(|change| answers.checkbox(change))
            .collect_view()
    };

    view! {
        <h3>"Use it as"</h3>
        <div class="form">
            {answers.target_field(state)}
            {answers.count_field()}
            <p class="hint">{move || answers.count_question(client_count)}</p>
            {count_error}
        </div>
        {checkboxes}
        {apply_controls(state, edit)}
    }
    .into_any()
}

/// Says what the edit would do to the sizing of storage, above the button that makes it.
fn apply_controls(state: AppState, edit: Memo<Option<Edit>>) -> AnyView {
    let effects = move || {
        let edit = edit.read();
        match describe_sizing_effects(&state.project.read(), edit.as_ref()?) {
            Ok(sentences) => Some(sentences.join(" ")),
            Err(error) => Some(error.message),
        }
    };

    let has_no_edit = move || edit.read().is_none();
    let apply = move |_| {
        if let Some(edit) = edit.get()
            && state.edit(&edit)
        {
            state.dialog.set(None);
        }
    };

    view! {
        <p role="status"><b>{effects}</b></p>
        <p>
            <button type="button" class="primary" disabled=has_no_edit on:click=apply>
                "Use these figures"
            </button>
        </p>
    }
    .into_any()
}

impl FioAnswers {
    /// Starts with a guess at what the run measured, and with no count.
    fn new(state: AppState, fio_report: &FioReport) -> Self {
        // A run with a rate limit shows a demand, and not the most that a node can do.
        let group_id = if fio_report.is_rate_limited {
            None
        } else {
            let storage = state.results.storage.read_untracked();
            storage.groups.first().map(|group| group.id)
        };

        Self {
            group_id: RwSignal::new(group_id),
            count_text: RwSignal::new(String::new()),
            ticks: RwSignal::new(Vec::new()),
        }
    }

    /// Returns what the run is taken to show, or an error if the count is not valid.
    fn target(self) -> Result<FioTarget, InputError> {
        let count = parse::count(&self.count_text.read(), MAX_DEVICES)?;

        Ok(match self.group_id.get() {
            Some(id) => FioTarget::StorageNodes(id, count),
            None => FioTarget::WorkloadDemand { gpus: count },
        })
    }

    /// Follows the user's last click. Before any, a change is ticked unless it has a caveat.
    fn is_ticked(self, change: &FioChange) -> bool {
        let ticks = self.ticks.read();
        match ticks.iter().rfind(|(metric, _)| *metric == change.metric) {
            Some((_, is_ticked)) => *is_ticked,
            None => change.caveat.is_none(),
        }
    }

    /// Asks whether the run measured a storage group, and which, or the clients' demand.
    fn target_field(self, state: AppState) -> AnyView {
        let groups = state.results.storage.read_untracked().groups.clone();
        let group_options = groups.into_iter().map(|group| {
            let name = format!("Performance of one node ({})", group.name);
            view! { <option value=group.id.0>{name}</option> }
        });
        let is_demand = self.group_id.get_untracked().is_none();

        // The other answers were about the last target, so they start afresh.
        let choose = move |event| {
            let group_id = event_target_value(&event).parse().ok().map(GroupId);
            self.group_id.set(group_id);
            self.count_text.set(String::new());
            self.ticks.set(Vec::new());
        };

        let select = view! {
            <select name="The run measures" on:change=choose>
                {group_options.collect_view()}
                <option value="" selected=is_demand>"Client demand"</option>
            </select>
        };
        labelled("The run measures", select.into_any())
    }

    /// Asks how many nodes served the run, or how many GPUs its demand stands for.
    fn count_field(self) -> AnyView {
        let label = move || match self.group_id.get() {
            Some(_) => "Nodes",
            None => "GPUs",
        };

        view! {
            <div class="field">
                <label>
                    <span>{label}</span>
                    <input
                        name="Measured count"
                        autocomplete="off"
                        prop:value=self.count_text
                        on:input=move |event| self.count_text.set(event_target_value(&event))
                    />
                </label>
            </div>
        }
        .into_any()
    }

    /// Words the question under the count, for a storage group or for the clients.
    fn count_question(self, client_count: u32) -> String {
        if self.group_id.get().is_some() {
            return "How many storage nodes served the run? The file does not record this. \
                    If the clients could not fill them, the figures are too low."
                .to_owned();
        }

        let clients = format_count(client_count, "client", "clients");
        format!(
            "How many GPUs does this traffic stand for, over its {clients}? The file does not \
             record this."
        )
    }

    /// Draws the tick box of one proposed change, with its old value and any caveat.
    fn checkbox(self, change: FioChange) -> AnyView {
        let metric = change.metric;
        let on_change = move |event| {
            let is_ticked = event_target_checked(&event);
            self.ticks.write().push((metric, is_ticked));
        };

        let description = view! {
            <span>
                {change.label} ": " <b>{change.after.clone()}</b>
                <small>"It was " {change.before.clone()} ". " {change.caveat}</small>
            </span>
        };
        let is_ticked = move || self.is_ticked(&change);

        view! {
            <label class="choice">
                <input type="checkbox" prop:checked=is_ticked on:change=on_change />
                {description}
            </label>
        }
        .into_any()
    }
}
