//! The table of RoCE settings, with a row for each group of switches on lossless Ethernet.

use closplan_core::design::finding::FindingSubject;
use closplan_core::pipeline::roce::SwitchRoceConfig;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::widgets::{edit_button, row_name};

/// Draws the RoCE settings. The panel is hidden if no switch has any.
pub fn roce_panel(state: AppState) -> AnyView {
    let is_empty = move || state.results.summary.read().roce.is_empty();
    let headers = SwitchRoceConfig::COLUMNS.map(|name| view! { <th>{name}</th> });
    let rows = move || {
        let summary = state.results.summary.read();
        summary
            .roce
            .iter()
            .map(|config| config_row(state, config))
            .collect_view()
    };

    view! {
        <section class="panel roce" aria-label="RoCE settings" hidden=is_empty>
            <h2>"RoCE settings"</h2>
            <p class="hint">
                "Vendors' published values. Those marked est. are taken from another switch, \
                 or go beyond the vendor's table. "
                "Give congestion notifications (CNP) a strict-priority queue. "
                "Change them under More settings, on a fabric or on its switches."
            </p>
            <div class="hops" tabindex="0">
                <table>
                    <thead><tr>{headers} <td></td></tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </section>
    }
    .into_any()
}

/// Draws one switch group's settings, with a button that selects the group to change them.
fn config_row(state: AppState, config: &SwitchRoceConfig) -> AnyView {
    let [name, values @ ..] = config.row(state.project.read().design());
    let subject = FindingSubject::Group(config.group);

    view! {
        <tr>
            {row_name(&name)}
            {values.map(|value| view! { <td>{value}</td> })}
            <td>{edit_button("Change", move || state.reveal(Some(subject)))}</td>
        </tr>
    }
    .into_any()
}
