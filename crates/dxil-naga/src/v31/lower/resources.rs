//! Global variables, and handles to resources with the look-ups that wgpu's bindings put in between.

use dxil::ir::{self, Linkage, Value};
use dxil::lower::Place;
use naga::{AddressSpace, TypeInner};

use super::expressions::Scope;
use super::{Global, Input, Lowering, Operand};
use crate::error::{Error, Result};
use crate::v31::mesh::payload_type;
use crate::v31::resources::{WORD_BYTES, Word};

impl<'a> Lowering<'a, '_> {
    /// Makes a global ready at the start of a function, if the entry point uses it. Each function makes its own
    /// handles, which CSE merges with the entry point's.
    pub(super) fn open_global(&mut self, handle: Global) -> Result<()> {
        let Input { module, info, entry, .. } = self.input;
        if info.get_entry_point(entry)[handle].is_empty() || self.globals.contains_key(&handle) {
            return Ok(());
        }
        let global = &module.global_variables[handle];
        let operand = match global.space {
            AddressSpace::Private | AddressSpace::WorkGroup => {
                self.variable(handle).map(Operand::Pointer)
            }
            AddressSpace::TaskPayload => self.payload(handle).map(Operand::Pointer),
            _ if module.types[global.ty].inner.is_external_image() => {
                Ok(Operand::ExternalTexture(handle))
            }
            _ if let TypeInner::BindingArray { .. } = module.types[global.ty].inner => {
                Ok(Operand::BindingArray(handle))
            }
            _ => self.open(handle, self.b.value(0u32), true),
        };
        let span = || module.global_variables.get_span(handle).to_range();
        self.globals.insert(handle, operand.map_err(|error| error.or_at(span()))?);
        Ok(())
    }

    /// The address of a private or workgroup variable, or of the payload that a task shader sends.
    pub(super) fn variable(&mut self, handle: Global) -> Result<Value> {
        if let Some(variable) = self.shared.variables[handle.index()] {
            return Ok(variable);
        }
        let global = &self.input.module.global_variables[handle];
        let (cx, mut ty) = (self.b.context(), self.value_type(global.ty)?);
        if global.space == AddressSpace::TaskPayload {
            ty = payload_type(cx, self.input.module, self.input.types, handle)?;
        }
        let is_shared = global.space != AddressSpace::Private;
        let initializer = match global.init {
            Some(init) => self.constant(Scope::Module, init, 0)?.as_constant(),
            None => (!is_shared || self.input.safety.zero_workgroup_memory).then(|| cx.zero(ty)),
        };
        let space =
            if is_shared { ir::AddressSpace::GROUP_SHARED } else { ir::AddressSpace::DEFAULT };
        let module = self.b.module_mut();
        let variable =
            module.add_variable(cx, global.name.as_deref().unwrap_or("variable"), ty, space);
        let def = &mut module[variable];
        (def.initializer, def.align) = (initializer, cx.natural_align(ty));
        if !is_shared {
            def.linkage = Linkage::Internal;
        }
        if let Some(debug) = &mut self.shared.debug
            && global.space != AddressSpace::TaskPayload
        {
            debug.add_global(handle, variable);
        }
        Ok(*self.shared.variables[handle.index()].insert(variable.into()))
    }

    /// Opens the resource at `index` of a global, which is 0 unless that is a binding array.
    pub(super) fn open(
        &mut self,
        global: Global,
        index: Value,
        is_uniform: bool,
    ) -> Result<Operand<'a>> {
        let bound = self.input.resources.globals[global.index()];
        let bound = bound.ok_or_else(|| Error::invalid("a binding array is not a resource"))?;
        // To the validator an array of one is no array, and takes only a constant.
        let is_clamped = self.input.safety.clamp_indices || bound.count == Some(1);
        let mut index = self.clamp_index(index, bound.count, is_clamped);
        if let Some(Word { buffer, position }) = bound.heap_index {
            let (word, b) = (self.b.context().i32(), &mut self.b);
            let position = b.add(index, position);
            index = buffer.handle(b).load(b, (position, 0u32), word, 1)[0];
        }
        let handle = match is_uniform {
            true => bound.resource.handle_at(&mut self.b, index),
            false => bound.resource.non_uniform_handle_at(&mut self.b, index),
        };
        let (module, types) = (self.input.module, self.input.types);
        let &naga::GlobalVariable { space, ty, .. } = &module.global_variables[global];
        let ty = if let TypeInner::BindingArray { base, .. } = module.types[ty].inner {
            base
        } else {
            ty
        };
        let mut place = match space {
            AddressSpace::Handle => return Ok(Operand::Resource(handle)),
            AddressSpace::Immediate => Place::root_constants(handle, types.layout(ty)?),
            _ => Place::new(handle, types.layout(ty)?),
        };
        if let Some(word) = bound.dynamic_offset {
            let bytes = self.load_word_of(word);
            place = place.offset(&mut self.b, bytes);
        }
        Ok(Operand::Buffer(place, global))
    }

    /// Reads a word of a constant buffer.
    pub(super) fn load_word_of(&mut self, Word { buffer, position }: Word) -> Value {
        let (word, b) = (self.b.context().i32(), &mut self.b);
        buffer.handle(b).load(b, position * WORD_BYTES, word, 1)[0]
    }
}
