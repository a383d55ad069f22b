//! Recognizing the ops that read and write signature elements.

use dxil_ir::{Context, Value};
use dxil_ops::{Op, OpCall};

use crate::signature::{COLUMNS, SignatureKind};

/// A read or a write of one component of an element.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) signature: SignatureKind,
    pub(crate) id: u32,
    /// `None` if it is not constant.
    pub(crate) row: Option<u32>,
    pub(crate) column: u8,
    /// What is written.
    pub(crate) value: Option<Value>,
}

impl Access {
    /// The signature that an op is about, and whether it writes.
    ///
    /// Like DXC, this leaves out the ops that evaluate an input. `LoadOutputControlPoint` is taken to be a
    /// hull shader's; in a domain shader it reads an input.
    #[inline]
    pub(crate) fn of_op(op: Op) -> Option<(SignatureKind, bool)> {
        Some(match op {
            Op::LOAD_INPUT => (SignatureKind::Input, false),
            Op::LOAD_OUTPUT_CONTROL_POINT => (SignatureKind::Output, false),
            Op::LOAD_PATCH_CONSTANT => (SignatureKind::PatchOrPrimitive, false),
            Op::STORE_OUTPUT | Op::STORE_VERTEX_OUTPUT => (SignatureKind::Output, true),
            Op::STORE_PATCH_CONSTANT | Op::STORE_PRIMITIVE_OUTPUT => {
                (SignatureKind::PatchOrPrimitive, true)
            }
            _ => return None,
        })
    }

    #[inline]
    pub(crate) fn of(cx: &Context, call: &OpCall<'_>) -> Option<Self> {
        let (signature, writes) = Self::of_op(call.op())?;
        Some(Self {
            signature,
            id: call.constant(cx, 0)?,
            row: call.constant(cx, 1),
            column: u8::try_from(call.constant(cx, 2)?).ok().filter(|&column| column < COLUMNS)?,
            value: if writes { Some(*call.operands().get(3)?) } else { None },
        })
    }

    pub(crate) fn reads_control_point(self) -> bool {
        self.signature == SignatureKind::Output && self.value.is_none()
    }
}
