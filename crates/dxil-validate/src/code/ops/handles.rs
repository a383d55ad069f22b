//! Rules on creating handles, and finding the resource behind a handle operand. DXC looks only at the instruction
//! that defines the handle, so this does too, unlike `ResourceTable::trace`.
//!
//! Follows `ValidationContext::BuildResMap` in DXC's `lib/DxilValidation/DxilValidationUtils.cpp`.

use dxil_core::{DxilVersion, ResourceClass, ResourceKind, ShaderModel};
use dxil_ir::{Context, HandleMap, Inst, TypeKind, Value};
use dxil_ops::{Op, OpCall};
use dxil_resources::{Resource, ResourceInfo, UavFlags};

use super::declarations::HandleOperands;
use super::{Call, Resources};
use crate::Rule;
use crate::code::body::Scope;
use crate::code::globals::Globals;
use crate::code::pointers::Chains;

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
    ) -> Resources {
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
                let message = format_args!("the handle `{name}` is never set; create one");
                call.report(Rule::InstrNoReadingUninitialized, message);
            } else if handles.resources & 1 << position != 0 {
                let resource = self.resource(call, handle, globals, chains);
                if resource.is_none() {
                    let origin = match call.checker.model >= ShaderModel::V6_6 {
                        true => "`annotateHandle`",
                        false if call.is_library => "`createHandleForLib`, on a loaded resource",
                        false => "`createHandle`",
                    };
                    let message = format_args!(
                        "`{name}` must come straight from a valid {origin}; \
                         use a phi or select of indices, not of handles"
                    );
                    call.report(Rule::InstrHandleNotFromCreateHandle, message);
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
                let message =
                    "the resource is reorder coherent; clear the flag, or use shader model 6.9";
                user.at(inst).report(Rule::InstrReorderCoherentRequiresSM69, message);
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
            let message = "a library makes handles with `createHandleForLib`";
            call.report(Rule::SmOpcodeInInvalidFunction, message);
        }
        Op::CREATE_HANDLE => check_from_record(call),
        Op::CREATE_HANDLE_FROM_BINDING => match fields(call.cx, call.operands[0]) {
            None => call.report(Rule::InstrOpConstRange, "the binding must be a constant"),
            Some([_, _, _, class]) if ResourceClass::from_raw(class).name().is_none() => {
                let message = format_args!("there is no resource class {class}; use 0 to 3");
                call.report(Rule::InstrOpConstRange, message);
            }
            Some([first, last, _space, _class]) => check_register(call, 1, first, last),
        },
        Op::ANNOTATE_HANDLE => {
            let info = fields(call.cx, call.operands[1]).map(ResourceInfo::from_words);
            if info.is_none_or(|info| info.kind() == ResourceKind::INVALID) {
                let message = "the properties must be constant, and name a resource kind";
                call.report(Rule::InstrOpConstRange, message);
            }
        }
        _ if !call.is_library => {
            let message = "only a library can use `createHandleForLib`";
            call.report(Rule::SmOpcodeInInvalidFunction, message);
        }
        _ => {}
    }
}

fn check_from_record(call: Call<'_>) {
    const REGISTER: usize = 2;
    let cx = call.cx;
    if call.checker.shader.dxil_version >= DxilVersion::V1_6 {
        let message = "from shader model 6.6, use `createHandleFromBinding` and `annotateHandle`";
        call.report(Rule::SmOpcodeInInvalidFunction, message);
    }
    let Some(resource) = record(&call, call.operands[0], call.operands[1]) else {
        let message =
            "the class and the id must be constants that name a resource in `!dx.resources`";
        return call.report(Rule::InstrOpConstRange, message);
    };
    let Some(held) = cx.pointee(cx.constant_type(resource.symbol(cx))) else {
        let message = format_args!("the symbol of {resource} must be a pointer to its type");
        return call.report(Rule::MetaWellFormed, message);
    };
    if call.number(REGISTER).is_none() && !matches!(cx.type_kind(held), TypeKind::Array { .. }) {
        let message = format_args!("{resource} is no array, so its register must be a constant");
        call.report(Rule::InstrOpConstRange, message);
    }
    let [_, first, count] = resource.binding().to_raw();
    let last = if count == u32::MAX { count } else { first.wrapping_add(count).wrapping_sub(1) };
    check_register(call, REGISTER, first, last);
}

fn check_register(call: Call<'_>, position: usize, first: u32, last: u32) {
    if let Some(register) = call.number(position)
        && !(first..=last).contains(&(register as u32))
    {
        let message = format_args!(
            "register {register} is outside the resource's, {first} to {last}; the index counts from \
             register 0"
        );
        call.report(Rule::InstrOpConstRange, message);
    }
}

impl Call<'_> {
    /// Reports that the op needs the resource that `wanted` describes, and is given `found`.
    #[cold]
    pub(super) fn needs(self, rule: Rule, wanted: &str, found: ResourceInfo) {
        let found = match found.class() {
            ResourceClass::CBUFFER => "a constant buffer".into(),
            ResourceClass::SAMPLER => "a sampler".into(),
            ResourceClass::UAV => format!("a UAV of kind {}", found.kind()),
            _ => format!("an SRV of kind {}", found.kind()),
        };
        self.report(rule, format_args!("{} needs {wanted}, and this is {found}", self.op));
    }
}
