//! Describes what SROA makes of a global variable: values in an entry point, and smaller variables in memory.

use dxil_core::{limits, names};
use hashbrown::HashMap;

use super::read::{listed, unaliased};
use super::types::array_node;
use super::{DebugShape, Dimension, Piece, dwarf, node, text};
use crate::{Context, DebugField, DebugKind, Function, GlobalVariable, Metadata, Module, Remap};

/// The `DISubprogram` of each function that has one.
pub(crate) fn subprograms(cx: &Context, module: &Module) -> HashMap<Function, Metadata> {
    let function_of =
        |it| cx.as_function(cx.as_md_constant(cx.as_md_debug(it)?.operand("function"))?);
    listed(cx, module, "subprograms").filter_map(|it| Some((function_of(it)?, it))).collect()
}

/// The fields of `like` that have these names.
fn fields_of(
    cx: &Context,
    like: Metadata,
    names: &[&'static str],
) -> Vec<(&'static str, DebugField)> {
    let Some(like) = cx.as_md_debug(like) else { return Vec::new() };
    let field = |name| like.operand(name).map(Into::into).or(like.number(name).map(Into::into));
    names.iter().filter_map(|&name| Some((name, field(name)?))).collect()
}

/// The local variable that stands for a global in one function. PIX looks for it under DXC's name, `global.NAME`.
pub(crate) fn mirror(cx: &Context, global: Metadata, subprogram: Metadata) -> Option<Piece> {
    let described = cx.as_md_debug(global).filter(|it| it.kind() == DebugKind::GLOBAL_VARIABLE)?;
    let name =
        [names::GLOBAL_MIRROR_PREFIX.as_bytes(), cx.as_md_string(described.operand("name"))?];
    let mut fields = fields_of(cx, global, &["file", "line", "type"]);
    fields.push(("tag", dwarf::TAG_ARG_VARIABLE.into()));
    fields.extend([("name", text(cx, name.concat())), ("scope", subprogram.into())]);
    let variable = node(cx, DebugKind::LOCAL_VARIABLE, &fields);
    let location = cx.md_location(described.number("line")? as u32, 0, subprogram, None);
    Some(Piece { variable, location, offset: 0, bits: u64::MAX })
}

/// Describes the variable that now holds a part of `global`: the scalars at `offset` and along `dimensions`.
///
/// A global has no pieces in LLVM 3.7. So a part is a variable of its own, such as `lights.color`.
pub(crate) fn part(
    cx: &Context,
    global: Metadata,
    (mut offset, mut dimensions): (u64, &[Dimension]),
    (variable, bits): (GlobalVariable, u64),
) -> Option<Metadata> {
    let described = cx.as_md_debug(global).filter(|it| it.kind() == DebugKind::GLOBAL_VARIABLE)?;
    let mut name = cx.as_md_string(described.operand("name"))?.to_vec();
    let (mut ty, mut lens, mut bits) = (described.operand("type")?, Vec::new(), bits);
    for _ in 0..limits::MAX_NESTING {
        if DebugShape::bits(cx, ty) <= bits {
            break;
        }
        match DebugShape::of(cx, ty)? {
            DebugShape::Array(element, levels) => {
                for level in levels {
                    if dimensions.first() == Some(&level) {
                        dimensions = &dimensions[1..];
                        lens.push(level.len);
                        bits /= level.len;
                    } else {
                        name.extend(format!("[{}]", offset.checked_div(level.stride)?).bytes());
                        offset %= level.stride;
                    }
                }
                ty = element;
            }
            DebugShape::Struct(members) => {
                let member = members.iter().rfind(|it| it.offset <= offset)?;
                name.extend(b".".iter().chain(member.name));
                (ty, offset) = (member.ty, offset - member.offset);
            }
            _ => return None,
        }
    }
    // What is left must be the part exactly, which some components of a matrix are not.
    if offset != 0 || DebugShape::bits(cx, ty) != bits || !is_dense(dimensions) {
        return None;
    }
    let align = unaliased(cx, ty)?.number("align")?;
    for len in lens.into_iter().rev() {
        bits = bits.checked_mul(len)?;
        ty = array_node(cx, ty, len, (bits, align));
    }
    let mut fields = fields_of(cx, global, &["file", "line", "isLocal", "isDefinition"]);
    fields.extend(described.operand("file").map(|file| ("scope", file.into())));
    fields.extend([("name", text(cx, name)), ("type", ty.into())]);
    fields.push(("variable", cx.md_constant(variable).into()));
    Some(node(cx, DebugKind::GLOBAL_VARIABLE, &fields))
}

/// Whether each level's elements follow each other.
pub(crate) fn is_dense(dimensions: &[Dimension]) -> bool {
    dimensions
        .array_windows()
        .all(|[outer, it]| it.stride.checked_mul(it.len) == Some(outer.stride))
}

/// Replaces globals in the lists of the compile units. Each pair is a global that was split, and a part of it.
pub(crate) fn replace(cx: &Context, module: &mut Module, parts: &[(Metadata, Metadata)]) {
    let mut parts_of = HashMap::<Metadata, Vec<Metadata>>::new();
    for &(global, part) in parts {
        parts_of.entry(global).or_default().push(part);
    }
    let mut remap = Remap::new();
    for &unit in module.named_metadata(names::COMPILE_UNITS).unwrap_or_default() {
        let Some(list) = cx.as_md_debug(unit).and_then(|it| it.operand("globals")) else {
            continue;
        };
        let old = cx.as_md_tuple(list).unwrap_or_default();
        if !old.iter().flatten().any(|global| parts_of.contains_key(global)) {
            continue;
        }
        let mut new = Vec::new();
        for &global in old.iter().flatten() {
            match parts_of.get(&global) {
                Some(parts) => new.extend_from_slice(parts),
                None => new.push(outside_of(cx, global, unit)),
            }
        }
        remap.metadata(list, cx.md_tuple(new));
    }
    remap.apply(cx, module).expect("only the replacement of a constant can fail");
}

/// A global with its file for a scope, in place of a compile unit that is about to be made anew.
fn outside_of(cx: &Context, global: Metadata, unit: Metadata) -> Metadata {
    let is_in_unit = |it: &crate::DebugNode<'_>| {
        it.kind() == DebugKind::GLOBAL_VARIABLE && it.operand("scope") == Some(unit)
    };
    let Some(described) = cx.as_md_debug(global).filter(is_in_unit) else { return global };
    let kept =
        ["name", "linkageName", "file", "line", "type", "isLocal", "isDefinition", "variable"];
    let mut fields = fields_of(cx, global, &kept);
    fields.extend(described.operand("file").map(|file| ("scope", file.into())));
    node(cx, DebugKind::GLOBAL_VARIABLE, &fields)
}
