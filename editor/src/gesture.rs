//! Tracks a pointer on the canvas from press to release. One gesture ends in at most one outcome.

use closplan_core::design::GroupId;
use closplan_core::presentation::canvas::{Layout, Point, Rect, Viewport};

use crate::selection::Selection;

/// A pointer that moves no further than this is clicking, not dragging.
const CLICK_SLACK_PIXELS: f64 = 4.0;
/// How far above or below a card a line may end, in canvas units. Handles stick out of their card.
const HANDLE_REACH: f64 = 12.0;

/// What a pointer went down on.
#[derive(Clone, Debug, PartialEq)]
pub enum GestureTarget {
    /// The model with this id in the palette.
    Palette(String),
    /// The card of a group.
    Card(GroupId),
    /// The dot on a card that lines are drawn from.
    Handle(GroupId),
    /// The empty canvas.
    Background,
}

/// A gesture under way. Its points are in screen pixels, from the corner of the canvas's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Gesture {
    pointer_id: i32,
    target: GestureTarget,
    /// Whether Shift was down, which adds to the selection.
    adds_to_selection: bool,
    start: Point,
    position: Point,
    /// Whether the gesture has become a drag or a pinch, so that it is no longer a click.
    has_moved: bool,
    /// A second finger, which turns the gesture into a pinch.
    second_finger: Option<Finger>,
    /// Whether it is a finger on a page that scrolls. Its tap acts as a click does, but its swipe
    /// only pans sideways, and leaves up and down to the page.
    is_on_scrolling_page: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Finger {
    pointer_id: i32,
    position: Point,
}

/// What a finished gesture asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum GestureOutcome {
    /// The gesture has no effect.
    Nothing,
    /// Replace the selection.
    Select(Selection),
    /// Add a group of a model at a point. Without a point, the layout places the card.
    Add(String, Option<Point>),
    /// Move the cards of some groups by an offset on the canvas.
    Move(Vec<GroupId>, Point),
    /// Connect the group where a line began to the group where it ended.
    Connect(GroupId, GroupId),
    /// Offer the groups to connect to, because a handle was clicked and not dragged.
    OfferConnections(GroupId),
}

impl Gesture {
    /// Starts a gesture where a pointer goes down.
    pub fn press(
        pointer_id: i32,
        target: GestureTarget,
        position: Point,
        adds_to_selection: bool,
    ) -> Self {
        Self {
            pointer_id,
            target,
            adds_to_selection,
            start: position,
            position,
            has_moved: false,
            second_finger: None,
            is_on_scrolling_page: false,
        }
    }

    /// Makes this the gesture of a finger on a phone, where a swipe must never edit.
    pub fn on_scrolling_page(self) -> Self {
        Self {
            is_on_scrolling_page: true,
            ..self
        }
    }

    /// Adds a second finger. Whatever the first one was doing, the two of them pan and zoom.
    pub fn add_finger(&mut self, pointer_id: i32, position: Point) {
        if pointer_id == self.pointer_id {
            return;
        }

        self.target = GestureTarget::Background;
        self.adds_to_selection = false;
        self.has_moved = true;
        self.second_finger = Some(Finger {
            pointer_id,
            position,
        });
    }

    /// Whether a pointer takes part in the gesture.
    pub fn has_pointer(&self, pointer_id: i32) -> bool {
        self.pointer_id == pointer_id
            || self
                .second_finger
                .is_some_and(|finger| finger.pointer_id == pointer_id)
    }

    /// Follows a pointer, and returns the viewport after any panning or pinching.
    pub fn drag(&mut self, pointer_id: i32, to: Point, viewport: Viewport) -> Viewport {
        let old_position = self.position;
        let old_second_finger = self.second_finger;

        match &mut self.second_finger {
            Some(finger) if finger.pointer_id == pointer_id => finger.position = to,
            _ if self.pointer_id == pointer_id => self.position = to,
            _ => return viewport,
        }
        if (self.position - self.start).length() > CLICK_SLACK_PIXELS {
            self.has_moved = true;
        }

        if let Some(old_finger) = old_second_finger
            && let Some(finger) = self.second_finger
        {
            let before = [old_position, old_finger.position];
            let after = [self.position, finger.position];
            return pinched(viewport, before, after);
        }

        if self.is_on_scrolling_page {
            if !self.has_moved || matches!(self.target, GestureTarget::Palette(_)) {
                return viewport;
            }
            return viewport.panned(Point::new(self.position.x - old_position.x, 0.0));
        }

        // With Shift, a drag on the background draws a selection rectangle and does not pan.
        if self.target == GestureTarget::Background && !self.adds_to_selection {
            return viewport.panned(self.position - old_position);
        }
        viewport
    }

    /// Returns the id of the model that is being dragged from the palette, and its screen position.
    pub fn dragged_model(&self) -> Option<(&str, Point)> {
        match &self.target {
            GestureTarget::Palette(model_id) if self.is_dragging() => {
                Some((model_id, self.position))
            }
            _ => None,
        }
    }

    /// Returns the groups whose cards are being moved, and their offset on the canvas.
    ///
    /// Dragging a selected card moves all selected cards.
    pub fn dragged_cards(
        &self,
        selection: &Selection,
        viewport: Viewport,
    ) -> Option<(Vec<GroupId>, Point)> {
        let dragged_id = match self.target {
            GestureTarget::Card(id) if self.is_dragging() => id,
            _ => return None,
        };

        let groups = if selection.groups().contains(&dragged_id) {
            selection.groups().to_vec()
        } else {
            vec![dragged_id]
        };
        let offset = (self.position - self.start) * (1.0 / viewport.zoom);
        Some((groups, offset.snapped().into()))
    }

    /// Returns the group that a line is being drawn from, and the line's two ends on the canvas.
    pub fn dragged_wire(&self, viewport: Viewport) -> Option<(GroupId, Point, Point)> {
        let source_id = match self.target {
            GestureTarget::Handle(id) if self.is_dragging() => id,
            _ => return None,
        };

        let start = viewport.to_canvas(self.start);
        let end = viewport.to_canvas(self.position);
        Some((source_id, start, end))
    }

    /// Returns the selection rectangle on the canvas, if one is being drawn.
    pub fn marquee(&self, viewport: Viewport) -> Option<Rect> {
        let is_marquee = self.target == GestureTarget::Background
            && self.adds_to_selection
            && self.is_dragging();
        if !is_marquee {
            return None;
        }

        let start = viewport.to_canvas(self.start);
        let end = viewport.to_canvas(self.position);
        Some(Rect::between(start, end))
    }

    /// Ends the gesture. `frame_size` is the size of the canvas's frame on the screen.
    pub fn release(
        self,
        layout: &Layout,
        selection: &Selection,
        viewport: Viewport,
        frame_size: Point,
    ) -> GestureOutcome {
        if !self.has_moved {
            return self.click_outcome(selection);
        }
        if self.is_on_scrolling_page {
            return GestureOutcome::Nothing;
        }
        if let Some((groups, offset)) = self.dragged_cards(selection, viewport) {
            let offset = layout.offset_for_drag(&groups, offset);
            return GestureOutcome::Move(groups, offset);
        }
        if let Some(area) = self.marquee(viewport) {
            return GestureOutcome::Select(extended_by_area(selection, layout, area));
        }

        let drop_point = viewport.to_canvas(self.position);
        let frame = Rect {
            origin: Point::default(),
            size: frame_size,
        };
        match self.target {
            GestureTarget::Palette(model_id) if frame.contains(self.position) => {
                GestureOutcome::Add(model_id, Some(drop_point))
            }
            GestureTarget::Handle(source) => match other_card_near(layout, drop_point, source) {
                Some(destination) => GestureOutcome::Connect(source, destination),
                None => GestureOutcome::Nothing,
            },
            _ => GestureOutcome::Nothing,
        }
    }

    /// Whether the pointer is taking its target along.
    fn is_dragging(&self) -> bool {
        self.has_moved && !self.is_on_scrolling_page
    }

    /// Returns the outcome of a gesture whose pointer did not move.
    fn click_outcome(self, selection: &Selection) -> GestureOutcome {
        match self.target {
            GestureTarget::Palette(model_id) => GestureOutcome::Add(model_id, None),
            GestureTarget::Card(id) if self.adds_to_selection => {
                GestureOutcome::Select(selection.toggled(id))
            }
            GestureTarget::Card(id) => GestureOutcome::Select(Selection::Groups(vec![id])),
            GestureTarget::Handle(id) => GestureOutcome::OfferConnections(id),
            GestureTarget::Background if self.adds_to_selection => GestureOutcome::Nothing,
            GestureTarget::Background => GestureOutcome::Select(Selection::Nothing),
        }
    }
}

/// Pans a viewport with the midpoint of two fingers, and zooms it with the distance between them.
fn pinched(viewport: Viewport, before: [Point; 2], after: [Point; 2]) -> Viewport {
    let old_midpoint = (before[0] + before[1]) * 0.5;
    let midpoint = (after[0] + after[1]) * 0.5;

    // The distances are at least a pixel, so that fingers which meet still give a finite zoom.
    let old_distance = (before[0] - before[1]).length().max(1.0);
    let distance = (after[0] - after[1]).length().max(1.0);

    viewport
        .panned(midpoint - old_midpoint)
        .zoomed(distance / old_distance, midpoint)
}

/// Returns the selected groups together with those whose cards overlap an area.
fn extended_by_area(selection: &Selection, layout: &Layout, area: Rect) -> Selection {
    let mut groups = Vec::new();
    for (id, card) in layout.cards() {
        if card.overlap_area(area) > 0.0 || selection.groups().contains(&id) {
            groups.push(id);
        }
    }
    Selection::of_groups(groups)
}

/// Finds a group other than `source` whose card or handle is at a point on the canvas.
fn other_card_near(layout: &Layout, point: Point, source: GroupId) -> Option<GroupId> {
    [0.0, -HANDLE_REACH, HANDLE_REACH]
        .into_iter()
        .filter_map(|vertical_offset| layout.card_at(point + Point::new(0.0, vertical_offset)))
        .find(|id| *id != source)
}
