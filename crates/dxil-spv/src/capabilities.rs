//! Names the capability behind a refusal.
//!
//! A capability alone is no reason to refuse, as compilers declare many that an entry point does not use.

use spirv::Capability as C;

use crate::{Error, ErrorKind, Module};

/// The capabilities whose instructions, types and built-ins are translated.
#[rustfmt::skip]
const TRANSLATED: &[C] = &[
    C::Matrix, C::Shader, C::Geometry, C::Tessellation, C::MeshShadingEXT, C::RayTracingKHR, C::RayTracingNV, C::RayQueryKHR,
    C::RayTraversalPrimitiveCullingKHR, C::VulkanMemoryModel, C::VulkanMemoryModelDeviceScope,
    // Types
    C::Float16, C::Float64, C::Int8, C::Int16, C::Int64, C::StorageBuffer8BitAccess, C::UniformAndStorageBuffer8BitAccess,
    C::StoragePushConstant8, C::StorageBuffer16BitAccess, C::UniformAndStorageBuffer16BitAccess, C::StoragePushConstant16,
    C::StorageInputOutput16, C::ReplicatedCompositesEXT, C::VariablePointers, C::VariablePointersStorageBuffer,
    // Arithmetic
    C::DerivativeControl, C::ComputeDerivativeGroupQuadsKHR, C::ComputeDerivativeGroupLinearKHR, C::DotProduct,
    C::DotProductInputAll, C::DotProductInput4x8Bit, C::DotProductInput4x8BitPacked, C::ExpectAssumeKHR,
    C::SignedZeroInfNanPreserve, C::RoundingModeRTE, C::FloatControls2, C::DenormPreserve, C::DenormFlushToZero,
    C::Int64Atomics, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT,
    // Inputs and outputs
    C::ClipDistance, C::CullDistance, C::TessellationPointSize, C::GeometryPointSize, C::GeometryStreams, C::MultiViewport,
    C::ShaderLayer, C::ShaderViewportIndex, C::ShaderViewportIndexLayerEXT, C::DrawParameters, C::MultiView, C::DeviceGroup,
    C::SampleRateShading, C::InterpolationFunction, C::FragmentShadingRateKHR, C::FragmentBarycentricKHR,
    C::FragmentFullyCoveredEXT, C::StencilExportEXT, C::DemoteToHelperInvocation, C::FragmentShaderPixelInterlockEXT,
    C::FragmentShaderSampleInterlockEXT,
    // Images
    C::ImageQuery, C::ImageGatherExtended, C::ImageCubeArray, C::SampledCubeArray, C::Sampled1D, C::Image1D, C::SampledBuffer,
    C::ImageBuffer, C::ImageMSArray, C::InputAttachment, C::SparseResidency, C::MinLod, C::StorageImageMultisample,
    C::StorageImageExtendedFormats, C::StorageImageReadWithoutFormat, C::StorageImageWriteWithoutFormat, C::Int64ImageEXT,
    // Descriptor indexing
    C::ShaderNonUniform, C::RuntimeDescriptorArray, C::UniformBufferArrayDynamicIndexing, C::SampledImageArrayDynamicIndexing,
    C::StorageBufferArrayDynamicIndexing, C::StorageImageArrayDynamicIndexing, C::InputAttachmentArrayDynamicIndexing,
    C::UniformTexelBufferArrayDynamicIndexing, C::StorageTexelBufferArrayDynamicIndexing,
    C::UniformBufferArrayNonUniformIndexing, C::SampledImageArrayNonUniformIndexing, C::StorageBufferArrayNonUniformIndexing,
    C::StorageImageArrayNonUniformIndexing, C::InputAttachmentArrayNonUniformIndexing,
    C::UniformTexelBufferArrayNonUniformIndexing, C::StorageTexelBufferArrayNonUniformIndexing,
    // Subgroups
    C::GroupNonUniform, C::GroupNonUniformVote, C::GroupNonUniformArithmetic, C::GroupNonUniformBallot,
    C::GroupNonUniformShuffle, C::GroupNonUniformShuffleRelative, C::GroupNonUniformClustered, C::GroupNonUniformQuad,
    C::GroupNonUniformRotateKHR, C::QuadControlKHR, C::SubgroupBallotKHR, C::SubgroupVoteKHR,
];

/// A module may declare each capability any number of times.
const MAX_NAMED: usize = 8;

/// Adds the capabilities that the module declares and that are not translated, unless the error names one.
pub(crate) fn explain(module: &Module, error: Error) -> Error {
    let mut names = Vec::new();
    for &number in &module.capabilities {
        match C::from_u32(number) {
            Some(known) if TRANSLATED.contains(&known) => {}
            Some(known) => names.push(format!("`{known:?}`")),
            None => names.push(number.to_string()),
        }
    }
    names.truncate(MAX_NAMED);
    let is_named = error.kind() == ErrorKind::Unsupported
        && names.iter().any(|name| error.message().contains(name));
    match names.len() {
        _ if is_named => error,
        0 => error,
        1 => error.with_remark(format_args!(
            "the module declares the capability {}, which is not translated",
            names[0]
        )),
        _ => error.with_remark(format_args!(
            "the module declares the capabilities {}, which are not translated",
            names.join(", ")
        )),
    }
}

pub(crate) fn device_addresses() -> Error {
    Error::lacking("buffer device addresses (the capability `PhysicalStorageBufferAddresses`)")
}

pub(crate) fn position_fetch() -> Error {
    Error::lacking(
        "way to read a hit triangle's vertices (the capability `RayTracingPositionFetchKHR` or `RayQueryPositionFetchKHR`)",
    )
}
