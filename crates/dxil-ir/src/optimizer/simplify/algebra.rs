//! Peephole rules, like LLVM's InstSimplify and a little of InstCombine: an instruction becomes a value that
//! exists, or a simpler instruction.
//!
//! Floats are touched only as far as their flags allow.

use smallvec::SmallVec;

use super::constants;
use crate::eval::{self, truncate};
use crate::inst::Operation;
use crate::optimizer::cursor::defined;
use crate::{
    BinaryOp, Body, CastOp, Context, FloatPredicate, Inst, InstKind, IntPredicate, IntoValue,
    MathFlags, Type, Value,
};

/// How many definitions deep the known-bits analysis goes.
const KNOWN_BITS_DEPTH: u32 = 3;

pub(super) enum Simpler {
    Value(Value),
    Inst(Operation, SmallVec<[Value; 3]>),
    /// A new instruction plus a constant.
    Distributed {
        op: BinaryOp,
        operands: [Value; 2],
        addend: Value,
    },
}

fn inst(op: Operation, operands: &[Value]) -> Option<Simpler> {
    Some(Simpler::Inst(op, operands.into()))
}

fn binary(op: BinaryOp, lhs: Value, rhs: Value) -> Option<Simpler> {
    inst(Operation::Binary(op, MathFlags::empty()), &[lhs, rhs])
}

pub(super) fn is_commutative(op: Operation) -> bool {
    use BinaryOp::{Add, And, FAdd, FMul, Mul, Or, Xor};
    matches!(
        op,
        Operation::Binary(Add | Mul | And | Or | Xor | FAdd | FMul, _)
            | Operation::ICmp(IntPredicate::Eq | IntPredicate::Ne)
    )
}

#[derive(Clone, Copy)]
pub(super) struct Algebra<'a> {
    pub(super) cx: &'a Context,
    pub(super) body: &'a Body,
}

impl Algebra<'_> {
    /// One step towards the simplest form of an instruction whose operands are in theirs.
    #[inline]
    pub(super) fn simplify(self, at: Inst) -> Option<Simpler> {
        let (op, ty) = (self.body.operation(at), self.body.inst_type(at));
        match (op, self.body.operands(at)) {
            (_, &[lhs, rhs]) if lhs.as_constant().is_some() && rhs.as_constant().is_none() => {
                match op {
                    _ if is_commutative(op) => inst(op, &[rhs, lhs]),
                    Operation::ICmp(predicate) => {
                        inst(Operation::ICmp(predicate.swapped()), &[rhs, lhs])
                    }
                    Operation::Binary(op, flags) => self.constant_first(op, flags, lhs, rhs),
                    _ => None,
                }
            }
            (Operation::Binary(op, flags), &[lhs, rhs]) if op.is_float() => {
                self.float_binary(op, flags, ty, lhs, rhs)
            }
            (Operation::Binary(op, _), &[lhs, rhs]) => self.int_binary(op, ty, lhs, rhs),
            (Operation::ICmp(predicate), &[lhs, rhs]) => self.int_compare(predicate, lhs, rhs),
            (Operation::FCmp(predicate, _), &[lhs, rhs]) => {
                self.value(constants::float_compare(self.cx, predicate, [lhs, rhs])?)
            }
            (Operation::Cast(op), &[value]) => self.cast(op, value, ty),
            (Operation::Select, &[condition, yes, no]) => self.select(ty, condition, yes, no),
            (Operation::ExtractElement, &[vector, index]) => match self.body.definition(vector) {
                Some(InstKind::InsertElement { element, index: set, .. }) if set == index => {
                    self.value(element)
                }
                _ => self.member(vector, [self.cx.as_uint(index)?]),
            },
            (Operation::ExtractValue, &[whole]) => {
                self.member(whole, self.body.indices(at).iter().map(|&index| index.into()))
            }
            (Operation::GetElementPtr { .. }, &[pointer, first, index]) => {
                let variable = self.cx.as_variable(pointer).filter(|_| self.cx.is_zero(first))?;
                let pointee = self.cx.pointee(self.cx.constant_type(variable))?;
                self.cx.member_type(pointee, self.cx.as_uint(index)?)?;
                let operands = [variable.into(), first.as_constant()?, index.as_constant()?];
                self.value(self.cx.const_expr(op, &operands, None).ok()?)
            }
            _ => None,
        }
    }

    fn value(self, value: impl IntoValue) -> Option<Simpler> {
        Some(Simpler::Value(value.into_value(self.cx)))
    }

    fn member(self, whole: Value, path: impl IntoIterator<Item = u64>) -> Option<Simpler> {
        let step = |whole, index| self.cx.constant_member(whole, index);
        self.value(defined(self.cx, path.into_iter().try_fold(whole.as_constant()?, step)?.into()))
    }

    /// The width of an integer of up to 64 bits.
    fn width(self, ty: Type) -> Option<u32> {
        self.cx.int_bits(ty).filter(|&bits| bits <= 64)
    }

    /// The operation that gives `value`, if its second operand is an integer constant.
    fn with_constant(self, value: Value) -> Option<(BinaryOp, Value, u64)> {
        let inst = value.as_inst()?;
        let (Operation::Binary(op, _), &[lhs, rhs]) =
            (self.body.operation(inst), self.body.operands(inst))
        else {
            return None;
        };
        Some((op, lhs, self.cx.as_uint(rhs)?))
    }

    /// The truth value of which `value` is the negation.
    pub(super) fn negated(self, value: Value) -> Option<Value> {
        let (BinaryOp::Xor, inner, 1) = self.with_constant(value)? else { return None };
        Some(inner)
    }

    fn not(self, condition: Value) -> Option<Simpler> {
        binary(BinaryOp::Xor, condition, true.into_value(self.cx))
    }

    /// The bits that may be set in an integer of `bits` bits.
    fn possible_bits(self, value: Value, bits: u32, depth: u32) -> u64 {
        let all = truncate(u64::MAX, bits);
        let Some(inst) = value.as_inst() else { return self.cx.as_uint(value).unwrap_or(all) };
        let inner =
            |value| depth.checked_sub(1).map_or(all, |less| self.possible_bits(value, bits, less));
        match (self.body.operation(inst), self.body.operands(inst)) {
            (Operation::Binary(BinaryOp::And, _), &[a, b]) => inner(a) & inner(b),
            (Operation::Binary(BinaryOp::Or | BinaryOp::Xor, _), &[a, b])
            | (Operation::Select, &[_, a, b]) => inner(a) | inner(b),
            (Operation::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr), _), &[a, b]) => {
                let shift = self.cx.as_uint(b);
                shift
                    .and_then(|shift| constants::int_binary(op, inner(a), shift, bits))
                    .unwrap_or(all)
            }
            (Operation::Cast(CastOp::ZExt), &[a]) => {
                truncate(all, self.width(self.body.value_type(self.cx, a)).unwrap_or(bits))
            }
            _ => all,
        }
    }

    fn int_binary(self, op: BinaryOp, ty: Type, lhs: Value, rhs: Value) -> Option<Simpler> {
        use BinaryOp::*;
        let Some(k) = self.cx.as_uint(rhs) else {
            return match op {
                Sub | Xor if lhs == rhs => self.value(self.cx.zero(ty)),
                And | Or if lhs == rhs => self.value(lhs),
                _ => self.cancel(op, lhs, rhs),
            };
        };
        let bits = self.width(ty)?;
        let number = |number: u64| Value::from(self.cx.const_int(ty, number));
        if let Some(lhs) = self.cx.as_uint(lhs) {
            return self.value(number(constants::int_binary(op, lhs, k, bits)?));
        }
        let possible = || self.possible_bits(lhs, bits, KNOWN_BITS_DEPTH);
        match (op, k) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) => {
                self.value(lhs)
            }
            (Mul | And, 0) | (URem | SRem, 1) => self.value(number(0)),
            (Or, _) if k == truncate(u64::MAX, bits) => self.value(rhs),
            (And, _) if possible() & !k == 0 => self.value(lhs),
            (Sub, _) => binary(Add, lhs, number(k.wrapping_neg())),
            (Mul, _) if k.is_power_of_two() => binary(Shl, lhs, number(k.ilog2().into())),
            (UDiv, _) if k.is_power_of_two() => binary(LShr, lhs, number(k.ilog2().into())),
            (URem, _) if k.is_power_of_two() => binary(And, lhs, number(k - 1)),
            (Xor, 1)
                if bits == 1
                    && let Some(inverse) = self.inverse_comparison(lhs) =>
            {
                Some(inverse)
            }
            _ => match (self.with_constant(lhs)?, op) {
                ((first, x, j), Add | Mul | And | Or | Xor) if first == op => {
                    binary(op, x, number(constants::int_binary(op, j, k, bits)?))
                }
                ((first, x, j), Shl | LShr | AShr)
                    if first == op && j.saturating_add(k) < bits.into() =>
                {
                    binary(op, x, number(j + k))
                }
                // Neighbouring addresses then share their product.
                ((Add, x, j), Shl | Mul) => {
                    let addend = number(constants::int_binary(op, j, k, bits)?);
                    Some(Simpler::Distributed { op, operands: [x, rhs], addend })
                }
                ((Mul, x, j), Shl) => {
                    binary(Mul, x, number(constants::int_binary(Shl, j, k, bits)?))
                }
                ((Shl, x, j), Mul) => {
                    binary(Mul, x, number(constants::int_binary(Shl, k, j, bits)?))
                }
                _ => None,
            },
        }
    }

    /// A sum or a difference with a term that cancels, or that is negated.
    fn cancel(self, op: BinaryOp, lhs: Value, rhs: Value) -> Option<Simpler> {
        use BinaryOp::{Add, Sub};
        let parts = |value| match self.body.definition(value)? {
            InstKind::Binary { op, lhs, rhs, .. } => Some((op, lhs, rhs)),
            _ => None,
        };
        match (op, parts(lhs), parts(rhs)) {
            (Sub, Some((Add, x, y)), _) if y == rhs => self.value(x),
            (Sub, Some((Add, x, y)), _) if x == rhs => self.value(y),
            (Add, Some((Sub, x, y)), _) if y == rhs => self.value(x),
            (Add, _, Some((Sub, x, y))) if y == lhs => self.value(x),
            (Add, _, Some((Sub, zero, y))) if self.cx.is_zero(zero) => binary(Sub, lhs, y),
            _ => None,
        }
    }

    fn inverse_comparison(self, value: Value) -> Option<Simpler> {
        let comparison = value.as_inst()?;
        let op = match self.body.operation(comparison) {
            Operation::ICmp(predicate) => Operation::ICmp(predicate.inverse()),
            // Drivers may take a `fast` comparison as ordered, which for a NaN is no inverse.
            Operation::FCmp(predicate, flags) if flags.is_empty() => {
                let inverse = predicate.code() ^ FloatPredicate::True.code();
                Operation::FCmp(FloatPredicate::from_code(inverse)?, flags)
            }
            _ => return None,
        };
        inst(op, self.body.operands(comparison))
    }

    fn constant_first(
        self,
        op: BinaryOp,
        flags: MathFlags,
        lhs: Value,
        rhs: Value,
    ) -> Option<Simpler> {
        match (op, self.body.definition(rhs)) {
            (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, _) if self.cx.is_zero(lhs) => {
                self.value(lhs)
            }
            (_, Some(InstKind::Binary { op: inner, lhs: first, rhs: x, .. }))
                if inner == op && first == lhs =>
            {
                let is_negation = op == BinaryOp::FSub && self.cx.as_float(lhs) == Some(0.0);
                let cancels = op == BinaryOp::Sub || (is_negation && flags == MathFlags::FAST);
                self.value(cancels.then_some(x)?)
            }
            _ => None,
        }
    }

    fn float_binary(
        self,
        op: BinaryOp,
        flags: MathFlags,
        ty: Type,
        lhs: Value,
        rhs: Value,
    ) -> Option<Simpler> {
        use BinaryOp::{FAdd, FDiv, FMul, FSub};
        if let Some(constant) = constants::float_binary(self.cx, op, ty, [lhs, rhs]) {
            return self.value(constant);
        }
        // Even a product with 1 may flush a denormal, so a precise one stays.
        if flags != MathFlags::FAST {
            return None;
        }
        let fast = |op, lhs, rhs| inst(Operation::Binary(op, flags), &[lhs, rhs]);
        let Some(k) = self.cx.as_float(rhs) else {
            return match (op, self.float_negated(lhs), self.float_negated(rhs)) {
                (FAdd, _, Some(y)) => fast(FSub, lhs, y),
                (FAdd, Some(x), _) => fast(FSub, rhs, x),
                (FSub, _, Some(y)) => fast(FAdd, lhs, y),
                (FMul | FDiv, Some(x), Some(y)) => fast(op, x, y),
                _ => None,
            };
        };
        // A new constant must not have left the type's normal numbers.
        let normal = |number: f64| {
            let least = if ty == self.cx.f16() {
                crate::f16::MIN_POSITIVE.to_f64()
            } else {
                f32::MIN_POSITIVE.into()
            };
            let constant = Value::from(self.cx.const_float(ty, number));
            self.cx
                .as_float(constant)
                .is_some_and(|it| it.is_finite() && it.abs() >= least)
                .then_some(constant)
        };
        match (op, self.body.definition(lhs)) {
            (FAdd | FSub, _) if k == 0.0 => self.value(lhs),
            (FMul | FDiv, _) if k == 1.0 => self.value(lhs),
            (FMul, _) if k == 0.0 => self.value(rhs),
            (FDiv, _) => fast(FMul, lhs, normal(k.recip())?),
            (FMul, _) if let Some(x) = self.float_negated(lhs) => fast(FMul, x, normal(-k)?),
            (FMul, Some(InstKind::Binary { op: FMul, lhs: x, rhs: j, flags: MathFlags::FAST })) => {
                fast(FMul, x, normal(self.cx.as_float(j)? * k)?)
            }
            _ => None,
        }
    }

    /// The float of which `value` is the fast negation.
    fn float_negated(self, value: Value) -> Option<Value> {
        match self.body.definition(value)? {
            InstKind::Binary { op: BinaryOp::FSub, lhs, rhs, flags: MathFlags::FAST } => {
                (self.cx.as_float(lhs) == Some(0.0)).then_some(rhs)
            }
            _ => None,
        }
    }

    fn int_compare(self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Option<Simpler> {
        use IntPredicate::{Eq, Ne, Uge, Ugt, Ule, Ult};
        let bits = self.width(self.body.value_type(self.cx, lhs))?;
        if lhs == rhs {
            return self.value(eval::int_compare(predicate, bits, 0, 0));
        }
        let k = self.cx.as_uint(rhs)?;
        let holds = |number| eval::int_compare(predicate, bits, number, k);
        if let Some(number) = self.cx.as_uint(lhs) {
            return self.value(holds(number));
        }
        if let Some((condition, yes, no)) = self.two_valued(lhs, bits) {
            return match (holds(yes), holds(no)) {
                (true, false) => self.value(condition),
                (false, true) => self.not(condition),
                (always, _) => self.value(always),
            };
        }
        let possible = self.possible_bits(lhs, bits, KNOWN_BITS_DEPTH);
        let is_decided = match predicate {
            Eq | Ne => k & !possible != 0,
            Ugt | Uge | Ult | Ule => holds(0) == holds(possible),
            _ => false,
        };
        self.value(is_decided.then(|| holds(0))?)
    }

    /// For an integer that is one of two constants: the condition, and the number if it holds and if not.
    fn two_valued(self, value: Value, bits: u32) -> Option<(Value, u64, u64)> {
        match self.body.definition(value) {
            _ if bits == 1 => Some((value, 1, 0)),
            Some(InstKind::Select { condition, if_true, if_false }) => {
                Some((condition, self.cx.as_uint(if_true)?, self.cx.as_uint(if_false)?))
            }
            Some(InstKind::Cast { op, value })
                if self.body.value_type(self.cx, value) == self.cx.i1() =>
            {
                Some((value, if op == CastOp::SExt { truncate(u64::MAX, bits) } else { 1 }, 0))
            }
            _ => None,
        }
    }

    fn cast(self, op: CastOp, value: Value, to: Type) -> Option<Simpler> {
        use CastOp::{Bitcast, SExt, Trunc, ZExt};
        if self.body.value_type(self.cx, value) == to {
            return self.value(value);
        } else if let Some(constant) = value.as_constant() {
            return self.value(constants::cast(self.cx, op, constant, to)?);
        }
        let InstKind::Cast { op: first, value: inner } = self.body.definition(value)? else {
            return None;
        };
        match (first, op) {
            (ZExt | SExt, Trunc) if self.body.value_type(self.cx, inner) == to => self.value(inner),
            (Bitcast, Bitcast) | (Trunc, Trunc) | (ZExt, ZExt | SExt) | (SExt, SExt) => {
                inst(Operation::Cast(first), &[inner])
            }
            _ => None,
        }
    }

    fn select(self, ty: Type, condition: Value, yes: Value, no: Value) -> Option<Simpler> {
        if let Some(holds) = self.cx.as_uint(condition) {
            return self.value(if holds != 0 { yes } else { no });
        } else if yes == no {
            return self.value(yes);
        } else if let Some(inner) = self.negated(condition) {
            return inst(Operation::Select, &[inner, no, yes]);
        }
        match (self.cx.as_uint(yes), self.cx.as_uint(no)) {
            _ if ty != self.cx.i1() => None,
            (Some(0), Some(1)) => self.not(condition),
            (Some(1), _) => binary(BinaryOp::Or, condition, no),
            (_, Some(0)) => binary(BinaryOp::And, condition, yes),
            _ => None,
        }
    }
}
