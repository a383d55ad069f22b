//! Parses metadata. Nodes wait in a graph until all that they refer to is known.

use std::borrow::Cow;

use smallvec::{SmallVec, smallvec};

use super::lexer::{Kind, Token, unescape};
use super::scope::{Id, Scope};
use super::{Nest, Parser};
use crate::error::{Result, error};
use crate::metadata::debug::{Field, Form, Numbers, Schema};
use crate::metadata::graph::{Graph, Link};
use crate::module::IndexSet;
use crate::text::words::{OPERATIONS, Words, implied_tag};
use crate::{AttachmentKind, DebugKind, Metadata};

type Links = SmallVec<[Link; 12]>;

#[derive(Default)]
pub(super) struct Nodes<'a> {
    graph: Graph,
    /// The graph's entry for each `!N`.
    numbered: Scope<'a, u32>,
    named: Vec<(Cow<'a, [u8]>, Vec<u32>)>,
    /// LLVM numbers the attachment kinds as it meets them.
    attachment_kinds: IndexSet<AttachmentKind>,
}

/// `!name !N`, with the node's entry in the graph.
pub(super) struct Attachment {
    pub(super) name: Token,
    pub(super) kind: AttachmentKind,
    pub(super) entry: u32,
}

impl Nodes<'_> {
    pub(super) fn len(&self) -> usize {
        self.graph.len()
    }

    /// The node of an entry, after [`Parser::finish_metadata`].
    pub(super) fn get(&self, entry: u32) -> Metadata {
        self.graph.get(entry as usize).expect("every entry is defined and resolved")
    }
}

impl<'a> Parser<'a> {
    /// `!N = !{...}`.
    pub(super) fn node_definition(&mut self) -> Result<()> {
        let (name, id) = self.node_number()?;
        let early = self.placeholder(&self.nodes.numbered, name, &id)?;
        let entry = early.unwrap_or_else(|| self.nodes.graph.add());
        self.nodes.numbered.define(id, entry);
        self.expect(b'=')?;
        let distinct = self.eat_word("distinct");
        self.node_contents(entry, distinct)
    }

    /// `!name = !{!0, !1}`.
    pub(super) fn named_metadata(&mut self) -> Result<()> {
        let name = self.metadata_name()?;
        for &mark in b"=!{" {
            self.expect(mark)?;
        }
        let mut entries = Vec::new();
        self.list(b'}', |this| this.node().map(|entry| entries.push(entry)))?;
        self.nodes.named.push((name, entries));
        Ok(())
    }

    pub(super) fn attachment(&mut self) -> Result<Attachment> {
        let name = self.token;
        let kind = self.cx.attachment_kind(self.metadata_name()?);
        self.nodes.attachment_kinds.insert(kind);
        Ok(Attachment { name, kind, entry: self.node()? })
    }

    fn metadata_name(&mut self) -> Result<Cow<'a, [u8]>> {
        let token = self.expect_kind(Kind::MetadataName, "an attachment such as `!dbg !0`")?;
        Ok(unescape(&self.source(token)[1..]))
    }

    /// `!N`, whose `!` is the current token.
    fn node_number(&mut self) -> Result<(Token, Id<'a>)> {
        let mark = self.advance();
        let number = self.number("a node's number")?;
        Ok((Token { end: self.previous_end, ..mark }, Id::Number(number)))
    }

    /// A node, by its number or spelled out, as its entry in the graph.
    fn node(&mut self) -> Result<u32> {
        self.check_counts()?;
        if self.at(b'!') && self.peek().kind == Kind::Number {
            let (name, id) = self.node_number()?;
            let Nodes { numbered, graph, .. } = &mut self.nodes;
            let known = numbered.get(&id).map(|entry| entry.item);
            return Ok(known.unwrap_or_else(|| numbered.use_forward(id, name, graph.add())));
        }
        let entry = self.nodes.graph.add();
        self.node_contents(entry, false).map(|()| entry)
    }

    /// Whether a node or a string starts here.
    pub(super) fn at_metadata(&self) -> bool {
        self.at(b'!') || self.token.kind == Kind::MetadataName
    }

    /// Anything that a node can hold.
    pub(super) fn metadata(&mut self) -> Result<Link> {
        if self.eat_word("null") {
            Ok(Link::Null)
        } else if !self.at_metadata() {
            self.typed_constant().map(|constant| Link::Done(self.cx.md_constant(constant)))
        } else if self.at(b'!') && self.peek().kind == Kind::String {
            self.check_counts()?;
            self.advance();
            self.string().map(|text| Link::Done(self.cx.md_string(text)))
        } else {
            self.node().map(Link::Entry)
        }
    }

    fn node_contents(&mut self, entry: u32, distinct: bool) -> Result<()> {
        let (mut numbers, mut links) = (Numbers::new(), Links::new());
        let debug = self.nested(Nest::Metadata, |this| match this.token.kind {
            Kind::MetadataName => this.debug_node(&mut numbers, &mut links).map(Some),
            _ => {
                this.expect_kind(Kind::Mark(b'!'), "a node such as `!{}`")?;
                this.metadata_list(&mut links).map(|()| None)
            }
        })?;
        self.nodes.graph.set_node(self.cx, entry, debug, distinct, &numbers, links.iter().copied());
        Ok(())
    }

    fn metadata_list(&mut self, links: &mut Links) -> Result<()> {
        self.expect(b'{')?;
        self.list(b'}', |this| this.metadata().map(|link| links.push(link)))
    }

    fn debug_node(&mut self, numbers: &mut Numbers, links: &mut Links) -> Result<DebugKind> {
        let name = self.advance();
        let kind =
            DebugKind::KNOWN.iter().find(|kind| kind.name() == Some(&self.source(name)[1..]));
        let Some((kind, schema)) = kind.and_then(|&kind| Some((kind, kind.schema()?))) else {
            return Err(self.expected_at(name, "a kind of debug node, such as `!DIFile`"));
        };
        self.expect(b'(')?;
        if kind == DebugKind::EXPRESSION {
            let element = |this: &mut Self| this.word_or_number(&OPERATIONS, u64::BITS);
            return self.list(b')', |this| element(this).map(|it| numbers.push(it))).map(|()| kind);
        }

        (*numbers, *links) =
            (defaults(kind, schema), smallvec![Link::Null; schema.operand_count()]);
        // A bit for each field, by its position in bitcode.
        let mut given = 0u32;
        self.list(b')', |this| {
            let label = this.expect_kind(Kind::Label, "a field such as `line:`")?;
            let name = this.source(label).trim_end_matches(':');
            let Some(field) = schema.field(name) else {
                return match (kind, name) {
                    (DebugKind::GENERIC, "operands") => this.metadata_list(links),
                    _ => Err(this.expected_at(label, format_args!("a field of `!{kind}`"))),
                };
            };
            if given & 1 << field.position != 0 {
                return Err(this.bad_name(label, "is given twice"));
            }
            given |= 1 << field.position;
            match field.form.is_operand() {
                // In bitcode, the scope and `inlinedAt` of a location can only be nodes.
                true if kind == DebugKind::LOCATION => {
                    links[usize::from(field.slot)] =
                        if this.eat_word("null") { Link::Null } else { Link::Entry(this.node()?) }
                }
                true => links[usize::from(field.slot)] = this.operand_field(field.form)?,
                false => numbers[usize::from(field.slot)] = this.number_field(field.form)?,
            }
            Ok(())
        })?;

        let is_missing = |field: &&Field| match links.get(usize::from(field.slot)) {
            Some(Link::Null) if kind == DebugKind::LOCATION && field.name == "scope" => true,
            _ => given & 1 << field.position == 0 && is_required(kind, field),
        };
        match schema.0.iter().find(is_missing) {
            Some(field) => {
                Err(self.since(name.start, error!(Malformed, "`!{kind}` needs `{}:`", field.name)))
            }
            None => Ok(kind),
        }
    }

    fn operand_field(&mut self, form: Form) -> Result<Link> {
        if form != Form::Text {
            return self.metadata();
        }
        let text = self.string()?;
        Ok(if text.is_empty() { Link::Null } else { Link::Done(self.cx.md_string(text)) })
    }

    fn number_field(&mut self, form: Form) -> Result<u64> {
        match (form, Words::of(form)) {
            (Form::Flags, Some(words)) => {
                let mut flags = self.word_or_number(words, form.bits())?;
                while self.eat(b'|') {
                    flags |= self.word_or_number(words, form.bits())?;
                }
                Ok(flags)
            }
            (_, Some(words)) => self.word_or_number(words, form.bits()),
            (Form::Bool, _) => self
                .expect_keyword(|word| word.parse::<bool>().ok(), "`true` or `false`")
                .map(u64::from),
            (Form::Unsigned(_), _) => self.unsigned(form.bits()),
            _ => self.number::<i64>("a number of 64 bits, with a sign").map(i64::cast_unsigned),
        }
    }

    fn word_or_number(&mut self, words: &Words, bits: u32) -> Result<u64> {
        if self.token.kind == Kind::Number {
            return self.unsigned(bits);
        }
        self.eat_keyword(|word| words.number(word)).ok_or_else(|| {
            self.expected(format_args!("a number, or one of LLVM 3.7's `{}` words", words.prefix))
        })
    }

    fn unsigned(&mut self, bits: u32) -> Result<u64> {
        let token = self.token;
        match self.number::<u64>("a whole number, with no sign")? {
            number if number.unbounded_shr(bits) == 0 => Ok(number),
            _ => Err(self.expected_at(token, format_args!("a number below 2^{bits}"))),
        }
    }

    /// Interns all nodes, and returns the module its named ones.
    pub(super) fn finish_metadata(&mut self) -> Result<()> {
        if let Some(name) = self.nodes.numbered.first_undefined() {
            return Err(self.bad_name(name, "is never defined"));
        }
        self.nodes.graph.resolve(self.cx)?;
        for (name, entries) in &self.nodes.named {
            self.module
                .extend_named_metadata(name, entries.iter().map(|&entry| self.nodes.get(entry)));
        }
        self.module.attachment_kinds = self.nodes.attachment_kinds.iter().copied().collect();
        Ok(())
    }
}

/// The numbers of a node whose text gives none.
fn defaults(kind: DebugKind, schema: &Schema) -> Numbers {
    let mut numbers = schema.blank().0;
    for (name, default) in [("tag", implied_tag(kind)), ("isDefinition", Some(true.into()))] {
        if let Some((default, field)) = default.zip(schema.field(name)) {
            numbers[usize::from(field.slot)] = default;
        }
    }
    numbers
}

/// Whether text must give a field. Those that a listing always shows are required, but for plain numbers and
/// the fields of a subprogram or a global variable.
fn is_required(kind: DebugKind, field: &Field) -> bool {
    let is_global = matches!(kind, DebugKind::SUBPROGRAM | DebugKind::GLOBAL_VARIABLE);
    field.always && !is_global && !matches!(field.form, Form::Bool | Form::Unsigned(_))
}
