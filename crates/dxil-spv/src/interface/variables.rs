//! Gives each scalar of an input or an output variable its location and component, or its built-in.

use dxil::limits::MAX_SPIRV_INTERFACE_SCALARS;
use dxil::shader::signature::{COLUMNS, Element, ROWS};
use dxil::{ComponentType, InterpolationMode, ShaderKind};
use spirv::{BuiltIn, Decoration, StorageClass};

use super::system_values::{FIRST_PATCH_ROW, FIRST_ROW};
use super::{BuiltInScalar, Column, Interface, Side, Slot, Varying};
use crate::error::{Error, Result, malformed};
use crate::globals::{Kind, Variable};
use crate::module::{Decorations, Id, Target, known};

/// The decorations that a variable passes on to its members.
#[derive(Clone, Copy, Default)]
struct Qualifiers {
    component: u32,
    /// Which source of dual-source blending it is.
    blend_index: u32,
    stream: u32,
    is_flat: bool,
    is_linear: bool,
    is_centroid: bool,
    is_per_sample: bool,
    is_per_patch: bool,
    is_per_primitive: bool,
    is_per_vertex: bool,
}

impl Qualifiers {
    fn with(self, decorations: &Decorations, target: Target) -> Self {
        let has = |kind| decorations.has(target, kind);
        Self {
            component: decorations.get(target, Decoration::Component).unwrap_or(self.component),
            blend_index: decorations.get(target, Decoration::Index).unwrap_or(self.blend_index),
            stream: decorations.get(target, Decoration::Stream).unwrap_or(self.stream),
            is_flat: self.is_flat || has(Decoration::Flat),
            is_linear: self.is_linear || has(Decoration::NoPerspective),
            is_centroid: self.is_centroid || has(Decoration::Centroid),
            is_per_sample: self.is_per_sample || has(Decoration::Sample),
            is_per_patch: self.is_per_patch || has(Decoration::Patch),
            is_per_primitive: self.is_per_primitive || has(Decoration::PerPrimitiveEXT),
            is_per_vertex: self.is_per_vertex || has(Decoration::PerVertexKHR),
        }
    }

    fn interpolation(self) -> InterpolationMode {
        use InterpolationMode as M;
        match (self.is_linear, self.is_per_sample, self.is_centroid) {
            _ if self.is_flat || self.is_per_primitive || self.is_per_vertex => M::CONSTANT,
            (false, true, _) => M::LINEAR_SAMPLE,
            (false, false, true) => M::LINEAR_CENTROID,
            (false, false, false) => M::LINEAR,
            (true, true, _) => M::LINEAR_NOPERSPECTIVE_SAMPLE,
            (true, false, true) => M::LINEAR_NOPERSPECTIVE_CENTROID,
            (true, false, false) => M::LINEAR_NOPERSPECTIVE,
        }
    }
}

/// A walk over one variable.
struct Walk {
    is_output: bool,
    /// The next location, once one has been stated.
    location: Option<u32>,
    slots: Vec<Slot>,
}

impl Interface<'_> {
    pub(super) fn add_variable(&mut self, variable: Variable) -> Result<()> {
        let (globals, is_output) = (self.input.globals, variable.class == StorageClass::Output);
        let (ty, items) = match globals.ty(variable.ty)?.kind {
            Kind::Array { element, len } if self.is_arrayed(variable, element) => {
                (element, Some(len))
            }
            _ => (variable.ty, None),
        };
        // Empty structs count too, since they take time to walk.
        let scalars = globals.ty(ty).map(|ty| ty.scalars.max(ty.size.into()))?;
        self.scalars = self.scalars.saturating_add(scalars);
        if self.scalars > MAX_SPIRV_INTERFACE_SCALARS {
            return Err(Error::limit(format_args!(
                "the inputs and the outputs have more than {MAX_SPIRV_INTERFACE_SCALARS} scalars"
            )));
        }
        let mut walk = Walk { is_output, location: None, slots: Vec::new() };
        self.visit_decorated(&mut walk, variable.id.into(), ty, Qualifiers::default())?;
        let written = vec![variable.initializer.is_some(); walk.slots.len()];
        self.varyings.push(Varying {
            variable: variable.id,
            is_output,
            items,
            ty,
            slots: walk.slots,
            written,
        });
        Ok(())
    }

    /// Whether an array of `element`s has one for each vertex or primitive.
    fn is_arrayed(&self, variable: Variable, element: Id) -> bool {
        let (decorations, is_output) =
            (&self.input.globals.module.decorations, variable.class == StorageClass::Output);
        let qualifiers = Qualifiers::default()
            .with(decorations, variable.id.into())
            .with(decorations, (element, 0).into());
        let is_of_vertex =
            decorations.get(variable.id, Decoration::BuiltIn).is_none_or(|built_in| {
                use BuiltIn as B;
                matches!(
                    B::from_u32(built_in),
                    Some(B::Position | B::PointSize | B::ClipDistance | B::CullDistance)
                )
            });
        match self.input.stage() {
            ShaderKind::MESH => is_output,
            ShaderKind::HULL => is_of_vertex && !qualifiers.is_per_patch,
            ShaderKind::DOMAIN | ShaderKind::GEOMETRY => {
                is_of_vertex && !is_output && !qualifiers.is_per_patch
            }
            _ => qualifiers.is_per_vertex,
        }
    }

    fn visit_decorated(
        &mut self,
        walk: &mut Walk,
        target: Target,
        ty: Id,
        outer: Qualifiers,
    ) -> Result<()> {
        let decorations = &self.input.globals.module.decorations;
        let qualifiers = outer.with(decorations, target);
        if let Some(built_in) = decorations.get(target, Decoration::BuiltIn) {
            let (kind, count) =
                (known(built_in, BuiltIn::from_u32)?, self.input.globals.ty(ty)?.scalars as u32);
            self.is_per_sample |= matches!(kind, BuiltIn::SampleId | BuiltIn::SamplePosition);
            walk.slots.extend((0..count).map(|index| {
                Slot::BuiltIn(BuiltInScalar { kind, index, count, stream: qualifiers.stream })
            }));
            return Ok(());
        }
        walk.location = decorations.get(target, Decoration::Location).or(walk.location);
        self.visit(walk, ty, qualifiers)
    }

    fn visit(&mut self, walk: &mut Walk, id: Id, qualifiers: Qualifiers) -> Result<()> {
        let ty = self.input.globals.ty(id)?;
        match ty.kind {
            _ if ty.scalars == 0 => {}
            Kind::Struct(ref members) => {
                for (position, &member) in (0..).zip(members) {
                    self.visit_decorated(walk, (id, position).into(), member, qualifiers)?;
                }
            }
            Kind::Array { element, len } | Kind::Matrix { column: element, len } => {
                for _ in 0..len {
                    self.visit(walk, element, qualifiers)?;
                }
            }
            Kind::Vector { element, len } => self.add_components(walk, element, len, qualifiers)?,
            _ => self.add_components(walk, id, 1, qualifiers)?,
        }
        Ok(())
    }

    /// Variables that share a location share its element, which starts at column 0.
    fn add_components(
        &mut self,
        walk: &mut Walk,
        scalar: Id,
        len: u32,
        qualifiers: Qualifiers,
    ) -> Result<()> {
        let first =
            walk.location.ok_or_else(|| malformed!("an input or an output has no `Location`"))?;
        let (component, width) = self.component_type(scalar, walk.is_output)?;
        if qualifiers.component >= COLUMNS.into() || !qualifiers.component.is_multiple_of(width) {
            return Err(malformed!(
                "this variable cannot start at component {}",
                qualifiers.component
            ));
        }
        self.is_per_sample |= qualifiers.is_per_sample && self.input.stage() == ShaderKind::PIXEL;
        for index in 0..len {
            let place = qualifiers.component + index * width;
            let (location, position) = (
                first.saturating_add(place / u32::from(COLUMNS)),
                (place % u32::from(COLUMNS)) as u8,
            );
            let port = self.location_port(location, component, walk.is_output, qualifiers)?;
            let element = &mut self.ports[port].element;
            element.columns = element.columns.max(position + width as u8);
            walk.slots.push(Slot::Column(Column { port, position }));
            walk.location = Some(location + 1);
        }
        Ok(())
    }

    /// The type in a signature, and how many columns a scalar takes.
    fn component_type(&self, scalar: Id, is_output: bool) -> Result<(ComponentType, u32)> {
        use ComponentType as C;
        let globals = self.input.globals;
        // Between stages, Vulkan's drivers overlook a difference in sign.
        let meets_format =
            self.input.stage() == if is_output { ShaderKind::PIXEL } else { ShaderKind::VERTEX };
        Ok(match (&globals.ty(scalar)?.kind, globals.cx.number_bits(globals.value_type(scalar)?)) {
            (_, Some(64)) => (C::U32, 2),
            (Kind::Float, Some(16)) => (C::F16, 1),
            (Kind::Float, _) => (C::F32, 1),
            (Kind::Int { is_signed: true }, Some(16)) if meets_format => (C::I16, 1),
            (Kind::Int { is_signed: true }, _) if meets_format => (C::I32, 1),
            (_, Some(16)) => (C::U16, 1),
            _ => (C::U32, 1),
        })
    }

    fn location_port(
        &mut self,
        location: u32,
        component: ComponentType,
        is_output: bool,
        qualifiers: Qualifiers,
    ) -> Result<usize> {
        let stage = self.input.stage();
        let (side, first_row) = match (is_output, stage) {
            (true, ShaderKind::HULL) if qualifiers.is_per_patch => {
                (Side::PatchOutput, FIRST_PATCH_ROW)
            }
            (false, ShaderKind::DOMAIN) if qualifiers.is_per_patch => {
                (Side::PatchInput, FIRST_PATCH_ROW)
            }
            (true, ShaderKind::MESH) if qualifiers.is_per_primitive => {
                (Side::PrimitiveOutput, FIRST_ROW)
            }
            (false, ShaderKind::VERTEX) => (Side::Input, 0),
            (true, _) => (Side::Output, FIRST_ROW),
            (false, _) => (Side::Input, FIRST_ROW),
        };
        if location >= ROWS - first_row {
            return Err(Error::lacking(format_args!(
                "row for location {location} here: the last is {}",
                ROWS - first_row - 1
            )));
        }
        if qualifiers.stream >= dxil::shader::signature::STREAMS || qualifiers.blend_index > 1 {
            return Err(malformed!("the `Stream` or the `Index` of this variable is out of range"));
        }
        let is_target = is_output && stage == ShaderKind::PIXEL;
        let semantic = if is_target {
            format!("SV_Target{}", location + qualifiers.blend_index)
        } else {
            format!("TEXCOORD{location}")
        };
        let mut element = Element::new(&semantic, component, 1);
        if stage == ShaderKind::PIXEL
            && matches!(component, ComponentType::F32 | ComponentType::F16)
        {
            element = element.with_interpolation(qualifiers.interpolation());
        }
        if stage == ShaderKind::GEOMETRY && is_output {
            element = element.with_stream(qualifiers.stream);
        }
        // The input assembler and the render targets go by the semantic.
        if !is_target && first_row != 0 {
            element = element.with_location(first_row + location, 0);
        }
        Ok(self.port(element, side))
    }
}
