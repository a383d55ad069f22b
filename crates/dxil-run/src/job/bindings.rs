//! Resources by register.

use std::fmt;
use std::ops::Index;

use dxil::ResourceClass;
use indexmap::IndexMap;

use super::number::from_bytes;
use super::{Buffer, Number, Sampler, Texture};

/// A register such as `t3, space1`, or a place in a descriptor heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    table: Table,
    pub(crate) index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Table {
    Space(ResourceClass, u32),
    ResourceHeap,
    SamplerHeap,
}

impl Register {
    /// A register of any class, in space 0.
    pub const fn new(class: ResourceClass, index: u32) -> Self {
        Self { table: Table::Space(class, 0), index }
    }

    /// A constant buffer's register.
    pub const fn b(index: u32) -> Self {
        Self::new(ResourceClass::CBUFFER, index)
    }

    /// An SRV's register.
    pub const fn t(index: u32) -> Self {
        Self::new(ResourceClass::SRV, index)
    }

    /// A UAV's register.
    pub const fn u(index: u32) -> Self {
        Self::new(ResourceClass::UAV, index)
    }

    /// A sampler's register.
    pub const fn s(index: u32) -> Self {
        Self::new(ResourceClass::SAMPLER, index)
    }

    /// `ResourceDescriptorHeap[index]`.
    pub const fn heap(index: u32) -> Self {
        Self { table: Table::ResourceHeap, index }
    }

    /// `SamplerDescriptorHeap[index]`.
    pub const fn sampler_heap(index: u32) -> Self {
        Self { table: Table::SamplerHeap, index }
    }

    /// The same register in another space. A heap has none.
    #[must_use]
    pub const fn in_space(self, space: u32) -> Self {
        match self.table {
            Table::Space(class, _) => Self { table: Table::Space(class, space), ..self },
            _ => self,
        }
    }

    pub(crate) const fn with_index(self, index: u32) -> Self {
        Self { index, ..self }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index = self.index;
        match self.table {
            Table::Space(class, space) => {
                write!(f, "{}{index}, space{space}", class.register_letter().unwrap_or('?'))
            }
            Table::ResourceHeap => write!(f, "ResourceDescriptorHeap[{index}]"),
            Table::SamplerHeap => write!(f, "SamplerDescriptorHeap[{index}]"),
        }
    }
}

/// What is bound to one register.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Descriptor {
    /// A buffer.
    Buffer(Buffer),
    /// A texture.
    Texture(Texture),
    /// A sampler.
    Sampler(Sampler),
}

impl Descriptor {
    /// The contents of a buffer or a texture.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Buffer(Buffer { bytes, .. }) | Self::Texture(Texture { bytes, .. }) => bytes,
            Self::Sampler(_) => &[],
        }
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Buffer(Buffer { bytes, .. }) | Self::Texture(Texture { bytes, .. }) => bytes,
            Self::Sampler(_) => &mut [],
        }
    }

    /// The contents as numbers.
    pub fn to_vec<T: Number>(&self) -> Vec<T> {
        from_bytes(self.bytes())
    }

    /// The counter of a buffer.
    pub fn counter(&self) -> Option<u32> {
        if let Self::Buffer(buffer) = self { Some(buffer.counter) } else { None }
    }
}

impl From<Buffer> for Descriptor {
    fn from(buffer: Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl From<Texture> for Descriptor {
    fn from(texture: Texture) -> Self {
        Self::Texture(texture)
    }
}

impl From<Sampler> for Descriptor {
    fn from(sampler: Sampler) -> Self {
        Self::Sampler(sampler)
    }
}

/// The resources of a run. Each element of an array has its own register, and only those that are used need one.
///
/// A run changes them in place, so the next dispatch can read what this one wrote.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings {
    pub(crate) descriptors: IndexMap<Register, Descriptor>,
    aliases: IndexMap<Register, Register>,
}

impl Bindings {
    /// Nothing bound.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more resource.
    #[must_use]
    pub fn with(mut self, register: Register, descriptor: impl Into<Descriptor>) -> Self {
        self.bind(register, descriptor);
        self
    }

    /// Binds a resource, in place of any that was there.
    pub fn bind(&mut self, register: Register, descriptor: impl Into<Descriptor>) {
        self.aliases.swap_remove(&register);
        self.descriptors.insert(register, descriptor.into());
    }

    /// Makes `register` a second view of the resource that is [bound](Self::bind) to `original`.
    pub fn alias(&mut self, register: Register, original: Register) {
        self.aliases.insert(register, original);
    }

    /// What is bound to a register.
    pub fn get(&self, register: Register) -> Option<&Descriptor> {
        self.position(register).map(|position| &self.descriptors[position])
    }

    pub(crate) fn position(&self, register: Register) -> Option<usize> {
        self.descriptors.get_index_of(self.aliases.get(&register).unwrap_or(&register))
    }
}

/// Panics if nothing is bound to the register.
impl Index<Register> for Bindings {
    type Output = Descriptor;

    fn index(&self, register: Register) -> &Descriptor {
        self.get(register).unwrap_or_else(|| panic!("nothing is bound to {register}"))
    }
}
