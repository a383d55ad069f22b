//! Iterating over instructions without looking each one up again for every question.

use std::iter::from_fn;

use super::{Body, InstData};
use crate::inst::Operation;
use crate::{BinaryOp, Block, HandleMap, Inst, InstKind, Metadata, Type, Value};

/// An instruction together with its body, from [`Body::walk`] or [`Body::at`].
///
/// It borrows the body, so it suits code that only reads. To edit, keep its [`inst`](Self::inst) handle.
#[derive(Clone, Copy, Debug)]
pub struct InstRef<'a> {
    body: &'a Body,
    data: &'a InstData,
    inst: Inst,
}

impl Body {
    /// Looks an instruction up.
    #[inline]
    pub fn at(&self, inst: Inst) -> InstRef<'_> {
        InstRef { body: self, data: self.data(inst), inst }
    }

    /// An empty map with room for every instruction, which then need not grow.
    pub fn inst_map<V: Clone + Default>(&self) -> HandleMap<Inst, V> {
        HandleMap::new().sized(self.inst_bound())
    }

    /// The instructions of a block, in order. [`insts`](Self::insts) gives only their handles.
    ///
    /// ```
    /// # use dxil_ir::{Builder, Context, Module};
    /// # let (cx, mut module) = (Context::new(), Module::new());
    /// # let function = module.add_function(&cx, "f", cx.function_type(cx.f32(), &[cx.f32()]));
    /// let mut b = Builder::new(&cx, &mut module, function);
    /// let x = b.param(0);
    /// let square = b.fmul(x, x);
    /// b.ret(square);
    /// b.finish()?;
    ///
    /// let body = module.body(function).unwrap();
    /// let floats = body.walk(body.entry()).filter(|inst| inst.ty() == cx.f32());
    /// assert_eq!(floats.count(), 1);
    /// # Ok::<(), dxil_ir::Error>(())
    /// ```
    #[inline]
    pub fn walk(&self, block: Block) -> impl Iterator<Item = InstRef<'_>> + Clone {
        let mut next = self.first_inst(block);
        from_fn(move || {
            let current = self.at(next?);
            next = current.data.next;
            Some(current)
        })
    }
}

impl<'a> InstRef<'a> {
    /// The instruction's handle.
    #[inline]
    pub fn inst(self) -> Inst {
        self.inst
    }

    /// The type of its result, which is `void` if it has none.
    #[inline]
    pub fn ty(self) -> Type {
        self.data.ty
    }

    /// Its operands, in the order of [`Body::operands`].
    #[inline]
    pub fn operands(self) -> &'a [Value] {
        &self.body.value_pool[self.data.values()]
    }

    /// Its `!dbg` location.
    #[inline]
    pub fn location(self) -> Option<Metadata> {
        self.body.location(self.inst)
    }

    #[inline]
    pub(crate) fn operation(self) -> &'a Operation {
        &self.data.op
    }

    /// Whether it ends its block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self.operation().is_terminator()
    }

    /// Whether this is a binary instruction, such as `fadd`.
    #[inline]
    pub fn is_binary(self) -> bool {
        matches!(self.data.op, Operation::Binary(..))
    }

    /// The operator and the operands, if this is a binary instruction.
    #[inline]
    pub fn binary(self) -> Option<(BinaryOp, [Value; 2])> {
        let Operation::Binary(op, _) = self.data.op else { return None };
        let (pool, start) = (&self.body.value_pool, self.data.values_start as usize);
        let rhs = pool[start + 1];
        Some((op, [pool[start], rhs]))
    }

    /// The callee and the arguments, if this is a call.
    #[inline]
    pub fn call(self) -> Option<(Value, &'a [Value])> {
        let Operation::Call { .. } = self.data.op else { return None };
        self.operands().split_last().map(|(&callee, args)| (callee, args))
    }

    /// What the instruction does, and to which operands.
    // Inlined, the `match` here merges with the caller's.
    #[inline(always)]
    pub fn kind(self) -> InstKind<'a> {
        let Self { body, data, inst } = self;
        data.op.view(self.operands(), || body.block_operands(inst), || body.indices(inst))
    }
}
