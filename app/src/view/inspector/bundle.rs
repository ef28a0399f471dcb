//! The inspector of a bundle of links, which is a line on the canvas.

use closplan_core::base::units::format_thousands;
use closplan_core::catalog::BreakoutMode;
use closplan_core::design::finding::FindingSubject;
use closplan_core::design::{BundleId, Design};
use closplan_editor::selection::Selection;
use leptos::prelude::*;

use super::sections::{Heading, figure_list, findings_section, header, parts_section, section};
use crate::state::AppState;
use crate::view::form::form;
use crate::view::widgets::button;

/// Draws a bundle's settings, how it is wired, and the optics and cables that it uses.
pub fn bundle_inspector(state: AppState, id: BundleId) -> AnyView {
    let subject = FindingSubject::Bundle(id);

    view! {
        {header(move || bundle_heading(state.project.read().design(), id))}
        <h3>"Settings"</h3>
        {form(state, Selection::Bundle(id))}
        {findings_section(state, subject)}
        {move || wiring_section(state, id)}
        {parts_section(state, "Optics and cables", subject)}
        <div class="buttons">
            {button("Fail a link", move || state.fail_next(subject, false))}
            {button("Fail a cable", move || state.fail_next(subject, true))}
            {button("Delete", move || state.delete())}
        </div>
    }
    .into_any()
}

/// Names a bundle by its two ends, over its fabric and the ports that it uses.
fn bundle_heading(design: &Design, id: BundleId) -> Option<Heading> {
    let bundle = design.bundle(id)?;
    let lower = design.group_label(bundle.from);
    let upper = design.group_label(bundle.to);
    let fabric = design.fabric_of_switch(bundle.to)?;

    let mut subtitle = match bundle.ports {
        Some(role) => format!("{} · {} ports", fabric.name, role.label()),
        None if bundle.joins_own_switches() => format!("{} · peer links", fabric.name),
        None => format!("{} · uplinks", fabric.name),
    };
    if !bundle.links.is_empty() {
        subtitle += ", listed one by one";
    }

    let title = if bundle.joins_own_switches() {
        format!("{lower} to its peer")
    } else {
        format!("{lower} to {upper}")
    };
    Some(Heading { title, subtitle })
}

/// Lists a bundle's links, bandwidth and breakout modes, once it has been wired.
fn wiring_section(state: AppState, id: BundleId) -> Option<AnyView> {
    let summary = state.results.summary.read();
    let figures = summary.figures.bundle(id)?;

    let mut rows = vec![
        ("Links", figures.links.to_string()),
        ("Bandwidth, one way", figures.links.bandwidth().to_string()),
    ];

    if let Some((min_links, max_links)) = figures.per_pair {
        let range = if min_links == max_links {
            max_links.to_string()
        } else {
            format!("{min_links} to {max_links}")
        };
        rows.push(("Links per switch pair", range));
    }
    if let Some((lower_mode, upper_mode)) = figures.modes {
        rows.push(("Breakout, lower end", mode_text(lower_mode)));
        rows.push(("Breakout, upper end", mode_text(upper_mode)));
    }
    if figures.reserved > 0 {
        rows.push(("Reserved for growth", format_thousands(figures.reserved)));
    }

    Some(section("As wired", figure_list(rows)))
}

fn mode_text(mode: BreakoutMode) -> String {
    format!("{mode} on {} lanes", mode.lane_gbps.port_speed_label())
}
