//! Declaring the inputs and outputs of a work graph node, and accessing their records from its code.

use dxil_core::{ComponentType, NodeIoFlags as Flags, NodeLaunchType};
use dxil_ir::{AddressSpace, Builder, Context, DataLayout, IntoValue, Type, TypeKind, Value};
use dxil_ops::{BuilderExt, DxType};

use crate::{DispatchGridField, Node, NodeId, NodeIo, NodeRecord, Result, invalid};

/// The declared record type, until the node lays it out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Declared {
    ty: Option<Type>,
    grid_field: Option<usize>,
}

impl NodeIo {
    /// An input whose records are of the struct type `record`, or with `None` hold no data.
    pub fn input(record: impl Into<Option<Type>>) -> Self {
        let ty = record.into();
        let flags = if ty.is_some() { Flags::INPUT } else { Flags::INPUT | Flags::EMPTY_RECORD };
        Self { flags, declared: Declared { ty, grid_field: None }, ..Self::default() }
    }

    /// An output to the node `target`, to which a thread group sends at most `max_records`. They are of the
    /// struct type `record`, or with `None` hold no data.
    pub fn output(target: NodeId, record: impl Into<Option<Type>>, max_records: u32) -> Self {
        let io = Self::input(record);
        let access = if io.declared.ty.is_some() { Flags::READ_WRITE } else { Flags::EMPTY_RECORD };
        Self { flags: Flags::OUTPUT | access, output_id: Some(target), max_records, ..io }
    }

    /// With more flags, such as `READ_WRITE` for an input whose records the node writes to.
    #[must_use]
    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// With the record's field at `position` as `SV_DispatchGrid`: one to three integers of 16 or 32 bits.
    #[must_use]
    pub fn with_dispatch_grid_field(self, position: usize) -> Self {
        Self { declared: Declared { grid_field: Some(position), ..self.declared }, ..self }
    }

    /// As an array of `size` outputs. With `None` it is unbounded, and so may have gaps.
    #[must_use]
    pub fn with_array(self, size: Option<u32>) -> Self {
        let allow_sparse_nodes = self.allow_sparse_nodes || size.is_none();
        Self {
            array_size: size.unwrap_or(u32::MAX),
            allow_sparse_nodes,
            ..self.with_flags(Flags::NODE_ARRAY)
        }
    }

    /// With no budget of its own: its records count against those of `other`.
    #[must_use]
    pub fn with_budget_of(self, other: NodeOutput) -> Self {
        Self { max_records: 0, max_records_shared_with: Some(other.0.position), ..self }
    }
}

impl Declared {
    fn lay_out(self, cx: &Context, layout: &DataLayout<'_>) -> Result<Option<NodeRecord>> {
        let Some(ty) = self.ty else { return Ok(None) };
        let bytes = |count: Option<u64>| u32::try_from(count?).ok();
        let is_struct = matches!(cx.type_kind(ty), TypeKind::Struct { .. });
        let (true, Some(size), Some(alignment)) =
            (is_struct, bytes(layout.size_of(ty)), bytes(layout.align_of(ty)))
        else {
            return Err(invalid!(
                "a record is a struct of under 4 GiB, and `{}` is not",
                ty.display(cx)
            ));
        };
        let grid = |position: usize| {
            let field = cx.member_type(ty, position as u64)?;
            let (component, count) = match cx.type_kind(field) {
                TypeKind::Array { element, len, .. } => (element, u32::try_from(len).ok()?),
                _ => (cx.scalar_type(field), cx.vector_len(field).unwrap_or(1)),
            };
            let component = match (cx.int_bits(component)?, count) {
                (16, 1..=3) => ComponentType::U16,
                (32, 1..=3) => ComponentType::U32,
                _ => return None,
            };
            Some(DispatchGridField::new(
                bytes(layout.field_offset(ty, position))?,
                component,
                count,
            ))
        };
        let mut record = NodeRecord { size, alignment, ..NodeRecord::default() };
        if let Some(position) = self.grid_field {
            record.dispatch_grid = Some(grid(position).ok_or_else(|| {
                let ty = ty.display(cx);
                invalid!("field {position} of `{ty}` is not 1 to 3 integers of 16 or 32 bits")
            })?);
        }
        Ok(Some(record))
    }
}

impl Node {
    /// Lays out the records of an [input](NodeIo::input), and adds it with the kind that the launch type takes.
    ///
    /// # Errors
    ///
    /// If the node has an input already, `input` is an output, or its record type is not a valid one.
    pub fn add_input(
        &mut self,
        cx: &Context,
        layout: &DataLayout<'_>,
        mut input: NodeIo,
    ) -> Result<NodeInput> {
        if !input.flags.contains(Flags::INPUT) || !self.inputs.is_empty() {
            return Err(invalid!("a node has one input, which `NodeIo::input` makes"));
        }
        input.flags |= match self.launch {
            _ if input.flags.contains(Flags::EMPTY_RECORD) => Flags::empty(),
            NodeLaunchType::COALESCING => Flags::GROUP_RECORD,
            NodeLaunchType::THREAD => Flags::THREAD_RECORD,
            _ => Flags::DISPATCH_RECORD,
        };
        add_port(cx, layout, &mut self.inputs, input).map(NodeInput)
    }

    /// Lays out the records of an [output](NodeIo::output), and adds it.
    ///
    /// # Errors
    ///
    /// If `output` is an input, or its record type is not a valid one.
    pub fn add_output(
        &mut self,
        cx: &Context,
        layout: &DataLayout<'_>,
        output: NodeIo,
    ) -> Result<NodeOutput> {
        if !output.flags.contains(Flags::OUTPUT) {
            return Err(invalid!("an output of a node is made by `NodeIo::output`"));
        }
        add_port(cx, layout, &mut self.outputs, output).map(NodeOutput)
    }
}

fn add_port(
    cx: &Context,
    layout: &DataLayout<'_>,
    list: &mut Vec<NodeIo>,
    mut io: NodeIo,
) -> Result<Port> {
    let declared = std::mem::take(&mut io.declared);
    io.record = declared.lay_out(cx, layout)?.or(io.record);
    let size = io.record.as_ref().map_or(0, |record| record.size);
    let port = Port { position: list.len() as u32, flags: io.flags, size, ty: declared.ty };
    list.push(io);
    Ok(port)
}

/// What handles need to know of an input or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Port {
    position: u32,
    flags: Flags,
    size: u32,
    ty: Option<Type>,
}

impl Port {
    #[track_caller]
    fn annotate_node(self, b: &mut Builder<'_>, handle: Value) -> NodeHandle {
        let info = DxType::NodeInfo.constant(b.context(), &[self.flags.bits(), self.size]);
        NodeHandle { value: b.dx().annotate_node_handle(handle, info), port: self }
    }

    #[track_caller]
    fn annotate_records(self, b: &mut Builder<'_>, handle: Value, flags: Flags) -> NodeRecords {
        let info = DxType::NodeRecordInfo.constant(b.context(), &[flags.bits(), self.size]);
        NodeRecords { value: b.dx().annotate_node_record_handle(handle, info), ty: self.ty }
    }
}

/// A node's input, for making a handle in its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeInput(Port);

impl NodeInput {
    /// Emits a handle to the records that the thread or its group received.
    #[track_caller]
    pub fn records(self, b: &mut Builder<'_>) -> NodeRecords {
        let handle = b.dx().create_node_input_record_handle(self.0.position);
        self.0.annotate_records(b, handle, self.0.flags)
    }
}

/// A node's output, or an array of them, for making handles in its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeOutput(Port);

impl NodeOutput {
    /// Emits a handle to the output.
    #[track_caller]
    pub fn handle(self, b: &mut Builder<'_>) -> NodeHandle {
        let handle = b.dx().create_node_output_handle(self.0.position);
        self.0.annotate_node(b, handle)
    }

    /// Emits a handle to one output of an array.
    #[track_caller]
    pub fn handle_at(self, b: &mut Builder<'_>, index: impl IntoValue) -> NodeHandle {
        let array = self.handle(b);
        let element = b.dx().index_node_handle(array.value, index);
        self.0.annotate_node(b, element)
    }
}

/// A handle to an output in a node's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeHandle {
    value: Value,
    port: Port,
}

impl NodeHandle {
    /// The handle, for ops such as `increment_output_count`, which sends records that hold no data.
    pub fn value(self) -> Value {
        self.value
    }

    /// Allocates `count` records for this thread. [`NodeRecords::complete`] sends them.
    #[track_caller]
    pub fn thread_records(self, b: &mut Builder<'_>, count: impl IntoValue) -> NodeRecords {
        self.allocate(b, count, Flags::THREAD_RECORD)
    }

    /// Allocates `count` records for the whole thread group. [`NodeRecords::complete`] sends them.
    #[track_caller]
    pub fn group_records(self, b: &mut Builder<'_>, count: impl IntoValue) -> NodeRecords {
        self.allocate(b, count, Flags::GROUP_RECORD)
    }

    #[track_caller]
    fn allocate(self, b: &mut Builder<'_>, count: impl IntoValue, owner: Flags) -> NodeRecords {
        let handle =
            b.dx().allocate_node_output_records(self.value, count, owner == Flags::THREAD_RECORD);
        self.port.annotate_records(b, handle, self.port.flags.difference(Flags::NODE_ARRAY) | owner)
    }
}

/// A handle to input or output records in a node's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeRecords {
    value: Value,
    ty: Option<Type>,
}

impl NodeRecords {
    /// The handle, for ops such as `get_input_record_count`.
    pub fn value(self) -> Value {
        self.value
    }

    /// Emits a pointer to one record. Records that hold no data fail the builder.
    #[track_caller]
    pub fn get(self, b: &mut Builder<'_>, index: impl IntoValue) -> Value {
        let cx = b.context();
        let pointer = cx.pointer_in(self.ty.unwrap_or(cx.i8()), AddressSpace::NODE_RECORD);
        match self.ty {
            Some(_) => b.dx().get_node_record_ptr(pointer, self.value, index),
            None => b.fail(pointer, "these records hold no data"),
        }
    }

    /// Sends output records. They cannot be used afterwards.
    #[track_caller]
    pub fn complete(self, b: &mut Builder<'_>) {
        b.dx().output_complete(self.value);
    }
}
