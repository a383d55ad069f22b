//! Variables, and pointers into them. A pointer stays a list of indices until it is used.

use dxil::ShaderKind;
use dxil::ir::{self, AddressSpace, Value};
use dxil::lower::LowerExt;
use dxil::ops::{BuilderExt, RayFlags};
use dxil::resources::ResourceHandle;
use smallvec::SmallVec;
use spirv::{Decoration, Op, StorageClass as S};

use super::Lowering;
use crate::error::{Error, Result, malformed};
use crate::globals::{Kind, Variable};
use crate::module::{Id, Instruction};
use crate::resources::Part;

#[derive(Clone)]
pub(super) struct Pointer {
    pub(super) variable: Variable,
    pub(super) root: Root,
    /// The `i32` indices from the variable on.
    pub(super) path: SmallVec<[Value; 4]>,
    /// The type that it points at.
    pub(super) ty: Id,
    pub(super) is_non_uniform: bool,
}

/// Where a variable lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Root {
    /// At an address of the IR.
    Memory(Value),
    /// Behind descriptors.
    Resource,
    /// The position among the varyings.
    Input(usize),
    Output(usize),
    /// A local that holds a pointer or a resource. It stands for what is stored in it.
    Alias,
}

impl Lowering<'_, '_> {
    /// Makes a variable's storage, and gives it its first value.
    pub(super) fn open_variable(&mut self, variable: Variable) -> Result<Pointer> {
        let root = match variable.class {
            S::UniformConstant
            | S::Uniform
            | S::StorageBuffer
            | S::PushConstant
            | S::ShaderRecordBufferKHR => Root::Resource,
            S::Input | S::Output => {
                let varying = self.shared.interface.by_variable.get(&variable.id);
                let &varying = varying.ok_or_else(|| {
                    malformed!("the entry point uses %{}, and does not list it", variable.id)
                })?;
                if variable.class == S::Input {
                    Root::Input(varying)
                } else {
                    Root::Output(varying)
                }
            }
            S::Function | S::Private if self.globals.ty(variable.ty)?.value.is_none() => {
                Root::Alias
            }
            S::Function
            | S::Private
            | S::RayPayloadKHR
            | S::IncomingRayPayloadKHR
            | S::HitAttributeKHR
            | S::CallableDataKHR
            | S::IncomingCallableDataKHR => Root::Memory(self.private_memory(variable)?),
            S::Workgroup => Root::Memory(self.workgroup_memory(variable)?),
            S::TaskPayloadWorkgroupEXT => Root::Memory(self.task_payload_memory(variable)?),
            other => return Err(Error::lacking(format_args!("storage class `{other:?}`"))),
        };
        Ok(Pointer {
            variable,
            root,
            path: SmallVec::new(),
            ty: variable.ty,
            is_non_uniform: false,
        })
    }

    pub(super) fn private_memory(&mut self, variable: Variable) -> Result<Value> {
        let ty = self.globals.value_type(variable.ty)?;
        let address = self.b.alloca(ty);
        if let Some(initializer) = variable.initializer {
            self.spend_on_value(variable.ty)?;
            self.b.store(address, self.globals.constant(initializer)?);
        }
        let mut element = self.globals.ty(variable.ty)?;
        while let Kind::Array { element: inner, .. } = element.kind {
            element = self.globals.ty(inner)?;
        }
        if let Kind::RayQuery = element.kind {
            self.input.require(dxil::ShaderModel::V6_5, "a ray query")?;
            let count = self.spend_on_value(variable.ty)?;
            let queries: Vec<_> =
                (0..count).map(|_| self.b.dx().allocate_ray_query(RayFlags::empty())).collect();
            let queries = self.b.math().from_scalars(ty, &queries);
            self.b.store(address, queries);
        }
        Ok(address)
    }

    fn group_shared(&mut self, variable: Variable, ty: ir::Type) -> Value {
        let (cx, name) = (self.cx, self.globals.module.name(variable.id));
        let module = self.b.module_mut();
        let global = module.add_variable(
            cx,
            name.as_deref().unwrap_or("shared"),
            ty,
            AddressSpace::GROUP_SHARED,
        );
        // Vulkan allows no initializer but zero.
        (module[global].align, module[global].initializer) =
            (cx.natural_align(ty), variable.initializer.map(|_| cx.zero(ty)));
        global.into()
    }

    fn workgroup_memory(&mut self, variable: Variable) -> Result<Value> {
        if self.globals.module.decorations.has(variable.id, Decoration::Aliased)
            && self.globals.module.decorations.has(variable.ty, Decoration::Block)
        {
            return Err(Error::unsupported("blocks of workgroup memory that alias"));
        }
        Ok(self.group_shared(variable, self.globals.value_type(variable.ty)?))
    }

    fn task_payload_memory(&mut self, variable: Variable) -> Result<Value> {
        let ty = self.cx.named_struct("struct.Payload", &[self.globals.value_type(variable.ty)?]);
        let payload = match self.input.stage() {
            ShaderKind::MESH => self.b.dx().get_mesh_payload(self.cx.pointer(ty)),
            _ => self.group_shared(variable, ty),
        };
        self.task_payload = Some(payload);
        Ok(self.b.member_address(payload, 0u32))
    }

    pub(super) fn access_chain(&mut self, inst: Instruction<'_>) -> Result<Pointer> {
        let (mut pointer, mut indices) = (self.pointer(inst.word(2)?)?, inst.rest(3));
        if matches!(inst.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let step = self.word(inst.word(3)?)?;
            indices = inst.rest(4);
            let is_in_array = self.struct_steps(&pointer)?.last() == Some(&false);
            match pointer.path.last_mut() {
                _ if self.cx.is_zero(step) => {}
                Some(index) if is_in_array => *index = self.b.add(*index, step),
                _ => {
                    return Err(Error::lacking(
                        "step from a pointer that is not to an element of an array",
                    ));
                }
            }
        }
        for &id in indices {
            let index = self.word(id)?;
            pointer.is_non_uniform |= self.is_non_uniform(id);
            self.step(&mut pointer, index)?;
        }
        Ok(pointer)
    }

    pub(super) fn step(&mut self, pointer: &mut Pointer, index: Value) -> Result<()> {
        if self.b.type_of(index) != self.cx.i32() {
            return Err(malformed!("an index must be a scalar"));
        }
        pointer.ty = self.globals.ty(pointer.ty)?.member(self.cx.as_uint(index))?;
        pointer.path.push(index);
        Ok(())
    }

    /// The handle of the resource that `pointer` leads into, that resource's type, and the indices within it.
    pub(super) fn open_resource<'p>(
        &mut self,
        pointer: &'p Pointer,
        part: Part,
    ) -> Result<(ResourceHandle, Id, &'p [Value])> {
        if pointer.root != Root::Resource {
            return Err(malformed!("%{} is not a resource", pointer.variable.id));
        }
        let (mut ty, mut path, mut index) = (pointer.variable.ty, &pointer.path[..], None);
        while let Kind::Array { element, len } = self.globals.ty(ty)?.kind {
            let &inner = path
                .split_off_first()
                .ok_or_else(|| Error::lacking("access to a whole array of resources"))?;
            index = Some(match index {
                Some(outer) => {
                    let start = self.b.mul(outer, len);
                    self.b.add(start, inner)
                }
                None => inner,
            });
            ty = element;
        }
        let declared =
            self.shared.resources.get(self.table, self.b.module_mut(), pointer.variable, part)?;
        let (index, last) = (
            index.unwrap_or(self.b.value(0u32)),
            declared.binding.count().map_or(u32::MAX, |count| count.saturating_sub(1)),
        );
        // To the validator an array of one is no array, and takes only a constant.
        let handle = match self.cx.as_uint(index).or((last == 0).then_some(0)) {
            Some(constant) => {
                let key = (pointer.variable.id, part, self.b.value(last.min(constant as u32)));
                match self.handles.get(&key) {
                    Some(&handle) => handle,
                    None => {
                        let handle = self
                            .in_prologue(|this| declared.reference.handle_at(&mut this.b, key.2));
                        *self.handles.entry(key).or_insert(handle)
                    }
                }
            }
            None if pointer.is_non_uniform => {
                declared.reference.non_uniform_handle_at(&mut self.b, index)
            }
            None => declared.reference.handle_at(&mut self.b, index),
        };
        Ok((handle, ty, path))
    }
}
