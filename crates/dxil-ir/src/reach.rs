//! Visits all the constants and metadata that something refers to, each once, on explicit stacks.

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
        let operands = body.all_insts().flat_map(|inst| body.operands(inst));
        operands
            .filter_map(|operand| operand.as_constant())
            .for_each(|constant| self.add(constant));
    }

    pub(crate) fn contains(&self, constant: Constant) -> bool {
        self.seen[constant]
    }

    /// A constant that has not been given before.
    pub(crate) fn next(&mut self, cx: &Context) -> Option<Constant> {
        let constant = self.waiting.pop()?;
        cx.constant_kind(constant).parts().for_each(|part| self.add(part));
        Some(constant)
    }
}

/// All the metadata of a module, with what each piece is.
pub(crate) fn all_metadata<'cx>(cx: &'cx Context, module: &Module) -> AllMetadata<'cx> {
    let mut all = AllMetadata::new(cx);
    module.all_named_metadata().flat_map(|named| named.1).for_each(|&node| all.add(node));
    module.bodies().for_each(|(_, body)| all.add_code(body));
    all
}

/// Gives each piece that was added, and all that it leads to, once and depth first.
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
        body.function_attachments().iter().for_each(|entry| self.add(entry.1));
        for inst in body.all_insts() {
            body.location(inst).into_iter().for_each(|location| self.add(location));
            body.attachments(inst).iter().for_each(|entry| self.add(entry.1));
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
        kind.operands().iter().flatten().for_each(|&operand| self.add(operand));
        Some((metadata, kind))
    }
}
