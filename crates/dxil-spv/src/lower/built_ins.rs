//! The values of built-in inputs, one scalar at a time.

use dxil::ir::Value;
use dxil::lower::LowerExt;
use dxil::ops::BuilderExt;
use dxil::shader::signature::Evaluation;
use dxil::{ShaderKind, ShaderModel};
use spirv::BuiltIn as B;

use super::Lowering;
use crate::error::{Error, Result, malformed};
use crate::interface::BuiltInScalar;
use crate::{DrawOffsets, capabilities};

/// The words of the runtime constants.
const FIRST_VERTEX: u32 = 0;
const FIRST_INSTANCE: u32 = 1;
const DRAW_INDEX: u32 = 3;

impl Lowering<'_, '_> {
    pub(super) fn built_in(
        &mut self,
        scalar: BuiltInScalar,
        vertex: Option<Value>,
        at: Option<Evaluation>,
    ) -> Result<Value> {
        let Some(column) = self.shared.interface.system_value(scalar, false)? else {
            return self.computed(scalar);
        };
        let value = self.read_column(column, vertex, at)?;
        Ok(match scalar.kind {
            B::FragCoord if scalar.index == 3 => self.b.fdiv(1f32, value),
            B::VertexIndex | B::InstanceIndex
                if self.input.options.draw_offsets != DrawOffsets::Zero =>
            {
                let first = self.draw_offset(if scalar.kind == B::VertexIndex {
                    FIRST_VERTEX
                } else {
                    FIRST_INSTANCE
                })?;
                self.b.add(value, first)
            }
            // Vulkan gives each invocation only its own samples.
            B::SampleMask if self.shared.interface.is_per_sample => {
                let sample = self.sample_index()?;
                let own = self.b.math().shl(1u32, sample);
                self.b.and(value, own)
            }
            _ => value,
        })
    }

    /// A scalar of a built-in, whether or not the module has a variable for it.
    pub(super) fn implied_built_in(&mut self, kind: B, index: u32) -> Result<Value> {
        self.built_in(BuiltInScalar { kind, index, count: index + 1, stream: 0 }, None, None)
    }

    pub(super) fn sample_index(&mut self) -> Result<Value> {
        self.implied_built_in(B::SampleId, 0)
    }

    fn runtime_constant(&mut self, word: u32) -> Result<Value> {
        let buffer =
            self.shared.resources.runtime_constants(self.table, self.b.module_mut())?.reference;
        Ok(buffer.handle(&mut self.b).load(&mut self.b, 4 * word, self.cx.i32(), 1)[0])
    }

    fn draw_offset(&mut self, word: u32) -> Result<Value> {
        match self.input.options.draw_offsets {
            DrawOffsets::Zero => Ok(self.b.value(0u32)),
            DrawOffsets::Constants => self.runtime_constant(word),
            DrawOffsets::SystemValues => {
                self.input
                    .require(ShaderModel::V6_8, "the first vertex or instance as a system value")?;
                Ok(if word == FIRST_VERTEX {
                    self.b.dx().start_vertex_location()
                } else {
                    self.b.dx().start_instance_location()
                })
            }
        }
    }

    /// A built-in that no signature holds.
    fn computed(&mut self, BuiltInScalar { kind, index, .. }: BuiltInScalar) -> Result<Value> {
        let (stage, size) =
            (self.input.stage(), self.input.properties.group_size.unwrap_or([1; 3]));
        let axis = || {
            if index < 3 {
                Ok(index)
            } else {
                Err(malformed!("the built-in `{kind:?}` has too many components"))
            }
        };
        let b = &mut self.b;
        Ok(match kind {
            B::GlobalInvocationId => b.dx().thread_id(axis()?),
            B::LocalInvocationId => b.dx().thread_id_in_group(axis()?),
            B::WorkgroupId => b.dx().group_id(axis()?),
            B::LocalInvocationIndex => b.dx().flattened_thread_id_in_group(),
            B::WorkgroupSize => b.value(size[axis()? as usize]),
            B::NumWorkgroups => self.runtime_constant(axis()?)?,
            B::BaseVertex => self.draw_offset(FIRST_VERTEX)?,
            B::BaseInstance => self.draw_offset(FIRST_INSTANCE)?,
            B::DrawIndex => self.runtime_constant(DRAW_INDEX)?,
            B::ViewIndex => {
                self.input.require(ShaderModel::V6_1, "multiview")?;
                b.dx().view_id()
            }
            B::DeviceIndex | B::SampleMask => b.value(0u32),

            B::InvocationId if stage == ShaderKind::GEOMETRY => b.dx().gs_instance_id(),
            B::InvocationId => match self.run.id {
                Some(id) => b.value(id),
                None => b.dx().output_control_point_id(),
            },
            B::PrimitiveId if !stage.is_ray_tracing() => b.dx().primitive_id(),
            B::PatchVertices => b.value(self.shared.control_points),
            B::TessCoord
                if index < 2
                    || self.input.properties.domain == Some(dxil::TessellatorDomain::TRI) =>
            {
                b.dx().domain_location(axis()? as u8)
            }
            B::TessCoord | B::TessLevelOuter | B::TessLevelInner => b.value(0f32),

            // A point is one pixel, whose centre is the point's.
            B::PointSize => b.value(1f32),
            B::PointCoord => b.value(0.5f32),
            B::HelperInvocation => self.is_helper()?,
            B::FullyCoveredEXT => b.dx().inner_coverage(),
            B::SamplePosition => {
                let sample = self.sample_index()?;
                let offsets = self.b.dx().render_target_get_sample_position(sample);
                let from_centre = self.b.extract_value(offsets, index);
                self.b.fadd(from_centre, 0.5f32)
            }

            B::SubgroupSize => b.dx().wave_get_lane_count(),
            B::SubgroupLocalInvocationId => b.dx().wave_get_lane_index(),
            B::SubgroupId => b.math().wave_index(),
            B::NumSubgroups => b.math().wave_count(size.into_iter().fold(1, u32::saturating_mul)),
            B::SubgroupEqMask
            | B::SubgroupGeMask
            | B::SubgroupGtMask
            | B::SubgroupLeMask
            | B::SubgroupLtMask => self.lane_mask(kind, index),

            B::LaunchIdKHR => b.dx().dispatch_rays_index(axis()? as u8),
            B::LaunchSizeKHR => b.dx().dispatch_rays_dimensions(axis()? as u8),
            B::WorldRayOriginKHR => b.dx().world_ray_origin(axis()? as u8),
            B::WorldRayDirectionKHR => b.dx().world_ray_direction(axis()? as u8),
            B::ObjectRayOriginKHR => b.dx().object_ray_origin(axis()? as u8),
            B::ObjectRayDirectionKHR => b.dx().object_ray_direction(axis()? as u8),
            B::ObjectToWorldKHR => b.dx().object_to_world(index % 3, (index / 3) as u8),
            B::WorldToObjectKHR => b.dx().world_to_object(index % 3, (index / 3) as u8),
            B::RayTminKHR => b.dx().ray_tmin(),
            B::RayTmaxKHR | B::HitTNV => b.dx().ray_tcurrent(),
            B::IncomingRayFlagsKHR => b.dx().ray_flags(),
            B::HitKindKHR => b.dx().hit_kind(),
            B::PrimitiveId => b.dx().primitive_index(),
            B::InstanceId if stage.is_ray_tracing() => b.dx().instance_index(),
            B::InstanceCustomIndexKHR => b.dx().instance_id(),
            B::RayGeometryIndexKHR => {
                self.input.require(ShaderModel::V6_5, "a hit's geometry index")?;
                b.dx().geometry_index()
            }
            B::HitTriangleVertexPositionsKHR => return Err(capabilities::position_fetch()),
            _ => return Err(Error::lacking(format_args!("input for the built-in `{kind:?}`"))),
        })
    }

    /// One word of a mask of the lanes that compare with this one.
    fn lane_mask(&mut self, kind: B, word: u32) -> Value {
        let (lane, count) = (self.b.dx().wave_get_lane_index(), self.b.dx().wave_get_lane_count());
        let (next, zero) = (self.b.add(lane, 1u32), self.b.value(0u32));
        let (start, end) = match kind {
            B::SubgroupEqMask => (lane, next),
            B::SubgroupGeMask => (lane, count),
            B::SubgroupGtMask => (next, count),
            B::SubgroupLeMask => (zero, next),
            _ => (zero, lane),
        };
        let [before, through] = [start, end].map(|lanes| self.b.math().lanes_below(lanes));
        let mask = self.b.math().xor(before, through);
        self.b.math().member(mask, word)
    }
}
