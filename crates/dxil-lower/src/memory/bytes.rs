//! Single bytes of a buffer. DXIL has no access that narrow, so each goes through the word that holds it.

use dxil_ir::{Builder, Value};
use dxil_ops::AtomicOpKind;
use dxil_resources::ResourceHandle;
use smallvec::SmallVec;

use super::access::WORD_BYTES;

/// The address of the word that holds the byte at `offset`, and the byte's first bit in that.
fn locate(
    b: &mut Builder<'_>,
    outer: Option<Value>,
    offset: Value,
) -> (SmallVec<[Value; 2]>, Value) {
    let (start, bit) = match b.context().as_uint(offset).map(|offset| offset as u32) {
        Some(offset) => {
            (b.value(offset - offset % WORD_BYTES), b.value(offset % WORD_BYTES * u8::BITS))
        }
        None => {
            let within = b.and(offset, WORD_BYTES - 1);
            (b.and(offset, !(WORD_BYTES - 1)), b.shl(within, u8::BITS.ilog2()))
        }
    };
    (outer.into_iter().chain([start]).collect(), bit)
}

/// `outer` is the element of a structured buffer, or the row of a constant buffer.
#[track_caller]
pub(super) fn load(
    b: &mut Builder<'_>,
    buffer: ResourceHandle,
    outer: Option<Value>,
    offset: Value,
) -> Value {
    let (cx, (address, bit)) = (b.context(), locate(b, outer, offset));
    let word = buffer.load(b, &address[..], cx.i32(), 1)[0];
    let shifted = b.lshr(word, bit);
    b.trunc(shifted, cx.i8())
}

/// Other threads may write the word's other bytes, so this clears and sets its own with atomics.
#[track_caller]
pub(super) fn store(
    b: &mut Builder<'_>,
    buffer: ResourceHandle,
    outer: Option<Value>,
    offset: Value,
    byte: Value,
) {
    let (address, bit) = locate(b, outer, offset);
    let (own, wide) = (b.shl(u32::from(u8::MAX), bit), b.zext(byte, b.context().i32()));
    let (others, placed) = (b.not(own), b.shl(wide, bit));
    buffer.atomic(b, AtomicOpKind::AND, &address[..], others);
    buffer.atomic(b, AtomicOpKind::OR, &address[..], placed);
}
