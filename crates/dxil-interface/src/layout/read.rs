//! Computes a buffer's layout from its IR type and the annotations.

use dxil_core::{Budget, ResourceKind};
use dxil_ir::{Context, DataLayout, Type, TypeKind};
use dxil_ops::LowPrecision;
use dxil_resources::Resource;

use super::{Layout, LayoutKind, Matrix, Member, check_depth, fits, is_matrix_struct, repeat};
use crate::Result;
use crate::annotations::{FieldAnnotation, TypeAnnotations};

/// What DXC puts before the name that the source gave a struct, in this order.
const NAME_PREFIXES: [&[u8]; 4] = [b"hostlayout.", b"dx.alignment.legacy.", b"struct.", b"class."];

/// What each member costs of the budget. It is well above its size here, since callers expand it further.
const MEMBER_BYTES: usize = 512;

/// Reads the layouts of one shader's buffers, which share a budget.
#[derive(Debug)]
pub struct LayoutReader<'a> {
    cx: &'a Context,
    annotations: &'a TypeAnnotations,
    data_layout: DataLayout<'a>,
    min_precision: bool,
    budget: Budget,
}

/// What a type inherits from the types that contain it.
#[derive(Clone, Copy)]
struct Scope {
    /// Whether it is packed into the rows of a constant buffer.
    in_rows: bool,
    used: bool,
    depth: u32,
}

impl<'a> LayoutReader<'a> {
    /// A reader of buffers whose types `annotations` describe.
    pub fn new(
        cx: &'a Context,
        annotations: &'a TypeAnnotations,
        data_layout: DataLayout<'a>,
        precision: LowPrecision,
    ) -> Self {
        let min_precision = precision != LowPrecision::Native;
        Self { cx, annotations, data_layout, min_precision, budget: Budget::for_reflection() }
    }

    fn layout(&self, kind: LayoutKind, size: u32) -> Layout {
        Layout { kind, size, min_precision: self.min_precision }
    }

    /// The layout of a constant buffer, or of a structured buffer's element. Another resource has none, nor
    /// has one whose annotations are stripped.
    ///
    /// # Errors
    ///
    /// If a type is too large or nested too deep.
    pub fn of(&mut self, resource: &Resource) -> Result<Option<Layout>> {
        let Some(ty) = resource.hlsl_type(self.cx) else { return Ok(None) };
        let scope = Scope { in_rows: !resource.info().is_struct(), used: true, depth: 0 };
        let annotation = self.annotations.of_struct(ty);
        let layout = match (resource.info().kind(), annotation, self.cx.member_type(ty, 0)) {
            (ResourceKind::CBUFFER | ResourceKind::TBUFFER, Some(_), _) => {
                self.structure(ty, scope)
            }
            (ResourceKind::STRUCTURED_BUFFER, _, Some(element)) => {
                let missing = FieldAnnotation::default();
                match annotation.and_then(|annotation| annotation.fields.first()) {
                    None if self.annotations.of_struct(element).is_none() => return Ok(None),
                    field => self.field(element, field.unwrap_or(&missing), scope),
                }
            }
            _ => return Ok(None),
        };
        layout.map(Some).map_err(|error| error.within(format_args!("the layout of {resource}")))
    }

    fn field(&mut self, ty: Type, field: &FieldAnnotation, mut scope: Scope) -> Result<Layout> {
        scope.depth += 1;
        check_depth(scope.depth)?;
        self.budget.spend(MEMBER_BYTES)?;
        let component = field.component.unwrap_or_default();
        let kind = match self.cx.type_kind(ty) {
            _ if let Some(shape) = field.matrix
                && let Some(scalar) = self.matrix_scalar(ty, shape) =>
            {
                let (count, len) = shape.vectors();
                let vector = fits(self.size_of(scalar)?.checked_mul(len))?;
                let (stride, size) = repeat(scope.in_rows, count, vector)?;
                return Ok(self.layout(LayoutKind::Matrix { component, shape, stride }, size));
            }
            TypeKind::Array { element, len, .. } => {
                let (element, len) =
                    (Box::new(self.field(element, field, scope)?), fits(len.try_into().ok())?);
                let (stride, size) = repeat(scope.in_rows, len, element.size)?;
                return Ok(self.layout(LayoutKind::Array { element, len, stride }, size));
            }
            TypeKind::Struct { .. } => return self.structure(ty, scope),
            TypeKind::Vector { len, .. } => LayoutKind::Vector { component, len },
            _ => LayoutKind::Scalar { component },
        };
        Ok(self.layout(kind, self.size_of(ty)?))
    }

    /// The scalar of `ty` if that is one matrix: DXC's struct for it, an array of vectors, or one vector.
    fn matrix_scalar(&self, ty: Type, shape: Matrix) -> Option<Type> {
        let cx = self.cx;
        let vector = match cx.type_kind(ty) {
            _ if is_matrix_struct(cx, ty) => cx.member_type(cx.member_type(ty, 0)?, 0)?,
            TypeKind::Array { element, .. } if shape.vectors().0 > 1 => element,
            _ => ty,
        };
        cx.vector_len(vector).map(|_| cx.scalar_type(vector))
    }

    fn structure(&mut self, ty: Type, scope: Scope) -> Result<Layout> {
        let cx = self.cx;
        let name = cx.struct_name(ty).unwrap_or_default();
        let name = NAME_PREFIXES
            .iter()
            .fold(name, |name, prefix| name.strip_prefix(*prefix).unwrap_or(name));
        self.budget.spend(name.len())?;
        // DXC does not annotate a struct that holds no data.
        let annotation = self.annotations.of_struct(ty);
        let fields = annotation.map_or(&[][..], |annotation| &annotation.fields);
        let natural_offsets =
            annotation.and_then(|_| self.data_layout.field_offsets(ty)).unwrap_or_default();
        let mut members = Vec::new();
        for (index, (ty, field)) in cx.type_kind(ty).parts().zip(fields).enumerate() {
            let offset = match scope.in_rows {
                true => field.offset.unwrap_or(0),
                false => {
                    fits(natural_offsets.get(index).and_then(|&offset| offset.try_into().ok()))?
                }
            };
            // DXC marks nothing in a buffer with one member, which is there only if it is used.
            let used = if scope.depth == 0 { field.used || fields.len() == 1 } else { scope.used };
            let whole = field.bit_fields.is_empty().then_some(field);
            for field in field.bit_fields.iter().chain(whole) {
                self.budget.spend(field.name.len())?;
                let layout = self.field(ty, field, Scope { used, ..scope })?;
                let bits = field.bit_width.map(|width| (field.offset.unwrap_or(0), width));
                members.push(Member { name: field.name.clone(), offset, layout, bits, used });
            }
        }
        let size = if scope.in_rows {
            annotation.map_or(0, |annotation| annotation.size)
        } else {
            self.size_of(ty)?
        };
        Ok(self.layout(LayoutKind::Struct { name: name.into(), members }, size))
    }

    fn size_of(&self, ty: Type) -> Result<u32> {
        fits(self.data_layout.size_of(ty).and_then(|size| size.try_into().ok()))
    }
}
