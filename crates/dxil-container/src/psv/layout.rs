//! The offset of each `PSV0` field, shared by the reader and the writer. DXC declares the structs in
//! `include/dxc/DxilContainer/DxilPipelineStateValidation.h`.

use dxil_core::ShaderKind;

use super::{PipelineState, PsvElement, PsvResource, PsvVersion, ResourceType};
use crate::fields::{Fields, Slot, bits, byte, half, impl_word, word};

impl_word!(from_raw, raw: ResourceType);

/// The size of the runtime info in each version, which is all that tells the versions apart.
pub(super) const INFO_SIZES: [usize; 5] = [24, 36, 48, 52, 56];
/// A resource's space, lower bound and upper bound.
pub(crate) const BINDING: [Slot; 3] = [word(4), word(8), word(12)];
pub(super) const ELEMENT_SIZE: usize = 16;

impl PsvVersion {
    pub(super) fn resource_size(self) -> usize {
        if self >= Self::V2 { 24 } else { 16 }
    }
}

/// The fields of the runtime info that refer to the tables after it.
#[derive(Default)]
pub(super) struct InfoLinks {
    pub(super) element_counts: [u32; 3],
    pub(super) entry_name: u32,
}

/// Where an element's name and indices are in their tables.
#[derive(Default)]
pub(super) struct ElementLinks {
    pub(super) name: u32,
    pub(super) indices: u32,
    pub(super) rows: u32,
}

impl PipelineState {
    pub(super) fn layout(&mut self, f: &mut Fields, links: &mut InfoLinks) {
        if self.version >= PsvVersion::V1 {
            f.field(byte(24), &mut self.kind);
        }
        self.stage_layout(f);
        f.field(word(16), &mut self.min_wave_lanes);
        f.field(word(20), &mut self.max_wave_lanes);
        f.field(byte(25), &mut self.uses_view_id);
        if matches!(self.kind, ShaderKind::HULL | ShaderKind::DOMAIN | ShaderKind::MESH) {
            f.field(byte(26), &mut self.patch_or_primitive_vectors);
        }
        for (at, count) in (28..).zip(&mut links.element_counts) {
            f.field(byte(at), count);
        }
        f.field(byte(31), &mut self.input_vectors);
        for (at, count) in (32..).zip(&mut self.output_vectors) {
            f.field(byte(at), count);
        }
        for (at, count) in (36..).step_by(4).zip(&mut self.num_threads) {
            f.field(word(at), count);
        }
        f.field(word(48), &mut links.entry_name);
        f.field(word(52), &mut self.group_shared_bytes);
    }

    fn stage_layout(&mut self, f: &mut Fields) {
        let stage = &mut self.stage;
        match self.kind {
            ShaderKind::VERTEX => f.field(byte(0), &mut stage.output_position),
            ShaderKind::HULL => {
                f.field(word(0), &mut stage.input_control_points);
                f.field(word(4), &mut stage.output_control_points);
                f.field(word(8), &mut stage.domain);
                f.field(word(12), &mut stage.tessellator_output);
            }
            ShaderKind::DOMAIN => {
                f.field(word(0), &mut stage.input_control_points);
                f.field(byte(4), &mut stage.output_position);
                f.field(word(8), &mut stage.domain);
            }
            ShaderKind::GEOMETRY => {
                f.field(word(0), &mut stage.input_primitive);
                f.field(word(4), &mut stage.output_topology);
                f.field(word(8), &mut stage.output_stream_mask);
                f.field(byte(12), &mut stage.output_position);
                f.field(half(26), &mut stage.max_vertices);
            }
            ShaderKind::PIXEL => {
                f.field(byte(0), &mut stage.depth_output);
                f.field(byte(1), &mut stage.sample_frequency);
            }
            ShaderKind::MESH => {
                f.field(word(0), &mut stage.group_shared_bytes);
                f.field(word(4), &mut stage.view_dependent_group_shared_bytes);
                f.field(word(8), &mut stage.payload_bytes);
                f.field(half(12), &mut stage.max_vertices);
                f.field(half(14), &mut stage.max_primitives);
                f.field(byte(27), &mut stage.mesh_topology);
            }
            ShaderKind::AMPLIFICATION => f.field(word(0), &mut stage.payload_bytes),
            _ => {}
        }
    }

    /// The masks and tables that this shader stores, in order, each with its length in words.
    ///
    /// The vector counts must have been through [`layout`](Self::layout), which bounds them.
    pub(super) fn dependency_layout(&mut self) -> Vec<(&mut Vec<u32>, usize)> {
        let mask = |outputs: u32| outputs.div_ceil(8) as usize;
        let table = |inputs: u32, outputs| inputs as usize * 4 * mask(outputs);
        let (kind, inputs, patch) =
            (self.kind, self.input_vectors, self.patch_or_primitive_vectors);
        let streams = &self.output_vectors[..if kind == ShaderKind::GEOMETRY { 4 } else { 1 }];
        let all = &mut self.dependencies;

        let mut stored = Vec::new();
        if self.uses_view_id {
            stored.extend(all.view_to_outputs.iter_mut().zip(streams.iter().copied().map(mask)));
            if matches!(kind, ShaderKind::HULL | ShaderKind::MESH) {
                stored.push((&mut all.view_to_patch_or_primitive, mask(patch)));
            }
        }
        if kind != ShaderKind::MESH {
            let lengths = streams.iter().map(|&outputs| table(inputs, outputs));
            stored.extend(all.inputs_to_outputs.iter_mut().zip(lengths));
        }
        match kind {
            ShaderKind::HULL => stored.push((&mut all.inputs_to_patch, table(inputs, patch))),
            ShaderKind::DOMAIN => {
                stored.push((&mut all.patch_to_outputs, table(patch, streams[0])))
            }
            _ => {}
        }
        stored
    }
}

impl PsvResource {
    pub(super) fn layout(&mut self, f: &mut Fields) {
        f.field(word(0), &mut self.resource_type);
        f.field(BINDING[0], &mut self.space);
        f.field(BINDING[1], &mut self.lower_bound);
        f.field(BINDING[2], &mut self.upper_bound);
        f.field(word(16), &mut self.kind);
        f.field(bits(20, 0, 1), &mut self.used_by_atomic64);
    }
}

impl PsvElement {
    pub(super) fn layout(&mut self, f: &mut Fields, links: &mut ElementLinks) {
        f.field(word(0), &mut links.name);
        f.field(word(4), &mut links.indices);
        f.field(byte(8), &mut links.rows);
        f.field(bits(10, 0, 4), &mut self.columns);
        if f.exchange(bits(10, 6, 1), self.start.is_some()) {
            let (row, column) = self.start.get_or_insert_default();
            f.field(byte(9), row);
            f.field(bits(10, 4, 2), column);
        }
        f.field(byte(11), &mut self.kind);
        f.field(byte(12), &mut self.register_type);
        f.field(byte(13), &mut self.interpolation);
        f.field(bits(14, 0, 4), &mut self.dynamic_index_mask);
        f.field(bits(14, 4, 2), &mut self.stream);
    }
}
