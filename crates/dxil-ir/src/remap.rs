//! Replaces constants and metadata throughout a module.

use hashbrown::HashMap;

use crate::analysis::groups::Groups;
use crate::error::{Result, ensure};
use crate::metadata::graph::{Graph, Link};
use crate::{
    Constant, ConstantKind, Context, HandleMap, Metadata, MetadataKind, Module, ValueKind, reach,
};

/// A batch of replacements of constants and metadata.
///
/// Constants and metadata are immutable, so everything that refers to a replaced one, directly or not, is
/// made again, cycles included. The replacements themselves are not remapped.
///
/// ```
/// use dxil_ir::{Context, Module, Remap};
///
/// let cx = Context::new();
/// let mut module = Module::new();
/// module.set_named_metadata("llvm.ident", [cx.md_tuple([cx.md_string("old")])]);
/// Remap::new().metadata(cx.md_string("old"), cx.md_string("new")).apply(&cx, &mut module)?;
/// assert_eq!(module.named_metadata("llvm.ident"), Some(&[cx.md_tuple([cx.md_string("new")])][..]));
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Remap {
    constants: HashMap<Constant, Constant>,
    metadata: HashMap<Metadata, Option<Metadata>>,
}

impl Remap {
    /// No replacements yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces a constant, such as a function or a global variable, with another of its type.
    pub fn constant(&mut self, old: impl Into<Constant>, new: impl Into<Constant>) -> &mut Self {
        self.constants.insert(old.into(), new.into());
        self
    }

    /// Replaces metadata. With `None`, an operand becomes `null`, an attachment or a named node is dropped,
    /// and an argument becomes the empty node.
    pub fn metadata(&mut self, old: Metadata, new: impl Into<Option<Metadata>>) -> &mut Self {
        self.metadata.insert(old, new.into());
        self
    }

    /// Makes the replacements.
    ///
    /// # Errors
    ///
    /// If a constant's replacement has another type, or does not fit an expression that holds it. The
    /// module is then as it was.
    pub fn apply(&self, cx: &Context, module: &mut Module) -> Result<()> {
        let fits =
            |(&old, &new): (&Constant, &Constant)| cx.constant_type(old) == cx.constant_type(new);
        ensure!(
            self.constants.iter().all(fits),
            Type,
            "a constant cannot be replaced with one of another type"
        );
        let mut constants = ConstantMap { cx, known: HandleMap::new() };
        for (&old, &new) in &self.constants {
            constants.known[old] = Some(new);
        }
        // All that can fail comes first, so that an error leaves the module as it was.
        if !self.constants.is_empty() {
            let mut used = reach::Constants::default();
            for initializer in module.variables().filter_map(|(_, def)| def.initializer) {
                used.add(initializer);
            }
            for (_, body) in module.bodies() {
                used.add_operands(body);
            }
            while let Some(constant) = used.next(cx) {
                constants.map(constant)?;
            }
        }
        let metadata = self.map_metadata(cx, module, &mut constants)?;

        let constant = |old: Constant| constants.known[old].unwrap_or(old);
        let node = |old: Metadata| metadata[old].unwrap_or(Some(old));
        for (_, def) in module.variables_mut() {
            def.initializer = def.initializer.map(constant);
        }
        for list in module.named_metadata_lists_mut() {
            *list = list.iter().copied().filter_map(node).collect();
        }
        for (_, body) in module.bodies_mut() {
            body.map_annotations(node);
            body.map_operands(cx, |value| match value.kind() {
                ValueKind::Constant(old) => constant(old).into(),
                ValueKind::Metadata(old) => node(old).unwrap_or_else(|| cx.md_empty()).into(),
                _ => value,
            });
        }
        Ok(())
    }

    /// What each piece of metadata becomes, if it changes.
    fn map_metadata(
        &self,
        cx: &Context,
        module: &Module,
        constants: &mut ConstantMap<'_>,
    ) -> Result<HandleMap<Metadata, Option<Option<Metadata>>>> {
        let all = Vec::from_iter(reach::all_metadata(cx, module));
        let mut mapped = HandleMap::new();
        let mut changed = Vec::new();
        for &(old, kind) in &all {
            mapped[old] = match (self.metadata.get(&old), kind) {
                (Some(&new), _) => Some(new),
                (None, MetadataKind::Constant(inner)) if !self.constants.is_empty() => {
                    Some(constants.map(inner)?)
                        .filter(|&new| new != inner)
                        .map(|new| Some(cx.md_constant(new)))
                }
                _ => None,
            };
            changed.extend(mapped[old].map(|_| old));
        }

        // Whatever leads to a changed piece is stale, and gets an entry in a graph that is interned again.
        let mut positions = HandleMap::<Metadata, u32>::new();
        for (&(metadata, _), position) in all.iter().zip(0..) {
            positions[metadata] = position;
        }
        let mut edges = Vec::new();
        for &(user, kind) in &all {
            edges.extend(kind.operands().iter().flatten().map(|&used| (positions[used], user)));
        }
        let users = Groups::new(all.len(), &edges);
        let mut graph = Graph::default();
        let mut entries = HandleMap::<Metadata, Option<u32>>::new();
        let mut stale = Vec::new();
        while let Some(old) = changed.pop() {
            for &user in users.get(positions[old] as usize) {
                if mapped[user].is_none() && entries[user].is_none() {
                    entries[user] = Some(graph.add());
                    stale.push(user);
                    changed.push(user);
                }
            }
        }

        for (&old, entry) in stale.iter().zip(0..) {
            let link = |operand: &Option<Metadata>| match *operand {
                Some(operand) if let Some(entry) = entries[operand] => Link::Entry(entry),
                operand => operand
                    .and_then(|old| mapped[old].unwrap_or(operand))
                    .map_or(Link::Null, Link::Done),
            };
            let links = cx.metadata_kind(old).operands().iter().map(link);
            let debug = cx.as_md_debug(old);
            let numbers = debug.map_or(&[][..], |node| node.numbers);
            graph.set_node(
                cx,
                entry,
                debug.map(|node| node.kind),
                cx.is_distinct(old),
                numbers,
                links,
            );
        }
        graph.resolve(cx)?;
        for (entry, &old) in stale.iter().enumerate() {
            mapped[old] = Some(graph.get(entry));
        }
        Ok(mapped)
    }
}

struct ConstantMap<'a> {
    cx: &'a Context,
    known: HandleMap<Constant, Option<Constant>>,
}

impl ConstantMap<'_> {
    /// Recursion is safe here, as the nesting of constants is limited when they are made.
    fn map(&mut self, old: Constant) -> Result<Constant> {
        if let Some(new) = self.known[old] {
            return Ok(new);
        }
        let (kind, ty) = (self.cx.constant_kind(old), self.cx.constant_type(old));
        let parts = kind.parts().map(|part| self.map(part)).collect::<Result<Vec<_>>>()?;
        let new = match kind {
            _ if kind.parts().eq(parts.iter().copied()) => old,
            ConstantKind::Expr(expr) => self.cx.const_expr(expr.op, &parts, Some(ty))?,
            _ => self.cx.const_aggregate(ty, &parts)?,
        };
        self.known[old] = Some(new);
        Ok(new)
    }
}
