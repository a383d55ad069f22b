//! The `PSV0` part: what Direct3D reads to check a pipeline without decoding the bitcode.
//!
//! ```
//! use dxil_container::psv::{PipelineState, PsvResource, ResourceType};
//! use dxil_core::{ResourceKind, ShaderKind, ValidatorVersion};
//!
//! let mut state = PipelineState::new(ShaderKind::COMPUTE, ValidatorVersion::V1_8);
//! state.num_threads = [64, 1, 1];
//! state.entry_name = "main".into();
//! state.resources.push(PsvResource::new(ResourceType::UAV_RAW, ResourceKind::RAW_BUFFER, 0, 3..=3));
//!
//! let part = state.to_bytes()?;
//! assert_eq!(PipelineState::parse(&part, ShaderKind::COMPUTE)?, state);
//! # Ok::<(), dxil_container::Error>(())
//! ```

mod exact;
mod layout;
mod read;
mod write;

use std::ops::RangeInclusive;

use dxil_core::{
    InputPrimitive, InterpolationMode, MeshOutputTopology, PrimitiveTopology, ResourceClass,
    ResourceKind, SemanticKind, ShaderKind, TessellatorDomain, TessellatorOutputPrimitive,
    ValidatorVersion,
};

pub use self::exact::Unused;
pub(crate) use self::layout::BINDING;
pub(crate) use self::read::resource_records;
use crate::signature::RegisterType;

dxil_core::wire_enum! {
    /// The layout of a `PSV0` part. Each adds fields to the one before.
    pub struct PsvVersion(u32) {
        /// Validator 1.0: stage properties and resources.
        V0 = 0 => "0",
        /// Validators 1.1 to 1.5: the stage, signatures and dependencies.
        V1 = 1 => "1",
        /// Validators 1.6 and 1.7: thread counts, and resource kinds and flags.
        V2 = 2 => "2",
        /// Validators 1.8 and 1.9: the entry point's name.
        V3 = 3 => "3",
        /// Validator 1.10, or none: the size of groupshared memory.
        V4 = 4 => "4",
    }
}

impl PsvVersion {
    /// The layout that DXC writes for a validator.
    pub fn for_validator(validator: ValidatorVersion) -> Self {
        let firsts = [1, 6, 8, 10].map(|minor| ValidatorVersion::new(1, minor));
        Self(firsts.partition_point(|&first| validator.at_least(first)) as u32)
    }
}

/// The `PSV0` part. What its [`version`](Self::version) or its stage has no room for is not written,
/// and reads as zero or empty. So to compare a model that was built with one that was read, write and
/// read it first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineState {
    /// The layout.
    pub version: PsvVersion,
    /// The stage.
    pub kind: ShaderKind,
    /// The properties that only some stages have.
    pub stage: StageInfo,
    /// The minimum wave size; 0 for any.
    pub min_wave_lanes: u32,
    /// The maximum wave size; `u32::MAX` for any.
    pub max_wave_lanes: u32,
    /// Whether the shader reads `SV_ViewID`.
    pub uses_view_id: bool,
    /// The size of a thread group.
    pub num_threads: [u32; 3],
    /// The entry point's name.
    pub entry_name: String,
    /// The bytes of groupshared memory, from [`PsvVersion::V4`].
    pub group_shared_bytes: u32,
    /// The bound resources. DXC lists constant buffers, samplers, SRVs, then UAVs.
    pub resources: Vec<PsvResource>,
    /// The input signature.
    pub inputs: Vec<PsvElement>,
    /// The output signature.
    pub outputs: Vec<PsvElement>,
    /// The patch constant signature, or a mesh shader's primitive signature.
    pub patch_or_primitive: Vec<PsvElement>,
    /// The rows that the inputs span.
    pub input_vectors: u32,
    /// The rows that the outputs of each stream span.
    pub output_vectors: [u32; 4],
    /// The rows that [`patch_or_primitive`](Self::patch_or_primitive) spans.
    pub patch_or_primitive_vectors: u32,
    /// What each output depends on.
    pub dependencies: Dependencies,
}

impl PipelineState {
    /// A shader with no resources or signatures, which runs with any wave size.
    pub fn new(kind: ShaderKind, validator: ValidatorVersion) -> Self {
        Self {
            version: PsvVersion::for_validator(validator),
            kind,
            max_wave_lanes: u32::MAX,
            ..Self::default()
        }
    }
}

/// The properties that only some stages have. Each field names its stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageInfo {
    /// Vertex, domain, geometry: whether `SV_Position` is an output.
    pub output_position: bool,
    /// Pixel: whether depth is an output.
    pub depth_output: bool,
    /// Pixel: whether it runs at sample frequency.
    pub sample_frequency: bool,
    /// Hull, domain: the control points that it reads.
    pub input_control_points: u32,
    /// Hull: the control points that it writes.
    pub output_control_points: u32,
    /// Hull, domain: the shape of a patch.
    pub domain: TessellatorDomain,
    /// Hull: what the tessellator emits.
    pub tessellator_output: TessellatorOutputPrimitive,
    /// Geometry: the input primitive.
    pub input_primitive: InputPrimitive,
    /// Geometry: the output topology.
    pub output_topology: PrimitiveTopology,
    /// Geometry: a bit for each stream in use.
    pub output_stream_mask: u32,
    /// Geometry, mesh: the maximum number of vertices.
    pub max_vertices: u32,
    /// Mesh: the maximum number of primitives.
    pub max_primitives: u32,
    /// Mesh: the output topology.
    pub mesh_topology: MeshOutputTopology,
    /// Mesh: the bytes of groupshared memory.
    pub group_shared_bytes: u32,
    /// Mesh: those of them that depend on the view. DXC leaves this zero.
    pub view_dependent_group_shared_bytes: u32,
    /// Mesh, amplification: the size of the payload.
    pub payload_bytes: u32,
}

dxil_core::wire_enum! {
    /// What kind of descriptor a [`PsvResource`] takes.
    pub struct ResourceType(u32) {
        INVALID = 0 => "Invalid",
        SAMPLER = 1 => "Sampler",
        CBV = 2 => "CBV",
        SRV_TYPED = 3 => "SRVTyped",
        SRV_RAW = 4 => "SRVRaw",
        SRV_STRUCTURED = 5 => "SRVStructured",
        UAV_TYPED = 6 => "UAVTyped",
        UAV_RAW = 7 => "UAVRaw",
        UAV_STRUCTURED = 8 => "UAVStructured",
        UAV_STRUCTURED_WITH_COUNTER = 9 => "UAVStructuredWithCounter",
    }
}

impl ResourceType {
    /// The type that DXC gives a resource.
    pub fn of(class: ResourceClass, kind: ResourceKind, has_counter: bool) -> Self {
        match (kind, class == ResourceClass::UAV) {
            (ResourceKind::SAMPLER, _) => Self::SAMPLER,
            (ResourceKind::CBUFFER, _) => Self::CBV,
            (ResourceKind::STRUCTURED_BUFFER, true) if has_counter => {
                Self::UAV_STRUCTURED_WITH_COUNTER
            }
            (ResourceKind::STRUCTURED_BUFFER, true) => Self::UAV_STRUCTURED,
            (ResourceKind::STRUCTURED_BUFFER, false) => Self::SRV_STRUCTURED,
            (ResourceKind::RAW_BUFFER, true) => Self::UAV_RAW,
            (ResourceKind::RAW_BUFFER | ResourceKind::ACCELERATION_STRUCTURE, _) => Self::SRV_RAW,
            (_, true) => Self::UAV_TYPED,
            (_, false) => Self::SRV_TYPED,
        }
    }

    /// The resource class, or `None` for an invalid or unknown type.
    pub const fn class(self) -> Option<ResourceClass> {
        match self {
            Self::SAMPLER => Some(ResourceClass::SAMPLER),
            Self::CBV => Some(ResourceClass::CBUFFER),
            Self::SRV_TYPED | Self::SRV_RAW | Self::SRV_STRUCTURED => Some(ResourceClass::SRV),
            Self::UAV_TYPED
            | Self::UAV_RAW
            | Self::UAV_STRUCTURED
            | Self::UAV_STRUCTURED_WITH_COUNTER => Some(ResourceClass::UAV),
            _ => None,
        }
    }
}

/// A range of registers that the shader binds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PsvResource {
    /// The kind of descriptor.
    pub resource_type: ResourceType,
    /// The register space.
    pub space: u32,
    /// The first register.
    pub lower_bound: u32,
    /// The last register; `u32::MAX` for an unbounded array.
    pub upper_bound: u32,
    /// The resource kind, from [`PsvVersion::V2`].
    pub kind: ResourceKind,
    /// Whether 64-bit atomics act on it, from [`PsvVersion::V2`].
    pub used_by_atomic64: bool,
}

impl PsvResource {
    /// A resource that no 64-bit atomic acts on.
    pub fn new(
        resource_type: ResourceType,
        kind: ResourceKind,
        space: u32,
        registers: RangeInclusive<u32>,
    ) -> Self {
        let (lower_bound, upper_bound) = registers.into_inner();
        Self { resource_type, space, lower_bound, upper_bound, kind, used_by_atomic64: false }
    }
}

/// One element of a signature, with all its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PsvElement {
    /// The semantic's name. DXC leaves it empty for a system value.
    pub name: String,
    /// The semantic index of each row.
    pub indices: Vec<u32>,
    /// The system value.
    pub kind: SemanticKind,
    /// The type of a component.
    pub register_type: RegisterType,
    /// How it is interpolated.
    pub interpolation: InterpolationMode,
    /// The components in a row.
    pub columns: u32,
    /// Its first row and column, if it is packed into registers.
    pub start: Option<(u32, u32)>,
    /// The output stream.
    pub stream: u32,
    /// The components that are dynamically indexed.
    pub dynamic_index_mask: u32,
}

/// Which outputs depend on the view and on each input.
///
/// A *mask* has a bit for each output component (4 × row + column), in as many words as the output
/// vectors need. A *table* has a mask for each input component. On writing, one that is too short is
/// filled with zeros, and one that the shader has no use for is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependencies {
    /// For each stream, the mask of outputs that depend on the view.
    pub view_to_outputs: [Vec<u32>; 4],
    /// Hull, mesh: the mask of patch constants or primitive outputs that depend on the view.
    pub view_to_patch_or_primitive: Vec<u32>,
    /// For each stream, the table from inputs to outputs.
    pub inputs_to_outputs: [Vec<u32>; 4],
    /// Hull: the table from inputs to patch constants.
    pub inputs_to_patch: Vec<u32>,
    /// Domain: the table from patch constants to outputs.
    pub patch_to_outputs: Vec<u32>,
}
