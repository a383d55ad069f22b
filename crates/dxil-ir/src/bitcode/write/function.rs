//! Writes a function's block: its constants, locations, names and attachments.

use super::locals::{Locals, MISSING};
use super::{NameEntry, Writer};
use crate::bitcode::codes::{block, inst, metadata, symbol};
use crate::bitcode::shared::{FUNCTION_ID_WIDTH, METADATA_ID_WIDTH, SharedAbbreviations};
use crate::error::{Result, ensure};
use crate::spelling::Name;
use crate::{AttachmentKind, Block, Body, Function, Metadata, Value, ValueKind};

pub(super) struct FunctionWriter<'w, 'a> {
    pub(super) writer: &'w mut Writer<'a>,
    pub(super) body: &'a Body,
    locals: Locals,
    first_param: u32,
    first_inst: u32,
    /// The number of the next value.
    pub(super) next: u32,
    /// Whether a number was asked for that is `MISSING`.
    uses_removed: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn write_function(
        &mut self,
        function: Function,
        body: &'a Body,
        locals: Locals,
    ) -> Result<()> {
        let first_constant = self.numbers.enter_function(body.params().len());
        for &constant in &locals.constants {
            self.numbers.add_constant(constant)?;
        }
        self.numbers.sort_constants(first_constant);

        let open =
            self.out.enter(block::FUNCTION, FUNCTION_ID_WIDTH, SharedAbbreviations::FUNCTION);
        self.out.record(inst::DECLARE_BLOCKS, &[locals.block_count.into()]);
        self.write_constants(first_constant, false);
        let (first_param, first_inst) = (first_constant as u32, self.numbers.value_count() as u32);
        let (values, blocks) = (first_inst + locals.value_count, locals.block_count);
        let name = Name("@", self.module[function].name());
        let mut writer = FunctionWriter {
            writer: self,
            body,
            locals,
            first_param,
            first_inst,
            next: first_inst,
            uses_removed: false,
        };
        writer.write_wrapped_values();
        writer.write_instructions();
        ensure!(
            !writer.uses_removed,
            Invalid,
            "{name}: an instruction or a block is used and has been removed"
        );
        writer.write_names();
        writer.write_attachments();
        self.write_use_lists(Some(function), values.into(), blocks.into());
        self.out.leave(open);
        self.numbers.leave_function(first_constant);
        Ok(())
    }
}

impl FunctionWriter<'_, '_> {
    /// The number of a value or, for an argument of type `metadata`, that of the metadata.
    #[inline(always)]
    pub(super) fn number(&mut self, value: Value) -> u32 {
        if let Some(inst) = value.as_inst() {
            let position = self.locals.insts[inst];
            self.uses_removed |= position == MISSING;
            return self.first_inst.wrapping_add(position);
        }
        match value.as_constant() {
            Some(constant) => self.writer.numbers.constant(constant) as u32,
            None => self.rare_number(value),
        }
    }

    fn rare_number(&self, value: Value) -> u32 {
        let numbers = &self.writer.numbers;
        match value.kind() {
            ValueKind::Inst(_) | ValueKind::Constant(_) => unreachable!("those are not rare"),
            ValueKind::Param(position) => self.first_param + position,
            ValueKind::Metadata(metadata) => numbers.node(metadata) as u32,
            ValueKind::LocalMetadata(local) => match self.locals.wrapped.get_index_of(&local) {
                Some(position) => (numbers.metadata.len() + position) as u32,
                None => numbers.node(self.writer.cx.md_empty()) as u32,
            },
        }
    }

    #[inline]
    pub(super) fn block_number(&mut self, block: Block) -> u64 {
        self.uses_removed |= !self.body.contains_block(block);
        self.locals.blocks[block].into()
    }

    #[inline]
    pub(super) fn type_number(&self, value: Value) -> u64 {
        self.writer.ty(self.body.value_type(self.writer.cx, value))
    }

    fn write_wrapped_values(&mut self) {
        if self.locals.wrapped.is_empty() {
            return;
        }
        let open = self.writer.out.enter(block::METADATA, METADATA_ID_WIDTH, 0);
        for position in 0..self.locals.wrapped.len() {
            let value = self.locals.wrapped[position];
            let record = [self.type_number(value), self.number(value).into()];
            self.writer.out.record(metadata::VALUE, &record);
        }
        self.writer.out.leave(open);
    }

    fn write_instructions(&mut self) {
        let (body, void) = (self.body, self.writer.cx.void());
        let mut last_location = None;
        for block in body.blocks() {
            for it in body.walk(block) {
                self.write_instruction(it);
                self.next += u32::from(it.ty() != void);
                match it.location() {
                    None => {}
                    location if location == last_location => {
                        self.writer.out.record(inst::SAME_LOCATION, &[])
                    }
                    location => {
                        self.write_location(location);
                        last_location = location;
                    }
                }
            }
        }
    }

    fn write_location(&mut self, location: Option<Metadata>) {
        let Writer { cx, numbers, out, .. } = self.writer;
        if let Some(node) = cx.as_md_debug(location) {
            let [scope, inlined_at] =
                [0, 1].map(|slot| numbers.optional_metadata(node.operands[slot]));
            out.record(inst::LOCATION, &[node.numbers[0], node.numbers[1], scope, inlined_at]);
        }
    }

    fn write_names(&mut self) {
        let body = self.body;
        if !body.has_names() {
            return;
        }
        let with_values =
            body.all_insts().filter(|&inst| self.locals.insts[inst] != MISSING).map(Value::from);
        let params = body.params().zip(self.first_param..);
        let values = params.chain(with_values.zip(self.first_inst..));
        let values =
            values.map(|(value, number)| NameEntry::new(body.name(value), symbol::VALUE, number));
        let blocks = body
            .blocks()
            .zip(0..)
            .map(|(block, number)| NameEntry::new(body.block_name(block), symbol::BLOCK, number));
        self.writer.write_symbols(values.chain(blocks));
    }

    fn write_attachments(&mut self) {
        let (writer, body) = (&mut *self.writer, self.body);
        if self.locals.annotated.is_empty() && body.function_attachments().is_empty() {
            return;
        }
        let open = writer.out.enter(block::ATTACHMENTS, 3, 0);
        let mut write = |inst: Option<u64>, attachments: &[(AttachmentKind, Metadata)]| {
            if !attachments.is_empty() {
                let numbers = &writer.numbers;
                let pairs = numbers
                    .attachments(attachments)
                    .into_iter()
                    .flat_map(|(kind, node)| [kind, numbers.node(node)]);
                writer.fields.extend(inst.into_iter().chain(pairs));
                writer.flush(metadata::ATTACHMENT);
            }
        };
        write(None, body.function_attachments());
        for &(number, inst) in &self.locals.annotated {
            write(Some(number), body.attachments(inst));
        }
        writer.out.leave(open);
    }
}
