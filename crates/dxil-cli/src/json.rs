//! JSON as every subcommand prints it.

use std::fmt::Write;

use serde_json::Value;

/// The value of each document's first key, `schema`. It stays while keys are only added.
pub(crate) const SCHEMA: u32 = 1;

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

/// The keys of both objects.
pub(crate) fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
