//! The inspector of a fabric.

use closplan_core::base::units::format_thousands;
use closplan_core::catalog::Role;
use closplan_core::design::finding::FindingSubject;
use closplan_core::design::{Design, Fabric, FabricId, Tier};
use closplan_core::flow::uplink_payload_share;
use closplan_core::pipeline::measure::{DesignFigures, FabricFigures};
use closplan_editor::selection::Selection;
use leptos::prelude::*;

use super::sections::{Heading, figure_list, findings_section, growth_section, header, section};
use crate::state::AppState;
use crate::view::form::form;
use crate::view::widgets::{button, figures};

/// Draws a fabric's settings, and its figures as it is built.
pub fn fabric_inspector(state: AppState, id: FabricId) -> AnyView {
    let subject = FindingSubject::Fabric(id);

    let fail_plane_button = move || {
        let has_planes = state.project.read().design().fabric(id)?.planes > 1;
        has_planes.then(|| button("Fail a plane", move || state.fail_next(subject, false)))
    };

    view! {
        {header(move || fabric_heading(state.project.read().design(), id))}
        <h3>"Settings"</h3>
        {form(state, Selection::Fabric(id))}
        {findings_section(state, subject)}
        {move || figure_sections(state, id)}
        {growth_section(state, subject)}
        <div class="buttons">
            {fail_plane_button}
            {button("Delete its switches", move || state.delete())}
        </div>
    }
    .into_any()
}

/// Lists a fabric's switches, oversubscription, bandwidth and free cages.
pub fn key_figures(fabric: &Fabric, figures: &FabricFigures) -> AnyView {
    let mut rows = Vec::new();
    if let Some(ratio) = figures.oversubscription {
        rows.push(("Leaf oversubscription", ratio.to_string()));
    }
    if let Some(ratio) = figures.spine_oversubscription {
        rows.push(("Spine oversubscription", ratio.to_string()));
    }
    if !figures.per_gpu.is_empty() {
        rows.push(("Per GPU", per_gpu_text(fabric, figures)));
    }
    rows.push(("Bisection", figures.bisection.to_string()));

    // Ratios and bandwidths would mislead for a fabric that is only partly wired. Counts do not.
    if figures.incomplete {
        for (_, value) in &mut rows {
            *value = "Incomplete".to_owned();
        }
    }
    rows.insert(0, ("Switches", switch_counts_text(figures)));
    rows.push(("Free ports", format_thousands(figures.free_cages)));

    figure_list(rows)
}

/// Names a fabric, over its technology and the traffic that it carries.
fn fabric_heading(design: &Design, id: FabricId) -> Option<Heading> {
    let fabric = design.fabric(id)?;
    let roles: Vec<&str> = design
        .carried_roles(fabric)
        .into_iter()
        .map(Role::label)
        .collect();

    Some(Heading {
        title: fabric.name.clone(),
        subtitle: format!(
            "{} · carries {}",
            fabric.technology.label(),
            roles.join(" and ")
        ),
    })
}

/// Draws a fabric's figures, tenants and ratios, once they have been computed.
fn figure_sections(state: AppState, id: FabricId) -> Option<AnyView> {
    let project = state.project.read();
    let summary = state.results.summary.read();
    let fabric = project.design().fabric(id)?;
    let figures = summary.figures.fabric(id)?;

    let as_built = view! { {key_figures(fabric, figures)} {link_figures(fabric, figures)} };
    let sections = view! {
        {section("As built", as_built.into_any())}
        {tenant_section(fabric)}
        {oversubscription_section(project.design(), &summary.figures, id)}
        <p class="hint">
            "Bisection is the bandwidth from one half of the hosts to the other half, one way, \
             across the spines if there are any. "
            "The figure per GPU is the lowest of any server group, when every GPU sends through \
             the top tier. "
            "Payload is the share of a 4 KiB packet that is data rather than headers."
        </p>
    };
    Some(sections.into_any())
}

/// Counts the switches of each tier that has any, as in "32 leaves, 16 spines".
fn switch_counts_text(figures: &FabricFigures) -> String {
    let tiers = [
        (Tier::Leaf, figures.switches.leaf),
        (Tier::Spine, figures.switches.spine),
        (Tier::Core, figures.switches.core),
    ];

    let counts: Vec<String> = tiers
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(tier, count)| tier.format_count(count))
        .collect();
    counts.join(", ")
}

/// Formats the bandwidth per GPU for each role. The fabric's main role, if alone, goes unnamed.
fn per_gpu_text(fabric: &Fabric, figures: &FabricFigures) -> String {
    if let [bandwidth] = figures.per_gpu.as_slice()
        && bandwidth.role == fabric.role
    {
        return bandwidth.across.to_string();
    }

    let bandwidths: Vec<String> = figures
        .per_gpu
        .iter()
        .map(|bandwidth| format!("{} {}", bandwidth.across, bandwidth.role.label()))
        .collect();
    bandwidths.join(", ")
}

/// Lists the links of each tier, and what they carry.
fn link_figures(fabric: &Fabric, figures: &FabricFigures) -> AnyView {
    let link_counts = [
        ("Host links", figures.links.host),
        ("Leaf to spine", figures.links.leaf_spine),
        ("Spine to core", figures.links.spine_core),
        ("Peer and other links", figures.links.other),
    ];

    let mut rows = Vec::new();
    for (name, count) in link_counts {
        if count > 0 {
            rows.push((name, format_thousands(count)));
        }
    }

    rows.push(("Host bandwidth", figures.host_bandwidth.to_string()));
    if let Some(bandwidth) = figures.per_gpu(fabric.role) {
        rows.push(("NIC bandwidth per GPU", bandwidth.at_ports.to_string()));
    }
    if figures.links.leaf_spine > 0 {
        let percent = uplink_payload_share(fabric) * 100.0;
        rows.push(("Payload on uplinks", format!("{percent:.1}%")));
    }

    figure_list(rows)
}

/// Lists the servers of each tenant of the fabric's overlay, if it has tenants.
fn tenant_section(fabric: &Fabric) -> Option<AnyView> {
    let tenants = &fabric.overlay.as_ref()?.tenants;
    if tenants.is_empty() {
        return None;
    }

    let mut rows = Vec::new();
    let mut last_server = 0;
    for tenant in tenants {
        let first_server = last_server + 1;
        last_server += tenant.servers;

        let servers = format!("servers {first_server} to {last_server}");
        rows.push((tenant.name.clone(), servers));
    }

    Some(section("Tenants, in server order", figures(rows)))
}

/// Shows the division behind the oversubscription of each switch group that has one.
fn oversubscription_section(
    design: &Design,
    design_figures: &DesignFigures,
    id: FabricId,
) -> Option<AnyView> {
    let mut rows = Vec::new();

    for (group, _) in design.switch_groups(id) {
        if let Some(group_figures) = design_figures.group(group.id)
            && let Some(ratio) = group_figures.oversubscription
        {
            let down = group_figures.down.bandwidth();
            let up = group_figures.up.bandwidth();
            rows.push((group.name.clone(), format!("{down} ÷ {up}: {ratio}")));
        }
    }

    if rows.is_empty() {
        return None;
    }
    Some(section(
        "Highest oversubscription (downlink ÷ uplink)",
        figures(rows),
    ))
}
