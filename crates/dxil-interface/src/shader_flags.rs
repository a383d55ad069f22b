//! The shader flags in a shader's metadata.

use dxil_core::FeatureFlags;

bitflags::bitflags! {
    /// What a shader needs of the device, and what its author chose. Emitting derives it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ShaderFlags: u64 {
        /// The driver must not optimise.
        const DISABLE_OPTIMIZATIONS = 1 << 0;
        /// The driver must not refactor arithmetic. DXC never sets this.
        const DISABLE_MATH_REFACTORING = 1 << 1;
        /// Double-precision floats.
        const DOUBLES = 1 << 2;
        /// Depth and stencil are tested before the pixel shader runs.
        const EARLY_DEPTH_STENCIL = 1 << 3;
        /// Raw or structured buffers.
        const RAW_AND_STRUCTURED_BUFFERS = 1 << 4;
        /// 16-bit types, of either [precision](dxil_ops::LowPrecision).
        const LOW_PRECISION = 1 << 5;
        /// Division, fused multiply-add and integer conversion of doubles.
        const DOUBLE_EXTENSIONS = 1 << 6;
        /// `msad4`.
        const MSAD = 1 << 7;
        /// Every resource that the shader may reach is bound.
        const ALL_RESOURCES_BOUND = 1 << 8;
        /// Viewport and render target indices from any stage that feeds the rasterizer.
        const VIEWPORT_AND_RT_ARRAY_INDEX = 1 << 9;
        /// `SV_InnerCoverage`.
        const INNER_COVERAGE = 1 << 10;
        /// `SV_StencilRef`.
        const STENCIL_REF = 1 << 11;
        /// Tiled resources.
        const TILED_RESOURCES = 1 << 12;
        /// Typed UAV loads of more than one 32-bit component.
        const TYPED_UAV_LOAD_ADDITIONAL_FORMATS = 1 << 13;
        /// Comparison filtering on feature level 9.
        const LEVEL_9_COMPARISON_FILTERING = 1 << 14;
        /// More than eight UAV slots.
        const UAVS_64 = 1 << 15;
        /// UAVs outside pixel and compute shaders.
        const UAVS_AT_EVERY_STAGE = 1 << 16;
        /// Compute shaders with raw and structured buffers on shader model 4 hardware.
        const RAW_AND_STRUCTURED_VIA_SHADER_4X = 1 << 17;
        /// Rasterizer-ordered views.
        const ROVS = 1 << 18;
        /// Wave operations.
        const WAVE_OPS = 1 << 19;
        /// 64-bit integers.
        const INT64_OPS = 1 << 20;
        /// `SV_ViewID`.
        const VIEW_ID = 1 << 21;
        /// Barycentrics.
        const BARYCENTRICS = 1 << 22;
        /// 16-bit types have exactly 16 bits.
        const NATIVE_LOW_PRECISION = 1 << 23;
        /// `SV_ShadingRate`.
        const SHADING_RATE = 1 << 24;
        /// Ray tracing tier 1.1.
        const RAYTRACING_TIER_1_1 = 1 << 25;
        /// Sampler feedback.
        const SAMPLER_FEEDBACK = 1 << 26;
        /// 64-bit atomics on typed resources.
        const ATOMIC_INT64_ON_TYPED_RESOURCE = 1 << 27;
        /// 64-bit atomics on groupshared memory.
        const ATOMIC_INT64_ON_GROUP_SHARED = 1 << 28;
        /// Derivatives in mesh and amplification shaders.
        const DERIVATIVES_IN_MESH_AND_AMP_SHADERS = 1 << 29;
        /// `ResourceDescriptorHeap`.
        const RESOURCE_DESCRIPTOR_HEAP_INDEXING = 1 << 30;
        /// `SamplerDescriptorHeap`.
        const SAMPLER_DESCRIPTOR_HEAP_INDEXING = 1 << 31;
        /// 64-bit atomics on resources from the descriptor heap.
        const ATOMIC_INT64_ON_HEAP_RESOURCE = 1 << 32;
        /// No two UAVs are the same memory.
        const RESOURCES_MAY_NOT_ALIAS = 1 << 33;
        /// The texture operations of shader model 6.7.
        const ADVANCED_TEXTURE_OPS = 1 << 34;
        /// Writable multisample textures.
        const WRITEABLE_MSAA_TEXTURES = 1 << 35;
        /// `SampleCmpGrad` and `SampleCmpBias`.
        const SAMPLE_CMP_GRADIENT_OR_BIAS = 1 << 37;
        /// `SV_StartVertexLocation` and `SV_StartInstanceLocation`.
        const EXTENDED_COMMAND_INFO = 1 << 38;
        /// A library function takes derivatives.
        const USES_DERIVATIVES = 1 << 39;
        /// A library function needs a thread group.
        const REQUIRES_GROUP = 1 << 40;
    }
}

/// The flags that stand for one feature each.
const FEATURES: [(ShaderFlags, FeatureFlags); 32] = {
    macro_rules! pairs {
        ($($same:ident)*; $($flag:ident => $feature:ident)*) => {
            [
                $((ShaderFlags::$same, FeatureFlags::$same),)*
                $((ShaderFlags::$flag, FeatureFlags::$feature),)*
            ]
        };
    }
    pairs! {
        DOUBLES DOUBLE_EXTENSIONS VIEWPORT_AND_RT_ARRAY_INDEX INNER_COVERAGE STENCIL_REF TILED_RESOURCES
        TYPED_UAV_LOAD_ADDITIONAL_FORMATS LEVEL_9_COMPARISON_FILTERING UAVS_64 UAVS_AT_EVERY_STAGE ROVS
        WAVE_OPS INT64_OPS VIEW_ID BARYCENTRICS SHADING_RATE RAYTRACING_TIER_1_1 SAMPLER_FEEDBACK
        ATOMIC_INT64_ON_TYPED_RESOURCE ATOMIC_INT64_ON_GROUP_SHARED DERIVATIVES_IN_MESH_AND_AMP_SHADERS
        RESOURCE_DESCRIPTOR_HEAP_INDEXING SAMPLER_DESCRIPTOR_HEAP_INDEXING ATOMIC_INT64_ON_HEAP_RESOURCE
        ADVANCED_TEXTURE_OPS WRITEABLE_MSAA_TEXTURES SAMPLE_CMP_GRADIENT_OR_BIAS EXTENDED_COMMAND_INFO
        USES_DERIVATIVES REQUIRES_GROUP;
        MSAD => SHADER_EXTENSIONS
        RAW_AND_STRUCTURED_VIA_SHADER_4X => RAW_AND_STRUCTURED_BUFFERS
    }
};

impl ShaderFlags {
    /// These flags if `condition` holds, and otherwise none.
    #[inline]
    #[must_use]
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// What a device must support for these flags: the `SFI0` part.
    pub fn features(self) -> FeatureFlags {
        let present = FEATURES.iter().filter(|(flag, _)| self.contains(*flag));
        let mut features: FeatureFlags = present.map(|&(_, feature)| feature).collect();
        if self.contains(Self::LOW_PRECISION | Self::NATIVE_LOW_PRECISION) {
            features |= FeatureFlags::NATIVE_LOW_PRECISION;
        } else if self.contains(Self::LOW_PRECISION) {
            features |= FeatureFlags::MINIMUM_PRECISION;
        }
        features
    }
}
