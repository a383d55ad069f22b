//! Writes metadata.

use super::{BAD_REFERENCE, Writer};
use crate::metadata::debug::{Field, Form};
use crate::spelling::Numbered;
use crate::text::words::{self, DEBUG_FLAGS, OPERATIONS, Words};
use crate::{AttachmentKind, DebugKind, DebugNode, Metadata, MetadataKind};

impl Writer<'_> {
    /// Writes metadata as an operand: a node by its number, and anything else in full.
    pub(super) fn metadata(&mut self, metadata: Option<Metadata>) {
        let Some(metadata) = metadata else {
            self.out.put("null");
            return;
        };
        if let Some(number) = self.numbering.node_numbers[metadata] {
            self.out.numbered(Numbered::new(b'!', number));
            return;
        }
        match self.cx.metadata_kind(metadata) {
            MetadataKind::String(bytes) => _ = self.out.put("!").quoted(bytes),
            MetadataKind::Constant(constant) => self.typed_constant(constant),
            _ => _ = self.out.put(BAD_REFERENCE),
        }
    }

    /// Writes `{a, b}`.
    pub(super) fn metadata_list(&mut self, items: impl Iterator<Item = Option<Metadata>>) {
        self.out.put("{");
        for (position, item) in items.enumerate() {
            self.out.separate(position);
            self.metadata(item);
        }
        self.out.put("}");
    }

    pub(super) fn attachments(&mut self, list: &[(AttachmentKind, Metadata)], separator: &str) {
        for (kind, node) in self.numbering.sorted(list) {
            self.out.put(separator).put("!").metadata_name(self.cx.attachment_name(kind)).put(" ");
            self.metadata(Some(node));
        }
    }

    pub(super) fn metadata_contents(&mut self, metadata: Metadata) {
        let kind = self.cx.metadata_kind(metadata);
        if kind.is_node() && self.cx.is_distinct(metadata) {
            self.out.put("distinct ");
        }
        match kind {
            MetadataKind::String(bytes) => _ = self.out.put("!").quoted(bytes),
            MetadataKind::Constant(constant) => self.typed_constant(constant),
            MetadataKind::Tuple(operands) => {
                self.out.put("!");
                self.metadata_list(operands.iter().copied());
            }
            MetadataKind::Debug(node) => self.debug_node(node),
            MetadataKind::Reserved => _ = self.out.put("<temporary!> !{}"),
        }
    }

    fn debug_node(&mut self, node: DebugNode<'_>) {
        self.out.put("!").put(node.kind.name().unwrap_or_default()).put("(");
        let fields = node.kind.schema().map_or(&[][..], |schema| schema.0);
        for (position, field) in fields.iter().filter(|field| is_shown(node, field)).enumerate() {
            self.out.separate(position).put(field.name).put(": ");
            let slot = usize::from(field.slot);
            match field.form {
                Form::Node => self.metadata(node.operands[slot]),
                Form::Text => {
                    _ = self
                        .out
                        .quoted(self.cx.as_md_string(node.operands[slot]).unwrap_or_default())
                }
                form => self.number_field(form, node.numbers[slot]),
            }
        }
        match (node.kind, node.operands) {
            (DebugKind::EXPRESSION, _) => self.debug_expression(node.numbers),
            (DebugKind::GENERIC, [_header, operands @ ..]) if !operands.is_empty() => {
                self.out.put(", operands: ");
                self.metadata_list(operands.iter().copied());
            }
            _ => {}
        }
        self.out.put(")");
    }

    fn number_field(&mut self, form: Form, number: u64) {
        match (form, Words::of(form)) {
            (Form::Flags, _) => self.debug_flags(number),
            (_, Some(words)) => words.write(&mut self.out, number),
            (Form::Bool, _) => self.boolean(number),
            (Form::Signed | Form::Rotated, _) => _ = self.out.signed(number as i64),
            _ => _ = self.out.number(number),
        }
    }

    fn debug_flags(&mut self, mut flags: u64) {
        let mut separator = "";
        for &(flag, word) in DEBUG_FLAGS.entries {
            if flags & flag == flag {
                self.out.put(separator).put(DEBUG_FLAGS.prefix).put(word);
                (flags, separator) = (flags & !flag, " | ");
            }
        }
        if flags != 0 {
            self.out.put(separator).number(flags);
        }
    }

    /// Operations get their names only in an expression that is well formed.
    fn debug_expression(&mut self, elements: &[u64]) {
        let mut rest = elements;
        while let Some(len) = operation_len(rest) {
            rest = &rest[len..];
        }
        let mut next_operation = rest.is_empty().then_some(0);
        for (position, &element) in elements.iter().enumerate() {
            self.out.separate(position);
            if next_operation == Some(position) {
                OPERATIONS.write(&mut self.out, element);
                next_operation = operation_len(&elements[position..]).map(|len| position + len);
            } else {
                self.out.number(element);
            }
        }
    }
}

/// How many elements the operation at the start takes up, if it is whole. `DW_OP_bit_piece` must come last.
fn operation_len(elements: &[u64]) -> Option<usize> {
    match elements {
        [words::OP_DEREF, ..] => Some(1),
        [words::OP_PLUS, _, ..] => Some(2),
        [words::OP_BIT_PIECE, _, _] => Some(3),
        _ => None,
    }
}

fn is_shown(node: DebugNode<'_>, field: &Field) -> bool {
    let slot = usize::from(field.slot);
    match field.form {
        _ if field.always => true,
        _ if field.name.is_empty() => false,
        Form::Node | Form::Text => node.operands[slot].is_some(),
        Form::Tag => words::implied_tag(node.kind) != Some(node.numbers[slot]),
        _ if node.numbers[slot] != 0 => true,
        _ => field.name == "arg" && node.number("tag") != Some(words::TAG_AUTO_VARIABLE),
    }
}
