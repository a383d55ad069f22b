//! A recursive-descent parser for the grammar of DXC's `lib/AsmParser/LLParser.cpp`.
//!
//! It makes one pass over the text, and then resolves the forward references.

mod attributes;
mod body;
mod constants;
mod cursor;
mod dialects;
mod globals;
mod instructions;
mod intrinsics;
mod lexer;
mod metadata;
mod scope;
mod types;

use std::ops::Range;

use dxil_core::{Budget, limits};

use self::lexer::{Kind, Token, token_at};
use crate::error::{Result, error};
use crate::{Context, Function, Inst, Module};

/// Reads a module from LLVM 3.7 text, such as a listing of DXC or of [`print`](fn@super::print).
///
/// Sections may come in any order, and anything may be used before it is defined. Types are checked;
/// dominance and the other rules of structure are left to [`verify`](crate::verify). Constant expressions
/// are kept as they are written, not folded. Any line ending will do, and a byte order mark is skipped.
///
/// # Errors
///
/// The first error, with its [span](crate::Error::span). Text of a later LLVM is
/// [`Unsupported`](crate::ErrorKind::Unsupported), and nesting deeper than `dxil_core::limits::MAX_NESTING`
/// is a [`Limit`](crate::ErrorKind::Limit).
pub fn parse(cx: &Context, text: &str) -> Result<Module> {
    parse_module(cx, text, None).map_err(|error| error.in_text(text))
}

/// Like [`parse`] and then [`verify`](crate::verify), but the verifier's error in a function also has its
/// [line](crate::Error::line) and [span](crate::Error::span).
///
/// ```
/// let text = "define i32 @f() {\n  %x = add i32 %y, 1\n  %y = add i32 2, 3\n  ret i32 %x\n}";
/// let error = dxil_ir::text::parse_and_verify(&dxil_ir::Context::new(), text).unwrap_err();
/// assert!(error.message().contains("the definition of `%y`"));
/// assert_eq!(error.line(), Some(2));
/// ```
///
/// # Errors
///
/// As for either.
pub fn parse_and_verify(cx: &Context, text: &str) -> Result<Module> {
    let mut spans = Spans::new();
    let module = parse_module(cx, text, Some(&mut spans)).map_err(|error| error.in_text(text))?;
    let Err(error) = crate::verify(cx, &module) else { return Ok(module) };
    let place = (error.function(), error.inst());
    Err(match spans.into_iter().find(|&(function, inst, _)| (Some(function), inst) == place) {
        Some((.., span)) => error.at_span(span).in_text(text),
        None => error,
    })
}

/// Where the name of each function stands, followed by each of its instructions.
type Spans = Vec<(Function, Option<Inst>, Range<usize>)>;

fn parse_module<'a>(
    cx: &'a Context,
    text: &'a str,
    spans: Option<&'a mut Spans>,
) -> Result<Module> {
    // DXC's API counts the NUL that ends a listing as a part of it.
    let text = text.trim_end_matches('\0');
    // Text is about twice the size of its bitcode.
    cx.reserve_for(text.len() / 2);
    let mut parser = Parser {
        cx,
        text,
        token: token_at(text, 0),
        previous_end: 0,
        depths: [0; _],
        next_count: 0,
        budget: Budget::for_fields(text.len()),
        module: Module::new(),
        types: Default::default(),
        globals: Default::default(),
        groups: Default::default(),
        nodes: Default::default(),
        spans,
    };
    parser.module.set_triple("");
    while parser.token.kind != Kind::End {
        parser.item()?;
    }
    parser.finish()
}

struct Parser<'a> {
    cx: &'a Context,
    text: &'a str,
    token: Token,
    previous_end: usize,
    /// How deep the parser is in each kind of [`Nest`].
    depths: [u32; 3],
    /// The place in the text from which [`check_counts`](Self::check_counts) next counts.
    next_count: usize,
    budget: Budget,
    module: Module,
    types: types::Types<'a>,
    globals: globals::Globals<'a>,
    groups: attributes::Groups<'a>,
    nodes: metadata::Nodes<'a>,
    spans: Option<&'a mut Spans>,
}

/// What the parser recurses on.
#[derive(Clone, Copy)]
enum Nest {
    Type,
    Constant,
    Metadata,
}

impl Parser<'_> {
    fn item(&mut self) -> Result<()> {
        self.check_counts()?;
        match (self.token.kind, self.word()) {
            (Kind::Mark(b'!'), _) => self.node_definition(),
            (Kind::MetadataName, _) => self.named_metadata(),
            (Kind::Local, _) => self.type_definition(),
            (Kind::Global, _) => self.variable(),
            (Kind::Comdat, _) => self.comdat_definition(),
            (_, "declare" | "define") => self.function(),
            (_, "attributes") => self.group_definition(),
            (_, "target") => self.target(),
            _ => Err(self.expected(
                "`define`, `declare`, `attributes`, `target` or a name that starts with `%`, `@` or `!`",
            )),
        }
    }

    fn target(&mut self) -> Result<()> {
        self.advance();
        let is_triple = self.eat_word("triple");
        if !is_triple && !self.eat_word("datalayout") {
            return Err(self.expected("`datalayout` or `triple`"));
        }
        self.expect(b'=')?;
        let token = self.token;
        let value = String::from_utf8(self.string()?.into_owned())
            .map_err(|_| self.expected_at(token, "a string of UTF-8"))?;
        if is_triple {
            self.module.set_triple(value)
        } else {
            self.module.set_data_layout(value)
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Module> {
        self.finish_types()?;
        self.finish_metadata()?;
        self.finish_globals()?;
        Ok(self.module)
    }

    /// Runs `parse` one level deeper.
    #[inline]
    fn nested<T>(&mut self, nest: Nest, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depths[nest as usize] >= limits::MAX_NESTING {
            return Err(self.too_deep(nest));
        }
        self.depths[nest as usize] += 1;
        let parsed = parse(self);
        self.depths[nest as usize] -= 1;
        parsed
    }

    #[cold]
    fn too_deep(&self, nest: Nest) -> crate::Error {
        let what = ["a type", "a constant", "metadata"][nest as usize];
        error!(Limit, "{what} is nested more than {} deep", limits::MAX_NESTING)
            .at_span(self.token.span())
    }

    /// Refuses text that would use up the context's handles. Every loop that interns calls this.
    #[inline]
    fn check_counts(&mut self) -> Result<()> {
        // No byte of text makes more than two entries, so the count cannot get far past the limit.
        const BYTES_BETWEEN_COUNTS: usize = 1 << 16;
        if self.token.start < self.next_count {
            return Ok(());
        }
        self.next_count = self.token.start + BYTES_BETWEEN_COUNTS;
        let most = self.cx.most_entries().max(self.nodes.len());
        self.check_count(most, "types, constants or metadata nodes")
    }

    #[inline]
    fn check_count(&self, count: usize, what: &str) -> Result<()> {
        if count <= limits::MAX_ENTITIES {
            Ok(())
        } else {
            Err(error!(Limit, "there are more than {} {what}", limits::MAX_ENTITIES)
                .at_span(self.token.span()))
        }
    }
}
