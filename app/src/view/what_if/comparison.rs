//! The page "A or B?", which puts design options side by side.

use closplan_core::catalog::Role;
use closplan_core::design::Edit;
use closplan_core::what_if::{ComparedDesign, DesignComparison, Metric};
use closplan_editor::what_if::WhatIfAnswer;
use leptos::prelude::*;

use super::controls::{answer_button, note_list, settings_heading, traffic_settings};
use super::differences::{cables_panel, options_header, parts_panel};
use super::earlier_states::{earlier_state_actions, earlier_state_list};
use super::failure_ranking::failure_severity;
use super::options::{ComparisonScope, fork_buttons, option_list};
use super::page::{LatestAnswer, QuestionPage};
use super::same_rows::SameRows;
use super::tables::metric_cell;
use super::verdict::verdict_panel;
use crate::state::{AppState, Tab};
use crate::view::findings::mark;
use crate::view::widgets::row_name;

/// The names of the two entries of [`ComparedDesign::worst`].
const WORST_FAILURE_LABELS: [&str; 2] = ["Worst single failure", "Worst switch failure"];

/// Builds the page that compares the options of `scope`.
pub fn page(state: AppState, answer: LatestAnswer, scope: ComparisonScope) -> QuestionPage {
    let has_earlier_state = Memo::new(move |_| scope.with_earlier_state.read().is_some());
    let same_rows = SameRows::new();

    // The verdict is kept apart, so that its working stays open while the failures are ranked.
    let stable_verdict = Memo::new(move |_| match &*answer.get()? {
        WhatIfAnswer::Compare(comparison) => comparison.verdict.clone(),
        _ => None,
    });
    let verdict = move || stable_verdict.read().as_ref().map(verdict_panel);

    let side_by_side = move || match &*answer.get()? {
        WhatIfAnswer::Compare(comparison) => Some(side_by_side(
            state,
            comparison,
            scope,
            has_earlier_state,
            same_rows,
        )),
        _ => None,
    };

    // The worst failures arrive later. Without them, an open list of cables stays open meanwhile.
    let stable_comparison = Memo::new(move |_| match &*answer.get()? {
        WhatIfAnswer::Compare(comparison) if comparison.options.len() > 1 => {
            Some(without_worst_failures(comparison))
        }
        _ => None,
    });
    let differences = move || {
        let comparison = stable_comparison.get()?;
        Some(view! { {parts_panel(&comparison)} {cables_panel(state, &comparison)} })
    };

    let choices = move || {
        if has_earlier_state.get() {
            earlier_state_actions(state)
        } else {
            view! { {option_list(state, scope)} {fork_buttons(state, scope)} }.into_any()
        }
    };
    let settings = view! {
        {settings_heading("Options", "Up to four are compared, under one workload.")}
        {choices}
        {earlier_state_list(state)}
        {traffic_settings(state)}
    };

    QuestionPage {
        results: view! { {verdict} {side_by_side} {differences} }.into_any(),
        settings: settings.into_any(),
    }
}

/// Returns a copy of a comparison that stays equal when its worst failures arrive.
fn without_worst_failures(comparison: &DesignComparison) -> DesignComparison {
    let mut comparison = comparison.clone();
    for option in &mut comparison.options {
        option.worst = None;
    }
    comparison
}

/// One row of the main table.
struct ComparedRow {
    /// The key of the row's metric, if it has one.
    key: Option<String>,
    label: String,
    cells: Vec<AnyView>,
    /// Whether there are several options, and the row says the same of all.
    is_same: bool,
}

/// Draws the main table, which has a column for each option. The rows in which they do not differ
/// are left to `same_rows`.
fn side_by_side(
    state: AppState,
    comparison: &DesignComparison,
    scope: ComparisonScope,
    has_earlier_state: Memo<bool>,
    same_rows: SameRows,
) -> AnyView {
    let options = &comparison.options;
    let title = if options.len() > 1 {
        "Side by side, with the first option as the baseline"
    } else if state.is_presenting.get() {
        "There is one option so far. The Job view has questions that add another."
    } else {
        "There is one option so far. Under Options, duplicate it or compare it with an earlier \
         state."
    };
    let is_alone = options.len() == 1;
    let open_cells = options
        .iter()
        .enumerate()
        .map(|(column, option)| open_cell(state, scope, column, option));

    let mut rows = metric_rows(comparison);
    rows.extend(fabric_rows(options));
    rows.extend(worst_failure_rows(options));
    rows.push(findings_row(options));
    let same_count = rows.iter().filter(|row| row.is_same).count();
    let rows = rows.into_iter().map(|row| draw_row(row, same_rows));

    view! {
        <section class="panel compared" class:lead=is_alone aria-label="Side by side">
            <header class="verdict-line">
                <h2>{title}</h2>
                {same_rows.button(same_count)}
            </header>
            <table>
                {options_header("Figure", comparison)}
                <tbody>
                    {rows.collect_view()}
                    <tr hidden=has_earlier_state>
                        <th scope="row">"Design"</th>
                        {open_cells.collect_view()}
                    </tr>
                </tbody>
            </table>
            {note_list(&comparison.notes)}
        </section>
    }
    .into_any()
}

/// Draws a row, with its name in front of its cells.
fn draw_row(mut row: ComparedRow, same_rows: SameRows) -> AnyView {
    row.cells.insert(0, row_name(&row.label));
    same_rows.row(row.key, row.is_same, row.cells)
}

/// Whether there are several options, and `is_alike` holds between the first and each other.
fn are_all_alike(
    options: &[ComparedDesign],
    is_alike: &dyn Fn(&ComparedDesign, &ComparedDesign) -> bool,
) -> bool {
    options.len() > 1 && options.iter().all(|option| is_alike(&options[0], option))
}

/// Makes a row for each metric that any option has. The first option is the baseline.
fn metric_rows(comparison: &DesignComparison) -> Vec<ComparedRow> {
    let options = &comparison.options;
    let mut rows = Vec::new();

    for metric in comparison.metrics() {
        let baseline = Metric::find(&options[0].readings, &metric.key);
        let cells = options
            .iter()
            .map(|option| metric_cell(Metric::find(&option.readings, &metric.key), baseline));

        rows.push(ComparedRow {
            key: Some(metric.key.clone()),
            label: metric.label.clone(),
            cells: cells.collect(),
            is_same: comparison.is_same_in_all(metric),
        });
    }

    rows
}

/// Makes a row for each role that is the main role of a fabric in any option.
fn fabric_rows(options: &[ComparedDesign]) -> Vec<ComparedRow> {
    let mut rows = Vec::new();

    for role in Role::ALL {
        let mut fabrics = options.iter().flat_map(|option| &option.fabrics);
        if !fabrics.any(|(fabric_role, _)| *fabric_role == role) {
            continue;
        }

        let cells = options
            .iter()
            .map(|option| view! { <td class="prose">{fabric_text(option, role)}</td> }.into_any());
        rows.push(ComparedRow {
            key: None,
            label: format!("Switches, {}", role.label()),
            cells: cells.collect(),
            is_same: are_all_alike(options, &|first, other| {
                fabric_text(first, role) == fabric_text(other, role)
            }),
        });
    }

    rows
}

/// Describes the switches of an option's fabrics for one role.
fn fabric_text(option: &ComparedDesign, role: Role) -> String {
    let descriptions: Vec<&str> = option
        .fabrics
        .iter()
        .filter(|(fabric_role, _)| *fabric_role == role)
        .map(|(_, description)| description.as_str())
        .collect();

    if descriptions.is_empty() {
        return "No dedicated fabric".to_owned();
    }
    descriptions.join("; ")
}

/// Makes a row for each kind of worst failure. It never counts as the same before it is found.
fn worst_failure_rows(options: &[ComparedDesign]) -> Vec<ComparedRow> {
    let mut rows = Vec::new();

    for (index, label) in WORST_FAILURE_LABELS.into_iter().enumerate() {
        let effect = |option: &ComparedDesign| {
            let failure = option.worst.as_ref()?[index].as_ref()?;
            Some(failure.impact.sentence.clone())
        };
        let cells = options
            .iter()
            .map(|option| worst_failure_cell(option, index));

        rows.push(ComparedRow {
            key: None,
            label: label.to_owned(),
            cells: cells.collect(),
            is_same: are_all_alike(options, &|first, other| {
                other.worst.is_some() && effect(first) == effect(other)
            }),
        });
    }

    rows
}

/// Makes the row of errors and warnings, which counts as the same only if there are none.
fn findings_row(options: &[ComparedDesign]) -> ComparedRow {
    ComparedRow {
        key: None,
        label: "Errors and warnings".to_owned(),
        cells: options.iter().map(findings_cell).collect(),
        is_same: are_all_alike(options, &|_, option| option.findings.is_empty()),
    }
}

/// Shows one of an option's worst failures: an ellipsis until it is found, or a dash for none.
fn worst_failure_cell(option: &ComparedDesign, index: usize) -> AnyView {
    let Some(worst_failures) = &option.worst else {
        return view! { <td class="number absent">"…"</td> }.into_any();
    };
    let Some(failure) = &worst_failures[index] else {
        return view! { <td class="number absent">"–"</td> }.into_any();
    };

    view! {
        <td class="prose">
            {mark(failure_severity(failure))}
            " "
            {failure.impact.sentence.clone()}
            <small>{failure.title.clone()}</small>
        </td>
    }
    .into_any()
}

/// Lists an option's errors and warnings, or says that it has none.
fn findings_cell(option: &ComparedDesign) -> AnyView {
    let paragraphs = option
        .findings
        .iter()
        .map(|finding| view! { <p>{mark(finding.severity)} " " {finding.message.clone()}</p> });

    view! {
        <td class="prose">
            {paragraphs.collect_view()}
            {option.findings.is_empty().then_some("None")}
        </td>
    }
    .into_any()
}

/// Draws the button that opens the option of one column in the Design view.
fn open_cell(
    state: AppState,
    scope: ComparisonScope,
    column: usize,
    option: &ComparedDesign,
) -> AnyView {
    let open = move || {
        if let Some(&index) = scope.option_indices.get().get(column)
            && state.edit(&Edit::ShowOption(index))
        {
            state.tab.set(Tab::Design);
        }
    };

    let button = answer_button(state, "Open", option.name.clone(), open);
    view! { <td class="number">{button}</td> }.into_any()
}
