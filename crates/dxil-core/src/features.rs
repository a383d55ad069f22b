//! The optional hardware features that a shader needs.

bitflags::bitflags! {
    /// What a device must support to run a shader: the `SFI0` part, and each function's word in `RDAT`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FeatureFlags: u64 {
        /// Double-precision floats.
        const DOUBLES = 1 << 0;
        /// Compute shaders with raw and structured buffers on shader model 4 hardware.
        const RAW_AND_STRUCTURED_BUFFERS = 1 << 1;
        /// UAVs outside pixel and compute shaders.
        const UAVS_AT_EVERY_STAGE = 1 << 2;
        /// More than eight UAV slots.
        const UAVS_64 = 1 << 3;
        /// Minimum-precision types.
        const MINIMUM_PRECISION = 1 << 4;
        /// Division, fused multiply-add and integer conversion of doubles.
        const DOUBLE_EXTENSIONS = 1 << 5;
        /// `msad4`.
        const SHADER_EXTENSIONS = 1 << 6;
        /// Comparison filtering on feature level 9.
        const LEVEL_9_COMPARISON_FILTERING = 1 << 7;
        /// Tiled resources.
        const TILED_RESOURCES = 1 << 8;
        /// `SV_StencilRef`.
        const STENCIL_REF = 1 << 9;
        /// `SV_InnerCoverage`.
        const INNER_COVERAGE = 1 << 10;
        /// Typed UAV loads of more than one 32-bit component.
        const TYPED_UAV_LOAD_ADDITIONAL_FORMATS = 1 << 11;
        /// Rasterizer-ordered views.
        const ROVS = 1 << 12;
        /// Viewport and render target indices from any stage that feeds the rasterizer.
        const VIEWPORT_AND_RT_ARRAY_INDEX = 1 << 13;
        /// Wave operations.
        const WAVE_OPS = 1 << 14;
        /// 64-bit integers.
        const INT64_OPS = 1 << 15;
        /// `SV_ViewID`.
        const VIEW_ID = 1 << 16;
        /// Barycentrics.
        const BARYCENTRICS = 1 << 17;
        /// True 16-bit types.
        const NATIVE_LOW_PRECISION = 1 << 18;
        /// `SV_ShadingRate`.
        const SHADING_RATE = 1 << 19;
        /// Ray tracing tier 1.1.
        const RAYTRACING_TIER_1_1 = 1 << 20;
        /// Sampler feedback.
        const SAMPLER_FEEDBACK = 1 << 21;
        /// 64-bit atomics on typed resources.
        const ATOMIC_INT64_ON_TYPED_RESOURCE = 1 << 22;
        /// 64-bit atomics on groupshared memory.
        const ATOMIC_INT64_ON_GROUP_SHARED = 1 << 23;
        /// Derivatives in mesh and amplification shaders.
        const DERIVATIVES_IN_MESH_AND_AMP_SHADERS = 1 << 24;
        /// `ResourceDescriptorHeap`.
        const RESOURCE_DESCRIPTOR_HEAP_INDEXING = 1 << 25;
        /// `SamplerDescriptorHeap`.
        const SAMPLER_DESCRIPTOR_HEAP_INDEXING = 1 << 26;
        /// 64-bit atomics on resources from the descriptor heap.
        const ATOMIC_INT64_ON_HEAP_RESOURCE = 1 << 28;
        /// The texture operations of shader model 6.7.
        const ADVANCED_TEXTURE_OPS = 1 << 29;
        /// Writable multisample textures.
        const WRITEABLE_MSAA_TEXTURES = 1 << 30;
        /// `SampleCmpGrad` and `SampleCmpBias`.
        const SAMPLE_CMP_GRADIENT_OR_BIAS = 1 << 31;
        /// `SV_StartVertexLocation` and `SV_StartInstanceLocation`.
        const EXTENDED_COMMAND_INFO = 1 << 32;
        /// No requirement of the device: a library function takes derivatives.
        const USES_DERIVATIVES = 1 << 40;
        /// No requirement of the device: a library function needs a thread group.
        const REQUIRES_GROUP = 1 << 41;
    }
}
