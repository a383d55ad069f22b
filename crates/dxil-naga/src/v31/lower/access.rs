//! Members and elements of values and pointers, and loads and stores through pointers.

use dxil::ir::Value;
use dxil::limits::MAX_VALUE_PARTS;
use dxil::lower::{LowerExt, Overflow, Place, Sign};
use dxil::ops::BuilderExt;
use naga::TypeInner;
use naga::proc::TypeResolution;

use super::{Expr, Global, Lowering, Operand, sign};
use crate::error::{Error, ErrorKind, Result};

fn check_size(place: Place<'_>) -> Result<()> {
    if place.layout().scalar_count() > MAX_VALUE_PARTS as u64 {
        let message = format_args!("a value has more than {MAX_VALUE_PARTS} scalars");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}

impl<'a> Lowering<'a, '_> {
    /// Integers of any width as `i32`s.
    pub(super) fn word(&mut self, expr: Expr) -> Result<Value> {
        let (value, scalar, word) =
            (self.value(expr)?, self.component(expr)?, self.b.context().i32());
        Ok(match scalar.width {
            4 => value,
            _ => {
                self.b.math().convert(value, sign(scalar), word, Sign::Signed, Overflow::Undefined)
            }
        })
    }

    /// `index`, or the last of `len` if it is beyond them. A negative index counts as a large one.
    pub(super) fn clamp_index(&mut self, index: Value, len: Option<u32>, is_wanted: bool) -> Value {
        let Some(last) = len.map(|len| len.saturating_sub(1)) else { return index };
        match self.b.context().as_uint(index) {
            // The validator refuses a constant that is out of bounds, so this is not a choice.
            Some(index) => self.b.value(index.min(last.into()) as u32),
            None if last == 0 && is_wanted => self.b.value(0u32),
            None if is_wanted => self.b.dx().umin(index, last),
            None => index,
        }
    }

    /// Evaluates `expr`, which is `base[index]`.
    pub(super) fn element(&mut self, expr: Expr, base: Expr, index: Expr) -> Result<Operand<'a>> {
        // naga takes a call's result for uniform if each `return` has a uniform value, whatever chose it.
        let is_uniform =
            !self.has_call_result && self.info[index].uniformity.non_uniform_result.is_none();
        let (cx, clamps, index) =
            (self.b.context(), self.input.safety.clamp_indices, self.word(index)?);
        let len = |ty| cx.member_count(ty).filter(|&len| len > 0).map(|len| len as u32);
        Ok(match self.operand(base)? {
            Operand::Value(whole) => {
                // Among components or columns, an index out of bounds gives the last anyway.
                let is_array = matches!(self.inner(base), TypeInner::Array { .. });
                let index = self.clamp_index(index, len(self.b.type_of(whole)), clamps && is_array);
                Operand::Value(self.b.math().index(whole, index))
            }
            Operand::Pointer(pointer) => {
                let index = self.clamp_index(
                    index,
                    cx.pointee(self.b.type_of(pointer)).and_then(len),
                    clamps,
                );
                Operand::Pointer(self.b.member_address(pointer, index))
            }
            Operand::Buffer(place, global) => {
                // Direct3D keeps an access within a storage buffer of a table. A uniform buffer may be bound with
                // no size, and the validator refuses an index into one that turns out constant and too large.
                let is_clamped = clamps && place.handle().info().is_cbuffer();
                let index = self.clamp_index(index, len(place.layout().ty()), is_clamped);
                self.note_index(place, global, cx.as_uint(index));
                let element = place.index(&mut self.b, index);
                self.part_of_buffer(expr, element, global)?
            }
            Operand::BindingArray(global) => self.open(global, index, is_uniform)?,
            other => other,
        })
    }

    /// Evaluates `expr`, which is a member or a constant element of `base`.
    pub(super) fn member(&mut self, expr: Expr, base: Expr, position: u32) -> Result<Operand<'a>> {
        Ok(match self.operand(base)? {
            Operand::Value(whole) => Operand::Value(self.b.math().member(whole, position)),
            Operand::Pointer(pointer) => Operand::Pointer(self.b.member_address(pointer, position)),
            Operand::Buffer(place, global) => {
                self.note_index(place, global, Some(position.into()));
                let member = place.member(&mut self.b, position);
                self.part_of_buffer(expr, member, global)?
            }
            Operand::BindingArray(global) => self.open(global, self.b.value(position), true)?,
            other => other,
        })
    }

    /// Notes a storage buffer whose index may be out of bounds.
    fn note_index(&mut self, array: Place<'_>, global: Global, constant: Option<u64>) {
        // An array of unknown length has at least one element.
        let has_len = self.b.context().member_count(array.layout().ty()) != Some(0);
        let is_within = constant.is_some_and(|index| has_len || index == 0);
        self.shared.has_unclamped_index[global.index()] |=
            !is_within && !array.handle().info().is_cbuffer();
    }

    /// What `expr` stands for at a place in a buffer. A value with arrays stays there until its parts are asked for.
    fn part_of_buffer(
        &mut self,
        expr: Expr,
        place: Place<'a>,
        global: Global,
    ) -> Result<Operand<'a>> {
        let ty = &self.info[expr].ty;
        let is_lazy = self.input.types.facts(ty).has_array && !place.handle().info().is_uav();
        if is_lazy || self.inner(expr).pointer_space().is_some() {
            return Ok(Operand::Buffer(place, global));
        }
        self.load_whole(place, ty).map(Operand::Value)
    }

    pub(super) fn load_whole(&mut self, place: Place<'_>, ty: &TypeResolution) -> Result<Value> {
        self.require_type(ty)?;
        check_size(place)?;
        Ok(place.load(&mut self.b))
    }

    fn points_at_atomic(&self, pointer: Expr) -> bool {
        self.inner(pointer).is_atomic_pointer(&self.input.module.types)
    }

    /// Evaluates `expr`, which is `*source`.
    pub(super) fn load(&mut self, expr: Expr, source: Expr) -> Result<Operand<'a>> {
        Ok(match self.operand(source)? {
            Operand::Buffer(place, global)
                if !place.handle().info().is_uav() || !self.points_at_atomic(source) =>
            {
                self.part_of_buffer(expr, place, global)?
            }
            Operand::Pointer(pointer)
                if !self.points_at_atomic(source) || self.is_received(source) =>
            {
                Operand::Value(self.b.load(pointer))
            }
            Operand::Buffer(..) | Operand::Pointer(_) => {
                Operand::Value(self.atomic_at(source)?.load(&mut self.b))
            }
            other => other,
        })
    }

    pub(super) fn store(&mut self, target: Expr, value: Expr) -> Result<()> {
        let value = self.value(value)?;
        self.note_store(target);
        match self.operand(target)? {
            _ if self.points_at_atomic(target) => self.atomic_at(target)?.store(&mut self.b, value),
            Operand::Pointer(pointer) => self.b.store(pointer, value),
            Operand::Buffer(place, _) => {
                check_size(place)?;
                place.store(&mut self.b, value);
            }
            _ => return Err(Error::invalid("an operand is not a pointer")),
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self, array: Expr) -> Result<Value> {
        match self.operand(array)? {
            Operand::Buffer(place, _) => Ok(place.len(&mut self.b)),
            _ => Err(Error::invalid("`arrayLength` is given no array in a buffer")),
        }
    }
}
