//! The comments at the ends of instructions: source lines, variables, ops and resource properties.

use dxil_core::{ComponentType, Escaped, ResourceKind, SamplerKind, limits};
use dxil_ir::text::Printer;
use dxil_ir::{Context, DebugKind, DebugNode, Metadata, Module, Value, ValueKind};
use dxil_ops::{Op, OpCall, Param};
use dxil_resources::{ResourceInfo, UavFlags};
use hashbrown::HashMap;

use super::out::put;
use super::source::SourceComments;

/// The module's text, with comments, after `header`. With `source`, each source line goes above its instructions.
pub(super) fn module_text(
    header: String,
    cx: &Context,
    module: &Module,
    mut source: Option<SourceComments<'_>>,
) -> Result<String, dxil_ir::Error> {
    let printer = Printer::new(cx, module);
    let markers = ["llvm.dbg.declare", "llvm.dbg.value"]
        .map(|name| module.function_named(name).map(Value::from));
    // Many instructions have the same comment, which is formatted once.
    let (mut variables, mut ops) = (HashMap::new(), HashMap::new());
    let (mut last_place, mut place) = (None, String::new());
    let mut subprograms = Subprograms::new();
    printer.module_with_lines(header, |it, above, out| {
        if let Some(source) = &mut source {
            if !it.call().is_some_and(|(callee, _)| markers.contains(&Some(callee))) {
                source.write(it, above);
            }
            if it.is_terminator() {
                source.restart();
            }
        }
        match it.call() {
            Some((callee, args)) if markers.contains(&Some(callee)) => {
                if let Some(&pair) = args.last_chunk() {
                    out.push_str(
                        variables
                            .entry(pair)
                            .or_insert_with(|| variable(cx, &printer, pair, &mut subprograms)),
                    );
                }
            }
            _ => {
                if let Some(node) = it.location() {
                    if last_place.replace(node) != Some(node) {
                        place.clear();
                        location(&mut place, cx, node);
                    }
                    out.push_str(&place);
                }
            }
        }
        if let Some(call) = OpCall::at(cx, module, it) {
            op(out, cx, call, &mut ops);
        }
    })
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
    cx: &Context,
    printer: &Printer<'_>,
    pair: [Value; 2],
    known: &mut Subprograms,
) -> String {
    let [ValueKind::Metadata(variable), ValueKind::Metadata(expression)] = pair.map(Value::kind)
    else {
        return String::new();
    };
    let is_expression =
        cx.as_md_debug(expression).is_some_and(|it| it.kind() == DebugKind::EXPRESSION);
    let Some(node) = cx.as_md_debug(variable).filter(|_| is_expression) else {
        return String::new();
    };
    let name =
        |node: DebugNode<'_>| Escaped(cx.as_md_string(node.operand("name")).unwrap_or_default());
    let mut comment = format!(" ; var:\"{}\" {}", name(node), printer.metadata(expression));
    if let Some(function) = function_of(cx, variable, known) {
        put(&mut comment, format_args!(" func:\"{}\"", name(function)));
    }
    comment
}

/// For each scope seen so far, its subprogram and the number of steps to it.
type Subprograms = HashMap<Metadata, Option<(Metadata, usize)>>;

/// The subprogram that encloses `node`. Results are memoized, so each scope is visited once.
fn function_of<'a>(
    cx: &'a Context,
    mut node: Metadata,
    known: &mut Subprograms,
) -> Option<DebugNode<'a>> {
    let mut path = Vec::new();
    let mut found = loop {
        if let Some(&found) = known.get(&node) {
            break found;
        }
        let Some(scope) = cx.as_md_debug(node) else { break None };
        if scope.kind() == DebugKind::SUBPROGRAM {
            break Some((node, 0));
        }
        // A cycle of scopes ends at this entry.
        known.insert(node, None);
        path.push(node);
        node = scope.operand("scope")?;
    };
    while let Some(inner) = path.pop() {
        found = found.map(|(subprogram, steps)| (subprogram, steps + 1));
        known.insert(inner, found);
    }
    cx.as_md_debug(found.filter(|&(_, steps)| steps < limits::MAX_SCOPE_STEPS)?.0)
}

fn op(out: &mut String, cx: &Context, call: OpCall<'_>, known: &mut HashMap<Op, String>) {
    let Some(info) = call.info() else {
        return put(out, format_args!("  ; invalid DXIL opcode #{}", call.op().raw()));
    };
    out.push_str(known.entry(call.op()).or_insert_with(|| {
        let params = Vec::from_iter(info.params().iter().map(Param::name)).join(",");
        ["  ; ", info.name(), "(", &params, ")"].concat()
    }));
    if call.op() == Op::ANNOTATE_HANDLE
        && let Some(words) = call.operands().get(1).and_then(|words| words.as_constant())
    {
        out.push_str("  resource: ");
        if ResourceInfo::from_constant(cx, words).and_then(|info| resource(out, &info)).is_none() {
            out.push_str("<invalid resource properties>");
        }
    }
}

/// Describes a resource. It returns `None`, and writes nothing, for an unknown kind.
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
        let counter = if info.has_counter() { ", counter" } else { "" };
        put(out, format_args!("<stride={stride}{counter}>"));
    } else if let Some(feedback) = info.feedback_type() {
        let name = feedback.name().unwrap_or("<invalid sampler feedback type>");
        put(out, format_args!("<{name}>"));
    }
    Some(())
}
