//! Rules on the metadata attached to instructions.
//!
//! Follows `ValidateInstructionMetadata` and `ValidateControlFlowHint` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{Escaped, names};
use dxil_ir::{Context, HandleMap, InstKind, Metadata};
use dxil_shader::ShaderFlags;

use super::body::Site;
use crate::Rule;

/// The hints of `!dx.controlflow.hints` that a finished shader may have.
const BRANCH: u32 = 1;
const FLATTEN: u32 = 2;
const FORCE_CASE: u32 = 5;

/// The node's own reference and its name come before its hints.
const FIRST_HINT: usize = 2;

#[derive(Default)]
pub(super) struct Attachments {
    /// The nodes that have been checked, as aliasing types, as loop hints, and as control flow hints on a
    /// `switch` and on anything else. Many instructions can share one, and it may lead to a long chain.
    seen: [HandleMap<Metadata, bool>; 4],
}

impl Attachments {
    pub(super) fn check(&mut self, site: Site<'_>) {
        let [types, loops, switch_hints, other_hints] = &mut self.seen;
        for &(kind, node) in site.body.attachments(site.inst) {
            let name = site.cx.attachment_name(kind);
            match str::from_utf8(name).unwrap_or_default() {
                names::PRECISE => check_precise(site, node),
                names::NON_UNIFORM => check_non_uniform(site, node),
                names::CONTROL_FLOW_HINTS => match site.body.kind(site.inst) {
                    InstKind::Switch { .. } => check_hints(site, node, true, switch_hints),
                    _ => check_hints(site, node, false, other_hints),
                },
                "llvm.loop" => check_chain(site, node, loops, next_loop_node),
                "tbaa" => check_chain(site, node, types, next_aliasing_type),
                other if names::LLVM_ATTACHMENTS.contains(&other) => {}
                _ => {
                    let message = format_args!("DXIL has no `!{}`; remove it", Escaped(name));
                    site.report(Rule::MetaUsed, message);
                }
            }
        }
    }
}

/// The number in a node that holds nothing else.
fn sole_number(cx: &Context, node: Metadata) -> Option<u64> {
    let &[number] = cx.as_md_tuple(node)? else { return None };
    cx.as_md_uint(number)
}

/// DXC checks `!dx.precise` only in a module that has minimum-precision values.
fn check_precise(site: Site<'_>, node: Metadata) {
    let (cx, flags) = (site.cx, site.checker.shader.flags);
    if !flags.contains(ShaderFlags::LOW_PRECISION)
        || flags.contains(ShaderFlags::NATIVE_LOW_PRECISION)
    {
        return;
    }
    let mut types = site.body.operands(site.inst).iter().map(|&operand| site.type_of(operand));
    match sole_number(cx, node) {
        None => site.report(Rule::MetaWellFormed, "`!dx.precise` must hold one integer"),
        Some(2..) => site.report(Rule::MetaValueRange, "`!dx.precise` must hold 0 or 1"),
        Some(1) if types.any(|ty| ty == cx.f16() || ty == cx.i16()) => {
            let message = "it is precise and has a minimum-precision operand; widen that, or drop `!dx.precise`";
            site.report(Rule::InstrMinPrecisionNotPrecise, message);
        }
        Some(_) => {}
    }
}

fn check_non_uniform(site: Site<'_>, node: Metadata) {
    if !site.is_library {
        let message =
            "`!dx.nonuniform` is for libraries; set the flag of the op that makes the handle";
        site.report(Rule::MetaUsed, message);
    }
    if !matches!(site.body.kind(site.inst), InstKind::GetElementPtr { .. }) {
        site.report(Rule::MetaWellFormed, "`!dx.nonuniform` belongs on a `getelementptr`");
    }
    match sole_number(site.cx, node) {
        None => site.report(Rule::MetaWellFormed, "`!dx.nonuniform` must hold one integer"),
        Some(1) => {}
        Some(_) => site.report(Rule::MetaValueRange, "`!dx.nonuniform` must hold 1"),
    }
}

fn check_hints(
    site: Site<'_>,
    node: Metadata,
    is_switch: bool,
    seen: &mut HandleMap<Metadata, bool>,
) {
    if !site.body.is_terminator(site.inst) {
        let message = "move `!dx.controlflow.hints` to the branch";
        return site.report(Rule::MetaControlFlowHintNotOnControlFlow, message);
    }
    if std::mem::replace(&mut seen[node], true) {
        return;
    }
    let (mut branches, mut flattens) = (false, false);
    for &hint in site.cx.metadata_kind(node).operands().iter().skip(FIRST_HINT) {
        match site.cx.as_md_uint(hint).map(|hint| hint as u32) {
            None => site.report(Rule::MetaWellFormed, "each control flow hint must be an integer"),
            Some(BRANCH) => branches = true,
            Some(FLATTEN) => flattens = true,
            Some(FORCE_CASE) if is_switch => {}
            Some(FORCE_CASE) => {
                let message = format_args!("this is no `switch`; remove hint {FORCE_CASE}");
                site.report(Rule::MetaForceCaseOnSwitch, message);
            }
            Some(hint) => {
                let message = format_args!(
                    "there is no hint {hint}; use {BRANCH} (branch), {FLATTEN} (flatten) or {FORCE_CASE} (force case)"
                );
                site.report(Rule::MetaInvalidControlFlowHint, message);
            }
        }
    }
    if branches && flattens {
        let message = "it is hinted both to branch and to flatten; keep one";
        site.report(Rule::MetaBranchFlatten, message);
    }
}

/// The next node of a chain, if any, or a message that describes the expected shape.
type Link = Result<Option<Metadata>, &'static str>;

fn check_chain(
    site: Site<'_>,
    first: Metadata,
    seen: &mut HandleMap<Metadata, bool>,
    next: fn(&Context, Metadata) -> Link,
) {
    if seen[first] {
        return;
    }
    let (mut link, mut visited) = (Ok(Some(first)), Vec::new());
    while let Ok(Some(node)) = link {
        link = match std::mem::replace(&mut seen[node], true) {
            false => next(site.cx, node),
            true if visited.contains(&node) => Err("attached metadata cannot form a cycle"),
            true => Ok(None),
        };
        visited.push(node);
    }
    if let Err(shape) = link {
        site.report(Rule::MetaWellFormed, shape);
    }
}

fn next_aliasing_type(cx: &Context, node: Metadata) -> Link {
    let is_node = |it: Metadata| cx.metadata_kind(it).is_node();
    match *cx.metadata_kind(node).operands() {
        [name] if cx.as_md_string(name).is_some() => Ok(None),
        [_, Some(parent)] if is_node(parent) => Ok(Some(parent)),
        [_, Some(parent), flag]
            if is_node(parent) && matches!(cx.as_md_uint(flag), Some(0 | 1)) =>
        {
            Ok(Some(parent))
        }
        _ => Err("a `!tbaa` node holds a name alone, or a type, a parent node and perhaps 0 or 1"),
    }
}

fn next_loop_node(cx: &Context, node: Metadata) -> Link {
    let hint = match *cx.metadata_kind(node).operands() {
        [own] if own == Some(node) => return Ok(None),
        [own, Some(hint)] if own == Some(node) => hint,
        _ => return Err("a `!llvm.loop` node holds itself and one hint at most"),
    };
    let operands = cx.metadata_kind(hint).operands();
    let name = operands.first().and_then(|&name| cx.as_md_string(name));
    match (name, operands) {
        (_, &([own] | [own, _])) if own == Some(hint) => Ok(Some(hint)),
        (Some(b"llvm.loop.unroll.count"), &[_, count]) if cx.as_md_uint(count).is_some() => {
            Ok(None)
        }
        (Some(b"llvm.loop.unroll.full" | b"llvm.loop.unroll.disable"), [_] | [_, _]) => Ok(None),
        _ => {
            Err("a loop's hint is `llvm.loop.unroll.full`, `.disable`, or `.count` with an integer")
        }
    }
}
