//! The comments at the ends of instructions: source lines, variables, ops and resource properties.

use dxil_core::hash::HashMap;
use dxil_core::{ComponentType, Escaped, ResourceKind, SamplerKind, limits};
use dxil_ir::text::Printer;
use dxil_ir::{Context, DebugKind, DebugNode, Metadata, Module, Value, ValueKind};
use dxil_ops::{Op, OpCall};
use dxil_resources::{ResourceInfo, UavFlags};

use super::out::put;

/// Adds the module's text, with comments.
pub(super) fn module_text(
    before: String,
    cx: &Context,
    module: &Module,
) -> Result<String, dxil_ir::Error> {
    let printer = Printer::new(cx, module);
    let markers = ["llvm.dbg.declare", "llvm.dbg.value"]
        .map(|name| module.function_named(name).map(Value::from));
    let (mut last_op, mut last_place) =
        (Last(None, String::with_capacity(256)), Last(None, String::new()));
    let mut expressions = HashMap::default();
    printer.module_after(before, |it, out| {
        match it.call() {
            Some((callee, args)) if markers.contains(&Some(callee)) => {
                _ = variable(out, cx, &printer, args, &mut expressions)
            }
            _ => {
                if let Some(node) = it.location() {
                    last_place.write(out, node, |out| _ = location(out, cx, node));
                }
            }
        }
        if let Some(call) = OpCall::at(cx, module, it) {
            op(out, cx, call, &mut last_op);
        }
    })
}

/// The last thing that was described and its comment, as one often comes several times in a row.
struct Last<K>(Option<K>, String);

impl<K: Copy + PartialEq> Last<K> {
    fn write(&mut self, out: &mut String, key: K, describe: impl FnOnce(&mut String)) {
        if self.0.replace(key) != Some(key) {
            self.1.clear();
            describe(&mut self.1);
        }
        out.push_str(&self.1);
    }
}

fn location(out: &mut String, cx: &Context, node: Metadata) -> Option<()> {
    let location = cx.as_md_debug(node)?;
    let (line, column) =
        (location.number("line").filter(|&line| line != 0)?, location.number("column")?);
    put(out, format_args!(" ; line:{line} col:{column}"));
    Some(())
}

/// What a call of `llvm.dbg.declare` or `llvm.dbg.value` describes. Its last two arguments say it.
fn variable(
    out: &mut String,
    cx: &Context,
    printer: &Printer<'_>,
    args: &[Value],
    expressions: &mut HashMap<Metadata, String>,
) -> Option<()> {
    let [ValueKind::Metadata(variable), ValueKind::Metadata(expression)] =
        args.last_chunk()?.map(Value::kind)
    else {
        return None;
    };
    let name =
        |node: DebugNode<'_>| Escaped(cx.as_md_string(node.operand("name")).unwrap_or_default());
    let (node, _) = (
        cx.as_md_debug(variable)?,
        cx.as_md_debug(expression).filter(|it| it.kind() == DebugKind::EXPRESSION)?,
    );
    let expression = expressions.entry(expression).or_insert_with(|| printer.metadata(expression));
    put(out, format_args!(" ; var:\"{}\" {expression}", name(node)));
    put(out, format_args!(" func:\"{}\"", name(function_of(cx, variable)?)));
    Some(())
}

/// The subprogram whose scope holds `node`.
fn function_of(cx: &Context, node: Metadata) -> Option<DebugNode<'_>> {
    let scopes =
        std::iter::successors(cx.as_md_debug(node), |node| cx.as_md_debug(node.operand("scope")));
    scopes.take(limits::MAX_SCOPE_STEPS).find(|scope| scope.kind() == DebugKind::SUBPROGRAM)
}

fn op(out: &mut String, cx: &Context, call: OpCall<'_>, last: &mut Last<Op>) {
    let Some(info) = call.info() else {
        return put(out, format_args!("  ; invalid DXIL opcode #{}", call.op().raw()));
    };
    last.write(out, call.op(), |comment| {
        comment.extend(["  ; ", info.name(), "("]);
        for (index, param) in info.params().iter().enumerate() {
            if index > 0 {
                comment.push(',');
            }
            comment.push_str(param.name());
        }
        comment.push(')');
    });
    if call.op() == Op::ANNOTATE_HANDLE
        && let Some(words) = call.operands().get(1).and_then(|words| words.as_constant())
    {
        out.push_str("  resource: ");
        if ResourceInfo::from_constant(cx, words).and_then(|info| resource(out, &info)).is_none() {
            out.push_str("<invalid resource properties>");
        }
    }
}

/// It gives `None`, and writes nothing, for an unknown kind.
fn resource(out: &mut String, info: &ResourceInfo) -> Option<()> {
    let kind = info.kind();
    let name = match kind {
        ResourceKind::INVALID => return None,
        ResourceKind::RAW_BUFFER => "ByteAddressBuffer",
        _ if info.sampler_kind() == Some(SamplerKind::COMPARISON) => "SamplerComparisonState",
        ResourceKind::SAMPLER => "SamplerState",
        _ => kind.name()?,
    };
    if info.is_uav() && (info.is_typed() || info.is_struct() || kind == ResourceKind::RAW_BUFFER) {
        let pick = |flag, set, clear| if info.uav_flags().contains(flag) { set } else { clear };
        out.push_str(pick(UavFlags::GLOBALLY_COHERENT, "globallycoherent ", ""));
        out.push_str(pick(UavFlags::REORDER_COHERENT, "reordercoherent ", ""));
        out.push_str(pick(UavFlags::RASTERIZER_ORDERED, "ROV", "RW"));
    }
    out.push_str(name);
    if let Some(element) = info.element() {
        let known = ComponentType::I1..=ComponentType::UNORM_F64;
        let component = element.component().name().filter(|_| known.contains(&element.component()));
        let component = component.unwrap_or("<invalid CompType>");
        match element.count() {
            0 | 1 => put(out, format_args!("<{component}>")),
            count => put(out, format_args!("<{count}x{component}>")),
        }
    } else if let Some(stride) = info.stride() {
        put(
            out,
            format_args!("<stride={stride}{}>", if info.has_counter() { ", counter" } else { "" }),
        );
    } else if let Some(feedback) = info.feedback_type() {
        put(
            out,
            format_args!("<{}>", feedback.name().unwrap_or("<invalid sampler feedback type>")),
        );
    }
    Some(())
}
