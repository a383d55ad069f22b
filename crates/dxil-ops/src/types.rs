//! Builds IR types, including the `dx.types` structs, from the op table's shapes, and mangles types into names.

use std::io::Write;

use dxil_ir::{AddressSpace, Constant, Context, Module, Type, TypeKind};
use smallvec::SmallVec;

use crate::shape::{DxType, Scalar, Shape};

/// The name of a declaration or a struct, while it is put together.
pub(crate) type Name = SmallVec<[u8; 64]>;

/// What `half` and `i16` mean in a module. Its data layout says which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LowPrecision {
    /// They have at least 16 bits, and take four bytes in memory.
    #[default]
    Minimum,
    /// They have exactly 16 bits, and take two bytes (shader model 6.2, `-enable-16bit-types`).
    Native,
}

impl LowPrecision {
    /// The mode of a module: native if its data layout gives `half` two bytes.
    pub fn of(module: &Module) -> Self {
        let mut specifications = module.data_layout().as_bytes().split(|&byte| byte == b'-');
        if specifications.any(|specification| specification == b"f16:16") {
            Self::Native
        } else {
            Self::Minimum
        }
    }

    /// The data layout that DXC gives a module in this mode.
    pub const fn data_layout(self) -> &'static str {
        match self {
            Self::Minimum => dxil_ir::DataLayout::MIN_PRECISION,
            Self::Native => dxil_ir::DataLayout::NATIVE,
        }
    }
}

impl Scalar {
    #[inline]
    pub(crate) fn of(cx: &Context, ty: Type) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.ty(cx) == ty)
    }

    #[inline]
    pub(crate) fn ty(self, cx: &Context) -> Type {
        match self {
            Self::F16 => cx.f16(),
            Self::F32 => cx.f32(),
            Self::F64 => cx.f64(),
            Self::I1 => cx.i1(),
            Self::I8 => cx.i8(),
            Self::I16 => cx.i16(),
            Self::I32 => cx.i32(),
            Self::I64 => cx.i64(),
        }
    }
}

impl DxType {
    /// A constant of a struct whose fields are integers, such as [`ResBind`](Self::ResBind).
    ///
    /// # Panics
    ///
    /// If it has other fields, or another number of them.
    #[track_caller]
    pub fn constant(self, cx: &Context, values: &[u32]) -> Constant {
        let ty = self.ty(cx);
        let mut fields = cx.type_kind(ty).parts();
        let member = |&value| cx.const_int(fields.next().expect("a field for each value"), value);
        let members: SmallVec<[_; 4]> = values.iter().map(member).collect();
        cx.const_aggregate(ty, &members).expect("a value for each field")
    }

    /// The struct.
    pub fn ty(self, cx: &Context) -> Type {
        let i32 = cx.i32();
        let fields: &[Type] = match self {
            Self::Handle | Self::HitObject | Self::NodeHandle | Self::NodeRecordHandle => {
                &[cx.pointer(cx.i8())]
            }
            Self::NodeInfo
            | Self::NodeRecordInfo
            | Self::ResourceProperties
            | Self::SplitDouble
            | Self::TwoI32 => &[i32; 2],
            Self::ResBind => &[i32, i32, i32, cx.i8()],
            Self::Dimensions | Self::FourI32 => &[i32; 4],
            Self::SamplePos => &[cx.f32(); 2],
            Self::I32Carry => &[i32, cx.i1()],
            Self::FourI16 => &[cx.i16(); 4],
        };
        cx.named_struct(self.name(), fields)
    }

    /// The struct's name, which is all that DXC identifies it by: `dx.types.Handle`.
    #[inline]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Handle => "dx.types.Handle",
            Self::HitObject => "dx.types.HitObject",
            Self::NodeHandle => "dx.types.NodeHandle",
            Self::NodeRecordHandle => "dx.types.NodeRecordHandle",
            Self::NodeInfo => "dx.types.NodeInfo",
            Self::NodeRecordInfo => "dx.types.NodeRecordInfo",
            Self::ResBind => "dx.types.ResBind",
            Self::ResourceProperties => "dx.types.ResourceProperties",
            Self::Dimensions => "dx.types.Dimensions",
            Self::SamplePos => "dx.types.SamplePos",
            Self::SplitDouble => "dx.types.splitdouble",
            Self::I32Carry => "dx.types.i32c",
            Self::TwoI32 => "dx.types.twoi32",
            Self::FourI32 => "dx.types.fouri32",
            Self::FourI16 => "dx.types.fouri16",
        }
    }
}

impl Shape {
    /// The type under an overload that has as many types as the op needs.
    pub(crate) fn ty(self, cx: &Context, overload: &[Type], precision: LowPrecision) -> Type {
        match self {
            Self::Void => cx.void(),
            Self::Fixed(scalar) => scalar.ty(cx),
            Self::Named(named) => named.ty(cx),
            Self::FloatPointer => cx.pointer(cx.f32()),
            Self::IntPair => cx.vector(cx.i32(), 2),
            Self::Slot(slot) => overload[usize::from(slot)],
            Self::Groupshared(slot) => {
                cx.pointer_in(overload[usize::from(slot)], AddressSpace::GROUP_SHARED)
            }
            Self::Like(scalar) => {
                let scalar = scalar.ty(cx);
                cx.vector_len(overload[0]).map_or(scalar, |len| cx.vector(scalar, len))
            }
            Self::Element => cx.scalar_type(overload[0]),
            Self::Nine => cx.vector(overload[0], 9),
            Self::Four | Self::ResRet | Self::CBufRet => {
                let (name, fields) = self.overloaded_struct(cx, overload[0], precision);
                cx.named_struct(name, &fields)
            }
        }
    }

    /// Whether `ty` is what [`ty`](Self::ty) gives, or a struct of that name.
    #[inline]
    pub(crate) fn fits(
        self,
        cx: &Context,
        ty: Type,
        overload: &[Type],
        precision: LowPrecision,
    ) -> bool {
        match self {
            Self::Fixed(scalar) => scalar.ty(cx) == ty,
            Self::Named(named) => cx.struct_name(ty) == Some(named.name().as_bytes()),
            Self::Four | Self::ResRet | Self::CBufRet => {
                cx.struct_name(ty) == Some(&self.overloaded_struct(cx, overload[0], precision).0)
            }
            _ => self.ty(cx, overload, precision) == ty,
        }
    }

    /// The name and the fields of a struct that holds values of type `ty`.
    fn overloaded_struct(
        self,
        cx: &Context,
        ty: Type,
        precision: LowPrecision,
    ) -> (Name, SmallVec<[Type; 8]>) {
        const CBUFFER: &str = "dx.types.CBufRet.";
        let (prefix, suffix, values) = match (self, Scalar::of(cx, ty), precision) {
            (Self::ResRet, ..) => {
                ("dx.types.ResRet.", "", if cx.vector_len(ty).is_some() { 1 } else { 4 })
            }
            (Self::CBufRet, Some(Scalar::F64 | Scalar::I64), _) => (CBUFFER, "", 2),
            (Self::CBufRet, Some(Scalar::F16 | Scalar::I16), LowPrecision::Native) => {
                (CBUFFER, ".8", 8)
            }
            (Self::CBufRet, ..) => (CBUFFER, "", 4),
            _ => ("dx.types.four", "", 4),
        };
        let mut name = Name::from_slice(prefix.as_bytes());
        mangle(cx, ty, &mut name);
        name.extend_from_slice(suffix.as_bytes());
        let mut fields = SmallVec::from_buf_and_len([ty; 8], values);
        if self == Self::ResRet {
            // The status.
            fields.push(cx.i32());
        }
        (name, fields)
    }

    /// Whether a type of this shape determines the overload's type at `slot`.
    #[inline]
    pub(crate) fn determines(self, slot: usize) -> bool {
        match self {
            Self::Slot(own) | Self::Groupshared(own) => usize::from(own) == slot,
            Self::Nine | Self::Four | Self::ResRet | Self::CBufRet => slot == 0,
            _ => false,
        }
    }

    /// The overload's type that `ty` [determines](Self::determines).
    #[inline]
    pub(crate) fn overload_from(self, cx: &Context, ty: Type) -> Option<Type> {
        match self {
            Self::Slot(_) => Some(ty),
            Self::Groupshared(_) => cx.pointee(ty),
            _ => cx.member_type(ty, 0),
        }
    }
}

/// Appends the mangled name of an overload's type: `f32`, `v4i16`, `struct.Payload`.
pub(crate) fn mangle(cx: &Context, ty: Type, name: &mut Name) {
    let scalar = |ty| Scalar::of(cx, ty).map_or("", Scalar::name).as_bytes();
    match cx.type_kind(ty) {
        TypeKind::Vector { element, len, .. } => {
            write!(name, "v{len}").expect("memory takes every write");
            name.extend_from_slice(scalar(element));
        }
        TypeKind::Pointer { pointee, .. } => {
            name.extend_from_slice(cx.struct_name(pointee).unwrap_or_default())
        }
        TypeKind::Struct { name: Some(own), .. } => {
            match own.strip_prefix(dxil_core::names::MATRIX_TYPE_PREFIX.as_bytes()) {
                Some(attributes) => name.extend(b"m".iter().chain(attributes).copied()),
                None => name.extend_from_slice(own),
            }
        }
        _ => name.extend_from_slice(scalar(ty)),
    }
}
