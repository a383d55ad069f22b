//! Handles, and the descriptors that they lead to.

use dxil::ResourceKind;
use dxil::resources::{Geometry, ResourceInfo, UavFlags};
use indexmap::IndexMap;

use super::Machine;
use super::registers::Lanes;
use crate::code::{Handle, Slot};
use crate::error::{Result, error};
use crate::{Check, Descriptor, Register, Sampler};

// A handle holds a position in `Handles` plus one, then one in `Code::resources` plus one, and then a flag.
const RESOURCE_SHIFT: u32 = 32;
const RESOURCE_MASK: u64 = 0x7fff_ffff << RESOURCE_SHIFT;
/// Its index varied between lanes, and it has no non-uniform flag.
const VARIES: u64 = 1 << 63;

/// Each register that a handle has named, with whether it is inside its range, and its descriptor's position.
pub(super) type Handles = IndexMap<(Register, bool), Option<usize>, hashbrown::DefaultHashBuilder>;

/// A buffer or a texture as the shader declares it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    /// Its position among the descriptors.
    pub(super) position: usize,
    /// The lanes that use this view.
    pub(super) lanes: Lanes,
    pub(super) info: &'a ResourceInfo,
    pub(super) kind: ResourceKind,
    /// The bytes of a structured buffer's element.
    pub(super) stride: u64,
    /// Whether accesses to it can race.
    pub(super) is_watched: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn create_handle(&mut self, handle: &Handle) {
        let (lanes, registers) = (self.wave.control.active, &mut self.wave.registers);
        let mut left = lanes;
        while let Some(lane) = left.lowest() {
            let index = registers.get(handle.index, lane);
            let alike = registers.equal_to(left, handle.index, index);
            let register = handle.first.with_index(handle.base.wrapping_add(index as u32));
            let is_inside = (handle.first.index..=handle.last).contains(&register.index);
            let entry = self.handles.entry((register, is_inside));
            let mut bits =
                (entry.index() as u64 + 1) | u64::from(handle.resource) << RESOURCE_SHIFT;
            entry.or_insert_with(|| self.bindings.position(register).filter(|_| is_inside));
            if alike != lanes && !handle.is_non_uniform {
                bits |= VARIES;
            }
            registers.map(alike, handle.to, [handle.index], |_| bits);
            left = left & !alike;
        }
    }

    pub(super) fn annotate(&mut self, resource: u32, to: Slot, handle: Slot) {
        let annotated =
            |[bits]: [u64; 1]| bits & !RESOURCE_MASK | u64::from(resource) << RESOURCE_SHIFT;
        self.wave.registers.map(self.active(), to, [handle], annotated);
    }

    /// Calls `visit` with each handle that `lanes` have in a slot, and the lanes that have it.
    #[inline]
    pub(super) fn for_each_handle(
        &mut self,
        lanes: Lanes,
        handle: Slot,
        mut visit: impl FnMut(&mut Self, u64, Lanes) -> Result<()>,
    ) -> Result<()> {
        self.require(lanes, &[handle], "a handle")?;
        let mut left = lanes;
        while let Some(lane) = left.lowest() {
            let bits = self.wave.registers.get(handle, lane);
            let alike = self.wave.registers.equal_to(left, handle, bits);
            left = left & !alike;
            if bits & VARIES != 0
                && let Some(other) = left.lowest()
            {
                let name = |lane| self.register(self.wave.registers.get(handle, lane));
                let message = || {
                    let [a, b] = [lane, other]
                        .map(|it| name(it).map(|it| it.0.to_string()).unwrap_or_default());
                    format!(
                        "lanes of one wave use {a} and {b}, and the handle is not marked non-uniform"
                    )
                };
                self.report(Check::NonUniformIndex, other, message)?;
            }
            visit(self, bits, alike)?;
        }
        Ok(())
    }

    /// The register of a handle, whether that is inside its range, and its descriptor's position.
    fn register(&self, handle: u64) -> Option<(Register, bool, Option<usize>)> {
        let (&(register, is_inside), &position) =
            self.handles.get_index((handle as u32 as usize).checked_sub(1)?)?;
        Some((register, is_inside, position))
    }

    fn report_unbound(&self, handle: u64, lane: usize) -> Result<()> {
        self.report(Check::Unbound, lane, || match self.register(handle) {
            Some((register, true, _)) => format!("nothing is bound to {register}"),
            Some((register, ..)) => format!("{register} is outside the resource's array"),
            None => "the handle was never created".into(),
        })
    }

    /// The buffer or the texture of a handle, or `None` if nothing is bound.
    pub(super) fn view(&self, handle: u64, lanes: Lanes) -> Result<Option<View<'a>>> {
        let lane = lanes.lowest().unwrap_or(0);
        let Some((register, _, Some(position))) = self.register(handle) else {
            return self.report_unbound(handle, lane).map(|()| None);
        };
        let resource = ((handle & RESOURCE_MASK) >> RESOURCE_SHIFT) as usize;
        let Some(info) = self.code.resources.get(resource.wrapping_sub(1)) else {
            return Err(self.locate(error!(Invalid, "the handle is not annotated"), lane));
        };
        let (kind, geometry) = (info.kind(), Geometry::of(info.kind()));
        let fault = match &self.bindings.descriptors[position] {
            Descriptor::Texture(_) if !geometry.is_texture => "a texture",
            Descriptor::Buffer(_) if geometry.is_texture || kind == ResourceKind::SAMPLER => {
                "a buffer"
            }
            Descriptor::Sampler(_) => "a sampler",
            Descriptor::Texture(it) if geometry.is_cube && it.layers % 6 != 0 => {
                "a texture whose layers are no multiple of six"
            }
            Descriptor::Texture(it)
                if it.level_size(0)[2] > 1 && kind != ResourceKind::TEXTURE_3D =>
            {
                "a 3D texture"
            }
            Descriptor::Texture(it) if it.layers > 1 && kind == ResourceKind::TEXTURE_3D => {
                "a texture array"
            }
            _ => {
                let is_ordered = info.uav_flags().contains(UavFlags::RASTERIZER_ORDERED);
                let is_watched =
                    info.is_uav() && !is_ordered && self.options.checks(Check::DataRace);
                let stride = info.stride().unwrap_or(0).into();
                return Ok(Some(View { position, lanes, info, kind, stride, is_watched }));
            }
        };
        let error =
            error!(Job, "the shader has a {kind} at {register}, and {fault} is bound there");
        Err(self.locate(error, lane))
    }

    /// The sampler of a handle, or `None` if nothing is bound.
    pub(super) fn sampler(&self, handle: u64, lanes: Lanes) -> Result<Option<Sampler>> {
        let lane = lanes.lowest().unwrap_or(0);
        let Some((register, true, position)) = self.register(handle) else {
            return self.report_unbound(handle, lane).map(|()| None);
        };
        let bound = position.map(|position| &self.bindings.descriptors[position]);
        match (self.program.static_samplers.get(&register), bound) {
            (Some(&sampler), _) | (None, Some(&Descriptor::Sampler(sampler))) => Ok(Some(sampler)),
            (None, None) => self.report_unbound(handle, lane).map(|()| None),
            _ => Err(self.locate(error!(Job, "what is bound to {register} is no sampler"), lane)),
        }
    }
}
