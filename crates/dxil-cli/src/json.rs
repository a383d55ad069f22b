//! The JSON conventions that all subcommands share.

use std::fmt::Write;

use serde::Serialize;

/// The schema version. Adding keys does not change it.
const SCHEMA: u32 = 1;

/// The names of the flags in a `bitflags` value.
macro_rules! names {
    ($flags:expr) => {
        Vec::from_iter($flags.iter_names().map(|(name, _)| name))
    };
}
pub(crate) use names;

/// Formats an object as an indented document whose first key is `schema`.
///
/// Every control character in a string is escaped. JSON requires that only of those below U+0020,
/// but a terminal also acts on the others.
pub(crate) fn document(body: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }
    let document = Document { schema: SCHEMA, body };
    let plain = serde_json::to_string_pretty(&document).expect("every key is a string");
    let mut text = String::with_capacity(plain.len() + 1);
    for c in plain.chars() {
        if c.is_control() && c != '\n' {
            _ = write!(text, "\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text + "\n"
}
