//! Shorthands to build a job and to read its output.

use std::fmt;

use bytemuck::Pod;

use crate::job::{
    Attribute, Binding, Buffer, Class, Dispatch, Draw, Format, Job, Output, Register, Resource,
    RootConstants, Sampler, Scene, Texture, Topology, VertexBuffer, Work, Written,
};

pub fn b(index: u32) -> Register {
    Register { class: Class::Constant, index, space: 0 }
}

pub fn t(index: u32) -> Register {
    Register { class: Class::ReadOnly, index, space: 0 }
}

pub fn u(index: u32) -> Register {
    Register { class: Class::ReadWrite, index, space: 0 }
}

pub fn s(index: u32) -> Register {
    Register { class: Class::Sampler, index, space: 0 }
}

/// Reads bytes as numbers, or as arrays of them.
pub fn values<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytemuck::pod_collect_to_vec(bytes)
}

fn bytes<T: Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

impl Register {
    pub fn in_space(self, space: u32) -> Self {
        Self { space, ..self }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.class {
            Class::Constant => 'b',
            Class::ReadOnly => 't',
            Class::ReadWrite => 'u',
            Class::Sampler => 's',
        };
        write!(f, "register({letter}{}, space{})", self.index, self.space)
    }
}

impl Job {
    fn new(work: Work) -> Self {
        Self { work, bindings: Vec::new(), root_constants: Vec::new(), vulkan: Default::default() }
    }

    pub fn dispatch(shader: &[u8], groups: [u32; 3]) -> Self {
        Self::new(Work::Dispatch(Dispatch { shader: shader.into(), groups }))
    }

    pub fn draw(draw: Draw) -> Self {
        Self::new(Work::Draw(draw))
    }

    pub fn translate(shader: &[u8]) -> Self {
        Self::new(Work::Translate(shader.into()))
    }

    pub fn bind(mut self, register: Register, resource: impl Into<Resource>) -> Self {
        self.bindings.push(Binding { register, resource: resource.into() });
        self
    }

    pub fn set_root_constants(mut self, register: Register, words: &[u32]) -> Self {
        self.root_constants.push(RootConstants { register, words: words.into() });
        self
    }
}

impl Draw {
    /// One triangle, with no vertex buffer or depth, into one `Rgba32Float` target.
    pub fn new(vertex_shader: &[u8], pixel_shader: &[u8], size: [u32; 2]) -> Self {
        Self {
            vertex_shader: vertex_shader.into(),
            pixel_shader: pixel_shader.into(),
            size,
            vertices: 3,
            instances: 1,
            vertex_buffers: Vec::new(),
            targets: vec![Format::Rgba32Float],
            depth: None,
            dual_source: false,
            other_shaders: Vec::new(),
            groups: None,
            topology: Topology::Triangles,
            first: [0; 2],
            layers: 1,
            multiview: false,
            y_down: false,
        }
    }
}

impl VertexBuffer {
    /// Vertices that hold these attributes (semantic, index, format) in order, with no padding.
    pub fn of<T: Pod>(values: &[T], layout: &[(&str, u32, Format)]) -> Self {
        let (mut attributes, mut offset) = (Vec::new(), 0);
        for &(semantic, index, format) in layout {
            attributes.push(Attribute { semantic: semantic.into(), index, format, offset });
            offset += format.size();
        }
        Self { bytes: bytes(values), stride: offset, per_instance: false, attributes }
    }

    pub fn per_instance(self) -> Self {
        Self { per_instance: true, ..self }
    }
}

impl Buffer {
    pub fn of<T: Pod>(values: &[T]) -> Self {
        Self { bytes: bytes(values), format: None, counter: 0 }
    }

    pub fn zeroed(bytes: usize) -> Self {
        Self::of(&vec![0u8; bytes])
    }

    pub fn typed(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }
}

impl Texture {
    /// A texture with one mip level.
    pub fn of<T: Pod>(format: Format, size: [u32; 3], values: &[T]) -> Self {
        Self { format, size, mip_levels: 1, samples: 1, bytes: bytes(values) }
    }

    pub fn zeroed(format: Format, size: [u32; 3]) -> Self {
        let bytes = size.iter().product::<u32>() * format.size();
        Self::of(format, size, &vec![0u8; bytes as usize])
    }
}

impl Format {
    /// The bytes in one texel.
    pub fn size(self) -> u32 {
        use Format::*;
        match self {
            R32Float | R32Sint | R32Uint | D32Float => 4,
            Rgba8Unorm | Rgba8Snorm | Rgba8Sint | Rgba8Uint => 4,
            R64Uint | Rg32Float | Rg32Sint | Rg32Uint | Rgba16Float => 8,
            Rgb32Float | Rgb32Sint | Rgb32Uint => 12,
            Rgba32Float | Rgba32Sint | Rgba32Uint => 16,
        }
    }
}

impl Output {
    /// The contents of a `u` register. Panics if the job did not bind it.
    pub fn values<T: Pod>(&self, register: Register) -> Vec<T> {
        values(&self.at(register).bytes)
    }

    /// The counter of a `u` register. Panics if the job did not bind it.
    pub fn counter(&self, register: Register) -> u32 {
        self.at(register).counter
    }

    fn at(&self, register: Register) -> &Written {
        let found = self.written.iter().find(|written| written.register == register);
        found.unwrap_or_else(|| panic!("the job has no output at {register}"))
    }
}

macro_rules! into_resource {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Resource {
            fn from(resource: $kind) -> Self {
                Self::$kind(resource)
            }
        }
    )*};
}

into_resource!(Buffer, Texture, Sampler, Scene);
