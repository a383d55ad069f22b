//! Reads a block of constants, which may refer to each other in any order.

use std::ops::Range;

use dxil_core::limits;
use smallvec::SmallVec;

use super::instruction::{decode_binary, decode_comparison};
use super::{Fields, Reader, Record, check_count, look_up, never_in_dxil, not_in_llvm_3_7};
use crate::bitcode::codes::{constant, decode_signed};
use crate::error::{Result, ensure, error};
use crate::eval::truncate;
use crate::inst::Operation;
use crate::{CastOp, Constant, Error, Type, TypeKind};

/// For each value of a block that is an aggregate or an expression and is not made yet, its record's code
/// and where its fields are kept.
type Compounds = Vec<Option<(u64, Range<usize>)>>;

type Operands = SmallVec<[Constant; 4]>;

impl Reader<'_> {
    pub(super) fn read_constants(&mut self, record: &mut Record) -> Result<()> {
        let cx = self.cx;
        let (first, mut compounds, mut kept) = (self.values.len(), Compounds::new(), Vec::new());
        let (mut ty, mut kind) = (cx.i32(), TypeKind::Int(32));
        while let Some(code) = self.stream.next_record_inlined(record)? {
            let mut fields = Fields(record);
            let value = match (code, kind) {
                (constant::SET_TYPE, _) => {
                    ty = self.ty(&mut fields)?;
                    kind = cx.type_kind(ty);
                    ensure!(
                        cx.is_data_type(ty),
                        Type,
                        "a constant cannot be a `{}`",
                        ty.display(cx)
                    );
                    continue;
                }
                (constant::NULL, _) => cx.zero(ty),
                (constant::UNDEF, _) => cx.undef(ty),
                (constant::INTEGER, TypeKind::Int(bits @ ..=64)) => cx.scalar_constant(
                    ty,
                    true,
                    truncate(decode_signed(fields.next()?) as u64, bits),
                ),
                (constant::INTEGER | constant::WIDE_INTEGER, TypeKind::Int(..=128)) => {
                    let (low, high) =
                        (decode_signed(fields.next()?), decode_signed(fields.or_zero()));
                    cx.const_int(ty, i128::from(high) << 64 | i128::from(low as u64))
                }
                (constant::FLOAT, TypeKind::Float(bits)) => {
                    cx.scalar_constant(ty, false, truncate(fields.next()?, bits))
                }
                (constant::INTEGER | constant::WIDE_INTEGER | constant::FLOAT, _) => {
                    return Err(self.bad_number(ty));
                }
                (constant::STRING | constant::C_STRING | constant::DATA, _) => {
                    self.read_data(ty, record, code == constant::C_STRING)?
                }
                (constant::OLD_ASSEMBLY | constant::ASSEMBLY, _) => {
                    return Err(never_in_dxil("inline assembly"));
                }
                (constant::BLOCK_ADDRESS, _) => {
                    return Err(never_in_dxil("the address of a block"));
                }
                _ => {
                    compounds.resize(self.values.len() - first, None);
                    compounds.push(Some((code, kept.len()..kept.len() + record.len())));
                    kept.extend_from_slice(record);
                    cx.undef(ty)
                }
            };
            self.push_value(value, ty)?;
        }
        // Aggregates and expressions have stood as `undef` so far, since their operands may come later.
        let numbers = first..first + compounds.len();
        let mut maker = Maker { reader: self, first, records: compounds, fields: &kept, depth: 0 };
        for number in numbers {
            maker.constant(number as u64)?;
        }
        check_count(cx.most_entries(), "constants")
    }

    #[cold]
    fn bad_number(&self, ty: Type) -> Error {
        match self.cx.type_kind(ty) {
            TypeKind::Int(129..) | TypeKind::Foreign(_) => {
                never_in_dxil(&format!("a `{}` number", ty.display(self.cx)))
            }
            _ => {
                error!(Type, "a constant's record does not fit its type, `{}`", ty.display(self.cx))
            }
        }
    }

    fn read_data(&self, ty: Type, numbers: &[u64], ends_in_zero: bool) -> Result<Constant> {
        let cx = self.cx;
        let element = cx.member_type(ty, 0).map(|element| (element, cx.type_kind(element)));
        let Some((element, kind @ (TypeKind::Int(bits @ ..=64) | TypeKind::Float(bits)))) = element
        else {
            return Err(self.bad_number(ty));
        };
        check_count(cx.most_entries() + numbers.len(), "constants")?;
        let is_int = matches!(kind, TypeKind::Int(_));
        let numbers = numbers.iter().chain(ends_in_zero.then_some(&0));
        let members =
            numbers.map(|&number| cx.scalar_constant(element, is_int, truncate(number, bits)));
        cx.const_aggregate(ty, &members.collect::<SmallVec<[_; 16]>>())
    }
}

/// Interns the aggregates and expressions of one block, each after its operands.
struct Maker<'r, 'a> {
    reader: &'r mut Reader<'a>,
    first: usize,
    records: Compounds,
    fields: &'r [u64],
    depth: u32,
}

impl Maker<'_, '_> {
    fn constant(&mut self, number: u64) -> Result<Constant> {
        let ty = look_up(&self.reader.values, "value", number)?.ty;
        let offset = (number as usize).wrapping_sub(self.first);
        if let Some(Some((code, range))) = self.records.get(offset).cloned() {
            let limit = limits::MAX_NESTING;
            ensure!(
                self.depth < limit,
                Limit,
                "a constant holds itself, or is nested more than {limit} deep"
            );
            self.depth += 1;
            let made = self.make(code, Fields(&self.fields[range]), ty)?;
            self.depth -= 1;
            ensure!(
                self.reader.cx.constant_type(made) == ty,
                Type,
                "constant {number} is not of its stated type"
            );
            (self.reader.values[number as usize].value, self.records[offset]) = (made.into(), None);
        }
        let constant = self.reader.values[number as usize].value.as_constant();
        constant
            .ok_or_else(|| error!(Malformed, "value {number} is part of a constant and is not one"))
    }

    /// The constants at these positions of a record. The fields between them are types, which go unread.
    fn operands(
        &mut self,
        fields: Fields<'_>,
        positions: impl IntoIterator<Item = usize>,
    ) -> Result<Operands> {
        let number = |position: usize| Fields(fields.0.get(position..).unwrap_or_default()).next();
        positions.into_iter().map(|position| self.constant(number(position)?)).collect()
    }

    /// Like [`operands`](Self::operands), where the field before each must be its type.
    fn typed_operands(
        &mut self,
        fields: Fields<'_>,
        positions: impl IntoIterator<Item = usize> + Clone,
    ) -> Result<Operands> {
        let operands = self.operands(fields, positions.clone())?;
        for (position, &operand) in positions.into_iter().zip(&operands) {
            let stated = self.reader.ty(&mut Fields(&fields.0[position - 1..]))?;
            ensure!(
                stated == self.reader.cx.constant_type(operand),
                Type,
                "an operand of a constant is not of its stated type"
            );
        }
        Ok(operands)
    }

    fn make(&mut self, code: u64, mut fields: Fields<'_>, ty: Type) -> Result<Constant> {
        let (cx, all, len) = (self.reader.cx, fields, fields.0.len());
        let field = |position: usize| all.0.get(position).copied().unwrap_or(0);
        let (op, operands) = match code {
            constant::AGGREGATE => return cx.const_aggregate(ty, &self.operands(all, 0..len)?),
            constant::BINARY => {
                let (op, flags) = decode_binary(cx, field(0), field(3), ty)?;
                (Operation::Binary(op, flags), self.operands(all, [1, 2])?)
            }
            constant::CAST => (
                Operation::Cast(fields.known("cast", CastOp::from_code)?),
                self.typed_operands(all, [2])?,
            ),
            constant::GEP | constant::IN_BOUNDS_GEP => {
                // An odd number of fields starts with the type that the pointer points at.
                let positions = (len % 2 + 1..len.max(3)).step_by(2);
                let operands = self.typed_operands(all, positions)?;
                let pointee = (len % 2 == 1).then(|| self.reader.ty(&mut fields)).transpose()?;
                let fits =
                    pointee.is_none() || pointee == cx.pointee(cx.constant_type(operands[0]));
                ensure!(
                    fits,
                    Type,
                    "the pointer of a constant `getelementptr` does not point at its stated type"
                );
                (Operation::GetElementPtr { in_bounds: code == constant::IN_BOUNDS_GEP }, operands)
            }
            constant::SELECT => (Operation::Select, self.operands(all, 0..3)?),
            constant::EXTRACT_ELEMENT => {
                (Operation::ExtractElement, self.operands(all, [1, len.clamp(3, 4) - 1])?)
            }
            constant::INSERT_ELEMENT => {
                (Operation::InsertElement, self.operands(all, [0, 1, len.clamp(3, 4) - 1])?)
            }
            constant::SHUFFLE => (Operation::ShuffleVector, self.operands(all, 0..3)?),
            constant::RESIZING_SHUFFLE => (Operation::ShuffleVector, self.operands(all, 1..4)?),
            constant::COMPARE => (decode_comparison(field(3), 0)?, self.operands(all, [1, 2])?),
            _ => return Err(not_in_llvm_3_7("constant record", code)),
        };
        cx.const_expr(op, &operands, Some(ty))
    }
}
