//! Points, rectangles, and the window onto the canvas.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use crate::design::CardPosition;

/// Cards snap to this many pixels.
const GRID: f64 = 4.0;

/// The size of the buttons in the top right corner of the frame.
const TOOLBAR_SIZE: Point = Point::new(230.0, 44.0);

/// The space that is left around a design when it is fitted to the frame, both sides together.
const FIT_MARGIN: Point = Point::new(24.0, 20.0);

const MIN_ZOOM: f64 = 0.04;
const MAX_ZOOM: f64 = 2.5;

/// A place or a distance, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// The point at `x` to the right and `y` down.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The distance from the origin.
    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The nearest position on the grid, as a design saves it.
    pub fn snapped(self) -> CardPosition {
        let snap = |pixels: f64| ((pixels / GRID).round() * GRID) as i32;
        CardPosition(snap(self.x), snap(self.y))
    }
}

impl From<CardPosition> for Point {
    fn from(CardPosition(x, y): CardPosition) -> Self {
        Self::new(x.into(), y.into())
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// A rectangle whose sides are horizontal and vertical.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The top left corner.
    pub origin: Point,
    pub size: Point,
}

impl Rect {
    /// The rectangle with two opposite corners.
    pub fn between(one: Point, other: Point) -> Self {
        let origin = Point::new(one.x.min(other.x), one.y.min(other.y));
        Self {
            origin,
            size: Point::new(one.x.max(other.x), one.y.max(other.y)) - origin,
        }
    }

    /// The smallest rectangle around some others. It is `None` if there are none.
    pub fn bounding_box(rects: impl IntoIterator<Item = Self>) -> Option<Self> {
        rects.into_iter().reduce(|one, other| {
            let top_left = Self::between(one.origin, other.origin).origin;
            let bottom_right =
                Self::between(one.bottom_right(), other.bottom_right()).bottom_right();
            Self::between(top_left, bottom_right)
        })
    }

    /// The corner opposite the origin.
    pub fn bottom_right(self) -> Point {
        self.origin + self.size
    }

    /// The middle of the rectangle.
    pub fn centre(self) -> Point {
        self.origin + self.size * 0.5
    }

    /// Whether a point is inside the rectangle or on its edge.
    pub fn contains(self, point: Point) -> bool {
        (self.origin.x..=self.bottom_right().x).contains(&point.x)
            && (self.origin.y..=self.bottom_right().y).contains(&point.y)
    }

    /// The point of the rectangle that is closest to another.
    pub fn nearest_point(self, point: Point) -> Point {
        Point::new(
            point.x.clamp(self.origin.x, self.bottom_right().x),
            point.y.clamp(self.origin.y, self.bottom_right().y),
        )
    }

    /// The area that two rectangles share.
    pub fn overlap_area(self, other: Self) -> f64 {
        let width =
            self.bottom_right().x.min(other.bottom_right().x) - self.origin.x.max(other.origin.x);
        let height =
            self.bottom_right().y.min(other.bottom_right().y) - self.origin.y.max(other.origin.y);
        width.max(0.0) * height.max(0.0)
    }

    /// The rectangle moved by a distance.
    pub(super) fn shifted(self, by: Point) -> Self {
        Self {
            origin: self.origin + by,
            ..self
        }
    }

    /// The rectangle with more room before its top left corner and after its bottom right one.
    pub fn grown(self, before: Point, after: Point) -> Self {
        Self::between(self.origin - before, self.bottom_right() + after)
    }
}

/// How the canvas is panned and zoomed. Screen points count from the corner of its frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub offset: Point,
    pub zoom: f64,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            offset: Point::default(),
            zoom: 1.0,
        }
    }
}

impl Viewport {
    /// Centres `content` in a frame, as large as fits up to `max_zoom`.
    pub fn fitting(content: Rect, frame: Point, max_zoom: f64) -> Self {
        Self::centring(content, Rect::between(Point::default(), frame), max_zoom)
    }

    /// Centres `content` in the part of a frame that is below its buttons.
    pub(super) fn fitting_below_toolbar(content: Rect, frame: Point, max_zoom: f64) -> Self {
        let below_toolbar = Rect::between(Point::new(0.0, TOOLBAR_SIZE.y - 8.0), frame);
        Self::centring(content, below_toolbar, max_zoom)
    }

    /// Centres `content` in a part of the frame, within a margin.
    fn centring(content: Rect, frame: Rect, max_zoom: f64) -> Self {
        let room = frame.size - FIT_MARGIN;
        let zoom = (room.x / content.size.x)
            .min(room.y / content.size.y)
            .clamp(MIN_ZOOM, max_zoom);
        let offset = frame.centre() - content.centre() * zoom;

        // Whole pixels keep text sharp.
        Self {
            offset: Point::new(offset.x.round(), offset.y.round()),
            zoom,
        }
    }

    /// The point of the canvas that is under a point of the screen.
    pub fn to_canvas(self, screen: Point) -> Point {
        (screen - self.offset) * (1.0 / self.zoom)
    }

    /// Where a point of the canvas is on the screen.
    pub fn to_screen(self, canvas: Point) -> Point {
        canvas * self.zoom + self.offset
    }

    /// The part of the canvas that a frame shows.
    pub fn visible_area(self, frame: Point) -> Rect {
        Rect::between(self.to_canvas(Point::default()), self.to_canvas(frame))
    }

    /// The part of the canvas that lies under a frame's buttons.
    pub(super) fn toolbar_area(self, frame: Point) -> Rect {
        let bottom_left = Point::new(frame.x - TOOLBAR_SIZE.x, TOOLBAR_SIZE.y);
        let top_right = Point::new(frame.x, 0.0);
        Rect::between(self.to_canvas(bottom_left), self.to_canvas(top_right))
    }

    /// Whether all of `content` is in a frame.
    pub fn is_fully_visible(self, content: Rect, frame: Point) -> bool {
        let frame = Rect {
            origin: Point::default(),
            size: frame,
        };
        frame.contains(self.to_screen(content.origin))
            && frame.contains(self.to_screen(content.bottom_right()))
    }

    /// The viewport after the least pan that brings `content` into a frame, within a margin. Content
    /// that is larger than the frame stays where it is.
    pub fn revealing(self, content: Rect, frame: Point) -> Self {
        let first = FIT_MARGIN * 0.5;
        let last = frame - first - content.size * self.zoom;
        if last.x < first.x || last.y < first.y {
            return self;
        }

        let corner = self.to_screen(content.origin);
        self.panned(Rect::between(first, last).nearest_point(corner) - corner)
    }

    /// The viewport after a drag of some screen pixels.
    pub fn panned(self, by: Point) -> Self {
        Self {
            offset: self.offset + by,
            ..self
        }
    }

    /// Zooms while what is under `anchor` stays there.
    pub fn zoomed(self, factor: f64, anchor: Point) -> Self {
        let zoom = (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        Self {
            offset: anchor - self.to_canvas(anchor) * zoom,
            zoom,
        }
    }
}
