//! Parses constants, and the operators that constant expressions share with instructions.

use smallvec::SmallVec;

use super::lexer::{Kind, Token};
use super::{Nest, Parser};
use crate::error::{Result, bail, ensure, error};
use crate::inst::Operation;
use crate::spelling::Text;
use crate::text::float;
use crate::text::words::MATH_FLAGS;
use crate::{BinaryOp, CastOp, Constant, FloatPredicate, IntPredicate, MathFlags, Type, TypeKind};

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Result<Constant> {
        self.check_counts()?;
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// A constant whose type has been stated.
    #[inline]
    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        if self.at_simple_constant() {
            let token = self.advance();
            return self.simple_constant(token, ty);
        }
        let start = self.token.start;
        let constant = self.nested(Nest::Constant, |this| match this.token.kind {
            Kind::Mark(b'[' | b'{' | b'<') => this.aggregate(ty),
            _ if this.word() == "c" => this.byte_string(ty),
            _ => this.expression(),
        })?;
        self.check_same_type("this", self.cx.constant_type(constant), ty)
            .map_err(|error| self.since(start, error))?;
        Ok(constant)
    }

    pub(super) fn check_same_type(&self, subject: &str, found: Type, stated: Type) -> Result<()> {
        let cx = self.cx;
        ensure!(
            found == stated,
            Type,
            "{subject} has the type `{}`, not `{}`",
            found.display(cx),
            stated.display(cx)
        );
        Ok(())
    }

    /// Whether the current token is a whole constant.
    #[inline]
    pub(super) fn at_simple_constant(&self) -> bool {
        matches!(self.token.kind, Kind::Number | Kind::Global)
            || matches!(self.word(), "undef" | "true" | "false" | "null" | "zeroinitializer")
    }

    pub(super) fn simple_constant(&mut self, token: Token, ty: Type) -> Result<Constant> {
        if token.kind == Kind::Global {
            return self.global_reference(token, ty);
        }
        let (cx, text) = (self.cx, self.source(token));
        let constant = match (cx.type_kind(ty), text) {
            (TypeKind::Int(bits), _) if token.kind == Kind::Number => self.integer(text, ty, bits),
            (TypeKind::Float(bits), _) if token.kind == Kind::Number => self.float(text, ty, bits),
            (_, "undef") => self.check_data_type(ty).map(|ty| cx.undef(ty)),
            (TypeKind::Int(1), "true" | "false") => Ok(cx.constant(text == "true")),
            (TypeKind::Pointer { .. }, "null") | (_, "zeroinitializer") => {
                self.check_data_type(ty).map(|ty| cx.zero(ty))
            }
            _ => Err(error!(
                Type,
                "{} is not a value of type `{}`",
                self.quote(token),
                ty.display(cx)
            )),
        };
        constant.map_err(|error| error.at_span(token.span()))
    }

    /// An integer in the range of its type, with a sign or without.
    fn integer(&self, text: &str, ty: Type, bits: u32) -> Result<Constant> {
        let (is_negative, digits) =
            text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
        let (radix, digits) = text.strip_prefix("u0x").map_or((10, digits), |digits| (16, digits));
        let is_whole = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
        ensure!(
            is_whole,
            Type,
            "an `i{bits}` must be a whole number in decimal, or in hexadecimal after `u0x`"
        );
        let magnitude = u128::from_str_radix(digits, radix).ok();
        if magnitude == Some(0) {
            return Ok(self.cx.zero(ty));
        }
        ensure!(
            bits <= u128::BITS,
            Unsupported,
            "an integer of more than {} bits can only be zero",
            u128::BITS
        );
        let highest = if is_negative { 1 << (bits - 1) } else { u128::MAX >> (u128::BITS - bits) };
        let Some(magnitude) = magnitude.filter(|&magnitude| magnitude <= highest) else {
            bail!(Type, "this number does not fit an `i{bits}`");
        };
        Ok(self
            .cx
            .const_int(ty, if is_negative { magnitude.wrapping_neg() } else { magnitude } as i128))
    }

    /// A float that its type holds exactly, as LLVM demands.
    fn float(&self, text: &str, ty: Type, width: u32) -> Result<Constant> {
        let double = if let Some(digits) = text.strip_prefix("0xH") {
            ensure!(width == 16, Type, "`0xH` starts a `half`, not a `{}`", ty.display(self.cx));
            u16::from_str_radix(digits, 16).ok().map(|bits| float::widen(bits.into(), width))
        } else if let Some(digits) = text.strip_prefix("0x") {
            u64::from_str_radix(digits, 16).ok()
        } else {
            text.parse::<f64>().ok().filter(|value| value.is_finite()).map(f64::to_bits)
        };
        let double = double.ok_or_else(|| {
            error!(
                Malformed,
                "expected a float such as `1.5`, or the bits of a `double` after `0x`"
            )
        })?;
        let bits = float::narrow(double, width);
        if float::widen(bits, width) != double {
            let (mut nearest, ty) = (Text::default(), ty.display(self.cx));
            float::write(&mut nearest, bits, width);
            let hint =
                if text.starts_with("0x") { " (`0x` gives the bits of a `double`)" } else { "" };
            bail!(
                Type,
                "no `{ty}` has exactly this value{hint}: the nearest is `{}`",
                nearest.finish()
            );
        }
        Ok(self.cx.scalar_constant(ty, false, bits))
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token.start;
        let (open, close) = match self.cx.type_kind(ty) {
            TypeKind::Array { .. } => ("[", b']'),
            TypeKind::Vector { .. } => ("<", b'>'),
            TypeKind::Struct { packed, .. } => (if packed { "<{" } else { "{" }, b'}'),
            _ => return Err(self.expected(format!("a value of type `{}`", ty.display(self.cx)))),
        };
        if !open.bytes().all(|mark| self.eat(mark)) {
            return Err(self.expected(format_args!("`{open}`")));
        }
        let mut members = Vec::new();
        self.list(close, |this| this.typed_constant().map(|member| members.push(member)))?;
        if open == "<{" {
            self.expect(b'>')?;
        }
        let made =
            self.cx.const_aggregate(ty, &members).map_err(|error| self.since(start, error))?;
        // LLVM reads `[]` as `undef`.
        let is_empty_array = matches!(self.cx.type_kind(ty), TypeKind::Array { len: 0, .. });
        Ok(if is_empty_array { self.cx.undef(ty) } else { made })
    }

    /// `c"text"`.
    fn byte_string(&mut self, ty: Type) -> Result<Constant> {
        let start = self.advance().start;
        let bytes: Vec<_> = self.string()?.iter().map(|&byte| self.cx.constant(byte)).collect();
        self.cx.const_aggregate(ty, &bytes).map_err(|error| self.since(start, error))
    }

    pub(super) fn expression(&mut self) -> Result<Constant> {
        let start = self.token.start;
        let op = self.operator()?.ok_or_else(|| self.expected("a value"))?;
        self.expect(b'(')?;
        let stated = self.stated_pointee(matches!(op, Operation::GetElementPtr { .. }))?;
        let mut operands = SmallVec::<[Constant; 4]>::new();
        while operands.is_empty() || self.more_operands(op, operands.len())? {
            operands.push(self.typed_constant()?);
        }
        let to = self.cast_type(op)?;
        self.expect(b')')?;
        self.check_pointee(stated, self.cx.constant_type(operands[0]))?;
        self.cx.const_expr(op, &operands, to).map_err(|error| self.since(start, error))
    }

    /// Parses the opcode, flags and predicate of an operation that can be a constant expression, if one is here.
    pub(super) fn operator(&mut self) -> Result<Option<Operation>> {
        if let Some(op) = self.eat_keyword(BinaryOp::from_keyword) {
            return Ok(Some(Operation::Binary(op, self.math_flags(op.legal_flags()))));
        }
        if let Some(op) = self.eat_keyword(CastOp::from_keyword) {
            return Ok(Some(Operation::Cast(op)));
        }
        Ok(if self.eat_word("icmp") {
            let wanted = "a predicate such as `eq` or `ult`";
            Some(Operation::ICmp(self.expect_keyword(IntPredicate::from_keyword, wanted)?))
        } else if self.eat_word("fcmp") {
            let flags = self.math_flags(MathFlags::FAST);
            let wanted = "a predicate such as `oeq` or `olt`";
            Some(Operation::FCmp(self.expect_keyword(FloatPredicate::from_keyword, wanted)?, flags))
        } else if self.eat_word("getelementptr") {
            Some(Operation::GetElementPtr { in_bounds: self.eat_word("inbounds") })
        } else {
            use Operation::{ExtractElement, InsertElement, Select, ShuffleVector};
            let plain = [Select, ExtractElement, InsertElement, ShuffleVector];
            self.eat_keyword(|word| plain.into_iter().find(|op| op.keyword() == word))
        })
    }

    /// Any of the `legal` flags, in any order.
    pub(super) fn math_flags(&mut self, legal: MathFlags) -> MathFlags {
        let lookup = |word: &str| {
            MATH_FLAGS.iter().find(|it| legal.contains(it.0) && it.1 == word).map(|it| it.0)
        };
        let mut flags = MathFlags::empty();
        while self.token.kind == Kind::Word
            && let Some(flag) = self.eat_keyword(lookup)
        {
            flags |= flag;
        }
        flags
    }

    /// Consumes the comma before another operand of an [operator](Self::operator) that has `count` so far.
    pub(super) fn more_operands(&mut self, op: Operation, count: usize) -> Result<bool> {
        let wanted = match op {
            Operation::GetElementPtr { .. } => return Ok(self.eat_inner_comma()),
            Operation::Cast(_) => 1,
            Operation::Select | Operation::InsertElement | Operation::ShuffleVector => 3,
            _ => 2,
        };
        if count < wanted { self.expect(b',').map(|()| true) } else { Ok(false) }
    }

    /// Consumes a comma, unless it starts an instruction's attachments.
    #[inline]
    pub(super) fn eat_inner_comma(&mut self) -> bool {
        self.at(b',') && self.peek().kind != Kind::MetadataName && self.eat(b',')
    }

    /// The `to T` of a cast.
    pub(super) fn cast_type(&mut self, op: Operation) -> Result<Option<Type>> {
        match op {
            Operation::Cast(_) => self.expect_word("to").and_then(|()| self.ty()).map(Some),
            _ => Ok(None),
        }
    }

    /// The `T,` that a `load` or a `getelementptr` states before its pointer, with its place.
    pub(super) fn stated_pointee(&mut self, is_stated: bool) -> Result<Option<(Type, Token)>> {
        if !is_stated {
            return Ok(None);
        }
        let first = self.token;
        let stated = (self.ty()?, Token { end: self.previous_end, ..first });
        self.expect_kind(Kind::Mark(b','), "`,` and a pointer, as in `float, float* %p`")?;
        Ok(Some(stated))
    }

    pub(super) fn check_pointee(&self, stated: Option<(Type, Token)>, pointer: Type) -> Result<()> {
        match stated {
            Some((ty, place)) if self.cx.pointee(pointer) != Some(ty) => {
                let (ty, pointer) = (ty.display(self.cx), pointer.display(self.cx));
                Err(error!(Type, "`{pointer}` does not point at `{ty}`").at_span(place.span()))
            }
            _ => Ok(()),
        }
    }
}
