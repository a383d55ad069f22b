//! The built-ins that are system values of a signature, and their rows.

use dxil::shader::signature::{COLUMNS, Element, ROWS};
use dxil::{
    ComponentType as C, InterpolationMode, SemanticKind, ShaderKind, ShaderModel, TessellatorDomain,
};
use spirv::BuiltIn as B;

use super::{BuiltInScalar, Column, Interface, Side};
use crate::error::{Error, Result};

const POSITION_ROW: u32 = 0;
/// That of location 0.
pub(super) const FIRST_ROW: u32 = 1;
/// Clip distances fill two rows from their start, and cull distances up to their end.
const DISTANCE_ROW: u32 = ROWS - 3;
const DISTANCES: u32 = 2 * COLUMNS as u32;
/// The layer, the viewport, the shading rate and the primitive's id.
const PRIMITIVE_ROW: u32 = ROWS - 1;

const OUTER_FACTOR_ROW: u32 = 0;
const INNER_FACTOR_ROW: u32 = 4;
pub(super) const FIRST_PATCH_ROW: u32 = 6;

impl Interface<'_> {
    /// Where a scalar of a built-in lies, or `None` if no signature holds it.
    pub(crate) fn system_value(
        &mut self,
        scalar: BuiltInScalar,
        is_output: bool,
    ) -> Result<Option<Column>> {
        let (stage, BuiltInScalar { kind, index, .. }) = (self.input.stage(), scalar);
        let (is_pixel, is_mesh) = (stage == ShaderKind::PIXEL, stage == ShaderKind::MESH);
        let word = |semantic| Element::new(semantic, C::U32, 1);
        let (mut side, mut position) = (if is_output { Side::Output } else { Side::Input }, index);
        let mut of_primitive = |semantic, column| {
            if is_mesh {
                side = Side::PrimitiveOutput;
            }
            word(semantic).with_location(PRIMITIVE_ROW, column)
        };
        let element = match (kind, is_output) {
            (B::Position, _) => {
                Element::new("SV_Position", C::F32, 4).with_location(POSITION_ROW, 0)
            }
            (B::FragCoord, false) => {
                let mode = if self.is_per_sample {
                    InterpolationMode::LINEAR_SAMPLE
                } else {
                    InterpolationMode::LINEAR
                };
                Element::new("SV_Position", C::F32, 4)
                    .with_location(POSITION_ROW, 0)
                    .with_interpolation(mode)
            }
            (B::ClipDistance | B::CullDistance, _) => {
                let element;
                (element, position) = distance(scalar)?;
                element
            }
            (B::Layer, _) => of_primitive("SV_RenderTargetArrayIndex", 0),
            (B::ViewportIndex, _) => of_primitive("SV_ViewportArrayIndex", 1),
            (B::PrimitiveShadingRateKHR, true) | (B::ShadingRateKHR, false) => {
                self.input.require(ShaderModel::V6_4, "a shading rate")?;
                of_primitive("SV_ShadingRate", 2)
            }
            (B::PrimitiveId, _) if is_output || is_pixel => of_primitive("SV_PrimitiveID", 3),
            (B::PrimitiveId, _) if stage == ShaderKind::GEOMETRY => word("SV_PrimitiveID"),
            (B::CullPrimitiveEXT, true) => {
                side = Side::PrimitiveOutput;
                Element::new("SV_CullPrimitive", C::I1, 1)
            }
            (B::TessLevelOuter | B::TessLevelInner, _) => {
                side = if is_output { Side::PatchOutput } else { Side::PatchInput };
                let Some(element) = self.factors(kind) else { return Ok(None) };
                element
            }
            (B::VertexIndex, false) => word("SV_VertexID"),
            (B::InstanceIndex, false) => word("SV_InstanceID"),
            (B::FrontFacing, false) => Element::new("SV_IsFrontFace", C::I1, 1),
            (B::SampleId, false) => word("SV_SampleIndex"),
            (B::SampleMask, _) => word("SV_Coverage"),
            (B::BaryCoordKHR | B::BaryCoordNoPerspKHR, false) => {
                self.input.require(ShaderModel::V6_1, "barycentrics")?;
                let (semantic, mode) = match kind {
                    B::BaryCoordKHR => ("SV_Barycentrics0", InterpolationMode::LINEAR),
                    _ => ("SV_Barycentrics1", InterpolationMode::LINEAR_NOPERSPECTIVE),
                };
                Element::new(semantic, C::F32, 3).with_interpolation(mode)
            }
            (B::FragDepth, true) => {
                // A bound on depth would move the position to the centroid.
                let reads_position =
                    self.ports.iter().any(|port| port.element.kind == SemanticKind::POSITION);
                let bounded = self.input.properties.bounded_depth.filter(|_| !reads_position);
                Element::new(bounded.unwrap_or("SV_Depth"), C::F32, 1)
            }
            (B::FragStencilRefEXT, true) => word("SV_StencilRef"),
            // Direct3D's points are one pixel wide, as are Vulkan's without `largePoints`.
            (B::PointSize, true) | (_, false) => return Ok(None),
            (_, true) => {
                return Err(Error::lacking(format_args!("output for the built-in `{kind:?}`")));
            }
        };
        if position >= element.rows * u32::from(element.columns) {
            return Ok(None);
        }
        let stream = if stage == ShaderKind::GEOMETRY && is_output { scalar.stream } else { 0 };
        Ok(Some(Column {
            port: self.port(element.with_stream(stream), side),
            position: position as u8,
        }))
    }

    /// Vulkan always has four outer and two inner factors, and Direct3D those that the domain needs.
    fn factors(&self, kind: B) -> Option<Element> {
        let (outer, inner) = match self.input.properties.domain? {
            TessellatorDomain::QUAD => (4, 2),
            TessellatorDomain::TRI => (3, 1),
            _ => (2, 0),
        };
        let (semantic, rows, row) = match kind {
            B::TessLevelOuter => ("SV_TessFactor", outer, OUTER_FACTOR_ROW),
            _ => ("SV_InsideTessFactor", inner, INNER_FACTOR_ROW),
        };
        (rows > 0).then(|| {
            Element::new(semantic, C::F32, 1).with_rows(rows).with_location(row, COLUMNS - 1)
        })
    }
}

/// The element that holds a clip or a cull distance, and its column in that.
fn distance(BuiltInScalar { kind, index, count, .. }: BuiltInScalar) -> Result<(Element, u32)> {
    let (columns, Some(spare)) = (u32::from(COLUMNS), DISTANCES.checked_sub(count)) else {
        return Err(Error::lacking(format_args!(
            "room for {count} clip or cull distances: the most is {DISTANCES}"
        )));
    };
    let (name, first) =
        if kind == B::ClipDistance { ("SV_ClipDistance", 0) } else { ("SV_CullDistance", spare) };
    let row = (first + index) / columns;
    let (start, end) = (first.max(row * columns), (first + count).min((row + 1) * columns));
    let element =
        Element::new(&format!("{name}{}", row - first / columns), C::F32, (end - start) as u8);
    Ok((element.with_location(DISTANCE_ROW + row, (start % columns) as u8), first + index - start))
}
