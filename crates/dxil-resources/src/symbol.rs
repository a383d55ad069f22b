//! A record's symbol: the HLSL type as DXC spells it, and what a reader learns from it.

use dxil_core::{ComponentType as C, FeedbackType, ResourceKind as K, SamplerKind, limits};
use dxil_ir::{Constant, ConstantKind, Context, GlobalVariable, Type, TypeKind};

use crate::{ResourceInfo, TypedElement, UavFlags};

/// The scalar type that code sees a component as.
pub fn component_type(cx: &Context, component: C) -> Type {
    match component {
        C::I1 => cx.i1(),
        C::I16 | C::U16 => cx.i16(),
        C::I64 | C::U64 => cx.i64(),
        C::F16 | C::SNORM_F16 | C::UNORM_F16 => cx.f16(),
        C::F32 | C::SNORM_F32 | C::UNORM_F32 => cx.f32(),
        C::F64 | C::SNORM_F64 | C::UNORM_F64 => cx.f64(),
        _ => cx.i32(),
    }
}

/// The struct that stands for one resource.
pub(crate) fn hlsl_type(
    cx: &Context,
    name: &[u8],
    info: &ResourceInfo,
    element: Option<Type>,
) -> Type {
    let word = [cx.i32()];
    let access = match (info.is_uav(), info.flags.contains(UavFlags::RASTERIZER_ORDERED)) {
        (false, _) => "",
        (true, false) => "RW",
        (true, true) => "RasterizerOrdered",
    };
    match info.kind {
        K::CBUFFER | K::TBUFFER => {
            element.filter(|&ty| cx.struct_name(ty).is_some()).unwrap_or_else(|| {
                let unnamed = format!("cbuffer.{}", info.size);
                let rows = || cx.array(cx.vector(cx.i32(), 4), info.size.div_ceil(16).into());
                cx.named_struct(
                    if name.is_empty() { unnamed.as_bytes() } else { name },
                    &[element.unwrap_or_else(rows)],
                )
            })
        }
        K::SAMPLER if info.sampler == SamplerKind::COMPARISON => {
            cx.named_struct("struct.SamplerComparisonState", &word)
        }
        K::SAMPLER => cx.named_struct("struct.SamplerState", &word),
        K::RAW_BUFFER => cx.named_struct(format!("struct.{access}ByteAddressBuffer"), &word),
        K::ACCELERATION_STRUCTURE => {
            cx.named_struct("struct.RaytracingAccelerationStructure", &word)
        }
        kind if kind.is_feedback() => cx.named_struct(
            format!("class.{kind}<{}>", info.feedback.map_or(0, FeedbackType::raw)),
            &word,
        ),
        kind => {
            let element = element.unwrap_or_else(|| element_type(cx, info));
            let mut arguments = spell(cx, element, info.element.map(TypedElement::component));
            if kind.is_multisample() {
                arguments += &format!(", {}", info.sample_count);
            }
            let template =
                if kind == K::TYPED_BUFFER { "Buffer" } else { kind.name().unwrap_or_default() };
            let gap = if arguments.ends_with('>') { " " } else { "" };
            let name = format!("class.{access}{template}<{arguments}{gap}>");
            let indexer = match kind {
                _ if kind.is_multisample() => "sample_type",
                K::TEXTURE_1D
                | K::TEXTURE_1D_ARRAY
                | K::TEXTURE_2D
                | K::TEXTURE_2D_ARRAY
                | K::TEXTURE_3D
                    if !info.is_uav() =>
                {
                    "mips_type"
                }
                _ => return cx.named_struct(name, &[element]),
            };
            cx.named_struct(&name, &[element, cx.named_struct(format!("{name}::{indexer}"), &word)])
        }
    }
}

/// A typed resource's element, or words that fill a structured buffer's.
fn element_type(cx: &Context, info: &ResourceInfo) -> Type {
    let vector = |scalar, count: u32| if count > 1 { cx.vector(scalar, count) } else { scalar };
    if let Some(element) = info.element {
        return vector(component_type(cx, element.component()), element.count().into());
    }
    let stride = info.stride.unwrap_or(4);
    let has_alignment = info.alignment_log2 > 0;
    let size_log2 = stride.trailing_zeros().min(if has_alignment {
        info.alignment_log2.min(3).into()
    } else {
        2
    });
    let (scalar, count) = (cx.int(8 << size_log2), stride >> size_log2);
    if has_alignment || count > 4 { cx.array(scalar, count.into()) } else { vector(scalar, count) }
}

/// A type as an argument of an HLSL template. Integers are unsigned unless `component` says otherwise.
fn spell(cx: &Context, ty: Type, component: Option<C>) -> String {
    let signed = matches!(component, Some(C::I16 | C::I32 | C::I64));
    let scalar = match cx.type_kind(ty) {
        TypeKind::Vector { element, len, .. } => {
            return format!("vector<{}, {len}>", spell(cx, element, component));
        }
        TypeKind::Array { element, len, .. } if cx.member_count(element).is_none() => {
            return format!("{} [{len}]", spell(cx, element, component));
        }
        TypeKind::Struct { name: Some(name), .. } => {
            return String::from_utf8_lossy(name.strip_prefix(b"struct.").unwrap_or(name)).into();
        }
        _ if component == Some(C::PACKED_S8X32) => "int8_t4_packed",
        _ if component == Some(C::PACKED_U8X32) => "uint8_t4_packed",
        TypeKind::Int(1) => "bool",
        TypeKind::Int(16) if signed => "int16_t",
        TypeKind::Int(16) => "uint16_t",
        TypeKind::Int(32) if signed => "int",
        TypeKind::Int(32) => "unsigned int",
        TypeKind::Int(64) if signed => "long long",
        TypeKind::Int(64) => "unsigned long long",
        // LLVM spells the floats as HLSL does.
        _ => return ty.display(cx).to_string(),
    };
    scalar.into()
}

/// What a symbol points at, without its arrays.
pub(crate) fn pointed_type(cx: &Context, symbol: Constant) -> Option<Type> {
    let mut ty = cx.pointee(cx.constant_type(symbol))?;
    while let TypeKind::Array { element, .. } = cx.type_kind(ty) {
        ty = element;
    }
    Some(ty)
}

/// The global variable that a constant pointer leads into, through casts and element addresses.
pub(crate) fn global(cx: &Context, mut pointer: Constant) -> Option<GlobalVariable> {
    while let kind @ ConstantKind::Expr(_) = cx.constant_kind(pointer) {
        pointer = kind.parts().next()?;
    }
    cx.as_variable(pointer)
}

/// Fills in what a record says only through its symbol: an element's count and width, or its alignment.
pub(crate) fn complete(cx: &Context, symbol: Constant, info: &mut ResourceInfo) {
    let Some(ty) = pointed_type(cx, symbol) else { return };
    let Some(inner) = cx.member_type(ty, 0) else { return };
    let mut budget = limits::MAX_RESOURCE_ELEMENT_PARTS;
    let Scalars { count, widest } = Scalars::of(cx, inner, &mut budget);
    if let Some(element) = &mut info.element {
        let unsigned = || {
            let words = cx.struct_name(ty).unwrap_or_default().windows("unsigned".len());
            words.take(limits::MAX_RESOURCE_TYPE_NAME).any(|word| word == b"unsigned")
        };
        let component = match widest {
            Some((64, ty)) if element.component() == C::U32 && ty == cx.f64() => C::F64,
            Some((64, _)) if element.component() == C::U32 && unsigned() => C::U64,
            Some((64, _)) if element.component() == C::U32 => C::I64,
            _ => element.component(),
        };
        *element = TypedElement::new(component, count.try_into().unwrap_or(u8::MAX));
    } else if info.is_struct() && cx.member_count(inner).is_some() && cx.vector_len(inner).is_none()
    {
        // A `bool` takes a word.
        let bits = widest.map_or(8, |(bits, _)| if bits == 1 { 32 } else { bits });
        info.alignment_log2 = (bits / 8).clamp(1, 8).ilog2() as u8;
    }
}

/// The scalars that a type is made of.
#[derive(Default)]
struct Scalars {
    count: u64,
    widest: Option<(u32, Type)>,
}

impl Scalars {
    /// `budget` caps the parts that are looked at, and with that the depth.
    fn of(cx: &Context, ty: Type, budget: &mut u32) -> Self {
        let repeats = match cx.type_kind(ty) {
            TypeKind::Int(bits) | TypeKind::Float(bits) => {
                return Self { count: 1, widest: Some((bits, ty)) };
            }
            TypeKind::Struct { .. } => 1,
            _ => cx.member_count(ty).unwrap_or(0),
        };
        let mut all = Self::default();
        for part in cx.type_kind(ty).parts() {
            if repeats == 0 || *budget == 0 {
                break;
            }
            *budget -= 1;
            let Self { count, widest } = Self::of(cx, part, budget);
            all.count = all.count.saturating_add(count.saturating_mul(repeats));
            all.widest = all.widest.max(widest);
        }
        all
    }
}
