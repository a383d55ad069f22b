//! Statements for the passes on loops and ranges: induction variables of every kind, and guarded arithmetic.

use dxil::ir::{BinaryOp, IntPredicate, Value};

use super::Writer;

const PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
};
/// Small numbers, and those at which either sign wraps round.
const BOUNDS: [i32; 14] = [0, 0, 1, 2, 3, 4, 5, 8, 16, -1, -2, -4, i32::MAX, i32::MIN];
/// A loop that has not ended by itself stops after this many iterations.
const FUEL: u32 = 9;

impl Writer<'_> {
    /// A constant near a bound, or a number of which more or less is known.
    fn bounded(&mut self) -> Value {
        let (bound, any) = (self.pick(&BOUNDS), self.value(self.cx.i32(), 1));
        match self.rng.u8(..6) {
            0 => any,
            1 => {
                let small = self.b.and(any, 7);
                self.b.add(small, bound)
            }
            _ => self.b.value(bound),
        }
    }

    /// Observes arithmetic whose result or form depends on the range of `x`.
    fn probe(&mut self, mut x: Value) {
        use BinaryOp::*;
        for _ in 0..self.rng.u8(..3) {
            let op =
                self.pick(&[Add, Sub, Mul, And, Or, Xor, UDiv, SDiv, URem, SRem, Shl, LShr, AShr]);
            let operand = if matches!(op, Add | Sub | Mul | And | Or | Xor) {
                self.bounded()
            } else {
                self.b.value(self.rng.u32(1..9))
            };
            x = self.b.binary(op, x, operand);
        }
        let (predicate, bound) = (self.pick(&PREDICATES), self.bounded());
        let holds = self.b.icmp(predicate, x, bound);
        self.observe(x);
        self.observe(holds);
    }

    pub(super) fn guarded(&mut self) {
        let (x, [inside, end]) = (self.bounded(), [(); 2].map(|()| self.b.create_block()));
        let [first, second] = [(); 2].map(|()| {
            let (predicate, bound) = (self.pick(&PREDICATES), self.bounded());
            self.b.icmp(predicate, x, bound)
        });
        let op = self.pick(&[BinaryOp::And, BinaryOp::Or]);
        let condition = if self.rng.bool() { first } else { self.b.binary(op, first, second) };
        let [yes, no] = if self.rng.bool() { [inside, end] } else { [end, inside] };
        self.b.cond_br(condition, yes, no);
        self.b.switch_to(inside);
        let in_scope = self.values.len();
        self.probe(x);
        self.values.truncate(in_scope);
        self.b.br(end);
        self.b.switch_to(end);
        self.probe(x);
    }

    /// A loop on an induction variable that indexes a local array. It may ask to be unrolled, or have no effect.
    pub(super) fn counted_loop(&mut self, depth: u32) {
        use BinaryOp::*;
        let (cx, len) = (self.cx, self.rng.u32(1..8));
        let array = self.local(cx.array(cx.i32(), len.into()));
        self.pointers.pop_if(|_| self.rng.bool());
        let (start, bound, predicate) = (self.bounded(), self.bounded(), self.pick(&PREDICATES));
        let (op, step) = (
            self.pick(&[Add, Add, Add, Sub, Sub, Mul, Shl, LShr, AShr, UDiv, SDiv]),
            self.pick(&[1, 1, 1, 2, 3]),
        );
        let [header, inside, latch, again, end] = [(); 5].map(|()| self.b.create_block());
        let ([counter, fuel], tests_first) =
            ([(); 2].map(|()| self.b.declare(cx.i32())), self.rng.bool());
        self.b.set(counter, start);
        self.b.set(fuel, FUEL);
        self.b.br(header);

        self.b.switch_to(header);
        let (index, in_scope) = (self.b.get(counter), self.values.len());
        let passes =
            if tests_first { self.b.icmp(predicate, index, bound) } else { self.b.value(true) };
        self.b.cond_br(passes, inside, end);
        self.b.switch_to(inside);
        if self.rng.u8(..6) == 0 {
            self.b.br(latch);
        } else {
            self.values.push(index);
            self.probe(index);
            let position = self.b.urem(index, len);
            let (element, value) =
                (self.b.member_address(array, position), self.value(cx.i32(), 1));
            let old = self.b.load(element);
            self.b.store(element, value);
            self.observe(old);
            let (outer, scope) = (self.exits.replace([latch, end]), self.b.create_block());
            self.b.br(scope);
            self.scope(scope, latch, depth);
            self.exits = outer;
        }
        self.values.truncate(in_scope);

        self.b.switch_to(latch);
        let next = self.b.binary(op, index, step);
        self.b.set(counter, next);
        let passes =
            if tests_first { self.b.value(true) } else { self.b.icmp(predicate, next, bound) };
        self.b.cond_br(passes, again, end);
        self.b.switch_to(again);
        let left = self.b.get(fuel);
        let left = self.b.sub(left, 1);
        self.b.set(fuel, left);
        let has_fuel = self.b.icmp(IntPredicate::Ne, left, 0);
        self.b.cond_br(has_fuel, header, end);
        if self.rng.u8(..4) == 0 {
            let hint = cx.md_tuple([cx.md_string("llvm.loop.unroll.full")]);
            let node = cx.md_reserve();
            cx.md_define(node, cx.md_tuple([node, hint]));
            self.b.attach("llvm.loop", node);
        }
        self.b.switch_to(end);
        if self.rng.bool() {
            let last = self.b.get(counter);
            self.probe(last);
        }
    }
}
