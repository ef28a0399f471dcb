//! The inspector of a group of devices, which is a card on the canvas.

use closplan_core::base::text::format_count;
use closplan_core::base::units::format_thousands;
use closplan_core::catalog::Model;
use closplan_core::design::finding::FindingSubject;
use closplan_core::design::{GroupId, Tier};
use closplan_core::pipeline::measure::{CageUse, GroupFigures};
use closplan_editor::selection::Selection;
use leptos::prelude::*;

use super::sections::{
    Heading, figure_list, findings_section, growth_section, header, parts_section, section,
};
use super::sources::model_sources;
use crate::state::{AppState, Dialog};
use crate::view::explanation::steps;
use crate::view::form::form;
use crate::view::widgets::button;

/// The group that is inspected, with what several sections need to know of it.
#[derive(Clone, Copy)]
struct InspectedGroup {
    state: AppState,
    id: GroupId,
    model: Memo<Option<Model>>,
    figures: Memo<Option<GroupFigures>>,
    is_switch: bool,
}

/// Draws a group's settings, the reason for its count, its figures and its parts.
pub fn group_inspector(state: AppState, id: GroupId) -> AnyView {
    let group = InspectedGroup::new(state, id);
    let subject = FindingSubject::Group(id);

    view! {
        {header(move || group.heading())}
        <h3>"Settings"</h3>
        {form(state, Selection::Groups(vec![id]))}
        {findings_section(state, subject)}
        {move || group.count_section()}
        {move || group.device_section()}
        {growth_section(state, subject)}
        {parts_section(state, "Parts for this group", subject)}
        {group.buttons()}
        {move || group.model.get().map(|model| model_sources(&model))}
    }
    .into_any()
}

/// Draws the inspector of a selection of more than one group.
pub fn several_groups(state: AppState, count: u32) -> AnyView {
    let heading = move || {
        Some(Heading {
            title: format_count(count, "group", "groups"),
            subtitle: "Drag one to move them all.".to_owned(),
        })
    };

    view! {
        {header(heading)}
        <div class="buttons">
            {button("Duplicate", move || state.duplicate())}
            {button("Delete", move || state.delete())}
        </div>
    }
    .into_any()
}

impl InspectedGroup {
    fn new(state: AppState, id: GroupId) -> Self {
        let figures = Memo::new(move |_| state.results.summary.read().figures.group(id).cloned());
        let model = Memo::new(move |_| {
            let project = state.project.read();
            let group = project.design().group(id)?;
            Some(project.catalog().model(&group.model)?.into_owned())
        });
        let is_switch = model
            .read_untracked()
            .as_ref()
            .is_some_and(Model::is_switch);

        Self {
            state,
            id,
            model,
            figures,
            is_switch,
        }
    }

    fn singular(self) -> &'static str {
        if self.is_switch { "switch" } else { "device" }
    }

    fn plural(self) -> &'static str {
        if self.is_switch {
            "switches"
        } else {
            "devices"
        }
    }

    /// Names the group. The subtitle gives its fabric, or else its model, and then its count.
    fn heading(self) -> Option<Heading> {
        let project = self.state.project.read();
        let design = project.design();

        let model_name = self.model.read().as_ref()?.full_name();
        let mut subtitle = match design.fabric_of_switch(self.id) {
            Some(fabric) => fabric.name.clone(),
            None => model_name,
        };
        if let Some(figures) = self.figures.read().as_ref() {
            let count = format_count(figures.count, self.singular(), self.plural());
            subtitle += &format!(" · {count}");
        }

        Some(Heading {
            title: design.group(self.id)?.name.clone(),
            subtitle,
        })
    }

    /// Shows the working behind the group's count, if it has any.
    fn count_section(self) -> Option<AnyView> {
        let figures = self.figures.get()?;
        let mut working = figures.working;
        if working.0.is_empty() {
            return None;
        }

        if figures.later > 0 {
            working.0.push(format!(
                "*{}* of these serve only planned hosts, and can be bought later",
                format_thousands(figures.later)
            ));
        }

        working.0.extend(figures.layouts.0);

        let title = format!("Why {}", format_thousands(figures.count + figures.later));
        Some(section(title, steps(&working)))
    }

    /// Shows the links and the free cages of the group's busiest device.
    fn device_section(self) -> Option<AnyView> {
        let figures = self.figures.get()?;
        let project = self.state.project.read();
        let tier = project
            .design()
            .group(self.id)
            .and_then(|group| group.tier());

        let mut rows = Vec::new();
        if self.is_switch {
            rows.push(("Downlinks", figures.down.label_with_bandwidth()));

            // A leaf with no way to another says so. A higher switch with none is the fabric's top.
            let has_peer_links = figures.peer.link_count() > 0;
            if figures.up.link_count() > 0 || (tier == Some(Tier::Leaf) && !has_peer_links) {
                rows.push(("Uplinks", figures.up.label_with_bandwidth()));
            }
            if has_peer_links {
                rows.push(("Peer links", figures.peer.label_with_bandwidth()));
            }
        } else {
            rows.push(("Links", figures.up.label_with_bandwidth()));
        }

        if let Some(ratio) = figures.oversubscription {
            rows.push(("Oversubscription", ratio.to_string()));
        }

        let cages = &figures.faceplate;
        let free_count = cages.iter().filter(|cage| **cage == CageUse::Free).count();
        rows.push(("Free ports", format!("{free_count} of {}", cages.len())));

        Some(section(
            format!("Each {}", self.singular()),
            figure_list(rows),
        ))
    }

    /// Draws a button for each action on the group.
    fn buttons(self) -> AnyView {
        let Self { state, id, .. } = self;
        let show_devices = move || state.dialog.set(Some(Dialog::Devices(id)));

        view! {
            <div class="buttons">
                {button(format!("Show each {}", self.singular()), show_devices)}
                {button("Fail one", move || state.fail_next(FindingSubject::Group(id), false))}
                {button("Wire…", move || state.wire(id))}
                {button("Duplicate", move || state.duplicate())}
                {button("Delete", move || state.delete())}
                {button("Customise the model", move || state.customise(id))}
            </div>
        }
        .into_any()
    }
}
