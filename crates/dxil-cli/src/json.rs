//! The JSON conventions that all subcommands share.

use std::fmt::Write;
use std::path::Path;

use serde::Serialize;

use crate::io::{Input, is_standard_stream};

/// The schema version. Adding keys does not change it.
const SCHEMA: u32 = 1;

/// The names of the flags in a `bitflags` value.
macro_rules! names {
    ($flags:expr) => {
        Vec::from_iter($flags.iter_names().map(|(name, _)| name))
    };
}
pub(crate) use names;

/// An input's path, with no escapes but JSON's, so that it can be opened.
pub(crate) fn path(path: &Path) -> String {
    if is_standard_stream(path) { Input::name_of(path) } else { path.display().to_string() }
}

/// Formats an object as an indented document whose first key is `schema`.
pub(crate) fn document(body: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }
    indented(Document { schema: SCHEMA, body }) + "\n"
}

/// Formats an item of a [`list_document`], so that many can be formatted in parallel.
pub(crate) fn list_item(item: impl Serialize) -> String {
    indented(item).replace('\n', "\n    ")
}

/// A document that has one list beside its `schema`.
pub(crate) fn list_document<'a>(key: &str, items: impl Iterator<Item = &'a str>) -> String {
    let mut text = format!("{{\n  \"schema\": {SCHEMA},\n  \"{key}\": [");
    for (index, item) in items.enumerate() {
        text += if index == 0 { "\n    " } else { ",\n    " };
        text += item;
    }
    text + "\n  ]\n}\n"
}

/// Every control character in a string is escaped. JSON requires that only of those below U+0020,
/// but a terminal also acts on the others.
fn indented(value: impl Serialize) -> String {
    let plain = serde_json::to_string_pretty(&value).expect("every key is a string");
    if plain.is_ascii() && !plain.contains('\x7f') {
        return plain;
    }
    let mut text = String::with_capacity(plain.len());
    for c in plain.chars() {
        if c.is_control() && c != '\n' {
            _ = write!(text, "\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}
