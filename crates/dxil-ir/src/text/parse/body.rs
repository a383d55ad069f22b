//! Parses a function's blocks, and resolves the names in them.

use super::Parser;
use super::lexer::{Kind, Token};
use super::metadata::Attachment;
use super::scope::{Entry, Id, Scope};
use crate::body::NewInst;
use crate::error::{Result, error};
use crate::inst::Operation;
use crate::metadata::graph::Link;
use crate::typing::Lists;
use crate::{Block, Body, FunctionDef, Inst, Metadata, Type, Value};

/// A function whose blocks are being parsed.
pub(super) struct Code<'a> {
    pub(super) body: Body,
    scope: Scope<'a, Local>,
    next_number: u32,
    /// The lists of the instruction that is being parsed.
    pub(super) parts: Lists,
    /// The attribute groups that it names.
    pub(super) groups: Vec<Token>,
    /// The positions of its operands that are nodes, and their entries in the graph.
    nodes: Vec<(usize, u32)>,
}

/// Values and blocks share one set of names.
#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Block(Block),
}

/// What an instruction, or with `None` the function, gets once the whole text has been read.
pub(super) enum Fixup {
    Group(Option<Inst>, Token),
    Attachment(Option<Inst>, Attachment),
    Operand(Inst, usize, u32),
}

impl<'a> Parser<'a> {
    /// The attachments and the blocks of a function of type `ty`.
    pub(super) fn body(
        &mut self,
        ty: Type,
        params: &[Option<Token>],
        fixups: &mut Vec<Fixup>,
    ) -> Result<Body> {
        let (scope, next_number, parts, groups, nodes) = Default::default();
        let mut code =
            Code { body: Body::new(self.cx, ty), scope, next_number, parts, groups, nodes };
        for (&name, param) in params.iter().zip(code.body.params()) {
            let (id, _) = self.new_local(&mut code, name)?;
            code.body.name_value(param, id.name(), true);
            code.scope.define(id, Local::Value(param));
        }
        while self.token.kind == Kind::MetadataName {
            fixups.push(Fixup::Attachment(None, self.attachment()?));
        }
        self.expect(b'{')?;
        loop {
            self.block(&mut code, fixups)?;
            if self.eat(b'}') {
                break;
            }
        }
        match code.scope.first_undefined() {
            Some(name) => Err(self.bad_name(name, "is never defined in this function")),
            None => Ok(code.body),
        }
    }

    /// Claims `name`, or else the next number, for a definition. Also returns its placeholder, if it has one.
    #[inline]
    fn new_local(
        &self,
        code: &mut Code<'a>,
        name: Option<Token>,
    ) -> Result<(Id<'a>, Option<Local>)> {
        let id = name.map_or(Ok(Id::Number(code.next_number)), |name| self.id(name))?;
        let name = name.unwrap_or(self.token);
        self.check_sequence(name, &id, &mut code.next_number)?;
        self.placeholder(&code.scope, name, &id).map(|early| (id, early))
    }

    fn block(&mut self, code: &mut Code<'a>, fixups: &mut Vec<Fixup>) -> Result<()> {
        let first = self.token;
        let label = self.eat_kind(Kind::Label);
        let (id, early) = self.new_local(code, label)?;
        let block = match early {
            None => code.body.make_block(),
            Some(Local::Block(block)) => block,
            Some(Local::Value(_)) => {
                return Err(wrong_kind(&id, "a block", "a value").at_span(first.span()));
            }
        };
        code.body.append_block(block);
        if !id.name().is_empty() {
            code.body.name_block(block, id.name(), true);
        }
        code.scope.define(id, Local::Block(block));
        loop {
            if self.token.kind == Kind::Label || self.at(b'}') {
                return Err(self.expected(
                    "an instruction: a block must end in `br`, `switch`, `ret` or `unreachable`",
                ));
            }
            let inst = self.statement(code, fixups)?;
            code.body.place(inst, block, None);
            if code.body.is_terminator(inst) {
                return Ok(());
            }
        }
    }

    /// An instruction, with the name before it and the attachments after it.
    fn statement(&mut self, code: &mut Code<'a>, fixups: &mut Vec<Fixup>) -> Result<Inst> {
        self.check_counts()?;
        self.check_body_size(code)?;
        let name = self.eat_kind(Kind::Local);
        if name.is_some() {
            self.expect(b'=')?;
        }
        let first = self.token;
        let (op, stated) = self.instruction(code)?;
        let ty = code.parts.inst(self.cx, op, stated).map_err(|it| self.since(first.start, it))?.ty;
        let inst = self.define_inst(code, name, first, op, ty)?;
        if let Some(spans) = &mut self.spans
            && let Some(&(function, ..)) = spans.last()
        {
            spans.push((function, Some(inst), name.unwrap_or(first).start..self.previous_end));
        }

        let Code { parts, groups, nodes, .. } = code;
        parts.clear();
        if !groups.is_empty() || !nodes.is_empty() {
            fixups.extend(groups.drain(..).map(|name| Fixup::Group(Some(inst), name)));
            fixups.extend(
                nodes.drain(..).map(|(position, entry)| Fixup::Operand(inst, position, entry)),
            );
        }
        while self.eat(b',') {
            fixups.push(Fixup::Attachment(Some(inst), self.attachment()?));
        }
        Ok(inst)
    }

    #[inline]
    fn check_body_size(&self, code: &Code<'a>) -> Result<()> {
        let most = code.body.inst_bound().max(code.body.block_bound());
        self.check_count(most, "instructions or blocks in a function")
    }

    /// Makes the instruction that starts with the token `first`, or fills in its placeholder.
    fn define_inst(
        &self,
        code: &mut Code<'a>,
        name: Option<Token>,
        first: Token,
        op: Operation,
        ty: Type,
    ) -> Result<Inst> {
        let local = match name {
            _ if ty != self.cx.void() => Some(self.new_local(code, name)?),
            Some(name) => {
                return Err(self.bad_name(name, "names an instruction that has no result"));
            }
            None => None,
        };
        let Lists { values, blocks, indices, .. } = &code.parts;
        let new = NewInst { op, ty, values, blocks, indices };
        let Some((id, early)) = local else { return Ok(code.body.make_inst(new)) };
        let place = name.unwrap_or(first);
        let inst = match early {
            None => code.body.make_inst(new),
            Some(Local::Value(value)) if let Some(inst) = value.as_inst() => {
                self.check_named_type(place, false, code.body.inst_type(inst), ty)?;
                code.body.rewrite(inst, new);
                inst
            }
            Some(_) => return Err(wrong_kind(&id, "a value", "a block").at_span(place.span())),
        };
        if !id.name().is_empty() {
            code.body.name_value(inst.into(), id.name(), true);
        }
        code.scope.define(id, Local::Value(inst.into()));
        Ok(inst)
    }

    /// Adds a type and a value to the instruction's operands, and returns the type.
    #[inline]
    pub(super) fn typed_operand(&mut self, code: &mut Code<'a>) -> Result<Type> {
        let ty = self.ty()?;
        self.operand(code, ty).map(|()| ty)
    }

    /// Adds a value of type `ty` to the instruction's operands.
    pub(super) fn operand(&mut self, code: &mut Code<'a>, ty: Type) -> Result<()> {
        let value = if ty == self.cx.metadata_type() {
            self.metadata_value(code)
        } else {
            self.value(code, ty)
        }?;
        code.parts.push(value, ty);
        Ok(())
    }

    #[inline]
    fn value(&mut self, code: &mut Code<'a>, ty: Type) -> Result<Value> {
        match self.eat_kind(Kind::Local) {
            Some(name) => self.local_value(code, name, ty),
            None => self.check_counts().and_then(|()| self.constant(ty)).map(Value::from),
        }
    }

    fn metadata_value(&mut self, code: &mut Code<'a>) -> Result<Value> {
        if !self.at_metadata() {
            let ty = self.data_type()?;
            return Ok(self.value(code, ty)?.to_metadata(self.cx));
        }
        let link = self.metadata()?;
        if let Link::Entry(entry) = link {
            code.nodes.push((code.parts.values.len(), entry));
        }
        Ok(if let Link::Done(string) = link { string } else { self.cx.md_empty() }.into())
    }

    pub(super) fn local_value(&self, code: &mut Code<'a>, name: Token, ty: Type) -> Result<Value> {
        let id = self.id(name)?;
        match code.scope.get(&id) {
            Some(Entry { item: Local::Value(value), is_defined }) => {
                self.check_named_type(name, is_defined, code.body.value_type(self.cx, value), ty)?;
                Ok(value)
            }
            Some(_) => Err(wrong_kind(&id, "a value", "a block").at_span(name.span())),
            None => {
                self.check_body_size(code)?;
                self.check_data_type(ty).map_err(|error| error.at_span(name.span()))?;
                let placeholder =
                    code.body.make_inst(NewInst::new(Operation::Unreachable, ty, &[])).into();
                code.scope.use_forward(id, name, Local::Value(placeholder));
                Ok(placeholder)
            }
        }
    }

    /// Adds a block, by its name alone, to the instruction's.
    pub(super) fn block_operand(&mut self, code: &mut Code<'a>) -> Result<()> {
        let name = self.expect_kind(Kind::Local, "a block, such as `%exit`")?;
        let id = self.id(name)?;
        let block = match code.scope.get(&id).map(|entry| entry.item) {
            Some(Local::Block(block)) => block,
            Some(Local::Value(_)) => {
                return Err(wrong_kind(&id, "a block", "a value").at_span(name.span()));
            }
            None => {
                self.check_body_size(code)?;
                let block = code.body.make_block();
                code.scope.use_forward(id, name, Local::Block(block));
                block
            }
        };
        code.parts.blocks.push(block);
        Ok(())
    }

    /// Looks through a tuple of only `null` or one constant, as `canonicalizeMetadataForValue` in DXC's
    /// `Metadata.cpp` does for an argument.
    fn as_argument(&self, node: Metadata) -> Metadata {
        match self.cx.as_md_tuple(node) {
            Some([None]) => self.cx.md_empty(),
            Some(&[Some(only)]) if self.cx.as_md_constant(only).is_some() => only,
            _ => node,
        }
    }

    pub(super) fn apply(&mut self, fixup: Fixup, def: &mut FunctionDef) -> Result<()> {
        match (fixup, &mut def.body) {
            (Fixup::Group(None, name), _) => {
                def.attributes = self.with_group(def.attributes, name)?
            }
            (Fixup::Group(Some(call), name), Some(body)) => {
                if let Operation::Call { attributes, .. } = body.operation_mut(call) {
                    *attributes = self.with_group(*attributes, name)?;
                }
            }
            (Fixup::Attachment(inst, attachment), Some(body)) => {
                let Attachment { name, kind, entry } = attachment;
                body.attach_as_read(self.cx, inst, kind, self.nodes.get(entry))
                    .map_err(|error| error.at_span(name.span()))?
            }
            (Fixup::Operand(inst, position, entry), Some(body)) => {
                body.operands_mut(inst)[position] = self.as_argument(self.nodes.get(entry)).into()
            }
            (_, None) => unreachable!("only a body has instructions and attachments"),
        }
        Ok(())
    }
}

#[cold]
fn wrong_kind(id: &Id<'_>, here: &str, earlier: &str) -> crate::Error {
    let name = match id {
        Id::Number(number) => format!("%{number}"),
        Id::Name(name) => crate::spelling::Name("%", name).to_string(),
    };
    error!(Type, "`{name}` is {here} here, and was {earlier} earlier")
}
