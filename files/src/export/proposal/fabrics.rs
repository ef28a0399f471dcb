//! Each fabric: its drawing, its switches and why there are that many.

use closplan_core::base::text::join_as_list;
use closplan_core::base::units::format_thousands;
use closplan_core::design::{Fabric, Group};
use closplan_core::pipeline::measure::{FabricFigures, LinksBySpeed};
use maud::{Markup, html};

use super::components::{cells, explanation_text, or_dash, table, with_remark};
use super::data::ProposalData;
use super::drawings::{overview_figure, topology_figure};
use crate::export::diagram::role_colour;
use crate::export::wired_design::WiredDesign;

/// Renders a section on each fabric, and the RoCE settings. A design with no fabric has no chapter.
pub fn chapter(proposal: &ProposalData) -> Option<Markup> {
    let wired = proposal.wired;
    if wired.design.fabrics.is_empty() {
        return None;
    }

    let fabric_figures = &wired.analysis.summary.figures.fabrics;
    Some(html! {
        p {
            "Oversubscription is the ratio of a switch's downlink bandwidth to its uplink "
            "bandwidth. With every tier at 1:1 or below, every host can send at line rate. "
            @if proposal.has_planned_growth() {
                "Switches are sized for the planned growth, and bought as it comes. "
            }
            "Downlinks and uplinks are those of the busiest switch. "
            "Bisection is the bandwidth from one half of the hosts to the other half."
        }
        (overview_figure(wired))
        @for (fabric, figures) in wired.design.fabrics.iter().zip(fabric_figures) {
            (fabric_section(wired, fabric, figures))
        }
        (roce_section(wired))
    })
}

/// Renders the lossless Ethernet settings of each group of switches that has them.
fn roce_section(wired: &WiredDesign) -> Markup {
    let sheets = &wired.analysis.summary.roce;
    let Some(first) = sheets.first() else {
        return html! {};
    };

    let headings = [
        "Switches",
        "MTU",
        "Priority",
        "ECN marking",
        "PFC headroom, each port",
    ];
    let rows = sheets.iter().map(|sheet| {
        cells![
            wired.design.group_title(sheet.group),
            format_thousands(sheet.mtu),
            sheet.priority,
            sheet.ecn_text(),
            on_separate_lines(&sheet.port_headroom_text())
        ]
    });

    html! {
        h3 { "Lossless Ethernet settings" }
        p {
            "Switches classify RoCE on DSCP " (first.dscp.data) ", and give congestion "
            "notifications, DSCP " (first.dscp.cnp) ", a strict-priority queue. "
            "Headroom is for the longest cable at each speed. "
            "Values marked est. are not the switch vendor's own: check them against its guide."
        }
        (table(&headings, 1, rows))
    }
}

/// Puts each item of a list with semicolons on its own line. A cell of figures never wraps, so a
/// switch with several port speeds would push its table off the page.
fn on_separate_lines(list: &str) -> Markup {
    html! { @for item in list.split("; ") { div { (item) } } }
}

/// Renders one fabric's description, its drawing and the table of its switches.
fn fabric_section(wired: &WiredDesign, fabric: &Fabric, figures: &FabricFigures) -> Markup {
    let accent = role_colour(Some(fabric.role));
    let is_on_cover = wired.design.fabrics.first() == Some(fabric);

    let rows = wired
        .design
        .switch_groups(fabric.id)
        .filter_map(|(group, _)| switch_group_row(wired, group));

    html! {
        div.whole {
            h3 style={ "color:" (accent) } { (fabric.name) }
            p { (describe_fabric(wired, fabric, figures)) }
            @if !is_on_cover { (topology_figure(wired, fabric)) }
            (table(&["Switches, and how they were sized", "Count", "Downlinks", "Uplinks", "Oversubscription"], 1, rows))
        }
    }
}

/// Returns a switch group's row: its count with the working, its links and its oversubscription.
fn switch_group_row(wired: &WiredDesign, group: &Group) -> Option<Vec<Markup>> {
    let figures = wired.analysis.summary.figures.group(group.id)?;
    let model = wired.model(wired.design.group_index(group.id)?);
    let name = format!("{}: {}", group.name, model.full_name());

    let installed = format_thousands(figures.count);
    let count = if figures.later > 0 {
        with_remark(
            installed,
            format!("and {} later", format_thousands(figures.later)),
        )
    } else {
        html! { (installed) }
    };

    Some(cells![
        with_remark(name, explanation_text(&figures.working)),
        count,
        links_or_dash(&figures.down),
        links_or_dash(&figures.up),
        or_dash(figures.oversubscription)
    ])
}

fn links_or_dash(links: &LinksBySpeed) -> String {
    or_dash(Some(links).filter(|links| links.link_count() > 0))
}

/// Says what a fabric carries and is built of, and gives its bandwidth if it is fully wired.
fn describe_fabric(wired: &WiredDesign, fabric: &Fabric, figures: &FabricFigures) -> String {
    let roles = wired
        .design
        .carried_roles(fabric)
        .into_iter()
        .map(|role| role.label().to_owned());
    let planes = if fabric.planes > 1 {
        format!(" in {} planes", fabric.planes)
    } else {
        String::new()
    };
    let mut text = format!(
        "It carries {} traffic on {}{planes}, over {} with {}.",
        join_as_list(roles, "and"),
        figures.switches.in_words(),
        fabric.technology.label(),
        fabric.routing.label()
    );
    if fabric.rail_groups.is_some() && figures.switches.spine > 0 {
        text += " Each rail of a scalable unit has its own leaves and spines.";
    }
    if figures.incomplete {
        return text + " It has errors, so its bandwidth is not given.";
    }

    for bundle in wired.design.bundles_on(fabric.id) {
        if bundle.joins_own_switches()
            && let Some(peers) = wired.analysis.summary.figures.bundle(bundle.id)
            && peers.links.link_count() > 0
        {
            text += &format!(" Its peer links are {}.", peers.links);
        }
    }
    if let Some(ratio) = figures.oversubscription {
        text += &format!(" The highest leaf oversubscription is {ratio}.");
    }
    if let Some(ratio) = figures.spine_oversubscription {
        text += &format!(" The highest spine oversubscription, towards the core, is {ratio}.");
    }

    text += &format!(" The bisection is {}.", figures.bisection);
    for bandwidth in &figures.per_gpu {
        text += &format!(
            " Each GPU has {} for {} across the fabric.",
            bandwidth.across,
            bandwidth.role.label()
        );
    }
    text
}
