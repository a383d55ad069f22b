//! Numbers a function's blocks and instructions, in the same walk that finds what it needs of the module.

use super::numbering::Numbering;
use crate::error::{Result, ensure, error};
use crate::inst::Operation;
use crate::module::IndexSet;
use crate::{Block, Body, Constant, Context, HandleMap, Inst, InstRef, Value, ValueKind};

/// The position of what is not in the function, or has no value.
pub(super) const MISSING: u32 = u32::MAX;

pub(super) struct Locals {
    /// The position of each instruction among those that have a value.
    pub(super) insts: HandleMap<Inst, u32>,
    pub(super) value_count: u32,
    pub(super) blocks: HandleMap<Block, u32>,
    pub(super) block_count: u32,
    /// Each use of a constant. Which of them the module numbers is known only after all functions.
    pub(super) constants: Vec<Constant>,
    /// The values that are wrapped as metadata. They follow the module's metadata.
    pub(super) wrapped: IndexSet<Value>,
    /// The instructions that have attachments, each with its position among all.
    pub(super) annotated: Vec<(u64, Inst)>,
}

impl Locals {
    pub(super) fn new(cx: &Context, body: &Body, numbers: &mut Numbering<'_>) -> Result<Self> {
        let mut locals = Self {
            insts: HandleMap::with_default(MISSING).sized(body.inst_bound()),
            value_count: 0,
            blocks: HandleMap::with_default(MISSING).sized(body.block_bound()),
            block_count: 0,
            constants: Vec::with_capacity(body.inst_bound() * 2),
            wrapped: IndexSet::default(),
            annotated: Vec::new(),
        };
        numbers.add_attachments(body.function_attachments())?;
        let mut position = 0;
        for block in body.blocks() {
            // A reader knows where a block ends only by its terminator.
            let mut terminators = 0;
            for it in body.walk(block) {
                terminators += u32::from(it.operation().is_terminator());
                locals.add(cx, body, it, position, numbers)?;
                position += 1;
            }
            let (number, ends) =
                (locals.block_count, terminators == 1 && body.terminator(block).is_some());
            ensure!(ends, Invalid, "block {number} does not end in its only terminator");
            locals.blocks[block] = number;
            locals.block_count += 1;
        }
        ensure!(locals.block_count > 0, Invalid, "the body has no blocks");
        Ok(locals)
    }

    #[inline]
    fn add(
        &mut self,
        cx: &Context,
        body: &Body,
        it: InstRef<'_>,
        position: u64,
        numbers: &mut Numbering<'_>,
    ) -> Result<()> {
        let (inst, ty) = (it.inst(), it.ty());
        for &operand in it.operands() {
            if let Some(constant) = operand.as_constant() {
                numbers.add_types_of(constant);
                self.constants.push(constant);
            } else if operand.as_inst().is_none_or(|def| self.insts[def] == MISSING) {
                self.add_rare_operand(cx, body, operand, numbers)?;
            }
        }
        match *it.operation() {
            Operation::Jump | Operation::Branch | Operation::Switch => numbers.add_type(cx.label()),
            Operation::Call { attributes, .. } => numbers.add_attributes(attributes),
            _ => {}
        }
        numbers.add_type(ty);
        if ty != cx.void() {
            self.insts[inst] = self.value_count;
            self.value_count += 1;
        }
        if !body.may_be_annotated() {
            return Ok(());
        }
        if !body.attachments(inst).is_empty() {
            self.annotated.push((position, inst));
            numbers.add_attachments(body.attachments(inst))?;
        }
        if let Some(location) = it.location() {
            let node = cx.as_md_location(location);
            let node = node.ok_or_else(|| error!(Invalid, "`!dbg` must be a DILocation"))?;
            for &operand in node.operands.iter().flatten() {
                numbers.add_metadata(operand)?;
            }
        }
        Ok(())
    }

    /// An operand that is neither a constant nor the value of an earlier instruction.
    #[inline(never)]
    fn add_rare_operand(
        &mut self,
        cx: &Context,
        body: &Body,
        operand: Value,
        numbers: &mut Numbering<'_>,
    ) -> Result<()> {
        ensure!(body.owns(operand), Invalid, "an operand is another function's");
        match operand.kind() {
            ValueKind::Inst(def) => numbers.add_type(body.inst_type(def)),
            ValueKind::Metadata(metadata) => numbers.add_metadata(metadata)?,
            ValueKind::LocalMetadata(local) => match local.as_inst() {
                // A value that is gone leaves the empty node.
                Some(def) if body.block_of(def).is_none() => numbers.add_metadata(cx.md_empty())?,
                _ => _ = self.wrapped.insert(local),
            },
            ValueKind::Constant(_) | ValueKind::Param(_) => {}
        }
        Ok(())
    }
}
