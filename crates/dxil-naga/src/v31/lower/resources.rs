//! Makes handles to resources, with the look-ups that wgpu's bindings put in between.

use dxil::ir::Value;
use dxil::resources::{ResourceHandle, ResourceRef};
use naga::{AddressSpace, GlobalVariable, Handle};

use super::Lowering;
use super::operand::{Operand, Root};
use crate::builtins::integer;
use crate::error::{Error, Result};
use crate::v31::resources::{WORD_BYTES, Word};

/// A resource that has a handle.
pub(super) struct Open {
    pub(super) handle: ResourceHandle,
    pub(super) resource: ResourceRef,
    /// Whether it is a storage buffer with an index that may be out of bounds.
    pub(super) has_unclamped_index: bool,
    /// The bytes to add to every address in a storage buffer.
    pub(super) dynamic_offset: Option<Value>,
    pub(super) is_immediate: bool,
}

impl Lowering<'_> {
    /// Opens the resource at `index` of a global, which is 0 unless that is a binding array.
    pub(super) fn open(
        &mut self,
        global: Handle<GlobalVariable>,
        index: Value,
        is_uniform: bool,
    ) -> Result<Operand> {
        let bound = self.input.resources.globals[global.index()];
        let bound = bound.ok_or_else(|| Error::invalid("a binding array is not a resource"))?;
        // To the validator an array of one is no array, and takes only a constant.
        let is_clamped = self.input.safety.clamp_indices || bound.count == Some(1);
        let mut index = self.clamp_index(index, bound.count, is_clamped);
        if let Some(Word { buffer, position }) = bound.heap_index {
            let (word, b) = (self.b.context().i32(), &mut self.b);
            let position = integer::offset(b, index, position);
            index = buffer.handle(b).load(b, (position, 0u32), word, 1)[0];
        }
        let handle = match is_uniform {
            true => bound.resource.handle_at(&mut self.b, index),
            false => bound.resource.non_uniform_handle_at(&mut self.b, index),
        };
        let dynamic_offset = bound.dynamic_offset.map(|word| self.load_word_of(word));
        let space = self.input.module.global_variables[global].space;
        self.open.push(Open {
            handle,
            resource: bound.resource,
            has_unclamped_index: false,
            dynamic_offset,
            is_immediate: space == AddressSpace::Immediate,
        });
        Ok(match space {
            AddressSpace::Handle => Operand::Resource(self.open.len() - 1),
            _ => Operand::Pointer(Root::Buffer(self.open.len() - 1).into()),
        })
    }

    /// Reads a word of a constant buffer.
    pub(super) fn load_word_of(&mut self, Word { buffer, position }: Word) -> Value {
        let (word, b) = (self.b.context().i32(), &mut self.b);
        buffer.handle(b).load(b, position * WORD_BYTES, word, 1)[0]
    }
}
