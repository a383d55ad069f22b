//! Worklists that visit each reachable constant or piece of metadata once.

use crate::{
    Body, Constant, Context, Handle, HandleMap, Metadata, MetadataKind, Module, Value, ValueKind,
};

/// The handles that have been found, and those of them that are still to be visited.
pub(crate) struct Worklist<K> {
    seen: HandleMap<K, bool>,
    pub(crate) waiting: Vec<K>,
}

impl<K: Handle> Default for Worklist<K> {
    fn default() -> Self {
        Self { seen: HandleMap::new(), waiting: Vec::new() }
    }
}

impl<K: Handle> Worklist<K> {
    #[inline]
    pub(crate) fn add(&mut self, handle: K) {
        if !std::mem::replace(&mut self.seen[handle], true) {
            self.waiting.push(handle);
        }
    }

    pub(crate) fn contains(&self, handle: K) -> bool {
        self.seen[handle]
    }
}

/// The constants that have been found, parts included. A global's initializer is not a part of it.
pub(crate) type Constants = Worklist<Constant>;

impl Constants {
    pub(crate) fn add_operands(&mut self, body: &Body) {
        for operand in body.all_insts().flat_map(|inst| body.operands(inst)) {
            if let Some(constant) = operand.as_constant() {
                self.add(constant);
            }
        }
    }

    /// Pops a constant from the worklist, and adds its parts.
    pub(crate) fn next(&mut self, cx: &Context) -> Option<Constant> {
        let constant = self.waiting.pop()?;
        for part in cx.constant_kind(constant).parts() {
            self.add(part);
        }
        Some(constant)
    }
}

/// All the metadata of a module, with what each piece is.
pub(crate) fn all_metadata<'cx>(
    cx: &'cx Context,
    module: &Module,
) -> impl Iterator<Item = (Metadata, MetadataKind<'cx>)> + use<'cx> {
    let mut all = Worklist::<Metadata>::default();
    for &node in module.all_named_metadata().flat_map(|named| named.1) {
        all.add(node);
    }
    for (_, body) in module.bodies() {
        all.add_code(body);
    }
    std::iter::from_fn(move || all.next(cx))
}

impl Worklist<Metadata> {
    pub(crate) fn add_code(&mut self, body: &Body) {
        for node in body.records().into_iter().flat_map(|records| records.metadata()) {
            self.add(node);
        }
        let is_metadata = |operand: &Value| matches!(operand.kind(), ValueKind::Metadata(_));
        if !body.may_be_annotated() && !body.possible_operands().iter().any(is_metadata) {
            return;
        }
        for &(_, node) in body.function_attachments() {
            self.add(node);
        }
        for inst in body.all_insts() {
            if let Some(location) = body.location(inst) {
                self.add(location);
            }
            for &(_, node) in body.attachments(inst) {
                self.add(node);
            }
            for operand in body.operands(inst) {
                if let ValueKind::Metadata(metadata) = operand.kind() {
                    self.add(metadata);
                }
            }
        }
    }
    /// Pops a piece of metadata from the worklist, and adds its operands.
    #[inline]
    pub(crate) fn next<'cx>(&mut self, cx: &'cx Context) -> Option<(Metadata, MetadataKind<'cx>)> {
        let metadata = self.waiting.pop()?;
        let kind = cx.metadata_kind(metadata);
        for &operand in kind.operands().iter().flatten() {
            self.add(operand);
        }
        Some((metadata, kind))
    }
}
