//! What a shader requires of a root signature: a stage and a list of registers.

use std::fmt;
use std::ops::RangeInclusive;

use dxil_core::{FeatureFlags, ResourceClass, ShaderKind};

use crate::RootFlags;
use crate::field::class_keyword;
use crate::slot::Registers;

/// The registers of one resource, or of one array of them. `Display` gives `SRV t0 to t3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShaderBinding {
    pub(crate) registers: Registers,
    pub(crate) requirements: Requirements,
}

/// What a resource, or the code that uses it, requires of a root parameter. A table meets every requirement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Requirements {
    pub(crate) table: bool,
    /// The code queries the buffer's size.
    pub(crate) size: bool,
    /// The code relies on Direct3D's bounds checks.
    pub(crate) bounds_checks: bool,
    /// The code reads the constant buffer at a dynamic row or offset.
    pub(crate) dynamic_index: bool,
    /// How many 32-bit words of the constant buffer the code's reads span.
    pub(crate) words: u32,
}

impl ShaderBinding {
    /// The `registers` of `class` in `space`. An unbounded array ends at `u32::MAX`, and an empty
    /// range stands for its first register.
    pub fn new(class: ResourceClass, space: u32, registers: RangeInclusive<u32>) -> Self {
        let (first, last) = registers.into_inner();
        let registers = Registers { class, space, first, last: last.max(first) };
        Self { registers, requirements: Requirements::default() }
    }

    /// Marks a resource that a root descriptor cannot hold: a typed one, or a UAV with a counter.
    #[must_use]
    pub fn needing_table(mut self) -> Self {
        self.requirements.table = true;
        self
    }

    /// Adds what `other`, the same resource in another function, requires of a root parameter.
    #[must_use]
    pub fn with_requirements_of(mut self, other: Self) -> Self {
        let (own, other) = (&mut self.requirements, other.requirements);
        own.table |= other.table;
        own.size |= other.size;
        own.bounds_checks |= other.bounds_checks;
        own.dynamic_index |= other.dynamic_index;
        own.words = own.words.max(other.words);
        self
    }

    /// The resource class.
    pub fn class(&self) -> ResourceClass {
        self.registers.class
    }

    /// The register space.
    pub fn space(&self) -> u32 {
        self.registers.space
    }

    /// The first register.
    pub fn register(&self) -> u32 {
        self.registers.first
    }

    /// The last register, which is `u32::MAX` for an unbounded array.
    pub fn last_register(&self) -> u32 {
        self.registers.last
    }
}

impl fmt::Display for ShaderBinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", class_keyword(self.class()), self.registers)
    }
}

/// A shader, as far as a root signature is concerned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderBindings {
    /// The stage that the shader runs at.
    pub stage: ShaderKind,
    /// Its resources.
    pub bindings: Vec<ShaderBinding>,
    /// Whether it indexes `ResourceDescriptorHeap`.
    pub indexes_resource_heap: bool,
    /// Whether it indexes `SamplerDescriptorHeap`.
    pub indexes_sampler_heap: bool,
}

impl ShaderBindings {
    /// A shader that indexes no heap.
    pub fn new(stage: ShaderKind, bindings: impl IntoIterator<Item = ShaderBinding>) -> Self {
        let bindings = bindings.into_iter().collect();
        Self { stage, bindings, indexes_resource_heap: false, indexes_sampler_heap: false }
    }

    /// Sets which heaps it indexes, from the features that it needs.
    #[must_use]
    pub fn with_heaps_of(self, features: FeatureFlags) -> Self {
        Self {
            indexes_resource_heap: features
                .contains(FeatureFlags::RESOURCE_DESCRIPTOR_HEAP_INDEXING),
            indexes_sampler_heap: features.contains(FeatureFlags::SAMPLER_DESCRIPTOR_HEAP_INDEXING),
            ..self
        }
    }

    /// The root flags that the shader's heap accesses need.
    pub(crate) fn heap_flags(&self) -> RootFlags {
        let mut flags = RootFlags::empty();
        flags.set(RootFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED, self.indexes_resource_heap);
        flags.set(RootFlags::SAMPLER_HEAP_DIRECTLY_INDEXED, self.indexes_sampler_heap);
        flags
    }
}
