//! Following a handle back to its resource.

use dxil_core::names::NON_UNIFORM;
use dxil_core::{ResourceClass, limits};
use dxil_ir::{Body, ConstantKind, Context, InstKind, Module, Value};
use dxil_ops::{Op, OpCall};

use crate::reference::pending;
use crate::table::Slot;
use crate::{Binding, Resource, ResourceInfo, ResourceTable};

/// Where a handle comes from, as far as the code shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin<'t> {
    op: Option<Op>,
    resource: Option<&'t Resource>,
    annotation: Option<ResourceInfo>,
    index: Option<Value>,
    non_uniform: bool,
    pub(crate) slot: Option<Slot>,
    /// Whether it is a placeholder handle to a resource that has no register yet.
    pub(crate) is_pending: bool,
}

impl<'t> Origin<'t> {
    /// The op that made the handle: one of the four `CreateHandle` ones. `None` for a parameter, a phi and
    /// the like.
    pub fn op(&self) -> Option<Op> {
        self.op
    }

    /// The table's resource. `None` for a handle from a heap, or one that names no resource of the table.
    pub fn resource(&self) -> Option<&'t Resource> {
        self.resource
    }

    /// What the outermost `annotateHandle` says.
    pub fn annotation(&self) -> Option<ResourceInfo> {
        self.annotation
    }

    /// What the resource is: by the annotation if there is one, and else by its record.
    pub fn info(&self) -> Option<ResourceInfo> {
        self.annotation.or(self.resource.map(|resource| resource.info))
    }

    /// The register, the position in a heap, or in a library the position in an array.
    pub fn index(&self) -> Option<Value> {
        self.index
    }

    /// Whether the index is marked as differing between lanes.
    pub fn is_non_uniform(&self) -> bool {
        self.non_uniform
    }
}

impl ResourceTable {
    /// Follows a handle in `body`, a function of `module`, back to its resource. It takes constant time.
    pub fn trace(
        &self,
        cx: &Context,
        module: &Module,
        body: &Body,
        mut handle: Value,
    ) -> Origin<'_> {
        let mut origin = Origin::default();
        // Unreachable code can hold a cycle.
        for _ in 0..limits::MAX_HANDLE_STEPS {
            let Some(call) =
                handle.as_inst().and_then(|inst| OpCall::of(cx, module, body.kind(inst)))
            else {
                break;
            };
            let flag = |position| call.constant(cx, position).is_some_and(|flag| flag != 0);
            match (call.op(), call.operands()) {
                (Op::ANNOTATE_HANDLE, &[inner, properties]) => {
                    let read = || ResourceInfo::from_constant(cx, properties.as_constant()?);
                    origin.annotation = origin.annotation.or_else(read);
                    handle = inner;
                    continue;
                }
                (Op::CREATE_HANDLE, &[_, _, index, _]) => {
                    (origin.index, origin.non_uniform) = (Some(index), flag(3));
                    if let (Some(class), Some(id)) = (call.constant(cx, 0), call.constant(cx, 1)) {
                        origin.is_pending = self.has_pending && id & pending::ID_BIT != 0;
                        let id = if origin.is_pending { id ^ pending::ID_BIT } else { id };
                        origin.slot = self.slot(ResourceClass::from_raw(class), id);
                    }
                }
                (Op::CREATE_HANDLE_FROM_BINDING, &[range, index, _]) => {
                    (origin.index, origin.non_uniform) = (Some(index), flag(2));
                    let range = range.as_constant();
                    let unassigned = range
                        .filter(|_| self.has_pending)
                        .and_then(|range| pending::from_binding(cx, range));
                    origin.is_pending = unassigned.is_some();
                    origin.slot = match unassigned {
                        Some((class, id)) => self.slot(class, id),
                        None => range
                            .and_then(|range| Binding::from_constant(cx, range))
                            .and_then(|key| self.index(cx).by_binding.get(&key).copied()),
                    };
                }
                (Op::CREATE_HANDLE_FROM_HEAP, &[index, _, _]) => {
                    (origin.index, origin.non_uniform) = (Some(index), flag(2))
                }
                (Op::CREATE_HANDLE_FOR_LIB, &[loaded]) => {
                    origin.slot = self.trace_load(cx, body, loaded, &mut origin)
                }
                _ => break,
            }
            origin.op = Some(call.op());
            break;
        }
        origin.resource = origin.slot.map(|slot| self.at(slot));
        origin
    }

    /// Follows a library's loaded resource to its global, noting the index on the way.
    fn trace_load(
        &self,
        cx: &Context,
        body: &Body,
        loaded: Value,
        origin: &mut Origin<'_>,
    ) -> Option<Slot> {
        let InstKind::Load { mut pointer, .. } = body.kind(loaded.as_inst()?) else { return None };
        for _ in 0..limits::MAX_HANDLE_STEPS {
            let step = match pointer.as_constant().map(|constant| cx.constant_kind(constant)) {
                Some(ConstantKind::Variable(global)) => {
                    return self.index(cx).by_global.get(&global).copied();
                }
                Some(ConstantKind::Expr(expr)) => expr.kind(),
                _ => {
                    let inst = pointer.as_inst()?;
                    origin.non_uniform |=
                        body.attachment(inst, cx.attachment_kind(NON_UNIFORM)).is_some();
                    body.kind(inst)
                }
            };
            pointer = match step {
                InstKind::GetElementPtr { pointer, indices, .. } => {
                    origin.index = origin.index.or(indices.last().copied());
                    pointer
                }
                InstKind::Cast { value, .. } => value,
                _ => return None,
            };
        }
        None
    }
}
