//! The registers that wgpu-hal 31 gives a pipeline layout, in `create_pipeline_layout` of its `dx12/device.rs`.
//!
//! Each class counts up from 0 across all groups, in space 0. Within a group, the descriptor table comes first, then
//! the buffer of sampler indices, the uniform buffers with dynamic offsets, and the offsets of storage buffers.

use dxil_naga::v31::DIRECT3D_DISPATCH_LIMITS;
use dxil_naga::v31::naga::ResourceBinding;
use dxil_naga::v31::naga::back::hlsl::{self, BindTarget};
use wgpu_types::{BindGroupLayoutEntry, BindingType, BufferBindingType};

use crate::PipelineLayout;

/// The samplers of one heap. Comparison samplers see the same heap through the registers that follow.
const SAMPLER_HEAP_SIZE: u32 = 2048;

/// The next free register of a class.
#[derive(Default)]
struct Counter(BindTarget);

impl Counter {
    fn take(&mut self, count: u32) -> BindTarget {
        let first = self.0;
        self.0.register += count;
        first
    }

    fn take_for(&mut self, entry: &BindGroupLayoutEntry) -> BindTarget {
        let binding_array_size = entry.count.map(u32::from);
        BindTarget { binding_array_size, ..self.take(binding_array_size.unwrap_or(1)) }
    }
}

pub(super) fn is_root_descriptor(entry: &BindGroupLayoutEntry) -> bool {
    entry.ty.has_dynamic_offset()
        && matches!(entry.ty, BindingType::Buffer { ty: BufferBindingType::Uniform, .. })
}

/// `layout` must have passed its own check, which rules out overflow.
pub(super) fn assign(layout: &PipelineLayout) -> hlsl::Options {
    let mut heaps = Counter::default();
    let mut options = hlsl::Options {
        fake_missing_bindings: false,
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: heaps.take(SAMPLER_HEAP_SIZE),
            comparison_samplers: heaps.take(SAMPLER_HEAP_SIZE),
        },
        task_dispatch_limits: Some(DIRECT3D_DISPATCH_LIMITS),
        ..Default::default()
    };
    let [mut cbv, mut srv, mut uav] = <[Counter; 3]>::default();
    if layout.immediate_size() != 0 {
        options.immediates_target = Some(cbv.take(1));
        cbv.0.space = 1;
    }
    for (group, entries) in (0..).zip(layout.bind_groups()) {
        let at = |entry: &BindGroupLayoutEntry| ResourceBinding { group, binding: entry.binding };
        let (mut samplers, mut dynamic_offsets) = (Counter::default(), 0);
        for entry in entries.iter().filter(|entry| !is_root_descriptor(entry)) {
            let counter = match entry.ty {
                BindingType::ExternalTexture => {
                    let count = entry.count.map_or(1, u32::from);
                    let planes = [(); 3].map(|()| srv.take(count));
                    let target =
                        hlsl::ExternalTextureBindTarget { planes, params: cbv.take(count) };
                    options.external_texture_binding_map.insert(at(entry), target);
                    continue;
                }
                // A position in the group's index buffer, where `create_bind_group` puts every element of an
                // array. wgpu's own shaders count an array as one, and so misread the samplers after it.
                BindingType::Sampler(_) => &mut samplers,
                BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => &mut cbv,
                BindingType::Buffer {
                    ty: BufferBindingType::Storage { read_only: false }, ..
                }
                | BindingType::StorageTexture { .. } => &mut uav,
                BindingType::Buffer { .. }
                | BindingType::Texture { .. }
                | BindingType::AccelerationStructure { .. } => &mut srv,
            };
            let mut target = counter.take_for(entry);
            if entry.ty.has_dynamic_offset() {
                target.dynamic_storage_buffer_offsets_index = Some(dynamic_offsets);
                dynamic_offsets += 1;
            }
            options.binding_map.insert(at(entry), target);
        }
        if samplers.0.register != 0 {
            let key = hlsl::SamplerIndexBufferKey { group };
            options.sampler_buffer_binding_map.insert(key, srv.take(1));
        }
        for entry in entries.iter().filter(|entry| is_root_descriptor(entry)) {
            let target = BindTarget { restrict_indexing: true, ..cbv.take(1) };
            options.binding_map.insert(at(entry), target);
        }
        if dynamic_offsets != 0 {
            let BindTarget { space, register, .. } = cbv.take(1);
            let target = hlsl::OffsetsBindTarget { space, register, size: dynamic_offsets };
            options.dynamic_storage_buffer_offsets_targets.insert(group, target);
        }
    }
    options.special_constants_binding = Some(cbv.take(1));
    options
}
