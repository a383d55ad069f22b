//! Worklists that visit each reachable constant or piece of metadata once.

use crate::{Body, Constant, Context, HandleMap, Metadata, MetadataKind, Module, Value, ValueKind};

/// The constants that have been found, parts included. A global's initializer is not a part of it.
#[derive(Default)]
pub(crate) struct Constants {
    seen: HandleMap<Constant, bool>,
    waiting: Vec<Constant>,
}

impl Constants {
    #[inline]
    pub(crate) fn add(&mut self, constant: Constant) {
        if !std::mem::replace(&mut self.seen[constant], true) {
            self.waiting.push(constant);
        }
    }

    pub(crate) fn add_operands(&mut self, body: &Body) {
        for operand in body.all_insts().flat_map(|inst| body.operands(inst)) {
            if let Some(constant) = operand.as_constant() {
                self.add(constant);
            }
        }
    }

    pub(crate) fn contains(&self, constant: Constant) -> bool {
        self.seen[constant]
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
pub(crate) fn all_metadata<'cx>(cx: &'cx Context, module: &Module) -> AllMetadata<'cx> {
    let mut all = AllMetadata::new(cx);
    for &node in module.all_named_metadata().flat_map(|named| named.1) {
        all.add(node);
    }
    for (_, body) in module.bodies() {
        all.add_code(body);
    }
    all
}

/// Iterates, depth first, over the metadata that was added and all that is reachable from it.
pub(crate) struct AllMetadata<'cx> {
    cx: &'cx Context,
    seen: HandleMap<Metadata, bool>,
    waiting: Vec<Metadata>,
}

impl<'cx> AllMetadata<'cx> {
    pub(crate) fn new(cx: &'cx Context) -> Self {
        Self { cx, seen: HandleMap::new(), waiting: Vec::new() }
    }

    #[inline]
    pub(crate) fn add(&mut self, metadata: Metadata) {
        if !std::mem::replace(&mut self.seen[metadata], true) {
            self.waiting.push(metadata);
        }
    }

    pub(crate) fn add_code(&mut self, body: &Body) {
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
}

impl<'cx> Iterator for AllMetadata<'cx> {
    type Item = (Metadata, MetadataKind<'cx>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let metadata = self.waiting.pop()?;
        let kind = self.cx.metadata_kind(metadata);
        for &operand in kind.operands().iter().flatten() {
            self.add(operand);
        }
        Some((metadata, kind))
    }
}
