//! Layouts by HLSL's rules, which `dxil-interface` holds.

use dxil_core::ComponentType;
use dxil_core::limits::MAX_VALUE_PARTS;
use dxil_interface::annotations::TypeAnnotations;
use dxil_interface::layout::{
    self as hlsl, BufferBuilder, DataType, LayoutKind, Orientation, StructType,
};
use dxil_ir::{Context, DataLayout, Error, ErrorKind, Type, TypeKind};
use dxil_ops::LowPrecision;
use dxil_resources::Binding;

use super::Layout;
use super::layout::{ANY_TYPE, check_depth, fits, wrong_type};

impl Layout {
    /// The layout of a buffer that `Shader::add_cbuffer` or its kin declared, or that reflection gives.
    ///
    /// A struct becomes a literal one, a `bool` an `i1`, and a matrix an array of its columns in either orientation.
    /// A bit field is the whole integer that holds it.
    ///
    /// # Errors
    ///
    /// If it has a component type that no buffer holds.
    pub fn from_hlsl(cx: &Context, layout: &hlsl::Layout) -> Result<Self, Error> {
        convert(cx, layout, None)
    }
}

/// `ty` names the structs, if it is given.
fn convert(cx: &Context, layout: &hlsl::Layout, ty: Option<Type>) -> Result<Layout, Error> {
    let vector = |scalar: &Layout, len, stride| {
        Layout::elements(cx.vector(scalar.ty(), len), scalar.clone(), len, stride)
    };
    let part_type = |position| cx.member_type(ty?, position);
    match *layout.kind() {
        LayoutKind::Scalar { component, .. } => scalar(cx, component, layout.size()),
        LayoutKind::Vector { component, len, .. } => {
            let bytes = layout.size() / len.max(1);
            vector(&scalar(cx, component, bytes)?, len, bytes)
        }
        LayoutKind::Matrix { component, shape, stride, .. } => {
            let (count, len) = shape.vectors();
            let bytes = (layout.size() - count.saturating_sub(1) * stride) / len.max(1);
            let (down, across) = if shape.orientation == Orientation::ROW_MAJOR {
                (stride, bytes)
            } else {
                (bytes, stride)
            };
            let column = vector(&scalar(cx, component, bytes)?, shape.rows, down)?;
            Layout::array(cx, column, shape.columns, across)
        }
        LayoutKind::Array { ref element, len, stride, .. } => {
            Layout::array(cx, convert(cx, element, part_type(0))?, len, stride)
        }
        _ => {
            let mut members = Vec::new();
            for (member, position) in layout.members().iter().zip(0..) {
                members.push((member.offset(), convert(cx, member.layout(), part_type(position))?));
            }
            let literal = || cx.literal_struct(&Vec::from_iter(members.iter().map(|it| it.1.ty())));
            Layout::structure(cx, ty.unwrap_or_else(literal), members)
        }
    }
}

fn scalar(cx: &Context, component: ComponentType, bytes: u32) -> Result<Layout, Error> {
    use ComponentType as C;
    let ty = match component {
        C::I1 => cx.i1(),
        C::I16 | C::U16 => cx.i16(),
        C::I32 | C::U32 | C::PACKED_S8X32 | C::PACKED_U8X32 => cx.i32(),
        C::I64 | C::U64 => cx.i64(),
        C::F16 | C::SNORM_F16 | C::UNORM_F16 => cx.f16(),
        C::F32 | C::SNORM_F32 | C::UNORM_F32 => cx.f32(),
        C::F64 | C::SNORM_F64 | C::UNORM_F64 => cx.f64(),
        _ => {
            return Err(Error::new(
                ErrorKind::Type,
                format!("no buffer holds a component of type {component}"),
            ));
        }
    };
    Ok(Layout::scalar(ty, bytes))
}

/// Lays a type out as the only member of a `cbuffer`.
pub(super) fn pack(cx: &Context, ty: Type) -> Result<Layout, Error> {
    let members = StructType::new("layout").member("value", data_type(cx, ty, 0, &mut 0)?);
    let (mut annotations, precision) = (TypeAnnotations::new(), LowPrecision::Native);
    let builder = BufferBuilder::new(
        cx,
        &mut annotations,
        DataLayout::new(cx, precision.data_layout())?,
        precision,
    );
    let (_, buffer) = builder
        .cbuffer(Binding::new(0, 0), &members)
        .map_err(|error| Error::new(ErrorKind::Type, error.to_string()))?;
    convert(cx, buffer.members()[0].layout(), Some(ty))
}

/// `parts` counts the types within, of which a few shared ones can make very many.
fn data_type(cx: &Context, ty: Type, depth: u32, parts: &mut usize) -> Result<DataType, Error> {
    check_depth(depth)?;
    *parts += 1;
    if *parts > MAX_VALUE_PARTS {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("a type has more than {MAX_VALUE_PARTS} members"),
        ));
    }
    let component = || match cx.type_kind(cx.scalar_type(ty)) {
        TypeKind::Int(1) => Ok(ComponentType::I1),
        TypeKind::Int(16) => Ok(ComponentType::U16),
        TypeKind::Int(32) => Ok(ComponentType::U32),
        TypeKind::Int(64) => Ok(ComponentType::U64),
        TypeKind::Float(16) => Ok(ComponentType::F16),
        TypeKind::Float(32) => Ok(ComponentType::F32),
        TypeKind::Float(64) => Ok(ComponentType::F64),
        _ => Err(wrong_type(cx, ty, ANY_TYPE)),
    };
    Ok(match cx.type_kind(ty) {
        TypeKind::Vector { len, .. } => DataType::vector(component()?, len),
        TypeKind::Array { element, len, .. } => {
            data_type(cx, element, depth + 1, parts)?.array(fits(len)?)
        }
        TypeKind::Struct { fields, opaque: false, .. } => {
            let mut members = StructType::new(parts.to_string());
            for (position, &field) in fields.iter().enumerate() {
                members =
                    members.member(position.to_string(), data_type(cx, field, depth + 1, parts)?);
            }
            members.into()
        }
        _ => DataType::scalar(component()?),
    })
}
