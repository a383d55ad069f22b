//! A YAML tree with source spans, whose reader rejects unknown keys.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use dxil::Escaped;
use dxil::limits::MAX_NESTING;
use granit_parser::{Event, Parser};

/// An error in a job file, with its byte range.
pub(super) struct JobError {
    pub(super) span: Range<usize>,
    pub(super) message: String,
}

pub(super) type Result<T> = std::result::Result<T, JobError>;

pub(super) struct Node<'a> {
    span: Range<usize>,
    content: Content<'a>,
}

enum Content<'a> {
    Scalar(Cow<'a, str>),
    List(Vec<Node<'a>>),
    /// Alternating keys and values.
    Map(Vec<Node<'a>>),
}

/// Parses a text that holds exactly one document.
pub(super) fn parse(text: &str) -> Result<Node<'_>> {
    let (mut open, mut root) = (Vec::<Node<'_>>::new(), None);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let at = error.marker().byte_offset().unwrap_or(0);
            JobError { span: at..at, message: error.info().to_string() }
        })?;
        let node = |content| Node { span: span.byte_range().unwrap_or_default(), content };
        let finished = match event {
            Event::Scalar { value, .. } => Some(node(Content::Scalar(value))),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => open.pop(),
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                let is_list = matches!(event, Event::SequenceStart { .. });
                let node = node(if is_list { Content::List } else { Content::Map }(Vec::new()));
                if open.len() >= MAX_NESTING as usize {
                    return Err(node.error(format!("this is nested more than {MAX_NESTING} deep")));
                }
                open.push(node);
                None
            }
            Event::Alias { .. } => {
                return Err(node(Content::List(Vec::new())).error("a job has no aliases"));
            }
            _ => None,
        };
        match (finished, open.last_mut().map(|parent| &mut parent.content)) {
            (Some(node), Some(Content::List(nodes) | Content::Map(nodes))) => nodes.push(node),
            (Some(node), _) if root.is_none() => root = Some(node),
            (Some(node), _) if !node.list().is_ok_and(<[_]>::is_empty) => {
                return Err(node.error("a job is one YAML document, and this is a second"));
            }
            _ => {}
        }
    }
    root.ok_or_else(|| JobError { span: 0..0, message: "the job is empty".into() })
}

impl Node<'_> {
    pub(super) fn error(&self, message: impl Into<String>) -> JobError {
        JobError { span: self.span.clone(), message: message.into() }
    }

    pub(super) fn text(&self) -> Result<&str> {
        match &self.content {
            Content::Scalar(text) => Ok(text),
            _ => Err(self.error("expected a single value")),
        }
    }

    pub(super) fn list(&self) -> Result<&[Self]> {
        match &self.content {
            Content::List(nodes) => Ok(nodes),
            Content::Scalar(text) if matches!(&**text, "" | "~" | "null") => Ok(&[]),
            _ => Err(self.error("expected a list")),
        }
    }

    /// Looks up this scalar in a table of keywords.
    pub(super) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1).ok_or_else(|| {
            let words = Vec::from_iter(choices.iter().map(|choice| choice.0)).join(", ");
            self.error(format!("`{}` is not one of {words}", Escaped(text)))
        })
    }

    /// Reads a mapping. A key that `read` does not ask for is an error, as is one that is repeated.
    pub(super) fn fields<'n, T>(
        &'n self,
        read: impl FnOnce(&Fields<'n>) -> Result<T>,
    ) -> Result<T> {
        let Content::Map(nodes) = &self.content else {
            return Err(self.error("expected keys with values"));
        };
        let fields = Fields { node: self, pairs: nodes.as_chunks().0, asked: RefCell::default() };
        let result = read(&fields)?;
        let (asked, mut seen) = (fields.asked.borrow(), Vec::new());
        for [key, _] in fields.pairs {
            let name = key.text()?;
            if seen.contains(&name) {
                return Err(key.error(format!("`{name}` is given twice")));
            } else if !asked.contains(&name) {
                let message =
                    format!("the key `{}` is not one of {}", Escaped(name), asked.join(", "));
                return Err(key.error(message));
            }
            seen.push(name);
        }
        Ok(result)
    }
}

pub(super) struct Fields<'n> {
    node: &'n Node<'n>,
    pairs: &'n [[Node<'n>; 2]],
    asked: RefCell<Vec<&'static str>>,
}

impl<'n> Fields<'n> {
    pub(super) fn get(&self, key: &'static str) -> Option<&'n Node<'n>> {
        self.asked.borrow_mut().push(key);
        self.pairs.iter().find(|[name, _]| name.text().is_ok_and(|it| it == key)).map(|it| &it[1])
    }

    pub(super) fn required(&self, key: &'static str) -> Result<&'n Node<'n>> {
        let first = self.pairs.first().map_or(self.node, |pair| &pair[0]);
        self.get(key).ok_or_else(|| first.error(format!("the key `{key}` is missing")))
    }

    /// Reads an optional key's value.
    pub(super) fn or<T>(
        &self,
        key: &'static str,
        default: T,
        read: impl FnOnce(&'n Node<'n>) -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or(Ok(default), read)
    }

    /// The items of a list, which may be left out.
    pub(super) fn list(&self, key: &'static str) -> Result<&'n [Node<'n>]> {
        self.or(key, &[][..], Node::list)
    }
}
