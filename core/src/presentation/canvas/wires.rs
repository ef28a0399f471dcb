//! The lines between cards. Each stands for one bundle of links.

use super::curve::BezierCurve;
use super::design_index::DesignIndex;
use super::labels::{LabelForm, LabelPlacement, LabelSpace};
use super::routes::route_lines;
use super::severity::Severities;
use super::{CardDetail, Layout, Rect};
use crate::catalog::Role;
use crate::design::finding::{FindingSubject, Severity};
use crate::design::{Bundle, BundleId, Design, Group, Tier};
use crate::pipeline::DesignSummary;

/// A line's width grows with the square root of its bandwidth, between these, in pixels.
const MIN_LINE_WIDTH: f64 = 1.5;
const MAX_LINE_WIDTH: f64 = 11.0;

/// A screen draws no more than this many lines as objects of their own.
const MAX_DETAILED_WIRES: usize = 200;

/// A bundle, as the canvas draws it.
#[derive(Clone, Debug, PartialEq)]
pub struct Wire {
    pub id: BundleId,
    /// The role of its traffic, which gives it its colour.
    pub role: Role,
    /// Its curve, as an SVG path.
    pub path: String,
    pub width: f64,
    /// The names of its two groups, for those who cannot see the line.
    pub title: String,
    /// Its links and their bandwidth. It is empty if the line has no label.
    pub text: String,
    /// The oversubscription of the switches at its lower end.
    pub ratio: Option<String>,
    pub label_area: Rect,
    pub is_label_flipped: bool,
    pub label_form: LabelForm,
    /// Whether it is one of a crowd of lines, which a screen draws as one faint shape with no
    /// labels. Selecting a card brings its lines out of the crowd.
    pub is_in_crowd: bool,
    pub(super) curve: BezierCurve,
    /// The severity of its worst finding.
    pub severity: Option<Severity>,
}

/// What the lines are drawn from.
pub(super) struct WireSource<'a> {
    pub index: &'a DesignIndex<'a>,
    pub summary: &'a DesignSummary,
    pub severities: &'a Severities,
    pub selected: Option<FindingSubject>,
    /// An export draws every line and label in full, however many there are.
    pub is_on_screen: bool,
}

impl WireSource<'_> {
    /// Draws a line for each bundle, and puts each label where it hides least.
    pub fn lay_out(&self, layout: &Layout, space: &mut LabelSpace) -> Vec<Wire> {
        let design = self.index.design;
        let shown: Vec<&Bundle> = design
            .bundles
            .iter()
            .filter(|bundle| is_shown(design, bundle, self.selected))
            .collect();
        let curves = route_lines(&shown, layout);
        space.avoid_lines(&curves);

        let figures = self.summary.figures.bundles.iter();
        let largest = figures.map(|bundle| bundle.links.bandwidth()).max();
        let largest_gbps = largest.unwrap_or_default().0.max(1) as f64;

        let is_crowded = self.is_on_screen && shown.len() > MAX_DETAILED_WIRES;
        let mut detailed_count = 0;

        let mut wires = Vec::new();
        for (bundle, curve) in shown.into_iter().zip(curves) {
            let mut wire = self.bare_wire(bundle, curve, largest_gbps);

            let stands_out = self.touches_selection(bundle) && detailed_count < MAX_DETAILED_WIRES;
            wire.is_in_crowd = is_crowded && !stands_out;
            if wire.is_in_crowd {
                wire.path = curve.rough_svg_path();
            } else {
                wire.path = curve.svg_path();
                self.add_label(&mut wire, bundle, space);
                detailed_count += 1;
            }
            wires.push(wire);
        }
        wires
    }

    /// A bundle's line, with no path, title or label yet.
    fn bare_wire(&self, bundle: &Bundle, curve: BezierCurve, largest_gbps: f64) -> Wire {
        let figures = self.summary.figures.bundle(bundle.id);
        let gbps = figures.map_or(0, |figures| figures.links.bandwidth().0);
        let bandwidth_share = gbps as f64 / largest_gbps;

        let fabric = self.index.design.fabric_of_switch(bundle.to);
        let fabric_role = fabric.map(|fabric| fabric.role);

        Wire {
            id: bundle.id,
            role: bundle.ports.or(fabric_role).unwrap_or(Role::Compute),
            path: String::new(),
            width: MIN_LINE_WIDTH + (MAX_LINE_WIDTH - MIN_LINE_WIDTH) * bandwidth_share.sqrt(),
            title: String::new(),
            text: String::new(),
            ratio: None,
            label_area: Rect::default(),
            is_label_flipped: false,
            label_form: LabelForm::Full,
            is_in_crowd: false,
            curve,
            severity: self.severities.by_bundle.get(&bundle.id).copied(),
        }
    }

    /// Gives a line its title, and its label if it has one.
    fn add_label(&self, wire: &mut Wire, bundle: &Bundle, space: &mut LabelSpace) {
        wire.title = title_text(self.index.design, bundle);
        wire.text = label_text(self.summary, bundle, self.selected);
        wire.ratio = ratio_text(self.index, self.summary, bundle);

        let label = if wire.text.is_empty() {
            LabelPlacement::default()
        } else {
            let forms = self.label_forms(bundle, space.lettering.detail);
            space.place_label(wire.curve, wire.ratio.as_deref(), &wire.text, forms)
        };
        wire.label_area = label.area;
        wire.is_label_flipped = label.is_flipped;
        wire.label_form = label.form;
    }

    /// The forms that a bundle's label may take, the fullest first.
    fn label_forms(&self, bundle: &Bundle, detail: CardDetail) -> &'static [LabelForm] {
        use LabelForm::{Full, Links, Ratio, Tucked};
        let is_selected = self.selected == Some(FindingSubject::Bundle(bundle.id));

        match detail {
            CardDetail::Shape => &[Tucked],
            _ if is_selected || !self.is_on_screen => &[Full],
            CardDetail::Full => &[Full, Links, Ratio, Tucked],
            CardDetail::Brief => &[Links, Ratio, Tucked],
            CardDetail::Name => &[Tucked],
        }
    }

    /// Whether a bundle, a card at its end, or its fabric is selected.
    fn touches_selection(&self, bundle: &Bundle) -> bool {
        match self.selected {
            Some(FindingSubject::Bundle(id)) => id == bundle.id,
            Some(FindingSubject::Group(id)) => id == bundle.from || id == bundle.to,
            Some(FindingSubject::Fabric(id)) => {
                let fabric = self.index.design.fabric_of_switch(bundle.to);
                fabric.is_some_and(|fabric| fabric.id == id)
            }
            None => false,
        }
    }
}

/// Whether a bundle gets a line. Within a single group, only peer links do. Management reaches every
/// card, so its lines would hide the design. They are drawn only while they, their switches or their
/// fabric are selected.
fn is_shown(design: &Design, bundle: &Bundle, selected: Option<FindingSubject>) -> bool {
    if bundle.from == bundle.to {
        return bundle.joins_own_switches();
    }
    if bundle.ports != Some(Role::Management) {
        return true;
    }

    match selected {
        Some(FindingSubject::Bundle(id)) => id == bundle.id,
        Some(FindingSubject::Group(id)) => id == bundle.to,
        Some(FindingSubject::Fabric(id)) => design
            .fabric_of_switch(bundle.to)
            .is_some_and(|fabric| fabric.id == id),
        None => false,
    }
}

/// Names a line by its two groups, or a loop as the peer links of its one.
fn title_text(design: &Design, bundle: &Bundle) -> String {
    if bundle.joins_own_switches() {
        return FindingSubject::Bundle(bundle.id).title(design);
    }

    let from = design.group_title(bundle.from);
    format!("{from} to {}", design.group_title(bundle.to))
}

/// A line's links and bandwidth. A management line is labelled only while it is itself selected.
fn label_text(
    summary: &DesignSummary,
    bundle: &Bundle,
    selected: Option<FindingSubject>,
) -> String {
    let is_selected = selected == Some(FindingSubject::Bundle(bundle.id));
    if bundle.ports == Some(Role::Management) && !is_selected {
        return String::new();
    }

    match summary.figures.bundle(bundle.id) {
        Some(figures) if bundle.joins_own_switches() && figures.links.link_count() > 0 => {
            format!("{} peer links", figures.links)
        }
        Some(figures) => figures.links.label_with_bandwidth(),
        None => String::new(),
    }
}

/// The oversubscription to show on a bundle of uplinks. Host links have none, and nor has an exit
/// from the top of a fabric to an existing network. A linked pair's is on its peer links.
fn ratio_text(index: &DesignIndex, summary: &DesignSummary, bundle: &Bundle) -> Option<String> {
    if bundle.ports.is_some() {
        return None;
    }

    let design = index.design;
    let starts_at_leaves = design.group(bundle.from).and_then(Group::tier) == Some(Tier::Leaf);
    let is_exit = design.is_external_uplink(bundle)
        && (!starts_at_leaves || design.is_linked_pair(bundle.from));
    let is_beside_uplinks = bundle.joins_own_switches()
        && index.bundles_from(bundle.from).any(|other| {
            let leads_up = other.ports.is_none() && other.to != other.from;
            leads_up && !design.is_external_uplink(other)
        });
    if is_exit || is_beside_uplinks {
        return None;
    }

    let ratio = summary.figures.group(bundle.from)?.oversubscription?;
    Some(ratio.to_string())
}
