//! The error for input that cannot be used: its kind, its place, and a message for the user.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// The Jaro-Winkler similarity, from 0 to 1, above which a known word is suggested.
const MIN_SUGGESTION_SIMILARITY: f64 = 0.78;
/// The most characters of a typed word that are compared with known words.
const MAX_COMPARED_CHARS: usize = 80;
/// The mark in [`InputError::on_screen`] that a field's label replaces.
const FIELD: &str = "<field>";

/// The reason that an input was rejected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct InputError {
    pub code: ErrorCode,
    pub place: ErrorPlace,
    /// Whole sentences for the user. Programs should go by `code` and `place`, never by this text.
    pub message: String,
    /// The same for the user of a form, where `message` speaks of JSON keys and their units.
    /// `<field>` stands for the field's label.
    #[serde(skip)]
    pub on_screen: Option<&'static str>,
}

/// The kind of fault that an input has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorCode {
    /// Text that does not parse as what was expected.
    Syntax,
    /// A value of the wrong kind, such as text for a number or a switch for a server.
    WrongType,
    UnknownKey,
    /// A name, id or number that refers to nothing.
    UnknownName,
    /// Something that is required is absent or empty.
    Missing,
    OutOfRange,
    Duplicate,
    /// Text that can be read in more than one way.
    Ambiguous,
    /// Settings that are each valid, but not together.
    Conflict,
    /// Input that is past a limit on size or on the number of entries.
    TooLarge,
    /// A kind of file that is not read here.
    UnsupportedFormat,
    /// Bytes that are not text in any encoding that is read.
    UnsupportedEncoding,
    /// A file or link in a newer version of the format.
    NewerVersion,
    /// A file or link that ends too soon.
    Truncated,
    Damaged,
    /// The input is well formed, but this design cannot do what is asked.
    Impossible,
    /// Traffic that must run has no working path, so the job stalls.
    NoPath,
    /// The disk, the browser or a worker failed.
    System,
}

/// Where in the input a fault lies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorPlace {
    /// The fault is in the input as a whole, or its place is unknown.
    None,
    /// A path into a JSON document, such as `options[0].groups[2].count`.
    JsonPath(String),
    /// A position in a text. Lines and columns count from 1.
    Text { line: usize, column: usize },
    /// A row of a table, counted from 1 as a spreadsheet numbers it.
    TableRow(u32),
    /// A field of a form, by its label.
    FormField(String),
    /// A flag of the command line, or a path as it was typed there.
    Argument(String),
    /// A part of the project.
    Design(DesignPart),
}

/// A part of a project. Groups, bundles and fabrics go by their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DesignPart {
    Group(u16),
    Bundle(u16),
    Fabric(u16),
    Room,
    StorageAccess,
    Workload,
    WhatIfSettings,
    CommercialTerms,
    Prices,
    Catalog,
}

impl From<DesignPart> for ErrorPlace {
    fn from(part: DesignPart) -> Self {
        Self::Design(part)
    }
}

impl ErrorPlace {
    /// Creates the place of a path into a JSON document.
    pub fn json_path(path: impl Into<String>) -> Self {
        Self::JsonPath(path.into())
    }

    /// Creates the place of a command-line flag or path.
    pub fn argument(argument: impl Into<String>) -> Self {
        Self::Argument(argument.into())
    }
}

impl InputError {
    /// Creates an error with no place.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            place: ErrorPlace::None,
            message: message.into(),
            on_screen: None,
        }
    }

    /// Gives the error a place, unless the code nearer to the fault has already given it one.
    #[must_use]
    pub fn at(mut self, place: impl Into<ErrorPlace>) -> Self {
        if self.place == ErrorPlace::None {
            self.place = place.into();
        }
        self
    }

    /// Records that the error was found inside the JSON value at `path`.
    ///
    /// The place `seeds` becomes `scenarios[0].seeds`, and an error with no place gets `path`.
    #[must_use]
    pub fn under(mut self, path: &str) -> Self {
        if let ErrorPlace::JsonPath(inner) = &mut self.place {
            *inner = format!("{path}.{inner}");
        }
        self.at(ErrorPlace::json_path(path))
    }

    /// Puts words before the message, and keeps the code and the place.
    #[must_use]
    pub fn introduced_by(mut self, words: impl Display) -> Self {
        self.message = format!("{words} {}", self.message);
        self
    }

    /// Words the error for a user who edited the field with this label, and has seen no JSON.
    #[must_use]
    pub fn for_field(mut self, label: &str) -> Self {
        if let Some(sentence) = self.on_screen.take() {
            self.message = sentence.replace(FIELD, label);
        }
        self
    }

    /// Words the error for a user who made an edit without a field, and has seen no JSON.
    #[must_use]
    pub fn for_screen(self) -> Self {
        self.for_field("The value")
    }
}

/// Lets a caller say where an error lies when the code that found it cannot know.
pub trait At {
    /// Gives an error a place unless it has one, as [`InputError::at`] does.
    #[must_use]
    fn at(self, place: impl Into<ErrorPlace>) -> Self;
}

impl<T> At for Result<T, InputError> {
    fn at(self, place: impl Into<ErrorPlace>) -> Self {
        self.map_err(|error| error.at(place))
    }
}

/// Lets serde read a single word as an enum's value.
impl serde::de::Error for InputError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(ErrorCode::Syntax, message.to_string())
    }

    /// Words the error for a word that is no value of an enum, and lists those that are.
    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        let expected = match known {
            [first, second] => format!("`{first}` or `{second}`"),
            _ => format!("one of `{}`", known.join("`, `")),
        };
        let message = format!("unknown value `{word}`, expected {expected}");
        Self::new(ErrorCode::UnknownName, message)
    }
}

/// Returns an [`InputError`] with a code and a formatted message unless a condition holds.
///
/// `key = "seeds"` after the code places the error at that JSON key. A message that names a key,
/// and that an edit can cause, has `on_screen = "…"` before that: see [`InputError::on_screen`].
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $code:ident, on_screen = $sentence:literal, $($rest:tt)+) => {
        let check = || -> Result<(), $crate::base::InputError> {
            $crate::ensure!($condition, $code, $($rest)+);
            Ok(())
        };
        if let Err(mut error) = check() {
            error.on_screen = Some($sentence);
            return Err(error);
        }
    };
    ($condition:expr, $code:ident, key = $key:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            let error = $crate::base::InputError::new($crate::base::ErrorCode::$code, format!($($message)+));
            return Err(error.under($key));
        }
    };
    ($condition:expr, $code:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::InputError::new($crate::base::ErrorCode::$code, format!($($message)+)));
        }
    };
}
pub use ensure;

/// Returns a sentence that suggests the known word nearest to a misspelt one.
///
/// The sentence starts with a space, ready to append. It is empty if no word is near enough.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed: String = typed
        .to_lowercase()
        .chars()
        .take(MAX_COMPARED_CHARS)
        .collect();

    // Of equally similar words, the last one wins.
    let mut best_word = None;
    let mut best_similarity = 0.0;
    for word in known {
        let similarity = strsim::jaro_winkler(&typed, word);
        if similarity > MIN_SUGGESTION_SIMILARITY && similarity >= best_similarity {
            best_word = Some(word);
            best_similarity = similarity;
        }
    }

    match best_word {
        Some(word) => format!(" Did you mean `{word}`?"),
        None => String::new(),
    }
}

/// Returns the item at an index that the user gave, or an error that states the valid range.
pub fn item_at_index<'a, T>(items: &'a [T], index: u32, noun: &str) -> Result<&'a T, InputError> {
    items
        .get(index as usize)
        .ok_or_else(|| no_such_index(&format!("There is no {noun} {index}."), items.len()))
}

/// Returns the error for an index that is past the end of `count` items. `fault` is the first
/// sentence of its message.
pub fn no_such_index(fault: &str, count: usize) -> InputError {
    let range = match count {
        0 => "The design has none.".to_owned(),
        count => format!("They count from 0 to {}.", count - 1),
    };
    InputError::new(ErrorCode::UnknownName, format!("{fault} {range}"))
}
