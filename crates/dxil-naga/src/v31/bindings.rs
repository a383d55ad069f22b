//! Which register each resource gets: from the caller's maps, or else from its `@group` and `@binding`.

use std::collections::BTreeSet;
use std::fmt::Display;

use dxil::resources::Binding;
use naga::back::hlsl::{self, BindTarget, SamplerIndexBufferKey};
use naga::{Module, ResourceBinding};

use crate::error::{Error, ErrorKind, Result};

/// The space of what has no `@group`. naga's HLSL back end uses it likewise.
const SPARE_SPACE: u32 = 255;
const IMMEDIATES: Binding = Binding::new(SPARE_SPACE, 0);
const SPECIAL_CONSTANTS: Binding = Binding::new(SPARE_SPACE, 1);

/// WebGPU allows this many bindings in a group.
const BINDINGS_PER_GROUP: u32 = 1000;

/// Where a global is bound.
pub(super) struct Slot {
    /// For a sampler in a heap, the register is its position in the group's index buffer.
    pub(super) binding: Binding,
    /// The position of its dynamic offset among those of its group.
    pub(super) dynamic_offset: Option<u32>,
}

pub(super) struct Bindings<'a> {
    pub(super) layout: Option<&'a hlsl::Options>,
    /// Where bindings may be made up, every binding of the module, so that all its entry points agree.
    taken: BTreeSet<(u32, u32)>,
}

fn register(target: &BindTarget) -> Binding {
    Binding::new(target.space.into(), target.register)
}

fn missing(what: impl Display) -> Error {
    Error::new(ErrorKind::Binding, format_args!("the options give no register for {what}"))
}

impl<'a> Bindings<'a> {
    pub(super) fn new(module: &Module, layout: Option<&'a hlsl::Options>) -> Self {
        let may_fake = layout.is_none_or(|layout| layout.fake_missing_bindings);
        let globals = module.global_variables.iter().filter(|_| may_fake);
        let taken = globals
            .filter_map(|(_, global)| global.binding)
            .map(|at| (at.group, at.binding))
            .collect();
        Self { layout, taken }
    }

    /// The default space and first register of `count` resources.
    fn room_for(&self, at: ResourceBinding, count: Option<u32>) -> (u32, u32) {
        let last = count.map_or(Some(u32::MAX), |count| at.binding.checked_add(count - 1));
        let is_free =
            |last| self.taken.range((at.group, at.binding)..=(at.group, last)).nth(1).is_none();
        if last.is_some_and(is_free) {
            return (at.group, at.binding);
        }
        let first_spare = at.group.saturating_add(1).saturating_mul(BINDINGS_PER_GROUP);
        (first_spare.saturating_add(at.binding), 0)
    }

    /// The registers of an external texture's planes, and that of its parameters.
    pub(super) fn external_texture(&self, at: ResourceBinding) -> Result<([Binding; 3], Binding)> {
        if let Some(target) = self.layout.and_then(|it| it.external_texture_binding_map.get(&at)) {
            return Ok((target.planes.each_ref().map(register), register(&target.params)));
        }
        let what =
            format_args!("the external texture at `@group({}) @binding({})`", at.group, at.binding);
        let params = self.or_fake(None, Binding::new(at.group, at.binding), what)?;
        let (space, first) = self.room_for(at, Some(3));
        Ok(([0, 1, 2].map(|plane| Binding::new(space, first + plane)), params))
    }

    /// The slot of `count` resources, or with `None` of an array that has no size.
    pub(super) fn slot(&self, at: ResourceBinding, count: Option<u32>) -> Result<Slot> {
        let sized = |first: Binding, count: Option<u32>| {
            count.map_or(first.unbounded(), |count| first.array(count))
        };
        let own = Binding::new(at.group, at.binding);
        let Some(layout) = self.layout else {
            let (space, first) = self.room_for(at, count);
            return Ok(Slot {
                binding: sized(Binding::new(space, first), count),
                dynamic_offset: None,
            });
        };
        match layout.binding_map.get(&at) {
            Some(target) => Ok(Slot {
                binding: sized(register(target), target.binding_array_size.or(count)),
                dynamic_offset: target.dynamic_storage_buffer_offsets_index,
            }),
            None if layout.fake_missing_bindings => {
                Ok(Slot { binding: sized(own, count), dynamic_offset: None })
            }
            None => Err(missing(format_args!("`@group({}) @binding({})`", at.group, at.binding))),
        }
    }

    /// `given`, or `fallback` where bindings may be made up.
    fn or_fake(
        &self,
        given: Option<&BindTarget>,
        fallback: Binding,
        what: impl Display,
    ) -> Result<Binding> {
        let may_fake = self.layout.is_none_or(|layout| layout.fake_missing_bindings);
        given.map(register).or(may_fake.then_some(fallback)).ok_or_else(|| missing(what))
    }

    pub(super) fn immediates(&self) -> Result<Binding> {
        self.or_fake(
            self.layout.and_then(|layout| layout.immediates_target.as_ref()),
            IMMEDIATES,
            "immediates",
        )
    }

    pub(super) fn special_constants(&self) -> Result<Binding> {
        let given = self.layout.and_then(|layout| layout.special_constants_binding.as_ref());
        self.or_fake(given, SPECIAL_CONSTANTS, "the special constants, which hold `num_workgroups`")
    }

    pub(super) fn sampler_indices(&self, group: u32) -> Result<Binding> {
        let given = self
            .layout
            .and_then(|it| it.sampler_buffer_binding_map.get(&SamplerIndexBufferKey { group }));
        self.or_fake(
            given,
            Binding::new(SPARE_SPACE, group),
            format_args!("the sampler indices of group {group}"),
        )
    }

    /// The first register of a sampler heap, if samplers come from heaps.
    pub(super) fn sampler_heap(&self, is_comparison: bool) -> Option<Binding> {
        let heaps = &self.layout?.sampler_heap_target;
        Some(register(if is_comparison {
            &heaps.comparison_samplers
        } else {
            &heaps.standard_samplers
        }))
    }

    /// The buffer that holds a group's dynamic offsets, and how many it has. That at `position` is needed.
    pub(super) fn dynamic_offsets(&self, group: u32, position: u32) -> Result<(Binding, u32)> {
        let target = self
            .layout
            .and_then(|layout| layout.dynamic_storage_buffer_offsets_targets.get(&group));
        let target = target.filter(|target| position < target.size);
        let target = target
            .ok_or_else(|| missing(format_args!("dynamic offset {position} of group {group}")))?;
        Ok((Binding::new(target.space.into(), target.register), target.size))
    }
}
