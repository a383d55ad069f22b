//! Making vectors, matrices, arrays and structs, and taking them apart.

use dxil::ir::{self, Value};
use dxil::limits::MAX_NESTING;
use dxil::lower::{Components, LowerExt};
use spirv::Op;

use super::Lowering;
use super::operands::Operand;
use crate::error::{Result, malformed};
use crate::module::Instruction;

impl Lowering<'_, '_> {
    pub(super) fn select(&mut self, inst: Instruction<'_>) -> Result<Operand> {
        let [_, _, condition, yes, no] = inst.words()?;
        let condition = self.value(condition)?;
        match (self.operand(yes)?, self.operand(no)?) {
            (Operand::Value(yes), Operand::Value(no)) => {
                Ok(Operand::Value(self.b.math().select(condition, yes, no)))
            }
            (yes, no) => self.select_pointers(condition, yes, no),
        }
    }

    pub(super) fn extract(&mut self, inst: Instruction<'_>) -> Result<Operand> {
        let mut whole = self.operand(inst.word(2)?)?;
        for &position in inst.rest(3) {
            match &mut whole {
                Operand::Value(value) => *value = self.b.math().member(*value, position),
                Operand::Pointer(resources) => self.step(resources, self.b.value(position))?,
                _ => return Err(malformed!("`OpCompositeExtract` takes a composite")),
            }
        }
        Ok(whole)
    }

    pub(super) fn composite(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        let operands = inst.rest(2);
        Ok(match inst.op {
            Op::CompositeConstruct => {
                self.spend(operands.len())?;
                let parts: Components =
                    operands.iter().map(|&part| self.value(part)).collect::<Result<_>>()?;
                self.b.math().compose(ty, &parts)
            }
            Op::CompositeConstructReplicateEXT => {
                let ([part], count) =
                    (self.values(operands)?, self.cx.member_count(ty).unwrap_or(0) as usize);
                self.spend(count)?;
                self.b.aggregate(ty, &vec![part; count])
            }
            Op::CompositeInsert => {
                let ([part, whole], path) = (self.values(operands)?, inst.rest(4));
                if path.len() > MAX_NESTING as usize {
                    return Err(malformed!(
                        "`OpCompositeInsert` has more indices than its composite has levels"
                    ));
                }
                self.insert(whole, path, part)
            }
            Op::VectorShuffle => {
                let [first, second] = self.values(operands)?;
                let Some(len) = self.cx.vector_len(self.b.type_of(first)) else {
                    return Err(malformed!("`OpVectorShuffle` takes vectors"));
                };
                let mut picked = Components::new();
                for &pick in inst.rest(4) {
                    picked.push(match pick {
                        u32::MAX => self.cx.zero(self.cx.scalar_type(ty)).into(),
                        _ if pick < len => self.b.math().member(first, pick),
                        _ => self.b.math().member(second, pick - len),
                    });
                }
                self.b.aggregate(ty, &picked)
            }
            Op::VectorExtractDynamic => {
                let (vector, index) = (self.value(inst.word(2)?)?, self.word(inst.word(3)?)?);
                self.b.math().index(vector, index)
            }
            _ => {
                let ([vector, component], index) =
                    (self.values(operands)?, self.word(inst.word(4)?)?);
                self.b.math().replace(vector, index, component)
            }
        })
    }

    fn insert(&mut self, whole: Value, path: &[u32], part: Value) -> Value {
        let Some((&position, rest)) = path.split_first() else { return part };
        let old = self.b.math().member(whole, position);
        let new = self.insert(old, rest, part);
        match self.cx.vector_len(self.b.type_of(whole)) {
            Some(_) => self.b.insert_element(whole, new, position),
            None => self.b.insert_value(whole, new, position),
        }
    }
}
