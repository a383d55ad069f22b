//! Reads of constant buffers and `tbuffer`s, which ops only give out as 16-byte rows.

use dxil_core::ResourceKind;
use dxil_ir::{Builder, IntPredicate, Type, Value};
use dxil_ops::{BuilderExt, LowPrecision};

use super::scalar_bits;
use crate::handle::ensure;
use crate::values::List;
use crate::words::{Encoding, add, as_u32, number, undef};
use crate::{ResourceHandle, Values};

const ROW_BYTES: u32 = 16;

impl ResourceHandle {
    #[track_caller]
    pub(super) fn load_constants(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        ty: Type,
        count: u32,
    ) -> Option<Values> {
        let cx = b.context();
        let (base, offset) = match *address {
            [row, offset] => (row, offset),
            _ => {
                self.require_count(b, address, 1, "coordinate")?;
                (number(cx, 0), address[0])
            }
        };
        let bytes = match scalar_bits(b, ty)? {
            64 => 8,
            16 if LowPrecision::of(b.module()) == LowPrecision::Native => 2,
            _ => 4,
        };
        let (stated, name) = (as_u32(cx, offset).unwrap_or(0), ty.display(cx));
        let message = format_args!("`{name}` lies at a multiple of {bytes} bytes, not at {stated}");
        ensure(b, stated % bytes == 0, message)?;

        let is_tbuffer = self.info.kind == ResourceKind::TBUFFER;
        let encoding = Encoding::of(cx, ty, true);
        let mut scalars = List::new();
        let mut latest: Option<(Value, Value)> = None;
        for index in 0..count {
            let position = add(b, offset, number(cx, index * bytes));
            let step = match as_u32(cx, position) {
                Some(position) => number(cx, position / ROW_BYTES),
                None => b.lshr(position, ROW_BYTES.ilog2()),
            };
            let row = match latest {
                Some((latest_step, row)) if latest_step == step => row,
                _ => {
                    let at = add(b, base, step);
                    match is_tbuffer {
                        true => b.dx().buffer_load(cx.i32(), self.value, at, undef(cx)),
                        false => {
                            b.dx().cbuffer_load_legacy(encoding.word_type(cx, ty), self.value, at)
                        }
                    }
                }
            };
            latest = Some((step, row));
            scalars.push(if is_tbuffer {
                from_words(b, row, position, ty, bytes)
            } else {
                let word = component(b, row, position, bytes, 0);
                encoding.unpack(b, ty, &[word])[0]
            });
        }
        Some(Values::new(scalars, None))
    }
}

/// The member of a row that holds the byte at `position`, or the one `skip` after it.
#[track_caller]
fn component(
    b: &mut Builder<'_>,
    row: Value,
    position: Value,
    component_bytes: u32,
    skip: u32,
) -> Value {
    if let Some(position) = as_u32(b.context(), position) {
        return b.extract_value(row, position % ROW_BYTES / component_bytes + skip);
    }
    // A struct cannot be indexed at run time.
    let within = b.and(position, ROW_BYTES - component_bytes);
    let mut chosen = b.extract_value(row, skip);
    for index in 1..ROW_BYTES / component_bytes - skip {
        let is_here = b.icmp(IntPredicate::Eq, within, index * component_bytes);
        let member = b.extract_value(row, index + skip);
        chosen = b.select(is_here, member, chosen);
    }
    chosen
}

/// A scalar of `bytes` bytes out of a `tbuffer`'s row of four `i32`s.
#[track_caller]
fn from_words(b: &mut Builder<'_>, row: Value, position: Value, ty: Type, bytes: u32) -> Value {
    let cx = b.context();
    let word = component(b, row, position, 4, 0);
    if bytes == 8 {
        let high = component(b, row, position, 4, 1);
        Encoding::Split.unpack(b, ty, &[word, high])[0]
    } else if bytes == 2 {
        let shifted = match as_u32(cx, position) {
            Some(position) if position % 4 == 0 => word,
            Some(_) => b.lshr(word, 16u32),
            None => {
                let byte = b.and(position, 2u32);
                let bit = b.shl(byte, 3u32);
                b.lshr(word, bit)
            }
        };
        let half = b.trunc(shifted, cx.i16());
        if ty == cx.i16() { half } else { b.bitcast(half, ty) }
    } else {
        let word = if cx.float_bits(ty).is_some() { b.bitcast(word, cx.f32()) } else { word };
        if b.type_of(word) == ty { word } else { Encoding::Widened.unpack(b, ty, &[word])[0] }
    }
}
