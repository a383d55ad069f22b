//! SPIR-V's types, and the IR's types for their values.

use dxil::ir;
use dxil::limits::{MAX_NESTING, MAX_TYPE_SIZE};
use spirv::{Dim, ImageFormat, Op, StorageClass};

use super::Globals;
use crate::capabilities;
use crate::error::{Error, Result, malformed};
use crate::module::{Id, Instruction};

/// None nests deeper than [`MAX_NESTING`], so walks of them may recurse.
pub(crate) struct Type {
    pub(crate) kind: Kind,
    /// Structs are literal, so types that differ only in their decorations share one.
    pub(crate) value: Option<ir::Type>,
    pub(crate) scalars: u64,
    depth: u32,
    /// The types in it, as a tree.
    pub(crate) size: u32,
}

pub(crate) enum Kind {
    Void,
    Bool,
    Int {
        is_signed: bool,
    },
    Float,
    Vector {
        element: Id,
        len: u32,
    },
    Matrix {
        column: Id,
        len: u32,
    },
    /// A runtime array has the length 0.
    Array {
        element: Id,
        len: u32,
    },
    Struct(Vec<Id>),
    Pointer(Id),
    Image(Image),
    Sampler,
    SampledImage(Image),
    AccelerationStructure,
    RayQuery,
    Function,
}

#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub(crate) component: Id,
    pub(crate) dim: Dim,
    /// Whether it is stated to hold depths, as one of GLSL's shadow samplers is.
    pub(crate) is_depth: bool,
    pub(crate) is_array: bool,
    pub(crate) is_multisample: bool,
    pub(crate) is_storage: bool,
    pub(crate) format: ImageFormat,
}

impl Type {
    fn leaf(kind: Kind, value: Option<ir::Type>) -> Self {
        Self { kind, value, scalars: 1, depth: 0, size: 1 }
    }

    /// The element type and the length of a vector, a matrix or an array.
    pub(crate) fn elements(&self) -> Option<(Id, u32)> {
        match self.kind {
            Kind::Vector { element, len }
            | Kind::Matrix { column: element, len }
            | Kind::Array { element, len } => Some((element, len)),
            _ => None,
        }
    }

    /// The type of a member. Only a struct needs to know which.
    pub(crate) fn member(&self, position: Option<u64>) -> Result<Id> {
        let member = match &self.kind {
            Kind::Struct(members) => {
                position.and_then(|position| members.get(usize::try_from(position).ok()?)).copied()
            }
            _ => self.elements().map(|(element, _)| element),
        };
        member.ok_or_else(|| malformed!("an index names no member of its composite"))
    }
}

impl Globals<'_> {
    pub(super) fn read_type(&mut self, inst: Instruction<'_>) -> Result<Type> {
        let cx = self.cx;
        let opaque = |kind| Type::leaf(kind, None);
        Ok(match inst.op {
            Op::TypeVoid => opaque(Kind::Void),
            Op::TypeBool => Type::leaf(Kind::Bool, Some(cx.i1())),
            Op::TypeInt | Op::TypeFloat => {
                let number = self.read_number(inst)?;
                self.has_16_bit_types |= inst.word(1)? == 16;
                number
            }
            Op::TypeVector => {
                let [_, element, len] = inst.words()?;
                let is_scalar =
                    matches!(self.ty(element)?.kind, Kind::Bool | Kind::Int { .. } | Kind::Float);
                if !is_scalar || !(2..=4).contains(&len) {
                    return Err(malformed!("a vector has two to four scalars"));
                }
                let value = Some(cx.vector(self.value_type(element)?, len));
                Type { value, ..self.sequence(Kind::Vector { element, len }, element, len)? }
            }
            Op::TypeMatrix => {
                let [_, column, len] = inst.words()?;
                if !matches!(self.ty(column)?.kind, Kind::Vector { .. }) || !(2..=4).contains(&len)
                {
                    return Err(malformed!("a matrix has two to four vectors"));
                }
                self.sequence(Kind::Matrix { column, len }, column, len)?
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let element = inst.word(1)?;
                let len = if inst.op == Op::TypeArray { self.integer(inst.word(2)?)? } else { 0 };
                if inst.op == Op::TypeArray && len.cast_signed() <= 0 {
                    return Err(malformed!("an array cannot have {} elements", len.cast_signed()));
                }
                self.sequence(Kind::Array { element, len }, element, len)?
            }
            Op::TypeStruct => self.structure(inst.rest(1))?,
            Op::TypePointer => {
                if inst.known(1, StorageClass::from_u32)? == StorageClass::PhysicalStorageBuffer {
                    return Err(capabilities::device_addresses());
                }
                self.ty(inst.word(2)?)?;
                opaque(Kind::Pointer(inst.word(2)?))
            }
            Op::TypeImage => opaque(Kind::Image(self.read_image(inst)?)),
            Op::TypeSampledImage => match self.ty(inst.word(1)?)?.kind {
                Kind::Image(image) => opaque(Kind::SampledImage(image)),
                _ => return Err(malformed!("a sampled image must be of an image type")),
            },
            Op::TypeSampler => opaque(Kind::Sampler),
            Op::TypeAccelerationStructureKHR => opaque(Kind::AccelerationStructure),
            // DXIL names a query by a number.
            Op::TypeRayQueryKHR => Type::leaf(Kind::RayQuery, Some(cx.i32())),
            Op::TypeFunction => opaque(Kind::Function),
            _ => return Err(inst.unsupported()),
        })
    }

    fn read_number(&self, inst: Instruction<'_>) -> Result<Type> {
        let (kind, value) = match (inst.op, inst.word(1)?) {
            (Op::TypeInt, bits @ (8 | 16 | 32 | 64)) => {
                (Kind::Int { is_signed: inst.word(2)? != 0 }, self.cx.int(bits))
            }
            (Op::TypeFloat, _) if inst.operands.len() > 2 => {
                return Err(Error::lacking("floats other than IEEE 754's"));
            }
            (Op::TypeFloat, 16) => (Kind::Float, self.cx.f16()),
            (Op::TypeFloat, 32) => (Kind::Float, self.cx.f32()),
            (Op::TypeFloat, 64) => (Kind::Float, self.cx.f64()),
            (_, bits) => return Err(malformed!("a number cannot have {bits} bits")),
        };
        Ok(Type::leaf(kind, Some(value)))
    }

    fn read_image(&self, inst: Instruction<'_>) -> Result<Image> {
        const STORAGE: u32 = 2;
        let [_, component, _, depth, arrayed, multisample, usage] = inst.words()?;
        if !matches!(self.ty(component)?.kind, Kind::Int { .. } | Kind::Float) {
            return Err(malformed!("the texels of an image must be numbers"));
        }
        let (dim, format) = (inst.known(2, Dim::from_u32)?, inst.known(7, ImageFormat::from_u32)?);
        let is_storage = usage == STORAGE && dim != Dim::DimSubpassData;
        Ok(Image {
            component,
            dim,
            is_depth: depth == 1,
            is_array: arrayed != 0,
            is_multisample: multisample != 0,
            is_storage,
            format,
        })
    }

    fn sequence(&self, kind: Kind, element: Id, len: u32) -> Result<Type> {
        let element = self.ty(element)?;
        let value = element.value.map(|element| self.cx.array(element, len.into()));
        let scalars = element.scalars.saturating_mul(len.into());
        checked(Type { kind, value, scalars, depth: element.depth + 1, size: element.size + 1 })
    }

    fn structure(&self, members: &[Id]) -> Result<Type> {
        let mut ty = Type { scalars: 0, ..Type::leaf(Kind::Struct(members.to_vec()), None) };
        let mut fields = Vec::with_capacity(members.len());
        for &member in members {
            let member = self.ty(member)?;
            fields.extend(member.value);
            ty.scalars = ty.scalars.saturating_add(member.scalars);
            (ty.depth, ty.size) =
                (ty.depth.max(member.depth + 1), ty.size.saturating_add(member.size));
        }
        let ty = checked(ty)?;
        Ok(Type {
            value: (fields.len() == members.len()).then(|| self.cx.literal_struct(&fields)),
            ..ty
        })
    }
}

fn checked(ty: Type) -> Result<Type> {
    if ty.depth >= MAX_NESTING {
        return Err(Error::limit(format_args!("a type is nested {MAX_NESTING} deep")));
    }
    if ty.size >= MAX_TYPE_SIZE {
        return Err(Error::limit(format_args!("a type has {MAX_TYPE_SIZE} parts or more")));
    }
    Ok(ty)
}
