//! Writes a function's block: its own numbering, and all that surrounds its instructions.

use super::numbering::is_removed;
use super::shared::SharedAbbreviations;
use super::{Symbol, Writer};
use crate::bitcode::codes::{block, inst, metadata, symbol};
use crate::error::{Result, ensure};
use crate::module::IndexSet;
use crate::spelling::Name;
use crate::{AttachmentKind, Block, Body, Function, HandleMap, Inst, Metadata, Value, ValueKind};

/// The number of what is not in the function, or has no value.
pub(super) const MISSING: u32 = u32::MAX;

pub(super) struct FunctionWriter<'w, 'a> {
    pub(super) writer: &'w mut Writer<'a>,
    pub(super) body: &'a Body,
    first_param: u32,
    first_inst: u32,
    /// The position of each instruction among those that have a value.
    insts: HandleMap<Inst, u32>,
    blocks: HandleMap<Block, u32>,
    /// The values that are wrapped as metadata. They follow the module's metadata.
    wrapped: IndexSet<Value>,
    /// The number of the next value.
    pub(super) next: u32,
    /// Whether a number was asked for that is `MISSING`.
    dangles: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn write_function(&mut self, function: Function, body: &'a Body) -> Result<()> {
        let first_constant = self.numbers.enter_function(body.params().len());
        let mut insts = HandleMap::with_default(MISSING).sized(body.inst_bound());
        let mut blocks = HandleMap::with_default(MISSING).sized(body.block_bound());
        let (mut wrapped, mut block_count, mut value_count) = (IndexSet::default(), 0, 0);
        let name = Name("@", self.module[function].name());
        for block in body.blocks() {
            blocks[block] = block_count;
            block_count += 1;
            for inst in body.insts(block) {
                for &operand in body.operands(inst) {
                    match operand.kind() {
                        ValueKind::Constant(constant) => self.numbers.add_constant(constant)?,
                        ValueKind::LocalMetadata(local) if !is_removed(body, local) => {
                            wrapped.insert(local);
                        }
                        _ => {}
                    }
                }
                if body.inst_type(inst) != self.cx.void() {
                    insts[inst] = value_count;
                    value_count += 1;
                }
                // A reader knows where a block ends only by its terminator.
                let fits = body.is_terminator(inst) == body.next_inst(inst).is_none();
                ensure!(
                    fits,
                    Invalid,
                    "{name}: block {} does not end in its only terminator",
                    block_count - 1
                );
            }
            ensure!(
                body.first_inst(block).is_some(),
                Invalid,
                "{name}: block {} is empty",
                block_count - 1
            );
        }
        ensure!(block_count > 0, Invalid, "{name}: the body has no blocks");
        self.numbers.sort_constants(first_constant);

        let open = self.out.enter(block::FUNCTION, 4, SharedAbbreviations::FUNCTION);
        self.out.record(inst::DECLARE_BLOCKS, &[block_count.into()]);
        self.write_constants(first_constant, false);
        let (first_param, first_inst) = (first_constant as u32, self.numbers.value_count() as u32);
        let mut writer = FunctionWriter {
            writer: self,
            body,
            first_param,
            first_inst,
            insts,
            blocks,
            wrapped,
            next: first_inst,
            dangles: false,
        };
        writer.write_wrapped_values();
        let has_attachments = writer.write_instructions();
        ensure!(
            !writer.dangles,
            Invalid,
            "{name}: an instruction or a block is used and has been removed"
        );
        writer.write_names();
        if has_attachments || !body.function_attachments().is_empty() {
            writer.write_attachments();
        }
        self.write_use_lists(Some(function), (first_inst + value_count).into(), block_count.into());
        self.out.leave(open);
        self.numbers.leave_function(first_constant);
        Ok(())
    }
}

impl FunctionWriter<'_, '_> {
    /// The number of a value or, for an argument of type `metadata`, that of the metadata.
    #[inline]
    pub(super) fn number(&mut self, value: Value) -> u32 {
        let numbers = &self.writer.numbers;
        match value.kind() {
            ValueKind::Inst(inst) => {
                let position = self.insts[inst];
                self.dangles |= position == MISSING;
                self.first_inst.wrapping_add(position)
            }
            ValueKind::Constant(constant) => numbers.constant(constant) as u32,
            ValueKind::Param(position) => self.first_param + position,
            ValueKind::Metadata(metadata) => numbers.node(metadata) as u32,
            ValueKind::LocalMetadata(local) => match self.wrapped.get_index_of(&local) {
                Some(position) => (numbers.metadata().len() + position) as u32,
                None => numbers.node(self.writer.cx.md_empty()) as u32,
            },
        }
    }

    #[inline]
    pub(super) fn block_number(&mut self, block: Block) -> u64 {
        self.dangles |= !self.body.contains_block(block);
        self.blocks[block].into()
    }

    #[inline]
    pub(super) fn type_number(&self, value: Value) -> u64 {
        self.writer.ty(self.body.value_type(self.writer.cx, value))
    }

    fn write_wrapped_values(&mut self) {
        if self.wrapped.is_empty() {
            return;
        }
        let open = self.writer.out.enter(block::METADATA, 3, 0);
        for position in 0..self.wrapped.len() {
            let value = self.wrapped[position];
            let record = [self.type_number(value), self.number(value).into()];
            self.writer.out.record(metadata::VALUE, &record);
        }
        self.writer.out.leave(open);
    }

    /// Tells whether any has attachments.
    fn write_instructions(&mut self) -> bool {
        let (body, void) = (self.body, self.writer.cx.void());
        let (mut last_location, mut has_attachments) = (None, false);
        for block in body.blocks() {
            for inst in body.insts(block) {
                self.write_instruction(inst);
                self.next += u32::from(body.inst_type(inst) != void);
                has_attachments |= !body.attachments(inst).is_empty();
                match body.location(inst) {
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
        has_attachments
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
            body.all_insts().filter(|&inst| self.insts[inst] != MISSING).map(Value::from);
        let params = body.params().zip(u64::from(self.first_param)..);
        let values = params.chain(with_values.zip(u64::from(self.first_inst)..));
        let values = values.map(|(value, number)| (body.name(value), symbol::VALUE, number));
        let blocks = body
            .blocks()
            .zip(0..)
            .map(|(block, number)| (body.block_name(block), symbol::BLOCK, number));
        let symbols: Vec<Symbol<'_>> = values.chain(blocks).collect();
        self.writer.write_symbols(symbols);
    }

    fn write_attachments(&mut self) {
        let (writer, body) = (&mut *self.writer, self.body);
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
        body.all_insts()
            .zip(0..)
            .for_each(|(inst, number)| write(Some(number), body.attachments(inst)));
        writer.out.leave(open);
    }
}
