//! Rules on constant buffers: their type, their size, and the layout in their type annotations. Sizes and offsets
//! use DXC's wrapping 32-bit arithmetic and its validator's field sizes, which differ from those of reflection.
//!
//! Follows `ValidateCBuffer` and `CollectCBufferRanges` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{ComponentType as C, Escaped, ResourceClass, limits};
use dxil_ir::{HandleMap, Type, TypeKind};
use dxil_ops::LowPrecision;
use dxil_resources::Resource;
use dxil_shader::annotations::{FieldAnnotation, Orientation, StructAnnotation, TypeAnnotations};

use super::spans::Spans;
use crate::Rule;
use crate::checker::Checker;

const MAX_BYTES: u32 = 65_536;
const ROW_BYTES: u32 = 16;

pub(super) fn check(checker: &Checker<'_>, annotations: &TypeAnnotations) {
    let cx = checker.cx;
    let mut seen = HandleMap::<Type, bool>::new();
    let mut steps = limits::MAX_CBUFFER_FIELDS;
    for buffer in checker.shader.resources.of_class(ResourceClass::CBUFFER) {
        let size = buffer.info().size().unwrap_or(0);
        if size > MAX_BYTES {
            let message = format_args!("it has {size} bytes; the limit is {MAX_BYTES}");
            checker.report(Rule::SmCBufferSize, buffer, message);
        }
        let ty =
            cx.pointee(cx.constant_type(buffer.symbol(cx))).and_then(|ty| match cx.type_kind(ty) {
                TypeKind::Array { element, .. } => Some(element),
                _ => (buffer.binding().count() == Some(1)).then_some(ty),
            });
        let Some(ty) = ty.filter(|&ty| matches!(cx.type_kind(ty), TypeKind::Struct { .. })) else {
            let message = "its symbol must point to a struct, or for several registers to an array of structs";
            checker.report(Rule::SmCBufferTemplateTypeMustBeStruct, buffer, message);
            continue;
        };
        if let Some(annotation) = annotations.of_struct(ty)
            && !std::mem::replace(&mut seen[ty], true)
        {
            let mut layout =
                Layout { checker, annotations, buffer, taken: Spans::new(), steps: &mut steps };
            if layout.add_struct(ty, annotation, 0, 0).is_none() {
                let message = "its layout has too many fields or levels to check; simplify it";
                checker.report(Rule::SmCBufferSize, buffer, message);
            }
        }
    }
}

/// Collects the byte ranges of one buffer's fields. Its methods return `None` once a limit is reached.
struct Layout<'a, 'c> {
    checker: &'a Checker<'c>,
    annotations: &'a TypeAnnotations,
    buffer: &'a Resource,
    taken: Spans<&'a [u8]>,
    steps: &'a mut u32,
}

impl<'a> Layout<'a, '_> {
    fn add_struct(
        &mut self,
        ty: Type,
        annotation: &'a StructAnnotation,
        base: u32,
        depth: u32,
    ) -> Option<()> {
        *self.steps = self.steps.checked_sub(1).filter(|_| depth < limits::MAX_NESTING)?;
        // DXC ignores the fields of a zero-sized struct.
        let fields = annotation.fields.iter().filter(|_| annotation.size != 0);
        for (field, ty) in fields.zip(self.checker.cx.type_kind(ty).parts()) {
            *self.steps = self.steps.checked_sub(1)?;
            self.add_field(field, ty, base, annotation.size, depth)?;
        }
        Some(())
    }

    fn add_field(
        &mut self,
        field: &'a FieldAnnotation,
        ty: Type,
        base: u32,
        room: u32,
        depth: u32,
    ) -> Option<()> {
        let (checker, buffer, name) = (self.checker, self.buffer, Escaped(&field.name));
        let offset = field.offset.unwrap_or(u32::MAX);
        let (mut element, mut count) = (ty, 1u32);
        while let TypeKind::Array { element: inner, len, .. } = checker.cx.type_kind(element) {
            (element, count) = (inner, count.wrapping_mul(len as u32));
        }
        if element != ty && !offset.is_multiple_of(ROW_BYTES) {
            let message = format_args!(
                "array `{name}` is at offset {offset}; move it to a multiple of {ROW_BYTES}"
            );
            checker.report(Rule::SmCBufferArrayOffsetAlignment, buffer, message);
            return Some(());
        }

        let element_size = self.size_of(field, element);
        let stride = element_size.checked_next_multiple_of(ROW_BYTES).unwrap_or(0);
        let size = count.wrapping_sub(1).wrapping_mul(stride).wrapping_add(element_size);
        let start = base.wrapping_add(offset);
        if offset.wrapping_add(size) > room {
            let message = format_args!(
                "field `{name}` takes {size} bytes from offset {offset}, but its struct has only {room}"
            );
            checker.report(Rule::SmCBufferElementOverflow, buffer, message);
        } else if let Some(annotation) = self.annotations.of_struct(element) {
            for index in 0..if annotation.size == 0 { 0 } else { count } {
                self.add_struct(
                    element,
                    annotation,
                    start.wrapping_add(index.wrapping_mul(stride)),
                    depth + 1,
                )?;
            }
        } else if element_size > 0
            && let last = start.wrapping_add(size).wrapping_sub(1)
            && let Err(other) = self.taken.take(start.into(), last.into(), &field.name)
        {
            let other = Escaped(other);
            let message = format_args!(
                "field `{name}` at offset {start} overlaps `{other}`; move one of them"
            );
            checker.report(Rule::SmCBufferOffsetOverlap, buffer, message);
        }
        Some(())
    }

    /// The size in bytes of a field that is not an array.
    fn size_of(&self, field: &FieldAnnotation, ty: Type) -> u32 {
        let is_native = self.checker.shader.low_precision() == LowPrecision::Native;
        let scalar: u32 = match field.component.unwrap_or_default() {
            C::F64 | C::SNORM_F64 | C::UNORM_F64 | C::I64 | C::U64 => 8,
            C::F16 | C::SNORM_F16 | C::UNORM_F16 | C::I16 | C::U16 if is_native => 2,
            _ => 4,
        };
        match (self.checker.cx.type_kind(ty), self.annotations.of_struct(ty), field.matrix) {
            (TypeKind::Vector { len, .. }, ..) => scalar.wrapping_mul(len),
            (_, Some(annotation), _) => annotation.size,
            (TypeKind::Struct { .. }, _, Some(matrix)) => {
                let (rows, columns) = match matrix.orientation {
                    Orientation::COLUMN_MAJOR => (matrix.columns, matrix.rows),
                    _ => (matrix.rows, matrix.columns),
                };
                rows.wrapping_sub(1).wrapping_mul(ROW_BYTES).wrapping_add(columns.wrapping_mul(4))
            }
            (TypeKind::Struct { .. }, ..) => 0,
            _ => scalar,
        }
    }
}
