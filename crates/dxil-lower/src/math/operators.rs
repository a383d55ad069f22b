//! Operators that are one instruction. They stay whole on a vector, which shader model 6.9 can keep.

use dxil_ir::{BinaryOp, Builder, FloatPredicate, IntPredicate, IntoValue, Value};
use smallvec::SmallVec;

use super::shape::{Class, Operand};
use super::{Math, Sign};
use crate::LowerExt;

/// A comparison. Where an operand is a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comparison {
    /// `==`.
    Equal,
    /// `!=`.
    NotEqual,
    /// `<`.
    Less,
    /// `<=`.
    LessEqual,
    /// `>`.
    Greater,
    /// `>=`.
    GreaterEqual,
}

impl Comparison {
    fn predicates(self, sign: Sign) -> (FloatPredicate, IntPredicate) {
        use {FloatPredicate as F, IntPredicate as I};
        match self {
            Self::Equal => (F::Oeq, I::Eq),
            Self::NotEqual => (F::Une, I::Ne),
            Self::Less => (F::Olt, sign.pick(I::Slt, I::Ult)),
            Self::LessEqual => (F::Ole, sign.pick(I::Sle, I::Ule)),
            Self::Greater => (F::Ogt, sign.pick(I::Sgt, I::Ugt)),
            Self::GreaterEqual => (F::Oge, sign.pick(I::Sge, I::Uge)),
        }
    }
}

fn has_floats(b: &Builder<'_>, x: Value) -> bool {
    let cx = b.context();
    cx.float_bits(cx.scalar_type(b.type_of(x))).is_some()
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident $class:ident $on_floats:ident $on_integers:ident,)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(mut self, x: impl IntoValue, y: impl IntoValue) -> Value {
            let operands = [self.b.value(x), self.b.value(y)].map(|it| (it, Class::$class));
            self.map_columns(stringify!($name), &operands, &|b, it| {
                let op = if has_floats(b, it[0]) { BinaryOp::$on_floats } else { BinaryOp::$on_integers };
                b.binary(op, it[0], it[1])
            })
        }
    )*};
}

/// Operators on each component. A scalar beside a vector or a matrix stands for every component.
#[allow(clippy::should_implement_trait, reason = "they emit the operators")]
impl Math<'_, '_> {
    binary! {
        /// `x + y`. Integers wrap.
        add Number FAdd Add,
        /// `x - y`. Integers wrap.
        sub Number FSub Sub,
        /// `x * y` on each component. For matrices, see [`product`](Self::product).
        mul Number FMul Mul,
        /// `x / y` on floats. For integers, see [`div`](Self::div).
        fdiv Float FDiv FDiv,
        /// `x & y`.
        and Bits And And,
        /// `x | y`.
        or Bits Or Or,
        /// `x ^ y`.
        xor Bits Xor Xor,
    }

    /// `-x`.
    #[track_caller]
    pub fn neg(mut self, x: impl IntoValue) -> Value {
        self.map_columns("neg", &[(self.b.value(x), Class::Number)], &|b, it| {
            if has_floats(b, it[0]) {
                b.fneg(it[0])
            } else {
                b.sub(b.context().zero(b.type_of(it[0])), it[0])
            }
        })
    }

    /// `!x` or `~x`.
    #[track_caller]
    pub fn not(mut self, x: impl IntoValue) -> Value {
        self.map_columns("not", &[(self.b.value(x), Class::Bits)], &|b, it| b.not(it[0]))
    }

    /// An `i1` for each component.
    #[track_caller]
    pub fn compare(
        mut self,
        comparison: Comparison,
        sign: Sign,
        x: impl IntoValue,
        y: impl IntoValue,
    ) -> Value {
        let operands = [self.b.value(x), self.b.value(y)].map(|it| (it, Class::Any));
        let (on_floats, on_integers) = comparison.predicates(sign);
        self.map_columns("compare", &operands, &|b, it| {
            if has_floats(b, it[0]) {
                b.fcmp(on_floats, it[0], it[1])
            } else {
                b.icmp(on_integers, it[0], it[1])
            }
        })
    }

    /// `if_true` where `condition` holds, and else `if_false`. One `i1` also selects between arrays or structs.
    #[track_caller]
    pub fn select(
        mut self,
        condition: impl IntoValue,
        if_true: impl IntoValue,
        if_false: impl IntoValue,
    ) -> Value {
        let (condition, x, y) =
            (self.b.value(condition), self.b.value(if_true), self.b.value(if_false));
        if self.b.type_of(condition) == self.b.context().i1()
            && self.b.type_of(x) == self.b.type_of(y)
        {
            return self.b.select(condition, x, y);
        }
        let operands = [(condition, Class::Bool), (x, Class::Any), (y, Class::Any)];
        self.map_columns("select", &operands, &|b, it| b.select(it[0], it[1], it[2]))
    }

    /// Whether every component is true.
    #[track_caller]
    pub fn all(self, x: impl IntoValue) -> Value {
        let x = self.b.value(x);
        self.reduce("all", BinaryOp::And, x)
    }

    /// Whether any component is true.
    #[track_caller]
    pub fn any(self, x: impl IntoValue) -> Value {
        let x = self.b.value(x);
        self.reduce("any", BinaryOp::Or, x)
    }

    #[track_caller]
    fn reduce(mut self, name: &str, op: BinaryOp, x: Value) -> Value {
        if let Err(undef) = self.shapes(name, &[(x, Class::Bool)]) {
            return undef;
        }
        let components = self.b.math().scalars(x);
        components[1..].iter().fold(components[0], |so_far, &next| self.b.binary(op, so_far, next))
    }

    /// Applies `emit` to scalars or vectors of one length, or to each column of matrices.
    #[track_caller]
    fn map_columns(
        &mut self,
        name: &str,
        operands: &[Operand],
        emit: &dyn Fn(&mut Builder<'_>, &[Value]) -> Value,
    ) -> Value {
        let shape = match self.common_shape(name, operands) {
            Ok(shape) => shape,
            Err(undef) => return undef,
        };
        let (b, mut values) =
            (&mut *self.b, SmallVec::<[Value; 4]>::from_iter(operands.iter().map(|it| it.0)));
        let (cx, Some(rows)) = (b.context(), shape.rows) else { return emit(b, &values) };
        for value in &mut values {
            if cx.member_count(b.type_of(*value)).is_none() {
                *value = b.math().splat(*value, rows);
            }
        }
        let Some(count) = shape.columns else { return emit(b, &values) };
        let mut columns = SmallVec::<[Value; 4]>::new();
        for position in 0..count {
            let mut parts = values.clone();
            for part in &mut parts {
                if cx.vector_len(b.type_of(*part)).is_none() {
                    *part = b.math().member(*part, position);
                }
            }
            columns.push(emit(b, &parts));
        }
        b.aggregate(cx.array(b.type_of(columns[0]), count.into()), &columns)
    }
}
