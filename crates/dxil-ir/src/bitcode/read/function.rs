//! Reads a function's block: its blocks, locations, names and attachments, and forward references.

use super::metadata::Wrapped;
use super::{
    Detail, Fields, Reader, Record, Typed, check_count, look_up, not_in_llvm_3_7, text_of,
    undefined,
};
use crate::bitcode::codes::{block, inst, metadata, symbol};
use crate::bitcode::stream_reader::Entry;
use crate::error::{Result, ensure, error};
use crate::handle::Id;
use crate::typing::Lists;
use crate::{Block, Body, Function, Inst, Metadata, Type, Value};

pub(super) struct FunctionReader<'r, 'a> {
    pub(super) reader: &'r mut Reader<'a>,
    pub(super) body: Body,
    pub(super) lists: &'r mut Lists,
    /// The position of the block that is being filled.
    pub(super) current: usize,
    /// The position of that block's first instruction.
    block_start: usize,
    location: Option<Metadata>,
    wrapped: Wrapped,
    forward: Vec<Forward>,
    /// The instructions that have a placeholder among their operands.
    incomplete: Vec<Inst>,
}

/// A use of a value that is not defined yet.
#[derive(Clone, Copy)]
struct Forward {
    number: u64,
    ty: Type,
    is_wrapped: bool,
}

/// About the fewest bits that DXC's output takes for each instruction, and for each operand.
const BITS_PER_INST: usize = 30;
const BITS_PER_OPERAND: usize = 12;

impl Reader<'_> {
    pub(super) fn read_function(&mut self, record: &mut Record, lists: &mut Lists) -> Result<()> {
        let function = self.globals.bodiless.pop_front();
        let function =
            function.ok_or_else(|| error!(Malformed, "there are more bodies than functions"))?;
        let mut body = Body::new(self.cx, self.module[function].ty());
        let bits = self.stream.block_bits();
        self.stream.budget.spend(body.params().len())?;
        body.reserve(bits / BITS_PER_INST, bits / BITS_PER_OPERAND);
        let (module_values, module_metadata) = (self.values.len(), self.metadata.len());
        for param in body.params() {
            self.push_value(param, body.value_type(self.cx, param))?;
        }
        let mut reader = FunctionReader {
            reader: self,
            body,
            lists,
            current: 0,
            block_start: 0,
            location: None,
            wrapped: Wrapped::new(),
            forward: Vec::new(),
            incomplete: Vec::new(),
        };
        reader.read(function, record)?;
        reader.body.trim();
        self.module[function].body = Some(Box::new(reader.body));
        self.values.truncate(module_values);
        self.metadata.truncate(module_metadata);
        Ok(())
    }
}

impl FunctionReader<'_, '_> {
    fn read(&mut self, function: Function, record: &mut Record) -> Result<()> {
        let has_fast_path = self.reader.has_fast_path && self.has_usual_abbreviations();
        loop {
            if has_fast_path && self.is_arithmetic_next() {
                self.read_arithmetic();
            }
            let Some(entry) = self.reader.stream.next(record)? else { break };
            match entry {
                Entry::Record(inst::DECLARE_BLOCKS) => {
                    self.declare_blocks(Fields(record).next()?)?
                }
                Entry::Record(inst::LOCATION) => {
                    self.location = self.read_location(Fields(record))?;
                    self.locate_last()?;
                }
                Entry::Record(inst::SAME_LOCATION) => self.locate_last()?,
                Entry::Record(code) => self.read_instruction(code, Fields(record))?,
                Entry::Block(block::CONSTANTS) => self.reader.read_constants(record)?,
                Entry::Block(block::METADATA) => {
                    self.reader.read_metadata(record, Some(&mut self.wrapped))?
                }
                Entry::Block(block::SYMBOLS) => self.read_names(record)?,
                Entry::Block(block::ATTACHMENTS) => self.read_attachments(record)?,
                Entry::Block(block::USE_LISTS) => {
                    self.reader.read_use_lists(record, Some(function))?
                }
                Entry::Block(id) => return Err(not_in_llvm_3_7("in a function, block", id)),
            }
        }
        ensure!(self.body.block_bound() > 0, Malformed, "a function has no blocks");
        if self.current < self.body.block_bound() {
            self.finish_block();
        }
        self.replace_placeholders()
    }

    pub(super) fn finish_block(&mut self) {
        self.body.close_block(self.body.block_at(self.current), self.block_start);
        (self.current, self.block_start) = (self.current + 1, self.body.inst_bound());
    }

    fn declare_blocks(&mut self, count: u64) -> Result<()> {
        ensure!(self.body.block_bound() == 0, Malformed, "a function declares its blocks twice");
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        check_count(count, "blocks")?;
        // Each needs a terminator, which takes some bits.
        self.reader.stream.budget.spend(count * 3)?;
        self.body.reserve_blocks(count);
        for _ in 0..count {
            let block = self.body.make_block();
            self.body.append_block(block);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn block(&self, number: u64) -> Result<Block> {
        if number >= self.body.block_bound() as u64 {
            return Err(undefined("block", number));
        }
        Ok(self.body.block_at(number as usize))
    }

    fn inst(&self, number: u64) -> Result<Inst> {
        if number >= self.body.inst_bound() as u64 {
            return Err(undefined("instruction", number));
        }
        Ok(self.body.inst_at(number as usize))
    }

    fn read_location(&self, mut fields: Fields<'_>) -> Result<Option<Metadata>> {
        let (line, column) = (fields.next()? as u32, fields.next()? as u32);
        let mut node =
            || fields.next()?.checked_sub(1).map(|number| self.reader.node(number)).transpose();
        let (scope, inlined_at) = (node()?, node()?);
        let scope = scope.filter(|_| self.reader.detail == Detail::All);
        Ok(scope.map(|scope| self.reader.cx.md_location(line, column, scope, inlined_at)))
    }

    fn locate_last(&mut self) -> Result<()> {
        let last = self.body.inst_bound().checked_sub(1);
        let last =
            last.ok_or_else(|| error!(Malformed, "a location comes before the first instruction"))?;
        self.body.set_location(self.body.inst_at(last), self.location);
        Ok(())
    }

    /// The operand with this number. `ty` is the type that it gets if it is a forward reference.
    #[inline]
    pub(super) fn value_of_type(&mut self, number: u64, ty: Type) -> Result<Typed> {
        match self.reader.values.get(number as usize) {
            Some(&typed) if ty != self.reader.cx.metadata_type() => Ok(typed),
            _ => Ok(Typed { value: self.rare_value(number, ty)?, ty }),
        }
    }

    #[inline(never)]
    fn rare_value(&mut self, number: u64, ty: Type) -> Result<Value> {
        if ty != self.reader.cx.metadata_type() {
            return self.placeholder(Forward { number, ty, is_wrapped: false });
        }
        match self.wrapped.get(&number) {
            Some(&(number, ty)) => {
                match usize::try_from(number).ok().and_then(|at| self.reader.values.get(at)) {
                    Some(typed) if typed.ty == ty => Ok(typed.value.to_metadata(self.reader.cx)),
                    _ => self.placeholder(Forward { number, ty, is_wrapped: true }),
                }
            }
            None => self.reader.any_metadata(number).map(Value::from),
        }
    }

    /// The placeholder for a forward reference: a parameter with no owner, whose index leads into `forward`.
    fn placeholder(&mut self, forward: Forward) -> Result<Value> {
        self.forward.push(forward);
        check_count(self.forward.len(), "uses of values that are defined later")?;
        let next = self.body.inst_at(self.body.inst_bound());
        if self.incomplete.last() != Some(&next) {
            self.incomplete.push(next);
        }
        Ok(Value::param(Id::from_bits(self.forward.len() as u32)))
    }

    fn replace_placeholders(&mut self) -> Result<()> {
        for &inst in &self.incomplete {
            for position in 0..self.body.operands(inst).len() {
                let operand = self.body.operands(inst)[position];
                if self.body.owns(operand) {
                    continue;
                }
                let Forward { number, ty, is_wrapped } = self.forward[operand.id().index() - 1];
                let typed = look_up(&self.reader.values, "value", number)?;
                ensure!(
                    typed.ty == ty,
                    Type,
                    "value {number} is not of the type that its use states"
                );
                let value =
                    if is_wrapped { typed.value.to_metadata(self.reader.cx) } else { typed.value };
                self.body.operands_mut(inst)[position] = value;
            }
        }
        Ok(())
    }

    fn read_names(&mut self, record: &mut Record) -> Result<()> {
        while let Some(code) = self.reader.stream.next_record(record)? {
            let mut fields = Fields(record);
            let number = fields.next()?;
            let name = if self.reader.detail == Detail::All { fields.0 } else { &[] };
            match code {
                symbol::VALUE => {
                    let value = look_up(&self.reader.values, "value", number)?.value;
                    ensure!(
                        value.as_constant().is_none(),
                        Malformed,
                        "a function names value {number}, which is not its own"
                    );
                    self.body.set_name(value, text_of(name, &mut self.reader.text));
                }
                symbol::BLOCK => self
                    .body
                    .set_block_name(self.block(number)?, text_of(name, &mut self.reader.text)),
                _ => return Err(not_in_llvm_3_7("symbol record", code)),
            }
        }
        Ok(())
    }

    fn read_attachments(&mut self, record: &mut Record) -> Result<()> {
        let cx = self.reader.cx;
        while let Some(code) = self.reader.stream.next_record(record)? {
            ensure!(code == metadata::ATTACHMENT, Malformed, "attachment record {code} is unknown");
            // With an odd number of fields, the first is an instruction. Otherwise they are the function's.
            let (target, pairs) = record.split_at(record.len() % 2);
            let target = target.first().map(|&number| self.inst(number)).transpose()?;
            for pair in pairs.chunks_exact(2) {
                let (kind, node) =
                    (self.reader.attachment_kind(pair[0])?, self.reader.node(pair[1])?);
                self.body.attach_as_read(cx, target, kind, node)?;
            }
            if let Some(location) = target.and_then(|inst| self.body.location(inst)) {
                ensure!(
                    cx.as_md_location(location).is_some(),
                    Malformed,
                    "`!dbg` must be a DILocation"
                );
            }
        }
        Ok(())
    }
}
