//! JSON as every subcommand prints it.

use std::fmt::Write;

use serde_json::Value;

/// The names of a flag set's flags.
macro_rules! names {
    ($flags:expr) => {
        Vec::from_iter($flags.iter_names().map(|(name, _)| name))
    };
}
pub(crate) use names;

/// Indented, and with every control character of a string escaped, where JSON demands that of only some.
pub(crate) fn to_text(value: &Value) -> String {
    let mut text = String::new();
    for c in format!("{value:#}\n").chars() {
        match c.is_control() && c != '\n' {
            true => _ = write!(text, "\\u{:04x}", u32::from(c)),
            false => text.push(c),
        }
    }
    text
}
