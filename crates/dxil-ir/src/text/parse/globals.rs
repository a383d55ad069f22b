//! Parses variables, function headers, and comdats.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::attributes::Attributes;
use super::body::Fixup;
use super::lexer::{Kind, Token};
use super::scope::{Entry, Id, Scope};
use super::{Parser, dialects, intrinsics};
use crate::error::{Result, error};
use crate::global::{Comdat, ComdatSelection, DllStorage, Symbol, ThreadLocal, Visibility};
use crate::{
    AddressSpace, Align, Attribute, AttributeKind, AttributeTarget, Constant, Function,
    FunctionDef, GlobalVariable, Linkage, Type, TypeKind, VariableDef,
};

/// The globals so far. They join the module when all that they refer to is known.
#[derive(Default)]
pub(super) struct Globals<'a> {
    scope: Scope<'a, Constant>,
    next_number: u32,
    variables: Vec<(Head<'a>, VariableDef)>,
    functions: Vec<(Head<'a>, FunctionDef, Vec<Fixup>)>,
    comdats: HashMap<Vec<u8>, ComdatSelection>,
}

struct Head<'a> {
    global: Constant,
    id: Id<'a>,
    /// The name of its comdat, and where that is given.
    comdat: Option<(Arc<[u8]>, Token)>,
}

impl<'a> Parser<'a> {
    /// The global that `name` refers to, if it has been used or defined.
    #[inline]
    pub(super) fn known_global(&self, name: Token) -> Result<Option<Constant>> {
        Ok(self.globals.scope.get(&self.id(name)?).map(|entry| entry.item))
    }

    /// A use of a global, which states its type.
    pub(super) fn global_reference(&mut self, name: Token, ty: Type) -> Result<Constant> {
        let id = self.id(name)?;
        match self.globals.scope.get(&id) {
            Some(Entry { item, is_defined }) => {
                self.check_named_type(name, is_defined, self.cx.constant_type(item), ty)?;
                Ok(item)
            }
            None => {
                let global = self.new_global(name, ty)?;
                Ok(self.globals.scope.use_forward(id, name, global))
            }
        }
    }

    fn new_global(&self, name: Token, ty: Type) -> Result<Constant> {
        let cx = self.cx;
        let pointee = cx.pointee(ty).ok_or_else(|| {
            error!(Type, "{} is a pointer, not a `{}`", self.quote(name), ty.display(cx))
                .at_span(name.span())
        })?;
        Ok(cx.new_global(ty, matches!(cx.type_kind(pointee), TypeKind::Function { .. })))
    }

    /// Checks the type that `name` is given here against the one that it has had so far.
    #[inline]
    pub(super) fn check_named_type(
        &self,
        name: Token,
        is_defined: bool,
        known: Type,
        here: Type,
    ) -> Result<()> {
        if known == here {
            return Ok(());
        }
        let (known, here) = (known.display(self.cx), here.display(self.cx));
        let source = if is_defined { "is defined" } else { "was first used" };
        let error = error!(
            Type,
            "{} has the type `{here}` here, and {source} with `{known}`",
            self.quote(name)
        );
        Err(error.at_span(name.span()))
    }

    /// Checks that a definition of a number has the `next` one, as LLVM demands, and increments that.
    #[inline]
    pub(super) fn check_sequence(&self, name: Token, id: &Id<'_>, next: &mut u32) -> Result<()> {
        match *id {
            Id::Number(number) if number != *next => Err(self.bad_name(
                name,
                format_args!("is out of sequence: expected the number {next}, or a name"),
            )),
            Id::Number(_) => {
                *next += 1;
                Ok(())
            }
            Id::Name(_) => Ok(()),
        }
    }

    fn define_global(
        &mut self,
        name: Token,
        pointee: Type,
        space: AddressSpace,
    ) -> Result<Head<'a>> {
        let (id, mut next) = (self.id(name)?, self.globals.next_number);
        let ty = self.make_type(name.start, TypeKind::Pointer { pointee, space })?;
        let early = self.placeholder(&self.globals.scope, name, &id)?;
        let global = early.map_or_else(|| self.new_global(name, ty), Ok)?;
        self.check_named_type(name, false, self.cx.constant_type(global), ty)?;
        self.check_sequence(name, &id, &mut next)?;
        self.globals.next_number = next;
        self.globals.scope.define(id.clone(), global);
        Ok(Head { global, id, comdat: None })
    }

    fn symbol(&mut self) -> Symbol {
        self.eat_word("default");
        let visibility = self.eat_keyword(Visibility::from_keyword);
        let dll_storage = self.eat_keyword(DllStorage::from_keyword);
        Symbol { visibility, dll_storage, ..Symbol::default() }
    }

    /// Parses a `section`, a `comdat` or an `align`, and returns whether one was here.
    fn placement(
        &mut self,
        head: &mut Head<'a>,
        symbol: &mut Symbol,
        align: &mut Align,
    ) -> Result<bool> {
        let keyword = self.token;
        if self.eat_word("section") {
            symbol.section = Some(self.string()?).filter(|name| !name.is_empty()).map(Arc::from);
        } else if self.eat_word("align") {
            *align = self.alignment()?;
        } else if !self.eat_word("comdat") {
            return Ok(false);
        } else if self.eat(b'(') {
            let name = self.expect_kind(Kind::Comdat, "a name that starts with `$`")?;
            head.comdat = Some((self.id(name)?.name().into(), name));
            self.expect(b')')?;
        } else {
            head.comdat = Some((head.id.name().into(), keyword));
        }
        Ok(true)
    }

    /// `$name = comdat any`.
    pub(super) fn comdat_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let selection =
            self.expect_keyword(ComdatSelection::from_keyword, "a selection such as `any`")?;
        match self.globals.comdats.insert(self.id(name)?.name().into(), selection) {
            Some(_) => Err(self.bad_name(name, "is defined twice")),
            None => Ok(()),
        }
    }

    /// `@name = global ...`.
    pub(super) fn variable(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        let linkage = self.eat_keyword(Linkage::from_keyword);
        let (symbol, thread_local) = (self.symbol(), self.thread_local()?);
        let unnamed_addr = self.eat_word("unnamed_addr");
        let space = self.address_space()?;
        let externally_initialized = self.eat_word("externally_initialized");
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return Err(self.expected("`global` or `constant`"));
        }
        let ty = self.data_type()?;
        let mut head = self.define_global(name, ty, space)?;
        let is_declaration = matches!(linkage, Some(Linkage::External | Linkage::ExternalWeak));
        if !is_declaration
            && self.token.kind == Kind::Global
            && self.peek().kind == Kind::Mark(b'=')
        {
            return Err(self.bad_name(name, "needs an initializer, or `external`"));
        }
        let mut def = VariableDef {
            linkage: linkage.unwrap_or(Linkage::External),
            initializer: if is_declaration { None } else { Some(self.constant(ty)?) },
            is_constant,
            unnamed_addr,
            symbol,
            thread_local,
            externally_initialized,
            ..VariableDef::new(ty)
        };
        while self.eat(b',') {
            if self.token.kind == Kind::MetadataName {
                return Err(
                    dialects::later_extra("an attachment on a variable").at_span(self.token.span())
                );
            } else if !self.placement(&mut head, &mut def.symbol, &mut def.align)? {
                return Err(self.expected("`align`, `section` or `comdat`"));
            }
        }
        self.globals.variables.push((head, def));
        Ok(())
    }

    fn thread_local(&mut self) -> Result<Option<ThreadLocal>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        }
        if !self.eat(b'(') {
            return Ok(Some(ThreadLocal::GeneralDynamic));
        }
        let model =
            self.expect_keyword(ThreadLocal::from_keyword, "a model such as `localexec`")?;
        self.expect(b')').map(|()| Some(model))
    }

    /// `declare ...` or `define ... { ... }`.
    pub(super) fn function(&mut self) -> Result<()> {
        let has_body = self.word() == "define";
        self.advance();
        let linkage = self.eat_keyword(Linkage::from_keyword).unwrap_or(Linkage::External);
        let (symbol, convention) = (self.symbol(), self.convention()?);
        let mut attributes = Attributes::new();
        self.attributes(AttributeTarget::Result, &mut attributes)?;
        let start = self.token.start;
        let result = self.ty()?;
        let name = self.expect_kind(Kind::Global, "the function's name, such as `@main`")?;
        let (mut params, mut param_names) = (Vec::new(), Vec::new());
        let variadic = self.parameters(|this| {
            let target = AttributeTarget::Param(params.len() as u32);
            params.push(this.ty()?);
            this.attributes(target, &mut attributes)?;
            param_names.push(this.eat_kind(Kind::Local));
            Ok(())
        })?;
        let ty = self.make_type(start, TypeKind::Function { result, params: &params, variadic })?;
        let mut head = self.define_global(name, ty, AddressSpace::DEFAULT)?;
        if let Some(spans) = &mut self.spans {
            spans.push((Function(head.global.0), None, name.span()));
        }

        let unnamed_addr = self.eat_word("unnamed_addr");
        let mut def =
            FunctionDef { linkage, convention, unnamed_addr, symbol, ..FunctionDef::new(ty) };
        let mut fixups = Vec::new();
        self.function_attributes(&mut attributes, |name| fixups.push(Fixup::Group(None, name)))?;
        def.attributes = self.attribute_list(&attributes, self.token)?;
        while self.placement(&mut head, &mut def.symbol, &mut def.align)? {}
        if has_body {
            def.body = Some(Box::new(self.body(ty, &param_names, &mut fixups)?));
        }
        self.globals.functions.push((head, def, fixups));
        Ok(())
    }

    /// Gives the module its globals. All metadata must have been interned.
    pub(super) fn finish_globals(&mut self) -> Result<()> {
        if let Some(name) = self.globals.scope.first_undefined() {
            return Err(self.bad_name(name, "is never declared or defined"));
        }
        self.module.reserve_globals(self.globals.functions.len(), self.globals.variables.len());
        for (head, mut def) in std::mem::take(&mut self.globals.variables) {
            def.symbol.comdat = self.comdat(&head)?;
            self.module.insert_variable(GlobalVariable(head.global.0), def);
            self.module.rename(head.global, head.id.name());
        }
        for (head, mut def, fixups) in std::mem::take(&mut self.globals.functions) {
            def.symbol.comdat = self.comdat(&head)?;
            for fixup in fixups {
                self.apply(fixup, &mut def)?;
            }
            self.normalize_attributes(head.id.name(), &mut def);
            self.module.insert_function(Function(head.global.0), def);
            self.module.rename(head.global, head.id.name());
        }
        Ok(())
    }

    fn comdat(&self, head: &Head<'a>) -> Result<Option<Comdat>> {
        let Some((name, place)) = head.comdat.clone() else { return Ok(None) };
        match self.globals.comdats.get(&name[..]) {
            Some(&selection) => Ok(Some(Comdat { name, selection })),
            None => Err(self.bad_name(place, "refers to a comdat that is never defined")),
        }
    }

    /// As in DXC, an `align` among a function's attributes is its alignment (`LLParser.cpp`), and an intrinsic
    /// has its own attributes whatever the text says (`Function.cpp`).
    fn normalize_attributes(&self, name: &[u8], def: &mut FunctionDef) {
        let mut align = None;
        let is_other = |entry: &(_, Attribute<'_>)| match *entry {
            (AttributeTarget::Function, Attribute::Number(AttributeKind::ALIGN, bytes)) => {
                align = Align::new(bytes);
                align.is_none()
            }
            _ => true,
        };
        let rest: SmallVec<[_; 4]> = self.cx.attributes(def.attributes).filter(is_other).collect();
        if let Some(align) = align {
            (def.align, def.attributes) = (align, self.cx.attribute_list(&rest));
        }
        def.attributes = intrinsics::attributes(self.cx, name).unwrap_or(def.attributes);
    }
}
