//! Loads and stores of uniform and storage buffers, at WGSL's byte offsets.

use dxil::ir::Value;
use naga::ScalarKind;

use super::operand::{Position, Root, Scalars, sum};
use super::{Expr, Lowering};
use crate::builtins::integer;
use crate::error::{Error, Result};
use crate::v31::shapes::Leaf;

/// A constant buffer is read by rows of this many bytes.
const ROW_BYTES: u32 = 16;

/// The stretches of scalars of one type with no padding between them, which one access can move.
fn runs(leaves: &[Leaf]) -> impl Iterator<Item = &[Leaf]> {
    let ty = |leaf: &Leaf| (leaf.scalar.kind == ScalarKind::Float, leaf.scalar.width);
    leaves.chunk_by(move |a, b| ty(a) == ty(b) && a.offset + u32::from(a.scalar.width) == b.offset)
}

impl Lowering<'_> {
    /// The part of a byte address that is not constant.
    fn varying_bytes(&mut self, buffer: usize, position: Position) -> Option<Value> {
        match (self.open[buffer].dynamic_offset, position.scaled_index(&mut self.b)) {
            (Some(offset), Some(index)) => Some(self.b.add(offset, index)),
            (offset, index) => offset.or(index),
        }
    }

    pub(super) fn byte_address(&mut self, buffer: usize, position: Position) -> Value {
        let varying = self.varying_bytes(buffer, position);
        sum(&mut self.b, varying, position.constant)
    }

    /// Adds the scalars at `leaves` to the pool.
    pub(super) fn load_buffer(
        &mut self,
        buffer: usize,
        position: Position,
        leaves: &[Leaf],
    ) -> Result<()> {
        let handle = self.open[buffer].handle;
        if self.open[buffer].is_immediate {
            return self.load_immediates(handle, position, leaves);
        }
        // With whole rows to step over, the place in the row is still known.
        let by_rows = handle.info().is_cbuffer() && position.scale.is_multiple_of(ROW_BYTES);
        let (row, varying) = match position.index {
            Some(index) if by_rows => {
                (Some(integer::scale(&mut self.b, index, position.scale / ROW_BYTES)), None)
            }
            _ => (None, self.varying_bytes(buffer, position)),
        };
        for run in runs(leaves) {
            let (ty, count) = (self.scalar_type(run[0].scalar)?, run.len() as u32);
            let offset = sum(&mut self.b, varying, position.plus(run[0].offset).constant);
            self.pool.extend_from_slice(&match row {
                Some(row) => handle.load(&mut self.b, (row, offset), ty, count),
                None => handle.load(&mut self.b, offset, ty, count),
            });
        }
        Ok(())
    }

    pub(super) fn store_buffer(
        &mut self,
        buffer: usize,
        position: Position,
        leaves: &[Leaf],
        value: Scalars,
    ) {
        let (handle, varying) = (self.open[buffer].handle, self.varying_bytes(buffer, position));
        let mut rest = &self.pool[value.range()];
        for run in runs(leaves) {
            let offset = sum(&mut self.b, varying, position.plus(run[0].offset).constant);
            let (scalars, later) = rest.split_at(run.len());
            handle.store(&mut self.b, offset, scalars);
            rest = later;
        }
    }

    /// How many elements fit between the start of an array and the end of its buffer's descriptor.
    pub(super) fn array_length(&mut self, array: Expr) -> Result<Scalars> {
        let (pointer, elements) =
            (self.pointer(array)?, self.input.shapes.elements(self.shape(array)));
        let (Root::Buffer(buffer), Some(elements)) = (pointer.root, elements) else {
            return Err(Error::invalid("`arrayLength` is given no array in a buffer"));
        };
        let mut size = self.open[buffer].handle.size(&mut self.b)[0];
        if let Some(offset) = self.open[buffer].dynamic_offset {
            size = self.b.sub(size, offset);
        }
        let bytes = integer::offset(&mut self.b, size, pointer.position.constant.wrapping_neg());
        let len = self.b.udiv(bytes, elements.stride);
        Ok(self.keep(&[len]))
    }
}
