//! The listing's definitions of buffers.
//!
//! This does not print a [`Layout`](dxil_shader::layout::Layout), as DXC's text shows what a layout does not keep:
//! the names of IR types, the word that holds bit fields, and arrays of several levels as one.

use dxil_core::{Budget, Escaped, ResourceClass, ResourceKind};
use dxil_interface::Result;
use dxil_ir::{Context, DataLayout, Type, TypeKind};
use dxil_resources::{Resource, ResourceTable};
use dxil_shader::annotations::{FieldAnnotation, Orientation, TypeAnnotations};
use dxil_shader::layout::{check_depth, hlsl_name, is_matrix_struct};

use super::out::{Blanks, Out, Padded};

/// The blanks before a buffer's type, and those that each level of struct adds.
const MARGIN: usize = 3;
const INDENT: usize = 4;
/// The column of the offsets, counted from the `;`.
const OFFSET_COLUMN: usize = 53;

/// What a structured buffer's element is called.
const ELEMENT: &[u8] = b"$Element";
const NO_ANNOTATION: &str = "(type annotation not present)";

pub(super) struct Buffers<'a> {
    pub(super) out: &'a mut Out,
    pub(super) cx: &'a Context,
    pub(super) annotations: &'a TypeAnnotations,
    pub(super) data_layout: &'a DataLayout<'a>,
    pub(super) min_precision: bool,
    pub(super) budget: Budget,
}

/// A declaration's offset in its buffer, and its indentation.
#[derive(Clone, Copy)]
struct Place {
    /// Whether offsets are those of a constant buffer.
    in_rows: bool,
    offset: u32,
    indent: usize,
    /// The size to show, or 0.
    size: u64,
}

impl Buffers<'_> {
    pub(super) fn write(&mut self, resources: &ResourceTable) -> Result<()> {
        self.out.title("Buffer Definitions:");
        let classes = [ResourceClass::CBUFFER, ResourceClass::SRV, ResourceClass::UAV];
        for resource in classes.iter().flat_map(|&class| resources.of_class(class)) {
            self.buffer(resource)?;
        }
        Ok(())
    }

    fn buffer(&mut self, resource: &Resource) -> Result<()> {
        let (info, name) = (resource.info(), resource.name());
        let title = match info.kind() {
            _ if info.is_cbuffer() => "cbuffer",
            ResourceKind::TBUFFER if !info.is_uav() => "tbuffer",
            ResourceKind::STRUCTURED_BUFFER => "Resource bind info for",
            _ => return Ok(()),
        };
        comment!(self.out, " {title} {}", Escaped(name));
        comment!(self.out, " {{");
        self.out.blank();
        let ty = resource.hlsl_type(self.cx).unwrap_or(self.cx.void());
        let top = |size: u32| Place { in_rows: true, offset: 0, indent: MARGIN, size: size.into() };
        match (self.annotations.of_struct(ty), info.size().filter(|_| info.is_cbuffer())) {
            _ if info.is_struct() => self.element(ty, top(0))?,
            (Some(annotation), size) => {
                self.structure(ty, name, top(size.unwrap_or(annotation.size)))?
            }
            (None, size) => {
                let bytes = size.map(|size| format!("[{size} x i8] ")).unwrap_or_default();
                comment!(self.out, "   {bytes}{NO_ANNOTATION}");
                self.out.blank();
            }
        }
        comment!(self.out, " }}");
        self.out.blank();
        Ok(())
    }

    /// The element of a structured buffer, which is the first field of the buffer's own type.
    fn element(&mut self, buffer: Type, place: Place) -> Result<()> {
        let element = self.cx.member_type(buffer, 0).unwrap_or(buffer);
        let is_struct = self.is_struct(element);
        let annotated = if is_struct { element } else { buffer };
        let place = Place { size: self.data_layout.size_of(annotated).unwrap_or(0), ..place };
        match self.annotations.of_struct(annotated).map(|annotation| annotation.fields.first()) {
            Some(_) if is_struct => {
                self.structure(element, ELEMENT, Place { in_rows: false, ..place })?
            }
            Some(Some(field)) => self.field(element, field, ELEMENT, place)?,
            _ => comment!(self.out, "   [{} x i8] {NO_ANNOTATION}", place.size),
        }
        if !is_struct {
            self.out.blank();
        }
        Ok(())
    }

    fn is_struct(&self, ty: Type) -> bool {
        matches!(self.cx.type_kind(ty), TypeKind::Struct { .. }) && !is_matrix_struct(self.cx, ty)
    }

    fn structure(&mut self, ty: Type, name: &[u8], place: Place) -> Result<()> {
        let Place { indent, size, .. } = place;
        check_depth((indent / INDENT) as u32)?;
        let type_name = self.cx.struct_name(ty).unwrap_or_default();
        // Each of these lines is indented.
        self.budget.spend(type_name.len() + 4 * indent)?;
        comment!(self.out, "{}struct {}", Blanks(indent), Escaped(type_name));
        comment!(self.out, "{}{{", Blanks(indent));
        self.out.blank();
        let inner = indent + INDENT;
        match self.annotations.of_struct(ty) {
            None if size == 0 => comment!(self.out, "{:inner$}/* empty struct */", ""),
            None => comment!(self.out, "{:inner$}[{size} x i8] {NO_ANNOTATION}", ""),
            Some(annotation) => {
                let natural = if place.in_rows { None } else { self.data_layout.field_offsets(ty) };
                for (index, (ty, field)) in
                    self.cx.type_kind(ty).parts().zip(&annotation.fields).enumerate()
                {
                    let own = natural
                        .as_ref()
                        .map_or(field.offset.unwrap_or(u32::MAX), |all| all[index] as u32);
                    let offset = place.offset.wrapping_add(own);
                    let place = Place { offset, indent: inner, size: 0, ..place };
                    self.field(ty, field, &field.name, place)?;
                }
            }
        }
        comment!(self.out, "{}", Blanks(indent));
        self.declaration(&[b"} ", name], place)?;
        self.out.blank();
        Ok(())
    }

    fn field(
        &mut self,
        ty: Type,
        field: &FieldAnnotation,
        name: &[u8],
        place: Place,
    ) -> Result<()> {
        let (mut element, mut levels, mut count) = (ty, 0, 1u32);
        while let TypeKind::Array { element: inner, len, .. } = self.cx.type_kind(element) {
            (element, levels, count) = (inner, levels + 1, count.wrapping_mul(len as u32));
        }
        if let Some(matrix) = field.matrix {
            // DXC takes one level to be the matrix itself, even where it is not.
            count = count.checked_div(matrix.vectors().0).filter(|_| levels > 1).unwrap_or(0);
        }
        let brackets = if levels == 0 || count == 0 { String::new() } else { format!("[{count}]") };
        let is_struct = matches!(self.cx.type_kind(element), TypeKind::Struct { .. });
        if is_struct && field.matrix.is_none() && (levels == 0 || self.is_struct(element)) {
            let semicolon = if levels == 0 { "" } else { ";" };
            let name = [name, brackets.as_bytes(), semicolon.as_bytes()].concat();
            return self.structure(element, &name, Place { size: 0, ..place });
        }
        let scalar = hlsl_name(field.component.unwrap_or_default(), self.min_precision);
        let spelled = match (field.matrix, self.cx.vector_len(element)) {
            (Some(it), _)
                if matches!(it.orientation, Orientation::ROW_MAJOR | Orientation::COLUMN_MAJOR) =>
            {
                format!("{} {scalar}{}x{} ", it.orientation, it.rows, it.columns)
            }
            (Some(it), _) => format!("{scalar}{}x{} ", it.rows, it.columns),
            (None, Some(len)) => format!("{scalar}{len} "),
            (None, None) => format!("{scalar} "),
        };
        self.declaration(&[spelled.as_bytes(), name, brackets.as_bytes()], place)
    }

    /// The line that ends a declaration, with its offset.
    fn declaration(
        &mut self,
        pieces: &[&[u8]],
        Place { offset, indent, size, .. }: Place,
    ) -> Result<()> {
        let mut text = pieces.concat();
        text.push(b';');
        self.budget.spend(OFFSET_COLUMN + indent + text.len())?;
        let text = Padded(text, OFFSET_COLUMN.saturating_sub(indent));
        let size = if size == 0 { String::new() } else { format!(" Size: {size:5}") };
        comment!(self.out, "{}{text}; Offset:{offset:5}{size}", Blanks(indent));
        Ok(())
    }
}
