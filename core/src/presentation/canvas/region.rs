//! The tinted region behind each fabric's switches, and its caption.

use super::auto_layout::{Spacing, peer_loop_room};
use super::design_index::DesignIndex;
use super::{CardDetail, Layout, Lettering, Point, Rect};
use crate::catalog::{Catalog, Role, Technology};
use crate::design::{Design, Fabric, FabricId, carries_rdma};
use crate::pipeline::measure::DesignFigures;

/// The space between a card and the edge of what surrounds it.
pub(super) const CARD_PADDING: Point = Point::new(20.0, 12.0);

const CAPTION_SPACE: Point = Point::new(0.0, 20.0);

/// A caption starts this far inside its region's corner.
const CAPTION_INSET: Point = Point::new(14.0, 4.0);

/// Describing a fabric reads every bundle, so with more fabrics than this they are only named.
const MAX_DESCRIBED_FABRICS: usize = 50;

/// The cards that are stacked behind a card rise this far above it.
const STACK_RISE: Point = Point::new(0.0, 6.0);

/// The tinted area behind a fabric's switches.
#[derive(Clone, Debug, PartialEq)]
pub struct FabricRegion {
    pub id: FabricId,
    pub role: Role,
    pub area: Rect,
    pub name: String,
    pub detail: String,
    /// The caption keeps away from the side that the hosts' lines come in by.
    pub is_caption_below: bool,
}

impl FabricRegion {
    /// The area of its caption. Only the fullest lettering has room for the detail.
    pub(super) fn caption_area(&self, lettering: Lettering) -> Rect {
        let mut width = lettering.width_of(&self.name) + CAPTION_INSET.x;
        if lettering.detail == CardDetail::Full {
            width += lettering.width_of(&self.detail);
        }

        let max_width = self.area.size.x - CAPTION_INSET.x;
        let size = Point::new(width.min(max_width), lettering.line_height());
        let mut inset = CAPTION_INSET;
        if self.is_caption_below {
            inset.y = self.area.size.y - size.y - CAPTION_INSET.y;
        }

        Rect {
            origin: self.area.origin + inset,
            size,
        }
    }
}

/// The region around a fabric's cards. A fabric with no switches has none.
pub(super) fn fabric_region(
    catalog: Catalog,
    index: &DesignIndex,
    figures: &DesignFigures,
    layout: &Layout,
    fabric: &Fabric,
) -> Option<FabricRegion> {
    let design = index.design;
    let switch_cards = design.switch_groups(fabric.id).filter_map(|(group, _)| {
        let loop_room = Point::new(peer_loop_room(index, group.id), 0.0);
        Some(layout.card(group.id)?.grown(Point::default(), loop_room))
    });
    let switches = Rect::bounding_box(switch_cards)?;

    let host_cards = design
        .switch_groups(fabric.id)
        .flat_map(|(group, _)| index.bundles_to(group.id))
        .filter(|bundle| design.fabric_of_switch(bundle.from).is_none())
        .filter_map(|bundle| layout.card(bundle.from));
    let is_caption_below =
        Rect::bounding_box(host_cards).is_some_and(|hosts| hosts.centre().y < switches.centre().y);

    let mut space_before = CARD_PADDING + STACK_RISE;
    let mut space_after = CARD_PADDING + Point::new(Spacing::of(design).label_overhang, 0.0);
    if is_caption_below {
        space_after = space_after + CAPTION_SPACE;
    } else {
        space_before = space_before + CAPTION_SPACE;
    }

    Some(FabricRegion {
        id: fabric.id,
        role: fabric.role,
        area: switches.grown(space_before, space_after),
        name: fabric.name.clone(),
        detail: describe_fabric(catalog, design, figures, fabric),
        is_caption_below,
    })
}

/// Describes a fabric in a few terms, such as `2 planes · 8 rails · RoCEv2 · ECMP`.
fn describe_fabric(
    catalog: Catalog,
    design: &Design,
    figures: &DesignFigures,
    fabric: &Fabric,
) -> String {
    if design.fabrics.len() > MAX_DESCRIBED_FABRICS {
        return String::new();
    }
    let mut terms = Vec::new();

    // The first role is the fabric's own, and any others are converged on it.
    for role in design.carried_roles(fabric).into_iter().skip(1) {
        terms.push(format!("with {}", role.label()));
    }

    let arrangements: Vec<_> = design
        .switch_groups(fabric.id)
        .filter_map(|(group, _)| figures.group(group.id))
        .map(|group| group.shape)
        .collect();
    let pods = arrangements
        .iter()
        .map(|arrangement| arrangement.pods)
        .max();
    let rails = arrangements
        .iter()
        .map(|arrangement| arrangement.rails)
        .max();

    let pod_noun = match fabric.rail_groups {
        Some(_) => "rail groups",
        None => "pods",
    };

    for (count, noun) in [
        (Some(fabric.planes), "planes"),
        (pods, pod_noun),
        (rails, "rails"),
    ] {
        if let Some(count @ 2..) = count {
            terms.push(format!("{count} {noun}"));
        }
    }
    if arrangements
        .iter()
        .any(|arrangement| arrangement.homing == 2)
    {
        terms.push("dual-homed".to_owned());
    }

    if fabric.role == Role::Management {
        terms.push("click for its lines".to_owned());
    } else {
        terms.push(transport_name(catalog, design, fabric).to_owned());
        terms.push(fabric.routing.title().to_owned());
    }

    terms.join(" · ")
}

/// Names what runs on a fabric.
fn transport_name(catalog: Catalog, design: &Design, fabric: &Fabric) -> &'static str {
    if fabric.technology == Technology::InfiniBand {
        "InfiniBand"
    } else if fabric.overlay.is_some() {
        "EVPN/VXLAN"
    } else if carries_rdma(catalog, design, fabric) {
        "RoCEv2"
    } else if fabric.role == Role::Frontend {
        "Ethernet"
    } else {
        "TCP"
    }
}
