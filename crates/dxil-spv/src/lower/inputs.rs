//! Reads of input variables, each where the code makes it.

use dxil::ir::{self, Value};
use dxil::lower::{Components, LowerExt, Sign};
use dxil::shader::signature::{Evaluation, Subscript};
use dxil::{InterpolationMode, SemanticKind, ShaderKind, ShaderModel};

use super::Lowering;
use super::pointers::Pointer;
use crate::error::{Result, malformed};
use crate::globals::Kind;
use crate::interface::{Column, Side, Slot, State};
use crate::module::Id;
use crate::stage::MAX_CONTROL_POINTS;

/// A part of one vertex's value that constant indices lead to.
pub(super) struct Span<'p> {
    pub(super) ty: Id,
    pub(super) slots: std::ops::Range<usize>,
    /// The indices from the first dynamic one on.
    pub(super) rest: &'p [Value],
}

impl Lowering<'_, '_> {
    /// Follows the constant indices at the start of `path` into a varying. One that is out of bounds gives the last.
    pub(super) fn span<'p>(&self, varying: usize, mut path: &'p [Value]) -> Result<Span<'p>> {
        let (globals, mut ty, mut start) =
            (self.globals, self.shared.interface.varyings[varying].ty, 0);
        while let Some(index) = path.first().and_then(|&index| self.cx.as_uint(index)) {
            let outer = globals.ty(ty)?;
            ty = outer.member(Some(index))?;
            if let Kind::Struct(members) = &outer.kind {
                for &before in &members[..index as usize] {
                    start += globals.ty(before)?.scalars;
                }
            } else if let Some((_, len)) = outer.elements() {
                start += index.min(len.saturating_sub(1).into()) * globals.ty(ty)?.scalars;
            }
            path = &path[1..];
        }
        let slots = start as usize..(start + globals.ty(ty)?.scalars) as usize;
        if slots.end > self.shared.interface.varyings[varying].slots.len() {
            return Err(malformed!("an input or an output cannot hold a runtime array"));
        }
        Ok(Span { ty, slots, rest: path })
    }

    pub(super) fn load_input(
        &mut self,
        varying: usize,
        pointer: &Pointer,
        at: Option<Evaluation>,
    ) -> Result<Value> {
        let Some(items) = self.shared.interface.varyings[varying].items else {
            return self.read_part(varying, None, &pointer.path, at);
        };
        let (vertices, ty) = (self.input_vertices(items), self.globals.value_type(pointer.ty)?);
        match pointer.path.split_first() {
            Some((&vertex, path))
                if self.input.stage() != ShaderKind::PIXEL || vertex.as_constant().is_some() =>
            {
                let vertex = self.bounded_vertex(vertex, vertices);
                self.read_part(varying, Some(vertex), path, at)
            }
            split => {
                let (mut values, path) = (Vec::new(), split.map_or(&[][..], |(_, path)| path));
                for vertex in 0..items.min(vertices) {
                    values.push(self.read_part(varying, Some(self.b.value(vertex)), path, at)?);
                }
                let Some(&last) = values.last() else { return Ok(self.cx.zero(ty).into()) };
                self.spend(items as usize)?;
                values.resize(items as usize, last);
                let all =
                    self.b.aggregate(self.cx.array(self.b.type_of(last), items.into()), &values);
                Ok(split.map_or(all, |(&vertex, _)| self.b.math().index(all, vertex)))
            }
        }
    }

    /// How many of an input array's `items` there are at run time.
    fn input_vertices(&self, items: u32) -> u32 {
        match self.input.stage() {
            ShaderKind::HULL | ShaderKind::DOMAIN => self.shared.control_points,
            ShaderKind::PIXEL => 3,
            _ => self.input.properties.primitive_vertices().unwrap_or(items),
        }
    }

    /// A constant vertex must exist. Where a patch's size is only a guess, the vertex shows that it is larger.
    fn bounded_vertex(&mut self, vertex: Value, vertices: u32) -> Value {
        let Some(constant) =
            self.cx.as_uint(vertex).map(|it| it as u32).filter(|&it| it >= vertices)
        else {
            return vertex;
        };
        let is_patch = matches!(self.input.stage(), ShaderKind::HULL | ShaderKind::DOMAIN);
        if is_patch
            && self.input.properties.control_points.is_none()
            && constant < MAX_CONTROL_POINTS
        {
            self.shared.control_points = constant + 1;
            return vertex;
        }
        self.b.value(vertices.saturating_sub(1))
    }

    fn read_part(
        &mut self,
        varying: usize,
        vertex: Option<Value>,
        path: &[Value],
        at: Option<Evaluation>,
    ) -> Result<Value> {
        let span = self.span(varying, path)?;
        self.spend(span.slots.len())?;
        let mut slots = span.slots;
        let mut value = self.read_value(self.globals.value_type(span.ty)?, &mut |this, ty| {
            let slot = slots
                .next()
                .ok_or_else(|| malformed!("an input has a type that no signature holds"))?;
            match this.shared.interface.varyings[varying].slots[slot] {
                Slot::Column(column) => this.read_scalar(column, ty, vertex, at),
                Slot::BuiltIn(scalar) => {
                    let value = this.built_in(scalar, vertex, at)?;
                    Ok(this.convert(value, Sign::Unsigned, ty))
                }
            }
        })?;
        for &index in span.rest {
            value = match self.cx.as_uint(index) {
                Some(position) => self.b.math().member(value, position as u32),
                None => self.b.math().index(value, index),
            };
        }
        Ok(value)
    }

    /// A value of type `ty`, whose scalars `read` gives in order.
    pub(super) fn read_value(
        &mut self,
        ty: ir::Type,
        read: &mut dyn FnMut(&mut Self, ir::Type) -> Result<Value>,
    ) -> Result<Value> {
        let Some(count) = self.cx.member_count(ty) else { return read(self, ty) };
        self.spend(count as usize)?;
        let mut members = Components::new();
        for position in 0..count {
            members.push(self.read_value(self.cx.member_type(ty, position).unwrap_or(ty), read)?);
        }
        Ok(self.b.aggregate(ty, &members))
    }

    fn read_scalar(
        &mut self,
        column: Column,
        ty: ir::Type,
        vertex: Option<Value>,
        at: Option<Evaluation>,
    ) -> Result<Value> {
        let low = self.read_column(column, vertex, at)?;
        if self.cx.number_bits(ty) != Some(64) {
            return Ok(self.fit(low, ty));
        }
        let high =
            self.read_column(Column { position: column.position + 1, ..column }, vertex, at)?;
        let words = self.b.math().vector(&[low, high]);
        Ok(self.b.math().bitcast(words, ty))
    }

    /// A scalar as another type. Variables of several types can share an element.
    pub(super) fn fit(&mut self, value: Value, ty: ir::Type) -> Value {
        let from = self.b.type_of(value);
        if from != ty && self.cx.number_bits(from) == self.cx.number_bits(ty) {
            return self.b.bitcast(value, ty);
        }
        self.convert(value, Sign::Unsigned, ty)
    }

    pub(super) fn read_column(
        &mut self,
        Column { port, position }: Column,
        vertex: Option<Value>,
        mut at: Option<Evaluation>,
    ) -> Result<Value> {
        let State::Input(mut input) = self.shared.interface.declare(port)? else {
            return Err(malformed!("an output is read as an input"));
        };
        let port = &self.shared.interface.ports[port];
        let (row, column) = (position / port.element.columns, position % port.element.columns);
        let is_interpolated = port.element.interpolation > InterpolationMode::CONSTANT
            && port.element.kind != SemanticKind::POSITION;
        at = at.filter(|_| is_interpolated);
        match vertex.filter(|_| port.side == Side::Input) {
            Some(vertex) if self.input.stage() == ShaderKind::PIXEL => {
                self.input.require(ShaderModel::V6_1, "an input for each vertex")?;
                at = Some(Evaluation::Vertex(self.cx.as_uint(vertex).unwrap_or(0) as u8));
            }
            Some(vertex) => input = input.vertex(Subscript::Value(vertex)),
            None => {}
        }
        let input = input.row(u32::from(row));
        Ok(match at {
            Some(at) => input.evaluate(&mut self.b, at)[usize::from(column)],
            None => input.load_column(&mut self.b, column),
        })
    }
}
