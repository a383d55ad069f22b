//! Induction variables: their ranges, and whether their exit tests must fail in the end.

use super::range::{Domain, Range};
use super::{MAX_DEPTH, Ranges};
use crate::optimizer::loops::ExitTest;
use crate::{BinaryOp, Block, Body, Inst, InstKind, IntPredicate, Value};

/// A comparison of an induction variable that holds whenever its loop goes on.
struct Limit {
    predicate: IntPredicate,
    bound: Value,
    /// Whether it is the variable's next value that is compared.
    is_of_next: bool,
}

/// `phi(start, phi op step)`.
struct Induction {
    phi: Inst,
    header: Block,
    bits: u32,
    start: Value,
    next: Value,
    op: BinaryOp,
    step: Value,
}

impl Ranges<'_> {
    fn induction(&self, body: &Body, phi: Inst) -> Option<Induction> {
        let (start, next) = self.nest.recurrence(body, phi)?;
        let InstKind::Binary { op, lhs, rhs, .. } = body.definition(next)? else { return None };
        let step = match op {
            _ if lhs == phi.into() => rhs,
            BinaryOp::Add if rhs == phi.into() => lhs,
            _ => return None,
        };
        Some(Induction {
            phi,
            header: body.block_of(phi)?,
            bits: self.width(body, phi.into())?,
            start,
            next,
            op,
            step,
        })
    }

    /// The first limit among the loop's exit tests for which `prove` gives a result.
    fn find_limit(
        &self,
        body: &Body,
        it: &Induction,
        prove: impl Fn(&Limit) -> Option<Range>,
    ) -> Option<Range> {
        for &ExitTest { condition, stays_if, .. } in self.nest.tests(it.header) {
            for (predicate, lhs, rhs) in super::implied_comparisons(body, condition, stays_if) {
                for (predicate, own, bound) in
                    [(predicate, lhs, rhs), (predicate.swapped(), rhs, lhs)]
                {
                    if (own == it.phi.into() || own == it.next)
                        && let Some(range) =
                            prove(&Limit { predicate, bound, is_of_next: own == it.next })
                    {
                        return Some(range);
                    }
                }
            }
        }
        None
    }

    /// The variable's range, if it moves towards the limit in each iteration and cannot wrap round before it gets
    /// there. The bound may then even change.
    fn finite_range(
        &self,
        body: &Body,
        it: &Induction,
        limit: &Limit,
        depth: u32,
    ) -> Option<Range> {
        use BinaryOp::{AShr, Add, LShr, Mul, SDiv, Shl, Sub, UDiv};
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let domain = Domain::of(limit.predicate, it.bits);
        let [start, bound] =
            [it.start, limit.bound].map(|value| self.of(body, value, depth).within(domain));
        let step = self.of(body, it.step, depth).within(Domain::signed(it.bits));
        let step = if it.op == Sub { step.negate() } else { step };
        // The values that pass the test.
        let passing = Range::new(domain.min(), domain.max()).given(limit.predicate, bound, it.bits);
        let is_shrinking = match it.op {
            LShr | AShr => step.low >= 1 && step.high < it.bits.into(),
            UDiv | SDiv => step.low >= 2,
            _ => false,
        };
        let (low, high) = match (it.op, limit.predicate) {
            (Add | Sub, Ult | Ule | Slt | Sle)
                if step.low > 0 && passing.high + step.high <= domain.max() =>
            {
                if limit.is_of_next && start.high + step.high > domain.max() {
                    return Some(Range::ANY);
                }
                (
                    start.low,
                    start.high.max(passing.high + if limit.is_of_next { 0 } else { step.high }),
                )
            }
            (Add | Sub, Ugt | Uge | Sgt | Sge)
                if step.high < 0 && passing.low + step.low >= domain.min() =>
            {
                if limit.is_of_next && start.low + step.low < domain.min() {
                    return Some(Range::ANY);
                }
                (
                    start.low.min(passing.low + if limit.is_of_next { 0 } else { step.low }),
                    start.high,
                )
            }
            // An odd step meets every value.
            (Add | Sub, Ne)
                if step.single().is_some_and(|it| it & 1 == 1)
                    && self.is_invariant(body, it.header, limit.bound) =>
            {
                if step.low != 1 || start.high >= bound.low {
                    return Some(Range::ANY);
                }
                (start.low, bound.high - i64::from(limit.is_of_next))
            }
            (_, Eq) => return None,
            // It goes down to zero, which fails the test. Without a sign, the signed operations could stop at -1.
            _ if is_shrinking
                && passing.low >= 1
                && (domain.is_signed || matches!(it.op, LShr | UDiv)) =>
            {
                if start.low < 0 {
                    return Some(Range::ANY);
                }
                (0, start.high)
            }
            (Shl | Mul, Ult | Ule | Slt | Sle) if start.low >= 1 => {
                let factor = step.single().filter(|it| (1..32).contains(it))?;
                let factor = if it.op == Shl { 1 << factor } else { factor };
                let high = start.high.max(passing.high).checked_mul(factor)?;
                (factor > 1 && high <= domain.max()).then_some((start.low, high))?
            }
            _ => return None,
        };
        Some(Range::new(low, high))
    }

    fn is_invariant(&self, body: &Body, header: Block, value: Value) -> bool {
        let block = value.as_inst().and_then(|inst| body.block_of(inst));
        block.is_none_or(|block| !self.nest.loops.contains(header, block))
    }

    /// The range of a phi in a loop's header.
    pub(super) fn of_loop_phi(&self, body: &Body, phi: Inst, depth: u32) -> Range {
        let Some(it) = self.induction(body, phi) else { return Range::ANY };
        let range = self.find_limit(body, &it, |limit| self.finite_range(body, &it, limit, depth));
        let range = range.unwrap_or(Range::ANY);
        if !matches!(it.op, BinaryOp::Add | BinaryOp::Sub) {
            return range;
        }
        let start = self.of(body, it.start, depth);
        range.with_low_bits(
            self.of(body, it.step, depth).trailing_zeros().min(start.known_bits.into()),
            start.residue,
        )
    }

    pub(in crate::optimizer) fn proves_finite(&self, body: &Body, header: Block) -> bool {
        body.phis(header).filter_map(|phi| self.induction(body, phi)).any(|it| {
            self.find_limit(body, &it, |limit| self.finite_range(body, &it, limit, MAX_DEPTH))
                .is_some()
        })
    }
}
