//! The Storage view: the workload on the left, the system on the right, and the results between.
//!
//! `settings` draws the two outer columns. The results are `node_count`, `data_path`, the report's
//! sections, which this file draws, and `acceptance_plan`.

mod acceptance_plan;
mod data_path;
mod node_count;
mod settings;

use closplan_core::base::explanation::ReportSection;
use closplan_core::design::GroupId;
use closplan_core::storage_report::StorageReport;
use closplan_editor::worker_jobs::WorkerJob;
use leptos::prelude::*;

use crate::state::AppState;
use crate::view::explanation::section_panel;
use crate::view::widgets::keyed;

/// A section of the storage report, as a panel.
#[derive(Clone, PartialEq)]
struct SectionPanel {
    /// The storage group that the section is about, unless it is about the whole design.
    group_id: Option<GroupId>,
    section: ReportSection,
}

/// Draws the Storage view.
pub fn storage(state: AppState) -> AnyView {
    let is_outdated = move || !state.results.is_fresh(WorkerJob::Storage);
    let panels = keyed(
        move || section_panels(&state.results.storage.read()),
        |panel| (panel.group_id, panel.section.title.clone()),
        |panel| section_panel(Memo::new(move |_| panel.get().section)),
    );

    view! {
        <div class="page storage">
            {settings::workload_settings(state)}
            <div class="results" class:outdated=is_outdated data-accent="storage" tabindex="0">
                {node_count::node_count_panel(state)}
                {data_path::data_path_panel(state)}
                <div class="panels">{panels}</div>
                {acceptance_plan::acceptance_plan(state)}
            </div>
            {settings::system_settings(state)}
        </div>
    }
    .into_any()
}

/// Orders the sections: the workload's needs, each group's, and then what the design makes of them.
fn section_panels(report: &StorageReport) -> Vec<SectionPanel> {
    let mut panels = Vec::new();
    for section in &report.sections {
        panels.push(SectionPanel {
            group_id: None,
            section: section.clone(),
        });
    }

    // The groups come after the needs that they were sized for.
    let position = report.demand_section_count;
    panels.splice(position..position, group_panels(report));
    panels
}

/// Returns the sections of each storage group. Their titles name the group if there are several.
fn group_panels(report: &StorageReport) -> Vec<SectionPanel> {
    let groups_with_sections = report
        .groups
        .iter()
        .filter(|group| !group.sections.is_empty());
    let has_several_groups = groups_with_sections.count() > 1;

    let mut panels = Vec::new();
    for group in &report.groups {
        for mut section in group.sections.iter().cloned() {
            if has_several_groups {
                section.title = format!("{}: {}", section.title, group.name);
            }
            panels.push(SectionPanel {
                group_id: Some(group.id),
                section,
            });
        }
    }
    panels
}
