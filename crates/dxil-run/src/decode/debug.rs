//! The steps that follow the source's lines and variables, for a program with breakpoints.

use dxil::ir::debug::{DebugCall, Dimension, global_variables};
use dxil::ir::{DataLayout, InstKind, Metadata, Type, Value};
use dxil::limits::MAX_SCOPE_STEPS;

use super::Decoder;
use crate::code::{DebugStep, Held, Line, Slot, Step};
use crate::error::{Error, Result};

impl Decoder<'_> {
    pub(super) fn debug_globals(&mut self) -> Result<()> {
        for (global, variable) in global_variables(self.cx, &self.shader.module) {
            let (object, ty) = (self.variable(variable)?, self.shader.module[variable].ty());
            let held = self.held(object, ty, (0, &[]))?;
            self.code.watched.entry((global, None)).or_default().push(held);
        }
        Ok(())
    }

    /// Adds the step for the instruction at hand. `line` is that of the one before it in its block.
    pub(super) fn debug_step(&mut self, line: &mut Option<Line>) -> Result<()> {
        let (cx, body) = (self.cx, self.body);
        let Some(location) = body.location(self.inst) else { return Ok(()) };
        let call_of = |location: Metadata| cx.as_md_debug(location)?.operand("inlinedAt");
        if let Some(call) = DebugCall::at(cx, &self.shader.module, body, self.inst) {
            return self.debug_call(&call, call_of(location));
        }
        let number = cx.as_md_debug(location).and_then(|it| it.number("line")).unwrap_or(0) as u32;
        let own = Line { number, call: call_of(location) };
        let is_code = !matches!(body.kind(self.inst), InstKind::Alloca { .. });
        if is_code && number != 0 && line.replace(own) != Some(own) {
            let calls = std::iter::successors(own.call, |&call| call_of(call));
            let depth = calls.take(MAX_SCOPE_STEPS).count();
            self.push(Step::Debug(Box::new(DebugStep::Reach { line: own, depth, location })));
        }
        Ok(())
    }

    fn debug_call(&mut self, call: &DebugCall, site: Option<Metadata>) -> Result<()> {
        let entry = self.code.watched.entry((call.variable, site));
        let variable = entry.index();
        entry.or_default();
        // A value that comes later in the order of blocks does not dominate the call.
        let is_known = |it: &Value| it.as_constant().is_some() || self.values.contains_key(it);
        let value = call.value.filter(is_known);
        if call.is_declare {
            if let Some(address) = value
                && let Some(ty) = self.cx.pointee(self.type_of(address))
                && let Some(pointer) = self.slot(address).ok().and_then(|it| self.known.get(&it))
            {
                let object = crate::code::Pointer(*pointer).object();
                let held = self.held(object, ty, (call.offset, &call.dimensions))?;
                self.code.watched[variable].push(held);
            }
            return Ok(());
        }
        let mut scalars = Vec::<(u64, Slot)>::new();
        if let Some(value) = value.filter(|&it| !self.cx.is_undef(it)) {
            let (slots, offsets) = (self.value(value)?, self.bit_offsets(self.type_of(value))?);
            scalars.extend(offsets.into_iter().map(|it| call.offset.saturating_add(it)).zip(slots));
        }
        let bits = call.offset..call.offset.saturating_add(call.bits.unwrap_or(u64::MAX));
        self.push(Step::Debug(Box::new(DebugStep::Assign { variable, bits, scalars })));
        Ok(())
    }

    fn held(
        &mut self,
        object: usize,
        ty: Type,
        (start, dimensions): (u64, &[Dimension]),
    ) -> Result<Held> {
        let shape = self.shape(ty)?;
        let mut offsets = self.bit_offsets(ty)?;
        for (offset, element) in offsets.iter_mut().zip(0..) {
            let own = if dimensions.is_empty() {
                *offset
            } else {
                Dimension::offset(dimensions, element)
            };
            *offset = start.saturating_add(own);
        }
        Ok(Held {
            object,
            scalars: offsets.into_iter().zip(shape.scalars.iter().copied()).collect(),
        })
    }

    /// Where debug info takes each scalar of a type to be. That does not depend on the module's data layout.
    fn bit_offsets(&mut self, ty: Type) -> Result<Vec<u64>> {
        let count = self.shape(ty)?.scalars.len();
        self.charge(count)?;
        let layout = DataLayout::new(self.cx, DataLayout::NATIVE).map_err(Error::invalid)?;
        let (mut offsets, mut waiting) = (Vec::with_capacity(count), vec![(ty, 0)]);
        while let Some((ty, start)) = waiting.pop() {
            let Some(members) = self.cx.member_count(ty) else {
                offsets.push(8 * start);
                continue;
            };
            self.charge(members as usize)?;
            let fields = layout.field_offsets(ty);
            for index in (0..members).rev() {
                let Some(member) = self.cx.member_type(ty, index) else { continue };
                let offset = match &fields {
                    Some(fields) => fields[index as usize],
                    None => index * layout.size_of(member).unwrap_or(0),
                };
                waiting.push((member, start + offset));
            }
        }
        Ok(offsets)
    }
}
