//! The properties of a work graph node, and of its inputs and outputs.

use dxil_core::{ComponentType, NodeIoFlags, NodeLaunchType};
use dxil_ir::record::{Field, Tagged, numbers};
use dxil_ir::{Context, Metadata};

use crate::{DispatchGridField, Node, NodeId, NodeIo, NodeRecord, PropertyTag as Tag, Result};

/// The tags of an input or an output.
mod io_tag {
    pub(super) const OUTPUT_ID: u32 = 0;
    pub(super) const FLAGS: u32 = 1;
    pub(super) const RECORD: u32 = 2;
    pub(super) const MAX_RECORDS: u32 = 3;
    pub(super) const MAX_RECORDS_SHARED_WITH: u32 = 4;
    pub(super) const ARRAY_SIZE: u32 = 5;
    pub(super) const ALLOW_SPARSE_NODES: u32 = 6;
}

/// The tags of a record's layout.
mod record_tag {
    pub(super) const SIZE: u32 = 0;
    pub(super) const DISPATCH_GRID: u32 = 1;
    pub(super) const ALIGNMENT: u32 = 2;
}

/// An index that is -1 when there is none.
fn read_index(field: Field<'_>) -> Result<Option<u32>> {
    Ok(Some(field.u32()?).filter(|index| index.cast_signed() >= 0))
}

fn read_id(field: Field<'_>) -> Result<Option<NodeId>> {
    let [name, index] = field.first_fields(["node name", "node index"])?;
    Ok(Some(NodeId::new(name.string()?, index.u32()?)))
}

fn write_id(cx: &Context, id: Option<&NodeId>) -> Option<Metadata> {
    id.map(|id| cx.md_tuple([cx.md_string(&id.name), cx.md_constant(id.index)]))
}

/// Reads a property into `node`, and returns whether a node has such a property.
pub(super) fn read_property(node: &mut Node, tag: Tag, field: Field<'_>) -> Result<bool> {
    let list = |name| {
        let read = |(position, io)| {
            read_io(io).map_err(|error| error.within(format_args!("{name} {position}")))
        };
        field.items(name)?.enumerate().map(read).collect::<Result<Vec<_>>>()
    };
    match tag {
        Tag::NODE_LAUNCH => node.launch = NodeLaunchType::from_raw(field.u32()?),
        Tag::NODE_IS_PROGRAM_ENTRY => node.is_program_entry = field.bool()?,
        Tag::NODE_ID => node.id = read_id(field)?,
        Tag::NODE_LOCAL_ROOT_ARGUMENTS => node.local_root_arguments_index = read_index(field)?,
        Tag::NODE_SHARES_INPUT_OF => node.shares_input_of = read_id(field)?,
        Tag::NODE_DISPATCH_GRID => node.dispatch_grid = Some(field.extent()?),
        Tag::NODE_MAX_DISPATCH_GRID => node.max_dispatch_grid = Some(field.extent()?),
        Tag::NODE_MAX_RECURSION_DEPTH => node.max_recursion_depth = field.u32()?,
        // A second list adds to the first, as in DXC.
        Tag::NODE_INPUTS => node.inputs.extend(list("node input")?),
        Tag::NODE_OUTPUTS => node.outputs.extend(list("node output")?),
        _ => return Ok(false),
    }
    Ok(true)
}

/// All but the launch type, the wave size and the thread group size.
pub(super) fn write_properties(properties: &mut Tagged<'_>, node: &Node) {
    let cx = properties.cx;
    let list = |list: &[NodeIo]| {
        (!list.is_empty()).then(|| cx.md_tuple(list.iter().map(|io| write_io(cx, io))))
    };
    properties.unless_zero(Tag::NODE_IS_PROGRAM_ENTRY, node.is_program_entry);
    properties.node(Tag::NODE_ID, write_id(cx, node.id.as_ref()));
    let arguments = node.local_root_arguments_index.unwrap_or(u32::MAX);
    properties.constant(Tag::NODE_LOCAL_ROOT_ARGUMENTS, arguments);
    properties.node(Tag::NODE_SHARES_INPUT_OF, write_id(cx, node.shares_input_of.as_ref()));
    properties.node(Tag::NODE_DISPATCH_GRID, node.dispatch_grid.map(|grid| numbers(cx, grid)));
    properties
        .node(Tag::NODE_MAX_DISPATCH_GRID, node.max_dispatch_grid.map(|grid| numbers(cx, grid)));
    properties.unless_zero(Tag::NODE_MAX_RECURSION_DEPTH, node.max_recursion_depth);
    properties.node(Tag::NODE_INPUTS, list(&node.inputs));
    properties.node(Tag::NODE_OUTPUTS, list(&node.outputs));
}

fn read_io(list: Field<'_>) -> Result<NodeIo> {
    let mut io = NodeIo::default();
    for property in list.tagged()? {
        let (tag, value) = property?;
        let field = |name| Field::new(list.cx, value, name);
        match tag {
            io_tag::OUTPUT_ID => io.output_id = read_id(field("output id"))?,
            io_tag::FLAGS => io.flags = NodeIoFlags::from_bits_retain(field("flag word").u32()?),
            io_tag::RECORD => io.record = Some(read_record(field("record layout"))?),
            io_tag::MAX_RECORDS => io.max_records = field("record count").u32()?,
            io_tag::MAX_RECORDS_SHARED_WITH => {
                io.max_records_shared_with = read_index(field("shared output"))?
            }
            io_tag::ARRAY_SIZE => io.array_size = field("array size").u32()?,
            io_tag::ALLOW_SPARSE_NODES => io.allow_sparse_nodes = field("sparse flag").bool()?,
            _ => io.other_properties.push((tag, value)),
        }
    }
    Ok(io)
}

fn write_io(cx: &Context, io: &NodeIo) -> Option<Metadata> {
    let mut list = Tagged::new(cx);
    list.constant(io_tag::FLAGS, io.flags.bits());
    list.node(io_tag::RECORD, io.record.as_ref().and_then(|record| write_record(cx, record)));
    if io.max_records != 0 || io.flags.contains(NodeIoFlags::OUTPUT) {
        list.constant(io_tag::MAX_RECORDS, io.max_records);
    }
    list.unless_zero(io_tag::ARRAY_SIZE, io.array_size);
    list.node(
        io_tag::MAX_RECORDS_SHARED_WITH,
        io.max_records_shared_with.map(|other| cx.md_constant(other)),
    );
    list.unless_zero(io_tag::ALLOW_SPARSE_NODES, io.allow_sparse_nodes);
    list.node(io_tag::OUTPUT_ID, write_id(cx, io.output_id.as_ref()));
    list.extend(&io.other_properties);
    list.finish()
}

fn read_record(list: Field<'_>) -> Result<NodeRecord> {
    let mut record = NodeRecord::default();
    for property in list.tagged()? {
        let (tag, value) = property?;
        let field = |name| Field::new(list.cx, value, name);
        match tag {
            record_tag::SIZE => record.size = field("record size").u32()?,
            record_tag::ALIGNMENT => record.alignment = field("record alignment").u32()?,
            record_tag::DISPATCH_GRID => {
                let [offset, ty, components] = field("`SV_DispatchGrid`").fields([
                    "grid's offset",
                    "grid's type",
                    "grid's component count",
                ])?;
                let ty = ComponentType::from_raw(ty.u32()?);
                record.dispatch_grid =
                    Some(DispatchGridField::new(offset.u32()?, ty, components.u32()?));
            }
            _ => record.other_properties.push((tag, value)),
        }
    }
    Ok(record)
}

fn write_record(cx: &Context, record: &NodeRecord) -> Option<Metadata> {
    let grid =
        |grid: DispatchGridField| numbers(cx, [grid.offset, grid.component.raw(), grid.components]);
    let mut list = Tagged::new(cx);
    list.constant(record_tag::SIZE, record.size);
    list.node(record_tag::DISPATCH_GRID, record.dispatch_grid.map(grid));
    list.unless_zero(record_tag::ALIGNMENT, record.alignment);
    list.extend(&record.other_properties);
    list.finish()
}
