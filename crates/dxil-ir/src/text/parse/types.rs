//! Parses types.
//!
//! A named struct is interned with its fields, so it cannot be made before they are known. The first use of
//! one therefore looks ahead for its definition, and parses that at once.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::lexer::{Kind, Token, token_at};
use super::scope::Id;
use super::{Nest, Parser};
use crate::error::{Result, error};
use crate::{AddressSpace, ForeignType, Type, TypeKind};

type TypeList = SmallVec<[Type; 8]>;

#[derive(Default)]
pub(super) struct Types<'a> {
    named: HashMap<Id<'a>, Definition>,
    /// How far the text has been searched for definitions.
    searched: usize,
    /// The structs that were declared before they were defined, with their names. Only they can contain themselves.
    declared: Vec<(Type, Token)>,
}

#[derive(Clone, Copy)]
struct Definition {
    /// Where its name stands.
    start: usize,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Found,
    /// It is being parsed. If it has turned out to be recursive, this is its declaration.
    Open(Option<Type>),
    Done {
        ty: Type,
        end: usize,
    },
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let (cx, start) = (self.cx, self.token.start);
        let primitive = self.eat_keyword(|word| match word {
            "i32" => Some(cx.i32()),
            "float" => Some(cx.f32()),
            "i8" => Some(cx.i8()),
            "i1" => Some(cx.i1()),
            "void" => Some(cx.void()),
            _ => None,
        });
        let base = match primitive {
            Some(ty) => ty,
            None if self.token.kind == Kind::Local => self.named_type()?,
            None => self.nested(Nest::Type, Self::base_type)?,
        };
        let has_suffix = self.at(b'*') || self.at(b'(') || self.word() == "addrspace";
        if has_suffix { self.suffixes(base, start) } else { Ok(base) }
    }

    /// A type that values can have.
    pub(super) fn data_type(&mut self) -> Result<Type> {
        let start = self.token.start;
        let ty = self.ty()?;
        self.check_data_type(ty).map_err(|error| self.since(start, error))
    }

    pub(super) fn check_data_type(&self, ty: Type) -> Result<Type> {
        if self.cx.is_data_type(ty) {
            Ok(ty)
        } else {
            Err(error!(Type, "no value has the type `{}`", ty.display(self.cx)))
        }
    }

    /// Interns and checks a type that the text has spelled from `start` on.
    pub(super) fn make_type(&mut self, start: usize, kind: TypeKind<'_>) -> Result<Type> {
        self.check_counts()?;
        let ty = self.cx.intern_type(kind);
        self.cx.check_type(ty).map(|()| ty).map_err(|error| self.since(start, error))
    }

    fn base_type(&mut self) -> Result<Type> {
        let start = self.token.start;
        if let Some((fields, packed)) = self.fields()? {
            return self.make_type(
                start,
                TypeKind::Struct { name: None, fields: &fields, packed, opaque: false },
            );
        }
        let kind = if self.eat(b'[') {
            let len = self.number("the array's length")?;
            TypeKind::Array { len, element: self.element_type(b']')? }
        } else if self.eat(b'<') {
            let len = self.number("the vector's length")?;
            TypeKind::Vector { len, element: self.element_type(b'>')? }
        } else {
            self.expect_keyword(type_keyword, "a type")?
        };
        self.make_type(start, kind)
    }

    fn element_type(&mut self, close: u8) -> Result<Type> {
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close).map(|()| element)
    }

    /// The fields of a struct, and whether it is packed, if a struct starts here.
    fn fields(&mut self) -> Result<Option<(TypeList, bool)>> {
        let packed = self.at(b'<') && self.peek().kind == Kind::Mark(b'{') && self.eat(b'<');
        if !self.eat(b'{') {
            return Ok(None);
        }
        let mut fields = TypeList::new();
        self.list(b'}', |this| this.data_type().map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some((fields, packed)))
    }

    /// Makes pointers to `ty`, and functions that return it.
    fn suffixes(&mut self, mut ty: Type, start: usize) -> Result<Type> {
        loop {
            if self.at(b'(') {
                let mut params = TypeList::new();
                let variadic = self.nested(Nest::Type, |this| {
                    this.parameters(|this| this.ty().map(|param| params.push(param)))
                })?;
                ty = self.make_type(
                    start,
                    TypeKind::Function { result: ty, params: &params, variadic },
                )?;
            } else if self.at(b'*') || self.word() == "addrspace" {
                let space = self.address_space()?;
                self.expect(b'*')?;
                ty = self.make_type(start, TypeKind::Pointer { pointee: ty, space })?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// Parses a list of parameters, and returns whether it ends in `...`.
    pub(super) fn parameters(
        &mut self,
        mut param: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let mut variadic = false;
        self.expect(b'(')?;
        self.list(b')', |this| {
            variadic = this.eat_kind(Kind::Ellipsis).is_some();
            match variadic {
                true if !this.at(b')') => Err(this.expected("`)`")),
                true => Ok(()),
                false => param(this),
            }
        })?;
        Ok(variadic)
    }

    /// `addrspace(N)`, or the default if that is not here.
    pub(super) fn address_space(&mut self) -> Result<AddressSpace> {
        if !self.eat_word("addrspace") {
            return Ok(AddressSpace::DEFAULT);
        }
        self.expect(b'(')?;
        let space = self.number("an address space")?;
        self.expect(b')').map(|()| AddressSpace::from_raw(space))
    }

    fn named_type(&mut self) -> Result<Type> {
        let name = self.advance();
        let id = self.id(name)?;
        let Some(Definition { start, state }) = self.find_definition(&id)? else {
            return Err(
                self.bad_name(name, "stands where a type is expected, and no type has this name")
            );
        };
        match state {
            State::Done { ty, .. } | State::Open(Some(ty)) => Ok(ty),
            State::Open(None) => {
                let ty = self.declare_struct(&id, name);
                self.types.named.insert(id, Definition { start, state: State::Open(Some(ty)) });
                Ok(ty)
            }
            State::Found => {
                let place = (self.token, self.previous_end);
                self.token = token_at(self.text, start);
                let ty = self.nested(Nest::Type, Self::define_type)?;
                (self.token, self.previous_end) = place;
                Ok(ty)
            }
        }
    }

    /// The first definition of a type, for which the search goes only as far as it must.
    #[inline]
    fn find_definition(&mut self, id: &Id<'a>) -> Result<Option<Definition>> {
        loop {
            if let Some(&definition) = self.types.named.get(id) {
                return Ok(Some(definition));
            }
            let Some(name) = self.next_definition() else { return Ok(None) };
            let found = self.id(name)?;
            self.types
                .named
                .entry(found)
                .or_insert(Definition { start: name.start, state: State::Found });
        }
    }

    /// The name in the next `%name = type` that has not been found.
    fn next_definition(&mut self) -> Option<Token> {
        let mut earlier = [None::<Token>; 2];
        loop {
            let token = token_at(self.text, self.types.searched);
            self.types.searched = token.end;
            match (earlier.map(|token| token.map(|token| token.kind)), token.kind) {
                (_, Kind::End) => return None,
                ([Some(Kind::Local), Some(Kind::Mark(b'='))], Kind::Word)
                    if self.source(token) == "type" =>
                {
                    return earlier[0];
                }
                _ => earlier = [earlier[1], Some(token)],
            }
        }
    }

    /// `%name = type ...`, at the top level.
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.token;
        self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        match self.find_definition(&self.id(name)?)? {
            Some(Definition { start, .. }) if start != name.start => {
                Err(self.bad_name(name, "is defined twice"))
            }
            Some(Definition { state: State::Done { end, .. }, .. }) => {
                self.token = token_at(self.text, end);
                Ok(())
            }
            _ => {
                self.token = name;
                self.nested(Nest::Type, Self::define_type).map(drop)
            }
        }
    }

    /// Parses the definition whose name is the current token.
    fn define_type(&mut self) -> Result<Type> {
        let [name, _equals, _keyword] = [(); 3].map(|()| self.advance());
        let (id, start) = (self.id(name)?, name.start);
        self.types.named.insert(id.clone(), Definition { start, state: State::Open(None) });
        let ty = if self.eat_word("opaque") {
            self.cx.declare_struct(id.name())
        } else if let Some((fields, packed)) = self.fields()? {
            self.make_struct(&id, name, &fields, packed)?
        } else {
            let alias = self.ty()?;
            if self.declared(&id).is_some() {
                return Err(self.bad_name(name, "is recursive, which only a struct may be"));
            }
            alias
        };
        self.types
            .named
            .insert(id, Definition { start, state: State::Done { ty, end: self.previous_end } });
        Ok(ty)
    }

    fn declared(&self, id: &Id<'a>) -> Option<Type> {
        if let State::Open(declared) = self.types.named.get(id)?.state { declared } else { None }
    }

    fn declare_struct(&mut self, id: &Id<'a>, place: Token) -> Type {
        let ty = self.cx.declare_struct(id.name());
        self.types.declared.push((ty, place));
        ty
    }

    fn make_struct(
        &mut self,
        id: &Id<'a>,
        place: Token,
        fields: &[Type],
        packed: bool,
    ) -> Result<Type> {
        let name = id.name();
        // Structs with no name differ even when their fields do not.
        match self.declared(id).or_else(|| name.is_empty().then(|| self.declare_struct(id, place)))
        {
            Some(ty) => {
                self.cx.complete_struct(ty, name, Some(fields), packed);
                Ok(ty)
            }
            None => self.make_type(
                place.start,
                TypeKind::Struct { name: Some(name), fields, packed, opaque: false },
            ),
        }
    }

    pub(super) fn finish_types(&self) -> Result<()> {
        // The check stops at the first fault, so the last struct that it took is the one.
        let mut span = 0..0;
        let structs = self.types.declared.iter().inspect(|entry| span = entry.1.span());
        let outcome = self.cx.check_containment(structs.map(|entry| entry.0));
        outcome.map_err(|error| error.at_span(span))
    }
}

fn type_keyword(word: &str) -> Option<TypeKind<'static>> {
    Some(match word {
        "half" => TypeKind::Float(16),
        "double" => TypeKind::Float(64),
        "label" => TypeKind::Label,
        "metadata" => TypeKind::Metadata,
        _ if let Some(bits) = word.strip_prefix('i') => TypeKind::Int(bits.parse().ok()?),
        _ => TypeKind::Foreign(*ForeignType::KNOWN.iter().find(|it| it.name() == Some(word))?),
    })
}
