//! Everything that the canvas draws, worked out from the design, its figures and its layout.

use super::badges::{BottleneckBadge, JobBottleneck, place_badges};
use super::design_index::DesignIndex;
use super::labels::{LabelForm, LabelSpace};
use super::region::{CARD_PADDING, FabricRegion, fabric_region};
use super::severity::Severities;
use super::wires::{Wire, WireSource};
use super::{CARD_SIZE, Layout, Lettering, Point, Rect, Viewport};
use crate::base::text::format_count;
use crate::base::units::format_thousands;
use crate::catalog::{Model, Role};
use crate::design::finding::{FindingSubject, Severity};
use crate::design::{DeviceCount, Group, GroupId, Ownership, Project};
use crate::pipeline::DesignSummary;
use crate::pipeline::measure::{CageUse, GroupFigures};

/// The room that is kept above a card and to its right, for the cards that are stacked behind it.
const STACK_OVERHANG: f64 = 8.0;

/// The screen that a scene is drawn for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Screen {
    pub lettering: Lettering,
    /// The size of the canvas's frame, in pixels. It is zero until the frame has been measured.
    pub frame_size: Point,
}

/// What the canvas draws, in layers from the back to the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CanvasScene {
    pub regions: Vec<FabricRegion>,
    pub wires: Vec<Wire>,
    pub cards: Vec<Card>,
    pub badges: Vec<BottleneckBadge>,
}

/// A group of like devices, as the canvas draws it.
#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub id: GroupId,
    /// The main role of its fabric, which gives it its colour.
    pub role: Option<Role>,
    pub origin: Point,
    pub name: String,
    /// The name with its fabric, for those who cannot see the region.
    pub title: String,
    pub model: String,
    /// The model's name without its vendor, for where there is little room.
    pub short_model: String,
    /// How many devices it has. It is `None` until the design has been sized.
    pub count: Option<u32>,
    pub remark: Option<CardRemark>,
    /// Whether the group stands for an existing network.
    pub is_external: bool,
    pub faceplate: Vec<CageUse>,
    /// The severity of its worst finding.
    pub severity: Option<Severity>,
}

/// The note in a card's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CardRemark {
    Existing,
    /// How many more devices are planned.
    Later(u32),
    AutoCount,
    PinnedCount,
    Gpus(u32),
}

impl Card {
    /// The part of the canvas that it covers.
    pub fn area(&self) -> Rect {
        Rect {
            origin: self.origin,
            size: CARD_SIZE,
        }
    }

    /// The words in the card's corner.
    pub fn remark_text(&self) -> String {
        match self.remark {
            None => String::new(),
            Some(CardRemark::Existing) => "existing".to_owned(),
            Some(CardRemark::Later(count)) => format!("+{} later", format_thousands(count)),
            Some(CardRemark::AutoCount) => "auto".to_owned(),
            Some(CardRemark::PinnedCount) => "pinned".to_owned(),
            Some(CardRemark::Gpus(count)) => format_count(count, "GPU", "GPUs"),
        }
    }
}

impl CanvasScene {
    /// Works out the scene for an export, which has room for every label. `summary` may be an edit
    /// behind the project, and what it lacks is then drawn without figures.
    pub fn new(
        project: &Project,
        summary: &DesignSummary,
        bottlenecks: &[JobBottleneck],
        layout: &Layout,
        selected: Option<FindingSubject>,
    ) -> Self {
        Self::for_screen(project, summary, bottlenecks, layout, selected, None)
    }

    /// Works out the scene. On a screen, a label that has no room says less.
    pub fn for_screen(
        project: &Project,
        summary: &DesignSummary,
        bottlenecks: &[JobBottleneck],
        layout: &Layout,
        selected: Option<FindingSubject>,
        screen: Option<Screen>,
    ) -> Self {
        let design = project.design();
        let index = DesignIndex::new(design);
        let severities = Severities::of(summary);
        let mut scene = Self::default();

        for fabric in &design.fabrics {
            let region = fabric_region(project.catalog(), &index, &summary.figures, layout, fabric);
            scene.regions.extend(region);
        }
        for group in &design.groups {
            let severity = severities.by_group.get(&group.id).copied();
            scene
                .cards
                .extend(card(project, summary, layout, group, severity));
        }

        let mut space = scene.label_space(screen);
        let wires = WireSource {
            index: &index,
            summary,
            severities: &severities,
            selected,
            is_on_screen: screen.is_some(),
        };
        scene.wires = wires.lay_out(layout, &mut space);

        // A bottleneck that was found in a design which is only partly wired would mislead.
        if !summary.has_errors() && space.lettering.has_labels() {
            scene.badges = place_badges(bottlenecks, layout, &scene.wires, &mut space);
        }
        scene
    }

    /// The area of the cards and the regions, which is what a screen is fitted to. It is the same
    /// at every zoom, and `None` for an empty design.
    pub fn outline(&self) -> Option<Rect> {
        let cards = self.cards.iter();
        let cards = cards.map(|card| card.area().grown(CARD_PADDING, CARD_PADDING));

        Rect::bounding_box(cards.chain(self.regions.iter().map(|region| region.area)))
    }

    /// The viewport that shows the whole design in a frame, with none of it under the frame's
    /// buttons. It is `None` for an empty design.
    pub fn fitted_to(&self, frame_size: Point) -> Option<Viewport> {
        let outline = self.outline()?;
        let fitted = Viewport::fitting(outline, frame_size);

        let toolbar = fitted.toolbar_area(frame_size);
        let regions = self.regions.iter().map(|region| region.area);
        let mut areas = self.cards.iter().map(Card::area).chain(regions);

        if areas.any(|area| area.overlap_area(toolbar) > 0.0) {
            return Some(Viewport::fitting_below_toolbar(outline, frame_size));
        }
        Some(fitted)
    }

    /// The area of everything that is drawn. It is `None` for an empty design.
    pub fn bounds(&self) -> Option<Rect> {
        let mut areas = vec![self.outline()?];

        for wire in &self.wires {
            if !wire.text.is_empty() && wire.label_form != LabelForm::Tucked {
                areas.push(wire.label_area);
            }
        }
        areas.extend(self.badges.iter().map(|badge| badge.area));

        Rect::bounding_box(areas)
    }

    /// The room that the cards and the captions leave for labels. On a screen it ends where the
    /// fitted view does.
    fn label_space(&self, screen: Option<Screen>) -> LabelSpace {
        let lettering = screen.map_or(Lettering::at_zoom(1.0), |screen| screen.lettering);
        let mut space = LabelSpace::new(lettering, None);

        if let Some(Screen { frame_size, .. }) = screen
            && frame_size.x > 0.0
            && let Some(fitted) = self.fitted_to(frame_size)
        {
            space = LabelSpace::new(lettering, Some(fitted.visible_area(frame_size)));
            space.take(fitted.toolbar_area(frame_size));
        }

        for card in &self.cards {
            let above = Point::new(0.0, STACK_OVERHANG);
            let to_the_right = Point::new(STACK_OVERHANG, 0.0);
            space.take(card.area().grown(above, to_the_right));
        }
        for region in &self.regions {
            space.take(region.caption_area(lettering));
        }
        space
    }
}

/// Describes a group's card, or gives `None` if the group has no known model or no place.
fn card(
    project: &Project,
    summary: &DesignSummary,
    layout: &Layout,
    group: &Group,
    severity: Option<Severity>,
) -> Option<Card> {
    let design = project.design();
    let model = project.catalog().model(&group.model)?;
    let figures = summary.figures.group(group.id);

    Some(Card {
        id: group.id,
        role: design.fabric_of_switch(group.id).map(|fabric| fabric.role),
        origin: layout.card(group.id)?.origin,
        name: design.group_label(group.id),
        title: design.group_title(group.id),
        model: model.full_name(),
        short_model: model.name.clone(),
        count: figures.map(|figures| figures.count),
        remark: card_remark(group, &model, figures),
        is_external: group.ownership == Ownership::External,
        faceplate: figures.map_or(Vec::new(), |figures| figures.faceplate.clone()),
        severity,
    })
}

/// Chooses the one thing that is most worth saying in a card's corner.
fn card_remark(group: &Group, model: &Model, figures: Option<&GroupFigures>) -> Option<CardRemark> {
    let planned_devices = figures.map_or(0, |figures| figures.later);
    let gpus = figures.map_or(0, |figures| figures.gpus);

    if group.ownership == Ownership::External {
        Some(CardRemark::Existing)
    } else if planned_devices > 0 {
        Some(CardRemark::Later(planned_devices))
    } else if group.count == DeviceCount::Auto {
        Some(CardRemark::AutoCount)
    } else if model.is_switch() {
        Some(CardRemark::PinnedCount)
    } else if gpus > 0 {
        Some(CardRemark::Gpus(gpus))
    } else {
        None
    }
}
