//! A quick way over binary instructions, which are most of a large shader and concern few checks.
//!
//! For the `dxil` crates only.

use super::Body;
use crate::inst::Operation;
use crate::{BinaryOp, Inst, Type, Value};

impl Body {
    /// Several times faster than [`kind`](Self::kind).
    #[doc(hidden)]
    #[inline]
    pub fn is_binary(&self, inst: Inst) -> bool {
        matches!(self.operation(inst), Operation::Binary(..))
    }

    /// The first instruction from `next` on in its block that is not binary, has attachments, or that `take`
    /// refuses.
    #[doc(hidden)]
    #[inline(always)]
    pub fn skip_binary(
        &self,
        next: Option<Inst>,
        take: impl FnMut(Inst, BinaryOp, Type, [Value; 2]) -> bool,
    ) -> Option<Inst> {
        let inst = next?;
        if self.is_binary(inst) { self.skip_run(inst, take) } else { next }
    }

    /// Apart from the caller's loop, so that it has the registers to itself.
    #[inline(never)]
    fn skip_run(
        &self,
        mut inst: Inst,
        mut take: impl FnMut(Inst, BinaryOp, Type, [Value; 2]) -> bool,
    ) -> Option<Inst> {
        while let data = self.data(inst)
            && let Operation::Binary(op, _) = data.op
            && let Some(&[lhs, rhs]) = self.value_pool.get(data.values())
            && self.attachments(inst).is_empty()
            && take(inst, op, data.ty, [lhs, rhs])
        {
            inst = data.next?;
        }
        Some(inst)
    }
}
