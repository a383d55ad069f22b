//! Counts a loop's iterations by running its exit test, like LLVM's `computeExitCountExhaustively`.

use smallvec::SmallVec;

use super::{ExitTest, LoopNest};
use crate::inst::Operation;
use crate::optimizer::simplify::int_binary;
use crate::{BinaryOp, Block, Body, CastOp, ConstantKind, Context, Value, eval};

/// The most values that an exit test may depend on.
const MAX_SLICE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TripCount {
    /// The exit test, by its position, lets the loop go on this many times and then leaves it.
    Exact {
        test: usize,
        back_edges: u32,
    },
    TooLong,
    /// No exit test depends on constants alone.
    Unknown,
}

pub(super) fn trip_count(
    cx: &Context,
    body: &Body,
    nest: &LoopNest,
    header: Block,
    most: u32,
) -> TripCount {
    let mut result = TripCount::Unknown;
    for (position, &test) in nest.tests(header).iter().enumerate() {
        let mut slice =
            Slice { cx, body, nest, header, nodes: SmallVec::new(), phis: SmallVec::new() };
        match slice.run(test, most) {
            Some(Some(back_edges)) => return TripCount::Exact { test: position, back_edges },
            Some(None) => result = TripCount::TooLong,
            None => {}
        }
    }
    result
}

#[derive(Clone, Copy)]
struct Node {
    value: Value,
    width: u32,
    /// The operation and the positions of its operands. Constants and phis have none.
    step: Option<(Operation, [usize; 2])>,
    bits: u64,
}

/// What an exit test depends on, with operands before their users.
struct Slice<'a> {
    cx: &'a Context,
    body: &'a Body,
    nest: &'a LoopNest,
    header: Block,
    nodes: SmallVec<[Node; MAX_SLICE]>,
    /// The position of each phi, and its value for the next iteration.
    phis: SmallVec<[(usize, Value); 4]>,
}

impl Slice<'_> {
    /// `Some(None)` if the loop goes on for more than `most` iterations.
    fn run(&mut self, test: ExitTest, most: u32) -> Option<Option<u32>> {
        let condition = self.add(test.condition, 0)?;
        let mut updates = SmallVec::<[(usize, usize); 4]>::new();
        while let Some(&(phi, next)) = self.phis.get(updates.len()) {
            updates.push((phi, self.add(next, 0)?));
        }
        for back_edges in 0..=most {
            for at in 0..self.nodes.len() {
                self.nodes[at].bits = self.evaluate(self.nodes[at])?;
            }
            if (self.nodes[condition].bits != 0) != test.stays_if {
                return Some(Some(back_edges));
            }
            // Phis take their new values all at once.
            let next: SmallVec<[u64; 4]> = updates.iter().map(|it| self.nodes[it.1].bits).collect();
            for (&(phi, _), bits) in updates.iter().zip(next) {
                self.nodes[phi].bits = bits;
            }
        }
        Some(None)
    }

    fn constant(&self, value: Value) -> Option<u64> {
        match self.cx.constant_kind(value.as_constant()?) {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => Some(bits),
            _ => None,
        }
    }

    fn add(&mut self, value: Value, depth: usize) -> Option<usize> {
        if let Some(known) = self.nodes.iter().position(|node| node.value == value) {
            return Some(known);
        }
        let (cx, ty) = (self.cx, self.body.value_type(self.cx, value));
        let width = cx.number_bits(ty).filter(|&it| it <= 64 && depth < MAX_SLICE)?;
        let mut node = Node { value, width, step: None, bits: 0 };
        match value
            .as_inst()
            .map(|inst| (inst, self.body.operation(inst), self.body.operands(inst)))
        {
            None => node.bits = self.constant(value)?,
            Some((phi, Operation::Phi, _)) if self.body.block_of(phi) == Some(self.header) => {
                let (start, next) = self.nest.recurrence(self.body, phi)?;
                node.bits = self.constant(start)?;
                self.phis.push((self.nodes.len(), next));
            }
            Some((
                _,
                op @ (Operation::Binary(..) | Operation::ICmp(_) | Operation::FCmp(..)),
                &[x, y],
            )) => {
                node.step = Some((op, [self.add(x, depth + 1)?, self.add(y, depth + 1)?]));
            }
            Some((_, op @ Operation::Cast(_), &[x])) => {
                node.step = Some((op, [self.add(x, depth + 1)?; 2]))
            }
            Some(_) => return None,
        }
        self.nodes.push(node);
        (self.nodes.len() <= MAX_SLICE).then(|| self.nodes.len() - 1)
    }

    /// `None` where hardware could give another result. That rules out `half`, which may be held in more bits.
    fn evaluate(&self, node: Node) -> Option<u64> {
        use BinaryOp::{FAdd, FMul, FSub};
        let Some((op, operands)) = node.step else { return Some(node.bits) };
        let [x, y] = operands.map(|at| self.nodes[at]);
        let are_normal = || {
            let is_normal = |number: f64| number == 0.0 || (number as f32).is_normal();
            x.width >= 32 && [x, y].iter().all(|it| is_normal(eval::to_float(it.bits, it.width)))
        };
        match op {
            Operation::Binary(op @ (FAdd | FSub | FMul), _) if are_normal() => {
                Some(eval::binary(op, x.width, x.bits, y.bits))
            }
            Operation::Binary(op, _) => int_binary(op, x.bits, y.bits, x.width),
            Operation::ICmp(predicate) => {
                Some(eval::int_compare(predicate, x.width, x.bits, y.bits).into())
            }
            Operation::FCmp(predicate, _) if are_normal() => {
                Some(eval::float_compare(predicate, x.width, x.bits, y.bits).into())
            }
            Operation::Cast(
                op
                @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::UiToFp | CastOp::SiToFp),
            ) => Some(eval::cast(op, x.width, node.width, x.bits)),
            _ => None,
        }
    }
}
