//! Adds instructions that are known to be well typed, without a builder's checks.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::body::NewInst;
use crate::inst::Operation;
use crate::{
    AddressSpace, BinaryOp, Block, Body, CastOp, Context, Inst, IntPredicate, MathFlags, Type,
    Value, ValueKind,
};

/// A position before an instruction. What is added there gets that instruction's source location.
pub(super) struct Cursor<'a> {
    pub(super) cx: &'a Context,
    pub(super) body: &'a mut Body,
    pub(super) before: Inst,
}

/// Zero in place of `undef`, which is not valid to read.
#[inline]
pub(super) fn defined(cx: &Context, value: Value) -> Value {
    match value.as_constant() {
        Some(constant) if cx.is_undef(constant) => cx.zero(cx.constant_type(constant)).into(),
        _ => value,
    }
}

/// Whether an instruction is a call such as `llvm.dbg.value`, which describes code and does nothing.
#[inline]
pub(super) fn is_debug_call(body: &Body, inst: Inst) -> bool {
    let first = body.operands(inst).first().map(|first| first.kind());
    matches!(first, Some(ValueKind::Metadata(_) | ValueKind::LocalMetadata(_)))
}

/// Turns a terminator into a jump. The phis of the blocks that it leaves out are the caller's to update.
pub(super) fn make_jump(cx: &Context, body: &mut Body, terminator: Inst, target: Block) {
    let jump = NewInst::new(Operation::Jump, cx.void(), &[]);
    body.rewrite(terminator, NewInst { blocks: &[target], ..jump });
}

pub(super) fn terminator(body: &Body, block: Block) -> Inst {
    body.last_inst(block).expect("a block has a terminator")
}

/// The first instruction of a block that is not a phi.
pub(super) fn after_phis(body: &Body, block: Block) -> Inst {
    let mut insts = body.insts(block);
    insts.find(|&inst| body.operation(inst) != Operation::Phi).expect("a block has a terminator")
}

impl Cursor<'_> {
    #[inline]
    pub(super) fn insert(&mut self, new: NewInst<'_>) -> Inst {
        let inst = self.body.make_inst(new);
        self.body.set_location(inst, self.body.location(self.before));
        self.body.move_before(inst, self.before);
        inst
    }

    #[inline]
    pub(super) fn add(&mut self, op: Operation, ty: Type, values: &[Value]) -> Value {
        self.insert(NewInst::new(op, ty, values)).into()
    }

    /// Adds an instruction that replaces one component of the one at the cursor, and has its attachments.
    #[inline]
    pub(super) fn add_part(&mut self, op: Operation, ty: Type, values: &[Value]) -> Value {
        let inst = self.insert(NewInst::new(op, ty, values));
        for at in 0..self.body.attachments(self.before).len() {
            let (kind, node) = self.body.attachments(self.before)[at];
            self.body.set_attachment(inst, kind, node);
        }
        inst.into()
    }

    /// Adds an `alloca` at the start of the function.
    pub(super) fn alloca(&mut self, ty: Type) -> Inst {
        let op = Operation::Alloca { ty, align: self.cx.natural_align(ty) };
        let one = [self.cx.constant(1u32).into()];
        let inst = self.body.make_inst(NewInst::new(op, self.cx.pointer(ty), &one));
        let entry = self.body.entry();
        self.body.place(inst, entry, self.body.first_inst(entry));
        inst
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    /// The address of the member at the end of `path`, whose type is `ty`.
    pub(super) fn member_address(&mut self, base: Value, path: &[u32], ty: Type) -> Value {
        let indices = [0].iter().chain(path).map(|&index| self.cx.constant(index).into());
        let operands: SmallVec<[Value; 8]> = [base].into_iter().chain(indices).collect();
        let space = self.cx.address_space(self.type_of(base)).unwrap_or(AddressSpace::DEFAULT);
        self.add(
            Operation::GetElementPtr { in_bounds: true },
            self.cx.pointer_in(ty, space),
            &operands,
        )
    }

    pub(super) fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.add(Operation::Binary(op, MathFlags::empty()), self.type_of(lhs), &[lhs, rhs])
    }

    /// An operation with a constant, or `lhs` itself if the constant is the identity.
    pub(super) fn with_constant(&mut self, op: BinaryOp, lhs: Value, rhs: u64) -> Value {
        use BinaryOp::{AShr, Add, LShr, Mul, Shl};
        match (op, rhs) {
            (Add | Shl | LShr | AShr, 0) | (Mul, 1) => lhs,
            _ => self.binary(op, lhs, self.cx.const_int(self.type_of(lhs), rhs).into()),
        }
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: u64) -> Value {
        let rhs = self.cx.const_int(self.type_of(lhs), rhs).into();
        self.add(Operation::ICmp(predicate), self.cx.i1(), &[lhs, rhs])
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.add(Operation::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    /// An integer at another width. `extension` is the cast that widens it.
    pub(super) fn resize(&mut self, value: Value, to: Type, extension: CastOp) -> Value {
        match self.cx.int_bits(self.type_of(value)).cmp(&self.cx.int_bits(to)) {
            Ordering::Less => self.add(Operation::Cast(extension), to, &[value]),
            Ordering::Equal => value,
            Ordering::Greater => self.add(Operation::Cast(CastOp::Trunc), to, &[value]),
        }
    }

    pub(super) fn bitcast(&mut self, value: Value, to: Type) -> Value {
        if self.type_of(value) == to {
            return value;
        }
        self.add(Operation::Cast(CastOp::Bitcast), to, &[value])
    }
}
