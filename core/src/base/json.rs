//! Writes JSON, which cannot fail for Closplan's types, and reads the trees that the code builds.
//!
//! `file_format::read_json` reads the JSON that people write.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

const ALWAYS_WRITTEN: &str = "every type here holds only strings, numbers and lists";

/// Serializes a value as compact JSON text.
pub fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect(ALWAYS_WRITTEN)
}

/// Serializes a value as a JSON tree.
pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect(ALWAYS_WRITTEN)
}

/// Serializes a value as indented JSON text, with its keys in the type's order and a final newline.
pub fn to_indented(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect(ALWAYS_WRITTEN) + "\n"
}

/// Reads a type from a JSON tree, by way of its text. `serde_json::from_value` would compile another
/// reader for the type and all that it holds, and add them to the page's download.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> serde_json::Result<T> {
    serde_json::from_str(&to_text(value))
}
