//! Writes the module's metadata, and the attachment kinds.

use super::{Writer, signed_char};
use crate::bitcode::abbreviation::Encoding::{Array, Fixed, Literal, Vbr};
use crate::bitcode::codes::{block, metadata};
use crate::bitcode::shared::METADATA_ID_WIDTH;
use crate::metadata::debug::Form;
use crate::{DebugKind, DebugNode, Metadata, MetadataKind};

const LOCATION: u64 = DebugKind::LOCATION.raw() as u64;
const GENERIC: u64 = DebugKind::GENERIC.raw() as u64;

impl Writer<'_> {
    pub(super) fn write_metadata(&mut self) {
        let has_names = self.module.all_named_metadata().next().is_some();
        let all = &self.numbers.metadata;
        if all.is_empty() && !has_names {
            return;
        }
        let has_debug = |kind| {
            all.iter()
                .any(|entry| matches!(entry.1, MetadataKind::Debug(node) if node.kind == kind))
        };
        let out = &mut self.out;
        let open = out.enter(block::METADATA, METADATA_ID_WIDTH, 0);
        let has_strings = all.iter().any(|entry| matches!(entry.1, MetadataKind::String(_)));
        let string = has_strings.then(|| out.define([Literal(metadata::STRING), Array, Fixed(8)]));
        let location = has_debug(DebugKind::LOCATION)
            .then(|| out.define([Literal(LOCATION), Fixed(1), Vbr(6), Vbr(8), Vbr(6), Vbr(6)]));
        let generic = has_debug(DebugKind::GENERIC).then(|| {
            out.define([Literal(GENERIC), Fixed(1), Vbr(6), Fixed(1), Vbr(6), Array, Vbr(6)])
        });
        let name = has_names.then(|| out.define([Literal(metadata::NAME), Array, Fixed(8)]));

        for position in 0..all.len() {
            let (handle, kind) = self.numbers.metadata[position];
            match kind {
                MetadataKind::String(text) if let Some(string) = string => {
                    self.out.abbreviated_list(string, &[metadata::STRING], text);
                }
                MetadataKind::Constant(constant) => {
                    let ty = self.ty(self.cx.constant_type(constant));
                    self.out.record(metadata::VALUE, &[ty, self.numbers.constant(constant)]);
                }
                MetadataKind::Debug(node) => {
                    self.put_debug_fields(node, self.cx.is_distinct(handle));
                    match (node.kind, &self.fields[..]) {
                        // The one operand that cannot be `null` is stored as it is.
                        (DebugKind::LOCATION, &[distinct, line, column, scope, inlined_at])
                            if let Some(location) = location =>
                        {
                            let scope = scope.wrapping_sub(1);
                            let record = [LOCATION, distinct, line, column, scope, inlined_at];
                            self.out.abbreviated(location, record);
                        }
                        (DebugKind::GENERIC, &[distinct, tag, _, header, ref rest @ ..])
                            if let Some(generic) = generic =>
                        {
                            let head = [GENERIC, distinct, tag, 0, header];
                            self.out.abbreviated_list(generic, &head, rest);
                        }
                        (kind, fields) => self.out.record(kind.raw().into(), fields),
                    }
                    self.fields.clear();
                }
                _ => {
                    self.put_operands(kind.operands());
                    let is_distinct = self.cx.is_distinct(handle);
                    self.flush(if is_distinct {
                        metadata::DISTINCT_TUPLE
                    } else {
                        metadata::TUPLE
                    });
                }
            }
        }
        for ((text, nodes), name) in self.module.all_named_metadata().zip(name.into_iter().cycle())
        {
            self.out.abbreviated_list(name, &[metadata::NAME], text);
            self.fields.extend(nodes.iter().map(|&node| self.numbers.node(node)));
            self.flush(metadata::NAMED);
        }
        self.out.leave(open);
    }

    #[inline]
    fn put_operands(&mut self, operands: &[Option<Metadata>]) {
        self.fields.extend(operands.iter().map(|&it| self.numbers.optional_metadata(it)));
    }

    fn put_debug_fields(&mut self, node: DebugNode<'_>, distinct: bool) {
        let schema = node.kind.schema().map_or(&[][..], |schema| schema.0);
        self.fields.resize(1 + schema.len(), distinct.into());
        for field in schema {
            let slot = usize::from(field.slot);
            self.fields[1 + usize::from(field.position)] = match field.form {
                Form::Node | Form::Text => self.numbers.optional_metadata(node.operands[slot]),
                Form::Rotated => node.numbers[slot] << 1 ^ (node.numbers[slot] as i64 >> 63) as u64,
                _ => node.numbers[slot],
            };
        }
        if node.kind == DebugKind::GENERIC {
            self.put_operands(&node.operands[1..]);
        }
        self.fields.extend(node.expression());
    }

    pub(super) fn write_attachment_kinds(&mut self) {
        let open = self.out.enter(block::METADATA, METADATA_ID_WIDTH, 0);
        for (&kind, number) in self.numbers.attachment_kinds.iter().zip(0..) {
            let name = self.cx.attachment_name(kind);
            self.out.text_record(metadata::KIND, &[number], name, signed_char);
        }
        self.out.leave(open);
    }
}
