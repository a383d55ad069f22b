//! Types as lists of scalars, and values as lists of slots.
//!
//! Values share slots, so taking an aggregate apart or putting one together takes no step.

use std::ops::Range;
use std::rc::Rc;

use dxil::ir::{Constant, ConstantKind, Type, TypeKind, Value};
use dxil::limits::{MAX_NESTING, MAX_VALUE_PARTS};
use smallvec::{SmallVec, smallvec};

use super::Decoder;
use crate::code::{Pointer, Scalar, Slot, UNDEF, ZERO};
use crate::error::{Result, error};

pub(super) type Slots = SmallVec<[Slot; 4]>;

#[derive(Default)]
pub(super) struct Shape {
    /// Each scalar, and its offset in memory.
    pub(super) scalars: Vec<(Scalar, u32)>,
    /// Where each member starts among the scalars, and then where the last ends.
    starts: Vec<usize>,
}

impl Decoder<'_> {
    /// The type of a scalar, or of a vector's components.
    pub(super) fn scalar(&self, ty: Type) -> Result<Scalar> {
        match self.cx.type_kind(self.cx.scalar_type(ty)) {
            TypeKind::Int(bits @ ..=64) => Ok(Scalar { bits, is_float: false }),
            TypeKind::Float(bits) => Ok(Scalar { bits, is_float: true }),
            TypeKind::Pointer { .. } => Ok(Scalar { bits: 64, is_float: false }),
            _ => Err(error!(Unsupported, "the type `{}` is not run", ty.display(self.cx))),
        }
    }

    pub(super) fn shape(&mut self, ty: Type) -> Result<Rc<Shape>> {
        self.shape_at_depth(ty, 0)
    }

    fn shape_at_depth(&mut self, ty: Type, depth: u32) -> Result<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&ty) {
            return Ok(shape.clone());
        }
        let mut shape = Shape::default();
        if let Some(count) = self.cx.member_count(ty) {
            let too_large = || {
                error!(Limit, "a value has over {MAX_VALUE_PARTS} scalars, or is nested too deep")
            };
            if count > MAX_VALUE_PARTS as u64 || depth > MAX_NESTING {
                return Err(too_large());
            }
            for (member, start) in self.members(ty)? {
                let inner = self.shape_at_depth(member, depth + 1)?;
                shape.starts.push(shape.scalars.len());
                shape
                    .scalars
                    .extend(inner.scalars.iter().map(|&(it, offset)| (it, start + offset)));
                if shape.scalars.len() > MAX_VALUE_PARTS {
                    return Err(too_large());
                }
            }
            shape.starts.push(shape.scalars.len());
        } else if ty != self.cx.void() {
            shape.scalars.push((self.scalar(ty)?, 0));
        }
        self.charge(shape.scalars.len() + shape.starts.len())?;
        Ok(self.shapes.entry(ty).or_insert(Rc::new(shape)).clone())
    }

    /// The scalars of the member at the end of `path`.
    pub(super) fn member_range(&mut self, mut ty: Type, path: &[u32]) -> Result<Range<usize>> {
        let mut range = 0..0;
        for &index in path {
            let starts = &self.shape(ty)?.starts[index as usize..];
            range = range.start + starts[0]..range.start + starts[1];
            ty = self.cx.member_type(ty, index.into()).expect("a verified index is in range");
        }
        Ok(range)
    }

    /// New slots for a value.
    pub(super) fn fresh_value(&mut self, ty: Type) -> Result<Slots> {
        let count = self.shape(ty)?.scalars.len();
        self.charge(count)?;
        let first = self.fresh(count as u32);
        Ok((first..self.code.slots).collect())
    }

    /// The slot that holds `bits` in every lane.
    pub(super) fn literal(&mut self, bits: u64) -> Slot {
        if let Some(&slot) = self.constants.get(&bits) {
            return slot;
        }
        let slot = self.fresh(1);
        self.constants.insert(bits, slot);
        self.known.insert(slot, bits);
        self.code.constants.push((slot, bits));
        slot
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    pub(super) fn value(&mut self, value: Value) -> Result<Slots> {
        let slots = match value.as_constant() {
            Some(constant) => self.constant(constant)?,
            None => (self.values.get(&value).cloned())
                .ok_or_else(|| error!(Unsupported, "metadata is no value to compute with"))?,
        };
        self.charge(slots.len())?;
        Ok(slots)
    }

    /// The slot of a scalar.
    pub(super) fn slot(&mut self, value: Value) -> Result<Slot> {
        Ok(self.value(value)?.first().copied().unwrap_or(ZERO))
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Result<Slots> {
        let ty = self.cx.constant_type(constant);
        let count = self.shape(ty)?.scalars.len();
        Ok(match self.cx.constant_kind(constant) {
            ConstantKind::Undef => smallvec![UNDEF; count],
            ConstantKind::Null => smallvec![ZERO; count],
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => smallvec![self.literal(bits)],
            ConstantKind::Aggregate(members) => {
                let mut slots = Slots::new();
                for &member in members {
                    slots.extend(self.constant(member)?);
                }
                slots
            }
            ConstantKind::Variable(variable) => {
                let object = self.variable(variable)?;
                smallvec![self.literal(Pointer::to(object).0)]
            }
            ConstantKind::Expr(expression) => self.instruction(expression.kind(), ty)?,
            _ => return Err(error!(Unsupported, "the address of a function is not run")),
        })
    }
}
