//! Parses each kind of instruction, from its first word to its attachments.

use hashbrown::HashSet;

use super::attributes::Attributes;
use super::body::Code;
use super::lexer::Kind;
use super::{Parser, dialects};
use crate::error::{Result, error};
use crate::inst::Operation;
use crate::{
    Align, AtomicOp, AtomicOrdering, AttributeTarget, MathFlags, MemoryAccess, TailCall, Type,
    TypeKind, Value,
};

/// An operation, and what `typing` calls its stated type.
type Parsed = (Operation, Option<Type>);

impl<'a> Parser<'a> {
    /// Parses an instruction, whose lists go into `code.parts`.
    pub(super) fn instruction(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        type Rest<'a> = fn(&mut Parser<'a>, &mut Code<'a>) -> Result<Parsed>;
        let rest: Rest<'a> = match self.word() {
            "call" | "tail" | "musttail" => return self.call(code),
            "extractvalue" => |this, code| this.member_access(code, Operation::ExtractValue),
            "insertvalue" => |this, code| this.member_access(code, Operation::InsertValue),
            "phi" => Self::phi,
            "br" => Self::branch,
            "switch" => Self::switch,
            "ret" => Self::ret,
            "unreachable" => |_, _| Ok((Operation::Unreachable, None)),
            "alloca" => Self::alloca,
            "load" => |this, code| this.load_or_store(code, true),
            "store" => |this, code| this.load_or_store(code, false),
            "cmpxchg" => Self::cmpxchg,
            "atomicrmw" => Self::atomic_rmw,
            "fence" => |this, _| Ok((Operation::Fence(this.atomic_access(false)?), None)),
            _ => return self.arithmetic(code),
        };
        self.advance();
        rest(self, code)
    }

    /// An instruction that also exists as a constant expression.
    fn arithmetic(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        let op = self.operator()?.ok_or_else(|| self.expected("an instruction"))?;
        if matches!(op, Operation::Select | Operation::Cast(_)) {
            self.refuse_flags(op.keyword())?;
        }
        let stated = self.stated_pointee(matches!(op, Operation::GetElementPtr { .. }))?;
        let first = self.typed_operand(code)?;
        self.check_pointee(stated, first)?;
        while self.more_operands(op, code.parts.values.len())? {
            match op {
                Operation::Binary(..) | Operation::ICmp(_) | Operation::FCmp(..) => {
                    self.operand(code, first)?
                }
                _ => _ = self.typed_operand(code)?,
            }
        }
        Ok((op, self.cast_type(op)?))
    }

    /// Refuses flags on an instruction that has them only in later releases of LLVM.
    #[inline]
    fn refuse_flags(&mut self, keyword: &str) -> Result<()> {
        let start = self.token.start;
        if matches!(self.word(), "" | "float" | "i32" | "void")
            || self.math_flags(MathFlags::all()).is_empty()
        {
            return Ok(());
        }
        Err(self.since(start, dialects::later_extra(&format!("a flag on `{keyword}`"))))
    }

    /// `count` typed operands between commas.
    fn typed_operands(&mut self, code: &mut Code<'a>, count: usize) -> Result<()> {
        self.typed_operand(code)?;
        for _ in 1..count {
            self.expect(b',')?;
            self.typed_operand(code)?;
        }
        Ok(())
    }

    fn member_access(&mut self, code: &mut Code<'a>, op: Operation) -> Result<Parsed> {
        self.typed_operands(code, if op == Operation::InsertValue { 2 } else { 1 })?;
        self.expect(b',')?;
        while code.parts.indices.is_empty() || self.eat_inner_comma() {
            code.parts.indices.push(self.number("a member's index")?);
        }
        Ok((op, None))
    }

    fn phi(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        self.refuse_flags("phi")?;
        let ty = self.data_type()?;
        while code.parts.values.is_empty() || self.eat_inner_comma() {
            self.expect(b'[')?;
            self.operand(code, ty)?;
            self.expect(b',')?;
            self.block_operand(code)?;
            self.expect(b']')?;
        }
        Ok((Operation::Phi, Some(ty)))
    }

    /// `, label %block`.
    fn next_target(&mut self, code: &mut Code<'a>) -> Result<()> {
        self.expect(b',')?;
        self.expect_word("label")?;
        self.block_operand(code)
    }

    fn branch(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        if self.eat_word("label") {
            return self.block_operand(code).map(|()| (Operation::Jump, None));
        }
        self.typed_operand(code)?;
        self.next_target(code)?;
        self.next_target(code).map(|()| (Operation::Branch, None))
    }

    fn switch(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        self.typed_operand(code)?;
        self.next_target(code)?;
        self.expect(b'[')?;
        let mut cases = HashSet::<Option<Value>>::default();
        while !self.eat(b']') {
            let start = self.token.start;
            self.typed_operand(code)?;
            if !cases.insert(code.parts.values.last().copied()) {
                return Err(self.since(start, error!(Invalid, "`switch` has this case twice")));
            }
            self.next_target(code)?;
        }
        Ok((Operation::Switch, None))
    }

    fn ret(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        let ty = self.ty()?;
        if ty != self.cx.void() {
            self.operand(code, ty)?;
        }
        Ok((Operation::Return, Some(code.body.result_type())))
    }

    fn at_alignment(&self) -> bool {
        self.at(b',') && self.source(self.peek()) == "align"
    }

    /// `, align N`, if that is here.
    fn trailing_alignment(&mut self) -> Result<Align> {
        if self.at_alignment() && self.eat(b',') && self.eat_word("align") {
            self.alignment()
        } else {
            Ok(Align::UNSTATED)
        }
    }

    fn alloca(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        let ty = self.data_type()?;
        if !self.at_alignment() && self.eat_inner_comma() {
            self.typed_operand(code)?;
        } else {
            code.parts.push(self.cx.constant(1u32).into(), self.cx.i32());
        }
        Ok((Operation::Alloca { ty, align: self.trailing_alignment()? }, None))
    }

    fn load_or_store(&mut self, code: &mut Code<'a>, is_load: bool) -> Result<Parsed> {
        let (is_atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let stated = self.stated_pointee(is_load)?;
        self.typed_operands(code, if is_load { 1 } else { 2 })?;
        self.check_pointee(stated, code.parts.types[0])?;
        let access =
            if is_atomic { self.atomic_access(volatile)? } else { MemoryAccess::default() };
        let access = MemoryAccess { volatile, align: self.trailing_alignment()?, ..access };
        Ok((if is_load { Operation::Load(access) } else { Operation::Store(access) }, None))
    }

    fn ordering(&mut self) -> Result<AtomicOrdering> {
        self.expect_keyword(AtomicOrdering::from_keyword, "an ordering such as `seq_cst`")
    }

    fn atomic_access(&mut self, volatile: bool) -> Result<MemoryAccess> {
        let single_thread = self.eat_word("singlethread");
        let ordering = Some(self.ordering()?);
        Ok(MemoryAccess { volatile, single_thread, ordering, align: Align::UNSTATED })
    }

    fn cmpxchg(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        self.typed_operands(code, 3)?;
        let (access, failure) = (self.atomic_access(volatile)?, self.ordering()?);
        self.refuse_alignment(Operation::CmpXchg { access, failure, weak })
    }

    fn atomic_rmw(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        let volatile = self.eat_word("volatile");
        if matches!(self.word(), "fadd" | "fsub" | "fmin" | "fmax") {
            let error = dialects::later("`atomicrmw` on floats", "it takes only integers");
            return Err(error.at_span(self.token.span()));
        }
        let op =
            self.expect_keyword(AtomicOp::from_keyword, "an operation such as `add` or `xchg`")?;
        self.typed_operands(code, 2)?;
        let access = self.atomic_access(volatile)?;
        self.refuse_alignment(Operation::AtomicRmw(op, access))
    }

    fn refuse_alignment(&self, op: Operation) -> Result<Parsed> {
        if self.at_alignment() {
            Err(dialects::later_extra(&format!("`align` on `{}`", op.keyword()))
                .at_span(self.peek().span()))
        } else {
            Ok((op, None))
        }
    }

    fn call(&mut self, code: &mut Code<'a>) -> Result<Parsed> {
        let tail = self.eat_keyword(TailCall::from_keyword);
        self.expect_word("call")?;
        self.refuse_flags("call")?;
        let convention = self.convention()?;
        let mut attributes = Attributes::new();
        self.attributes(AttributeTarget::Result, &mut attributes)?;
        let start = self.token.start;
        let stated = self.ty()?;

        // A callee that is one token gets its type from the arguments, which come after it.
        let name = self.token;
        let expression = if name.kind == Kind::Local || self.at_simple_constant() {
            self.advance();
            None
        } else {
            Some(self.expression()?)
        };
        self.parameters(|this| {
            let ty = this.ty()?;
            this.attributes(
                AttributeTarget::Param(code.parts.values.len() as u32),
                &mut attributes,
            )?;
            this.operand(code, ty)
        })?;
        let known = if name.kind == Kind::Global { self.known_global(name)? } else { expression };
        let known = known.map(|callee| (callee, self.cx.constant_type(callee)));
        let (callee, ty) = match known.filter(|&(_, ty)| self.fits(ty, stated, &code.parts.types)) {
            Some((callee, ty)) => (callee.into(), ty),
            None => {
                let ty = self.callee_type(start, stated, &code.parts.types)?;
                let callee = match expression {
                    Some(callee) => self
                        .check_same_type("the callee", self.cx.constant_type(callee), ty)
                        .map(|()| callee.into())
                        .map_err(|error| self.since(start, error))?,
                    None if name.kind == Kind::Local => self.local_value(code, name, ty)?,
                    None => self.simple_constant(name, ty)?.into(),
                };
                (callee, ty)
            }
        };
        code.parts.push(callee, ty);
        self.function_attributes(&mut attributes, |group| code.groups.push(group))?;
        let attributes = self.attribute_list(&attributes, self.token)?;
        Ok((Operation::Call { attributes, convention, tail }, None))
    }

    /// Whether `callee` is the type that [`callee_type`](Self::callee_type) would have to intern.
    fn fits(&self, callee: Type, result: Type, params: &[Type]) -> bool {
        let function = TypeKind::Function { result, params, variadic: false };
        self.cx.pointee(callee).is_some_and(|ty| self.cx.type_kind(ty) == function)
    }

    /// A call states the function's whole type, or only its result.
    fn callee_type(&mut self, start: usize, stated: Type, params: &[Type]) -> Result<Type> {
        let pointee = match self.cx.type_kind(stated) {
            TypeKind::Function { .. } => stated,
            _ => self
                .make_type(start, TypeKind::Function { result: stated, params, variadic: false })?,
        };
        self.make_type(start, TypeKind::Pointer { pointee, space: Default::default() })
    }
}
