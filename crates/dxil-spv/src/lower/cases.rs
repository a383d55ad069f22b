//! The cases of a switch, in an order in which each comes right before the one that it falls into.

use hashbrown::{HashMap, HashSet};
use spirv::Op;

use super::Lowering;
use crate::error::{Result, malformed};
use crate::module::{Id, Instruction};

pub(super) struct Cases {
    /// The values of each case that is to come. `None` is the default.
    values: HashMap<Id, Vec<Option<u64>>>,
    /// The first is last.
    order: Vec<Id>,
    /// The case that the current one falls into.
    pub(super) falls_into: Option<Id>,
    pub(super) has_only_default: bool,
}

impl Cases {
    pub(super) fn is_to_come(&self, target: Id) -> bool {
        self.values.contains_key(&target)
    }

    pub(super) fn take_next(&mut self) -> Option<(Id, Vec<Option<u64>>)> {
        while let Some(target) = self.falls_into.take().or_else(|| self.order.pop()) {
            if let Some(case) = self.values.remove_entry(&target) {
                return Some(case);
            }
        }
        None
    }
}

impl Lowering<'_, '_> {
    /// Reads an `OpSwitch` on `bits` bits. Its cases end at the blocks of `exits`.
    pub(super) fn read_cases(
        &mut self,
        inst: Instruction<'_>,
        bits: u32,
        exits: &[Id],
    ) -> Result<Cases> {
        let (mut values, mut order) = (HashMap::<Id, Vec<_>>::new(), Vec::new());
        for case in inst.rest(2).chunks(if bits == 64 { 3 } else { 2 }) {
            let (value, target) = match *case {
                [low, high, target] => (u64::from(high) << 32 | u64::from(low), target),
                [value, target] if bits != 64 => (value.into(), target),
                _ => return Err(malformed!("a case of `OpSwitch` has no block")),
            };
            values.entry(target).or_default().push(Some(dxil::ir::eval::truncate(value, bits)));
            order.push(target);
        }
        self.spend(order.len())?;
        // SPIR-V lists a case right before the one that it falls into, and gives the default no place in that list.
        let default = inst.word(1)?;
        if !values.contains_key(&default) {
            let next = self.case_after(default, &values, exits)?;
            order.insert(
                order.iter().position(|&case| Some(case) == next).unwrap_or(order.len()),
                default,
            );
        }
        values.entry(default).or_default().push(None);
        order.reverse();
        Ok(Cases { has_only_default: values.len() == 1, values, order, falls_into: None })
    }

    /// The case that the one at `start` falls into. The constructs within it cannot lead there, and are skipped.
    fn case_after<T>(
        &mut self,
        start: Id,
        cases: &HashMap<Id, T>,
        exits: &[Id],
    ) -> Result<Option<Id>> {
        let (module, mut waiting) = (self.globals.module, vec![start]);
        let mut seen: HashSet<Id> = exits.iter().copied().collect();
        while let Some(label) = waiting.pop() {
            let Some(block) = module.code.blocks.get(&label).filter(|_| seen.insert(label)) else {
                continue;
            };
            if cases.contains_key(&label) {
                return Ok(Some(label));
            }
            let mut inst = module.instruction(block.start)?;
            loop {
                self.spend(1)?;
                inst = module.instruction(inst.end())?;
                match inst.op {
                    Op::SelectionMerge | Op::LoopMerge | Op::Branch => waiting.push(inst.word(0)?),
                    Op::BranchConditional => waiting.extend([inst.word(1)?, inst.word(2)?]),
                    Op::Label | Op::FunctionEnd => {}
                    _ => continue,
                }
                break;
            }
        }
        Ok(None)
    }
}
