//! Def-use chains.

use super::groups::Groups;
use crate::{Body, Inst, Value, ValueKind};

/// The instructions that use each parameter and each instruction of a function.
#[derive(Clone, Debug)]
pub struct Uses {
    params: usize,
    users: Groups<Inst>,
}

/// Parameters come first, then instructions.
#[inline]
fn key(params: usize, value: Value) -> Option<usize> {
    match value.kind() {
        ValueKind::Param(position) => Some(position as usize),
        ValueKind::Inst(inst) => Some(params + inst.0.index()),
        _ => None,
    }
}

impl Uses {
    /// The uses in `body`.
    pub fn new(body: &Body) -> Self {
        let params = body.params().len();
        let mut pairs = Vec::with_capacity(body.inst_bound() * 2);
        for block in body.blocks() {
            for it in body.walk(block) {
                let keys = it.operands().iter().filter_map(|&operand| key(params, operand));
                for key in keys {
                    pairs.push((key as u32, it.inst()));
                }
            }
        }
        Self { params, users: Groups::new(params + body.inst_bound(), &pairs) }
    }

    /// The users of a parameter or an instruction, once for each use and in the function's order.
    ///
    /// A constant has none here, and a debug intrinsic is no user.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> &[Inst] {
        key(self.params, value.into()).map_or(&[], |key| self.users.get(key))
    }
}
