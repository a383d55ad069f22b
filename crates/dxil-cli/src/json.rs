//! JSON as every subcommand prints it.

use std::cell::RefCell;
use std::fmt::Write;

use serde::ser::{Serialize, SerializeMap, Serializer};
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

/// An object whose lists are made an item at a time as it is printed, since a tree takes kilobytes for each.
pub(crate) struct Object<'a>(Vec<Entries<'a>>);

enum Entries<'a> {
    Plain(Value),
    Object(&'static str, Object<'a>),
    List(&'static str, List<'a>),
}

struct List<'a>(RefCell<Box<dyn Iterator<Item = Object<'a>> + 'a>>);

impl From<Value> for Object<'_> {
    fn from(object: Value) -> Self {
        Self(vec![Entries::Plain(object)])
    }
}

impl<'a> Object<'a> {
    /// Adds the keys of another.
    pub(crate) fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub(crate) fn with_object(mut self, key: &'static str, object: Self) -> Self {
        self.0.push(Entries::Object(key, object));
        self
    }

    pub(crate) fn with_list(
        mut self,
        key: &'static str,
        items: impl Iterator<Item = impl Into<Self> + 'a> + 'a,
    ) -> Self {
        self.0.push(Entries::List(key, List(RefCell::new(Box::new(items.map(Into::into))))));
        self
    }

    /// Indented, and with every control character of a string escaped, where JSON demands that of only some.
    pub(crate) fn into_text(self) -> String {
        let plain = serde_json::to_string_pretty(&self).expect("every key is a string") + "\n";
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
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.0.iter().try_for_each(|entries| match entries {
            Entries::Plain(object) => {
                keys(object).try_for_each(|(key, value)| map.serialize_entry(key, value))
            }
            Entries::Object(key, object) => map.serialize_entry(key, object),
            Entries::List(key, list) => map.serialize_entry(key, list),
        })?;
        map.end()
    }
}

impl Serialize for List<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

/// The keys of an object and their values. Anything else has none.
pub(crate) fn keys(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
