//! Adds instructions that are known to be well typed, without a builder's checks.

use std::cmp::Ordering;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::body::NewInst;
use crate::inst::Operation;
use crate::{
    AddressSpace, BinaryOp, Block, Body, CastOp, Cfg, Context, Inst, IntPredicate, MathFlags,
    MemoryAccess, Type, Value,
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

/// Turns a terminator into a jump. The phis of the blocks that it leaves out are the caller's to update.
pub(super) fn make_jump(cx: &Context, body: &mut Body, terminator: Inst, target: Block) {
    let jump = NewInst::new(Operation::Jump, cx.void(), &[]);
    body.rewrite(terminator, NewInst { blocks: &[target], ..jump });
}

pub(super) fn terminator(body: &Body, block: Block) -> Inst {
    body.last_inst(block).expect("a block has a terminator")
}

/// Moves an instruction out of an arm of a branch. It takes the branch's location, or a debugger would stop in the arm.
pub(super) fn hoist(body: &mut Body, inst: Inst, branch: Inst) {
    body.move_before(inst, branch);
    body.set_location(inst, body.location(branch));
}

/// Makes the edges from `from` to `old` lead to `new`. Phis are the caller's to update.
pub(super) fn redirect(body: &mut Body, from: Block, old: Block, new: Block) {
    for target in
        body.block_operands_mut(terminator(body, from)).iter_mut().filter(|it| **it == old)
    {
        *target = new;
    }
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

    /// The address of an element of the array that `array` points at.
    pub(super) fn element_address(&mut self, array: Value, index: Value) -> Value {
        let (cx, ty) = (self.cx, self.type_of(array));
        let element =
            cx.pointee(ty).and_then(|it| cx.member_type(it, 0)).expect("it points at an array");
        let pointer = cx.pointer_in(element, cx.address_space(ty).unwrap_or(AddressSpace::DEFAULT));
        self.add(
            Operation::GetElementPtr { in_bounds: true },
            pointer,
            &[array, cx.constant(0u32).into(), index],
        )
    }

    pub(super) fn load(&mut self, pointer: Value) -> Value {
        let ty = self.cx.pointee(self.type_of(pointer)).expect("it is a pointer");
        let access = MemoryAccess { align: self.cx.natural_align(ty), ..MemoryAccess::default() };
        self.add(Operation::Load(access), ty, &[pointer])
    }

    pub(super) fn store(&mut self, value: Value, pointer: Value) {
        let access = MemoryAccess {
            align: self.cx.natural_align(self.type_of(value)),
            ..MemoryAccess::default()
        };
        self.add(Operation::Store(access), self.cx.void(), &[value, pointer]);
    }

    /// Adds a loop that runs the code of `emit` for each index below `count`. That code has no branches.
    pub(super) fn repeat(&mut self, count: Value, emit: impl FnOnce(&mut Cursor<'_>, Value)) {
        let (cx, head) =
            (self.cx, self.body.block_of(self.before).expect("a cursor is in a block"));
        let (rest, inside) = (self.body.split_block_before(self.before), self.body.make_block());
        self.body.move_block_after(inside, head);
        let [enter, again] = [head, inside].map(|block| {
            let always = [cx.constant(true).into()];
            let branch = NewInst {
                blocks: &[inside, rest],
                ..NewInst::new(Operation::Branch, cx.void(), &always)
            };
            let branch = self.body.make_inst(branch);
            self.body.set_location(branch, self.body.location(self.before));
            self.body.place(branch, block, None);
            branch
        });
        let mut at = Cursor { cx, body: self.body, before: enter };
        if cx.as_uint(count).is_some_and(|count| count > 0) {
            make_jump(cx, at.body, enter, inside);
        } else {
            at.body.operands_mut(enter)[0] = at.compare(IntPredicate::Ne, count, 0);
        }
        at.before = again;
        let index = at.insert(NewInst::new(Operation::Phi, cx.i32(), &[]));
        emit(&mut at, index.into());
        let next = at.with_constant(BinaryOp::Add, index.into(), 1);
        at.body.operands_mut(again)[0] =
            at.add(Operation::ICmp(IntPredicate::Ult), cx.i1(), &[next, count]);
        at.body.add_phi_input(index, cx.constant(0u32).into(), head);
        at.body.add_phi_input(index, next, inside);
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

/// Moves values into stack slots while a pass changes the graph, and then back into SSA form.
#[derive(Default)]
pub(super) struct Demoter {
    slots: Vec<Inst>,
    slot_of: HashMap<Inst, Inst>,
}

impl Demoter {
    pub(super) fn add_slot(&mut self, cx: &Context, body: &mut Body, ty: Type) -> Inst {
        let slot = Cursor { cx, before: terminator(body, body.entry()), body }.alloca(ty);
        self.slots.push(slot);
        slot
    }

    /// Makes an operand, which is an instruction, a load from the slot that the instruction is stored to.
    pub(super) fn demote_use(
        &mut self,
        cx: &Context,
        body: &mut Body,
        user: Inst,
        position: usize,
    ) {
        let Some(def) = body.operands(user)[position].as_inst() else { return };
        let slot = self.slot_of.get(&def).copied().unwrap_or_else(|| {
            let slot = self.add_slot(cx, body, body.inst_type(def));
            // The uses are in other blocks, so the end of this one is soon enough.
            let before =
                terminator(body, body.block_of(def).expect("a value that is used is in a block"));
            Cursor { cx, body, before }.store(def.into(), slot.into());
            *self.slot_of.entry(def).or_insert(slot)
        });
        let before = match body.operation(user) {
            Operation::Phi => terminator(body, body.block_operands(user)[position]),
            _ => user,
        };
        body.operands_mut(user)[position] = Cursor { cx, body, before }.load(slot.into());
    }

    pub(super) fn promote(self, cx: &Context, body: &mut Body, cfg: &Cfg) {
        crate::ssa::promote_in(cx, body, cfg, &self.slots, Default::default());
    }
}
