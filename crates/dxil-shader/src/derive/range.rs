//! Value range analysis of `i32` indices, by interval arithmetic with simple induction variables.
//!
//! An index that comes from outside, as from a buffer, is taken not to be negative, and a sum not to wrap.

use std::cell::OnceCell;

use dxil_core::limits;
use dxil_ir::{
    BinaryOp, Block, Body, CastOp, Cfg, Context, DominatorTree, Inst, InstKind, IntPredicate,
    Module, Value,
};
use dxil_ops::{Op, OpCall};
use smallvec::{SmallVec, smallvec};

use crate::Shader;
use crate::layout::ROW_BYTES;

/// Stands for no bound. It is past every `i32`, and two can be added.
const UNBOUNDED: i64 = 1 << 40;
/// The most values that are tracked individually.
const MAX_CHOICES: usize = 8;

/// The values from `min` to `max`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ValueRange {
    pub(super) min: i64,
    pub(super) max: i64,
    /// Each value, if the code only chooses between a few constants. Otherwise it is empty.
    pub(super) choices: SmallVec<[i64; 2]>,
    /// Whether it was made by dividing an offset in bytes into rows.
    pub(super) counts_bytes: bool,
}

impl ValueRange {
    fn new(min: i64, max: i64) -> Self {
        let (low, high) = (i64::from(i32::MIN), i64::from(i32::MAX));
        // A range that lies past the ends has wrapped.
        let has_wrapped = min > high || max < low;
        Self {
            min: if min < low || has_wrapped { -UNBOUNDED } else { min },
            max: if max > high || has_wrapped { UNBOUNDED } else { max },
            choices: SmallVec::new(),
            counts_bytes: false,
        }
    }

    fn any() -> Self {
        Self::new(-UNBOUNDED, UNBOUNDED)
    }

    fn non_negative() -> Self {
        Self::new(0, UNBOUNDED)
    }

    fn one_of(mut choices: SmallVec<[i64; 2]>) -> Self {
        dxil_core::sort_by(&mut choices, Ord::cmp);
        choices.dedup();
        let range = match choices[..] {
            [] => Self::any(),
            [only] => Self::new(only, only),
            [min, .., max] => Self::new(min, max),
        };
        if choices.len() <= MAX_CHOICES { Self { choices, ..range } } else { range }
    }

    pub(super) fn has_max(&self) -> bool {
        self.max != UNBOUNDED
    }

    pub(super) fn constant(&self) -> Option<i64> {
        if let [only] = self.choices[..] { Some(only) } else { None }
    }

    fn union(self, other: Self) -> Self {
        if self.choices.is_empty() || other.choices.is_empty() {
            let counts_bytes = self.counts_bytes || other.counts_bytes;
            return Self {
                counts_bytes,
                ..Self::new(self.min.min(other.min), self.max.max(other.max))
            };
        }
        Self::one_of(self.choices.into_iter().chain(other.choices).collect())
    }

    /// Its bounds as an unsigned number.
    fn unsigned(&self) -> (i64, i64) {
        if self.min < 0 { (0, u32::MAX.into()) } else { (self.min, self.max.min(u32::MAX.into())) }
    }

    fn binary(self, op: BinaryOp, other: Self) -> Self {
        let pairs = self.choices.iter().flat_map(|&a| other.choices.iter().map(move |&b| (a, b)));
        let exact: Option<SmallVec<_>> = pairs.map(|(a, b)| fold(op, a as u32, b as u32)).collect();
        if let Some(exact) = exact.filter(|exact| !exact.is_empty()) {
            return Self::one_of(exact);
        }
        let (a, b) = (&self, &other);
        let are_non_negative = a.min >= 0 && b.min >= 0;
        let shift = b.constant().filter(|bits| (0..32).contains(bits));
        let range = match (op, shift) {
            (BinaryOp::Add, _) => Self::new(sum(a.min, b.min, -1), sum(a.max, b.max, 1)),
            (BinaryOp::Sub, _) => Self::new(sum(a.min, -b.max, -1), sum(a.max, -b.min, 1)),
            (BinaryOp::Mul, _) => a.times(b),
            (BinaryOp::Shl, Some(bits)) => a.times(&Self::new(1 << bits, 1 << bits)),
            (BinaryOp::Shl, None) if a.min >= 0 => Self::non_negative(),
            (BinaryOp::LShr, Some(bits)) => a.divided(1 << bits),
            (BinaryOp::AShr, Some(bits)) if a.min >= 0 => a.divided(1 << bits),
            (BinaryOp::UDiv, _) if let Some(divisor @ 1..) = b.constant() => a.divided(divisor),
            (BinaryOp::LShr | BinaryOp::UDiv, _) => Self::new(0, a.unsigned().1),
            (BinaryOp::SDiv, _) if are_non_negative => Self::new(0, a.max),
            (BinaryOp::URem, _) => Self::new(0, (b.unsigned().1 - 1).clamp(0, a.unsigned().1)),
            (BinaryOp::SRem, _) if are_non_negative => Self::new(0, (b.max - 1).clamp(0, a.max)),
            (BinaryOp::And, _) if a.min >= 0 || b.min >= 0 => {
                Self::new(0, a.unsigned().1.min(b.unsigned().1))
            }
            (BinaryOp::Or, _) if are_non_negative => {
                Self::new(a.min.max(b.min), sum(a.max, b.max, 1).min(all_ones(a.max | b.max)))
            }
            (BinaryOp::Xor, _) if are_non_negative => Self::new(0, all_ones(a.max | b.max)),
            (BinaryOp::Xor, _) if b.constant() == Some(-1) => Self::new(-1 - a.max, -1 - a.min),
            _ => Self::any(),
        };
        let divides_into_rows = op == BinaryOp::LShr && shift == Some(ROW_BYTES.ilog2().into());
        Self { counts_bytes: divides_into_rows || a.counts_bytes || b.counts_bytes, ..range }
    }

    fn times(&self, other: &Self) -> Self {
        let corners =
            [self.min, self.max].map(|a| [other.min, other.max].map(|b| a.saturating_mul(b)));
        let corners = corners.as_flattened().iter().copied();
        Self::new(corners.clone().fold(i64::MAX, i64::min), corners.fold(i64::MIN, i64::max))
    }

    fn divided(&self, divisor: i64) -> Self {
        let (min, max) = self.unsigned();
        // An unbounded value that is divided by more than a row's size is most likely a hash, which does wrap.
        let may_wrap = !self.has_max() && divisor > ROW_BYTES.into();
        Self::new(if may_wrap { 0 } else { min / divisor }, max / divisor)
    }
}

/// The sum of two bounds on the side that `sign` gives.
fn sum(a: i64, b: i64, sign: i64) -> i64 {
    if [a, b].contains(&(sign * UNBOUNDED)) { sign * UNBOUNDED } else { a + b }
}

/// The least number of the form 2ⁿ - 1 that is no less than `value`.
fn all_ones(value: i64) -> i64 {
    (value as u64 + 1).next_power_of_two() as i64 - 1
}

fn fold(op: BinaryOp, a: u32, b: u32) -> Option<i64> {
    use BinaryOp::*;
    let is_exact =
        matches!(op, Add | Sub | Mul | And | Or | Xor) || (matches!(op, Shl | LShr) && b < 32);
    is_exact.then(|| (dxil_ir::eval::binary(op, 32, a.into(), b.into()) as i32).into())
}

/// Finds the ranges of one function's indices.
pub(super) struct Ranges<'a> {
    cx: &'a Context,
    module: &'a Module,
    body: &'a Body,
    /// The size of the thread group, if the function can run in only one.
    threads: Option<[u32; 3]>,
    dominators: OnceCell<DominatorTree>,
}

/// One search from an index through its operands.
struct Search {
    /// The steps that are left. They run out along a cycle.
    steps: u32,
    /// A block that uses the index. A loop that runs it in every iteration stays at its first.
    first_run_of: Option<Block>,
}

impl<'a> Ranges<'a> {
    pub(super) fn new(cx: &'a Context, shader: &'a Shader, body: &'a Body) -> Self {
        let threads = shader.sole_entry().and_then(|entry| entry.stage.num_threads());
        Self { cx, module: &shader.module, body, threads, dominators: OnceCell::new() }
    }

    /// All that `index` may be.
    pub(super) fn of(&self, index: Value) -> ValueRange {
        self.visit(index, &mut Search { steps: limits::MAX_INDEX_STEPS, first_run_of: None })
    }

    /// What `index` may be the first time that `user` runs, in loops whose end is not known.
    pub(super) fn at_first(&self, index: Value, user: Inst) -> ValueRange {
        let first_run_of = self.body.block_of(user);
        self.visit(index, &mut Search { steps: limits::MAX_INDEX_STEPS, first_run_of })
    }

    /// A constant, cut to the width of an index.
    fn number(&self, value: Value) -> Option<i64> {
        self.cx.as_int(value).map(|number| (number as i32).into())
    }

    fn visit(&self, value: Value, search: &mut Search) -> ValueRange {
        if let Some(number) = self.number(value) {
            return ValueRange::one_of(smallvec![number]);
        }
        let Some(inst) = value.as_inst() else { return ValueRange::non_negative() };
        let Some(steps) = search.steps.checked_sub(1) else { return ValueRange::any() };
        search.steps = steps;
        match self.body.kind(inst) {
            InstKind::Binary { op, lhs, rhs, .. } => {
                self.visit(lhs, search).binary(op, self.visit(rhs, search))
            }
            InstKind::Select { if_true, if_false, .. } => {
                self.visit(if_true, search).union(self.visit(if_false, search))
            }
            InstKind::Cast { op, value, .. } => {
                match (op, self.cx.int_bits(self.body.value_type(self.cx, value))) {
                    (CastOp::ZExt, Some(1)) => ValueRange::one_of(smallvec![0, 1]),
                    (CastOp::SExt, Some(1)) => ValueRange::one_of(smallvec![-1, 0]),
                    (CastOp::ZExt | CastOp::FpToUi | CastOp::Bitcast, _) => {
                        ValueRange::non_negative()
                    }
                    _ => ValueRange::any(),
                }
            }
            InstKind::Phi { values, blocks, .. } => self.phi(inst, values, blocks, search),
            kind => match OpCall::of(self.cx, self.module, kind) {
                Some(call) => self.op(call, search),
                None => ValueRange::non_negative(),
            },
        }
    }

    fn op(&self, call: OpCall<'_>, search: &mut Search) -> ValueRange {
        let below = |count: Option<u32>| {
            ValueRange::new(0, count.map_or(UNBOUNDED, |count| i64::from(count.max(1)) - 1))
        };
        match (call.op(), call.operands()) {
            (Op::FLATTENED_THREAD_ID_IN_GROUP, _) => {
                below(self.threads.map(|threads| threads.into_iter().fold(1, u32::saturating_mul)))
            }
            (Op::THREAD_ID_IN_GROUP, _) => {
                let axis = call.constant(self.cx, 0).zip(self.threads);
                below(axis.and_then(|(axis, threads)| threads.get(axis as usize).copied()))
            }
            (op @ (Op::IMIN | Op::IMAX | Op::UMIN | Op::UMAX), &[a, b]) => {
                let (a, b) = (self.visit(a, search), self.visit(b, search));
                let ((a_min, a_max), (b_min, b_max)) = match op {
                    Op::UMIN => (a.unsigned(), b.unsigned()),
                    Op::UMAX if a.min < 0 || b.min < 0 => return ValueRange::any(),
                    _ => ((a.min, a.max), (b.min, b.max)),
                };
                let pick = if matches!(op, Op::IMIN | Op::UMIN) { i64::min } else { i64::max };
                ValueRange::new(pick(a_min, b_min), pick(a_max, b_max))
            }
            (Op::IMAD | Op::UMAD, &[a, b, c]) => {
                let product = self.visit(a, search).binary(BinaryOp::Mul, self.visit(b, search));
                product.binary(BinaryOp::Add, self.visit(c, search))
            }
            (Op::WAVE_READ_LANE_FIRST | Op::WAVE_READ_LANE_AT, &[value, ..]) => {
                self.visit(value, search)
            }
            _ => ValueRange::non_negative(),
        }
    }

    fn phi(
        &self,
        phi: Inst,
        values: &[Value],
        blocks: &[Block],
        search: &mut Search,
    ) -> ValueRange {
        if values.len() > search.steps as usize {
            return ValueRange::any();
        }
        let (mut start, mut steps) = (None, SmallVec::<[_; 1]>::new());
        for (&value, &from) in values.iter().zip(blocks) {
            match self.step(phi, value, search) {
                Some(step) => steps.push((step, value, from)),
                None => {
                    let range = self.visit(value, search);
                    start = Some(start.into_iter().fold(range, ValueRange::union));
                }
            }
        }
        let start = start.unwrap_or_else(ValueRange::any);
        if steps.is_empty() {
            return start;
        }
        if let ([(step, next, latch)], Some(first)) = (&steps[..], start.constant())
            && let Some(last) = self.last_value(phi, first, step, *next, *latch)
        {
            return ValueRange::new(first.min(last), first.max(last));
        }
        let runs_each_time = |user| {
            let tree = self.dominators.get_or_init(|| DominatorTree::new(&Cfg::new(self.body)));
            steps.iter().all(|&(_, _, latch)| tree.dominates(user, latch))
        };
        if search.first_run_of.is_some_and(runs_each_time) {
            return start;
        }
        ValueRange::new(
            if steps.iter().all(|(step, ..)| step.min >= 0) { start.min } else { -UNBOUNDED },
            if steps.iter().all(|(step, ..)| step.max <= 0) { start.max } else { UNBOUNDED },
        )
    }

    /// What `next` adds to `phi`, if that makes the phi an induction variable.
    fn step(&self, phi: Inst, next: Value, search: &mut Search) -> Option<ValueRange> {
        let InstKind::Binary { op, lhs, rhs, .. } = self.body.definition(next)? else {
            return None;
        };
        let step = match op {
            BinaryOp::Add | BinaryOp::Sub if lhs == phi.into() => rhs,
            BinaryOp::Add if rhs == phi.into() => lhs,
            _ => return None,
        };
        Some(ValueRange::one_of(smallvec![0]).binary(op, self.visit(step, search)))
    }

    /// The last value of an induction variable whose loop ends when `next` reaches a constant.
    fn last_value(
        &self,
        phi: Inst,
        first: i64,
        step: &ValueRange,
        next: Value,
        latch: Block,
    ) -> Option<i64> {
        use IntPredicate as P;
        let InstKind::Branch { condition, if_true, if_false, .. } =
            self.body.kind(self.body.terminator(latch)?)
        else {
            return None;
        };
        let InstKind::ICmp { predicate, lhs, rhs, .. } = self.body.definition(condition)? else {
            return None;
        };
        let step =
            step.constant().filter(|&step| step != 0 && lhs == next && if_true != if_false)?;
        let distance = self.number(rhs)? - first;
        let goes_on_if_true = Some(if_true) == self.body.block_of(phi);
        let ends = match (predicate, goes_on_if_true) {
            (P::Ne, true) | (P::Eq, false) => distance % step == 0,
            (P::Slt | P::Ult, true) => step > 0,
            (P::Sgt, true) => step < 0,
            _ => false,
        };
        (ends && distance.signum() == step.signum())
            .then(|| first + (distance - step.signum()) / step * step)
    }
}
