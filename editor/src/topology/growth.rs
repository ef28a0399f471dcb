//! Says what a fabric has room for, which its drawing leaves out.

use closplan_core::base::text::{format_count, join_as_list};
use closplan_core::design::{Design, FabricId, GroupId, Tier};
use closplan_core::pipeline::measure::DesignFigures;

/// Words a fabric's planned hosts and switches, if it has any.
pub fn planned_note(design: &Design, figures: &DesignFigures, fabric: FabricId) -> Option<String> {
    let planned_in = |id: GroupId| figures.group(id).map_or(0, |group| group.later);
    let is_host_here = |id: GroupId| {
        let mut bundles = design.bundles_on(fabric);
        bundles.any(|bundle| bundle.from == id && bundle.ports.is_some())
    };
    let mut terms = Vec::new();

    let groups = design.groups.iter().map(|group| group.id);
    let host_count: u32 = groups.filter(|id| is_host_here(*id)).map(planned_in).sum();
    if host_count > 0 {
        terms.push(format_count(host_count, "host", "hosts"));
    }

    let tiers = [
        (Tier::Leaf, "leaf", "leaves"),
        (Tier::Spine, "spine", "spines"),
        (Tier::Core, "core switch", "core switches"),
    ];
    for (tier, singular, plural) in tiers {
        let mut count = 0;
        for (group, settings) in design.switch_groups(fabric) {
            if settings.tier == tier {
                count += planned_in(group.id);
            }
        }

        if count > 0 {
            terms.push(format_count(count, singular, plural));
        }
    }

    (!terms.is_empty()).then(|| {
        let planned = join_as_list(terms, "and");
        format!("Planned and not drawn: {planned}. The fabric is sized for the whole plan.")
    })
}
