//! The stages, and the properties of those of the graphics and compute pipelines.

use dxil_core::{
    InputPrimitive, MeshOutputTopology, PrimitiveTopology, ShaderKind, TessellatorDomain,
    TessellatorOutputPrimitive, TessellatorPartitioning,
};
use dxil_ir::Function;

use crate::{Node, RayTracing};

macro_rules! stages {
    ($($(#[$doc:meta])* $stage:ident,)*) => {
        /// An entry point's stage, with that stage's properties. Each variant's type converts into it.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Stage {
            $($(#[$doc])* $stage($stage),)*
            /// A record of a library that names no stage, or one that this release does not know.
            Other(ShaderKind),
        }

        $(impl From<$stage> for Stage {
            fn from(properties: $stage) -> Self {
                Self::$stage(properties)
            }
        })*
    };
}

stages! {
    /// A vertex shader.
    Vertex,
    /// A hull shader.
    Hull,
    /// A domain shader.
    Domain,
    /// A geometry shader.
    Geometry,
    /// A pixel shader.
    Pixel,
    /// A compute shader.
    Compute,
    /// An amplification shader.
    Amplification,
    /// A mesh shader.
    Mesh,
    /// One of the six ray tracing stages.
    RayTracing,
    /// A node of a work graph.
    Node,
}

impl Stage {
    /// The stage of this kind with every property zero, which is what a record that omits one means.
    pub(crate) fn blank(kind: ShaderKind) -> Self {
        match kind {
            ShaderKind::VERTEX => Vertex::default().into(),
            ShaderKind::HULL => Hull::default().into(),
            ShaderKind::DOMAIN => Domain::default().into(),
            ShaderKind::GEOMETRY => Geometry::default().into(),
            ShaderKind::PIXEL => Pixel::default().into(),
            ShaderKind::COMPUTE => Compute::default().into(),
            ShaderKind::AMPLIFICATION => Amplification::default().into(),
            ShaderKind::MESH => Mesh::default().into(),
            ShaderKind::NODE => Node::default().into(),
            _ if kind.is_ray_tracing() => RayTracing::new(kind, &[]).into(),
            _ => Self::Other(kind),
        }
    }

    /// The stage's kind.
    pub fn kind(&self) -> ShaderKind {
        match self {
            Self::Vertex(_) => ShaderKind::VERTEX,
            Self::Hull(_) => ShaderKind::HULL,
            Self::Domain(_) => ShaderKind::DOMAIN,
            Self::Geometry(_) => ShaderKind::GEOMETRY,
            Self::Pixel(_) => ShaderKind::PIXEL,
            Self::Compute(_) => ShaderKind::COMPUTE,
            Self::Amplification(_) => ShaderKind::AMPLIFICATION,
            Self::Mesh(_) => ShaderKind::MESH,
            Self::RayTracing(ray) => ray.kind(),
            Self::Node(_) => ShaderKind::NODE,
            Self::Other(kind) => *kind,
        }
    }

    /// The size of a thread group, for a stage that has them.
    pub fn num_threads(&self) -> Option<[u32; 3]> {
        match self {
            Self::Compute(Compute { num_threads, .. })
            | Self::Amplification(Amplification { num_threads, .. })
            | Self::Mesh(Mesh { num_threads, .. })
            | Self::Node(Node { num_threads, .. }) => Some(*num_threads),
            _ => None,
        }
    }

    /// The wave sizes that a compute shader or a node asks for.
    pub fn wave_size(&self) -> Option<WaveSize> {
        match self {
            Self::Compute(Compute { wave_size, .. }) | Self::Node(Node { wave_size, .. }) => {
                *wave_size
            }
            _ => None,
        }
    }
}

/// A vertex shader, which has no properties.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vertex {}

impl Vertex {
    /// A vertex shader.
    pub fn new() -> Self {
        Self {}
    }
}

/// The properties of a hull shader.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hull {
    /// The function that runs once a patch. `Shader::add_entry` makes one if there is none.
    pub patch_constant_function: Option<Function>,
    /// The control points that it reads.
    pub input_control_points: u32,
    /// The control points that it writes.
    pub output_control_points: u32,
    /// The shape of the patch.
    pub domain: TessellatorDomain,
    /// How an edge is divided.
    pub partitioning: TessellatorPartitioning,
    /// What the tessellator emits.
    pub output_primitive: TessellatorOutputPrimitive,
    /// The largest tessellation factor.
    pub max_tess_factor: f32,
}

impl Hull {
    /// A hull shader that reads and writes `control_points`, with factors up to Direct3D's limit of 64.
    pub fn new(
        domain: TessellatorDomain,
        partitioning: TessellatorPartitioning,
        output_primitive: TessellatorOutputPrimitive,
        control_points: u32,
    ) -> Self {
        Self {
            patch_constant_function: None,
            input_control_points: control_points,
            output_control_points: control_points,
            domain,
            partitioning,
            output_primitive,
            max_tess_factor: 64.0,
        }
    }
}

/// The properties of a domain shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Domain {
    /// The shape of the patch.
    pub domain: TessellatorDomain,
    /// The control points that it reads.
    pub input_control_points: u32,
}

impl Domain {
    /// A domain shader.
    pub fn new(domain: TessellatorDomain, input_control_points: u32) -> Self {
        Self { domain, input_control_points }
    }
}

/// The properties of a geometry shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Geometry {
    /// What it reads.
    pub input: InputPrimitive,
    /// What every stream emits.
    pub output: PrimitiveTopology,
    /// The most vertices that one invocation emits.
    pub max_vertices: u32,
    /// The streams that it has: bit *n* for stream *n*.
    pub stream_mask: u32,
    /// How many times it runs for each primitive.
    pub instances: u32,
}

impl Geometry {
    /// A geometry shader with one stream, which runs once a primitive.
    pub fn new(input: InputPrimitive, output: PrimitiveTopology, max_vertices: u32) -> Self {
        Self { input, output, max_vertices, stream_mask: 1, instances: 1 }
    }

    /// With streams 0 to `count - 1`. More than one must emit points.
    #[must_use]
    pub fn with_streams(self, count: u32) -> Self {
        Self { stream_mask: !u32::MAX.unbounded_shl(count), ..self }
    }
}

/// The properties of a pixel shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pixel {
    /// Whether depth and stencil are tested before it runs.
    pub early_depth_stencil: bool,
}

impl Pixel {
    /// A pixel shader.
    pub fn new() -> Self {
        Self::default()
    }

    /// With depth and stencil tested before it runs, or not.
    #[must_use]
    pub fn with_early_depth_stencil(self, early_depth_stencil: bool) -> Self {
        Self { early_depth_stencil }
    }
}

/// The properties of a compute shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compute {
    /// The size of a thread group.
    pub num_threads: [u32; 3],
    /// The wave sizes that it asks for.
    pub wave_size: Option<WaveSize>,
}

impl Compute {
    /// A compute shader that runs at any wave size.
    pub fn new(num_threads: [u32; 3]) -> Self {
        Self { num_threads, wave_size: None }
    }

    /// With the wave sizes that it needs.
    #[must_use]
    pub fn with_wave_size(self, wave_size: WaveSize) -> Self {
        Self { wave_size: Some(wave_size), ..self }
    }
}

/// The numbers of lanes in a wave that an entry point runs with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct WaveSize {
    /// The fewest lanes.
    pub min: u32,
    /// The most lanes, or 0 if it needs exactly `min`.
    pub max: u32,
    /// The best number in a range, or 0 for no preference.
    pub preferred: u32,
}

impl WaveSize {
    /// One size, from shader model 6.6.
    pub fn exactly(lanes: u32) -> Self {
        Self { min: lanes, max: 0, preferred: 0 }
    }

    /// A range of sizes, from shader model 6.8.
    pub fn range(min: u32, max: u32, preferred: Option<u32>) -> Self {
        if min == max {
            Self::exactly(min)
        } else {
            Self { min, max, preferred: preferred.unwrap_or(0) }
        }
    }
}

/// The properties of an amplification shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Amplification {
    /// The size of a thread group.
    pub num_threads: [u32; 3],
    /// The size of the payload. Emitting raises it to that of what `dispatchMesh` sends.
    pub payload_bytes: u32,
}

impl Amplification {
    /// An amplification shader.
    pub fn new(num_threads: [u32; 3]) -> Self {
        Self { num_threads, payload_bytes: 0 }
    }
}

/// The properties of a mesh shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mesh {
    /// The size of a thread group.
    pub num_threads: [u32; 3],
    /// What it emits.
    pub topology: MeshOutputTopology,
    /// The most vertices that a group emits.
    pub max_vertices: u32,
    /// The most primitives that a group emits.
    pub max_primitives: u32,
    /// The size of the payload. Emitting raises it to that of what `getMeshPayload` points to.
    pub payload_bytes: u32,
}

impl Mesh {
    /// A mesh shader.
    pub fn new(
        num_threads: [u32; 3],
        topology: MeshOutputTopology,
        max_vertices: u32,
        max_primitives: u32,
    ) -> Self {
        Self { num_threads, topology, max_vertices, max_primitives, payload_bytes: 0 }
    }
}
