//! The parts and the cables that differ between compared options.

use closplan_core::base::units::{Money, format_thousands};
use closplan_core::design::Project;
use closplan_core::what_if::{CableChange, CableChanges, DesignComparison, PartDifference};
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use super::tables::table_header;
use crate::state::AppState;
use crate::view::widgets::button;

/// Draws the header of a table that has a column for each compared option.
pub fn options_header(first_column: &str, comparison: &DesignComparison) -> AnyView {
    let option_names: Vec<&str> = comparison
        .options
        .iter()
        .map(|option| option.name.as_str())
        .collect();

    table_header(&[first_column], &option_names)
}

/// Lists the lines of the bill of materials whose quantities differ between the options.
pub fn parts_panel(comparison: &DesignComparison) -> AnyView {
    let content = if comparison.parts.is_empty() {
        view! { <p class="hint">"The bills of materials are the same."</p> }.into_any()
    } else {
        let rows = comparison
            .parts
            .iter()
            .map(|part| part_row(part, &comparison.currency));
        view! {
            <table>
                {options_header("Part", comparison)}
                <tbody>{rows.collect_view()}</tbody>
            </table>
        }
        .into_any()
    };

    view! {
        <section class="panel compared" aria-label="Parts that differ">
            <h2>"Parts that differ"</h2>
            {content}
        </section>
    }
    .into_any()
}

/// Lists the cabling work that turns the first option into each of the others.
pub fn cables_panel(state: AppState, comparison: &DesignComparison) -> AnyView {
    let title = format!("Cables, starting from {}", comparison.options[0].name);

    let mut lists = Vec::new();
    for option in &comparison.options {
        if let Some(changes) = &option.cables {
            lists.push(cable_change_list(&option.name, changes));
        }
    }

    view! {
        <section class="panel" aria-label="Cable changes">
            <header class="verdict-line">
                <h2>{title}</h2>
                {button("Download CSV", move || download_cable_changes(state))}
            </header>
            {lists}
            <p class="hint">
                "A cable stays if the same part joins the same ports. It is moved if that part, \
                 at that length, is needed elsewhere."
            </p>
        </section>
    }
    .into_any()
}

/// Draws a part's quantity and cost in each option, with its change from the first.
fn part_row(part: &PartDifference, currency: &str) -> AnyView {
    let mut cells = Vec::new();

    for (option_index, (quantity, cost)) in part.quantities.iter().zip(&part.costs).enumerate() {
        let cost_text = match *cost {
            None => Some("no price".to_owned()),
            Some(Money(0.0)) => None,
            Some(cost) => Some(cost.format_compact(currency)),
        };
        cells.push(view! {
            <td class="number">
                <span class="change">{part.change_text(option_index, currency)}</span>
                <span class="reading">{format_thousands(*quantity)}</span>
                <small>{cost_text}</small>
            </td>
        });
    }

    view! {
        <tr data-part=part.part.clone()>
            <th scope="row">{part.description.clone()}</th>
            {cells}
        </tr>
    }
    .into_any()
}

/// Downloads the cable changes of the project that was compared, under the open project's name.
fn download_cable_changes(state: AppState) {
    let Some(compared) = state.results.what_if_study.project() else {
        return;
    };

    let project = Project {
        name: state.project.get_untracked().name.clone(),
        ..Project::clone(&compared)
    };
    state.download_table(project, WorkerJob::CableChangesFile);
}

/// Draws the counts of the changes that lead to one option, which open to show each change.
fn cable_change_list(option_name: &str, changes: &CableChanges) -> AnyView {
    let counts = format!(
        "add {} · move {} · remove {} · keep {}",
        format_thousands(changes.added),
        format_thousands(changes.moved),
        format_thousands(changes.removed),
        format_thousands(changes.kept),
    );
    let overflow_note = match changes.rows_left_out {
        0 => None,
        count => Some(format!(
            "The CSV file has {} more.",
            format_thousands(count)
        )),
    };

    view! {
        <details class="why">
            <summary>
                <span class="name">{format!("To {option_name}")}</span>
                <span class="value">{counts}</span>
            </summary>
            <table hidden=changes.rows.is_empty()>
                {table_header(&["Action", "Part", "Before", "After"], &[])}
                <tbody>{changes.rows.iter().map(cable_change_row).collect_view()}</tbody>
            </table>
            <p class="hint">{overflow_note}</p>
        </details>
    }
    .into_any()
}

/// Draws one cable that is added, moved or removed, with its ends before and after.
fn cable_change_row(change: &CableChange) -> AnyView {
    let part = if change.count > 1 {
        format!("{} × {}", change.count, change.part)
    } else {
        change.part.clone()
    };

    view! {
        <tr>
            <th scope="row">{change.action.title()}</th>
            <td>{part}</td>
            <td>{change.was.clone().map(cable_ends)}</td>
            <td>{change.becomes.clone().map(cable_ends)}</td>
        </tr>
    }
    .into_any()
}

fn cable_ends([from, to]: [String; 2]) -> AnyView {
    view! { {from} <small>{to}</small> }.into_any()
}
