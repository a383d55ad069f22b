//! Which register each resource gets, and the report of that.

use std::fmt;

use dxil::ResourceClass;
use dxil::resources::{Binding, ResourceTable};
use hashbrown::HashSet;

/// The space of what has no descriptor set. The WGSL back end uses it likewise.
const SPARE_SPACE: u32 = 255;

/// What a register stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Source {
    /// A binding of a descriptor set. By default the set is the space, and the binding the register.
    ///
    /// An array that would run into another binding of its class starts at register 0 of the space
    /// 1000 × (`set` + 1) + `binding`. Where a shader uses one binding as several types of one class, each
    /// further type goes there too, another million spaces on.
    Descriptor {
        /// The `DescriptorSet` decoration.
        set: u32,
        /// The `Binding` decoration.
        binding: u32,
    },
    /// The push constants, by default at `b0, space255`. They may be bound as root constants.
    PushConstants,
    /// Four words that Vulkan knows and Direct3D does not, by default at `b1, space255`. The first three are the
    /// counts of workgroups, or in a vertex shader the [first vertex and instance](crate::DrawOffsets). The last
    /// is the draw's index.
    RuntimeConstants,
    /// A ray tracing stage's shader record, by default at `b2, space255`. Bind it as local root constants.
    ShaderRecord,
}

impl Source {
    pub(crate) fn default_register(self) -> Binding {
        match self {
            Self::Descriptor { set, binding } => Binding::new(set, binding),
            Self::PushConstants => Binding::new(SPARE_SPACE, 0),
            Self::RuntimeConstants => Binding::new(SPARE_SPACE, 1),
            Self::ShaderRecord => Binding::new(SPARE_SPACE, 2),
        }
    }

    /// The start of a space of its own, after `aliases` others of this source.
    pub(crate) fn own_space(self, aliases: u32) -> Binding {
        let [set, binding, _] = self.default_register().to_raw();
        let space = set.saturating_add(1).saturating_mul(1000).saturating_add(binding);
        Binding::new(space.saturating_add(aliases.saturating_mul(1_000_000)), 0)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Descriptor { set, binding } => write!(f, "set {set}, binding {binding}"),
            Self::PushConstants => f.write_str("push constants"),
            Self::RuntimeConstants => f.write_str("runtime constants"),
            Self::ShaderRecord => f.write_str("shader record"),
        }
    }
}

/// The registers that a source has in a compiled shader. A combined image sampler has two of these.
///
/// It prints as `set 0, binding 1: t1, space0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Bound {
    /// What the module calls it.
    pub source: Source,
    /// Which kind of register it has.
    pub class: ResourceClass,
    /// The space, the first register and the count.
    pub binding: Binding,
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.source, self.binding.display(self.class))
    }
}

/// Leaves those that are still in the table, and sorts them.
pub(crate) fn keep_used(bindings: &mut Vec<Bound>, table: &ResourceTable) {
    let used: HashSet<_> =
        table.iter().map(|resource| (resource.class(), resource.binding())).collect();
    bindings.retain(|bound| used.contains(&(bound.class, bound.binding)));
    bindings.sort_by_key(|bound| (bound.source, bound.class.raw()));
}
