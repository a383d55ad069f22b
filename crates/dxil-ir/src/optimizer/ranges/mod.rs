//! Value range propagation for integers of up to 32 bits, in one walk of the dominator tree.
//!
//! Ranges come from arithmetic, from intrinsics, from induction variables, and from the branches that lead to a
//! block, as in LLVM's CorrelatedValuePropagation. They remove the clamps, guards and masks that cannot fire.

mod induction;
mod range;

use smallvec::SmallVec;

use super::cursor::terminator;
use super::intrinsics::PassContext;
use super::loops::LoopNest;
use super::simplify::forward_preorder;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::inst::Operation;
use crate::{
    BinaryOp, Block, Body, CastOp, Cfg, HandleMap, Inst, InstKind, IntPredicate, MathFlags, Value,
};
use range::{Domain, Range, low_mask};

/// How many definitions deep a range is worked out for a value that the walk has not reached.
const MAX_DEPTH: u32 = 3;
/// A phi with more inputs than this may have any value.
const MAX_PHI_INPUTS: usize = 8;

pub(super) struct Ranges<'a> {
    pcx: PassContext<'a>,
    nest: &'a LoopNest,
    known: HandleMap<Inst, Option<Range>>,
}

/// Returns whether anything changed.
pub(super) fn propagate_ranges(pcx: PassContext<'_>, body: &mut Body, cfg: &Cfg) -> bool {
    let nest = LoopNest::new(body, cfg);
    let (mut ranges, mut values) = (Ranges::new(pcx, &nest), Replacements::default());
    // Each range that a branch has narrowed, with the block from which that holds, and the range before.
    let mut narrowed = Vec::<(Block, Inst, Option<Range>)>::new();
    let mut has_changed = false;
    for block in forward_preorder(cfg, &nest.dominators) {
        while let Some((_, inst, old)) =
            narrowed.pop_if(|it| !nest.dominators.dominates(it.0, block))
        {
            ranges.known[inst] = old;
        }
        if let &[from] = cfg.predecessors(block)
            && let InstKind::Branch { condition, if_true, .. } = body.kind(terminator(body, from))
        {
            for (predicate, lhs, rhs) in implied_comparisons(body, condition, if_true == block) {
                for (predicate, own, other) in
                    [(predicate, lhs, rhs), (predicate.swapped(), rhs, lhs)]
                {
                    if let (Some(inst), Some(bits)) = (own.as_inst(), ranges.width(body, own)) {
                        let range = ranges.of(body, own, 0).given(
                            predicate,
                            ranges.of(body, other, 0),
                            bits,
                        );
                        narrowed.push((block, inst, ranges.known[inst].replace(range)));
                    }
                }
            }
        }
        let mut next = body.first_inst(block);
        while let Some(inst) = next {
            next = body.next_inst(inst);
            let Some(bits) = ranges.width(body, inst.into()) else { continue };
            let depth = if nest.is_header(block) { MAX_DEPTH } else { 0 };
            let range = ranges.compute(body, inst, bits, depth).within_either(bits);
            ranges.known[inst] = Some(range);
            // The instruction stays for the walk to look at. It is dead code afterwards.
            if let Some(value) = ranges.equal_value(body, inst, range, bits) {
                values.insert(inst.into(), value);
                has_changed = true;
            } else {
                has_changed |= ranges.weaken(body, inst, bits);
            }
        }
    }
    values.apply(pcx.cx, body);
    has_changed
}

/// Comparisons of integers that hold if `condition` is `outcome`.
fn implied_comparisons(
    body: &Body,
    condition: Value,
    outcome: bool,
) -> SmallVec<[(IntPredicate, Value, Value); 4]> {
    const MAX_TERMS: usize = 15;
    let (mut found, mut terms) = (SmallVec::new(), SmallVec::<[Value; 8]>::from_elem(condition, 1));
    let conjunction = if outcome { BinaryOp::And } else { BinaryOp::Or };
    for _ in 0..MAX_TERMS {
        match terms.pop().map(|term| body.definition(term)) {
            None => break,
            Some(Some(InstKind::ICmp { predicate, lhs, rhs })) => {
                found.push((if outcome { predicate } else { predicate.inverse() }, lhs, rhs));
            }
            Some(Some(InstKind::Binary { op, lhs, rhs, .. })) if op == conjunction => {
                terms.extend([rhs, lhs])
            }
            Some(_) => {}
        }
    }
    found
}

impl Range {
    /// The same values with small bounds, so that later sums cannot overflow.
    fn within_either(self, bits: u32) -> Self {
        self.within(Domain::unsigned(bits)).narrower(self.within(Domain::signed(bits)))
    }
}

impl<'a> Ranges<'a> {
    pub(super) fn new(pcx: PassContext<'a>, nest: &'a LoopNest) -> Self {
        Self { pcx, nest, known: HandleMap::new() }
    }

    fn width(&self, body: &Body, value: Value) -> Option<u32> {
        self.pcx.cx.int_bits(body.value_type(self.pcx.cx, value)).filter(|&bits| bits <= 32)
    }

    /// The range of an integer of up to 32 bits.
    fn of(&self, body: &Body, value: Value, depth: u32) -> Range {
        let Some(inst) = value.as_inst() else {
            return self.pcx.cx.as_int(value).map_or(Range::ANY, Range::exactly);
        };
        match (self.known[inst], depth.checked_sub(1)) {
            (Some(known), _) => known,
            (None, Some(depth)) if let Some(bits) = self.width(body, value) => {
                self.compute(body, inst, bits, depth).within_either(bits)
            }
            _ => Range::ANY,
        }
    }

    fn compute(&self, body: &Body, inst: Inst, bits: u32, depth: u32) -> Range {
        let of = |value| self.of(body, value, depth);
        match (body.operation(inst), body.operands(inst)) {
            (Operation::Binary(op, _), &[x, y]) => binary(op, of(x), of(y), bits),
            (Operation::ICmp(predicate), &[x, y]) => self
                .width(body, x)
                .and_then(|bits| of(x).compare(predicate, of(y), bits))
                .map_or(Range::ANY, |holds| Range::exactly(holds.into())),
            (Operation::Cast(op), &[x]) if let Some(from) = self.width(body, x) => {
                let range = of(x);
                let range = range.with_low_bits(from.min(range.known_bits.into()), range.residue);
                range.within(Domain { bits: from, is_signed: op == CastOp::SExt })
            }
            (Operation::Select, &[_, x, y]) => of(x).union(of(y), bits),
            (Operation::Phi, _)
                if body.block_of(inst).is_some_and(|it| self.nest.is_header(it)) =>
            {
                self.of_loop_phi(body, inst, depth)
            }
            (Operation::Phi, inputs) if inputs.len() <= MAX_PHI_INPUTS => {
                let ranges = inputs.iter().map(|&input| self.of(body, input, 0));
                ranges.reduce(|a, b| a.union(b, bits)).unwrap_or(Range::ANY)
            }
            (Operation::Call { .. }, _) => {
                let (intrinsics, call) =
                    (self.pcx.pipeline.intrinsics, self.pcx.call_site(body, inst));
                if let Some((predicate, [x, y])) = intrinsics.as_min_or_max(call) {
                    let (x, y) = (of(x), of(y));
                    let domain = Domain::of(predicate, bits);
                    let (a, b) = (x.within(domain), y.within(domain));
                    let pick = if matches!(predicate, IntPredicate::Ule | IntPredicate::Sle) {
                        i64::min
                    } else {
                        i64::max
                    };
                    return x.union(y, bits).with_bounds(pick(a.low, b.low), pick(a.high, b.high));
                }
                intrinsics
                    .range(call)
                    .map_or(Range::ANY, |it| Range::new((*it.start()).into(), (*it.end()).into()))
            }
            _ => Range::ANY,
        }
    }

    /// A constant or an operand that an instruction with this range always equals.
    fn equal_value(&self, body: &Body, inst: Inst, range: Range, bits: u32) -> Option<Value> {
        if let Some(number) = range.single() {
            return Some(self.pcx.cx.const_int(body.inst_type(inst), number).into());
        }
        let unsigned = |value| self.of(body, value, 0).within(Domain::unsigned(bits));
        match (body.operation(inst), body.operands(inst)) {
            (Operation::Binary(BinaryOp::And, _), &[x, y]) => {
                let mask = unsigned(y).single()? as u32;
                (unsigned(x).possible_bits() & !mask == 0).then_some(x)
            }
            (Operation::Binary(BinaryOp::URem, _), &[x, y]) => {
                (unsigned(x).high < unsigned(y).low).then_some(x)
            }
            (Operation::Binary(BinaryOp::LShr, _), &[x, y]) => {
                let InstKind::Binary { op: BinaryOp::Shl, lhs, rhs, .. } = body.definition(x)?
                else {
                    return None;
                };
                let shift = unsigned(y).single().filter(|&it| rhs == y && it < bits.into())?;
                (unsigned(lhs).high >> (i64::from(bits) - shift) == 0).then_some(lhs)
            }
            (Operation::Call { .. }, _) => {
                let (predicate, [x, y]) =
                    self.pcx.pipeline.intrinsics.as_min_or_max(self.pcx.call_site(body, inst))?;
                let (a, b) = (self.of(body, x, 0), self.of(body, y, 0));
                [(a, b, x), (b, a, y)]
                    .into_iter()
                    .find(|it| it.0.compare(predicate, it.1, bits) == Some(true))
                    .map(|it| it.2)
            }
            _ => None,
        }
    }

    /// Makes an instruction cheaper or easier to fold, and returns whether it did.
    fn weaken(&self, body: &mut Body, inst: Inst, bits: u32) -> bool {
        let (Operation::Binary(op, _), &[mut x, y]) = (body.operation(inst), body.operands(inst))
        else {
            return false;
        };
        let is_natural = |value| self.of(body, value, 0).within(Domain::signed(bits)).low >= 0;
        let op = match op {
            BinaryOp::SDiv if is_natural(x) && is_natural(y) => BinaryOp::UDiv,
            BinaryOp::SRem if is_natural(x) && is_natural(y) => BinaryOp::URem,
            // A constant that fills low bits which are zero is shifted out again.
            BinaryOp::LShr
                if let Some(InstKind::Binary {
                    op: BinaryOp::Add | BinaryOp::Or,
                    lhs,
                    rhs,
                    ..
                }) = body.definition(x)
                    && let (Some(added), Some(shift)) =
                        (self.pcx.cx.as_uint(rhs), self.pcx.cx.as_uint(y))
                    && added >> shift.min(self.of(body, lhs, 0).trailing_zeros().into()) == 0 =>
            {
                x = lhs;
                op
            }
            _ => return false,
        };
        body.rewrite(
            inst,
            NewInst::new(Operation::Binary(op, MathFlags::empty()), body.inst_type(inst), &[x, y]),
        );
        true
    }
}

fn binary(op: BinaryOp, x: Range, y: Range, bits: u32) -> Range {
    let (a, b) = (x.within(Domain::unsigned(bits)), y.within(Domain::unsigned(bits)));
    let signed = x.within(Domain::signed(bits));
    let is_shift = b.high < bits.into();
    let is_positive = b.low > 0 && b.high <= Domain::signed(bits).max();
    let known = u32::from(a.known_bits.min(b.known_bits));
    match op {
        BinaryOp::Add => x.add(y),
        BinaryOp::Sub => x.add(y.negate()),
        BinaryOp::Mul => x.multiply(y),
        BinaryOp::Shl if is_shift && b.single().is_some() => x.multiply(Range::exactly(1 << b.low)),
        BinaryOp::Shl if is_shift => x.multiply(Range::new(1 << b.low, 1 << b.high)),
        BinaryOp::LShr if is_shift => Range::new(a.low >> b.high, a.high >> b.low),
        BinaryOp::AShr if is_shift && b.single().is_some() => {
            Range::new(signed.low >> b.low, signed.high >> b.low)
        }
        BinaryOp::UDiv if b.low > 0 => Range::new(a.low / b.high, a.high / b.low),
        BinaryOp::URem if b.low > 0 => Range::new(0, a.high.min(b.high - 1)),
        BinaryOp::SDiv if is_positive => {
            Range::new(signed.low.min(0) / b.low, signed.high.max(0) / b.low)
        }
        BinaryOp::SRem if is_positive => {
            Range::new(signed.low.clamp(1 - b.high, 0), signed.high.clamp(0, b.high - 1))
        }
        BinaryOp::And => {
            let possible = a.possible_bits() & b.possible_bits();
            if possible & !low_mask(known) == 0 {
                return Range::exactly((a.residue & b.residue & possible).into());
            }
            let known = known.max(possible.trailing_zeros());
            Range::new(0, a.high.min(b.high).min(possible.into()))
                .with_low_bits(known, a.residue & b.residue)
        }
        BinaryOp::Or => {
            Range::new(a.low.max(b.low), (a.possible_bits() | b.possible_bits()).into())
                .with_low_bits(known, a.residue | b.residue)
        }
        BinaryOp::Xor => Range::new(0, (a.possible_bits() | b.possible_bits()).into())
            .with_low_bits(known, a.residue ^ b.residue),
        _ => Range::ANY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::optimizer::simplify::int_binary;

    #[test]
    fn arithmetic_holds_every_result_on_five_bits() {
        use BinaryOp::*;
        const BITS: u32 = 5;
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..4000 {
            let [(a, xs), (b, ys)] = [(); 2].map(|()| {
                let (low, stride, count) = (rng.i64(-16..32), rng.u32(0..3), rng.i64(0..6));
                let range =
                    Range::new(low, low + (count << stride)).with_low_bits(stride, low as u32);
                let range = if count == 0 { Range::exactly(low) } else { range };
                (
                    range.within_either(BITS),
                    Vec::from_iter((0..=count).map(|it| (low + (it << stride)) as u64 & 31)),
                )
            });
            for op in [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor] {
                let range = binary(op, a, b, BITS).within_either(BITS);
                for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                    let Some(result) = int_binary(op, x, y, BITS) else { continue };
                    let differs =
                        range.compare(IntPredicate::Eq, Range::exactly(result as i64), BITS)
                            == Some(false);
                    assert!(!differs, "{op:?} {x} {y}: {range:?} from {a:?} and {b:?}");
                }
            }
        }
    }
}
