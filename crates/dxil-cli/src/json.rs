//! JSON as every subcommand prints it.

use std::fmt::Write;

use serde::{Serialize, Serializer};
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
pub(crate) fn to_text(value: &impl Serialize) -> String {
    let plain = serde_json::to_string_pretty(value).expect("every key is a string") + "\n";
    let needs_escape = |c: char| c.is_control() && c != '\n';
    if !plain.contains(needs_escape) {
        return plain;
    }
    let mut text = String::new();
    for c in plain.chars() {
        match needs_escape(c) {
            true => _ = write!(text, "\\u{:04x}", u32::from(c)),
            false => text.push(c),
        }
    }
    text
}

/// An array whose items are made as it is printed.
pub(crate) struct List<F>(pub(crate) F);

impl<F: Fn() -> I, I: Iterator<Item = Value>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// The keys of an object and their values. Anything else has none.
pub(crate) fn keys(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// The keys of both objects.
pub(crate) fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
