//! The fabrics, groups and links in `closplan report`.

use closplan_core::base::units::format_thousands;
use closplan_core::design::{Design, Fabric};
use closplan_core::pipeline::measure::{DesignFigures, FabricFigures};
use serde_json::{Value, json};

use crate::table::{or_dash, section};

/// Describes each fabric's switches, links and bandwidth.
pub fn fabrics_json(design: &Design, figures: &DesignFigures) -> Value {
    let fabrics = design.fabrics.iter().zip(&figures.fabrics);
    fabrics
        .map(|(fabric, fabric_figures)| fabric_json(design, fabric, fabric_figures))
        .collect()
}

/// Describes each group's model and count, and how the count was reached.
pub fn groups_json(design: &Design, figures: &DesignFigures) -> Value {
    let mut groups = Vec::new();
    for (group, group_figures) in design.groups.iter().zip(&figures.groups) {
        groups.push(json!({
            "name": design.group_and_fabric(group.id),
            "model": group.model,
            "count": group_figures.count,
            "later": group_figures.later,
            "oversubscription": group_figures.oversubscription,
            "working": group_figures.working.plain_steps(),
            "layouts": group_figures.layouts.plain_steps(),
        }));
    }
    Value::Array(groups)
}

/// Describes each bundle's ends, links and bandwidth.
pub fn bundles_json(design: &Design, figures: &DesignFigures) -> Value {
    let mut bundles = Vec::new();
    for (bundle, bundle_figures) in design.bundles.iter().zip(&figures.bundles) {
        let links = &bundle_figures.links;
        bundles.push(json!({
            "from": design.group_and_fabric(bundle.from),
            "to": design.group_and_fabric(bundle.to),
            "links": links.link_count(),
            "gbps": links.fastest_speed(),
            "total_gbps": links.bandwidth(),
        }));
    }
    Value::Array(bundles)
}

/// Formats a row of switch counts and bandwidth for each fabric.
pub fn fabrics_table(design: &Design, figures: &DesignFigures) -> String {
    let header = [
        "Fabric",
        "Leaves",
        "Spines",
        "Core",
        "Oversubscription",
        "Per GPU",
        "Bisection",
        "Free ports",
    ];
    let fabrics = design.fabrics.iter().zip(&figures.fabrics);
    let rows = fabrics.map(|(fabric, fabric_figures)| fabric_row(fabric, fabric_figures));
    section("Fabrics", header, rows)
}

/// Formats a row for each bundle of links.
pub fn links_table(design: &Design, figures: &DesignFigures) -> String {
    let bundles = design.bundles.iter().zip(&figures.bundles);
    let rows = bundles.map(|(bundle, bundle_figures)| {
        [
            design.group_title(bundle.from),
            design.group_title(bundle.to),
            bundle_figures.links.label_with_bandwidth(),
        ]
    });
    section("Links", ["From", "To", "Links"], rows)
}

/// Describes one fabric. Its bandwidth per GPU is that of its main role.
fn fabric_json(design: &Design, fabric: &Fabric, figures: &FabricFigures) -> Value {
    // The first role that a fabric carries is its main one.
    let roles = design.carried_roles(fabric);
    let other_roles = &roles[1..];
    let per_gpu = figures.per_gpu(fabric.role);

    json!({
        "name": fabric.name,
        "role": fabric.role,
        "also": other_roles,
        "technology": fabric.technology,
        "planes": fabric.planes,
        "switches": {
            "leaf": figures.switches.leaf,
            "spine": figures.switches.spine,
            "core": figures.switches.core,
        },
        "links": {
            "host": figures.links.host,
            "leaf_spine": figures.links.leaf_spine,
            "spine_core": figures.links.spine_core,
            "other": figures.links.other,
        },
        "oversubscription": figures.oversubscription,
        "spine_oversubscription": figures.spine_oversubscription,
        "host_gbps": figures.host_bandwidth,
        "gbps_per_gpu": per_gpu.map(|bandwidth| bandwidth.across),
        "bisection_gbps": figures.bisection,
        "free_cages": figures.free_cages,
        "incomplete": figures.incomplete,
    })
}

/// Formats one fabric's row, in the order of the header in [`fabrics_table`].
fn fabric_row(fabric: &Fabric, figures: &FabricFigures) -> [String; 8] {
    let mut name = fabric.name.clone();
    if figures.incomplete {
        name += " (incomplete)";
    }
    let per_gpu = figures.per_gpu(fabric.role);

    [
        name,
        format_thousands(figures.switches.leaf),
        format_thousands(figures.switches.spine),
        format_thousands(figures.switches.core),
        or_dash(figures.oversubscription),
        or_dash(per_gpu.map(|bandwidth| bandwidth.across)),
        figures.bisection.to_string(),
        format_thousands(figures.free_cages),
    ]
}
