//! The Storage view's first panel: how many nodes each group has and why, and what falls short.

use closplan_core::base::sort;
use closplan_core::base::units::format_thousands;
use closplan_core::design::finding::{Finding, Severity};
use closplan_core::pipeline::storage_sizing::NodeRequirement;
use closplan_core::storage_report::StorageGroupReport;
use closplan_editor::leads::storage_figures;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::explanation::{estimate, steps};
use crate::view::findings;
use crate::view::lead::lead_figures;
use crate::view::widgets::{button, keyed, meter};

/// Draws what the storage delivers, each group's node count, the verdict, and the findings.
pub fn node_count_panel(state: AppState) -> AnyView {
    let report = state.results.storage;

    // A report with no sections has not been computed yet.
    let has_no_storage = Memo::new(move |_| {
        let report = report.read();
        report.groups.is_empty() && !report.sections.is_empty()
    });

    let groups = keyed(
        move || report.read().groups.clone(),
        |group| group.id,
        group_summary,
    );
    let verdict = move || {
        let lines = report.read().verdict.clone();
        lines
            .into_iter()
            .map(|line| view! { <li>{line}</li> })
            .collect_view()
    };

    let storage_findings = Memo::new(move |_| storage_findings(state));

    view! {
        <section class="panel lead answer" aria-label="Answer">
            {move || has_no_storage.get().then(|| no_storage_notice(state))}
            {move || lead_figures(storage_figures(&report.read()))}
            {groups}
            <ul class="verdict">{verdict}</ul>
            {move || finding_list(state, storage_findings.get())}
        </section>
    }
    .into_any()
}

fn no_storage_notice(state: AppState) -> AnyView {
    view! {
        <h2>"This design has no storage yet"</h2>
        <p>
            "The workload's requirements are below. Drag storage nodes onto the canvas and wire \
             them, and Closplan sizes their count to match."
        </p>
        <p>{button("Go to the canvas", move || state.reveal(None))}</p>
    }
    .into_any()
}

/// Returns the findings that concern storage, and every error.
fn storage_findings(state: AppState) -> Vec<Finding> {
    let report = state.results.storage.read();
    let project = state.project.read();

    // Any error leaves the headline totals incomplete, and a node count can cause one elsewhere.
    let mut findings = findings::findings(state);
    findings.retain(|finding| {
        finding.severity == Severity::Error
            || finding.belongs_in_storage_view(project.design())
            || report.findings.contains(finding)
    });
    findings
}

/// Lists some findings with their fixes, or draws nothing if there are none.
fn finding_list(state: AppState, findings: Vec<Finding>) -> Option<AnyView> {
    if findings.is_empty() {
        return None;
    }

    let rows = findings
        .into_iter()
        .map(|finding| findings::finding_row(state, finding))
        .collect();
    Some(findings::list(rows, ""))
}

/// Draws a group's node count and its reason, beside what each requirement asks for.
fn group_summary(group: Memo<StorageGroupReport>) -> AnyView {
    let count = move || format_thousands(group.read().count);
    let sizing_mode = move || {
        let group = group.read();
        let mode = if group.is_auto {
            "sized for the workload"
        } else {
            "a fixed count"
        };
        format!("{} · {mode}", group.name)
    };

    view! {
        <div class="nodes" data-nodes=move || group.get().name>
            <div>
                <h2>{count} " × " {move || group.get().model}</h2>
                <p class="reason">{move || group.get().reason}</p>
                <p class="hint">{sizing_mode}</p>
            </div>
            <div class="needs">
                <h3>"Nodes needed per requirement"</h3>
                {requirement_bars(group)}
            </div>
        </div>
    }
    .into_any()
}

/// Draws a bar for the node count that each of a group's requirements asks for.
fn requirement_bars(group: Memo<StorageGroupReport>) -> AnyView {
    let full_scale = Memo::new(move |_| {
        let group = group.read();
        let required_counts = group.needs.iter().filter_map(|need| need.nodes);
        required_counts.fold(group.count, u32::max)
    });

    // The bars are in a fixed order, so that they grow and shrink in place.
    let requirements = move || {
        let mut requirements = group.get().needs;
        sort::by_key(&mut requirements, |requirement| {
            requirement.constraint as u8
        });
        requirements
    };

    keyed(
        requirements,
        |requirement| requirement.constraint as u8,
        move |requirement| requirement_bar(group, requirement, full_scale),
    )
}

/// Draws one requirement, which opens to show its working. `full_scale` nodes fill the bar.
fn requirement_bar(
    group: Memo<StorageGroupReport>,
    requirement: Memo<NodeRequirement>,
    full_scale: Memo<u32>,
) -> AnyView {
    let constraint = requirement.read_untracked().constraint;

    // The report puts first the requirement that asks for the most nodes.
    let is_binding = move || {
        let group = group.read();
        group
            .needs
            .first()
            .is_some_and(|need| need.constraint == constraint)
    };
    let share = move || {
        let node_count = requirement.read().nodes.unwrap_or(0);
        f64::from(node_count) / f64::from(full_scale.get())
    };
    let count = move || match requirement.read().nodes {
        Some(node_count) => format_thousands(node_count),
        None => "?".to_owned(),
    };

    view! {
        <details class="why" class:binding=is_binding data-need=constraint.title()>
            <summary>
                <span class="name">
                    {constraint.title()} " " {move || estimate(requirement.read().is_estimate)}
                </span>
                {meter(share)}
                <span class="value">{count}</span>
            </summary>
            {move || steps(&requirement.read().working)}
        </details>
    }
    .into_any()
}
