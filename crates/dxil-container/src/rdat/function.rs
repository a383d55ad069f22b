//! What `RDAT` says about a function.

use dxil_core::{
    ComponentType, FeatureFlags, InterpolationMode, SemanticKind, ShaderKind, ShaderModel,
};

use super::Node;
use crate::psv::StageInfo;

/// A function that a library defines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// The name in the module.
    pub name: String,
    /// The name in the source.
    pub unmangled_name: String,
    /// The stage, or [`ShaderKind::LIBRARY`] if this is no entry point.
    pub kind: ShaderKind,
    /// The resources that its own body uses, as indices into [`RuntimeData::resources`], ascending.
    ///
    /// [`RuntimeData::resources`]: super::RuntimeData::resources
    pub resources: Vec<u32>,
    /// The functions that its own body calls and the library does not define, in the module's order.
    pub dependencies: Vec<String>,
    /// Hit and miss shaders: the size of the payload. Callable shaders: that of the parameter.
    pub payload_bytes: u32,
    /// Hit shaders: the size of the attributes.
    pub attribute_bytes: u32,
    /// The features that it needs.
    pub features: FeatureFlags,
    /// The stages that it can run in: bit *n* for the [`ShaderKind`] numbered *n*.
    pub stage_mask: u32,
    /// The lowest shader model that it runs on.
    pub min_shader_model: ShaderModel,
    /// The minimum wave size; 0 for any. From [`V2`](super::RdatVersion::V2).
    pub min_wave_lanes: u32,
    /// The maximum wave size; 0 for any. From [`V2`](super::RdatVersion::V2).
    pub max_wave_lanes: u32,
    /// The properties of an entry point, from [`V2`](super::RdatVersion::V2).
    pub flags: FunctionFlags,
    /// The properties of a node, from [`V2`](super::RdatVersion::V2).
    pub node: Option<Box<Node>>,
    /// The properties of a graphics or compute entry point, from [`V3`](super::RdatVersion::V3).
    pub stage: Option<Box<Stage>>,
}

impl Function {
    /// A function whose name is not mangled, which uses nothing. An entry point can run in its own
    /// stage, and another function in any.
    pub fn new(name: impl Into<String>, kind: ShaderKind) -> Self {
        let name = name.into();
        let bit = |kind: ShaderKind| 1u32.unbounded_shl(kind.raw());
        let any_stage = ShaderKind::KNOWN.iter().copied().map(bit).sum();
        Self {
            unmangled_name: name.clone(),
            name,
            kind,
            resources: Vec::new(),
            dependencies: Vec::new(),
            payload_bytes: 0,
            attribute_bytes: 0,
            features: FeatureFlags::empty(),
            stage_mask: if kind == ShaderKind::LIBRARY { any_stage } else { bit(kind) },
            min_shader_model: ShaderModel::V6_0,
            min_wave_lanes: 0,
            max_wave_lanes: 0,
            flags: FunctionFlags::empty(),
            node: None,
            stage: None,
        }
    }
}

bitflags::bitflags! {
    /// The properties of an entry point. All but the first need [`V3`](super::RdatVersion::V3).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u32 {
        /// A node that the application can send records to.
        const NODE_PROGRAM_ENTRY = 1 << 0;
        /// Vertex, domain, geometry, mesh: `SV_Position` is an output.
        const OUTPUT_POSITION = 1 << 1;
        /// Pixel: depth is an output.
        const DEPTH_OUTPUT = 1 << 2;
        /// Pixel: it runs at sample frequency.
        const SAMPLE_FREQUENCY = 1 << 3;
        /// It reads `SV_ViewID`.
        const USES_VIEW_ID = 1 << 4;
    }
}

/// A graphics or compute entry point of a library. What its stage has no room for is not written.
///
/// The format also has room for dependency tables. DXC leaves them empty, and so does this.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// The input signature.
    pub inputs: Vec<RdatElement>,
    /// The output signature.
    pub outputs: Vec<RdatElement>,
    /// The patch constant signature, or a mesh shader's primitive signature.
    pub patch_or_primitive: Vec<RdatElement>,
    /// Compute, mesh, amplification: the size of a thread group.
    pub num_threads: [u32; 3],
    /// The properties that only some stages have.
    ///
    /// Unlike in `PSV0`, the three booleans are left to [`Function::flags`], compute and amplification
    /// shaders state their groupshared memory too, and a geometry shader keeps only the low eight bits
    /// of its vertex count.
    pub info: StageInfo,
}

/// One element of a [`Stage`]'s signature, with all its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RdatElement {
    /// The semantic's name.
    pub name: String,
    /// The semantic index of each row.
    pub indices: Vec<u32>,
    /// The system value.
    pub kind: SemanticKind,
    /// The type of a component.
    pub component: ComponentType,
    /// How it is interpolated.
    pub interpolation: InterpolationMode,
    /// The components in a row, from 1 to 4.
    pub columns: u32,
    /// Its first row and column, if it is packed into registers.
    pub start: Option<(u32, u32)>,
    /// The output stream.
    pub stream: u32,
    /// The components that the code reads or writes.
    pub usage_mask: u32,
    /// The components that are dynamically indexed.
    pub dynamic_index_mask: u32,
}
