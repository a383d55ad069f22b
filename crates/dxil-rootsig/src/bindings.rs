//! What a shader asks of a root signature: a stage and a list of registers.

use std::fmt;
use std::ops::RangeInclusive;

use dxil_core::{ResourceClass, ShaderKind};

use crate::RootFlags;
use crate::field::class_keyword;
use crate::slot::Registers;

/// The registers of one resource, or of one array of them. `Display` gives `SRV t0 to t3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShaderBinding {
    pub(crate) registers: Registers,
    pub(crate) demands: Demands,
}

/// What a resource or the code that uses it asks of a root parameter. A table meets all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Demands {
    pub(crate) table: bool,
    pub(crate) size: bool,
    pub(crate) bounds_checks: bool,
    pub(crate) dynamic_index: bool,
    pub(crate) words: u32,
}

impl ShaderBinding {
    /// The `registers` of `class` in `space`. An unbounded array ends at `u32::MAX`, and an empty
    /// range stands for its first register.
    pub fn new(class: ResourceClass, space: u32, registers: RangeInclusive<u32>) -> Self {
        let (first, last) = registers.into_inner();
        let registers = Registers { class, space, first, last: last.max(first) };
        Self { registers, demands: Demands::default() }
    }

    /// Marks a resource that a root descriptor cannot hold: a typed one, or a UAV with a counter.
    #[must_use]
    pub fn needing_table(mut self) -> Self {
        self.demands.table = true;
        self
    }

    /// Marks a buffer whose size the code asks for. A root descriptor has none.
    #[must_use]
    pub fn with_size_query(mut self) -> Self {
        self.demands.size = true;
        self
    }

    /// Marks a buffer that the code is safe with only if Direct3D checks its bounds. A root descriptor has none.
    #[must_use]
    pub fn needing_bounds_checks(mut self) -> Self {
        self.demands.bounds_checks = true;
        self
    }

    /// Marks a constant buffer that is read at a row or an offset that is not constant, as root constants
    /// cannot be.
    #[must_use]
    pub fn with_dynamic_index(mut self) -> Self {
        self.demands.dynamic_index = true;
        self
    }

    /// Marks a constant buffer whose reads reach at least `words` 32-bit words from its start.
    #[must_use]
    pub fn reading_words(mut self, words: u32) -> Self {
        self.demands.words = self.demands.words.max(words);
        self
    }

    /// The register file.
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

    /// The root flags that the shader's heap accesses need.
    pub(crate) fn heap_flags(&self) -> RootFlags {
        let mut flags = RootFlags::empty();
        flags.set(RootFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED, self.indexes_resource_heap);
        flags.set(RootFlags::SAMPLER_HEAP_DIRECTLY_INDEXED, self.indexes_sampler_heap);
        flags
    }
}
