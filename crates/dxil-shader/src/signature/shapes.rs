//! The types that system values have.

use std::fmt;
use std::ops::RangeInclusive;

use dxil_core::{ComponentType as C, SemanticKind as K};

use super::COLUMNS;

/// A set of component types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Float,
    F32,
    Integer,
    U32,
    /// A boolean, or the integer that holds one.
    Flag,
}

impl Family {
    pub(super) fn holds(self, component: C) -> bool {
        match self {
            Self::Float => matches!(
                component,
                C::F16 | C::SNORM_F16 | C::UNORM_F16 | C::F32 | C::SNORM_F32 | C::UNORM_F32
            ),
            Self::F32 => component == C::F32,
            Self::Integer => matches!(component, C::I16 | C::U16 | C::I32 | C::U32),
            Self::U32 => matches!(component, C::I32 | C::U32),
            Self::Flag => matches!(component, C::I1 | C::U32),
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float => "a float type",
            Self::F32 => "F32",
            Self::Integer => "an integer type",
            Self::U32 => "U32",
            Self::Flag => "I1 or U32",
        })
    }
}

/// The types and the counts of columns that a system value may have, or `None` for any.
pub(super) fn system_shape(kind: K) -> Option<(Family, RangeInclusive<u8>)> {
    Some(match kind {
        K::POSITION => (Family::Float, COLUMNS..=COLUMNS),
        K::CLIP_DISTANCE | K::CULL_DISTANCE => (Family::Float, 1..=COLUMNS),
        K::BARYCENTRICS => (Family::Float, 3..=3),
        K::DEPTH
        | K::DEPTH_LESS_EQUAL
        | K::DEPTH_GREATER_EQUAL
        | K::TESS_FACTOR
        | K::INSIDE_TESS_FACTOR => (Family::Float, 1..=1),
        K::DOMAIN_LOCATION => (Family::F32, 1..=3),
        K::DISPATCH_THREAD_ID | K::GROUP_ID | K::GROUP_THREAD_ID => (Family::U32, 1..=3),
        K::IS_FRONT_FACE | K::CULL_PRIMITIVE => (Family::Flag, 1..=1),
        K::VERTEX_ID
        | K::INSTANCE_ID
        | K::RENDER_TARGET_ARRAY_INDEX
        | K::VIEWPORT_ARRAY_INDEX
        | K::STENCIL_REF
        | K::SHADING_RATE => (Family::Integer, 1..=1),
        K::ARBITRARY | K::TARGET => return None,
        _ => (Family::U32, 1..=1),
    })
}
