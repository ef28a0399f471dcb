//! How large the canvas's text is, and how much a card says, at each zoom.
//!
//! Text never shrinks past reading. As the zoom falls it grows against its card, which then shows
//! less.

/// No text is drawn smaller than this on the screen, in pixels.
const MIN_SCREEN_PIXELS: f64 = 11.0;

/// The size of the smallest text at full zoom, in canvas units.
const BASE_FONT_SIZE: f64 = 12.0;

/// The largest font size at which a card still has room for each level of detail.
const DETAIL_UP_TO_FONT_SIZE: [(f64, CardDetail); 3] = [
    (15.0, CardDetail::Full),
    (28.0, CardDetail::Brief),
    (50.0, CardDetail::Name),
];

/// The mean width of a letter, as a share of the font size. It measures text without a browser.
const MEAN_LETTER_WIDTH: f64 = 6.4 / BASE_FONT_SIZE;

/// The height of a line of text, as a share of the font size.
const LINE_HEIGHT: f64 = 1.3;

/// How much a card says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardDetail {
    /// Its name, count, model, remark and faceplate.
    Full,
    /// Its name, over its count and the model's short name.
    Brief,
    Name,
    /// No text fits, on a card or anywhere else.
    Shape,
}

/// The text of the canvas at one zoom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lettering {
    /// The size of the smallest text, in canvas units.
    pub font_size: f64,
    pub detail: CardDetail,
}

impl Lettering {
    /// The lettering at a zoom. Its size moves in whole steps, so that most changes of zoom lay
    /// nothing out again.
    pub fn at_zoom(zoom: f64) -> Self {
        let font_size = (MIN_SCREEN_PIXELS / zoom).ceil().max(BASE_FONT_SIZE);

        for (max_font_size, detail) in DETAIL_UP_TO_FONT_SIZE {
            if font_size <= max_font_size {
                return Self { font_size, detail };
            }
        }
        Self {
            font_size: BASE_FONT_SIZE,
            detail: CardDetail::Shape,
        }
    }

    /// Whether lines have labels, and bottlenecks have badges.
    pub(super) fn has_labels(self) -> bool {
        matches!(self.detail, CardDetail::Full | CardDetail::Brief)
    }

    /// The width of some text, in canvas units.
    pub(super) fn width_of(self, text: &str) -> f64 {
        text.chars().count() as f64 * MEAN_LETTER_WIDTH * self.font_size
    }

    /// The height of one line of text, in canvas units.
    pub(super) fn line_height(self) -> f64 {
        self.font_size * LINE_HEIGHT
    }
}
