//! Errors and warnings with source snippets.

use std::fmt;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use dxil::Escaped;
use serde::{Serialize, Serializer};
use serde_json::json;

/// Each snippet scans the text, so diagnostics after this many give only a byte offset.
const MAX_SNIPPETS: usize = 50;

/// One error or warning. Spans are byte ranges in the text that it is rendered with.
#[derive(Debug)]
pub(crate) struct Diagnostic {
    message: String,
    is_warning: bool,
    code: Option<&'static str>,
    span: Option<Range<usize>>,
    /// The label under the span.
    label: String,
    related: Vec<(Range<usize>, String)>,
    notes: Vec<String>,
}

impl Diagnostic {
    pub(crate) fn error(message: impl fmt::Display) -> Self {
        let message = message.to_string();
        let (label, related, notes) = Default::default();
        Self { message, is_warning: false, code: None, span: None, label, related, notes }
    }

    pub(crate) fn warning(message: impl fmt::Display) -> Self {
        Self { is_warning: true, ..Self::error(message) }
    }

    /// Names the rule that is broken.
    pub(crate) fn with_code(self, code: &'static str) -> Self {
        Self { code: Some(code), ..self }
    }

    pub(crate) fn at(self, span: impl Into<Option<Range<usize>>>) -> Self {
        Self { span: span.into(), ..self }
    }

    /// Underlines and labels a secondary span.
    pub(crate) fn related(mut self, span: impl Into<Option<Range<usize>>>, label: &str) -> Self {
        self.related.extend(span.into().map(|span| (span, label.to_owned())));
        self
    }

    /// Adds labelled spans. The first is the primary one.
    pub(crate) fn with_labels<'a>(
        mut self,
        mut labels: impl Iterator<Item = (Range<usize>, &'a str)>,
    ) -> Self {
        if let Some((span, label)) = labels.next() {
            (self.span, self.label) = (Some(span), label.to_owned());
        }
        self.related.extend(labels.map(|(span, label)| (span, label.to_owned())));
        self
    }

    pub(crate) fn with_notes<'a>(self, notes: impl Iterator<Item = &'a str>) -> Self {
        Self { notes: notes.map(str::to_owned).collect(), ..self }
    }

    /// Renders this as an error value. `text` is the contents of the file called `name`.
    pub(crate) fn fail(self, name: &str, text: &str) -> Rendered {
        let position = self.span.as_ref().map(|span| {
            let before = &text[..text.floor_char_boundary(span.start)];
            let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
            (before.matches('\n').count() + 1, column)
        });
        Rendered { shown: self.render(name, text), message: self.message, position }
    }

    fn render(&self, name: &str, text: &str) -> String {
        let within = |span: &Range<usize>| {
            text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end.max(span.start))
        };
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let title = level.primary_title(&self.message);
        let group = Group::with_title(match self.code {
            Some(code) => title.id(code),
            None => title,
        });
        let group = match &self.span {
            None => group.element(Origin::path(name)),
            Some(span) => {
                let related = self.related.iter();
                let related =
                    related.map(|it| AnnotationKind::Context.span(within(&it.0)).label(&it.1));
                let snippet = Snippet::source(text).path(name);
                let label = Some(&self.label).filter(|label| !label.is_empty());
                let primary = AnnotationKind::Primary.span(within(span)).label(label);
                group.element(snippet.annotation(primary).annotations(related))
            }
        };
        let group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        // The renderer replaces only the control characters of ASCII.
        let shown = Renderer::plain().render(&[group]);
        Vec::from_iter(shown.lines().map(|line| Escaped(line).to_string())).join("\n")
    }
}

/// Prints diagnostics about `text`, from the file called `name`, and fails if any is an error.
pub(crate) fn report(
    name: &str,
    text: &str,
    diagnostics: impl IntoIterator<Item = Diagnostic>,
) -> Result<(), Reported> {
    let mut outcome = Ok(());
    for (index, mut diagnostic) in diagnostics.into_iter().enumerate() {
        if let Some(span) = diagnostic.span.take_if(|_| index >= MAX_SNIPPETS) {
            diagnostic.message += &format!(" (at byte {})", span.start);
        }
        print_line(&diagnostic.render(name, text));
        if !diagnostic.is_warning {
            outcome = Err(Reported);
        }
    }
    outcome
}

/// Writes to standard error. Unlike `eprintln!`, this does not panic if the stream is closed.
pub(crate) fn print_line(line: &str) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// `1 error` or `2 errors`.
pub(crate) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Exits as clap does, for a usage error that it cannot see.
pub(crate) fn usage_error(message: impl fmt::Display) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

/// Formats an error and its chain of sources.
pub(crate) fn describe(error: &anyhow::Error) -> Rendered {
    error.downcast_ref().cloned().unwrap_or_else(|| {
        let mut message = error.to_string();
        for source in error.chain().skip(1) {
            // The libraries' errors include their source's message in their own.
            let source = source.to_string();
            if !message.contains(&source) {
                message = format!("{message}: {source}");
            }
        }
        Rendered { shown: format!("error: {message}"), message, position: None }
    })
}

/// An error that is already formatted, and is printed as it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rendered {
    shown: String,
    /// The message, without the snippet.
    pub(crate) message: String,
    /// The line and the column in a text, counted from 1.
    pub(crate) position: Option<(usize, usize)>,
}

impl Serialize for Rendered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (line, column) = self.position.unzip();
        json!({"message": self.message, "line": line, "column": column}).serialize(serializer)
    }
}

impl fmt::Display for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

impl std::error::Error for Rendered {}

/// A failure whose diagnostics have been printed, so `main` only sets the exit code.
#[derive(Debug)]
pub(crate) struct Reported;

impl fmt::Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the input has errors")
    }
}

impl std::error::Error for Reported {}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::{Diagnostic, describe};

    #[test]
    fn each_source_is_shown_once() {
        let error = anyhow!("cut short").context("part DXIL: cut short").context("a.dxil");
        assert_eq!(describe(&error).to_string(), "error: a.dxil: part DXIL: cut short");
    }

    #[test]
    fn a_diagnostic_names_its_line_and_column_and_escapes_controls() {
        let shown = Diagnostic::error("bad").at(9..99).render("a.ll", "one\ntwo é\x1b\u{9b}");
        assert!(shown.starts_with("error: bad\n --> a.ll:2:5\n"), "{shown}");
        assert!(!shown.contains(['\x1b', '\u{9b}']), "{shown}");
    }
}
