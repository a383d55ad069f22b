//! Rules on a function's parameters, return type and attributes.
//!
//! Follows `ValidateFunction` and `ValidateNodeInputRecord` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{Escaped, NodeIoFlags, NodeLaunchType, ShaderKind};
use dxil_ir::{Attribute, AttributeTarget, Context, Function, FunctionDef, Type, TypeKind};
use dxil_shader::{Node, Stage};

use super::Code;
use super::roles::Role;
use super::types::innermost_element;
use crate::Rule;
use crate::checker::Checker;

const DENORMAL_MODE: &[u8] = b"fp32-denorm-mode";
const DENORMAL_MODES: [&[u8]; 3] = [b"any", b"ftz", b"preserve"];
const HELPER_LANES: &[u8] = b"waveops-include-helper-lanes";

/// Whether a declaration is that of a DXIL op, which needs at least its opcode.
pub(super) fn is_op(cx: &Context, def: &FunctionDef) -> bool {
    dxil_ops::is_op_name(def.name())
        && matches!(cx.type_kind(def.ty()), TypeKind::Function { params: [_, ..], .. })
}

pub(super) fn is_lifetime_marker(def: &FunctionDef) -> bool {
    matches!(def.name(), b"llvm.lifetime.start" | b"llvm.lifetime.end")
}

pub(super) fn check(code: &mut Code<'_>, function: Function, def: &FunctionDef) {
    let (checker, cx) = (code.checker, code.checker.cx);
    let TypeKind::Function { result, params, .. } = cx.type_kind(def.ty()) else { return };
    match &def.body {
        Some(body) => {
            check_interface(checker, &code.roles[function], function, result, params);
            for &(kind, _) in body.function_attachments() {
                let name = Escaped(cx.attachment_name(kind));
                let message = format_args!("a function takes no metadata; remove `!{name}`");
                checker.report(Rule::MetaUsed, function, message);
            }
        }
        None if def.name().starts_with(b"llvm.") || is_op(cx, def) => return,
        None => {}
    }
    if let Some(&ty) = [result].iter().chain(params).find(|&&ty| code.types.holds_object(ty)) {
        let message = format_args!(
            "`{}` is or holds a resource or one of DXIL's own types; inline the function",
            checker.locator.ty(ty)
        );
        checker.report(Rule::DeclResourceInFnSig, function, message);
    }
    if !checker.shader.is_library() {
        check_attributes(checker, function, def);
    }
}

/// The struct parameters of a stage, each with the rule that a parameter of another type breaks.
fn passed_structs(kind: ShaderKind) -> &'static [(&'static str, Rule)] {
    const PAYLOAD: (&str, Rule) = ("payload", Rule::DeclPayloadStruct);
    match kind {
        ShaderKind::ANY_HIT | ShaderKind::CLOSEST_HIT => {
            &[PAYLOAD, ("attributes", Rule::DeclAttrStruct)]
        }
        ShaderKind::MISS => &[PAYLOAD],
        ShaderKind::CALLABLE => &[("argument", Rule::DeclParamStruct)],
        _ => &[],
    }
}

fn check_interface(
    checker: &Checker<'_>,
    role: &Role<'_>,
    function: Function,
    result: Type,
    params: &[Type],
) {
    let cx = checker.cx;
    let spell = |ty| checker.locator.ty(ty);
    let pointee = |ty| cx.pointee(ty).unwrap_or(ty);
    let is_struct = |ty| matches!(cx.type_kind(ty), TypeKind::Struct { .. });
    let kind = role.owner().map(|(_, entry)| entry.kind());
    let passed = kind.map_or(&[][..], passed_structs);
    if let Some(kind) = kind {
        if result != cx.void() {
            let result = spell(result);
            let message = format_args!("it returns `{result}`, not `void`");
            checker.report(Rule::DeclShaderReturnVoid, function, message);
        }
        if passed.is_empty() && !params.is_empty() {
            let message =
                format_args!("the {kind} stage takes no parameters; read its inputs with ops");
            checker.report(Rule::FlowFunctionCall, function, message);
        } else if params.len() > passed.len() {
            let message = format_args!(
                "it has {} parameters, and the {kind} stage is passed {}; remove the others",
                params.len(),
                passed.len()
            );
            checker.report(Rule::DeclExtraArgs, function, message);
        }
        for (position, &(what, rule)) in passed.iter().enumerate() {
            match params.get(position) {
                None => {
                    let message = format_args!(
                        "the {kind} stage is passed its {what}; add a pointer to a struct as parameter {position}"
                    );
                    checker.report(Rule::DeclShaderMissingArg, function, message);
                }
                Some(&ty) if !is_struct(pointee(ty)) => checker.report(
                    rule,
                    function,
                    format_args!("the {what} must be a pointer to a struct, not `{}`", spell(ty)),
                ),
                Some(_) => {}
            }
        }
    }
    if !checker.shader.is_library()
        && let Some(&ty) = params.iter().find(|&&ty| is_struct(innermost_element(cx, pointee(ty))))
    {
        let message = format_args!(
            "a parameter is a `{}`; pass the struct's fields one by one, or inline the function",
            spell(ty)
        );
        checker.report(Rule::DeclFnFlattenParam, function, message);
    }
    if let Some(Stage::Node(node)) = role.stage() {
        check_node_inputs(checker, function, node);
    }
}

fn check_node_inputs(checker: &Checker<'_>, function: Function, node: &Node) {
    let (count, launch) = (node.inputs.len(), node.launch);
    if count > 1 {
        let message = format_args!("it has {count} inputs; keep one");
        checker.report(Rule::DeclMultipleNodeInputs, function, message);
    }
    let (granularity, wanted) = match launch {
        NodeLaunchType::BROADCASTING => (Some(NodeIoFlags::DISPATCH_RECORD), "a dispatch record"),
        NodeLaunchType::COALESCING => (Some(NodeIoFlags::GROUP_RECORD), "group records"),
        NodeLaunchType::THREAD => (Some(NodeIoFlags::THREAD_RECORD), "a thread record"),
        _ => (None, "no record"),
    };
    for input in &node.inputs {
        let is_empty = input.flags.contains(NodeIoFlags::EMPTY_RECORD | NodeIoFlags::INPUT);
        if !is_empty && Some(input.flags & NodeIoFlags::DISPATCH_RECORD) != granularity {
            let message = format_args!(
                "the launch type {launch} takes {wanted} or an empty input; change the input's flags, {:#x}",
                input.flags.bits()
            );
            checker.report(Rule::DeclNodeLaunchInputType, function, message);
        }
    }
}

fn check_attributes(checker: &Checker<'_>, function: Function, def: &FunctionDef) {
    for attribute in checker.cx.attributes(def.attributes) {
        let (AttributeTarget::Function, Attribute::Text(key, value)) = attribute else { continue };
        match key {
            HELPER_LANES => {}
            DENORMAL_MODE if DENORMAL_MODES.contains(&value) => {}
            DENORMAL_MODE => {
                let message = format_args!(
                    "`{}` is `{}`; make it `any`, `ftz` or `preserve`",
                    Escaped(key),
                    Escaped(value)
                );
                checker.report(Rule::DeclFnAttribute, function, message);
            }
            _ => {
                let message = format_args!("DXIL has no attribute `{}`; remove it", Escaped(key));
                checker.report(Rule::DeclFnAttribute, function, message);
            }
        }
    }
}
