//! Rules on creating handles, and finding the resource behind a handle operand. DXC looks only at the instruction
//! that defines the handle, so this does too, unlike `ResourceTable::trace`.
//!
//! Follows `ValidationContext::BuildResMap` in DXC's `lib/DxilValidation/DxilValidationUtils.cpp`.

use std::fmt;

use dxil_core::{DxilVersion, ResourceClass, ResourceKind, ShaderModel};
use dxil_ir::{Context, HandleMap, Inst, TypeKind, Value};
use dxil_ops::{Op, OpCall};
use dxil_resources::{Resource, ResourceInfo, UavFlags};

use super::Call;
use super::declarations::HandleOperands;
use crate::code::body::Scope;
use crate::code::globals::Globals;
use crate::code::pointers::Chains;
use crate::code::refuse;

/// Caches the [`properties`] of each handle that one function uses.
#[derive(Default)]
pub(super) struct Handles(HandleMap<Inst, Option<Option<[u32; 2]>>>);

impl Handles {
    /// Checks each operand that is a handle, and gives the resources of the first two operands.
    pub(super) fn check_operands(
        &mut self,
        call: Call<'_>,
        handles: HandleOperands,
        globals: &Globals<'_>,
        chains: &mut Chains,
    ) -> [Option<ResourceInfo>; 2] {
        let mut resources = [None; 2];
        if matches!(
            call.op,
            Op::ANNOTATE_HANDLE
                | Op::ANNOTATE_NODE_HANDLE
                | Op::ANNOTATE_NODE_RECORD_HANDLE
                | Op::CREATE_HANDLE_FOR_LIB
        ) {
            return resources;
        }
        let mut remaining = handles.resources | handles.nodes;
        while remaining != 0 {
            let position = remaining.trailing_zeros() as usize;
            remaining &= remaining - 1;
            let (handle, name) = (call.operands[position], call.name(position));
            if call.cx.is_undef(handle) || call.cx.is_zero(handle) {
                refuse!(
                    call,
                    InstrNoReadingUninitialized,
                    "the handle `{name}` is never set; create one"
                );
            } else if handles.resources & 1 << position != 0 {
                let resource = self.resource(call, handle, globals, chains);
                if resource.is_none() {
                    let origin = match call.checker.model >= ShaderModel::V6_6 {
                        true => "`annotateHandle`",
                        false if call.is_library => "`createHandleForLib`, on a loaded resource",
                        false => "`createHandle`",
                    };
                    refuse!(
                        call,
                        InstrHandleNotFromCreateHandle,
                        "`{name}` must come straight from a valid {origin}; \
                         use a phi or select of indices, not of handles"
                    );
                }
                if let Some(slot) = resources.get_mut(position) {
                    *slot = resource;
                }
            }
        }
        resources
    }

    fn resource(
        &mut self,
        user: Call<'_>,
        handle: Value,
        globals: &Globals<'_>,
        chains: &mut Chains,
    ) -> Option<ResourceInfo> {
        let inst = handle.as_inst()?;
        let words = *self.0[inst].get_or_insert_with(|| {
            let words = properties(&user, inst, globals, chains);
            if user.checker.model < ShaderModel::V6_9 && words.is_some_and(is_reorder_coherent) {
                refuse!(
                    user.at(inst),
                    InstrReorderCoherentRequiresSM69,
                    "the resource is reorder coherent; clear the flag, or use shader model 6.9"
                );
            }
            words
        });
        words.map(ResourceInfo::from_words).filter(|it| it.kind() != ResourceKind::INVALID)
    }
}

/// The `ResourceProperties` words of the handle that `inst` defines. DXC reduces a record to these too.
fn properties(
    scope: &Scope<'_>,
    inst: Inst,
    globals: &Globals<'_>,
    chains: &mut Chains,
) -> Option<[u32; 2]> {
    let call = OpCall::at(scope.cx, scope.checker.module, scope.body.at(inst))?;
    let resource = match (call.op(), call.operands()) {
        (Op::ANNOTATE_HANDLE, &[_, words]) => return fields(scope.cx, words),
        (Op::CREATE_HANDLE, &[class, id, ..]) if !scope.is_library => record(scope, class, id),
        (Op::CREATE_HANDLE_FOR_LIB, &[loaded]) => globals.resource(chains.resource(scope, loaded)),
        _ => None,
    };
    resource.map(|resource| resource.info().to_words())
}

/// DXC tests the bit for any class of resource, but a [`ResourceInfo`] keeps it only for a UAV.
fn is_reorder_coherent([first, _]: [u32; 2]) -> bool {
    let word = |flags| ResourceInfo::rw_raw_buffer(flags).to_words()[0];
    first & word(UavFlags::REORDER_COHERENT) & !word(UavFlags::empty()) != 0
}

/// The fields of a constant struct of integers.
fn fields<const N: usize>(cx: &Context, value: Value) -> Option<[u32; N]> {
    let mut fields = [0; N];
    for (position, field) in (0..).zip(&mut fields) {
        *field = cx.as_uint(cx.constant_member(value, position)?)? as u32;
    }
    Some(fields)
}

fn record<'a>(scope: &Scope<'a>, class: Value, id: Value) -> Option<&'a Resource> {
    let class = ResourceClass::from_raw(scope.cx.as_uint(class)? as u32);
    scope.checker.shader.resources.of_class(class).get(scope.cx.as_uint(id)? as usize)
}

pub(super) fn check_creation(call: Call<'_>) {
    match call.op {
        Op::CREATE_HANDLE if call.is_library => {
            refuse!(
                call,
                SmOpcodeInInvalidFunction,
                "a library makes handles with `createHandleForLib`"
            );
        }
        Op::CREATE_HANDLE => check_from_record(call),
        Op::CREATE_HANDLE_FROM_BINDING => match fields(call.cx, call.operands[0]) {
            None => refuse!(call, InstrOpConstRange, "the binding must be a constant"),
            Some([_, _, _, class]) if ResourceClass::from_raw(class).name().is_none() => {
                refuse!(call, InstrOpConstRange, "there is no resource class {class}; use 0 to 3");
            }
            Some([first, last, _space, _class]) => check_register(call, 1, first, last),
        },
        Op::ANNOTATE_HANDLE => {
            let info = fields(call.cx, call.operands[1]).map(ResourceInfo::from_words);
            if info.is_none_or(|info| info.kind() == ResourceKind::INVALID) {
                refuse!(
                    call,
                    InstrOpConstRange,
                    "the properties must be constant, and name a resource kind"
                );
            }
        }
        _ if !call.is_library => {
            refuse!(call, SmOpcodeInInvalidFunction, "only a library can use `createHandleForLib`");
        }
        _ => {}
    }
}

fn check_from_record(call: Call<'_>) {
    const REGISTER: usize = 2;
    let cx = call.cx;
    if call.checker.shader.dxil_version >= DxilVersion::V1_6 {
        refuse!(
            call,
            SmOpcodeInInvalidFunction,
            "from shader model 6.6, use `createHandleFromBinding` and `annotateHandle`"
        );
    }
    let Some(resource) = record(&call, call.operands[0], call.operands[1]) else {
        return refuse!(
            call,
            InstrOpConstRange,
            "the class and the id must be constants that name a resource in `!dx.resources`"
        );
    };
    let Some(held) = cx.pointee(cx.constant_type(resource.symbol(cx))) else {
        return refuse!(
            call,
            MetaWellFormed,
            "the symbol of {resource} must be a pointer to its type"
        );
    };
    if call.number(REGISTER).is_none() && !matches!(cx.type_kind(held), TypeKind::Array { .. }) {
        refuse!(
            call,
            InstrOpConstRange,
            "{resource} is no array, so its register must be a constant"
        );
    }
    let [_, first, count] = resource.binding().to_raw();
    let last = if count == u32::MAX { count } else { first.wrapping_add(count).wrapping_sub(1) };
    check_register(call, REGISTER, first, last);
}

fn check_register(call: Call<'_>, position: usize, first: u32, last: u32) {
    if let Some(register) = call.number(position)
        && !(first..=last).contains(&(register as u32))
    {
        refuse!(
            call,
            InstrOpConstRange,
            "register {register} is outside the resource's, {first} to {last}; the index counts from \
             register 0"
        );
    }
}

/// A resource as a message names it: `a UAV of kind Texture2D`.
pub(super) struct Described(pub(super) ResourceInfo);

impl fmt::Display for Described {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.class() {
            ResourceClass::CBUFFER => f.write_str("a constant buffer"),
            ResourceClass::SAMPLER => f.write_str("a sampler"),
            ResourceClass::UAV => write!(f, "a UAV of kind {}", self.0.kind()),
            _ => write!(f, "an SRV of kind {}", self.0.kind()),
        }
    }
}

/// Reports a call whose resource has the wrong class or kind: `needs!(call, resource, InstrRule, "a UAV")`.
macro_rules! needs {
    ($call:expr, $resource:expr, $rule:ident, $wanted:literal) => {
        $crate::code::refuse!(
            $call,
            $rule,
            concat!("{} needs ", $wanted, ", and this is {}"),
            $call.op,
            $crate::code::ops::handles::Described($resource)
        )
    };
}

pub(super) use needs;
