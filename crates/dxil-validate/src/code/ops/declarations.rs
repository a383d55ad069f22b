//! Checks that a call uses the right declaration for its opcode. Results are cached for each declaration.
//!
//! Follows `ValidateExternalFunction` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::Escaped;
use dxil_ir::{Context, Function, HandleMap, Module, Type, TypeKind, Value};
use dxil_ops::{Declaration, DxType, Op, OpCall};

use super::Call;
use crate::Rule;
use crate::code::body::Site;
use crate::code::functions::is_op;
use crate::code::types::share_a_name;

#[derive(Default)]
pub(super) struct Declarations {
    positions: HandleMap<Function, Option<u32>>,
    known: Vec<Option<Known>>,
}

/// A declaration whose name is that of an op.
struct Known {
    /// Its class and overload, once a call has matched them.
    exact: Option<Declaration>,
    /// The last op that matched. Most declarations are called with only one.
    fits: Option<Op>,
    handles: HandleOperands,
}

/// A bit for each operand after the opcode that is a handle.
#[derive(Clone, Copy, Default)]
pub(super) struct HandleOperands {
    pub(super) resources: u32,
    pub(super) nodes: u32,
}

impl HandleOperands {
    fn of(cx: &Context, function_type: Type) -> Self {
        let mut handles = Self::default();
        // The result and the opcode come first.
        for (position, ty) in (0..u32::BITS).zip(cx.type_kind(function_type).parts().skip(2)) {
            let Some(name) = cx.struct_name(ty) else { continue };
            let is = |known: DxType| name == known.name().as_bytes();
            if is(DxType::Handle) {
                handles.resources |= 1 << position;
            } else if is(DxType::NodeHandle) || is(DxType::NodeRecordHandle) {
                handles.nodes |= 1 << position;
            }
        }
        handles
    }
}

impl Declarations {
    /// Returns the call if it is a well-formed op call. Reports a malformed one.
    pub(super) fn resolve<'a>(
        &mut self,
        site: Site<'a>,
        callee: Value,
        args: &'a [Value],
    ) -> Option<(Call<'a>, HandleOperands)> {
        let cx = site.cx;
        let Some(function) = cx.as_function(callee) else {
            let message = "DXIL has no calls through pointers; name the function";
            site.report(Rule::InstrAllowed, message);
            return None;
        };
        let known = self.known(site, function)?;
        let (&opcode, operands) = args.split_first()?;
        let Some(opcode) = cx.as_uint(opcode) else {
            site.report(Rule::InstrOpConst, "the opcode must be a constant");
            return None;
        };
        let op = Op::from_raw(opcode as u32);
        let Some(info) = op.info() else {
            let message = format_args!("no op has the opcode {opcode}");
            site.report(Rule::InstrIllegalDXILOpCode, message);
            return None;
        };
        if known.fits != Some(op) {
            if op.is_experimental() {
                let message =
                    format_args!("{op} is experimental, and no released shader model has it");
                site.report(Rule::InstrExpDXILOpCodeRequiresExpSM, message);
                return None;
            }
            if known.exact.is_none() {
                known.exact = Declaration::for_op(cx, site.checker.module, function, op);
            }
            let is_exact = known.exact.as_ref().is_some_and(|exact| exact.serves(op));
            if !is_exact && !check_inexact(site, function, op) {
                return None;
            }
            known.fits = Some(op);
        }
        Some((Call { site, op, info, operands }, known.handles))
    }

    fn known(&mut self, site: Site<'_>, function: Function) -> Option<&mut Known> {
        let (cx, module) = (site.cx, site.checker.module);
        let position = *self.positions[function].get_or_insert_with(|| {
            let def = module.function(function).filter(|def| def.body.is_none() && is_op(cx, def));
            self.known.reserve(module.functions().len().saturating_sub(self.known.len()));
            self.known.push(def.map(|def| Known {
                exact: None,
                fits: None,
                handles: HandleOperands::of(cx, def.ty()),
            }));
            self.known.len() as u32 - 1
        });
        self.known[position as usize].as_mut()
    }
}

/// Returns whether DXC accepts a declaration that is not exactly the op's, and reports it if not. DXC
/// renames a declaration whose overload is a struct, so that one may have any name.
#[cold]
fn check_inexact(site: Site<'_>, function: Function, op: Op) -> bool {
    let (cx, module) = (site.cx, site.checker.module);
    let (name, ty) = (module[function].name(), module[function].ty());
    let overload = OpCall::of(cx, module, site.body.kind(site.inst)).and_then(|it| it.overload(cx));
    let overload = overload.as_slice();
    let wanted = op.function_type(cx, overload, site.checker.shader.low_precision());
    match wanted.and_then(|wanted| Ok((wanted, op.declaration_name(cx, overload)?))) {
        Err(error) => site.report(Rule::InstrOload, error),
        Ok((wanted, wanted_name)) => {
            let is_renamed = overload.iter().any(|&it| cx.pointee(it).is_some())
                && is_free_name(module, &wanted_name, name, ty);
            let has_name = name == wanted_name || is_renamed;
            if !are_alike(cx, ty, wanted) {
                let (wanted, wanted_name) = (site.spell(wanted), Escaped(&wanted_name));
                // DXC cannot make the right declaration while the wrong one has its name.
                if has_name {
                    let message = format_args!("no overload of {op} has this type");
                    site.report(Rule::InstrOload, message);
                }
                let message = format_args!("{op} is called through @{wanted_name}, a `{wanted}`");
                site.report(Rule::InstrCallOload, message);
            } else if has_name {
                return true;
            }
        }
    }
    let class = op.info().map_or("", |info| info.class());
    let message = format_args!(
        "@{} is not a declaration of {op}; call one of `dx.op.{class}`",
        Escaped(name)
    );
    site.report(Rule::InstrIllegalDXILOpFunction, message);
    false
}

/// Whether the declaration `own` can be given the name `wanted`. An earlier one of another type, as a linker leaves
/// for two structs of one name, has been renamed by then.
fn is_free_name(module: &Module, wanted: &[u8], own: &[u8], ty: Type) -> bool {
    module.function_named(wanted).is_none_or(|holder| {
        let mut earlier = module.functions().take_while(|(_, def)| def.name() != own);
        module[holder].ty() != ty && earlier.any(|(function, _)| function == holder)
    })
}

fn are_alike(cx: &Context, found: Type, wanted: Type) -> bool {
    let (found, wanted) = (cx.type_kind(found), cx.type_kind(wanted));
    matches!(found, TypeKind::Function { variadic: false, .. })
        && found.parts().count() == wanted.parts().count()
        && found.parts().zip(wanted.parts()).all(|(a, b)| a == b || share_a_name(cx, a, b))
}
