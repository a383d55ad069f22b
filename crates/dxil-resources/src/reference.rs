//! Making handles, in the form that the target takes.

use dxil_core::names::NON_UNIFORM;
use dxil_core::{ResourceClass, ShaderModel};
use dxil_ir::{Builder, Constant, Context, GlobalVariable, IntoValue, Value};
use dxil_ops::{BuilderExt, DxType};

use crate::handle::{ensure, require_model};
use crate::identity::{Key, Relocations};
use crate::words::{as_u32, int_fields, number};
use crate::{Binding, ResourceHandle, ResourceInfo, Target};

/// How a handle names a resource whose register is yet to be chosen, until
/// [`ResourceTable::finish`](crate::ResourceTable::finish) rewrites it. Its index counts from 0.
pub(crate) mod pending {
    use super::*;

    /// Set in the range id of `createHandle`.
    pub(crate) const ID_BIT: u32 = 1 << 31;

    /// A range that ends before it starts, at the resource's id.
    pub(crate) fn binding(cx: &Context, class: ResourceClass, id: u32) -> Constant {
        DxType::ResBind.constant(cx, &[u32::MAX, id, u32::MAX, class.raw()])
    }

    pub(crate) fn from_binding(cx: &Context, binding: Constant) -> Option<(ResourceClass, u32)> {
        let [u32::MAX, id, u32::MAX, class] = int_fields(cx, binding)? else { return None };
        Some((ResourceClass::from_raw(class), id))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Table { key: Key, id: u32, binding: Binding, global: Option<GlobalVariable> },
    Heap,
}

/// A resource of a [`ResourceTable`](crate::ResourceTable), or the descriptors of a heap, for making
/// handles. It is `Copy`, and borrows nothing.
///
/// It stays valid however the table is edited. If its resource is removed, using it fails the builder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceRef {
    pub(crate) info: ResourceInfo,
    pub(crate) source: Source,
    pub(crate) target: Target,
}

impl ResourceRef {
    /// What the resource is.
    pub fn info(&self) -> &ResourceInfo {
        &self.info
    }

    /// Its id among the resources of its class when the reference was made, or `None` for a heap. After an edit,
    /// ask [`ResourceTable::resolve`](crate::ResourceTable::resolve).
    pub fn id(&self) -> Option<u32> {
        if let Source::Table { id, .. } = self.source { Some(id) } else { None }
    }

    /// Emits a handle to the resource, or to the first of an array.
    #[track_caller]
    pub fn handle(&self, b: &mut Builder<'_>) -> ResourceHandle {
        self.handle_at(b, 0u32)
    }

    /// Emits a handle to one resource of an array or a heap. `index` counts from 0, and must be the same in
    /// every lane of the wave. A constant one that is out of range fails the builder.
    #[track_caller]
    pub fn handle_at(&self, b: &mut Builder<'_>, index: impl IntoValue) -> ResourceHandle {
        self.create(b, index.into_value(b.context()), false)
    }

    /// Like [`handle_at`](Self::handle_at), for an index that may differ between lanes.
    #[track_caller]
    pub fn non_uniform_handle_at(
        &self,
        b: &mut Builder<'_>,
        index: impl IntoValue,
    ) -> ResourceHandle {
        let index = index.into_value(b.context());
        self.create(b, index, index.as_constant().is_none())
    }

    #[track_caller]
    fn create(&self, b: &mut Builder<'_>, index: Value, non_uniform: bool) -> ResourceHandle {
        let (cx, model) = (b.context(), self.target.shader_model());
        let mut value = match self.source {
            Source::Heap => {
                require_model(b, model, ShaderModel::V6_6, "a descriptor heap");
                b.dx().create_handle_from_heap(index, self.info.is_sampler(), non_uniform)
            }
            Source::Table { key, id, binding, global } => {
                let class = self.info.class;
                let place = Relocations::of(b.module(), key).unwrap_or(Some((id, binding)));
                let message = format_args!(
                    "the resource that was {class} {id} has been removed from its table"
                );
                ensure(b, place.is_some(), message);
                let (id, binding) = place.unwrap_or((id, binding));
                if let (Some(index), Some(count)) = (as_u32(cx, index), binding.count()) {
                    let message =
                        format_args!("index {index} is outside {class} {id}, an array of {count}");
                    ensure(b, index < count, message);
                }
                match global {
                    Some(global) => from_global(b, global, index, non_uniform),
                    None if self.target.is_library() => b.fail(
                        DxType::Handle.ty(cx),
                        format_args!("{class} {id} has no global variable in the library; remove it and add it again"),
                    ),
                    None => self.create_bound(b, id, binding, index, non_uniform),
                }
            }
        };
        if self.target.annotates() {
            value = b.dx().annotate_handle(value, self.info.to_constant(cx));
        }
        ResourceHandle::new(value, self.info, model)
    }

    #[track_caller]
    fn create_bound(
        &self,
        b: &mut Builder<'_>,
        id: u32,
        binding: Binding,
        index: Value,
        non_uniform: bool,
    ) -> Value {
        let (cx, class) = (b.context(), self.info.class);
        let base = binding.register();
        let register = if let Some(base) = base { shifted(b, index, base) } else { index };
        if self.target.annotates() {
            let range = if base.is_some() {
                binding.to_constant(cx, class)
            } else {
                pending::binding(cx, class, id)
            };
            b.dx().create_handle_from_binding(range, register, non_uniform)
        } else {
            let id = if base.is_some() { id } else { id | pending::ID_BIT };
            b.dx().create_handle(class, id, register, non_uniform)
        }
    }
}

/// An index moved by some registers. Like DXC, this adds even 0 to one that is not constant.
#[track_caller]
pub(crate) fn shifted(b: &mut Builder<'_>, index: Value, registers: u32) -> Value {
    match as_u32(b.context(), index) {
        Some(index) => number(b.context(), index.wrapping_add(registers)),
        None => b.add(index, registers),
    }
}

#[track_caller]
fn from_global(
    b: &mut Builder<'_>,
    global: GlobalVariable,
    index: Value,
    non_uniform: bool,
) -> Value {
    let cx = b.context();
    b.module_mut().restore_variable(cx, global);
    let is_array =
        cx.pointee(cx.constant_type(global)).is_some_and(|ty| cx.struct_name(ty).is_none());
    let folded = || cx.const_gep(global, &[cx.constant(0u32), index.as_constant()?]).ok();
    let pointer = if !is_array {
        global.into()
    } else if let Some(element) = folded() {
        element.into()
    } else {
        let element = b.member_address(global, index);
        if non_uniform {
            b.attach(NON_UNIFORM, cx.md_tuple([cx.md_constant(1u32)]));
        }
        element
    };
    let resource = b.load(pointer);
    b.dx().create_handle_for_lib(resource)
}
