//! Declares buffer types, and packs them by HLSL's rules into IR types and annotations.

use dxil_core::{ComponentType, Escaped};
use dxil_ir::{Context, DataLayout, Type};
use dxil_ops::LowPrecision;
use dxil_resources::{Binding, Resource, ResourceInfo, UavFlags};

use super::read::LayoutReader;
use super::{Layout, Matrix, Orientation, ROW_BYTES, check_depth, fits, repeat};
use crate::annotations::{FieldAnnotation, StructAnnotation, TemplateArgument, TypeAnnotations};
use crate::{Result, invalid};

/// The most components in a vector, and the most rows or columns in a matrix.
const MAX_LEN: u32 = 4;
const WORD_BYTES: u32 = 4;

/// The type of a member of a buffer, as HLSL would declare it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataType(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Scalar(ComponentType),
    Vector(ComponentType, u32),
    Matrix(ComponentType, Matrix),
    Array(Box<DataType>, u32),
    Struct(StructType),
}

impl DataType {
    /// One number. `I1` is a `bool`.
    pub const fn scalar(component: ComponentType) -> Self {
        Self(Kind::Scalar(component))
    }

    /// A vector of 1 to 4 components. In a structured buffer it may be longer.
    pub const fn vector(component: ComponentType, len: u32) -> Self {
        Self(Kind::Vector(component, len))
    }

    /// A matrix of 1 to 4 rows and columns: `float3x4` has 3 rows.
    pub const fn matrix(
        component: ComponentType,
        rows: u32,
        columns: u32,
        orientation: Orientation,
    ) -> Self {
        Self(Kind::Matrix(component, Matrix::new(rows, columns, orientation)))
    }

    /// An array of `len` of this type.
    #[must_use]
    pub fn array(self, len: u32) -> Self {
        Self(Kind::Array(Box::new(self), len))
    }
}

impl From<StructType> for DataType {
    fn from(ty: StructType) -> Self {
        Self(Kind::Struct(ty))
    }
}

/// A struct, or the members of a constant buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StructType {
    name: String,
    members: Vec<(String, DataType, Option<u32>)>,
}

impl StructType {
    /// A struct with no members yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), members: Vec::new() }
    }

    /// Adds a member at the first offset after all earlier ones that the packing rules allow.
    #[must_use]
    pub fn member(mut self, name: impl Into<String>, ty: impl Into<DataType>) -> Self {
        self.members.push((name.into(), ty.into(), None));
        self
    }

    /// Adds a member `offset` bytes into the struct, as `packoffset` does. This is for constant buffers only.
    #[must_use]
    pub fn member_at(
        mut self,
        offset: u32,
        name: impl Into<String>,
        ty: impl Into<DataType>,
    ) -> Self {
        self.members.push((name.into(), ty.into(), Some(offset)));
        self
    }
}

/// Packs one buffer's type by HLSL's rules, and adds the annotations that describe it.
///
/// The rules are those of `AlignBaseOffset` in DXC's `CGHLSLMS.cpp`, and of `AlignCBufferOffset` in
/// `CGHLSLMSFinishCodeGen.cpp`.
#[derive(Debug)]
pub struct BufferBuilder<'a> {
    cx: &'a Context,
    data_layout: DataLayout<'a>,
    earlier: &'a mut TypeAnnotations,
    added: TypeAnnotations,
    precision: LowPrecision,
    /// Annotations hold a constant buffer's offsets either way; a structured buffer's come from its IR type.
    is_constant_buffer: bool,
}

/// A type, packed as in a constant buffer.
struct Packed {
    ty: Type,
    field: FieldAnnotation,
    size: u32,
    /// The bytes that must fit into what is left of a row, if they are not its size.
    footprint: Option<u32>,
    /// That of a scalar, or [`ROW_BYTES`] for what always starts a row.
    alignment: u32,
    /// Whether it is of minimum precision, which shares no row with other types. An array does not say.
    is_min_precision: Option<bool>,
}

impl Packed {
    /// Something that starts a row: an array or a struct.
    fn aggregate(ty: Type, field: FieldAnnotation, size: u32) -> Self {
        Self { ty, field, size, footprint: None, alignment: ROW_BYTES, is_min_precision: None }
    }

    /// The first offset from `offset` on at which it may be placed.
    fn place(&self, offset: u32, needs_new_row: bool) -> Result<u32> {
        let straddles = self.footprint.unwrap_or(self.size) > ROW_BYTES - offset % ROW_BYTES;
        let alignment = if self.size == 0 {
            1
        } else if straddles || needs_new_row {
            ROW_BYTES
        } else {
            self.alignment
        };
        fits(offset.checked_next_multiple_of(alignment))
    }
}

impl<'a> BufferBuilder<'a> {
    /// A builder that adds to `annotations` if it succeeds.
    pub fn new(
        cx: &'a Context,
        annotations: &'a mut TypeAnnotations,
        data_layout: DataLayout<'a>,
        precision: LowPrecision,
    ) -> Self {
        let added = TypeAnnotations::new();
        Self { cx, data_layout, earlier: annotations, added, precision, is_constant_buffer: false }
    }

    /// A constant buffer with the name and the members of `members`.
    ///
    /// # Errors
    ///
    /// If a type is not one of HLSL's, or an explicit offset breaks the packing rules or makes members overlap.
    pub fn cbuffer(mut self, binding: Binding, members: &StructType) -> Result<(Resource, Layout)> {
        let name = &members.name;
        self.is_constant_buffer = true;
        let packed = self.structure(members, name, 0);
        self.finish(
            name,
            packed.map(|it| Resource::cbuffer(name, binding, it.size).with_hlsl_type(it.ty)),
        )
    }

    /// A `StructuredBuffer` of `element`s, or with flags an `RWStructuredBuffer`.
    ///
    /// # Errors
    ///
    /// If a type is not one of HLSL's, or a member has an explicit offset.
    pub fn structured_buffer(
        mut self,
        name: &str,
        binding: Binding,
        element: &DataType,
        uav: Option<UavFlags>,
    ) -> Result<(Resource, Layout)> {
        let resource = self.structured_resource(name, binding, element, uav);
        self.finish(name, resource)
    }

    fn finish(self, name: &str, resource: Result<Resource>) -> Result<(Resource, Layout)> {
        let resource =
            resource.map_err(|error| error.within(format_args!("buffer `{}`", Escaped(name))))?;
        let mut reader = LayoutReader::new(self.cx, &self.added, self.data_layout, self.precision);
        let layout = reader.of(&resource)?.ok_or_else(|| invalid!("{resource} holds nothing"))?;
        for (ty, annotation) in self.added.structs() {
            self.earlier.set_struct(ty, annotation.clone());
        }
        Ok((resource, layout))
    }

    fn structured_resource(
        &mut self,
        name: &str,
        binding: Binding,
        element: &DataType,
        uav: Option<UavFlags>,
    ) -> Result<Resource> {
        let cx = self.cx;
        let Packed { ty, mut field, size, .. } = self.pack(element, 1)?;
        let bytes = |bytes: Option<u64>| fits(bytes.and_then(|bytes| bytes.try_into().ok()));
        let stride = bytes(self.data_layout.size_of(ty))?;
        let alignment = match element.0 {
            Kind::Scalar(_) | Kind::Vector(..) => 1,
            _ => bytes(self.data_layout.align_of(ty))?,
        };
        let info = match uav {
            Some(flags) => ResourceInfo::rw_structured_buffer(stride, alignment, flags),
            None => ResourceInfo::structured_buffer(stride, alignment),
        };
        let resource = Resource::new(name, binding, info).with_element_type(ty);
        // DXC's buffer is a template whose one field, `h`, is the element.
        (field.name, field.offset) = (b"h".into(), Some(0));
        let mut annotation = StructAnnotation::new(size, vec![field]);
        annotation.template_arguments.push(TemplateArgument::Type(ty));
        let class =
            resource.hlsl_type(cx).and_then(|class| cx.struct_name(class)).unwrap_or_default();
        Ok(resource.with_hlsl_type(self.annotate(class, &[ty], annotation)))
    }

    fn pack(&mut self, ty: &DataType, depth: u32) -> Result<Packed> {
        check_depth(depth)?;
        let cx = self.cx;
        let check_len = |len: u32, most: u32| match len {
            1.. if len <= most => Ok(()),
            _ => Err(invalid!(
                "a vector or a matrix has {len} components in a line, not 1 to {most}"
            )),
        };
        match &ty.0 {
            &Kind::Scalar(component) => self.scalar(component),
            &Kind::Vector(component, len) => {
                check_len(len, if self.is_constant_buffer { MAX_LEN } else { u16::MAX.into() })?;
                let mut packed = self.scalar(component)?;
                packed.field.vector_len = Some(len);
                Ok(Packed { ty: cx.vector(packed.ty, len), size: packed.size * len, ..packed })
            }
            &Kind::Matrix(component, shape) => {
                let (count, len) = shape.vectors();
                check_len(count, MAX_LEN)?;
                check_len(len, MAX_LEN)?;
                if !matches!(shape.orientation, Orientation::ROW_MAJOR | Orientation::COLUMN_MAJOR)
                {
                    return Err(invalid!("a matrix is neither row-major nor column-major"));
                }
                let mut packed = self.scalar(component)?;
                packed.field.matrix = Some(shape);
                // DXC leaves 32 bits for each component of a matrix's last vector, even for one of 16 bits.
                let (_, size) = repeat(true, count, packed.size.max(WORD_BYTES) * len)?;
                // DXC takes a matrix of `bool` for one of minimum precision.
                if component == ComponentType::I1 {
                    packed.is_min_precision = Some(self.precision != LowPrecision::Native);
                }
                let vector = cx.vector(packed.ty, len);
                let ty = if count == 1 { vector } else { cx.array(vector, count.into()) };
                // Within a struct, DXC places any matrix as if it were column-major and had no padding.
                let (vectors, footprint) = match depth {
                    1 => (count, None),
                    _ => (shape.columns, Some(packed.size * count * len)),
                };
                let alignment = if vectors > 1 { ROW_BYTES } else { packed.alignment };
                Ok(Packed { ty, size, footprint, alignment, ..packed })
            }
            Kind::Array(_, 0) => Err(invalid!("an array has no elements")),
            Kind::Array(element, len) => {
                let Packed { ty, field, size, .. } = self.pack(element, depth + 1)?;
                let (ty, (_, size)) = (cx.array(ty, (*len).into()), repeat(true, *len, size)?);
                Ok(Packed::aggregate(ty, field, size))
            }
            Kind::Struct(ty) => self.structure(ty, &format!("struct.{}", ty.name), depth),
        }
    }

    fn scalar(&self, component: ComponentType) -> Result<Packed> {
        use ComponentType as C;
        let cx = self.cx;
        let (ty, wide, size) = match component {
            C::I16 | C::U16 => (cx.i16(), cx.i32(), 2),
            C::F16 | C::SNORM_F16 | C::UNORM_F16 => (cx.f16(), cx.f32(), 2),
            C::I1 | C::I32 | C::U32 | C::PACKED_S8X32 | C::PACKED_U8X32 => (cx.i32(), cx.i32(), 4),
            C::F32 | C::SNORM_F32 | C::UNORM_F32 => (cx.f32(), cx.f32(), 4),
            C::I64 | C::U64 => (cx.i64(), cx.i64(), 8),
            C::F64 | C::SNORM_F64 | C::UNORM_F64 => (cx.f64(), cx.f64(), 8),
            _ => return Err(invalid!("a buffer cannot hold a component of type {component}")),
        };
        let is_min_precision = self.precision != LowPrecision::Native && size < WORD_BYTES;
        let (ty, size) = if is_min_precision { (wide, WORD_BYTES) } else { (ty, size) };
        let field = FieldAnnotation { component: Some(component), ..Default::default() };
        let is_min_precision = Some(is_min_precision);
        Ok(Packed { ty, field, size, footprint: None, alignment: size, is_min_precision })
    }

    fn structure(&mut self, ty: &StructType, type_name: &str, depth: u32) -> Result<Packed> {
        let (mut types, mut fields, mut taken) = (Vec::new(), Vec::new(), Vec::new());
        let (mut size, mut row_is_min_precision) = (0, false);
        for (name, member, stated) in &ty.members {
            let within =
                |error: crate::Error| error.within(format_args!("member `{}`", Escaped(name)));
            let mut packed = self.pack(member, depth + 1).map_err(within)?;
            // Only at a constant buffer's top level does a change of precision start a new row.
            let is_min_precision = packed.is_min_precision.unwrap_or(row_is_min_precision);
            let needs_new_row = depth == 0 && is_min_precision != row_is_min_precision;
            row_is_min_precision = is_min_precision;
            let offset = match *stated {
                None => packed.place(size, needs_new_row),
                Some(offset) => self.check_offset(&packed, offset),
            };
            let offset = offset.map_err(within)?;
            let end = fits(offset.checked_add(packed.size))?;
            size = size.max(end);
            taken.extend((offset < end).then_some((offset, end, name)));
            (packed.field.name, packed.field.offset) = (name.as_bytes().into(), Some(offset));
            types.push(packed.ty);
            fields.push(packed.field);
        }
        dxil_core::sort_by(&mut taken, Ord::cmp);
        if let Some([(_, _, first), (_, _, second)]) =
            taken.array_windows().find(|[first, second]| first.1 > second.0)
        {
            return Err(invalid!("member `{}` overlaps `{}`", Escaped(second), Escaped(first)));
        }
        let ty = self.annotate(type_name.as_bytes(), &types, StructAnnotation::new(size, fields));
        let packed = Packed::aggregate(ty, FieldAnnotation::default(), size);
        Ok(Packed { is_min_precision: Some(false), ..packed })
    }

    fn check_offset(&self, packed: &Packed, offset: u32) -> Result<u32> {
        match packed.place(offset, false)? {
            _ if !self.is_constant_buffer => {
                Err(invalid!("only a constant buffer takes a stated offset"))
            }
            next if next == offset => Ok(offset),
            next => Err(invalid!(
                "it cannot stand at offset {offset}; the next that suits it is {next}"
            )),
        }
    }

    /// Makes and annotates a struct. If its name is taken by one with another annotation, it gets a suffix.
    fn annotate(&mut self, name: &[u8], fields: &[Type], annotation: StructAnnotation) -> Type {
        let mut ty = self.cx.named_struct(name, fields);
        let mut suffix = self.earlier.structs().len() + self.added.structs().len();
        while self
            .added
            .of_struct(ty)
            .or(self.earlier.of_struct(ty))
            .is_some_and(|known| *known != annotation)
        {
            ty = self.cx.named_struct([name, format!(".{suffix}").as_bytes()].concat(), fields);
            suffix += 1;
        }
        // As in DXC, an empty struct has no annotation.
        if !fields.is_empty() {
            self.added.set_struct(ty, annotation);
        }
        ty
    }
}
