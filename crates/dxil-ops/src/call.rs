//! Recognizing a call to an op.

use dxil_ir::{Context, Function, InstKind, InstRef, Module, Type, Value};

use crate::declaration::PREFIX;
use crate::{Op, OpInfo};

/// A call to a `dx.op` function with a constant opcode.
///
/// Nothing else is checked, so the operands may not be those that the op takes:
/// [`Declaration::serves`](crate::Declaration::serves) says whether they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpCall<'a> {
    op: Op,
    callee: Function,
    function_type: Type,
    operands: &'a [Value],
}

impl<'a> OpCall<'a> {
    /// Recognizes an instruction of `module`. It allocates nothing and searches nothing.
    #[inline]
    pub fn of(cx: &Context, module: &Module, inst: InstKind<'a>) -> Option<Self> {
        let InstKind::Call { callee, args, .. } = inst else { return None };
        Self::of_parts(cx, module, callee, args)
    }

    /// Like [`of`](Self::of), without decoding an instruction that is not a call. Use it with
    /// [`Body::walk`](dxil_ir::Body::walk).
    #[inline]
    pub fn at(cx: &Context, module: &Module, inst: InstRef<'a>) -> Option<Self> {
        let (callee, args) = inst.call()?;
        Self::of_parts(cx, module, callee, args)
    }

    #[inline]
    fn of_parts(cx: &Context, module: &Module, callee: Value, args: &'a [Value]) -> Option<Self> {
        let (opcode, operands) = args.split_first()?;
        let callee = cx.as_function(callee)?;
        let declaration = module.function(callee)?;
        if !is_op_name(declaration.name()) {
            return None;
        }
        let op = Op::from_raw(cx.as_uint(*opcode)?.try_into().ok()?);
        Some(Self { op, callee, function_type: declaration.ty(), operands })
    }

    /// The opcode, known or not.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The op's facts, if it is known.
    #[inline]
    pub fn info(&self) -> Option<&'static OpInfo> {
        self.op.info()
    }

    /// The declaration that is called.
    pub fn callee(&self) -> Function {
        self.callee
    }

    /// The overload's first type, which for a stable op is its only one. `None` if the op has no overload.
    ///
    /// [`Declaration::overload`](crate::Declaration::overload) has them all.
    #[inline]
    pub fn overload(&self, cx: &Context) -> Option<Type> {
        self.info()?.declared_overload(cx, 0, self.function_type)
    }

    /// The operands after the opcode, in the order of [`OpInfo::params`].
    pub fn operands(&self) -> &'a [Value] {
        self.operands
    }

    /// The operand for the parameter that DXC calls `name`, such as `coord0`.
    pub fn operand(&self, name: &str) -> Option<Value> {
        let position = self.info()?.params().iter().position(|param| param.name() == name)?;
        self.operands.get(position).copied()
    }

    /// The operand at `position`, counted after the opcode, if it is an integer constant of up to 32 bits.
    #[inline]
    pub fn constant(&self, cx: &Context, position: usize) -> Option<u32> {
        cx.as_uint(*self.operands.get(position)?)?.try_into().ok()
    }
}

/// Whether a function's name marks it as the declaration of an op.
#[inline]
pub fn is_op_name(name: &[u8]) -> bool {
    name.starts_with(PREFIX)
}
