//! Loads of immediates, which wgpu binds as root constants.
//!
//! Direct3D refuses a pipeline that reads root constants at a computed row, and dxil-spirv one that reads them
//! as anything but 32-bit scalars.

use dxil::ir::{Builder, IntPredicate, Type, Value};
use dxil::resources::ResourceHandle;

use super::Lowering;
use super::operand::Position;
use crate::builtins::convert;
use crate::error::Result;
use crate::v31::resources::WORD_BYTES;
use crate::v31::shapes::Leaf;

impl Lowering<'_> {
    /// Adds the scalars at `leaves` to the pool. An index chooses among all that it could name.
    pub(super) fn load_immediates(
        &mut self,
        handle: ResourceHandle,
        position: Position,
        leaves: &[Leaf],
    ) -> Result<()> {
        for leaf in leaves {
            let (ty, width) = (self.scalar_type(leaf.scalar)?, leaf.scalar.width.into());
            let offset = |choice| position.constant + choice * position.scale + leaf.offset;
            let mut value = load(&mut self.b, handle, offset(0), ty, width);
            if let Some(index) = position.index {
                for choice in 1..position.choices {
                    self.grow(1)?;
                    let is_chosen = self.b.icmp(IntPredicate::Eq, index, choice);
                    let candidate = load(&mut self.b, handle, offset(choice), ty, width);
                    value = self.b.select(is_chosen, candidate, value);
                }
            }
            self.pool.push(value);
        }
        Ok(())
    }
}

/// The scalar of `width` bytes at `offset`, out of the words that hold it.
fn load(b: &mut Builder<'_>, handle: ResourceHandle, offset: u32, ty: Type, width: u32) -> Value {
    let word = if width == WORD_BYTES { ty } else { b.context().i32() };
    let within = offset % WORD_BYTES;
    let words = handle.load(b, offset - within, word, width.div_ceil(WORD_BYTES));
    convert::bitcast(b, &words, ty)[(within / width) as usize]
}
