//! The offset of each `RDAT` field, shared by the reader and the writer. DXC declares the records in
//! `include/dxc/DxilContainer/RDAT_LibraryTypes.inl`.
//!
//! The pools fill in the order of the calls here, and the validator compares the part byte for byte. So the calls
//! follow the order in which DXC stores the fields, not their offsets.

use dxil_core::{FeatureFlags, ShaderKind, ShaderModel};

use super::codec::{Attribute, Codec, Empty, NULL, Record, Table};
use super::{
    Function, FunctionFlags, Node, NodeId, NodeIo, RdatElement, RdatResource, RdatVersion,
    ResourceFlags, Stage, Subobject, SubobjectData,
};
use crate::error::Result;
use crate::fields::{Slot, bits, byte, half, impl_word, word};

impl_word!(from_bits_retain, bits: FunctionFlags, ResourceFlags);

/// A resource's space, lower bound and upper bound.
pub(crate) const BINDING: [Slot; 3] = [word(12), word(16), word(20)];
pub(super) const FUNCTION_KIND: Slot = word(16);
/// The function's record in the table of its stage.
pub(super) const FUNCTION_DETAILS: Slot = word(48);

/// The row and column of an element that is not packed: -1, cut to the width of each field.
const NOT_PACKED: (u32, u32) = (0xff, 3);

impl RdatResource {
    pub(super) fn layout(&mut self, c: &mut impl Codec) -> Result<()> {
        c.field(word(0), &mut self.class);
        c.field(word(4), &mut self.kind);
        c.field(word(8), &mut self.id);
        c.field(BINDING[0], &mut self.space);
        c.field(BINDING[1], &mut self.lower_bound);
        c.field(BINDING[2], &mut self.upper_bound);
        c.field(word(28), &mut self.flags);
        c.string(word(24), &mut self.name)
    }
}

impl Function {
    pub(super) fn layout(&mut self, c: &mut impl Codec, resource_count: usize) -> Result<()> {
        c.string(word(0), &mut self.name)?;
        c.string(word(4), &mut self.unmangled_name)?;
        c.words(word(8), Empty::Null, &mut self.resources)?;
        if let Some(index) = self.resources.iter().find(|&&index| index as usize >= resource_count)
        {
            let message =
                format!("a function uses resource {index}, but there are {resource_count}");
            return Err(c.invalid(word(8), message));
        }
        c.strings(word(12), Empty::Null, &mut self.dependencies)?;
        c.field(FUNCTION_KIND, &mut self.kind);
        c.field(word(20), &mut self.payload_bytes);
        c.field(word(24), &mut self.attribute_bytes);
        let low = c.exchange(word(28), self.features.bits() as u32);
        let high = c.exchange(word(32), (self.features.bits() >> 32) as u32);
        self.features = FeatureFlags::from_bits_retain(u64::from(high) << 32 | u64::from(low));
        c.field(word(36), &mut self.stage_mask);
        self.min_shader_model = ShaderModel::new(
            c.exchange(bits(40, 4, 4), self.min_shader_model.major()),
            c.exchange(bits(40, 0, 4), self.min_shader_model.minor()),
        );
        // With the shader model, a copy of the stage makes up a target profile.
        c.exchange(half(42), self.kind);
        if c.version() >= RdatVersion::V2 { self.entry_layout(c) } else { Ok(()) }
    }

    fn entry_layout(&mut self, c: &mut impl Codec) -> Result<()> {
        let (kind, has_stages) = (self.kind, c.version() >= RdatVersion::V3);
        c.field(byte(44), &mut self.min_wave_lanes);
        c.field(byte(45), &mut self.max_wave_lanes);
        if !has_stages {
            self.flags &= FunctionFlags::NODE_PROGRAM_ENTRY;
        }
        c.field(half(46), &mut self.flags);
        match Table::of_stage(kind) {
            Some(table) if has_stages => c.record(FUNCTION_DETAILS, table, &mut self.stage),
            None if kind == ShaderKind::NODE => {
                c.record(FUNCTION_DETAILS, Table::Nodes, &mut self.node)
            }
            _ => {
                c.exchange(FUNCTION_DETAILS, NULL);
                Ok(())
            }
        }
    }
}

impl Record for Box<Stage> {
    fn layout(&mut self, c: &mut impl Codec, table: Table) -> Result<()> {
        let Stage { inputs, outputs, patch_or_primitive, num_threads, info } = &mut **self;
        let signatures: &mut [_] = match table {
            Table::Vertex | Table::Pixel | Table::Geometry => &mut [inputs, outputs],
            Table::Hull | Table::Domain => &mut [inputs, outputs, patch_or_primitive],
            Table::Mesh => &mut [outputs, patch_or_primitive],
            _ => &mut [],
        };
        for (signature, offset) in signatures.iter_mut().zip([0, 4, 8]) {
            c.records(word(offset), Table::Elements, signature)?;
        }
        match table {
            Table::Hull => {
                c.field(byte(44), &mut info.input_control_points);
                c.field(byte(45), &mut info.output_control_points);
                c.field(byte(46), &mut info.domain);
                c.field(byte(47), &mut info.tessellator_output);
            }
            Table::Domain => {
                c.field(byte(36), &mut info.input_control_points);
                c.field(byte(37), &mut info.domain);
            }
            Table::Geometry => {
                c.field(byte(24), &mut info.input_primitive);
                c.field(byte(25), &mut info.output_topology);
                // A valid shader has up to 1,024 vertices, which DXC cuts to fit.
                info.max_vertices = c.exchange(byte(26), info.max_vertices & 0xff);
                c.field(byte(27), &mut info.output_stream_mask);
            }
            Table::Compute => {
                c.dimensions(word(0), num_threads)?;
                c.field(word(4), &mut info.group_shared_bytes);
            }
            Table::Mesh => {
                c.dimensions(word(24), num_threads)?;
                c.field(word(28), &mut info.group_shared_bytes);
                c.field(word(32), &mut info.view_dependent_group_shared_bytes);
                c.field(word(36), &mut info.payload_bytes);
                c.field(half(40), &mut info.max_vertices);
                c.field(half(42), &mut info.max_primitives);
                c.field(byte(44), &mut info.mesh_topology);
            }
            Table::Amplification => {
                c.dimensions(word(0), num_threads)?;
                c.field(word(4), &mut info.group_shared_bytes);
                c.field(word(8), &mut info.payload_bytes);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Record for RdatElement {
    fn layout(&mut self, c: &mut impl Codec, _: Table) -> Result<()> {
        c.string(word(0), &mut self.name)?;
        c.words(word(4), Empty::Stored, &mut self.indices)?;
        c.field(byte(8), &mut self.kind);
        c.field(byte(9), &mut self.component);
        c.field(byte(10), &mut self.interpolation);
        let (row, column) = self.start.unwrap_or(NOT_PACKED);
        let start = (c.exchange(byte(11), row), c.exchange(bits(12, 2, 2), column));
        self.start = (start.0 != NOT_PACKED.0).then_some(start);
        self.columns = c.exchange(bits(12, 0, 2), self.columns.wrapping_sub(1)).wrapping_add(1);
        c.field(bits(12, 4, 2), &mut self.stream);
        c.field(bits(13, 0, 4), &mut self.usage_mask);
        c.field(bits(13, 4, 4), &mut self.dynamic_index_mask);
        Ok(())
    }
}

impl Record for Box<Node> {
    fn layout(&mut self, c: &mut impl Codec, _: Table) -> Result<()> {
        c.field(word(0), &mut self.launch);
        c.field(word(4), &mut self.group_shared_bytes);
        let mut attributes = [
            (1, Attribute::Id(&mut self.id)),
            (2, Attribute::Dimensions(&mut self.num_threads)),
            (6, Attribute::Number(&mut self.local_root_arguments_index)),
            (3, Attribute::Id(&mut self.shares_input_of)),
            (4, Attribute::Dimensions(&mut self.dispatch_grid)),
            (5, Attribute::Number(&mut self.max_recursion_depth)),
            (7, Attribute::Dimensions(&mut self.max_dispatch_grid)),
        ];
        c.attributes(word(8), Table::NodeAttributes, &mut attributes)?;
        c.records(word(16), Table::NodeIos, &mut self.inputs)?;
        c.records(word(12), Table::NodeIos, &mut self.outputs)
    }
}

impl Record for NodeIo {
    fn layout(&mut self, c: &mut impl Codec, _: Table) -> Result<()> {
        c.field(word(0), &mut self.flags);
        let mut attributes = [
            (1, Attribute::Id(&mut self.output_id)),
            (6, Attribute::Number(&mut self.array_size)),
            (2, Attribute::Number(&mut self.max_records)),
            (3, Attribute::Number(&mut self.max_records_shared_with)),
            (7, Attribute::Flag(&mut self.allow_sparse_nodes)),
            (4, Attribute::Number(&mut self.record_bytes)),
            (5, Attribute::Grid(&mut self.dispatch_grid)),
            (8, Attribute::Number(&mut self.record_alignment)),
        ];
        c.attributes(word(4), Table::NodeIoAttributes, &mut attributes)
    }
}

impl Record for NodeId {
    fn layout(&mut self, c: &mut impl Codec, _: Table) -> Result<()> {
        c.field(word(4), &mut self.index);
        c.string(word(0), &mut self.name)
    }
}

impl Attribute<'_> {
    /// The value, which follows the kind.
    pub(super) fn layout(&mut self, c: &mut impl Codec) -> Result<()> {
        match self {
            Self::Flag(flag) => c.field(word(4), *flag),
            Self::Number(number) => c.field(word(4), number.get_or_insert_default()),
            Self::Dimensions(sizes) => c.dimensions(word(4), sizes.get_or_insert_default())?,
            Self::Id(id) => c.record(word(4), Table::NodeIds, id)?,
            Self::Grid(grid) => {
                let grid = grid.get_or_insert_default();
                grid.offset = c.exchange(half(4), grid.offset & 0xffff);
                c.field(bits(6, 0, 2), &mut grid.components);
                c.field(bits(6, 2, 14), &mut grid.component);
            }
        }
        Ok(())
    }
}

impl Subobject {
    pub(super) fn layout(&mut self, c: &mut impl Codec) -> Result<()> {
        let kind = c.exchange(word(0), self.data.kind());
        if kind != self.data.kind() {
            self.data = SubobjectData::blank(kind).ok_or_else(|| {
                c.invalid(word(0), format!("a subobject has the unknown kind {}", kind.raw()))
            })?;
        }
        c.string(word(4), &mut self.name)?;
        match &mut self.data {
            SubobjectData::StateObjectConfig(flags) => c.field(word(8), flags),
            SubobjectData::GlobalRootSignature(bytes)
            | SubobjectData::LocalRootSignature(bytes) => c.bytes(word(8), word(12), bytes)?,
            SubobjectData::Association { subobject, exports } => {
                c.string(word(8), subobject)?;
                c.strings(word(12), Empty::Stored, exports)?;
            }
            SubobjectData::ShaderConfig { max_payload_bytes, max_attribute_bytes } => {
                c.field(word(8), max_payload_bytes);
                c.field(word(12), max_attribute_bytes);
            }
            SubobjectData::PipelineConfig { max_recursion_depth } => {
                c.field(word(8), max_recursion_depth);
            }
            SubobjectData::HitGroup { geometry, any_hit, closest_hit, intersection } => {
                c.field(word(8), geometry);
                c.string(word(12), any_hit)?;
                c.string(word(16), closest_hit)?;
                c.string(word(20), intersection)?;
            }
            SubobjectData::PipelineConfig1 { max_recursion_depth, flags } => {
                c.field(word(8), max_recursion_depth);
                c.field(word(12), flags);
            }
        }
        Ok(())
    }
}
