//! Arithmetic on whole slots. What each operation means is in `dxil::ir::eval` and `Op::evaluate`.
//!
//! The common operations on 32 bits each get a loop of their own, which the compiler vectorizes.

use dxil::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, eval};
use dxil::ops::Op;
use smallvec::SmallVec;

use super::registers::{Lanes, Registers};
use crate::code::{Binary, Cast, Indexing, Math, Pointer, Slot};

/// A `float`, or with `flushes` a zero of its sign if it is denormal.
#[inline]
fn flush(value: u64, flushes: bool) -> u64 {
    const EXPONENT: u32 = 0x7f80_0000;
    const SIGN: u32 = 0x8000_0000;
    let value32 = value as u32;
    match flushes {
        true => if value32 & EXPONENT == 0 { value32 & SIGN } else { value32 }.into(),
        false => value,
    }
}

/// Calls `$run!` with the first of some lists of constants that equals `$values`, or else with `$values`.
macro_rules! specialize {
    ($run:ident($($value:expr),*) for $([$($constant:expr),*]),* $(,)?) => {{
        let values = ($($value,)*);
        $(if values == ($($constant,)*) {
            $run!($($constant),*)
        } else)* {
            $run!($($value),*)
        }
    }};
}

impl Registers {
    pub(super) fn binary(&mut self, lanes: Lanes, step: Binary<BinaryOp>, flushes: bool) {
        use BinaryOp::*;
        let Binary { op, bits, to, args } = step;

        macro_rules! run {
            ($op:expr, $bits:expr, $flushes:expr) => {
                self.map(lanes, to, args, |[a, b]| {
                    let (a, b) = (flush(a, $flushes), flush(b, $flushes));
                    flush(eval::binary($op, $bits, a, b), $flushes)
                })
            };
        }
        let flushes = flushes && bits == 32 && op.is_float();
        specialize!(run(op, bits, flushes) for
            [FAdd, 32, true], [FSub, 32, true], [FMul, 32, true], [FDiv, 32, true],
            [Add, 32, false], [Sub, 32, false], [Mul, 32, false], [UDiv, 32, false], [URem, 32, false],
            [And, 32, false], [Or, 32, false], [Xor, 32, false],
            [Shl, 32, false], [LShr, 32, false], [AShr, 32, false],
            [And, 1, false], [Or, 1, false], [Xor, 1, false],
        );
        let mut undefined = self.undefined_in(lanes, &[to]);
        if !undefined.lanes.is_empty() && matches!(op, And | Or | Mul) {
            // One operand can decide the result alone.
            let decisive = if op == Or { eval::truncate(u64::MAX, bits) } else { 0 };
            for arg in args {
                let defined = lanes & !self.undefined_in(lanes, &[arg]).lanes;
                undefined.lanes = undefined.lanes & !self.equal_to(defined, arg, decisive);
            }
            self.mark(lanes, to, undefined);
        }
    }

    pub(super) fn int_compare(&mut self, lanes: Lanes, step: Binary<IntPredicate>) {
        use IntPredicate::*;
        let Binary { op: predicate, bits, to, args } = step;

        macro_rules! run {
            ($predicate:expr, $bits:expr) => {
                self.map(lanes, to, args, |args| {
                    let [a, b] = args.map(|arg| eval::truncate(arg, $bits));
                    eval::int_compare($predicate, $bits, a, b).into()
                })
            };
        }
        specialize!(run(predicate, bits) for
            [Eq, 32], [Ne, 32], [Ult, 32], [Ugt, 32], [Uge, 32], [Slt, 32], [Sgt, 32],
        );
    }

    pub(super) fn float_compare(
        &mut self,
        lanes: Lanes,
        step: Binary<FloatPredicate>,
        flushes: bool,
    ) {
        let Binary { op: predicate, bits, to, args } = step;
        macro_rules! run {
            ($bits:expr, $flushes:expr) => {
                self.map(lanes, to, args, |[a, b]| {
                    eval::float_compare(predicate, $bits, flush(a, $flushes), flush(b, $flushes))
                        .into()
                })
            };
        }
        let flushes = flushes && bits == 32;
        specialize!(run(bits, flushes) for [32, true]);
    }

    pub(super) fn cast(&mut self, lanes: Lanes, cast: Cast, flushes: bool) {
        use CastOp::*;
        let Cast { op, bits: [from_bits, to_bits], to, from } = cast;
        macro_rules! run {
            ($op:expr, $from:expr, $to:expr) => {
                self.map(lanes, to, [from], |[value]| {
                    let value = flush(value, flushes && $op == FpExt && $from == 32);
                    flush(
                        eval::cast($op, $from, $to, value),
                        flushes && $op == FpTrunc && $to == 32,
                    )
                })
            };
        }
        specialize!(run(op, from_bits, to_bits) for
            [UiToFp, 32, 32], [SiToFp, 32, 32], [FpToUi, 32, 32], [FpToSi, 32, 32],
        );
    }

    pub(super) fn select(&mut self, lanes: Lanes, to: Slot, args: [Slot; 3]) {
        self.map(lanes, to, args, |[condition, a, b]| if condition != 0 { a } else { b });
        if !self.undefined_in(lanes, &[to]).lanes.is_empty() {
            let [condition, a, b] = args;
            let second = self.equal_to(lanes, condition, 0);
            let chosen =
                self.undefined_in(lanes & !second, &[a]).or(self.undefined_in(second, &[b]));
            self.mark(lanes, to, self.undefined_in(lanes, &[condition]).or(chosen));
        }
    }

    pub(super) fn index(&mut self, lanes: Lanes, step: Binary<Indexing>) {
        let Binary { op: by, bits, to, args } = step;
        self.map(lanes, to, args, |[pointer, index]| {
            Pointer(pointer).indexed(eval::sign_extend(index, bits), by).0
        });
    }

    pub(super) fn math(&mut self, lanes: Lanes, math: &Math) {
        macro_rules! common {
            ($($op:ident $arity:literal $flushes:literal),* $(,)?) => {$(
                if (math.op, math.bits, math.flushes) == (Op::$op, 32, [$flushes; 2])
                    && let Ok(args) = <[Slot; $arity]>::try_from(&math.args[..])
                {
                    return self.map(lanes, math.to, args, |args| {
                        let args = args.map(|arg| flush(arg, $flushes));
                        flush(Op::$op.evaluate(32, &args, 0).unwrap_or(0), $flushes)
                    });
                }
            )*};
        }
        common! {
            FMAD 3 true, FMIN 2 true, FMAX 2 true, SATURATE 1 true, FABS 1 false, SQRT 1 true,
            DOT2 4 true, DOT3 6 true, DOT4 8 true, UMIN 2 false, IMAD 3 false, UMAD 3 false,
        }
        let mut args = SmallVec::<[u64; 8]>::new();
        for lane in lanes.iter() {
            args.clear();
            args.extend(math.args.iter().map(|&arg| flush(self.get(arg, lane), math.flushes[0])));
            let result = evaluate(math.op, math.bits, &args, math.member);
            self.set(math.to, lane, flush(result, math.flushes[1]));
        }
        self.propagate(lanes, math.to, &math.args);
    }
}

/// One copy of [`Op::evaluate`] for all the ops that have no loop of their own.
#[inline(never)]
pub(super) fn evaluate(op: Op, bits: u32, args: &[u64], member: u32) -> u64 {
    op.evaluate(bits, args, member).unwrap_or(0)
}
