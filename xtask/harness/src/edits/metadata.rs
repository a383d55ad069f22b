//! Edits to named metadata and to the nodes attached to instructions.

use std::collections::HashSet;

use dxil::ir::text::Printer;
use dxil::ir::{Metadata, Remap};

use super::Editor;

#[rustfmt::skip]
const STRINGS: [&str; 12] = [
    "", "A", "SV_Position", "SV_Target", "SV_ClipDistance", "sv_depth", "SV_Nothing", "vs", "ps", "cs",
    "lib", "llvm.loop.unroll.count",
];

#[rustfmt::skip]
const ATTACHMENTS: [&str; 9] = [
    "dx.precise", "dx.nonuniform", "dx.controlflow.hints", "llvm.loop", "tbaa", "range", "noalias",
    "fpmath", "edited",
];

/// A tuple, with a description of the path to it.
struct Node {
    node: Metadata,
    path: String,
}

impl Editor<'_> {
    /// A tuple reachable from named metadata, biased toward the names that rules check.
    fn tuple(&mut self) -> Option<Node> {
        let cx = self.cx;
        let name = match self.rng.u8(..8) {
            0..5 => b"dx.entryPoints".to_vec(),
            5 => b"dx.resources".to_vec(),
            _ => self.pick(
                self.module.all_named_metadata().map(|it| it.0.to_vec()).collect::<Vec<_>>(),
            )?,
        };
        let roots = self.module.named_metadata(&name)?.iter().enumerate();
        let name = String::from_utf8_lossy(&name);
        let mut found: Vec<_> =
            roots.map(|(at, &node)| Node { node, path: format!("{name}.{at}") }).collect();
        let (mut seen, mut next) = (HashSet::new(), 0);
        while let Some(Node { node, path }) = found.get(next) {
            next += 1;
            let members = cx.as_md_tuple(*node)?.iter().enumerate();
            let tuples = members
                .filter_map(|(at, &it)| Some((at, it.filter(|&it| cx.as_md_tuple(it).is_some())?)));
            let fresh = tuples.filter(|&(_, node)| seen.insert(node));
            let fresh: Vec<_> =
                fresh.map(|(at, node)| Node { node, path: format!("{path}.{at}") }).collect();
            found.extend(fresh);
        }
        // Each operand is as likely as the next.
        let weight = |it: &Node| cx.as_md_tuple(it.node).map_or(0, <[_]>::len);
        let position =
            self.pick(found.iter().enumerate().flat_map(|(at, it)| vec![at; weight(it)]))?;
        Some(found.swap_remove(position))
    }

    fn replace(&mut self, old: &Node, operands: Vec<Option<Metadata>>) -> Option<String> {
        let new = Some(self.cx.md_tuple(operands)).filter(|&new| new != old.node)?;
        let before = Printer::new(self.cx, self.module).metadata(old.node);
        Remap::new().metadata(old.node, new).apply(self.cx, self.module).ok()?;
        let after = Printer::new(self.cx, self.module).metadata(new);
        Some(format!("{} was `{before}`, and is `{after}`", old.path))
    }

    fn leaf(&mut self) -> Option<Metadata> {
        let cx = self.cx;
        Some(match self.rng.u8(..8) {
            0 => cx.md_string(self.pick(STRINGS)?),
            1 => cx.md_empty(),
            2 => {
                let ty = self.scalar_type()?;
                cx.md_constant(self.near(cx.zero(ty))?)
            }
            _ => cx.md_constant(self.rng.u32(..7)),
        })
    }
}

pub(super) fn change_number(e: &mut Editor<'_>) -> Option<String> {
    let (cx, old) = (e.cx, e.tuple()?);
    let mut operands = cx.as_md_tuple(old.node)?.to_vec();
    let operand = e.rng.choice(&mut operands)?;
    *operand = Some(match cx.as_md_string(*operand) {
        Some(_) => cx.md_string(e.pick(STRINGS)?),
        None => cx.md_constant(e.near(cx.as_md_constant(*operand)?)?),
    });
    e.replace(&old, operands)
}

pub(super) fn change_shape(e: &mut Editor<'_>) -> Option<String> {
    let old = e.tuple()?;
    let mut operands = e.cx.as_md_tuple(old.node)?.to_vec();
    let (first, second) = (e.pick(0..operands.len())?, e.pick(0..operands.len())?);
    match e.rng.u8(..7) {
        0 => operands[first] = None,
        1 => operands[first] = e.leaf(),
        2 => _ = operands.remove(first),
        3 => operands.insert(first, operands[first]),
        4 => operands.swap(first, second),
        5 => operands.truncate(first),
        _ => operands.extend([Some(e.cx.md_constant(e.rng.u32(..25))), e.leaf()]),
    }
    e.replace(&old, operands)
}

pub(super) fn attach(e: &mut Editor<'_>) -> Option<String> {
    let (cx, name) = (e.cx, e.pick(ATTACHMENTS)?);
    let on_terminator = e.rng.u8(..3) == 0;
    let (function, inst) = e.inst(|body, inst| body.is_terminator(inst) == on_terminator)?;
    let mut operands: Vec<_> = (0..e.rng.u8(1..4)).map(|_| e.leaf()).collect();
    let node = cx.md_reserve();
    match e.rng.u8(..3) {
        0 => operands = vec![Some(node), Some(cx.md_tuple(operands))],
        1 => _ = operands.splice(..0, [Some(node), Some(cx.md_string(name))]),
        _ => {}
    }
    cx.md_define(node, cx.md_tuple(operands));
    e.module.body_mut(function)?.set_attachment(inst, cx.attachment_kind(name), node);
    let contents = Printer::new(cx, e.module).metadata(node);
    Some(format!("attached `{contents}` in `{}`", e.show(function, inst)))
}

/// Removes a name, duplicates its nodes, or gives them to another name too.
pub(super) fn change_name(e: &mut Editor<'_>) -> Option<String> {
    let named = e.module.all_named_metadata().map(|(name, nodes)| (name.to_vec(), nodes.to_vec()));
    let (name, nodes) = e.pick(named.collect::<Vec<_>>())?;
    let name = String::from_utf8(name).ok()?;
    let others =
        [&name, "edited", "llvm.edited", "llvm.ident", "llvm.module.flags", "dx.typeAnnotations"];
    Some(match e.pick(others).filter(|_| e.rng.bool()) {
        Some(other) => {
            e.module.extend_named_metadata(other, nodes);
            format!("added the nodes of !{name} to !{other}")
        }
        None => e.module.remove_named_metadata(&name).map(|_| format!("removed !{name}"))?,
    })
}
