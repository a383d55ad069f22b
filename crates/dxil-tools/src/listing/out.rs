//! The comment lines that come before the module in a listing.

use std::fmt::{self, Write};

use dxil_core::Escaped;

/// The text so far.
#[derive(Default)]
pub(super) struct Out(pub(super) String);

impl Out {
    /// A line: `;` and then `text`.
    pub(super) fn line(&mut self, text: fmt::Arguments<'_>) {
        self.0.push(';');
        put(&mut self.0, text);
        self.0.push('\n');
    }

    pub(super) fn blank(&mut self) {
        self.0.push_str(";\n");
    }

    /// A title between two blank lines.
    pub(super) fn title(&mut self, title: impl fmt::Display) {
        self.blank();
        comment!(self, " {title}");
        self.blank();
    }

    /// A line that says why something is not listed.
    pub(super) fn note(&mut self, error: impl fmt::Display) {
        comment!(self, " error: {}", Escaped(error.to_string()));
    }

    /// What was read, or else `None` after a line that says why not.
    pub(super) fn or_note<T>(&mut self, read: Result<T, impl fmt::Display>) -> Option<T> {
        read.map_err(|error| self.note(error)).ok()
    }
}

/// Appends to a string, which cannot fail.
pub(super) fn put(out: &mut String, text: fmt::Arguments<'_>) {
    _ = out.write_fmt(text);
}

/// Displays a name, escaped, and then blanks up to a width. DXC counts the width in bytes.
pub(super) struct Padded<T>(pub(super) T, pub(super) usize);

impl<T: AsRef<[u8]>> fmt::Display for Padded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = Escaped(self.0.as_ref()).to_string();
        write!(f, "{text}{}", Blanks(self.1.saturating_sub(text.len())))
    }
}

/// Displays this many blanks. A width in a format string would write them one by one.
pub(super) struct Blanks(pub(super) usize);

impl fmt::Display for Blanks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RUN: &str = "                                ";
        for _ in 0..self.0 / RUN.len() {
            f.write_str(RUN)?;
        }
        f.write_str(&RUN[..self.0 % RUN.len()])
    }
}

/// Displays ASCII cells, each right-aligned in its width.
pub(super) struct Columns<'a>(pub(super) &'a [(&'a str, usize)]);

impl fmt::Display for Columns<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &(cell, width) in self.0 {
            Blanks(width.saturating_sub(cell.len())).fmt(f)?;
            f.write_str(cell)?;
        }
        Ok(())
    }
}

/// Displays items with a separator between them.
pub(super) struct Joined<I>(pub(super) I, pub(super) &'static str);

impl<I: Iterator<Item: fmt::Display> + Clone> fmt::Display for Joined<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.clone().enumerate() {
            f.write_str(if index == 0 { "" } else { self.1 })?;
            item.fmt(f)?;
        }
        Ok(())
    }
}

/// The name that a table gives a value.
pub(super) fn named<T: PartialEq>(table: &[(T, &'static str)], value: T) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == value).map(|&(_, name)| name)
}

/// The letters of the components in a mask, with a blank for each other.
pub(super) fn components(mask: u8) -> &'static str {
    const ALL: &str = "    x    y  xy    z x z  yz xyz    wx  w y wxy w  zwx zw yzwxyzw";
    &ALL[usize::from(mask % 16) * 4..][..4]
}

/// The entry of `table` for the value whose number is `raw`.
pub(super) fn spelling(table: &[&'static str], raw: u32) -> &'static str {
    table.get(raw as usize).unwrap_or(&"invalid")
}
