//! Text with its place in a drawing.

use serde::{Deserialize, Serialize};

use crate::presentation::canvas::{Point, Rect};

/// One line of text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub text: String,
    /// A point on the text's baseline.
    pub at: Point,
    pub alignment: Alignment,
    pub style: LabelStyle,
}

impl Label {
    /// Estimates the area that the text covers.
    pub fn area(&self) -> Rect {
        let font_size = self.style.font_size();
        let width = self.style.width_of(&self.text);
        let width_before_point = match self.alignment {
            Alignment::Start => 0.0,
            Alignment::Middle => width / 2.0,
            Alignment::End => width,
        };

        // A quarter of the font size is for the letters that hang below the baseline.
        Rect {
            origin: self.at - Point::new(width_before_point, font_size),
            size: Point::new(width, font_size * 1.25),
        }
    }
}

/// The part of a label that lies at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alignment {
    Start,
    Middle,
    End,
}

impl Alignment {
    /// Returns the value of SVG's `text-anchor`.
    pub fn text_anchor(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Middle => "middle",
            Self::End => "end",
        }
    }
}

/// The size and weight of a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LabelStyle {
    /// The bold name of a frame.
    Title,
    /// The bold first line of a box.
    Name,
    /// Secondary text, in a muted colour.
    Detail,
}

impl LabelStyle {
    /// Returns the font size, in pixels.
    pub fn font_size(self) -> f64 {
        match self {
            Self::Title => 13.0,
            Self::Name => 12.0,
            Self::Detail => 11.0,
        }
    }

    /// Estimates a text's width, since no font is at hand to measure it with.
    pub fn width_of(self, text: &str) -> f64 {
        text.chars().count() as f64 * self.letter_width()
    }

    /// Shortens a text to about `width`. It loses its middle, since host names differ at the end.
    pub(super) fn shortened(self, text: &str, width: f64) -> String {
        const KEPT_AT_END: usize = 10;

        let letters: Vec<char> = text.chars().collect();
        let room = (width / self.letter_width()).round() as usize;
        if letters.len() <= room {
            return text.to_owned();
        }

        let end_length = KEPT_AT_END.min(room / 2);
        let start_length = room.saturating_sub(end_length + 1);
        let start: String = letters[..start_length].iter().collect();
        let end: String = letters[letters.len() - end_length..].iter().collect();
        format!("{start}…{end}")
    }

    /// Joins as many of the first terms as fit whole in `width`.
    pub(super) fn leading_terms(self, terms: &[String], width: f64) -> String {
        (1..=terms.len())
            .rev()
            .map(|count| terms[..count].join(" · "))
            .find(|text| self.width_of(text) <= width)
            .unwrap_or_default()
    }

    /// Returns the mean width of a letter, with a little to spare.
    fn letter_width(self) -> f64 {
        match self {
            Self::Title => 7.5,
            Self::Name => 7.0,
            Self::Detail => 6.0,
        }
    }
}
