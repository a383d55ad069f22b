//! Output variables. Direct3D's cannot be read, so each has a private copy that is stored at the end, or for each
//! vertex that a geometry shader emits. A mesh shader's are shared by its threads, and are stored at once.

use dxil::ir::{Inst, IntPredicate, Value};
use dxil::lower::LowerExt;
use dxil::ops::BuilderExt;
use dxil::shader::signature::STREAMS;
use dxil::{SemanticKind, ShaderKind};
use smallvec::SmallVec;
use spirv::{BuiltIn, Op};

use super::Lowering;
use super::pointers::Pointer;
use crate::error::{Error, Result, malformed};
use crate::interface::{Column, Side, Slot, State};
use crate::module::Instruction;

pub(super) struct Outputs {
    /// The address of each varying's copy.
    copies: Vec<Option<Value>>,
    /// A geometry shader's `EmitStream`s, each with its stream.
    emits: Vec<(Inst, u32)>,
    /// Whether a hull shader runs only its own invocation, whose control point is then the first of each copy.
    pub(super) is_one_vertex: bool,
    pub(super) has_stored_to_vertex: bool,
    /// The scope in which a mesh shader has set its counts.
    counts_scope: Option<u32>,
}

impl Outputs {
    pub(super) fn new(varyings: usize) -> Self {
        Self {
            copies: vec![None; varyings],
            emits: Vec::new(),
            is_one_vertex: false,
            has_stored_to_vertex: false,
            counts_scope: None,
        }
    }
}

impl Lowering<'_, '_> {
    fn copy_of(&mut self, varying: usize) -> Result<Value> {
        if let Some(address) = self.outputs.copies[varying] {
            return Ok(address);
        }
        let variable = self.globals.variable(self.shared.interface.varyings[varying].variable)?;
        let address = self.in_prologue(|this| this.private_memory(variable))?;
        Ok(*self.outputs.copies[varying].insert(address))
    }

    fn output_address(&mut self, varying: usize, pointer: &Pointer) -> Result<Value> {
        let (copy, mut path) = (self.copy_of(varying)?, pointer.path.clone());
        if let Some(vertex) = path.first_mut().filter(|_| {
            self.outputs.is_one_vertex && self.shared.interface.varyings[varying].items.is_some()
        }) {
            *vertex = self.b.value(0u32);
        }
        Ok(self.address(copy, &path))
    }

    pub(super) fn load_output(&mut self, varying: usize, pointer: &Pointer) -> Result<Value> {
        if self.input.stage() == ShaderKind::MESH {
            return Err(Error::lacking("way to read a mesh shader's outputs"));
        }
        let address = self.output_address(varying, pointer)?;
        Ok(self.b.load(address))
    }

    pub(super) fn store_output(
        &mut self,
        varying: usize,
        pointer: &Pointer,
        value: Value,
    ) -> Result<()> {
        if self.input.stage() == ShaderKind::MESH {
            return self.store_to_mesh(varying, &pointer.path, value);
        }
        let is_arrayed = self.shared.interface.varyings[varying].items.is_some();
        self.outputs.has_stored_to_vertex |= is_arrayed;
        let slots =
            self.span(varying, pointer.path.get(is_arrayed.into()..).unwrap_or_default())?.slots;
        self.spend(slots.len())?;
        self.shared.interface.varyings[varying].written[slots].fill(true);
        let address = self.output_address(varying, pointer)?;
        self.b.store(address, value);
        Ok(())
    }

    /// Direct3D allows one call. Without any the counts are zero, and Vulkan gives a repeated one no meaning.
    pub(super) fn set_mesh_counts(&mut self, inst: Instruction<'_>) -> Result<()> {
        let [vertices, primitives] = self.values(inst.operands)?;
        match self.outputs.counts_scope {
            _ if self.cx.is_zero(vertices) && self.cx.is_zero(primitives) => {}
            Some(scope) if self.scopes[scope as usize] => {}
            Some(_) => {
                return Err(Error::lacking(
                    "way to set a mesh shader's counts in more than one place",
                ));
            }
            None => {
                self.outputs.counts_scope = self.run.frames.last().map(|frame| frame.scope);
                self.b.dx().set_mesh_output_counts(vertices, primitives);
            }
        }
        Ok(())
    }

    fn store_to_mesh(&mut self, varying: usize, path: &[Value], value: Value) -> Result<()> {
        let Some((&item, within)) = path.split_first() else {
            for (item, member) in (0u32..).zip(self.b.math().members(value)) {
                self.store_to_mesh(varying, &[self.b.value(item)], member)?;
            }
            return Ok(());
        };
        let span = self.span(varying, within)?;
        self.spend(span.slots.len())?;
        if let Some(&index) = span.rest.first() {
            // Columns are constants, so each choice gets its own store.
            let (mut path, position) = (path.to_vec(), path.len() - span.rest.len());
            for choice in 0..self.globals.ty(span.ty)?.elements().map_or(0, |(_, len)| len) {
                let is_chosen = self.b.icmp(IntPredicate::Eq, index, choice);
                path[position] = self.b.value(choice);
                self.b.flow().begin_if(is_chosen);
                self.store_to_mesh(varying, &path, value)?;
                self.b.flow().end_if();
            }
            return Ok(());
        }
        let (scalars, slots) = (
            self.b.math().scalars(value),
            self.shared.interface.varyings[varying].slots[span.slots].to_vec(),
        );
        if let [Slot::BuiltIn(first), ..] = slots[..]
            && matches!(
                first.kind,
                BuiltIn::PrimitiveTriangleIndicesEXT | BuiltIn::PrimitiveLineIndicesEXT
            )
        {
            match scalars[..] {
                [x, y, z] => self.b.dx().emit_indices(item, x, y, z),
                [x, y] => self.b.dx().emit_indices(item, x, y, 0u32),
                _ => {
                    return Err(Error::lacking("way to store a primitive's indices one at a time"));
                }
            }
            return Ok(());
        }
        for (slot, scalar) in slots.into_iter().zip(scalars) {
            for (column, part) in self.columns_of(slot, scalar)? {
                self.write_column(column, Some(item), Some(part))?;
            }
        }
        Ok(())
    }

    /// The columns that a scalar goes to, each with its part of it.
    fn columns_of(&mut self, slot: Slot, scalar: Value) -> Result<SmallVec<[(Column, Value); 2]>> {
        let column = match slot {
            Slot::Column(column) => Some(column),
            Slot::BuiltIn(built_in) => self.shared.interface.system_value(built_in, true)?,
        };
        let Some(column) = column else { return Ok(SmallVec::new()) };
        if self.cx.number_bits(self.b.type_of(scalar)) != Some(64) {
            return Ok([(column, scalar)].into_iter().collect());
        }
        let words = self.b.math().bitcast(scalar, self.cx.vector(self.cx.i32(), 2));
        let parts = self.b.math().members(words).into_iter().zip(column.position..);
        Ok(parts.map(|(word, position)| (Column { position, ..column }, word)).collect())
    }

    /// With no value it writes zero.
    fn write_column(
        &mut self,
        Column { port, position }: Column,
        item: Option<Value>,
        value: Option<Value>,
    ) -> Result<()> {
        let State::Output(output) = self.shared.interface.declare(port)? else { return Ok(()) };
        let element = &self.shared.interface.ports[port].element;
        let (row, column) = (u32::from(position / element.columns), position % element.columns);
        if row >= element.rows {
            return Ok(());
        }
        let is_flipped =
            self.input.properties.flips_y && element.kind == SemanticKind::POSITION && column == 1;
        let ty = dxil::resources::component_type(self.cx, element.component);
        let mut value = value.map_or(self.cx.zero(ty).into(), |value| self.fit(value, ty));
        if is_flipped {
            value = self.b.fneg(value);
        }
        item.map_or(output, |item| output.vertex(item)).row(row).store_column(
            &mut self.b,
            column,
            value,
        );
        Ok(())
    }

    pub(super) fn emit_vertex(&mut self, inst: Instruction<'_>) -> Result<()> {
        let has_stream = matches!(inst.op, Op::EmitStreamVertex | Op::EndStreamPrimitive);
        let stream = if has_stream { self.globals.integer(inst.word(0)?)? } else { 0 };
        if stream >= STREAMS || self.input.stage() != ShaderKind::GEOMETRY {
            return Err(malformed!("this stage has no stream {stream}"));
        }
        self.shared.streams |= 1 << stream;
        if matches!(inst.op, Op::EndPrimitive | Op::EndStreamPrimitive) {
            self.b.dx().cut_stream(stream as u8);
        } else {
            self.b.dx().emit_stream(stream as u8);
            self.outputs.emits.extend(self.b.last_inst().map(|emit| (emit, stream)));
        }
        Ok(())
    }

    /// Stores the copies, now that all the code is there and it is known which built-ins it writes.
    pub(super) fn flush_outputs(&mut self) -> Result<()> {
        self.declare_written_outputs()?;
        match self.input.stage() {
            ShaderKind::MESH => {}
            ShaderKind::GEOMETRY => {
                let end = self.b.current_block();
                for (emit, stream) in std::mem::take(&mut self.outputs.emits) {
                    self.b.position_before(emit);
                    self.store_outputs(Side::Output, stream, None)?;
                }
                self.b.switch_to(end);
            }
            _ => self.store_outputs(Side::Output, 0, None)?,
        }
        Ok(())
    }

    pub(super) fn declare_written_outputs(&mut self) -> Result<()> {
        if self.shared.interface.is_per_sample && self.input.stage() == ShaderKind::PIXEL {
            self.sample_index()?;
        }
        for varying in 0..self.outputs.copies.len() {
            for position in 0..self.shared.interface.varyings[varying].slots.len() {
                let interface = &mut self.shared.interface;
                let it = &interface.varyings[varying];
                let column = match it.slots[position] {
                    _ if !it.is_output || !it.written[position] => None,
                    Slot::Column(column) => Some(column),
                    Slot::BuiltIn(built_in) => interface.system_value(built_in, true)?,
                };
                if let Some(column) = column {
                    interface.declare(column.port)?;
                    self.copy_of(varying)?;
                }
            }
        }
        self.shared.interface.declare_missing_outputs()
    }

    /// Writes every column of the elements of one side and stream. A hull shader's control point is at `vertex`.
    pub(super) fn store_outputs(
        &mut self,
        side: Side,
        stream: u32,
        vertex: Option<Value>,
    ) -> Result<()> {
        let mut columns = vec![[None; 4]; self.shared.interface.ports.len()];
        for varying in 0..self.outputs.copies.len() {
            let it = &self.shared.interface.varyings[varying];
            let (Some(copy), true) =
                (self.outputs.copies[varying], it.items.is_some() == vertex.is_some())
            else {
                continue;
            };
            let slots: Vec<_> = it.slots.iter().copied().zip(it.written.iter().copied()).collect();
            self.spend(slots.len())?;
            let address = self.address(copy, vertex.as_slice());
            let value = self.b.load(address);
            for ((slot, _), scalar) in slots
                .into_iter()
                .zip(self.b.math().scalars(value))
                .filter(|((_, is_written), _)| *is_written)
            {
                for (column, part) in self.columns_of(slot, scalar)? {
                    if let Some(entry) = columns
                        .get_mut(column.port)
                        .and_then(|port| port.get_mut(usize::from(column.position)))
                    {
                        *entry = Some(part);
                    }
                }
            }
        }
        for (port, values) in columns.into_iter().enumerate() {
            let it = &self.shared.interface.ports[port];
            if it.side == side
                && it.element.stream == stream
                && matches!(it.state, State::Output(_))
            {
                for (position, value) in (0..).zip(values) {
                    self.write_column(Column { port, position }, None, value)?;
                }
            }
        }
        self.spend(1)
    }
}
