//! The pan and zoom of a drawing, and the drag or pinch that changes them.

use closplan_core::presentation::canvas::{Point, Rect, Viewport};

/// At this zoom, the ports of the narrowest switch can be told apart.
const MAX_ZOOM: f64 = 12.0;
/// The least zoom, unless the drawing needs less to fit.
const MIN_ZOOM: f64 = 0.5;
/// The least zoom that is chosen to keep both ends of a path in view.
const MIN_TRACING_ZOOM: f64 = 0.7;
/// However far it is panned, this many pixels of the drawing stay in view.
const KEPT_IN_VIEW: f64 = 80.0;
/// The space between the frame's edge and something that is brought into view.
const EDGE_MARGIN: f64 = 32.0;
/// A pointer that moves no further than this is clicking, not dragging.
const CLICK_SLACK: f64 = 4.0;

/// A view of a drawing through a frame. Screen points count from the frame's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    pub viewport: Viewport,
    /// The size of the frame.
    pub frame: Point,
    /// The size of the drawing.
    pub content: Point,
}

impl Camera {
    /// Shows a drawing at its own size, so that its text can be read: centred if it fits, and
    /// otherwise from its top left corner.
    pub fn at_full_size(frame: Point, content: Point) -> Self {
        let camera = Self {
            viewport: Viewport::default(),
            frame,
            content,
        };
        camera.without_spare_room()
    }

    /// Shows the whole drawing, shrunk if it must be.
    pub fn fitted(mut self) -> Self {
        self.viewport.zoom = self.fitting_zoom();
        self.without_spare_room()
    }

    /// Follows a drag of some screen pixels.
    pub fn panned(mut self, by: Point) -> Self {
        let size = self.content * self.viewport.zoom;
        let wanted = self.viewport.offset + by;
        let limit = |offset: f64, size: f64, frame: f64| {
            offset.min(frame - KEPT_IN_VIEW).max(KEPT_IN_VIEW - size)
        };

        self.viewport.offset = Point::new(
            limit(wanted.x, size.x, self.frame.x),
            limit(wanted.y, size.y, self.frame.y),
        );
        self
    }

    /// Zooms while what is under `anchor` stays there.
    pub fn zoomed(mut self, factor: f64, anchor: Point) -> Self {
        let min_zoom = self.fitting_zoom().min(MIN_ZOOM);
        let zoom = (self.viewport.zoom * factor).clamp(min_zoom, MAX_ZOOM);

        self.viewport = Viewport {
            offset: anchor - self.viewport.to_canvas(anchor) * zoom,
            zoom,
        };
        self.panned(Point::default())
    }

    /// Zooms about an area of the drawing, and keeps it in view.
    pub fn zoomed_on(self, factor: f64, area: Rect) -> Self {
        let anchor = self.viewport.to_screen(area.centre());
        self.zoomed(factor, anchor).showing(area)
    }

    /// Brings two areas into view, and zooms out if it must. It is `None` if the text would then be
    /// too small to read.
    pub fn showing_both(mut self, one: Rect, other: Rect) -> Option<Self> {
        let ends = [one.bottom_right(), other.bottom_right()];
        let both = Rect::between(
            Point::new(
                one.origin.x.min(other.origin.x),
                one.origin.y.min(other.origin.y),
            ),
            Point::new(ends[0].x.max(ends[1].x), ends[0].y.max(ends[1].y)),
        );

        let across = (self.frame.x - EDGE_MARGIN) / both.size.x;
        let down = (self.frame.y - EDGE_MARGIN) / both.size.y;
        let widest_zoom = across.min(down).max(self.fitting_zoom());
        if widest_zoom < MIN_TRACING_ZOOM {
            return None;
        }

        let zoom = self.viewport.zoom.min(widest_zoom);
        self.viewport = Viewport {
            offset: self.frame * 0.5 - both.centre() * zoom,
            zoom,
        };
        Some(self.without_spare_room())
    }

    /// Pans no further than it takes to bring an area of the drawing into view.
    pub fn showing(self, area: Rect) -> Self {
        let start = self.viewport.to_screen(area.origin);
        let end = self.viewport.to_screen(area.bottom_right());
        let shift = |start: f64, end: f64, frame: f64| {
            if start < 0.0 {
                EDGE_MARGIN - start
            } else if end > frame {
                frame - EDGE_MARGIN - end
            } else {
                0.0
            }
        };

        self.panned(Point::new(
            shift(start.x, end.x, self.frame.x),
            shift(start.y, end.y, self.frame.y),
        ))
    }

    /// Puts an area a quarter of the way across the frame, which leaves room for what has opened
    /// to its right.
    pub fn leading_with(mut self, area: Rect) -> Self {
        let zoom = self.viewport.zoom;
        self.viewport.offset.x = self.frame.x / 4.0 - area.origin.x * zoom;
        self.without_spare_room().showing(area)
    }

    /// Returns where the frame starts and ends across the drawing, as shares of its width. It is
    /// `None` if the drawing is narrower than the frame.
    pub fn visible_shares(self) -> Option<[f64; 2]> {
        let width = self.content.x * self.viewport.zoom;
        let share = |screen: f64| ((screen - self.viewport.offset.x) / width).clamp(0.0, 1.0);

        (width > self.frame.x + 1.0).then(|| [share(0.0), share(self.frame.x)])
    }

    /// Returns the zoom at which the whole drawing is in view. It never magnifies.
    fn fitting_zoom(self) -> f64 {
        let across = self.frame.x.max(1.0) / self.content.x.max(1.0);
        let down = self.frame.y.max(1.0) / self.content.y.max(1.0);
        across.min(down).min(1.0)
    }

    /// Centres the drawing where it is smaller than the frame, and elsewhere fills the frame.
    fn without_spare_room(mut self) -> Self {
        let spare = self.frame - self.content * self.viewport.zoom;
        let place = |offset: f64, spare: f64| {
            if spare >= 0.0 {
                spare / 2.0
            } else {
                offset.clamp(spare, 0.0)
            }
        };

        let offset = self.viewport.offset;
        self.viewport.offset = Point::new(place(offset.x, spare.x), place(offset.y, spare.y));
        self
    }
}

/// The pointers that are down on a drawing. One pans it, and two pinch it as well.
#[derive(Clone, Debug, Default)]
pub struct Drag {
    pointers: Vec<Pointer>,
    start: Point,
    /// Whether the last press became a drag or a pinch, so that its release is no click.
    pub has_moved: bool,
}

#[derive(Clone, Copy, Debug)]
struct Pointer {
    id: i32,
    position: Point,
}

impl Drag {
    /// Notes a pointer that goes down. The primary one starts a new drag.
    pub fn press(&mut self, id: i32, position: Point, is_primary: bool) {
        if is_primary {
            self.pointers.clear();
            self.start = position;
        }

        self.pointers.push(Pointer { id, position });
        self.has_moved = self.pointers.len() > 1;
    }

    /// Follows a pointer, and returns the camera after it. It is `None` if the pointer is not down,
    /// or has hardly moved yet.
    pub fn follow(&mut self, id: i32, position: Point, camera: Camera) -> Option<Camera> {
        let index = self.pointers.iter().position(|pointer| pointer.id == id)?;
        self.has_moved |= (position - self.start).length() > CLICK_SLACK;
        if !self.has_moved {
            return None;
        }

        let before = std::mem::replace(&mut self.pointers[index].position, position);
        let Some(other) = self.pointers.iter().find(|pointer| pointer.id != id) else {
            return Some(camera.panned(position - before));
        };

        // The distances are at least a pixel, so that fingers which meet still give a finite zoom.
        let distance = |finger: Point| (finger - other.position).length().max(1.0);
        let midpoint = (position + other.position) * 0.5;
        let panned = camera.panned((position - before) * 0.5);
        Some(panned.zoomed(distance(position) / distance(before), midpoint))
    }

    /// Notes that a pointer is up.
    pub fn release(&mut self, id: i32) {
        self.pointers.retain(|pointer| pointer.id != id);
    }

    /// Whether any pointer is down.
    pub fn is_under_way(&self) -> bool {
        !self.pointers.is_empty()
    }
}
