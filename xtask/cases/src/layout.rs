//! The registers that the cases are compiled for.

use dxil_naga::v31::naga::back::{TaskDispatchLimits, hlsl};
use dxil_naga::v31::naga::{AddressSpace, ArraySize, ImageClass, Module, StorageAccess, TypeInner};

/// Low, so that a case can reach them.
const DISPATCH_LIMITS: TaskDispatchLimits =
    TaskDispatchLimits { max_mesh_workgroups_per_dim: 8, max_mesh_workgroups_total: 24 };

/// Bindings like those of wgpu's pipeline layouts: each class counts its registers up in one space. Every
/// other buffer has a dynamic offset, and every optional register is there.
pub fn wgpu_layout(module: &Module) -> hlsl::Options {
    /// The size that a binding array without one is given.
    const ARRAY_SIZE: u32 = 5;
    let target = |space, register| hlsl::BindTarget { space, register, ..Default::default() };
    let take = |next: &mut u32, count: u32| target(0, std::mem::replace(next, *next + count));
    let (mut b, mut t, mut u) = (0, 0, 0);
    let mut layout = hlsl::Options {
        fake_missing_bindings: false,
        immediates_target: Some(take(&mut b, 1)),
        special_constants_binding: Some(take(&mut b, 1)),
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: target(0, 0),
            comparison_samplers: target(0, 2048),
        },
        task_dispatch_limits: Some(DISPATCH_LIMITS),
        ..Default::default()
    };
    let mut samplers = 0;
    for (_, global) in module.global_variables.iter() {
        let Some(at) = global.binding else { continue };
        let (inner, size) = match module.types[global.ty].inner {
            TypeInner::BindingArray { base, size: ArraySize::Constant(size) } => {
                (&module.types[base].inner, Some(size.get()))
            }
            TypeInner::BindingArray { base, .. } => (&module.types[base].inner, Some(ARRAY_SIZE)),
            ref inner => (inner, None),
        };
        if inner.is_external_image() {
            let planes = [(); 3].map(|()| take(&mut t, 1));
            let target = hlsl::ExternalTextureBindTarget { planes, params: take(&mut b, 1) };
            layout.external_texture_binding_map.insert(at, target);
            continue;
        }
        let next = match (global.space, inner) {
            (AddressSpace::Uniform, _) => &mut b,
            (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => {
                &mut u
            }
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => &mut u,
            (_, TypeInner::Sampler { .. }) => {
                let key = hlsl::SamplerIndexBufferKey { group: at.group };
                layout.sampler_buffer_binding_map.entry(key).or_insert_with(|| take(&mut t, 1));
                &mut samplers
            }
            _ => &mut t,
        };
        let mut own =
            hlsl::BindTarget { binding_array_size: size, ..take(next, size.unwrap_or(1)) };
        let is_dynamic = at.binding % 2 == 1 && size.is_none();
        own.restrict_indexing = is_dynamic && global.space == AddressSpace::Uniform;
        if is_dynamic && matches!(global.space, AddressSpace::Storage { .. }) {
            let new = || hlsl::OffsetsBindTarget {
                space: 0,
                register: take(&mut b, 1).register,
                size: 0,
            };
            let offsets =
                layout.dynamic_storage_buffer_offsets_targets.entry(at.group).or_insert_with(new);
            own.dynamic_storage_buffer_offsets_index = Some(offsets.size);
            offsets.size += 1;
        }
        layout.binding_map.insert(at, own);
    }
    layout
}
