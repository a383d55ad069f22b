//! A member's value, and its bits in a buffer.

use std::fmt;

use dxil_core::ComponentType as C;
use dxil_ir::eval;

/// The value of one scalar. It is converted to its member's type, which must be able to hold it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Number {
    /// For any member. `bool` takes 0 and 1.
    Integer(i128),
    /// For a floating-point member, to which it is rounded.
    Float(f64),
}

macro_rules! numbers {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl From<$ty> for Number {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

numbers! {
    Integer: bool, i16, u16, i32, u32, i64, u64;
    Float: f32, f64;
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

impl Number {
    /// Its `width` bits as a `component`, if that can hold it.
    pub fn to_bits(self, component: C, width: u32) -> Option<u64> {
        let is_float = matches!(
            component,
            C::F16
                | C::F32
                | C::F64
                | C::SNORM_F16
                | C::UNORM_F16
                | C::SNORM_F32
                | C::UNORM_F32
                | C::SNORM_F64
                | C::UNORM_F64
        );
        match self {
            _ if !(1..=64).contains(&width) || (is_float && !matches!(width, 16 | 32 | 64)) => None,
            Self::Integer(value) if is_float => Self::Float(value as f64).to_bits(component, width),
            Self::Float(value) if is_float => {
                let bits = eval::from_float(value, width);
                (eval::to_float(bits, width).is_finite() == value.is_finite()).then_some(bits)
            }
            Self::Float(_) => None,
            Self::Integer(value) => {
                let range = match component {
                    C::I1 => 0..2,
                    C::I16 | C::I32 | C::I64 => -(1 << (width - 1))..1 << (width - 1),
                    _ => 0..1 << width,
                };
                range.contains(&value).then(|| eval::truncate(value as u64, width))
            }
        }
    }
}
