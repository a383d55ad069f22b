//! Changing what instructions refer to.

use hashbrown::HashMap;

use super::{Body, NewInst, phi_capacity};
use crate::inst::Operation;
use crate::{Block, Context, HandleMap, Inst, MathFlags, Value, ValueKind};

/// Editing operands.
impl Body {
    /// An instruction's [`operands`](Self::operands), to edit.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Value] {
        let range = self.data(inst).values();
        &mut self.value_pool[range]
    }

    /// An instruction's [`block_operands`](Self::block_operands), to edit.
    #[inline]
    pub fn block_operands_mut(&mut self, inst: Inst) -> &mut [Block] {
        let range = self.data(inst).blocks();
        &mut self.block_pool[range]
    }

    /// An instruction's operation, to edit in a way that leaves its lists as they are.
    pub(crate) fn operation_mut(&mut self, inst: Inst) -> &mut Operation {
        &mut self.data_mut(inst).op
    }

    /// Sets those of `flags` that apply to an instruction, and clears its others.
    pub fn set_math_flags(&mut self, inst: Inst, flags: MathFlags) {
        let op = self.operation_mut(inst);
        *op = op.with_flags(flags);
    }

    /// Adds an input to a phi.
    ///
    /// # Panics
    ///
    /// If `phi` is not one.
    pub fn add_phi_input(&mut self, phi: Inst, value: Value, from: Block) {
        let data = self.data(phi);
        assert!(data.op == Operation::Phi, "the instruction is not a phi");
        let (values, blocks) = (data.values(), data.blocks());
        if values.len() < phi_capacity(values.len()) {
            (self.value_pool[values.end], self.block_pool[blocks.end]) = (value, from);
            self.data_mut(phi).values_len += 1;
        } else {
            let values = &[&self.value_pool[values], &[value]].concat();
            let blocks = &[&self.block_pool[blocks], &[from]].concat();
            self.rewrite(phi, NewInst { blocks, ..NewInst::new(Operation::Phi, data.ty, values) });
        }
    }

    /// Drops the inputs of a phi for which `keep` is false.
    ///
    /// # Panics
    ///
    /// If `phi` is not one.
    pub fn retain_phi_inputs(&mut self, phi: Inst, mut keep: impl FnMut(Value, Block) -> bool) {
        let data = self.data(phi);
        assert!(data.op == Operation::Phi, "the instruction is not a phi");
        let (values, blocks) = (data.values(), data.blocks());
        let (values, blocks) = (&mut self.value_pool[values], &mut self.block_pool[blocks]);
        let mut kept = 0;
        for at in 0..values.len() {
            if keep(values[at], blocks[at]) {
                (values[kept], blocks[kept]) = (values[at], blocks[at]);
                kept += 1;
            }
        }
        self.data_mut(phi).values_len = kept as u32;
    }

    /// Moves `inst` and all after it into a new block that follows its own, which is left with no
    /// terminator. The phis of the successors then name the new block.
    ///
    /// # Panics
    ///
    /// If `inst` has been removed.
    pub fn split_block_before(&mut self, inst: Inst) -> Block {
        let head = self.block_of(inst).expect("the instruction is not in the function");
        let tail = self.make_block();
        self.move_block_after(tail, head);
        self.move_rest_to(inst, tail);
        let mut successors = self.successors(tail).to_vec();
        dxil_core::sort_by(&mut successors, Ord::cmp);
        successors.dedup();
        let phis: Vec<Inst> = successors.into_iter().flat_map(|block| self.phis(block)).collect();
        for phi in phis {
            for from in self.block_operands_mut(phi) {
                if *from == head {
                    *from = tail;
                }
            }
        }
        tail
    }

    /// A copy of an instruction, with its location and attachments, that is in no block yet.
    #[cfg(feature = "passes")]
    pub(crate) fn duplicate(&mut self, inst: Inst) -> Inst {
        let NewInst { op, ty, values, blocks, indices } = self.parts(inst);
        let values = smallvec::SmallVec::<[_; 12]>::from_slice(values);
        let (blocks, indices) =
            (blocks.to_vec(), smallvec::SmallVec::<[_; 2]>::from_slice(indices));
        let copy =
            self.make_inst(NewInst { op, ty, values: &values, blocks: &blocks, indices: &indices });
        self.set_location(copy, self.location(inst));
        for (kind, node) in self.attachments(inst).to_vec() {
            self.set_attachment(copy, kind, node);
        }
        copy
    }

    /// Moves `first` and all after it to the end of another block.
    pub(crate) fn move_rest_to(&mut self, first: Inst, block: Block) {
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_with_records(inst, block);
        }
    }

    /// Passes every operand of every instruction through `map`, also those wrapped as metadata.
    pub fn map_operands(&mut self, cx: &Context, mut map: impl FnMut(Value) -> Value) {
        for (data, _) in self.insts.iter().zip(&self.places).filter(|it| it.1.block.is_some()) {
            for operand in &mut self.value_pool[data.values()] {
                *operand = match operand.kind() {
                    ValueKind::LocalMetadata(local) => map(local).to_metadata(cx),
                    _ => map(*operand),
                };
            }
        }
        if let Some(records) = &mut self.records {
            records.map_values(map);
        }
    }

    /// For each pair, makes every use of the first value use the second, in one walk of the function.
    ///
    /// Chains are followed: with `(a, b)` and `(b, c)`, a use of `a` becomes one of `c`. Uses inside
    /// constants and metadata are for [`Remap`](crate::Remap).
    pub fn replace_uses(&mut self, cx: &Context, pairs: impl IntoIterator<Item = (Value, Value)>) {
        let mut replacements = Replacements::default();
        for (old, new) in pairs {
            replacements.insert(old, new);
        }
        replacements.apply(cx, self);
    }
}

/// What each value is replaced with: a union-find forest with path halving, so chains have no cycles.
#[derive(Default)]
pub(crate) struct Replacements {
    insts: HandleMap<Inst, Option<Value>>,
    others: HashMap<Value, Value>,
    has_any: bool,
}

impl Replacements {
    #[inline(always)]
    fn get(&self, old: Value) -> Option<Value> {
        match old.as_inst() {
            Some(inst) => self.insts[inst],
            None if self.others.is_empty() => None,
            None => self.others.get(&old).copied(),
        }
    }

    #[inline]
    fn set(&mut self, old: Value, new: Value) {
        match old.as_inst() {
            Some(inst) => self.insts[inst] = Some(new),
            None => drop(self.others.insert(old, new)),
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if new != old {
            self.set(old, new);
            self.has_any = true;
        }
    }

    /// The end of the chain from `value`, which is shortened on the way.
    #[inline(always)]
    pub(crate) fn resolve(&mut self, value: Value) -> Value {
        if self.get(value).is_some() { self.follow(value) } else { value }
    }

    #[inline(never)]
    fn follow(&mut self, mut value: Value) -> Value {
        while let Some(next) = self.get(value) {
            let Some(after) = self.get(next) else { return next };
            self.set(value, after);
            value = after;
        }
        value
    }

    pub(crate) fn apply(mut self, cx: &Context, body: &mut Body) {
        if self.has_any {
            body.map_operands(cx, |value| self.resolve(value));
        }
    }
}
