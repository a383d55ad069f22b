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
    Unsigned,
    U32,
    /// 32 bits, with or without a sign.
    Word,
    Bool,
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
            Self::Unsigned => matches!(component, C::U16 | C::U32),
            Self::U32 => component == C::U32,
            Self::Word => matches!(component, C::I32 | C::U32),
            Self::Bool => component == C::I1,
            Self::Flag => matches!(component, C::I1 | C::U32),
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float => "a float type",
            Self::F32 => "F32",
            Self::Unsigned => "U16 or U32",
            Self::Word => "I32 or U32",
            Self::Bool => "I1",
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
        K::IS_FRONT_FACE => (Family::Flag, 1..=1),
        K::CULL_PRIMITIVE => (Family::Bool, 1..=1),
        K::VERTEX_ID
        | K::INSTANCE_ID
        | K::RENDER_TARGET_ARRAY_INDEX
        | K::VIEWPORT_ARRAY_INDEX
        | K::STENCIL_REF
        | K::SHADING_RATE => (Family::Unsigned, 1..=1),
        K::START_VERTEX_LOCATION => (Family::Word, 1..=1),
        K::ARBITRARY | K::TARGET => return None,
        _ => (Family::U32, 1..=1),
    })
}

/// Whether an element may have more than one row.
pub(super) fn may_be_array(kind: K) -> bool {
    matches!(
        kind,
        K::ARBITRARY | K::CLIP_DISTANCE | K::CULL_DISTANCE | K::TESS_FACTOR | K::INSIDE_TESS_FACTOR
    )
}
