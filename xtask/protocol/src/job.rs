//! A dispatch or a draw for the runner, in Direct3D's terms.

use nanoserde::{DeBin, SerBin};

pub use crate::shorthand::{b, s, t, u, values};

/// Shaders to run, and what is bound for them.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Job {
    pub work: Work,
    pub bindings: Vec<Binding>,
    pub root_constants: Vec<RootConstants>,
    /// For shaders that are SPIR-V, and run as they are. Their push constants are the root constants.
    pub vulkan: Vulkan,
}

/// What a Vulkan pipeline must be told of its shaders.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Vulkan {
    pub descriptors: Vec<Descriptor>,
    /// The id and the bytes of each specialization constant that is set.
    pub constants: Vec<(u32, Vec<u8>)>,
}

/// One binding of a descriptor set, which takes the resources of `count` registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub first: Register,
    /// `u32::MAX` if unbounded.
    pub count: u32,
    pub kind: Kind,
}

/// What a shader declares at a register. The register's class says whether it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Kind {
    Buffer,
    TypedBuffer,
    /// The counter of a buffer, rather than its contents.
    Counter,
    Texture(Shape),
    Sampler,
    /// A texture, with the sampler of the `s` register that has its index and space.
    CombinedSampler(Shape),
    InputAttachment,
    Scene,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Shape {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Work {
    Dispatch(Dispatch),
    Draw(Draw),
    /// Turns a shader into SPIR-V, and runs nothing.
    Translate(Vec<u8>),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Dispatch {
    pub shader: Vec<u8>,
    pub groups: [u32; 3],
}

/// A list of primitives, none culled. Clockwise triangles face the front, as is Direct3D's default.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Draw {
    /// A mesh shader, if there are `groups`.
    pub vertex_shader: Vec<u8>,
    pub pixel_shader: Vec<u8>,
    pub size: [u32; 2],
    pub vertices: u32,
    pub instances: u32,
    pub vertex_buffers: Vec<VertexBuffer>,
    /// The render targets, which start as zeros.
    pub targets: Vec<Format>,
    /// The test against a `D32Float` depth buffer, and the value that the buffer starts with.
    pub depth: Option<(Comparison, f32)>,
    /// Whether the one target gets the product of the pixel shader's two outputs.
    pub dual_source: bool,
    /// An amplification shader; or a hull, a domain and a geometry shader, in that order.
    pub other_shaders: Vec<Vec<u8>>,
    /// The thread groups of a mesh pipeline's first shader.
    pub groups: Option<[u32; 3]>,
    pub topology: Topology,
    /// The first vertex and the first instance.
    pub first: [u32; 2],
    /// The layers of each render target.
    pub layers: u32,
    /// Whether each layer is a view, rather than left for the shaders to select.
    pub multiview: bool,
    /// Whether y points down in clip space, as in Vulkan.
    pub y_down: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Topology {
    Points,
    Lines,
    Triangles,
    LinesWithAdjacency,
    TrianglesWithAdjacency,
    /// With this many control points.
    Patches(u32),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct VertexBuffer {
    pub bytes: Vec<u8>,
    pub stride: u32,
    pub per_instance: bool,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Attribute {
    pub semantic: String,
    pub index: u32,
    pub format: Format,
    pub offset: u32,
}

/// The letter of a register: `b`, `t`, `u` or `s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Class {
    Constant,
    ReadOnly,
    ReadWrite,
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Register {
    pub class: Class,
    pub index: u32,
    pub space: u32,
}

/// One register's resource. An array takes one of these for each element that is used.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Binding {
    pub register: Register,
    pub resource: Resource,
}

/// The words of a `b` register that has no buffer. They become push constants, as under vkd3d-proton.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct RootConstants {
    pub register: Register,
    pub words: Vec<u32>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Resource {
    Buffer(Buffer),
    Texture(Texture),
    Sampler(Sampler),
    Scene(Scene),
}

/// A top-level acceleration structure.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Scene {
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Instance {
    /// From object space to world space: three rows of four.
    pub transform: [f32; 12],
    pub id: u32,
    pub mask: u8,
    pub hit_group: u32,
    pub geometries: Vec<Geometry>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Geometry {
    pub is_opaque: bool,
    /// Whether each two points are the least and the greatest corner of a box. Else each three are a triangle.
    pub has_boxes: bool,
    pub points: Vec<[f32; 3]>,
}

/// A constant, raw, structured or typed buffer: the shader's declaration says which.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Buffer {
    pub bytes: Vec<u8>,
    /// The format of a typed buffer.
    pub format: Option<Format>,
    pub counter: u32,
}

/// A texture. The shader's declaration says whether it is 1D, 2D, 3D, a cube or an array.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Texture {
    pub format: Format,
    /// Width, height, and depth or layers (six to a cube).
    pub size: [u32; 3],
    pub mip_levels: u32,
    /// Above one, every sample of the texture starts as zero and `bytes` is not read.
    pub samples: u32,
    /// The texels with no padding, the largest mip level first.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, SerBin, DeBin)]
pub struct Sampler {
    /// Filter linearly, rather than take the nearest texel.
    pub linear: bool,
    /// Wrap coordinates, rather than clamp them.
    pub wrap: bool,
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Comparison {
    Less,
    LessEqual,
    Equal,
    GreaterEqual,
    Greater,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Format {
    R32Float,
    R32Sint,
    R32Uint,
    R64Uint,
    Rg32Float,
    Rg32Sint,
    Rg32Uint,
    Rgb32Float,
    Rgb32Sint,
    Rgb32Uint,
    Rgba32Float,
    Rgba32Sint,
    Rgba32Uint,
    Rgba16Float,
    Rgba8Unorm,
    Rgba8Snorm,
    Rgba8Sint,
    Rgba8Uint,
    D32Float,
}

/// A job's results.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Output {
    /// Each `u` register that the job binds, in the job's order.
    pub written: Vec<Written>,
    /// The pixels of each render target, layer by layer and row by row from the top.
    pub targets: Vec<Vec<u8>>,
    /// The depth buffer likewise, or nothing.
    pub depth: Vec<u8>,
    /// The result of [`Work::Translate`].
    pub spirv: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Written {
    pub register: Register,
    pub bytes: Vec<u8>,
    pub counter: u32,
}
