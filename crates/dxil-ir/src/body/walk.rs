//! A walk that looks each instruction up once, for the checks and the printer, which go over all of them.
//!
//! For the `dxil` crates only.

use std::iter::from_fn;

use super::{BlockData, Body, InstData};
use crate::inst::Operation;
use crate::{BinaryOp, Block, HandleMap, Inst, InstKind, Metadata, Type, Value};

/// An instruction that has been looked up.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct InstRef<'a> {
    body: &'a Body,
    data: &'a InstData,
    inst: Inst,
}

impl Body {
    /// Looks an instruction up.
    #[doc(hidden)]
    #[inline(always)]
    pub fn at(&self, inst: Inst) -> InstRef<'_> {
        InstRef { body: self, data: self.data(inst), inst }
    }

    /// A map that has room for every instruction.
    #[doc(hidden)]
    pub fn inst_map<V: Clone + Default>(&self) -> HandleMap<Inst, V> {
        HandleMap::new().sized(self.inst_bound())
    }

    /// The instructions of a block, in order.
    #[doc(hidden)]
    #[inline(always)]
    pub fn walk(&self, block: Block) -> impl Iterator<Item = InstRef<'_>> {
        let BlockData { first: mut next, is_dense, .. } = *self.block_data(block);
        // Records that are known to follow need not wait for the link in the one before.
        let start = next.filter(|_| is_dense).map_or(self.insts.len(), |first| first.0.index());
        let mut following = self.insts[start..].iter();
        from_fn(move || {
            let inst = next?;
            let data = following.next().unwrap_or_else(|| self.data(inst));
            next = data.next;
            Some(InstRef { body: self, data, inst })
        })
    }
}

impl<'a> InstRef<'a> {
    /// Its handle.
    #[inline(always)]
    pub fn inst(self) -> Inst {
        self.inst
    }

    /// As [`Body::inst_type`].
    #[inline(always)]
    pub fn ty(self) -> Type {
        self.data.ty
    }

    /// As [`Body::operands`].
    #[inline(always)]
    pub fn operands(self) -> &'a [Value] {
        &self.body.value_pool[self.data.values()]
    }

    /// As [`Body::location`].
    #[inline(always)]
    pub fn location(self) -> Option<Metadata> {
        self.body.location(self.inst)
    }

    #[inline(always)]
    pub(crate) fn operation(self) -> &'a Operation {
        &self.data.op
    }

    /// The operator and the operands of a binary instruction. Those are most of a large shader.
    #[inline(always)]
    pub fn binary(self) -> Option<(BinaryOp, [Value; 2])> {
        let Operation::Binary(op, _) = self.data.op else { return None };
        let start = self.data.values_start as usize;
        Some((op, *self.body.value_pool.get(start..start + 2)?.first_chunk()?))
    }

    /// The callee and the arguments of a call.
    #[inline(always)]
    pub fn call(self) -> Option<(Value, &'a [Value])> {
        let Operation::Call { .. } = self.data.op else { return None };
        self.operands().split_last().map(|(&callee, args)| (callee, args))
    }

    /// As [`Body::kind`], but always inlined, so that the caller's `match` is the only one.
    #[inline(always)]
    pub fn kind(self) -> InstKind<'a> {
        let Self { body, data, inst } = self;
        data.op.view(self.operands(), || body.block_operands(inst), || body.indices(inst))
    }
}
