//! Constant structs of integers, which is what bindings and properties are as operands.

use dxil_ir::{Constant, Context};

pub(crate) fn int_fields<const N: usize>(cx: &Context, constant: Constant) -> Option<[u32; N]> {
    if cx.member_count(cx.constant_type(constant))? != N as u64 {
        return None;
    }
    let mut values = [0; N];
    for (value, index) in values.iter_mut().zip(0..) {
        *value = cx.as_uint(cx.constant_member(constant, index)?)?.try_into().ok()?;
    }
    Some(values)
}
