//! Keeps apart the source files of different libraries that have one name.

use std::collections::BTreeMap;

use dxil_core::names;
use dxil_interface::Result;
use dxil_ir::{Context, DebugKind, Metadata, Module, Remap};
use hashbrown::{HashMap, HashSet};

/// The text of each file of the libraries so far, by its path. A library need not embed it.
#[derive(Default)]
pub(super) struct SourceFiles(HashMap<Vec<u8>, Option<Metadata>>);

impl SourceFiles {
    /// Adds a library's files. One whose name is taken by another text moves to a folder such as `linked-2`.
    pub(super) fn add(&mut self, cx: &Context, module: &mut Module) -> Result<()> {
        let embedded = embedded_files(cx, module);
        let described = described_files(cx, module, &embedded)?;
        let mut own = BTreeMap::from_iter(described.iter().map(|(_, path)| (path.clone(), None)));
        own.extend(embedded.iter().rev().map(|file| (path_of(cx, file.name), Some(file.text))));

        let mut moved = HashMap::new();
        for (path, &text) in &own {
            let (mut new, mut number) = (path.clone(), 1);
            while self.0.get(&new).is_some_and(|&other| other != text)
                || (number > 1 && own.contains_key(&new))
            {
                number += 1;
                let relative = path.strip_prefix(b"/").unwrap_or(path);
                new = [format!("linked-{number}/").as_bytes(), relative].concat();
            }
            if number > 1 {
                moved.insert(path, cx.md_string(&new));
            }
            self.0.insert(new, text);
        }
        if moved.is_empty() {
            return Ok(());
        }

        let mut remap = Remap::new();
        for file in embedded {
            if let Some(&name) = moved.get(&path_of(cx, file.name)) {
                remap.metadata(file.node, cx.md_tuple([name, file.text]));
            }
        }
        for (node, path) in described {
            if let Some(&name) = moved.get(&path) {
                remap.metadata(node, file_node(cx, name)?);
            }
        }
        Ok(remap.apply(cx, module)?)
    }
}

/// A node of `!dx.source.contents`, and its strings.
struct Embedded {
    node: Metadata,
    name: Metadata,
    text: Metadata,
}

fn embedded_files(cx: &Context, module: &Module) -> Vec<Embedded> {
    let nodes = module.named_metadata(names::SOURCE_CONTENTS).unwrap_or_default();
    let files = nodes.iter().filter_map(|&node| {
        let &[Some(name), Some(text)] = cx.as_md_tuple(node)? else { return None };
        cx.as_md_string(name).map(|_| Embedded { node, name, text })
    });
    files.collect()
}

/// Each `DIFile`, and its path.
fn described_files(
    cx: &Context,
    module: &Module,
    embedded: &[Embedded],
) -> Result<Vec<(Metadata, Vec<u8>)>> {
    let mut waiting = Vec::from_iter(module.all_named_metadata().flat_map(|it| it.1).copied());
    for (_, body) in module.bodies() {
        waiting.extend(body.all_insts().filter_map(|inst| body.location(inst)));
    }
    // A header may be named by the type of a local variable alone.
    for file in embedded {
        waiting.push(file_node(cx, file.name)?);
    }
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    while let Some(node) = waiting.pop() {
        if !seen.insert(node) {
            continue;
        }
        let file = cx.as_md_debug(node).filter(|it| it.kind() == DebugKind::FILE);
        match file.and_then(|it| it.operand("filename")) {
            Some(name) => files.push((node, path_of(cx, name))),
            None => waiting.extend(cx.metadata_kind(node).operands().iter().flatten()),
        }
    }
    Ok(files)
}

fn file_node(cx: &Context, name: Metadata) -> Result<Metadata> {
    Ok(cx.md_debug(DebugKind::FILE, &[("filename", name.into())])?)
}

/// One spelling of a name: DXC writes `./a/b.h` here and `a\b.h` there.
fn path_of(cx: &Context, name: Metadata) -> Vec<u8> {
    let parts = cx.as_md_string(name).unwrap_or_default().split(|byte| b"/\\".contains(byte));
    Vec::from_iter(parts.filter(|part| part != b".")).join(&b'/')
}
