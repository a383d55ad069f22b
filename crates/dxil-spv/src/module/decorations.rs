//! The decorations of ids and of struct members.

use dxil::limits::MAX_ENTITIES;
use spirv::{Decoration, Op};

use super::{Id, Instruction};
use crate::error::{Error, Result};

/// An id, or a member of a struct type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target(Id, Option<u32>);

impl From<Id> for Target {
    fn from(id: Id) -> Self {
        Self(id, None)
    }
}

impl From<(Id, u32)> for Target {
    fn from((id, member): (Id, u32)) -> Self {
        Self(id, Some(member))
    }
}

/// Each decoration with its first operand, or 0. It is sorted once the module is read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Decorations(Vec<(Target, u32, u32)>);

impl Decorations {
    pub(super) fn add(&mut self, inst: Instruction<'_>) -> Result<()> {
        let (target, position) = match inst.op {
            Op::MemberDecorate => (Target(inst.word(0)?, Some(inst.word(1)?)), 2),
            _ => (Target(inst.word(0)?, None), 1),
        };
        let operand = inst.operands.get(position + 1).copied().unwrap_or(0);
        self.0.push((target, inst.word(position)?, operand));
        Ok(())
    }

    /// Sorts them, and applies each `OpGroupDecorate` and `OpGroupMemberDecorate`.
    pub(super) fn finish(&mut self, groups: &[Instruction<'_>]) -> Result<()> {
        self.0.sort_unstable();
        let mut copies = Vec::new();
        for inst in groups {
            let group = Target(inst.word(0)?, None);
            let shared = &self.0[self.0.partition_point(|it| it.0 < group)
                ..self.0.partition_point(|it| it.0 <= group)];
            for target in inst.rest(1).chunks(if inst.op == Op::GroupDecorate { 1 } else { 2 }) {
                let target = Target(target[0], target.get(1).copied());
                copies.extend(shared.iter().map(|&(_, kind, operand)| (target, kind, operand)));
                if copies.len() > MAX_ENTITIES {
                    let message = format_args!("groups give more than {MAX_ENTITIES} decorations");
                    return Err(Error::limit(message).or_at(inst.offset));
                }
            }
        }
        self.0.append(&mut copies);
        self.0.sort();
        Ok(())
    }

    pub(crate) fn get(&self, target: impl Into<Target>, kind: Decoration) -> Option<u32> {
        let key = (target.into(), kind as u32);
        self.0.binary_search_by_key(&key, |it| (it.0, it.1)).ok().map(|found| self.0[found].2)
    }

    pub(crate) fn has(&self, target: impl Into<Target>, kind: Decoration) -> bool {
        self.get(target, kind).is_some()
    }

    /// The ids that have a decoration, themselves or on a member, with its operand.
    pub(crate) fn all(&self, kind: Decoration) -> impl Iterator<Item = (Id, u32)> {
        self.0.iter().filter(move |it| it.1 == kind as u32).map(|it| (it.0.0, it.2))
    }
}
