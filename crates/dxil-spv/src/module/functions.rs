//! Finds the functions and their blocks.

use hashbrown::HashMap;
use spirv::{ImageOperands, MemoryAccess, Op};

use super::{Id, Instruction};
use crate::error::{Result, malformed};

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) result_type: Id,
    pub(crate) parameters: Vec<Id>,
    /// The first block, unless it is imported.
    pub(crate) entry: Option<Id>,
}

/// What a branch must give to a phi of its target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PhiInput {
    pub(crate) from: Id,
    pub(crate) phi: Id,
    pub(crate) value: Id,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    /// The offset of its `OpLabel`.
    pub(crate) start: usize,
    /// The offset of its `OpLoopMerge`.
    pub(crate) loop_merge: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub(crate) functions: HashMap<Id, Function>,
    pub(crate) blocks: HashMap<Id, Block>,
    /// Sorted by the block that they come from.
    phi_inputs: Vec<PhiInput>,
    pub(crate) has_loops: bool,
    /// The offset of the first `OpLine` in a function.
    pub(crate) first_line: Option<usize>,
    /// Whether an access is visible to other workgroups, as the Vulkan memory model says it.
    pub(crate) has_coherent_access: bool,
}

impl Code {
    /// Reads the function that starts with `header`, and gives the offset after it.
    pub(super) fn add_function(&mut self, words: &[u32], header: Instruction<'_>) -> Result<usize> {
        let [result_type, id] = header.words()?;
        let mut function = Function { result_type, parameters: Vec::new(), entry: None };
        let (mut inst, mut label) = (header, None);
        while inst.op != Op::FunctionEnd {
            if inst.end() == words.len() {
                return Err(malformed!("a function has no `OpFunctionEnd`"));
            }
            inst = Instruction::read(words, inst.end())?;
            match inst.op {
                Op::FunctionParameter => function.parameters.push(inst.word(1)?),
                Op::Label => {
                    let id = *label.insert(inst.word(0)?);
                    function.entry.get_or_insert(id);
                    if self
                        .blocks
                        .insert(id, Block { start: inst.offset, loop_merge: None })
                        .is_some()
                    {
                        return Err(malformed!("%{id} is defined twice").or_at(inst.offset));
                    }
                }
                Op::LoopMerge => {
                    self.has_loops = true;
                    if let Some(block) = label.and_then(|label| self.blocks.get_mut(&label)) {
                        block.loop_merge = Some(inst.offset);
                    }
                }
                Op::Line => _ = self.first_line.get_or_insert(inst.offset),
                Op::Phi => {
                    let (phi, pairs) = (inst.word(1)?, inst.rest(2).chunks_exact(2));
                    self.phi_inputs.extend(pairs.map(|pair| PhiInput {
                        from: pair[1],
                        phi,
                        value: pair[0],
                    }));
                }
                _ => self.has_coherent_access |= is_coherent(inst),
            }
        }
        match self.functions.insert(id, function) {
            Some(_) => Err(malformed!("%{id} is defined twice")),
            None => Ok(inst.end()),
        }
    }

    pub(super) fn finish(&mut self) {
        self.phi_inputs.sort_by_key(|input| input.from);
    }

    pub(crate) fn phi_inputs(&self, from: Id) -> &[PhiInput] {
        let rest = &self.phi_inputs[self.phi_inputs.partition_point(|it| it.from < from)..];
        &rest[..rest.partition_point(|it| it.from == from)]
    }
}

fn is_coherent(inst: Instruction<'_>) -> bool {
    let pointer = (MemoryAccess::NON_PRIVATE_POINTER | MemoryAccess::VOLATILE).bits();
    let texel = (ImageOperands::NON_PRIVATE_TEXEL | ImageOperands::VOLATILE_TEXEL).bits();
    let (position, bits) = match inst.op {
        Op::Load => (3, pointer),
        Op::Store | Op::CopyMemory => (2, pointer),
        Op::ImageRead => (4, texel),
        Op::ImageWrite => (3, texel),
        _ => return false,
    };
    inst.operands.get(position).is_some_and(|mask| mask & bits != 0)
}
